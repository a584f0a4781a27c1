//! From an image file's bytes to upright RGB pixels.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};

use anyhow::{Result, bail, ensure};
use fast_image_resize::ResizeAlg;
use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult, Limits, Rgb,
    RgbImage,
};
use image_webp::WebPDecoder;

use crate::error::PictureError;
use crate::rare_tiff::RareTiff;
pub use crate::size_limits::{MAX_PIXELS, check_size};

/// What a decoder may take beyond the pixels, as for metadata.
const SPARE_BYTES: u64 = 128 << 20;
/// The longest side of a picture that is made for a page.
pub const SHOWN_SIDE: u32 = 1600;

/// The picture as it is displayed: turned by its EXIF orientation, with any transparency on white.
pub fn decode(bytes: &[u8]) -> Result<RgbImage> {
    let image = decode_upright(bytes)?;
    if !image.color().has_alpha() {
        return Ok(image.into_rgb8());
    }
    let image = image.into_rgba8();
    Ok(RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0.map(u32::from);
        Rgb([red, green, blue].map(|value| ((value * alpha + 255 * (255 - alpha) + 127) / 255) as u8))
    }))
}

/// The picture as a JPEG file that any browser shows alike: upright, with no metadata, and no side over [`SHOWN_SIDE`].
pub fn for_showing(picture: &RgbImage) -> Result<Vec<u8>> {
    let size = [picture.width(), picture.height()];
    let scale = (f64::from(SHOWN_SIDE) / f64::from(size[0].max(size[1]))).min(1.0);
    let [width, height] = size.map(|side| ((f64::from(side) * scale).round() as u32).max(1));
    let shown = crate::pixels::resized(picture, [width, height], ResizeAlg::default())?;
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, 85).encode(&shown, width, height, ExtendedColorType::Rgb8)?;
    Ok(bytes)
}

/// The file's format, by its content. `image` reads BigTIFF, but doesn't know its signature.
pub fn format(bytes: &[u8]) -> Option<ImageFormat> {
    let is_big_tiff = bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+");
    if is_big_tiff { Some(ImageFormat::Tiff) } else { image::guess_format(bytes).ok() }
}

/// The file's own channels and bit depth, turned by its EXIF orientation. The format is told by content.
pub fn decode_upright(bytes: &[u8]) -> Result<DynamicImage> {
    ensure!(!bytes.is_empty(), PictureError::Empty);
    let format = match format(bytes) {
        Some(format) if format.reading_enabled() => format,
        _ if bytes.starts_with(b"%PDF") => bail!(PictureError::Pdf),
        _ if bytes.get(4..8) == Some(b"ftyp") => bail!(PictureError::HeicOrVideo),
        _ => bail!(PictureError::UnknownFormat),
    };
    ensure!(format != ImageFormat::Jpeg || jpeg_is_whole(bytes), PictureError::Damaged { format, cause: None });
    let explain = |why: ImageError| match why {
        ImageError::Unsupported(_) => PictureError::UnsupportedVariant { cause: why.into() },
        _ => PictureError::Damaged { format, cause: Some(why.into()) },
    };
    let (size, orientation) = header(Cursor::new(bytes)).map_err(explain)?;
    let [width, height] = check_size(size)?.map(u64::from);
    let bad_tiff = |cause| PictureError::UnreadableTiff { cause };
    if format == ImageFormat::Tiff {
        crate::tiff_limits::checked(bytes).map_err(bad_tiff)?;
    }
    let mut image = match RareTiff::header(Cursor::new(bytes)) {
        Some(tiff) => tiff.decode(bytes).map_err(bad_tiff)?.into(),
        None => {
            let decoder = decoder(Cursor::new(bytes), 16 * width * height + bytes.len() as u64);
            decoder.and_then(DynamicImage::from_decoder).map_err(explain)?
        }
    };
    image.apply_orientation(orientation);
    Ok(image)
}

/// A decoder that may allocate `bytes` plus [`SPARE_BYTES`]. A small picture can declare a huge frame or strip.
fn decoder<'a>(mut file: impl BufRead + Seek + 'a, bytes: u64) -> ImageResult<impl ImageDecoder + 'a> {
    let format = format(file.fill_buf()?);
    let mut reader = ImageReader::new(file);
    format.into_iter().for_each(|format| reader.set_format(format));
    let mut limits = Limits::default();
    limits.max_alloc = Some(bytes + SPARE_BYTES);
    reader.limits(limits);
    reader.into_decoder()
}

/// Refuses a colour image that EXIF flips or turns upside down, unless it does the same to the depth image, which may
/// otherwise lie either way. A quarter turn shows in the depth image's shape.
pub fn check_turned_alike(color: &[u8], depth: &[u8]) -> Result<()> {
    let orientation = |bytes: &[u8]| {
        header(Cursor::new(bytes)).ok().map(|(_, turn)| turn).filter(|turn| {
            matches!(turn, Orientation::Rotate180 | Orientation::FlipHorizontal | Orientation::FlipVertical)
        })
    };
    ensure!(orientation(color) == orientation(depth), PictureError::OrientationsDiffer);
    Ok(())
}

/// The 35 mm equivalent focal length in the file's EXIF data, if it has a plausible one. There 0 stands for unknown.
pub fn focal_mm(bytes: &[u8]) -> Option<f64> {
    let read = exif::Reader::new().continue_on_error(true).read_from_container(&mut Cursor::new(bytes));
    let fields = read.or_else(|why| why.distill_partial_result(drop)).ok()?;
    let focal = fields.get_field(exif::Tag::FocalLengthIn35mmFilm, exif::In::PRIMARY)?.value.get_uint(0)?;
    (8..=600).contains(&focal).then_some(focal.into())
}

