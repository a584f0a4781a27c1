//! The network's map of one window, and the handles that it marks.

use glam::Vec2;
use leeway_shared::core::probability::sigmoid;

use super::window::{SIDE, Window};

/// A cell's side, in the network's pixels.
const STRIDE: usize = 2;
const CELLS: usize = SIDE / STRIDE;
/// What each output is multiplied by when the window is mirrored. `tools/heads/handles/network.py` lists them.
const MIRRORED: [f32; 7] = [1.0, -1.0, 1.0, 1.0, 1.0, 1.0, -1.0];
/// A bar's half-length is put out as its logarithm, in this many of the network's pixels.
const LENGTH_UNIT: f32 = 8.0;
/// The network's bars are too short by this factor, on held-out frames.
const LENGTH_FACTOR: f32 = 1.15;
const MIN_HEAT: f32 = 0.1;
/// A peak nearer than this share of the window to its edge is of something cut off.
const MIN_INSET: f32 = 0.07;

/// A handle as one window shows it, in the picture's pixels.
#[derive(Clone, Copy, Debug)]
pub struct Peak {
    pub window: Window,
    pub center: Vec2,
    /// From there to either end of a bar. A knob's is zero.
    pub half: Vec2,
    pub heat: f32,
    pub bar_chance: f32,
    /// The picture's pixels to one of the network's.
    pub zoom: Vec2,
    /// How much it counts beside other windows' peaks: more if it is hot, central, and in a likely candidate's window.
    pub weight: f32,
}

/// Each cell's outputs, row by row.
pub struct Map(Vec<[f32; MIRRORED.len()]>);

impl Map {
    /// Of the planes for a window, and those for its mirror image.
    pub fn mean(plain: &[f32], mirrored: &[f32]) -> Self {
        let cell = |cell: usize| {
            let opposite = cell / CELLS * CELLS + CELLS - 1 - cell % CELLS;
            std::array::from_fn(|output| {
                let plane = output * CELLS * CELLS;
                (plain[plane + cell] + MIRRORED[output] * mirrored[plane + opposite]) / 2.0
            })
        };
        Self((0..CELLS * CELLS).map(cell).collect())
    }

    /// The cells that are at least as hot as their neighbours, as in CenterNet (Zhou et al., 2019).
    pub fn peaks(&self, window: Window, candidate_score: f32) -> Vec<Peak> {
        let around = |at: usize| at.saturating_sub(1)..(at + 2).min(CELLS);
        let mut peaks = Vec::new();
        for (cell, &[logit, right, down, bar_logit, log_half, cos_twice, sin_twice]) in self.0.iter().enumerate() {
            let [x, y] = [cell % CELLS, cell / CELLS];
            let mut neighbours = around(y).flat_map(|y| around(x).map(move |x| self.0[y * CELLS + x][0]));
            if sigmoid(logit) < MIN_HEAT || neighbours.any(|other| other > logit) {
                continue;
            }
            let place = (Vec2::new(x as f32 + right, y as f32 + down) + 0.5) * STRIDE as f32;
            let inset = place.min(SIDE as f32 - place).min_element() / SIDE as f32;
            let way = Vec2::from_angle(sin_twice.atan2(cos_twice) / 2.0);
            let is_bar = bar_logit > 0.0;
            let half_length = if is_bar { LENGTH_FACTOR * LENGTH_UNIT * log_half.exp() } else { 0.0 };
            peaks.extend(window.in_picture(place).filter(|_| inset >= MIN_INSET).map(|center| Peak {
                window,
                center,
                half: way * half_length * window.zoom(),
                heat: sigmoid(logit),
                bar_chance: sigmoid(bar_logit),
                zoom: window.zoom(),
                weight: sigmoid(logit) * (inset * candidate_score).sqrt(),
            }));
        }
        peaks
    }
}
