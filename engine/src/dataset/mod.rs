//! Labelled images on disk. [`read_labels`] recognises the labels' format and finds their images, and [`Dataset`] pairs
//! their classes with a detector's. To add a label format, start at [`leeway_shared::calibrate::labels`].

mod disk;
pub mod results;
mod trained;

use std::path::Path;

use anyhow::{Context, Result};
use image::RgbImage;
pub use leeway_dataset::tree::{extension, names_its_images, within};
pub use leeway_dataset::{DatasetError, Labelled, MissingLabels, scheme_in};
use leeway_shared::calibrate::InputNote;
use leeway_shared::calibrate::corpus::Origin;
use leeway_shared::calibrate::labels::{ClassMap, ClassMatch, GroupBy, Object};
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::message::Explain;
use leeway_vision::picture;

use self::disk::Disk;
pub use self::disk::{images_at, images_in};
pub use self::trained::{TrainingImages, profile_beside};
use crate::error::log_skin;
use crate::files;

/// `path` is a COCO or CVAT file, a YOLO `data.yaml`, or a folder with CVAT's file or with one file an image. Each note
/// is logged.
pub fn read_labels(path: &Path, images: Option<&Path>, group_by: &GroupBy) -> Result<Labelled> {
    Ok(Labelled::read(&Disk, path, images, group_by)?.telling(log_note))
}

/// Reads and decodes one labelled image by its `file`.
pub fn read_picture(labelled: &Labelled, file: &str) -> Result<RgbImage> {
    let path = labelled.folder.as_ref().ok_or(DatasetError::NoImagesFolder)?.join(file);
    picture::decode(&files::read(&path)?).with_context(|| path.display().to_string())
}

/// A short hash of a picture's pixels.
fn fingerprint(picture: &RgbImage) -> String {
    files::sha256(picture.as_raw())[..12].into()
}

/// Logs a note as it is made, so that a user sees it before a long run, or one that fails.
pub(crate) fn log_note(note: &InputNote) {
    tracing::warn!("{}", note.sentence(log_skin()));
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
        let picture = read_picture(self.labelled, &image.file)?;
        let size = [picture.width(), picture.height()];
        let mut objects = image.in_pixels(Some(size))?;
        objects.iter_mut().for_each(|object| object.bbox = object.bbox.clipped(size.map(|side| side as f32)));
        let (objects, unknown) = self.classes.translate(&objects);
        let origin = Origin::new(image, fingerprint(&picture));
        Ok(LabelledPicture { origin, picture, objects, unknown })
    }
}
