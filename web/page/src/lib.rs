//! The `<leeway-demo>` element's views. `static/leeway/leeway.js` defines the element, and `demo.html` is its markup.

mod address;
mod blob;
mod calibrate;
mod detect;
mod dom;
mod embed;
mod key;
mod mirror;
mod net;
mod picture;
mod plan;
mod snippet;
mod source;
mod status;
mod uploads;
mod view;
mod worker;

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, File, HtmlElement};

use self::dom::{Page, act};
use self::view::DemoView;

type StartView = fn(&Page) -> Rc<dyn DemoView>;
const VIEWS: [(&str, StartView); 3] =
    [("detect", detect::start), ("plan", plan::start), ("calibrate", calibrate::start)];

/// Each view starts when it is first shown.
struct Tabs {
    page: Page,
    views: [OnceCell<Rc<dyn DemoView>>; 3],
    shown: Cell<usize>,
}

impl Tabs {
    fn show(&self, chosen: usize) {
        self.shown.set(chosen);
        for (index, (name, _)) in VIEWS.iter().enumerate() {
            self.page.show(name, index == chosen);
            dom::set(&self.page.get(&format!("show-{name}")), "aria-pressed", index == chosen);
        }
        key::close(&self.page);
        if self.views[chosen].get().is_none() {
            self.views[chosen].get_or_init(|| VIEWS[chosen].1(&self.page)).clone().follow(&|_| true);
        }
    }

    fn current(&self) -> Option<Rc<dyn DemoView>> {
        self.views[self.shown.get()].get().cloned()
    }

    fn started(&self) -> impl Iterator<Item = &Rc<dyn DemoView>> {
        self.views.iter().filter_map(OnceCell::get)
    }
}

/// One element's demo.
#[wasm_bindgen]
pub struct Demo(Rc<Tabs>);

#[wasm_bindgen]
impl Demo {
    /// `root` holds the markup, within `host`. `site` is the manifest that lies at `base`, which ends in a slash.
    /// `life` is aborted when the element leaves its document.
    #[wasm_bindgen(constructor)]
    pub fn new(
        host: Element,
        root: Element,
        base: String,
        site: &str,
        life: &web_sys::AbortSignal,
    ) -> Result<Demo, JsError> {
        let page = Page::new(host, root, base, serde_json::from_str(site)?, life);
        let tabs = Rc::new(Tabs { page: page.clone(), views: Default::default(), shown: Cell::default() });
        for (index, (name, _)) in VIEWS.iter().enumerate() {
            act(&tabs, &page.get(&format!("show-{name}")), "click", move |tabs| tabs.show(index));
        }
        let shown = tabs.clone();
        embed::offer(&page, move || {
            (VIEWS[shown.shown.get()].0, shown.current().map(|it| it.on_screen()).unwrap_or_default())
        });
        let refused = tabs.clone();
        key::offer(&page, move || {
            refused.page.get(&format!("{}-retry", VIEWS[refused.shown.get()].0)).unchecked_into::<HtmlElement>()
        });
        dom::on(&page.get("frame"), "submit", |event: Event| event.prevent_default());
        Ok(Self(tabs))
    }

    /// These attributes have changed. The first call shows a view.
    pub fn change(&self, names: Vec<String>) {
        let tabs = &self.0;
        let is_new = |name: &str| names.iter().any(|changed| changed == name);
        tabs.started().for_each(|view| view.clone().follow(&is_new));
        let is_implied = is_new("scene") && tabs.page.attribute("view").is_none();
        if is_new("view") || is_implied || tabs.current().is_none() {
            let asked = tabs.page.asked_view();
            tabs.show(VIEWS.iter().position(|(name, _)| *name == asked).unwrap_or(0));
        }
        if names.is_empty() || is_new("api") {
            address::check_api(&tabs.page);
        }
        tabs.page.changed();
    }

    /// Gives dropped or pasted files to the view that is shown.
    pub fn take(&self, files: Vec<File>) {
        self.0.current().into_iter().for_each(|view| view.take(files.clone()));
    }

    /// The element has left its document.
    pub fn stop(&self) {
        self.0.started().for_each(|view| view.stop());
    }
}
