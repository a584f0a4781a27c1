//! Forward and inverse kinematics, a lane at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Affine3A, Vec3};

use super::simd::{Float, Mask, SimdFrame, Vector, greater, lesser, sin_cos, splat};
use super::{Axis, Joints, MAX_AXES, MAX_JOINTS, Robot};

const ITERATIONS: usize = 30;
/// A solve ends when the length of the error, in metres and radians together, is under this.
const TOLERANCE: f32 = 1e-3;
const DAMPING: f32 = 1e-4;
/// No joint moves farther in one step.
const MAX_STEP: f32 = 0.5;

/// The frames of the links, from the base.
pub(crate) type Links<S> = [SimdFrame<S>; MAX_AXES + 1];
/// Each joint's position.
pub(crate) type Positions<S> = [Float<S>; MAX_JOINTS];
/// A Jacobian, joint by joint.
pub(crate) type Columns<S> = [[Float<S>; 6]; MAX_JOINTS];

impl Axis {
    #[inline(always)]
    fn position<S: Simd>(&self, joints: &Positions<S>) -> Float<S> {
        joints[self.joint].mul_add(self.gain, self.offset)
    }
}

/// Places the links that follow `links[0]`, and gives the hand's frame.
#[inline(always)]
pub(crate) fn forward<S: Simd>(simd: S, robot: &Robot, joints: &Positions<S>, links: &mut Links<S>) -> SimdFrame<S> {
    // The sines don't wait for each other, so they are all found first. Each link holds its own until it is placed.
    for (axis, link) in robot.axes.iter().zip(&mut links[1..]) {
        let position = axis.position::<S>(joints);
        (link.x.x, link.x.y) = if axis.slides { (position, position) } else { sin_cos(simd, position) };
    }
    let mut frame = links[0];
    for (axis, link) in robot.axes.iter().zip(&mut links[1..]) {
        let origin = frame.place_sparse(simd, axis.origin.translation.into());
        frame = match axis.quarter_turns {
            Some(0) => SimdFrame { origin, ..frame },
            Some(1) => SimdFrame { x: frame.x, y: frame.z, z: -frame.y, origin },
            Some(_) => SimdFrame { x: frame.x, y: -frame.z, z: frame.y, origin },
            None => frame.then(simd, &axis.origin),
        };
        if axis.slides {
            frame.origin = frame.z.mul_add(link.x.x, frame.origin);
        } else {
            frame = frame.turned(link.x.x, link.x.y);
        }
        *link = frame;
    }
    frame.then(simd, &robot.last_from_hand)
}

/// Where a point of the hand is. Carrying it down to the base takes less arithmetic than placing every link.
#[inline(always)]
pub(crate) fn on_hand<S: Simd>(
    simd: S,
    robot: &Robot,
    joints: &Positions<S>,
    base: &SimdFrame<S>,
    point: Vec3,
) -> Vector<S> {
    let mut point = Vector::splat(simd, robot.last_from_hand.transform_point3(point).into());
    for axis in robot.axes.iter().rev() {
        let position = axis.position::<S>(joints);
        let Vector { x, y, z } = point;
        let Vector::<S> { x, y, z } = if axis.slides {
            Vector { x, y, z: z + position }
        } else {
            let (sin, cos) = sin_cos(simd, position);
            Vector { x: x.mul_sub(cos, y * sin), y: x.mul_add(sin, y * cos), z }
        };
        let turned = match axis.quarter_turns {
            Some(0) => Vector { x, y, z },
            Some(1) => Vector { x, y: -z, z: y },
            Some(_) => Vector { x, y: z, z: -y },
            None => {
                let [a, b, c] = axis.origin.matrix3.to_cols_array_2d();
                Vector::splat(simd, a).mul_add(x, Vector::splat(simd, b).mul_add(y, Vector::splat(simd, c) * z))
            }
        };
        point = turned + Vector::splat(simd, axis.origin.translation.into());
    }
    base.x.mul_add(point.x, base.y.mul_add(point.y, base.z.mul_add(point.z, base.origin)))
}

/// For each joint, the velocity of the hand's origin and then its angular velocity, in the base's parent frame.
#[inline(always)]
fn jacobian<S: Simd>(simd: S, robot: &Robot, links: &Links<S>, hand: &SimdFrame<S>, columns: &mut Columns<S>) {
    let mut begun = 0_u32;
    let still = Vector::splat(simd, [0.0; 3]);
    for (axis, link) in robot.axes.iter().zip(&links[1..]) {
        let (linear, angular) =
            if axis.slides { (link.z, still) } else { (link.z.cross(hand.origin - link.origin), link.z) };
        let rates = [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z];
        let column = &mut columns[axis.joint];
        let is_first = begun >> axis.joint & 1 == 0;
        for (sum, rate) in column.iter_mut().zip(rates) {
            *sum = if is_first { rate * axis.gain } else { rate.mul_add(axis.gain, *sum) };
        }
        begun |= 1 << axis.joint;
    }
}

