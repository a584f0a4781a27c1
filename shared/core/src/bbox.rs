//! Axis-aligned boxes in an image.

use serde::{Deserialize, Serialize};

/// `[left, top, right, bottom]` in pixels of the image as it is displayed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BBox(pub [f32; 4]);

impl BBox {
    /// The box with this centre and size.
    pub fn from_center([x, y]: [f32; 2], [width, height]: [f32; 2]) -> Self {
        Self([x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0])
    }

    /// Right minus left.
    pub fn width(self) -> f32 {
        self.0[2] - self.0[0]
    }

    /// Bottom minus top.
    pub fn height(self) -> f32 {
        self.0[3] - self.0[1]
    }

    /// Width times height.
    pub fn area(self) -> f32 {
        self.width() * self.height()
    }

    /// `[x, y]` of the middle.
    pub fn center(self) -> [f32; 2] {
        [(self.0[0] + self.0[2]) / 2.0, (self.0[1] + self.0[3]) / 2.0]
    }

    /// How far apart the two middles are.
    pub fn center_distance(self, other: Self) -> f32 {
        let ([x, y], [other_x, other_y]) = (self.center(), other.center());
        (x - other_x).hypot(y - other_y)
    }

    /// What each edge's error is measured against: the width, height, width and height, each at least a pixel.
    #[inline]
    pub fn edge_scales(self) -> [f32; 4] {
        [self.width(), self.height(), self.width(), self.height()].map(|side| side.max(1.0))
    }

    /// The least box that holds both.
    pub fn around(self, other: Self) -> Self {
        let ([left, top, right, bottom], other) = (self.0, other.0);
        Self([left.min(other[0]), top.min(other[1]), right.max(other[2]), bottom.max(other[3])])
    }

    /// The area that both boxes cover.
    #[inline]
    pub fn intersection(self, other: Self) -> f32 {
        let overlap =
            |axis: usize| (self.0[axis + 2].min(other.0[axis + 2]) - self.0[axis].max(other.0[axis])).max(0.0);
        overlap(0) * overlap(1)
    }

    /// Intersection over union; 0 for two empty boxes.
    #[inline]
    pub fn iou(self, other: Self) -> f32 {
        let both = self.intersection(other);
        if both > 0.0 { both / (self.area() + other.area() - both) } else { 0.0 }
    }

    /// The share of this box that lies inside `other`.
    #[inline]
    pub fn share_inside(self, other: Self) -> f32 {
        let both = self.intersection(other);
        if both > 0.0 { both / self.area() } else { 0.0 }
    }

    /// The box with x and y multiplied by these factors.
    pub fn scaled(self, factors: [f32; 2]) -> Self {
        Self(std::array::from_fn(|edge| self.0[edge] * factors[edge % 2]))
    }

    /// The part of the box inside an image of this width and height.
    pub fn clipped(self, size: [f32; 2]) -> Self {
        Self(std::array::from_fn(|edge| self.0[edge].clamp(0.0, size[edge % 2])))
    }
}
