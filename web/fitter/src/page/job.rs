//! Labels with no profile fit one, labels with a profile measure it, and either profile filters the results.

use anyhow::{Context, Result};
use leeway_calibrate::results::{FilterWarning, Results, filter_sized, joined, renumbered};
use leeway_calibrate::{CalibrationOptions, Measurement, calibrate_results, evaluate_results};
use leeway_core::message::{Explain, Skin};
use leeway_core::runner::Runner;
use leeway_dataset::results::gather;
use leeway_dataset::tree::extension;
use leeway_dataset::{Labelled, MissingLabels};
use leeway_gate::Warning;
use leeway_gate::profile::Profile;
use leeway_gate::profile::score_cut::CutEffect;
use leeway_report::evaluation::Report;
use leeway_report::role::FileRole;

use super::dropped::{Dropped, Tree, common_folder};
use super::labels::{self, ImagesByName};
use super::sentence;

/// The findings and notes by which a budget's guarantee doesn't hold, or the figures flatter the detector.
const LAPSES: [&str; 6] = [
    "budget_broken",
    "fitted_on_these_images",
    "splits_identical",
    "train_split_measured",
    "threshold_not_held_out",
    "boxes_may_be_corners",
];

/// What the view's controls say.
#[derive(Default)]
pub struct Choices {
    pub options: CalibrationOptions,
    pub missing_labels: Option<MissingLabels>,
}

/// What the view shows and offers to save.
pub struct Outcome {
    /// If it was fitted here.
    pub profile: Option<Profile>,
    /// If there were labels for the results.
    pub report: Option<Report>,
    /// All rows with their verdicts, and the kept ones alone.
    pub rows: Vec<u8>,
    pub kept_rows: Vec<u8>,
    /// How many are kept, and of how many.
    pub counts: [usize; 2],
    /// Reasons not to rely on the budget.
    pub warnings: Vec<String>,
    /// What was assumed or set aside.
    pub notes: Vec<String>,
}

pub fn run(dropped: &Dropped<'_>, choices: &Choices, runner: &impl Runner) -> Result<Outcome> {
    let options = &choices.options;
    let shards = results_as_json(dropped)?;
    let shards = Vec::from_iter(shards.iter().map(|[name, json]| (name.as_str(), json.as_str())));
    let results = Results::of_shards(&shards, runner)?;
    let saved = dropped.of(FileRole::Profile).first().map(|&(place, path)| {
        Profile::from_json(&dropped.contents.text(place)?).with_context(|| path.display().to_string())
    });
    let labelled = labels::read(dropped, &results, choices);
    let mut notes = Vec::new();
    let (profile, report, is_fitted) = match saved.transpose()? {
        None => {
            let (labelled, sizes) = labelled?.context("add the labels, or a profile")?;
            let (profile, measurement) = calibrate_results(&labelled.labels, &sizes, results, options, runner)?;
            (profile, Some(report(&labelled, measurement)), true)
        }
        Some(profile) => {
            let known = labelled.as_ref().ok().and_then(Option::as_ref).map(|(labelled, _)| &labelled.labels);
            let is_renumbered = options.category_ids.is_some() || options.class_map != Default::default();
            let filtering = match is_renumbered {
                true => renumbered(profile.clone(), results.clone(), known, &options.pairing(Some(&profile)))?,
                false => profile.clone(),
            };
            // Labels that are left from other results must not stand in the way of these.
            let measured = labelled.and_then(|labelled| {
                let Some((labelled, sizes)) = labelled else { return Ok(None) };
                let measurement = evaluate_results(&labelled.labels, &sizes, results, &profile, options, runner)?;
                Ok(Some(report(&labelled, measurement)))
            });
            let unmeasured =
                |why| notes.push(format!("The labels aren't used, so nothing is measured: {}.", sentence(&why)));
            (filtering, measured.map_err(unmeasured).ok().flatten(), false)
        }
    };
    let json = joined(&shards)?;
    let images = ImagesByName::new(dropped);
    let filtered = filter_sized(&json, &|file| images.size(file), &profile, &options.gate_of(&profile)?, runner)?;
    let [mut rows, mut kept_rows] = [Vec::new(), Vec::new()];
    filtered.write(&mut rows, false)?;
    filtered.write(&mut kept_rows, true)?;

    let mut said = Vec::from_iter(filtered.warnings.iter().map(|warning| {
        let message = leeway_report::filter::message(warning, Skin::Page);
        (is_lapse(warning) || LAPSES.contains(&message.code), message.text)
    }));
    if let Some(Report { summary, summary_codes, notes, note_codes, .. }) = &report {
        let findings = summary_codes.iter().zip(summary).filter(|(code, _)| LAPSES.contains(code));
        let own = findings.chain(note_codes.iter().zip(notes));
        said.extend(own.map(|(code, text)| (LAPSES.contains(code), text.clone())));
    }
    let mut warnings = Vec::new();
    for (is_lapse, text) in said {
        let list = if is_lapse { &mut warnings } else { &mut notes };
        if !list.contains(&text) {
            list.push(text);
        }
    }
    let profile = is_fitted.then_some(profile);
    Ok(Outcome { profile, report, rows, kept_rows, counts: filtered.counts(), warnings, notes })
}

fn is_lapse(warning: &FilterWarning) -> bool {
    match warning {
        FilterWarning::Gate(Warning::ScoreCut(cut)) => cut.effect != CutEffect::Holds,
        FilterWarning::Gate(Warning::Unjudged(_)) | FilterWarning::Input(_) | FilterWarning::BelowFloor { .. } => false,
        FilterWarning::Gate(_) => true,
    }
}

fn report(labelled: &Labelled, measurement: Measurement) -> Report {
    let notes = labelled.notes.iter().chain(&measurement.notes).map(|note| note.message(Skin::Page)).collect();
    Report::new(measurement.evaluation, notes, Skin::Page)
}

/// The name and the text of each JSON file. All text files together are one more.
fn results_as_json(dropped: &Dropped<'_>) -> Result<Vec<[String; 2]>> {
    let mut shards = Vec::new();
    let mut texts = Vec::new();
    for (place, path) in dropped.of(FileRole::Results) {
        let text = dropped.contents.text(place)?;
        if extension(path) != "txt" || text.trim_start().starts_with(['[', '{']) {
            shards.push([path.display().to_string(), text]);
        } else {
            texts.push((place, path));
        }
    }
    if let Some(folder) = common_folder(&texts) {
        let paths = Vec::from_iter(texts.iter().map(|&(_, path)| path.to_owned()));
        shards.push(["the text results".into(), gather(&Tree::new(&texts, dropped.contents), &paths, folder)?]);
    }
    Ok(shards)
}
