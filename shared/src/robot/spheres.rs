//! Spheres that enclose the convex hulls of the Panda's collision meshes, fitted by `tools/fit_spheres.py`.
//! They pass the fingers by at most 7 mm, the hand by 10, the wrist by 12, the upper links by 18 and the base by 25.

use std::sync::LazyLock;

use serde::Deserialize;

/// A ball, stored as `[x, y, z, radius]`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(from = "[f32; 4]")]
pub struct Sphere {
    /// In its link's frame.
    pub center: [f32; 3],
    /// In metres.
    pub radius: f32,
}

impl From<[f32; 4]> for Sphere {
    fn from([x, y, z, radius]: [f32; 4]) -> Self {
        Self { center: [x, y, z], radius }
    }
}

/// Spheres that lie close together on one link. The hand and fingers belong to link 7.
#[derive(Clone, Debug, Deserialize)]
pub struct Group {
    /// From 0, the base, to 7.
    pub link: usize,
    /// Encloses the others, and is tested first.
    pub bound: Sphere,
    /// The link's shape.
    pub spheres: Vec<Sphere>,
}

/// How many there are.
pub const GROUP_COUNT: usize = 20;

/// All of the arm, from base to fingers.
pub static GROUPS: LazyLock<[Group; GROUP_COUNT]> =
    LazyLock::new(|| serde_json::from_str(include_str!("spheres.json")).expect("the built-in spheres are valid"));

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn each_bound_encloses_its_group() {
        for Group { bound, spheres, .. } in GROUPS.iter() {
            for sphere in spheres {
                assert!(Vec3::from(sphere.center).distance(bound.center.into()) + sphere.radius <= bound.radius);
            }
        }
    }
}
