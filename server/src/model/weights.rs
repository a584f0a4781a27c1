//! Pretrained weights: pinned, verified, and fetched once.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ureq::tls::{RootCerts, TlsConfig};

use crate::files::{sha256, write_atomically};
use crate::progress::Progress;

const FILE: &str = "model.safetensors";

/// One file of a model hub.
#[derive(Clone, Copy, Debug)]
pub struct Pinned<'a> {
    /// The repository, as `owner/name`.
    pub id: &'a str,
    /// A commit of it.
    pub revision: &'a str,
    /// Of its `model.safetensors`.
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
        endpoint: String,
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
                read_verified(&path, pinned).with_context(|| {
                    format!("--weights needs {} to be {}", path.display(), url("https://huggingface.co", pinned))
                })
            }
            Self::Hub { endpoint, cache } => {
                let path = cache.join(pinned.id).join(FILE);
                match read_verified(&path, pinned) {
                    Ok(bytes) => return Ok(bytes),
                    Err(why) if path.exists() => tracing::warn!("fetching {} again: {why:#}", path.display()),
                    Err(_) => tracing::info!("fetching {} into {}", pinned.id, cache.display()),
                }
                let bytes = download(&url(endpoint, pinned), pinned).with_context(|| {
                    format!(
                        "can't fetch the weights of {}. HF_ENDPOINT names another hub, and --weights DIR reads \
                         DIR/{}/{FILE} with no network",
                        pinned.id, pinned.id
                    )
                })?;
                write_atomically(&path, &bytes)
                    .context("the weights can't be kept; --cache DIR names another folder")?;
                Ok(bytes)
            }
        }
    }
}

fn url(endpoint: &str, pinned: &Pinned<'_>) -> String {
    format!("{}/{}/resolve/{}/{FILE}", endpoint.trim_end_matches('/'), pinned.id, pinned.revision)
}

fn read_verified(path: &Path, pinned: &Pinned<'_>) -> Result<Vec<u8>> {
    verified(fs::read(path)?, pinned)
}

fn verified(bytes: Vec<u8>, pinned: &Pinned<'_>) -> Result<Vec<u8>> {
    ensure!(bytes.len() as u64 == pinned.bytes, "it has {} bytes and should have {}", bytes.len(), pinned.bytes);
    let found = sha256(&bytes);
    ensure!(found == pinned.sha256, "its SHA-256 is {found} and should be {}", pinned.sha256);
    Ok(bytes)
}

#[expect(
    deprecated,
    reason = "the file is public and checked by its hash, and `ring` builds in a fraction of the time"
)]
fn download(url: &str, pinned: &Pinned<'_>) -> Result<Vec<u8>> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_recv_response(Some(Duration::from_secs(300)));
    let response = config.build().new_agent().get(url).call().with_context(|| url.to_owned())?;
    let mut body = response.into_body().into_reader().take(pinned.bytes + 1);
    let progress = Progress::new(&format!("{} (MB)", pinned.id), pinned.bytes.div_ceil(1_000_000));
    let mut bytes = Vec::with_capacity(pinned.bytes as usize);
    while (&mut body).take(1_000_000).read_to_end(&mut bytes).with_context(|| url.to_owned())? > 0 {
        progress.advance();
    }
    verified(bytes, pinned).with_context(|| format!("{url} is not the pinned file"))
}
