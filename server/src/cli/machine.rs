//! The flags that say where networks run and where their weights are.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use leeway_engine::model::cache::OutputCache;
use leeway_engine::model::device::DeviceFlags;
use leeway_engine::model::download::SecretUrl;
use leeway_engine::model::weights::{DEFAULT_HUB, WeightSource};

/// Flags that every command takes.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Machine")]
pub struct Machine {
    /// Where networks run.
    #[command(flatten)]
    pub device: DeviceFlags,
    /// CPU threads [default: all cores]
    #[arg(long, global = true, value_name = "N", env = "LEEWAY_THREADS")]
    pub threads: Option<NonZeroUsize>,
    /// Seeds folds, training and sampling
    #[arg(long, global = true, value_name = "N", default_value_t = 0, env = "LEEWAY_SEED")]
    pub seed: u64,
    /// Read DIR/OWNER/NAME/model.safetensors and download nothing
    #[arg(long, global = true, value_name = "DIR", env = "LEEWAY_WEIGHTS")]
    weights: Option<PathBuf>,
    /// The hub to download weights from
    #[arg(long, global = true, value_name = "URL", env = "HF_ENDPOINT", hide_env_values = true, default_value = DEFAULT_HUB)]
    hub: SecretUrl,
    /// Where downloads and networks' outputs are kept [default: leeway in the user's cache folder]
    #[arg(long, global = true, value_name = "DIR", env = "LEEWAY_CACHE")]
    cache: Option<PathBuf>,
    /// Keep no outputs of the networks in calibrate, evaluate, triage, train and experiments
    #[arg(long, global = true, env = "LEEWAY_NO_OUTPUT_CACHE", value_parser = clap::builder::BoolishValueParser::new())]
    no_output_cache: bool,
}

impl Machine {
    fn cache(&self) -> Result<PathBuf> {
        let usual = || dirs::cache_dir().map(|folder| folder.join("leeway"));
        self.cache.clone().or_else(usual).context("this user has no cache folder; name one with --cache")
    }

    /// Where weights come from.
    pub fn weights(&self) -> Result<WeightSource> {
        Ok(match &self.weights {
            Some(folder) => WeightSource::Folder(folder.clone()),
            None => WeightSource::Hub { endpoint: self.hub.clone(), cache: self.cache()?.join("weights") },
        })
    }

    /// Where networks' outputs are kept.
    pub fn outputs(&self) -> Result<OutputCache> {
        Ok(OutputCache(if self.no_output_cache { None } else { Some(self.cache()?.join("outputs")) }))
    }
}
