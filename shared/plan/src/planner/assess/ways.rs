//! Ways between any two postures of a parked robot, for callers who plan moves of their own.

use leeway_core::pose::Pose;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::answer::JointTrajectory;
use crate::motion::messages::message;
use crate::motion::space::{Leniency, Space};
use crate::motion::way::Problem;
use crate::planner::Planner;
use crate::robot::Joints;

/// Finds ways past a scene's obstacles and its closed part, as a trajectory's way to the handle is found.
#[derive(Clone, Debug)]
pub struct WayFinder<'a> {
    planner: &'a Planner<'a>,
    space: Space,
}

impl Planner<'_> {
    /// Prepares the arm's shapes at each margin, with the fingers as wide as the grasp has them.
    pub fn way_finder(&self) -> WayFinder<'_> {
        WayFinder { planner: self, space: self.space(self.robot, 0.0, self.grasp.opening) }
    }
}

impl WayFinder<'_> {
    /// The corners of the first clear path that is found, with both ends. `None` if an end collides, or none is found.
    pub fn path(&self, base: Pose, ends: [Joints; 2], seed: u64) -> Option<Vec<Joints>> {
        self.problem(base, ends)?.first_path(&mut Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    /// That path shortened, rounded, timed and checked again.
    pub fn trajectory(&self, base: Pose, ends: [Joints; 2], seed: u64) -> Option<JointTrajectory> {
        let knots = self.problem(base, ends)?.solve(&mut Xoshiro256PlusPlus::seed_from_u64(seed))?;
        Some(message(self.planner.robot, &knots))
    }

    /// How many postures the search checks on the straight line between two.
    pub fn checks(&self, [from, to]: [Joints; 2]) -> usize {
        Problem::checks(&self.space, &from, &to)
    }

    fn problem(&self, base: Pose, ends: [Joints; 2]) -> Option<Problem<'_>> {
        let robot = self.planner.robot;
        self.planner.problem(robot, &self.space, base, ends.map(|end| robot.limited(end)), Leniency::default()).ok()
    }
}
