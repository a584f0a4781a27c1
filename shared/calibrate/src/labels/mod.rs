//! Label formats: ground truth as labelling tools write it, read from text into [`Labels`].
//!
//! [`parse`] reads one file for a whole set, which is [`coco`]'s or [`cvat`]'s. [`yolo`], [`kitti`], [`corners`], [`voc`]
//! and [`labelme`] read one file an image, which [`yolo::labels`] and [`Labels::from_named`] gather. [`ForeignFormat`] names
//! those that are refused. [`ClassMatch`] pairs the classes with a detector's.
//!
//! # Adding a label format
//! 1. Add a module here with a `parse` from text. `kitti.rs` is the shortest example, and `coco.rs` that of a whole set.
//! 2. Give each way in which it can be wrong a variant of [`LabelError`] or [`LineFault`], in `error/labels.rs`.
//! 3. Let `leeway-dataset` recognise it: `LabelFormat` in `engine/dataset/src/folder.rs` for one file an image, or
//!    [`parse`], below, for one file in all.
//! 4. Name it in the help of the server's `cli/data.rs`, and in `engine/dataset/src/error.rs`.

mod classes;
pub mod coco;
pub mod corners;
pub mod cvat;
mod group;
pub mod kitti;
pub mod labelme;
mod repair;
pub(crate) mod shapes;
pub mod voc;
pub mod yolo;

use std::collections::{BTreeMap, BTreeSet};

use leeway_core::bbox::BBox;
use leeway_core::json_scalar::Id;
use leeway_gate::class_names::plain_name;

pub(crate) use self::classes::NameIndex;
pub use self::classes::{ClassMap, ClassMatch, place_of};
pub use self::group::{FrameName, Group, GroupBy};
use crate::error::LineFault;
pub use crate::error::{ForeignFormat, LabelError, list};
use crate::notes::InputNote;

/// The class of a region that is ignored for every class.
pub const ANY_CLASS: usize = usize::MAX;
/// The most boxes, or objects, that one image may have.
pub const MAX_IN_AN_IMAGE: usize = 10_000;

/// A set of labelled images.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    /// The names that objects refer to.
    pub classes: Vec<String>,
    /// Each class's id; empty in a format that has only names.
    pub class_ids: Vec<Id>,
    /// Each image, also those with no object.
    pub images: Vec<LabelledImage>,
    /// What was mended or set aside.
    pub notes: Vec<InputNote>,
}

/// One image's objects.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelledImage {
    /// COCO's id.
    pub id: Option<Id>,
    /// The image's path within its folder; empty if the labels give none.
    pub file: String,
    /// The video that it is a frame of.
    pub group: Group,
    /// What the boxes are measured in.
    pub units: Units,
    /// All of them.
    pub objects: Vec<Object>,
}

/// What a label's coordinates mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Units {
    /// Pixels, of an image of this width and height if the labels say.
    Pixels(Option<[u32; 2]>),
    /// Shares of the image's width and height.
    Shares,
}

impl Units {
    /// Pixels, of an image whose width and height a file may state. Tools write 0 for unknown.
    pub(crate) fn stated(size: [Option<f64>; 2]) -> Self {
        let [width, height] = size.map(|side| side.map(|side| side.round() as u32).filter(|&side| side > 0));
        Self::Pixels(width.zip(height).map(Into::into))
    }

    /// The image's width and height, if the labels state them.
    pub fn size(self) -> Option<[u32; 2]> {
        if let Self::Pixels(size) = self { size } else { None }
    }
}

/// A true object, or a region to ignore.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object {
    /// Its place in a list of class names, or [`ANY_CLASS`].
    pub class: usize,
    /// Where it is.
    pub bbox: BBox,
    /// Whether a detector must find it.
    pub role: Role,
}

impl Object {
    /// Whether a detector that doesn't find it has missed it.
    pub fn is_truth(&self) -> bool {
        self.role == Role::Truth
    }
}

/// How a labelled box counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An object to find.
    Truth,
    /// COCO's crowd or KITTI's `DontCare`. A box that lies mostly inside it is neither correct nor false.
    Crowd,
    /// Pascal VOC's `difficult`. A box that matches it by IoU is neither correct nor false.
    Difficult,
}

/// An [`Object`] in a format that has no list of classes.
#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    /// `None` for every class.
    pub name: Option<String>,
    /// Where it is.
    pub bbox: BBox,
    /// Whether a detector must find it.
    pub role: Role,
}

/// Reads a whole set's labels from one file: CVAT's if it is XML, and otherwise COCO's.
#[cfg_attr(target_family = "wasm", inline)]
pub fn parse(text: &str, group_by: &GroupBy) -> Result<Labels, LabelError> {
    let read =
        if text.trim_start().starts_with('<') { cvat::parse(text, group_by) } else { coco::parse(text, group_by) };
    read.map_err(|why| match why {
        LabelError::NotCocoLabels { .. } if labelme::is_labelme(text) => LabelError::OneLabelMeFile,
        LabelError::NotCocoLabels { .. } | LabelError::LabelsAreAList => why.or_foreign(text),
        _ => why,
    })
}

/// An image's file, its units and its objects.
pub type NamedImage = (String, Units, Vec<Named>);

impl Labels {
    /// Gathers images of named objects. The classes are the names, in alphabetical order.
    pub fn from_named(images: Vec<NamedImage>) -> Result<Self, LabelError> {
        Self::from_listed(Vec::new(), images)
    }

