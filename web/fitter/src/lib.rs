//! Calibration and the filter for JavaScript. Files, options and answers are JSON text.

mod findings;
mod options;
mod sample;

use js_sys::Function;
use leeway_calibrate::fit::Settings;
use leeway_calibrate::results;
use leeway_calibrate::results::{Pairing, for_fitting, for_measuring};
use leeway_core::runner::{InTurn, Runner};
use leeway_gate::profile::Profile;
use leeway_gate::{Gate, GateRequest};
use leeway_report::evaluation;
use wasm_bindgen::prelude::*;

use self::options::Options;

/// A profile's figures on some labels.
#[wasm_bindgen(getter_with_clone)]
pub struct Measured {
    /// The profile, if it was fitted on them.
    pub profile: Option<String>,
    /// As `leeway calibrate` prints them.
    pub figures: String,
    /// The report's file.
    pub html: String,
    /// The report's element.
    pub article: String,
    /// That element's style sheet.
    pub style: String,
    /// The main figures, each followed by what it is.
    pub findings: Vec<String>,
}

impl Measured {
    fn new(profile: Option<&Profile>, figures: &evaluation::Report) -> Result<Self, JsError> {
        let no_crop = |_: &_| None;
        Ok(Self {
            profile: profile.map(serde_json::to_string).transpose()?,
            figures: serde_json::to_string(figures)?,
            html: evaluation::html(figures, no_crop),
            article: evaluation::article(figures, no_crop),
            style: evaluation::STYLE.into(),
            findings: findings::of(&figures.evaluation),
        })
    }
}

/// Results with their risks and verdicts.
#[wasm_bindgen(getter_with_clone)]
pub struct Filtered {
    /// As `leeway filter` prints them.
    pub results: String,
    /// What that command warns of.
    pub warnings: Vec<String>,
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

/// An error that names the file at fault.
fn within(file: &str, why: impl std::fmt::Display) -> JsError {
    JsError::new(&format!("the {file}: {why}"))
}

/// As `leeway calibrate --detections`.
#[wasm_bindgen]
pub fn calibrate(labels: &str, results: &str, options: &str, progress: &Function) -> Result<Measured, JsError> {
    let options = Options::parse(options)?;
    let settings = Settings {
        default: options.request(GateRequest::default())?,
        gate: options.gate,
        seed: options.seed,
        ..Settings::default()
    };
    let (labels, results) = (options.labels(labels)?, options.results(results)?);
    let (corpus, subject) = for_fitting(results, &labels, &[], &options.pairing()?)?;
    let (profile, figures) = leeway_calibrate::calibrate(&corpus, subject, &settings, &runner(progress))?;
    let figures = leeway_report::evaluation::Report::new(
        figures,
        corpus.notes.iter().map(|text| leeway_core::message::Message { code: "note", text: text.clone() }).collect(),
        leeway_core::message::Skin::JavaScript,
    );
    Measured::new(Some(&profile), &figures)
}

/// As `leeway evaluate --detections`.
#[wasm_bindgen]
pub fn evaluate(
    labels: &str,
    results: &str,
    profile: &str,
    options: &str,
    progress: &Function,
) -> Result<Measured, JsError> {
    let (options, profile) = (Options::parse(options)?, Profile::from_json(profile)?);
    let (labels, results) = (options.labels(labels)?, options.results(results)?);
    let corpus =
        for_measuring(results, &labels, &[], &Pairing { matching: profile.matching, ..options.pairing()? }, &profile)?;
    Measured::new(
        None,
        &leeway_report::evaluation::Report::new(
            leeway_calibrate::evaluate(&corpus, &profile, &options.request(profile.default)?, &runner(progress))?,
            corpus
                .notes
                .iter()
                .map(|text| leeway_core::message::Message { code: "note", text: text.clone() })
                .collect(),
            leeway_core::message::Skin::JavaScript,
        ),
    )
}

/// As `leeway filter`.
#[wasm_bindgen]
pub fn filter(results: &str, profile: &str, options: &str, progress: &Function) -> Result<Filtered, JsError> {
    let (options, profile) = (Options::parse(options)?, Profile::from_json(profile)?);
    let (gate, mut bytes) = (profile.evidence.gate(&options.request(profile.default)?)?, Vec::new());
    let gate = Gate { keep_unjudged: options.keep_unjudged, ..gate };
    let filtered =
        results::filter(results, &profile, &gate, &runner(progress)).map_err(|why| within("results", why))?;
    filtered.write(&mut bytes, options.kept_only)?;
    let [kept, all] = filtered.counts();
    Ok(Filtered { results: String::from_utf8(bytes)?, warnings: filtered.warnings, kept, all })
}

/// The labels and the results of a made-up detector.
#[wasm_bindgen]
pub fn sample() -> Vec<String> {
    sample::files().into()
}
