//! Notices a stream that never scores as low as the labelled images did, as when the detector runs with a higher cut.

use leeway_core::message::{Explain, Skin};
use leeway_core::order;
use leeway_core::statistics::quantile;
use serde::{Deserialize, Serialize};

use crate::budget::Evidence;
use crate::profile::score_cut::{MIN_BOXES_LOST, chance_of_no_lower};

/// Far under a batch's limit, since the test is made again at every scene.
const MAX_CHANCE: f64 = 1e-6;

/// The stream's lowest score, beside the labelled images'.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Floor {
    /// Each labelled image's lowest score, rising.
    labelled: Vec<f32>,
    /// A cut up to here is the calibration's own, near enough.
    max_harmless: f32,
    lowest: f32,
}

/// A stream's lowest score, which is too high for chance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SuspectedCut {
    /// The stream's lowest score.
    pub lowest: f32,
    /// The calibration's.
    pub floor: f32,
    /// The share of the labelled images with a box that have a lower one than the stream.
    pub images_lower: f64,
}

impl Floor {
    pub fn new(evidence: &Evidence) -> Self {
        let judged =
            || evidence.rows.iter().zip(&evidence.scores).filter(|(row, _)| evidence.judges(row.class as usize));
        let mut labelled = vec![f32::INFINITY; evidence.images];
        for (row, &score) in judged() {
            labelled[row.image as usize] = score.min(labelled[row.image as usize]);
        }
        labelled.retain(|score| score.is_finite());
        labelled.sort_by_cached_key(|&score| order::rising(score));
        let max_harmless = quantile(judged().map(|(_, &score)| score).collect(), MIN_BOXES_LOST).unwrap_or(1.0);
        Self { labelled, max_harmless, lowest: 1.0 }
    }

    pub fn observe(&mut self, score: f32) {
        self.lowest = self.lowest.min(score);
    }

    pub fn suspected_cut(&self, scenes: u64, own_score: impl Fn(f32) -> f32) -> Option<SuspectedCut> {
        let lower = self.labelled.partition_point(|&score| score < self.lowest);
        let images = self.labelled.len();
        let is_cut = self.lowest > self.max_harmless && chance_of_no_lower(lower, images, scenes as f64) <= MAX_CHANCE;
        is_cut.then(|| SuspectedCut {
            lowest: own_score(self.lowest),
            floor: own_score(self.labelled[0]),
            images_lower: lower as f64 / images as f64,
        })
    }
}

impl Explain for SuspectedCut {
    fn code(&self) -> &'static str {
        "score_cut_suspected"
    }

    fn sentence(&self, skin: Skin) -> String {
        let Self { lowest, floor, images_lower } = self;
        let other_way = match skin {
            Skin::Python => format!("give the gate its cut as {}", skin.option("score-cut")),
            _ => "calibrate on results with this one".into(),
        };
        format!(
            "Drift: no box so far scores under {lowest:.3}, where {:.0}% of the labelled images have one, so the budget's \
             guarantee has lapsed. If the detector now has a higher score cut, put it back to the calibration's, about \
             {floor:.3}, or {other_way}.",
            100.0 * images_lower
        )
    }
}
