//! FD@CD of a weighted sum at the paper's six levels, for a search that asks for it a hundred times.

use std::ops::Range;

use leeway_core::order;
use leeway_core::statistics::{mean, quantile_place};

use leeway_gate::IouLevels;
use leeway_gate::failure_recognition::{Signals, dot};
use leeway_gate::matching::MatchResult;

/// Boxes laid out so that no loop over them branches: a column for each signal, and equal verdicts side by side.
pub struct Objective {
    columns: [Vec<f32>; 4],
    /// Those that have a box to keep.
    levels: Vec<LevelRuns>,
    /// The runs of equal verdicts that are to be kept at some level.
    kept: Vec<Range<usize>>,
    uncertainties: Vec<f32>,
}

struct LevelRuns {
    /// The runs of the kind of box that sets the threshold, and those of the other kind.
    kept: Vec<Range<usize>>,
    others: Vec<Range<usize>>,
    /// The threshold is the least of so many greatest uncertainties among `kept`.
    tail: usize,
}

fn count(runs: &[Range<usize>]) -> usize {
    runs.iter().map(Range::len).sum()
}

impl Objective {
    /// For thresholds that keep `share` of the correct boxes, or of the false ones.
    pub fn new(mut rows: Vec<&(Signals, MatchResult)>, keeps_correct: bool, share: f64) -> Self {
        let bits: u16 = IouLevels::PAPER.indices().map(|level| 1 << level).sum();
        let kind = |verdict: MatchResult| i32::from(verdict.ignored & bits) << 16 | i32::from(verdict.correct & bits);
        rows.sort_by_cached_key(|row| kind(row.1));
        let runs = |is_wanted: &dyn Fn(MatchResult) -> bool| -> Vec<Range<usize>> {
            let all = rows.chunk_by(|a, b| kind(a.1) == kind(b.1)).scan(0, |end, run| {
                *end += run.len();
                Some(*end - run.len()..*end)
            });
            all.filter(|run| is_wanted(rows[run.start].1)).collect()
        };
        let level = |level: isize| {
            let [kept, others] =
                [keeps_correct, !keeps_correct].map(|kind| runs(&|verdict| verdict.is_correct(level) == Some(kind)));
            Some(LevelRuns { tail: count(&kept) - quantile_place(count(&kept), share)?, kept, others })
        };
        Self {
            columns: std::array::from_fn(|signal| rows.iter().map(|row| row.0[signal]).collect()),
            levels: IouLevels::PAPER.indices().filter_map(level).collect(),
            kept: runs(&|verdict| {
                IouLevels::PAPER.indices().any(|level| verdict.is_correct(level) == Some(keeps_correct))
            }),
            uncertainties: Vec::new(),
        }
    }

    /// The share of the other kind of box that is past the threshold, averaged over the levels that have both kinds.
    pub fn of(&mut self, weights: Signals) -> f64 {
        let thresholds = self.thresholds(weights);
        let levels = self.levels.iter().zip(thresholds).filter(|(level, _)| !level.others.is_empty());
        let removed = levels.map(|(level, threshold)| {
            let past = |run: &Range<usize>| {
                self.uncertainties[run.clone()]
                    .iter()
                    .map(|&uncertainty| u32::from(uncertainty > threshold))
                    .sum::<u32>()
            };
            f64::from(level.others.iter().map(past).sum::<u32>()) / count(&level.others) as f64
        });
        mean(removed).unwrap_or(0.0)
    }

    /// The threshold on the sum at each level that has a box to keep.
    pub fn thresholds(&mut self, weights: Signals) -> Vec<f32> {
        let [a, b, c, d] = &self.columns;
        self.uncertainties.clear();
        self.uncertainties.extend(a.iter().zip(b).zip(c).zip(d).map(|(((&a, &b), &c), &d)| dot(weights, [a, b, c, d])));
        // The levels share their runs, and none needs more of a run than the longest tail, which goes to its front.
        let mut keys: Vec<i32> = self.uncertainties.iter().map(|&uncertainty| order::falling(uncertainty)).collect();
        let longest = self.levels.iter().map(|level| level.tail).max().unwrap_or(0);
        for run in self.kept.iter().filter(|run| run.len() > longest) {
            keys[run.clone()].select_nth_unstable(longest);
        }
        let mut fronts = Vec::new();
        let threshold = |level: &LevelRuns| {
            fronts.clear();
            level
                .kept
                .iter()
                .for_each(|run| fronts.extend_from_slice(&keys[run.start..run.end.min(run.start + longest)]));
            order::value(!*fronts.select_nth_unstable(level.tail - 1).1)
        };
        self.levels.iter().map(threshold).collect()
    }
}

#[cfg(test)]
mod tests {
    use leeway_core::statistics::false_removed;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_is_the_mean_of_each_levels_false_removed(
            rows in prop::collection::vec(([0_u8..6, 0..6, 0..6, 0..6], 0_u16..1024, 0_u16..8), 0..200),
            weights in prop::array::uniform4(-1.0_f32..1.0),
            keeps_correct: bool,
            share in 0.0..=1.0,
        ) {
            let row = |(signals, correct, ignored): ([u8; 4], _, _)| {
                (signals.map(f32::from), MatchResult { correct, ignored, ..MatchResult::default() })
            };
            let rows: Vec<(Signals, MatchResult)> = rows.into_iter().map(row).collect();
            let at = |level: isize| {
                let judged = rows.iter().filter_map(|row| Some((dot(weights, row.0), row.1.is_correct(level)? == keeps_correct)));
                false_removed(&judged.collect::<Vec<_>>(), share)
            };
            let expected = mean(IouLevels::PAPER.indices().filter_map(at)).unwrap_or(0.0);
            prop_assert_eq!(Objective::new(rows.iter().collect(), keeps_correct, share).of(weights), expected);
        }
    }
}
