//! Keeps a network's outputs on disk, so that a second `calibrate` or `train` on the same images skips the network.

use std::fs;
use std::path::PathBuf;
use std::sync::Once;

use anyhow::Result;
use bytemuck::Pod;
use leeway_shared::core::message::Explain;
use leeway_vision::pixels::Planes;

use super::error::ModelError;
use crate::error::log_skin;
use crate::files::{sha256, write_atomically};

const CHECKSUM_LENGTH: usize = 64;

/// A folder of outputs, or none. The server uses none: it keeps nothing about users' pictures.
#[derive(Clone, Debug, Default)]
pub struct OutputCache(pub Option<PathBuf>);

impl OutputCache {
    /// What `run` gives for `input`. `network` must name everything else that the result depends on.
    pub(super) fn remember<T: Pod>(
        &self,
        network: &str,
        input: &Planes,
        run: impl FnOnce() -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        if self.0.is_none() {
            return run();
        }
        let key = format!("{network} {}x{} {}", input.width, input.height, sha256(bytemuck::cast_slice(&input.values)));
        self.remember_as(&key, run)
    }

    /// What `run` gives. `key` must name everything that the result depends on.
    pub fn remember_as<T: Pod>(&self, key: &str, run: impl FnOnce() -> Result<Vec<T>>) -> Result<Vec<T>> {
        let Some(folder) = &self.0 else { return run() };
        let path = folder.join(sha256(key.as_bytes()));
        if let Ok(stored) = fs::read(&path)
            && let Some((checksum, outputs)) = stored.split_at_checked(CHECKSUM_LENGTH)
            && checksum == sha256(outputs).as_bytes()
        {
            return Ok(bytemuck::pod_collect_to_vec(outputs));
        }
        let outputs = run()?;
        let bytes = bytemuck::cast_slice(&outputs);
        if let Err(cause) = write_atomically(&path, &[sha256(bytes).as_bytes(), bytes].concat()) {
            static WARNED: Once = Once::new();
            WARNED.call_once(|| {
                tracing::warn!("{}", ModelError::OutputsNotCached { cause }.sentence(log_skin()));
            });
        }
        Ok(outputs)
    }
}
