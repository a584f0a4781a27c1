//! Files that commands write.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use leeway_engine::files::{temporary_beside, write_atomically};

/// A kind of file that a command may replace, and the text by which one is known.
#[derive(Clone, Copy)]
pub struct Kind(&'static str, &'static str);

pub const PROFILE: Kind = Kind("profile", "leeway_profile");
pub const MODEL: Kind = Kind("model", "leeway_parts");
pub const REPORT: Kind = Kind("report", leeway_shared::report::evaluation::MARKER);

/// Fails before the long work, and never lets a slip of the hand replace labels or any other foreign file.
pub fn check(path: &Path, Kind(kind, marker): Kind) -> Result<()> {
    temporary_beside(path).with_context(|| format!("can't write {}", path.display()))?;
    if path.exists() {
        ensure!(path.is_file(), "{} is not a plain file; choose another path", path.display());
        let mut start = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(200).read_to_end(&mut start))
            .with_context(|| format!("can't write {}", path.display()))?;
        ensure!(
            start.is_empty() || String::from_utf8_lossy(&start).contains(marker),
            "{} exists and is not a Leeway {kind}; choose another path",
            path.display()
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

pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, bytes)?;
    tracing::info!("wrote {}", path.display());
    Ok(())
}
