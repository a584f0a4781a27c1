//! The snippets that embed what is on screen.

use std::rc::Rc;

use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::HtmlTextAreaElement;

use crate::dom::{Page, act, set};
use crate::source::Source;
use crate::{address, dom};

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

struct EmbedPanel<F> {
    page: Page,
    /// The view's name, and what it shows.
    on_screen: F,
}

pub fn offer(page: &Page, on_screen: impl Fn() -> (&'static str, OnScreen) + 'static) {
    let panel = Rc::new(EmbedPanel { page: page.clone(), on_screen });
    act(&panel, &page.get("embed"), "click", |panel| {
        panel.page.show("embed-panel", true);
        set(&panel.page.get("embed"), "aria-expanded", true);
        panel.copy();
    });
    for id in ["embed-form", "embed-theme"] {
        act(&panel, &page.get(id), "change", |panel| panel.copy());
    }
    act(&panel, &page.get("embed-close"), "click", |panel| {
        close(&panel.page);
        dom::focus(&panel.page.get("embed"));
    });
    page.attribute("theme").filter(|it| it == "light" || it == "dark").inspect(|it| page.set_value("embed-theme", it));
}

pub fn close(page: &Page) {
    page.show("embed-panel", false);
    set(&page.get("embed"), "aria-expanded", false);
}

impl<F: Fn() -> (&'static str, OnScreen)> EmbedPanel<F> {
    fn copy(&self) {
        let page = self.page.clone();
        let (view, mut shown) = (self.on_screen)();
        let is_frame = page.value("embed-form") == "iframe";
        shown.attributes.insert(0, ("view", view.into()));
        shown.add("theme", page.value("embed-theme"));
        let api = page.address("api").map(Source::Address);
        api.as_ref().filter(|_| !is_frame).inspect(|api| shown.add_file("api", api));
        let notes = [
            (shown.has_own, "Your own files aren't in it: “leeway export” puts photos and scenes on a site."),
            (shown.is_corrected, "Your corrections aren't in it: download the scene, and publish that."),
            (shown.was_cut, "Addresses are given without their queries, which may hold keys."),
            (is_frame && api.is_some(), "A frame sends uploads where its own site does, and takes no api."),
            (
                address::is_loopback(&page.url("")),
                "These addresses work on this machine alone: “leeway export” writes a site to publish.",
            ),
        ];
        let notes = String::from_iter(notes.into_iter().filter(|note| note.0).flat_map(|note| [" ", note.1]));
        let snippet = if is_frame { frame(&page, &shown) } else { element(&page, &shown) };
        page.set_value("snippet", &snippet);
        // A page that isn't on HTTPS has no clipboard.
        let clipboard = Some(dom::window().navigator().clipboard()).filter(|clipboard| !clipboard.is_undefined());
        let writing = clipboard.map(|clipboard| JsFuture::from(clipboard.write_text(&snippet)));
        spawn_local(async move {
            if async { writing?.await.ok() }.await.is_some() {
                page.text("embed-note", format!("Copied. Paste it into your page.{notes}"));
            } else {
                page.get("snippet").unchecked_into::<HtmlTextAreaElement>().select();
                page.text("embed-note", format!("Copy the selected text into your page.{notes}"));
            }
        });
    }
}

fn quoted(value: &str) -> String {
    format!("\"{}\"", value.replace('&', "&amp;").replace('"', "&quot;"))
}

fn element(page: &Page, shown: &OnScreen) -> String {
    let given = shown.attributes.iter().filter(|(_, value)| !value.is_empty());
    let attributes = String::from_iter(given.map(|(name, value)| format!(" {name}={}", quoted(value))));
    let script = quoted(&address::public(&page.url("leeway/leeway.js")));
    format!("<script type=\"module\" src={script}></script>\n<leeway-demo{attributes}></leeway-demo>")
}

fn frame(page: &Page, shown: &OnScreen) -> String {
    let address = quoted(&address::with_query(&address::public(&page.url("embed.html")), &shown.attributes));
    format!(
        "<iframe src={address} title=\"Leeway\" width=\"100%\" height=\"820\" allow=\"clipboard-write\" loading=\"lazy\" frameborder=\"0\"></iframe>"
    )
}
