//! The fronts' outlines and grips, as SVG over the picture.

use leeway_stage::{FrontMark, Overlay};

use crate::dom::{self, Page, add, set};

pub fn show(page: &Page, Overlay { fronts, grips, stroke }: &Overlay) {
    let marks = page.emptied("marks");
    for FrontMark { index, corners, handle: [x, y], is_picked, is_covered } in fronts {
        let group = add(&marks, "g", &[("data-picked", is_picked), ("data-covered", is_covered)], "");
        add(&group, "polygon", &[("points", &points(corners))], "");
        add(&group, "circle", &[("cx", x), ("cy", y)], "");
        add(&group, "text", &[("x", x), ("y", y)], &(index + 1).to_string());
    }
    stroke.iter().for_each(|ends| drop(add(&marks, "polyline", &[("points", &points(ends))], "")));
    page.show("grips", !grips.is_empty());
    for (circle, [x, y]) in dom::children(&page.get("grips")).zip(grips) {
        set(&circle, "cx", x);
        set(&circle, "cy", y);
    }
}

fn points(places: &[[f32; 2]]) -> String {
    places.iter().map(|[x, y]| format!("{x},{y} ")).collect()
}
