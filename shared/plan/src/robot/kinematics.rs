//! Forward kinematics and Jacobians, a lane at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Affine3A, Vec3};

use super::simd::{Float, SimdFrame, Vector, sin_cos, splat};
use super::{Axis, Joints, MAX_AXES, MAX_JOINTS, Robot};

/// The frames of the links, from the base.
pub(crate) type Links<S> = [SimdFrame<S>; MAX_AXES + 1];
/// Each joint's position.
pub(crate) type Positions<S> = [Float<S>; MAX_JOINTS];
/// One joint's column of a Jacobian.
pub(crate) type Column<S> = [Float<S>; 6];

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
pub(super) fn jacobian<S: Simd>(
    simd: S,
    robot: &Robot,
    links: &Links<S>,
    hand: &SimdFrame<S>,
    columns: &mut [Column<S>],
) {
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
