//! Where a robot may stand to hold a handle, by inverting its reach (Vahrenkamp, Asfour and Dillmann, 2013).
//!
//! A random posture puts the hand somewhere. Inverse kinematics, with the base free on the floor, then levels the hand at
//! the handle's height. The base's place and heading follow from the hand's, whichever way the arm points.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::DVec2;
use leeway_core::pose::Pose;

use crate::robot::ik::{Goal, TOLERANCE, Workspace, solve};
use crate::robot::kinematics::forward;
use crate::robot::simd::{Float, SimdFrame, Vector, greater, lesser, splat};
use crate::robot::{Joints, MAX_AXES, MAX_JOINTS, Robot};
use crate::trial::Motion;

/// A base in a world's frame, and the joints at which the robot holds the closed part from there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub base: Pose,
    /// The base's own are zero.
    pub joints: Joints,
}

/// What becomes of those `postures` that can be made to hold the handle. `robot` should have a gait that frees its base.
/// Nothing is checked for collision.
pub(crate) fn placements(robot: &Robot, motion: &Motion, postures: &[Joints]) -> Vec<Placement> {
    let mut found = Vec::new();
    dispatch!(Level::new(), simd => place_all(simd, robot, motion, postures, &mut found));
    found
}

#[inline(always)]
fn place_all<S: Simd>(simd: S, robot: &Robot, motion: &Motion, postures: &[Joints], found: &mut Vec<Placement>) {
    let (handle, solid, _) = motion.steps[0];
    let closed = Pose { position: handle.map(f64::from), yaw: solid.sin.atan2(solid.cos).into() };
    let [lowest, highest] = robot.mount.heights();
    let zero = Vector::splat(simd, [0.0; 3]);
    let mut links = [SimdFrame::upright(simd, zero, zero.x, splat(simd, 1.0)); MAX_AXES + 1];
    let mut workspace = Workspace::new(simd);
    for pack in postures.chunks(Float::<S>::LEN) {
        let mut joints = [zero.x; MAX_JOINTS];
        for (lane, posture) in pack.iter().cycle().take(Float::<S>::LEN).enumerate() {
            for joint in robot.arm() {
                joints[joint].as_mut_slice()[lane] = posture[joint];
            }
        }
        let hand = forward(simd, robot, &joints, &mut links);
        let tool = hand.place(simd, [0.0, 0.0, robot.tool_offset]);
        let height =
            lesser::<S>(greater::<S>(-tool.z + handle[2], splat(simd, lowest as f32)), splat(simd, highest as f32));
        // The part faces the hand. The small term gives a heading to a hand that points straight up or down.
        let out = Vector::<S> { x: -hand.z.x + 1e-4, y: -hand.z.y, z: zero.x };
        let out = out * out.length_squared().sqrt().recip();
        let part = SimdFrame::upright(simd, Vector { z: -height + handle[2], ..tool }, out.y, out.x);
        let roll = part.nearer_roll(simd, splat(simd, motion.sideways), &hand);
        let square = part.grasp(simd, splat(simd, motion.sideways), roll, robot.tool_offset);
        let goal = Goal { square, drives: splat(simd, 1.0), tolerance: TOLERANCE };
        // A solve from afar spends some slack that it doesn't need, which a second one gives back.
        let mut arrived = 0;
        for _ in 0..=usize::from(robot.slack.is_some()) {
            arrived = solve(simd, robot, &goal, &mut joints, &mut links, &mut workspace).arrived.to_bitmask();
        }
        for lane in (0..pack.len()).filter(|lane| arrived >> lane & 1 == 1) {
            let mut joints: Joints = std::array::from_fn(|joint| joints[joint].as_slice()[lane]);
            let [x, y, _] = out.lane(lane).map(f64::from);
            let part = Pose { position: part.origin.lane(lane).map(f64::from), yaw: DVec2::new(x, y).to_angle() };
            let mut base = robot.base_at(closed.then(part.inverse()), &joints);
            base.position[2] = base.position[2].clamp(lowest, highest);
            joints[..robot.base_joints].fill(0.0);
            found.push(Placement { base, joints });
        }
    }
}
