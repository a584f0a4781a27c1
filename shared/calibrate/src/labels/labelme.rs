//! LabelMe's JSON labels, which AnyLabeling also writes: one file an image.

use leeway_core::bbox::BBox;
use leeway_core::json_scalar::Number;
use serde::Deserialize;

use super::shapes::{self, Shape};
use super::{LabelError, Named, Role, Units};
use crate::error::JsonFault;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with shapes")]
struct File {
    shapes: Vec<Drawn>,
    image_width: Option<Number>,
    image_height: Option<Number>,
}

#[derive(Deserialize)]
struct Drawn {
    label: String,
    points: Vec<[f32; 2]>,
    /// The oldest files have only polygons, and don't say so.
    shape_type: Option<String>,
    group_id: Option<i64>,
    difficult: Option<bool>,
}

/// One image's annotation.
#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    /// Pixels, with the image's size if it is stated.
    pub units: Units,
    /// `__ignore__` marks a region to ignore for every class, as in LabelMe's own converters.
    pub objects: Vec<Named>,
    /// How many shapes are points or lines, which have no box.
    pub without_box: usize,
}

/// Whether a JSON file seems to be LabelMe's.
pub fn is_labelme(json: &str) -> bool {
    json.contains("\"shapes\"") && ["\"imagePath\"", "\"shape_type\""].iter().any(|key| json.contains(key))
}

/// Reads one file. A polygon, a circle, a mask or a turned rectangle gives its bounding box.
pub fn parse(json: &str) -> Result<Annotation, LabelError> {
    let file: File =
        serde_json::from_str(json).map_err(|why| LabelError::NotLabelMe { fault: JsonFault::new(json, &why) })?;
    let drawn = file.shapes.iter().filter(|drawn| drawn.label != "_background_");
    let boxed: Vec<Shape> = drawn.clone().filter_map(Drawn::shape).collect();
    Ok(Annotation {
        units: Units::stated([file.image_width, file.image_height].map(|side| Some(side?.0))),
        without_box: drawn.count() - boxed.len(),
        objects: shapes::objects(boxed),
    })
}

impl Drawn {
    fn shape(&self) -> Option<Shape> {
        let kind = self.shape_type.as_deref().unwrap_or("polygon");
        let bbox = match (kind, &self.points[..]) {
            ("point" | "points" | "line" | "linestrip", _) => return None,
            ("circle", &[center, rim]) => {
                BBox::from_center(center, [2.0 * (rim[0] - center[0]).hypot(rim[1] - center[1]); 2])
            }
            _ => shapes::around(self.points.as_flattened())?,
        };
        let label = Some(self.label.clone()).filter(|label| label != "__ignore__");
        let role = match (&label, self.difficult) {
            (None, _) => Role::Crowd,
            (_, Some(true)) => Role::Difficult,
            _ => Role::Truth,
        };
        Some(Shape { label, bbox, role, piece_of: self.group_id.filter(|_| matches!(kind, "polygon" | "mask")) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shape_gives_its_bounding_box_and_grouped_pieces_give_one() {
        let json = r#"{"imageWidth": 64, "imageHeight": 48, "shapes": [
            {"label": "a", "shape_type": "rectangle", "points": [[30, 40], [10, 20]], "group_id": 1},
            {"label": "a", "shape_type": "rectangle", "points": [[10, 20], [30, 20], [30, 40], [10, 40]], "group_id": 1},
            {"label": "b", "shape_type": "circle", "points": [[20, 30], [26, 38]], "group_id": null},
            {"label": "c", "points": [[10, 20], [15, 20], [12, 25]], "group_id": 1},
            {"label": "c", "shape_type": "mask", "points": [[25, 30], [30, 40]], "group_id": 1},
            {"label": "nose", "shape_type": "point", "points": [[1, 1]]},
            {"label": "__ignore__", "shape_type": "polygon", "points": [[10, 20], [30, 40], [30, 20]]}]}"#;
        let read = parse(json).unwrap();
        assert_eq!((read.units, read.without_box), (Units::Pixels(Some([64, 48])), 1));
        assert!(read.objects.iter().all(|object| object.bbox == BBox([10.0, 20.0, 30.0, 40.0])), "{read:?}");
        let names: Vec<_> = read.objects.iter().map(|object| object.name.as_deref()).collect();
        assert_eq!(names, [Some("a"), Some("a"), Some("b"), Some("c"), None]);
        assert_eq!(read.objects[4].role, Role::Crowd);
    }
}
