//! Planes fitted to depth readings.
//!
//! A reading errs along its ray, about evenly in inverse depth. So a plane `w . p = 1` is fitted by least squares of
//! `1 / z = w . (p / z)`, which unlike a fit of perpendicular distances doesn't turn it towards the camera.

use glam::{DMat3, DVec3};

/// `normal . p + distance = 0`, with the normal on the camera's side.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub normal: DVec3,
    /// From the camera.
    pub distance: f64,
}

pub fn outer(v: DVec3) -> DMat3 {
    DMat3::from_cols(v * v.x, v * v.y, v * v.z)
}

impl Plane {
    /// Through a point, with this normal or its opposite.
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        let normal = normal * -normal.dot(point).signum();
        Self { normal, distance: -normal.dot(point) }
    }

    /// The best plane, or with `along`, the best of those that contain that direction.
    pub fn fit(points: &[DVec3], along: Option<DVec3>) -> Option<Self> {
        let mut matrix = DMat3::ZERO;
        let mut target = DVec3::ZERO;
        for &point in points {
            matrix += outer(point / point.z);
            target += point / (point.z * point.z);
        }
        matrix += outer(along.unwrap_or_default()) * 1e5 * points.len() as f64;
        let w = matrix.try_inverse().filter(|_| points.len() >= 3)? * target;
        Some(Self { normal: -w.try_normalize()?, distance: w.length_recip() })
    }

    /// How far a point is on the camera's side.
    pub fn height(self, point: DVec3) -> f64 {
        self.normal.dot(point) + self.distance
    }

    /// The root mean square of the points' heights.
    pub fn roughness(self, points: &[DVec3]) -> f64 {
        (points.iter().map(|&point| self.height(point).powi(2)).sum::<f64>() / points.len() as f64).sqrt()
    }
}
