//! The TIFFs that the `image` crate refuses or misreads: with a palette, YCbCr as JPEG has it, grey of few bits, and
//! with any extra channel but plain alpha beside RGB.

use std::io::{Cursor, Read, Seek};

use anyhow::{Result, bail, ensure};
use image::metadata::Orientation;
use image::{Rgba, RgbaImage};
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::{ByteOrder, ExtraSamples, PhotometricInterpretation as Colours, Tag};

use crate::error::TiffError;
use crate::tiff_limits::checked;

/// What such a file says of itself.
pub struct RareTiff {
    pub size: [u32; 2],
    pub orientation: Orientation,
    colours: Colours,
    /// Of one sample.
    bits: usize,
    /// In one pixel: those of its colour, and all.
    samples: [usize; 2],
    /// What the first sample after the colour is.
    extra: Option<ExtraSamples>,
}

impl RareTiff {
    /// Reads the header. `None` if the file is no TIFF, or one that `image` reads well.
    pub fn header(file: impl Read + Seek) -> Option<Self> {
        let mut decoder = Decoder::new(file).ok()?;
        let size = decoder.dimensions().ok()?.into();
        let mut first = |tag: Tag| decoder.find_tag_unsigned_vec::<u16>(tag).ok()??.first().copied();
        let colours = Colours::from_u16(first(Tag::PhotometricInterpretation)?)?;
        let [bits, all] = [Tag::BitsPerSample, Tag::SamplesPerPixel].map(|tag| first(tag).unwrap_or(1).into());
        let extra = first(Tag::ExtraSamples).map(|it| ExtraSamples::from_u16(it).unwrap_or(ExtraSamples::Unspecified));
        let own = match (colours, all, bits, extra) {
            (Colours::RGBPalette, ..) | (Colours::BlackIsZero, 2.., ..) | (Colours::BlackIsZero, _, 2 | 4, _) => 1,
            (Colours::RGB, 4, _, None | Some(ExtraSamples::UnassociatedAlpha)) => return None,
            (Colours::RGB, 4, 32, Some(ExtraSamples::AssociatedAlpha)) => return None,
            (Colours::RGB, 4.., ..) | (Colours::YCbCr, 3, 8, _) => 3,
            (Colours::CMYK, 5.., ..) => 4,
            _ => return None,
        };
        let is_interleaved = all == 1 || first(Tag::PlanarConfiguration) != Some(2);
        let orientation = first(Tag::Orientation).and_then(|tag| Orientation::from_exif(tag.try_into().ok()?));
        let orientation = orientation.unwrap_or(Orientation::NoTransforms);
        let samples = [own, all];
        is_interleaved.then_some(Self { size, orientation, colours, bits, samples, extra })
    }

