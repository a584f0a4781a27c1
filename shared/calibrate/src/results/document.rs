//! The shapes of a results file: a list of rows, one row a line, an object that holds them, or MegaDetector's.

use leeway_core::json_scalar::id_in;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::megadetector::{ListedImage, Output};
use super::provenance::Provenance;
use crate::error::{JsonFault, ResultsError, without_position};
use crate::labels::coco;

/// No row is shorter than this. Refusing such a value at once keeps the list of rows smaller than the file.
const MIN_ROW_BYTES: usize = size_of::<&RawValue>();

/// Every placeholder row holds this.
const SHARD_KEY: &str = "\"shard\"";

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
    /// MegaDetector's images, whose detections are the `annotations`, in order. `None` for any other format.
    #[serde(skip)]
    pub listed: Option<Vec<ListedImage<'a>>>,
    /// Whether the file is an object with the rows within it, and not a bare list.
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
        if let Some(listed) = &mut document.listed {
            for (place, entry) in std::mem::take(&mut document.annotations).into_iter().enumerate() {
                listed.push(ListedImage::read(entry, &mut document.annotations).map_err(|why| {
                    ResultsError::NotMegaDetector { reason: format!("image {}: {}", place + 1, without_position(&why)) }
                })?);
            }
            return Ok(document);
        }
        if json.contains(SHARD_KEY) {
            document.annotations.retain(|row| placeholder(row).map(|own| document.placeholders.push(own)).is_none());
        }
        Ok(document)
    }

    /// MegaDetector's images are left as the `annotations`, with an empty `listed`.
    fn of_any_shape(json: &'a str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Shape {
            annotations: Option<IgnoredAny>,
            images: Option<IgnoredAny>,
            score: Option<IgnoredAny>,
            bbox: Option<IgnoredAny>,
        }
        let reader = || serde_json::Deserializer::from_str(json);
        if json.trim_start().starts_with('[') {
            let mut reader = reader();
            let annotations = rows(&mut reader)?;
            let is_image = |first: &&RawValue| id_in(first, "file").is_some() && id_in(first, "score").is_none();
            let listed = annotations.first().is_some_and(is_image).then(Vec::new);
            return reader.end().map(|()| Self { annotations, listed, ..Self::default() });
        }
        let mut reader_of_first = reader();
        let lines = reader().into_iter::<RawRow<'a>>();
        let first = match Shape::deserialize(&mut reader_of_first) {
            // Broken JSON shows no shape, and read as any one of them it could fail earlier, for a reason that misleads.
            Err(why) if !why.is_data() => return Err(why),
            first => first.ok(),
        };
        let first = first.filter(|first| first.annotations.is_none());
        let is_row = |first: &Shape| first.bbox.is_some() || first.score.is_some();
        if first.as_ref().is_some_and(|first| first.images.is_some() && !is_row(first)) {
            let output: Output<'a> = serde_json::from_str(json)?;
            let categories = output.categories();
            let listed = Some(Vec::new());
            return Ok(Self { annotations: output.images, categories, listed, is_object: true, ..Self::default() });
        }
        if first.is_some_and(|first| is_row(&first) || reader_of_first.end().is_err()) {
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
    let tagged: Tagged = serde_json::from_str(Some(row.get()).filter(|row| row.contains(SHARD_KEY))?).ok()?;
    Some(tagged.leeway).filter(Provenance::is_placeholder)
}
