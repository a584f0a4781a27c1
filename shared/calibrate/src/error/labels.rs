//! Errors of labels, class maps and text.

use std::fmt;

use leeway_core::json_scalar::Id;
use leeway_core::message::{Explain, Skin};

use super::foreign::ForeignFormat;
use super::results::ResultsError;
use super::wording::{BoxFormat, JsonFault, list, plain};

/// What is wrong with some labels or results, and where.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the sentences say what the fields are")]
pub enum LabelError {
    /// An error in one of several inputs.
    InInput { input: InputName, cause: Box<LabelError> },
    /// The results are at fault, or they don't fit the labels or the profile.
    Results(ResultsError),
    /// A line of a text or XML file is wrong.
    AtLine { line: usize, cause: LineFault },
    /// A file's bytes are not text.
    BadEncoding { line: usize, column: usize, encoding: &'static str },
    /// A class map starts as JSON, and is no object of names.
    ClassMapNotJson { reason: String },
    /// An entry of a class map has no `=`.
    ClassMapNotPairs { entry: String },
    /// A class map names a class that the detector lacks.
    ClassMapUnknownClass { label: String, class: String, classes: Vec<String> },
    /// No label is one of the detector's classes.
    NoCommonClass { labels: Vec<String>, classes: Vec<String> },
    /// The JSON isn't COCO labels.
    NotCocoLabels { fault: JsonFault },
    /// The JSON is a list, so probably results.
    LabelsAreAList,
    /// The labels are in a known format that isn't read.
    Foreign(ForeignFormat),
    /// A JSON file among LabelMe's isn't one.
    NotLabelMe { fault: JsonFault },
    /// One image's LabelMe file was given as a whole set's.
    OneLabelMeFile,
    /// CVAT's file for video holds several videos, whose frames it doesn't name, or too long a one.
    CvatVideos { max_frames: usize },
    /// Two images have one file name.
    DuplicateFileName { file: String },
    /// Two entries of `images` or of `categories` have one id.
    DuplicateId { key: &'static str, id: Id },
    /// An annotation names an id that `images` or `categories` lacks.
    UnknownId { annotation: AnnotationRef, key: &'static str, id: Id },
    /// An annotation's box isn't four finite numbers.
    BoxNotFinite { annotation: AnnotationRef },
    /// No annotation has a box.
    NoBoxes,
    /// COCO labels have boxes in another convention.
    LabelsBoxFormat { found: BoxFormat },
    /// KITTI or Pascal VOC labels have normalised boxes.
    BoxesNotInPixels,
    /// Too many boxes have a negative size for that to be a slip.
    ManyNegativeSizes { boxes: usize, all: usize, example: String },
    /// A Pascal VOC file isn't XML.
    NotXml { reason: String },
    /// An XML file has another root element.
    NotVoc { root: String },
    /// Images are to be grouped by their paths, and one has none.
    NoFileName { image: String },
    /// Images are to be grouped by a field that none has.
    NoGroupField { field: String },
    /// The grouping leaves every image alone.
    GroupsNothing { by: String, images: usize, example: String },
    /// An image has more objects than the limit.
    TooManyObjects { image: String, objects: usize, max: usize },
    /// Normalised boxes can't be turned into pixels.
    UnknownImageSize { image: String },
    /// An image hasn't the size that its labels state.
    ImageSizeDiffers { image: String, size: [u32; 2], stated: [u32; 2] },
}

impl Explain for LabelError {
    fn code(&self) -> &'static str {
        match self {
            Self::InInput { cause, .. } => cause.code(),
            Self::Results(inner) => inner.code(),
            Self::AtLine { cause, .. } => cause.code(),
            Self::BadEncoding { .. } => "bad_encoding",
            Self::ClassMapNotJson { .. } => "class_map_not_json",
            Self::ClassMapNotPairs { .. } => "class_map_not_pairs",
            Self::ClassMapUnknownClass { .. } => "class_map_unknown_class",
            Self::NoCommonClass { .. } => "no_common_class",
            Self::NotCocoLabels { .. } => "not_coco_labels",
            Self::LabelsAreAList => "labels_are_a_list",
            Self::Foreign(_) => "foreign_label_format",
            Self::NotLabelMe { .. } => "not_labelme",
            Self::OneLabelMeFile => "one_labelme_file",
            Self::CvatVideos { .. } => "cvat_videos",
            Self::DuplicateFileName { .. } => "duplicate_file_name",
            Self::DuplicateId { .. } => "duplicate_id",
            Self::UnknownId { .. } => "unknown_id",
            Self::BoxNotFinite { .. } => "box_not_finite",
            Self::NoBoxes => "no_boxes",
            Self::LabelsBoxFormat { .. } => "labels_box_format",
            Self::BoxesNotInPixels => "boxes_not_in_pixels",
            Self::ManyNegativeSizes { .. } => "many_negative_sizes",
            Self::NotXml { .. } => "not_xml",
            Self::NotVoc { .. } => "not_voc",
            Self::NoFileName { .. } => "no_file_name",
            Self::NoGroupField { .. } => "no_group_field",
            Self::GroupsNothing { .. } => "groups_nothing",
            Self::TooManyObjects { .. } => "too_many_objects",
            Self::UnknownImageSize { .. } => "unknown_image_size",
            Self::ImageSizeDiffers { .. } => "image_size_differs",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::InInput { input, cause } => format!("{}: {}", input.name(skin), cause.sentence(skin)),
            Self::Results(inner) => inner.sentence(skin),
            Self::AtLine { line, cause } => format!("line {line}: {}", cause.sentence(skin)),
            Self::BadEncoding { line, column, encoding } => {
                format!("line {line}, column {column} is not valid {encoding}; save the file as UTF-8")
            }
            Self::ClassMapNotJson { reason } => format!("the class map can't be read: {reason}"),
            Self::ClassMapNotPairs { entry } => {
                format!("the class map takes pairs such as Pedestrian=person, not `{entry}`")
            }
            Self::ClassMapUnknownClass { label, class, classes } => format!(
                "the class map has {label}={class}, but the detector has no class `{class}`; it has {}",
                list(classes)
            ),
            Self::NoCommonClass { labels, classes } => format!(
                "none of the labels' classes ({}) is one of the detector's ({}); pair them with {}",
                list(labels),
                list(classes),
                skin.setting("class-map", "LABEL=CLASS,...")
            ),
            Self::NotCocoLabels { fault } => plain(skin, format!("not COCO labels: {fault}")),
            Self::LabelsAreAList => {
                "this is a list, as results are; COCO labels are an object with images, annotations and \
                 categories"
                    .into()
            }
            Self::Foreign(ForeignFormat { name, remedy }) => {
                let is_command = skin == Skin::Page && remedy.contains('`');
                let remedy = if is_command { "convert them to COCO or YOLO, and drop those" } else { remedy };
                format!("these labels are in {name}, which Leeway doesn't read; {remedy}")
            }
            Self::NotLabelMe { fault } => plain(skin, format!("not LabelMe labels: {fault}")),
            Self::OneLabelMeFile => {
                "this is LabelMe's file of one image; the command line, the page and Python take the folder of all of them".into()
            }
            Self::CvatVideos { max_frames } => format!(
                "a \"CVAT for video\" file may hold one video, of up to {max_frames} frames; export this one as \"CVAT \
                 for images\""
            ),
            Self::DuplicateFileName { file } => format!("two images have the file name {file}"),
            Self::DuplicateId { key, id } => format!("two {key} have the id {id}"),
            Self::UnknownId { annotation, key, id } => {
                format!("annotation {annotation} names id {id}, which {} lacks", plain(skin, format!("`{key}`")))
            }
            Self::BoxNotFinite { annotation } => {
                format!("annotation {annotation} has a {} that is not four finite numbers", plain(skin, "bbox"))
            }
            Self::NoBoxes => plain(skin, "no annotation has a bbox; Leeway needs boxes, and reads no masks or key points"),
            Self::LabelsBoxFormat { found } => {
                plain(skin, format!("the boxes look like {found}; COCO's bbox is [left, top, width, height] in pixels"))
            }
            Self::BoxesNotInPixels => {
                "the boxes look like shares of the image, from 0 to 1; this format's are in pixels".into()
            }
            Self::ManyNegativeSizes { boxes, all, example } => format!(
                "{boxes} of the {all} boxes have a negative size, such as one in {example}, so their four numbers \
                 may be in another order, or be sizes in place of corners"
            ),
            Self::NotXml { reason } => format!("not Pascal VOC labels: {reason}"),
            Self::NotVoc { root } => format!("not Pascal VOC labels: it holds <{root}>, not <annotation>"),
            Self::NoFileName { image } => format!("image {image} has no {} to group it by", plain(skin, "file_name")),
            Self::NoGroupField { field } if skin == Skin::Page => format!(
                "the labels give no image a “{field}”; {} takes folder, prefix, none, or something that they give each image",
                skin.option("group-by")
            ),
            Self::NoGroupField { field } => format!(
                "no image has the field `{field}`; {} takes folder, prefix, none or a field of COCO's images",
                skin.option("group-by")
            ),
            Self::GroupsNothing { by, images, example } => format!(
                "{} groups nothing: no two of the {images} images share one, such as `{example}`. Name what marks \
                 their videos, or leave {} out, and clips are found from the boxes",
                skin.setting("group-by", by),
                skin.option("group-by")
            ),
            Self::TooManyObjects { image, objects, max } => {
                format!("{image} has {objects} objects, and an image may have {max}")
            }
            Self::UnknownImageSize { image } => {
                let advice = match skin {
                    Skin::Command => format!("add {} for the sizes", skin.setting("images", "DIR")),
                    Skin::Page => "add the folder of images, for their sizes".into(),
                    _ => "give the images' sizes".into(),
                };
                format!("{image} is labelled in shares of its size, as YOLO does, and results are in pixels; {advice}")
            }
            Self::ImageSizeDiffers { image, size, stated } => {
                let cause = if *stated == [size[1], size[0]] {
                    "width and height are swapped, so it was labelled without its EXIF rotation"
                } else {
                    "it was resized after it was labelled, or it is another image"
                };
                format!("{image} is {}x{} but its labels say {}x{}: {cause}", size[0], size[1], stated[0], stated[1])
            }
        }
    }
}

impl LabelError {
    /// The refusal by its format's name of the text that gave this error, if that format is known.
    pub fn or_foreign(self, text: &str) -> Self {
        ForeignFormat::of(text).map_or(self, Self::Foreign)
    }

    /// The same error, with the input that it is in.
    pub fn within(self, input: InputName) -> Self {
        Self::InInput { input, cause: Box::new(self) }
    }
}

impl From<ResultsError> for LabelError {
    fn from(error: ResultsError) -> Self {
        Self::Results(error)
    }
}

/// Which of a call's inputs an error is in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InputName {
    /// The labels.
    Labels,
    /// The detector's results.
    Results,
    /// The file of this name.
    File(String),
}

impl InputName {
    fn name(&self, skin: Skin) -> &str {
        match (self, skin) {
            (Self::File(name), _) => name,
            // A route's inputs are multipart fields.
            (Self::Labels, Skin::Route) => "labels",
            (Self::Results, Skin::Route) => "detections",
            (Self::Labels, _) => "the labels",
            (Self::Results, _) => "the results",
        }
    }
}

/// Which annotation of a COCO file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AnnotationRef {
    /// The one with this id.
    Id(Id),
    /// One with no id, by its position from 1.
    Position(usize),
}

