//! `leeway calibrate` and `leeway evaluate`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use leeway_engine::calibration::{self, DataFiles, LoadedModel};
use leeway_engine::dataset::Labelled;
use leeway_engine::engine::{Engine, read_profile};
use leeway_engine::model::MAX_PASSES;
use leeway_engine::model::choice::ModelChoice;
use leeway_engine::output;
use leeway_shared::calibrate::evaluation::AuditRow;
use leeway_shared::calibrate::results::{MissingResults, Numbering};
use leeway_shared::calibrate::{CalibrationOptions, Measurement};
use leeway_shared::core::message::Skin;
use leeway_shared::gate::IouLevels;
use leeway_shared::gate::matching::Matching;
use leeway_shared::gate::profile::Profile;
use leeway_shared::report::evaluation::{self, Report};
use serde::Serialize;

use super::data::Data;
use super::machine::Machine;
use super::{WrongCall, log, print_json};
use crate::flags::gate::{BudgetFlags, FitFlags, MeasureFlags, MissingLabelsFlag, ViewsFlag};
use crate::flags::named;

/// Labels, and the detector or its results.
#[derive(Debug, clap::Args)]
struct InputFlags {
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    unlabelled: MissingLabelsFlag,
    /// COCO or MegaDetector results, their shards, or a folder of text results, in place of a model. --images then serves only for sizes and the report's crops
    #[arg(long, value_name = "RESULTS", num_args = 1..)]
    detections: Option<Vec<PathBuf>>,
    /// What its category ids count: labels, from-0, from-1, less-1, coco80 or coco91 [default: by name, else the labels' ids]
    #[arg(long, value_name = "WHAT", value_parser = named::<Numbering>, requires = "detections")]
    category_ids: Option<Numbering>,
    /// What a labelled image with no result is: missed, or skip if the detector wasn't run on it [default: missed; refused if too many]
    #[arg(long, value_name = "WHAT", value_parser = named::<MissingResults>, requires = "detections")]
    missing_results: Option<MissingResults>,
    /// detr, parts, an ONNX file, or a file from `leeway train`
    #[arg(long, default_value = "detr", conflicts_with = "detections")]
    model: ModelChoice,
    /// Where to write the report
    #[arg(long, value_name = "HTML")]
    report: Option<PathBuf>,
    /// Where to write every box's verdict and every missed object, with the likeliest label errors first
    #[arg(long, value_name = "JSON")]
    verdicts: Option<PathBuf>,
    #[command(flatten)]
    measures: MeasureFlags,
}

/// What `--verdicts` writes.
#[derive(Serialize)]
struct VerdictsFile {
    /// The format, by which an earlier such file is known.
    leeway_verdicts: u32,
    iou: f64,
    verdicts: Vec<AuditRow>,
}

impl InputFlags {
    /// `profile` is where a new one will be written.
    fn check(&self, profile: Option<&PathBuf>) -> Result<()> {
        if self.detections.is_none() {
            self.data.need_images(", or --detections RESULTS")?;
        }
        let outputs = [
            ("--out", profile, output::PROFILE),
            ("--report", self.report.as_ref(), output::REPORT),
            ("--verdicts", self.verdicts.as_ref(), output::VERDICTS),
        ];
        let outputs: Vec<_> = outputs.into_iter().filter_map(|(flag, path, kind)| Some((flag, path?, kind))).collect();
        for (place, &(flag, path, kind)) in outputs.iter().enumerate() {
            output::check(path, kind)?;
            if let Some((other, ..)) = outputs[..place].iter().find(|other| output::are_one(other.1, path)) {
                bail!(WrongCall(format!("{other} and {flag} name the same file")));
            }
        }
        Ok(())
    }

    /// These options, with how the flags pair labels and boxes.
    fn fill(&self, options: CalibrationOptions) -> Result<CalibrationOptions> {
        Ok(CalibrationOptions {
            class_map: self.data.class_map()?,
            group_by: self.data.group_by(),
            category_ids: self.category_ids,
            missing_results: self.missing_results,
            verdicts: self.verdicts.is_some(),
            ..self.measures.fill(options)
        })
    }

