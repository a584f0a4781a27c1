//! The grasp that is left to a hand which can't roll: it closes along the bar, on the handle's two ends.

use leeway_scene::{HandleAxis, Part};

use super::Grasp;
use crate::collision::other_parts::{across, along};
use crate::robot::Robot;

/// If the hand can't close across this handle's axis, and opens wide enough for its length, the axis that it closes across.
pub(crate) fn other_axis(robot: &Robot, part: &Part) -> Option<HandleAxis> {
    let axis = part.handle_axis;
    let other = match axis {
        HandleAxis::Horizontal => HandleAxis::Vertical,
        HandleAxis::Vertical => HandleAxis::Horizontal,
    };
    let spans_bar = robot.gripper.is_some_and(|gripper| gripper.opening > part.handle_half_size()[0]);
    (spans_bar && !robot.closes_across(axis)).then_some(other)
}

impl Grasp {
    /// If it `pinches_ends`, the bar's length lies between the fingers, and only its thickness along their pads.
    pub fn at_ends(self, part: &Part, pinches_ends: bool) -> Self {
        let [half_length, radius] = part.handle_half_size();
        let lost = (across(part) + along(part)) * (half_length - radius).max(0.0) * f64::from(pinches_ends);
        Self { window: self.window.map(|window| window.narrowed(lost)), ..self }
    }
}
