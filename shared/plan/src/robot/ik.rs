//! Inverse kinematics by damped least squares, one trial to a SIMD lane.
//!
//! The built-in arm is solved as in the paper. Any other may have lifts with short ranges and low speeds, or too few
//! joints, so its solver also weights the joints, drops those that press on a limit, and spends the grasp's [`Slack`].

use fearless_simd::prelude::*;

use super::kinematics::{Column, Links, Positions, forward, jacobian};
use super::simd::{Float, Mask, SimdFrame, Vector, greater, lesser, sin_cos, splat};
use super::{MAX_JOINTS, Robot, Slack};

const ITERATIONS: usize = 30;
/// The usual [`Goal::tolerance`].
pub(crate) const TOLERANCE: f32 = 1e-3;
const DAMPING: f32 = 1e-4;
/// No joint moves farther in one step.
const MAX_STEP: f32 = 0.5;
/// A joint that is slower than this, as a torso is, gets a weight in proportion, down to the least.
const BRISK_SPEED: f32 = 0.5;
const MIN_WEIGHT: f32 = 0.15;
/// The weight of a base's joints beside those of an arm that could do without them.
const BASE_WEIGHT: f32 = 0.5;
/// The weights of the grasp's turns about the bar, about the fingers' travel and about the hand's axis. They are so low
/// that the joints do all that they can first.
const SLACK_WEIGHTS: [f32; 3] = [0.2, 0.2, 0.03];
/// The joints, and then the grasp's turns.
const MAX_UNKNOWNS: usize = MAX_JOINTS + SLACK_WEIGHTS.len();

type Steps<S> = [Float<S>; MAX_UNKNOWNS];

/// Room to work in, which one solve leaves for the next.
pub(crate) struct Workspace<S: Simd> {
    columns: [Column<S>; MAX_UNKNOWNS],
    steps: Steps<S>,
}

impl<S: Simd> Workspace<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self { columns: [[zero; 6]; MAX_UNKNOWNS], steps: [zero; MAX_UNKNOWNS] }
    }
}

/// Where the hand is to go.
pub(crate) struct Goal<S: Simd> {
    pub square: SimdFrame<S>,
    /// The base's joints move where this is 1, and stay where it is 0.
    pub drives: Float<S>,
    /// A solve ends when the length of the error, in metres and radians together, is under this.
    pub tolerance: f32,
}

/// How a solve ended.
pub(crate) struct Solved<S: Simd> {
    /// The lanes whose hand is at the goal, within the slack.
    pub arrived: Mask<S>,
    /// The angle by which the hand is off square, which is zero without slack.
    pub tilt: Float<S>,
}

