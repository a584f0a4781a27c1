//! Where a view lies in its picture.

use leeway_core::bbox::BBox;

use super::Views;

/// A tile's share of the picture's width, and of its height.
const TILE_SIDE: f32 = 0.62;
/// A tile speaks of a box only if it holds this share of it.
const LEAST_HELD: f32 = 0.7;

/// What a detector is shown of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// All of it, with left and right swapped.
    Mirror {
        /// The picture's width and height.
        size: [u32; 2],
    },
    /// A corner of it.
    Tile {
        /// The tile's left and top in the picture.
        origin: [u32; 2],
        /// Its width and height.
        size: [u32; 2],
    },
}

impl View {
    /// Those of a picture of this size, the mirror first.
    pub fn all(views: Views, picture: [u32; 2]) -> Vec<Self> {
        let size = picture.map(|side| (side as f32 * TILE_SIDE).round() as u32);
        let [x, y] = [0, 1].map(|axis| picture[axis] - size[axis]);
        let tiles = [[0, 0], [x, 0], [0, y], [x, y]].map(|origin| Self::Tile { origin, size });
        [Self::Mirror { size: picture }]
            .into_iter()
            .chain(tiles.into_iter().filter(|_| views == Views::Tiles))
            .collect()
    }

    /// The part of the picture that it shows.
    pub fn window(self) -> BBox {
        let ([left, top], [width, height]) = match self {
            Self::Mirror { size } => ([0, 0], size),
            Self::Tile { origin, size } => (origin, size),
        };
        BBox([left, top, left + width, top + height].map(|edge| edge as f32))
    }

    /// A box of the view, in the picture.
    pub fn to_picture(self, BBox([left, top, right, bottom]): BBox) -> BBox {
        let [x, y, far, _] = self.window().0;
        match self {
            Self::Mirror { .. } => BBox([far - right, top, far - left, bottom]),
            Self::Tile { .. } => BBox([x + left, y + top, x + right, y + bottom]),
        }
    }

    /// The part of a box of the picture that it shows.
    pub(super) fn shown(self, bbox: BBox) -> BBox {
        let window = self.window().0;
        BBox(std::array::from_fn(|edge| bbox.0[edge].clamp(window[edge % 2], window[2 + edge % 2])))
    }

    /// How much it says of a box of the picture: 1 if it holds all of it, and 0 if too little.
    pub(super) fn weight(self, bbox: BBox) -> f32 {
        let held = bbox.share_inside(self.window());
        if held < LEAST_HELD { 0.0 } else { held.powi(4) }
    }
}
