//! Edge points to a fraction of a pixel: Canny's maxima of the gradient, interpolated as Devernay does.

use std::ops::Range;

use glam::Vec2;

use crate::lift::alignment::ColorImage;

/// A longer picture is reduced by a whole factor, to at most this many pixels.
const MAX_SIDE: usize = 1024;
/// In grey levels a pixel, after smoothing. White fronts meet at steps that are little stronger.
const MIN_GRADIENT: f32 = 1.2;
/// A blank frame around a picture lies within so many grey levels of black or of white.
const MAX_FRAME_RANGE: f32 = 20.0;
/// Smoothing spreads the picture's border over so many pixels.
const MARGIN: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Edgel {
    /// From the corner of the reduced picture.
    pub place: Vec2,
    /// Of length 1, towards the lighter side.
    pub normal: Vec2,
    pub strength: f32,
}

/// The edge points of the reduced picture.
pub(super) struct Edgels {
    /// How many of the picture's pixels one of these spans.
    pub reduction: usize,
    pub all: Vec<Edgel>,
    width: usize,
    /// For each pixel, its place in `all`, counted from 1.
    numbers: Vec<u32>,
}

impl Edgels {
    pub fn of(color: ColorImage<'_>) -> Self {
        let reduction = (color.size[0].max(color.size[1]) as usize).div_ceil(MAX_SIDE).max(1);
        let [width, height] = color.size.map(|side| side as usize / reduction);
        let mut found = Self { reduction, all: Vec::new(), width, numbers: vec![0; width * height] };
        if width.min(height) <= 2 * MARGIN {
            return found;
        }
        let grey = reduced(color, reduction, [width, height]);
        let columns = within_frame(width, |x| is_blank(grey[x..].iter().step_by(width)));
        let rows = within_frame(height, |y| is_blank(grey[y * width..][..width].iter()));
        let smooth = smoothed(&smoothed(&grey, 1), width);
        let gradient = |at: usize| Vec2::new(smooth[at + 1] - smooth[at - 1], smooth[at + width] - smooth[at - width]);
        let mut strengths = grey;
        (width..width * (height - 1)).for_each(|at| strengths[at] = gradient(at).length() / 2.0);
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let at = y * width + x;
            let strength = strengths[at];
            if strength < MIN_GRADIENT {
                continue;
            }
            let normal = gradient(at) / (2.0 * strength);
            let (stride, axis) = if normal.x.abs() > normal.y.abs() { (1, Vec2::X) } else { (width, Vec2::Y) };
            let [before, after] = [strengths[at - stride], strengths[at + stride]];
            if strength > before && strength >= after {
                let vertex = 0.5 * (before - after) / (before - 2.0 * strength + after);
                found.all.push(Edgel { place: Vec2::new(x as f32, y as f32) + 0.5 + axis * vertex, normal, strength });
                found.numbers[at] = found.all.len() as u32;
            }
        }
        found
    }

    /// Which of `all` lies in the pixel that holds `place`.
    pub fn at(&self, place: Vec2) -> Option<usize> {
        let column = (place.x as usize).min(self.width - 1);
        (*self.numbers.get(place.y as usize * self.width + column)? as usize).checked_sub(1)
    }
}

/// The mean grey of each block.
fn reduced(color: ColorImage<'_>, reduction: usize, [width, height]: [usize; 2]) -> Vec<f32> {
    let stride = 3 * color.size[0] as usize;
    let mut grey = Vec::with_capacity(width * height);
    let mut sums = vec![0_u32; stride];
    let share = 1.0 / (4 * reduction * reduction) as f32;
    for band in color.rgb.chunks_exact(stride * reduction) {
        sums.fill(0);
        for row in band.chunks_exact(stride) {
            sums.iter_mut().zip(row).for_each(|(sum, &level)| *sum += u32::from(level));
        }
        let luma = |block: &[u32]| block.chunks_exact(3).map(|rgb| rgb[0] + 2 * rgb[1] + rgb[2]).sum::<u32>();
        grey.extend(sums.chunks_exact(3 * reduction).map(|block| luma(block) as f32 * share));
    }
    grey
}

/// By the binomial filter of five taps, which lie `stride` apart.
fn smoothed(values: &[f32], stride: usize) -> Vec<f32> {
    let mut smooth = values.to_vec();
    for (value, taps) in smooth[2 * stride..].iter_mut().zip(values.windows(4 * stride + 1)) {
        *value = (taps[0] + taps[4 * stride] + 4.0 * (taps[stride] + taps[3 * stride]) + 6.0 * taps[2 * stride]) / 16.0;
    }
    smooth
}

fn is_blank<'a>(mut levels: impl Iterator<Item = &'a f32>) -> bool {
    let blank = if levels.next().is_some_and(|&first| first > 128.0) { 255.0 } else { 0.0 };
    levels.all(|level| (level - blank).abs() < MAX_FRAME_RANGE)
}

/// The rows or columns that are clear of the border, and of any letterbox, whose edges are no lines of the room.
fn within_frame(count: usize, is_blank: impl Fn(usize) -> bool) -> Range<usize> {
    let first = (0..count).find(|&at| !is_blank(at)).unwrap_or(count);
    let last = (first..count).rfind(|&at| !is_blank(at)).unwrap_or(0);
    first + MARGIN..(last + 1).saturating_sub(MARGIN)
}
