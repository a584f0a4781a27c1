//! Where pip and conda have put libraries that the system's loader doesn't see.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

/// `sys` is built in, so this imports nothing from the current folder.
const ASK_PYTHON: &str = "import sys; print(sys.prefix, *sys.path, sep='\\n')";

/// The environments that are active.
#[derive(Default)]
pub struct Installed {
    /// The roots of conda's environment and of Python's.
    pub prefixes: Vec<PathBuf>,
    /// Where the `python3` or `python` on PATH imports from.
    pub packages: Vec<PathBuf>,
}

/// Python is asked once, and only if this is read.
pub static INSTALLED: LazyLock<Installed> = LazyLock::new(|| {
    let ask = |python| {
        let mut command = Command::new(python);
        let answer = command.args(["-c", ASK_PYTHON]).env("PYTHONIOENCODING", "utf-8").stdin(Stdio::null()).output();
        String::from_utf8(answer.ok().filter(|answer| answer.status.success())?.stdout).ok()
    };
    let answer = ["python3", "python"].into_iter().find_map(ask).unwrap_or_default();
    let mut folders = answer.lines().map(PathBuf::from).filter(|folder| folder.is_absolute());
    let prefixes = folders.next().into_iter().chain(folder_in("CONDA_PREFIX")).collect();
    Installed { prefixes, packages: folders.collect() }
});

/// The folder that a variable names.
pub fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute())
}

/// What in a folder has a name that starts so, in order.
pub fn entries(folder: &Path, start: &str) -> Vec<PathBuf> {
    let all = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let named = all.filter(|entry| entry.file_name().to_string_lossy().starts_with(start));
    let mut paths: Vec<PathBuf> = named.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
