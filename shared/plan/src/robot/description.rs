//! What a robot's files say beyond its chain and its shape: the names by which its user commands it.

use std::collections::BTreeMap;
use std::ops::Range;

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::{Joints, Robot};

/// The built-in robot's is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// The link that holds the handle.
    pub tip: String,
    /// The tool's frame in that link: x, y, z, roll, pitch and yaw.
    pub tool: [f32; 6],
    /// Where the joints stay that no plan moves. The robot's spheres are right only there.
    pub held: BTreeMap<String, f32>,
    /// Runs of the arm's joints that are the stages of one telescope, and extend equally.
    pub telescopes: Vec<Range<usize>>,
    /// Which of the arm's joints each controller drives. Empty if one drives them all.
    pub controllers: Vec<Controller>,
    /// `None` unless the file has joints that move the fingers.
    pub fingers: Option<Fingers>,
    /// The arm's named postures.
    pub postures: Vec<NamedPosture>,
}

/// A controller that takes its own trajectory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Controller {
    /// As the robot's files call it.
    pub name: String,
    /// From base to tip.
    pub joints: Vec<String>,
}

/// A posture that the robot's maker has named.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedPosture {
    /// As in the SRDF.
    pub name: String,
    /// One for each of the arm's joints.
    pub positions: Vec<f32>,
}

/// How the fingers' joints set their opening.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fingers {
    /// Those that mimic no other.
    pub joints: Vec<String>,
    /// Rising openings, each with the joints' positions. There is at least one.
    pub steps: Vec<(f32, Vec<f32>)>,
    /// Their positions with the fingers closed.
    pub closed: Vec<f32>,
    /// Whether the file gives the joints no range, so that one was assumed.
    pub is_range_assumed: bool,
}

impl Robot {
    /// Postures for inverse kinematics to start from: the named ones, and then random ones without end.
    pub fn starts(&self, random: &mut impl Rng) -> impl Iterator<Item = Joints> {
        let named = self.described.postures.iter().map(|posture| self.with_arm(posture.positions.iter().copied()));
        named.chain(std::iter::repeat_with(|| self.any_posture(random)))
    }
}

impl Fingers {
    /// The joints' positions that put each finger this far from the tool's axis, or as near to that as they go.
    pub fn positions(&self, opening: f64) -> Vec<f32> {
        let opening = opening as f32;
        let next = self.steps.partition_point(|(step, _)| *step < opening);
        let (narrow, from) = &self.steps[next.saturating_sub(1)];
        let (wide, to) = &self.steps[next.min(self.steps.len() - 1)];
        let share = if wide > narrow { (opening - narrow) / (wide - narrow) } else { 0.0 };
        from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finger_positions_are_interpolated_and_stop_at_the_ends() {
        let steps = vec![(0.01, vec![0.8]), (0.02, vec![0.6]), (0.04, vec![0.0])];
        let fingers = Fingers { joints: vec!["drive".into()], steps, closed: vec![0.9], is_range_assumed: false };
        for (opening, expected) in [(0.0, 0.8), (0.015, 0.7), (0.02, 0.6), (0.03, 0.3), (0.05, 0.0)] {
            assert!((fingers.positions(opening)[0] - expected).abs() < 1e-5, "{opening}");
        }
    }
}
