//! The photo within a screenshot, a letterbox or a frame. Bars around it would be taken for part of the room.

use std::ops::Range;

use image::{Rgb, RgbImage};

/// So many pixels of each row or column are looked at.
const SAMPLES: usize = 200;
/// Colours within this many levels are one, since JPEG leaves that much noise in a flat bar.
const TOLERANCE: u8 = 5;
/// A line of a bar has one colour over at least this share of its length.
const MIN_BAR_SHARE: f32 = 0.97;
/// A bar ends sharply: this many pixels on, its colour has at most this share. A blown-out wall or a shadow fades.
const EDGE_PX: u32 = 3;
const MAX_PHOTO_SHARE: f32 = 0.6;
/// The photo spans at least this share of each side, and so many pixels.
const MIN_SPAN_SHARE: f32 = 0.2;
const MIN_SPAN_PX: u32 = 64;

/// The columns and rows of the photo. The rows are cut twice, since a window's side panels hide the bars between them.
pub(crate) fn photo_within(picture: &RgbImage) -> [Range<u32>; 2] {
    let row = |y: u32, columns: &Range<u32>| samples(columns, |x| picture[(x, y)]);
    let columns = 0..picture.width();
    let rows = between_bars(0..picture.height(), |y| row(y, &columns));
    let columns = between_bars(columns, |x| samples(&rows, |y| picture[(x, y)]));
    let rows = between_bars(rows, |y| row(y, &columns));
    [columns, rows]
}

fn samples(along: &Range<u32>, pixel: impl Fn(u32) -> Rgb<u8>) -> Vec<Rgb<u8>> {
    along.clone().step_by(along.len().div_ceil(SAMPLES).max(1)).map(pixel).collect()
}

fn share_of(color: Rgb<u8>, line: &[Rgb<u8>]) -> f32 {
    let is_alike = |other: &&Rgb<u8>| (0..3).all(|channel| other[channel].abs_diff(color[channel]) <= TOLERANCE);
    line.iter().filter(is_alike).count() as f32 / line.len() as f32
}

/// The line's one colour, if it is part of a bar.
fn bar_color(line: &[Rgb<u8>]) -> Option<Rgb<u8>> {
    line.iter().step_by(line.len().div_ceil(3).max(1)).copied().find(|&color| share_of(color, line) >= MIN_BAR_SHARE)
}

/// The longest run of lines that are no bar. A clock or a row of buttons is only a short one.
fn between_bars(all: Range<u32>, line: impl Fn(u32) -> Vec<Rgb<u8>>) -> Range<u32> {
    let bars: Vec<(u32, Rgb<u8>)> = all.clone().filter_map(|at| Some((at, bar_color(&line(at))?))).collect();
    let sides = || bars.iter().copied().map(Some);
    let span = |(before, after): (Option<(u32, _)>, Option<(u32, _)>)| {
        before.map_or(all.start, |(at, _)| at + 1)..after.map_or(all.end, |(at, _)| at)
    };
    let runs = [None].into_iter().chain(sides()).zip(sides().chain([None]));
    let (before, after) = runs.max_by_key(|&run| span(run).len()).unwrap_or_default();
    if span((before, after)).len() < (MIN_SPAN_PX as usize).max((MIN_SPAN_SHARE * all.len() as f32) as usize) {
        return all;
    }
    let is_photo = |at: u32, color: Rgb<u8>| share_of(color, &line(at)) <= MAX_PHOTO_SHARE;
    let before = before.filter(|&(at, color)| is_photo(at + EDGE_PX, color));
    let after = after.filter(|&(at, color)| is_photo(at - EDGE_PX, color));
    span((before, after))
}

#[cfg(test)]
mod tests {
    use image::imageops::overlay;

    use super::*;

    fn textured(width: u32, height: u32) -> RgbImage {
        RgbImage::from_fn(width, height, |x, y| Rgb([(40 + x * 7 % 150) as u8, (40 + y * 11 % 150) as u8, 90]))
    }

    #[test]
    fn a_screenshots_bars_are_cut_with_their_clock_and_buttons() {
        let mut screen = RgbImage::from_pixel(400, 860, Rgb([18, 18, 20]));
        overlay(&mut screen, &textured(360, 270), 20, 300);
        overlay(&mut screen, &textured(60, 14), 10, 12);
        overlay(&mut screen, &textured(300, 40), 50, 790);
        assert_eq!(photo_within(&screen), [20..380, 300..570]);
    }

    #[test]
    fn a_blown_out_ceiling_and_a_blank_picture_are_left_whole() {
        let mut photo = textured(400, 300);
        photo.enumerate_pixels_mut().filter(|(x, y, _)| *y < 40 + x / 8).for_each(|pixel| *pixel.2 = Rgb([255; 3]));
        assert_eq!(photo_within(&photo), [0..400, 0..300]);
        assert_eq!(photo_within(&RgbImage::new(400, 300)), [0..400, 0..300]);
        assert_eq!(photo_within(&RgbImage::new(1, 1)), [0..1, 0..1]);
    }
}
