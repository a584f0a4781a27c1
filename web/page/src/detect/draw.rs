//! Draws detections over their photo, on screen and for saving alike.

use glam::{UVec2, Vec2};
use leeway_core::bbox::BBox;
use leeway_gate::detection::{Detection, Detections};
use wasm_bindgen::UnwrapThrowExt;
use web_sys::{CanvasRenderingContext2d, CanvasWindingRule, HtmlCanvasElement};

use super::boxes::Verdict;
use super::explain::chance;
use crate::dom;

/// Each [`Verdict`]'s colour, and the lengths of its line's dashes and gaps.
const STYLES: [(&str, &[f64]); 3] = [("#2ee6c8", &[]), ("#ffa24d", &[7.0, 4.0]), ("#c3ccd2", &[2.0, 3.0])];
pub const INK: &str = "#10161a";
/// With more boxes than this, only the picked one has its band, and rejected ones have a cross for a name.
pub const CROWD: usize = 12;
/// A name's height, in units.
const TAG: f64 = 19.0;
/// The side of a rejected box's cross, in units.
const CROSS: f64 = 11.0;
const LONGEST_NAME: usize = 32;

pub struct Drawing<'a> {
    pub picture: Option<&'a HtmlCanvasElement>,
    pub found: &'a Detections,
    /// The places of the boxes to draw, by rising risk.
    pub shown: Vec<usize>,
    pub picked: Option<usize>,
}

/// A canvas, and where the photo lies on it.
struct Painter {
    pen: CanvasRenderingContext2d,
    size: Vec2,
    scale: f32,
    corner: Vec2,
    /// The canvas's pixels to a line's least width.
    unit: f64,
}

impl Drawing<'_> {
    pub fn size(&self) -> Vec2 {
        UVec2::new(self.found.width, self.found.height).as_vec2()
    }

    /// The smallest box at a pixel of the photo, which is the one that no other spot may reach.
    pub fn box_at(&self, pixel: Vec2) -> Option<usize> {
        let reach = 0.01 * self.size().max_element();
        let bbox = |index: &usize| self.found.detections[*index].bbox;
        let holds = |index: &usize| {
            let [left, top, right, bottom] = bbox(index).0;
            pixel.clamp(Vec2::new(left, top), Vec2::new(right.max(left), bottom.max(top))).distance(pixel) <= reach
        };
        self.shown.iter().copied().filter(holds).min_by(|a, b| bbox(a).area().total_cmp(&bbox(b).area()))
    }

    /// With the photo centred, and as large as fits above `footer` pixels.
    pub fn paint(&self, canvas: &HtmlCanvasElement, unit: f64, footer: u32) {
        let size = UVec2::new(canvas.width(), canvas.height() - footer).as_vec2();
        let scale = (size / self.size()).min_element();
        let painter =
            Painter { pen: dom::context(canvas), size, scale, corner: (size - self.size() * scale) / 2.0, unit };
        let pen = &painter.pen;
        let whole = BBox([0.0, 0.0, self.size().x, self.size().y]);
        let [x, y, width, height] = painter.place(whole);
        match self.picture {
            Some(picture) => drop(pen.draw_image_with_html_canvas_element_and_dw_and_dh(picture, x, y, width, height)),
            None => painter.fill_between(whole, None, "#39434a", 1.0),
        }
        let is_crowd = self.shown.len() > CROWD;
        let picked = self.picked.map(|index| &self.found.detections[index]);
        let others = self.shown.iter().filter(|&&it| Some(it) != self.picked).map(|&it| &self.found.detections[it]);
        if let Some(picked) = picked.filter(|_| is_crowd) {
            painter.fill_between(whole, Some(picked.bbox), INK, 0.25);
        }
        // The riskiest lie on top, where no crowd of kept boxes can hide them.
        for detection in others.clone() {
            if Verdict::of(detection) == Verdict::Kept && !is_crowd {
                painter.band(detection);
            }
            painter.outline(detection, if is_crowd { 1.5 } else { 2.0 }, false);
        }
        others.clone().filter(|it| is_crowd && Verdict::of(it) == Verdict::Rejected).for_each(|it| painter.cross(it));
        if let Some(picked) = picked {
            painter.band(picked);
            painter.outline(picked, 2.5, true);
        }
        let mut taken = Vec::new();
        picked.inspect(|picked| painter.tag(picked, true, &mut taken));
        // In a crowd each class is named once, by its surest box.
        let mut named: Vec<&str> = Vec::new();
        for detection in others.filter(|it| !is_crowd || Verdict::of(it) != Verdict::Rejected) {
            if !is_crowd || !named.contains(&detection.label.as_str()) {
                named.push(&detection.label);
                painter.tag(detection, false, &mut taken);
            }
        }
    }
}

fn color(detection: &Detection) -> &'static str {
    STYLES[Verdict::of(detection) as usize].0
}

