//! The photo and its camera. The stage shows the photo as a pinhole with the same intrinsics would have taken it.

use glam::{DVec2, UVec2, Vec2, Vec3, Vec4};
use leeway_raster::{Grid, Texture, View};
use leeway_scene::{Camera, Part};

/// A front is searched for its handle in this many cells a side, but for a rim of this many.
const CELLS: u32 = 28;
const RIM: u32 = 2;
/// A handle differs from the rest of its front by at least this much, where black and white differ by 1.
const MIN_CONTRAST: f32 = 0.04;
/// A photo whose mean is under the first of these tells little of its light's hue, and one over the second is fully lit.
const DIM: f32 = 0.3;
const BRIGHT: f32 = 0.55;

/// Intrinsics count from the first pixel's middle, and places from the picture's corner.
pub fn view(camera: &Camera) -> View {
    let [fx, fy, cx, cy] = camera.intrinsics.map(|pixels| pixels as f32);
    let size = size(camera);
    View {
        world_from_camera: camera.pose().as_affine3a(),
        focal: Vec2::new(fx, fy) / size,
        center: (Vec2::new(cx, cy) + 0.5) / size,
    }
}

pub fn size(camera: &Camera) -> Vec2 {
    UVec2::from(camera.size).as_vec2()
}

/// The pixel of the picture that was taken, for a place in the pinhole's.
pub fn taken_px(camera: &Camera, place: Vec2) -> Vec2 {
    let [fx, fy, cx, cy] = camera.intrinsics;
    let focal = DVec2::new(fx, fy);
    let center = DVec2::new(cx, cy) + 0.5;
    let ideal = ((place * size(camera)).as_dvec2() - center) / focal;
    (camera.distortion.map_or(ideal, |distortion| distortion.bend(ideal)) * focal + center).as_vec2()
}

/// The pinhole's picture, from the one that was taken.
pub fn undistorted(taken: Texture, camera: &Camera) -> Texture {
    match camera.distortion {
        Some(_) => {
            Grid::from_fn(taken.size, |place| Texture::pixel(taken.color(taken_px(camera, place) / size(camera))))
        }
        None => taken,
    }
}

/// A colour for what is drawn into a photo, halfway from white to the light of the photo's room.
pub fn ambience(photo: &Texture) -> Vec4 {
    let samples = Grid::from_fn(UVec2::splat(CELLS), |place| photo.color(place).truncate()).cells;
    let mean = samples.iter().sum::<Vec3>() / samples.len() as f32;
    let hue = Vec3::ONE.lerp((mean + DIM) / (mean.max_element() + DIM), 0.5);
    (hue * (mean.max_element() / BRIGHT).min(1.0).midpoint(1.0)).extend(1.0)
}

/// A point of the closed front's face, from `(0, 0)` at its top left to `(1, 1)`.
pub fn on_face(part: &Part, share: Vec2) -> Vec3 {
    let [_, bottom_right, _, top_left] = part.corners();
    let local = top_left + (bottom_right - top_left) * Vec3::new(0.0, share.x, share.y).as_dvec3();
    part.closed().affine().transform_point3(local).as_vec3()
}

/// The photo's colours across a front.
pub fn rectified(photo: &Texture, view: &View, part: &Part) -> Grid<Vec4> {
    let color = |share| photo.color(view.place(on_face(part, share)).map_or(Vec2::ZERO, |(place, _)| place));
    Grid::from_fn(UVec2::splat(CELLS), color)
}

/// The pixel of the spot that stands out most from a front, if any does. Lines that run right across it, as its frame's
/// do, are taken out by a median polish.
pub fn likely_handle(photo: &Texture, camera: &Camera, part: &Part) -> Option<Vec2> {
    let view = view(camera);
    let side = CELLS as usize;
    let mut rest =
        Vec::from_iter(rectified(photo, &view, part).cells.iter().map(|it| it.truncate().element_sum() / 3.0));
    for [between_lines, along] in [[side, 1], [1, side]] {
        for line in 0..side {
            let cells = (0..side).map(|cell| line * between_lines + cell * along);
            let median = leeway_core::statistics::quantile(cells.clone().map(|cell| rest[cell]).collect(), 0.5)?;
            cells.for_each(|cell| rest[cell] -= median);
        }
    }
    let around = |cell: UVec2| (0..9).map(move |n| cell + UVec2::new(n % 3, n / 3) - 1);
    let strength = |cell: UVec2| rest[(cell.y * CELLS + cell.x) as usize].abs();
    let inner = (RIM..CELLS - RIM).flat_map(|y| (RIM..CELLS - RIM).map(move |x| UVec2::new(x, y)));
    let contrasts = Vec::from_iter(inner.map(|cell| (cell, around(cell).map(strength).sum::<f32>() / 9.0)));
    let &(peak, most) = contrasts.iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|it| it.1 > MIN_CONTRAST)?;
    // A bar is a ridge, whose middle is wanted.
    let is_of_peak =
        |&&(cell, contrast): &&(UVec2, f32)| contrast > 0.6 * most && cell.chebyshev_distance(peak) < CELLS / 3;
    let sum: Vec3 = contrasts.iter().filter(is_of_peak).map(|(cell, _)| (cell.as_vec2() + 0.5).extend(1.0)).sum();
    let (place, _) = view.place(on_face(part, sum.truncate() / sum.z / CELLS as f32))?;
    Some(taken_px(camera, place))
}
