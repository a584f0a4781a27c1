//! The built-in robot: a Franka Panda on a column, by Franka's published dimensions.
//!
//! Its spheres enclose the convex hulls of the collision meshes, and were fitted by `tools/fit_spheres.py`. They pass the
//! fingers by at most 7 mm, the hand by 10, the wrist by 12, the upper links by 18 and the base by 25.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::sync::LazyLock;

use glam::{Affine3A, Quat, Vec3};
use leeway_scene::HandleAxis;

use super::spheres::{GroupPair, Limb, SphereGroup};
use super::{Axis, Column, Description, Gait, Gripper, Joint, Joints, Mount, Robot, about_x};

/// From the Panda hand's origin to the tool point, along its z.
const TOOL_OFFSET: f32 = 0.1034;
/// From the Panda's wrist to the tool point, along the same axis. Its reach is measured to the wrist.
pub const WRIST_OFFSET: f32 = 0.2104;

/// A posture of the Panda. The first joint counts from facing the handle, and the last is for an upright bar.
pub type Seed = [f32; 7];

/// The joints that a seed stands for, where the first must turn by `facing` to face a handle with this axis.
pub fn seed_joints(mut seed: Seed, facing: f32, axis: HandleAxis) -> Joints {
    seed[0] += facing;
    if axis == HandleAxis::Horizontal {
        seed[6] -= FRAC_PI_2.copysign(seed[6]);
    }
    PANDA.limited(seed)
}

/// Each joint's origin in the link before it, the quarter turns about x that lead to its axis, its limits and its speed.
const CHAIN: [([f32; 3], i8, [f32; 2], f32); 7] = [
    ([0.0, 0.0, 0.333], 0, [-2.8973, 2.8973], 2.175),
    ([0.0, 0.0, 0.0], -1, [-1.7628, 1.7628], 2.175),
    ([0.0, -0.316, 0.0], 1, [-2.8973, 2.8973], 2.175),
    ([0.0825, 0.0, 0.0], 1, [-3.0718, -0.0698], 2.175),
    ([-0.0825, 0.384, 0.0], -1, [-2.8973, 2.8973], 2.61),
    ([0.0, 0.0, 0.0], 1, [-0.0175, 3.7525], 2.61),
    ([0.088, 0.0, 0.0], 1, [-2.8973, 2.8973], 2.61),
];
const ACCELERATIONS: [f32; 7] = [15.0, 7.5, 10.0, 12.5, 15.0, 20.0, 20.0];
const HAND: Gripper = Gripper { opening: 0.04, depth: 0.037, tip: 0.009, finger_width: 0.018, finger_thickness: 0.017 };
/// With joint 6 at least this, the wrist clears the forearm, across a gap too narrow for spheres to see.
const CLEAR_WRIST: (usize, f32) = (5, 0.8);

static PANDA: LazyLock<Robot> = LazyLock::new(|| {
    let groups: Vec<SphereGroup> =
        serde_json::from_str(include_str!("spheres.json")).expect("the built-in spheres are valid");
    let mut joints = Vec::new();
    let mut axes = Vec::new();
    for (joint, (offset, turns, limits, velocity)) in CHAIN.into_iter().enumerate() {
        let name = format!("panda_joint{}", joint + 1);
        joints.push(Joint { name, limits, velocity, acceleration: ACCELERATIONS[joint] });
        axes.push(Axis::new(Affine3A { matrix3: about_x(turns), translation: offset.into() }, false, joint));
    }
    // Links within two joints of each other can't meet, but for the forearm and the hand.
    let pairs =
        GroupPair::all(&groups).filter_map(|pair| match [pair.near, pair.far].map(|group| groups[group].link) {
            [5, 7] => Some(GroupPair { only_below: Some(CLEAR_WRIST), ..pair }),
            [near, far] => (far > near + 2).then_some(pair),
        });
    Robot {
        name: None,
        joints,
        base_joints: 0,
        gait: Gait::Parked,
        tool_offset: TOOL_OFFSET,
        slack: None,
        axes,
        gripper: Some(HAND),
        last_from_hand: Affine3A::from_rotation_translation(Quat::from_rotation_z(-FRAC_PI_4), Vec3::Z * 0.107),
        limbs: Limb::all(&groups, &pairs.collect::<Vec<_>>()),
        groups,
        shoulder: CHAIN[0].0[2],
        reach: 0.81,
        mount: Mount::Column(Column::USUAL),
        described: Description::default(),
    }
});

impl Robot {
    /// The built-in one.
    pub fn panda() -> &'static Self {
        &PANDA
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bound_encloses_its_group() {
        for SphereGroup { bound, spheres, .. } in &Robot::panda().groups {
            for sphere in spheres {
                assert!(Vec3::from(sphere.center).distance(bound.center.into()) + sphere.radius <= bound.radius);
            }
        }
    }
}
