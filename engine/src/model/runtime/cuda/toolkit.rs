//! The headers that tract compiles its kernels with, and the folder where it keeps them.
//!
//! tract wants one `CUDA_HOME` with the runtime's headers and CCCL's. pip puts those in several folders, and PyTorch
//! brings no CCCL. So Leeway makes that folder, of headers that include the real ones, and of the few lines that the
//! kernels take from CCCL.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;

use super::super::installed::folder_in;
use super::{libraries, tract};
use crate::files::write_atomically;
use crate::model::ModelError;

const INCLUDED: [&str; 3] = ["cuda_fp16.h", "cuda_runtime.h", "math_constants.h"];
const FROM_CCCL: [(&str, &str); 2] = [
    (
        "cuda/std/cstdint",
        "#pragma once
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned int;
using uint64_t = unsigned long long;
",
    ),
    (
        "cuda/std/type_traits",
        "#pragma once
namespace cuda::std {
template <class A, class B> inline constexpr bool is_same_v = false;
template <class A> inline constexpr bool is_same_v<A, A> = true;
}
",
    ),
];
/// Where tract looks for the user's cache.
const CACHE_VARIABLE: &str = if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" };

struct Redirected {
    folder: PathBuf,
    /// `CUDA_HOME` as it was.
    users_toolkit: Option<PathBuf>,
}

static REDIRECTED: OnceLock<Redirected> = OnceLock::new();

/// Has a GPU's compiled kernels and engines kept in this folder, and lets CUDA's headers come from pip or conda. Without
/// this call tract needs a whole toolkit, and keeps its kernels in the user's cache. Nothing is written yet.
///
/// # Safety
///
/// It sets `CUDA_HOME`, since tract has no other setting for these. So no other thread may be running.
#[expect(unsafe_code, reason = "it sets variables")]
pub unsafe fn keep_gpu_files_in(folder: &Path) {
    let Ok(folder) = std::path::absolute(folder) else { return };
    let Redirected { folder, .. } =
        REDIRECTED.get_or_init(|| Redirected { folder, users_toolkit: folder_in("CUDA_HOME") });
    let users_cache = env::var_os(CACHE_VARIABLE);
    // SAFETY: the caller has no other thread.
    unsafe {
        env::set_var("CUDA_HOME", folder);
        env::set_var(CACHE_VARIABLE, folder);
        // tract reads the variable at the first call alone.
        tract::kernel_folder();
        match users_cache {
            Some(cache) => env::set_var(CACHE_VARIABLE, cache),
            None => env::remove_var(CACHE_VARIABLE),
        }
    }
}

/// The one that [`keep_gpu_files_in`] was given.
pub fn folder() -> Option<&'static Path> {
    REDIRECTED.get().map(|redirected| redirected.folder.as_path())
}

/// The toolkits that the user's variables name.
pub fn named_by_user() -> Vec<PathBuf> {
    let home = REDIRECTED.get().map_or_else(|| folder_in("CUDA_HOME"), |it| it.users_toolkit.clone());
    home.into_iter().chain(folder_in("CUDA_PATH")).collect()
}

/// Writes the headers for this major version of CUDA into `folder`.
pub fn write_headers(folder: &Path, cuda: i32) -> Result<()> {
    let mut candidates = libraries::roots().into_iter().map(|root| root.join("include"));
    let real = candidates.find(|headers| version_of(headers) == Some(cuda));
    let real = real.ok_or_else(|| ModelError::CudaFileMissing { file: INCLUDED[0].into(), cuda })?;
    let forwarding = INCLUDED.map(|name| (name, format!("#include \"{}\"\n", real.join(name).display())));
    for (name, text) in forwarding.iter().map(|(name, text)| (*name, text.as_str())).chain(FROM_CCCL) {
        let path = folder.join("include").join(name);
        if std::fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
            write_atomically(&path, text.as_bytes())?;
        }
    }
    Ok(())
}

/// The major version of the CUDA runtime whose headers these are.
fn version_of(headers: &Path) -> Option<i32> {
    let text = std::fs::read_to_string(headers.join("cuda_runtime_api.h")).ok()?;
    let version = text.lines().find_map(|line| line.strip_prefix("#define CUDART_VERSION")?.trim().parse::<i32>().ok());
    Some(version? / 1000)
}

#[cfg(all(test, feature = "cuda", any(target_os = "linux", windows)))]
mod tests {
    use tract_cuda::kernels::{COMMON_H, LibraryName};

    use super::*;

    #[test]
    fn the_kernels_ask_for_nothing_that_these_headers_lack() {
        for source in LibraryName::EAGER.iter().map(LibraryName::content).chain([COMMON_H]) {
            for header in source.lines().filter_map(|line| line.strip_prefix("#include <")?.strip_suffix('>')) {
                assert!(INCLUDED.contains(&header) || FROM_CCCL.iter().any(|(name, _)| *name == header), "{header}");
            }
            assert_eq!(source.matches("std::").count(), source.matches("cuda::std::is_same_v<").count());
        }
    }
}
