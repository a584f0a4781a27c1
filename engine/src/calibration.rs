//! Calibrates or evaluates a detector, or its results files, on labelled images on disk.
//!
//! [`DataFiles::read`] reads the inputs. [`calibrate`] and [`evaluate`] then choose the images, gather the boxes, and fit
//! or measure. [`crop`] gives a report its pictures.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use image::imageops::{FilterType, crop_imm, resize};
use leeway_shared::calibrate::corpus::{Corpus, Example, Subject};
use leeway_shared::calibrate::evaluation::WorstCase;
use leeway_shared::calibrate::results::{Pairing, Results, for_fitting, for_measuring};
use leeway_shared::calibrate::{CalibrationOptions, InputNote, Measurement};
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::runner::Runner;
use leeway_shared::gate::matching::Matching;
use leeway_shared::gate::profile::Profile;
use leeway_shared::report::evaluation::Crop;
use leeway_vision::picture;

use crate::batch::{Cores, each_image};
use crate::dataset::{Dataset, DatasetError, Labelled, MissingLabels, TrainingImages, log_note, results};
use crate::model::Detector;
use crate::model::cache::OutputCache;
use crate::model::choice::ModelChoice;
use crate::progress::Progress;

/// The long side of a report's crops, in pixels.
const CROP_SIDE: f32 = 240.0;

/// Where the labels, their images and a detector's results are.
#[derive(Clone, Copy, Debug)]
pub struct DataFiles<'a> {
    /// As [`Labelled::read`] takes it.
    pub labels: &'a Path,
    /// The images' folder.
    pub images: Option<&'a Path>,
    /// What an image with no label file means.
    pub missing_labels: Option<MissingLabels>,
    /// A results file, or its shards. `None` where a model is to be run.
    pub results: Option<&'a [PathBuf]>,
}

impl DataFiles<'_> {
    /// The labels and, if there are any, the results.
    pub fn read(&self, options: &CalibrationOptions) -> Result<(Labelled, Option<ResultsFiles>)> {
        let read_labels = || Labelled::read(self.labels, self.images, &options.group_by);
        // Large files take seconds each, so they are read side by side.
        let (labelled, results) = rayon::join(read_labels, || self.results.map(results::read));
        let mut labelled = labelled?;
        let results = results.transpose()?;
        labelled.settle(self.missing_labels, results.as_ref())?;
        let paths: Vec<String> = self.results.into_iter().flatten().map(|path| path.display().to_string()).collect();
        let files = results.map(|results| ResultsFiles {
            results: results.with_missing(options.missing_results),
            context: format!("{} against {}", paths.join(", "), self.labels.display()),
        });
        Ok((labelled, files))
    }
}

/// Results that were read from files.
pub struct ResultsFiles {
    results: Results,
    /// Names those files and the labels', for an error in pairing them.
    context: String,
}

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

/// A new profile.
pub struct FittedProfile {
    /// The profile.
    pub profile: Profile,
    /// Its cross-fitted metrics, with all the notes.
    pub measurement: Measurement,
    /// The training images of a model from `leeway train`, which its stored profile must go on recording.
    trained_on: Option<TrainingImages>,
}

impl FittedProfile {
    /// The profile's file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        TrainingImages::store(&self.profile, self.trained_on.as_ref())
    }
}

/// Fits a profile on the results or, with none, on the model that `load` gives. Images that the detector is known to have
/// been trained on are left out.
pub fn calibrate<'a>(
    labelled: &mut Labelled,
    results: Option<ResultsFiles>,
    load: impl FnOnce() -> Result<LoadedModel<'a>>,
    options: &CalibrationOptions,
) -> Result<FittedProfile> {
    let settings = options.settings()?;
    let pairing = options.pairing(None);
    ensure!(!labelled.is_train_split, DatasetError::ImagesOfTrainSplit { all: labelled.labels.images.len() });
    let mut left_out = labelled.without_train_split();
    let mut trained_on = None;
    let (corpus, subject) = match results {
        Some(ResultsFiles { results, context }) => {
            left_out += without_training_images(labelled, &TrainingImages::of_results(results.model())?)?;
            let (corpus, subject) =
                for_fitting(results, &labelled.labels, &sizes(labelled)?, &pairing).context(context)?;
            corpus.notes.iter().for_each(log_note);
            (corpus, subject)
        }
        None => {
            let model = load()?;
            let trained = TrainingImages::of(model.choice, &*model.detector)?;
            left_out += without_training_images(labelled, &trained)?;
            trained_on = TrainingImages::is_trained_file(model.choice, &*model.detector).then_some(trained);
            (model.corpus(labelled, &pairing)?, model.subject())
        }
    };
    tracing::info!("fitting error bars and risks on {} images", corpus.examples.len());
    let (profile, evaluation) = match leeway_shared::calibrate::calibrate(&corpus, subject, &settings, &Cores) {
        Err(why) if left_out > 0 => {
            Err(why).context(format!("without the {left_out} images that the detector was trained on"))?
        }
        fitted => fitted?,
    };
    let notes = [labelled.notes.clone(), corpus.notes].concat();
    Ok(FittedProfile { profile, measurement: Measurement { evaluation, notes }, trained_on })
}

