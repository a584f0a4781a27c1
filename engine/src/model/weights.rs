//! Pretrained weights: pinned, verified, and fetched once.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::download::SecretUrl;
use super::error::ModelError;
use crate::files::{sha256, write_atomically};

/// The hub where none is named.
pub const DEFAULT_HUB: &str = "https://huggingface.co";
const FILE: &str = "model.safetensors";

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
    Hub {
        /// Such as `https://huggingface.co`.
        endpoint: SecretUrl,
        /// Where downloads land.
        cache: PathBuf,
    },
}

impl WeightSource {
    /// The file's bytes, verified.
    pub fn read(&self, pinned: &Pinned<'_>) -> Result<Vec<u8>> {
        match self {
            Self::Folder(folder) => {
                let path = folder.join(pinned.id).join(FILE);
                let url = format!("{DEFAULT_HUB}/{}", path_in_hub(pinned));
                Ok(read_verified(&path, pinned).map_err(|cause| ModelError::WeightsNotInFolder { path, url, cause })?)
            }
            Self::Hub { endpoint, cache } => {
                let path = cache.join(pinned.id).join(FILE);
                match read_verified(&path, pinned) {
                    Ok(bytes) => return Ok(bytes),
                    Err(why) if path.exists() => tracing::warn!("fetching {} again: {why:#}", path.display()),
                    Err(_) => tracing::info!("fetching {} into {}", pinned.id, cache.display()),
                }
                let bytes = download(endpoint, pinned).map_err(|cause| ModelError::DownloadFailed {
                    id: pinned.id.into(),
                    file: FILE,
                    cause,
                })?;
                write_atomically(&path, &bytes).map_err(|cause| ModelError::WeightsNotCached { cause })?;
                Ok(bytes)
            }
        }
    }
}

fn path_in_hub(pinned: &Pinned<'_>) -> String {
    format!("{}/resolve/{}/{FILE}", pinned.id, pinned.revision)
}

fn read_verified(path: &Path, pinned: &Pinned<'_>) -> Result<Vec<u8>> {
    verified(fs::read(path)?, pinned)
}

fn verified(bytes: Vec<u8>, pinned: &Pinned<'_>) -> Result<Vec<u8>> {
    let length = bytes.len() as u64;
    ensure!(length == pinned.bytes, ModelError::WeightsLength { found: length, expected: pinned.bytes });
    let found = sha256(&bytes);
    ensure!(found == pinned.sha256, ModelError::WeightsHash { found, expected: pinned.sha256.into() });
    Ok(bytes)
}

fn download(hub: &SecretUrl, pinned: &Pinned<'_>) -> Result<Vec<u8>> {
    let url = hub.join(&path_in_hub(pinned));
    let bytes = url.download(pinned.id, pinned.bytes)?;
    Ok(verified(bytes, pinned).map_err(|cause| ModelError::WrongDownload { url, cause })?)
}
