//! Which parts of two scenes may be the same part.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3};
use leeway_core::order;
use leeway_core::pose::Pose;
use leeway_core::statistics::SCENE_DOF;

use super::part::{offsets, scales};
use super::student::Student;
use crate::{KindSource, Part};

/// A handle that is farther than this from another is more likely another handle than an error, unless it is vague.
pub const SAME_HANDLE: f64 = 0.12;
/// Vague estimates may lie this many of their scales apart.
const MAX_SCALES_APART: f64 = 3.0;
/// The faces of one part are turned by less than this, or by that many scales.
const MAX_TURN: f64 = 0.6;
/// Two handles are never nearer than this, unless their fronts are hinged on opposite sides.
const MIN_HANDLES_APART: f64 = 0.04;
/// The fronts of one part have this share of the smaller one in common. Those of a double door have next to none.
const MIN_OVERLAP: f64 = 0.4;
/// In a comparison, even an exact part may be off by this, in metres or radians.
const MIN_SCALE: f64 = 0.001;
/// Two parts that both claim to be exact are compared as if each had this error, so that one may correct the other.
const UNSTATED_SCALE: f64 = 0.012;
/// The correlation between the errors of the parts in one picture, which share its pose and its depth.
pub(super) const PICTURE_CORRELATION: f64 = 0.7;

/// The places of one part in the earlier scene and in the newer.
pub(super) type Pair = (usize, usize);

/// Two parts that may be one.
pub(super) struct Candidate {
    pub pair: Pair,
    pub cost: f64,
}

/// All of them, once the newer have been moved by `earlier_from_newer`. Each costs its distance.
pub(super) fn candidates(earlier: &[Part], newer: &[Part], earlier_from_newer: Pose) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (after, part) in newer.iter().enumerate() {
        let closed = earlier_from_newer.then(part.closed());
        let near = earlier.iter().enumerate().filter_map(|(before, it)| Some((before, distance(it, part, closed)?)));
        candidates.extend(near.map(|(before, cost)| Candidate { pair: (before, after), cost }));
    }
    candidates
}

/// Pairs the parts one to one.
pub(super) fn cheapest_first(mut candidates: Vec<Candidate>) -> Vec<Pair> {
    candidates.sort_by_cached_key(|it| order::wide(it.cost));
    let mut taken = [BTreeSet::new(), BTreeSet::new()];
    let mut pairs = Vec::new();
    for Candidate { pair: (before, after), .. } in candidates {
        if !taken[0].contains(&before) && taken[1].insert(after) {
            taken[0].insert(before);
            pairs.push((before, after));
        }
    }
    pairs
}

/// Each estimate of the handle's place (out, right, up) and of the heading, with the newer part at `closed`.
pub(super) fn compared(earlier: &Part, newer: &Part, closed: Pose) -> [[Student; 2]; 4] {
    let apart = offsets(earlier.closed(), closed);
    let estimate = |part: &Part, axis: usize, center: f64| {
        if [earlier, newer].iter().all(|part| scales(part.sigma)[axis] == 0.0) {
            return Student { center, scale: UNSTATED_SCALE, dof: Some(SCENE_DOF) };
        }
        Student { center, scale: scales(part.sigma)[axis].max(MIN_SCALE), dof: part.sigma.and_then(|sigma| sigma.dof) }
    };
    std::array::from_fn(|axis| [estimate(earlier, axis, 0.0), estimate(newer, axis, apart[axis])])
}

/// How far apart the handles are, if the two may be one part.
fn distance(earlier: &Part, newer: &Part, closed: Pose) -> Option<f64> {
    let distance = DVec3::from(earlier.handle).distance(closed.position.into());
    let axes = compared(earlier, newer, closed);
    let [out, right, up, turn] = axes.map(|[before, after]| after.center - before.center);
    let slack = axes.map(|[before, after]| MAX_SCALES_APART * before.scale.hypot(after.scale));
    let is_near =
        (DVec3::new(out, right, up) / DVec3::from_slice(&slack).max(DVec3::splat(SAME_HANDLE))).length() <= 1.0;
    let is_one_front = overlaps(earlier, newer)[0] >= MIN_OVERLAP
        || (distance < MIN_HANDLES_APART && !are_hinged_apart(earlier, newer));
    (is_near && turn.abs() <= MAX_TURN.max(slack[3]) && is_one_front).then_some(distance)
}

/// As the two leaves of a double door are.
fn are_hinged_apart(one: &Part, other: &Part) -> bool {
    let hinge = |part: &Part| part.kind.towards_hinge().filter(|_| part.kind_source != KindSource::Ambiguous);
    hinge(one).zip(hinge(other)).is_some_and(|(one, other)| one == -other)
}

/// The shares of the smaller front and of the larger that the two have in common when their handles are laid together.
pub(super) fn overlaps(one: &Part, other: &Part) -> [f64; 2] {
    let [one, other] =
        [one.panel, other.panel].map(|it| [DVec2::new(it.left, it.below), DVec2::new(it.right, it.above)]);
    let area = |[before, after]: [DVec2; 2]| (before + after).element_product();
    let common = area([one[0].min(other[0]), one[1].min(other[1])]);
    [common / area(one).min(area(other)), common / area(one).max(area(other))]
}
