//! The largest image that Leeway takes.

use anyhow::{Result, ensure};

use crate::error::PictureError;

/// The most pixels that an image may have.
pub const MAX_PIXELS: u64 = 150_000_000;
/// As in JPEG. Resizing takes far more memory for a pixel of a side than for one within.
const MAX_SIDE: u32 = 65_535;

/// The width and height, if Leeway takes an image of that size.
pub fn check_size(size @ [width, height]: [u32; 2]) -> Result<[u32; 2]> {
    let pixels = u64::from(width) * u64::from(height);
    ensure!((1..=MAX_PIXELS).contains(&pixels), PictureError::PixelCount { size, max_pixels: MAX_PIXELS });
    ensure!(width.max(height) <= MAX_SIDE, PictureError::SideTooLong { size, max_side: MAX_SIDE });
    Ok(size)
}
