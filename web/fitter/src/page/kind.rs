//! What one file is, by its content. Its reader, later, finds what is wrong within it.

use std::collections::BTreeMap;
use std::path::Path;

use leeway_calibrate::labels::{ForeignFormat, IMAGE_EXTENSIONS, LabelError, labelme};
use leeway_core::json_scalar::Number;
use leeway_core::message::{Explain, Skin};
use leeway_dataset::tree::{extension, names_its_images};
use leeway_dataset::{is_list, scheme_in};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::dropped::Contents;

/// Enough to tell text from other files, and to reach the first letter of JSON or XML.
const START_BYTES: usize = 1024;
/// An object's annotations are results if this share of them has a score, and not every score is 1. Labelling tools give a
/// few of theirs a score, or give all of them 1.
const MIN_SCORED: f64 = 0.9;
const TAKES: &str = "Drop labels (COCO, YOLO, Pascal VOC, KITTI, LabelMe or CVAT), a detector's results, or a profile";

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// COCO's or CVAT's file for a whole set.
    SetLabels,
    /// One image's labels.
    ImageLabels,
    /// Rows of text, or none. The folder's other files tell whether they are labels or results.
    Rows,
    JsonResults,
    TextResults,
    Profile,
    ModelProfile,
    Names,
    List,
    Image,
    /// Labels in a format that isn't read, with that refusal.
    Foreign(String),
    /// It may be labels or results, and can't be read. This is the whole sentence.
    Unreadable(String),
    /// What it is and what to do, to follow its name.
    Other(String),
}

fn other(what: &str, step: &str) -> Kind {
    Kind::Other(format!("is {what}. {step}"))
}

impl Kind {
    /// Of the file at this place.
    pub fn of(path: &Path, place: usize, contents: &dyn Contents) -> Self {
        let extension = extension(path);
        if extension != "pdf" && IMAGE_EXTENSIONS.contains(&extension.as_str()) {
            return Self::Image;
        }
        let start = match contents.start(place, START_BYTES) {
            Ok(start) => start,
            Err(why) => return Self::Unreadable(why.to_string()),
        };
        if let Some(kind) = Self::of_binary(&start, &extension) {
            return kind;
        }
        let is_data = ["json", "jsonl", "xml", "names", "yaml", "yml"].contains(&extension.as_str());
        let text = match contents.text(place) {
            Ok(text) => text,
            Err(_) if extension == "txt" && !is_list(path) => return Self::Rows,
            Err(why) if is_data || is_classes(path) => return Self::Unreadable(why.to_string()),
            Err(_) => return other("in no format that Leeway reads", TAKES),
        };
        match text.trim_start().bytes().next() {
            _ if names_its_images(path) && scheme_in(&text).is_some() => Self::Names,
            _ if names_its_images(path) => other("YAML with no class names", "Drop the data set's data.yaml"),
            Some(b'[') => Self::of_list(&text),
            Some(b'{') => Self::of_object(&text),
            Some(b'<') => Self::of_markup(&text),
            _ if extension == "names" || is_classes(path) => Self::Names,
            _ if extension == "txt" && is_list(path) => Self::List,
            _ if extension == "txt" => Self::Rows,
            None => other("empty", "Save it again"),
            _ => Self::foreign(&text).unwrap_or_else(|| other("text in no format that Leeway reads", TAKES)),
        }
    }

