//! An upright plane before a camera, and the fronts that pixels mark on it.

use glam::{DAffine3, DMat2, DVec2, DVec3};
use leeway_core::pose::Pose;

use super::camera::Intrinsics;
use crate::{Camera, Part};

/// A ray grazes the plane if the sine between them is under this.
const MIN_FACING: f64 = 0.05;
/// A ray that grazes the plane or runs away from it ends at this depth.
const MAX_DEPTH: f64 = 8.0;

/// Places are in its own frame: x out of the plane, y to the right, z up.
#[derive(Clone)]
pub(super) struct Wall {
    pub pose: Pose,
    pub lens: Intrinsics,
    pub world_from_camera: DAffine3,
    camera_from_wall: DAffine3,
}

impl Wall {
    pub fn new(lens: Intrinsics, world_from_camera: DAffine3, pose: Pose) -> Self {
        Self { pose, lens, world_from_camera, camera_from_wall: world_from_camera.inverse() * pose.affine() }
    }

    /// A part's face, with the origin at the foot of its handle.
    pub fn of(part: &Part, camera: &Camera) -> Self {
        let foot = part.closed().then(Pose { position: [-part.standoff, 0.0, 0.0], yaw: 0.0 });
        Self::new(Intrinsics(camera.intrinsics), camera.pose(), foot)
    }

    /// The camera's place.
    pub fn eye(&self) -> DVec3 {
        self.camera_from_wall.inverse().translation
    }

    /// A place in the camera's frame.
    pub fn in_camera(&self, place: DVec3) -> DVec3 {
        self.camera_from_wall.transform_point3(place)
    }

    /// Pixels a metre at a place, going right and going up.
    pub fn gradient(&self, place: DVec3) -> Option<DMat2> {
        let along = |axis: DVec3| Some((self.pixel(place + axis * 1e-3)? - self.pixel(place)?) * 1e3);
        Some(DMat2::from_cols(along(DVec3::Y)?, along(DVec3::Z)?))
    }

    /// [`Self::meet`], or `None` if the ray grazes the plane, runs away from it, or meets it too far away.
    pub fn try_meet(&self, pixel: DVec2, out: f64) -> Option<DVec3> {
        let ray = self.camera_from_wall.matrix3.transpose() * self.lens.ray(pixel);
        let is_near = (out - self.eye().x) / ray.x <= MAX_DEPTH;
        (self.eye().x > out && ray.normalize().x < -MIN_FACING && is_near).then(|| self.meet(pixel, out))
    }

    /// Where the picture shows a place; `None` behind the camera.
    pub fn pixel(&self, place: DVec3) -> Option<DVec2> {
        let seen = self.in_camera(place);
        (seen.z > 0.01).then(|| self.lens.project(seen))
    }

    /// Where a pixel's ray is `out` from the plane.
    pub fn meet(&self, pixel: DVec2, out: f64) -> DVec3 {
        let eye = self.eye();
        let ray = self.camera_from_wall.matrix3.transpose() * self.lens.ray(pixel);
        let depth = (out - eye.x) / ray.x;
        eye + ray * if depth > 0.0 { depth.min(MAX_DEPTH) } else { MAX_DEPTH }
    }

    /// How far errors across and down the picture slide a pixel's place.
    pub fn blur(&self, pixel: DVec2, sigma_px: [f32; 2]) -> DVec3 {
        let [across, down] = [0, 1].map(|axis| {
            (self.meet(pixel + DVec2::AXES[axis], 0.0) - self.meet(pixel, 0.0)) * f64::from(sigma_px[axis])
        });
        (across * across + down * down).map(f64::sqrt)
    }

    /// How far a place slides along its ray when the plane is wrong by `out`.
    pub fn slide(&self, place: DVec3, out: f64) -> DVec3 {
        let ray = (place - self.eye()).normalize().abs();
        ray * out / ray.x.max(0.2)
    }
}

/// From a handle to the left, top, right and bottom side; below 0 where it lies past one.
pub(super) fn reaches(handle: DVec3, [left, top, right, bottom]: [f64; 4]) -> [f64; 4] {
    [handle.y - left, top - handle.z, right - handle.y, handle.z - bottom]
}
