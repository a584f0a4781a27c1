//! The sample photos, at any size.

use image::RgbImage;
use image::imageops::{FilterType, resize};

use crate::support::own;

pub const SAMPLES: [&str; 6] = ["astronaut", "cat", "coffee", "kitchen-1", "kitchen-2", "kitchen-3"];

/// A sample photo at this size.
pub fn photo(index: usize, [width, height]: [u32; 2]) -> RgbImage {
    let sample = image::open(own(&format!("static/samples/{}.jpg", SAMPLES[index % SAMPLES.len()]))).unwrap();
    resize(&sample.into_rgb8(), width, height, FilterType::Triangle)
}
