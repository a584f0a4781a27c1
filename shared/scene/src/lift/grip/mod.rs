//! A handle on its front: its place, its shape and their errors.

mod shape;
mod standoff;

use glam::{DVec3, Vec2};

pub(crate) use self::standoff::STANDOFF_SIGMA;
use self::standoff::Standoff;
use super::face::{Face, Surfaces};
use super::seen_shape::SeenShape;
use super::sightings::{Sighting, at_border, near_border};
use crate::{HandleAxis, HandleShape, Sigma};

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
    /// Of a knob, only how it is best grasped.
    pub axis: HandleAxis,
    /// `None` unless the picture shows all of it clearly.
    pub shape: Option<HandleShape>,
    /// How far the error of its pixel slides it on the face.
    pub blur: DVec3,
    /// With no `radius`.
    pub sigma: Sigma,
}

impl Grip {
    /// `None` if the handle's ray grazes the face or runs away from it.
    pub fn on(face: &Face, sighting: &Sighting, surfaces: &dyn Surfaces) -> Option<Self> {
        let pixel = Vec2::from(sighting.bbox.center()).as_dvec2();
        let standoff = Standoff::measured(face, sighting, surfaces).unwrap_or(Standoff::usual(sighting.shape));
        let place = face.wall.try_meet(pixel, standoff.distance)?;
        let is_cut = at_border(sighting.bbox, surfaces.size()).contains(&true);
        // A knob's middle shows even at the border, but a bar may go on past it.
        let is_knob = sighting.shape == Some(SeenShape::Knob);
        let is_near = near_border(sighting.bbox, surfaces.size(), NEAR_BORDER).map(|near| near && (is_cut || !is_knob));
        let cut = |axis: usize| f64::from(is_near[axis] || is_near[axis + 2]) * CUT_HANDLE_SIGMA;
        let seen = face.wall.blur(pixel, sighting.scale_px);
        let blur = DVec3::new(0.0, seen.y.hypot(cut(0)), seen.z.hypot(cut(1)));
        let (axis, shape) = shape::measure(&face.wall, sighting, place)?;
        let sigma = face.sigma(place, standoff.sigma, blur);
        Some(Self { sighting: *sighting, place, axis, shape: shape.filter(|_| is_knob || !is_cut), blur, sigma })
    }
}
