//! A detector's output before any profile is applied.

use serde::{Deserialize, Serialize};

use crate::bbox::BBox;

/// What a profile is tied to. Two detectors with equal identities give the same boxes for the same pixels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelIdentity {
    /// The name that users see.
    pub name: String,
    /// SHA-256 of the weights.
    pub weights: String,
    /// How pixels become the network's input, and its output becomes candidates.
    pub preprocessing: String,
}

/// One image's candidates above the detector's score floor, by falling score.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidates {
    /// The image's width and height in pixels.
    pub size: [u32; 2],
    /// The boxes.
    pub items: Vec<Candidate>,
}

/// One box, with whatever the detector knows about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// Its place in the detector's class names.
    pub class: usize,
    /// The detector's confidence.
    pub score: f32,
    /// In pixels of the image.
    pub bbox: BBox,
    /// Of the class probabilities, in bits.
    pub entropy: f32,
    /// The detector's own signs of doubt, such as how its decoder's layers disagree. All have the same length.
    pub signals: Vec<f32>,
    /// The appearance features behind the box, which UfC reads. All have the same length.
    pub features: Vec<f32>,
}

/// Shannon entropy in bits.
pub fn entropy_bits(probabilities: &[f32]) -> f32 {
    probabilities.iter().filter(|&&p| p > 0.0).map(|p| -p * p.log2()).sum()
}

/// `exp(x_i) / sum(exp(x))`.
pub fn softmax(logits: &[f32]) -> Vec<f32> {
    let most = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let total: f32 = logits.iter().map(|logit| (logit - most).exp()).sum();
    logits.iter().map(|logit| (logit - most).exp() / total).collect()
}

/// `1 / (1 + exp(-x))`.
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

/// The inverse of [`sigmoid`], kept finite at 0 and 1.
pub fn logit(p: f32) -> f32 {
    let p = p.clamp(1e-6, 1.0 - 1e-6);
    (p / (1.0 - p)).ln()
}
