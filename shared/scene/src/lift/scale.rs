//! Whether depth is in the unit that it was read in. A wrong unit gives a room of the right shape and the wrong size,
//! which shows in the size of its fronts and in the heights of the camera and the handles.

use glam::{DAffine3, DVec2, DVec3, Vec2};
use leeway_core::statistics::quantile;

use super::camera::DepthView;
use super::sightings::{Sighting, at_border};
use crate::{FloorSource, SceneError, WrongScale};

/// A measured camera height over this is accepted only if the fronts have usual sizes.
const MAX_USUAL_CAMERA_HEIGHT: f64 = 2.4;
/// One over this means that the depth's unit is wrong.
const MAX_CAMERA_HEIGHT: f64 = 3.5;
/// A camera that is found higher than this shows that small fronts really are small.
const MIN_USUAL_CAMERA_HEIGHT: f64 = 0.7;
/// The square root of a front's area, in metres: that of a 0.6 x 0.9 door, and that of a room's door with a margin.
const MAX_USUAL_FRONT: f64 = 0.75;
const MAX_FRONT: f64 = 1.6;
/// A high camera is itself a sign, so with one the limit is a fridge's door.
const MAX_FRONT_FROM_ABOVE: f64 = 1.2;
/// Fronts above the usual size are doubted when most handles are higher than this, or most fronts wider than this.
const MAX_HANDLE_HEIGHT: f64 = 2.3;
const MAX_FRONT_WIDTH: f64 = 1.35;
/// The longer side of the largest of several fronts, and of a lone one, is at least this.
const MIN_LARGEST_FRONT: f64 = 0.2;
const MIN_LONE_FRONT: f64 = 0.1;
/// No handle's box is both this thick and this long.
const MAX_HANDLE_THICKNESS: f64 = 0.18;
const MAX_HANDLE_LENGTH: f64 = 0.3;

/// A front as its box and the median depth within it give it, with no plane fitted.
struct Apparent {
    size: DVec2,
    handle_height: f64,
    /// Whether the picture cuts it off, so that it is larger than it seems.
    is_cut: bool,
}

/// Refuses a room whose size no real one has. `pairs` are the handles with their panels.
pub(super) fn check(
    view: &DepthView,
    pairs: &[(&Sighting, Option<&Sighting>)],
    world_from_camera: &DAffine3,
    floor: FloorSource,
) -> Result<(), SceneError> {
    if floor != FloorSource::Seen
        && let Some(length) = shortest_handle(view, pairs).filter(|&length| length > MAX_HANDLE_LENGTH)
    {
        return Err(SceneError::WrongDepthScale { sign: WrongScale::HandleLength(length) });
    }
    let mut trusted: Vec<(&Sighting, &Sighting)> = Vec::new();
    for &(handle, panel) in pairs {
        let is_new = |panel: &&Sighting| trusted.iter().all(|(_, other)| other != panel);
        trusted.extend(panel.filter(|panel| panel.is_trusted()).filter(is_new).map(|panel| (handle, panel)));
    }
    let fronts: Vec<Apparent> =
        trusted.iter().filter_map(|(handle, panel)| apparent(view, handle, panel, world_from_camera)).collect();
    wrong_scale(&fronts, world_from_camera.translation.z, floor)
        .map_or(Ok(()), |sign| Err(SceneError::WrongDepthScale { sign }))
}

/// The length of the shortest handle, if every one is too thick to grip. That is all that a close view shows of its unit.
fn shortest_handle(view: &DepthView, pairs: &[(&Sighting, Option<&Sighting>)]) -> Option<f64> {
    let mut shortest: Option<f64> = None;
    for (handle, _) in pairs {
        let (size, _) = measured(view, handle).filter(|(size, _)| size.min_element() > MAX_HANDLE_THICKNESS)?;
        shortest = Some(size.max_element().min(shortest.unwrap_or(f64::MAX)));
    }
    shortest
}

/// The size of a box at the median depth within it, and that depth.
fn measured(view: &DepthView, sighting: &Sighting) -> Option<(DVec2, f64)> {
    let [low, high] = [0, 2].map(|edge| Vec2::from_slice(&sighting.bbox.0[edge..]).as_dvec2());
    let is_within = |point: &&DVec3| view.pixel(**point).cmpge(low).all() && view.pixel(**point).cmple(high).all();
    let depth = f64::from(quantile(view.readings.iter().filter(is_within).map(|point| point.z as f32).collect(), 0.5)?);
    Some(((view.ray(high) - view.ray(low)).truncate() * depth, depth))
}

fn wrong_scale(fronts: &[Apparent], camera_height: f64, floor: FloorSource) -> Option<WrongScale> {
    // The lower median, so that one false box of two doesn't make the room too large.
    let median =
        |of: fn(&Apparent) -> f64| quantile(fronts.iter().map(|it| of(it) as f32).collect(), 0.5).map(f64::from);
    let side = median(|it| it.size.element_product().sqrt());
    let is_usual = side.is_some_and(|side| side <= MAX_USUAL_FRONT);
    let is_floor_seen = floor == FloorSource::Seen;
    if is_floor_seen && camera_height > if is_usual { MAX_CAMERA_HEIGHT } else { MAX_USUAL_CAMERA_HEIGHT } {
        return Some(WrongScale::CameraHeight(camera_height));
    }
    let size = DVec2::new(median(|it| it.size.x)?, median(|it| it.size.y)?);
    let is_lone = fronts.len() == 1;
    let max_side = if camera_height > MAX_USUAL_CAMERA_HEIGHT { MAX_FRONT_FROM_ABOVE } else { MAX_FRONT };
    let is_too_large = !is_lone && !is_usual && (side? > max_side || size.x > MAX_FRONT_WIDTH);
    let min_side = if is_lone { MIN_LONE_FRONT } else { MIN_LARGEST_FRONT };
    let is_too_small = !(is_floor_seen && camera_height > MIN_USUAL_CAMERA_HEIGHT)
        && fronts.iter().all(|it| it.size.max_element() < min_side)
        && fronts.iter().any(|it| !it.is_cut);
    if is_too_large || is_too_small {
        return Some(WrongScale::FrontSize(size.into()));
    }
    let handle_height = median(|it| it.handle_height)?;
    (matches!(floor, FloorSource::Given | FloorSource::Seen) && !is_usual && handle_height > MAX_HANDLE_HEIGHT)
        .then_some(WrongScale::HandleHeight(handle_height))
}

fn apparent(view: &DepthView, handle: &Sighting, panel: &Sighting, world_from_camera: &DAffine3) -> Option<Apparent> {
    let (size, depth) = measured(view, panel)?;
    let handle = view.color_origin + view.ray(Vec2::from(handle.bbox.center()).as_dvec2()) * depth;
    Some(Apparent {
        size,
        handle_height: world_from_camera.transform_point3(handle).z,
        is_cut: at_border(panel.bbox, view.color_size).contains(&true),
    })
}
