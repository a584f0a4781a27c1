//! Cost-sensitive failure recognition as published (Kassem Sbeyti, Karg, Wirth, Klein and Albayrak, UAI 2024): signals
//! of doubt, their calibration, and their weighted sum.

mod isotonic;
mod objective;
mod scaling;
mod sum;

use leeway_core::bbox::BBox;
use serde::{Deserialize, Serialize};

pub use self::isotonic::Isotonic;
pub use self::scaling::Scaling;
use self::scaling::{ByClass, Scalings};
use self::sum::Signals;
pub use self::sum::Weights;
use crate::budget::Budget;
use crate::candidate::Candidate;
use crate::matching::MatchResult;

/// A class needs this many correct boxes, and as many false ones, for weights of its own.
const MIN_FOR_WEIGHTS: usize = 50;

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
    signals: Calibrated,
    weights: ByClass<Weights>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Calibrated {
    recipe: SumOptions,
    classes: Scalings,
    aleatoric: Scalings,
    epistemic: Scalings,
}

impl Calibrated {
    fn of(&self, observed: Observed<'_>) -> Signals {
        let (SumOptions { scaling, in_pixels, .. }, candidate) = (self.recipe, observed.candidate);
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
    /// A row is a box, its verdict, and whether the object that it lies on has its class.
    pub fn fit(rows: &[(Observed<'_>, MatchResult, bool)], recipe: SumOptions, budget: Budget) -> Self {
        let errors = |deviations_px: fn(Observed<'_>) -> Option<[f32; 4]>| {
            let edges = rows.iter().filter_map(|&(observed, verdict, _)| {
                let (deviations, truth, candidate) = (deviations_px(observed)?, verdict.truth?, observed.candidate);
                Some(std::array::from_fn::<_, 4, _>(|edge| {
                    (candidate.class, [deviations[edge], (candidate.bbox.0[edge] - truth.0[edge]).abs()])
                }))
            });
            Scalings::of_deviations(edges.collect::<Vec<_>>().as_flattened())
        };
        let judged = rows.iter().filter(|row| row.1.is_correct(0).is_some());
        let classes: Vec<_> =
            judged.map(|&(Observed { candidate, .. }, _, is_right)| (candidate.class, (candidate, is_right))).collect();
        let signals = Calibrated {
            recipe,
            classes: Scalings::of_classes(&classes),
            aleatoric: errors(|observed| Some(observed.aleatoric_px())),
            epistemic: errors(|observed| Some(observed.candidate.epistemic?.box_px)),
        };
        let sums: Vec<_> = rows
            .iter()
            .map(|&(observed, verdict, _)| (observed.candidate.class, (signals.of(observed), verdict)))
            .collect();
        let is_enough = |own: &[(Signals, MatchResult)]| {
            [true, false]
                .iter()
                .all(|&kind| own.iter().filter(|row| row.1.is_correct(0) == Some(kind)).count() >= MIN_FOR_WEIGHTS)
        };
        Self { weights: ByClass::fit(&sums, is_enough, |own| Weights::fit(own, budget)), signals }
    }

    pub fn recipe(&self) -> SumOptions {
        self.signals.recipe
    }

    /// Of all classes together.
    pub fn weights(&self) -> Weights {
        self.weights.pooled
    }

    pub fn entropy(&self, scaling: Scaling, observed: Observed<'_>) -> f32 {
        self.signals.classes.entropy(scaling, observed.candidate)
    }

    pub fn aleatoric(&self, scaling: Scaling, observed: Observed<'_>) -> f32 {
        let Candidate { class, bbox, .. } = *observed.candidate;
        relative(self.signals.aleatoric.deviations(scaling, class, observed.aleatoric_px()), bbox)
    }

    pub fn sum(&self, observed: Observed<'_>) -> f32 {
        self.signals.of(observed).iter().sum()
    }

    /// The weighted sum, over its threshold.
    pub fn optimised(&self, per_class: bool, observed: Observed<'_>) -> f32 {
        self.weights.get(per_class.then_some(observed.candidate.class)).doubt(self.signals.of(observed))
    }
}
