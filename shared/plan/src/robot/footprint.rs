//! The floor that a wheeled base covers.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::Vec2;
use serde::{Deserialize, Serialize};

const SIDES: usize = 16;

static NORMALS: LazyLock<[Vec2; SIDES]> =
    LazyLock::new(|| std::array::from_fn(|side| Vec2::from_angle(TAU * side as f32 / SIDES as f32)));

/// A convex outline in the root link's frame, by how far it reaches in evenly spaced directions from x (a k-DOP).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footprint([f32; SIDES]);

impl Footprint {
    /// It outlines what lies under this height over the floor. Higher up, the robot's spheres alone give its shape.
    pub const HEIGHT: f32 = 0.1;

    /// The least one that holds these discs, each a centre and a radius. There must be at least one.
    pub fn around(discs: impl IntoIterator<Item = (Vec2, f32)>) -> Self {
        let widened = |reaches: [f32; SIDES], (center, radius): (Vec2, f32)| {
            std::array::from_fn(|side| reaches[side].max(center.dot(NORMALS[side]) + radius))
        };
        Self(discs.into_iter().fold([f32::MIN; SIDES], widened))
    }

    /// Anticlockwise. Some may coincide.
    pub fn corners(&self) -> [Vec2; SIDES] {
        std::array::from_fn(|side| {
            let next = (side + 1) % SIDES;
            let (a, b) = (NORMALS[side], NORMALS[next]);
            (a.perp() * self.0[next] - b.perp() * self.0[side]) / a.perp_dot(b)
        })
    }

    /// How far it reaches from the root link's origin.
    pub fn radius(&self) -> f32 {
        self.corners().iter().map(|corner| corner.length()).fold(0.0, f32::max)
    }

    /// Whether a point is inside it, or within `margin` of all its sides.
    pub fn holds(&self, point: Vec2, margin: f32) -> bool {
        NORMALS.iter().zip(self.0).all(|(normal, reach)| point.dot(*normal) <= reach + margin)
    }

    /// Whether it overlaps a rectangle with these half sides, whose x is the unit vector `along`. By separating axes.
    pub fn overlaps(&self, center: Vec2, half: Vec2, along: Vec2) -> bool {
        let nearest = |normal: Vec2| center.dot(normal) - half.dot(along.rotate(normal * Vec2::new(1.0, -1.0)).abs());
        if NORMALS.iter().zip(self.0).any(|(&normal, reach)| nearest(normal) > reach) {
            return false;
        }
        let corners = self.corners();
        let reaches = |normal: Vec2| corners.iter().any(|corner| corner.dot(normal) >= nearest(normal));
        [along, along.perp(), -along, -along.perp()].into_iter().all(reaches)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_rectangle_overlaps_just_when_some_point_is_in_both() {
        let outline = [(0.1, 0.17), (0.1, -0.17), (-0.3, 0.05), (-0.3, -0.1)];
        let footprint = Footprint::around(outline.map(|corner| (Vec2::from(corner), 0.01)));
        assert!(footprint.corners().iter().all(|&corner| footprint.holds(corner, 1e-5)));
        assert!(footprint.corners().iter().all(|&corner| !footprint.holds(corner, -1e-4)));
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut overlaps = 0;
        for _ in 0..200 {
            let center = Vec2::new(random.random_range(-0.6..0.6), random.random_range(-0.6..0.6));
            let half = Vec2::new(random.random_range(0.01..0.4), random.random_range(0.01..0.1));
            let along = Vec2::from_angle(random.random_range(0.0..TAU));
            let shares = (-50..=50).flat_map(|x| (-20..=20).map(move |y| Vec2::new(x as f32 / 50.0, y as f32 / 20.0)));
            let points: Vec<Vec2> = shares.map(|share| center + along.rotate(half * share)).collect();
            let found = footprint.overlaps(center, half, along);
            let margin = if found { 0.006 } else { 0.0 };
            assert_eq!(points.iter().any(|&point| footprint.holds(point, margin)), found);
            overlaps += usize::from(found);
        }
        assert!((40..160).contains(&overlaps));
    }
}
