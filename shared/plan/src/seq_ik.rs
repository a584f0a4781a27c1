//! SeqIK and IsPlanGood (Gupta, Zhang and Gupta, 2024) for many trials at once.
//!
//! A pack of trials goes on from waypoint to waypoint until one of them fails. The rest are then packed anew with others,
//! so that no lane is left idle.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::Vec3;

use crate::collision::arm::{Arm, Boxes, GroupFilter};
use crate::collision::cuboid::Cuboid;
use crate::collision::world::World;
use crate::robot::ik::{Goal, Solved, TOLERANCE, Workspace, solve};
use crate::robot::kinematics::{Links, Positions, forward, on_hand};
use crate::robot::simd::{Float, SimdFrame, Vector, splat};
use crate::robot::{Joints, MAX_AXES, MAX_JOINTS, Robot};
use crate::trial::{Motion, Start, WAYPOINTS};

/// Halfway between two rows of joints, the tool is within this of the handle. A joint that flips shows here.
const MIDPOINT_TOLERANCE: f32 = 0.0198;

/// [`Checks::Sparse`] checks waypoints this far apart, and comes this near the others, in metres and radians together.
const SPARSE_STRIDE: usize = 3;
const SPARSE_TOLERANCE: f32 = 0.025;

/// How much of a motion is solved and checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Checks {
    All,
    /// Only the first waypoint.
    First,
    /// Enough to compare setups that are known to be good for the estimate.
    Sparse,
}

/// The joints at each waypoint.
pub type Path = [Joints; WAYPOINTS];

/// Why a trial failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Cause {
    /// The base has no room.
    Stance,
    /// The hand can't get there within the joint limits.
    Reach,
    /// The tool leaves the handle between two waypoints.
    Flip,
    /// The robot touches the moving part.
    Part,
    /// The robot touches an obstacle, or its arm the floor.
    Obstacle,
    /// The arm touches itself or its base.
    Itself,
}

/// Where and why a trial failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    /// From 0.
    pub waypoint: usize,
    /// The first check that failed there.
    pub cause: Cause,
}

/// How a trial went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// Rows past a fault's waypoint hold the seed.
    pub path: Path,
    /// `None` if it is good.
    pub fault: Option<Fault>,
    /// The most that the hand is off square at a good waypoint, in radians. Only an arm with slack has any.
    pub tilt: f32,
}

/// Solves and checks each start along its motion, with the widest instruction set of `level`.
pub fn solve_all(level: Level, robot: &Robot, world: &World, trials: &[(Start, &Motion)]) -> Vec<Outcome> {
    solve_with(level, robot, world, trials, Checks::All)
}

pub(crate) fn solve_with(
    level: Level,
    robot: &Robot,
    world: &World,
    trials: &[(Start, &Motion)],
    checks: Checks,
) -> Vec<Outcome> {
    let mut outcomes: Vec<Outcome> =
        trials.iter().map(|(start, _)| Outcome { path: [start.seed; WAYPOINTS], fault: None, tilt: 0.0 }).collect();
    let tilts = trials.iter().any(|(_, motion)| motion.tilts);
    let (cuboids, rolls) = (Cuboid::all(robot), vec![0.0; trials.len()]);
    let mut step = SeqIk { robot, cuboids, world, trials, checks, tilts, waypoint: 0, outcomes: &mut outcomes, rolls };
    dispatch!(level, simd => step.run(simd));
    outcomes
}

struct SeqIk<'a> {
    robot: &'a Robot,
    cuboids: Vec<Cuboid>,
    world: &'a World,
    trials: &'a [(Start, &'a Motion)],
    checks: Checks,
    /// Whether any of their parts has a level hinge.
    tilts: bool,
    waypoint: usize,
    outcomes: &'a mut [Outcome],
    /// Which of the two grasps each trial took: 1 or -1.
    rolls: Vec<f32>,
}

/// A bit for each lane that failed each check, in the order of the checks.
type Failures = [(Cause, u64); 5];

/// The numbers that a trial brings to a waypoint: see [`SeqIk::enter`].
const FIELDS: usize = 24;

