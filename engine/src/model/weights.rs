//! Pretrained weights: pinned, verified, and fetched once.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::error::ModelError;
use super::hub::{DEFAULT_HUB, Hub};
use crate::files::sha256;

pub(super) const FILE: &str = "model.safetensors";

/// One file of a model hub.
#[derive(Clone, Copy, Debug)]
pub struct Pinned<'a> {
    /// The repository, as `owner/name`.
    pub id: &'a str,
    /// A commit of it.
    pub revision: &'a str,
    /// The hash of its `model.safetensors`.
    pub sha256: &'a str,
    /// That file's length.
    pub bytes: u64,
}

/// DETR with a ResNet-50 backbone.
pub const DETR: Pinned<'static> = Pinned {
    id: "facebook/detr-resnet-50",
    revision: "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    sha256: "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
    bytes: 166_587_896,
};

/// The backbone of the parts model.
pub const DINOV2: Pinned<'static> = Pinned {
    id: "facebook/dinov2-small",
    revision: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    sha256: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    bytes: 88_249_960,
};

/// Where weights come from.
#[derive(Clone, Debug)]
pub enum WeightSource {
    /// A folder that holds `OWNER/NAME/model.safetensors`. Nothing is downloaded or written.
    Folder(PathBuf),
    /// A hub, through a cache that has the same layout.
    Hub(Hub),
}

impl WeightSource {
    /// The file's bytes, verified.
    pub fn read(&self, pinned: &Pinned<'_>) -> Result<Vec<u8>> {
        match self {
            Self::Folder(folder) => {
                let path = pinned.path_in(folder);
                let url = format!("{DEFAULT_HUB}/{}", pinned.path_on_hub());
                Ok(pinned.read(&path).map_err(|cause| ModelError::WeightsNotInFolder { path, url, cause })?)
            }
            Self::Hub(hub) => hub.read(pinned),
        }
    }
}

impl Pinned<'_> {
    pub(super) fn path_in(&self, folder: &Path) -> PathBuf {
        folder.join(self.id).join(FILE)
    }

    pub(super) fn path_on_hub(&self) -> String {
        format!("{}/resolve/{}/{FILE}", self.id, self.revision)
    }

    /// The bytes at `path`, if they are this file's.
    pub(super) fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let bytes = fs::read(path)?;
        self.verify(&bytes)?;
        Ok(bytes)
    }

    pub(super) fn verify(&self, bytes: &[u8]) -> Result<()> {
        let length = bytes.len() as u64;
        ensure!(length == self.bytes, ModelError::WeightsLength { found: length, expected: self.bytes });
        let found = sha256(bytes);
        ensure!(found == self.sha256, ModelError::WeightsHash { found, expected: self.sha256.into() });
        Ok(())
    }
}
