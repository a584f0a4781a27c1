//! Checks that results are of the kind that a profile was fitted on.

use leeway_gate::profile::Profile;

use super::file::Results;
use super::vocabulary::Vocabulary;
use crate::error::{BoxFormat, ResultsError};
use crate::labels::coco::reads_as_corners;
use crate::notes::InputNote;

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
            ids: kind.category_ids.iter().cloned().collect(),
        })
    }
}
