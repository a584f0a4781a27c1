//! Works out an [`Evaluation`] from each box's prediction and verdict.

use std::collections::BTreeMap;

use leeway_core::estimate::Estimate;
use leeway_core::runner::Runner;
use leeway_core::statistics::{average_precision, quantile};
use leeway_gate::bound::Proportion;
use leeway_gate::profile::results_kind::ResultsKind;
use leeway_gate::profile::{Assessment, Profile};
use leeway_gate::{BudgetError, Evidence, Gate, IouLevels, ScoreThreshold};

use super::audit;
use super::current_threshold::CurrentThreshold;
use super::curves::Curves;
use super::effect::{Costs, Counts, Effect};
use super::intervals::{CenterAccuracy, Intervals};
use super::results::{ByScore, Evaluation, Level, LevelRanking, UnknownObjects};
use super::separation::Separation;
use super::table::MethodTable;
use super::worst_cases::WorstCases;
use crate::predictions::{Assessed, PredictionRow, PredictionTable};

/// What an evaluation measures beside the gate.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measures {
    /// The score threshold in use today, on the detector's own scale.
    pub current_threshold: Option<f32>,
    /// Whether to list [`Evaluation::verdicts`].
    pub verdicts: bool,
}

impl Measures {
    /// Refuses a threshold that no score of a model, or of these results, could have.
    pub(crate) fn check(self, results: Option<&ResultsKind>) -> Result<(), BudgetError> {
        let range = if results.is_some_and(|kind| kind.logits) { f32::MIN..=f32::MAX } else { 0.0..=1.0 };
        let wrong = self.current_threshold.filter(|score| !range.contains(score));
        wrong.map_or(Ok(()), |score| Err(BudgetError::ScoreOutOfRange(score)))
    }
}

/// What a profile and its gates say of a table of predictions. Each list has one entry for each row.
pub(super) struct Verdicts {
    pub gate: Gate,
    pub by_score: Option<ScoreThreshold>,
    pub assessments: Vec<Assessment>,
    pub kept: Vec<bool>,
    pub kept_by_score: Option<Vec<bool>>,
    pub thresholds_held_out: bool,
}

impl Evaluation {
    /// `images_fitted_on` is `None` where the predictions are cross-fitted.
    pub(super) fn measure(
        predictions: &PredictionTable<'_>,
        table: MethodTable,
        profile: &Profile,
        verdicts: Verdicts,
        measures: Measures,
        images_fitted_on: Option<usize>,
        runner: &impl Runner,
    ) -> Self {
        let Verdicts { gate, by_score, assessments, kept, kept_by_score, thresholds_held_out } = verdicts;
        let corpus = predictions.corpus;
        let groups = predictions.group_count;
        let level = gate.iou.indices().start;
        let rows = || {
            predictions.rows().zip(&assessments).zip(&kept).map(|((row, assessment), &is_kept)| Assessed {
                row,
                assessment,
                is_kept,
            })
        };
        let is_judged = |own: &Assessed<'_>| profile.evidence.judges(own.row.candidate.class);
        let inner = runner.inner();
        let of_risks = || {
            let risk = Separation::new(assessments.iter().map(|own| own.risk), &table.outcomes);
            let both = [&risk, &table.score];
            let tables = || (table.rankings(&risk), levels(predictions, &kept, gate.iou, both));
            inner.both("figures", || Curves::measure(rows(), groups, level, both), tables)
        };
        let of_classes = || {
            let by_class = Effect::by_class(predictions, &kept, gate.iou);
            let ap50 = ap50(predictions, |class| by_class[class].counts.objects.round() as usize);
            (by_class, ap50, Intervals::measure(rows(), groups))
        };
        let of_scores = || {
            let current =
                CurrentThreshold::measure(predictions, &assessments, profile, measures.current_threshold, gate.iou);
            let by_score = kept_by_score.as_ref().map(|kept| Effect::pooled(predictions, kept, gate.iou));
            (current, by_score, precision_at_floor(predictions, level))
        };
        let of_drift = || {
            let mut risks = vec![Vec::new(); corpus.examples.len()];
            rows().filter(is_judged).for_each(|own| risks[own.row.image].push(own.assessment.risk));
            let unjudged = kept.len() - risks.iter().map(Vec::len).sum::<usize>();
            (images_fitted_on.and_then(|_| profile.evidence.drift(&risks)), unjudged)
        };
        let of_gate = || {
            let unknown = unknown_objects(predictions, &profile.evidence, &kept, kept_by_score.as_deref());
            let worst = WorstCases::pick(rows(), &corpus.classes, level);
            (Effect::pooled(predictions, &kept, gate.iou), unknown, worst)
        };
        let (((curves, (signals, levels)), of_gate), (of_classes, of_scores)) = runner.both(
            "figures",
            || inner.both("figures", of_risks, || inner.both("figures", of_gate, of_drift)),
            || inner.both("figures", of_classes, of_scores),
        );
        let ((outcome, unknown_objects, worst_cases), (drift, unjudged)) = of_gate;
        let (by_class, ap50, intervals) = of_classes;
        let (current_threshold, outcome_by_score, precision_at_floor) = of_scores;
        Self {
            model: profile.model.name.clone(),
            images: corpus.examples.len(),
            groups,
            grouping: predictions.inferred_groups,
            images_fitted_on,
            detections: kept.len(),
            below_floor: corpus.below_floor,
            unjudged,
            score_cut: None,
            score_floor: profile.own_score(profile.score_floor),
            precision_at_floor,
            matching: corpus.matching,
            method: profile.method,
            outcome,
            thresholds_held_out,
            costs: Costs::of(outcome.counts, gate.budget),
            score_threshold: by_score.zip(outcome_by_score).map(|(mut threshold, outcome)| {
                let all = threshold.per_class.values_mut().chain([&mut threshold.threshold]);
                all.flatten().for_each(|score| *score = profile.own_score(*score));
                ByScore { threshold, outcome }
            }),
            current_threshold,
            drift,
            signals,
            optimised: profile.estimator.failure_recognition.weights.pooled,
            calibration_error: curves.calibration_error(),
            intervals,
            levels,
            classes: corpus
                .classes
                .iter()
                .cloned()
                .zip(by_class.iter().copied())
                .filter(|(_, effect)| effect.counts != Counts::default())
                .collect(),
            ap50,
            unknown_objects,
            centers: predictions.center_class.and_then(|class| {
                CenterAccuracy::measure(
                    &rows().filter(|own| own.row.candidate.class == class).collect::<Vec<_>>(),
                    by_class[class].counts.objects.round() as usize,
                )
            }),
            curves,
            worst_cases,
            verdicts: (measures.verdicts)
                .then(|| audit::rows(corpus, &assessments, &kept, level, &|score| profile.own_score(score))),
            gate,
        }
    }
}

