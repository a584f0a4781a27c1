//! Two estimates of one part become one.

use glam::{DVec2, DVec3};
use leeway_core::pose::{Pose, rounded};

use super::kind::settled;
use super::student::{Posterior, Student, fitted};
use crate::lift::grip::STANDOFF_SIGMA;
use crate::lift::height::SHARED_BY_VIEWS;
use crate::{HandleAxis, HandleShape, Kind, KindSource, Panel, Part, Sight, Sigma};

/// Unless a part says otherwise, one camera's views share this much of each scale: the errors of its calibration, of its
/// Plain photos share more, since each rests on the same guesses of what is usual.
const SHARED_BY_PHOTOS: f64 = 0.9;
/// No more of a scale counts as shared, so that every look has an error of its own.
const MAX_SHARED: f64 = 0.97;
/// An edge counts as seen if the camera saw the place this far out of the face, and this far past the edge.
const BEFORE_EDGE: f64 = 0.06;
const PAST_EDGE: f64 = 0.02;
/// From the handle towards a panel's left, right, lower and upper edge.
const EDGES: [DVec3; 4] = [DVec3::NEG_Y, DVec3::Y, DVec3::NEG_Z, DVec3::Z];
/// A look that places a handle no better than this, a quarter of a bar's length, may not make out how the bar runs. One
/// that is so many times sharper overrules it.
const BAR_BLUR: f64 = 0.025;
const MIN_SHARPER: f64 = 3.0;
/// The limits of `Part::check`.
const MAX_SCALE: f64 = 2.0;
const MAX_EDGE: f64 = 5.0;

/// A part as one scene has it.
#[derive(Clone, Copy)]
pub(super) struct Estimate<'a> {
    pub part: &'a Part,
    /// Whether a camera measured it.
    pub is_pictured: bool,
    pub is_plain_photo: bool,
    /// What that scene's depth cameras saw.
    pub sights: &'a [Sight],
}

/// The estimate that both make together. `kind`, if given, is the part's.
pub(super) fn fused(earlier: Estimate<'_>, newer: Estimate<'_>, kind: Option<Kind>) -> Part {
    let (kind, kind_source, kind_probabilities) = match kind {
        Some(kind) => (kind, KindSource::Given, None),
        None => settled(earlier.part, newer.part, have_common_look(earlier.part, newer.part)),
    };
    let measured = match (earlier.part.sigma, newer.part.sigma) {
        (_, None) => newer.part.clone(),
        (None, _) => earlier.part.clone(),
        _ => once_each(earlier, newer, (kind, kind_source)),
    };
    // A scene that says nothing of a length has its default.
    let given = |length: fn(&Part) -> f64, default: f64| {
        let is_silent = length(newer.part) == default && newer.part.sigma.is_some();
        length(if is_silent { earlier.part } else { newer.part })
    };
    Part {
        kind,
        kind_source,
        kind_probabilities,
        handle_shape: measured.handle_shape.or(newer.part.handle_shape).or(earlier.part.handle_shape),
        standoff: standoff(earlier.part, newer.part, &measured)
            .unwrap_or_else(|| given(|part| part.standoff, Part::default_standoff())),
        travel: given(|part| part.travel, Part::default_travel()),
        swing: given(|part| part.swing, Part::default_swing()),
        ..measured
    }
}

/// If both looks measured the handle, the standoff of the one that has the `fused` shape and knows its distance better.
fn standoff(earlier: &Part, newer: &Part, fused: &Part) -> Option<f64> {
    let doubt = |part: &Part| {
        let is_assumed = part.standoff == Part::default_standoff() && part.sigma.is_some();
        (part.has_knob() != fused.has_knob(), is_assumed, scales(part.sigma)[0])
    };
    let better = if doubt(earlier) < doubt(newer) { earlier } else { newer };
    earlier.handle_shape.and(newer.handle_shape).map(|_| better.standoff)
}

