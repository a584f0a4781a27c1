//! Calibrating, evaluating and filtering, on files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use leeway_engine::batch::Cores;
use leeway_engine::calibration::{DataFiles, ResultsFiles, calibrate_on, crop, evaluate_on};
use leeway_engine::dataset::{Labelled, results};
use leeway_engine::output;
use leeway_shared::calibrate::results::filter_sized;
use leeway_shared::calibrate::{CalibrationOptions, Measurement};
use leeway_shared::core::message::Skin;
use leeway_shared::report::evaluation::{Report, html};
use leeway_shared::report::filter::warnings;
use pyo3::prelude::*;

use crate::error::{Result, Told, told};
use crate::options::{self, Arguments};
use crate::profile::Profile;
use crate::threads::detached;

/// A report's figures as JSON, and its page.
type Reported = (String, String);

/// The labels and the results, read as the arguments say.
struct Inputs {
    labelled: Labelled,
    results: ResultsFiles,
    options: CalibrationOptions,
}

impl Inputs {
    /// `check` refuses a wrong budget before any file is read.
    fn read(
        labels: &Path,
        results: &[PathBuf],
        mut arguments: Arguments,
        check: impl FnOnce(&CalibrationOptions) -> Result<()>,
    ) -> Result<Self> {
        let images: Option<PathBuf> = options::take(&mut arguments, "images")?;
        let missing_labels = options::take(&mut arguments, "missing-labels")?;
        let options = options::read(&arguments)?;
        check(&options)?;
        let files = DataFiles { labels, images: images.as_deref(), missing_labels, results: Some(results) };
        let (labelled, results) = files.read(&options)?;
        Ok(Self { labelled, results: results.context("no results were read")?, options })
    }
}

fn report(measurement: Measurement, labelled: &Labelled) -> Result<Reported> {
    let notes = measurement.messages(Skin::Python);
    let report = Report::new(measurement.evaluation, notes, Skin::Python);
    Ok((serde_json::to_string(&report)?, html(&report, |case| crop(labelled, case))))
}

#[pyfunction]
pub fn calibrate(
    py: Python<'_>,
    labels: PathBuf,
    results: Vec<PathBuf>,
    arguments: Arguments,
) -> Result<(Profile, Reported)> {
    detached(py, arguments, |arguments| {
        let check = |options: &CalibrationOptions| Ok(options.settings().map(drop)?);
        let Inputs { mut labelled, results, options } = Inputs::read(&labels, &results, arguments, check)?;
        let fitted = calibrate_on(&mut labelled, || Ok(results), &options)?;
        let text = String::from_utf8(fitted.to_bytes()?)?;
        Ok((Profile { parsed: Arc::new(fitted.profile), text }, report(fitted.measurement, &labelled)?))
    })
}

#[pyfunction]
pub fn evaluate(
    py: Python<'_>,
    labels: PathBuf,
    results: Vec<PathBuf>,
    profile: &Profile,
    arguments: Arguments,
) -> Result<Reported> {
    detached(py, arguments, |arguments| {
        let check = |options: &CalibrationOptions| Ok(options.request(&profile.parsed).map(drop)?);
        let Inputs { mut labelled, results, options } = Inputs::read(&labels, &results, arguments, check)?;
        report(evaluate_on(&mut labelled, || Ok(results), &profile.parsed, &options)?, &labelled)
    })
}

/// The judged rows as JSON, and the warnings.
#[pyfunction]
pub fn filter(
    py: Python<'_>,
    results: PathBuf,
    profile: &Profile,
    arguments: Arguments,
) -> Result<(String, Vec<Told>)> {
    detached(py, arguments, |mut arguments| {
        let images: Option<PathBuf> = options::take(&mut arguments, "images")?;
        let options: CalibrationOptions = options::read(&arguments)?;
        let gate = options.gate_of(&profile.parsed)?;
        let json = results::as_json(&results)?;
        let images = images.as_deref().or(results.parent()).unwrap_or(Path::new(""));
        let size_of = |file: &str| results::image_size(images, file);
        let filtered = filter_sized(&json, &size_of, &profile.parsed, &gate, &Cores)
            .with_context(|| results.display().to_string())?;
        let mut rows = Vec::new();
        filtered.write(&mut rows, options.kept_only)?;
        Ok((String::from_utf8(rows)?, warnings(&filtered, Skin::Python).into_iter().map(told).collect()))
    })
}

#[pyfunction]
pub fn save_report(py: Python<'_>, path: PathBuf, html: &str) -> Result<()> {
    output::check(&path, output::REPORT)?;
    Ok(py.detach(|| output::save(&path, html.as_bytes()))?)
}
