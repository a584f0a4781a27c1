//! From a depth file's bytes to metres.

mod pgm;

use std::io::Cursor;

use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Vec2};
use image::{DynamicImage, ImageFormat};
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::scene::DepthImage;
use leeway_vision::picture::{MAX_PIXELS, check_size, decode_upright, format};
use ndarray::ArrayD;
use ndarray_npy::ReadNpyExt;
use ndarray_npy::npy::header::Header;
use tiff::decoder::DecodingResult;

/// NumPy writes 128 bytes for an array of numbers.
const MAX_NPY_HEADER: usize = 1024;
/// One of 32 rows of an 8K render with a hundred channels has 100 MB.
const MAX_EXR_BLOCK: usize = 128 << 20;

/// Why a depth file can't be used. A `why` is the message of the format's own reader.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the sentences show what each field is")]
pub enum DepthError {
    /// It is an 8-bit or a colour picture.
    NoDistances,
    /// It is an image that can't be decoded.
    BadImage { why: String },
    /// It is a TIFF file of anything but one channel of distances.
    TiffWithoutDistances,
    /// It is a TIFF file that can't be decoded.
    BadTiff { why: String },
    /// It is an EXR file that can't be decoded.
    BadExr { why: String },
    /// A block of the EXR file would take too much memory.
    ExrBlockTooLarge,
    /// The EXR file has no flat layer.
    ExrOnlyDeep,
    /// The EXR file's layer has no channel.
    ExrWithoutChannel,
    /// The PGM file is cut off, or its header or a value is no whole number.
    BadPgm,
    /// The NumPy file is cut off, or holds another type.
    BadArray,
    /// The array has too many numbers.
    ArrayTooLarge,
    /// The array is not two-dimensional.
    WrongShape { shape: Vec<usize> },
}

impl Explain for DepthError {
    fn code(&self) -> &'static str {
        match self {
            Self::NoDistances => "depth_is_a_picture",
            Self::BadImage { .. } => "bad_depth_image",
            Self::TiffWithoutDistances => "depth_is_a_picture",
            Self::BadTiff { .. } => "bad_depth_tiff",
            Self::BadExr { .. } => "bad_depth_exr",
            Self::ExrBlockTooLarge => "exr_block_too_large",
            Self::ExrOnlyDeep => "exr_only_deep",
            Self::ExrWithoutChannel => "exr_without_channel",
            Self::BadPgm => "bad_depth_pgm",
            Self::BadArray => "bad_depth_array",
            Self::ArrayTooLarge => "depth_array_too_large",
            Self::WrongShape { .. } => "wrong_depth_shape",
        }
    }

    fn sentence(&self, _: Skin) -> String {
        const NO_DISTANCES: &str = "this is a picture of depth, which holds no distances; give the sensor's own \
                                    one-channel 16-bit or float file";
        const BAD_TIFF: &str = "the TIFF file can't be used";
        const BAD_EXR: &str = "the EXR file can't be used";
        match self {
            Self::NoDistances => NO_DISTANCES.into(),
            Self::BadImage { why } => why.clone(),
            Self::TiffWithoutDistances => format!("{BAD_TIFF}: {NO_DISTANCES}"),
            Self::BadTiff { why } => format!("{BAD_TIFF}: {why}"),
            Self::BadExr { why } => format!("{BAD_EXR}: {why}"),
            Self::ExrBlockTooLarge => format!("{BAD_EXR}: a block of it unpacks to over {} MB", MAX_EXR_BLOCK >> 20),
            Self::ExrOnlyDeep => format!("{BAD_EXR}: it has only deep data"),
            Self::ExrWithoutChannel => format!("{BAD_EXR}: it has no channel"),
            Self::BadPgm => "the PGM file is cut off, or holds something else than whole numbers up to 65535".into(),
            Self::BadArray => "the .npy file is cut off, or is not float32, float64 or uint16".into(),
            Self::ArrayTooLarge => format!("the array has more than {} million numbers", MAX_PIXELS / 1_000_000),
            Self::WrongShape { shape } => format!("a depth array has rows and columns, not the shape {shape:?}"),
        }
    }
}

fn bad_tiff(why: impl Into<anyhow::Error>) -> DepthError {
    DepthError::BadTiff { why: format!("{:#}", why.into()) }
}

fn bad_exr(why: impl Into<anyhow::Error>) -> DepthError {
    DepthError::BadExr { why: format!("{:#}", why.into()) }
}

enum Readings {
    Whole(Vec<u16>),
    Float(Vec<f32>),
}

