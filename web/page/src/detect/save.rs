//! The Detect view's downloads.

use leeway_gate::detection::Detections;
use leeway_gate::export::{Categories, coco_results};
use leeway_report::site::Model;

use super::draw::Drawing;
use crate::{picture, source};

/// The least long side of a picture that is saved, and how many units of line it is across.
const SIDE: u32 = 1200;
const UNITS: f64 = 800.0;

/// Each button, with what it saves.
pub const BUTTONS: [(&str, Save); 3] = [("save-json", json), ("save-coco", coco), ("save-png", png)];

pub type Save = fn(&Drawing<'_>, &Model);

fn stem(found: &Detections) -> &str {
    let name = found.image.as_deref().unwrap_or("photo");
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn json(Drawing { found, .. }: &Drawing<'_>, _: &Model) {
    source::save_json(&format!("{}.json", stem(found)), &source::json(found));
}

fn coco(Drawing { found, .. }: &Drawing<'_>, model: &Model) {
    let rows = coco_results(found, stem(found), Categories { names: &model.classes, ids: &model.category_ids });
    source::save_json(&format!("{}.coco.json", stem(found)), &source::json(&rows));
}

fn png(drawing: &Drawing<'_>, _: &Model) {
    let side = drawing.picture.map_or(0, |it| it.width().max(it.height())).max(SIDE);
    let size = drawing.size() * side as f32 / drawing.size().max_element();
    let canvas = picture::blank(size.ceil().as_uvec2().into());
    Drawing { shown: drawing.shown.clone(), picked: None, ..*drawing }.paint(&canvas, f64::from(side) / UNITS);
    source::save_png(format!("{}.boxes.png", stem(drawing.found)), &canvas);
}