/// Estimates that have a look in common aren't independent, so of those the one with more looks stands.
fn once_each(earlier: Estimate<'_>, newer: Estimate<'_>, kind: (Kind, KindSource)) -> Part {
    let [before, after] = [earlier.part, newer.part].map(look_ids);
    if !have_common_look(earlier.part, newer.part) {
        return Part { looks: [before, after].concat(), ..combined([earlier, newer], kind) };
    }
    let hinge_error =
        |look: Estimate<'_>| if look.measures_hinge(kind.0) { scales(look.part.sigma)[4] } else { f64::MAX };
    let is_earlier_better = (before.len(), hinge_error(newer)) > (after.len(), hinge_error(earlier));
    if is_earlier_better { earlier.part.clone() } else { newer.part.clone() }
}

fn have_common_look(earlier: &Part, newer: &Part) -> bool {
    let [before, after] = [earlier, newer].map(look_ids);
    before.iter().any(|id| after.contains(id))
}

/// The looks that an estimate rests on. A single one is known by the FNV-1a hash of its handle, heading and
/// bar with their errors, which stay the same when a frame is lifted again with another kind.
fn look_ids(part: &Part) -> Vec<u32> {
    if !part.looks.is_empty() {
        return part.looks.clone();
    }
    let bar = f64::from(part.handle_axis == HandleAxis::Vertical);
    let numbers = part.handle.into_iter().chain([part.yaw, bar]).chain(scales(part.sigma).into_iter().take(4));
    let bytes = numbers.flat_map(|number| ((number * 1e6).round() as i64).to_le_bytes());
    vec![bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))]
}

/// Out, right, up, yaw and radius.
pub(super) fn scales(sigma: Option<Sigma>) -> [f64; 5] {
    let Sigma { out, right, up, yaw, radius, .. } = sigma.unwrap_or_default();
    [out, right, up, yaw, radius]
}

fn sigma(scales: [f64; 5], dof: Option<f64>) -> Sigma {
    let [out, right, up, yaw, radius] = scales.map(|scale| rounded(scale.min(MAX_SCALE)));
    Sigma { out, right, up, yaw, radius, dof }
}

/// A handle's place and its face's heading, in this frame.
pub(super) fn offsets(frame: Pose, closed: Pose) -> [f64; 4] {
    let Pose { position: [out, right, up], yaw } = frame.inverse().then(closed);
    [out, right, up, DVec2::from_angle(yaw).to_angle()]
}

/// What one look says along one axis.
#[derive(Clone, Copy)]
struct Reading {
    whole: Student,
    /// The portion of that scale which other looks have too.
    shared: f64,
}

/// What the looks say along one axis.
#[derive(Clone, Copy)]
struct Belief {
    posterior: Posterior,
    shared: f64,
}

impl Reading {
    fn alone(self) -> Belief {
        Belief { posterior: self.whole.alone(), shared: self.shared }
    }

    /// The looks' own errors are combined, and the error that they share is added back whole.
    fn with(self, newer: Self) -> Belief {
        let common = self.shared.min(newer.shared);
        let own = |it: Self| Student { scale: (it.whole.scale.powi(2) - common.powi(2)).sqrt(), ..it.whole };
        let weight = newer_weight(own(self).scale, own(newer).scale);
        // A shared error may be larger in one look, as a wrong scale is from farther away.
        let covariance = 2.0 * weight * (1.0 - weight) * (self.shared * newer.shared - common.powi(2));
        let tails = [self.whole.dof, newer.whole.dof].into_iter().flatten().reduce(f64::min);
        Belief {
            posterior: own(self).with(own(newer)).widened((common.powi(2) + covariance).sqrt(), tails),
            shared: self.shared + weight * (newer.shared - self.shared),
        }
    }
}

/// The newer estimate's share in a mean by inverse variances.
fn newer_weight(earlier: f64, newer: f64) -> f64 {
    if newer == 0.0 { 1.0 } else { (earlier / earlier.hypot(newer)).powi(2) }
}

