//! All that calls tract-cuda or cudarc, which only some builds hold. `no_tract.rs` stands for it in the others.

#![expect(unsafe_code, reason = "cudarc has no safe form of two calls")]

use std::path::Path;
use std::sync::{PoisonError, RwLock};

use anyhow::{Result, ensure};
use cudarc::cublas::sys::{cublasMath_t, cublasSetMathMode};
use tract_cuda::kernels::conv_cudnn::TRACT_CUDA_ALLOW_TF32;
use tract_cuda::kernels::{LibraryName, cubin_dir};
use tract_cuda::with_cuda_stream;

use super::driver::Gpu;
use super::toolkit;
use crate::files::write_atomically;
use crate::model::ModelError;

/// The major version of CUDA that this build binds to.
pub const CUDA: Option<i32> = Some(tract_cuda::utils::REQUIRED_CUDA_API / 1000);
/// The first compute capability that tract's fused attention compiles for.
const AMPERE: i32 = 8;

pub fn kernel_folder() -> Option<&'static Path> {
    Some(cubin_dir())
}

/// Compiles the kernels that aren't yet, and opens the GPU.
pub fn start(gpu: &Gpu) -> Result<()> {
    // cudarc takes a `libcudart.so` of any version if the system has one, and would misread what it says of the GPU.
    let found = cudarc::runtime::result::version::get_runtime_version()? / 1000;
    ensure!(Some(found) == CUDA, ModelError::OtherCuda { found });
    if toolkit::folder().is_some() {
        skip_unused_kernels(gpu)?;
    }
    with_cuda_stream(|_| Ok(()))
}

/// tract compiles all of its kernels at the start, unless their files exist, and reads a file only when a graph needs it.
/// So an empty file saves the time of those for language models and sound, and lets a GPU before Ampere start at all.
fn skip_unused_kernels(Gpu { capability: [major, minor], .. }: &Gpu) -> Result<()> {
    let [mut nvrtc_major, mut nvrtc_minor] = [0; 2];
    // SAFETY: it writes one number to each.
    unsafe { cudarc::nvrtc::sys::nvrtcVersion(&mut nvrtc_major, &mut nvrtc_minor) }.result()?;
    let architecture = format!("sm_{major}{minor}");
    let nvrtc = format!("nvrtc-{nvrtc_major}.{nvrtc_minor}");
    let folder = cubin_dir().join(&architecture).join(&nvrtc);
    let target = format!("--std=c++17 --gpu-architecture={architecture} {nvrtc}");
    let attention = (*major < AMPERE).then_some(LibraryName::FlashAttn);
    let unused = [LibraryName::GgmlQ, LibraryName::Quant, LibraryName::Fft].into_iter().chain(attention);
    let files = unused.map(|kernels| kernels.cubin_path(&folder, &target));
    files.filter(|file| !file.exists()).try_for_each(|file| write_atomically(&file, b""))
}

/// Runs a graph on this thread's stream, with float32 products on the tensor cores or not. tract's setting for
/// convolutions holds for the whole process, so runs that differ in it take turns.
pub fn with_tf32<T>(is_allowed: bool, run: impl FnOnce() -> Result<T>) -> Result<T> {
    static IS_ALLOWED: RwLock<Option<bool>> = RwLock::new(None);
    let mode = if is_allowed { cublasMath_t::CUBLAS_TF32_TENSOR_OP_MATH } else { cublasMath_t::CUBLAS_DEFAULT_MATH };
    // SAFETY: the handle lives as long as its stream.
    with_cuda_stream(|stream| Ok(unsafe { cublasSetMathMode(*stream.cublas().handle(), mode) }.result()?))?;
    loop {
        let current = IS_ALLOWED.read().unwrap_or_else(PoisonError::into_inner);
        if *current == Some(is_allowed) {
            return run();
        }
        drop(current);
        let mut current = IS_ALLOWED.write().unwrap_or_else(PoisonError::into_inner);
        TRACT_CUDA_ALLOW_TF32.set(is_allowed);
        *current = Some(is_allowed);
    }
}
