//! Calibration and the filter for JavaScript: [`calibrate`], [`evaluate`] and [`filter`], and a [`sample()`] to try them on.
//! Files, options and answers are JSON text. A refusal is thrown as an `Error` with a `code`.

mod findings;
mod sample;

use js_sys::{Error, Function, Reflect};
use leeway_calibrate::error::without_position;
use leeway_calibrate::{CalibrationOptions, Measurement, calibrate_coco, evaluate_coco, filter_coco};
use leeway_core::message::{Explain, Message, Skin};
use leeway_core::runner::{InTurn, Runner};
use leeway_gate::profile::Profile;
use leeway_report::evaluation::{self, Report};
use wasm_bindgen::prelude::*;

/// Who reads the sentences.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Audience {
    /// A programmer who calls the library.
    Library,
    /// A visitor of the page.
    Page,
}

impl Audience {
    fn skin(self) -> Skin {
        match self {
            Self::Library => Skin::JavaScript,
            Self::Page => Skin::Page,
        }
    }

    fn refusal(self, why: impl Explain) -> Error {
        error(why.message(self.skin()))
    }
}

fn parse_options(json: &str) -> Result<CalibrationOptions, Error> {
    let refusal =
        |why| error(Message { code: "bad_options", text: format!("the options: {}", without_position(&why)) });
    serde_json::from_str(json).map_err(refusal)
}

fn error(Message { code, text }: Message) -> Error {
    let error = Error::new(&text);
    Reflect::set(&error, &"code".into(), &code.into()).unwrap_throw();
    error
}

/// A profile's metrics on some labels.
#[wasm_bindgen(getter_with_clone)]
pub struct MeasuredProfile {
    /// The profile, if it was fitted on them.
    pub profile: Option<String>,
    /// As `leeway calibrate` prints it.
    pub report: String,
    /// The report's file.
    pub html: String,
    /// The report's element.
    pub article: String,
    /// That element's style sheet.
    pub style: String,
    /// The main metrics, each followed by what it is.
    pub findings: Vec<String>,
}

impl MeasuredProfile {
    fn new(profile: Option<&Profile>, measurement: Measurement, skin: Skin) -> Self {
        let notes = measurement.messages(skin);
        let report = Report::new(measurement.evaluation, notes, skin);
        let no_crop = |_: &_| None;
        Self {
            profile: profile.map(|profile| serde_json::to_string(profile).unwrap_throw()),
            report: serde_json::to_string(&report).unwrap_throw(),
            html: evaluation::html(&report, no_crop),
            article: evaluation::article(&report, no_crop),
            style: evaluation::STYLE.into(),
            findings: findings::of(&report.evaluation),
        }
    }
}

/// Results with their risks and verdicts.
#[wasm_bindgen(getter_with_clone)]
pub struct FilteredResults {
    /// As `leeway filter` prints them.
    pub results: String,
    /// What that command warns of.
    pub warnings: Vec<String>,
    /// The code of each warning.
    #[wasm_bindgen(js_name = warningCodes)]
    pub warning_codes: Vec<String>,
    /// How many rows the gate keeps.
    pub kept: usize,
    /// How many there are.
    pub all: usize,
}

/// Calls `progress` with what is being done, and how many of how many are.
fn runner(progress: &Function) -> impl Runner {
    InTurn(|what: &str, done: usize, all: usize| {
        drop(progress.call3(&JsValue::NULL, &what.into(), &done.into(), &all.into()));
    })
}

/// Fits a profile on COCO labels and results.
#[wasm_bindgen]
pub fn calibrate(
    labels: &str,
    results: &str,
    options: &str,
    audience: Audience,
    progress: &Function,
) -> Result<MeasuredProfile, Error> {
    let options = parse_options(options)?;
    let (profile, measurement) =
        calibrate_coco(labels, results, &options, &runner(progress)).map_err(|why| audience.refusal(why))?;
    Ok(MeasuredProfile::new(Some(&profile), measurement, audience.skin()))
}

/// Measures a profile on COCO labels and results.
#[wasm_bindgen]
pub fn evaluate(
    labels: &str,
    results: &str,
    profile: &str,
    options: &str,
    audience: Audience,
    progress: &Function,
) -> Result<MeasuredProfile, Error> {
    let options = parse_options(options)?;
    let profile = Profile::from_json(profile).map_err(|why| audience.refusal(why))?;
    let measurement =
        evaluate_coco(labels, results, &profile, &options, &runner(progress)).map_err(|why| audience.refusal(why))?;
    Ok(MeasuredProfile::new(None, measurement, audience.skin()))
}

/// Applies a profile to COCO results.
#[wasm_bindgen]
pub fn filter(
    results: &str,
    profile: &str,
    options: &str,
    audience: Audience,
    progress: &Function,
) -> Result<FilteredResults, Error> {
    let options = parse_options(options)?;
    let profile = Profile::from_json(profile).map_err(|why| audience.refusal(why))?;
    let filtered = filter_coco(results, &profile, &options, &runner(progress)).map_err(|why| audience.refusal(why))?;
    let mut json = Vec::new();
    filtered
        .write(&mut json, options.kept_only)
        .map_err(|why| error(Message { code: "not_a_result", text: format!("the results: {why}") }))?;
    let messages = leeway_report::filter::warnings(&filtered, audience.skin());
    let (warning_codes, warnings) = messages.into_iter().map(|warning| (warning.code.to_owned(), warning.text)).unzip();
    let [kept, all] = filtered.counts();
    Ok(FilteredResults { results: String::from_utf8(json).unwrap_throw(), warnings, warning_codes, kept, all })
}

/// The labels and the results of a made-up detector.
#[wasm_bindgen]
pub fn sample() -> Vec<String> {
    sample::files().into()
}
