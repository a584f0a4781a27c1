//! Checks that an idle arm can be where the user holds it.

use glam::{Affine3A, Vec3};
use leeway_shared::plan::robot::Mount;
use leeway_shared::plan::robot::cover::cover;

use super::error::UrdfError;
use super::shapes::{Shape, Shapes, corners};
use super::tree::Tree;

/// A link is probed at the centres of spheres that pass it by this much, in metres, and at no more than so many.
const PROBE_EXCESS: f32 = 0.01;
const MAX_PROBES: usize = 24;
/// A shape may be drawn this far under the floor.
const FLOOR_TOLERANCE: f32 = 0.005;

/// An idle arm among the rest of its robot.
pub struct HeldArm<'a> {
    pub tree: &'a Tree<'a>,
    pub shapes: &'a Shapes,
    /// The idle arm's first joint.
    pub shoulder: usize,
    /// The working arm's first joint that doesn't carry the idle one.
    pub other_shoulder: usize,
}

impl HeldArm<'_> {
    /// At these positions, none of its links is under the floor, or deep in a link of neither arm. Links that are in
    /// each other with every joint at neutral are drawn that way, and don't count.
    pub fn check(&self, positions: &[f32], mount: Mount) -> Result<(), UrdfError> {
        let Self { tree, shapes, shoulder, other_shoulder } = *self;
        let floor = -match mount {
            Mount::Fixed(pose) => pose.position[2],
            Mount::Column(column) => column.heights[1],
            Mount::Wheeled(wheels) => wheels.height,
        } as f32;
        let frames = tree.frames(positions);
        let neutral = tree.frames(&tree.neutral());
        let name = |node: usize| tree[node].link.name.clone();
        let is_of_arm = |node: &usize| tree.below(shoulder).contains(node) || tree.below(other_shoulder).contains(node);
        for link in tree.below(shoulder).filter(|&node| shapes.any([node]) && tree.body(node) != shoulder) {
            let meshes = Vec::from_iter(shapes.of(link).iter().map(Shape::mesh));
            let probes = cover(&meshes, PROBE_EXCESS, MAX_PROBES, None);
            let is_in = |other: usize, frames: &[Affine3A]| {
                let mut centers = probes.iter().map(|it| frames[link].transform_point3(Vec3::from(it.center)));
                let solids = shapes.placed([other], frames);
                centers.any(|center| solids.iter().any(|solid| solid.contains(center)))
            };
            let other = tree.all().find(|it| !is_of_arm(it) && is_in(*it, &frames) && !is_in(*it, &neutral));
            let is_sunk = corners(&shapes.placed([link], &frames)).any(|corner| corner.z < floor - FLOOR_TOLERANCE);
            if other.is_some() || is_sunk {
                return Err(UrdfError::HeldInCollision { link: name(link), other: other.map(name) });
            }
        }
        Ok(())
    }
}
