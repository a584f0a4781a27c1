//! Held-out detections with their risks and verdicts.

use serde::{Deserialize, Serialize};

use super::{BudgetError, Gate, GateRequest};
use crate::matching::MatchResult;

/// Risks lie strictly between these, so the first keeps nothing and the second keeps everything.
pub(crate) const KEEP_NONE: f32 = 0.0;
pub(crate) const KEEP_ALL: f32 = 1.0;

/// One held-out detection. It is stored as `[image, class, risk, correct, ignored]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredRow", into = "StoredRow")]
pub struct HeldOutBox {
    /// Which image it is in, from 0.
    pub image: u32,
    /// Its place in [`Evidence::classes`].
    pub class: u32,
    /// From a fit that didn't see its image.
    pub risk: f32,
    /// Bit `i` is set if it is correct at IoU `0.5 + 0.05 i`.
    pub correct: u16,
    /// Bit `i` is set if it lies on a region to ignore at that level.
    pub ignored: u16,
}

type StoredRow = (u32, u32, f32, u16, u16);

impl From<StoredRow> for HeldOutBox {
    fn from((image, class, risk, correct, ignored): StoredRow) -> Self {
        Self { image, class, risk, correct, ignored }
    }
}

impl From<HeldOutBox> for StoredRow {
    fn from(row: HeldOutBox) -> Self {
        (row.image, row.class, row.risk, row.correct, row.ignored)
    }
}

impl HeldOutBox {
    /// Whether it is correct at this level; `None` if it is ignored there.
    pub fn is_correct(&self, level: usize) -> Option<bool> {
        self.verdict().is_correct(level)
    }

    pub(crate) fn verdict(&self) -> MatchResult {
        MatchResult { correct: self.correct, ignored: self.ignored, truth: None }
    }
}

/// All that is needed to turn any budget into a threshold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// The detector's class names.
    pub classes: Vec<String>,
    /// The places among those of the classes that the labels lacked, in rising order. Where a stored profile
    /// lacks it, it is inferred from the rows.
    #[serde(default)]
    pub unjudged: Option<Vec<usize>>,
    /// How many images were labelled.
    pub images: usize,
    /// How many true objects they hold.
    pub objects: usize,
    /// Their detections, image by image.
    pub rows: Vec<HeldOutBox>,
    /// Each row's score. The page's copy leaves it empty.
    pub scores: Vec<f32>,
    /// How many true objects each image holds. The page's copy leaves it empty.
    pub objects_by_image: Vec<usize>,
    /// Each image's group of dependent images; empty if every image stands alone.
    pub groups: Vec<usize>,
}

/// What a gate does to labelled detections, averaged over its IoU levels. A share of nothing is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GateOutcome {
    /// The share of correct boxes that it keeps.
    pub correct_kept: Option<f64>,
    /// The share of false boxes that it removes.
    pub false_removed: Option<f64>,
    /// The share of kept boxes that are correct.
    pub precision: Option<f64>,
    /// The share of true objects that have a kept, correct box.
    pub recall: Option<f64>,
}

impl Evidence {
    /// The gate that meets `request`, or the best budget that these images can back.
    pub fn gate(&self, request: &GateRequest) -> Result<Gate, BudgetError> {
        let (threshold, per_class) = self.thresholds(self.rows.iter().copied(), request)?;
        let GateRequest { budget, iou, .. } = *request;
        let held_out = GateOutcome { correct_kept: None, false_removed: None, precision: None, recall: None };
        let gate = Gate { budget, iou, signal: "risk".into(), threshold, per_class, keep_unjudged: false, held_out };
        Ok(Gate { held_out: self.outcome(&gate), ..gate })
    }

    /// Whether a stored one's parts agree in size.
    pub fn is_whole(&self) -> bool {
        self.rows.iter().all(|row| (row.image as usize) < self.images && (row.class as usize) < self.classes.len())
            && [0, self.rows.len()].contains(&self.scores.len())
            && [self.objects_by_image.len(), self.groups.len()].iter().all(|count| [0, self.images].contains(count))
            && self.groups.iter().all(|&group| group < self.images)
    }

    /// The same with the rows of only some images.
    pub fn of_images(&self, is_in: impl Fn(usize) -> bool) -> Self {
        let (rows, scores) = self.rows.iter().zip(&self.scores).filter(|(row, _)| is_in(row.image as usize)).unzip();
        Self {
            rows,
            scores,
            classes: self.classes.clone(),
            unjudged: self.unjudged.clone(),
            groups: self.groups.clone(),
            objects_by_image: Vec::new(),
            ..*self
        }
    }

    /// The cluster of dependent boxes that a row is in.
    pub(crate) fn group(&self, row: &HeldOutBox) -> usize {
        self.groups.get(row.image as usize).copied().unwrap_or(row.image as usize)
    }

    /// What `gate` does to these detections.
    pub fn outcome(&self, gate: &Gate) -> GateOutcome {
        let iou = gate.iou;
        let mut sums = [Some(0.0); 4];
        for level in iou.indices() {
            let mut counts = [[0.0; 2]; 2];
            for row in &self.rows {
                if let Some(correct) = row.is_correct(level) {
                    let kept = gate.keeps(&self.classes[row.class as usize], row.risk);
                    counts[usize::from(correct)][usize::from(kept)] += 1.0;
                }
            }
            let [[false_removed, false_kept], [correct_removed, correct_kept]] = counts;
            let shares = [
                (correct_kept, correct_kept + correct_removed),
                (false_removed, false_removed + false_kept),
                (correct_kept, correct_kept + false_kept),
                (correct_kept, self.objects as f64),
            ];
            for (sum, (part, whole)) in sums.iter_mut().zip(shares) {
                *sum = sum.filter(|_| whole > 0.0).map(|sum| sum + part / whole / iou.indices().len() as f64);
            }
        }
        let [correct_kept, false_removed, precision, recall] = sums;
        GateOutcome { correct_kept, false_removed, precision, recall }
    }
}
