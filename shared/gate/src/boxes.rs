//! Gates one image's boxes with a profile that was fitted on a results file. [`Profile::gate_boxes`] takes plain arrays.

use leeway_core::bbox::BBox;
use leeway_core::order;

use crate::budget::Gate;
use crate::candidate::{Candidate, Candidates};
use crate::profile::Profile;
use crate::profile::results_kind::ResultsKind;

/// What a profile and its gate say of one box. Edges are in the order left, top, right, bottom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JudgedBox {
    /// The chance that it is false, averaged over IoU 0.50 to 0.75.
    pub risk: f32,
    /// Whether the gate keeps it.
    pub keep: bool,
    /// Each edge's deviation.
    pub sigma_px: [f32; 4],
    /// Each edge's half-width at [`INTERVAL_LEVEL`](crate::profile::INTERVAL_LEVEL).
    pub margin_px: [f32; 4],
    /// Whether it scores well under every box that the profile was fitted on. It is then rejected whatever its risk.
    pub is_below_floor: bool,
}

/// Why arrays of boxes can't be gated. An index counts from 0.
#[derive(Clone, Debug, PartialEq)]
pub enum BoxesError {
    /// The three arrays differ in length.
    UnequalLengths {
        /// How many boxes there are.
        corners: usize,
        /// How many scores.
        scores: usize,
        /// How many class ids.
        class_ids: usize,
    },
    /// The profile was fitted on a model, and reads that model's features.
    ProfileOfModel {
        /// The model's name.
        fitted: String,
    },
    /// The profile reads each class's score.
    NeedsClassScores,
    /// The profile reads the detector's own deviations.
    NeedsDeviations,
    /// A box has a negative size, or an edge that is not finite.
    BadCorners {
        /// Which box.
        index: usize,
    },
    /// A score is not finite, or lies outside 0 to 1 where the profile wasn't fitted on logits.
    BadScore {
        /// Which box.
        index: usize,
        /// Its score.
        score: f32,
    },
}

/// One image's boxes from arrays.
pub struct SortedBoxes {
    /// By falling score.
    pub items: Vec<Candidate>,
    /// Each one's place in the arrays.
    indices: Vec<usize>,
}

impl SortedBoxes {
    /// Puts the answers for [`Self::items`] into the arrays' order.
    pub fn in_given_order(&self, sorted: Vec<Option<JudgedBox>>) -> Vec<Option<JudgedBox>> {
        let mut answers = vec![None; self.indices.len()];
        self.indices.iter().zip(sorted).for_each(|(&index, answer)| answers[index] = answer);
        answers
    }
}

impl Profile {
    /// Judges all the boxes of one image, as `filter` judges a results file's rows.
    ///
    /// `corners` are `[left, top, right, bottom]` in pixels. `scores` and `class_ids` are the `score` and `category_id`
    /// of the results that the profile was fitted on, and `gate` is from its [`Evidence::gate`](crate::Evidence::gate).
    /// The answers are in the arrays' order, with `None` for a class that the profile's labels lacked.
    ///
    /// Run the detector with the calibration's score cut: one image can't show a higher cut or drift, as a file can.
    pub fn gate_boxes(
        &self,
        gate: &Gate,
        corners: &[[f32; 4]],
        scores: &[f32],
        class_ids: &[i64],
    ) -> Result<Vec<Option<JudgedBox>>, BoxesError> {
        let kind = self.kind_for_arrays()?;
        let boxes = self.sorted_boxes(corners, scores, class_ids, |id| kind.class_of(id))?;
        let answers = self.judge(gate, boxes.items.clone());
        Ok(boxes.in_given_order(answers))
    }

    /// Checks the arrays of [`Self::gate_boxes`], and orders them for [`Self::judge`]. `class_of` places an id among the
    /// profile's classes.
    pub fn sorted_boxes(
        &self,
        corners: &[[f32; 4]],
        scores: &[f32],
        class_ids: &[i64],
        class_of: impl Fn(i64) -> Option<usize>,
    ) -> Result<SortedBoxes, BoxesError> {
        let kind = self.kind_for_arrays()?;
        if corners.len() != scores.len() || corners.len() != class_ids.len() {
            let [corners, scores, class_ids] = [corners.len(), scores.len(), class_ids.len()];
            return Err(BoxesError::UnequalLengths { corners, scores, class_ids });
        }
        let mut boxes = Vec::with_capacity(corners.len());
        for (index, &id) in class_ids.iter().enumerate() {
            let bbox = BBox(corners[index]);
            if ![bbox.width(), bbox.height()].iter().all(|side| side.is_finite() && *side >= 0.0) {
                return Err(BoxesError::BadCorners { index });
            }
            let score = scores[index];
            let probability = kind.probability(score).ok_or(BoxesError::BadScore { index, score })?;
            // Signals compare a box with others of its class, so each unknown id gets a class of its own.
            let unknown = || self.evidence.classes.len() + class_ids.iter().take_while(|&&other| other != id).count();
            boxes.push((index, Candidate::from_score(class_of(id).unwrap_or_else(unknown), probability, bbox)));
        }
        boxes.sort_by_key(|(_, candidate)| order::falling(candidate.score));
        let (indices, items) = boxes.into_iter().unzip();
        Ok(SortedBoxes { items, indices })
    }

    /// Judges one image's boxes from a results file, which are by falling score. A box of a class that the profile's
    /// labels lacked gets `None`.
    pub fn judge(&self, gate: &Gate, items: Vec<Candidate>) -> Vec<Option<JudgedBox>> {
        let covered = items.partition_point(|item| self.covers(item.score));
        let image = Candidates { size: None, items };
        let mut assessments = self.assess(&image);
        if covered < assessments.len() {
            // No labelled image had boxes under the floor, so they must not sway the risks of the others.
            let above_floor = self.assess(&Candidates { size: None, items: image.items[..covered].to_vec() });
            assessments[..covered].copy_from_slice(&above_floor);
        }
        let judged = image.items.iter().zip(assessments).map(|(item, assessment)| {
            let is_below_floor = !self.covers(item.score);
            self.evidence.judges(item.class).then(|| JudgedBox {
                risk: assessment.risk,
                keep: !is_below_floor && gate.keeps(&self.evidence.classes[item.class], assessment.risk),
                sigma_px: assessment.sigma_px,
                margin_px: assessment.margin_px,
                is_below_floor,
            })
        });
        judged.collect()
    }

    /// What the profile records of its results, if it reads no more of a box than arrays hold.
    pub fn kind_for_arrays(&self) -> Result<&ResultsKind, BoxesError> {
        match &self.results {
            None => Err(BoxesError::ProfileOfModel { fitted: self.model.name.clone() }),
            Some(kind) if kind.class_scores > 0 => Err(BoxesError::NeedsClassScores),
            Some(kind) if kind.deviations => Err(BoxesError::NeedsDeviations),
            Some(kind) => Ok(kind),
        }
    }
}
