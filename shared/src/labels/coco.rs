//! COCO's JSON labels.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::{LabelError, LabelledImage, Labels, Object, Units};
use crate::bbox::BBox;

#[derive(Deserialize)]
#[serde(expecting = "COCO labels: an object with images, annotations and categories")]
struct File {
    images: Vec<Image>,
    annotations: Vec<Annotation>,
    categories: Vec<Category>,
}

#[derive(Deserialize)]
struct Image {
    id: Loose,
    file_name: String,
    width: Option<Loose>,
    height: Option<Loose>,
}

#[derive(Deserialize)]
struct Annotation {
    id: Option<Loose>,
    image_id: Loose,
    category_id: Loose,
    bbox: [Loose; 4],
    iscrowd: Option<Loose>,
    ignore: Option<Loose>,
}

#[derive(Deserialize)]
struct Category {
    id: Loose,
    name: String,
}

/// A scalar that tools write as `3`, `3.0` or `"3"`, or as `true` for 1.
#[derive(Deserialize)]
struct Loose(Value);

impl Loose {
    fn number(&self) -> Option<f64> {
        let number = self.0.as_f64().or_else(|| self.0.as_str()?.trim().parse().ok());
        number.or_else(|| self.0.as_bool().map(f64::from)).filter(|number| number.is_finite())
    }

    /// The same text for every spelling of one id. Whole numbers skip floats, which would merge long ids.
    fn key(&self) -> String {
        let text = self.0.as_str().map_or_else(|| self.0.to_string(), |text| text.trim().to_owned());
        text.strip_suffix(".0").unwrap_or(&text).parse::<i128>().map_or(text.clone(), |whole| whole.to_string())
    }
}

/// Reads a labels file.
pub fn parse(json: &str) -> Result<Labels, LabelError> {
    let file: File = serde_json::from_str(json).map_err(|why| {
        let hint = if json.contains("NaN") { " (NaN is not a coordinate)" } else { "" };
        LabelError(format!("not COCO labels: {why}{hint}"))
    })?;
    let classes = places(file.categories.iter().map(|category| &category.id), "categories")?;
    let image_places = places(file.images.iter().map(|image| &image.id), "images")?;
    let mut names = BTreeSet::new();
    if let Some(twice) = file.images.iter().find(|image| !names.insert(&image.file_name)) {
        return Err(LabelError(format!("two images have the file name {}", twice.file_name)));
    }
    let side = |side: &Option<Loose>| side.as_ref()?.number().map(|side| side.round() as u32).filter(|&side| side > 0);
    let mut images: Vec<LabelledImage> = (file.images.iter())
        .map(|image| LabelledImage {
            file: image.file_name.replace('\\', "/"),
            units: Units::Pixels(side(&image.width).zip(side(&image.height)).map(Into::into)),
            objects: Vec::new(),
        })
        .collect();
    for (place, annotation) in file.annotations.iter().enumerate() {
        let fault = |what: String| {
            let name = annotation.id.as_ref().map_or_else(|| format!("number {}", place + 1), Loose::key);
            LabelError(format!("annotation {name} {what}"))
        };
        let find = |places: &BTreeMap<String, usize>, id: &Loose, list: &str| {
            places.get(&id.key()).copied().ok_or_else(|| fault(format!("names id {}, which `{list}` lacks", id.key())))
        };
        let image = find(&image_places, &annotation.image_id, "images")?;
        let class = find(&classes, &annotation.category_id, "categories")?;
        let [Some(x), Some(y), Some(width), Some(height)] = annotation.bbox.each_ref().map(Loose::number) else {
            return Err(fault("has a bbox that is not four finite numbers".into()));
        };
        if width < 0.0 || height < 0.0 {
            return Err(fault("has a negative size; a bbox is [left, top, width, height]".into()));
        }
        let flags = [&annotation.iscrowd, &annotation.ignore];
        let ignore = flags.into_iter().flatten().any(|flag| flag.number().is_some_and(|flag| flag != 0.0));
        let bbox = BBox([x, y, x + width, y + height].map(|edge| edge as f32));
        images[image].objects.push(Object { class, bbox, ignore });
    }
    check_convention(&images)?;
    Ok(Labels { classes: file.categories.into_iter().map(|category| category.name).collect(), images })
}

