//! Cost-sensitive failure recognition as published (Kassem Sbeyti, Karg, Wirth, Klein and Albayrak, UAI 2024): signals
//! of uncertainty, their calibration, and their weighted sum. `leeway-calibrate` fits them.

mod isotonic;
mod scaling;
mod sum;

use leeway_core::bbox::BBox;
use serde::{Deserialize, Serialize};

pub use self::isotonic::Isotonic;
pub use self::scaling::{ByClass, Scaling, Scalings, log_probabilities, own_probability};
pub use self::sum::{Signals, Weights, dot};
use crate::candidate::Candidate;

/// How the sums are made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SumOptions {
    /// Of class probabilities and deviations.
    pub scaling: Scaling,
    /// Deviations stay in pixels, and aren't divided by the box's size.
    pub in_pixels: bool,
    /// The `optimised` gate takes each class's own weights.
    pub class_weights: bool,
}

/// A box as the paper sees it.
#[derive(Clone, Copy, Debug)]
pub struct Observed<'a> {
    /// The box.
    pub candidate: &'a Candidate,
    /// UfC's deviations, which stand in where the detector has none of its own.
    pub sigma_px: [f32; 4],
}

impl Observed<'_> {
    /// The detector's own deviations, or else UfC's.
    pub fn aleatoric_px(self) -> [f32; 4] {
        self.candidate.deviation_px.unwrap_or(self.sigma_px)
    }

    /// As the detector gives them, with each deviation over the box's size.
    pub fn raw_signals(self) -> Signals {
        let Candidate { bbox, epistemic, .. } = *self.candidate;
        let [spread, class] =
            epistemic.map_or([0.0; 2], |epistemic| [relative(epistemic.box_px, bbox), epistemic.class]);
        [scaling::entropy(self.candidate), relative(self.aleatoric_px(), bbox), spread, class]
    }
}

/// Each edge's deviation over the box's width or height, averaged.
pub fn relative(deviations_px: [f32; 4], bbox: BBox) -> f32 {
    deviations_px.iter().zip(bbox.edge_scales()).map(|(deviation, scale)| deviation / scale).sum::<f32>() / 4.0
}

/// The paper's fits for one detector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailureRecognition {
    /// The calibration of each signal.
    pub signals: CalibratedSignals,
    /// The optimised sum's weights.
    pub weights: ByClass<Weights>,
}

/// Each signal's scalings, and the choice among them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalibratedSignals {
    /// Which scaling the sums take.
    #[serde(rename = "recipe")]
    pub options: SumOptions,
    /// Of the class probabilities.
    pub classes: Scalings,
    /// Of the aleatoric deviations.
    pub aleatoric: Scalings,
    /// Of the box's deviations over dropout passes.
    pub epistemic: Scalings,
}

impl CalibratedSignals {
    /// A box's signals as they enter the sums.
    pub fn of(&self, observed: Observed<'_>) -> Signals {
        let SumOptions { scaling, in_pixels, .. } = self.options;
        let candidate = observed.candidate;
        let scalar = |scalings: &Scalings, deviations_px: [f32; 4]| {
            let scaled = scalings.deviations(scaling, candidate.class, deviations_px);
            if in_pixels { scaled.iter().sum::<f32>() / 4.0 } else { relative(scaled, candidate.bbox) }
        };
        let [spread, class] = candidate
            .epistemic
            .map_or([0.0; 2], |epistemic| [scalar(&self.epistemic, epistemic.box_px), epistemic.class]);
        [self.classes.entropy(scaling, candidate), scalar(&self.aleatoric, observed.aleatoric_px()), spread, class]
    }
}

impl FailureRecognition {
    /// Of the class probabilities under this scaling, in bits.
    pub fn entropy(&self, scaling: Scaling, observed: Observed<'_>) -> f32 {
        self.signals.classes.entropy(scaling, observed.candidate)
    }

    /// The aleatoric deviation under this scaling, over the box's size.
    pub fn aleatoric(&self, scaling: Scaling, observed: Observed<'_>) -> f32 {
        let Candidate { class, bbox, .. } = *observed.candidate;
        relative(self.signals.aleatoric.deviations(scaling, class, observed.aleatoric_px()), bbox)
    }

    /// The plain sum of the calibrated signals.
    pub fn sum(&self, observed: Observed<'_>) -> f32 {
        self.signals.of(observed).iter().sum()
    }

    /// The weighted sum, over its threshold.
    pub fn optimised(&self, per_class: bool, observed: Observed<'_>) -> f32 {
        self.weights.get(per_class.then_some(observed.candidate.class)).uncertainty(self.signals.of(observed))
    }
}