/// Moves the joints, within their limits, until the hand is at `goal`, by damped least squares:
/// `dq = J^T (J J^T + damping I)^-1 e`. Gives the lanes that arrived, and leaves `links` there.
/// What one lane does never depends on the others. `columns` is room to work in.
#[inline(always)]
pub(crate) fn solve<S: Simd>(
    simd: S,
    robot: &Robot,
    goal: &SimdFrame<S>,
    joints: &mut Positions<S>,
    links: &mut Links<S>,
    columns: &mut Columns<S>,
) -> Mask<S> {
    let mut moving = Mask::<S>::splat(simd, true);
    let mut last_miss = splat(simd, f32::INFINITY);
    let mut iteration = 0;
    loop {
        let hand = forward(simd, robot, joints, links);
        let shift = goal.origin - hand.origin;
        // The sum of cross products is 2 sin(angle) along the axis, and 1 + trace is (2 cos(angle / 2))^2.
        let trace = hand.x.dot(goal.x) + hand.y.dot(goal.y) + hand.z.dot(goal.z);
        let turn = (hand.x.cross(goal.x) + hand.y.cross(goal.y) + hand.z.cross(goal.z))
            * greater::<S>(trace + 1.0, splat(simd, 1e-4)).sqrt().recip();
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
        jacobian(simd, robot, links, &hand, columns);
        let steps =
            least_squares(simd, &columns[..robot.joints.len()], [shift.x, shift.y, shift.z, turn.x, turn.y, turn.z]);
        let mut longest = splat(simd, MAX_STEP);
        for step in steps {
            longest = greater::<S>(longest, step.abs());
        }
        let scale = splat(simd, MAX_STEP) / longest;
        for ((position, step), joint) in joints.iter_mut().zip(steps).zip(&robot.joints) {
            let moved = greater::<S>(step.mul_add(scale, *position), splat(simd, joint.limits[0]));
            let moved = lesser::<S>(moved, splat(simd, joint.limits[1]));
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
    let mut steps = [zero; MAX_JOINTS];
    for (step, column) in steps.iter_mut().zip(columns) {
        for i in 0..6 {
            *step = column[i].mul_add(error[i], *step);
        }
    }
    steps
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

/// The arm at one set of joint positions, in the frame of its base.
#[derive(Clone, Copy, Debug)]
pub struct Posture {
    /// From link 0.
    pub base_from_link: [Affine3A; MAX_AXES + 1],
    /// The hand: z towards the tool point, y along the fingers' travel.
    pub base_from_hand: Affine3A,
    /// For each joint, the velocity of the hand's origin and then its angular velocity.
    pub jacobian: [[f32; 6]; MAX_JOINTS],
}

impl Robot {
    /// By the planner's own code, on one lane.
    pub fn posture(&self, joints: &Joints) -> Posture {
        dispatch!(Level::baseline(), simd => self.posture_on(simd, joints))
    }

    fn posture_on<S: Simd>(&self, simd: S, joints: &Joints) -> Posture {
        let base = SimdFrame::upright(simd, Vector::splat(simd, [0.0; 3]), splat(simd, 0.0), splat(simd, 1.0));
        let mut links = [base; MAX_AXES + 1];
        let hand = forward(simd, self, &joints.map(|position| splat(simd, position)), &mut links);
        let affine = |frame: SimdFrame<S>| {
            let [x, y, z, origin] =
                [frame.x, frame.y, frame.z, frame.origin].map(|vector| Vec3::from(vector.lane(0)).into());
            Affine3A::from_cols(x, y, z, origin)
        };
        let mut columns = [[splat(simd, 0.0); 6]; MAX_JOINTS];
        jacobian(simd, self, &links, &hand, &mut columns);
        let jacobian = columns.map(|column| column.map(|lanes| lanes.as_slice()[0]));
        Posture { base_from_link: links.map(affine), base_from_hand: affine(hand), jacobian }
    }
}

#[cfg(test)]
mod tests {
    use glam::{EulerRot, Quat, Vec3A};
    use rand::SeedableRng;
    use rand::rngs::Xoshiro256PlusPlus;

    use super::*;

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
        let robot = odd_arm();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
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
            let point = Vec3::new(0.1, -0.2, 0.3);
            let placed = dispatch!(Level::baseline(), simd => {
                let base = SimdFrame::upright(simd, Vector::splat(simd, [0.0; 3]), splat(simd, 0.0), splat(simd, 1.0));
                on_hand(simd, &robot, &joints.map(|position| splat(simd, position)), &base, point).lane(0)
            });
            assert!(expected.transform_point3(point).abs_diff_eq(placed.into(), 5e-5));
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
                let column = robot.posture(&positions).jacobian[joint];
                let turn = after.matrix3 * before.matrix3.transpose();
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
        let robot = Robot::panda();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..1000 {
            let wrist = robot.posture(&robot.any_posture(&mut random)).base_from_link[7].translation;
            assert!(wrist.distance(Vec3A::Z * robot.shoulder) < robot.reach);
        }
    }
}
