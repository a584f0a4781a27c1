//! The little of the DOM that the views need. Text only ever goes in as text.

use std::fmt::Display;
use std::rc::Rc;

use glam::Vec2;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, BlobPropertyBag, CanvasRenderingContext2d, DragEvent, Element, Event, File, FileList, HtmlCanvasElement,
    HtmlInputElement, KeyboardEvent, ShadowRoot, Url, Window,
};

/// One demo's shadow tree.
#[derive(Clone)]
pub struct Page {
    pub root: ShadowRoot,
    pub base: String,
}

/// What a status line is saying.
#[derive(Clone, Copy)]
pub enum State {
    Busy,
    Done,
    Error,
}

impl Page {
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base)
    }

    pub fn get(&self, id: &str) -> Element {
        self.root.get_element_by_id(id).expect_throw("page.html has every id that the views use")
    }

    pub fn text(&self, id: &str, text: impl Display) {
        self.get(id).set_text_content(Some(&text.to_string()));
    }

    /// The element, with its children gone.
    pub fn emptied(&self, id: &str) -> Element {
        self.text(id, "");
        self.get(id)
    }

    pub fn show(&self, id: &str, shown: bool) {
        self.get(id).toggle_attribute_with_force("hidden", !shown).unwrap_throw();
    }

    pub fn status(&self, id: &str, state: State, text: impl Display) {
        self.text(id, text);
        set(&self.get(id), "data-state", ["busy", "done", "error"][state as usize]);
    }

    /// Of an `<input>` or a `<select>`.
    pub fn value(&self, id: &str) -> String {
        js_sys::Reflect::get(&self.get(id), &"value".into())
            .ok()
            .and_then(|value| value.as_string())
            .unwrap_or_default()
    }

    pub fn set_value(&self, id: &str, value: impl Display) {
        js_sys::Reflect::set(&self.get(id), &"value".into(), &value.to_string().into()).unwrap_throw();
    }

    pub fn input(&self, id: &str) -> HtmlInputElement {
        self.get(id).unchecked_into()
    }

    /// Points an element's `src` or `href` at a blob, and frees the one that it had.
    pub fn link(&self, id: &str, attribute: &str, blob: &Blob) {
        if let Some(old) = self.get(id).get_attribute(attribute) {
            Url::revoke_object_url(&old).unwrap_throw();
        }
        set(&self.get(id), attribute, Url::create_object_url_with_blob(blob).unwrap_throw());
    }

    /// Calls `handle` with the files that are dropped on an element.
    pub fn on_drop(&self, id: &str, handle: impl Fn(Vec<File>) + 'static) {
        on(&self.get(id), "dragover", |event: Event| event.prevent_default());
        on(&self.get(id), "drop", move |event: DragEvent| {
            event.prevent_default();
            handle(files(event.data_transfer().and_then(|transfer| transfer.files())));
        });
    }
}

pub fn window() -> Window {
    web_sys::window().unwrap_throw()
}

/// Whether the visitor asks for reduced motion.
pub fn wants_stillness() -> bool {
    window().match_media("(prefers-reduced-motion: reduce)").ok().flatten().is_some_and(|query| query.matches())
}

/// Calls `draw` before the next repaint.
pub fn next_frame(draw: impl FnOnce() + 'static) {
    window().request_animation_frame(Closure::once_into_js(draw).unchecked_ref()).unwrap_throw();
}

/// The way that an arrow key points, with y down. It takes the key from the browser.
pub fn arrow(event: &KeyboardEvent) -> Option<Vec2> {
    let keys = [("ArrowLeft", Vec2::NEG_X), ("ArrowRight", Vec2::X), ("ArrowUp", Vec2::NEG_Y), ("ArrowDown", Vec2::Y)];
    keys.into_iter().find(|(key, _)| *key == event.key()).map(|(_, way)| way).inspect(|_| event.prevent_default())
}

pub fn files(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

pub fn blob(text: &str, kind: &str) -> Blob {
    let options = BlobPropertyBag::new();
    options.set_type(kind);
    Blob::new_with_str_sequence_and_options(&js_sys::Array::of1(&text.into()), &options).unwrap_throw()
}

/// A file as UTF-8 text; empty if it can't be read.
pub async fn text_of(file: &Blob) -> String {
    JsFuture::from(file.text()).await.ok().and_then(|text| text.as_string()).unwrap_or_default()
}

/// The visible ASCII among a file's first bytes.
pub async fn start_of(file: &Blob) -> String {
    text_of(&file.slice_with_i32_and_i32(0, 200).unwrap_throw()).await.chars().filter(char::is_ascii_graphic).collect()
}

pub fn set(element: &Element, name: &str, value: impl Display) {
    element.set_attribute(name, &value.to_string()).unwrap_throw();
}

/// Appends a child, in its parent's namespace.
pub fn add(parent: &Element, tag: &str, attributes: &[(&str, &dyn Display)], text: &str) -> Element {
    let child =
        window().document().unwrap_throw().create_element_ns(parent.namespace_uri().as_deref(), tag).unwrap_throw();
    attributes.iter().for_each(|(name, value)| set(&child, name, value));
    child.set_text_content(Some(text));
    parent.append_child(&child).unwrap_throw();
    child
}

/// Listens for as long as the target lives.
pub fn on<E: JsCast>(target: &web_sys::EventTarget, event: &str, handle: impl Fn(E) + 'static) {
    let listener = Closure::<dyn Fn(Event)>::new(move |event: Event| handle(event.unchecked_into()));
    target.add_event_listener_with_callback(event, listener.into_js_value().unchecked_ref()).unwrap_throw();
}

/// [`on`], for a view that needs nothing of the event.
pub fn act<V: 'static>(view: &Rc<V>, target: &Element, event: &str, action: impl Fn(&Rc<V>) + 'static) {
    let view = view.clone();
    on(target, event, move |_: Event| action(&view));
}

pub fn context(canvas: &HtmlCanvasElement) -> CanvasRenderingContext2d {
    canvas.get_context("2d").unwrap_throw().unwrap_throw().unchecked_into()
}

/// A share in words, to as many decimals as asked.
pub fn percent(share: f64, decimals: usize) -> String {
    format!("{:.decimals$}%", 100.0 * share)
}
