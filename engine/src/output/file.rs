//! A single output file.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::error::OutputError;
use crate::files::{temporary_beside, write_atomically};

/// A kind of file that may be replaced, and the text by which one is known.
#[derive(Clone, Copy)]
pub struct OutputKind(&'static str, &'static str);

/// A stored profile.
pub const PROFILE: OutputKind = OutputKind("profile", "leeway_profile");
/// A trained parts model.
pub const MODEL: OutputKind = OutputKind("model", "leeway_parts");
/// An evaluation's verdicts.
pub const VERDICTS: OutputKind = OutputKind("verdicts file", "leeway_verdicts");
/// An evaluation's HTML report.
pub const REPORT: OutputKind = OutputKind("report", leeway_shared::report::evaluation::MARKER);

/// Fails if the path can't be written, or holds a file of another kind, such as labels. Call it before the long work.
pub fn check(path: &Path, OutputKind(kind, marker): OutputKind) -> Result<()> {
    temporary_beside(path).with_context(|| format!("can't write {}", path.display()))?;
    if path.exists() {
        ensure!(path.is_file(), OutputError::NotAPlainFile(path.into()));
        let mut start = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(200).read_to_end(&mut start))
            .with_context(|| format!("can't write {}", path.display()))?;
        ensure!(
            start.is_empty() || String::from_utf8_lossy(&start).contains(marker),
            OutputError::ForeignFile(path.into(), kind)
        );
    }
    Ok(())
}

/// Whether two paths that [`check`] has passed are one file.
pub fn are_one(first: &Path, second: &Path) -> bool {
    let place =
        |path: &Path| Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    place(first) == place(second)
}

/// Writes the file in one step, and logs that.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, bytes)?;
    tracing::info!("wrote {}", path.display());
    Ok(())
}
