//! How well a profile does on labelled images: what `calibrate`, `evaluate` and `train` print, and the report shows.

mod bars;
mod curves;
mod effect;
mod roc;
mod separation;
mod table;
mod worst_cases;

use std::collections::BTreeMap;

use leeway_core::estimate::Estimate;
use leeway_core::statistics::{average_precision, quantile};
use leeway_core::{estimate_set, order};
use leeway_gate::bound::Proportion;
use leeway_gate::decode::parts::handle_among;
use leeway_gate::failure_recognition::Weights;
use leeway_gate::matching::Matching;
use leeway_gate::profile::method::{GateMethod, RankingMethod};
use leeway_gate::profile::score_cut::ScoreCut;
use leeway_gate::profile::{Assessment, Profile};
use leeway_gate::{Drift, Evidence, Gate, IouLevels, ScoreThreshold};
use serde::Serialize;

pub use self::bars::{Handles, Intervals};
pub use self::curves::{BINS, Curve, Curves, Pair};
pub use self::effect::{Costs, Counts, Effect, Shares};
pub use self::roc::Roc;
pub use self::separation::{Reading, Separation};
pub(crate) use self::table::Table;
pub use self::table::{Ranking, Rankings};
pub use self::worst_cases::{WorstCase, WorstCases};
use crate::predictions::{PredictionTable, Row};

/// A figure with nothing to rest on is `None`.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The detector's name.
    pub model: String,
    /// How many images were measured.
    pub images: usize,
    /// How many independent groups they make.
    pub groups: usize,
    /// How those groups were found, in a sentence.
    pub grouping: Option<String>,
    /// How many of them the profile was fitted on. It is absent from cross-fitted figures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub images_fitted_on: Option<usize>,
    /// How many candidates they hold.
    pub detections: usize,
    /// How many more scored too far under the floor to be judged.
    pub below_floor: usize,
    /// How many of the candidates are of classes that the profile's labels lack. They are in no figure.
    pub unjudged: usize,
    /// Set if these results were cut at a higher score than the profile's.
    pub score_cut: Option<ScoreCut>,
    /// The least score among the boxes that the profile was fitted on.
    pub score_floor: f32,
    /// The share of correct boxes among the tenth with the lowest scores.
    pub precision_at_floor: Option<Estimate>,
    /// How the boxes were judged.
    pub matching: Matching,
    /// What `risk` is calibrated from.
    pub method: GateMethod,
    /// The gate.
    pub gate: Gate,
    /// What its budget gives on these images.
    pub outcome: Effect,
    /// Whether that is by thresholds chosen on other images. It is not where four folds can't back the budget.
    pub thresholds_held_out: bool,
    /// What that costs, and whether it meets the paper's requirements.
    pub costs: Costs,
    /// A plain threshold on the score for the same budget, if the data backs one.
    pub score_threshold: Option<ByScore>,
    /// Set if these images' risks don't look like the profile's.
    pub drift: Option<Drift>,
    /// How well each method tells false boxes from correct ones.
    pub signals: Rankings,
    /// The optimised sum's pooled weights, and the paper's threshold on it.
    pub optimised: Option<Weights>,
    /// The mean gap between `risk` and the share that is false, over ten bins of equal count.
    pub calibration_error: Option<f64>,
    /// The error bars of correct boxes.
    pub intervals: Intervals,
    /// The gate at each of the paper's IoU levels, and at any other of its own.
    pub levels: Vec<Level>,
    /// The gate in each class that has a judged box or an object.
    pub classes: BTreeMap<String, Effect>,
    /// Each labelled class's average precision at IoU 0.5, over the candidates above the score floor.
    pub ap50: BTreeMap<String, f64>,
    /// Boxes that lie on an object that the detector has no class for.
    pub unknown_objects: Option<UnknownObjects>,
    /// Handles, judged by their centres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handles: Option<Handles>,
    /// The report's plots.
    pub curves: Curves,
    /// The report's crops.
    pub specimens: WorstCases,
}

