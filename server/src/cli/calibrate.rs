//! `leeway calibrate` and `leeway evaluate`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use leeway_engine::batch::Cores;
use leeway_engine::calibration;
use leeway_engine::dataset::{Dataset, Labelled, TrainingImages, UnlabelledFlag};
use leeway_engine::engine::{Engine, read_profile};
use leeway_engine::model::choice::ModelChoice;
use leeway_engine::model::{Detector, MAX_PASSES};
use leeway_engine::options::{BudgetOptions, FitOptions, named};
use leeway_shared::calibrate::corpus::{Corpus, Subject};
use leeway_shared::calibrate::evaluation::Evaluation;
use leeway_shared::calibrate::results::{MissingResults, Numbering, Pairing, Results, for_fitting, for_measuring};
use leeway_shared::calibrate::{calibrate, evaluate};
use leeway_shared::gate::matching::Matching;
use leeway_shared::report::evaluation;

use super::data::Data;
use super::machine::Machine;
use super::{WrongCall, log, out, print_json};

/// Labels, and the detector or its results.
#[derive(Debug, clap::Args)]
struct Inputs {
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    unlabelled: UnlabelledFlag,
    /// A COCO results file, or its shards, in place of a model. --images then serves only for sizes and the report's crops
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
}

impl Inputs {
    fn check(&self) -> Result<()> {
        if self.detections.is_none() {
            self.data.need_images(", or --detections RESULTS")?;
        }
        self.report.iter().try_for_each(|path| out::check(path, out::REPORT))
    }

    /// The labels and, if there are any, the results. Large files take seconds each, so they are read side by side.
    fn read(&self) -> Result<(Labelled, Option<Results>)> {
        let (labelled, results) =
            rayon::join(|| self.data.read(), || self.detections.as_deref().map(calibration::results));
        let (mut labelled, results) = (labelled?, results.transpose()?);
        labelled.settle(self.unlabelled.missing_labels, results.as_ref())?;
        Ok((labelled, results.map(|results| results.with_missing(self.missing_results))))
    }

    fn pairing(&self, matching: Matching) -> Result<Pairing> {
        Ok(Pairing { numbering: self.category_ids, class_map: self.data.class_map()?, matching })
    }

    fn both_files(&self) -> String {
        let results = self.detections.iter().flatten().map(|path| path.display().to_string());
        format!("{} against {}", results.collect::<Vec<_>>().join(", "), self.data.labels.display())
    }

    fn detect(
        &self,
        detector: &dyn Detector,
        labelled: &Labelled,
        matching: Matching,
        machine: &Machine,
    ) -> Result<Corpus> {
        let dataset = Dataset::new(
            labelled,
            &detector.description().classes,
            |label| detector.class_of(label),
            &self.data.class_map()?,
        )?;
        calibration::corpus(detector, &dataset, matching, &machine.outputs()?)
    }

    fn finish(&self, figures: Evaluation, notes: &[String], labelled: &Labelled) -> Result<()> {
        let figures = leeway_shared::report::evaluation::Report::new(
            figures,
            labelled
                .notes
                .iter()
                .chain(notes)
                .map(|text| leeway_shared::core::message::Message { code: "note", text: text.clone() })
                .collect(),
            leeway_shared::core::message::Skin::Command,
        );
        if let Some(path) = &self.report {
            out::save(path, evaluation::html(&figures, |specimen| calibration::crop(labelled, specimen)).as_bytes())?;
        }
        log::say("");
        figures.summary.iter().for_each(|sentence| log::say(sentence));
        log::say("");
        print_json(&figures)
    }
}

fn warn_of(corpus: &Corpus) {
    corpus.notes.iter().for_each(|note| tracing::warn!("{note}"));
}

/// Leaves out the images that the model was trained on, and says how many.
fn without_training_images(labelled: &mut Labelled, trained: &TrainingImages) -> Result<usize> {
    let (seen, all) = (trained.among(labelled)?, labelled.labels.images.len());
    ensure!(
        seen.len() < all,
        "the model was trained on all {all} of these images, so a profile fitted on them would flatter it; label other \
         images, or use the profile that came with the model"
    );
    if let Some(first) = seen.first() {
        let count = seen.len();
        labelled.note(format!(
            "The model was trained on {count} of the {all} images, such as {first}, which are left out."
        ));
        labelled.leave_out(&seen);
    }
    Ok(seen.len())
}

fn note_training_images(labelled: &mut Labelled, trained: &TrainingImages) -> Result<()> {
    let count = trained.among(labelled)?.len();
    if count > 0 {
        labelled.note(format!("The model was trained on {count} of these images, so the figures flatter it."));
    }
    Ok(())
}