fn places<'a>(ids: impl Iterator<Item = &'a Loose>, list: &str) -> Result<BTreeMap<String, usize>, LabelError> {
    let mut places = BTreeMap::new();
    for (place, id) in ids.enumerate() {
        if places.insert(id.key(), place).is_some() {
            return Err(LabelError(format!("two {list} have the id {}", id.key())));
        }
    }
    Ok(places)
}

/// Refuses boxes that are plainly in shares of the image, or corners.
fn check_convention(images: &[LabelledImage]) -> Result<(), LabelError> {
    let boxes: Vec<(BBox, Units)> =
        images.iter().flat_map(|image| image.objects.iter().map(|object| (object.bbox, image.units))).collect();
    let leaves_image = |&(BBox([_, _, right, bottom]), units): &(BBox, Units)| matches!(units, Units::Pixels(Some([width, height])) if right > 1.05 * width as f32 || bottom > 1.05 * height as f32);
    let reads_as_corners = |(bbox, _): &(BBox, Units)| bbox.width() >= bbox.0[0] && bbox.height() >= bbox.0[1];
    let cause = if !boxes.is_empty() && boxes.iter().all(|(bbox, _)| bbox.0.iter().all(|&edge| edge <= 2.0)) {
        "shares of the image, from 0 to 1"
    } else if boxes.iter().all(reads_as_corners) && (boxes.len() >= 50 || boxes.iter().any(leaves_image)) {
        "corners, [left, top, right, bottom]"
    } else {
        return Ok(());
    };
    Err(LabelError(format!("the boxes look like {cause}; COCO's bbox is [left, top, width, height] in pixels")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(images: &str, annotations: &str) -> Result<Labels, LabelError> {
        parse(&format!(
            r#"{{"images": [{images}], "annotations": [{annotations}], "categories": [{{"id": 0, "name": "cat"}}]}}"#
        ))
    }

    const IMAGE: &str = r#"{"id": 3, "file_name": "a.jpg", "width": 100, "height": 80}"#;

    #[test]
    fn ids_match_however_they_are_spelled() {
        let clean =
            file(IMAGE, r#"{"image_id": 3, "category_id": 0, "bbox": [50, 40, 10, 20], "iscrowd": 0}"#).unwrap();
        assert_eq!(clean.images[0].objects, [Object { class: 0, bbox: BBox([50.0, 40.0, 60.0, 60.0]), ignore: false }]);
        assert_eq!(file(IMAGE, r#"{"image_id": "3", "category_id": 0.0, "bbox": ["50", 40, 10.0, 20]}"#), Ok(clean));
    }

    #[test]
    fn crowds_and_ignore_flags_make_regions_to_ignore() {
        for flag in [r#""iscrowd": 1"#, r#""iscrowd": true"#, r#""ignore": 1"#] {
            let labels =
                file(IMAGE, &format!(r#"{{"image_id": 3, "category_id": 0, "bbox": [50, 40, 9, 9], {flag}}}"#));
            assert!(labels.unwrap().images[0].objects[0].ignore);
        }
    }

    #[test]
    fn nonsense_is_refused_with_its_cause() {
        let with =
            |bbox: &str| file(IMAGE, &format!(r#"{{"id": 7, "image_id": 3, "category_id": 0, "bbox": {bbox}}}"#));
        for (result, cause) in [
            (with("[0.1, 0.2, 0.3, 0.3]"), "from 0 to 1"),
            (with("[50, 40, 90, 70]"), "corners"),
            (with("[50, 40, -1, 7]"), "annotation 7 has a negative size"),
            (with("[50, 40, NaN, 7]"), "line 1"),
            (with("[50, 40, null, 7]"), "finite"),
            (file(&format!("{IMAGE}, {IMAGE}"), ""), "two images have the id 3"),
            (file(IMAGE, r#"{"image_id": 4, "category_id": 0, "bbox": [5, 5, 3, 3]}"#), "id 4"),
        ] {
            let message = result.unwrap_err().0;
            assert!(message.contains(cause), "{message}");
        }
    }
}
