//! A handle on its front: its place, its shape and their errors.

use glam::{DVec3, Vec2};

use super::face::{Face, Surfaces};
use super::sightings::{Sighting, near_border};
use crate::{HandleAxis, Part, Sigma};

/// Depth rarely shows a handle, so its distance from the face is the usual one, give or take this.
pub(crate) const STANDOFF_SIGMA: f64 = 0.007;
/// The error of a handle that comes within [`NEAR_BORDER`] of the picture's side, and so may be cut off. It is fitted on
/// the first half of 7-Scenes RedKitchen.
const CUT_HANDLE_SIGMA: f64 = 0.05;
const NEAR_BORDER: f32 = 0.03;

/// One handle, in the frame of its front's wall.
#[derive(Clone)]
pub(super) struct Grip {
    pub sighting: Sighting,
    /// The grasp point. Its x is the standoff.
    pub place: DVec3,
    pub axis: HandleAxis,
    /// How far the error of its pixel slides it on the face.
    pub blur: DVec3,
    /// With no `radius`.
    pub sigma: Sigma,
}

impl Grip {
    /// `None` if the handle's ray grazes the face or runs away from it.
    pub fn on(face: &Face, sighting: &Sighting, surfaces: &dyn Surfaces) -> Option<Self> {
        let pixel = Vec2::from(sighting.bbox.center()).as_dvec2();
        let place = face.wall.try_meet(pixel, Part::default_standoff())?;
        let is_near = near_border(sighting.bbox, surfaces.size(), NEAR_BORDER);
        let cut = |axis: usize| f64::from(is_near[axis] || is_near[axis + 2]) * CUT_HANDLE_SIGMA;
        let seen = face.wall.blur(pixel, sighting.scale_px);
        let blur = DVec3::new(0.0, seen.y.hypot(cut(0)), seen.z.hypot(cut(1)));
        // The handle's box is what a bar of this length and height would fill.
        let gradient = face.wall.gradient(place.with_x(0.0))?;
        let bar = gradient.abs().inverse() * Vec2::new(sighting.bbox.width(), sighting.bbox.height()).as_dvec2();
        let axis = if bar.y > bar.x { HandleAxis::Vertical } else { HandleAxis::Horizontal };
        Some(Self { sighting: *sighting, place, axis, blur, sigma: face.sigma(place, STANDOFF_SIGMA, blur) })
    }
}
