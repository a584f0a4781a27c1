//! The Calibrate view's work, inside the worker.

use leeway_shared::calibrate::{GateMethod, Runner, Settings, calibrate, evaluate};
use leeway_shared::figures::Figures;
use leeway_shared::gate::GateRequest;
use leeway_shared::labels::{ClassMap, GroupBy, coco};
use leeway_shared::profile::Profile;
use leeway_shared::report;
use leeway_shared::results::{Numbering, Pairing, Results, filter, for_fitting, for_measuring};
use serde::{Deserialize, Serialize};

/// What the controls say.
#[derive(Serialize, Deserialize)]
pub struct Options {
    /// `None` takes the profile's own, or the usual one.
    pub request: Option<GateRequest>,
    pub gate: Option<GateMethod>,
    pub numbering: Option<Numbering>,
    pub class_map: String,
    pub group_by: String,
}

/// The files to save, as text, and what to say of them.
#[derive(Default, Serialize, Deserialize)]
pub struct Outputs {
    pub profile: Option<String>,
    pub report: Option<String>,
    pub figures: Option<String>,
    pub filtered: String,
    pub message: String,
}

type Failure = Box<dyn std::error::Error>;

/// Labels without a profile fit one, labels with a profile measure it, and the results are filtered by either.
pub fn run(
    options: &Options,
    labels: Option<&str>,
    results: &str,
    profile: Option<&str>,
    runner: &impl Runner,
) -> Result<Outputs, Failure> {
    let group_by = Some(options.group_by.trim()).filter(|name| !name.is_empty()).map(GroupBy::from).unwrap_or_default();
    let labels =
        labels.map(|json| coco::parse(json, &group_by)).transpose().map_err(|why| format!("The labels: {why}"))?;
    let rows = || Results::parse(results).map_err(|why| format!("The results: {why}"));
    let mut pairing =
        Pairing { numbering: options.numbering, class_map: ClassMap::parse(&options.class_map)?, ..Pairing::default() };
    let mut outputs = Outputs::default();
    let (profile, figures): (Profile, Option<Figures>) = match (profile.map(Profile::from_json).transpose()?, labels) {
        (Some(profile), Some(labels)) => {
            pairing.matching = profile.matching;
            let corpus = for_measuring(rows()?, &labels, &[], &pairing, &profile)?;
            let figures = evaluate(&corpus, &profile, &options.request.unwrap_or(profile.default), runner)?;
            (profile, Some(figures))
        }
        (None, Some(labels)) => {
            let (corpus, subject) = for_fitting(rows()?, &labels, &[], &pairing)?;
            let settings =
                Settings { default: options.request.unwrap_or_default(), gate: options.gate, ..Settings::default() };
            let (profile, figures) = calibrate(&corpus, subject, &settings, runner)?;
            outputs.profile = Some(serde_json::to_string(&profile)?);
            (profile, Some(figures))
        }
        (Some(profile), None) => (profile, None),
        (None, None) => return Err("Add the labels, or a profile.".into()),
    };
    let gate = profile.evidence.gate(&options.request.unwrap_or(profile.default))?;
    let (filtered, mut bytes) = (filter(results, &profile, &gate, runner)?, Vec::new());
    filtered.write(&mut bytes, false)?;
    let [kept, all] = filtered.counts().map(|count| report::words::count(count as f64));
    Ok(Outputs {
        report: figures.as_ref().map(|figures| report::html(figures, |_| None)),
        figures: figures.as_ref().map(serde_json::to_string).transpose()?,
        filtered: String::from_utf8(bytes)?,
        message: format!("The gate keeps {kept} of the {all} results. {}", filtered.warnings.join(" ")),
        ..outputs
    })
}
