//! The files on disk.

use std::path::{Path, PathBuf};

use anyhow::Result;
use leeway_dataset::{FileTree, tree};
use leeway_vision::picture;
use walkdir::{DirEntry, WalkDir};

use crate::files;

pub struct Disk;

impl FileTree for Disk {
    fn absolute(&self, path: &Path) -> Result<PathBuf> {
        Ok(std::path::absolute(path)?)
    }

    fn is_dir(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn length(&self, path: &Path) -> Option<u64> {
        path.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len())
    }

    /// An entry that can't be listed, such as a dangling link, stays in, so that reading it names the fault and the rest
    /// go on.
    fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        let shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
        let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(shown);
        let path = |entry: walkdir::Result<DirEntry>| match entry {
            Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
            Err(why) => why.path().inspect(|_| tracing::warn!("{why}")).map(Path::to_owned),
        };
        entries.filter_map(path).collect()
    }

    fn top_of(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name();
        entries.into_iter().flatten().map(DirEntry::into_path).collect()
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>> {
        files::read(path)
    }

    fn text(&self, path: &Path) -> Result<String> {
        files::read_text(path)
    }

    fn xml(&self, path: &Path) -> Result<String> {
        files::read_xml(path)
    }

    fn image_size(&self, path: &Path) -> Result<[u32; 2]> {
        picture::size(path)
    }
}

/// The images at any depth of a folder: files with an image's extension, or with an image's content under any name.
pub fn images_in(folder: &Path) -> Result<Vec<PathBuf>> {
    tree::images_in(&Disk, folder)
}

/// These files, and the images in those that are folders.
pub fn images_at(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let each = paths.iter().map(|path| if path.is_dir() { images_in(path) } else { Ok(vec![path.clone()]) });
    let images = each.collect::<Result<Vec<_>>>()?.concat();
    tree::check_names(&images, Path::new("")).map(|()| images)
}
