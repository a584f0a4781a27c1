//! Knots as the messages that controllers take.

use glam::DVec3;
use leeway_core::pose::{Pose, rounded};

use super::curve::{Knot, Row};
use crate::answer::{BasePoint, ControllerTrajectory, JointTrajectory, Point};
use crate::robot::{Controller, Robot};

/// A base's velocity is the central difference of its poses this long before and after, in seconds.
const DIFFERENCE_SECONDS: f64 = 0.01;

/// The arm's own joints.
pub fn message(robot: &Robot, knots: &[Knot]) -> JointTrajectory {
    of_joints(robot, &robot.arm().collect::<Vec<_>>(), knots)
}

/// One message for each of the arm's controllers. `None` if one drives all its joints.
pub fn by_controller(robot: &Robot, knots: &[Knot]) -> Option<Vec<ControllerTrajectory>> {
    let controllers = &robot.described.controllers;
    let own = |controller: &Controller| {
        let joints: Vec<usize> =
            robot.arm().filter(|&joint| controller.joints.contains(&robot.joints[joint].name)).collect();
        ControllerTrajectory { name: controller.name.clone(), trajectory: of_joints(robot, &joints, knots) }
    };
    (!controllers.is_empty()).then(|| controllers.iter().map(own).collect())
}

fn of_joints(robot: &Robot, joints: &[usize], knots: &[Knot]) -> JointTrajectory {
    let picked = |row: &Row| joints.iter().map(|&joint| row[joint]).collect();
    let point = |knot: &Knot| Point {
        positions: picked(&knot.positions),
        velocities: picked(&knot.velocities),
        accelerations: picked(&knot.accelerations),
        effort: Vec::new(),
        time_from_start: knot.time.into(),
    };
    JointTrajectory {
        header: Default::default(),
        joint_names: joints.iter().map(|&joint| robot.joints[joint].name.clone()).collect(),
        points: knots.iter().map(point).collect(),
    }
}

/// Where a wheeled base is at each knot, and how fast it goes. `None` if it stays parked.
pub fn base_points(robot: &Robot, parked: Pose, knots: &[Knot]) -> Option<Vec<BasePoint>> {
    let point = |knot: &Knot| {
        let after = |seconds: f64| {
            let joints = std::array::from_fn(|joint| (knot.positions[joint] + seconds * knot.velocities[joint]) as f32);
            robot.base_at(parked, &joints)
        };
        let base = after(0.0);
        let [from, to] = [-DIFFERENCE_SECONDS, DIFFERENCE_SECONDS].map(|seconds| base.inverse().then(after(seconds)));
        let moved = (DVec3::from(to.position) - DVec3::from(from.position)).with_z(to.yaw - from.yaw);
        BasePoint {
            base: Pose { position: base.position.map(rounded), yaw: rounded(base.yaw) },
            velocity: (moved / (2.0 * DIFFERENCE_SECONDS)).to_array().map(rounded),
            time_from_start: knot.time.into(),
        }
    };
    (robot.base_joints > 0).then(|| knots.iter().map(point).collect())
}
