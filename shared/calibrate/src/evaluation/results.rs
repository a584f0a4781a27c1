//! What an evaluation holds.

use std::collections::BTreeMap;

use leeway_core::estimate::Estimate;
use leeway_core::estimate_set;
use leeway_gate::failure_recognition::Weights;
use leeway_gate::matching::Matching;
use leeway_gate::profile::method::GateMethod;
use leeway_gate::profile::score_cut::ScoreCut;
use leeway_gate::{Drift, Gate, ScoreThreshold};
use serde::Serialize;

use super::audit::AuditRow;
use super::current_threshold::CurrentThreshold;
use super::curves::Curves;
use super::effect::{Costs, Effect};
use super::intervals::{CenterAccuracy, Intervals};
use super::table::Rankings;
use super::worst_cases::WorstCases;
use crate::clips::InferredGroups;

/// How well a profile does on labelled images. An estimate with nothing to rest on is `None`.
///
/// Its whole JSON is that of `leeway-report`'s `Report`, which words `grouping` and so writes the first four fields itself.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The detector's name.
    #[serde(skip)]
    pub model: String,
    /// How many images were measured.
    #[serde(skip)]
    pub images: usize,
    /// How many independent groups they make.
    #[serde(skip)]
    pub groups: usize,
    /// Those of the groups that were inferred from the boxes and the names.
    #[serde(skip)]
    pub grouping: Option<InferredGroups>,
    /// How many of them the profile was fitted on. It is absent from a cross-fitted evaluation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub images_fitted_on: Option<usize>,
    /// How many candidates they hold.
    pub detections: usize,
    /// How many more scored too far under the floor to be judged.
    pub below_floor: usize,
    /// How many of the candidates are of classes that the profile's labels lack. They are in no estimate.
    pub unjudged: usize,
    /// Set if these results were cut at a higher score than the profile's.
    pub score_cut: Option<ScoreCut>,
    /// The least score among the boxes that the profile was fitted on.
    pub score_floor: f32,
    /// The share of correct boxes among the tenth with the lowest scores.
    pub precision_at_floor: Option<Estimate>,
    /// How the boxes were judged.
    pub matching: Matching,
    /// What `risk` is calibrated from.
    pub method: GateMethod,
    /// The gate.
    pub gate: Gate,
    /// What its budget gives on these images.
    pub outcome: Effect,
    /// Whether that is by thresholds chosen on other images. It is not where four folds can't back the budget.
    pub thresholds_held_out: bool,
    /// What that costs, and whether it meets the paper's requirements.
    pub costs: Costs,
    /// A plain threshold on the score for the same budget, if the data backs one.
    pub score_threshold: Option<ByScore>,
    /// The score threshold that the user has today.
    pub current_threshold: CurrentThreshold,
    /// Set if these images' risks don't look like the profile's.
    pub drift: Option<Drift>,
    /// How well each method tells false boxes from correct ones.
    pub signals: Rankings,
    /// The optimised sum's pooled weights, and the paper's threshold on it.
    pub optimised: Weights,
    /// The mean gap between `risk` and the share that is false, over ten bins of equal count.
    pub calibration_error: Option<f64>,
    /// The error bars of correct boxes.
    pub intervals: Intervals,
    /// The gate at each of the paper's IoU levels, and at any other of its own.
    pub levels: Vec<Level>,
    /// The gate in each class that has a judged box or an object.
    pub classes: BTreeMap<String, Effect>,
    /// Each labelled class's average precision at IoU 0.5, over the candidates above the score floor.
    pub ap50: BTreeMap<String, f64>,
    /// Boxes that lie on an object that the detector has no class for.
    pub unknown_objects: Option<UnknownObjects>,
    /// The class that is located by its centre, if the detector has one.
    #[serde(rename = "handles", skip_serializing_if = "Option::is_none")]
    pub centers: Option<CenterAccuracy>,
    /// The report's plots.
    pub curves: Curves,
    /// The report's crops.
    #[serde(rename = "specimens")]
    pub worst_cases: WorstCases,
    /// Every box and every missed object, if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdicts: Option<Vec<AuditRow>>,
}

/// A score threshold, and what it gives on the same images as the gate.
#[derive(Clone, Debug, Serialize)]
pub struct ByScore {
    /// Keep a box that scores at least this.
    #[serde(flatten)]
    pub threshold: ScoreThreshold,
    /// As [`Evaluation::outcome`].
    pub outcome: Effect,
}

/// The gate at one IoU level.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Level {
    /// The least IoU of a correct box.
    pub iou: f64,
    /// What the gate does.
    #[serde(flatten)]
    pub effect: Effect,
    /// What other thresholds could do.
    #[serde(flatten)]
    pub ranking: LevelRanking,
}

estimate_set! {
    /// The share of false boxes removed where 95% of correct ones are kept, at one level.
    LevelRanking {
        /// By `risk`.
        fd_at_cd95,
        /// By the score.
        score_fd_at_cd95,
    }
}

/// Boxes that aren't correct, and that overlap an object of an unknown class at IoU 0.5.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct UnknownObjects {
    /// How many there are.
    pub boxes: usize,
    /// The share that the gate rejects.
    pub rejected: Estimate,
    /// The share that the score threshold rejects.
    pub rejected_by_score: Option<Estimate>,
}
