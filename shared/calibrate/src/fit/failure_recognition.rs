//! Fits the failure-recognition paper's method: first each signal's scalings, then the weights of their sum.

use leeway_gate::Budget;
use leeway_gate::failure_recognition::{CalibratedSignals, FailureRecognition, Observed, Signals, SumOptions};
use leeway_gate::matching::MatchResult;

use super::{scaling, sum};

/// A class needs this many correct boxes, and as many false ones, for weights of its own.
const MIN_FOR_WEIGHTS: usize = 50;

/// A row is a box, its verdict, and whether the object that it lies on has its class.
pub fn fit(rows: &[(Observed<'_>, MatchResult, bool)], options: SumOptions, budget: Budget) -> FailureRecognition {
    let errors = |deviations_px: fn(Observed<'_>) -> Option<[f32; 4]>| {
        let edges = rows.iter().filter_map(|&(observed, verdict, _)| {
            let deviations = deviations_px(observed)?;
            let truth = verdict.truth?;
            let candidate = observed.candidate;
            Some(std::array::from_fn::<_, 4, _>(|edge| {
                (candidate.class, [deviations[edge], (candidate.bbox.0[edge] - truth.0[edge]).abs()])
            }))
        });
        scaling::of_deviations(edges.collect::<Vec<_>>().as_flattened())
    };
    let judged = rows.iter().filter(|row| row.1.is_correct(0).is_some());
    let classes: Vec<_> =
        judged.map(|&(Observed { candidate, .. }, _, is_right)| (candidate.class, (candidate, is_right))).collect();
    let signals = CalibratedSignals {
        options,
        classes: scaling::of_classes(&classes),
        aleatoric: errors(|observed| Some(observed.aleatoric_px())),
        epistemic: errors(|observed| Some(observed.candidate.epistemic?.box_px)),
    };
    let sums: Vec<_> = rows
        .iter()
        .map(|&(observed, verdict, _)| (observed.candidate.class, (signals.of(observed), verdict)))
        .collect();
    let is_enough = |own: &[(Signals, MatchResult)]| {
        [true, false]
            .iter()
            .all(|&kind| own.iter().filter(|row| row.1.is_correct(0) == Some(kind)).count() >= MIN_FOR_WEIGHTS)
    };
    FailureRecognition { weights: scaling::by_class(&sums, is_enough, |own| sum::fit(own, budget)), signals }
}