/// Moves the joints, within their limits, until the hand is at `square`: `dq = W J^T (J W J^T + damping I)^-1 e`.
/// `links` must be where the joints put them, and they move along. What one lane does never depends on the others.
///
/// With slack, the goal's three turns about the tool point are unknowns too. They start at zero in every solve, so a
/// grasp is as square as the arm allows, whatever the seed's was.
#[inline(always)]
pub(crate) fn solve<S: Simd>(
    simd: S,
    robot: &Robot,
    &Goal { ref square, drives, tolerance }: &Goal<S>,
    joints: &mut Positions<S>,
    links: &mut Links<S>,
    Workspace { columns, steps }: &mut Workspace<S>,
) -> Solved<S> {
    let mut moving = Mask::<S>::splat(simd, true);
    let mut last_miss = splat(simd, f32::INFINITY);
    let mut goal = TurnedGoal { frame: *square, turns: [splat(simd, 0.0); 3], axes: [square.x, square.y, square.z] };
    let mut iteration = 0;
    loop {
        let hand = links[robot.axes.len()].then(simd, &robot.last_from_hand);
        let SimdFrame { x, y, z, origin } = goal.frame;
        let shift = origin - hand.origin;
        // The sum of cross products is 2 sin(angle) along the axis, and 1 + trace is (2 cos(angle / 2))^2.
        let trace = hand.x.dot(x) + hand.y.dot(y) + hand.z.dot(z);
        let turn = (hand.x.cross(x) + hand.y.cross(y) + hand.z.cross(z))
            * greater::<S>(trace + 1.0, splat(simd, 1e-4)).sqrt().recip();
        let miss = shift.length_squared() + turn.length_squared();
        let arrived = miss.simd_lt(tolerance * tolerance) & trace.simd_gt(0.0);
        moving &= !arrived;
        if iteration >= 8 {
            moving &= miss.simd_lt(last_miss * 0.95);
        }
        iteration += 1;
        if iteration == ITERATIONS || !moving.any_true() {
            return goal.judged(robot.slack, arrived);
        }
        last_miss = miss;
        jacobian(simd, robot, links, &hand, columns);
        for rate in columns[..robot.base_joints].as_flattened_mut() {
            *rate *= drives;
        }
        let count = robot.joints.len();
        let unknowns = count
            + if robot.slack.is_some() {
                goal.write_columns(simd, robot.tool_offset, &mut columns[count..])
            } else {
                0
            };
        let error = [shift.x, shift.y, shift.z, turn.x, turn.y, turn.z];
        find_steps(simd, robot, joints, &mut columns[..unknowns], error, moving, steps);
        let mut longest = splat(simd, MAX_STEP);
        for step in &steps[..unknowns] {
            longest = greater::<S>(longest, step.abs());
        }
        let scale = splat(simd, MAX_STEP) / longest;
        for ((position, step), joint) in joints.iter_mut().zip(&*steps).zip(&robot.joints) {
            let moved = greater::<S>(step.mul_add(scale, *position), splat(simd, joint.limits[0]));
            let moved = lesser::<S>(moved, splat(simd, joint.limits[1]));
            *position = moving.select(moved, *position);
        }
        if robot.slack.is_some() {
            let mut turns = goal.turns;
            for (turn, step) in turns.iter_mut().zip(&steps[count..]) {
                *turn = moving.select(step.mul_add(scale, *turn), *turn);
            }
            goal = TurnedGoal::new(simd, square, turns, robot.tool_offset);
        }
        forward(simd, robot, joints, links);
    }
}

/// A square grasp, turned about the bar (x), then about the fingers' travel (y), and then about the hand's axis (z).
/// The first two keep the fingers closing across the bar.
struct TurnedGoal<S: Simd> {
    frame: SimdFrame<S>,
    turns: [Float<S>; 3],
    axes: [Vector<S>; 3],
}

impl<S: Simd> TurnedGoal<S> {
    #[inline(always)]
    fn new(simd: S, square: &SimdFrame<S>, turns: [Float<S>; 3], tool_offset: f32) -> Self {
        let (sin, cos) = sin_cos(simd, turns[0]);
        let y = square.y.mul_add(cos, square.z * sin);
        let rolled = SimdFrame { y, z: square.z.mul_add(cos, square.y * -sin), ..*square };
        let (sin, cos) = sin_cos(simd, turns[1]);
        let slanted = rolled.tilted(sin, cos);
        let (sin, cos) = sin_cos(simd, turns[2]);
        let origin = (square.z - slanted.z).mul_add(splat(simd, tool_offset), square.origin);
        Self { frame: SimdFrame { origin, ..slanted.turned(sin, cos) }, turns, axes: [square.x, y, slanted.z] }
    }

    /// Turning the goal is as good as turning the hand back. Gives how many columns that takes.
    #[inline(always)]
    fn write_columns(&self, simd: S, tool_offset: f32, columns: &mut [Column<S>]) -> usize {
        let to_tool = self.frame.z * splat(simd, tool_offset);
        for (column, axis) in columns.iter_mut().zip(self.axes) {
            let Vector { x, y, z } = axis.cross(to_tool);
            *column = [x, y, z, -axis.x, -axis.y, -axis.z];
        }
        self.axes.len()
    }

    #[inline(always)]
    fn judged(&self, slack: Option<Slack>, mut arrived: Mask<S>) -> Solved<S> {
        let [about_bar, about_travel, roll] = self.turns;
        let Some(slack) = slack else { return Solved { arrived, tilt: roll } };
        arrived &= about_bar.abs().simd_le(slack.about_bar);
        arrived &= about_travel.abs().simd_le(slack.about_travel);
        arrived &= roll.abs().simd_le(slack.roll);
        Solved { arrived, tilt: about_bar.mul_add(about_bar, about_travel * about_travel).sqrt() }
    }
}

