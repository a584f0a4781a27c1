//! Calibrates, evaluates and filters in one call each, from labels (COCO's or CVAT's) and results (COCO's or
//! MegaDetector's) as text.

use leeway_core::message::{Explain, Message, Skin};
use leeway_core::runner::Runner;
use leeway_gate::BudgetError;
use leeway_gate::profile::Profile;

use crate::cross_fit::{CalibrationError, calibrate};
use crate::error::{InputName, LabelError};
use crate::evaluation::{Evaluation, evaluate};
use crate::labels::{self, Labels};
use crate::notes::InputNote;
use crate::options::CalibrationOptions;
use crate::results::{Filtered, Results, filter, for_fitting, for_measuring};

/// How a profile does on some labels, and how those were read.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// The metrics. Those of a new profile are cross-fitted.
    pub evaluation: Evaluation,
    /// What was assumed or set aside.
    pub notes: Vec<InputNote>,
}

impl Measurement {
    /// The notes, worded for a skin.
    pub fn messages(&self, skin: Skin) -> Vec<Message> {
        self.notes.iter().map(|note| note.message(skin)).collect()
    }
}

/// Fits a profile on a detector's results and their labels, and measures it by cross-fitting.
///
/// ```no_run
/// # use leeway_calibrate::{CalibrationOptions, calibrate_coco};
/// # use leeway_core::runner::Quietly;
/// # let (labels, results) = ("", "");
/// let options = CalibrationOptions { keep: Some(0.95), ..CalibrationOptions::default() };
/// let (profile, measured) = calibrate_coco(labels, results, &options, &Quietly)?;
/// # Ok::<(), leeway_calibrate::PipelineError>(())
/// ```
pub fn calibrate_coco(
    labels: &str,
    results: &str,
    options: &CalibrationOptions,
    runner: &impl Runner,
) -> Result<(Profile, Measurement), PipelineError> {
    options.settings()?;
    options.check_for_results()?;
    let (labels, results) = parse(labels, results, options, runner)?;
    calibrate_results(&labels, &[], results, options, runner)
}

/// The same on files that have been read. `sizes` has the labelled images' sizes, as far as they are known.
pub fn calibrate_results(
    labels: &Labels,
    sizes: &[[u32; 2]],
    results: Results,
    options: &CalibrationOptions,
    runner: &impl Runner,
) -> Result<(Profile, Measurement), PipelineError> {
    let settings = options.settings()?;
    let results = results.with_missing(options.missing_results);
    let (corpus, subject) = for_fitting(results, labels, sizes, &options.pairing(None), runner)?;
    let (profile, evaluation) = calibrate(&corpus, subject, &settings, runner)?;
    Ok((profile, Measurement { evaluation, notes: corpus.notes }))
}

/// Measures a profile on other results of its detector, with their labels.
pub fn evaluate_coco(
    labels: &str,
    results: &str,
    profile: &Profile,
    options: &CalibrationOptions,
    runner: &impl Runner,
) -> Result<Measurement, PipelineError> {
    let (labels, results) = parse(labels, results, options, runner)?;
    evaluate_results(&labels, &[], results, profile, options, runner)
}

/// The same on files that have been read, as [`calibrate_results`] takes them.
pub fn evaluate_results(
    labels: &Labels,
    sizes: &[[u32; 2]],
    results: Results,
    profile: &Profile,
    options: &CalibrationOptions,
    runner: &impl Runner,
) -> Result<Measurement, PipelineError> {
    let request = options.request(profile)?;
    let results = results.with_missing(options.missing_results);
    let corpus = for_measuring(results, labels, sizes, &options.pairing(Some(profile)), profile, runner)?;
    Ok(Measurement {
        evaluation: evaluate(&corpus, profile, &request, options.measures(), runner)?,
        notes: corpus.notes,
    })
}

/// Gives each row of the results a risk, a verdict and error bars.
pub fn filter_coco<'a>(
    results: &'a str,
    profile: &Profile,
    options: &CalibrationOptions,
    runner: &impl Runner,
) -> Result<Filtered<'a>, PipelineError> {
    let gate = options.gate_of(profile)?;
    Ok(filter(results, profile, &gate, runner).map_err(|why| why.within(InputName::Results))?)
}

fn parse(
    labels: &str,
    results: &str,
    options: &CalibrationOptions,
    runner: &impl Runner,
) -> Result<(Labels, Results), LabelError> {
    let labels = labels::parse(labels, &options.group_by).map_err(|why| why.within(InputName::Labels))?;
    let results = Results::parse_on(results, runner).map_err(|why| why.within(InputName::Results))?;
    Ok((labels, results))
}

/// Why a call on labels and results failed.
#[derive(Clone, Debug)]
pub enum PipelineError {
    /// The labels or the results can't be used.
    Input(LabelError),
    /// The budget is wrong, or the profile can't back it.
    Budget(BudgetError),
    /// No profile could be fitted.
    Fit(CalibrationError),
}

impl Explain for PipelineError {
    fn code(&self) -> &'static str {
        match self {
            Self::Input(inner) => inner.code(),
            Self::Budget(inner) => inner.code(),
            Self::Fit(inner) => inner.code(),
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::Input(inner) => inner.sentence(skin),
            Self::Budget(inner) => inner.sentence(skin),
            Self::Fit(inner) => inner.sentence(skin),
        }
    }

    fn is_wrong_call(&self) -> bool {
        match self {
            Self::Input(inner) => inner.is_wrong_call(),
            Self::Budget(inner) => inner.is_wrong_call(),
            Self::Fit(inner) => inner.is_wrong_call(),
        }
    }
}

impl From<LabelError> for PipelineError {
    fn from(error: LabelError) -> Self {
        Self::Input(error)
    }
}

impl From<BudgetError> for PipelineError {
    fn from(error: BudgetError) -> Self {
        Self::Budget(error)
    }
}

impl From<CalibrationError> for PipelineError {
    fn from(error: CalibrationError) -> Self {
        Self::Fit(error)
    }
}

#[cfg(test)]
mod tests {
    use leeway_core::runner::Quietly;

    use super::*;
    use crate::labels::GroupBy;

    const LABELS: &str = r#"{"images": [{"id": 1}], "annotations": [], "categories": []}"#;

    fn refusal(results: &str, options: &CalibrationOptions) -> PipelineError {
        calibrate_coco(LABELS, results, options, &Quietly).err().unwrap()
    }

    #[test]
    fn an_error_has_its_causes_code_and_names_its_input_as_the_skin_does() {
        let error =
            refusal(r#"[{"image_id": 1, "category_id": 1, "bbox": [9, 9, -5, 5], "score": 1}]"#, &Default::default());
        assert_eq!(error.code(), "negative_size");
        assert!(error.sentence(Skin::Route).starts_with("detections: row 1 (image 1) has a negative size"));
        assert!(error.sentence(Skin::JavaScript).starts_with("the results: row 1"));
    }

    #[test]
    fn each_skin_gets_advice_in_its_own_words() {
        let error = refusal("[]", &CalibrationOptions { group_by: GroupBy::from("take"), ..Default::default() });
        assert_eq!(error.code(), "no_group_field");
        assert!(error.sentence(Skin::JavaScript).contains("; groupBy takes"));
        assert!(error.sentence(Skin::Page).contains("; “Frames of one video” takes"));
    }
}