/// Whole numbers are millimetres and floats are metres, unless `scale` gives the metres of one unit.
/// 0, 65535 and NaN are unknown.
pub fn decode(bytes: &[u8], scale: Option<f64>) -> Result<DepthImage, DepthError> {
    let (size, readings) = match format(bytes) {
        _ if bytes.starts_with(b"\x93NUMPY") => npy(bytes)?,
        _ if pgm::is_pgm(bytes) => pgm::decode(bytes).map(|(size, units)| (size, Readings::Whole(units)))?,
        // The `image` crate reads no one-channel floats, which is how depth is saved.
        Some(ImageFormat::Tiff) => tiff(bytes)?,
        Some(ImageFormat::OpenExr) => exr(bytes)?,
        _ => match decode_upright(bytes).map_err(|why| DepthError::BadImage { why: format!("{why:#}") })? {
            DynamicImage::ImageLuma16(image) => (image.dimensions().into(), Readings::Whole(image.into_raw())),
            _ => return Err(DepthError::NoDistances),
        },
    };
    let (units, usual) = match readings {
        Readings::Whole(units) => (units.into_iter().map(f32::from).collect(), 1e-3),
        Readings::Float(units) => (units, 1.0),
    };
    let is_known = |units: f32| units.is_finite() && units != f32::from(u16::MAX);
    let metres = |units| if is_known(units) { (f64::from(units) * scale.unwrap_or(usual)) as f32 } else { 0.0 };
    Ok(DepthImage { size, metres: units.into_iter().map(metres).collect() })
}

fn npy(bytes: &[u8]) -> Result<([u32; 2], Readings), DepthError> {
    fn read<T: ndarray_npy::ReadableElement + Copy>(bytes: &[u8]) -> Option<(Vec<usize>, Vec<T>)> {
        let array = ArrayD::<T>::read_npy(Cursor::new(bytes)).ok()?.squeeze();
        Some((array.shape().to_vec(), array.iter().copied().collect()))
    }
    // The library allocates for the shape that a header states, and its parser backtracks on nested brackets.
    let start = &bytes[..bytes.len().min(MAX_NPY_HEADER)];
    let brackets =
        start.iter().skip(10).take_while(|&&byte| byte != b'\n').filter(|byte| b"([{".contains(byte)).count();
    let header = (brackets <= 3 && bytes.get(6..12).is_some_and(|it| it[0] == 1 || it[4..] == [0, 0]))
        .then(|| Header::from_reader(&mut &*start).ok());
    let count = header
        .flatten()
        .ok_or(DepthError::BadArray)?
        .shape
        .iter()
        .fold(1_u64, |count, &side| count.saturating_mul(side as u64));
    if count > MAX_PIXELS {
        return Err(DepthError::ArrayTooLarge);
    }
    if count > bytes.len() as u64 {
        return Err(DepthError::BadArray);
    }
    if read::<u8>(bytes).is_some() {
        return Err(DepthError::NoDistances);
    }
    let (shape, readings) = (read(bytes).map(|(shape, values)| (shape, Readings::Float(values))))
        .or_else(|| read(bytes).map(|(shape, values)| (shape, narrowed(values))))
        .or_else(|| read(bytes).map(|(shape, values)| (shape, Readings::Whole(values))))
        .ok_or(DepthError::BadArray)?;
    let [height, width] = shape[..] else { return Err(DepthError::WrongShape { shape }) };
    Ok(([width as u32, height as u32], readings))
}

fn narrowed(values: Vec<f64>) -> Readings {
    Readings::Float(values.into_iter().map(|value| value as f32).collect())
}

fn tiff(bytes: &[u8]) -> Result<([u32; 2], Readings), DepthError> {
    let mut decoder = leeway_vision::tiff_limits::checked(bytes).map_err(bad_tiff)?;
    let size = decoder.dimensions().map_err(bad_tiff)?.into();
    match (decoder.colortype().map_err(bad_tiff)?.num_samples(), decoder.read_image().map_err(bad_tiff)?) {
        (1, DecodingResult::U16(values)) => Ok((size, Readings::Whole(values))),
        (1, DecodingResult::F32(values)) => Ok((size, Readings::Float(values))),
        (1, DecodingResult::F64(values)) => Ok((size, narrowed(values))),
        _ => Err(DepthError::TiffWithoutDistances),
    }
}

