//! Writes the shards of a run as the one file that the run could have written.

use std::borrow::Cow;

use leeway_core::json_scalar::id_in;
use leeway_core::runner::Quietly;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::document::Document;
use super::file::Results;
use crate::error::LabelError;

/// What an object has beside its rows that gives them their meaning.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Lists<'a> {
    #[serde(borrow)]
    images: Vec<&'a RawValue>,
    #[serde(borrow)]
    categories: Vec<&'a RawValue>,
    #[serde(borrow)]
    detection_categories: Option<&'a RawValue>,
}

/// The text of one file with the rows of all, which [`Results::of_shards`] must accept. Each row stays as it was written.
/// Objects give an object with all of their images and categories, and without their other fields.
#[cfg_attr(target_family = "wasm", inline)]
pub fn joined<'a>(shards: &[(&str, &'a str)]) -> Result<Cow<'a, str>, LabelError> {
    if let [(_, only)] = shards {
        return Ok(Cow::Borrowed(only));
    }
    Results::of_shards(shards, &Quietly)?;
    let mut entries = Vec::new();
    let mut all = Lists::default();
    let mut is_megadetector = false;
    for (_, json) in shards {
        let Document { annotations, listed, is_object, .. } = Document::parse(json)?;
        let own: Lists<'_> = if is_object { serde_json::from_str(json).unwrap_or_default() } else { Lists::default() };
        is_megadetector = listed.is_some();
        entries.extend(listed.map_or(annotations, |images| images.iter().map(|image| image.raw).collect()));
        all.images.extend(own.images);
        all.categories.extend(own.categories);
        all.detection_categories = all.detection_categories.or(own.detection_categories);
    }
    let entries = list(&entries);
    Ok(Cow::Owned(match all.detection_categories {
        Some(names) => format!(r#"{{"detection_categories":{names},"images":{entries}}}"#),
        None if is_megadetector || all.images.is_empty() && all.categories.is_empty() => entries,
        None => {
            let [images, categories] = [all.images, all.categories].map(|entries| list(&once_each(entries)));
            format!(r#"{{"images":{images},"categories":{categories},"annotations":{entries}}}"#)
        }
    }))
}

/// The first entry with each id.
fn once_each(mut entries: Vec<&RawValue>) -> Vec<&RawValue> {
    let mut seen = std::collections::BTreeSet::new();
    entries.retain(|entry| id_in(entry, "id").is_none_or(|id| seen.insert(id)));
    entries
}

fn list(entries: &[&RawValue]) -> String {
    format!("[{}]", Vec::from_iter(entries.iter().map(|entry| entry.get())).join(","))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn of(shards: [Value; 2]) -> Result<Value, LabelError> {
        let [first, second] = shards.map(|shard| shard.to_string());
        Ok(serde_json::from_str(&joined(&[("a", &first), ("b", &second)])?).unwrap())
    }

    fn row(image: u32) -> Value {
        json!({"image_id": image, "category_id": 1, "bbox": [10, 10, 5, 5], "score": 0.5, "own": "kept"})
    }

    #[test]
    fn each_shape_keeps_its_rows_and_what_names_them() {
        assert_eq!(of([json!([row(1)]), row(2)]), Ok(json!([row(1), row(2)])));
        let object = |images: &[u32]| {
            let listed = Vec::from_iter(images.iter().map(|id| json!({"id": id, "file_name": format!("{id}.jpg")})));
            let rows = Vec::from_iter(images.iter().map(|&id| row(id)));
            json!({"images": listed, "categories": [{"id": 1, "name": "cat"}], "annotations": rows})
        };
        assert_eq!(of([object(&[1]), object(&[2, 3])]), Ok(object(&[1, 2, 3])));
        let trap = |files: &[&str]| {
            let detections = json!([{"category": "1", "conf": 0.5, "bbox": [0.1, 0.1, 0.2, 0.2]}]);
            let images = Vec::from_iter(files.iter().map(|file| json!({"file": file, "detections": detections})));
            json!({"detection_categories": {"1": "animal"}, "images": images})
        };
        assert_eq!(of([trap(&["a.jpg"]), trap(&["b.jpg"])]), Ok(trap(&["a.jpg", "b.jpg"])));
    }

    #[test]
    fn an_image_in_two_shards_is_refused() {
        assert!(of([json!([row(1)]), json!([row(1)])]).unwrap_err().to_string().contains("both a and b"));
    }
}
