//! Finds NVIDIA's libraries, and loads them so that cudarc and ONNX Runtime get them by name.

#![expect(unsafe_code, reason = "it loads libraries")]

use std::env;
use std::path::{Path, PathBuf};

use libloading::Library;

use super::super::installed::{INSTALLED, entries};
use super::toolkit;

/// Where a root has its libraries, on any system.
const LIBRARY_FOLDERS: [&str; 6] = ["lib", "lib64", "bin", "bin/x64", "bin/x86_64", ""];

/// One of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NvidiaLibrary {
    Runtime,
    Nvrtc,
    CublasLt,
    Cublas,
    Cudnn,
    Curand,
    Cufft,
    TensorRt,
    TensorRtParser,
}

impl NvidiaLibrary {
    /// Its file's name under this major version of CUDA.
    pub fn file(self, cuda: i32) -> String {
        let (name, version) = match self {
            Self::Nvrtc if cfg!(windows) => return format!("nvrtc64_{cuda}0_0.dll"),
            Self::TensorRt if cfg!(windows) => return "nvinfer_10.dll".into(),
            Self::TensorRtParser if cfg!(windows) => return "nvonnxparser_10.dll".into(),
            Self::Runtime => ("cudart", cuda),
            Self::Nvrtc => ("nvrtc", cuda),
            Self::CublasLt => ("cublasLt", cuda),
            Self::Cublas => ("cublas", cuda),
            Self::Cudnn => ("cudnn", 9),
            Self::Curand => ("curand", 10),
            Self::Cufft => ("cufft", cuda - 1),
            Self::TensorRt => ("nvinfer", 10),
            Self::TensorRtParser => ("nvonnxparser", 10),
        };
        if cfg!(windows) { format!("{name}64_{version}.dll") } else { format!("lib{name}.so.{version}") }
    }

    /// Loads it for the rest of the process, and says whether it could. The system's own comes first, since cudarc would
    /// take that in any case, and one copy of cuBLAS doesn't work with another's cuBLASLt.
    pub fn load(self, cuda: i32) -> bool {
        let file = self.file(cuda);
        let from = |folder: PathBuf| {
            let path = folder.join(&file);
            path.is_file() && {
                self.show_neighbours(&folder);
                open(&path)
            }
        };
        open(Path::new(&file)) || roots().iter().flat_map(|root| LIBRARY_FOLDERS.map(|it| root.join(it))).any(from)
    }

    /// Lets it find the libraries beside it that it opens by name. On Linux only NVRTC doesn't look there itself.
    fn show_neighbours(self, folder: &Path) {
        if cfg!(windows) {
            let usual = env::var_os("PATH").unwrap_or_default();
            if let Ok(path) = env::join_paths([folder.into()].into_iter().chain(env::split_paths(&usual))) {
                // SAFETY: on Windows any thread may set a variable.
                unsafe { env::set_var("PATH", path) };
            }
        } else if self == Self::Nvrtc {
            for builtins in entries(folder, "libnvrtc-builtins.so.") {
                open(&builtins);
            }
        }
    }
}

fn open(library: &Path) -> bool {
    // SAFETY: it is one of NVIDIA's, from where the user installed it, and is never unloaded.
    unsafe { Library::new(library) }.map(std::mem::forget).is_ok()
}

/// The folders that may have `lib` and `include`: the user's toolkit, pip's packages, conda's environment, and the
/// system's toolkit.
pub fn roots() -> Vec<PathBuf> {
    let of_prefix =
        |prefix: PathBuf| [entries(&prefix.join("targets"), ""), vec![prefix.join("Library"), prefix]].concat();
    let of_pip = |packages: &PathBuf| {
        [entries(&packages.join("nvidia"), ""), vec![packages.join("torch"), packages.join("tensorrt_libs")]].concat()
    };
    let named = toolkit::named_by_user().into_iter().flat_map(of_prefix);
    let usual = INSTALLED.prefixes.iter().cloned().chain(["/usr/local/cuda", "/usr"].map(PathBuf::from));
    named.chain(INSTALLED.packages.iter().flat_map(of_pip)).chain(usual.flat_map(of_prefix)).collect()
}
