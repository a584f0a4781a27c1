//! Evaluates a finished profile on other labelled images.

use leeway_core::runner::Runner;
use leeway_gate::profile::score_cut::Adapted;
use leeway_gate::profile::{Assessment, Profile};
use leeway_gate::{BudgetError, GateRequest};

use super::measure::{Measures, Verdicts};
use super::results::Evaluation;
use super::table::MethodTable;
use crate::corpus::Corpus;
use crate::predictions::{Fits, PredictionTable, PreparedCorpus};

/// What a profile, with the gate that meets `request`, does on other labelled images.
pub fn evaluate(
    corpus: &Corpus,
    profile: &Profile,
    request: &GateRequest,
    measures: Measures,
    runner: &impl Runner,
) -> Result<Evaluation, BudgetError> {
    measures.check(profile.results.as_ref())?;
    let corpus = &*corpus.within(&profile.evidence);
    let gates = || {
        let images = corpus.examples.iter().map(|example| example.found.items.iter());
        let adapted = profile.adapted(&profile.evidence.gate(request)?, images);
        // After a cut the gate is itself a threshold on the score, so no other is offered.
        let by_score = profile.evidence.score_threshold(request).ok().filter(|_| adapted.cut.is_none());
        Ok::<_, BudgetError>((adapted, by_score))
    };
    let (gates, prepared) = runner.both("thresholds", gates, || PreparedCorpus::new(corpus, profile.center_class()));
    let (Adapted { profile, gate, cut }, by_score) = gates?;

    let estimators = std::slice::from_ref(&profile.estimator).into();
    let fits = Fits { estimators, of_image: vec![0; corpus.examples.len()] };
    let predictions = PredictionTable::new(prepared, fits, runner);
    let assessments: Vec<Assessment> =
        predictions.rows().map(|row| profile.scaling.assess(row.estimate, row.log_odds(profile.method))).collect();
    let kept = predictions.rows().zip(&assessments).map(|(row, own)| gate.keeps(predictions.label(&row), own.risk));
    let kept_by_score = by_score.as_ref().map(|threshold| {
        predictions.rows().map(|row| threshold.keeps(predictions.label(&row), row.candidate.score)).collect()
    });
    let verdicts =
        Verdicts { kept: kept.collect(), kept_by_score, thresholds_held_out: true, assessments, gate, by_score };

    let fitted_on =
        corpus.examples.iter().filter(|example| profile.fitted_on.binary_search(&example.origin.fingerprint).is_ok());
    let methods = MethodTable::new(&predictions, request, runner);
    let evaluation =
        Evaluation::measure(&predictions, methods, &profile, verdicts, measures, Some(fitted_on.count()), runner);
    Ok(Evaluation { score_cut: cut, ..evaluation })
}
