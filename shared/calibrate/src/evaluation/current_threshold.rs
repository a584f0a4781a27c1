//! What the user has without the gate. A results file's floor is often 0.001, which nobody deploys, so a comparison with
//! all of its boxes would flatter the gate.

use leeway_core::probability::sigmoid;
use leeway_gate::IouLevels;
use leeway_gate::profile::{Assessment, Profile};
use serde::Serialize;

use super::effect::Effect;
use crate::predictions::PredictionTable;

/// What Ultralytics and YOLOv5 predict with, and so what a user most likely has.
const USUAL_THRESHOLD: f32 = 0.25;

/// The score threshold in use today, and what it gives on the same images as the gate.
#[derive(Clone, Debug, Serialize)]
pub struct CurrentThreshold {
    /// It keeps a box that scores at least this, on the detector's own scale. It is never under the profile's floor.
    pub threshold: f32,
    /// Whether the user gave it.
    pub is_given: bool,
    /// As [`Evaluation::outcome`](super::Evaluation::outcome).
    pub outcome: Effect,
    /// The precision of the threshold on `risk` that keeps as many correct boxes, by hindsight, at the gate's first level.
    pub gate_precision_at_same_recall: Option<f64>,
}

impl CurrentThreshold {
    /// `assessments` has one entry for each of the table's rows.
    pub(super) fn measure(
        predictions: &PredictionTable<'_>,
        assessments: &[Assessment],
        profile: &Profile,
        given: Option<f32>,
        levels: IouLevels,
    ) -> Self {
        let is_logit = profile.results.as_ref().is_some_and(|kind| kind.logits);
        let least = given.map_or(USUAL_THRESHOLD, |score| if is_logit { sigmoid(score) } else { score });
        let kept: Vec<bool> = predictions.rows().map(|row| row.candidate.score >= least).collect();

        let mut ranked = Vec::new();
        let mut wanted = 0;
        for ((row, assessment), &is_kept) in predictions.rows().zip(assessments).zip(&kept) {
            if let Some(is_correct) = row.verdict.is_correct(levels.indices().start) {
                ranked.push((assessment.risk, is_correct));
                wanted += usize::from(is_correct && is_kept);
            }
        }
        radsort::sort_by_key(&mut ranked, |row| row.0);
        let correct = ranked.iter().enumerate().filter(|(_, row)| row.1);
        let boxes = correct.take(wanted).last().map(|(place, _)| place + 1);
        Self {
            threshold: given
                .filter(|_| least >= profile.score_floor)
                .unwrap_or_else(|| profile.own_score(least.max(profile.score_floor))),
            is_given: given.is_some(),
            outcome: Effect::pooled(predictions, &kept, levels),
            gate_precision_at_same_recall: boxes.map(|boxes| wanted as f64 / boxes as f64),
        }
    }
}
