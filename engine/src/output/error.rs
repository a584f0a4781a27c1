//! Why a path isn't written to.

use std::path::PathBuf;

use leeway_shared::core::message::{Explain, Skin};

/// What stands at a path that was to be written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OutputError {
    /// A folder, a device or a pipe.
    NotAPlainFile(PathBuf),
    /// A file of another kind than the one named.
    ForeignFile(PathBuf, &'static str),
    /// An earlier run's file, with no leave to replace it.
    EarlierRun(PathBuf),
    /// A file that Leeway didn't write, or that has changed since.
    Modified(PathBuf),
}

impl Explain for OutputError {
    fn code(&self) -> &'static str {
        match self {
            Self::NotAPlainFile(_) => "output_not_a_file",
            Self::ForeignFile(..) => "output_is_foreign",
            Self::EarlierRun(_) => "output_of_earlier_run",
            Self::Modified(_) => "output_was_modified",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::NotAPlainFile(path) => format!("{} is not a plain file; choose another path", path.display()),
            Self::ForeignFile(path, kind) => {
                format!("{} exists and is not a Leeway {kind}; choose another path", path.display())
            }
            Self::EarlierRun(path) => format!(
                "{} is an earlier run's; choose another folder, or add {}",
                path.display(),
                skin.option("overwrite")
            ),
            Self::Modified(path) => {
                format!("{} exists, and is not as Leeway wrote it; move it, or choose another folder", path.display())
            }
        }
    }
}