impl Estimate<'_> {
    fn reading(&self, axis: usize, center: f64) -> Reading {
        let scale = scales(self.part.sigma)[axis];
        let shared = match self.part.shared_sigma {
            None if self.is_plain_photo => SHARED_BY_PHOTOS * scale,
            // Depth doesn't show how far a handle stands out, so every view assumes the same.
            None if self.is_pictured && axis == 0 => STANDOFF_SIGMA.max(SHARED_BY_VIEWS * scale),
            None if self.is_pictured => SHARED_BY_VIEWS * scale,
            given => scales(given)[axis],
        };
        let whole = Student { center, scale, dof: self.part.sigma.and_then(|sigma| sigma.dof) };
        Reading { whole, shared: shared.min(MAX_SHARED * scale) }
    }

    /// Its edges, for a handle that is really at `closed`.
    fn edges(&self, closed: Pose) -> [Edge; 4] {
        let Panel { left, right, below, above } = self.part.panel;
        let Sigma { right: sideways, up, radius, .. } = self.part.sigma.unwrap_or_default();
        let misplaced = DVec3::from_slice(&offsets(closed, self.part.closed()));
        let middle = DVec3::new(BEFORE_EDGE - self.part.standoff, (right - left) / 2.0, (above - below) / 2.0);
        let edge = |(towards, length): (DVec3, f64)| {
            // A picture shows an edge and the handle apart, so the edge stays where it was seen when the handle is
            // corrected. An error that moved both can't be in `radius`, which bounds the share that stays. A
            // plain photo's error of scale moves both.
            let of_handle = if towards.y == 0.0 { up } else { sideways };
            let stays = if self.is_pictured && !self.is_plain_photo && of_handle > 0.0 {
                (radius / of_handle).powi(2).min(1.0)
            } else {
                0.0
            };
            let past = middle.reject_from_normalized(towards) + towards * (length + PAST_EDGE);
            let past = self.part.closed().affine().transform_point3(past).as_vec3();
            Edge {
                length: length + stays * misplaced.dot(towards),
                is_seen: self.sights.iter().any(|sight| sight.saw(past)),
            }
        };
        [0, 1, 2, 3].map(|side| edge((EDGES[side], [left, right, below, above][side])))
    }

    /// Whether its `radius` is the error of the edge that a part of this kind turns about.
    fn measures_hinge(&self, kind: Kind) -> bool {
        let is_either_edge = self.part.kind == Kind::Drawer || self.part.kind_source == KindSource::Ambiguous;
        self.part.kind == kind || (self.is_pictured && is_either_edge)
    }
}

/// One edge of a front in one look. If it is hidden or out of the picture, the front reaches at least this far.
#[derive(Clone, Copy)]
struct Edge {
    length: f64,
    is_seen: bool,
}

impl Edge {
    fn is_cut_short_of(self, other: Self) -> bool {
        !self.is_seen && self.length < other.length
    }
}

