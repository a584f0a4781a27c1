//! Reads the dropped labels as the command reads a path, and finds their images' sizes.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use leeway_calibrate::labels::{GroupBy, stem};
use leeway_calibrate::results::Results;
use leeway_dataset::tree::{extension, names_its_images};
use leeway_dataset::{DatasetError, FileTree, Labelled};
use leeway_report::role::FileRole;

use super::dropped::{Dropped, Tree, common_folder};
use super::job::Choices;

/// The labels that are to be judged, and the size of each of their images or of none. `None` if there are no labels.
pub fn read(dropped: &Dropped<'_>, results: &Results, choices: &Choices) -> Result<Option<(Labelled, Vec<[u32; 2]>)>> {
    let tree = dropped.tree(&[FileRole::Labels, FileRole::Names, FileRole::List, FileRole::Image]);
    let Some(mut labelled) = find(dropped, &tree, &choices.options.group_by)? else { return Ok(None) };
    labelled.settle(choices.missing_labels, Some(results))?;
    if dropped.of(FileRole::Profile).is_empty() {
        labelled.check_not_train_split()?;
    }
    labelled.without_train_split();
    let images = &labelled.labels.images;
    let sizes = match &labelled.folder {
        Some(folder) => images.iter().map(|image| tree.image_size(&folder.join(&image.file))).collect::<Result<_>>()?,
        None if images.iter().all(|image| image.units.size().is_some()) => Vec::new(),
        None => {
            let by_name = ImagesByName::new(dropped);
            images.iter().map(|image| by_name.size(&image.file)).collect::<Option<_>>().unwrap_or_default()
        }
    };
    Ok(Some((labelled, sizes)))
}

/// A `data.yaml` goes by its validation split. If that wasn't dropped, it goes by the images that were.
fn find(dropped: &Dropped<'_>, tree: &Tree<'_>, group_by: &GroupBy) -> Result<Option<Labelled>> {
    let files = dropped.of(FileRole::Labels);
    let Some(folder) = common_folder(&files) else { return Ok(None) };
    let read = |path: &Path, images: Option<&Path>| Labelled::read(tree, path, images, group_by);
    if let [(_, path)] = files[..]
        && (extension(path) != "txt" || folder == Path::new(""))
    {
        return read(path, None).map(Some);
    }
    let images = dropped.of(FileRole::Image);
    let images = common_folder(&images);
    let names = dropped.of(FileRole::Names);
    let yamls = Vec::from_iter(names.iter().map(|&(_, path)| path).filter(|path| names_its_images(path)));
    if let ([yaml], Some(_)) = (&yamls[..], images) {
        for images in [None, images] {
            match read(yaml, images) {
                Err(why) if is_elsewhere(&why) => {}
                read => return read.map(Some),
            }
        }
    }
    read(folder, images).map(Some)
}

/// Whether the files merely lie otherwise than a `data.yaml` says.
fn is_elsewhere(why: &anyhow::Error) -> bool {
    matches!(
        why.downcast_ref(),
        Some(
            DatasetError::NoValSplit
                | DatasetError::SplitNotFound { .. }
                | DatasetError::EmptyValSplit
                | DatasetError::EmptyImagesFolder { .. }
                | DatasetError::NoLabelFiles { .. }
                | DatasetError::AllImagesUnlabelled { .. }
        )
    )
}

/// The dropped images, for files that name theirs by another machine's paths.
pub struct ImagesByName<'a> {
    tree: Tree<'a>,
    /// By their names with no folder and no extension.
    paths: BTreeMap<String, Vec<usize>>,
    files: Vec<(usize, &'a Path)>,
}

fn base_name(file: &str) -> &str {
    stem(file).rsplit('/').next().unwrap_or_default()
}

impl<'a> ImagesByName<'a> {
    pub fn new(dropped: &'a Dropped<'a>) -> Self {
        let files = dropped.of(FileRole::Image);
        let mut paths: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, (_, path)) in files.iter().enumerate() {
            paths.entry(base_name(&path.to_string_lossy()).into()).or_default().push(index);
        }
        Self { tree: Tree::new(&files, dropped.contents), paths, files }
    }

    /// Of the one image with this name or, among several, of the one whose path ends in this one.
    pub fn size(&self, file: &str) -> Option<[u32; 2]> {
        let named = self.paths.get(base_name(file))?;
        let paths = named.iter().map(|&index| self.files[index].1);
        let mut own = paths.filter(|path| named.len() == 1 || stem(&path.to_string_lossy()).ends_with(stem(file)));
        let only = own.next().filter(|_| own.next().is_none())?;
        self.tree.image_size(only).ok()
    }
}
