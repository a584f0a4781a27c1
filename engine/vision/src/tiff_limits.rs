//! Bounds what a TIFF file can cost. Its decoder trusts the sizes of tiles, and of the JPEG pictures in them.

use std::io::Cursor;

use anyhow::{Result, ensure};
use image::ImageDecoder;
use image::codecs::jpeg::JpegDecoder;
use tiff::decoder::{ChunkType, Decoder, Limits};
use tiff::tags::{CompressionMethod, Tag};

use crate::error::TiffError;
use crate::size_limits::{MAX_PIXELS, check_size};

const MAX_SAMPLES: u64 = 8;
/// Of all samples together: the most pixels, with four channels of 16 bits.
const MAX_BYTES: u64 = 8 * MAX_PIXELS;
/// Chunks may hold this many pixels of padding, however small the picture.
const SPARE_PIXELS: u64 = 4096 * 4096;
/// Chunks may share their data and their JPEG tables, until this many bytes are read more than once.
const REPEATED_BYTES: u64 = 256 << 20;
/// The limit on the pixels' buffer holds for tags too, and the largest palette takes 6 MB.
const TAG_BYTES: u64 = 16 << 20;

/// A decoder of the file's first picture, if that costs no more than its size warrants.
pub fn checked(bytes: &[u8]) -> Result<Decoder<Cursor<&[u8]>>> {
    let mut decoder = Decoder::new(Cursor::new(bytes))?;
    let [width, height] = check_size(decoder.dimensions()?.into())?.map(u64::from);
    let mut first = |tag: Tag| decoder.get_tag_u64_vec(tag).ok()?.first().copied();
    let [samples, bits, compression] =
        [Tag::SamplesPerPixel, Tag::BitsPerSample, Tag::Compression].map(|tag| first(tag).unwrap_or(1));
    let unpacked = (width * samples * bits).div_ceil(8) * height;
    ensure!(
        samples <= MAX_SAMPLES && unpacked <= MAX_BYTES,
        TiffError::TooLarge { channels: samples, bits, max_channels: MAX_SAMPLES, max_bytes: MAX_BYTES }
    );
    let (offsets, lengths) = match decoder.get_chunk_type() {
        ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
        ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
    };
    let chunks = decoder.get_tag_u64_vec(offsets)?.into_iter().zip(decoder.get_tag_u64_vec(lengths)?);
    let tables = decoder.get_tag_u8_vec(Tag::JPEGTables).ok();
    let (across, down) = decoder.chunk_dimensions();
    let (mut pixels, mut read) = (0, 0);
    for (offset, length) in chunks {
        // Some writers overstate the last chunk's length.
        let rest = usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..)).ok_or(TiffError::Truncated)?;
        let chunk = &rest[..length.min(rest.len() as u64) as usize];
        let [across, down] = match compression == u64::from(CompressionMethod::ModernJPEG.to_u16()) {
            true => jpeg_size(tables.as_deref(), chunk)?,
            false => [across, down.min(height as u32)],
        };
        pixels += u64::from(across) * u64::from(down);
        read += (chunk.len() + tables.as_ref().map_or(0, Vec::len)) as u64;
        ensure!(
            across <= 1 << 16
                && pixels <= 2 * samples * width * height + SPARE_PIXELS
                && read <= bytes.len() as u64 + REPEATED_BYTES,
            TiffError::OversizedChunks
        );
    }
    let mut limits = Limits::default();
    limits.decoding_buffer_size = unpacked.max(TAG_BYTES) as usize;
    limits.intermediate_buffer_size = MAX_BYTES as usize;
    Ok(decoder.with_limits(limits))
}

/// Shared tables take the place of the chunk's start marker, without their own end marker.
fn jpeg_size(tables: Option<&[u8]>, chunk: &[u8]) -> Result<[u32; 2]> {
    let joined = tables.and_then(|tables| Some([tables.split_last_chunk::<2>()?.0, chunk.get(2..)?].concat()));
    Ok(JpegDecoder::new(Cursor::new(joined.as_deref().unwrap_or(chunk)))?.dimensions().into())
}

#[cfg(test)]
mod tests {
    use image::GrayImage;
    use image::codecs::jpeg::JpegEncoder;

    use super::*;

    /// A grey picture whose data is at 8, with these tags beside the usual ones.
    fn file(data: &[u8], [width, height]: [u32; 2], tags: &[(Tag, u32)]) -> Vec<u8> {
        let usual = [
            (Tag::ImageWidth, width),
            (Tag::ImageLength, height),
            (Tag::BitsPerSample, 8),
            (Tag::PhotometricInterpretation, 1),
        ];
        let entry = |&(tag, value): &(Tag, u32)| {
            [&tag.to_u16().to_le_bytes()[..], &[4, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat()
        };
        let entries: Vec<u8> = usual.iter().chain(tags).flat_map(entry).collect();
        let count = [entries.len() as u8 / 12, 0];
        [&b"II*\0"[..], &(8 + data.len() as u32).to_le_bytes(), data, &count, &entries, &[0; 4]].concat()
    }

    #[test]
    fn a_file_that_costs_more_than_its_picture_is_refused() {
        let strip = |data: &[u8], size, tag| {
            file(data, size, &[(Tag::StripOffsets, 8), (Tag::StripByteCounts, data.len() as u32), tag])
        };
        let tile = |width| {
            file(
                &[0; 16],
                [1, 1],
                &[(Tag::TileWidth, width), (Tag::TileLength, 16), (Tag::TileOffsets, 8), (Tag::TileByteCounts, 16)],
            )
        };
        let jpeg = |side| {
            let mut bytes = Vec::new();
            JpegEncoder::new(&mut bytes).encode_image(&GrayImage::new(side, side)).unwrap();
            strip(&bytes, [8, 8], (Tag::Compression, 7))
        };
        assert!(checked(&tile(16)).is_ok() && checked(&jpeg(8)).is_ok());
        for (bytes, cause) in [
            (tile(0xFFFF_FFF0), "far more"),
            (jpeg(4200), "far more"),
            (strip(&[0], [1, 1], (Tag::SamplesPerPixel, 65_535)), "65535 channels"),
        ] {
            assert!(checked(&bytes).err().unwrap().to_string().contains(cause), "{cause}");
        }
    }
}
