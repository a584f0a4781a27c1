//! The part of a picture in which to look again at one candidate.

use anyhow::{Context, Result};
use glam::{UVec2, Vec2};
use image::RgbImage;
use leeway_shared::core::bbox::BBox;
use leeway_vision::pixels::Planes;

/// The side of the network's input, in its own pixels.
pub const SIDE: usize = 64;

// The network was trained on windows of these proportions, by `tools/heads/handles/crops.py`.
const BOX_FACTOR: f32 = 1.5;
/// A share of the picture's longer side. It makes room for a double door's other handle.
const MARGIN: f32 = 0.055;
const MAX_ASPECT: f32 = 3.0;

/// It may reach past the picture's border.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// What of it lies in the picture, in whole pixels.
    corner: UVec2,
    size: UVec2,
    /// Where that lies in the network's input.
    input_corner: UVec2,
    input_size: UVec2,
}

impl Window {
    /// About a box in a picture of this size.
    pub fn about(bbox: BBox, picture_size: UVec2) -> Self {
        let sides = BOX_FACTOR * Vec2::new(bbox.width(), bbox.height()) + MARGIN * picture_size.max_element() as f32;
        let sides = sides.max(Vec2::splat(sides.max_element() / MAX_ASPECT));
        let start = Vec2::from(bbox.center()) - sides / 2.0;
        let (corner, size) = whole_pixels(start, start + sides, picture_size);
        let in_input = |place: UVec2| (place.as_vec2() - start) / sides * SIDE as f32;
        let (input_corner, input_size) =
            whole_pixels(in_input(corner), in_input(corner + size), UVec2::splat(SIDE as u32));
        Self { corner, size, input_corner, input_size }
    }

    /// The picture's pixels to one of the network's.
    pub fn zoom(self) -> Vec2 {
        self.size.as_vec2() / self.input_size.as_vec2()
    }

    /// Where the picture shows a place of the input; `None` past its border.
    pub fn in_picture(self, place: Vec2) -> Option<Vec2> {
        let offset = (place - self.input_corner.as_vec2()) * self.zoom();
        (offset == offset.clamp(Vec2::ZERO, self.size.as_vec2())).then(|| self.corner.as_vec2() + offset)
    }

    /// The network's input, `[3, SIDE, SIDE]`. Past the border it has the mean colour, so a bar that is cut off ends there.
    pub fn input(self, picture: &RgbImage) -> Result<Vec<f32>> {
        let [left, top] = self.corner.to_array().map(|at| at as usize);
        let [width, height] = self.size.to_array().map(|side| side as usize);
        let rows = picture.chunks(3 * picture.width() as usize).skip(top).take(height);
        let rows: Vec<&[u8]> = rows.map(|row| &row[3 * left..][..3 * width]).collect();
        let crop = RgbImage::from_raw(self.size.x, self.size.y, rows.concat()).context("a window left its picture")?;
        let seen = Planes::normalised(&crop, self.input_size.into())?;
        let first = self.input_corner.y as usize * SIDE + self.input_corner.x as usize;
        let mut input = vec![0.0; 3 * SIDE * SIDE];
        for (plane, values) in input.chunks_mut(SIDE * SIDE).zip(seen.values.chunks(seen.width * seen.height)) {
            plane.fill(values.iter().sum::<f32>() / values.len() as f32);
            for (row, values) in plane[first..].chunks_mut(SIDE).zip(values.chunks(seen.width)) {
                row[..seen.width].copy_from_slice(values);
            }
        }
        Ok(input)
    }
}

/// The corner and size of at least one pixel within `bounds`, as near as can be to these two corners.
fn whole_pixels(low: Vec2, high: Vec2, bounds: UVec2) -> (UVec2, UVec2) {
    let corner = low.round().as_uvec2().min(bounds - 1);
    (corner, high.round().as_uvec2().clamp(corner + 1, bounds) - corner)
}
