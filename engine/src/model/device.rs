//! The choice of where networks run: CUDA, or the CPU through tract or ONNX Runtime.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use tract_linalg::multithread::{Executor, set_default_executor};
use tract_onnx::prelude::Tensor;

use super::agreement;
use super::runtime::{Runtime, cuda, onnxruntime};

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

/// The flags that choose a device and its back end.
#[derive(Clone, Debug, clap::Args)]
pub struct DeviceFlags {
    /// Where networks run
    #[arg(long, global = true, value_enum, default_value_t, env = "LEEWAY_DEVICE")]
    pub device: DeviceChoice,
    /// On the CPU, run networks with this ONNX Runtime library (libonnxruntime.so) in place of tract
    #[arg(long, global = true, value_name = "FILE", env = "LEEWAY_ONNXRUNTIME")]
    pub onnxruntime: Option<PathBuf>,
}

/// A runtime, and why it was taken.
#[derive(Clone, Debug)]
pub struct Device {
    /// `cpu` or `cuda`.
    pub name: &'static str,
    /// In a sentence.
    pub reason: String,
    /// What runs the graphs.
    pub runtime: Runtime,
}

impl DeviceFlags {
    /// tract on the CPU.
    pub const CPU: Self = Self { device: DeviceChoice::Cpu, onnxruntime: None };

    /// Runs `load` on the device that the flags lead to. On CUDA, `probe` must run too: a missing header or library
    /// shows only when a kernel first runs, and then as a panic. Unless CUDA was asked for, it is taken only if `probe`
    /// gives there what it gives on the CPU.
    pub fn load<T>(&self, load: impl Fn(&Device) -> Result<T>, probe: impl Fn(&T) -> Result<Vec<Tensor>>) -> Result<T> {
        set_default_executor(Executor::RayonGlobal);
        let on_cuda = || {
            cuda::runtime()?;
            let is_auto = self.device == DeviceChoice::Auto;
            let reason = if is_auto { "CUDA agrees with the CPU on test images" } else { "--device cuda was given" };
            let loaded = load(&Device { name: "cuda", reason: reason.into(), runtime: Runtime::Cuda })?;
            let found = probe(&loaded)?;
            if is_auto {
                let reference = load(&Device { name: "cpu", reason: String::new(), runtime: Runtime::Tract })?;
                agreement::check(&found, &probe(&reference)?)?;
            }
            Ok(loaded)
        };
        let reason = match self.device {
            DeviceChoice::Cpu => "--device cpu was given".into(),
            DeviceChoice::Cuda => {
                return caught(on_cuda).context("--device cuda can't be used; --device cpu or auto runs on the CPU");
            }
            DeviceChoice::Auto => match caught(on_cuda) {
                Ok(loaded) => return Ok(loaded),
                Err(why) => format!("CUDA can't be used: {why:#}"),
            },
        };
        let (reason, runtime) = match &self.onnxruntime {
            None => (reason, Runtime::Tract),
            Some(library) => {
                caught(|| onnxruntime::load(library)).context("--onnxruntime takes ONNX Runtime's shared library")?;
                (format!("{reason}; the back end is ONNX Runtime"), Runtime::OnnxRuntime)
            }
        };
        load(&Device { name: "cpu", reason, runtime })
    }
}

pub(super) fn caught<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        Err(anyhow!("{}", text.unwrap_or("its runtime panicked")))
    })
}
