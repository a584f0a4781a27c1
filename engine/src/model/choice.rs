//! The models that `--model` can name, and their loading.

use std::path::PathBuf;

use anyhow::{Context, Result};
use leeway_shared::gate::profile::Profile;

use super::detr::Detr;
use super::device::{Device, DeviceFlags};
use super::onnx::Onnx;
use super::parts::Parts;
use super::weights::WeightSource;
use super::{Detector, weights};
use crate::files;

/// What `--model` names.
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
    pub fn load(&self, source: &WeightSource, passes: usize, device: &DeviceFlags) -> Result<Box<dyn Detector>> {
        let (name, bytes) = match self {
            Self::Detr => (self.name(), Vec::new()),
            Self::Parts => (self.name(), leeway_models::PARTS_HEAD.to_vec()),
            Self::File(path) => (
                self.name(),
                files::read(path).context("--model takes detr, parts, an ONNX file or a file from `leeway train`")?,
            ),
        };
        let load = |device: &Device| -> Result<Box<dyn Detector>> {
            Ok(match self {
                Self::Detr => Box::new(Detr::load(source, passes, device)?),
                // A safetensors file is a length of 8 bytes, whose last are 0, and then JSON.
                Self::File(path) if bytes.get(5..9) != Some(b"\0\0\0{") => {
                    Box::new(Onnx::load(&name, path, &bytes, device).context(name.clone())?)
                }
                _ => Box::new(Parts::load(&name, &bytes, source, device).context(name.clone())?),
            })
        };
        let detector = device.load(load, |detector| detector.probe())?;
        let Device { name, reason, .. } = &detector.description().device;
        tracing::info!("{} runs on {name}: {reason}", self.name());
        Ok(detector)
    }

    /// A file has none.
    pub fn built_in_profile(&self) -> Result<Option<Profile>> {
        Ok(match self {
            Self::Detr => Some(Profile::from_json(leeway_models::DETR_PROFILE)?),
            Self::Parts => Some(Profile::from_json(leeway_models::PARTS_PROFILE)?),
            Self::File(_) => None,
        })
    }
}
