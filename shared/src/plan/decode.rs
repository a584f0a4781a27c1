//! SeqIK and IsPlanGood (Gupta, Zhang and Gupta, 2024) for many trials at once.
//!
//! All trials take a waypoint before any takes the next, so those that fail leave no idle lanes behind.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::collision::{Arm, Boxes};
use super::motion::Pose;
use super::world::{Solid, World};
use crate::robot::kinematics::{forward, hand, solve};
use crate::robot::lanes::{Float, Frame, MOST_LANES, Mask, Vector, splat};
use crate::robot::spheres::GROUPS;
use crate::robot::{JOINTS, Joints, LOWER, TOOL_OFFSET, UPPER};
use crate::scene::{HandleAxis, Part};

/// From closed to open, evenly spaced.
pub const WAYPOINTS: usize = 10;
/// Halfway between two rows of joints, the tool is within this of the handle. A joint that flips shows here.
const MIDPOINT_TOLERANCE: f32 = 0.0198;

/// The joints at each waypoint.
pub type Path = [Joints; WAYPOINTS];

/// Why a trial failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// The column has no room.
    Stance,
    /// The hand can't get there within the joint limits.
    Reach,
    /// The tool leaves the handle between two waypoints.
    Flip,
    /// The arm or column touches the moving part.
    Part,
    /// The arm touches an obstacle or the floor.
    Obstacle,
    /// The arm touches itself or its column.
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

/// One part's waypoints in a [`World`]'s frame.
#[derive(Clone, Debug)]
pub struct Motion {
    /// The handle and the moving solid at each waypoint, and the handle halfway from the one before.
    steps: [([f32; 3], Solid, [f32; 3]); WAYPOINTS],
    /// 1 if the fingers close along the part's y, and 0 if along z.
    sideways: f32,
}

impl Motion {
    /// `part` is in the scene's frame.
    pub fn new(world: &World, part: &Part) -> Self {
        let opened = |waypoint: f64| waypoint / (WAYPOINTS - 1) as f64;
        let handle =
            |waypoint: f64| world.local_from_scene.then(part.pose(opened(waypoint))).position.map(|x| x as f32);
        let step =
            |waypoint: f64| (handle(waypoint), world.solid(&part.solid(opened(waypoint))), handle(waypoint - 0.5));
        let sideways = f32::from(part.handle_axis == HandleAxis::Vertical);
        Self { steps: std::array::from_fn(|waypoint| step(waypoint as f64)), sideways }
    }
}

/// A parked robot and the seed of its arm, in a [`World`]'s frame. Its column is taken to fit.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    /// x, y, z, and the sine and cosine of the heading.
    base: [f32; 5],
    seed: Joints,
}

impl Start {
    /// `base` is in the scene's frame.
    pub fn new(world: &World, base: Pose, seed: Joints) -> Self {
        let Pose { position: [x, y, z], yaw } = world.local_from_scene.then(base);
        let seed = std::array::from_fn(|joint| seed[joint].clamp(LOWER[joint], UPPER[joint]));
        Self { base: [x, y, z, yaw.sin(), yaw.cos()].map(|number| number as f32), seed }
    }
}

/// Decodes each start for its motion, with the widest instruction set of `level`.
pub fn decode(level: Level, world: &World, trials: &[(&Start, &Motion)]) -> Vec<Result<Path, Fault>> {
    let mut results: Vec<Result<Path, Fault>> = trials.iter().map(|(start, _)| Ok([start.seed; WAYPOINTS])).collect();
    let mut rolls = vec![0.0; trials.len()];
    let mut alive: Vec<usize> = (0..trials.len()).collect();
    for waypoint in 0..WAYPOINTS {
        let mut step = Step { world, trials, waypoint, results: &mut results, rolls: &mut rolls };
        dispatch!(level, simd => step.run(simd, &alive));
        alive.retain(|&trial| results[trial].is_ok());
    }
    results
}

struct Step<'a> {
    world: &'a World,
    trials: &'a [(&'a Start, &'a Motion)],
    waypoint: usize,
    results: &'a mut [Result<Path, Fault>],
    /// Which of the two grasps each trial took: 1 or -1.
    rolls: &'a mut [f32],
}

/// A bit for each lane that failed each check, in the order of the checks.
type Failures = [(Cause, u64); 5];

/// The numbers that a trial brings to a waypoint: see [`Step::fields`].
const FIELDS: usize = 28;