/// A score threshold, and what it gives on the same images as the gate.
#[derive(Clone, Debug, Serialize)]
pub struct ByScore {
    /// Keep a box that scores at least this.
    #[serde(flatten)]
    pub threshold: ScoreThreshold,
    /// As [`Evaluation::outcome`].
    pub outcome: Effect,
}

/// The gate at one IoU level.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Level {
    /// The least IoU of a correct box.
    pub iou: f64,
    /// What the gate does.
    #[serde(flatten)]
    pub effect: Effect,
    /// What other thresholds could do.
    #[serde(flatten)]
    pub ranking: LevelRanking,
}

estimate_set! {
    /// The share of false boxes removed where 95% of correct ones are kept, at one level.
    LevelRanking {
        /// By `risk`.
        fd_at_cd95,
        /// By the score.
        score_fd_at_cd95,
    }
}

/// Boxes that aren't correct, and that overlap an object of an unknown class at IoU 0.5.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct UnknownObjects {
    /// How many there are.
    pub boxes: usize,
    /// The share that the gate rejects.
    pub rejected: Estimate,
    /// The share that the score threshold rejects.
    pub rejected_by_score: Option<Estimate>,
}

/// What a profile and its gates say of a sheet. Each list has one entry for each row.
pub(crate) struct Verdicts {
    pub gate: Gate,
    pub by_score: Option<ScoreThreshold>,
    pub assessments: Vec<Assessment>,
    pub kept: Vec<bool>,
    pub kept_by_score: Option<Vec<bool>>,
    pub thresholds_held_out: bool,
}

#[derive(Clone, Copy)]
struct Assessed<'a> {
    row: Row<'a>,
    assessment: &'a Assessment,
    is_kept: bool,
}

impl Evaluation {
    /// `images_fitted_on` is `None` where the sheet is cross-fitted.
    pub(crate) fn measure(
        sheet: &PredictionTable<'_>,
        mut table: Table,
        profile: &Profile,
        verdicts: Verdicts,
        images_fitted_on: Option<usize>,
    ) -> Self {
        let Verdicts { gate, by_score, assessments, kept, kept_by_score, thresholds_held_out } = verdicts;
        let (corpus, groups, level) = (sheet.corpus, sheet.group_count, gate.iou.indices().start);
        let rows = || {
            sheet.rows().zip(&assessments).zip(&kept).map(|((row, assessment), &is_kept)| Assessed {
                row,
                assessment,
                is_kept,
            })
        };
        let risk = Separation::new(rows().map(|own| (own.assessment.risk, own.row.verdict, own.row.group)), groups);
        let curves = Curves::measure(rows(), groups, level, [&risk, table.score()]);
        let shown = IouLevels::ALL
            .indices()
            .filter(|level| [IouLevels::PAPER, gate.iou].iter().any(|levels| levels.indices().contains(level)));
        let levels = shown.map(|level| {
            let only = IouLevels::only(level);
            let [fd_at_cd95, score_fd_at_cd95] =
                [&risk, table.score()].map(|curves| curves.read(only, |roc| roc.false_removed(0.95)).figure());
            Level {
                iou: IouLevels::iou(level),
                effect: Effect::pooled(sheet, &kept, only),
                ranking: LevelRanking { fd_at_cd95, score_fd_at_cd95 },
            }
        });
        let levels = levels.collect();
        table.0.push((RankingMethod::Risk, risk));
        let (outcome, by_class) = (Effect::pooled(sheet, &kept, gate.iou), Effect::by_class(sheet, &kept, gate.iou));
        let objects = |class: usize| by_class[class].counts.objects.round() as usize;
        let handle = handle_among(&corpus.classes).filter(|_| profile.results.is_none());
        let is_judged = |own: &Assessed<'_>| profile.evidence.judges(own.row.candidate.class);
        let drift = images_fitted_on.and_then(|_| {
            let mut risks = vec![Vec::new(); corpus.examples.len()];
            rows().filter(is_judged).for_each(|own| risks[own.row.image].push(own.assessment.risk));
            profile.evidence.drift(&risks)
        });
        Self {
            model: profile.model.name.clone(),
            images: corpus.examples.len(),
            groups,
            grouping: None,
            images_fitted_on,
            detections: kept.len(),
            below_floor: corpus.below_floor,
            unjudged: kept.len() - rows().filter(is_judged).count(),
            score_cut: None,
            score_floor: profile.own_score(profile.score_floor),
            precision_at_floor: precision_at_floor(sheet, level),
            matching: corpus.matching,
            method: profile.method,
            outcome,
            thresholds_held_out,
            costs: Costs::of(outcome.counts, gate.budget),
            score_threshold: (by_score.zip(kept_by_score.as_ref())).map(|(mut threshold, kept)| {
                let all = threshold.per_class.values_mut().chain([&mut threshold.threshold]);
                all.flatten().for_each(|score| *score = profile.own_score(*score));
                ByScore { threshold, outcome: Effect::pooled(sheet, kept, gate.iou) }
            }),
            drift,
            signals: table.rankings(),
            optimised: profile.estimator.paper.as_ref().map(|paper| paper.weights()),
            calibration_error: curves.calibration_error(),
            intervals: Intervals::measure(rows(), groups),
            levels,
            classes: order::map(
                corpus
                    .classes
                    .iter()
                    .cloned()
                    .zip(by_class.iter().copied())
                    .filter(|(_, effect)| effect.counts != Counts::default()),
            ),
            ap50: ap50(sheet, objects),
            unknown_objects: unknown_objects(sheet, &profile.evidence, &kept, kept_by_score.as_deref()),
            handles: handle.and_then(|class| {
                Handles::measure(
                    &rows().filter(|own| own.row.candidate.class == class).collect::<Vec<_>>(),
                    objects(class),
                )
            }),
            curves,
            specimens: WorstCases::pick(rows(), &corpus.classes, level),
            gate,
        }
    }

