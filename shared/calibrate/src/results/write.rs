//! Writes judged rows back in the shape of the file that they came from.

use std::io;
use std::io::Write;

use leeway_gate::boxes::JudgedBox;
use leeway_gate::detection::Interval;
use leeway_gate::profile::INTERVAL_LEVEL;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::document::Document;
use super::megadetector::ListedImage;

/// A row, and what was said of it.
pub(super) struct Judged<'a> {
    pub raw: &'a RawValue,
    /// `None` for a class that the profile's labels lack.
    pub answer: Option<JudgedBox>,
}

impl Judged<'_> {
    pub fn keep(&self) -> Option<bool> {
        self.answer.map(|answer| answer.keep)
    }
}

/// What stands around a file's rows.
pub(super) struct Frame<'a> {
    /// The whole file, if it is an object.
    object: Option<&'a str>,
    /// MegaDetector's images, among which the rows are shared out.
    listed: Option<Vec<ListedImage<'a>>>,
}

impl<'a> Frame<'a> {
    pub fn of(json: &'a str, document: Document<'a>) -> Self {
        Self { object: document.is_object.then_some(json), listed: document.listed }
    }

    pub fn write(
        &self,
        out: &mut dyn Write,
        mut rows: &[Judged<'_>],
        is_written: &dyn Fn(&Judged<'_>) -> bool,
    ) -> io::Result<()> {
        let write_rows = |out: &mut dyn Write, rows: &[Judged<'_>]| {
            out.write_all(b"[")?;
            for (place, row) in rows.iter().filter(|row| is_written(row)).enumerate() {
                out.write_all(if place == 0 { b"\n" } else { b",\n" })?;
                serde_json::to_writer(&mut *out, row)?;
            }
            out.write_all(b"\n]")
        };
        if let Some(object) = self.object {
            open(out, object, if self.listed.is_some() { "images" } else { "annotations" })?;
        }
        if let Some(images) = &self.listed {
            out.write_all(b"[")?;
            for (place, image) in images.iter().enumerate() {
                out.write_all(if place == 0 { b"\n" } else { b",\n" })?;
                match image.rows.and_then(|count| rows.split_off(..count)) {
                    Some(own) => {
                        open(out, image.raw.get(), "detections")?;
                        write_rows(out, own)?;
                        out.write_all(b"}")?;
                    }
                    None => out.write_all(image.raw.get().as_bytes())?,
                }
            }
            out.write_all(b"\n]")?;
        } else {
            write_rows(out, rows)?;
        }
        out.write_all(if self.object.is_some() { b"}\n" } else { b"\n" })
    }
}

/// Writes an object's other fields, and then the name of `last`, whose value is to follow.
fn open(out: &mut dyn Write, object: &str, last: &str) -> io::Result<()> {
    out.write_all(b"{")?;
    for (name, value) in serde_json::Deserializer::from_str(object).deserialize_map(InOrder)? {
        if name != last {
            write!(out, "{}:{value},", serde_json::Value::from(name))?;
        }
    }
    write!(out, "\"{last}\":")
}

/// The row's own fields stay as they were spelled, and Leeway's follow. A field of the user's that has the name of one
/// of Leeway's moves to `detector_NAME`.
impl Serialize for Judged<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        const OWN: [&str; 4] = ["risk", "keep", "sigma", "interval"];
        let fields = self.raw.deserialize_map(InOrder).map_err(serde::ser::Error::custom)?;
        let was_judged = OWN.iter().all(|own| fields.iter().any(|(name, _)| name == own));
        let mut map = serializer.serialize_map(None)?;
        for (name, value) in &fields {
            if !OWN.contains(&name.as_str()) {
                map.serialize_entry(name, value)?;
            } else if !was_judged {
                map.serialize_entry(&format!("detector_{name}"), value)?;
            }
        }
        map.serialize_entry("risk", &self.answer.map(|own| own.risk))?;
        map.serialize_entry("keep", &self.keep())?;
        map.serialize_entry("sigma", &self.answer.map(|own| own.sigma_px))?;
        let interval = self.answer.map(|own| Interval { level: INTERVAL_LEVEL, margin: own.margin_px });
        map.serialize_entry("interval", &interval)?;
        map.end()
    }
}

struct InOrder;

impl<'de> Visitor<'de> for InOrder {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
