//! The shapes of a results file: a list of rows, one row a line, or an object that holds them.

use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::provenance::Provenance;
use crate::error::{JsonFault, ResultsError};
use crate::labels::coco;

/// No row is shorter than this. Refusing such a value at once keeps the list of rows smaller than the file.
const MIN_ROW_BYTES: usize = size_of::<&RawValue>();

/// A results file whose rows are still text.
#[derive(Default, Deserialize)]
#[serde(expecting = "a list of rows with image_id, category_id, bbox and score")]
pub(super) struct Document<'a> {
    #[serde(borrow, deserialize_with = "rows")]
    pub annotations: Vec<&'a RawValue>,
    #[serde(default)]
    pub images: Vec<coco::CocoImage>,
    #[serde(default)]
    pub categories: Vec<coco::CocoCategory>,
    /// The provenance of each placeholder row, which stands for a shard with no boxes and isn't among the `annotations`.
    #[serde(skip)]
    pub placeholders: Vec<Provenance>,
    /// Whether the file is an object with the rows as its `annotations`, and not bare rows.
    #[serde(skip)]
    pub is_object: bool,
}

struct RawRow<'a>(&'a RawValue);

impl<'de> Deserialize<'de> for RawRow<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?;
        (raw.get().len() >= MIN_ROW_BYTES).then_some(Self(raw)).ok_or_else(|| Error::custom(format!("{raw} is no row")))
    }
}

fn rows<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<&'de RawValue>, D::Error> {
    Ok(Vec::<RawRow<'de>>::deserialize(deserializer)?.into_iter().map(|row| row.0).collect())
}

impl<'a> Document<'a> {
    #[cfg_attr(target_family = "wasm", inline)]
    pub fn parse(json: &'a str) -> Result<Self, ResultsError> {
        let mut document = Self::of_any_shape(json)
            .map_err(|why| ResultsError::NotCocoResults { fault: JsonFault::new(json, &why) })?;
        document.annotations.retain(|row| placeholder(row).map(|own| document.placeholders.push(own)).is_none());
        Ok(document)
    }

    fn of_any_shape(json: &'a str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Shape {
            annotations: Option<IgnoredAny>,
            bbox: Option<IgnoredAny>,
        }
        let reader = || serde_json::Deserializer::from_str(json);
        if json.trim_start().starts_with('[') {
            let mut reader = reader();
            let annotations = rows(&mut reader)?;
            return reader.end().map(|()| Self { annotations, ..Self::default() });
        }
        let mut reader_of_first = reader();
        let lines = reader().into_iter::<RawRow<'a>>();
        let first = Shape::deserialize(&mut reader_of_first);
        if first
            .is_ok_and(|first| first.annotations.is_none() && (first.bbox.is_some() || reader_of_first.end().is_err()))
        {
            let annotations = lines.map(|row| Ok(row?.0)).collect::<serde_json::Result<_>>()?;
            return Ok(Self { annotations, ..Self::default() });
        }
        serde_json::from_str(json).map(|document| Self { is_object: true, ..document })
    }
}

fn placeholder(row: &RawValue) -> Option<Provenance> {
    #[derive(Deserialize)]
    struct Tagged {
        leeway: Provenance,
    }
    let tagged: Tagged = serde_json::from_str(Some(row.get()).filter(|row| row.contains("\"shard\""))?).ok()?;
    Some(tagged.leeway).filter(Provenance::is_placeholder)
}