/// The width and height as they are stored, and how EXIF turns them.
fn header(mut file: impl BufRead + Seek) -> ImageResult<([u32; 2], Orientation)> {
    if let Some(tiff) = RareTiff::header(&mut file) {
        return Ok((tiff.size, tiff.orientation));
    }
    file.rewind()?;
    // Through `image`, a WebP file gets as much memory for its EXIF data as it asks for.
    if let Ok(mut webp) = WebPDecoder::new(&mut file) {
        webp.set_memory_limit(SPARE_BYTES as usize);
        let exif = webp.exif_metadata().ok().flatten().unwrap_or_default();
        let orientation = Orientation::from_exif_chunk(exif.strip_prefix(b"Exif\0\0").unwrap_or(&exif));
        return Ok((webp.dimensions().into(), orientation.unwrap_or(Orientation::NoTransforms)));
    }
    file.rewind()?;
    let mut decoder = decoder(file, 0)?;
    Ok((decoder.dimensions().into(), decoder.orientation().unwrap_or(Orientation::NoTransforms)))
}

/// A file's width and height as it is displayed, from its header alone.
pub fn size(path: &std::path::Path) -> Result<[u32; 2]> {
    let ([width, height], orientation) = header(BufReader::new(File::open(path)?))?;
    let is_turned = matches!(
        orientation,
        Orientation::Rotate90 | Orientation::Rotate270 | Orientation::Rotate90FlipH | Orientation::Rotate270FlipH
    );
    Ok(if is_turned { [height, width] } else { [width, height] })
}

/// How many pixels a file's header declares; 0 if it can't be read.
pub fn pixels(bytes: &[u8]) -> u64 {
    header(Cursor::new(bytes)).map_or(0, |([width, height], _)| u64::from(width) * u64::from(height))
}

/// Whether an end marker follows the first scan. The decoder fills a missing rest with grey and says nothing.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut rest = &bytes[2..];
    loop {
        rest = match *rest {
            [0xFF, 0xDA, ..] => return rest.windows(2).any(|pair| pair == [0xFF, 0xD9]),
            // Segments are stepped over whole, because one may hold a thumbnail with its own scan and end.
            [0xFF, 0xC0..=0xFE, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
            [_, ..] => &rest[1..],
            [] => return false,
        };
    }
}

#[cfg(test)]
mod tests {
    use image::codecs::png::PngEncoder;
    use image::{ImageEncoder, Rgba, RgbaImage};

    use super::*;

    fn picture() -> RgbImage {
        RgbImage::from_fn(48, 32, |x, y| Rgb([5 * x as u8, 7 * y as u8, (x * y % 251) as u8]))
    }

    fn saved(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
        let mut bytes = Cursor::new(Vec::new());
        image.into().write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    #[test]
    fn all_eight_orientations_come_upright() {
        for tag in 1..=8_u8 {
            let mut stored = DynamicImage::from(picture());
            stored.apply_orientation(Orientation::from_exif([1, 2, 3, 4, 5, 8, 7, 6][usize::from(tag) - 1]).unwrap());
            let mut bytes = Vec::new();
            let mut encoder = PngEncoder::new(&mut bytes);
            let exif = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0".as_slice(), &[tag, 0, 0, 0, 0, 0, 0, 0]];
            encoder.set_exif_metadata(exif.concat()).unwrap();
            encoder.write_image(stored.as_bytes(), stored.width(), stored.height(), ExtendedColorType::Rgb8).unwrap();
            assert!(decode(&bytes).unwrap() == picture(), "orientation {tag}");
        }
    }

    #[test]
    fn formats_and_depths_give_the_same_pixels() {
        for format in [ImageFormat::Png, ImageFormat::Bmp, ImageFormat::Tiff, ImageFormat::WebP] {
            assert!(decode(&saved(picture(), format)).unwrap() == picture(), "{format:?}");
        }
        assert!(decode(&saved(DynamicImage::from(picture()).into_rgb16(), ImageFormat::Png)).unwrap() == picture());
    }

    #[test]
    fn transparency_goes_onto_white() {
        let image = RgbaImage::from_fn(2, 1, |x, _| Rgba([0, 100, 0, 255 * x as u8]));
        assert_eq!(decode(&saved(image, ImageFormat::Png)).unwrap().as_raw(), &[255, 255, 255, 0, 100, 0]);
    }

    #[test]
    fn what_is_no_whole_image_is_named() {
        let mut jpeg = Vec::new();
        let mut encoder = JpegEncoder::new(&mut jpeg);
        encoder.set_exif_metadata(saved(picture(), ImageFormat::Jpeg)).unwrap();
        encoder.encode_image(&picture()).unwrap();
        assert!(decode(&[&jpeg, b"trailing data".as_slice()].concat()).is_ok());
        let mut huge = saved(picture(), ImageFormat::Bmp);
        huge[18..26].copy_from_slice(&[0, 0x80, 0, 0, 0, 0x80, 0, 0]);
        let png = saved(picture(), ImageFormat::Png);
        let huge_frame = b"GIF87a\x01\0\x01\0\x80\0\0\0\0\0\0\0\0,\0\0\0\0\0\x50\0\x50\0\x02\x02D\x01\0;";
        for (bytes, cause) in [
            (&jpeg[..jpeg.len() - 100], "cut off"),
            (&png[..png.len() / 2], "cut off"),
            (&huge, "megapixels"),
            (huge_frame, "limit"),
            (&saved(RgbImage::new(70_000, 1), ImageFormat::Png), "a side may have"),
            (b"", "empty"),
            (b"%PDF-1.7", "PDF"),
            (b"\0\0\0\x18ftypheic\0\0\0\0", "HEIC"),
        ] {
            let message = format!("{:#}", decode(bytes).unwrap_err());
            assert!(message.contains(cause), "{message}");
        }
    }
}
