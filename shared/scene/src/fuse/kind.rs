//! What two estimates of one part say together of its kind.

use crate::{Kind, KindProbabilities, KindSource, Part};

/// The correlation between the errors that two looks make of one front's kind. They see the same shape and handle, so
/// any number of them count as at most 1.25 independent ones.
const SHARED_BY_LOOKS: f64 = 0.8;
/// No look rules a kind out more firmly than this.
const MIN_PROBABILITY: f64 = 1e-3;

/// The kind with the better grounds, and the probabilities that go with it. Two looks that differ on equal grounds
/// settle nothing, and neither do two guesses that agree.
pub(super) fn settled(
    earlier: &Part,
    newer: &Part,
    have_common_look: bool,
) -> (Kind, KindSource, Option<KindProbabilities>) {
    use KindSource::{Ambiguous, Given, Inferred};
    let (kind, source) = match (earlier.kind_source, newer.kind_source) {
        (Given, Inferred | Ambiguous) | (Inferred, Ambiguous) => (earlier.kind, earlier.kind_source),
        (Inferred, Inferred) | (Given, Given) if earlier.kind != newer.kind => (newer.kind, Ambiguous),
        _ => (newer.kind, newer.kind_source),
    };
    // A kind that was given, or settled with no probabilities, can't be weighed against them.
    let is_weighable = |part: &Part| match part.kind_source {
        Given => false,
        Inferred => part.kind_probabilities.is_some(),
        Ambiguous => true,
    };
    let [sure, vague] = if earlier.kind_source == Inferred { [earlier, newer] } else { [newer, earlier] };
    // A look that settles the kind has seen what a vaguer one missed, unless that one held the kind unlikely.
    if source == Inferred && vague.likely_kinds().iter().any(|&(likely, _)| likely == kind) {
        return (kind, source, sure.kind_probabilities);
    }
    let is_contradicted = vague.kind_source == Ambiguous && vague.kind_probabilities.is_some();
    let looks = [earlier, newer].map(|part| part.looks.len().max(1) as f64);
    let probabilities = match (earlier.kind_probabilities, newer.kind_probabilities) {
        _ if !is_weighable(earlier) || !is_weighable(newer) => None,
        (Some(before), Some(after)) if !have_common_look => Some(pooled([before, after], looks)),
        (Some(before), Some(_)) if looks[0] > looks[1] => Some(before),
        (before, after) => after.or(before),
    };
    match probabilities.map(KindProbabilities::likeliest) {
        Some(likeliest) if likeliest != kind || is_contradicted => (likeliest, Ambiguous, probabilities),
        _ => (kind, source, probabilities),
    }
}

/// A logarithmic opinion pool, whose exponents sum to the effective number of looks.
fn pooled(opinions: [KindProbabilities; 2], looks: [f64; 2]) -> KindProbabilities {
    let design_effect = |looks: f64| 1.0 + (looks - 1.0) * SHARED_BY_LOOKS;
    let exponents = looks.map(|own| design_effect(own) / design_effect(looks[0] + looks[1]));
    let factor = |kind: Kind, which: usize| opinions[which].of(kind).max(MIN_PROBABILITY).powf(exponents[which]);
    KindProbabilities::from_weights(Kind::ALL.map(|kind| factor(kind, 0) * factor(kind, 1)))
}
