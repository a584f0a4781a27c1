//! How well a segment points at a vanishing point.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};

use super::segment::Segment;

/// A real edge strays from its room's direction by this angle.
const CROOKEDNESS: f64 = 0.005;

/// A segment in the image plane at depth 1.
#[derive(Clone, Copy)]
pub(super) struct Ray {
    pub middle: DVec2,
    /// Of length 1, or nearly.
    pub along: DVec2,
    pub sigma: f64,
}

impl Ray {
    /// The principal point is measured from the picture's corner.
    pub fn of(segment: &Segment, focal: DVec2, principal: DVec2) -> Self {
        let along = ((segment.ends[1] - segment.ends[0]) / focal).normalize_or(DVec2::X);
        Self { middle: (segment.middle() - principal) / focal, along, sigma: segment.sigma }
    }

    /// With each point `p` moved to `p (1 + k |p|²)`.
    pub fn undistorted(self, k: f64) -> Self {
        let stretch = 1.0 + k * self.middle.length_squared();
        let along = self.along + self.middle * (2.0 * k * self.middle.dot(self.along));
        Self { middle: self.middle * stretch, along, ..self }
    }

    /// The normal of the plane through the camera and the segment.
    pub fn plane(self) -> DVec3 {
        self.middle.extend(1.0).cross(self.along.extend(0.0)).normalize()
    }

    /// The sine of the angle by which it misses a direction's vanishing point.
    pub fn miss(self, direction: DVec3) -> f64 {
        let towards = self.towards(direction);
        self.along.perp_dot(towards) / (towards.length_squared() + f64::EPSILON).sqrt()
    }

    /// The variance of that miss for an edge in that direction. `slack` is the direction's own error, in radians.
    pub fn variance(self, direction: DVec3, slack: f64) -> f64 {
        let stray = CROOKEDNESS.powi(2) + slack.powi(2);
        self.sigma.powi(2) + stray / (self.towards(direction).length_squared() + f64::EPSILON)
    }

    /// How much likelier its slope is for an edge in that direction than by chance. Misses follow Student's t with 3
    /// degrees of freedom.
    pub fn likelihood_ratio(self, direction: DVec3, slack: f64) -> f64 {
        let variance = self.variance(direction, slack);
        let peak = 2.0 / (PI * (3.0 * variance).sqrt());
        PI * peak / (1.0 + self.miss(direction).powi(2) / (3.0 * variance)).powi(2)
    }

    /// The weight of its squared miss when that t is fitted by reweighted least squares.
    pub fn weight(self, direction: DVec3, slack: f64) -> f64 {
        4.0 / (3.0 * self.variance(direction, slack) + self.miss(direction).powi(2))
    }

    fn towards(self, direction: DVec3) -> DVec2 {
        direction.truncate() - self.middle * direction.z
    }
}
