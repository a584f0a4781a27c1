//! The `<leeway-demo>` element's views, and the worker that ranks plans and calibrates for them.

mod api;
mod calibrate;
mod detect;
mod dom;
mod plan;
mod worker;

use std::cell::OnceCell;

use wasm_bindgen::prelude::*;
use web_sys::ShadowRoot;

use self::dom::Page;

const VIEWS: [&str; 3] = ["detect", "calibrate", "plan"];

/// Builds the demo in `root`. `base` is the URL, ending in a slash, under which the API and the static files lie.
#[wasm_bindgen]
pub fn mount(root: ShadowRoot, base: String) {
    root.set_inner_html(include_str!("page.html"));
    let page = Page { root, base };
    dom::set(&page.get("style"), "href", page.url("leeway/leeway.css"));
    detect::start(&page);
    calibrate::start(&page);
    let plan_view = std::rc::Rc::new(OnceCell::new());
    for chosen in VIEWS {
        let (page, plan_view) = (page.clone(), plan_view.clone());
        dom::on(&page.get(&format!("show-{chosen}")), "click", move |_: web_sys::Event| {
            for view in VIEWS {
                page.show(view, view == chosen);
                dom::set(&page.get(&format!("show-{view}")), "aria-pressed", view == chosen);
            }
            if chosen == "plan" {
                plan_view.get_or_init(|| plan::start(&page));
            }
        });
    }
}
