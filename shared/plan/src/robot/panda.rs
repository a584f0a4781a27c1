//! The built-in robot: a Franka Panda on a column, by Franka's published figures.
//!
//! Its spheres enclose the convex hulls of the collision meshes, and were fitted by `tools/fit_spheres.py`. They pass the
//! fingers by at most 7 mm, the hand by 10, the wrist by 12, the upper links by 18 and the base by 25.

use std::f32::consts::FRAC_PI_4;
use std::sync::LazyLock;

use glam::{Affine3A, Quat, Vec3};

use super::spheres::{Group, Limb, Pair};
use super::{Axis, Column, Joint, Mount, Robot, about_x};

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
/// With joint 6 at least this, the wrist clears the forearm, across a gap too narrow for spheres to see.
const CLEAR_WRIST: (usize, f32) = (5, 0.8);

static PANDA: LazyLock<Robot> = LazyLock::new(|| {
    let groups: Vec<Group> =
        serde_json::from_str(include_str!("spheres.json")).expect("the built-in spheres are valid");
    let (mut joints, mut axes) = (Vec::new(), Vec::new());
    for (joint, (offset, turns, limits, velocity)) in CHAIN.into_iter().enumerate() {
        joints.push(Joint { name: format!("panda_joint{}", joint + 1), limits, velocity });
        axes.push(Axis::new(Affine3A { matrix3: about_x(turns), translation: offset.into() }, false, joint));
    }
    // Links within two joints of each other can't meet, but for the forearm and the hand.
    let pairs = Pair::all(&groups).filter_map(|pair| match [pair.near, pair.far].map(|group| groups[group].link) {
        [5, 7] => Some(Pair { only_below: Some(CLEAR_WRIST), ..pair }),
        [near, far] => (far > near + 2).then_some(pair),
    });
    Robot {
        name: None,
        joints,
        axes,
        last_from_hand: Affine3A::from_rotation_translation(Quat::from_rotation_z(-FRAC_PI_4), Vec3::Z * 0.107),
        limbs: Limb::all(&groups, &pairs.collect::<Vec<_>>()),
        groups,
        shoulder: CHAIN[0].0[2],
        reach: 0.81,
        mount: Mount::Column(Column::USUAL),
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
        for Group { bound, spheres, .. } in &Robot::panda().groups {
            for sphere in spheres {
                assert!(Vec3::from(sphere.center).distance(bound.center.into()) + sphere.radius <= bound.radius);
            }
        }
    }
}
