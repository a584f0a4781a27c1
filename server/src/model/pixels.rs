//! From a picture to a network's input.

use anyhow::Result;
use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use image::RgbImage;

const IMAGENET_MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const IMAGENET_DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

/// Three planes of numbers, `[3, height, width]`.
pub struct Planes {
    /// Pixels across.
    pub width: usize,
    /// Pixels down.
    pub height: usize,
    /// Red, then green, then blue.
    pub values: Vec<f32>,
}

impl Planes {
    /// The whole picture at this size, by an antialiased bilinear filter, with ImageNet's normalisation.
    pub fn normalised(picture: &RgbImage, [width, height]: [u32; 2]) -> Result<Self> {
        let source = ImageRef::new(picture.width(), picture.height(), picture.as_raw(), PixelType::U8x3)?;
        let mut resized = Image::new(width, height, PixelType::U8x3);
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Bilinear));
        Resizer::new().resize(&source, &mut resized, &options)?;
        let plane = |channel: usize| {
            let values = resized.buffer()[channel..].iter().step_by(3);
            values.map(move |&value| (f32::from(value) / 255.0 - IMAGENET_MEAN[channel]) / IMAGENET_DEVIATION[channel])
        };
        Ok(Self { width: width as usize, height: height as usize, values: (0..3).flat_map(plane).collect() })
    }

    /// Planes that hold `value(channel, y, x)`.
    pub fn from_fn(width: usize, height: usize, value: impl Fn(usize, usize, usize) -> f32) -> Self {
        let values = (0..3 * height * width).map(|at| value(at / (height * width), at / width % height, at % width));
        Self { width, height, values: values.collect() }
    }
}
