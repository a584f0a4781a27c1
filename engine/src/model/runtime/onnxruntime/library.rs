//! Finds and loads ONNX Runtime's shared library.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, anyhow};

use super::super::installed::{INSTALLED, entries};

/// What stands for a library's path when Leeway is to find it.
const AUTO: &str = "auto";
/// How its file's name starts. pip's has the whole version in its name.
const FILE: &str = if cfg!(windows) { "onnxruntime.dll" } else { "libonnxruntime." };

/// Loads the library, for the rest of the process.
pub fn load(library: &Path) -> Result<()> {
    static FOUND: LazyLock<Option<PathBuf>> = LazyLock::new(find);
    let advice =
        || anyhow!("none was found in Python's packages, conda or the system; `pip install onnxruntime` has one");
    let library = if library == AUTO { FOUND.as_ref().ok_or_else(advice)? } else { library };
    ort::init_from(std::path::absolute(library)?)?.with_telemetry(false).commit();
    Ok(())
}

/// The first that there is. ort can try only one library in a process.
fn find() -> Option<PathBuf> {
    let of_pip = INSTALLED.packages.iter().map(|packages| packages.join("onnxruntime/capi"));
    let of_conda = INSTALLED.prefixes.iter().flat_map(|prefix| [prefix.join("lib"), prefix.join("Library/bin")]);
    let loader_path = env::var_os(if cfg!(windows) { "PATH" } else { "LD_LIBRARY_PATH" }).unwrap_or_default();
    let of_loader = env::split_paths(&loader_path).filter(|folder| folder.is_absolute());
    let of_debian = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    let of_system = ["/usr/local/lib", "/opt/homebrew/lib", &of_debian, "/usr/lib64", "/usr/lib"].map(PathBuf::from);
    let folders = of_pip.chain(of_conda).chain(of_loader).chain(of_system);
    let found = folders
        .flat_map(|folder| entries(&folder, FILE))
        .find(|library| library.extension().is_some_and(|it| it != "a"));
    found.inspect(|library| tracing::info!("ONNX Runtime is {}", library.display()))
}
