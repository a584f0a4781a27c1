//! Whether the focal length is right.
//!
//! A wrong one stretches the points across the optical axis and not along it, which bends right angles. Each pair of a
//! level and an upright plane votes for the focal lengths that make it square. Walls need not be square to each other,
//! so two of those can only vouch for the given one.

use glam::DVec3;

use super::patches::{LargePlane, Patch, large_planes};
use crate::Finding;

/// Factors on the focal length are tried in so many steps of this ratio each way, from 0.45 to 2.2.
const STEPS: i32 = 40;
const RATIO: f64 = 1.02;
/// Fewer steps than this are within a real sensor's distortion.
const MIN_STEPS: i32 = 6;
/// The deviation of a measured right angle, in radians.
const ANGLE_SIGMA: f64 = 0.026;
/// A narrower plane, in metres of deviation, has no reliable normal.
const MIN_SPREAD: f64 = 0.1;
/// The cosine with up above which a plane is level, and that of a pair below which it may be meant to be square.
const MIN_LEVEL: f64 = 0.9;
const MAX_SKEW: f64 = 0.45;
/// Another focal length needs this many votes, in patches, and this share of all. Beds and sofas give fewer.
const MIN_VOTES: f64 = 200.0;
const MIN_SHARE: f64 = 0.6;
/// The given one stands if it has this share of the winner's votes.
const MAX_DISSENT: f64 = 0.1;

/// `None` if the room is square, or shows too little to tell.
pub(super) fn check(patches: &[Patch], up: DVec3) -> Option<Finding> {
    let mut planes = large_planes(patches);
    planes.retain(|plane| plane.spread > MIN_SPREAD);
    let is_level = |plane: &LargePlane| plane.normal.dot(up).abs() > MIN_LEVEL;
    let pairs = planes.iter().enumerate().flat_map(|(index, a)| planes[..index].iter().map(move |b| [a, b]));
    let (voters, walls): (Vec<_>, Vec<_>) =
        pairs.filter(|[a, b]| a.normal.dot(b.normal).abs() < MAX_SKEW).partition(|[a, b]| is_level(a) != is_level(b));
    let votes = |steps| voters.iter().map(|&pair| weight(pair) * squareness(pair, steps)).sum::<f64>();
    let (most, steps) = (-STEPS..=STEPS).map(|steps| (votes(steps), steps)).max_by(|a, b| a.0.total_cmp(&b.0))?;
    // A pair that is square at any focal length vouches for none.
    let vouches = |&pair| weight(pair) * (squareness(pair, 0) - squareness(pair, steps)).max(0.0);
    let dissent = votes(0) + walls.iter().map(vouches).sum::<f64>();
    let all: f64 = voters.iter().copied().map(weight).sum();
    (steps.abs() >= MIN_STEPS && most >= MIN_VOTES.max(MIN_SHARE * all) && dissent < MAX_DISSENT * most)
        .then(|| Finding::WrongFocalLength { factor: (RATIO.powi(steps) * 100.0).round() / 100.0 })
}

fn weight([a, b]: [&LargePlane; 2]) -> f64 {
    a.patches.min(b.patches) as f64
}

/// From 0 to 1: how near to square two planes are with a focal length that is so many steps longer.
fn squareness(pair: [&LargePlane; 2], steps: i32) -> f64 {
    let factor = RATIO.powi(steps);
    let [a, b] = pair.map(|plane| (plane.normal * DVec3::new(factor, factor, 1.0)).normalize());
    (-0.5 * (a.dot(b) / ANGLE_SIGMA).powi(2)).exp()
}
