//! An upright plane before a camera, and the fronts that pixels mark on it.

use glam::{DAffine3, DVec2, DVec3, Vec2};
use leeway_core::bbox::BBox;
use leeway_core::pose::Pose;

use super::camera::{Intrinsics, rounded};
use super::front::{Front, MIN_EDGE};
use super::kind;
use crate::{Camera, HandleAxis, Kind, KindSource, Panel, Part, PartInPicture, Sigma};

/// A ray that grazes the plane or runs away from it ends at this depth.
const MAX_DEPTH: f64 = 8.0;

/// Places are in its own frame: x out of the plane, y to the right, z up.
pub(super) struct Wall {
    pub pose: Pose,
    pub lens: Intrinsics,
    pub world_from_camera: DAffine3,
    camera_from_wall: DAffine3,
}

/// A front as a picture shows it.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    pub picture: PartInPicture,
    /// Whether the left, top, right and bottom edges are out of the picture.
    pub unseen: [bool; 4],
    /// Whether the panel's shape may settle the kind.
    pub trusted: bool,
    /// Without it, a bar at a front's side is taken to stand upright.
    pub axis: Option<HandleAxis>,
    /// If it was given.
    pub kind: Option<Kind>,
}

impl Marks {
    pub fn handle_px(&self) -> DVec2 {
        Vec2::from(self.picture.handle_px).as_dvec2()
    }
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

    /// Where the picture shows a place; `None` behind the camera.
    pub fn pixel(&self, place: DVec3) -> Option<DVec2> {
        let seen = self.camera_from_wall.transform_point3(place);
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

    /// The y or z of the left, top, right and bottom of the front whose sides' middles a box runs through.
    pub fn sides(&self, bbox: BBox) -> [f64; 4] {
        std::array::from_fn(|edge| {
            let mut middle = bbox.center();
            middle[edge % 2] = bbox.0[edge];
            self.meet(Vec2::from(middle).as_dvec2(), 0.0)[1 + edge % 2]
        })
    }

    /// The part with this handle and these sides. `radius` is the error of each side, and `shared`
    /// says that the front has another handle.
    pub fn part(
        &self,
        marks: &Marks,
        handle: DVec3,
        sides: [f64; 4],
        sigma: Sigma,
        radius: [f64; 4],
        shared: bool,
    ) -> Part {
        let [left, above, right, below] = reaches(handle, sides).map(|reach| rounded(reach.clamp(MIN_EDGE, 5.0)));
        let at_side = (left - right).abs() > 0.4 * (left + right);
        let front = Front {
            handle,
            panel: Panel { left, right, below, above },
            unseen: marks.unseen,
            axis: marks.axis.unwrap_or(if at_side { HandleAxis::Vertical } else { HandleAxis::Horizontal }),
            normal: DVec3::X,
            sigma,
            radius_sigmas: radius,
            picture: marks.picture,
        };
        let inferred = || kind::infer(&front, self.pose.position[2] + handle.z, shared, marks.trusted);
        let (kind, source) = marks.kind.map_or_else(inferred, |kind| (kind, KindSource::Given));
        front.part(&self.pose.affine(), kind, source)
    }
}

/// From a handle to the left, top, right and bottom side; below 0 where it lies past one.
pub(super) fn reaches(handle: DVec3, [left, top, right, bottom]: [f64; 4]) -> [f64; 4] {
    [handle.y - left, top - handle.z, right - handle.y, handle.z - bottom]
}
