//! From a picture to a network's input.

use anyhow::Result;
use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use image::RgbImage;
use leeway_shared::decode::onnx::{Letterbox, Pixels, Resize};

/// Three planes of numbers, `[3, height, width]`.
pub struct Planes {
    /// Pixels across.
    pub width: usize,
    /// Pixels down.
    pub height: usize,
    /// Plane by plane.
    pub values: Vec<f32>,
}

impl Planes {
    /// The whole picture at this size, by an antialiased bilinear filter, with ImageNet's normalisation.
    pub fn normalised(picture: &RgbImage, size: [u32; 2]) -> Result<Self> {
        Self::letterboxed(
            picture,
            &Letterbox::new([picture.width(), picture.height()], size, Resize::Stretch),
            Pixels::Imagenet,
        )
    }

    /// The picture at its place in the input. Networks that take ImageNet's normalisation were trained on Pillow's
    /// antialiased filter, and the YOLOs on OpenCV's plain bilinear one.
    pub fn letterboxed(picture: &RgbImage, letterbox: &Letterbox, pixels: Pixels) -> Result<Self> {
        let source = ImageRef::new(picture.width(), picture.height(), picture.as_raw(), PixelType::U8x3)?;
        let mut resized = Image::new(letterbox.scaled[0], letterbox.scaled[1], PixelType::U8x3);
        let filter = if pixels == Pixels::Imagenet { ResizeAlg::Convolution } else { ResizeAlg::Interpolation };
        Resizer::new().resize(&source, &mut resized, &ResizeOptions::new().resize_alg(filter(FilterType::Bilinear)))?;
        let [[width, height], [left, top]] =
            [letterbox.input, letterbox.offset].map(|pair| pair.map(|side| side as usize));
        let mut values = Vec::with_capacity(3 * width * height);
        for plane in 0..3 {
            values.resize((plane + 1) * width * height, pixels.value(plane, Letterbox::PADDING));
            let table: [f32; 256] = std::array::from_fn(|level| pixels.value(plane, level as u8));
            let (channel, rows) = (pixels.channel(plane), values[(plane * height + top) * width..].chunks_mut(width));
            for (row, source) in rows.zip(resized.buffer().as_chunks::<3>().0.chunks(letterbox.scaled[0] as usize)) {
                row[left..].iter_mut().zip(source).for_each(|(value, rgb)| *value = table[usize::from(rgb[channel])]);
            }
        }
        Ok(Self { width, height, values })
    }

    /// Planes that hold `value(channel, y, x)`.
    pub fn from_fn(width: usize, height: usize, value: impl Fn(usize, usize, usize) -> f32) -> Self {
        let values = (0..3 * height * width).map(|at| value(at / (height * width), at / width % height, at % width));
        Self { width, height, values: values.collect() }
    }
}
