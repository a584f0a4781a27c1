//! A plain threshold on the detector's score, with the same guarantee as the gate.

use std::collections::BTreeMap;

use serde::Serialize;

use super::evidence::KEEP_ALL;
use super::{BudgetError, Evidence, GateRequest, HeldOutBox};

/// A box is kept when its score is at least the threshold. `None` keeps nothing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScoreThreshold {
    /// For all classes together.
    pub threshold: Option<f32>,
    /// With `per-class`, the classes that have a threshold of their own.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub per_class: BTreeMap<String, Option<f32>>,
}

impl ScoreThreshold {
    /// Whether a detection of this class and score passes.
    pub fn keeps(&self, label: &str, score: f32) -> bool {
        self.per_class.get(label).unwrap_or(&self.threshold).is_some_and(|threshold| score >= threshold)
    }
}

impl Evidence {
    /// The score threshold that meets `request`, by the same bound as [`Self::gate`].
    pub fn score_threshold(&self, request: &GateRequest) -> Result<ScoreThreshold, BudgetError> {
        if self.scores.len() != self.rows.len() {
            return Err(BudgetError::NoScores);
        }
        let uncertainty = |score: f32| (1.0 - score).clamp(f32::MIN_POSITIVE, KEEP_ALL.next_down());
        let rows =
            self.rows.iter().zip(&self.scores).map(|(row, &score)| HeldOutBox { risk: uncertainty(score), ..*row });
        let (threshold, per_class) = self.thresholds(rows, request)?;
        let mut scores = self.scores.clone();
        radsort::sort(&mut scores);
        let least_kept =
            |threshold: f32| scores.get(scores.partition_point(|&score| uncertainty(score) > threshold)).copied();
        let per_class = per_class.into_iter().map(|(name, threshold)| (name, least_kept(threshold))).collect();
        Ok(ScoreThreshold { threshold: least_kept(threshold), per_class })
    }
}
