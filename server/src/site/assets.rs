//! The files that the binary embeds.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::{Context, Result};
use include_dir::{Dir, DirEntry, include_dir};
use leeway_engine::files;

macro_rules! embedded {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/static/", $name)))),*]
    };
}

/// The files at the top of `static/`.
static FILES: [(&str, &[u8]); 6] =
    embedded!["embed.html", "embed.js", "full-page.js", "icon.svg", "index.html", "page.css"];
/// Its folders, but for `models`, which is a crate of its own and no part of the page.
static FOLDERS: [(&str, Dir<'_>); 2] = [
    ("leeway", include_dir!("$CARGO_MANIFEST_DIR/static/leeway")),
    ("samples", include_dir!("$CARGO_MANIFEST_DIR/static/samples")),
];

/// An embedded file, by its path within `static/`.
pub fn built_in(path: &str) -> Result<&'static [u8]> {
    let bytes = match path.split_once('/') {
        None => FILES.iter().find(|(name, _)| *name == path).map(|(_, bytes)| *bytes),
        Some((top, rest)) => {
            let folder = FOLDERS.iter().find(|(name, _)| *name == top);
            folder.and_then(|(_, folder)| folder.get_file(rest)).map(|file| file.contents())
        }
    };
    bytes.with_context(|| format!("this build lacks static/{path}"))
}

/// The path of each embedded file.
pub fn paths() -> Vec<String> {
    fn within(top: &str, folder: &Dir<'_>) -> Vec<String> {
        let paths = |entry: &DirEntry<'_>| match entry {
            DirEntry::Dir(folder) => within(top, folder),
            DirEntry::File(file) => vec![format!("{top}/{}", file.path().display())],
        };
        folder.entries().iter().flat_map(paths).collect()
    }
    let nested = FOLDERS.iter().flat_map(|(top, folder)| within(top, folder));
    FILES.iter().map(|(name, _)| (*name).to_owned()).chain(nested).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_of_static_but_the_models_is_embedded() {
        let paths = paths();
        assert!(paths.iter().all(|path| built_in(path).is_ok()));
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/static")).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            let is_embedded = paths.iter().any(|path| path.split('/').next() == Some(&name));
            assert_eq!(is_embedded, name != "models" && !name.starts_with('.'), "{name}");
        }
    }
}
