//! SeqIK and IsPlanGood (Gupta, Zhang and Gupta, 2024) for many trials at once.
//!
//! All trials take a waypoint before any takes the next, so those that fail leave no idle lanes behind.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::Vec3;

use crate::collision::arm::{Arm, Boxes, GroupFilter};
use crate::collision::world::World;
use crate::robot::ik::{Solved, Workspace, solve};
use crate::robot::kinematics::{Links, Positions, forward, on_hand};
use crate::robot::simd::{Float, SimdFrame, Vector, splat};
use crate::robot::{Joints, MAX_AXES, MAX_JOINTS, Robot};
use crate::trial::{Motion, Start, WAYPOINTS};

/// Halfway between two rows of joints, the tool is within this of the handle. A joint that flips shows here.
const MIDPOINT_TOLERANCE: f32 = 0.0198;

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
    let mut outcomes: Vec<Outcome> =
        trials.iter().map(|(start, _)| Outcome { path: [start.seed; WAYPOINTS], fault: None, tilt: 0.0 }).collect();
    let tilts = trials.iter().any(|(_, motion)| motion.tilts);
    let mut step =
        SeqIk { robot, world, trials, tilts, waypoint: 0, outcomes: &mut outcomes, rolls: vec![0.0; trials.len()] };
    dispatch!(level, simd => step.run(simd));
    outcomes
}

struct SeqIk<'a> {
    robot: &'a Robot,
    world: &'a World,
    trials: &'a [(Start, &'a Motion)],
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
    /// Puts a trial's numbers in one lane of the table.
    #[inline(always)]
    fn enter<S: Simd>(&self, trial: usize, lane: usize, fields: &mut [Float<S>; FIELDS], joints: &mut Positions<S>) {
        let (start, motion) = &self.trials[trial];
        let (handle, solid, halfway) = &motion.steps[self.waypoint];
        put::<S>(&mut fields[..4], lane, &[solid.sin, solid.cos, motion.sideways, self.rolls[trial]]);
        put::<S>(&mut fields[4..7], lane, &start.top);
        put::<S>(&mut fields[7..9], lane, &[start.heading.y, start.heading.x]);
        put::<S>(&mut fields[9..12], lane, handle);
        put::<S>(&mut fields[12..15], lane, halfway);
        put::<S>(&mut fields[15..18], lane, &solid.center);
        put::<S>(&mut fields[18..21], lane, &solid.half);
        if self.tilts {
            put::<S>(&mut fields[21..23], lane, &[solid.tilt.y, solid.tilt.x]);
        }
        put::<S>(&mut fields[23..24], lane, &[motion.drives]);
        let before = &self.outcomes[trial].path[self.waypoint.saturating_sub(1)];
        put::<S>(joints, lane, &before[..self.robot.joints.len()]);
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
        let mut alive: Vec<usize> = (0..self.trials.len()).collect();
        for waypoint in 0..WAYPOINTS {
            self.waypoint = waypoint;
            self.take_waypoint(simd, &alive, &mut scratch);
            alive.retain(|&trial| self.outcomes[trial].fault.is_none());
        }
    }

    #[inline(always)]
    fn take_waypoint<S: Simd>(&mut self, simd: S, alive: &[usize], scratch: &mut Scratch<S>) {
        let lanes = Float::<S>::LEN;
        let mut fields = [splat(simd, 0.0); FIELDS];
        for pack in alive.chunks(lanes) {
            for lane in 0..lanes {
                self.enter::<S>(pack[lane.min(pack.len() - 1)], lane, &mut fields, &mut scratch.joints);
            }
            let ([roll, tilt], failures) = self.advance(simd, &fields, scratch);
            for (lane, &trial) in pack.iter().enumerate() {
                self.rolls[trial] = roll.as_slice()[lane];
                let outcome = &mut self.outcomes[trial];
                let failure = failures.iter().find(|it| it.1 >> lane & 1 == 1);
                outcome.fault = failure.map(|&(cause, _)| Fault { waypoint: self.waypoint, cause });
                for (position, lanes) in
                    outcome.path[self.waypoint].iter_mut().zip(&scratch.joints[..self.robot.joints.len()])
                {
                    *position = lanes.as_slice()[lane];
                }
                if failure.is_none() {
                    outcome.tilt = outcome.tilt.max(tilt.as_slice()[lane]);
                }
            }
        }
    }

    /// Moves the scratch's joints. Gives the grasp with its tilt, and what failed.
    #[inline(always)]
    fn advance<S: Simd>(
        &self,
        simd: S,
        fields: &[Float<S>; FIELDS],
        Scratch { links, workspace, before, joints, middles }: &mut Scratch<S>,
    ) -> ([Float<S>; 2], Failures) {
        let &[sin, cos, sideways, mut roll, ..] = fields;
        let robot = self.robot;
        links[0] = SimdFrame::upright(simd, vector(&fields[4..]), fields[7], fields[8]);
        let tilt = self.tilts.then_some([fields[21], fields[22]]);
        let mut part = SimdFrame::upright(simd, vector(&fields[9..]), sin, cos);
        if let Some([sin, cos]) = tilt {
            part = part.tilted(sin, cos);
        }
        if self.waypoint == 0 {
            roll = part.nearer_roll(simd, sideways, &forward(simd, robot, joints, links));
        }
        let goal = part.grasp(simd, sideways, roll, robot.tool_offset);
        let count = robot.joints.len();
        before[..count].copy_from_slice(&joints[..count]);
        let Solved { arrived: mut good, tilt: off_square } =
            solve(simd, robot, &goal, fields[23], joints, links, workspace);
        let mut failures = [
            (Cause::Reach, !good.to_bitmask()),
            (Cause::Part, 0),
            (Cause::Obstacle, 0),
            (Cause::Itself, 0),
            (Cause::Flip, 0),
        ];
        if !good.any_true() {
            return ([roll, off_square], failures);
        }
        let arm = Arm::new(simd, robot, links, middles);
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
        if self.waypoint > 0 {
            for (between, &after) in before.iter_mut().zip(&joints[..count]) {
                *between = (*between + after) * 0.5;
            }
            let tool = on_hand(simd, robot, before, &links[0], Vec3::Z * robot.tool_offset);
            failures[4].1 =
                !(tool - vector(&fields[12..])).length_squared().simd_lt(MIDPOINT_TOLERANCE.powi(2)).to_bitmask();
        }
        ([roll, off_square], failures)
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
