//! How a wheeled base moves during the pull: by virtual joints before the arm's, each zero where the robot has parked.
//!
//! A differential base gets one such joint at a time. Every path in joint space is then one that its wheels can roll.

use std::borrow::Cow;
use std::f32::consts::PI;

use glam::{Affine3A, Quat, Vec2, Vec3};
use leeway_core::pose::Pose;
use serde::{Deserialize, Serialize};

use super::spheres::Sphere;
use super::{Axis, Drive, Joint, Joints, Mount, Robot};

/// How far a base may drive from where it parked, in metres, and its speed and acceleration while it pulls.
const MAX_DRIVE: f32 = 1.0;
const DRIVE_SPEED: f32 = 0.25;
const DRIVE_ACCELERATION: f32 = 0.25;
/// The same for turning, in radians.
const MAX_TURN: f32 = PI;
const TURN_SPEED: f32 = 0.5;
const TURN_ACCELERATION: f32 = 0.5;

/// How the base moves while the arm holds the handle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Gait {
    /// It stands still.
    #[default]
    Parked,
    /// It drives forwards or backwards.
    Straight,
    /// It turns on the spot.
    Turning,
    /// It moves in any direction as it turns.
    Holonomic,
}

/// One virtual joint.
#[derive(Clone, Copy)]
enum Freedom {
    Forward,
    Leftward,
    Turn,
}

impl Gait {
    /// Whether the base stands still.
    pub fn is_parked(&self) -> bool {
        *self == Self::Parked
    }

    fn freedoms(self) -> &'static [Freedom] {
        match self {
            Self::Parked => &[],
            Self::Straight => &[Freedom::Forward],
            Self::Turning => &[Freedom::Turn],
            Self::Holonomic => &[Freedom::Forward, Freedom::Leftward, Freedom::Turn],
        }
    }
}

impl Freedom {
    fn joint(self) -> Joint {
        let (name, most, velocity, acceleration) = match self {
            Self::Forward => ("base_forward", MAX_DRIVE, DRIVE_SPEED, DRIVE_ACCELERATION),
            Self::Leftward => ("base_leftward", MAX_DRIVE, DRIVE_SPEED, DRIVE_ACCELERATION),
            Self::Turn => ("base_turn", MAX_TURN, TURN_SPEED, TURN_ACCELERATION),
        };
        Joint { name: name.into(), limits: [-most, most], velocity, acceleration }
    }

    /// The frame along or about whose z it moves, in the root link.
    fn frame(self, mount: &Mount) -> Affine3A {
        let (center, forward) = mount.axle();
        let along = |way: Vec2| Affine3A::from_quat(Quat::from_rotation_arc(Vec3::Z, way.extend(0.0)));
        match self {
            Self::Forward => along(forward),
            Self::Leftward => along(forward.perp()),
            Self::Turn => Affine3A::from_translation(center.extend(0.0)),
        }
    }
}

impl Mount {
    /// The gaits that it has, simplest first.
    pub fn gaits(&self) -> &'static [Gait] {
        match self.wheels().map(|wheels| wheels.drive) {
            None => &[Gait::Parked],
            Some(Drive::Differential) => &[Gait::Parked, Gait::Straight, Gait::Turning],
            Some(Drive::Omnidirectional) => &[Gait::Parked, Gait::Holonomic],
        }
    }

    /// The point that it turns about and the way that it rolls, in the root link.
    fn axle(&self) -> (Vec2, Vec2) {
        self.wheels().map_or((Vec2::ZERO, Vec2::X), |wheels| (wheels.center.into(), Vec2::from_angle(wheels.forward)))
    }
}

