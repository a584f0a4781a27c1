//! A gate for a detector's own loop. [`StreamGate::judge`] takes one frame's arrays, and gives the verdicts that
//! [`filter`](crate::results::filter()) would. The checks that need many rows run across the frames.

mod classes;
mod error;

use std::collections::BTreeMap;
use std::sync::Arc;

use leeway_gate::boxes::JudgedBox;
use leeway_gate::candidate::Candidate;
use leeway_gate::profile::Profile;
use leeway_gate::profile::score_cut::{Adapted, CutEffect};
use leeway_gate::watch::{DriftWatch, SeenBox};
use leeway_gate::{Gate, GateWarning, Warning};
use serde::{Deserialize, Serialize};

use self::classes::Classes;
pub use self::error::StreamError;
use crate::id_shift::shifted_ids;
use crate::labels::{MAX_IN_AN_IMAGE, are_shares};
use crate::results::FilterWarning;

/// Ids past so many distinct ones aren't counted, which bounds the memory.
const MAX_COUNTED_IDS: usize = 5_000;

/// All the boxes of one image, as [`Profile::gate_boxes`] takes them.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// Left, top, right and bottom, in pixels.
    pub corners: &'a [[f32; 4]],
    /// On the scale of the fitted results.
    pub scores: &'a [f32],
    /// Numbered as in the fitted results, unless they are named.
    pub class_ids: &'a [i64],
    /// The names that the detector has for its ids, if any. They count for more than the ids.
    pub class_names: &'a BTreeMap<i64, String>,
}

/// What a gate says of one frame.
#[derive(Clone, Debug)]
pub struct JudgedFrame {
    /// In the arrays' order, with `None` for a class that the profile's labels lack.
    pub boxes: Vec<Option<JudgedBox>>,
    /// About this frame's boxes, and about the stream as it now stands.
    pub warnings: Vec<FilterWarning>,
}

/// What a gate has gathered from the frames so far. No verdict depends on it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct History {
    /// The running check for drift.
    pub watch: DriftWatch,
    /// Of the frames that went by their ids alone.
    boxes_by_id: BTreeMap<i64, usize>,
}

impl History {
    /// Of no frames.
    pub fn new(profile: &Profile) -> Self {
        Self { watch: DriftWatch::new(&profile.evidence), boxes_by_id: BTreeMap::new() }
    }
}

/// A profile of a results file with its gate.
pub struct StreamGate {
    /// After a score cut it holds only the evidence above the cut.
    pub profile: Arc<Profile>,
    /// The threshold, and what it was made for.
    pub gate: Gate,
    /// What a user should know before the first frame.
    pub warnings: Vec<Warning>,
    /// What it has gathered.
    pub history: History,
    classes: Classes,
}

impl StreamGate {
    /// `score_cut` is the detector's, if it is higher than the calibration's. The gate is then set anew for it.
    pub fn new(profile: &Arc<Profile>, gate: Gate, score_cut: Option<f32>) -> Result<Self, StreamError> {
        let kind = profile.kind_for_arrays()?;
        let probability = |score| kind.probability(score).ok_or(StreamError::BadScoreCut { score });
        let Adapted { profile: adapted, gate, cut } =
            profile.after_cut(&gate, score_cut.map(probability).transpose()?.unwrap_or(0.0));
        if let Some(cut) = cut.as_ref().filter(|cut| matches!(cut.effect, CutEffect::Unbacked(_))) {
            return Err(StreamError::UnbackedAfterCut(Box::new(cut.clone())));
        }
        let classes = Classes::new(&profile.evidence.classes, kind);
        let profile = if cut.is_some() { Arc::new(adapted.into_owned()) } else { profile.clone() };
        let is_by_cut = |warning: &GateWarning| cut.is_some() && matches!(warning, GateWarning::KeepsAll(_));
        let too_few = gate.warning().filter(|warning| !is_by_cut(warning)).map(Warning::from);
        let warnings = cut.map(Warning::from).into_iter().chain(too_few).collect();
        Ok(Self { history: History::new(&profile), profile, gate, warnings, classes })
    }

    /// Judges the next frame.
    pub fn judge(&mut self, frame: Frame<'_>) -> Result<JudgedFrame, StreamError> {
        if frame.corners.len() > MAX_IN_AN_IMAGE {
            return Err(StreamError::TooManyBoxes { boxes: frame.corners.len(), max: MAX_IN_AN_IMAGE });
        }
        let named = self.classes.named(frame.class_names);
        let boxes = self.profile.sorted_boxes(frame.corners, frame.scores, frame.class_ids, |id| named.class_of(id))?;
        let is_real = |item: &&Candidate| self.profile.covers(item.score) && item.bbox.area() > 0.0;
        if are_shares(boxes.items.iter().filter(is_real).map(|item| item.bbox)) {
            return Err(StreamError::NormalisedBoxes);
        }
        if named.goes_by_ids() {
            self.check_ids(frame.class_ids)?;
        }
        let answers = self.profile.judge(&self.gate, boxes.items.clone());
        self.history.watch.observe(&SeenBox::among(&boxes.items, &answers));
        let warnings = self.warnings_of(&answers);
        Ok(JudgedFrame { boxes: boxes.in_given_order(answers), warnings })
    }

    fn check_ids(&mut self, class_ids: &[i64]) -> Result<(), StreamError> {
        let counts = &mut self.history.boxes_by_id;
        for id in class_ids {
            if counts.len() < MAX_COUNTED_IDS || counts.contains_key(id) {
                *counts.entry(*id).or_default() += 1;
            }
        }
        let all = counts.values().sum();
        let counts: Vec<(i64, usize)> = counts.iter().map(|(&id, &boxes)| (id, boxes)).collect();
        let shifted = shifted_ids(&counts, all, |id| self.classes.of_id(id).is_some());
        shifted.map_or(Ok(()), |(shift, outside)| Err(StreamError::IdsShifted { outside, all, shift }))
    }

    fn warnings_of(&self, answers: &[Option<JudgedBox>]) -> Vec<FilterWarning> {
        let rows = answers.iter().flatten().filter(|answer| answer.is_below_floor).count();
        let floor = || self.profile.own_score(self.profile.score_floor);
        let below_floor = (rows > 0).then(|| FilterWarning::BelowFloor { rows, floor: floor() });
        let unjudged = self.gate.unjudged(answers.iter().filter(|answer| answer.is_none()).count()).map(Warning::from);
        let of_gate = unjudged.into_iter().chain(self.history.watch.warnings(&self.profile));
        below_floor.into_iter().chain(of_gate.map(FilterWarning::Gate)).collect()
    }
}
