//! Labelled images on disk.

mod folder;
mod selection;
mod trained;
mod walk;
pub mod yaml;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use image::RgbImage;
use leeway_shared::calibrate::corpus::Origin;
use leeway_shared::calibrate::labels::{ClassMap, ClassMatch, GroupBy, LabelledImage, Labels, Object, coco};
use leeway_shared::core::bbox::BBox;
use leeway_vision::picture;

pub use self::selection::{MissingLabels, UnlabelledFlag};
pub use self::trained::{TrainingImages, profile_beside};
pub use self::walk::{extension, images_at, images_in, within};
use crate::files;

/// Labels in any format, and where their images are.
#[derive(Default)]
pub struct Labelled {
    /// Each image's `file` is within [`Self::folder`].
    pub labels: Labels,
    /// The images' folder.
    pub folder: Option<PathBuf>,
    /// What was left out, in sentences.
    pub notes: Vec<String>,
    /// The images with no label file, until [`Self::settle`] is told what they are.
    unlabelled: Vec<LabelledImage>,
    /// The labelled images that the folder lacks. [`Self::settle`] puts them last among the labels, or forgets them.
    absent: Vec<LabelledImage>,
    /// The files that are also in the `train` split of a `data.yaml`.
    in_train_split: Vec<String>,
}

/// A short hash of a picture's pixels.
fn fingerprint(picture: &RgbImage) -> String {
    files::sha256(picture.as_raw())[..12].into()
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
            Self { labels, folder: images.map(Into::into), ..Self::default() }.without_absent_images()?
        };
        ensure!(
            !labelled.labels.images.is_empty(),
            "{} labels no images. {}",
            path.display(),
            labelled.notes.join(" ")
        );
        // The images with no label file may yet join the others, so they are grouped with them.
        let count = labelled.labels.images.len();
        labelled.labels.images.append(&mut labelled.unlabelled);
        group_by.apply(&mut labelled.labels)?;
        labelled.unlabelled = labelled.labels.images.split_off(count);
        labelled.notes.extend(labelled.labels.notes.drain(..).map(|note| note.to_string()));
        Ok(labelled)
    }

    /// Tools export the path that an image had on their machine, so one that isn't there is looked for by its name alone.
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
                .find(|file| folder.join(file).is_file())
                .map(|file| image.file = file)
                .is_none()
        };
        self.absent = self.labels.images.extract_if(.., is_absent).collect();
        if let Some(first) = self.absent.first().filter(|_| self.labels.images.is_empty()) {
            bail!(
                "{} has none of the {} labelled images, such as {}",
                folder.display(),
                self.absent.len(),
                first.name()
            );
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

/// The earlier name of [`LabelledPicture`].
pub type Sample = LabelledPicture;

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
        notes.iter().for_each(|note| tracing::warn!("{note}"));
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
