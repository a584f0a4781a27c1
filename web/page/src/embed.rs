//! What is on screen as the element's attributes, and the panel that embeds it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::HtmlTextAreaElement;

use crate::dom::{Page, act, set};
use crate::snippet::{self, Snippet};
use crate::source::Source;
use crate::{address, dom};

const COPIED: &str = "Copied. Paste it into your page.";

/// What a view is showing, as the element's attributes.
#[derive(Default)]
pub struct OnScreen {
    attributes: Vec<(&'static str, String)>,
    /// Whether it rests on a file that has no address.
    pub has_own: bool,
    /// Whether the visitor has changed a scene.
    pub is_corrected: bool,
    /// Whether an address had more to it than may be passed on.
    was_cut: bool,
}

impl OnScreen {
    pub fn add(&mut self, name: &'static str, value: String) {
        self.attributes.push((name, value));
    }

    /// Adds a file's address without anything that may be a key.
    pub fn add_file(&mut self, name: &'static str, source: &Source) {
        match source.address().map(|address| (address, address::public(address))) {
            Some((address, public)) if !public.is_empty() => {
                self.was_cut |= public != address;
                self.add(name, public);
            }
            _ => self.has_own = true,
        }
    }
}

/// Follows what is on screen, for the snippet and for the element's listeners.
struct EmbedPanel {
    page: Page,
    /// The view's name, and what it shows.
    on_screen: Box<dyn Fn() -> (&'static str, OnScreen)>,
    is_due: Cell<bool>,
    /// What the last `settings` event held.
    told: RefCell<Vec<(&'static str, String)>>,
    /// The snippet that is on the clipboard.
    copied: RefCell<String>,
}

pub fn offer(page: &Page, on_screen: impl Fn() -> (&'static str, OnScreen) + 'static) {
    let panel = Rc::new(EmbedPanel {
        page: page.clone(),
        on_screen: Box::new(on_screen),
        is_due: Cell::default(),
        told: RefCell::default(),
        copied: RefCell::default(),
    });
    act(&panel, &page.get("embed"), "click", |panel| {
        panel.page.show("embed-panel", true);
        set(&panel.page.get("embed"), "aria-expanded", true);
        panel.copy();
    });
    for (id, event) in [("embed-copy", "click"), ("embed-form", "change"), ("embed-theme", "change")] {
        act(&panel, &page.get(id), event, EmbedPanel::copy);
    }
    act(&panel, &page.get("embed-close"), "click", |panel| {
        close(&panel.page);
        dom::focus(&panel.page.get("embed"));
    });
    for event in ["click", "input", "change", dom::CHANGED] {
        act(&panel, &page.root, event, EmbedPanel::follow);
    }
    page.attribute("theme").filter(|it| it == "light" || it == "dark").inspect(|it| page.set_value("embed-theme", it));
}

pub fn close(page: &Page) {
    page.show("embed-panel", false);
    set(&page.get("embed"), "aria-expanded", false);
}

impl EmbedPanel {
    fn shown(&self) -> OnScreen {
        let (view, mut shown) = (self.on_screen)();
        shown.attributes.insert(0, ("view", view.into()));
        shown.attributes.retain(|(_, value)| !value.is_empty());
        shown
    }

    /// Catches up once the views have dealt with an event.
    fn follow(self: &Rc<Self>) {
        if self.is_due.replace(true) {
            return;
        }
        let panel = self.clone();
        spawn_local(async move {
            panel.is_due.set(false);
            let attributes = panel.shown().attributes;
            if panel.told.replace(attributes.clone()) != attributes {
                let fields = Vec::from_iter(attributes.iter().map(|(name, value)| (*name, JsValue::from(value))));
                panel.page.emit("settings", &[("attributes", dom::object(&fields).into())]);
            }
            if !panel.page.get("embed-panel").has_attribute("hidden") {
                panel.write(None);
            }
        });
    }

    /// Shows the snippet for what is on screen, and gives it. `state` says what has become of it, if that is new.
    fn write(&self, state: Option<&str>) -> String {
        let page = &self.page;
        let mut shown = self.shown();
        let is_frame = page.value("embed-form") == "iframe";
        shown.add("theme", page.value("embed-theme"));
        let api = page.address("api").map(Source::Address);
        api.as_ref().filter(|_| !is_frame).inspect(|api| shown.add_file("api", api));
        let site = address::public(&page.url("."));
        // A server's site names itself as its API. An export can be published anywhere.
        let is_preview = address::is_private(&site) && page.site.api.as_deref() != Some(".");
        page.show("embed-place-row", is_preview);
        let typed = page.value("embed-place");
        let published = match typed.trim().trim_end_matches('/') {
            _ if !is_preview => site.clone(),
            "" => site.splitn(4, '/').last().unwrap_or_default().into(),
            typed => format!("{}/", snippet::with_scheme(typed)),
        };
        let stays_here = |(_, value): &(&str, String)| address::is_private(value) && !value.starts_with(&site);
        let notes = [
            (shown.has_own, "Your own files aren't in it, since they have no address."),
            (shown.is_corrected, "Your corrections aren't in it: download the scene, and publish that."),
            (shown.was_cut, "Addresses are given without their queries, which may hold keys."),
            (is_frame && api.is_some(), "A frame sends photos where its own site does."),
            (is_preview && typed.trim().is_empty(), "It suits a page at the top of the folder that you are serving."),
            (
                address::is_private(&published) || shown.attributes.iter().any(stays_here),
                "It has addresses that work only on this machine or its network.",
            ),
        ];
        page.text("embed-caveats", String::from_iter(notes.into_iter().filter(|it| it.0).flat_map(|it| [it.1, " "])));
        let snippet = Snippet { site: &site, published: &published, attributes: &shown.attributes };
        let snippet = if is_frame { snippet.frame(address::with_query) } else { snippet.element() };
        if snippet != page.value("snippet") {
            page.set_value("snippet", &snippet);
            let is_copied = snippet == *self.copied.borrow();
            page.text("embed-note", if is_copied { COPIED } else { "It has changed with the view. Copy it again." });
        }
        state.inspect(|state| page.text("embed-note", state));
        snippet
    }

    fn copy(self: &Rc<Self>) {
        let snippet = self.write(Some(""));
        // A page that isn't on HTTPS has no clipboard.
        let clipboard = Some(dom::window().navigator().clipboard()).filter(|clipboard| !clipboard.is_undefined());
        let writing = clipboard.map(|clipboard| JsFuture::from(clipboard.write_text(&snippet)));
        let panel = self.clone();
        spawn_local(async move {
            let page = &panel.page;
            if async { writing?.await.ok() }.await.is_none() {
                page.get("snippet").unchecked_into::<HtmlTextAreaElement>().select();
                page.text("embed-note", "Copy the selected text into your page.");
            } else if snippet == page.value("snippet") {
                page.text("embed-note", COPIED);
                panel.copied.replace(snippet);
            }
        });
    }
}
