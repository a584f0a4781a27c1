//! A picture's straight lines, which sharpen the head's estimates of the camera and of each heading.

use glam::DAffine3;
use leeway_core::bbox::BBox;
use leeway_core::statistics::T4_AT_90;

use crate::lift::alignment::ColorImage;
use crate::lift::lines::{self, Heading, Perspective, Prior, Segment};

/// The scale of a scene's Student t that has the 90% interval of a standard normal.
pub const T_PER_NORMAL: f64 = 1.645 / T4_AT_90 as f64;

pub struct Drawing {
    segments: Vec<Segment>,
    pub perspective: Perspective,
}

impl Drawing {
    /// With no picture there are no lines, and the prior stands.
    pub fn of(color: Option<ColorImage<'_>>, size: [u32; 2], prior: &Prior) -> Self {
        let segments = color.map(lines::segments).unwrap_or_default();
        Self { perspective: lines::perspective(&segments, size, prior), segments }
    }

    /// The yaw of the front in `panel` and the scale of its error, from those that were predicted.
    pub fn heading(&self, world_from_camera: &DAffine3, panel: BBox, yaw: f64, scale: f64) -> (f64, f64) {
        let prior = Heading { yaw, sigma: scale / T_PER_NORMAL };
        let Heading { yaw, sigma } = self.perspective.heading(&self.segments, world_from_camera, panel, prior);
        (yaw, sigma * T_PER_NORMAL)
    }
}
