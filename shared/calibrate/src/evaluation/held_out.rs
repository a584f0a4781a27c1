//! Evaluates a profile on the images that it was cross-fitted on.

use leeway_core::runner::Runner;
use leeway_gate::profile::{HeldOutScaling, Profile};
use leeway_gate::{Gate, ScoreThreshold};

use super::measure::{Measures, Verdicts};
use super::results::Evaluation;
use super::table::MethodTable;
use crate::predictions::PredictionTable;
use crate::split::FOLDS;

/// What cross-fitting found for each box, by a fit that didn't see its image.
pub struct HeldOutPredictions<'a> {
    pub(crate) predictions: PredictionTable<'a>,
    pub(crate) methods: MethodTable,
    /// Each row's, by the profile's method.
    pub(crate) log_odds: Vec<f32>,
    /// For each fold, the scaling that was fitted on the others.
    pub(crate) scalings: Vec<HeldOutScaling>,
    /// The gate for the profile's own budget.
    pub(crate) gate: Gate,
}

/// The cross-validated evaluation of the `profile` that was fitted together with `held_out`.
///
/// A promise would hold by construction under a scaling or a threshold that saw its boxes, so each fold takes those of
/// the other folds.
pub fn evaluate_held_out(
    profile: &Profile,
    held_out: HeldOutPredictions<'_>,
    measures: Measures,
    runner: &impl Runner,
) -> Evaluation {
    let HeldOutPredictions { predictions, methods, log_odds, scalings, gate } = held_out;
    let Profile { evidence, default: request, .. } = profile;
    let by_score = evidence.score_threshold(request).ok();
    let without: Vec<(Option<Gate>, Option<ScoreThreshold>)> = runner.run("thresholds", FOLDS, |left_out| {
        let others = evidence.of_images(|image| predictions.fits.of_image[image] != left_out);
        let is_backed = |own: &Gate| !own.keeps_all() || gate.keeps_all();
        let own = others.gate(request).ok().filter(is_backed);
        let by_score = others.score_threshold(request).ok().filter(|_| own.is_some());
        (own, by_score)
    });
    let assessments =
        predictions.rows().zip(log_odds).map(|(row, log_odds)| scalings[row.fold].assess(row.estimate, log_odds));
    let kept = predictions.rows().zip(&evidence.rows).map(|(row, held_out)| {
        without[row.fold].0.as_ref().unwrap_or(&gate).keeps(predictions.label(&row), held_out.risk)
    });
    let kept_by_score = by_score.as_ref().map(|pooled| {
        let kept = predictions.rows().map(|row| {
            without[row.fold].1.as_ref().unwrap_or(pooled).keeps(predictions.label(&row), row.candidate.score)
        });
        kept.collect()
    });
    let verdicts = Verdicts {
        assessments: assessments.collect(),
        kept: kept.collect(),
        kept_by_score,
        thresholds_held_out: without.iter().all(|(gate, _)| gate.is_some()),
        gate,
        by_score,
    };
    Evaluation::measure(&predictions, methods, profile, verdicts, measures, None, runner)
}
