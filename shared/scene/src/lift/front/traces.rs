//! What lies along any upright or level segment of an elevation, from running sums over its strips.

use glam::{Vec2, Vec3A};
use leeway_core::bbox::BBox;

use super::elevation::{CELL, Elevation, inset};
use super::occlusion::Occlusion;
use super::strips::{STRIP, contrasts, squashed};

/// The contrasts that count half on the scale for faint lines, and on that for bold ones.
const FAINT: f32 = 0.25;
const BOLD: f32 = 1.5;
/// The channels are so many contrasts, three shares and a colour.
const CONTRASTS: usize = 9;
const CHANNELS: usize = 15;

/// Means along a segment. Contrasts are squashed; see [`super::strips::Contrast`].
#[derive(Clone, Copy)]
pub(super) struct Trace {
    pub valley: f32,
    pub wide_valley: f32,
    pub step: f32,
    pub wide_step: f32,
    pub color_step: f32,
    /// Contrast of either sign, which texture has too.
    pub texture: f32,
    pub bold_valley: f32,
    pub bold_step: f32,
    /// The shares that are in the picture with nothing before them, behind the plane, and within a handle's box.
    pub visible: f32,
    pub behind: f32,
    pub on_handle: f32,
    /// Of what is visible.
    pub color: Vec3A,
}

impl Trace {
    /// How plainly it is a line of any sort, from 0 to about 1. It peaks on a gap's middle, and not on its flanks.
    pub fn strength(&self) -> f32 {
        let gap = 1.15 * self.valley.max(0.85 * self.wide_valley) - 0.25 * self.wide_step.abs();
        let step = (0.7 * self.step.abs() + 0.3 * self.bold_step.abs()).max(0.6 * self.color_step);
        gap.max(step).max(-0.7 * self.valley).max(0.0)
    }
}

/// The running sums of one axis, strip after strip.
struct Sums {
    cells: usize,
    strips: usize,
    sums: Vec<[f32; CHANNELS]>,
}

/// The running sums of both axes.
pub(super) struct Traces([Sums; 2]);

impl Traces {
    /// `handles` are the handles' boxes in the elevation.
    pub fn new(elevation: &Elevation, colors: &[Option<Vec3A>], occlusion: &Occlusion, handles: &[BBox]) -> Self {
        Self([0, 1].map(|axis| {
            let cells = elevation.size[axis];
            let strips = contrasts(colors, elevation.size, axis);
            let mut sums = vec![[0.0; CHANNELS]; cells * (strips.len() + 1)];
            for (strip, contrasts) in strips.iter().enumerate() {
                let mut place = Vec2::splat((strip as f32 + 0.5) * STRIP);
                let is_crossed = |it: &&BBox| (it.0[1 - axis]..it.0[3 - axis]).contains(&place[1 - axis]);
                let crossed: Vec<BBox> = handles.iter().filter(is_crossed).copied().collect();
                for (cell, contrast) in contrasts.iter().enumerate() {
                    let mut sum = sums[strip * cells + cell];
                    if let Some(it) = contrast {
                        place[axis] = (cell as f32 + 0.5) * CELL;
                        let tile = occlusion.at(place);
                        let visible = 1.0 - tile.before;
                        let texture = it.valley.abs().max(it.step.abs());
                        let faint =
                            [it.valley, it.wide_valley, it.step, it.wide_step, it.red_step, it.blue_step, texture];
                        let mut terms = [0.0; CHANNELS];
                        terms[..7].copy_from_slice(&faint.map(|it| visible * squashed(it, FAINT)));
                        terms[7..CONTRASTS]
                            .copy_from_slice(&[it.valley, it.step].map(|it| visible * squashed(it, BOLD)));
                        let color = it.color * visible;
                        let on_handle = f32::from(crossed.iter().any(|&it| inset(it, place) > 0.0));
                        terms[CONTRASTS..].copy_from_slice(&[
                            visible,
                            tile.behind,
                            on_handle,
                            color.x,
                            color.y,
                            color.z,
                        ]);
                        sum = std::array::from_fn(|channel| sum[channel] + terms[channel]);
                    }
                    sums[(strip + 1) * cells + cell] = sum;
                }
            }
            Sums { cells, strips: strips.len(), sums }
        }))
    }

    /// Along the line whose x (`axis` 0) or y is `at`, between two places on the other axis.
    pub fn along(&self, axis: usize, at: f32, [from, to]: [f32; 2]) -> Trace {
        let Sums { cells, strips, sums } = &self.0[axis];
        let [first, end] = [from, to].map(|place| (place / STRIP + 0.5).max(0.0) as usize);
        let count = end.saturating_sub(first).max(1);
        let cell = (at / CELL) as usize;
        let [before, after] = [first, first + count].map(|strip| {
            if at >= 0.0 && cell < *cells { sums[strip.min(*strips) * cells + cell] } else { [0.0; CHANNELS] }
        });
        let sum: [f32; CHANNELS] = std::array::from_fn(|channel| after[channel] - before[channel]);
        // One more strip with no contrast keeps a few strips from making a line.
        let per_visible = (sum[CONTRASTS] + 1.0).recip();
        let [valley, wide_valley, step, wide_step, red, blue, texture, bold_valley, bold_step] =
            std::array::from_fn(|channel| sum[channel] * per_visible);
        let [visible, behind, on_handle] = std::array::from_fn(|channel| sum[CONTRASTS + channel] / count as f32);
        let color_step = red.abs().max(blue.abs());
        let color = Vec3A::from_slice(&sum[CONTRASTS + 3..]) / sum[CONTRASTS].max(0.01);
        Trace {
            color,
            valley,
            wide_valley,
            step,
            wide_step,
            color_step,
            texture,
            bold_valley,
            bold_step,
            visible,
            behind,
            on_handle,
        }
    }
}
