//! Ultralytics' `data.yaml`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use leeway_calibrate::labels::yolo::Scheme;
use yaml_rust2::Yaml;

use super::error::DatasetError;
use super::folder;
use super::labelled::Labelled;
use super::scheme::scheme;
use super::tree::{FileTree, extension, images_in};
use crate::nesting;

/// The labels of `images`, or else of the file's `val` split.
pub(super) fn read(tree: &dyn FileTree, path: &Path, images: Option<&Path>) -> Result<Labelled> {
    let documents = nesting::yaml(&tree.text(path)?)?;
    let data = documents.first().ok_or(DatasetError::EmptyYaml)?;
    let scheme = scheme(data).ok_or(DatasetError::YamlWithoutNames)?;
    let beside = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `path` is often that of another machine.
    let root =
        data["path"].as_str().map(|root| beside.join(root)).filter(|root| tree.is_dir(root)).unwrap_or(beside.into());
    let splits = Splits { tree, root: tree.absolute(&root)?, beside };
    let mut labelled = match images {
        Some(images) => folder::read(tree, &labels_of(tree, images), Some(images), Some(scheme))?,
        None => splits.read_val(data, scheme)?,
    };
    let train = splits.train(data);
    if let Some(folder) = &labelled.folder {
        let files = labelled.labels.images.iter().map(|image| &image.file);
        labelled.in_train_split = files.filter(|file| train.holds(tree, &folder.join(file))).cloned().collect();
    }
    let are_all_in_train = labelled.in_train_split.len() == labelled.labels.images.len();
    labelled.is_train_split = images.is_some() && are_all_in_train && splits.has_distinct_val(data, &train);
    Ok(labelled)
}

fn labels_of(tree: &dyn FileTree, images: &Path) -> PathBuf {
    folder::other_side(tree, images, "images", "labels").unwrap_or(images.into())
}

/// The entries of a split, which is a path or a list of them.
fn entries(split: &Yaml) -> &[Yaml] {
    split.as_vec().map_or(std::slice::from_ref(split), Vec::as_slice)
}

/// Where a file's splits are sought.
struct Splits<'a> {
    tree: &'a dyn FileTree,
    root: PathBuf,
    beside: &'a Path,
}

impl Splits<'_> {
    /// The images of one entry: a folder, which `list` lists, or a file of paths.
    fn images(&self, entry: &Yaml, list: fn(&dyn FileTree, &Path) -> Result<Vec<PathBuf>>) -> Result<Vec<PathBuf>> {
        let entry = entry.as_str().ok_or(DatasetError::SplitNotAPath)?.replace('\\', "/");
        // Roboflow's splits start with a `../` too many.
        let places =
            [self.root.join(&entry), self.root.join(entry.trim_start_matches("../")), self.beside.join(&entry)];
        let place = places
            .into_iter()
            .find(|place| self.tree.is_dir(place) || self.tree.length(place).is_some())
            .ok_or_else(|| DatasetError::SplitNotFound { entry, root: self.root.clone() })?;
        if self.tree.is_dir(&place) {
            return list(self.tree, &place);
        }
        let text = self.tree.text(&place)?;
        let folder = place.parent().unwrap_or(&self.root);
        let lines = text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
        Ok(lines.map(|line| folder.join(line.trim_start_matches("./"))).collect())
    }

    fn read_val(&self, data: &Yaml, scheme: Scheme) -> Result<Labelled> {
        let split = val_of(data).ok_or(DatasetError::NoValSplit)?;
        let listed = entries(split).iter().map(|entry| self.images(entry, images_in));
        let listed = listed.collect::<Result<Vec<_>>>().context("its `val`")?.concat();
        ensure!(!listed.is_empty(), DatasetError::EmptyValSplit);
        let mut listed = listed.iter().map(|image| self.tree.absolute(image)).collect::<Result<Vec<_>>>()?;
        listed.sort();
        listed.dedup();
        let mut folders: Vec<PathBuf> = listed.iter().filter_map(|image| image.parent()).map(PathBuf::from).collect();
        folders.dedup();
        let mut files: Vec<PathBuf> = folders
            .iter()
            .flat_map(|images| self.tree.files_in(&labels_of(self.tree, images)))
            .filter(|file| extension(file) == "txt")
            .collect();
        files.sort();
        files.dedup();
        let (pairs, mut notes) = folder::pair(&self.root, files, &self.root, listed)?;
        let labels = folder::as_yolo(self.tree, pairs, scheme, &mut notes)?;
        Ok(Labelled { labels, folder: Some(self.root.clone()), notes, ..Labelled::default() })
    }

    /// A split that isn't on this machine has no files.
    fn train(&self, data: &Yaml) -> TrainFiles {
        let listed = entries(&data["train"])
            .iter()
            .filter_map(|entry| self.images(entry, |tree, at| Ok(tree.files_in(at))).ok());
        let mut by_name: BTreeMap<_, Vec<PathBuf>> = BTreeMap::new();
        listed.flatten().for_each(|path| by_name.entry(path.file_name().map(OsString::from)).or_default().push(path));
        TrainFiles(by_name)
    }

    /// Whether `val` has an image that `train` lacks. An entry that isn't on this machine goes by its path.
    fn has_distinct_val(&self, data: &Yaml, train: &TrainFiles) -> bool {
        val_of(data).map(entries).unwrap_or_default().iter().any(|entry| match self.images(entry, images_in) {
            Ok(images) => images.iter().any(|image| !train.holds(self.tree, image)),
            Err(_) => !entries(&data["train"]).contains(entry),
        })
    }
}

fn val_of(data: &Yaml) -> Option<&Yaml> {
    [&data["val"], &data["validation"]].into_iter().find(|split| !split.is_badvalue() && !split.is_null())
}

/// The files of the `train` split, by name.
struct TrainFiles(BTreeMap<Option<OsString>, Vec<PathBuf>>);

impl TrainFiles {
    /// Whether one has this file's name and bytes.
    fn holds(&self, tree: &dyn FileTree, path: &Path) -> bool {
        self.0
            .get(&path.file_name().map(OsString::from))
            .into_iter()
            .flatten()
            .any(|other| are_copies(tree, path, other))
    }
}

fn are_copies(tree: &dyn FileTree, first: &Path, second: &Path) -> bool {
    first == second || (tree.length(first) == tree.length(second) && tree.bytes(first).ok() == tree.bytes(second).ok())
}
