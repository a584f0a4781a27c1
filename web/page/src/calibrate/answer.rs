//! Shows what the Calibrate view's worker has answered.

use js_sys::Array;
use leeway_report::numbers::count;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, CssStyleSheet, ShadowRootInit, ShadowRootMode};

use crate::dom::{self, Page, add, field};

/// What the worker gives to save, in its order: each one's button and file name.
pub const SAVES: [(&str, &str); 5] = [
    ("save-profile", "profile.json"),
    ("save-report", "report.html"),
    ("save-figures", "report.json"),
    ("save-filtered", "filtered.json"),
    ("save-kept", "kept.json"),
];

pub struct Answer(pub JsValue);

impl Answer {
    /// One of [`SAVES`], if the answer has it.
    pub fn file(&self, place: usize) -> Option<Blob> {
        Array::from(&field(&self.0, "saves")).get(place as u32).dyn_into().ok()
    }

    /// The figures in JSON, if anything was measured.
    pub fn report(&self) -> Option<String> {
        field(&self.0, "report").as_string()
    }

    fn texts(&self, name: &str) -> Vec<String> {
        Array::from(&field(&self.0, name)).iter().filter_map(|text| text.as_string()).collect()
    }

    /// Gives the status line's text.
    pub fn show(&self, page: &Page, is_sample: bool) -> String {
        for (place, (id, _)) in SAVES.iter().enumerate() {
            page.show(id, self.file(place).is_some());
        }
        page.show("fit-reuse", self.file(0).is_some() && !is_sample);
        let tiles = page.emptied("findings");
        for [figure, meaning] in self.texts("findings").as_chunks().0 {
            let tile = add(&tiles, "p", &[("class", &"card")], "");
            add(&tile, "b", &[], figure);
            add(&tile, "span", &[], &format!(" {meaning}"));
        }
        for name in ["warnings", "notes"] {
            let list = page.emptied(&format!("fit-{name}"));
            self.texts(name).iter().for_each(|text| drop(add(&list, "p", &[], text)));
        }
        let [article, style] = ["article", "style"].map(|name| field(&self.0, name).as_string());
        page.show("report-card", article.is_some());
        dom::flag(&page.get("report-card"), "open", !is_sample);
        show_report(page, &article.unwrap_or_default(), &style.unwrap_or_default());
        page.show("fit-result", true);
        let [kept, all] = ["kept", "all"].map(|name| count(field(&self.0, name).as_f64().unwrap_or_default()));
        let whose = if is_sample { "This detector and its labels are made up. " } else { "" };
        let heed = if self.texts("warnings").is_empty() { "" } else { " Read the warning before you rely on it." };
        format!("{whose}The gate keeps {kept} of the {all} results.{heed}")
    }
}

/// In a shadow tree of its own, since a frame's inline style would need more of the page's security policy. The report
/// has escaped its users' text.
fn show_report(page: &Page, article: &str, style: &str) {
    let holder = page.get("report");
    let sheet = CssStyleSheet::new().unwrap_throw();
    let attach = || holder.attach_shadow(&ShadowRootInit::new(ShadowRootMode::Open)).unwrap_throw();
    let tree = holder.shadow_root().unwrap_or_else(attach);
    sheet.replace_sync(style).unwrap_throw();
    tree.set_adopted_style_sheets(&Array::of1(&sheet));
    tree.set_inner_html(article);
}
