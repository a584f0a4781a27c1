//! Obstacles in millimetres or centimetres. Read as metres they lie far away, so they would block nothing.
//!
//! A scene's origin may be anywhere and a room may be any width, but its floor is at 0, so heights give most away.
//! The rest lie very far from every part, and would lie beside one in a smaller unit.

use glam::{DVec3, Vec3};

use super::Scene;
use crate::error::SceneError;
use crate::part::Obstacle;

/// No indoor obstacle begins higher than this, in metres.
const MAX_HEIGHT: f64 = 20.0;
/// A box may end higher, up to `MAX_WALL_HEIGHT`, if it is as thin as a wall.
const MAX_WALL_THICKNESS: f64 = 2.0;
const MAX_WALL_HEIGHT: f64 = 200.0;
/// A box with no side under this is a building, or a small object in centimetres.
const MIN_BULKY_SIDE: f64 = 5.0;
const CENTIMETRE: f64 = 0.01;
const MILLIMETRE: f64 = 0.001;
/// No room reaches this far from a handle.
const REMOTE: f64 = 100.0;
/// What lies within `NEAR` of a handle matters to its plan, and what lies beyond `FAR` can't.
const NEAR: f64 = 3.0;
const FAR: f64 = 10.0;

pub(super) fn check(scene: &Scene) -> Result<(), SceneError> {
    if let Some((index, &Obstacle { center, size, .. })) =
        scene.boxes.iter().enumerate().find(|(_, obstacle)| is_in_another_unit(scene, obstacle))
    {
        return Err(SceneError::BoxInWrongUnit { index, center, size });
    }
    if let Some(index) = scene.points.iter().position(|point| f64::from(point[2]) > MAX_HEIGHT) {
        return Err(SceneError::PointInWrongUnit { index, height: scene.points[index][2] });
    }
    match scene.points.iter().position(|&point| is_remote(scene, Vec3::from(point).into(), 0.0)) {
        Some(index) => Err(SceneError::PointFarAway { index, point: scene.points[index] }),
        None => Ok(()),
    }
}

/// Whether a ball, read in this unit, comes within `reach` of a handle.
fn is_within(scene: &Scene, center: DVec3, radius: f64, unit: f64, reach: f64) -> bool {
    scene.parts.iter().any(|part| (center * unit).distance(part.handle.into()) - unit * radius < reach)
}

/// Whether a ball is beyond any room, and would be beside a handle in a smaller unit.
fn is_remote(scene: &Scene, center: DVec3, radius: f64) -> bool {
    !is_within(scene, center, radius, 1.0, REMOTE)
        && [CENTIMETRE, MILLIMETRE].iter().any(|&unit| is_within(scene, center, radius, unit, NEAR))
}

fn is_in_another_unit(scene: &Scene, obstacle: &Obstacle) -> bool {
    let (center, size) = (DVec3::from(obstacle.center), DVec3::from(obstacle.size));
    let (bottom, top) = (center.z - size.z / 2.0, center.z + size.z / 2.0);
    let max_top = if size.min_element() < MAX_WALL_THICKNESS { MAX_WALL_HEIGHT } else { MAX_HEIGHT };
    let radius = size.length() / 2.0;
    let is_bulky = size.min_element() >= MIN_BULKY_SIDE && top >= MIN_BULKY_SIDE;
    bottom > MAX_HEIGHT
        || top > max_top
        || (is_bulky
            && is_within(scene, center, radius, CENTIMETRE, NEAR)
            && !is_within(scene, center, radius, 1.0, FAR))
        || is_remote(scene, center, radius)
}
