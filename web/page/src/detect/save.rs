//! The Detect view's downloads.

use leeway_gate::detection::Detections;
use leeway_gate::export::{Categories, coco_results};
use leeway_report::site::Model;
use wasm_bindgen::UnwrapThrowExt;
use web_sys::CanvasRenderingContext2d;

use super::boxes::{Boxes, Verdict};
use super::draw::{self, Drawing};
use super::slider;
use crate::{dom, picture, source};

/// The least long side of a picture that is saved, and how many units of line it is across.
const SIDE: u32 = 1200;
const UNITS: f64 = 800.0;
/// The legend's least width, its lines' height, and its margin, in units.
const LEGEND_WIDTH: f64 = 620.0;
const LINE: f64 = 24.0;
const MARGIN: f64 = 12.0;

/// Each button, with what it saves.
pub const BUTTONS: [(&str, Save); 3] = [("save-json", json), ("save-coco", coco), ("save-png", png)];

pub type Save = fn(&Drawing<'_>, &Boxes, &Model);

fn stem(found: &Detections) -> &str {
    let name = found.image.as_deref().unwrap_or("photo");
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

fn json(Drawing { found, .. }: &Drawing<'_>, _: &Boxes, _: &Model) {
    source::save_json(&format!("{}.json", stem(found)), &source::json(found));
}

fn coco(Drawing { found, .. }: &Drawing<'_>, _: &Boxes, model: &Model) {
    let rows = coco_results(found, stem(found), Categories { names: &model.classes, ids: &model.category_ids });
    source::save_json(&format!("{}.coco.json", stem(found)), &source::json(&rows));
}

/// The boxes on screen, over a legend that says what they mean and by which budget.
fn png(drawing: &Drawing<'_>, boxes: &Boxes, _: &Model) {
    let side = drawing.picture.map_or(0, |it| it.width().max(it.height())).max(SIDE);
    let unit = f64::from(side) / UNITS;
    let size = (drawing.size() * side as f32 / drawing.size().max_element()).ceil().as_dvec2();
    let footer = ((2.0 * LINE + MARGIN) * unit).ceil();
    let [width, height] = [size.x.max(LEGEND_WIDTH * unit), size.y + footer];
    let canvas = picture::blank([width as u32, height as u32]);
    let pen = dom::context(&canvas);
    pen.set_fill_style_str(draw::INK);
    pen.fill_rect(0.0, 0.0, width, height);
    Drawing { shown: drawing.shown.clone(), picked: None, ..*drawing }.paint(&canvas, unit, footer as u32);
    // Boxes may reach out of the photo.
    pen.set_fill_style_str(draw::INK);
    pen.fill_rect(0.0, size.y, width, footer);
    legend(&pen, boxes, drawing.shown.len(), size.y, unit);
    source::save_png(format!("{}.boxes.png", stem(drawing.found)), &canvas);
}

/// Two lines from `top` down. `drawn` counts the boxes that the picture has.
fn legend(pen: &CanvasRenderingContext2d, boxes: &Boxes, drawn: usize, top: f64, unit: f64) {
    pen.set_font(&format!("{}px system-ui, sans-serif", 14.0 * unit));
    pen.set_fill_style_str("#fff");
    let write = |text: &str, x: f64, line: f64| {
        pen.fill_text(text, x, top + line * LINE * unit).unwrap_throw();
        x + pen.measure_text(text).unwrap_throw().width() + 1.5 * MARGIN * unit
    };
    let mut x = MARGIN * unit;
    for verdict in Verdict::ALL.into_iter().filter(|&it| it != Verdict::Unjudged || boxes.count(it) > 0) {
        draw::set_line(pen, verdict, 2.0, unit);
        pen.stroke_rect(x, top + (LINE - MARGIN) * unit, LINE * unit, MARGIN * unit);
        x = write(&format!("{} {}", boxes.count(verdict), verdict.word()), x + (LINE + MARGIN / 2.0) * unit, 1.0);
    }
    let has_bands = drawn <= draw::CROWD && boxes.count(Verdict::Kept) > 0;
    let note = if has_bands { "Shaded: where an edge may be" } else { "" };
    let all = boxes.found.detections.len();
    write(&if drawn < all { format!("{drawn} of {all} drawn. {note}") } else { note.into() }, x, 1.0);
    let budget = match (boxes.budget, &boxes.refusal) {
        (Some(budget), None) => format!("Budget: {}.", slider::words(budget)),
        (Some(budget), Some(_)) => format!("A budget that can't be promised: {}.", slider::words(budget)),
        (None, _) => "The model has no profile, so there is no budget.".into(),
    };
    write(&budget, MARGIN * unit, 2.0);
}
