//! How many pixels a frame gets. While things move, that is as many as the renderer keeps up with.

use glam::{UVec2, Vec2};

/// A still frame has at least this many pixels for each CSS pixel along a side, which smooths its edges.
const MIN_STILL_DENSITY: f32 = 1.5;
const MAX_PIXELS: f32 = 2.4e6;
/// Moving frames that take longer than the second of these get fewer pixels, and those under the first get more.
const FRAME_MS: [f32; 2] = [22.0, 45.0];
const MIN_SHARE: f32 = 0.35;
const SHRINK: f32 = 0.8;
const GROW: f32 = 1.03;

pub struct Pace {
    /// Of a still frame's density.
    share: f32,
}

impl Default for Pace {
    fn default() -> Self {
        Self { share: 1.0 }
    }
}

impl Pace {
    /// One moving frame has followed another after this long.
    pub fn learn(&mut self, ms: f32) {
        if ms > FRAME_MS[1] {
            self.share = (self.share * SHRINK).max(MIN_SHARE);
        } else if ms < FRAME_MS[0] {
            self.share = (self.share * GROW).min(1.0);
        }
    }

    /// For a stage of this size on a screen of this density. Its width is even, so that two shots share it.
    pub fn pixels(&self, stage: Vec2, density: f32, is_moving: bool) -> UVec2 {
        let still = density.max(MIN_STILL_DENSITY).min((MAX_PIXELS / stage.element_product()).sqrt());
        // In steps, since each new size takes new buffers.
        let share = if is_moving { (8.0 * self.share).round() / 8.0 } else { 1.0 };
        (stage * still * share / 2.0).ceil().as_uvec2().max(UVec2::ONE) * 2
    }
}
