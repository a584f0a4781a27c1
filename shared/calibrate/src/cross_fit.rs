//! Fits a profile by cross-fitting: every risk and deviation that a threshold, a quantile or a figure rests on comes
//! from a fit that didn't see its image.

use leeway_core::message::{Explain, Skin};
use leeway_core::order;
use leeway_core::runner::Runner;
use leeway_core::statistics::{T4_AT_90, quantile};
use leeway_gate::profile::estimator::{Estimator, center_error_px};
use leeway_gate::profile::method::GateMethod;
use leeway_gate::profile::risk::{Platt, share_false};
use leeway_gate::profile::score_cut::Adapted;
use leeway_gate::profile::{Assessment, HeldOutScaling, INTERVAL_LEVEL, PROFILE_VERSION, Profile};
use leeway_gate::{BudgetError, Gate, GateRequest, ScoreThreshold};

use crate::clips;
use crate::corpus::{Corpus, Example, Origin, Subject};
use crate::evaluation::{Evaluation, Table, Verdicts};
use crate::fit::Settings;
use crate::predictions::{PredictionTable, Row};
use crate::split::{FOLDS, folds_of_examples, groups_with_correct_boxes};

const MIN_IMAGES: usize = 2 * FOLDS;
const MIN_CORRECT: usize = 30;

/// Why no profile was fitted.
#[derive(Clone, Debug, PartialEq)]
pub enum CalibrationError {
    /// There is too little to fit on.
    TooFew {
        /// How many boxes match a label.
        correct: usize,
        /// How many boxes there are.
        boxes: usize,
        /// How many images have a box that matches.
        images: usize,
    },
    /// The default budget can't be met.
    Budget(BudgetError),
}

impl From<BudgetError> for CalibrationError {
    fn from(why: BudgetError) -> Self {
        Self::Budget(why)
    }
}

impl Explain for CalibrationError {
    fn code(&self) -> &'static str {
        match self {
            Self::TooFew { .. } => "too_few_correct_boxes",
            Self::Budget(why) => why.code(),
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::TooFew { correct, boxes, images } => format!(
                "only {correct} of the detector's {boxes} boxes match a label, in {images} images; a profile needs at least \
                 {MIN_CORRECT} in {MIN_IMAGES} images. Label more images, or check that these labels belong to them"
            ),
            Self::Budget(why) => why.sentence(skin),
        }
    }

    fn is_wrong_call(&self) -> bool {
        matches!(self, Self::Budget(why) if why.is_wrong_call())
    }
}

/// A profile and its cross-fitted figures.
pub fn calibrate(
    corpus: &Corpus,
    subject: Subject,
    settings: &Settings,
    runner: &impl Runner,
) -> Result<(Profile, Evaluation), CalibrationError> {
    settings.default.budget.checked()?;
    check_size(&corpus.examples)?;
    let (origins, found) = grouped(corpus);
    let folds = folds_of_examples(&corpus.examples, &origins, settings.seed);
    let fits = runner.run("fits", FOLDS + 1, |left_out| {
        let seen =
            corpus.examples.iter().zip(&folds).filter(|&(_, &fold)| fold != left_out).map(|(example, _)| example);
        crate::fit::estimator(&seen.collect::<Vec<_>>(), corpus.classes.len(), settings)
    });
    let sheet = PredictionTable::new(corpus, &origins, folds.iter().map(|&fold| &fits[fold]).collect(), runner);
    let table = Table::new(&sheet, runner);
    let best = || match groups_with_correct_boxes(&corpus.examples, &origins) {
        // Cross-validation over so few can't show that another gate carries over to new ones.
        ..FOLDS => GateMethod::Score,
        _ => table.best(settings.default.budget, settings.recipe.class_weights),
    };
    let method = settings.gate.unwrap_or_else(best);
    let fold = |row: &Row<'_>| folds[row.image];

    // A figure would hold by construction under a scaling or threshold that saw its boxes, so each fold takes the others'.
    let log_odds: Vec<f32> = sheet.rows().map(|row| row.log_odds(method)).collect();
    let rows = || sheet.rows().zip(log_odds.iter().copied());
    let scalings =
        runner.run("scalings", FOLDS + 1, |left_out| scaling(rows().filter(|(row, _)| fold(row) != left_out)));
    let evidence = sheet.evidence(rows().map(|(_, log_odds)| scalings[FOLDS].platt.risk(log_odds)));
    let gate = evidence.gate(&settings.default)?;
    let by_score = evidence.score_threshold(&settings.default).ok();
    let without: Vec<(Option<Gate>, Option<ScoreThreshold>)> = runner.run("thresholds", FOLDS, |left_out| {
        let others = evidence.of_images(|image| folds[image] != left_out);
        let is_backed = |own: &Gate| !own.keeps_all() || gate.keeps_all();
        let own = others.gate(&settings.default).ok().filter(is_backed);
        let by_score = others.score_threshold(&settings.default).ok().filter(|_| own.is_some());
        (own, by_score)
    });
    let verdicts = Verdicts {
        assessments: rows().map(|(row, log_odds)| scalings[fold(&row)].assess(row.estimate, log_odds)).collect(),
        kept: (sheet.rows().zip(&evidence.rows))
            .map(|(row, judged)| without[fold(&row)].0.as_ref().unwrap_or(&gate).keeps(sheet.label(&row), judged.risk))
            .collect(),
        kept_by_score: by_score.as_ref().map(|own| {
            let keeps = |row: Row<'_>| {
                without[fold(&row)].1.as_ref().unwrap_or(own).keeps(sheet.label(&row), row.candidate.score)
            };
            sheet.rows().map(keeps).collect()
        }),
        thresholds_held_out: without.iter().all(|(gate, _)| gate.is_some()),
        gate,
        by_score,
    };
    let mut fitted_on: Vec<String> = corpus.examples.iter().map(|example| example.origin.fingerprint.clone()).collect();
    order::sort_by(&mut fitted_on, String::cmp);
    let Subject { model, score_floor, passes, results } = subject;
    let profile = Profile {
        version: PROFILE_VERSION,
        model,
        score_floor,
        passes,
        results,
        matching: corpus.matching,
        method,
        default: settings.default,
        scaling: scalings[FOLDS],
        estimator: Estimator::deployed(
            &fits[..FOLDS],
            &fits[FOLDS],
            sheet.rows().any(|row| !row.candidate.features.is_empty()),
        ),
        fitted_on,
        evidence,
    };
    let figures = with_grouping(Evaluation::measure(&sheet, table, &profile, verdicts, None), found);
    Ok((profile, figures))
}

