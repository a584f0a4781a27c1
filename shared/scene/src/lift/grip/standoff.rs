//! How far a handle stands from its face.

use glam::{DVec2, Vec2};
use leeway_core::bbox::BBox;
use leeway_core::statistics::quantile;

use crate::Part;
use crate::lift::camera::depth_noise;
use crate::lift::face::{DepthSource, Face, Surfaces};
use crate::lift::seen_shape::SeenShape;
use crate::lift::sightings::Sighting;

/// Where depth doesn't show a handle, its distance from the face is the usual one, give or take this.
pub(crate) const STANDOFF_SIGMA: f64 = 0.007;
/// From a face to the middle of a usual knob's head.
const USUAL_KNOB_STANDOFF: f64 = 0.022;
/// Depth shows a handle's skin. Its middle is this far behind, give or take [`SKIN_SIGMA`].
const SKIN_TO_MIDDLE: f64 = 0.005;
const SKIN_SIGMA: f64 = 0.002;
/// Readings within this distance of the handle's line may be on it. Those up to [`BESIDE`] from it show the face.
const ON_HANDLE: f64 = 0.02;
const BESIDE: f64 = 0.045;
/// Only this middle share of a bar counts, which leaves out its posts and the ends of a bow.
const MIDDLE_SHARE: f64 = 0.4;
/// A skin outside these is a moulding, or something that stands before the front.
const MIN_SKIN: f64 = 0.018;
const MAX_SKIN: f64 = 0.09;
/// The skin must stand out of the face's readings by this many times their scatter.
const MIN_RELIEF: f64 = 5.0;
const MIN_READINGS: usize = 8;
/// A sensor that smears a handle into its face makes it too low, and leaves readings half way up. They may be at most
/// this share of those on the skin.
const MAX_SMEAR: f64 = 0.25;
/// Sensors smooth their readings, so this many count as one.
const READINGS_PER_DRAW: f64 = 8.0;
/// A Gaussian's deviation over its median absolute deviation.
const DEVIATION_PER_MAD: f64 = 1.4826;

/// From a face to the middle of a bar or of a knob's head.
#[derive(Clone, Copy, Debug)]
pub(super) struct Standoff {
    pub distance: f64,
    pub sigma: f64,
}

impl Standoff {
    pub fn usual(shape: Option<SeenShape>) -> Self {
        let is_knob = shape == Some(SeenShape::Knob);
        Self { distance: if is_knob { USUAL_KNOB_STANDOFF } else { Part::default_standoff() }, sigma: STANDOFF_SIGMA }
    }

    /// `None` unless a depth camera shows the handle clear of its face, and tells more than the usual standoff does.
    pub fn measured(face: &Face, sighting: &Sighting, surfaces: &dyn Surfaces) -> Option<Self> {
        let half_px = match (face.source, sighting.shape?) {
            (DepthSource::Photo, _) | (_, SeenShape::Unclear) => return None,
            (_, SeenShape::Knob) => DVec2::ZERO,
            (_, SeenShape::Bar { half_px }) => MIDDLE_SHARE * Vec2::from(half_px).as_dvec2(),
        };
        let wall = &face.wall;
        let center_px = Vec2::from(sighting.bbox.center()).as_dvec2();
        let range = wall.in_camera(wall.try_meet(center_px, 0.0)?).z;
        let px_per_metre = wall.lens.0[0] / range;
        let size_px = 2.0 * (half_px.abs() + BESIDE * px_per_metre);
        let wall_from_world = wall.pose.affine().inverse();
        let mut on_handle = Vec::new();
        let mut beside = Vec::new();
        for point in surfaces.points(BBox::from_center(sighting.bbox.center(), size_px.as_vec2().into())) {
            let place = wall_from_world.transform_point3(point);
            let offset_px = wall.pixel(place)? - center_px;
            let along = if half_px == DVec2::ZERO { 0.0 } else { offset_px.dot(half_px) / half_px.length_squared() };
            if along.abs() <= 1.0 {
                let is_on_handle = offset_px.distance(along * half_px) < ON_HANDLE * px_per_metre;
                if is_on_handle { &mut on_handle } else { &mut beside }.push(place.x);
            }
        }
        Self::of_heights(&on_handle, &beside, depth_noise(range))
    }

    /// From the readings' heights over the face. `noise` is what a sensor usually has at their depth.
    fn of_heights(on_handle: &[f64], beside: &[f64], noise: f64) -> Option<Self> {
        let level = median(beside.iter().copied())?;
        let scatter = DEVIATION_PER_MAD * median(beside.iter().map(|height| (height - level).abs()))?;
        let top = f64::from(quantile(on_handle.iter().map(|&height| height as f32).collect(), 0.92)?);
        let between = |low: f64, high: f64| {
            on_handle.iter().copied().filter(move |height| (low..high).contains(&((height - level) / (top - level))))
        };
        let on_skin = between(0.7, 1.3).count();
        let skin = median(between(0.7, 1.3))?;
        let is_clear = on_skin >= MIN_READINGS
            && (MIN_SKIN..MAX_SKIN).contains(&skin)
            && skin - level > MIN_RELIEF * scatter.max(noise / 2.0)
            && between(0.35, 0.7).count() as f64 <= MAX_SMEAR * on_skin as f64;
        let draws = on_skin as f64 / READINGS_PER_DRAW;
        let sigma = SKIN_SIGMA.hypot(scatter.max(noise) / draws.sqrt());
        (is_clear && sigma < STANDOFF_SIGMA).then_some(Self { distance: skin - SKIN_TO_MIDDLE, sigma })
    }
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    quantile(values.map(|value| value as f32).collect(), 0.5).map(f64::from)
}
