//! COCO's JSON labels.

use std::collections::BTreeMap;

use leeway_core::bbox::BBox;
use leeway_core::json_scalar::{FourOrNone, Id, Number, id_in};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{GroupBy, LabelError, LabelledImage, Labels, MAX_IN_AN_IMAGE, Object, Role, Units, are_shares};
use crate::error::{AnnotationRef, BoxFormat, JsonFault};
use crate::notes::InputNote;

/// A region that holds any image.
const EVERYWHERE: BBox = BBox([-1e6, -1e6, 1e6, 1e6]);

#[derive(Deserialize)]
#[serde(expecting = "an object with images, annotations and categories")]
struct CocoFile {
    images: Vec<CocoImage>,
    annotations: Vec<CocoAnnotation>,
    categories: Vec<CocoCategory>,
}

#[derive(Deserialize)]
pub(crate) struct CocoImage {
    pub id: Id,
    pub file_name: Option<String>,
    width: Option<Number>,
    height: Option<Number>,
}

impl CocoImage {
    pub fn units(&self) -> Units {
        Units::stated([self.width, self.height].map(|side| Some(side?.0)))
    }
}

#[derive(Deserialize)]
struct CocoAnnotation {
    id: Option<Id>,
    image_id: Id,
    category_id: Id,
    bbox: Option<FourOrNone>,
    iscrowd: Option<Number>,
    ignore: Option<Number>,
}

#[derive(Deserialize)]
pub(crate) struct CocoCategory {
    pub id: Id,
    pub name: String,
}

/// COCO's `[left, top, width, height]`, whose size may be negative. `None` unless the edges are finite.
pub(crate) fn bbox(numbers: [Number; 4]) -> Option<BBox> {
    let [x, y, width, height] = numbers.map(|number| number.0);
    let edges = [x, y, x + width, y + height].map(|edge| edge as f32);
    edges.iter().all(|edge| edge.abs() < 1e9).then_some(BBox(edges))
}

/// Whether a box could be `[left, top, right, bottom]` that was read as COCO's.
pub(crate) fn reads_as_corners(bbox: BBox) -> bool {
    bbox.width() >= bbox.0[0] && bbox.height() >= bbox.0[1]
}

/// Reads a labels file. The classes are in the order of their ids.
#[cfg_attr(target_family = "wasm", inline)]
pub fn parse(json: &str, group_by: &GroupBy) -> Result<Labels, LabelError> {
    if json.trim_start().starts_with('[') {
        return Err(LabelError::LabelsAreAList);
    }
    let mut file: CocoFile =
        serde_json::from_str(json).map_err(|why| LabelError::NotCocoLabels { fault: JsonFault::new(json, &why) })?;
    drop_empty_marks(&mut file);
    file.categories.sort_by(|a, b| a.id.cmp(&b.id));
    let classes = places(file.categories.iter().map(|category| &category.id), "categories")?;
    let image_places = places(file.images.iter().map(|image| &image.id), "images")?;
    let mut groups = group_by.field().map(|field| values_of(json, field)).unwrap_or_default();
    if groups.is_empty() && *group_by == GroupBy::Video {
        // COCO Camera Traps marks the pictures of one burst so.
        groups = values_of(json, "seq_id");
    }
    let mut groups = groups.into_iter();
    let mut images: Vec<LabelledImage> = (file.images.iter())
        .map(|image| LabelledImage {
            id: Some(image.id.clone()),
            file: image.file_name.as_deref().unwrap_or_default().replace('\\', "/"),
            group: groups.next().flatten().into(),
            units: image.units(),
            objects: Vec::new(),
        })
        .collect();
    let mut boxless = Vec::new();
    for (place, annotation) in file.annotations.iter().enumerate() {
        let name = || annotation.id.clone().map_or(AnnotationRef::Position(place + 1), AnnotationRef::Id);
        let find = |places: &BTreeMap<&Id, usize>, id: &Id, key| {
            places.get(id).copied().ok_or_else(|| LabelError::UnknownId { annotation: name(), key, id: id.clone() })
        };
        let image = find(&image_places, &annotation.image_id, "images")?;
        let class = find(&classes, &annotation.category_id, "categories")?;
        let ignore = [annotation.iscrowd, annotation.ignore].into_iter().flatten().any(|flag| flag.0.abs() > 0.0);
        let role = if ignore { Role::Crowd } else { Role::Truth };
        let read = |numbers| bbox(numbers).ok_or_else(|| LabelError::BoxNotFinite { annotation: name() });
        let bbox = annotation.bbox.as_ref().and_then(|four| four.0).map(read).transpose()?;
        // Some tools write [-1, -1, -1, -1] for no box.
        match bbox.filter(|bbox| bbox.0.iter().any(|&edge| edge >= 0.0)) {
            Some(bbox) => images[image].objects.push(Object { class, bbox, role }),
            None => boxless.push((image, class)),
        }
    }
    if !boxless.is_empty() && boxless.len() == file.annotations.len() {
        return Err(LabelError::NoBoxes);
    }
    let (class_ids, classes) = file.categories.into_iter().map(|category| (category.id, category.name)).unzip();
    let mut labels = Labels { classes, class_ids, images, notes: Vec::new() }.turned_over()?;
    labels.check_file_names()?;
    check_convention(&labels.images)?;
    set_aside(&boxless, &mut labels);
    group_by.apply(&mut labels)?;
    Ok(labels)
}

