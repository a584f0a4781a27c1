//! The three metrics that the page shows large.

use leeway_calibrate::evaluation::Evaluation;
use leeway_report::numbers::{percent, share};

/// Each metric, and then what it is.
pub fn of(Evaluation { outcome, score_threshold, intervals, .. }: &Evaluation) -> Vec<String> {
    let by_score = score_threshold.as_ref().map(|by_score| {
        let [kept, removed] = [by_score.outcome.shares.correct_kept, by_score.outcome.shares.false_removed].map(share);
        format!(" A threshold on the score removes {removed} of them, and keeps {kept} of the correct ones.")
    });
    vec![
        share(outcome.shares.correct_kept),
        "of the correct boxes are kept.".into(),
        share(outcome.shares.false_removed),
        format!("of the false boxes are removed.{}", by_score.unwrap_or_default()),
        intervals.coverage.map_or("none".into(), percent),
        "of the true edges lie within their 90% error bars.".into(),
    ]
}
