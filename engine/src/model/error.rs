//! Why a model can't be loaded.

use std::path::PathBuf;

use leeway_shared::core::message::{Explain, Skin};

use super::download::SecretUrl;
use super::runtime::Dtype;
use crate::error::sentence;

/// Why a model can't be loaded, or can't run on the device that was asked for.
#[derive(Debug)]
#[expect(missing_docs, reason = "`sentence` says what each variant and field means")]
pub enum ModelError {
    UnknownModel { cause: anyhow::Error },
    PyTorchCheckpoint,
    NotAModel,
    NotAPartsModel { cause: Option<anyhow::Error> },
    NeedsDescription { cause: anyhow::Error, path: PathBuf },
    FixedSizeConflict,
    InputSize { size: [u32; 2], max_side: u32 },
    ExternalWeights,
    WeightsNotInFolder { path: PathBuf, url: String, cause: anyhow::Error },
    Offline { id: String, path: PathBuf },
    DownloadFailed { id: String, file: &'static str, cause: anyhow::Error },
    WrongDownload { url: SecretUrl, cause: anyhow::Error },
    WeightsLength { found: u64, expected: u64 },
    WeightsHash { found: String, expected: String },
    WeightsNotCached { cause: anyhow::Error },
    OutputsNotCached { cause: anyhow::Error },
    CudaUnusable { cause: anyhow::Error },
    NoGpu,
    DriverFailed { status: i32 },
    BuiltWithoutCuda,
    OldDriver { found: [i32; 2], needed: i32 },
    OtherCuda { found: i32 },
    CudaFileMissing { file: String, cuda: i32 },
    DtypeNeedsGpu { dtype: Dtype },
    OnnxRuntimeUnusable { cause: anyhow::Error },
}

impl ModelError {
    /// Whether it says that the weights can't be had, which no other device would mend.
    pub(super) fn is_about_weights(&self) -> bool {
        matches!(
            self,
            Self::WeightsNotInFolder { .. }
                | Self::Offline { .. }
                | Self::DownloadFailed { .. }
                | Self::WeightsNotCached { .. }
        )
    }
}

impl Explain for ModelError {
    fn code(&self) -> &'static str {
        match self {
            Self::UnknownModel { .. } => "unknown_model",
            Self::PyTorchCheckpoint => "pytorch_checkpoint",
            Self::NotAModel => "not_a_model",
            Self::NotAPartsModel { .. } => "not_a_parts_model",

            Self::NeedsDescription { .. } => "model_needs_description",
            Self::FixedSizeConflict => "model_size_conflict",
            Self::InputSize { .. } => "model_input_size",
            Self::ExternalWeights => "external_weights",
            Self::WeightsNotInFolder { .. } => "weights_not_in_folder",
            Self::Offline { .. } => "offline",
            Self::DownloadFailed { .. } => "download_failed",
            Self::WrongDownload { .. } => "wrong_download",
            Self::WeightsLength { .. } => "weights_length",
            Self::WeightsHash { .. } => "weights_hash",
            Self::WeightsNotCached { .. } => "weights_not_cached",
            Self::OutputsNotCached { .. } => "outputs_not_cached",
            Self::CudaUnusable { .. } => "cuda_unusable",
            Self::NoGpu => "no_gpu",
            Self::DriverFailed { .. } => "driver_failed",
            Self::BuiltWithoutCuda => "built_without_cuda",
            Self::OldDriver { .. } => "old_driver",
            Self::OtherCuda { .. } => "other_cuda",
            Self::CudaFileMissing { .. } => "cuda_file_missing",
            Self::DtypeNeedsGpu { .. } => "dtype_needs_gpu",
            Self::OnnxRuntimeUnusable { .. } => "onnxruntime_unusable",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        let because = |what: &str, cause: &anyhow::Error| format!("{what}: {}", sentence(cause, skin));
        let other_cache = || format!("{} names another folder", skin.setting("cache", "DIR"));
        match self {
            Self::UnknownModel { cause } => {
                let model = skin.option("model");
                because(&format!("{model} takes detr, parts, an ONNX file or a file from `leeway train`"), cause)
            }
            Self::PyTorchCheckpoint => "this is a PyTorch checkpoint; export it to ONNX".into(),
            Self::NotAModel => "this is not a whole model: neither ONNX nor one from `leeway train`".into(),
            Self::NotAPartsModel { cause } => {
                let what = "this is not a whole model from `leeway train`";
                cause.as_ref().map_or(what.into(), |cause| because(what, cause))
            }
            Self::NeedsDescription { cause, path } => {
                format!("{} (a description goes in {})", sentence(cause, skin), path.display())
            }
            Self::FixedSizeConflict => "its input has a fixed size, which is not the description's".into(),
            Self::InputSize { size: [width, height], max_side } => {
                format!("its input is {width}x{height}, and a side may be 1 to {max_side}")
            }
            Self::ExternalWeights => "it keeps its weights in other files".into(),
            Self::WeightsNotInFolder { path, url, cause } => {
                let folder =
                    if skin == Skin::Command { skin.option("weights") } else { "the folder of weights".into() };
                because(&format!("{folder} needs {} to be {url}", path.display()), cause)
            }
            Self::Offline { id, path } => format!(
                "HF_HUB_OFFLINE forbids downloads, and no whole copy of the pinned weights of {id} is at {} or in \
                 Hugging Face's cache",
                path.display()
            ),
            Self::DownloadFailed { id, file, cause } => {
                let advice = match skin {
                    Skin::Command => format!(
                        " (you can give another {}, or {} with DIR/{id}/{file} in it)",
                        skin.option("hub"),
                        skin.setting("weights", "DIR")
                    ),
                    Skin::Rust => format!(". `WeightSource::Folder(DIR)` reads DIR/{id}/{file} with no network"),
                    Skin::Route | Skin::JavaScript | Skin::Python | Skin::Page => String::new(),
                };
                because(&format!("can't fetch the weights of {id}{advice}"), cause)
            }
            Self::WrongDownload { url, cause } => because(&format!("{url} is not the pinned file"), cause),
            Self::WeightsLength { found, expected } => format!("it has {found} bytes and should have {expected}"),
            Self::WeightsHash { found, expected } => format!("its SHA-256 is {found} and should be {expected}"),
            Self::WeightsNotCached { cause } => {
                because(&format!("the weights can't be kept; {}", other_cache()), cause)
            }
            Self::OutputsNotCached { cause } => format!(
                "going on without the cache of the network's outputs ({}); {}",
                sentence(cause, skin),
                other_cache()
            ),
            Self::CudaUnusable { cause } => {
                let [cuda, cpu] = ["cuda", "cpu"].map(|device| skin.setting("device", device));
                because(&format!("{cuda} can't be used; {cpu} or auto runs on the CPU"), cause)
            }
            Self::NoGpu => "no NVIDIA GPU was found".into(),
            Self::DriverFailed { status } => format!("NVIDIA's driver fails with error {status}; try `nvidia-smi`"),
            Self::BuiltWithoutCuda => "this build has no CUDA".into(),
            Self::OldDriver { found: [major, minor], needed } => {
                let advice = if *major == 12 { build_for(12) } else { "install a newer driver".into() };
                format!("the driver runs CUDA up to {major}.{minor}, and this build is for CUDA {needed}; {advice}")
            }
            Self::OtherCuda { found } => {
                format!("the system's CUDA {found} comes first, and this build is for another; {}", build_for(*found))
            }
            Self::CudaFileMissing { file, cuda } => format!(
                "{file} of CUDA {cuda} is not in the system, CUDA_HOME, conda or Python's packages; \
                 `pip install 'cuda-toolkit[cublas,cudart,nvrtc]=={cuda}.*' nvidia-cudnn-cu{cuda}` has all that it needs"
            ),
            Self::DtypeNeedsGpu { dtype } => {
                format!("{} needs a GPU; only tract on the CPU emulates float16", skin.setting("dtype", dtype))
            }
            Self::OnnxRuntimeUnusable { cause } => {
                because(&format!("{} takes ONNX Runtime's shared library, or auto", skin.option("onnxruntime")), cause)
            }
        }
    }
}

fn build_for(cuda: i32) -> String {
    format!("build Leeway with `--no-default-features --features cuda-{cuda}`, or use ONNX Runtime's GPU package")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nested_cause_is_worded_in_the_same_skin() {
        let inner = ModelError::WeightsNotCached { cause: anyhow::anyhow!("disk full") };
        let error = anyhow::Error::new(ModelError::CudaUnusable { cause: inner.into() }).context("own.onnx");
        assert_eq!(
            sentence(&error, Skin::Command),
            "own.onnx: --device cuda can't be used; --device cpu or auto runs on the CPU: \
             the weights can't be kept; --cache DIR names another folder: disk full"
        );
        assert!(!sentence(&error, Skin::Rust).contains("--"));
    }
}
