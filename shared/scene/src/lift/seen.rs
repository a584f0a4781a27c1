//! The coarse depth image that a scene keeps, which tells empty space from space that the sensor didn't see.

use glam::{DVec2, UVec2};

use super::camera::{DepthView, MAX_DEPTH};
use crate::DepthImage;

/// Cells along the picture's longer side, unless the sensor has too few pixels for that.
const MAX_CELLS: f64 = 128.0;
/// A cell is at least this many readings wide.
const MIN_CELL_READINGS: f64 = 2.0;
/// A cell with a smaller share of its readings has no return. Speckle leaves more.
const MIN_RETURNS: f64 = 0.25;

/// Reprojects the readings into the colour camera, and averages their inverse depth in each cell.
pub(super) fn depth(view: &DepthView) -> DepthImage {
    let picture = UVec2::from(view.color_size).as_dvec2();
    let side = (picture.max_element() / MAX_CELLS).max(MIN_CELL_READINGS * view.pixels_per_reading.sqrt());
    let size = (picture / side).round().max(DVec2::ONE);
    let mut cells = vec![(0.0, 0.0); size.element_product() as usize];
    for &point in &view.readings {
        let place = view.pixel(point) / picture * size;
        let z = point.z - view.color_origin.z;
        if z > 0.0 && place.cmpge(DVec2::ZERO).all() && place.cmplt(size).all() {
            let (count, inverse_sum) = &mut cells[place.y as usize * size.x as usize + place.x as usize];
            (*count, *inverse_sum) = (*count + 1.0, *inverse_sum + z.min(MAX_DEPTH).recip());
        }
    }
    let min_count = MIN_RETURNS * (picture / size).element_product() / view.pixels_per_reading;
    let metres = |(count, inverse_sum): (f64, f64)| {
        if count < min_count { 0.0 } else { ((100.0 * count / inverse_sum).round() / 100.0) as f32 }
    };
    DepthImage { size: size.as_uvec2().into(), metres: cells.into_iter().map(metres).collect() }
}
