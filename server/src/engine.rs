//! A detector with its profile: what the command line and the routes both call.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use image::RgbImage;
use include_dir::{Dir, include_dir};
use leeway_shared::decode::parts;
use leeway_shared::detection::Detections;
use leeway_shared::gate::{BudgetError, Gate};
use leeway_shared::lift::{DepthImage, Ground, Sightings, lift};
use leeway_shared::profile::{Profile, detections};
use leeway_shared::scene::Scene;

use crate::files;
use crate::model::Detector;
use crate::model::cache::OutputCache;
use crate::model::detr::Detr;
use crate::model::device::{Device, DeviceChoice};
use crate::model::parts::Parts;
use crate::model::weights::{self, WeightSource};
use crate::options::{BudgetOptions, SceneOptions};

/// The page, the samples, and the built-in head and profiles.
pub static STATIC: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/static");

/// What `--model` names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelChoice {
    /// DETR-R50, for COCO's 80 classes.
    Detr,
    /// The built-in model of panels and handles.
    Parts,
    /// A file from `leeway train`.
    File(PathBuf),
}

impl From<&str> for ModelChoice {
    fn from(name: &str) -> Self {
        match name {
            "parts" => Self::Parts,
            _ if name == "detr" || name == weights::DETR.id => Self::Detr,
            _ => Self::File(name.into()),
        }
    }
}

impl ModelChoice {
    /// What requests and answers call it. A file goes by its name alone, so that no answer shows a path.
    pub fn name(&self) -> String {
        match self {
            Self::Detr => "detr".into(),
            Self::Parts => "parts".into(),
            Self::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into(),
        }
    }

    /// Fetches the weights if need be, and compiles the network.
    pub fn load(&self, source: &WeightSource, device: DeviceChoice) -> Result<Box<dyn Detector>> {
        let head = match self {
            Self::Detr => None,
            Self::Parts => Some(built_in("models/parts.safetensors")?.to_vec()),
            Self::File(path) => {
                Some(files::read(path).context("--model takes detr, parts or a file from `leeway train`")?)
            }
        };
        let load = |device: &Device| -> Result<Box<dyn Detector>> {
            Ok(match &head {
                None => Box::new(Detr::load(source, device)?),
                Some(head) => Box::new(Parts::load(&self.name(), head, source, device).with_context(|| self.name())?),
            })
        };
        let detector =
            device.load(load, |detector| detector.detect(&RgbImage::new(640, 480), &OutputCache(None)).map(drop))?;
        let Device { name, reason, .. } = &detector.description().device;
        tracing::info!("{} runs on {name}: {reason}", self.name());
        Ok(detector)
    }

    /// The profile in `file`, or else the built-in one if this model has one.
    pub fn profile(&self, file: Option<&Path>) -> Result<Option<Profile>> {
        Ok(Some(match (file, self) {
            (Some(path), _) => {
                Profile::from_json(&files::read_text(path)?).with_context(|| path.display().to_string())?
            }
            (None, Self::File(_)) => return Ok(None),
            (None, _) => Profile::from_json(&files::text(built_in(&format!("models/{}.profile.json", self.name()))?))?,
        }))
    }
}

fn built_in(path: &str) -> Result<&'static [u8]> {
    Ok(STATIC.get_file(path).with_context(|| format!("this build lacks static/{path}"))?.contents())
}

/// A loaded detector and, if it has one, its profile.
pub struct Engine {
    /// The network.
    pub detector: Box<dyn Detector>,
    /// Fitted on this very detector.
    pub profile: Option<Profile>,
}

impl Engine {
    /// Refuses a profile that belongs to another model.
    pub fn load(
        model: &ModelChoice,
        profile: Option<&Path>,
        source: &WeightSource,
        device: DeviceChoice,
    ) -> Result<Self> {
        let profile = model.profile(profile)?;
        let detector = model.load(source, device)?;
        if let Some(profile) = &profile {
            profile.check_model(&detector.description().identity, &detector.description().classes)?;
        }
        Ok(Self { detector, profile })
    }

    /// The gate for a budget; `None` with neither a profile nor a budget.
    pub fn gate(&self, options: &BudgetOptions) -> Result<Option<Gate>, BudgetError> {
        match &self.profile {
            Some(profile) => profile.evidence.gate(&options.request(profile.default)?).map(Some),
            None if *options == BudgetOptions::default() => Ok(None),
            None => Err(BudgetError::Invalid("a budget needs a profile: give this model's with --profile".into())),
        }
    }

    /// Detects, and judges each box by a gate from [`Self::gate`].
    pub fn detect(&self, image: Option<String>, picture: &RgbImage, gate: Option<&Gate>) -> Result<Detections> {
        let description = self.detector.description();
        let found = self.detector.detect(picture, &OutputCache(None))?;
        Ok(Detections {
            image,
            width: picture.width(),
            height: picture.height(),
            model: description.identity.name.clone(),
            device: description.device.name.into(),
            gate: gate.cloned(),
            detections: detections(&found, &description.classes, self.profile.as_ref().zip(gate)),
        })
    }

    /// Whether it finds panels and handles, and so can build scenes.
    pub fn finds_parts(&self) -> bool {
        self.detector.description().classes == parts::CLASSES
    }

    /// The scene in an RGB-D frame. `pose` is what `--camera-pose` holds.
    pub fn scene(
        &self,
        picture: &RgbImage,
        depth: &DepthImage,
        options: &SceneOptions,
        pose: Option<Ground>,
    ) -> Result<Scene> {
        ensure!(self.finds_parts(), "a scene needs a model of panels and handles: parts, or one from `leeway train`");
        let profile =
            self.profile.as_ref().context("a scene's sigma needs the model's profile: give it with --profile")?;
        let ground = pose.or(options.camera_height.map(Ground::CameraHeight)).unwrap_or(Ground::Search);
        let found = self.detector.detect(picture, &OutputCache(None))?;
        let sightings = Sightings::new(&found, &profile.assess(&found));
        Ok(lift(&sightings, depth, &options.rig(found.size), &ground, options.kind)?)
    }
}
