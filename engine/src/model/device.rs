//! The choice of where networks run, and in what numbers.

use std::cell::OnceCell;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use leeway_shared::core::message::{Explain, Skin};
use tract_linalg::multithread::{Executor, set_default_executor};

use super::agreement::{Agreement, Probe};
use super::error::ModelError;
use super::runtime::{Dtype, Provider, Runtime, cuda, onnxruntime};
use crate::error::{log_skin, sentence};
use crate::panic_guard::catch_panic;

/// The device that a user asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// A GPU if it agrees with the CPU, else the CPU.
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
    /// What a GPU computes in; `None` for the fastest that agrees with the CPU.
    pub dtype: Option<Dtype>,
    /// An ONNX Runtime library (`libonnxruntime.so`) that runs networks in place of tract, or `auto` to find one.
    pub onnxruntime: Option<PathBuf>,
}

/// Where a detector runs.
#[derive(Clone, Debug)]
pub struct Device {
    /// `cpu`, `cuda` or `coreml` for Leeway's own detectors.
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
    /// CUDA was asked for, and this back end runs there.
    CudaRequested(Runtime),
    /// This back end found what the CPU finds in the test photos.
    Verified(Runtime),
    /// The CPU was asked for, and this back end runs there.
    CpuRequested(Runtime),
    /// No GPU could be used.
    CudaUnavailable {
        /// What the driver or the comparison with the CPU said.
        cause: String,
        /// What runs on the CPU.
        runtime: Runtime,
    },
}

impl Explain for DeviceReason {
    fn code(&self) -> &'static str {
        match self {
            Self::External => "external",
            Self::CudaRequested(_) => "cuda_requested",
            Self::Verified(Runtime::OnnxRuntime(Provider::CoreMl)) => "coreml_verified",
            Self::Verified(_) => "cuda_verified",
            Self::CpuRequested(_) => "cpu_requested",
            Self::CudaUnavailable { .. } => "cuda_unavailable",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        let given = |device: &str| format!("{} was given", skin.setting("device", device));
        let (why, runtime) = match self {
            Self::External => return "the detector chose it".into(),
            Self::Verified(runtime) => return format!("{runtime} agrees with the CPU on test photos"),
            Self::CudaRequested(runtime) => (given("cuda"), runtime),
            Self::CpuRequested(runtime) => (given("cpu"), runtime),
            Self::CudaUnavailable { cause, runtime } => (format!("CUDA can't be used: {cause}"), runtime),
        };
        if *runtime == Runtime::Tract { why } else { format!("{why}; the back end is {runtime}") }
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
    fn new(runtime: Runtime, reason: impl FnOnce(Runtime) -> DeviceReason) -> Self {
        Self { device: Device { name: runtime.device(), reason: reason(runtime), callers: runtime.callers() }, runtime }
    }
}

impl DeviceOptions {
    /// tract on the CPU.
    pub const CPU: Self = Self { device: DeviceChoice::Cpu, dtype: None, onnxruntime: None };

    /// Runs `load` on the back end that the options lead to. On a GPU, `probe` must run too: a missing library shows only
    /// when a kernel first runs, and then as a panic. Whatever the options leave open is taken only if `probe` gives
    /// there what it gives on the CPU.
    pub fn load<T>(&self, load: impl Fn(&Backend) -> Result<T>, probe: impl Fn(&T) -> Result<Probe>) -> Result<T> {
        set_default_executor(Executor::RayonGlobal);
        let mut cpu = Runtime::Tract;
        if let Some(library) = &self.onnxruntime {
            catch_panic(|| onnxruntime::load(library)).map_err(|cause| ModelError::OnnxRuntimeUnusable { cause })?;
            cpu = Runtime::OnnxRuntime(Provider::Cpu);
        }
        if self.device == DeviceChoice::Cpu {
            let runtime = match (self.dtype, cpu) {
                (None | Some(Dtype::Float32), _) => cpu,
                (Some(Dtype::Float16), Runtime::Tract) => Runtime::EmulatedFloat16,
                (Some(dtype), _) => bail!(ModelError::DtypeNeedsGpu { dtype }),
            };
            return load(&Backend::new(runtime, DeviceReason::CpuRequested));
        }
        match self.on_gpu().and_then(|runtimes| self.first_sound(&runtimes, cpu, &load, probe)) {
            Ok(loaded) => Ok(loaded),
            Err(why) if is_about_weights(&why) => Err(why),
            Err(cause) if self.device == DeviceChoice::Cuda => bail!(ModelError::CudaUnusable { cause }),
            Err(why) => {
                let cause = sentence(&why, log_skin());
                load(&Backend::new(cpu, |runtime| DeviceReason::CudaUnavailable { cause, runtime }))
            }
        }
    }

    /// The back ends on a GPU that this machine has and the options allow, the fastest first; or why there is none.
    fn on_gpu(&self) -> Result<Vec<Runtime>> {
        let is_allowed = |runtime: &Runtime| {
            self.dtype.is_none_or(|dtype| dtype == runtime.dtype())
                && (self.device == DeviceChoice::Auto || runtime.device() == "cuda")
        };
        let providers = self.onnxruntime.iter().flat_map(|_| Provider::available());
        let mut runtimes: Vec<Runtime> = providers.map(Runtime::OnnxRuntime).filter(is_allowed).collect();
        if runtimes.iter().any(|runtime| matches!(runtime, Runtime::OnnxRuntime(Provider::Cuda(_)))) {
            return Ok(runtimes);
        }
        let on_tract = [Dtype::Float16, Dtype::Tf32, Dtype::Float32].map(Runtime::Cuda);
        match cuda::start() {
            Ok(()) => runtimes.extend(on_tract.into_iter().filter(is_allowed)),
            Err(why) if runtimes.is_empty() => return Err(why),
            Err(_) => {}
        }
        Ok(runtimes)
    }

