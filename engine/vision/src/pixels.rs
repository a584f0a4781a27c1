//! From a picture to a network's input.

use anyhow::Result;
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x3;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::RgbImage;
use leeway_gate::decode::onnx::{Letterbox, Pixels, Resize};

/// The bytes of the picture at another size. The resizer's untyped call would compile it for thirteen kinds of pixel.
pub(crate) fn resized(picture: &RgbImage, [width, height]: [u32; 2], how: ResizeAlg) -> Result<Vec<u8>> {
    let source = TypedImageRef::<U8x3>::from_buffer(picture.width(), picture.height(), picture.as_raw())?;
    let mut bytes = vec![0; 3 * width as usize * height as usize];
    let mut target = TypedImage::from_buffer(width, height, &mut bytes)?;
    Resizer::new().resize_typed(&source, &mut target, &ResizeOptions::new().resize_alg(how))?;
    Ok(bytes)
}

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
            true,
        )
    }

    /// The picture at its place in the input, by Pillow's antialiased bilinear filter or by OpenCV's plain one.
    pub fn letterboxed(picture: &RgbImage, letterbox: &Letterbox, pixels: Pixels, antialias: bool) -> Result<Self> {
        let filter = if antialias { ResizeAlg::Convolution } else { ResizeAlg::Interpolation };
        let resized = resized(picture, letterbox.scaled, filter(FilterType::Bilinear))?;
        let [[width, height], [left, top]] =
            [letterbox.input, letterbox.offset].map(|pair| pair.map(|side| side as usize));
        let mut values = Vec::with_capacity(3 * width * height);
        for plane in 0..3 {
            values.resize((plane + 1) * width * height, pixels.value(plane, Letterbox::PADDING));
            let table: [f32; 256] = std::array::from_fn(|level| pixels.value(plane, level as u8));
            let channel = pixels.channel(plane);
            let rows = values[(plane * height + top) * width..].chunks_mut(width);
            for (row, source) in rows.zip(resized.as_chunks::<3>().0.chunks(letterbox.scaled[0] as usize)) {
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