fn combined(looks: [Estimate<'_>; 2], kind: (Kind, KindSource)) -> Part {
    let [earlier, newer] = looks;
    let frame = newer.part.closed();
    let before = offsets(frame, earlier.part.closed());
    let [out, right, up, yaw] =
        std::array::from_fn(|axis| earlier.reading(axis, before[axis]).with(newer.reading(axis, 0.0)));
    let position = [out, right, up].map(|belief| belief.posterior.median);
    let closed = frame.then(Pose { position, yaw: yaw.posterior.median });
    let (panel, radius) = front(looks, closed, kind);

    let beliefs = [out, right, up, yaw, radius];
    let is_gaussian = looks.iter().all(|look| look.part.sigma.is_some_and(|sigma| sigma.dof.is_none()));
    let (whole, dof) = fitted(&beliefs.map(|belief| belief.posterior), is_gaussian);
    let shared = beliefs.map(|belief| belief.shared);
    let (handle_axis, axis_dissent) = bar(earlier.part, newer.part);
    Part {
        handle: closed.position.map(rounded),
        yaw: rounded(closed.yaw),
        handle_axis,
        axis_dissent,
        handle_shape: shape(earlier.part, newer.part),
        panel,
        sigma: Some(sigma(whole, dof)),
        shared_sigma: (shared != [0.0; 5]).then(|| sigma(shared, None)),
        ..newer.part.clone()
    }
}

/// The error of a handle's place across its face.
fn blur(part: &Part) -> f64 {
    DVec2::from_slice(&scales(part.sigma)[1..]).length()
}

/// The handle's size, as a mean by inverse variances. Between a knob and a bar, the sharper look decides.
fn shape(earlier: &Part, newer: &Part) -> Option<HandleShape> {
    let (before, after) = earlier.handle_shape.zip(newer.handle_shape)?;
    let weight = newer_weight(blur(earlier), blur(newer));
    let mean = |which: usize| rounded((1.0 - weight) * before.size()[which] + weight * after.size()[which]);
    Some(match (earlier.has_knob(), newer.has_knob()) {
        (true, true) => HandleShape::Knob { diameter: mean(0) },
        (false, false) => HandleShape::Bar { length: mean(0), thickness: mean(1) },
        _ if weight < 0.5 => before,
        _ => after,
    })
}

/// How the bar runs by most of the looks, and how many saw it otherwise. In a tie the earlier stands, so that a plan
/// for it still solves and can take another look.
fn bar(earlier: &Part, newer: &Part) -> (HandleAxis, u32) {
    let [sharper, vaguer] = if blur(earlier) < blur(newer) { [earlier, newer] } else { [newer, earlier] };
    if blur(vaguer) > BAR_BLUR.max(MIN_SHARPER * blur(sharper)) {
        return (sharper.handle_axis, sharper.axis_dissent);
    }
    let [agreeing, dissenting] = earlier.axis_votes();
    let mut others = newer.axis_votes();
    if newer.handle_axis != earlier.handle_axis {
        others.reverse();
    }
    let [agreeing, dissenting] = [agreeing + others[0], dissenting + others[1]];
    if agreeing >= dissenting { (earlier.handle_axis, dissenting) } else { (earlier.handle_axis.other(), agreeing) }
}

/// The panel around a handle at `closed`, and the belief about the edge that it may turn about.
fn front(looks: [Estimate<'_>; 2], closed: Pose, (kind, source): (Kind, KindSource)) -> (Panel, Belief) {
    let [before, after] = looks.map(|look| look.edges(closed));
    let hinge = EDGES.iter().position(|&towards| Some(towards) == kind.towards_hinge());
    let edges = [0, 1, 2, 3].map(|side| {
        let edges = [before[side], after[side]];
        let [earlier, newer] = [0, 1].map(|look| looks[look].reading(4, edges[look].length));
        // Only a hinge's edge has a stated error. A picture's other edges err much as that one does.
        let is_hinge = hinge == Some(side);
        let is_measured = looks.map(|look| if is_hinge { look.measures_hinge(kind) } else { look.is_pictured });
        let is_cut = |look: usize| {
            let scales = [earlier.whole.scale, newer.whole.scale];
            let claims_better = is_hinge && scales[look] < scales[1 - look];
            looks[look].is_pictured && edges[look].is_cut_short_of(edges[1 - look]) && !claims_better
        };
        match is_measured {
            [true, false] if is_hinge => earlier.alone(),
            [false, _] if is_hinge => newer.alone(),
            [true, true] if is_cut(1) => earlier.alone(),
            [true, true] if is_cut(0) => newer.alone(),
            [true, true] => earlier.with(newer),
            // The larger front is the safe one to sweep.
            _ => if edges[0].length > edges[1].length { earlier } else { newer }.alone(),
        }
    });
    let radius = match hinge {
        Some(side) if source != KindSource::Ambiguous => edges[side],
        // It may yet be called a door of either hand.
        _ => edges[usize::from(edges[1].posterior.is_wider_than(&edges[0].posterior))],
    };
    let [left, right, below, above] = edges.map(|edge| rounded(edge.posterior.median.clamp(0.0, MAX_EDGE)));
    (Panel { left, right, below, above }, radius)
}
