//! Where a picture lies in a network's input.

use leeway_core::bbox::BBox;
use serde::{Deserialize, Serialize};

/// How a picture is brought to the input's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resize {
    /// Scaled to fit, and padded to the right and below, as YOLOX does.
    PadCorner,
    /// Scaled to fit, and padded on both sides, as Ultralytics does.
    PadCenter,
    /// Stretched to fill it.
    Stretch,
}

/// The transform of one picture, in whole pixels, so that boxes can go back through exactly what was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Letterbox {
    /// The picture's width and height.
    pub picture: [u32; 2],
    /// The input's.
    pub input: [u32; 2],
    /// The scaled picture's.
    pub scaled: [u32; 2],
    /// Where that starts in the input.
    pub offset: [u32; 2],
}

impl Letterbox {
    /// The grey that pads.
    pub const PADDING: u8 = 114;

    /// Rounds as each family's own code does.
    pub fn new(picture: [u32; 2], input: [u32; 2], resize: Resize) -> Self {
        let ratio = (f64::from(input[0]) / f64::from(picture[0])).min(f64::from(input[1]) / f64::from(picture[1]));
        let scaled = [0, 1].map(|axis| match resize {
            Resize::PadCorner => ((f64::from(picture[axis]) * ratio) as u32).clamp(1, input[axis]),
            Resize::PadCenter => ((f64::from(picture[axis]) * ratio).round_ties_even() as u32).clamp(1, input[axis]),
            Resize::Stretch => input[axis],
        });
        let offset = [0, 1].map(|axis| if resize == Resize::PadCenter { (input[axis] - scaled[axis]) / 2 } else { 0 });
        Self { picture, input, scaled, offset }
    }

    /// Pixels of the picture for each of the input's, across and down.
    pub fn factors(&self) -> [f32; 2] {
        [0, 1].map(|axis| self.picture[axis] as f32 / self.scaled[axis] as f32)
    }

    /// A box of the input, in the picture and clipped to it.
    pub fn to_picture(&self, bbox: BBox) -> BBox {
        let shifted = BBox(std::array::from_fn(|edge| bbox.0[edge] - self.offset[edge % 2] as f32));
        shifted.scaled(self.factors()).clipped(self.picture.map(|side| side as f32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scaled_picture_goes_back_to_the_whole_one() {
        for resize in [Resize::PadCorner, Resize::PadCenter, Resize::Stretch] {
            for picture in [[3775, 1571], [1, 1], [4000, 10], [333, 500]] {
                let letterbox @ Letterbox { offset: [x, y], scaled: [width, height], .. } =
                    Letterbox::new(picture, [640, 416], resize);
                let back = letterbox.to_picture(BBox([x, y, x + width, y + height].map(|edge| edge as f32)));
                assert!(
                    back.iou(BBox([0, 0, picture[0], picture[1]].map(|edge| edge as f32))) > 0.9999,
                    "{letterbox:?}"
                );
            }
        }
        assert_eq!(Letterbox::new([3775, 1571], [640; 2], Resize::PadCenter).offset, [0, 187]);
    }
}