impl Robot {
    /// This parked robot with the virtual joints of a gait. Its link 0 is then the place where it parked, which has no
    /// shape, and its base is link `base_joints`.
    pub fn driving(&self, gait: Gait) -> Cow<'_, Self> {
        if gait == self.gait {
            return Cow::Borrowed(self);
        }
        assert!(self.gait.is_parked(), "only a parked robot takes a gait");
        let freedoms = gait.freedoms();
        let added = freedoms.len();
        let mut robot = Self { gait, base_joints: added, ..self.clone() };
        let mut link_from_root = Affine3A::IDENTITY;
        let mut axes = Vec::new();
        for (joint, freedom) in freedoms.iter().enumerate() {
            let frame = freedom.frame(&self.mount);
            axes.push(Axis::new(link_from_root * frame, !matches!(freedom, Freedom::Turn), joint));
            link_from_root = frame.inverse();
        }
        for (place, axis) in self.axes.iter().enumerate() {
            let origin = if place == 0 { link_from_root * axis.origin } else { axis.origin };
            axes.push(Axis {
                gain: axis.gain,
                offset: axis.offset,
                ..Axis::new(origin, axis.slides, axis.joint + added)
            });
        }
        robot.axes = axes;
        robot.joints.splice(..0, freedoms.iter().map(|freedom| freedom.joint()));
        let carry = |sphere: &mut Sphere| sphere.center = link_from_root.transform_point3(sphere.center.into()).into();
        for group in &mut robot.groups {
            if group.link == 0 {
                group.spheres.iter_mut().chain([&mut group.bound]).for_each(carry);
                group.rests = true;
            }
            group.link += added;
        }
        for limb in &mut robot.limbs {
            if limb.link == 0 {
                carry(&mut limb.bound);
            }
            limb.link += added;
            let pairs = limb.meets.iter_mut().flat_map(|(_, pairs)| pairs);
            pairs.filter_map(|pair| pair.only_below.as_mut()).for_each(|(joint, _)| *joint += added);
        }
        Cow::Owned(robot)
    }

    /// With the base's joints counted as the arm's, for a motion that moves them like any other.
    pub(crate) fn as_one_arm(&self) -> Self {
        let mut robot = Self { base_joints: 0, ..self.clone() };
        for stages in &mut robot.described.telescopes {
            *stages = stages.start + self.base_joints..stages.end + self.base_joints;
        }
        robot
    }

    /// Where the root link is at these joints, for a robot that parked at `parked`.
    pub fn base_at(&self, parked: Pose, joints: &Joints) -> Pose {
        let (center, forward) = self.mount.axle();
        let moved = |base: Pose, (freedom, &by): (&Freedom, &f32)| {
            let (shift, yaw) = match freedom {
                Freedom::Forward => (forward * by, 0.0),
                Freedom::Leftward => (forward.perp() * by, 0.0),
                Freedom::Turn => (center - Vec2::from_angle(by).rotate(center), by),
            };
            base.then(Pose { position: shift.extend(0.0).as_dvec3().into(), yaw: yaw.into() })
        };
        self.gait.freedoms().iter().zip(joints).fold(parked, moved)
    }

    /// The joints with the base where it parked, and the arm as near these positions as its limits allow.
    pub fn with_arm(&self, positions: impl IntoIterator<Item = f32>) -> Joints {
        self.limited(std::iter::repeat_n(0.0, self.base_joints).chain(positions))
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::Xoshiro256PlusPlus;

    use super::*;
    use crate::robot::{Footprint, Wheels};

    #[test]
    fn virtual_joints_carry_every_sphere_as_parking_at_the_moved_base_would() {
        let footprint = Footprint::around([(Vec2::ZERO, 0.2)]);
        let wheels = Wheels { drive: Drive::Differential, height: 0.1, center: [0.1, -0.05], forward: 0.7, footprint };
        let parked = Robot { mount: Mount::Wheeled(wheels), ..Robot::panda().clone() };
        let place = Pose { position: [1.0, 2.0, 0.1], yaw: -1.2 };
        let centers = |robot: &Robot, base: Pose, joints: &Joints| -> Vec<Vec3> {
            let links = robot.posture(joints).base_from_link.map(|link| base.affine().as_affine3a() * link);
            let limbs = robot.limbs.iter().map(|limb| (limb.link, limb.bound));
            let spheres = robot.groups.iter().flat_map(|it| [(it.link, it.bound), (it.link, it.spheres[0])]);
            limbs.chain(spheres).map(|(link, sphere)| links[link].transform_point3(sphere.center.into())).collect()
        };
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for gait in [Gait::Straight, Gait::Turning, Gait::Holonomic] {
            let robot = parked.driving(gait);
            let joints = robot.any_posture(&mut random);
            let moved = robot.base_at(place, &joints);
            let expected = centers(&parked, moved, &parked.with_arm(joints[robot.arm()].iter().copied()));
            assert!(centers(&robot, place, &joints).iter().zip(expected).all(|(a, b)| a.abs_diff_eq(b, 1e-4)));
            let center = Vec3::new(0.1, -0.05, 0.0);
            let shift = place.inverse().then(moved).affine().as_affine3a().transform_point3(center) - center;
            let slip = shift.truncate().perp_dot(Vec2::from_angle(0.7));
            assert_eq!(slip.abs() < 1e-5, gait != Gait::Holonomic);
        }
    }
}
