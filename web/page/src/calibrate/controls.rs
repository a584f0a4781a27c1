//! The Calibrate view's controls, as the element's attributes and as the fitter's options.

use leeway_core::message::Skin;
use wasm_bindgen::prelude::*;

use crate::detect::slider;
use crate::dom::{self, Page};
use crate::embed::OnScreen;
use crate::mirror::{self, Mirrored};

/// Each attribute has its option's name.
const MIRRORED: [Mirrored; 9] = [
    ("fit-gate", "gate"),
    ("fit-ids", "category-ids"),
    ("fit-group", "group-by"),
    ("fit-missing", "missing-results"),
    ("fit-current", "current-threshold"),
    ("fit-map", "class-map"),
    ("fit-unlabelled", "missing-labels"),
    ("fit-iou", "iou"),
    ("fit-per-class", "per-class"),
];
/// So many of the first are options as they stand.
const AS_TEXT: usize = 4;

/// Every control's id.
pub fn ids() -> impl Iterator<Item = &'static str> {
    MIRRORED.into_iter().map(|(id, _)| id).chain(["fit-budget", "fit-figure"])
}

/// Sets the controls whose attributes are new, and says whether any is.
pub fn follow(page: &Page, is_new: &dyn Fn(&str) -> bool) -> bool {
    if is_new("budget")
        && let Some(Ok(budget)) = slider::asked(page)
    {
        page.set_value("fit-budget", budget.option());
        page.set_value("fit-figure", budget.value());
    }
    mirror::follow(page, &MIRRORED, is_new) || is_new("budget")
}

pub fn on_screen(page: &Page, shown: &mut OnScreen) {
    if !page.value("fit-budget").is_empty() {
        shown.add("budget", format!("{}={}", page.value("fit-budget"), page.value("fit-figure")));
    }
    mirror::on_screen(page, &MIRRORED, shown);
}

/// The fitter's options in JSON, its class map, and what an image with no label file is.
pub fn arguments(page: &Page) -> Result<[JsValue; 3], String> {
    let kind = page.value("fit-budget");
    page.show("fit-request", !kind.is_empty());
    slider::asked(page).filter(|_| kind.is_empty()).transpose()?;
    let mut options: Vec<(&str, JsValue)> = Vec::new();
    for &(id, name) in &MIRRORED[..AS_TEXT] {
        let text = if id == "fit-ids" { page.value(id).replace('-', "_") } else { page.value(id) };
        options.extend((!text.is_empty()).then(|| (name, text.into())));
    }
    options.extend(page.number("fit-current").map(|score| ("current-threshold", score.into())));
    if !kind.is_empty() {
        let iou = Some(page.value("fit-iou")).filter(|iou| !iou.is_empty());
        options.extend([
            (&*kind, page.number("fit-figure").ok_or("Give the budget's figure.")?.into()),
            ("iou", iou.into()),
            ("per-class", page.input("fit-per-class").checked().into()),
        ]);
    }
    let named = dom::object(&[]);
    for (name, value) in &options {
        js_sys::Reflect::set(&named, &Skin::JavaScript.option(name).into(), value).unwrap_throw();
    }
    let json = js_sys::JSON::stringify(&named).unwrap_throw();
    Ok([json.into(), page.value("fit-map").into(), page.value("fit-unlabelled").into()])
}
