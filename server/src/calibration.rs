//! Fits and measures profiles on labelled images, on all cores.

use anyhow::Result;
use leeway_shared::calibrate::{Calibration, Example, Figures};
use leeway_shared::candidate::ModelIdentity;
use leeway_shared::gate::GateRequest;
use leeway_shared::profile::Profile;
use rayon::prelude::*;

use crate::batch::each_image;
use crate::dataset::Dataset;
use crate::model::Detector;
use crate::model::cache::OutputCache;
use crate::progress::Progress;

/// Detects in each image and judges the boxes.
pub fn examples(detector: &dyn Detector, dataset: &Dataset, cache: &OutputCache) -> Result<Vec<Example>> {
    each_image(dataset.count(), &Progress::new("images", dataset.count() as u64), |index| {
        let sample = dataset.sample(index)?;
        let found = detector.detect(&sample.picture, cache)?;
        Ok(Example::new(sample.fingerprint, found, sample.objects, &detector.description().classes, &dataset.labelled))
    })
}

/// The profile of `model` and its cross-fitted figures.
pub fn fit(
    examples: &[Example],
    model: ModelIdentity,
    classes: &[String],
    score_floor: f32,
    default: GateRequest,
    seed: u64,
) -> Result<(Profile, Figures)> {
    let calibration = Calibration::new(examples, classes, seed)?;
    tracing::info!("fitting error bars and risks on {} images", examples.len());
    let fits: Vec<_> = (0..Calibration::JOBS).into_par_iter().with_max_len(1).map(|job| calibration.fit(job)).collect();
    Ok(calibration.finish(&fits, model, score_floor, default)?)
}
