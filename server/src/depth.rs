//! From a depth file's bytes to metres.

use anyhow::{Context, Result, bail};
use image::DynamicImage;
use leeway_shared::lift::DepthImage;
use ndarray::ArrayD;
use ndarray_npy::ReadNpyExt;

use crate::picture::decode_upright;

/// Whole numbers are millimetres and floats are metres, unless `scale` gives the metres of one unit.
/// 0, 65535 and NaN are unknown.
pub fn decode(bytes: &[u8], scale: Option<f64>) -> Result<DepthImage> {
    let whole = |value: u16| if value == u16::MAX { 0.0 } else { (f64::from(value) * scale.unwrap_or(1e-3)) as f32 };
    let float = |value: f64| (value * scale.unwrap_or(1.0)) as f32;
    if bytes.starts_with(b"\x93NUMPY") {
        let array = (ArrayD::<f32>::read_npy(bytes).map(|array| array.mapv(|value| float(value.into()))))
            .or_else(|_| ArrayD::<f64>::read_npy(bytes).map(|array| array.mapv(float)))
            .or_else(|_| ArrayD::<u16>::read_npy(bytes).map(|array| array.mapv(whole)))
            .ok()
            .context("the .npy file is cut off, or is not float32, float64 or uint16")?
            .squeeze();
        let &[height, width] = array.shape() else {
            bail!("a depth array has rows and columns, not {:?}", array.shape())
        };
        return Ok(DepthImage { size: [width as u32, height as u32], metres: array.iter().copied().collect() });
    }
    let image = decode_upright(bytes)?;
    let metres = match &image {
        DynamicImage::ImageLuma16(image) => image.pixels().map(|pixel| whole(pixel[0])).collect(),
        DynamicImage::ImageRgb32F(image) => image.pixels().map(|pixel| float(pixel[0].into())).collect(),
        DynamicImage::ImageRgba32F(image) => image.pixels().map(|pixel| float(pixel[0].into())).collect(),
        _ => bail!(
            "this is a picture of depth, which holds no distances; give the sensor's own one-channel 16-bit or float file"
        ),
    };
    Ok(DepthImage { size: [image.width(), image.height()], metres })
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use image::{ImageBuffer, ImageFormat, Luma, Rgb32FImage, RgbImage};
    use ndarray::{ShapeBuilder, array};
    use ndarray_npy::WriteNpyExt;

    use super::*;

    fn saved(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        image.into().write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    fn npy(array: impl WriteNpyExt) -> Vec<u8> {
        let mut bytes = Vec::new();
        array.write_npy(&mut bytes).unwrap();
        bytes
    }

    #[test]
    fn every_format_gives_the_same_metres() {
        let metres = vec![1.5, 0.0, 2.25, 0.0, 0.5, 4.0];
        let png =
            |units: Vec<u16>| saved(ImageBuffer::<Luma<u16>, _>::from_raw(3, 2, units).unwrap(), ImageFormat::Png);
        let floats = Rgb32FImage::from_fn(3, 2, |x, y| [metres[(3 * y + x) as usize]; 3].into());
        let by_column = ndarray::Array::from_shape_vec((2, 3).f(), vec![1.5_f64, 0.0, 0.0, 0.5, 2.25, 4.0]).unwrap();
        for (bytes, scale) in [
            (png(vec![1500, 0, 2250, 65535, 500, 4000]), None),
            (png(vec![7500, 0, 11250, 0, 2500, 20000]), Some(2e-4)),
            (saved(floats.clone(), ImageFormat::Tiff), None),
            (saved(floats, ImageFormat::OpenExr), None),
            (npy(array![[[1500_u16], [0], [2250]], [[0], [500], [4000]]]), None),
            (npy(by_column), None),
        ] {
            assert_eq!(decode(&bytes, scale).unwrap(), DepthImage { size: [3, 2], metres: metres.clone() });
        }
    }

    #[test]
    fn a_picture_of_depth_is_refused() {
        assert!(
            decode(&saved(RgbImage::new(4, 4), ImageFormat::Png), None)
                .unwrap_err()
                .to_string()
                .contains("no distances")
        );
    }
}
