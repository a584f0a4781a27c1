//! The flags that say where networks run and where their weights are.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use leeway_engine::model::cache::OutputCache;
use leeway_engine::model::device::{DeviceChoice, DeviceOptions};
use leeway_engine::model::download::SecretUrl;
use leeway_engine::model::hub::{DEFAULT_HUB, Hub};
use leeway_engine::model::runtime::Dtype;
use leeway_engine::model::weights::WeightSource;

/// Flags that every command takes.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Machine")]
pub struct MachineFlags {
    /// Where networks run
    #[arg(long, global = true, value_enum, default_value_t, env = "LEEWAY_DEVICE")]
    device: DeviceFlag,
    /// What a GPU computes in
    #[arg(long, global = true, value_enum, default_value_t, env = "LEEWAY_DTYPE")]
    dtype: DtypeFlag,
    /// Run networks with this ONNX Runtime library (libonnxruntime.so) in place of tract; auto finds it
    #[arg(long, global = true, value_name = "FILE|auto", env = "LEEWAY_ONNXRUNTIME")]
    onnxruntime: Option<PathBuf>,
    /// CPU threads [default: all cores]
    #[arg(long, global = true, value_name = "N", env = "LEEWAY_THREADS")]
    threads: Option<NonZeroUsize>,
    /// Seeds folds, training and sampling
    #[arg(long, global = true, value_name = "N", default_value_t = 0, env = "LEEWAY_SEED")]
    seed: u64,
    /// Read DIR/OWNER/NAME/model.safetensors and download nothing
    #[arg(long, global = true, value_name = "DIR", env = "LEEWAY_WEIGHTS")]
    weights: Option<PathBuf>,
    /// The hub to download weights from
    #[arg(long, global = true, value_name = "URL", env = "HF_ENDPOINT", hide_env_values = true, default_value = DEFAULT_HUB)]
    hub: SecretUrl,
    /// Where downloads, a GPU's kernels and networks' outputs are kept [default: leeway in the user's cache folder]
    #[arg(long, global = true, value_name = "DIR", env = "LEEWAY_CACHE")]
    cache: Option<PathBuf>,
    /// Keep no outputs of the networks in calibrate, evaluate, triage, train and experiments
    #[arg(long, global = true, env = "LEEWAY_NO_OUTPUT_CACHE", value_parser = clap::builder::BoolishValueParser::new())]
    no_output_cache: bool,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum DeviceFlag {
    /// A GPU if it agrees with the CPU, else the CPU
    #[default]
    Auto,
    /// The CPU
    Cpu,
    /// CUDA, or an error
    Cuda,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum DtypeFlag {
    /// The fastest whose risks are within 0.01 of the CPU's
    #[default]
    Auto,
    /// As on the CPU
    Float32,
    /// Float32, with products on the tensor cores
    Tf32,
    /// With --device cpu, a slow emulation of it
    Float16,
}

/// What [`MachineFlags`] ask for, in the engine's types.
#[derive(Clone, Debug)]
pub struct Machine {
    /// Where networks run.
    pub device: DeviceOptions,
    /// `None` for all cores.
    pub threads: Option<NonZeroUsize>,
    /// Seeds folds, training and sampling.
    pub seed: u64,
    weights: Option<PathBuf>,
    hub: SecretUrl,
    cache: Option<PathBuf>,
    no_output_cache: bool,
}

impl From<MachineFlags> for Machine {
    fn from(flags: MachineFlags) -> Self {
        let MachineFlags { device, dtype, onnxruntime, threads, seed, weights, hub, cache, no_output_cache } = flags;
        let device = match device {
            DeviceFlag::Auto => DeviceChoice::Auto,
            DeviceFlag::Cpu => DeviceChoice::Cpu,
            DeviceFlag::Cuda => DeviceChoice::Cuda,
        };
        let dtype = match dtype {
            DtypeFlag::Auto => None,
            DtypeFlag::Float32 => Some(Dtype::Float32),
            DtypeFlag::Tf32 => Some(Dtype::Tf32),
            DtypeFlag::Float16 => Some(Dtype::Float16),
        };
        Self {
            device: DeviceOptions { device, dtype, onnxruntime },
            threads,
            seed,
            weights,
            hub,
            cache,
            no_output_cache,
        }
    }
}

impl Machine {
    /// The folder of all that is kept between runs.
    pub fn cache(&self) -> Result<PathBuf> {
        let usual = || dirs::cache_dir().map(|folder| folder.join("leeway"));
        self.cache.clone().or_else(usual).context("this user has no cache folder; name one with --cache")
    }

    /// Where weights come from.
    pub fn weights(&self) -> Result<WeightSource> {
        Ok(match &self.weights {
            Some(folder) => WeightSource::Folder(folder.clone()),
            None => WeightSource::Hub(Hub::new(self.hub.clone(), self.cache()?.join("weights")).with_variables()),
        })
    }

    /// Where networks' outputs are kept.
    pub fn outputs(&self) -> Result<OutputCache> {
        Ok(OutputCache(if self.no_output_cache { None } else { Some(self.cache()?.join("outputs")) }))
    }
}