    /// For results that had this cut. Their gate is itself a threshold on the score, so no other is offered.
    pub fn with_cut(mut self, cut: Option<ScoreCut>) -> Self {
        if cut.is_some() {
            (self.score_cut, self.score_threshold) = (cut, None);
        }
        self
    }
}

fn ap50(sheet: &PredictionTable<'_>, objects: impl Fn(usize) -> usize) -> BTreeMap<String, f64> {
    let mut classes = vec![Vec::new(); sheet.corpus.classes.len()];
    for (row, is_correct) in sheet.rows().filter_map(|row| Some((row, row.verdict.is_correct(0)?))) {
        classes[row.candidate.class].push((row.candidate.score, is_correct));
    }
    let named = sheet.corpus.classes.iter().zip(classes).enumerate();
    order::map(named.filter_map(|(class, (name, rows))| Some((name.clone(), average_precision(rows, objects(class))?))))
}

fn precision_at_floor(sheet: &PredictionTable<'_>, level: usize) -> Option<Estimate> {
    let judged =
        || sheet.rows().filter_map(|row| Some((row.group, row.verdict.is_correct(level)?, row.candidate.score)));
    let tenth = quantile(judged().map(|row| row.2).collect(), 0.1)?;
    Proportion::of(sheet.group_count, judged().filter(|row| row.2 <= tenth).map(|row| (row.0, f64::from(row.1), 1.0)))
        .figure()
}

fn unknown_objects(
    sheet: &PredictionTable<'_>,
    evidence: &Evidence,
    kept: &[bool],
    kept_by_score: Option<&[bool]>,
) -> Option<UnknownObjects> {
    let is_on_one = |row: &Row<'_>| {
        evidence.judges(row.candidate.class)
            && row.verdict.truth.is_none()
            && row.example.unknown.iter().any(|object| object.iou(row.candidate.bbox) >= 0.5)
    };
    let boxes: Vec<(usize, usize)> =
        sheet.rows().enumerate().filter(|(_, row)| is_on_one(row)).map(|(place, row)| (place, row.group)).collect();
    let rejected = |kept: &[bool]| {
        Proportion::of(sheet.group_count, boxes.iter().map(|&(place, group)| (group, f64::from(!kept[place]), 1.0)))
            .figure()
    };
    Some(UnknownObjects {
        boxes: boxes.len(),
        rejected: rejected(kept)?,
        rejected_by_score: kept_by_score.and_then(rejected),
    })
}