    /// What `load` gives on the first of these that runs and, unless it was asked for, agrees with `cpu`.
    fn first_sound<T>(
        &self,
        runtimes: &[Runtime],
        cpu: Runtime,
        load: impl Fn(&Backend) -> Result<T>,
        probe: impl Fn(&T) -> Result<Probe>,
    ) -> Result<T> {
        let is_auto = self.device == DeviceChoice::Auto;
        let reference = OnceCell::<Probe>::new();
        let attempt = |runtime: Runtime| {
            let reason = if is_auto { DeviceReason::Verified } else { DeviceReason::CudaRequested };
            let loaded = load(&Backend::new(runtime, reason))?;
            let found = probe(&loaded)?;
            if is_auto || runtime.dtype() != self.dtype.unwrap_or(Dtype::Float32) {
                let expected = match reference.get() {
                    Some(expected) => expected,
                    None => {
                        let expected = probe(&load(&Backend::new(cpu, DeviceReason::CpuRequested))?)?;
                        reference.get_or_init(|| expected)
                    }
                };
                Agreement::of(&found, expected)?.check()?;
            }
            Ok(loaded)
        };
        let mut failure = anyhow!("no back end has these numbers");
        for (place, &runtime) in runtimes.iter().enumerate() {
            let is_last = place + 1 == runtimes.len();
            let is_futile = runtime.dtype() != Dtype::Float32 && reference.get().is_some_and(|it| !it.has_boxes());
            if is_futile && !is_last {
                continue;
            }
            failure = match catch_panic(|| attempt(runtime)) {
                Ok(loaded) => return Ok(loaded),
                Err(why) if is_about_weights(&why) => return Err(why),
                Err(why) => why.context(runtime),
            };
            if !is_last {
                tracing::info!("passing over {}", sentence(&failure, log_skin()));
            }
        }
        Err(failure)
    }
}

fn is_about_weights(why: &anyhow::Error) -> bool {
    why.downcast_ref().is_some_and(ModelError::is_about_weights)
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use image::RgbImage;
    use leeway_shared::core::bbox::BBox;
    use leeway_shared::gate::candidate::{Candidate, Candidates, ModelIdentity};

    use super::*;
    use crate::model::cache::OutputCache;
    use crate::model::{Description, Detector};

    /// Finds one box with this score.
    struct Scoring(Description, f32);

    impl Detector for Scoring {
        fn description(&self) -> &Description {
            &self.0
        }

        fn detect(&self, _: &RgbImage, _: &OutputCache) -> Result<Candidates> {
            Ok(Candidates { size: None, items: vec![Candidate::from_score(0, self.1, BBox([0.0, 0.0, 9.0, 9.0]))] })
        }
    }

    /// What is taken of a GPU whose scores are off by so much in float16, TF32 and float32; and whether the CPU ran.
    fn choose(device: DeviceChoice, dtype: Option<Dtype>, errors: [f32; 3]) -> (Option<Dtype>, bool) {
        let all = [Dtype::Float16, Dtype::Tf32, Dtype::Float32].map(Runtime::Cuda);
        let loaded = RefCell::new(Vec::new());
        let load = |Backend { device, runtime }: &Backend| {
            loaded.borrow_mut().push(*runtime);
            let error = all.iter().position(|it| it == runtime).map_or(0.0, |place| errors[place]);
            assert!(error.is_finite(), "a kernel is missing");
            let description = Description {
                identity: ModelIdentity { name: String::new(), weights: String::new(), preprocessing: String::new() },
                classes: Vec::new(),
                category_ids: Vec::new(),
                center_class: None,
                score_floor: 0.1,
                device: device.clone(),
            };
            Ok((runtime.dtype(), Scoring(description, 0.5 + error)))
        };
        let probe = |(_, it): &(Dtype, Scoring)| Probe::default().with_boxes(it, None, &vec![RgbImage::new(1, 1); 5]);
        let allowed = Vec::from_iter(all.into_iter().filter(|it| dtype.is_none_or(|dtype| dtype == it.dtype())));
        let taken =
            DeviceOptions { device, dtype, onnxruntime: None }.first_sound(&allowed, Runtime::Tract, load, probe);
        (taken.ok().map(|(dtype, _)| dtype), loaded.take().contains(&Runtime::Tract))
    }

    #[test]
    fn the_fastest_numbers_that_agree_are_taken_and_what_was_asked_for_is_not_compared() {
        use DeviceChoice::{Auto, Cuda};
        use Dtype::{Float16, Float32, Tf32};
        assert_eq!(choose(Auto, None, [0.009, 0.0, 0.0]), (Some(Float16), true));
        assert_eq!(choose(Auto, None, [0.011, 0.002, 0.0]), (Some(Tf32), true));
        assert_eq!(choose(Auto, None, [f32::NAN, 0.02, 0.0]), (Some(Float32), true));
        assert_eq!(choose(Auto, None, [0.3; 3]), (None, true));
        assert_eq!(choose(Auto, Some(Float16), [0.011, 0.0, 0.0]), (None, true));
        assert_eq!(choose(Cuda, None, [0.3; 3]), (Some(Float32), true));
        assert_eq!(choose(Cuda, Some(Float16), [0.3; 3]), (Some(Float16), false));
    }
}
