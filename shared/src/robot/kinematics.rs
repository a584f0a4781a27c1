//! Forward and inverse kinematics, a lane at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Affine3A, Vec3};

use super::lanes::{Float, Frame, Mask, Vector, sin_cos, splat};
use super::{Joints, MOST_AXES, MOST_JOINTS, Robot};

const ITERATIONS: usize = 30;
/// A solve ends when the length of the error, in metres and radians together, is under this.
const TOLERANCE: f32 = 1e-3;
const DAMPING: f32 = 1e-4;
/// No joint moves farther in one step.
const LONGEST_STEP: f32 = 0.5;

/// The frames of the links, from the base.
pub(crate) type Links<S> = [Frame<S>; MOST_AXES + 1];
/// Each joint's position.
pub(crate) type Positions<S> = [Float<S>; MOST_JOINTS];

/// Places the links that follow `links[0]`, and gives the hand's frame.
#[inline(always)]
pub(crate) fn forward<S: Simd>(simd: S, robot: &Robot, joints: &Positions<S>, links: &mut Links<S>) -> Frame<S> {
    let mut frame = links[0];
    for (axis, link) in robot.axes.iter().zip(&mut links[1..]) {
        let origin = frame.place(simd, axis.origin.translation.into());
        frame = match axis.quarter_turns {
            Some(0) => Frame { origin, ..frame },
            Some(1) => Frame { x: frame.x, y: frame.z, z: -frame.y, origin },
            Some(_) => Frame { x: frame.x, y: -frame.z, z: frame.y, origin },
            None => frame.then(simd, &axis.origin),
        };
        let position = joints[axis.joint].mul_add(axis.gain, axis.offset);
        if axis.slides {
            frame.origin = frame.z.mul_add(position, frame.origin);
        } else {
            let (sin, cos) = sin_cos(simd, position);
            frame = frame.turned(sin, cos);
        }
        *link = frame;
    }
    frame.then(simd, &robot.last_from_hand)
}

/// For each joint, the velocity of the hand's origin and then its angular velocity, in the base's parent frame.
#[inline(always)]
fn jacobian<S: Simd>(simd: S, robot: &Robot, links: &Links<S>, hand: &Frame<S>) -> [[Float<S>; 6]; MOST_JOINTS] {
    let (mut columns, still) = ([[splat(simd, 0.0); 6]; MOST_JOINTS], Vector::splat(simd, [0.0; 3]));
    for (axis, link) in robot.axes.iter().zip(&links[1..]) {
        let (linear, angular) =
            if axis.slides { (link.z, still) } else { (link.z.cross(hand.origin - link.origin), link.z) };
        let rates = [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z];
        for (sum, rate) in columns[axis.joint].iter_mut().zip(rates) {
            *sum = rate.mul_add(axis.gain, *sum);
        }
    }
    columns
}

/// Moves the joints, within their limits, until the hand is at `goal`, by damped least squares:
/// `dq = J^T (J J^T + damping I)^-1 e`. Gives the lanes that arrived, and leaves `links` there.
/// What one lane does never depends on the others.
#[inline(always)]
pub(crate) fn solve<S: Simd>(
    simd: S,
    robot: &Robot,
    goal: &Frame<S>,
    joints: &mut Positions<S>,
    links: &mut Links<S>,
) -> Mask<S> {
    let (mut moving, mut last_miss, mut iteration) = (Mask::<S>::splat(simd, true), splat(simd, f32::INFINITY), 0);
    loop {
        let hand = forward(simd, robot, joints, links);
        let shift = goal.origin - hand.origin;
        // The sum of cross products is 2 sin(angle) along the axis, and 1 + trace is (2 cos(angle / 2))^2.
        let trace = hand.x.dot(goal.x) + hand.y.dot(goal.y) + hand.z.dot(goal.z);
        let turn = (hand.x.cross(goal.x) + hand.y.cross(goal.y) + hand.z.cross(goal.z))
            * (trace + 1.0).max(1e-4).sqrt().recip();
        let miss = shift.length_squared() + turn.length_squared();
        let arrived = miss.simd_lt(TOLERANCE * TOLERANCE) & trace.simd_gt(0.0);
        moving &= !arrived;
        if iteration >= 8 {
            moving &= miss.simd_lt(last_miss * 0.95);
        }
        iteration += 1;
        if iteration == ITERATIONS || !moving.any_true() {
            return arrived;
        }
        last_miss = miss;
        let columns = jacobian(simd, robot, links, &hand);
        let steps =
            least_squares(simd, &columns[..robot.joints.len()], [shift.x, shift.y, shift.z, turn.x, turn.y, turn.z]);
        let mut longest = splat(simd, LONGEST_STEP);
        for step in steps {
            longest = longest.max(step.abs());
        }
        let scale = splat(simd, LONGEST_STEP) / longest;
        for ((position, step), joint) in joints.iter_mut().zip(steps).zip(&robot.joints) {
            let moved = step.mul_add(scale, *position).max(joint.limits[0]).min(joint.limits[1]);
            *position = moving.select(moved, *position);
        }
    }
}

