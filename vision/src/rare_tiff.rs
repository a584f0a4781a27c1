//! The TIFFs that the `image` crate refuses: with a palette, grey with alpha or of few bits, and YCbCr, as JPEG has it.

use std::io::{Cursor, Read, Seek};

use anyhow::{Context, Result, bail, ensure};
use image::metadata::Orientation;
use image::{Rgba, RgbaImage};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, PhotometricInterpretation as Colours, Tag};

/// What such a file says of itself.
pub struct RareTiff {
    pub size: [u32; 2],
    pub orientation: Orientation,
    colours: Colours,
    /// Of one sample.
    bits: usize,
    /// In one pixel.
    samples: usize,
    has_alpha: bool,
}

impl RareTiff {
    /// `None` of any other file.
    pub fn header(file: impl Read + Seek) -> Option<Self> {
        let mut decoder = Decoder::new(file).ok()?;
        let size = decoder.dimensions().ok()?.into();
        let mut first = |tag: Tag| decoder.find_tag_unsigned_vec::<u8>(tag).ok()??.first().copied();
        let colours = Colours::from_u16(first(Tag::PhotometricInterpretation)?.into())?;
        let [bits, samples] = [Tag::BitsPerSample, Tag::SamplesPerPixel].map(|tag| first(tag).unwrap_or(1).into());
        let is_rare = matches!(
            (colours, samples, bits),
            (Colours::RGBPalette, 1 | 2, 1 | 2 | 4 | 8 | 16)
                | (Colours::BlackIsZero, 2, 8 | 16)
                | (Colours::BlackIsZero, 1, 2 | 4)
                | (Colours::YCbCr, 3, 8)
        );
        let is_interleaved = samples == 1 || first(Tag::PlanarConfiguration) != Some(2);
        let has_alpha = samples == 2 && matches!(first(Tag::ExtraSamples), Some(1 | 2));
        let orientation = first(Tag::Orientation).and_then(Orientation::from_exif).unwrap_or(Orientation::NoTransforms);
        (is_rare && is_interleaved).then_some(Self { size, orientation, colours, bits, samples, has_alpha })
    }

    /// The pixels as they are stored. `bytes` are the file that the header is of, whose size has been checked.
    pub fn decode(&self, bytes: &[u8]) -> Result<RgbaImage> {
        let Self { size: [width, height], colours, bits, samples, has_alpha, .. } = *self;
        let (mut bytes, mut palette, mut limits) = (bytes.to_vec(), Vec::new(), Limits::default());
        if colours == Colours::RGBPalette {
            palette = Decoder::new(Cursor::new(&bytes))?.get_tag_u16_vec(Tag::ColorMap)?;
            ensure!(palette.len() == 3 << bits, "its palette has the wrong length");
            call_it_grey(&mut bytes)?;
        }
        let row_bytes = (width as usize * samples * bits).div_ceil(8);
        limits.decoding_buffer_size = limits.decoding_buffer_size.max(row_bytes * height as usize);
        let sample: Box<dyn Fn(usize, usize) -> usize> =
            match Decoder::new(Cursor::new(bytes))?.with_limits(limits).read_image()? {
                DecodingResult::U16(all) if 2 * all.len() == row_bytes * height as usize => {
                    Box::new(move |row, place| all[row * row_bytes / 2 + place].into())
                }
                DecodingResult::U8(all) if all.len() == row_bytes * height as usize => Box::new(move |row, place| {
                    usize::from((all[row * row_bytes + place * bits / 8] << (place * bits % 8)) >> (8 - bits))
                }),
                _ => bail!("its samples are not whole numbers from 0"),
            };
        let level = |value: usize| (value * 255 / ((1 << bits) - 1)) as u8;
        Ok(RgbaImage::from_fn(width, height, |x, y| {
            let channel = |channel: usize| sample(y as usize, x as usize * samples + channel);
            let [red, green, blue] = match colours {
                Colours::RGBPalette => [0, 1, 2].map(|third| (palette[(third << bits) + channel(0)] >> 8) as u8),
                Colours::YCbCr => rgb([0, 1, 2].map(|place| channel(place) as f32)),
                _ => [level(channel(0)); 3],
            };
            Rgba([red, green, blue, if has_alpha { level(channel(1)) } else { u8::MAX }])
        }))
    }
}

/// The decoder gives no palette's indices, but gives the same numbers as levels of grey.
fn call_it_grey(bytes: &mut [u8]) -> Result<()> {
    let mut decoder = Decoder::new(Cursor::new(&*bytes))?;
    let is_little = decoder.byte_order() == ByteOrder::LittleEndian;
    let short = |number: u16| if is_little { number.to_le_bytes() } else { number.to_be_bytes() };
    // The bytes of the count of entries, and of an entry's count and its value, which BigTIFF widens.
    let (count, word) = if bytes[2..4] == short(43) { (8, 8) } else { (2, 4) };
    let start = decoder.ifd_pointer().context("it has no directory")?.0 as usize + count;
    let head = [Tag::PhotometricInterpretation.to_u16(), tiff::tags::Type::SHORT.to_u16()].map(short).concat();
    let entry = bytes[start..].chunks_exact_mut(4 + 2 * word).find(|entry| entry.starts_with(&head));
    entry.context("its colours aren't named")?[4 + word..][..2].copy_from_slice(&short(Colours::BlackIsZero.to_u16()));
    Ok(())
}

/// By ITU-R BT.601 at full range, which is TIFF's default.
fn rgb([luma, blue, red]: [f32; 3]) -> [u8; 3] {
    let (blue, red) = (blue - 128.0, red - 128.0);
    [1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue].map(|offset| (luma + offset).round() as u8)
}
