//! What ONNX Runtime runs a graph on.

use std::path::Path;

use ort::ep::coreml::ModelFormat;
use ort::ep::cuda::ConvAlgorithmSearch;
use ort::ep::{CUDA, CoreML, ExecutionProvider, ExecutionProviderDispatch, TensorRT};

use super::super::Dtype;
use super::super::cuda::{self, NvidiaLibrary};

/// The oldest major version of CUDA that ONNX Runtime's packages are built for.
const OLDEST_CUDA: i32 = 12;

/// An execution provider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    /// Its own kernels for the CPU.
    Cpu,
    /// cuDNN and cuBLAS, in float32 or TF32.
    Cuda(Dtype),
    /// TensorRT in TF32 or float16, and CUDA for the nodes that it lacks.
    TensorRt(Dtype),
    /// Apple's Core ML.
    CoreMl,
}

impl Provider {
    /// Those beside the CPU that the loaded library has and this machine may run, the fastest first.
    pub(crate) fn available() -> Vec<Self> {
        let has = |provider: &dyn ExecutionProvider| provider.is_available().unwrap_or(false);
        let mut all = Vec::new();
        if has(&CUDA::default())
            && let Ok(gpu) = cuda::gpu()
        {
            // The library doesn't say which CUDA it was built for, and names any file that it then lacks.
            use NvidiaLibrary::{Cublas, CublasLt, Cudnn, Cufft, Curand, Nvrtc, Runtime, TensorRt, TensorRtParser};
            for version in (OLDEST_CUDA..=gpu.cuda[0]).rev() {
                for library in [Runtime, Nvrtc, CublasLt, Cublas, Curand, Cufft, Cudnn] {
                    library.load(version);
                }
            }
            if has(&TensorRT::default()) && [TensorRt, TensorRtParser].iter().all(|it| it.load(gpu.cuda[0])) {
                all.extend([Dtype::Float16, Dtype::Tf32].map(Self::TensorRt));
            }
            all.extend([Dtype::Tf32, Dtype::Float32].map(Self::Cuda));
        }
        all.extend(has(&CoreML::default()).then_some(Self::CoreMl));
        all
    }

    /// Whether it compiles a graph anew for each size of input, which would stall a request for seconds or minutes.
    pub(super) fn needs_fixed_size(self) -> bool {
        matches!(self, Self::TensorRt(_) | Self::CoreMl)
    }

    /// What a session registers. `engines` is a folder for TensorRT's engines of this very graph.
    pub(super) fn registered(self, engines: Option<&Path>) -> Vec<ExecutionProviderDispatch> {
        // The default search for a convolution's algorithm runs them all, again at each new size.
        let cuda = CUDA::default().with_conv_algorithm_search(ConvAlgorithmSearch::Heuristic);
        let all = match self {
            Self::Cpu => Vec::new(),
            Self::Cuda(dtype) => vec![cuda.with_tf32(dtype == Dtype::Tf32).build()],
            Self::TensorRt(dtype) => {
                let mut tensorrt = TensorRT::default().with_fp16(dtype == Dtype::Float16);
                if let Some(folder) = engines {
                    tensorrt = tensorrt.with_engine_cache(true).with_engine_cache_path(folder.display());
                }
                vec![tensorrt.build(), cuda.build()]
            }
            // The older format computes in float16.
            Self::CoreMl => vec![CoreML::default().with_model_format(ModelFormat::MLProgram).build()],
        };
        all.into_iter().map(ExecutionProviderDispatch::error_on_failure).collect()
    }
}