    /// The same where the file lists its classes. Those come first, in their own order.
    fn from_listed(listed: Vec<String>, images: Vec<NamedImage>) -> Result<Self, LabelError> {
        let mut used = BTreeMap::new();
        for name in images.iter().flat_map(|image| &image.2).filter_map(|object| object.name.as_ref()) {
            used.insert(plain_name(name), name.clone());
        }
        let mut classes = Vec::new();
        let mut places = BTreeMap::new();
        for name in listed.into_iter().chain(used.into_values()) {
            places.entry(plain_name(&name)).or_insert_with(|| {
                classes.push(name);
                classes.len() - 1
            });
        }
        let object = |Named { name, bbox, role }: Named| Object {
            class: name.map_or(ANY_CLASS, |name| places[&plain_name(&name)]),
            bbox,
            role,
        };
        let images = images
            .into_iter()
            .map(|(file, units, objects)| LabelledImage::new(file, units, objects.into_iter().map(object).collect()));
        let labels = Self { classes, class_ids: Vec::new(), images: images.collect(), notes: Vec::new() };
        if are_shares(labels.images.iter().flat_map(|image| &image.objects).map(|object| object.bbox)) {
            return Err(LabelError::BoxesNotInPixels);
        }
        labels.turned_over()
    }

    fn check_file_names(&self) -> Result<(), LabelError> {
        let mut names = BTreeSet::new();
        let twice = self.images.iter().find(|image| !image.file.is_empty() && !names.insert(&image.file));
        twice.map_or(Ok(()), |image| Err(LabelError::DuplicateFileName { file: image.file.clone() }))
    }
}

impl LabelledImage {
    /// One that has no id and stands alone.
    pub fn new(file: String, units: Units, objects: Vec<Object>) -> Self {
        Self { id: None, file, group: Group::Unknown, units, objects }
    }

    /// What messages and reports call it: its file, or else its id.
    pub fn name(&self) -> String {
        self.id.as_ref().filter(|_| self.file.is_empty()).map_or_else(|| self.file.clone(), Id::to_string)
    }

    /// The objects in pixels of the image, which is displayed at `size` if that is known.
    pub fn in_pixels(&self, size: Option<[u32; 2]>) -> Result<Vec<Object>, LabelError> {
        if self.objects.len() > MAX_IN_AN_IMAGE {
            return Err(LabelError::TooManyObjects {
                image: self.name(),
                objects: self.objects.len(),
                max: MAX_IN_AN_IMAGE,
            });
        }
        let factors = match (self.units, size) {
            (Units::Shares, Some(size)) => size.map(|side| side as f32),
            (Units::Shares, None) => return Err(LabelError::UnknownImageSize { image: self.name() }),
            (Units::Pixels(Some(stated)), Some(size)) if stated != size => {
                return Err(LabelError::ImageSizeDiffers { image: self.name(), size, stated });
            }
            (Units::Pixels(_), _) => [1.0; 2],
        };
        Ok(self.objects.iter().map(|object| Object { bbox: object.bbox.scaled(factors), ..*object }).collect())
    }
}

/// The extensions of image files, in lower case. Some are of formats that are only refused by name.
pub const IMAGE_EXTENSIONS: [&str; 14] =
    ["jpg", "jpeg", "jpe", "jfif", "png", "webp", "bmp", "gif", "tif", "tiff", "heic", "heif", "avif", "pdf"];

/// A path without its image's extension, if it has one. Other dots, as in a time stamp, are part of the name.
pub fn stem(path: &str) -> &str {
    let split =
        path.rsplit_once('.').filter(|(_, extension)| IMAGE_EXTENSIONS.contains(&extension.to_lowercase().as_str()));
    split.map_or(path, |(stem, _)| stem)
}

/// Whether there are boxes, and they look normalised: no edge is over 2.
pub(crate) fn are_shares(boxes: impl Iterator<Item = BBox>) -> bool {
    boxes.flat_map(|bbox| bbox.0).reduce(f32::max).is_some_and(|most| most <= 2.0)
}

/// Lines end in LF, CRLF or CR.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// Reads the words of each line that has any. A fault names its line.
fn rows<T>(text: &str, read: impl Fn(&[&str]) -> Result<T, LineFault>) -> Result<Vec<T>, LabelError> {
    let lines = lines(text).map(|line| line.split_whitespace().collect::<Vec<_>>());
    let lines = lines.enumerate().filter(|(_, words)| !words.is_empty());
    lines.map(|(index, words)| read(&words).map_err(|cause| LabelError::AtLine { line: index + 1, cause })).collect()
}

/// A row's words up to its first number, and the rest. Converters leave the spaces in names such as `traffic light`.
pub(crate) fn name_and_numbers<'a, 'b>(words: &'a [&'b str]) -> (&'a [&'b str], &'a [&'b str]) {
    words.split_at(words.iter().take_while(|word| word.parse::<f32>().is_err()).count())
}

fn coordinate(word: &str) -> Result<f32, LineFault> {
    word.parse().ok().filter(|x: &f32| x.is_finite()).ok_or_else(|| LineFault::NotANumber { word: word.into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_that_disagrees_is_refused_with_its_cause() {
        let image = LabelledImage::new("a.jpg".into(), Units::Pixels(Some([30, 40])), vec![]);
        assert!(image.in_pixels(Some([30, 40])).is_ok());
        assert!(image.in_pixels(Some([40, 30])).unwrap_err().to_string().contains("EXIF"));
        assert!(image.in_pixels(Some([60, 80])).unwrap_err().to_string().contains("resized"));
    }
}
