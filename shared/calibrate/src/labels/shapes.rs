//! From the shapes that labelling tools draw to objects with upright boxes.

use std::collections::BTreeMap;

use leeway_core::bbox::BBox;

use super::{Named, Role};

/// One drawn shape.
pub(super) struct Shape {
    /// `None` for every class.
    pub label: Option<String>,
    /// Its bounding box.
    pub bbox: BBox,
    pub role: Role,
    /// Outlines of one label that share this number are pieces of one object, as of a car behind a post.
    pub piece_of: Option<i64>,
}

/// One image's objects, with each one's pieces joined.
pub(super) fn objects(shapes: Vec<Shape>) -> Vec<Named> {
    let mut objects: Vec<Named> = Vec::new();
    let mut places = BTreeMap::new();
    for Shape { label, bbox, role, piece_of } in shapes {
        let new = objects.len();
        let place = piece_of.map_or(new, |group| *places.entry(format!("{group} {label:?}")).or_insert(new));
        match objects.get_mut(place) {
            Some(whole) => whole.bbox = around([whole.bbox.0, bbox.0].as_flattened()).unwrap_or(bbox),
            None => objects.push(Named { name: label, bbox, role }),
        }
    }
    objects
}

/// The bounding box of points that are given as x, y, x, y and so on. `None` if there are none.
pub(crate) fn around(coordinates: &[f32]) -> Option<BBox> {
    let points = coordinates.as_chunks::<2>().0.iter().map(|&[x, y]| [x, y, x, y]);
    points.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]).map(BBox)
}