#[derive(Debug, clap::Args)]
#[command(after_help = "The labelled images must be ones that the detector wasn't trained on.")]
pub struct Calibrate {
    #[command(flatten)]
    inputs: Inputs,
    /// Where to write the profile
    #[arg(long, value_name = "PROFILE")]
    out: PathBuf,
    /// Add the spread over this many dropout passes of DETR's decoder to the signals [default: off; 10 with no number]
    #[arg(long, value_name = "PASSES", num_args = 0..=1, default_missing_value = "10", conflicts_with = "detections")]
    #[arg(value_parser = clap::value_parser!(u8).range(2..=i64::from(MAX_PASSES)))]
    dropout: Option<u8>,
    #[command(flatten)]
    fit: FitOptions,
    #[command(flatten)]
    budget: BudgetOptions,
}

impl Calibrate {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let (inputs, settings, passes) =
            (&self.inputs, self.fit.settings(&self.budget, machine.seed)?, self.dropout.unwrap_or(0).into());
        if passes > 0 && inputs.model != ModelChoice::Detr {
            return Err(
                WrongCall("--dropout is for DETR; a parts model gets it from `leeway train --dropout`".into()).into()
            );
        }
        inputs.check()?;
        out::check(&self.out, out::PROFILE)?;
        ensure!(
            !inputs.report.iter().any(|report| out::are_one(report, &self.out)),
            WrongCall("--out and --report name the same file".into())
        );
        let (mut labelled, results) = inputs.read()?;
        let mut left_out = labelled.without_train_split();
        let mut trained_file = None;
        let (corpus, subject) = match results {
            Some(results) => {
                left_out += without_training_images(&mut labelled, &TrainingImages::of_results(results.model())?)?;
                let paired = for_fitting(
                    results,
                    &labelled.labels,
                    &calibration::sizes(&labelled)?,
                    &inputs.pairing(self.fit.matching)?,
                );
                paired.inspect(|(corpus, _)| warn_of(corpus)).with_context(|| inputs.both_files())?
            }
            None => {
                let detector = inputs.model.load(&machine.weights()?, passes, &machine.device)?;
                let trained = TrainingImages::of(&inputs.model, &*detector)?;
                left_out += without_training_images(&mut labelled, &trained)?;
                trained_file = Some(trained).filter(|_| TrainingImages::is_trained_file(&inputs.model, &*detector));
                let model = detector.description();
                let subject =
                    Subject { model: model.identity.clone(), score_floor: model.score_floor, passes, results: None };
                (inputs.detect(&*detector, &labelled, self.fit.matching, machine)?, subject)
            }
        };
        tracing::info!("fitting error bars and risks on {} images", corpus.examples.len());
        let (profile, figures) = match calibrate(&corpus, subject, &settings, &Cores) {
            Err(why) if left_out > 0 => {
                Err(why).context(format!("without the {left_out} images that the detector was trained on"))?
            }
            fitted => fitted?,
        };
        let notes = corpus.notes.clone();
        drop(corpus);
        out::save(&self.out, &TrainingImages::store(&profile, trained_file.as_ref())?)?;
        inputs.finish(figures, &notes, &labelled)
    }
}

#[derive(Debug, clap::Args)]
pub struct Evaluate {
    #[command(flatten)]
    inputs: Inputs,
    /// The profile to measure [default: the model's built-in one]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// How boxes are judged: coco or paper [default: as the profile's were]
    #[arg(long, value_name = "HOW", value_parser = named::<Matching>)]
    matching: Option<Matching>,
    #[command(flatten)]
    budget: BudgetOptions,
}

impl Evaluate {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let inputs = &self.inputs;
        inputs.check()?;
        let profile = match (&self.profile, &inputs.detections) {
            (Some(path), _) => Some(read_profile(path)?),
            (None, None) => inputs.model.built_in_profile()?,
            (None, Some(_)) => None,
        };
        let profile =
            profile.ok_or(WrongCall("give the --profile that `leeway calibrate` fitted for this detector".into()))?;
        let (request, matching) = (self.budget.request(profile.default)?, self.matching.unwrap_or(profile.matching));
        profile.evidence.gate(&request)?;
        let (mut labelled, results) = inputs.read()?;
        labelled.without_train_split();
        let corpus = match results {
            Some(results) => {
                note_training_images(&mut labelled, &TrainingImages::of_results(results.model())?)?;
                let paired = for_measuring(
                    results,
                    &labelled.labels,
                    &calibration::sizes(&labelled)?,
                    &inputs.pairing(matching)?,
                    &profile,
                );
                paired.inspect(warn_of).with_context(|| inputs.both_files())?
            }
            None => {
                let engine = Engine::load(&inputs.model, Some(profile.clone()), &machine.weights()?, &machine.device)?;
                note_training_images(&mut labelled, &TrainingImages::of(&inputs.model, &*engine.detector)?)?;
                inputs.detect(&*engine.detector, &labelled, matching, machine)?
            }
        };
        inputs.finish(evaluate(&corpus, &profile, &request, &Cores)?, &corpus.notes, &labelled)
    }
}
