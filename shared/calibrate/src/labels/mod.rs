//! True objects, as labellers' tools write them.

mod classes;
pub mod coco;
mod group;
pub mod kitti;
mod repair;
pub mod voc;
pub mod yolo;

use std::collections::BTreeMap;

use leeway_core::bbox::BBox;
use leeway_core::json_scalar::Id;
use leeway_gate::class_names::plain_name;

pub use self::classes::{ClassMap, ClassMatch, place_of};
pub use self::group::{FrameName, Group, GroupBy};
pub use self::repair::LabelNote;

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
    pub notes: Vec<LabelNote>,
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

/// What is wrong with some labels or results, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LabelError(pub String);

impl Labels {
    /// Gathers images of named objects. The classes are the names, in alphabetical order.
    pub fn from_named(images: Vec<(String, Units, Vec<Named>)>) -> Result<Self, LabelError> {
        let names = images.iter().flat_map(|image| &image.2).filter_map(|object| object.name.as_ref());
        let names: BTreeMap<String, &String> = names.map(|name| (plain_name(name), name)).collect();
        let (plain, classes): (Vec<String>, Vec<String>) =
            names.into_iter().map(|(plain, name)| (plain, name.clone())).unzip();
        let object = |Named { name, bbox, role }: Named| Object {
            class: name.and_then(|name| plain.binary_search(&plain_name(&name)).ok()).unwrap_or(ANY_CLASS),
            bbox,
            role,
        };
        let images = images
            .into_iter()
            .map(|(file, units, objects)| LabelledImage::new(file, units, objects.into_iter().map(object).collect()));
        let labels = Self { classes, class_ids: Vec::new(), images: images.collect(), notes: Vec::new() };
        if are_shares(labels.images.iter().flat_map(|image| &image.objects).map(|object| object.bbox)) {
            return Err(LabelError(
                "the boxes look like shares of the image, from 0 to 1; this format's are in pixels".into(),
            ));
        }
        labels.turned_over()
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
        let fault = |what: String| Err(LabelError(format!("{} {what}", self.name())));
        if self.objects.len() > MAX_IN_AN_IMAGE {
            return fault(format!("has {} objects, and an image may have {MAX_IN_AN_IMAGE}", self.objects.len()));
        }
        let factors = match (self.units, size) {
            (Units::Shares, Some(size)) => size.map(|side| side as f32),
            (Units::Shares, None) => {
                return fault("is labelled in shares of its size, as YOLO does, and results are in pixels; add --images DIR for the sizes".into());
            }
            (Units::Pixels(Some(stated)), Some(size)) if stated != size => {
                let cause = if stated == [size[1], size[0]] {
                    "width and height are swapped, so it was labelled without its EXIF rotation"
                } else {
                    "it was resized after it was labelled, or it is another image"
                };
                return fault(format!(
                    "is {}x{} but its labels say {}x{}: {cause}",
                    size[0], size[1], stated[0], stated[1]
                ));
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

/// The first names, for a message.
pub fn list(names: &[String]) -> String {
    const SHOWN: usize = 12;
    let more = if names.len() > SHOWN { format!(" and {} more", names.len() - SHOWN) } else { String::new() };
    format!("{}{more}", names[..names.len().min(SHOWN)].join(", "))
}

/// Whether there are boxes, and all of them lie within 2 of the origin.
pub(crate) fn are_shares(boxes: impl Iterator<Item = BBox>) -> bool {
    boxes.flat_map(|bbox| bbox.0).reduce(f32::max).is_some_and(|most| most <= 2.0)
}

/// Lines end in LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// Reads the words of each line that has any. A fault names its line.
fn rows<T>(text: &str, read: impl Fn(&[&str]) -> Result<T, String>) -> Result<Vec<T>, LabelError> {
    let lines = lines(text).map(|line| line.split_whitespace().collect::<Vec<_>>());
    let lines = lines.enumerate().filter(|(_, words)| !words.is_empty());
    lines.map(|(index, words)| read(&words).map_err(|what| LabelError(format!("line {}: {what}", index + 1)))).collect()
}

fn coordinate(word: &str) -> Result<f32, String> {
    word.parse().ok().filter(|x: &f32| x.is_finite()).ok_or_else(|| format!("{word} is not a number"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_that_disagrees_is_refused_with_its_cause() {
        let image = LabelledImage::new("a.jpg".into(), Units::Pixels(Some([30, 40])), vec![]);
        assert!(image.in_pixels(Some([30, 40])).is_ok());
        assert!(image.in_pixels(Some([40, 30])).unwrap_err().0.contains("EXIF"));
        assert!(image.in_pixels(Some([60, 80])).unwrap_err().0.contains("resized"));
    }
}
