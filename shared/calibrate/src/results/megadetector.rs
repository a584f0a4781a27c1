//! MegaDetector's output: a list of images, each with its own detections.

use std::collections::BTreeMap;

use leeway_core::json_scalar::{FourOrNone, Id, Number};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::fields::Fields;
use crate::labels::Units;
use crate::labels::coco::CocoCategory;

/// The whole file.
#[derive(Deserialize)]
pub(super) struct Output<'a> {
    #[serde(borrow)]
    pub images: Vec<&'a RawValue>,
    #[serde(default)]
    detection_categories: BTreeMap<String, Id>,
}

impl Output<'_> {
    pub fn categories(&self) -> Vec<CocoCategory> {
        let category = |(id, name): (&String, &Id)| CocoCategory { id: id.as_str().into(), name: name.to_string() };
        self.detection_categories.iter().map(category).collect()
    }
}

/// One image that the detector was given.
pub(super) struct ListedImage<'a> {
    pub raw: &'a RawValue,
    pub file: String,
    pub size: Option<[u32; 2]>,
    /// How many of the file's rows are its own. `None` if the detector couldn't read it.
    pub rows: Option<usize>,
}

impl<'a> ListedImage<'a> {
    /// Reads one entry, and appends its detections to `rows`.
    pub fn read(raw: &'a RawValue, rows: &mut Vec<&'a RawValue>) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Entry<'a> {
            file: String,
            width: Option<Number>,
            height: Option<Number>,
            #[serde(borrow)]
            detections: Option<Vec<&'a RawValue>>,
        }
        let Entry { file, width, height, detections } = serde_json::from_str(raw.get())?;
        rows.extend(detections.iter().flatten());
        let size = Units::stated([width, height].map(|side| Some(side?.0))).size();
        Ok(Self { raw, file, size, rows: detections.map(|own| own.len()) })
    }

    /// One of its detections, as a row.
    pub fn fields(&self, detection: &RawValue) -> serde_json::Result<Fields> {
        #[derive(Deserialize)]
        struct Detection {
            category: Id,
            bbox: [Number; 4],
            conf: Option<Number>,
            confidence: Option<Number>,
        }
        let Detection { category, bbox, conf, confidence } = serde_json::from_str(detection.get())?;
        let score = conf.or(confidence).ok_or_else(|| serde::de::Error::missing_field("conf"))?;
        let mut fields = Fields::new(self.file.clone(), category, score);
        if conf.is_some() {
            fields.bbox_relative = Some(bbox);
        } else {
            // Microsoft's `megadetector` command writes `confidence`, and corners in pixels.
            let [left, top, right, bottom] = bbox.map(|edge| edge.0);
            fields.bbox = Some(FourOrNone(Some([left, top, right - left, bottom - top].map(Number))));
        }
        Ok(fields)
    }
}