/// The square root of an unknown's share of `W`. An arm with slack needs every joint, however slow.
#[inline(always)]
fn weight(robot: &Robot, unknown: usize) -> f32 {
    match robot.joints.get(unknown) {
        None => SLACK_WEIGHTS[unknown - robot.joints.len()],
        Some(_) if robot.slack.is_some() => 1.0,
        Some(_) if unknown < robot.base_joints => BASE_WEIGHT,
        Some(joint) => (joint.velocity / BRISK_SPEED).clamp(MIN_WEIGHT, 1.0),
    }
}

/// One step of each unknown. Where a joint presses on its limit, the step is found once more without it.
#[inline(always)]
fn find_steps<S: Simd>(
    simd: S,
    robot: &Robot,
    joints: &Positions<S>,
    columns: &mut [Column<S>],
    error: [Float<S>; 6],
    moving: Mask<S>,
    steps: &mut Steps<S>,
) {
    let is_plain = robot.is_built_in();
    if !is_plain {
        for (unknown, column) in columns.iter_mut().enumerate() {
            let weight = weight(robot, unknown);
            for rate in column {
                *rate *= weight;
            }
        }
    }
    let mut is_last = false;
    loop {
        least_squares(simd, columns, error, steps);
        if is_plain {
            return;
        }
        if is_last || !drop_saturated(simd, robot, joints, steps, columns, moving) {
            break;
        }
        is_last = true;
    }
    for (unknown, step) in steps[..columns.len()].iter_mut().enumerate() {
        *step *= weight(robot, unknown);
    }
}

/// Zeroes the columns of joints that are at a limit and would step past it. Gives whether there were any.
#[inline(always)]
fn drop_saturated<S: Simd>(
    simd: S,
    robot: &Robot,
    joints: &Positions<S>,
    steps: &Steps<S>,
    columns: &mut [Column<S>],
    moving: Mask<S>,
) -> bool {
    let mut dropped = false;
    for (((joint, position), step), column) in robot.joints.iter().zip(joints).zip(steps).zip(columns) {
        let under = position.simd_le(joint.limits[0]) & step.simd_lt(0.0);
        let over = position.simd_ge(joint.limits[1]) & step.simd_gt(0.0);
        let presses = moving & (under | over);
        if presses.any_true() {
            dropped = true;
            for rate in column {
                *rate = presses.select(splat(simd, 0.0), *rate);
            }
        }
    }
    dropped
}

/// `J^T (J J^T + damping I)^-1 error`, by Gaussian elimination on the symmetric matrix's upper half.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "these are matrix indices")]
fn least_squares<S: Simd>(simd: S, columns: &[Column<S>], mut error: [Float<S>; 6], steps: &mut Steps<S>) {
    let zero = splat(simd, 0.0);
    let mut matrix = [[zero; 6]; 6];
    for i in 0..6 {
        matrix[i][i] = splat(simd, DAMPING);
    }
    for column in columns {
        for i in 0..6 {
            for j in i..6 {
                matrix[i][j] = column[i].mul_add(column[j], matrix[i][j]);
            }
        }
    }
    eliminate::<S, 0>(&mut matrix, &mut error);
    eliminate::<S, 1>(&mut matrix, &mut error);
    eliminate::<S, 2>(&mut matrix, &mut error);
    eliminate::<S, 3>(&mut matrix, &mut error);
    eliminate::<S, 4>(&mut matrix, &mut error);
    eliminate::<S, 5>(&mut matrix, &mut error);
    for i in (0..6).rev() {
        for j in i + 1..6 {
            error[i] -= matrix[i][j] * error[j];
        }
        error[i] *= matrix[i][i];
    }
    for (step, column) in steps.iter_mut().zip(columns) {
        *step = zero;
        for i in 0..6 {
            *step = column[i].mul_add(error[i], *step);
        }
    }
}

/// Takes row `I` from those below it, and inverts its pivot. Every loop has a fixed length, so that all unroll in wasm.
#[inline(always)]
fn eliminate<S: Simd, const I: usize>(matrix: &mut [[Float<S>; 6]; 6], error: &mut [Float<S>; 6]) {
    matrix[I][I] = matrix[I][I].recip();
    let pivot = matrix[I];
    for j in I + 1..6 {
        let factor = -pivot[j] * pivot[I];
        for k in I + 1..6 {
            if k >= j {
                matrix[j][k] = factor.mul_add(pivot[k], matrix[j][k]);
            }
        }
        error[j] = factor.mul_add(error[I], error[j]);
    }
}
