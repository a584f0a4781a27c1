//! What a back end makes of an ONNX graph.

use anyhow::Result;
use tract_onnx::prelude::Tensor;

/// A graph that is ready to run, from any thread.
pub trait Network: Send + Sync {
    /// The outputs for one picture's inputs, in the graph's order.
    fn run(&self, inputs: Vec<Tensor>) -> Result<Vec<Tensor>>;

    /// The outputs for each of several pictures that are waiting at once.
    fn run_all(&self, jobs: Vec<Vec<Tensor>>) -> Result<Vec<Vec<Tensor>>> {
        jobs.into_iter().map(|inputs| self.run(inputs)).collect()
    }

    /// The nodes that the CPU runs although the network is on a GPU.
    fn fallbacks(&self) -> Vec<String> {
        Vec::new()
    }
}

/// The numbers of tensors as float32, end to end.
pub fn floats(tensors: &[Tensor]) -> Result<Vec<f32>> {
    let mut all = Vec::new();
    for tensor in tensors {
        all.extend_from_slice(tensor.cast_to::<f32>()?.try_as_plain_ram()?.as_slice()?);
    }
    Ok(all)
}