/// COCO Camera Traps marks an image with no object by an annotation of the category `empty`. That is no class, unless
/// it has boxes.
fn drop_empty_marks(file: &mut CocoFile) {
    let is_boxless = |annotation: &CocoAnnotation| annotation.bbox.as_ref().is_none_or(|four| four.0.is_none());
    let is_mark = |category: &CocoCategory| {
        let own = || file.annotations.iter().filter(|annotation| annotation.category_id == category.id);
        category.name.eq_ignore_ascii_case("empty") && own().next().is_some() && own().all(is_boxless)
    };
    if let Some(place) = file.categories.iter().position(is_mark) {
        let mark = file.categories.remove(place);
        file.annotations.retain(|annotation| annotation.category_id != mark.id);
    }
}

/// Each image's value of one field. It takes a second pass, so that the first needn't hold the fields that it doesn't know.
fn values_of(json: &str, field: &str) -> Vec<Option<String>> {
    #[derive(Deserialize)]
    struct Images<'a> {
        #[serde(borrow)]
        images: Vec<&'a RawValue>,
    }
    // A name beyond ASCII may be spelled with escapes.
    let may_occur = !field.is_ascii() || json.contains(field);
    let images = may_occur.then(|| serde_json::from_str::<Images<'_>>(json).ok()).flatten();
    images.iter().flat_map(|file| &file.images).map(|image| Some(id_in(image, field)?.to_string())).collect()
}

/// Counts the annotations with no box, each given by its image and class. Such an object may be anywhere, so if its image
/// has no box of its class, the whole image becomes a region to ignore for that class.
fn set_aside(boxless: &[(usize, usize)], labels: &mut Labels) {
    let mut unplaced = 0;
    for &(image, class) in boxless {
        let objects = &mut labels.images[image].objects;
        if objects.len() <= MAX_IN_AN_IMAGE && objects.iter().all(|object| object.class != class) {
            objects.push(Object { class, bbox: EVERYWHERE, role: Role::Crowd });
            unplaced += 1;
        }
    }
    labels.notes.extend((!boxless.is_empty()).then_some(InputNote::AnnotationsWithoutBox { count: boxless.len() }));
    labels.notes.extend((unplaced > 0).then_some(InputNote::ClassesIgnoredInImages { count: unplaced }));
}

