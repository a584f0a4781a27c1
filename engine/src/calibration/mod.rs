//! Calibrates or evaluates a detector, or its results files, on labelled images on disk.
//!
//! [`DataFiles::read`] reads the inputs. [`calibrate_on`] and [`evaluate_on`] then choose the images, gather the boxes,
//! and fit or measure. [`crop`] gives a report its pictures.

#[cfg(feature = "networks")]
mod model;

use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::Engine;
use image::imageops::{FilterType, crop_imm, resize};
use leeway_shared::calibrate::corpus::{Corpus, Subject};
use leeway_shared::calibrate::evaluation::WorstCase;
use leeway_shared::calibrate::results::{Pairing, Results, for_fitting, for_measuring};
use leeway_shared::calibrate::{CalibrationOptions, InputNote, Measurement};
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::runner::Runner;
use leeway_shared::gate::profile::Profile;
use leeway_shared::report::evaluation::Crop;
use leeway_vision::picture;

#[cfg(feature = "networks")]
pub use self::model::{LoadedModel, calibrate, corpus, evaluate};
use crate::batch::Cores;
use crate::dataset::{
    DatasetError, Labelled, MissingLabels, TrainingImages, log_note, read_labels, read_picture, results,
};

/// The long side of a report's crops, in pixels.
const CROP_SIDE: f32 = 240.0;

/// Where the labels, their images and a detector's results are.
#[derive(Clone, Copy, Debug)]
pub struct DataFiles<'a> {
    /// As [`read_labels`] takes it.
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
        let labels = || read_labels(self.labels, self.images, &options.group_by);
        // Large files take seconds each, so they are read side by side.
        let (labelled, results) = rayon::join(labels, || self.results.map(results::read));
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

/// Where the boxes on labelled images come from: results files, or a model that is run.
pub trait BoxSource {
    /// The images that the detector is known to have been trained on.
    fn training_images(&self) -> Result<TrainingImages>;

    /// Whether a new profile may replace the only record of those, and so must keep it.
    fn needs_training_record(&self) -> bool {
        false
    }

    /// The boxes, judged against the labels, and what a profile records of their detector.
    fn for_fitting(self, labelled: &Labelled, options: &CalibrationOptions) -> Result<(Corpus, Subject)>;

    /// The boxes, judged against the labels, in this profile's classes.
    fn for_measuring(self, labelled: &Labelled, pairing: &Pairing, profile: &Profile) -> Result<Corpus>;
}

impl BoxSource for ResultsFiles {
    fn training_images(&self) -> Result<TrainingImages> {
        TrainingImages::of_results(self.results.model())
    }

    fn for_fitting(self, labelled: &Labelled, options: &CalibrationOptions) -> Result<(Corpus, Subject)> {
        options.check_for_results()?;
        let (corpus, subject) =
            for_fitting(self.results, &labelled.labels, &sizes(labelled)?, &options.pairing(None), &Cores)
                .context(self.context)?;
        corpus.notes.iter().for_each(log_note);
        Ok((corpus, subject))
    }

    fn for_measuring(self, labelled: &Labelled, pairing: &Pairing, profile: &Profile) -> Result<Corpus> {
        let corpus = for_measuring(self.results, &labelled.labels, &sizes(labelled)?, pairing, profile, &Cores)
            .context(self.context)?;
        corpus.notes.iter().for_each(log_note);
        Ok(corpus)
    }
}

/// Fits a profile on the boxes that `open` gives. Images that the detector is known to have been trained on are left out.
pub fn calibrate_on<S: BoxSource>(
    labelled: &mut Labelled,
    open: impl FnOnce() -> Result<S>,
    options: &CalibrationOptions,
) -> Result<FittedProfile> {
    let settings = options.settings()?;
    labelled.check_not_train_split()?;
    let mut left_out = labelled.without_train_split();
    let source = open()?;
    let trained = source.training_images()?;
    left_out += without_training_images(labelled, &trained)?;
    let trained_on = source.needs_training_record().then_some(trained);
    let (corpus, subject) = source.for_fitting(labelled, options)?;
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

/// Measures a profile on the boxes that `open` gives. Images that the detector was trained on stay in, with a note.
pub fn evaluate_on<S: BoxSource>(
    labelled: &mut Labelled,
    open: impl FnOnce() -> Result<S>,
    profile: &Profile,
    options: &CalibrationOptions,
) -> Result<Measurement> {
    let request = options.request(profile)?;
    labelled.without_train_split();
    let source = open()?;
    note_training_images(labelled, &source.training_images()?)?;
    let corpus = source.for_measuring(labelled, &options.pairing(Some(profile)), profile)?;
    let evaluation = leeway_shared::calibrate::evaluate(&corpus, profile, &request, options.measures(), &Cores)?;
    Ok(Measurement { evaluation, notes: [labelled.notes.clone(), corpus.notes].concat() })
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

/// The size, as it is displayed, of each labelled image that is on disk.
fn sizes(labelled: &Labelled) -> Result<Vec<[u32; 2]>> {
    let Some(folder) = &labelled.folder else { return Ok(Vec::new()) };
    let size = |file: &str| picture::size(&folder.join(file)).with_context(|| folder.join(file).display().to_string());
    Cores.each("image sizes", labelled.on_disk(), |image| size(&image.file)).into_iter().collect()
}

/// A box's surroundings as a small JPEG; `None` if its image isn't on disk.
pub fn crop(labelled: &Labelled, case: &WorstCase) -> Option<Crop> {
    let picture = read_picture(labelled, &case.image).ok()?;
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
