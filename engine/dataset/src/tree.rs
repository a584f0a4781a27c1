//! Files and folders, wherever they are kept.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use leeway_calibrate::labels::{IMAGE_EXTENSIONS, stem};

use super::error::DatasetError;

/// The files that a data set is read from. An error names its file.
pub trait FileTree {
    /// The path from the tree's root.
    fn absolute(&self, path: &Path) -> Result<PathBuf>;

    /// Whether a folder is there.
    fn is_dir(&self, path: &Path) -> bool;

    /// The bytes in the file that is there, if one is.
    fn length(&self, path: &Path) -> Option<u64>;

    /// The files at any depth of a folder, by name, leaving out hidden ones.
    fn files_in(&self, folder: &Path) -> Vec<PathBuf>;

    /// What lies at the top of a folder, by name.
    fn top_of(&self, folder: &Path) -> Vec<PathBuf>;

    /// A whole file.
    fn bytes(&self, path: &Path) -> Result<Vec<u8>>;

    /// A file as text, by its byte-order mark or else as UTF-8.
    fn text(&self, path: &Path) -> Result<String>;

    /// The same for XML, which may also declare its encoding.
    fn xml(&self, path: &Path) -> Result<String>;

    /// An image's width and height as it is displayed.
    fn image_size(&self, path: &Path) -> Result<[u32; 2]>;
}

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

/// The images at any depth of a folder: files with an image's extension, or with an image's content under any name.
pub fn images_in(tree: &dyn FileTree, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = tree.files_in(folder);
    paths.retain(|path| IMAGE_EXTENSIONS.contains(&extension(path).as_str()) || tree.image_size(path).is_ok());
    ensure!(!paths.is_empty(), DatasetError::EmptyImagesFolder { folder: folder.into() });
    check_names(&paths, folder)?;
    Ok(paths)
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
