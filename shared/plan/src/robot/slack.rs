//! How far from square a hand may hold a bar, where its arm has too few joints to choose.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec3A;
use leeway_scene::HandleAxis;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::Robot;

/// The random postures at which an arm's freedoms are counted.
const POSTURES: usize = 8;
/// The random postures among which one must have the fingers closing nearer across a bar than along it.
const ROLLED_POSTURES: usize = 256;
/// A joint adds a freedom if this much of its motion is beyond the others'. A file's rounded angles add less.
const MIN_NEW_MOTION: f32 = 0.02;

/// The greatest turns of the hand about the tool point, in radians. The tool point itself stays on the handle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slack {
    /// About the bar, which rolls between the pads.
    pub about_bar: f32,
    /// About the fingers' travel. The bar then lies aslant across the pads, and both still press on it.
    pub about_travel: f32,
    /// About the hand's own axis. Only the give of the pads allows this.
    pub roll: f32,
}

impl Slack {
    /// What a pinch on a bar allows.
    pub const PINCH: Self = Self { about_bar: 0.6, about_travel: 0.6, roll: 0.05 };

    /// `None` for an arm that can give its hand any pose, and so holds the bar square.
    pub fn of(robot: &Robot) -> Option<Self> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut postures = std::iter::repeat_with(|| robot.posture(&robot.any_posture(&mut random))).take(POSTURES);
        postures.all(|posture| rank(&posture.jacobian[robot.arm()]) < 6).then_some(Self::PINCH)
    }
}

impl Robot {
    /// Whether the fingers can close across a bar with this axis on a closed part. Those of a hand that can't roll may not.
    pub fn closes_across(&self, axis: HandleAxis) -> bool {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let travels = std::iter::repeat_with(|| self.posture(&self.any_posture(&mut random)).base_from_hand.y_axis);
        let is_nearer = |travel: Vec3A| (travel.z.abs() > FRAC_1_SQRT_2) == (axis == HandleAxis::Horizontal);
        self.slack.is_none() || travels.take(ROLLED_POSTURES).any(is_nearer)
    }
}

/// By Gram-Schmidt orthogonalisation.
fn rank(columns: &[[f32; 6]]) -> usize {
    let dot = |a: &[f32; 6], b: &[f32; 6]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let mut basis: Vec<[f32; 6]> = Vec::new();
    for &column in columns {
        let rest = basis.iter().fold(column, |rest, unit| {
            let along = dot(&rest, unit);
            std::array::from_fn(|row| rest[row] - along * unit[row])
        });
        let length = dot(&rest, &rest).sqrt();
        basis.extend((length > MIN_NEW_MOTION).then(|| rest.map(|rate| rate / length)));
    }
    basis.len()
}

#[cfg(test)]
mod tests {
    use glam::Affine3A;

    use super::*;
    use crate::robot::Axis;

    #[test]
    fn slides_along_one_line_are_one_freedom() {
        let mut robot = Robot::panda().clone();
        assert_eq!(Slack::of(&robot), None);
        for joint in 0..3 {
            robot.axes[joint] = Axis::new(Affine3A::IDENTITY, true, joint);
        }
        assert_eq!(Slack::of(&robot), Some(Slack::PINCH));
    }
}
