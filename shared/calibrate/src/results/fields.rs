//! One row of a results file.

use leeway_core::json_scalar::{Id, Number};
use leeway_core::order;
use leeway_core::probability::{entropy_bits, logit, softmax};
use leeway_gate::candidate::Candidate;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::provenance::Provenance;
use crate::error::RowFault;
use crate::labels::coco;

#[derive(Deserialize)]
#[serde(expecting = "an object with image_id, category_id, bbox and score")]
pub struct Fields {
    pub image_id: Option<Id>,
    pub file_name: Option<String>,
    pub category_id: Option<Id>,
    pub category_name: Option<String>,
    bbox: [Number; 4],
    score: Number,
    #[serde(alias = "scores", alias = "cls_prob", alias = "probs")]
    class_scores: Option<Vec<Number>>,
    #[serde(alias = "class_logits")]
    logits: Option<Vec<Number>>,
    sigma: Option<[Number; 4]>,
    /// Where `filter` moves a detector's own `sigma` to.
    detector_sigma: Option<[Number; 4]>,
    #[serde(alias = "std", alias = "bbox_sigma")]
    bbox_std: Option<[Number; 4]>,
    bbox_var: Option<[Number; 4]>,
    bbox_covar: Option<[[Number; 4]; 4]>,
    /// Marks a row that Leeway has judged, whose `sigma` is then not the detector's.
    #[serde(default, deserialize_with = "is_there")]
    risk: bool,
    pub leeway: Option<Provenance>,
}

/// True also for `null`, which is the risk of a class that the labels didn't judge.
fn is_there<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    IgnoredAny::deserialize(deserializer).map(|_| true)
}

impl Fields {
    /// Its score is as the row has it, and may still be a logit.
    pub fn candidate(&self) -> Result<Candidate, RowFault> {
        let bbox = coco::bbox(self.bbox).ok_or(RowFault::BoxNotFinite)?;
        let score = self.score.0 as f32;
        if bbox.width() < 0.0 || bbox.height() < 0.0 {
            return Err(RowFault::NegativeSize);
        }
        if !score.is_finite() {
            return Err(RowFault::ScoreNotFinite);
        }
        let probabilities = self.probabilities()?;
        let entropy =
            if probabilities.is_empty() { entropy_bits(&[score, 1.0 - score]) } else { entropy_bits(&probabilities) };
        let signals = probabilities.iter().take(2).map(|&probability| logit(probability)).collect();
        Ok(Candidate {
            score,
            bbox,
            entropy,
            signals,
            probabilities,
            deviation_px: self.deviation_px()?,
            ..Candidate::default()
        })
    }

    /// By falling probability.
    fn probabilities(&self) -> Result<Vec<f32>, RowFault> {
        let floats = |numbers: &Vec<Number>| numbers.iter().map(|number| number.0 as f32).collect::<Vec<f32>>();
        let mut scores = match (&self.class_scores, &self.logits) {
            (Some(scores), _) => floats(scores),
            (None, Some(logits)) => softmax(&floats(logits)),
            (None, None) => return Ok(Vec::new()),
        };
        if !scores.iter().all(|score| (0.0..=1.001).contains(score)) {
            return Err(RowFault::ClassScoresOutOfRange);
        }
        scores.sort_by_cached_key(|&score| order::falling(score));
        let total = scores.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        Ok(if scores.len() < 2 { Vec::new() } else { scores.iter().map(|score| score / total).collect() })
    }

    fn deviation_px(&self) -> Result<Option<[f32; 4]>, RowFault> {
        let own = self.detector_sigma.or(self.sigma.filter(|_| !self.risk));
        let diagonal = self.bbox_covar.map(|rows| std::array::from_fn(|row| rows[row][row]));
        let of_bbox = (self.bbox_std.map(|four| four.map(|number| number.0)))
            .or(self.bbox_var.or(diagonal).map(|four| four.map(|number| number.0.sqrt())));
        if !own
            .iter()
            .flatten()
            .map(|number| number.0)
            .chain(of_bbox.into_iter().flatten())
            .all(|x| (0.0..1e9).contains(&x))
        {
            return Err(RowFault::BadDeviation);
        }
        let edges = of_bbox.map(|[x, y, width, height]| [x, y, x.hypot(width), y.hypot(height)]);
        Ok(own.map(|four| four.map(|number| number.0)).or(edges).map(|edges| edges.map(|edge| edge as f32)))
    }
}
