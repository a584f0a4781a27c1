//! Labelled images on disk. [`Labelled::read`] recognises the labels' format and finds their images, and [`Dataset`] pairs
//! their classes with a detector's. To add a label format, start at [`leeway_shared::calibrate::labels`].

mod error;
mod folder;
mod labelled;
pub mod results;
mod scheme;
mod trained;
mod walk;
pub mod yaml;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use image::RgbImage;
use leeway_shared::calibrate::InputNote;
use leeway_shared::calibrate::corpus::Origin;
use leeway_shared::calibrate::labels::{self, ClassMap, ClassMatch, ForeignFormat, GroupBy, LabelledImage, Object};
use leeway_shared::core::bbox::BBox;

pub use self::error::DatasetError;
use self::labelled::fingerprint;
pub(crate) use self::labelled::log_note;
pub use self::labelled::{Labelled, MissingLabels};
pub use self::trained::{TrainingImages, profile_beside};
use self::walk::with_extensions;
pub use self::walk::{extension, images_at, images_in, names_its_images, within};
use crate::files;

impl Labelled {
    /// `path` is a COCO or CVAT file, a YOLO `data.yaml`, or a folder with CVAT's file or with one file an image.
    pub fn read(path: &Path, images: Option<&Path>, group_by: &GroupBy) -> Result<Self> {
        if let Some(folder) = images {
            ensure!(folder.is_dir(), DatasetError::ImagesNotAFolder { path: folder.into() });
        }
        let whole = path.is_dir().then(|| folder::cvat_file(path)).transpose()?.flatten();
        let path = whole.as_deref().unwrap_or(path);
        let mut labelled = if path.is_dir() {
            folder::read(path, images, None)?
        } else if names_its_images(path) {
            yaml::read(path, images).with_context(|| path.display().to_string())?
        } else {
            let text = if extension(path) == "xml" { files::read_xml(path)? } else { files::read_text(path)? };
            let is_whole = text.trim_start().starts_with('{') || text.contains("<annotations");
            if ["txt", "xml"].contains(&extension(path).as_str()) && !is_whole && ForeignFormat::of(&text).is_none() {
                bail!(DatasetError::OneLabelFile { path: path.into() });
            }
            let labels = labels::parse(&text, group_by).with_context(|| path.display().to_string())?;
            Self { labels, folder: images.map(Into::into), ..Self::default() }.without_absent_images()?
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
        labelled.notes.iter().for_each(log_note);
        Ok(labelled)
    }

    /// Tools export the path that an image had on their machine, so one that isn't there is looked for by its name alone.
    /// CVAT names a video's frames with no extension.
    fn without_absent_images(mut self) -> Result<Self> {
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
                .find(|file| folder.join(file).is_file())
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

/// Labelled images, with the labels' classes paired with a detector's.
pub struct Dataset<'a> {
    labelled: &'a Labelled,
    /// The pairs.
    pub classes: ClassMatch,
    /// What they leave out.
    pub notes: Vec<InputNote>,
}

/// One image of a [`Dataset`].
pub struct LabelledPicture {
    /// Its name, its group and a short hash of its pixels.
    pub origin: Origin,
    /// Upright.
    pub picture: RgbImage,
    /// In pixels, and in the detector's classes.
    pub objects: Vec<Object>,
    /// The objects that the detector has no class for.
    pub unknown: Vec<BBox>,
}

impl<'a> Dataset<'a> {
    /// `class_of` places a label's name among `classes`.
    pub fn new(
        labelled: &'a Labelled,
        classes: &[String],
        class_of: impl Fn(&str) -> Option<usize>,
        map: &ClassMap,
    ) -> Result<Self> {
        labelled.check_settled()?;
        let matched = ClassMatch::new(&labelled.labels.classes, classes, class_of, map)?;
        let notes = matched.notes(&labelled.labels.classes, classes)?;
        notes.iter().for_each(log_note);
        Ok(Self { labelled, classes: matched, notes })
    }

    /// How many images there are; at least one.
    pub fn count(&self) -> usize {
        self.labelled.labels.images.len()
    }

    /// Reads and decodes one.
    pub fn sample(&self, index: usize) -> Result<LabelledPicture> {
        let image = &self.labelled.labels.images[index];
        let picture = self.labelled.picture(&image.file)?;
        let size = [picture.width(), picture.height()];
        let mut objects = image.in_pixels(Some(size))?;
        objects.iter_mut().for_each(|object| object.bbox = object.bbox.clipped(size.map(|side| side as f32)));
        let (objects, unknown) = self.classes.translate(&objects);
        let origin = Origin::new(image, fingerprint(&picture));
        Ok(LabelledPicture { origin, picture, objects, unknown })
    }
}