    /// The pixels as they are stored. `bytes` are the file that the header is of.
    pub fn decode(&self, bytes: &[u8]) -> Result<RgbaImage> {
        let Self { size: [width, height], colours, bits, samples: [own, all], extra, .. } = *self;
        ensure!(matches!(bits, 1 | 2 | 4 | 8 | 16), TiffError::BitDepth(bits));
        let palette =
            if colours == Colours::RGBPalette { checked(bytes)?.get_tag_u16_vec(Tag::ColorMap)? } else { Vec::new() };
        ensure!(colours != Colours::RGBPalette || palette.len() == 3 << bits, TiffError::PaletteLength);
        // Some writers leave a palette's levels at 8 bits, where TIFF has 16.
        let shift = if palette.iter().all(|&level| level < 256) { 0 } else { 8 };
        let mut bytes = bytes.to_vec();
        let row_bytes = (width as usize * all * bits).div_ceil(8);
        if colours != Colours::YCbCr {
            relabel_as_grey(&mut bytes)?;
        }
        let sample: Box<dyn Fn(usize, usize) -> usize> = match checked(&bytes)?.read_image()? {
            DecodingResult::U16(values) if 2 * values.len() == row_bytes * height as usize => {
                Box::new(move |row, place| values[row * row_bytes / 2 + place].into())
            }
            DecodingResult::U8(values) if values.len() == row_bytes * height as usize => Box::new(move |row, place| {
                usize::from((values[row * row_bytes + place * bits / 8] << (place * bits % 8)) >> (8 - bits))
            }),
            _ => bail!(TiffError::SampleFormat),
        };
        let has_alpha = all > own && extra.is_some_and(|extra| extra != ExtraSamples::Unspecified);
        Ok(RgbaImage::from_fn(width, height, |x, y| {
            let channel = |channel: usize| sample(y as usize, x as usize * all + channel);
            let level = |place: usize| channel(place) as f32 / ((1 << bits) - 1) as f32;
            let rgb = match colours {
                Colours::RGBPalette => {
                    [0, 1, 2].map(|third| f32::from(palette[(third << bits) + channel(0)] >> shift) / 255.0)
                }
                Colours::YCbCr => rgb([0, 1, 2].map(level)),
                Colours::CMYK => [0, 1, 2].map(|ink| (1.0 - level(ink)) * (1.0 - level(3))),
                _ => [0, 1, 2].map(|place| level(place % own)),
            };
            let alpha = if has_alpha { level(own) } else { 1.0 };
            let [red, green, blue] =
                rgb.map(|it| if extra == Some(ExtraSamples::AssociatedAlpha) { it / alpha } else { it });
            Rgba([red, green, blue, alpha].map(|level| (level * 255.0).round() as u8))
        }))
    }
}

/// The decoder gives all samples of a grey picture as they are. It gives no palette's indices, and of other colours it
/// drops extra channels before it undoes their prediction, which garbles the rest.
fn relabel_as_grey(bytes: &mut [u8]) -> Result<()> {
    let mut decoder = Decoder::new(Cursor::new(&*bytes))?;
    let is_little = decoder.byte_order() == ByteOrder::LittleEndian;
    let short = |number: u16| if is_little { number.to_le_bytes() } else { number.to_be_bytes() };
    // The bytes of the count of entries, and of an entry's count and its value, which BigTIFF widens.
    let (count, word) = if bytes[2..4] == short(43) { (8, 8) } else { (2, 4) };
    let start = decoder.ifd_pointer().ok_or(TiffError::NoDirectory)?.0 as usize + count;
    let head = [Tag::PhotometricInterpretation.to_u16(), tiff::tags::Type::SHORT.to_u16()].map(short).concat();
    let entry = bytes[start..].chunks_exact_mut(4 + 2 * word).find(|entry| entry.starts_with(&head));
    entry.ok_or(TiffError::NoPhotometricTag)?[4 + word..][..2].copy_from_slice(&short(Colours::BlackIsZero.to_u16()));
    Ok(())
}

/// By ITU-R BT.601 at full range, which is TIFF's default.
fn rgb([luma, blue, red]: [f32; 3]) -> [f32; 3] {
    let [blue, red] = [blue, red].map(|level| level - 128.0 / 255.0);
    [1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue].map(|offset| luma + offset)
}

#[cfg(test)]
mod tests {
    use tiff::encoder::TiffEncoder;
    use tiff::encoder::colortype::Gray8;

    use super::*;

    #[test]
    fn a_palette_of_8_or_16_bits_gives_the_same_colours() {
        for unit in [1, 256, 257] {
            let palette: Vec<u16> = [200, 100, 50].into_iter().flat_map(|level| [level * unit; 256]).collect();
            let mut file = Cursor::new(Vec::new());
            let mut encoder = TiffEncoder::new(&mut file).unwrap();
            let mut image = encoder.new_image::<Gray8>(1, 1).unwrap();
            image.encoder().write_tag(Tag::PhotometricInterpretation, Colours::RGBPalette.to_u16()).unwrap();
            image.encoder().write_tag(Tag::ColorMap, &palette[..]).unwrap();
            image.write_data(&[7]).unwrap();
            assert_eq!(crate::picture::decode(file.get_ref()).unwrap().as_raw(), &[200, 100, 50]);
        }
    }
}
