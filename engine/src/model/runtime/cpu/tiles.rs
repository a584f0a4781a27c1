//! How a picture's numbers lie in memory between convolutions.

use tract_onnx::tract_core::internal::*;
use tract_onnx::tract_core::ndarray::{ArrayViewMut2, Axis};

/// Pixels in a tile. They follow each other in reading order, across the ends of rows.
pub const TILE: usize = 96;

/// The tensor's shape is `[1, channels, height, width]` in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryLayout {
    /// Channel by channel, as every other node has it.
    Planes,
    /// Tile by tile, and channel by channel within each, so that a tile is read from memory in one sweep. The last tile
    /// may be short.
    Tiles,
}

/// Where one pixel's numbers are.
pub struct PixelOffset {
    /// Of its first channel.
    pub offset: usize,
    /// From one of its channels to the next.
    pub pitch: usize,
    /// How many pixels, from this one on, lie side by side.
    pub room: usize,
}

impl MemoryLayout {
    pub fn place(self, pixel: usize, channels: usize, pixels: usize) -> PixelOffset {
        let (first, pitch) = match self {
            Self::Planes => (0, pixels),
            Self::Tiles => (pixel / TILE * TILE, TILE.min(pixels - pixel / TILE * TILE)),
        };
        PixelOffset { offset: first * channels + pixel - first, pitch, room: first + pitch - pixel }
    }

    /// Each tile as `[channels, pixels]`.
    pub fn split(self, numbers: &mut [f32], channels: usize) -> TractResult<Vec<ArrayViewMut2<'_, f32>>> {
        fn matrix(numbers: &mut [f32], rows: usize) -> TractResult<ArrayViewMut2<'_, f32>> {
            Ok(ArrayViewMut2::from_shape([rows, numbers.len() / rows], numbers)?)
        }
        match self {
            Self::Planes => Ok(matrix(numbers, channels)?.into_axis_chunks_iter_mut(Axis(1), TILE).collect()),
            Self::Tiles => numbers.chunks_mut(channels * TILE).map(|tile| matrix(tile, channels)).collect(),
        }
    }
}
