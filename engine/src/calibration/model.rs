//! Calibrates or evaluates a model by running it on the labelled images.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use leeway_shared::calibrate::corpus::{Corpus, Example, Subject};
use leeway_shared::calibrate::results::Pairing;
use leeway_shared::calibrate::{CalibrationOptions, Measurement};
use leeway_shared::gate::matching::Matching;
use leeway_shared::gate::profile::Profile;
use leeway_shared::gate::profile::results_kind::ModelTag;

use super::{BoxSource, FittedProfile, ResultsFiles, calibrate_on, evaluate_on};
use crate::batch::each_image;
use crate::dataset::{Dataset, Labelled, TrainingImages, log_note};
use crate::model::Detector;
use crate::model::cache::OutputCache;
use crate::model::choice::ModelChoice;
use crate::progress::Progress;

/// A model that is ready to run.
pub struct LoadedModel<'a> {
    /// Which one it is.
    pub choice: &'a ModelChoice,
    /// Its network.
    pub detector: Arc<dyn Detector>,
    /// How many dropout passes it was asked for.
    pub passes: usize,
    /// Its outputs from earlier runs.
    pub cache: OutputCache,
}

/// [`calibrate_on`] the results or, with none, on the model that `load` gives.
pub fn calibrate<'a>(
    labelled: &mut Labelled,
    results: Option<ResultsFiles>,
    load: impl FnOnce() -> Result<LoadedModel<'a>>,
    options: &CalibrationOptions,
) -> Result<FittedProfile> {
    match results {
        Some(results) => calibrate_on(labelled, || Ok(results), options),
        None => calibrate_on(labelled, load, options),
    }
}

/// [`evaluate_on`] the results or, with none, on the model that `load` gives.
pub fn evaluate<'a>(
    labelled: &mut Labelled,
    results: Option<ResultsFiles>,
    load: impl FnOnce() -> Result<LoadedModel<'a>>,
    profile: &Profile,
    options: &CalibrationOptions,
) -> Result<Measurement> {
    match results {
        Some(results) => evaluate_on(labelled, || Ok(results), profile, options),
        None => evaluate_on(labelled, load, profile, options),
    }
}

impl BoxSource for LoadedModel<'_> {
    fn training_images(&self) -> Result<TrainingImages> {
        let identity = &self.detector.description().identity;
        match self.trained_file() {
            Some(path) => Ok(TrainingImages::beside(path, identity)),
            None => TrainingImages::of_results(Some(&ModelTag::new(identity))),
        }
    }

    fn needs_training_record(&self) -> bool {
        self.trained_file().is_some()
    }

    fn for_fitting(self, labelled: &Labelled, pairing: &Pairing) -> Result<(Corpus, Subject)> {
        Ok((self.corpus(labelled, pairing)?, self.subject()))
    }

    fn for_measuring(self, labelled: &Labelled, pairing: &Pairing, _: &Profile) -> Result<Corpus> {
        self.corpus(labelled, pairing)
    }
}

impl LoadedModel<'_> {
    /// Its file, if `leeway train` made it. Any other file is an ONNX one, which has a recipe.
    fn trained_file(&self) -> Option<&Path> {
        match self.choice {
            ModelChoice::File(path) if self.detector.recipe().is_none() => Some(path),
            _ => None,
        }
    }

    fn subject(&self) -> Subject {
        let description = self.detector.description();
        Subject {
            model: description.identity.clone(),
            score_floor: description.score_floor,
            passes: self.passes,
            results: None,
            center_class: description.center_class,
        }
    }

    fn corpus(&self, labelled: &Labelled, pairing: &Pairing) -> Result<Corpus> {
        let classes = &self.detector.description().classes;
        let dataset = Dataset::new(labelled, classes, |label| self.detector.class_of(label), &pairing.class_map)?;
        corpus(&*self.detector, &dataset, pairing.matching, &self.cache)
    }
}

/// Detects in each image and judges the boxes.
pub fn corpus(
    detector: &dyn Detector,
    dataset: &Dataset<'_>,
    matching: Matching,
    cache: &OutputCache,
) -> Result<Corpus> {
    let classes = detector.description().classes.clone();
    let examples = each_image(dataset.count(), &Progress::new("images", dataset.count() as u64), |index| {
        let sample = dataset.sample(index)?;
        let found = detector.detect(&sample.picture, cache)?;
        Ok(Example::matched(
            sample.origin,
            found,
            (sample.objects, sample.unknown),
            &dataset.classes.labelled,
            matching,
        ))
    })?;
    let mut corpus = Corpus {
        examples,
        classes,
        unjudged: dataset.classes.unjudged(),
        matching,
        notes: dataset.notes.clone(),
        below_floor: 0,
    };
    if let Some(note) = corpus.set_aside_unannotated() {
        log_note(&note);
    }
    Ok(corpus)
}
