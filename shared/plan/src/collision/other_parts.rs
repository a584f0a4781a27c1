//! A scene's other parts, as obstacles to the one that is opened.
//!
//! Those of the same run lie flush with it, and only the open fingers can meet their handles, which the grasp allows
//! for. Those that stand farther out, as round a corner, are solid.

use std::f64::consts::SQRT_2;

use glam::DVec3;
use leeway_core::pose::Pose;
use leeway_scene::{HandleAxis, Obstacle, Part, Scene, USUAL_BAR_THICKNESS};

use crate::robot::{Gripper, Robot};

/// A nearer handle than this is the same one, detected twice.
pub const SAME_BAR: f64 = USUAL_BAR_THICKNESS;
/// A handle is flush with this one unless it stands out of it by this, and by `FLUSH_SIGMAS` of their errors.
const FLUSH_METRES: f64 = 0.008;
const FLUSH_SIGMAS: f64 = 2.0;
/// Only the hand comes this near the closed handle, so the grasp's own check covers another bar that lies within it.
const HAND_RANGE: f64 = 0.15;
/// Measured points lie within this of the bar that they are of.
const BAR_SPREAD: f64 = 0.025;
/// Kept between the half-open hand and any point that is left out.
const HAND_MARGIN: f64 = 0.008;

/// The direction of the fingers' travel, in the part's frame.
pub fn across(part: &Part) -> DVec3 {
    match part.handle_axis {
        HandleAxis::Vertical => DVec3::Y,
        HandleAxis::Horizontal => DVec3::Z,
    }
}

/// The direction of the bar, in the part's frame.
pub fn along(part: &Part) -> DVec3 {
    DVec3::Y + DVec3::Z - across(part)
}

/// Where `other`'s handle lies in `part`'s frame.
pub fn offset(part: &Part, other: &Part) -> DVec3 {
    part.closed().inverse().then(other.closed()).position.into()
}

/// Half the sizes of the box around a part's handle. A bar has a post at each end.
pub fn bar_half(part: &Part) -> DVec3 {
    let [half_length, radius] = part.handle_half_size();
    along(part) * half_length * f64::from(!part.has_knob()) + radius
}

/// `other`'s errors stand for both parts', since they come from one look.
fn stands_out(part: &Part, other: &Part) -> bool {
    let offset = offset(part, other);
    let sigma = other.sigma.unwrap_or_default();
    offset.x > FLUSH_METRES + FLUSH_SIGMAS * (SQRT_2 * sigma.out).hypot(sigma.yaw * offset.y)
}

/// The handles of the parts that stand out of `part`, and their fronts unless the scene has measured those as points.
pub(super) fn solids<'a>(scene: &'a Scene, part: &'a Part) -> impl Iterator<Item = Obstacle> + 'a {
    scene.parts.iter().filter(|other| stands_out(part, other)).flat_map(|other| {
        let placed = |middle: DVec3, size: DVec3| {
            let center = other.closed().then(Pose { position: middle.into(), yaw: 0.0 }).position;
            Obstacle { center, size: size.into(), yaw: other.yaw }
        };
        let [_, radius] = other.handle_half_size();
        let on_posts = (2.0 * bar_half(other)).with_x(other.standoff + radius);
        let handle = placed(DVec3::X * (radius - other.standoff) / 2.0, on_posts);
        let front = other.solid(0.0);
        let front = Obstacle { center: front.frame.translation.into(), size: front.size.into(), yaw: other.yaw };
        std::iter::once(handle).chain(scene.points.is_empty().then_some(front))
    })
}

/// A test of whether a point of `part`'s frame is on a flush handle beside its own. As a ball, such a point would bar a
/// hand that has room. A hand that may tilt has no such room, and keeps them all.
pub(super) fn on_flush_handle(scene: &Scene, part: &Part, robot: &Robot) -> impl Fn(DVec3) -> bool + use<> {
    let gripper = robot.gripper.filter(|_| robot.slack.is_none());
    let is_beside = |other: &&Part| (SAME_BAR..HAND_RANGE).contains(&offset(part, other).length());
    let flush = scene.parts.iter().filter(is_beside).filter(|other| !stands_out(part, other));
    let bars: Vec<_> = flush.map(|other| (offset(part, other), bar_half(other) + BAR_SPREAD)).collect();
    let across = across(part);
    move |point| {
        let misses = |hand: Gripper| {
            point.dot(across).abs() > hand.opening / 2.0 + hand.finger_thickness + HAND_MARGIN
                && point.x < hand.depth - HAND_MARGIN
        };
        bars.iter().any(|&(middle, half)| (point - middle).abs().cmplt(half).all()) && gripper.is_some_and(misses)
    }
}
