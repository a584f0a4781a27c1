//! Scores that are logits, as some detectors save them.

use leeway_core::probability::{entropy_bits, sigmoid};
use leeway_gate::profile::results_kind::ResultsKind;

use super::file::Results;
use crate::error::ResultsError;
use crate::notes::InputNote;

/// So many rows that all score from 0 to 1 aren't logits, if most of the profile's lay outside that range.
const MIN_ROWS_TO_TELL: usize = 50;
/// Scores of which none is over 1 are logits if at least one in so many of their distinct values is negative.
const MIN_NEGATIVE_ONE_IN: usize = 10;

impl Results {
    /// Turns the scores into probabilities, and says whether they were logits.
    pub(super) fn read_scores(&mut self) -> Result<bool, ResultsError> {
        let Some(place) = self.rows.iter().position(|row| row.candidate.score < 0.0) else {
            return self.check_scores().map(|()| false);
        };
        if !self.spread_like_logits() {
            let row = &self.rows[place];
            let image = self.images[row.image].name();
            return Err(ResultsError::StrayNegativeScore { row: place + 1, image, score: row.candidate.score });
        }
        self.take_sigmoid();
        self.notes.push(InputNote::ScoresAreLogits);
        Ok(true)
    }

    /// Whether the negative scores are more than a placeholder such as -1, which is one value however often it stands.
    fn spread_like_logits(&self) -> bool {
        let mut distinct: Vec<f32> = self.rows.iter().map(|row| row.candidate.score).collect();
        distinct.sort_unstable_by(f32::total_cmp);
        distinct.dedup();
        let negative = distinct.partition_point(|&score| score < 0.0);
        distinct.last().is_some_and(|&max| max > 1.0)
            || (negative > 1 && MIN_NEGATIVE_ONE_IN * negative >= distinct.len())
    }

    /// The same for a later file, which is read as the profile's was. `fitted` has the probabilities of that one.
    pub(super) fn read_scores_as(&mut self, kind: &ResultsKind, fitted: &[f32]) -> Result<(), ResultsError> {
        if kind.logits {
            let from_0_to_1 = fitted.iter().filter(|score| (sigmoid(0.0)..=sigmoid(1.0)).contains(score)).count();
            if self.rows.len() >= MIN_ROWS_TO_TELL && 2 * from_0_to_1 < fitted.len() && self.check_scores().is_ok() {
                return Err(ResultsError::NoLongerLogits);
            }
            self.take_sigmoid();
        }
        self.check_scores()
    }

    fn take_sigmoid(&mut self) {
        for item in self.rows.iter_mut().map(|row| &mut row.candidate) {
            item.score = sigmoid(item.score);
            if item.probabilities.is_empty() {
                item.entropy = entropy_bits(&[item.score, 1.0 - item.score]);
            }
        }
    }

    fn check_scores(&self) -> Result<(), ResultsError> {
        let outside = self.rows.iter().enumerate().find(|(_, row)| !(0.0..=1.0).contains(&row.candidate.score));
        outside.map_or(Ok(()), |(place, row)| {
            let image = self.images[row.image].name();
            let score = row.candidate.score;
            Err(if score < 0.0 {
                ResultsError::NegativeScore { row: place + 1, image, score }
            } else {
                ResultsError::ScoreOverOne { row: place + 1, image, score }
            })
        })
    }
}
