//! Reads a whole set's labels from a path, whatever their format.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use leeway_calibrate::labels::{self, ForeignFormat, GroupBy, LabelledImage};

use crate::error::DatasetError;
use crate::labelled::Labelled;
use crate::tree::{FileTree, extension, names_its_images, with_extensions};
use crate::{folder, yaml};

impl Labelled {
    /// `path` is a COCO or CVAT file, a YOLO `data.yaml`, or a folder with CVAT's file or with one file an image.
    pub fn read(tree: &dyn FileTree, path: &Path, images: Option<&Path>, group_by: &GroupBy) -> Result<Self> {
        if let Some(folder) = images {
            ensure!(tree.is_dir(folder), DatasetError::ImagesNotAFolder { path: folder.into() });
        }
        let whole = tree.is_dir(path).then(|| folder::cvat_file(tree, path)).transpose()?.flatten();
        let path = whole.as_deref().unwrap_or(path);
        let mut labelled = if tree.is_dir(path) {
            folder::read(tree, path, images, None)?
        } else if names_its_images(path) {
            yaml::read(tree, path, images).with_context(|| path.display().to_string())?
        } else {
            let text = if extension(path) == "xml" { tree.xml(path)? } else { tree.text(path)? };
            let is_whole = text.trim_start().starts_with('{') || text.contains("<annotations");
            if ["txt", "xml"].contains(&extension(path).as_str()) && !is_whole && ForeignFormat::of(&text).is_none() {
                bail!(DatasetError::OneLabelFile { path: path.into() });
            }
            let labels = labels::parse(&text, group_by).with_context(|| path.display().to_string())?;
            Self { labels, folder: images.map(Into::into), ..Self::default() }.without_absent_images(tree)?
        };
        ensure!(
            !labelled.labels.images.is_empty(),
            DatasetError::NoLabelledImages { path: path.into(), notes: labelled.notes }
        );
        // The images with no label file may yet join the others, so they are grouped with them.
        let count = labelled.labels.images.len();
        labelled.labels.images.append(&mut labelled.unlabelled);
        group_by.apply(&mut labelled.labels)?;
        labelled.unlabelled = labelled.labels.images.split_off(count);
        labelled.notes.append(&mut labelled.labels.notes);
        Ok(labelled)
    }

    /// Tools export the path that an image had on their machine, so one that isn't there is looked for by its name alone.
    /// CVAT names a video's frames with no extension.
    fn without_absent_images(mut self, tree: &dyn FileTree) -> Result<Self> {
        let Some(folder) = &self.folder else { return Ok(self) };
        let name = |file: &str| file.rsplit('/').next().unwrap_or_default().to_owned();
        let mut names: Vec<String> = self.labels.images.iter().map(|image| name(&image.file)).collect();
        names.sort_unstable();
        let is_unique = |name: &String| names.get(names.partition_point(|other| other < name) + 1) != Some(name);
        let is_absent = |image: &mut LabelledImage| {
            let places = [Some(image.file.clone()), Some(name(&image.file)).filter(is_unique)];
            places
                .into_iter()
                .flatten()
                .flat_map(with_extensions)
                .find(|file| tree.length(&folder.join(file)).is_some())
                .map(|file| image.file = file)
                .is_none()
        };
        self.absent = self.labels.images.extract_if(.., is_absent).collect();
        if let Some(first) = self.absent.first().filter(|_| self.labels.images.is_empty()) {
            bail!(DatasetError::AllImagesAbsent {
                folder: folder.clone(),
                count: self.absent.len(),
                example: first.name()
            });
        }
        Ok(self)
    }
}
