//! The obstacles and the clear floor that a depth image shows.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3};

use super::camera::DepthView;
use crate::{FloorSource, FreeFloor};

/// One obstacle point stands for the readings in a cube of this side, so neighbours' balls touch.
pub(crate) const VOXEL: f64 = 0.02;
const FLOOR_CELL: f64 = 0.05;
/// Nothing higher than the column at its tallest makes a cell unclear.
pub(crate) const HEADROOM: f64 = 1.2;

pub(super) fn split(view: &DepthView, world_from_camera: &DAffine3, floor: FloorSource) -> (Vec<[f32; 3]>, FreeFloor) {
    let mut voxels: BTreeMap<[i32; 3], (DVec3, f64)> = BTreeMap::new();
    let mut seen = BTreeSet::new();
    let mut covered = BTreeSet::new();
    for reading in view.points() {
        let point = world_from_camera.transform_point3(reading);
        let cell = (point.truncate() / FLOOR_CELL).floor().as_ivec2().to_array();
        // The floor's readings scatter more with distance, by the sensor's noise and by any error in up.
        let scatter = 0.02 + 0.01 * reading.z;
        if point.z > scatter || matches!(floor, FloorSource::Unknown | FloorSource::Worktop) {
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