/// What a profile, with the gate that meets `request`, does on other labelled images.
pub fn evaluate(
    corpus: &Corpus,
    profile: &Profile,
    request: &GateRequest,
    runner: &impl Runner,
) -> Result<Evaluation, BudgetError> {
    let corpus = &*corpus.within(&profile.evidence);
    let images = corpus.examples.iter().map(|example| example.found.items.iter());
    let Adapted { profile, gate, cut } = profile.adapted(&profile.evidence.gate(request)?, images);
    let (profile, by_score) = (&*profile, profile.evidence.score_threshold(request).ok());
    let (origins, found) = grouped(corpus);
    let sheet = PredictionTable::new(corpus, &origins, vec![&profile.estimator; corpus.examples.len()], runner);
    let assessments: Vec<Assessment> =
        sheet.rows().map(|row| profile.scaling.assess(row.estimate, row.log_odds(profile.method))).collect();
    let verdicts = Verdicts {
        kept: sheet
            .rows()
            .zip(&assessments)
            .map(|(row, assessment)| gate.keeps(sheet.label(&row), assessment.risk))
            .collect(),
        kept_by_score: by_score
            .as_ref()
            .map(|own| sheet.rows().map(|row| own.keeps(sheet.label(&row), row.candidate.score)).collect()),
        thresholds_held_out: true,
        assessments,
        gate,
        by_score,
    };
    let fitted_on =
        corpus.examples.iter().filter(|example| profile.fitted_on.binary_search(&example.origin.fingerprint).is_ok());
    let figures = Evaluation::measure(&sheet, Table::new(&sheet, runner), profile, verdicts, Some(fitted_on.count()));
    Ok(with_grouping(figures.with_cut(cut), found))
}

fn grouped(corpus: &Corpus) -> (Vec<Origin>, Option<clips::InferredGroups>) {
    clips::group(&corpus.examples.iter().map(clips::Frame::detected).collect::<Vec<_>>())
}

fn with_grouping(mut figures: Evaluation, found: Option<clips::InferredGroups>) -> Evaluation {
    figures.grouping = found.map(|found| found.to_string());
    figures
}

fn check_size(examples: &[Example]) -> Result<(), CalibrationError> {
    let correct = examples.iter().map(Example::correct_boxes).sum();
    let images = examples.iter().filter(|example| example.correct_boxes() > 0).count();
    if correct < MIN_CORRECT || images < MIN_IMAGES {
        return Err(CalibrationError::TooFew {
            correct,
            boxes: examples.iter().map(|example| example.verdicts.len()).sum(),
            images,
        });
    }
    Ok(())
}

/// From held-out boxes, each with its gate's log-odds.
fn scaling<'a>(rows: impl Iterator<Item = (Row<'a>, f32)>) -> HeldOutScaling {
    let (mut risks, mut edges, mut centers) = (Vec::new(), Vec::new(), Vec::new());
    for (row, log_odds) in rows {
        let bbox = row.candidate.bbox;
        risks.extend(share_false(row.verdict).map(|share| (log_odds, share)));
        if let Some(truth) = row.verdict.truth {
            edges.extend((0..4).map(|edge| (bbox.0[edge] - truth.0[edge]).abs() / row.estimate.sigma_px[edge]));
        }
        if let Some((sigma, truth)) = row.estimate.center_sigma_px.zip(row.example.handle(row.index)) {
            centers.extend((0..2).map(|axis| center_error_px(bbox, truth)[axis].abs() / sigma[axis]));
        }
    }
    // Split conformal prediction's rank, counting a box's coordinates as one draw.
    let conformal = |ratios: Vec<f32>, per_box: usize| {
        let level = INTERVAL_LEVEL * (1.0 + per_box as f64 / ratios.len() as f64);
        quantile(ratios, level.min(1.0)).unwrap_or(T4_AT_90)
    };
    HeldOutScaling {
        platt: Platt::fit(&risks),
        margin_per_sigma: conformal(edges, 4),
        center_scale_per_sigma: conformal(centers, 2) / T4_AT_90,
    }
}
