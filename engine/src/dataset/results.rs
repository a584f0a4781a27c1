//! A detector's results on disk: JSON files, or text files with one row a box.

use std::path::{Path, PathBuf};

use anyhow::Result;
use leeway_dataset::results;
use leeway_shared::calibrate::results::Results;

use super::disk::Disk;
use crate::batch::Cores;

/// Reads a results file or a folder of text results, or the shards of either.
pub fn read(paths: &[PathBuf]) -> Result<Results> {
    results::read(&Disk, paths, &Cores)
}

/// A JSON file as it is, and the rows of a text file or of a folder of them as a JSON list.
pub fn as_json(path: &Path) -> Result<String> {
    results::as_json(&Disk, path)
}

/// The size of the image that results call `file`, with or without its extension, if it is in `folder`.
pub fn image_size(folder: &Path, file: &str) -> Option<[u32; 2]> {
    results::image_size(&Disk, folder, file)
}