impl Step<'_> {
    fn fields(&self, trial: usize) -> [f32; FIELDS] {
        let (start, motion) = self.trials[trial];
        let (handle, solid, halfway) = &motion.steps[self.waypoint];
        let joints = self.results[trial].as_ref().map_or(&start.seed, |path| &path[self.waypoint.saturating_sub(1)]);
        let mut fields = [0.0; FIELDS];
        fields[..7].copy_from_slice(joints);
        fields[7..12].copy_from_slice(&start.base);
        fields[12..15].copy_from_slice(handle);
        fields[15..18].copy_from_slice(halfway);
        fields[18..21].copy_from_slice(&solid.center);
        fields[21..24].copy_from_slice(&solid.half);
        fields[24..].copy_from_slice(&[solid.sin, solid.cos, motion.sideways, self.rolls[trial]]);
        fields
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, alive: &[usize]) {
        let lanes = Float::<S>::LEN;
        for pack in alive.chunks(lanes) {
            let mut table = [[0.0; MOST_LANES]; FIELDS];
            for lane in 0..lanes {
                for (column, field) in table.iter_mut().zip(self.fields(pack[lane.min(pack.len() - 1)])) {
                    column[lane] = field;
                }
            }
            let mut fields = [splat(simd, 0.0); FIELDS];
            for (field, column) in fields.iter_mut().zip(&table) {
                *field = Float::<S>::from_slice(simd, &column[..lanes]);
            }
            let (joints, roll, failures) = self.advance(simd, &fields);
            for (lane, &trial) in pack.iter().enumerate() {
                self.rolls[trial] = roll.as_slice()[lane];
                if let Some(&(cause, _)) = failures.iter().find(|(_, lanes)| lanes >> lane & 1 == 1) {
                    self.results[trial] = Err(Fault { waypoint: self.waypoint, cause });
                } else if let Ok(path) = &mut self.results[trial] {
                    path[self.waypoint] = std::array::from_fn(|joint| joints[joint].as_slice()[lane]);
                }
            }
        }
    }

    /// The new joints, the grasp, and what failed.
    #[inline(always)]
    fn advance<S: Simd>(&self, simd: S, fields: &[Float<S>; FIELDS]) -> ([Float<S>; JOINTS], Float<S>, Failures) {
        let [q1, q2, q3, q4, q5, q6, q7, .., sin, cos, sideways, mut roll] = *fields;
        let before = [q1, q2, q3, q4, q5, q6, q7];
        let base = Frame::upright(simd, vector(&fields[7..]), fields[10], fields[11]);
        let part = Frame::upright(simd, vector(&fields[12..]), sin, cos);
        let fingers = part.y.mul_add(sideways, part.z * (-sideways + 1.0));
        if self.waypoint == 0 {
            let seed = hand(simd, &forward(simd, &base, &before));
            roll = splat(simd, 1.0).copysign(seed.y.dot(fingers) + seed.x.dot(part.x.cross(fingers)));
        }
        let (y, z) = (fingers * roll, -part.x);
        let goal = Frame { x: y.cross(z), y, z, origin: z.mul_add(splat(simd, -TOOL_OFFSET), part.origin) };
        let mut joints = before;
        let (mut good, links) = solve(simd, &base, &goal, &mut joints, Mask::<S>::splat(simd, true));
        let mut failures = [
            (Cause::Reach, !good.to_bitmask()),
            (Cause::Flip, 0),
            (Cause::Part, 0),
            (Cause::Obstacle, 0),
            (Cause::Itself, 0),
        ];
        if !good.any_true() {
            return (joints, roll, failures);
        }
        if self.waypoint > 0 {
            let mut between = before;
            for (between, &after) in between.iter_mut().zip(&joints) {
                *between = (*between + after) * 0.5;
            }
            let tool = hand(simd, &forward(simd, &base, &between)).place(simd, [0.0, 0.0, TOOL_OFFSET]);
            good &= (tool - vector(&fields[15..])).length_squared().simd_lt(MIDPOINT_TOLERANCE.powi(2));
            failures[1].1 = !good.to_bitmask();
        }
        let arm = Arm::new(simd, &GROUPS, &links);
        good &=
            !arm.touches_part(&Boxes { center: vector(&fields[18..]), half: vector(&fields[21..]), sin, cos }, good);
        failures[2].1 = !good.to_bitmask();
        good &= !arm.touches_world(self.world, self.waypoint.min(1), good);
        failures[3].1 = !good.to_bitmask();
        failures[4].1 = arm.touches_itself(joints[5], good).to_bitmask();
        (joints, roll, failures)
    }
}

#[inline(always)]
fn vector<S: Simd>(fields: &[Float<S>]) -> Vector<S> {
    Vector { x: fields[0], y: fields[1], z: fields[2] }
}
