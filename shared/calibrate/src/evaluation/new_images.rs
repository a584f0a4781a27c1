//! Evaluates a finished profile on other labelled images.

use leeway_core::runner::Runner;
use leeway_gate::profile::Profile;
use leeway_gate::profile::score_cut::Adapted;
use leeway_gate::{BudgetError, GateRequest};

use super::measure::{Measures, Verdicts};
use super::results::Evaluation;
use super::table::MethodTable;
use crate::corpus::Corpus;
use crate::predictions::{Fits, PredictionRow, PredictionTable, PreparedCorpus};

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
    let judge = |row: &PredictionRow<'_>| {
        let assessment = profile.scaling.assess(row.estimate, row.log_odds(profile.method));
        let label = predictions.label(row);
        let is_kept_by_score = by_score.as_ref().is_some_and(|threshold| threshold.keeps(label, row.candidate.score));
        (assessment, gate.keeps(label, assessment.risk), is_kept_by_score)
    };
    let blocks = predictions.in_blocks(&runner.inner(), |rows| Vec::from_iter(rows.iter().map(judge)));
    let (assessments, kept, kept_by_score) = blocks.into_iter().flatten().collect();
    let kept_by_score = by_score.is_some().then_some(kept_by_score);
    let verdicts = Verdicts { kept, kept_by_score, thresholds_held_out: true, assessments, gate, by_score };

    let fitted_on =
        corpus.examples.iter().filter(|example| profile.fitted_on.binary_search(&example.origin.fingerprint).is_ok());
    let methods = MethodTable::new(&predictions, request, runner);
    let evaluation =
        Evaluation::measure(&predictions, methods, &profile, verdicts, measures, Some(fitted_on.count()), runner);
    Ok(Evaluation { score_cut: cut, ..evaluation })
}
