//! The models that a user can name, and their loading.

use std::path::PathBuf;

use anyhow::{Context, Result};
use leeway_shared::core::message::Explain;
use leeway_shared::gate::profile::{Profile, ProfileError};
use leeway_shared::gate::views::Views;

use super::agreement::test_photos;
use super::detr::Detr;
use super::device::{Backend, Device, DeviceOptions};
use super::onnx::Onnx;
use super::parts::Parts;
use super::weights::WeightSource;
use super::{Detector, ModelError, NetworkDetector, weights};
use crate::error::log_skin;
use crate::files;

/// A built-in model, or a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelChoice {
    /// DETR-R50, for COCO's 80 classes.
    Detr,
    /// The built-in model of panels and handles.
    Parts,
    /// An ONNX file, or one from `leeway train`.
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

    /// Fetches the weights if need be, and compiles the network. `passes` are DETR's, of dropout.
    pub fn load(&self, source: &WeightSource, passes: usize, device: &DeviceOptions) -> Result<Box<dyn Detector>> {
        Ok(self.load_network(source, passes, device)?)
    }

    /// As [`Self::load`], with access to the network itself.
    pub fn load_network(
        &self,
        source: &WeightSource,
        passes: usize,
        device: &DeviceOptions,
    ) -> Result<Box<dyn NetworkDetector>> {
        self.load_for(&[], source, passes, device)
    }

    /// As [`Self::load_network`], for use with these profiles. A GPU must give the CPU's risks by the first that is this
    /// model's, or else by the built-in one.
    pub fn load_for(
        &self,
        profiles: &[&Profile],
        source: &WeightSource,
        passes: usize,
        device: &DeviceOptions,
    ) -> Result<Box<dyn NetworkDetector>> {
        let name = self.name();
        let bytes = match self {
            Self::Detr => Vec::new(),
            Self::Parts => leeway_models::PARTS_HEAD.to_vec(),
            Self::File(path) => files::read(path).map_err(|cause| ModelError::UnknownModel { cause })?,
        };
        let load = |backend: &Backend| -> Result<Box<dyn NetworkDetector>> {
            Ok(match self {
                Self::Detr => Box::new(Detr::load(source, passes, backend)?),
                Self::File(path) if !is_safetensors(&bytes) => {
                    Box::new(Onnx::load(&name, path, &bytes, backend).context(name.clone())?)
                }
                _ => Box::new(Parts::load(&name, &bytes, source, backend).context(name.clone())?),
            })
        };
        let detector = device.load(load, |detector| {
            let built_in = self.built_in_profile()?;
            let model = detector.description();
            let is_own = |profile: &&Profile| profile.check_model(&model.identity, &model.classes).is_ok();
            detector.probe(profiles.iter().copied().chain(&built_in).find(is_own), &test_photos()?)
        })?;
        let Device { name: device, reason, .. } = &detector.description().device;
        tracing::info!("{name} runs on {device}: {}", reason.sentence(log_skin()));
        Ok(detector)
    }

    /// The profile that comes with a built-in model. A file has none.
    pub fn built_in_profile(&self) -> Result<Option<Profile>> {
        Ok(match self {
            Self::Detr => Some(Profile::from_json(leeway_models::DETR_PROFILE)?),
            Self::Parts => Some(Profile::from_json(leeway_models::PARTS_PROFILE)?),
            Self::File(_) => None,
        })
    }

    /// The one with tiles, which comes with DETR.
    pub fn built_in_profile_with_tiles(&self) -> Result<Option<Profile>> {
        Ok((*self == Self::Detr).then(|| Profile::from_json(leeway_models::DETR_TILES_PROFILE)).transpose()?)
    }

    /// The profile that is given, or else a built-in one. With `views`, it must have been fitted with those.
    pub fn profile(&self, given: Option<Profile>, views: Option<Views>) -> Result<Option<Profile>> {
        let profile = match (given, views) {
            (Some(given), _) => given,
            (None, None) => return self.built_in_profile(),
            (None, Some(views)) => self.built_in_profile_with_tiles()?.ok_or(ProfileError::OtherViews(views))?,
        };
        profile.check_views(views)?;
        Ok(Some(profile))
    }
}

/// A safetensors file starts with a little-endian length of 8 bytes, whose last are 0, and then JSON.
fn is_safetensors(bytes: &[u8]) -> bool {
    bytes.get(5..9) == Some(b"\0\0\0{")
}
