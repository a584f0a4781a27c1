//! Graphs on a GPU, through tract's CUDA runtime.

mod driver;
mod libraries;
mod toolkit;
#[cfg_attr(not(all(feature = "cuda", any(target_os = "linux", windows))), path = "no_tract.rs")]
mod tract;

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use leeway_vision::plans::{TractPlan, TractPlans, typed};
use tract_gpu::fact::DeviceTypedFactExt;
use tract_linalg::multithread::{Executor, multithread_tract_scope};
use tract_onnx::pb::ModelProto;
use tract_onnx::prelude::{IntoTensor, SymbolValues, TValue, Tensor, TypedModel, TypedNode};
use tract_onnx::tract_core::runtime::{RunOptions, State, runtime_for_name};
use tract_onnx::tract_core::tract_data::knobs::KnobScope;

pub use self::driver::gpu;
pub use self::libraries::NvidiaLibrary;
pub use self::toolkit::{folder, keep_gpu_files_in};
use super::batcher::{Batcher, MAX_BATCHED, STREAMS};
use super::{BATCH, Dtype, GraphSource, Network, half};
use crate::model::ModelError;
use crate::panic_guard::catch_panic;

/// Makes the GPU ready for tract, or says what this machine or this build lacks.
pub fn start() -> Result<()> {
    static HAS_STARTED: Mutex<bool> = Mutex::new(false);
    let mut has_started = HAS_STARTED.lock().unwrap_or_else(PoisonError::into_inner);
    if *has_started {
        return Ok(());
    }
    let gpu = gpu()?;
    let cuda = tract::CUDA.ok_or(ModelError::BuiltWithoutCuda)?;
    ensure!(gpu.cuda[0] >= cuda, ModelError::OldDriver { found: gpu.cuda, needed: cuda });
    use NvidiaLibrary::{Cublas, CublasLt, Cudnn, Nvrtc, Runtime};
    for library in [Runtime, Nvrtc, CublasLt, Cublas, Cudnn] {
        ensure!(library.load(cuda), ModelError::CudaFileMissing { file: library.file(cuda), cuda });
    }
    folder().map_or(Ok(()), |folder| toolkit::write_headers(folder, cuda))?;
    if let Some(kernels) = tract::kernel_folder() {
        let [major, minor] = gpu.capability;
        tracing::info!(
            "preparing kernels for {} ({major}.{minor}) in {}; the first start compiles them, which may take a minute",
            gpu.name,
            kernels.display()
        );
    }
    catch_panic(|| tract::start(&gpu))?;
    *has_started = true;
    Ok(())
}

pub struct Cuda {
    plans: Arc<TractPlans>,
    batcher: Batcher,
}

impl Cuda {
    pub fn compile(graph: &ModelProto, source: GraphSource<'_>, dtype: Dtype) -> Result<Self> {
        let prepare = if dtype == Dtype::Float16 { |model| prepare(half::narrowed(model)?) } else { prepare };
        let (plans, max_batch) = match source {
            GraphSource::BuiltIn => {
                let model = typed(graph)?;
                let max_batch = if model.symbols.get(BATCH).is_some() { MAX_BATCHED } else { 1 };
                (TractPlans::One(prepare(model)?), max_batch)
            }
            GraphSource::File(folder) => (TractPlans::by_size(graph, folder, prepare)?, 1),
        };
        let plans = Arc::new(plans);
        let runner = || {
            // A state holds the memory for the activations, and cuDNN's descriptors. One that failed is not kept.
            let (plans, mut kept) = (plans.clone(), None::<(TractPlan, Box<dyn State>)>);
            move |inputs: Vec<Tensor>| {
                let plan = plans.for_inputs(&inputs)?;
                let fitting = kept.take().filter(|(own, _)| Arc::ptr_eq(own, &plan));
                let mut state = fitting.map_or_else(|| plan.spawn(), |(_, state)| Ok(state))?;
                // A node that fell back keeps to this thread: the pool's may all be waiting for this very batch.
                let inputs = fitted(&plan, inputs)?.into_iter().map(TValue::from).collect();
                let run = || multithread_tract_scope(Executor::SingleThread, || state.run(inputs));
                let outputs = tract::with_tf32(dtype == Dtype::Tf32, run)?;
                let outputs: Result<Vec<Tensor>> = outputs.into_iter().map(on_host).collect();
                kept = Some((plan, state));
                multithread_tract_scope(Executor::SingleThread, || plans.finish(outputs?))
            }
        };
        Ok(Self { batcher: Batcher::start(STREAMS, max_batch, || Ok(runner()))?, plans })
    }
}

/// tract fetches an output when it is first read. That is done here, since any other reader would open a stream for it.
fn on_host(output: TValue) -> Result<Tensor> {
    output.try_as_plain_ram()?;
    Ok(output.into_tensor())
}

fn fitted(plan: &TractPlan, inputs: Vec<Tensor>) -> Result<Vec<Tensor>> {
    half::fitted(plan.typed_model().context("tract's plan has no graph")?, inputs)
}

fn prepare(model: TypedModel) -> Result<TractPlan> {
    let runtime = runtime_for_name("cuda")?.ok_or(ModelError::BuiltWithoutCuda)?;
    // With any sizes to go by, tract lays all activations out in one block of memory, which the knob makes it keep.
    let hints = model.symbols.all_symbols().iter().fold(SymbolValues::default(), |hints, size| hints.with(size, 1024));
    let options = RunOptions { memory_sizing_hints: Some(hints), ..RunOptions::default() };
    let model = model.into_decluttered()?;
    let keeping = KnobScope::new([("TRACT_GPU_RETAIN_ARENA", "true")])?;
    Ok(keeping.enter(|| runtime.prepare_with_options(model, &options))?.into())
}

impl Network for Cuda {
    fn run(&self, inputs: Vec<Tensor>) -> Result<Vec<Tensor>> {
        Ok(self.run_all(vec![inputs])?.remove(0))
    }

    fn run_all(&self, jobs: Vec<Vec<Tensor>>) -> Result<Vec<Vec<Tensor>>> {
        // Where the plan is known, callers round their own inputs, and the streams have half as much to stack.
        let TractPlans::One(plan) = &*self.plans else { return self.batcher.run_all(jobs) };
        self.batcher.run_all(jobs.into_iter().map(|inputs| fitted(plan, inputs)).collect::<Result<_>>()?)
    }

    fn fallbacks(&self) -> Vec<String> {
        let plan = self.plans.latest();
        let nodes = plan.iter().filter_map(|plan| plan.typed_model()).flat_map(|model| &model.nodes);
        let on_cpu = |node: &&TypedNode| {
            let is_on_gpu = node.outputs.iter().any(|output| output.fact.as_device_fact().is_some());
            !(is_on_gpu || node.inputs.is_empty() || node.op.name().starts_with("DeviceSync"))
        };
        nodes.filter(on_cpu).map(|node| format!("{} ({})", node.name, node.op.name())).collect()
    }
}