/// Takes the first layer's channel Z, else Y, else R, else its first, and holds no other in memory.
fn exr(bytes: &[u8]) -> Result<([u32; 2], Readings), DepthError> {
    let sides = |size: Vec2<usize>| check_size([size.width() as u32, size.height() as u32]).map_err(bad_exr);
    let headers = exr::meta::MetaData::read_from_buffered(bytes, false).map_err(bad_exr)?.headers;
    for header in &headers {
        let [width, height] = sides(header.layer_size)?.map(|side| side as usize);
        // The reader unpacks all channels of a block at once.
        let Vec2(across, down) = header.max_block_pixel_size();
        let block = header.channels.bytes_per_pixel.saturating_mul(across.min(width) * down.min(height));
        if block > MAX_EXR_BLOCK {
            return Err(DepthError::ExrBlockTooLarge);
        }
    }
    let channels = &headers.iter().find(|header| !header.deep).ok_or(DepthError::ExrOnlyDeep)?.channels.list;
    let named = ["Z", "Y", "R"].into_iter().find_map(|name| channels.iter().find(|channel| channel.name.eq(name)));
    let name = named.or(channels.first()).ok_or(DepthError::ExrWithoutChannel)?.name.clone();
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().specific_channels().required(name);
    let reader = reader.collect_pixels(
        |size: Vec2<usize>, _| (size.width(), vec![0.0; size.area()]),
        |(width, values): &mut (usize, Vec<f32>), at: Vec2<usize>, (value,): (f32,)| {
            values[at.y() * *width + at.x()] = value
        },
    );
    let layer = reader
        .first_valid_layer()
        .all_attributes()
        .non_parallel()
        .from_buffered(Cursor::new(bytes))
        .map_err(bad_exr)?
        .layer_data;
    Ok((sides(layer.size)?, Readings::Float(layer.channel_data.pixels.1)))
}

#[cfg(test)]
mod tests {
    use exr::prelude::{Image, SpecificChannels, WritableImage};
    use image::{ImageBuffer, Luma, RgbImage};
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
        let mut tiff = Cursor::new(Vec::new());
        let mut exr = Cursor::new(Vec::new());
        let mut encoder = tiff::encoder::TiffEncoder::new(&mut tiff).unwrap();
        encoder.write_image::<tiff::encoder::colortype::Gray32Float>(3, 2, &metres).unwrap();
        let channel = SpecificChannels::build().with_channel("Z").with_pixel_fn(|Vec2(x, y)| (metres[3 * y + x],));
        Image::from_channels((3, 2), channel).write().non_parallel().to_buffered(&mut exr).unwrap();
        let by_column = ndarray::Array::from_shape_vec((2, 3).f(), vec![1.5_f64, 0.0, 0.0, 0.5, 2.25, 4.0]).unwrap();
        for (bytes, scale) in [
            (png(vec![1500, 0, 2250, 65535, 500, 4000]), None),
            (png(vec![7500, 0, 11250, 0, 2500, 20000]), Some(2e-4)),
            (tiff.into_inner(), None),
            (exr.into_inner(), None),
            (npy(array![[[1500_u16], [0], [2250]], [[0], [500], [4000]]]), None),
            (npy(by_column), None),
            (npy(array![[150.0_f32, f32::NAN, 225.0], [65535.0, 50.0, 400.0]]), Some(0.01)),
        ] {
            assert_eq!(decode(&bytes, scale).unwrap(), DepthImage { size: [3, 2], metres: metres.clone() });
        }
    }

    #[test]
    fn an_arrays_header_is_checked_before_anything_is_allocated() {
        let nested = "(".repeat(400) + &")".repeat(400);
        for (shape, cause) in
            [("(1000000000, 1000000000)", "more than 150 million"), ("(9000, 9000)", "cut off"), (&nested, "cut off")]
        {
            let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}\n");
            let bytes = [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat();
            assert!(decode(&bytes, None).unwrap_err().to_string().contains(cause), "{shape}");
        }
    }

    #[test]
    fn an_exr_files_blocks_are_checked_before_they_are_unpacked() {
        let mut bytes = Cursor::new(Vec::new());
        let channel = SpecificChannels::build().with_channel("Z").with_pixel_fn(|_| (1.0_f32,));
        let encoding =
            exr::image::Encoding { blocks: exr::image::Blocks::Tiles(Vec2(9000, 9000)), ..Default::default() };
        Image::from_encoded_channels((3, 2), encoding, channel).write().non_parallel().to_buffered(&mut bytes).unwrap();
        let mut bytes = bytes.into_inner();
        assert_eq!(decode(&bytes, None).unwrap().size, [3, 2]);
        let window = bytes.windows(17).position(|name| name == b"dataWindow\0box2i\0").unwrap() + 17 + 4;
        bytes[window + 8..][..8].copy_from_slice(&[8999_i32.to_le_bytes(); 2].concat());
        assert!(format!("{:#}", decode(&bytes, None).unwrap_err()).contains("unpacks to over 128 MB"));
    }

    #[test]
    fn a_picture_of_depth_is_refused() {
        let colour =
            [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Tiff].map(|format| saved(RgbImage::new(4, 4), format));
        let others =
            [saved(image::GrayImage::new(4, 4), ImageFormat::Png), npy(ndarray::Array3::<u8>::zeros((4, 4, 3)))];
        for bytes in colour.iter().chain(&others) {
            assert!(format!("{:#}", decode(bytes, None).unwrap_err()).contains("no distances"));
        }
    }
}