/// Room to work in, which one pack of trials leaves for the next.
struct Scratch<S: Simd> {
    links: Links<S>,
    workspace: Workspace<S>,
    /// Where a pack's joints start a waypoint from, and where they end.
    before: Positions<S>,
    joints: Positions<S>,
    middles: Vec<Vector<S>>,
}

impl SeqIk<'_> {
    /// Puts what a trial keeps from waypoint to waypoint in one lane of the table and of the joints.
    #[inline(always)]
    fn enter<S: Simd>(&self, trial: usize, lane: usize, fields: &mut [Float<S>; FIELDS], joints: &mut Positions<S>) {
        let (start, motion) = &self.trials[trial];
        put::<S>(&mut fields[2..4], lane, &[motion.sideways, self.rolls[trial]]);
        put::<S>(&mut fields[4..7], lane, &start.top);
        put::<S>(&mut fields[7..9], lane, &[start.heading.y, start.heading.x]);
        put::<S>(&mut fields[23..24], lane, &[motion.drives]);
        let before = &self.outcomes[trial].path[self.waypoint.saturating_sub(1)];
        put::<S>(joints, lane, &before[..self.robot.joints.len()]);
    }

    /// Puts the part at this waypoint there.
    #[inline(always)]
    fn enter_part<S: Simd>(&self, motion: &Motion, lane: usize, fields: &mut [Float<S>; FIELDS]) {
        let (handle, solid, halfway) = &motion.steps[self.waypoint];
        put::<S>(&mut fields[..2], lane, &[solid.sin, solid.cos]);
        put::<S>(&mut fields[9..12], lane, handle);
        put::<S>(&mut fields[12..15], lane, halfway);
        put::<S>(&mut fields[15..18], lane, &solid.center);
        put::<S>(&mut fields[18..21], lane, &solid.half);
        if self.tilts {
            put::<S>(&mut fields[21..23], lane, &[solid.tilt.y, solid.tilt.x]);
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S) {
        let zero = Vector::splat(simd, [0.0; 3]);
        let mut scratch = Scratch {
            links: [SimdFrame::upright(simd, zero, zero.x, zero.x); MAX_AXES + 1],
            workspace: Workspace::new(simd),
            before: [zero.x; MAX_JOINTS],
            joints: [zero.x; MAX_JOINTS],
            middles: vec![zero; self.robot.limbs.len() + self.robot.groups.len()],
        };
        let waypoints = if self.checks == Checks::First { 1 } else { WAYPOINTS };
        // The trials that wait to take each waypoint.
        let mut waiting = vec![Vec::new(); waypoints + 1];
        waiting[0].extend(0..self.trials.len());
        for first in 0..waypoints {
            for pack in std::mem::take(&mut waiting[first]).chunks(Float::<S>::LEN) {
                self.waypoint = first;
                self.take_waypoints(simd, pack, waypoints, &mut scratch);
                waiting[self.waypoint].extend(pack.iter().filter(|&&trial| self.outcomes[trial].fault.is_none()));
            }
        }
    }

    /// Takes one waypoint, and goes on towards `end` while every lane has a good trial.
    #[inline(always)]
    fn take_waypoints<S: Simd>(&mut self, simd: S, pack: &[usize], end: usize, scratch: &mut Scratch<S>) {
        let lanes = Float::<S>::LEN;
        let trial_in = |lane: usize| pack[lane.min(pack.len() - 1)];
        let mut fields = [splat(simd, 0.0); FIELDS];
        for lane in 0..lanes {
            self.enter::<S>(trial_in(lane), lane, &mut fields, &mut scratch.joints);
        }
        scratch.links[0] = SimdFrame::upright(simd, vector(&fields[4..]), fields[7], fields[8]);
        let hand = forward(simd, self.robot, &scratch.joints, &mut scratch.links);
        let mut is_full = true;
        while is_full && self.waypoint < end {
            for lane in 0..lanes {
                self.enter_part::<S>(self.trials[trial_in(lane)].1, lane, &mut fields);
            }
            let (tilt, failures) = self.advance(simd, &mut fields, &hand, scratch);
            let failed = failures.iter().fold(0, |lanes, failure| lanes | failure.1);
            for (lane, &trial) in pack.iter().enumerate() {
                self.rolls[trial] = fields[3].as_slice()[lane];
                let outcome = &mut self.outcomes[trial];
                for (position, lanes) in
                    outcome.path[self.waypoint].iter_mut().zip(&scratch.joints[..self.robot.joints.len()])
                {
                    *position = lanes.as_slice()[lane];
                }
                if failed >> lane & 1 == 1 {
                    let failure = failures.iter().find(|it| it.1 >> lane & 1 == 1);
                    outcome.fault = failure.map(|&(cause, _)| Fault { waypoint: self.waypoint, cause });
                    is_full = false;
                } else if self.robot.slack.is_some() {
                    outcome.tilt = outcome.tilt.max(tilt.as_slice()[lane]);
                }
            }
            is_full &= pack.len() == lanes;
            self.waypoint += 1;
        }
    }

    /// Moves the scratch's joints and links. The first waypoint also chooses the grasp that is nearer the `seeded` hand.
    /// Gives the grasp's tilt, and what failed.
    #[inline(always)]
    fn advance<S: Simd>(
        &self,
        simd: S,
        fields: &mut [Float<S>; FIELDS],
        seeded: &SimdFrame<S>,
        Scratch { links, workspace, before, joints, middles }: &mut Scratch<S>,
    ) -> (Float<S>, Failures) {
        let [sin, cos, sideways, ..] = *fields;
        let robot = self.robot;
        let tilt = self.tilts.then_some([fields[21], fields[22]]);
        let mut part = SimdFrame::upright(simd, vector(&fields[9..]), sin, cos);
        if let Some([sin, cos]) = tilt {
            part = part.tilted(sin, cos);
        }
        if self.waypoint == 0 {
            fields[3] = part.nearer_roll(simd, sideways, seeded);
        }
        let is_checked = self.checks != Checks::Sparse || self.waypoint.is_multiple_of(SPARSE_STRIDE);
        let goal = Goal {
            square: part.grasp(simd, sideways, fields[3], robot.tool_offset),
            drives: fields[23],
            tolerance: if is_checked { TOLERANCE } else { SPARSE_TOLERANCE },
        };
        let count = robot.joints.len();
        before[..count].copy_from_slice(&joints[..count]);
        let Solved { arrived: mut good, tilt: off_square } = solve(simd, robot, &goal, joints, links, workspace);
        let mut failures = [
            (Cause::Reach, !good.to_bitmask()),
            (Cause::Part, 0),
            (Cause::Obstacle, 0),
            (Cause::Itself, 0),
            (Cause::Flip, 0),
        ];
        if !is_checked || !good.any_true() {
            return (off_square, failures);
        }
        let arm = Arm::new(simd, robot, links, middles).with_cuboids(&self.cuboids);
        let solid = Boxes { center: vector(&fields[15..]), half: vector(&fields[18..]), sin, cos, tilt };
        good &= !arm.touches_part(&solid, good);
        failures[1].1 = !good.to_bitmask();
        // Link 0 never moves, so it is tested once. A fixed one is bolted to something.
        let which = match (robot.mount.parks(), self.waypoint) {
            (true, 0) => GroupFilter::All,
            (true, _) => GroupFilter::Moving,
            (false, _) => GroupFilter::Free,
        };
        good &= !arm.touches_world(self.world, which, good);
        failures[2].1 = !good.to_bitmask();
        failures[3].1 = arm.touches_itself(joints, good).to_bitmask();
        if self.waypoint > 0 && self.checks == Checks::All {
            for (between, &after) in before.iter_mut().zip(&joints[..count]) {
                *between = (*between + after) * 0.5;
            }
            let tool = on_hand(simd, robot, before, &links[0], Vec3::Z * robot.tool_offset);
            failures[4].1 =
                !(tool - vector(&fields[12..])).length_squared().simd_lt(MIDPOINT_TOLERANCE.powi(2)).to_bitmask();
        }
        (off_square, failures)
    }
}

#[inline(always)]
fn put<S: Simd>(fields: &mut [Float<S>], lane: usize, numbers: &[f32]) {
    for (field, &number) in fields.iter_mut().zip(numbers) {
        field.as_mut_slice()[lane] = number;
    }
}

#[inline(always)]
fn vector<S: Simd>(fields: &[Float<S>]) -> Vector<S> {
    Vector { x: fields[0], y: fields[1], z: fields[2] }
}
