//! Checks that results are of the kind that a profile was fitted on.

use std::collections::BTreeMap;

use leeway_core::json_scalar::Id;
use leeway_gate::class_names::COCO_CLASSES;
use leeway_gate::profile::Profile;

use super::file::Results;
use super::vocabulary::Vocabulary;
use crate::error::{BoxFormat, ResultsError};
use crate::labels::coco::reads_as_corners;
use crate::notes::InputNote;
use crate::numbering::Numbering;

impl Results {
    /// Leaves the rows with just the signals that the profile was fitted on, and gives its classes. The category ids are
    /// left for the caller to check, since it may renumber them.
    pub(super) fn conform(&mut self, profile: &Profile) -> Result<Vocabulary, ResultsError> {
        let Some(kind) = &profile.results else {
            return Err(ResultsError::ProfileOfAModel { model: profile.model.name.clone() });
        };
        self.sources.check_model(kind.model.as_ref())?;
        self.read_scores_as(kind, &profile.evidence.scores)?;
        if !self.rows.is_empty() {
            if kind.class_scores > 0 && kind.class_scores != self.class_scores {
                return Err(ResultsError::NoClassScores { expected: kind.class_scores });
            }
            if kind.deviations && !self.deviations {
                return Err(ResultsError::NoDeviations);
            }
        }
        if !kind.large_boxes && self.rows.iter().all(|row| reads_as_corners(row.candidate.bbox)) {
            // A few boxes may all pass for corners by chance.
            match self.rows.len() {
                ..10 => {}
                10..50 => self.notes.push(InputNote::BoxesMayBeCorners),
                50.. => return Err(ResultsError::ResultsBoxFormat { found: BoxFormat::Corners }),
            }
        }
        self.keep_only(kind.class_scores, kind.deviations);
        Ok(Vocabulary {
            has_names: kind.has_names,
            classes: profile.evidence.classes.clone(),
            ids: if self.ultralytics_numbering() == Some(Numbering::From0) {
                from_0(&kind.category_ids)
            } else {
                kind.category_ids.iter().cloned().collect()
            },
        })
    }
}

/// A profile's ids as `save_txt` gives them, if it was fitted on those of `predictions.json`: from 1, or COCO's own.
fn from_0(ids: &[(Id, usize)]) -> BTreeMap<Id, usize> {
    let own = || ids.iter().map(|(id, _)| id.clone());
    let is_shifted = own().eq((1..).map(Id::Whole).take(ids.len()))
        || own().eq(COCO_CLASSES.iter().map(|&(id, _)| Id::Whole(id as i64)));
    ids.iter()
        .zip(0..)
        .map(|((id, class), place)| (if is_shifted { Id::Whole(place) } else { id.clone() }, *class))
        .collect()
}
