//! Draws detections over the photo, and lists them.

use leeway_shared::detection::{Detection, Detections};
use web_sys::Element;

use crate::dom::{Page, add, percent, set};

/// Redraws both. Gives each detection's elements, for the view to listen on.
pub fn draw(page: &Page, found: &Detections) -> Vec<[Element; 2]> {
    let (boxes, rows) = (page.emptied("boxes"), page.emptied("rows"));
    let font = found.width.max(found.height * 4 / 3) as f32 / 48.0;
    set(&boxes, "viewBox", format!("0 0 {} {}", found.width, found.height));
    set(&boxes, "font-size", font);
    found.detections.iter().map(|detection| [mark(&boxes, detection, font), row(&rows, detection)]).collect()
}

/// Shows each detection's verdict, and which one is picked.
pub fn restyle(page: &Page, elements: &[[Element; 2]], keeps: &[Option<bool>], picked: Option<usize>) {
    for (index, ([mark, row], keep)) in elements.iter().zip(keeps).enumerate() {
        let (class, word) = match keep {
            Some(true) => ("kept", "✓ keep"),
            Some(false) => ("rejected", "✕ reject"),
            None => ("unjudged", "–"),
        };
        let class = if picked == Some(index) { format!("{class} picked") } else { class.into() };
        set(mark, "class", &class);
        set(row, "class", &class);
        row.first_child().iter().for_each(|cell| cell.set_text_content(Some(word)));
    }
    let kept = keeps.iter().filter(|&&keep| keep == Some(true)).count();
    let count = match keeps {
        [] => "Nothing was found".into(),
        [None, ..] => format!("{} boxes, with no gate", keeps.len()),
        _ => format!("{kept} of {} boxes kept", keeps.len()),
    };
    page.text("count", count);
}

fn mark(parent: &Element, Detection { label, bbox, interval, .. }: &Detection, font: f32) -> Element {
    let (group, [left, top, right, bottom]) = (add(parent, "g", &[], ""), bbox.0);
    if let Some([a, b, c, d]) = interval.map(|interval| interval.margin) {
        let ring = |left: f32, top: f32, right: f32, bottom: f32| {
            if left < right && top < bottom { format!("M{left} {top}H{right}V{bottom}H{left}Z") } else { String::new() }
        };
        add(
            &group,
            "path",
            &[(
                "d",
                &(ring(left - a, top - b, right + c, bottom + d) + &ring(left + a, top + b, right - c, bottom - d)),
            )],
            "",
        );
    }
    add(&group, "rect", &[("x", &left), ("y", &top), ("width", &bbox.width()), ("height", &bbox.height())], "");
    add(&group, "text", &[("x", &(left + 0.3 * font)), ("y", &(top + 1.1 * font))], label);
    group
}

fn row(parent: &Element, Detection { label, score, risk, interval, .. }: &Detection) -> Element {
    let row = add(parent, "tr", &[], "");
    add(&row, "td", &[], "");
    add(&add(&row, "td", &[], ""), "button", &[], label);
    let margin = interval.map(|interval| format!("±{:.0} px", (interval.margin.iter().sum::<f32>() / 4.0).ceil()));
    for text in [Some(format!("{score:.2}")), risk.map(|risk| percent(risk.into(), 1)), margin] {
        add(&row, "td", &[], text.as_deref().unwrap_or("–"));
    }
    row
}
