//! Takes out of an elevation what small errors of the plane's heading and the camera's tilt leave in it.
//!
//! Such errors make the lines of each axis lean and converge. A Hough transform finds the lean and the convergence
//! under which the marks that lines leave in the strips pile up most sharply.

use glam::{Mat3, Vec2, vec2, vec3};

use super::elevation::{CELL, Elevation};
use super::strips::{Contrast, STRIP, contrasts, squashed};
use crate::lift::alignment::ColorImage;

/// The search tries so many steps each way, of each of these sizes in turn: leans in radians, and convergences in
/// radians a metre.
const STEPS: i32 = 4;
const STEP_SIZES: [f32; 3] = [0.03, 0.009, 0.003];
/// A lean or a convergence of this size must make the piles twice as sharp.
const DOUBLING_LEAN: f32 = 0.22;
/// Fainter marks are mostly noise.
const MIN_CONTRAST: f32 = 0.08;
const MAX_MARKS: usize = 1200;

/// Where a line crosses a strip, from the elevation's middle.
struct Mark {
    across: f32,
    along: f32,
    weight: f32,
}

/// The same plane, with its origin at `rough`'s middle, in which the lines that `rough` shows are upright and level.
pub(super) fn straightened(rough: &Elevation, color: ColorImage<'_>) -> Elevation {
    let colors = rough.colors(color);
    let middle = rough.middle();
    let [upright, level] = [0, 1].map(|axis| {
        let marks = marks(&contrasts(&colors, rough.size, axis), vec2(middle[axis], middle[1 - axis]));
        best_lean(&marks, middle[axis], middle[1 - axis])
    });
    let lean = Mat3::from_cols(vec3(1.0, level.x, -level.y), vec3(upright.x, 1.0, -upright.y), vec3(0.0, 0.0, 1.0));
    rough.warped(Mat3::from_translation(middle) * lean)
}

fn marks(strips: &[Vec<Option<Contrast>>], middle: Vec2) -> Vec<Mark> {
    let mut marks = Vec::new();
    for (strip, cells) in strips.iter().enumerate() {
        let size = |it: &Option<Contrast>| it.map_or(0.0, |it| (1.3 * it.valley).max(it.step.abs()));
        let sizes: Vec<f32> = cells.iter().map(size).collect();
        for (first, window) in sizes.windows(5).enumerate() {
            if window[2] > MIN_CONTRAST && window.iter().all(|&other| other <= window[2]) {
                let across = (first as f32 + 2.5) * CELL - middle.x;
                marks.push(Mark {
                    across,
                    along: (strip as f32 + 0.5) * STRIP - middle.y,
                    weight: squashed(window[2], 0.3),
                });
            }
        }
    }
    marks.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    marks.truncate(MAX_MARKS);
    marks
}

/// The lean at the middle, and how it grows across.
fn best_lean(marks: &[Mark], half_width: f32, half_length: f32) -> Vec2 {
    let mut best = Vec2::ZERO;
    for size in STEP_SIZES {
        let bin = (0.5 * size * half_length).max(CELL);
        let steps =
            (-STEPS..=STEPS).flat_map(|a| (-STEPS / 2..=STEPS / 2).map(move |b| vec2(a as f32, 1.5 * b as f32)));
        let tried = steps.map(|steps| best + steps * size).map(|lean| {
            (lean, sharpness(marks, lean, half_width, bin) / (1.0 + (lean / DOUBLING_LEAN).length_squared()))
        });
        best = tried.fold((best, 0.0), |best, it| if it.1 > best.1 { it } else { best }).0;
    }
    best
}

/// The sum of squares of the smoothed histogram of the marks' places.
fn sharpness(marks: &[Mark], lean: Vec2, half_width: f32, bin: f32) -> f32 {
    let reach = 1.5 * half_width;
    let mut piles = vec![0.0; (2.0 * reach / bin) as usize + 2];
    for mark in marks {
        let place = ((mark.across - lean.x * mark.along) / (1.0 + lean.y * mark.along) + reach) / bin;
        if let Some([low, high, ..]) = piles.get_mut(place as usize..).filter(|_| place >= 0.0) {
            let share = place - place as usize as f32;
            *low += mark.weight * (1.0 - share);
            *high += mark.weight * share;
        }
    }
    piles.windows(2).map(|pair| (pair[0] + pair[1]).powi(2)).sum()
}
