//! A front's plane with its errors, and what gives such planes: a depth image, or depth predicted from a photo.

use glam::DVec3;
use leeway_core::bbox::BBox;
use leeway_core::statistics::SCENE_DOF;

use super::camera::depth_noise;
use super::wall::Wall;
use crate::Sigma;

/// A real sensor's two cameras disagree sideways by this share of the distance from the optical axis, and its rays err
/// both ways by this angle. Both are fitted on the first half of 7-Scenes RedKitchen.
const LENS_ERROR: f64 = 0.02;
const RAY_ERROR: f64 = 0.005;

/// The surfaces that a picture shows.
pub(super) trait Surfaces {
    /// The picture's width and height.
    fn size(&self) -> [u32; 2];

    /// The upright plane of the front in `panel` that carries `handle`, if there is one.
    fn face(&self, panel: BBox, handle: BBox) -> Option<Face>;

    /// The points within a box of the picture, in the world.
    fn points(&self, within: BBox) -> Vec<DVec3>;
}

/// An upright plane, with its origin at the middle of what it was fitted to.
#[derive(Clone)]
pub(super) struct Face {
    pub wall: Wall,
    /// The error of its place along its normal, at the origin.
    pub out_sigma: f64,
    pub yaw_sigma: f64,
    pub source: DepthSource,
}

/// Where a plane's depth came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum DepthSource {
    /// A depth camera.
    Sensor,
    /// A photo, which places it to a tenth of its distance or so. Its points are too smooth to show a handle or a gap.
    Photo,
}

impl Face {
    /// The errors of a handle at `place`, with no `radius`. An error of the plane or the standoff slides the handle
    /// along its ray, and `blur` is how far its pixel's error slides it on the face.
    pub fn sigma(&self, place: DVec3, standoff_sigma: f64, blur: DVec3) -> Sigma {
        let seen = self.wall.in_camera(place);
        let ray = (place - self.wall.eye()) / seen.z;
        let out = self.out_sigma.hypot(self.yaw_sigma * place.y).hypot(standoff_sigma);
        let is_sensed = f64::from(self.source == DepthSource::Sensor);
        let slide = ray.abs() * (out / ray.x).hypot(is_sensed * depth_noise(seen.z));
        let astray = is_sensed * RAY_ERROR * seen.z;
        Sigma {
            out: slide.x,
            right: blur.y.hypot(slide.y).hypot(is_sensed * LENS_ERROR * seen.x).hypot(astray),
            up: blur.z.hypot(slide.z).hypot(astray),
            yaw: self.yaw_sigma,
            radius: 0.0,
            dof: Some(SCENE_DOF),
        }
    }
}
