//! Obstacles and clear floor: those that a depth image shows, and those that a plain photo implies.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3};
use leeway_core::pose::Pose;

use super::camera::{DepthView, rounded};
use crate::{FloorSource, FreeFloor, Obstacle, Part};

/// One obstacle point stands for the readings in a cube of this side, so neighbours' balls touch.
pub(crate) const VOXEL: f64 = 0.02;
const FLOOR_CELL: f64 = 0.05;
/// Nothing higher than the column at its tallest makes a cell unclear.
pub(crate) const HEADROOM: f64 = 1.2;
/// A usual run of units: how deep and high its base units are, and how far those stand out under wall units.
const UNITS_DEPTH: f64 = 0.6;
const WORKTOP_HEIGHT: f64 = 0.92;
const WORKTOP_OVERHANG: f64 = 0.3;
/// It is taken to go on this far past its last handle.
const UNITS_BEYOND: f64 = 2.0;

pub(super) fn split(view: &DepthView, world_from_camera: &DAffine3, floor: FloorSource) -> (Vec<[f32; 3]>, FreeFloor) {
    let mut voxels: BTreeMap<[i32; 3], (DVec3, f64)> = BTreeMap::new();
    let mut seen = BTreeSet::new();
    let mut covered = BTreeSet::new();
    for reading in view.points() {
        let point = world_from_camera.transform_point3(reading);
        let cell = (point.truncate() / FLOOR_CELL).floor().as_ivec2().to_array();
        // The floor's readings scatter more with distance, by the sensor's noise and by any error in up.
        let scatter = 0.02 + 0.01 * reading.z;
        if point.z > scatter || floor == FloorSource::Unknown {
            let voxel = voxels.entry((point / VOXEL).floor().as_ivec3().to_array()).or_default();
            *voxel = (voxel.0 + point, voxel.1 + 1.0);
            covered.extend((point.z < HEADROOM).then_some(cell));
        } else if point.z > -2.0 * scatter {
            seen.insert(cell);
        }
    }
    let points =
        voxels.into_values().map(|(sum, count)| ((sum / count * 1e3).round() / 1e3).as_vec3().into()).collect();
    (points, FreeFloor { cell: FLOOR_CELL, cells: seen.difference(&covered).copied().collect() })
}

pub(super) fn no_free_floor() -> FreeFloor {
    FreeFloor { cell: FLOOR_CELL, cells: Vec::new() }
}

/// The run of units behind the `measured` front and the others in its plane, the wall behind that, and a worktop
/// under a front that hangs above one.
pub(super) fn units(measured: &Part, parts: &[Part]) -> Vec<Obstacle> {
    let foot = Pose { position: [measured.handle[0], measured.handle[1], 0.0], yaw: measured.yaw };
    let farthest =
        parts.iter().map(|part| DVec3::from(part.handle).distance(measured.handle.into())).fold(0.0, f64::max);
    let top = parts.iter().map(|part| part.handle[2] + part.panel.above).fold(WORKTOP_HEIGHT, f64::max);
    let behind_fronts = -measured.standoff - measured.solid(0.0).size[0];
    let run = |out: f64, height: f64| Obstacle {
        center: foot
            .then(Pose { position: [behind_fronts + out - UNITS_DEPTH / 2.0, 0.0, height / 2.0], yaw: 0.0 })
            .position
            .map(rounded),
        size: [UNITS_DEPTH, 2.0 * (farthest + UNITS_BEYOND), height].map(rounded),
        yaw: measured.yaw,
    };
    let hangs = parts.iter().all(|part| part.handle[2] - part.panel.below > WORKTOP_HEIGHT + 0.2);
    let worktop = hangs.then(|| run(WORKTOP_OVERHANG, WORKTOP_HEIGHT));
    [run(0.0, top), run(-UNITS_DEPTH, top.max(2.5))].into_iter().chain(worktop).collect()
}
