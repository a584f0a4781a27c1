//! Fits a profile by cross-fitting: every risk and deviation that a threshold, a quantile or an estimate rests on comes
//! from a fit that didn't see its image.

use leeway_core::message::{Explain, Skin};
use leeway_core::runner::Runner;
use leeway_gate::BudgetError;
use leeway_gate::profile::method::GateMethod;
use leeway_gate::profile::risk::RiskNet;
use leeway_gate::profile::{PROFILE_VERSION, Profile};

use crate::corpus::{Corpus, Example, Subject};
use crate::evaluation::{Evaluation, HeldOutPredictions, MethodTable, evaluate_held_out};
use crate::fit::{self, Settings, held_out_scaling};
use crate::predictions::{Fits, PredictionTable, PreparedCorpus};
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
    /// Views were asked for, and there is only a results file.
    ViewsOfResults,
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
            Self::ViewsOfResults => "views_need_a_model",
            Self::Budget(why) => why.code(),
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::TooFew { correct, boxes, images } => format!(
                "only {correct} of the detector's {boxes} boxes match a label, in {images} images; a profile needs at least \
                 {MIN_CORRECT} in {MIN_IMAGES} images. Label more images, or check that these labels belong to them"
            ),
            Self::ViewsOfResults => format!(
                "{} runs the detector again on each picture, which a results file can't do; leave it out, or give \
                 `leeway calibrate` the images and the detector as --model FILE.onnx",
                skin.option("views")
            ),
            Self::Budget(why) => why.sentence(skin),
        }
    }

    fn is_wrong_call(&self) -> bool {
        *self == Self::ViewsOfResults || matches!(self, Self::Budget(why) if why.is_wrong_call())
    }
}

/// A fitted profile, and what its cross-validated evaluation needs.
pub struct CrossFit<'a> {
    /// The profile.
    pub profile: Profile,
    /// For [`evaluate_held_out`].
    pub held_out: HeldOutPredictions<'a>,
}

/// Fits a profile and evaluates it by cross-validation: [`cross_fit`], and then [`evaluate_held_out`].
pub fn calibrate(
    corpus: &Corpus,
    subject: Subject,
    settings: &Settings,
    runner: &impl Runner,
) -> Result<(Profile, Evaluation), CalibrationError> {
    let CrossFit { profile, held_out } = cross_fit(corpus, subject, settings, runner)?;
    let evaluation = evaluate_held_out(&profile, held_out, settings.measures, runner);
    Ok((profile, evaluation))
}

/// Fits a profile of `subject` on its judged boxes.
pub fn cross_fit<'a>(
    corpus: &'a Corpus,
    subject: Subject,
    settings: &Settings,
    runner: &impl Runner,
) -> Result<CrossFit<'a>, CalibrationError> {
    settings.default.budget.checked()?;
    settings.measures.check(subject.results.as_ref())?;
    check_size(&corpus.examples)?;
    let center_class = subject.center_class;
    let prepared = PreparedCorpus::new(corpus, center_class);
    let folds = folds_of_examples(&corpus.examples, &prepared.origins, settings.seed);
    let informative_groups = groups_with_correct_boxes(&corpus.examples, &prepared.origins);

    let mut candidates = corpus.examples.iter().flat_map(|example| &example.found.items);
    let has_appearance = candidates.any(|candidate| !candidate.features.is_empty());
    let inner = runner.inner();
    // No image is in fold `FOLDS`, so the last estimator and the last scaling see them all.
    let estimators = runner.run("fits", FOLDS + 1, |left_out| {
        let images = corpus.examples.iter().zip(&prepared.centers).zip(&folds);
        let seen: Vec<_> = images.filter(|&(_, &fold)| fold != left_out).map(|(image, _)| image).collect();
        let risk = (left_out == FOLDS && !has_appearance).then(RiskNet::default);
        fit::estimator(&seen, corpus.classes.len(), subject.second_look.is_some(), risk, settings, &inner)
    });
    let mut estimator = estimators[FOLDS].clone();
    if !has_appearance {
        estimator.risk = fit::risk_of_folds(&estimators[..FOLDS]);
    }
    let predictions = PredictionTable::new(prepared, Fits { estimators: estimators.into(), of_image: folds }, runner);

    let methods = MethodTable::new(&predictions, &settings.default, runner);
    let method = settings.gate.unwrap_or_else(|| match informative_groups {
        // Cross-validation over so few groups can't show that another gate carries over to new ones.
        ..FOLDS => GateMethod::Score,
        _ => methods.best(settings.recipe.class_weights),
    });
    let log_odds: Vec<f32> = predictions.rows().map(|row| row.log_odds(method)).collect();
    let scalings = runner.run("scalings", FOLDS + 1, |left_out| {
        let rows = predictions.rows().zip(log_odds.iter().copied());
        held_out_scaling::fit(rows.filter(|(row, _)| row.fold != left_out))
    });
    let scaling = scalings[FOLDS];
    let evidence = predictions.evidence(log_odds.iter().map(|&log_odds| scaling.platt.risk(log_odds)));
    let gate = evidence.gate(&settings.default)?;

    let mut fitted_on: Vec<String> = corpus.examples.iter().map(|example| example.origin.fingerprint.clone()).collect();
    fitted_on.sort();
    let profile = Profile {
        version: PROFILE_VERSION,
        model: subject.model,
        score_floor: subject.score_floor,
        passes: subject.passes,
        second_look: subject.second_look,
        results: subject.results,
        matching: corpus.matching,
        method,
        default: settings.default,
        scaling,
        estimator,
        stored_center_class: None,
        fitted_on,
        evidence,
    };
    let held_out = HeldOutPredictions { predictions, methods, log_odds, scalings, gate };
    Ok(CrossFit { profile: profile.with_center_class(center_class), held_out })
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
