//! Where networks run: tract's CUDA runtime or the CPU.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result, anyhow};
use tract_linalg::multithread::{Executor, set_default_executor};
use tract_onnx::tract_core::runtime::{DefaultRuntime, Runtime, runtime_for_name};
// Linking the crate is what registers its runtime.
#[cfg(any(target_os = "linux", target_os = "windows"))]
use tract_cuda as _;

/// What `--device` asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum DeviceChoice {
    /// CUDA if it works, else the CPU
    #[default]
    Auto,
    /// The CPU
    Cpu,
    /// CUDA, or an error
    Cuda,
}

/// A runtime, and why it was taken.
#[derive(Clone, Debug)]
pub struct Device {
    /// `cpu` or `cuda`.
    pub name: &'static str,
    /// In a sentence.
    pub reason: String,
    pub(super) runtime: &'static dyn Runtime,
}

impl DeviceChoice {
    /// Runs `load` on the device that this choice leads to. On CUDA, `warm_up` must pass too: a missing header or
    /// library shows only when a kernel first runs, and then as a panic.
    pub fn load<T>(self, load: impl Fn(&Device) -> Result<T>, warm_up: impl Fn(&T) -> Result<()>) -> Result<T> {
        let on_cuda = || {
            let runtime = runtime_for_name("cuda")?.context("tract has no CUDA runtime for this operating system")?;
            let device = Device { name: "cuda", reason: "CUDA loaded and ran a test image".into(), runtime };
            let loaded = load(&device)?;
            warm_up(&loaded)?;
            Ok(loaded)
        };
        let reason = match self {
            Self::Cpu => "--device cpu was given".into(),
            Self::Cuda => {
                return caught(on_cuda).context("--device cuda can't be used; --device cpu or auto runs on the CPU");
            }
            Self::Auto => match caught(on_cuda) {
                Ok(loaded) => return Ok(loaded),
                Err(why) => format!("CUDA can't be used: {why:#}"),
            },
        };
        set_default_executor(Executor::RayonGlobal);
        load(&Device { name: "cpu", reason, runtime: &DefaultRuntime })
    }
}

fn caught<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        Err(anyhow!("{}", text.unwrap_or("its runtime panicked")))
    })
}
