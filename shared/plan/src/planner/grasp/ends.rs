//! The grasp that is left to a hand which can't roll: it closes along the bar, on the handle's two ends.

use leeway_scene::{HandleAxis, Part};

use super::Grasp;
use crate::collision::other_parts::{BAR_HALF_LENGTH, BAR_RADIUS, across, along};
use crate::robot::Robot;

/// If the hand must pinch the ends of a bar with this axis and opens wide enough, the axis that it closes across.
pub(crate) fn pinched_axis(robot: &Robot, axis: HandleAxis) -> Option<HandleAxis> {
    let other = match axis {
        HandleAxis::Horizontal => HandleAxis::Vertical,
        HandleAxis::Vertical => HandleAxis::Horizontal,
    };
    let spans_bar = robot.gripper.is_some_and(|gripper| gripper.opening > BAR_HALF_LENGTH);
    (spans_bar && !robot.closes_across(axis)).then_some(other)
}

impl Grasp {
    /// If it `pinches_ends`, the bar's length lies between the fingers, and only its thickness along their pads.
    pub fn at_ends(self, part: &Part, pinches_ends: bool) -> Self {
        let lost = (across(part) + along(part)) * (BAR_HALF_LENGTH - BAR_RADIUS) * f64::from(pinches_ends);
        Self { window: self.window.map(|window| window.narrowed(lost)), ..self }
    }
}
