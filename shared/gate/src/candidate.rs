//! A detector's output before any profile is applied.

use leeway_core::bbox::BBox;
use leeway_core::probability::entropy_bits;
use serde::{Deserialize, Serialize};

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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidates {
    /// The image's width and height in pixels; `None` for a results file, which doesn't say.
    pub size: Option<[u32; 2]>,
    /// The boxes.
    pub items: Vec<Candidate>,
}

/// One box, with whatever the detector knows about it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// Its place in the detector's class names.
    pub class: usize,
    /// The detector's confidence.
    pub score: f32,
    /// In pixels of the image.
    pub bbox: BBox,
    /// Of the class probabilities, in bits.
    pub entropy: f32,
    /// The detector's own signs of uncertainty, such as how its decoder's layers disagree. All have the same length.
    pub signals: Vec<f32>,
    /// The appearance features behind the box, which UfC reads. All have the same length.
    pub features: Vec<f32>,
    /// The distribution behind `entropy`, with the box's own class first. Empty where the score is all that is known.
    pub probabilities: Vec<f32>,
    /// Each edge's deviation in pixels, from a detector that learned its own by loss attenuation.
    pub deviation_px: Option<[f32; 4]>,
    /// From dropout passes.
    pub epistemic: Option<Epistemic>,
}

impl Candidate {
    /// A box of which only the class and the score, from 0 to 1, are known.
    pub fn from_score(class: usize, score: f32, bbox: BBox) -> Self {
        Self { class, score, bbox, entropy: entropy_bits(&[score, 1.0 - score]), ..Self::default() }
    }
}

/// How a box varies over dropout passes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Epistemic {
    /// Each edge's deviation in pixels.
    pub box_px: [f32; 4],
    /// The deviation of its class's probability.
    pub class: f32,
}

impl Epistemic {
    /// From each pass's box and score.
    pub fn of(passes: &[(BBox, f32)]) -> Self {
        let deviation = |of: &dyn Fn(&(BBox, f32)) -> f32| {
            let mean = passes.iter().map(of).sum::<f32>() / passes.len() as f32;
            (passes.iter().map(|pass| (of(pass) - mean).powi(2)).sum::<f32>() / passes.len() as f32).sqrt()
        };
        Self { box_px: std::array::from_fn(|edge| deviation(&|pass| pass.0.0[edge])), class: deviation(&|pass| pass.1) }
    }
}

/// `probabilities` with the one at `own` moved to the front.
pub fn own_first(mut probabilities: Vec<f32>, own: usize) -> Vec<f32> {
    probabilities.swap(0, own);
    probabilities
}