/// The gate at each of the paper's levels and of its `own`. `curves` are the risk's and the score's.
fn levels(predictions: &PredictionTable<'_>, kept: &[bool], own: IouLevels, curves: [&Separation; 2]) -> Vec<Level> {
    let is_shown = |level: &isize| [IouLevels::PAPER, own].iter().any(|levels| levels.indices().contains(level));
    let measure = |level: isize| {
        let only = IouLevels::only(level);
        let [fd_at_cd95, score_fd_at_cd95] =
            curves.map(|curves| curves.read(only, |roc| roc.false_removed(0.95)).with_interval());
        Level {
            iou: IouLevels::iou(level),
            effect: Effect::pooled(predictions, kept, only),
            ranking: LevelRanking { fd_at_cd95, score_fd_at_cd95 },
        }
    };
    own.spanning(IouLevels::PAPER).indices().filter(is_shown).map(measure).collect()
}

fn ap50(predictions: &PredictionTable<'_>, objects: impl Fn(usize) -> usize) -> BTreeMap<String, f64> {
    let mut classes = vec![Vec::new(); predictions.corpus.classes.len()];
    for (row, is_correct) in predictions.rows().filter_map(|row| Some((row, row.verdict.is_correct(0)?))) {
        classes[row.candidate.class].push((row.candidate.score, is_correct));
    }
    let named = predictions.corpus.classes.iter().zip(classes).enumerate();
    named.filter_map(|(class, (name, rows))| Some((name.clone(), average_precision(rows, objects(class))?))).collect()
}

fn precision_at_floor(predictions: &PredictionTable<'_>, level: isize) -> Option<Estimate> {
    let judged =
        || predictions.rows().filter_map(|row| Some((row.group, row.verdict.is_correct(level)?, row.candidate.score)));
    let tenth = quantile(judged().map(|row| row.2).collect(), 0.1)?;
    Proportion::of(
        predictions.group_count,
        judged().filter(|row| row.2 <= tenth).map(|row| (row.0, f64::from(row.1), 1.0)),
    )
    .with_interval()
}

fn unknown_objects(
    predictions: &PredictionTable<'_>,
    evidence: &Evidence,
    kept: &[bool],
    kept_by_score: Option<&[bool]>,
) -> Option<UnknownObjects> {
    let is_on_one = |row: &PredictionRow<'_>| {
        evidence.judges(row.candidate.class)
            && row.verdict.truth.is_none()
            && row.example.unknown.iter().any(|object| object.iou(row.candidate.bbox) >= 0.5)
    };
    let boxes: Vec<(usize, usize)> = predictions
        .rows()
        .enumerate()
        .filter(|(_, row)| is_on_one(row))
        .map(|(place, row)| (place, row.group))
        .collect();
    let rejected = |kept: &[bool]| {
        Proportion::of(
            predictions.group_count,
            boxes.iter().map(|&(place, group)| (group, f64::from(!kept[place]), 1.0)),
        )
        .with_interval()
    };
    Some(UnknownObjects {
        boxes: boxes.len(),
        rejected: rejected(kept)?,
        rejected_by_score: kept_by_score.and_then(rejected),
    })
}
