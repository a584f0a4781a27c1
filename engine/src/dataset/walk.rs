//! Finds files in folders.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use leeway_shared::calibrate::labels::{IMAGE_EXTENSIONS, stem};
use leeway_vision::picture;
use walkdir::WalkDir;

use super::error::DatasetError;

/// In lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The names that an image's file may have: this one and, if it has no image's extension, this with each.
pub fn with_extensions(file: String) -> impl Iterator<Item = String> {
    let extensions = if stem(&file) == file { &IMAGE_EXTENSIONS[..] } else { &[] };
    let cases = extensions.iter().flat_map(|own| [(*own).to_owned(), own.to_uppercase()]);
    [file.clone()].into_iter().chain(cases.map(move |extension| format!("{file}.{extension}")))
}

/// Whether labels at this path say where their images are.
pub fn names_its_images(labels: &Path) -> bool {
    ["yaml", "yml"].contains(&extension(labels).as_str())
}

/// The files at any depth of a folder, by name, leaving out hidden ones. An entry that can't be listed, such as a
/// dangling link, stays in, so that reading it names the fault and the rest go on.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let shown = |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(shown);
    let path = |entry: walkdir::Result<walkdir::DirEntry>| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
        Err(why) => why.path().inspect(|_| tracing::warn!("{why}")).map(Path::to_owned),
    };
    entries.filter_map(path).collect()
}

/// The images at any depth of a folder: files with an image's extension, or with an image's content under any name.
pub fn images_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = files_in(folder);
    paths.retain(|path| IMAGE_EXTENSIONS.contains(&extension(path).as_str()) || picture::size(path).is_ok());
    ensure!(!paths.is_empty(), DatasetError::EmptyImagesFolder { folder: folder.into() });
    check_names(&paths, folder)?;
    Ok(paths)
}

/// These files, and the images in those that are folders.
pub fn images_at(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let each = paths.iter().map(|path| if path.is_dir() { images_in(path) } else { Ok(vec![path.clone()]) });
    let images = each.collect::<Result<Vec<_>>>()?.concat();
    check_names(&images, Path::new("")).map(|()| images)
}

/// Refuses paths within a folder that aren't UTF-8. No output could name them, and two might come to look alike.
pub fn check_names(paths: &[PathBuf], folder: &Path) -> Result<()> {
    let mut odd = paths.iter().filter(|path| path.strip_prefix(folder).unwrap_or(path).to_str().is_none());
    let Some(first) = odd.next() else { return Ok(()) };
    bail!(DatasetError::FileNamesNotUtf8 { count: odd.count() + 1, example: first.clone() })
}

/// A path within a folder, with `/` between its parts on every system.
pub fn within(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
