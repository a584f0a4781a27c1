//! `leeway triage`: unlabelled images into accepted labels and a queue for review.

mod output;
mod source;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use leeway_engine::engine::{FailedImages, read_profile};
use leeway_shared::calibrate::CalibrationOptions;
use leeway_shared::calibrate::results::MissingResults;
use leeway_shared::calibrate::triage::{self, ErrorBudget, labelling_gate};
use leeway_shared::gate::profile::Profile;
use leeway_shared::gate::{Acceptance, Drift, Gate};
use leeway_shared::report::numbers::{bounded, percent};
use serde::Serialize;

use self::output::OutputFlags;
use self::source::{JudgedImages, named_images};
use super::detect::warn;
use super::log::say;
use super::machine::Machine;
use super::{ModelOptions, WrongCall, print_json};
use crate::flags::gate::{BudgetFlags, UnjudgedFlag};
use crate::flags::named;

#[derive(Debug, clap::Args)]
pub struct Triage {
    /// A folder of unlabelled images. With --detections it may be a COCO file that lists them, or be left out
    #[arg(required_unless_present = "detections")]
    images: Option<PathBuf>,
    /// Accept as many images as keep the share with a false box or a missed object under this, with 90% confidence
    /// [default: no guarantee; accept an image if all of its boxes pass the gate]
    #[arg(long, value_name = "SHARE")]
    error_rate: Option<f64>,
    /// The detector's results on the images, or their shards, in place of a model
    #[arg(long, value_name = "RESULTS", num_args = 1.., requires = "profile", conflicts_with = "model")]
    detections: Option<Vec<PathBuf>>,
    /// What an image with no result is: missed, or skip if the detector wasn't run on it [default: missed; refused if too many]
    #[arg(long, value_name = "WHAT", value_parser = named::<MissingResults>, requires = "detections")]
    missing_results: Option<MissingResults>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    unjudged: UnjudgedFlag,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    budget: BudgetFlags,
}

#[derive(Serialize)]
struct TriageSummary<'a> {
    images: usize,
    accepted: usize,
    /// How many of those have no label.
    accepted_empty: usize,
    review: usize,
    failed: usize,
    /// How many boxes are of classes that the profile's labels lack.
    unjudged: usize,
    gate: &'a Gate,
    budget: Option<ErrorBudget>,
    /// How many labelled images `measured` rests on.
    measured_on: usize,
    measured: Option<Acceptance>,
    drift: Option<Drift>,
}

/// How often the same rule was wrong on the labelled images, in a sentence.
fn error_rate(measured: Option<Acceptance>, images: usize) -> String {
    match measured {
        Some(measured) if measured.error_rate.is_some() => format!(
            "On the profile's {images} labelled images, {} of those accepted had an error: {} a missed object, and {} a false box.",
            bounded(measured.error_rate),
            bounded(measured.with_missed_object),
            bounded(measured.with_false_box)
        ),
        Some(_) => {
            "This gate accepts none of the profile's labelled images, so the error rate of accepted ones is unknown."
                .into()
        }
        None => {
            "This profile can't tell the error rate of accepted images; calibrate again, with COCO's matching.".into()
        }
    }
}

impl Triage {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let images = self.images.as_deref();
        if let Some((paths, profile)) = self.detections.as_ref().zip(self.model.profile.as_ref()) {
            self.output.claim(std::iter::empty())?;
            let profile = read_profile(profile)?;
            CalibrationOptions { views: self.model.views.views, ..Default::default() }.check_for_results()?;
            // Only an error rate accepts a blank image, so without one it does no harm to take an unseen image for that.
            let missing = self.missing_results.or(self.error_rate.is_none().then_some(MissingResults::Missed));
            let judged = JudgedImages::of_results(paths, missing, images, &profile, &self.gate(&profile)?)?;
            let rule = triage::Triage::new(&judged.profile, &judged.gate, self.error_rate)?;
            return self.finish(judged, &rule);
        }
        let folder = images.ok_or(WrongCall("give a folder of images".into()))?;
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let named = named_images(folder)?;
        // A taken folder and a rate that can't be backed are refused before the long work.
        self.output.claim(named.iter().map(|(_, name)| name))?;
        let engine = self.model.load(machine)?;
        let profile = engine.profile.as_ref().ok_or(WrongCall("triage needs this model's --profile".into()))?;
        let gate = self.gate(profile)?;
        let rule = triage::Triage::new(profile, &gate, self.error_rate)?;
        self.finish(JudgedImages::of_model(&engine, profile, gate, &named, &machine.outputs()?)?, &rule)
    }

    fn gate(&self, profile: &Profile) -> Result<Gate> {
        Ok(self.unjudged.apply(labelling_gate(profile, self.budget.options(), self.error_rate)?))
    }

    /// Writes the files and prints the summary. Fails if any image did.
    fn finish(&self, mut judged: JudgedImages<'_>, rule: &triage::Triage) -> Result<()> {
        let out = &self.output.out;
        let failed = judged.failed.len();
        let images = judged.images.len() + failed;
        ensure!(
            images > 0,
            "the results name no image, so nothing in {} is changed; give the images' folder",
            out.display()
        );
        ensure!(failed < images, "all {images} images failed, so nothing in {} is changed", out.display());
        let unjudged = judged.settle_unjudged();
        let verdicts = rule.sort(&judged.images);
        self.output.write(&judged, &verdicts, self.images.as_deref().filter(|path| path.is_dir()))?;

        let accepted = || judged.images.iter().zip(&verdicts).filter(|(_, verdict)| verdict.accepted);
        let summary = TriageSummary {
            images,
            accepted: accepted().count(),
            accepted_empty: accepted()
                .filter(|(image, _)| !image.detections.iter().any(|own| image.passes(own)))
                .count(),
            review: verdicts.len() - accepted().count(),
            failed,
            unjudged,
            gate: &judged.gate,
            budget: rule.budget,
            measured_on: judged.profile.evidence.images,
            measured: rule.measured,
            drift: judged.drift,
        };
        summary.sentences(&out.join("review")).iter().for_each(|sentence| say(sentence));
        print_json(&summary)?;
        judged.drift.inspect(|&drift| warn(&drift.into()));
        ensure!(failed == 0, FailedImages { failed, all: images });
        Ok(())
    }
}

impl TriageSummary<'_> {
    fn sentences(&self, queue: &Path) -> [String; 3] {
        let Self { accepted, accepted_empty, review, .. } = self;
        let empty = if *accepted_empty > 0 {
            format!(", {accepted_empty} of them as holding no object")
        } else {
            String::new()
        };
        let promise = self.budget.map_or("No budget limits that rate: give --error-rate for one.".into(), |budget| {
            format!("On new images like those, at most {} have one, with 90% confidence.", percent(budget.error_rate))
        });
        [
            format!("{accepted} images are accepted{empty}, and {review} wait for review in {}.", queue.display()),
            error_rate(self.measured, self.measured_on),
            promise,
        ]
    }
}