fn places<'a>(ids: impl Iterator<Item = &'a Id>, key: &'static str) -> Result<BTreeMap<&'a Id, usize>, LabelError> {
    let mut places = BTreeMap::new();
    for (place, id) in ids.enumerate() {
        if places.insert(id, place).is_some() {
            return Err(LabelError::DuplicateId { key, id: id.clone() });
        }
    }
    Ok(places)
}

/// Refuses boxes that are plainly in shares of the image, or corners.
fn check_convention(images: &[LabelledImage]) -> Result<(), LabelError> {
    let boxes: Vec<(BBox, Units)> =
        images.iter().flat_map(|image| image.objects.iter().map(|object| (object.bbox, image.units))).collect();
    let leaves_image = |&(BBox([_, _, right, bottom]), units): &(BBox, Units)| match units {
        Units::Pixels(Some([width, height])) => right > 1.05 * width as f32 || bottom > 1.05 * height as f32,
        _ => false,
    };
    let found = if are_shares(boxes.iter().map(|pair| pair.0)) {
        BoxFormat::Normalised
    } else if boxes.iter().all(|pair| reads_as_corners(pair.0))
        && (boxes.iter().any(leaves_image) || boxes.iter().filter(|pair| pair.1 == Units::Pixels(None)).count() >= 50)
    {
        BoxFormat::Corners
    } else {
        return Ok(());
    };
    Err(LabelError::LabelsBoxFormat { found })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(images: &str, annotations: &str) -> Result<Labels, LabelError> {
        parse(
            &format!(
                r#"{{"images": [{images}], "annotations": [{annotations}], "categories": [{{"id": 0, "name": "cat"}}]}}"#
            ),
            &GroupBy::default(),
        )
    }

    const IMAGE: &str = r#"{"id": 3, "file_name": "a.jpg", "width": 100, "height": 80}"#;

    #[test]
    fn ids_match_however_they_are_spelled() {
        let clean =
            file(IMAGE, r#"{"image_id": 3, "category_id": 0, "bbox": [50, 40, 10, 20], "iscrowd": 0}"#).unwrap();
        assert_eq!(
            clean.images[0].objects,
            [Object { class: 0, bbox: BBox([50.0, 40.0, 60.0, 60.0]), role: Role::Truth }]
        );
        assert_eq!(file(IMAGE, r#"{"image_id": "3", "category_id": 0.0, "bbox": ["50", 40, 10.0, 20]}"#), Ok(clean));
    }

    #[test]
    fn crowds_and_ignore_flags_make_regions_to_ignore() {
        for flag in [r#""iscrowd": 1"#, r#""iscrowd": true"#, r#""ignore": 1"#] {
            let labels =
                file(IMAGE, &format!(r#"{{"image_id": 3, "category_id": 0, "bbox": [50, 40, 9, 9], {flag}}}"#));
            assert_eq!(labels.unwrap().images[0].objects[0].role, Role::Crowd);
        }
    }

    #[test]
    fn nonsense_is_refused_with_its_cause() {
        let with =
            |bbox: &str| file(IMAGE, &format!(r#"{{"id": 7, "image_id": 3, "category_id": 0, "bbox": {bbox}}}"#));
        for (result, cause) in [
            (with("[0.1, 0.2, 0.3, 0.3]"), "from 0 to 1"),
            (with("[50, 40, 90, 70]"), "corners"),
            (with("[50, 40, 7]"), "four numbers"),
            (with("[]"), "no annotation has a bbox"),
            (with("[50, 40, NaN, 7]"), "NaN is not a number"),
            (with("[50, 40, null, 7]"), "finite"),
            (file(&format!("{IMAGE}, {IMAGE}"), ""), "two images have the id 3"),
            (file(IMAGE, r#"{"image_id": 4, "category_id": 0, "bbox": [5, 5, 3, 3]}"#), "id 4"),
        ] {
            let message = result.unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
