//! Boxes around a robot's spheres, in their links' frames. A hand lies close to the front that it opens, and the first
//! link to its column. Their bounding spheres always touch those, while their boxes show at once that they don't.

use fearless_simd::prelude::*;

use crate::robot::Robot;
use crate::robot::simd::{Float, SimdFrame, Vector};
use crate::robot::spheres::Sphere;

/// A box passes its spheres by this, in metres, to cover rounding.
const MARGIN: f32 = 1e-4;

/// A box along its link's axes.
#[derive(Clone, Copy)]
pub struct Cuboid {
    pub center: [f32; 3],
    half: [f32; 3],
}

impl Cuboid {
    /// One for each of the robot's limbs, and then one for each group.
    pub fn all(robot: &Robot) -> Vec<Self> {
        let groups: Vec<_> = robot.groups.iter().map(|group| Sphere::corners(&group.spheres)).collect();
        let limbs = robot.limbs.iter().filter_map(|limb| {
            groups[limb.groups.clone()].iter().copied().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        });
        let corners = limbs.chain(groups.iter().copied());
        corners
            .map(|[low, high]| Self { center: low.midpoint(high).into(), half: ((high - low) / 2.0 + MARGIN).into() })
            .collect()
    }

    /// How far it reaches from its centre along a unit vector.
    #[inline(always)]
    pub fn reach<S: Simd>(&self, link: &SimdFrame<S>, along: Vector<S>) -> Float<S> {
        self.reach_of::<S>([link.x.dot(along), link.y.dot(along), link.z.dot(along)])
    }

    /// The height of its lowest corner.
    #[inline(always)]
    pub fn bottom<S: Simd>(&self, link: &SimdFrame<S>) -> Float<S> {
        let [x, y, z] = self.center;
        let height = link.x.z.mul_add(x, link.y.z.mul_add(y, link.z.z.mul_add(z, link.origin.z)));
        height - self.reach_of::<S>([link.x.z, link.y.z, link.z.z])
    }

    /// From the cosines between a direction and its axes.
    #[inline(always)]
    fn reach_of<S: Simd>(&self, [x, y, z]: [Float<S>; 3]) -> Float<S> {
        x.abs().mul_add(self.half[0], y.abs().mul_add(self.half[1], z.abs() * self.half[2]))
    }
}
