//! A detector's results: JSON files, or text files with one row a box.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use leeway_calibrate::results::Results;
use leeway_calibrate::results::text::{TextFile, rows_as_json};
use leeway_core::runner::Runner;

use super::error::DatasetError;
use super::folder::is_list;
use super::tree::{FileTree, check_names, extension, with_extensions, within};

/// Reads a results file or a folder of text results, or the shards of either.
pub fn read(tree: &dyn FileTree, paths: &[PathBuf], runner: &impl Runner) -> Result<Results> {
    let texts = |paths: &[PathBuf]| paths.iter().map(|path| as_json(tree, path)).collect::<Result<Vec<_>>>();
    // A shell's `labels/*.txt` names one run, whose files are read together.
    let (paths, texts) = if paths.len() > 1 && paths.iter().all(|path| is_text(tree, path)) {
        let files: Vec<PathBuf> = paths.iter().filter(|path| !is_list(path)).cloned().collect();
        (&paths[..1], vec![gather(tree, &files, Path::new(""))?])
    } else {
        (paths, texts(paths)?)
    };
    let names: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    Ok(Results::of_shards(
        &names.iter().zip(&texts).map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>(),
        runner,
    )?)
}

/// A JSON file as it is, and the rows of a text file or of a folder of them as a JSON list.
pub fn as_json(tree: &dyn FileTree, path: &Path) -> Result<String> {
    if tree.is_dir(path) {
        let all = tree.files_in(path);
        let files: Vec<PathBuf> = all.iter().filter(|it| extension(it) == "txt" && !is_list(it)).cloned().collect();
        // YOLO writes no file for an image with no box, so its folder may be empty.
        let json = all.iter().find(|it| extension(it) == "json").cloned();
        ensure!(!files.is_empty() || all.is_empty(), DatasetError::NoResultFiles { folder: path.into(), json });
        gather(tree, &files, path)
    } else if is_text(tree, path) {
        gather(tree, &[path.into()], path.parent().unwrap_or(Path::new("")))
    } else {
        tree.text(path)
    }
}

fn is_text(tree: &dyn FileTree, path: &Path) -> bool {
    extension(path) == "txt" && tree.text(path).is_ok_and(|text| !text.trim_start().starts_with(['[', '{']))
}

/// The rows of one run's text files, which lie in `folder`, as a JSON list.
pub fn gather(tree: &dyn FileTree, files: &[PathBuf], folder: &Path) -> Result<String> {
    check_names(files, folder)?;
    let read =
        |path: &PathBuf| Ok([path.display().to_string(), within(&path.with_extension(""), folder), tree.text(path)?]);
    let read: Vec<[String; 3]> = files.iter().map(read).collect::<Result<_>>()?;
    let files: Vec<TextFile<'_>> = read.iter().map(|[path, stem, text]| TextFile { path, stem, text }).collect();
    Ok(rows_as_json(&files)?)
}

/// The size of the image that results call `file`, with or without its extension, if it is in `folder`.
pub fn image_size(tree: &dyn FileTree, folder: &Path, file: &str) -> Option<[u32; 2]> {
    with_extensions(file.into()).find_map(|file| tree.image_size(&folder.join(file)).ok())
}
