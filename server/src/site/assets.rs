//! The files that the binary embeds.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::{Context, Result};
use include_dir::{Dir, DirEntry, include_dir};
use leeway_engine::files;

/// The page, the samples, and the built-in head and profiles.
static STATIC: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/static");

/// A file of `static/`.
pub fn built_in(path: &str) -> Result<&'static [u8]> {
    Ok(STATIC.get_file(path).with_context(|| format!("this build lacks static/{path}"))?.contents())
}

/// The path of each file of `static/`.
pub fn paths() -> Vec<String> {
    fn within(folder: &Dir<'_>) -> Vec<String> {
        let paths = |entry: &DirEntry<'_>| match entry {
            DirEntry::Dir(folder) => within(folder),
            DirEntry::File(file) => vec![file.path().to_string_lossy().into_owned()],
        };
        folder.entries().iter().flat_map(paths).collect()
    }
    within(&STATIC)
}

/// Where the page's files come from.
#[derive(Clone, Debug, clap::Args)]
pub struct Assets {
    /// Take a freshly built wasm bundle from this folder, as the tests do
    #[arg(long, hide = true, env = "LEEWAY_BUNDLE")]
    bundle: Option<PathBuf>,
}

impl Assets {
    /// One of [`paths`].
    pub fn read(&self, path: &str) -> Result<Cow<'static, [u8]>> {
        let own = built_in(path)?;
        Ok(match self.bundle.as_ref().zip(path.strip_prefix("leeway/pkg/")) {
            Some((folder, name)) => files::read(&folder.join(name))?.into(),
            None => own.into(),
        })
    }
}