/// `J^T (J J^T + damping I)^-1 error`, by Gaussian elimination on the symmetric matrix's upper half.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "these are matrix indices")]
fn least_squares<S: Simd>(simd: S, columns: &[[Float<S>; 6]], mut error: [Float<S>; 6]) -> Positions<S> {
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
    for i in 0..6 {
        matrix[i][i] = matrix[i][i].recip();
        for j in i + 1..6 {
            let factor = -matrix[i][j] * matrix[i][i];
            for k in j..6 {
                matrix[j][k] = factor.mul_add(matrix[i][k], matrix[j][k]);
            }
            error[j] = factor.mul_add(error[i], error[j]);
        }
    }
    for i in (0..6).rev() {
        for j in i + 1..6 {
            error[i] -= matrix[i][j] * error[j];
        }
        error[i] *= matrix[i][i];
    }
    let mut steps = [zero; MOST_JOINTS];
    for (step, column) in steps.iter_mut().zip(columns) {
        for i in 0..6 {
            *step = column[i].mul_add(error[i], *step);
        }
    }
    steps
}

/// The arm at one set of joint positions, in the frame of its base.
#[derive(Clone, Copy, Debug)]
pub struct Posture {
    /// From link 0.
    pub base_from_link: [Affine3A; MOST_AXES + 1],
    /// The hand: z towards the tool point, y along the fingers' travel.
    pub base_from_hand: Affine3A,
    /// For each joint, the velocity of the hand's origin and then its angular velocity.
    pub jacobian: [[f32; 6]; MOST_JOINTS],
}

impl Robot {
    /// By the planner's own code, on one lane.
    pub fn posture(&self, joints: &Joints) -> Posture {
        dispatch!(Level::baseline(), simd => self.posture_on(simd, joints))
    }

    fn posture_on<S: Simd>(&self, simd: S, joints: &Joints) -> Posture {
        let base = Frame::upright(simd, Vector::splat(simd, [0.0; 3]), splat(simd, 0.0), splat(simd, 1.0));
        let mut links = [base; MOST_AXES + 1];
        let hand = forward(simd, self, &joints.map(|position| splat(simd, position)), &mut links);
        let affine = |frame: Frame<S>| {
            let [x, y, z, origin] =
                [frame.x, frame.y, frame.z, frame.origin].map(|vector| Vec3::from(vector.lane(0)).into());
            Affine3A::from_cols(x, y, z, origin)
        };
        let jacobian = jacobian(simd, self, &links, &hand).map(|column| column.map(|lanes| lanes.as_slice()[0]));
        Posture { base_from_link: links.map(affine), base_from_hand: affine(hand), jacobian }
    }
}

#[cfg(test)]
mod tests {
    use glam::{EulerRot, Quat, Vec3A};
    use rand::SeedableRng;
    use rand::rngs::Xoshiro256PlusPlus;

    use super::*;
    use crate::robot::Axis;

    /// The Panda with a tilted slide, a mimic and a continuous joint.
    fn odd_arm() -> Robot {
        let tilt =
            Affine3A::from_rotation_translation(Quat::from_euler(EulerRot::XYZ, 0.3, -1.1, 0.7), Vec3::splat(0.1));
        let mut robot = Robot::panda().clone();
        robot.axes[2] = Axis::new(tilt, true, 2);
        robot.axes.push(Axis { gain: -0.5, offset: 0.2, ..Axis::new(tilt, false, 1) });
        robot.joints[0].limits = [f32::NEG_INFINITY, f32::INFINITY];
        robot
    }

    #[test]
    fn the_hand_is_the_product_of_the_axes_after_any_number_of_turns() {
        let (robot, mut random) = (odd_arm(), Xoshiro256PlusPlus::seed_from_u64(1));
        for turns in -20..20 {
            let mut joints = robot.any_posture(&mut random);
            joints[0] += turns as f32;
            let moved = robot.axes.iter().map(|axis| {
                let by = axis.gain * joints[axis.joint] + axis.offset;
                axis.origin
                    * if axis.slides { Affine3A::from_translation(Vec3::Z * by) } else { Affine3A::from_rotation_z(by) }
            });
            let expected = moved.fold(Affine3A::IDENTITY, |chain, next| chain * next) * robot.last_from_hand;
            assert!(robot.posture(&joints).base_from_hand.abs_diff_eq(expected, 3e-5));
        }
    }

    #[test]
    fn the_jacobian_matches_finite_differences() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for robot in [Robot::panda(), &odd_arm()] {
            for joint in (0..7).cycle().take(140) {
                let positions = robot.any_posture(&mut random);
                let [before, after] = [-5e-3, 5e-3].map(|step| {
                    let mut moved = positions;
                    moved[joint] += step;
                    robot.posture(&moved).base_from_hand
                });
                let (column, turn) =
                    (robot.posture(&positions).jacobian[joint], after.matrix3 * before.matrix3.transpose());
                let linear = Vec3::from(after.translation - before.translation) / 1e-2;
                let angular = Vec3::new(
                    turn.y_axis.z - turn.z_axis.y,
                    turn.z_axis.x - turn.x_axis.z,
                    turn.x_axis.y - turn.y_axis.x,
                ) / 2e-2;
                assert!(linear.abs_diff_eq(Vec3::from_slice(&column[..3]), 1e-3));
                assert!(angular.abs_diff_eq(Vec3::from_slice(&column[3..]), 1e-3));
            }
        }
    }

    #[test]
    fn the_wrist_stays_within_reach() {
        let (robot, mut random) = (Robot::panda(), Xoshiro256PlusPlus::seed_from_u64(1));
        for _ in 0..1000 {
            let wrist = robot.posture(&robot.any_posture(&mut random)).base_from_link[7].translation;
            assert!(wrist.distance(Vec3A::Z * robot.shoulder) < robot.reach);
        }
    }
}
