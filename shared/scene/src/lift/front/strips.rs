//! An elevation's colours averaged along short strips, and the lines that cross each strip.
//!
//! A gap between two doors can be fainter than the picture's noise, so colours are averaged before they are compared.
//! Axis 0 finds upright lines, which have an x, in strips that run across. Axis 1 finds level lines.

use glam::{Vec3A, vec3a};

use super::elevation::CELL;

/// Cells across a strip.
const STRIP_CELLS: usize = 6;
pub(super) const STRIP: f32 = STRIP_CELLS as f32 * CELL;
/// The filters reach this many cells to each side.
const REACH: usize = 5;

/// The responses of line filters at one cell of a strip, in steps of the square root of brightness, whose noise is
/// about even.
#[derive(Clone, Copy, Default)]
pub(super) struct Contrast {
    /// How much darker it is than both sides, at 1 cm and at 2 cm.
    pub valley: f32,
    pub wide_valley: f32,
    /// How much brighter the far side is than the near one.
    pub step: f32,
    pub wide_step: f32,
    /// The same for red and for blue, against green.
    pub red_step: f32,
    pub blue_step: f32,
    /// Its own brightness, redness and blueness.
    pub color: Vec3A,
}

/// One row for each strip, with one entry for each cell along `axis`; `None` where the picture doesn't reach.
pub(super) fn contrasts(colors: &[Option<Vec3A>], size: [usize; 2], axis: usize) -> Vec<Vec<Option<Contrast>>> {
    let strides = [1, size[0]];
    let strip = |strip: usize| {
        let mean = |cell: usize| {
            let first = cell * strides[axis] + strip * STRIP_CELLS * strides[1 - axis];
            let sum: Option<Vec3A> = (0..STRIP_CELLS).map(|step| colors[first + step * strides[1 - axis]]).sum();
            sum.map(|sum| opponent(sum / STRIP_CELLS as f32))
        };
        let profile: Vec<Option<Vec3A>> = (0..size[axis]).map(mean).collect();
        (0..size[axis]).map(|cell| contrast(profile.get(cell.checked_sub(REACH)?..=cell + REACH)?)).collect()
    };
    (0..size[1 - axis] / STRIP_CELLS).map(strip).collect()
}

/// Brightness, redness and blueness.
fn opponent(rgb: Vec3A) -> Vec3A {
    let brightness = (rgb.dot(vec3a(0.4, 0.45, 0.15)) + 10.0).sqrt();
    vec3a(brightness, (rgb.x - rgb.y) / (2.0 * brightness), (rgb.z - rgb.y) / (2.0 * brightness))
}

fn contrast(window: &[Option<Vec3A>]) -> Option<Contrast> {
    // The picture is convex, so all is there if both ends are.
    window[0].and(window[2 * REACH])?;
    let at = |offset: isize| window[REACH.wrapping_add_signed(offset)].unwrap_or_default();
    let [near, far] = [-1, 1].map(|side| (at(3 * side) + at(4 * side) + at(5 * side)) / 3.0);
    let color_step = (at(1) + at(2) - at(-1) - at(-2)) / 2.0;
    Some(Contrast {
        valley: (at(-2).x + at(2).x) / 2.0 - at(0).x,
        wide_valley: (near.x + far.x) / 2.0 - (at(-1).x + 2.0 * at(0).x + at(1).x) / 4.0,
        step: at(1).x - at(-1).x,
        wide_step: far.x - near.x,
        red_step: color_step.y,
        blue_step: color_step.z,
        color: at(0),
    })
}

/// Squashes a contrast into -1 to 1, so that a long faint line outweighs a short bold one. `half` gives a half.
pub(super) fn squashed(contrast: f32, half: f32) -> f32 {
    contrast / (contrast.abs() + half)
}
