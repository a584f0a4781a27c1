//! Graphs on a GPU, through tract's CUDA runtime.

use std::sync::Arc;

use anyhow::{Context, Result};
// Linking the crate is what registers its runtime.
#[cfg(any(target_os = "linux", target_os = "windows"))]
use tract_cuda as _;

use leeway_vision::plans::{TractPlan, TractPlans, typed};
use tract_gpu::fact::DeviceTypedFactExt;
use tract_linalg::multithread::{Executor, multithread_tract_scope};
use tract_onnx::pb::ModelProto;
use tract_onnx::prelude::{IntoTensor, SymbolValues, TValue, Tensor, TypedModel, TypedNode};
use tract_onnx::tract_core::runtime::{RunOptions, Runtime, State, runtime_for_name};
use tract_onnx::tract_core::tract_data::knobs::KnobScope;

use super::batcher::Batcher;
use super::{BATCH, GraphSource, Network};

/// Threads that feed the GPU, each on a stream of its own, so that one's copies and launches hide behind another's
/// arithmetic.
const STREAMS: usize = 3;
/// The most pictures in a batch. Each stream keeps memory on the GPU for as many.
const MAX_BATCHED: usize = 4;

pub struct Cuda {
    plans: Arc<TractPlans>,
    batcher: Batcher,
}

impl Cuda {
    pub fn compile(graph: &ModelProto, source: GraphSource<'_>) -> Result<Self> {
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
                let inputs = inputs.into_iter().map(TValue::from).collect();
                let outputs = multithread_tract_scope(Executor::SingleThread, || state.run(inputs))?;
                let outputs: Result<Vec<Tensor>> = outputs.into_iter().map(on_host).collect();
                kept = Some((plan, state));
                multithread_tract_scope(Executor::SingleThread, || plans.finish(outputs?))
            }
        };
        Ok(Self { batcher: Batcher::start(STREAMS, max_batch, runner)?, plans })
    }
}

/// tract fetches an output when it is first read. That is done here, since any other reader would open a stream for it.
fn on_host(output: TValue) -> Result<Tensor> {
    output.try_as_plain_ram()?;
    Ok(output.into_tensor())
}

/// Enough to fill every stream's batch.
pub fn callers() -> usize {
    STREAMS * MAX_BATCHED
}

/// Fails where there is no GPU, or no driver.
pub fn runtime() -> Result<&'static dyn Runtime> {
    runtime_for_name("cuda")?.context("tract has no CUDA runtime for this operating system")
}

fn prepare(model: TypedModel) -> Result<TractPlan> {
    let runtime = runtime()?;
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
        self.batcher.run(jobs)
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