/// Measures a profile on the results or, with none, on the model that `load` gives. Images that the model was trained on
/// stay in, with a note.
pub fn evaluate<'a>(
    labelled: &mut Labelled,
    results: Option<ResultsFiles>,
    load: impl FnOnce() -> Result<LoadedModel<'a>>,
    profile: &Profile,
    options: &CalibrationOptions,
) -> Result<Measurement> {
    let request = options.request(profile)?;
    let pairing = options.pairing(Some(profile));
    labelled.without_train_split();
    let corpus = match results {
        Some(ResultsFiles { results, context }) => {
            note_training_images(labelled, &TrainingImages::of_results(results.model())?)?;
            let corpus =
                for_measuring(results, &labelled.labels, &sizes(labelled)?, &pairing, profile).context(context)?;
            corpus.notes.iter().for_each(log_note);
            corpus
        }
        None => {
            let model = load()?;
            note_training_images(labelled, &TrainingImages::of(model.choice, &*model.detector)?)?;
            model.corpus(labelled, &pairing)?
        }
    };
    let evaluation = leeway_shared::calibrate::evaluate(&corpus, profile, &request, options.measures(), &Cores)?;
    Ok(Measurement { evaluation, notes: [labelled.notes.clone(), corpus.notes].concat() })
}

impl LoadedModel<'_> {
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

/// Leaves out the images that the model was trained on, and says how many.
fn without_training_images(labelled: &mut Labelled, trained: &TrainingImages) -> Result<usize> {
    let seen = trained.among(labelled)?;
    let all = labelled.labels.images.len();
    ensure!(seen.len() < all, DatasetError::TrainedOnAll { all });
    if let Some(first) = seen.first() {
        labelled.note(InputNote::TrainingImagesSkipped { count: seen.len(), all, example: first.clone() });
        labelled.leave_out(&seen);
    }
    Ok(seen.len())
}

fn note_training_images(labelled: &mut Labelled, trained: &TrainingImages) -> Result<()> {
    let count = trained.among(labelled)?.len();
    if count > 0 {
        labelled.note(InputNote::TrainingImagesKept { count });
    }
    Ok(())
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

/// The size, as it is displayed, of each labelled image that is on disk.
fn sizes(labelled: &Labelled) -> Result<Vec<[u32; 2]>> {
    let Some(folder) = &labelled.folder else { return Ok(Vec::new()) };
    let size = |file: &str| picture::size(&folder.join(file)).with_context(|| folder.join(file).display().to_string());
    Cores.each("image sizes", labelled.on_disk(), |image| size(&image.file)).into_iter().collect()
}

/// A box's surroundings as a small JPEG; `None` if its image isn't on disk.
pub fn crop(labelled: &Labelled, case: &WorstCase) -> Option<Crop> {
    let picture = labelled.picture(&case.image).ok()?;
    let area =
        BBox(case.window().clipped([picture.width(), picture.height()].map(|side| side as f32)).0.map(f32::round));
    let part =
        crop_imm(&picture, area.0[0] as u32, area.0[1] as u32, area.width() as u32, area.height() as u32).to_image();
    let scale = (CROP_SIDE / case.window().width()).min(1.0);
    let [width, height] = [area.width(), area.height()].map(|side| (side * scale).ceil() as u32);
    let mut jpeg = Cursor::new(Vec::new());
    resize(&part, width, height, FilterType::Triangle).write_to(&mut jpeg, image::ImageFormat::Jpeg).ok()?;
    Some(Crop {
        url: format!("data:image/jpeg;base64,{}", base64::prelude::BASE64_STANDARD.encode(jpeg.into_inner())),
        area,
    })
}
