//! One row of a results file.

use leeway_core::bbox::BBox;
use leeway_core::json_scalar::{FourOrNone, Id, Number};
use leeway_core::order;
use leeway_core::probability::{entropy_bits, logit, softmax};
use leeway_gate::candidate::Candidate;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::provenance::Provenance;
use crate::error::RowFault;
use crate::labels::coco;

#[derive(Default, Deserialize)]
#[serde(expecting = "an object with image_id, category_id, bbox and score")]
pub struct Fields {
    pub image_id: Option<Id>,
    pub file_name: Option<String>,
    pub category_id: Option<Id>,
    pub category_name: Option<String>,
    pub bbox: Option<FourOrNone>,
    /// The same in shares of the image, under COCO Camera Traps' name for that. `bbox` comes first.
    pub bbox_relative: Option<[Number; 4]>,
    segmentation: Option<IgnoredAny>,
    #[serde(deserialize_with = "required")]
    score: f64,
    #[serde(alias = "scores", alias = "cls_prob", alias = "probs")]
    class_scores: Option<Vec<Number>>,
    #[serde(alias = "class_logits")]
    logits: Option<Vec<Number>>,
    sigma: Rare<[Number; 4]>,
    /// Where `filter` moves a detector's own `sigma` to.
    detector_sigma: Rare<[Number; 4]>,
    #[serde(alias = "std", alias = "bbox_sigma")]
    bbox_std: Rare<[Number; 4]>,
    bbox_var: Rare<[Number; 4]>,
    bbox_covar: Rare<[[Number; 4]; 4]>,
    /// Marks a row that Leeway has judged, whose `sigma` is then not the detector's.
    #[serde(default, deserialize_with = "is_there")]
    risk: bool,
    pub leeway: Rare<Provenance>,
}

/// A field that few files have. It is boxed, since every row is moved a few times while it is read.
type Rare<T> = Option<Box<T>>;

/// A share of the image is under this, even for a box that reaches out of it.
const MAX_SHARE: f32 = 3.0;

fn required<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Number::deserialize(deserializer).map(|number| number.0)
}

/// True also for `null`, which is the risk of a class that the labels didn't judge.
fn is_there<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    IgnoredAny::deserialize(deserializer).map(|_| true)
}

impl Fields {
    /// A row that still lacks its box.
    pub fn new(file: String, category: Id, score: Number) -> Self {
        Self { file_name: Some(file), category_id: Some(category), score: score.0, ..Self::default() }
    }

    /// Whether its box is in shares of the image.
    pub fn is_in_shares(&self) -> bool {
        self.bbox.is_none() && self.bbox_relative.is_some()
    }

    fn bbox(&self) -> Result<BBox, RowFault> {
        let bbox = match self.bbox.as_ref().map_or(self.bbox_relative, |four| four.0) {
            Some(numbers) => coco::bbox(numbers).ok_or(RowFault::BoxNotFinite)?,
            None if self.segmentation.is_some() => return Err(RowFault::OnlyAMask),
            None => return Err(RowFault::NotAResult { reason: "missing field `bbox`".into() }),
        };
        let is_too_large = self.is_in_shares() && bbox.0.iter().any(|edge| edge.abs() > MAX_SHARE);
        if is_too_large { Err(RowFault::BoxNotInShares) } else { Ok(bbox) }
    }

    /// Its score is as the row has it, and may still be a logit.
    pub fn candidate(&self) -> Result<Candidate, RowFault> {
        let bbox = self.bbox()?;
        let score = self.score as f32;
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
        let [detector_sigma, sigma, bbox_std, bbox_var] =
            [&self.detector_sigma, &self.sigma, &self.bbox_std, &self.bbox_var].map(|four| four.as_deref().copied());
        let own = detector_sigma.or(sigma.filter(|_| !self.risk));
        let diagonal = self.bbox_covar.as_ref().map(|rows| std::array::from_fn(|row| rows[row][row]));
        let of_bbox = (bbox_std.map(|four| four.map(|number| number.0)))
            .or(bbox_var.or(diagonal).map(|four| four.map(|number| number.0.sqrt())));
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
