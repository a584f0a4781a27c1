//! Calibration and the filter for JavaScript. The library has [`calibrate`], [`evaluate`] and [`filter`], whose files,
//! options and answers are JSON text. The page has [`page::sort`] and [`page::run`], on the visitor's files and folders.
//! A refusal is thrown as an `Error`, and the library's has a `code`.

pub mod page;

use js_sys::{Error, Function, Reflect};
use leeway_calibrate::error::without_position;
use leeway_calibrate::{CalibrationOptions, Measurement, calibrate_coco, evaluate_coco, filter_coco};
use leeway_core::message::{Explain, Message, Skin};
use leeway_core::runner::{InTurn, Runner};
use leeway_gate::profile::Profile;
use leeway_report::evaluation::{self, Crop, Report};
use wasm_bindgen::prelude::*;

fn refusal(why: impl Explain) -> Error {
    error(why.message(Skin::JavaScript))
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

/// A report here shows no pictures.
fn no_crop(_: &leeway_calibrate::evaluation::WorstCase) -> Option<Crop> {
    None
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
}

impl MeasuredProfile {
    fn new(profile: Option<&Profile>, measurement: Measurement) -> Self {
        let notes = measurement.messages(Skin::JavaScript);
        let report = Report::new(measurement.evaluation, notes, Skin::JavaScript);
        Self {
            profile: profile.map(|profile| serde_json::to_string(profile).unwrap_throw()),
            report: serde_json::to_string(&report).unwrap_throw(),
            html: evaluation::html(&report, no_crop),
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
}

/// Calls `progress` with what is being done, and how many of how many are.
fn runner(progress: &Function) -> impl Runner {
    InTurn(|what: &str, done: usize, all: usize| {
        drop(progress.call3(&JsValue::NULL, &what.into(), &done.into(), &all.into()));
    })
}

/// Fits a profile on COCO labels and results.
#[wasm_bindgen]
pub fn calibrate(labels: &str, results: &str, options: &str, progress: &Function) -> Result<MeasuredProfile, Error> {
    let options = parse_options(options)?;
    let (profile, measurement) = calibrate_coco(labels, results, &options, &runner(progress)).map_err(refusal)?;
    Ok(MeasuredProfile::new(Some(&profile), measurement))
}

/// Measures a profile on COCO labels and results.
#[wasm_bindgen]
pub fn evaluate(
    labels: &str,
    results: &str,
    profile: &str,
    options: &str,
    progress: &Function,
) -> Result<MeasuredProfile, Error> {
    let options = parse_options(options)?;
    let profile = Profile::from_json(profile).map_err(refusal)?;
    let measurement = evaluate_coco(labels, results, &profile, &options, &runner(progress)).map_err(refusal)?;
    Ok(MeasuredProfile::new(None, measurement))
}

/// Applies a profile to COCO results.
#[wasm_bindgen]
pub fn filter(results: &str, profile: &str, options: &str, progress: &Function) -> Result<FilteredResults, Error> {
    let options = parse_options(options)?;
    let profile = Profile::from_json(profile).map_err(refusal)?;
    let filtered = filter_coco(results, &profile, &options, &runner(progress)).map_err(refusal)?;
    let mut json = Vec::new();
    filtered
        .write(&mut json, options.kept_only)
        .map_err(|why| error(Message { code: "not_a_result", text: format!("the results: {why}") }))?;
    let messages = leeway_report::filter::warnings(&filtered, Skin::JavaScript);
    let (warning_codes, warnings) = messages.into_iter().map(|warning| (warning.code.to_owned(), warning.text)).unzip();
    Ok(FilteredResults { results: String::from_utf8(json).unwrap_throw(), warnings, warning_codes })
}