impl fmt::Display for AnnotationRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => write!(f, "{id}"),
            Self::Position(position) => write!(f, "number {position}"),
        }
    }
}

/// What is wrong with one line of a label file.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the sentences say what the fields are")]
pub enum LineFault {
    /// A coordinate isn't a finite number.
    NotANumber { word: String },
    /// A KITTI row hasn't a name and its numbers.
    NotAKittiRow,
    /// A YOLO row has too few numbers.
    NotAYoloRow,
    /// A YOLO row's class has no name.
    ClassOutOfRange { class: f32, classes: usize },
    /// A YOLO row's box isn't normalised.
    BoxInPixels,
    /// A row of text labels hasn't a name and four corners.
    NotACornersRow,
    /// A row of text results has too few numbers, or too many.
    NotAResultRow,
    /// A row of text results has a box alone.
    NoScore,
    /// A row of text results ends left of or above where it starts.
    NotCorners,
    /// CVAT's file isn't XML from here on.
    NotXml { reason: String },
    /// An XML file for a whole set has another root element than CVAT's.
    NotCvat { root: String },
    /// An element of CVAT's lacks an attribute.
    MissingAttribute { element: String, name: &'static str },
    /// A Pascal VOC object or box lacks an element.
    MissingElement { parent: &'static str, element: &'static str },
}

impl Explain for LineFault {
    fn code(&self) -> &'static str {
        match self {
            Self::NotANumber { .. } => "not_a_number",
            Self::NotAKittiRow => "not_a_kitti_row",
            Self::NotAYoloRow => "not_a_yolo_row",
            Self::ClassOutOfRange { .. } => "class_out_of_range",
            Self::BoxInPixels => "box_in_pixels",
            Self::NotACornersRow => "not_a_corners_row",
            Self::NotAResultRow => "not_a_result_row",
            Self::NoScore => "no_score",
            Self::NotCorners => "not_corners",
            Self::NotXml { .. } => "not_xml",
            Self::NotCvat { .. } => "not_cvat",
            Self::MissingAttribute { .. } => "missing_attribute",
            Self::MissingElement { .. } => "missing_element",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::NotANumber { word } => format!("{word} is not a number"),
            Self::NotAKittiRow => {
                "a KITTI row is a class name and 14 or 15 numbers, and a YOLO row starts with a class number".into()
            }
            Self::NotAYoloRow => "a row is a class, then x, y, width and height".into(),
            Self::ClassOutOfRange { class, classes } => {
                format!("class {class} is not one of the {classes} names, which count from 0")
            }
            Self::BoxInPixels => {
                "the box looks like pixels; YOLO's coordinates are shares of the image, from 0 to 1".into()
            }
            Self::NotACornersRow => "a row is a class name, then left, top, right and bottom".into(),
            Self::NotAResultRow => "a row of results is a class, a score and four corners, or YOLO's or KITTI's".into(),
            Self::NoScore if skin == Skin::Page => {
                "the row has no score; save the results with their confidences".into()
            }
            Self::NoScore => "the row has no score; YOLO writes one with save_conf=True".into(),
            Self::NotCorners => {
                "the box has a negative size; its numbers must be left, top, right and bottom, not a width and a height"
                    .into()
            }
            Self::NotXml { reason } => format!("not XML: {reason}"),
            Self::NotCvat { root } => format!("not CVAT labels: it holds <{root}>, not <annotations>"),
            Self::MissingAttribute { element, name } => format!("the <{element}> has no `{name}`"),
            Self::MissingElement { parent, element } => format!("the {parent} has no <{element}>"),
        }
    }
}
