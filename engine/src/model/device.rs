//! The choice of where networks run: CUDA, or the CPU through tract or ONNX Runtime.

use std::path::PathBuf;

use anyhow::Result;
use leeway_shared::core::message::{Explain, Skin};
use tract_linalg::multithread::{Executor, set_default_executor};
use tract_onnx::prelude::Tensor;

use super::agreement;
use super::error::ModelError;
use super::runtime::{Runtime, cuda, onnxruntime};
use crate::error::{log_skin, sentence};
use crate::panic_guard::catch_panic;

/// The device that a user asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// CUDA if it works, else the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// CUDA, or an error.
    Cuda,
}

/// The options that choose a device and its back end.
#[derive(Clone, Debug, Default)]
pub struct DeviceOptions {
    /// Where networks run.
    pub device: DeviceChoice,
    /// An ONNX Runtime library (`libonnxruntime.so`) that runs networks on the CPU in place of tract.
    pub onnxruntime: Option<PathBuf>,
}

/// Where a detector runs.
#[derive(Clone, Debug)]
pub struct Device {
    /// `cpu` or `cuda` for Leeway's own detectors.
    pub name: &'static str,
    /// Why it runs there.
    pub reason: DeviceReason,
    /// How many callers at once keep it busy, if each may use all cores.
    pub callers: usize,
}

impl Device {
    /// For a detector that Leeway doesn't run itself, and that takes one picture at a time.
    pub fn external(name: &'static str) -> Self {
        Self { name, reason: DeviceReason::External, callers: 1 }
    }
}

/// Why a detector runs where it does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DeviceReason {
    /// The detector chose for itself.
    External,
    /// CUDA was asked for.
    CudaRequested,
    /// CUDA gave the CPU's outputs on the test images.
    CudaVerified,
    /// The CPU was asked for.
    CpuRequested {
        /// Whether the back end is ONNX Runtime, and not tract.
        on_onnxruntime: bool,
    },
    /// CUDA was tried first, and failed.
    CudaUnavailable {
        /// What the driver or the comparison with the CPU said.
        cause: String,
        /// Whether the back end is ONNX Runtime, and not tract.
        on_onnxruntime: bool,
    },
}

impl Explain for DeviceReason {
    fn code(&self) -> &'static str {
        match self {
            Self::External => "external",
            Self::CudaRequested => "cuda_requested",
            Self::CudaVerified => "cuda_verified",
            Self::CpuRequested { .. } => "cpu_requested",
            Self::CudaUnavailable { .. } => "cuda_unavailable",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        let given = |device: &str| format!("{} was given", skin.setting("device", device));
        let back_end = |on_onnxruntime: bool| if on_onnxruntime { "; the back end is ONNX Runtime" } else { "" };
        match self {
            Self::External => "the detector chose it".into(),
            Self::CudaRequested => given("cuda"),
            Self::CudaVerified => "CUDA agrees with the CPU on test images".into(),
            Self::CpuRequested { on_onnxruntime } => given("cpu") + back_end(*on_onnxruntime),
            Self::CudaUnavailable { cause, on_onnxruntime } => {
                format!("CUDA can't be used: {cause}{}", back_end(*on_onnxruntime))
            }
        }
    }
}

/// A device, and the runtime that compiles graphs for it.
#[derive(Clone, Debug)]
pub struct Backend {
    /// What a detector on it reports.
    pub device: Device,
    /// What runs the graphs.
    pub runtime: Runtime,
}

impl Backend {
    fn new(runtime: Runtime, reason: DeviceReason) -> Self {
        let name = if runtime == Runtime::Cuda { "cuda" } else { "cpu" };
        Self { device: Device { name, reason, callers: runtime.callers() }, runtime }
    }
}

impl DeviceOptions {
    /// tract on the CPU.
    pub const CPU: Self = Self { device: DeviceChoice::Cpu, onnxruntime: None };

    /// Runs `load` on the back end that the options lead to. On CUDA, `probe` must run too: a missing header or library
    /// shows only when a kernel first runs, and then as a panic. Unless CUDA was asked for, it is taken only if `probe`
    /// gives there what it gives on the CPU.
    pub fn load<T>(
        &self,
        load: impl Fn(&Backend) -> Result<T>,
        probe: impl Fn(&T) -> Result<Vec<Tensor>>,
    ) -> Result<T> {
        set_default_executor(Executor::RayonGlobal);
        let on_cuda = || {
            cuda::runtime()?;
            let is_auto = self.device == DeviceChoice::Auto;
            let reason = if is_auto { DeviceReason::CudaVerified } else { DeviceReason::CudaRequested };
            let loaded = load(&Backend::new(Runtime::Cuda, reason))?;
            let found = probe(&loaded)?;
            if is_auto {
                let reference =
                    load(&Backend::new(Runtime::Tract, DeviceReason::CpuRequested { on_onnxruntime: false }))?;
                agreement::check(&found, &probe(&reference)?)?;
            }
            Ok(loaded)
        };
        let on_onnxruntime = self.onnxruntime.is_some();
        let reason = match self.device {
            DeviceChoice::Cpu => DeviceReason::CpuRequested { on_onnxruntime },
            DeviceChoice::Cuda => return Ok(catch_panic(on_cuda).map_err(|cause| ModelError::CudaUnusable { cause })?),
            DeviceChoice::Auto => match catch_panic(on_cuda) {
                Ok(loaded) => return Ok(loaded),
                Err(why) => DeviceReason::CudaUnavailable { cause: sentence(&why, log_skin()), on_onnxruntime },
            },
        };
        if let Some(library) = &self.onnxruntime {
            catch_panic(|| onnxruntime::load(library)).map_err(|cause| ModelError::OnnxRuntimeUnusable { cause })?;
        }
        load(&Backend::new(if on_onnxruntime { Runtime::OnnxRuntime } else { Runtime::Tract }, reason))
    }
}
