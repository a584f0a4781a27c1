//! Labelled images on disk.

mod folder;
mod walk;
pub mod yaml;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use image::RgbImage;
use leeway_shared::bbox::BBox;
use leeway_shared::calibrate::Origin;
use leeway_shared::labels::{ClassMap, ClassMatch, GroupBy, Labels, Object, coco};

pub use self::walk::{extension, images_at, images_in, within};
use crate::files;
use leeway_vision::picture;

/// Labels in any format, and where their images are.
pub struct Labelled {
    /// Each image's `file` is within [`Self::folder`], and is there if that is known.
    pub labels: Labels,
    /// The images' folder.
    pub folder: Option<PathBuf>,
    /// What was left out, in sentences.
    pub notes: Vec<String>,
}

/// Whether labels at this path say where their images are.
pub fn names_its_images(labels: &Path) -> bool {
    ["yaml", "yml"].contains(&extension(labels).as_str())
}

impl Labelled {
    /// `path` is a COCO file, a YOLO `data.yaml`, or a folder of YOLO, KITTI or Pascal VOC files.
    pub fn read(path: &Path, images: Option<&Path>, group_by: &GroupBy) -> Result<Self> {
        if let Some(folder) = images {
            ensure!(folder.is_dir(), "--images {} is not a folder", folder.display());
        }
        let mut labelled = if path.is_dir() {
            folder::read(path, images, None)?
        } else if names_its_images(path) {
            yaml::read(path, images).with_context(|| path.display().to_string())?
        } else {
            let text = files::read_text(path)?;
            if ["txt", "xml"].contains(&extension(path).as_str()) && !text.trim_start().starts_with('{') {
                bail!(
                    "{} is one file of many; for YOLO, KITTI and Pascal VOC labels, --labels takes their folder",
                    path.display()
                );
            }
            let labels = coco::parse(&text, group_by).with_context(|| path.display().to_string())?;
            Self { labels, folder: images.map(Into::into), notes: Vec::new() }.without_absent_images()?
        };
        ensure!(
            !labelled.labels.images.is_empty(),
            "{} labels no images. {}",
            path.display(),
            labelled.notes.join(" ")
        );
        group_by.apply(&mut labelled.labels)?;
        Ok(labelled)
    }

    /// Tools export the path that an image had on their machine, so one that isn't there is looked for by its name alone.
    fn without_absent_images(mut self) -> Result<Self> {
        let Some(folder) = &self.folder else { return Ok(self) };
        let (total, mut absent) = (self.labels.images.len(), Vec::new());
        let name = |file: &str| file.rsplit('/').next().unwrap_or_default().to_owned();
        let mut names: Vec<String> = self.labels.images.iter().map(|image| name(&image.file)).collect();
        names.sort_unstable();
        let is_unique = |name: &String| names.get(names.partition_point(|other| other < name) + 1) != Some(name);
        self.labels.images.retain_mut(|image| {
            let places = [Some(image.file.clone()), Some(name(&image.file)).filter(is_unique)];
            let found = places.into_iter().flatten().find(|file| folder.join(file).is_file());
            absent.extend(found.is_none().then(|| image.name()));
            found.map(|file| image.file = file).is_some()
        });
        if let Some(first) = absent.first() {
            let message =
                format!("The images' folder lacks {} of the {total} labelled images, such as {first}", absent.len());
            ensure!(absent.len() < total, "{message}, in {}", folder.display());
            self.notes.push(format!("{message}; they are left out."));
        }
        Ok(self)
    }

    /// Reads and decodes one image by its `file`.
    pub fn picture(&self, file: &str) -> Result<RgbImage> {
        let path =
            self.folder.as_ref().context("the labels don't say where their images are; add --images DIR")?.join(file);
        picture::decode(&files::read(&path)?).with_context(|| path.display().to_string())
    }
}

/// Labelled images, with the labels' classes paired with a detector's.
pub struct Dataset<'a> {
    labelled: &'a Labelled,
    /// The pairs.
    pub classes: ClassMatch,
    /// What they leave out, in sentences.
    pub notes: Vec<String>,
}

/// One image of a [`Dataset`].
pub struct Sample {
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
        let matched = ClassMatch::new(&labelled.labels.classes, classes, class_of, map)?;
        let notes = matched.notes(&labelled.labels.classes, classes)?;
        notes.iter().for_each(|note| tracing::warn!("{note}"));
        Ok(Self { labelled, classes: matched, notes })
    }

    /// How many images there are; at least one.
    pub fn count(&self) -> usize {
        self.labelled.labels.images.len()
    }

    /// Reads and decodes one.
    pub fn sample(&self, index: usize) -> Result<Sample> {
        let image = &self.labelled.labels.images[index];
        let picture = self.labelled.picture(&image.file)?;
        let size = [picture.width(), picture.height()];
        let mut objects = image.in_pixels(Some(size))?;
        objects.iter_mut().for_each(|object| object.bbox = object.bbox.clipped(size.map(|side| side as f32)));
        let (objects, unknown) = self.classes.translate(&objects);
        let origin = Origin::new(image, files::sha256(picture.as_raw())[..12].into());
        Ok(Sample { origin, picture, objects, unknown })
    }
}
