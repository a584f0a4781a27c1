//! A detector with its profile: what the command line and the routes both call.

pub mod look;
pub mod scene;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use image::RgbImage;
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::gate::detection::Detections;
use leeway_shared::gate::options::BudgetOptions;
use leeway_shared::gate::profile::{Profile, detections};
use leeway_shared::gate::{BudgetError, Drift, Gate, Warning};
use leeway_vision::picture;

use crate::batch::stream_images;
use crate::error::{log_skin, sentence};
use crate::files;
use crate::model::cache::OutputCache;
use crate::model::choice::ModelChoice;
use crate::model::device::DeviceOptions;
use crate::model::weights::WeightSource;
use crate::model::{Detector, MAX_PASSES};
use crate::progress::Progress;

/// Reads a stored profile.
pub fn read_profile(path: &Path) -> Result<Profile> {
    Profile::from_json(&files::read_text(path)?).with_context(|| path.display().to_string())
}

/// A loaded detector and, if it has one, its profile.
pub struct Engine {
    /// The network.
    pub detector: Arc<dyn Detector>,
    /// Fitted on this very detector.
    pub profile: Option<Profile>,
}

impl Engine {
    /// With the model's built-in profile if none is given. Refuses a profile that belongs to another model.
    pub fn load(
        model: &ModelChoice,
        profile: Option<Profile>,
        source: &WeightSource,
        device: &DeviceOptions,
    ) -> Result<Self> {
        let profile = profile.map_or_else(|| model.built_in_profile(), |given| Ok(Some(given)))?;
        let passes = profile.as_ref().map_or(0, |profile| profile.passes.min(MAX_PASSES.into()));
        let detector: Box<dyn Detector> = model.load_for(profile.as_ref().as_slice(), source, passes, device)?;
        if let Some(profile) = &profile {
            profile.check_model(&detector.description().identity, &detector.description().classes)?;
        }
        Ok(Self { detector: detector.into(), profile })
    }

    /// The gate for a budget; `None` with neither a profile nor a budget.
    pub fn gate(&self, options: impl Into<BudgetOptions>) -> Result<Option<Gate>, BudgetError> {
        let options = options.into();
        match &self.profile {
            Some(profile) => options.gate(profile).map(Some),
            None if options == BudgetOptions::default() => Ok(None),
            None => Err(BudgetError::NoProfile),
        }
    }

    /// Detects, and judges each box by a profile of this detector and a gate from it.
    pub fn detect(
        &self,
        image: Option<String>,
        picture: &RgbImage,
        trust: Option<(&Profile, &Gate)>,
        cache: &OutputCache,
    ) -> Result<Detections> {
        let description = self.detector.description();
        let found = self.detector.detect(picture, cache)?;
        let second_look = trust.and_then(|(profile, _)| profile.second_look.as_ref());
        let (found, views) = self.detector.look_again(second_look, picture, found, cache)?;
        Ok(Detections {
            image,
            width: picture.width(),
            height: picture.height(),
            model: description.identity.name.clone(),
            device: description.device.name.into(),
            views,
            gate: trust.map(|(_, gate)| gate.clone()),
            detections: detections(&found, &description.classes, trust),
        })
    }

    /// Detects in files, each with the name that its answer gets, and hands the answers to `take` in order. A file that
    /// fails is logged, and the rest go on.
    pub fn detect_all(
        &self,
        images: &[(PathBuf, String)],
        gate: Option<&Gate>,
        cache: &OutputCache,
        mut take: impl FnMut(&Path, Detections) -> Result<()>,
    ) -> Result<Batch> {
        let detect = |(path, name): &(PathBuf, String)| {
            let picture = picture::decode(&files::read(path)?).with_context(|| path.display().to_string())?;
            self.detect(Some(name.clone()), &picture, self.profile.as_ref().zip(gate), cache)
        };
        let progress = Progress::new("images", images.len() as u64);
        let mut risks = Vec::new();
        let mut failed = Vec::new();
        let mut unjudged = 0;
        let take = |index: usize, result: Result<Detections>| {
            match result {
                Ok(found) => {
                    risks.push(found.detections.iter().filter_map(|detection| detection.risk).collect());
                    unjudged += found.unjudged();
                    progress.suspend(|| take(&images[index].0, found))?;
                }
                Err(why) => {
                    failed.push(images[index].1.clone());
                    progress.suspend(|| tracing::error!("{}", sentence(&why, log_skin())));
                }
            }
            progress.advance();
            Ok(())
        };
        stream_images(images.len(), |index| detect(&images[index]), take)?;
        let warnings = gate.map(|gate| gate.warnings(unjudged)).unwrap_or_default();
        let drift = self.profile.as_ref().and_then(|profile| profile.evidence.drift(&risks));
        Ok(Batch { images: images.len(), failed, unjudged, warnings, drift })
    }
}

/// What became of many images.
#[derive(Clone, Debug)]
pub struct Batch {
    images: usize,
    /// The names of those that got no answer.
    pub failed: Vec<String>,
    /// How many boxes are of classes that the profile's labels lack.
    pub unjudged: usize,
    /// What the user should know of the gate.
    pub warnings: Vec<Warning>,
    /// Set if their risks don't look like the profile's.
    pub drift: Option<Drift>,
}

impl Batch {
    /// Fails if any image did.
    pub fn finish(self) -> Result<(), FailedImages> {
        if self.failed.is_empty() { Ok(()) } else { Err(FailedImages { failed: self.failed.len(), all: self.images }) }
    }
}

/// Some images of a [`Batch`] got no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FailedImages {
    /// How many.
    pub failed: usize,
    /// Of how many.
    pub all: usize,
}

impl Explain for FailedImages {
    fn code(&self) -> &'static str {
        "images_failed"
    }

    fn sentence(&self, _: Skin) -> String {
        format!("{} of {} images failed", self.failed, self.all)
    }
}