    fn files(&self) -> DataFiles<'_> {
        DataFiles {
            labels: &self.data.labels,
            images: self.data.images.as_deref(),
            missing_labels: self.unlabelled.missing_labels,
            results: self.detections.as_deref(),
        }
    }

    /// Writes the verdicts and the report, and prints the summary and the metrics.
    fn finish(&self, mut measurement: Measurement, labelled: &Labelled) -> Result<()> {
        if let Some((path, verdicts)) = self.verdicts.as_ref().zip(measurement.evaluation.verdicts.take()) {
            let iou = IouLevels::iou(measurement.evaluation.gate.iou.indices().start);
            output::save(path, &serde_json::to_vec(&VerdictsFile { leeway_verdicts: 1, iou, verdicts })?)?;
        }
        let notes = measurement.messages(Skin::Command);
        let report = Report::new(measurement.evaluation, notes, Skin::Command);
        if let Some(path) = &self.report {
            output::save(path, evaluation::html(&report, |case| calibration::crop(labelled, case)).as_bytes())?;
        }
        log::say("");
        report.summary.iter().for_each(|sentence| log::say(sentence));
        log::say("");
        print_json(&report)
    }
}

#[derive(Debug, clap::Args)]
#[command(after_help = "The labelled images must be ones that the detector wasn't trained on.")]
pub struct Calibrate {
    #[command(flatten)]
    inputs: InputFlags,
    /// Where to write the profile
    #[arg(long, value_name = "PROFILE")]
    out: PathBuf,
    /// Add the spread over this many dropout passes of DETR's decoder to the signals [default: off; 10 with no number]
    #[arg(long, value_name = "PASSES", num_args = 0..=1, default_missing_value = "10", conflicts_with = "detections")]
    #[arg(value_parser = clap::value_parser!(u8).range(2..=i64::from(MAX_PASSES)))]
    dropout: Option<u8>,
    #[command(flatten)]
    fit: FitFlags,
    #[command(flatten)]
    budget: BudgetFlags,
}

impl Calibrate {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let inputs = &self.inputs;
        let options = self.fit.fill(CalibrationOptions { seed: machine.seed, ..self.budget.options().into() });
        // A wrong budget is refused before any file is read.
        options.settings()?;
        let passes = self.dropout.unwrap_or(0).into();
        if passes > 0 && inputs.model != ModelChoice::Detr {
            return Err(
                WrongCall("--dropout is for DETR; a parts model gets it from `leeway train --dropout`".into()).into()
            );
        }
        inputs.check(Some(&self.out))?;
        let options = inputs.fill(options)?;
        let (mut labelled, results) = inputs.files().read(&options)?;
        let load = || {
            let detector = inputs.model.load(&machine.weights()?, passes, &machine.device)?.into();
            Ok(LoadedModel { choice: &inputs.model, detector, passes, cache: machine.outputs()? })
        };
        let fitted = calibration::calibrate(&mut labelled, results, load, &options)?;
        output::save(&self.out, &fitted.to_bytes()?)?;
        inputs.finish(fitted.measurement, &labelled)
    }
}

#[derive(Debug, clap::Args)]
pub struct Evaluate {
    #[command(flatten)]
    inputs: InputFlags,
    /// The profile to measure [default: the model's built-in one]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    #[command(flatten)]
    views: ViewsFlag,
    /// How boxes are judged: coco or paper [default: as the profile's were]
    #[arg(long, value_name = "HOW", value_parser = named::<Matching>)]
    matching: Option<Matching>,
    #[command(flatten)]
    budget: BudgetFlags,
}

impl Evaluate {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let inputs = &self.inputs;
        inputs.check(None)?;
        let options = inputs.fill(CalibrationOptions { matching: self.matching, ..self.budget.options().into() })?;
        // A large profile takes about as long to read as the labels do.
        let (profile, read) = rayon::join(|| self.profile(&options), || inputs.files().read(&options));
        let profile = profile?;
        let (mut labelled, results) = read?;
        let load = || {
            let engine = Engine::load(&inputs.model, Some(profile.clone()), &machine.weights()?, &machine.device)?;
            Ok(LoadedModel {
                choice: &inputs.model,
                detector: engine.detector,
                passes: profile.passes,
                cache: machine.outputs()?,
            })
        };
        let measurement = calibration::evaluate(&mut labelled, results, load, &profile, &options)?;
        inputs.finish(measurement, &labelled)
    }

    /// The profile to measure, if it can back the budget.
    fn profile(&self, options: &CalibrationOptions) -> Result<Profile> {
        let given = self.profile.as_deref().map(read_profile).transpose()?;
        let profile = match self.inputs.detections {
            None => self.inputs.model.profile(given, self.views.views)?,
            Some(_) => {
                CalibrationOptions { views: self.views.views, ..Default::default() }.check_for_results()?;
                given
            }
        };
        let profile =
            profile.ok_or(WrongCall("give the --profile that `leeway calibrate` fitted for this detector".into()))?;
        options.request(&profile)?;
        Ok(profile)
    }
}
