//! Calibrates or evaluates a model by running it on the labelled images.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use image::RgbImage;
use leeway_shared::calibrate::corpus::{Corpus, Example, Subject};
use leeway_shared::calibrate::fit::second_look;
use leeway_shared::calibrate::results::Pairing;
use leeway_shared::calibrate::{CalibrationOptions, InputNote, Measurement};
use leeway_shared::gate::candidate::Candidates;
use leeway_shared::gate::matching::Matching;
use leeway_shared::gate::profile::Profile;
use leeway_shared::gate::profile::results_kind::ModelTag;
use leeway_shared::gate::views::SecondLook;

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

    fn for_fitting(self, labelled: &Labelled, options: &CalibrationOptions) -> Result<(Corpus, Subject)> {
        let pairing = options.pairing(None);
        let (detector, dataset) = (&*self.detector, self.dataset(labelled, &pairing)?);
        let Some(views) = options.views else {
            return Ok((corpus(detector, None, &dataset, pairing.matching, &self.cache)?, self.subject(None)));
        };
        let detect = |_, picture: &RgbImage| detector.detect(picture, &self.cache);
        let (first_pass, _) = judged(detector, &dataset, pairing.matching, "images", detect)?;
        let rule = second_look::fit(views, &first_pass);
        log_cost(&rule, &first_pass);
        let look_again = |index: usize, picture: &RgbImage| {
            let found = first_pass.examples[index].found.clone();
            Ok(detector.look_again(Some(&rule), picture, found, &self.cache)?.0)
        };
        let (corpus, note) = judged(detector, &dataset, pairing.matching, "second looks", look_again)?;
        note.iter().for_each(log_note);
        Ok((corpus, self.subject(Some(rule))))
    }

    fn for_measuring(self, labelled: &Labelled, pairing: &Pairing, profile: &Profile) -> Result<Corpus> {
        let dataset = self.dataset(labelled, pairing)?;
        corpus(&*self.detector, profile.second_look.as_ref(), &dataset, pairing.matching, &self.cache)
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

    fn subject(&self, second_look: Option<SecondLook>) -> Subject {
        let description = self.detector.description();
        Subject {
            model: description.identity.clone(),
            score_floor: description.score_floor,
            passes: self.passes,
            second_look,
            results: None,
            center_class: description.center_class,
        }
    }

    fn dataset<'a>(&self, labelled: &'a Labelled, pairing: &Pairing) -> Result<Dataset<'a>> {
        let classes = &self.detector.description().classes;
        Dataset::new(labelled, classes, |label| self.detector.class_of(label), &pairing.class_map)
    }
}

/// Says how many views the rule spends on these images.
fn log_cost(rule: &SecondLook, first_pass: &Corpus) {
    let views: Vec<usize> = first_pass.examples.iter().map(|example| rule.views_for(&example.found).len()).collect();
    tracing::info!(
        "{} of {} images have a box that scores {} or less, and get {} further views in all",
        views.iter().filter(|&&views| views > 0).count(),
        views.len(),
        rule.sure_above,
        views.iter().sum::<usize>()
    );
}

/// Detects in each image, with this second look, and judges the boxes.
pub fn corpus(
    detector: &dyn Detector,
    second_look: Option<&SecondLook>,
    dataset: &Dataset<'_>,
    matching: Matching,
    cache: &OutputCache,
) -> Result<Corpus> {
    let detect = |_, picture: &RgbImage| {
        Ok(detector.look_again(second_look, picture, detector.detect(picture, cache)?, cache)?.0)
    };
    let (corpus, note) = judged(detector, dataset, matching, "images", detect)?;
    note.iter().for_each(log_note);
    Ok(corpus)
}

/// Judges the boxes that `find(index, picture)` gives in each image. `what` names the work, and the note is of classes
/// that were set aside.
fn judged(
    detector: &dyn Detector,
    dataset: &Dataset<'_>,
    matching: Matching,
    what: &str,
    find: impl Fn(usize, &RgbImage) -> Result<Candidates> + Sync,
) -> Result<(Corpus, Option<InputNote>)> {
    let classes = detector.description().classes.clone();
    let examples = each_image(dataset.count(), &Progress::new(what, dataset.count() as u64), |index| {
        let sample = dataset.sample(index)?;
        let found = find(index, &sample.picture)?;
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
    let note = corpus.set_aside_unannotated();
    Ok((corpus, note))
}