    /// `None` for text.
    fn of_binary(start: &[u8], extension: &str) -> Option<Self> {
        let is_utf16 = matches!(start, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        Some(match (start, extension) {
            (_, "onnx" | "pt" | "pth" | "safetensors" | "engine" | "tflite") => {
                other("a model", "Run it on your labelled images, and drop the results that it saves")
            }
            (_, "xlsx" | "xls" | "ods") => other("a spreadsheet", TAKES),
            ([b'P', b'K', 3, 4, ..] | [0x1F, 0x8B, ..], _) | (_, "tar" | "7z" | "rar") => {
                other("an archive", "Unpack it, and drop what it holds")
            }
            ([b'%', b'P', b'D', b'F', ..], _) => other("a PDF", TAKES),
            _ if is_utf16 || !start.contains(&0) => return None,
            _ if imagesize::image_type(start).is_ok() => Self::Image,
            _ => other("in no format that Leeway reads", TAKES),
        })
    }

    pub fn foreign(text: &str) -> Option<Self> {
        ForeignFormat::of(text).map(|format| Self::Foreign(LabelError::Foreign(format).sentence(Skin::Page)))
    }

    fn of_markup(text: &str) -> Self {
        match Self::foreign(text) {
            _ if text.contains(leeway_report::evaluation::MARKER) => {
                other("a report", "Drop the profile that came with it")
            }
            _ if text.contains("<annotations") => Self::SetLabels,
            Some(foreign) => foreign,
            _ if text.contains("<annotation") => Self::ImageLabels,
            _ if text.contains("<robot") => other("a robot", "Robots go on Plan"),
            _ => other("XML or a web page, and holds no labels", TAKES),
        }
    }

    fn of_list(text: &str) -> Self {
        let has = |key: &str| text.contains(key);
        let has_rows = ["\"score\"", "\"bbox", "\"image_id\"", "\"detections\""].into_iter().any(has);
        match Self::foreign(text) {
            Some(foreign) => foreign,
            // A batch with no rows, or one that is cut off before its first.
            None if has_rows || !has(":") && !has(",") => Self::JsonResults,
            None if has("\"parts\"") => other("a list of scenes", "Scenes go on Plan"),
            None => other("a list, but not of a detector's results", TAKES),
        }
    }

    fn of_object(text: &str) -> Self {
        let mentions = |key: &str| text.contains(key);
        // With one row a line, this is the first row.
        let first = serde_json::Deserializer::from_str(text).into_iter::<BTreeMap<String, &RawValue>>().next();
        let Some(Ok(fields)) = first else {
            return match () {
                () if mentions("\"leeway_profile\"") => Self::Profile,
                () if mentions("\"score\"") || mentions("\"detections\"") => Self::JsonResults,
                () if labelme::is_labelme(text) => Self::ImageLabels,
                () if mentions("\"images\"") || mentions("\"annotations\"") => Self::SetLabels,
                () => other("damaged or cut off", "Save it again"),
            };
        };
        let has = |key: &str| fields.get(key).is_some_and(|value| value.get() != "null");
        match fields.get("annotations") {
            _ if has("leeway_profile") && !has("results") => Self::ModelProfile,
            _ if has("leeway_profile") || has("profile") && has("report") => Self::Profile,
            Some(rows) if are_scored(rows) || !has("images") && rows.get() == "[]" => Self::JsonResults,
            Some(_) => Self::SetLabels,
            None if has("bbox") || has("score") || has("image_id") => Self::JsonResults,
            None if has("summary") => other("a report's figures", "Drop the profile that came with them"),
            None if has("images") && mentions("\"detection") => Self::JsonResults,
            None if has("images") => other("a list of images with no boxes", "Drop the file that has their labels"),
            None if labelme::is_labelme(text) => Self::ImageLabels,
            None if has("detections") => {
                other("one photo's boxes from Detect", "Its COCO download can be dropped here")
            }
            None if has("parts") => other("a scene", "Drop it on Plan"),
            None if has("plans") => other("a robot's plan", "Its scene goes on Plan"),
            None if has("joints") => other("a robot", "Drop it on Plan"),
            None => Self::foreign(text).unwrap_or_else(|| other("JSON, but not labels, results or a profile", TAKES)),
        }
    }
}

fn is_classes(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("classes.txt"))
}

fn are_scored(annotations: &RawValue) -> bool {
    #[derive(Deserialize)]
    struct Annotation {
        score: Option<Number>,
    }
    let rows: Vec<Annotation> = serde_json::from_str(annotations.get()).unwrap_or_default();
    let scores = || rows.iter().filter_map(|row| row.score);
    scores().count() as f64 >= MIN_SCORED * rows.len() as f64 && scores().any(|score| score.0 != 1.0)
}

/// For a text file that is neither.
pub fn not_rows() -> Kind {
    other("text, but not rows of labels or results", TAKES)
}