/// Sets the pen to a verdict's line, whose `width` is in units.
pub fn set_line(pen: &CanvasRenderingContext2d, verdict: Verdict, width: f64, unit: f64) {
    let (color, dashes) = STYLES[verdict as usize];
    let dashes: js_sys::Array = dashes.iter().map(|length| wasm_bindgen::JsValue::from(length * unit)).collect();
    pen.set_line_dash(&dashes).unwrap_throw();
    pen.set_line_width(width * unit);
    pen.set_stroke_style_str(color);
}

impl Painter {
    /// A box's left, top, width and height on the canvas.
    fn place(&self, bbox: BBox) -> [f64; 4] {
        let corner = self.corner + Vec2::new(bbox.0[0], bbox.0[1]) * self.scale;
        [corner.x, corner.y, bbox.width() * self.scale, bbox.height() * self.scale].map(f64::from)
    }

    fn fill_between(&self, outer: BBox, inner: Option<BBox>, color: &str, alpha: f64) {
        self.pen.begin_path();
        for [x, y, width, height] in [outer].into_iter().chain(inner).map(|bbox| self.place(bbox)) {
            self.pen.rect(x, y, width.max(0.0), height.max(0.0));
        }
        self.pen.set_global_alpha(alpha);
        self.pen.set_fill_style_str(color);
        self.pen.fill_with_canvas_winding_rule(CanvasWindingRule::Evenodd);
        self.pen.set_global_alpha(1.0);
    }

    /// Where the true edges may be.
    fn band(&self, detection: &Detection) {
        let Some(interval) = detection.interval else { return };
        let grown = |by: f32| {
            BBox(std::array::from_fn(|edge| {
                detection.bbox.0[edge] + interval.margin[edge] * if edge < 2 { -by } else { by }
            }))
        };
        self.fill_between(grown(1.0), Some(grown(-1.0)), color(detection), 0.3);
    }

    /// An unbroken dark rim sets it off from any photo, and from the boxes under it.
    fn outline(&self, detection: &Detection, width: f64, is_picked: bool) {
        let [x, y, across, down] = self.place(detection.bbox);
        set_line(&self.pen, Verdict::Kept, width + if is_picked { 4.0 } else { 1.5 }, self.unit);
        self.pen.set_stroke_style_str(if is_picked { INK } else { "#0009" });
        self.pen.stroke_rect(x, y, across, down);
        set_line(&self.pen, Verdict::of(detection), width, self.unit);
        self.pen.stroke_rect(x, y, across, down);
    }

    /// Marks a rejected box's top right corner.
    fn cross(&self, detection: &Detection) {
        let [left, top, width, _] = self.place(detection.bbox);
        let side = CROSS * self.unit;
        let x = (left + width - side / 2.0).min(f64::from(self.size.x) - side);
        let y = (top - side / 2.0).max(0.0);
        self.pen.set_fill_style_str(color(detection));
        self.pen.fill_rect(x, y, side, side);
        set_line(&self.pen, Verdict::Kept, 1.5, self.unit);
        self.pen.set_stroke_style_str(INK);
        self.pen.begin_path();
        for (from, to) in [(0.25, 0.75), (0.75, 0.25)] {
            self.pen.move_to(x + from * side, y + 0.25 * side);
            self.pen.line_to(x + to * side, y + 0.75 * side);
        }
        self.pen.stroke();
    }

    /// Names a box at the first of its corners where no other name is.
    fn tag(&self, detection: &Detection, is_picked: bool, taken: &mut Vec<[f64; 3]>) {
        let risk = detection.risk.filter(|_| is_picked).map(|risk| format!(", risk {}", chance(risk.into())));
        let name = String::from_iter(detection.label.chars().take(LONGEST_NAME));
        let pen = &self.pen;
        let text = format!("{}{name}{}", Verdict::of(detection).sign(), risk.unwrap_or_default());
        pen.set_font(&format!("600 {}px system-ui, sans-serif", 13.0 * self.unit));
        let across = pen.measure_text(&text).unwrap_throw().width() + 10.0 * self.unit;
        let down = TAG * self.unit;
        let [left, top, width, height] = self.place(detection.bbox);
        let room = self.size.as_dvec2();
        let spots =
            [top - down, top, top + height - down, top + height].map(|y| [left, left + width - across].map(|x| [x, y]));
        let within = |&[x, y]: &[f64; 2]| [x.min(room.x - across).max(0.0), y.min(room.y - down).max(0.0)];
        let is_free = |[x, y]: &[f64; 2]| {
            taken.iter().all(|[left, top, wide]| x + across <= *left || left + wide <= *x || (y - top).abs() >= down)
        };
        let Some([x, y]) = spots.as_flattened().iter().map(within).find(is_free) else { return };
        taken.push([x, y, across]);
        let [ground, ink] = if is_picked { [color(detection), INK] } else { ["#10161ad0", color(detection)] };
        pen.set_fill_style_str(ground);
        pen.fill_rect(x, y, across, down);
        pen.set_fill_style_str(ink);
        pen.fill_text(&text, x + 5.0 * self.unit, y + 14.0 * self.unit).unwrap_throw();
    }
}
