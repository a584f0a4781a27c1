//! What runs an ONNX graph: tract or ONNX Runtime, on the CPU or on a GPU.

mod batcher;
mod cpu;
pub(super) mod cuda;
mod half;
mod installed;
pub(super) mod onnxruntime;

use std::fmt;
use std::path::Path;

use anyhow::Result;
pub use leeway_vision::network::{Network, floats};
use tract_onnx::pb::ModelProto;

pub use self::cuda::keep_gpu_files_in;
pub use self::onnxruntime::Provider;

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

/// The numbers that a network computes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dtype {
    /// As on the CPU.
    Float32,
    /// Float32, but with the factors of products rounded to 10 bits, for NVIDIA's tensor cores.
    Tf32,
    /// Float16, with sums in float32.
    Float16,
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Float32 => "float32",
            Self::Tf32 => "tf32",
            Self::Float16 => "float16",
        })
    }
}

/// A back end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    /// tract on the CPU.
    Tract,
    /// tract on the CPU, slowly, with the graph and the rounding that a GPU has in float16.
    EmulatedFloat16,
    /// tract on a GPU.
    Cuda(Dtype),
    /// ONNX Runtime.
    OnnxRuntime(Provider),
}

impl Runtime {
    /// `cpu`, `cuda` or `coreml`.
    pub fn device(self) -> &'static str {
        match self {
            Self::Tract | Self::EmulatedFloat16 | Self::OnnxRuntime(Provider::Cpu) => "cpu",
            Self::Cuda(_) | Self::OnnxRuntime(Provider::Cuda(_) | Provider::TensorRt(_)) => "cuda",
            Self::OnnxRuntime(Provider::CoreMl) => "coreml",
        }
    }

    /// What it computes in.
    pub fn dtype(self) -> Dtype {
        match self {
            Self::Tract | Self::OnnxRuntime(Provider::Cpu | Provider::CoreMl) => Dtype::Float32,
            Self::EmulatedFloat16 => Dtype::Float16,
            Self::Cuda(dtype) | Self::OnnxRuntime(Provider::Cuda(dtype) | Provider::TensorRt(dtype)) => dtype,
        }
    }

    /// How many callers at once keep it busy, if each may use all cores. The CPU serves one soonest alone.
    pub fn callers(self) -> usize {
        if self.device() == "cpu" { 1 } else { batcher::STREAMS * batcher::MAX_BATCHED }
    }

    /// The key of a network's cached outputs, from all else that they depend on. Back ends in float32 share theirs.
    pub(super) fn cache_key(self, network: &str) -> String {
        if self.dtype() == Dtype::Float32 { network.into() } else { format!("{network} in {}", self.dtype()) }
    }

    /// Makes a graph ready to run.
    pub fn compile(self, graph: &ModelProto, source: GraphSource<'_>) -> Result<Box<dyn Network>> {
        Ok(match self {
            Self::Tract => Box::new(cpu::compile(graph, source)?),
            Self::EmulatedFloat16 => Box::new(cpu::compile_rounded(graph, source)?),
            Self::Cuda(dtype) => Box::new(cuda::Cuda::compile(graph, source, dtype)?),
            Self::OnnxRuntime(provider) => onnxruntime::compile(graph, source, provider)?,
        })
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tract => f.write_str("tract"),
            Self::EmulatedFloat16 => f.write_str("tract, emulating float16"),
            Self::Cuda(dtype) => write!(f, "tract on CUDA in {dtype}"),
            Self::OnnxRuntime(Provider::Cpu) => f.write_str("ONNX Runtime"),
            Self::OnnxRuntime(Provider::Cuda(dtype)) => write!(f, "ONNX Runtime on CUDA in {dtype}"),
            Self::OnnxRuntime(Provider::TensorRt(dtype)) => write!(f, "ONNX Runtime on TensorRT in {dtype}"),
            Self::OnnxRuntime(Provider::CoreMl) => f.write_str("ONNX Runtime on Core ML"),
        }
    }
}
