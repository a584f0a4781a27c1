//! What runs an ONNX graph: tract on the CPU, tract on CUDA, or ONNX Runtime on the CPU.

mod batcher;
mod cpu;
pub(super) mod cuda;
pub(super) mod onnxruntime;

use std::path::Path;

use anyhow::Result;
pub use leeway_vision::network::{Network, floats};
use tract_onnx::pb::ModelProto;

/// The name of the first dimension of a graph that can take several pictures at once.
pub const BATCH: &str = "batch";

/// Where a graph comes from.
#[derive(Clone, Copy, Debug)]
pub enum GraphSource<'a> {
    /// Leeway wrote it, with symbols for its sizes that tract can follow. It is compiled once.
    BuiltIn,
    /// A user's file in this folder. tract compiles it for each size as it comes, since it can't follow most
    /// exporters' symbols.
    File(&'a Path),
}

/// A back end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// tract on the CPU.
    Tract,
    /// tract on a GPU.
    Cuda,
    /// ONNX Runtime on the CPU.
    OnnxRuntime,
}

impl Runtime {
    /// How many callers at once keep it busy, if each may use all cores. The CPU serves one soonest alone.
    pub fn callers(self) -> usize {
        if self == Self::Cuda { cuda::callers() } else { 1 }
    }

    /// Makes a graph ready to run.
    pub fn compile(self, graph: &ModelProto, source: GraphSource<'_>) -> Result<Box<dyn Network>> {
        Ok(match self {
            Self::Tract => Box::new(cpu::compile(graph, source)?),
            Self::Cuda => Box::new(cuda::Cuda::compile(graph, source)?),
            Self::OnnxRuntime => Box::new(onnxruntime::Sessions::compile(graph, source)?),
        })
    }
}
