//! Held-out detections with their risks and verdicts.

use serde::{Deserialize, Serialize};

use super::{BudgetError, Gate, GateRequest};
use crate::matching::{LooseLevels, MatchResult};

/// Risks lie strictly between these, so the first keeps nothing and the second keeps everything.
pub(crate) const KEEP_NONE: f32 = 0.0;
pub(crate) const KEEP_ALL: f32 = 1.0;

/// One held-out detection. It is stored as `[image, class, risk, correct, ignored]`, and then its loose levels if any is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// The same under IoU 0.5, where the evidence [has those levels](Evidence::has_loose_levels).
    pub loose: LooseLevels,
}

#[derive(Serialize, Deserialize)]
struct StoredRow(u32, u32, f32, u16, u16, #[serde(default, skip_serializing_if = "is_zero")] u16);

fn is_zero(bits: &u16) -> bool {
    *bits == 0
}

impl From<StoredRow> for HeldOutBox {
    fn from(StoredRow(image, class, risk, correct, ignored, loose): StoredRow) -> Self {
        let [low, high] = loose.to_le_bytes();
        Self { image, class, risk, correct, ignored, loose: LooseLevels { correct: low, ignored: high } }
    }
}

impl From<HeldOutBox> for StoredRow {
    fn from(HeldOutBox { image, class, risk, correct, ignored, loose }: HeldOutBox) -> Self {
        Self(image, class, risk, correct, ignored, u16::from_le_bytes([loose.correct, loose.ignored]))
    }
}

impl HeldOutBox {
    /// Whether it is correct at this level; `None` if it is ignored there.
    pub fn is_correct(&self, level: isize) -> Option<bool> {
        self.verdict().is_correct(level)
    }

    pub(crate) fn verdict(&self) -> MatchResult {
        MatchResult { correct: self.correct, ignored: self.ignored, loose: self.loose, truth: None }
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
    /// How many true objects each image holds.
    pub objects_by_image: Vec<usize>,
    /// Each of those objects' class, image by image. A version 2 profile lacks it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub object_classes: Vec<usize>,
    /// Whether the boxes were also judged under IoU 0.5. A version 2 profile's weren't.
    #[serde(default)]
    pub has_loose_levels: bool,
    /// Each image's group of dependent images; empty if every image stands alone.
    pub groups: Vec<usize>,
}

/// What a gate does to labelled detections, averaged over its IoU levels. A share of nothing is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// The share of the images with an object that have a kept box.
    pub image_recall: Option<f64>,
}

impl Evidence {
    /// The gate that meets `request`, or the best budget that these images can back.
    pub fn gate(&self, request: &GateRequest) -> Result<Gate, BudgetError> {
        let (threshold, per_class) = self.thresholds(self.rows.iter().copied(), request)?;
        let GateRequest { budget, iou, .. } = *request;
        let held_out = GateOutcome::default();
        let gate = Gate { budget, iou, signal: "risk".into(), threshold, per_class, keep_unjudged: false, held_out };
        Ok(Gate { held_out: self.outcome(&gate), ..gate })
    }

    /// Whether a stored one's parts agree in size.
    pub fn is_whole(&self) -> bool {
        self.rows.iter().all(|row| (row.image as usize) < self.images && (row.class as usize) < self.classes.len())
            && [0, self.rows.len()].contains(&self.scores.len())
            && [self.objects_by_image.len(), self.groups.len()].iter().all(|count| [0, self.images].contains(count))
            && self.groups.iter().all(|&group| group < self.images)
            && (self.object_classes.is_empty() || self.has_object_classes())
    }

    /// The same with the rows and the objects of only some images.
    pub fn of_images(&self, is_in: impl Fn(usize) -> bool) -> Self {
        let (rows, scores) = self.rows.iter().zip(&self.scores).filter(|(row, _)| is_in(row.image as usize)).unzip();
        let counts = self.objects_by_image.iter().enumerate();
        let objects_by_image: Vec<usize> = counts.map(|(image, &count)| if is_in(image) { count } else { 0 }).collect();
        Self {
            rows,
            scores,
            classes: self.classes.clone(),
            unjudged: self.unjudged.clone(),
            groups: self.groups.clone(),
            objects: objects_by_image.iter().sum(),
            objects_by_image,
            object_classes: self
                .labelled_objects()
                .filter(|&(image, _)| is_in(image))
                .map(|(_, class)| class)
                .collect(),
            ..*self
        }
    }

    /// The cluster of dependent boxes that a row is in.
    pub(crate) fn group(&self, row: &HeldOutBox) -> usize {
        self.group_of_image(row.image as usize)
    }

    /// The group of dependent images that this one is in.
    pub fn group_of_image(&self, image: usize) -> usize {
        self.groups.get(image).copied().unwrap_or(image)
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
        GateOutcome { correct_kept, false_removed, precision, recall, image_recall: self.image_recall(gate) }
    }
}
