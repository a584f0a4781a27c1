//! What `detect` answers for one image.

use leeway_core::bbox::BBox;
use serde::{Deserialize, Serialize};

use crate::budget::Gate;

/// Every candidate of one image above the score floor, kept or not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Detections {
    /// The image's file name, if it has one.
    pub image: Option<String>,
    /// Pixels across, as displayed.
    pub width: u32,
    /// Pixels down, as displayed.
    pub height: u32,
    /// The detector's name.
    pub model: String,
    /// `cpu` or `cuda`.
    pub device: String,
    /// How many further views the detector ran on, under a profile with views.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub views: Option<usize>,
    /// The gate that decided `keep`; `None` without a profile.
    pub gate: Option<Gate>,
    /// By falling score.
    pub detections: Vec<Detection>,
}

impl Detections {
    /// Whether one of its boxes belongs in an output that holds only the kept ones. With no gate, all do.
    pub fn passes(&self, detection: &Detection) -> bool {
        self.gate.as_ref().is_none_or(|gate| gate.passes(detection.keep))
    }

    /// Whether one of its boxes is of a class that the profile's labels lack.
    pub fn is_unjudged(&self, detection: &Detection) -> bool {
        self.gate.is_some() && detection.risk.is_none()
    }

    /// How many of its boxes are.
    pub fn unjudged(&self) -> usize {
        self.detections.iter().filter(|detection| self.is_unjudged(detection)).count()
    }
}

/// One box and how far to trust it. The optional fields need a profile whose labels had the box's class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Detection {
    /// The class's name.
    pub label: String,
    /// The detector's own confidence.
    pub score: f32,
    /// Where it is.
    #[serde(rename = "box")]
    pub bbox: BBox,
    /// The deviation of each edge, in pixels.
    pub sigma: Option<[f32; 4]>,
    /// Error bars for each edge.
    pub interval: Option<Interval>,
    /// The signals of the failure-recognition paper.
    pub uncertainty: Uncertainty,
    /// The calibrated probability that the box is false, averaged over IoU 0.50 to 0.75.
    pub risk: Option<f32>,
    /// Whether the gate keeps it.
    pub keep: Option<bool>,
}

/// For a detection that is correct at IoU 0.5, each edge is within `margin` of the true one with probability `level`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Interval {
    /// The coverage.
    pub level: f64,
    /// Half-widths in pixels: left, top, right, bottom.
    pub margin: [f32; 4],
}

/// Scalar signals of uncertainty.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Uncertainty {
    /// Of the class probabilities, in bits.
    pub entropy: f32,
    /// Each edge's `sigma` over the box's width or height, averaged.
    pub aleatoric: Option<f32>,
}
