//! The little of the DOM that the views need. Text only ever goes in as text.

use std::fmt::Display;
use std::rc::Rc;

use glam::Vec2;
use js_sys::{Object, Reflect};
use leeway_report::site::Site;
use wasm_bindgen::prelude::*;
use web_sys::{
    AbortSignal, AddEventListenerOptions, CanvasRenderingContext2d, CustomEvent, CustomEventInit, Document, Element,
    Event, File, FileList, HtmlCanvasElement, HtmlElement, HtmlInputElement, IntersectionObserver,
    IntersectionObserverEntry, KeyboardEvent, MouseEvent, Url, Window,
};

/// The property of a demo's root that holds the signal of its end.
const LIFE: &str = "life";
/// The event on a demo's root after which something else may be on screen.
pub const CHANGED: &str = "changed";

#[wasm_bindgen]
extern "C" {
    /// Tells the page's developer, in the console, what its visitor can do nothing about.
    #[wasm_bindgen(js_namespace = console, js_name = warn)]
    pub fn advise(advice: &str);
}

/// One demo's element, its markup and its site.
#[derive(Clone)]
pub struct Page {
    pub host: Element,
    pub root: Element,
    base: Rc<str>,
    pub site: Rc<Site>,
}

impl Page {
    pub fn new(host: Element, root: Element, base: String, site: Site, life: &AbortSignal) -> Self {
        Reflect::set(&root, &LIFE.into(), life).unwrap_throw();
        Self { host, root, base: base.into(), site: Rc::new(site) }
    }

    /// An address that is relative to the site, in full.
    pub fn url(&self, path: &str) -> String {
        resolve(path, &self.base)
    }

    /// One of the element's attributes, unless it is blank.
    pub fn attribute(&self, name: &str) -> Option<String> {
        self.host.get_attribute(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// An attribute that is an address, in full.
    pub fn address(&self, name: &str) -> Option<String> {
        Some(resolve(&self.attribute(name)?, &self.host.base_uri().ok()??))
    }

    /// The view that the attributes name or imply.
    pub fn asked_view(&self) -> String {
        let opening =
            if self.site.photos.is_empty() && self.attribute("src").is_none() { "calibrate" } else { "detect" };
        let implied = if self.attribute("scene").is_some() { "plan" } else { opening };
        self.attribute("view").map_or(implied.into(), |view| view.to_ascii_lowercase())
    }

    /// `src` as the Detect view's, and as the Plan view's. It is one's or the other's.
    pub fn photos(&self) -> [Option<String>; 2] {
        let is_plans = self.attribute("scene").is_some() || self.asked_view() == "plan";
        [!is_plans, is_plans].map(|is_own| self.address("src").filter(|_| is_own))
    }

    /// Calls `end` when the element leaves its document.
    pub fn at_end(&self, end: impl FnOnce() + 'static) {
        let life = field(&self.root, LIFE).unchecked_into::<AbortSignal>();
        let once = AddEventListenerOptions::new();
        once.set_once(true);
        let end = Closure::once_into_js(end);
        life.add_event_listener_with_callback_and_add_event_listener_options("abort", end.unchecked_ref(), &once)
            .unwrap_throw();
    }

    /// The element's events don't bubble: a window would take `error` for a script's.
    pub fn emit(&self, name: &str, fields: &[(&str, JsValue)]) {
        dispatch(&self.host, name, fields);
    }

    /// Says that something else may be on screen.
    pub fn changed(&self) {
        dispatch(&self.root, CHANGED, &[]);
    }

    pub fn get(&self, id: &str) -> Element {
        self.root.query_selector(&format!("#{id}")).ok().flatten().expect_throw("demo.html has every id in use")
    }

    pub fn canvas(&self, id: &str) -> HtmlCanvasElement {
        self.get(id).unchecked_into()
    }

    pub fn input(&self, id: &str) -> HtmlInputElement {
        self.get(id).unchecked_into()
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
        flag(&self.get(id), "hidden", !shown);
    }

    /// Calls `handle` with whether an element is on screen, whenever that changes.
    pub fn on_sight<V: 'static>(&self, view: &Rc<V>, id: &str, handle: fn(&Rc<V>, bool)) {
        let view = view.clone();
        let listener = Closure::<dyn Fn(js_sys::Array)>::new(move |changes: js_sys::Array| {
            handle(&view, changes.pop().unchecked_into::<IntersectionObserverEntry>().is_intersecting());
        });
        let observer = IntersectionObserver::new(listener.into_js_value().unchecked_ref()).unwrap_throw();
        observer.observe(&self.get(id));
        self.at_end(move || observer.disconnect());
    }

    /// The value of a form's control.
    pub fn value(&self, id: &str) -> String {
        field(&self.get(id), "value").as_string().unwrap_or_default()
    }

    /// The number in a form's control, if it holds one.
    pub fn number(&self, id: &str) -> Option<f64> {
        number(&self.value(id))
    }

    pub fn set_value(&self, id: &str, value: impl Display) {
        Reflect::set(&self.get(id), &"value".into(), &value.to_string().into()).unwrap_throw();
    }

    /// Calls `handle` with what is chosen in a file input, and clears that, so that one file can be chosen twice.
    pub fn on_choice<V: 'static>(&self, view: &Rc<V>, id: &str, handle: impl Fn(Rc<V>, Vec<File>) + 'static) {
        let input = self.input(id);
        act(view, &self.get(id), "change", move |view| {
            let chosen = files(input.files());
            input.set_value("");
            handle(view.clone(), chosen);
        });
    }

    /// Marks one of an element's children as the pressed button, or none.
    pub fn press(&self, id: &str, pressed: Option<usize>) {
        for (index, button) in children(&self.get(id)).enumerate() {
            set(&button, "aria-pressed", pressed == Some(index));
        }
    }
}

fn dispatch(target: &Element, name: &str, fields: &[(&str, JsValue)]) {
    let init = CustomEventInit::new();
    init.set_detail(&object(fields));
    drop(target.dispatch_event(&CustomEvent::new_with_event_init_dict(name, &init).unwrap_throw()));
}

/// The absolute URL. What isn't an address stays as it is, and fails when it is fetched.
fn resolve(address: &str, base: &str) -> String {
    Url::new_with_base(address, base).map_or_else(|_| address.into(), |url| url.href())
}

/// Parses a number as JavaScript does, which spares the module a parser and its tables.
pub fn number(text: &str) -> Option<f64> {
    Some(JsValue::from(text).unchecked_into_f64()).filter(|number| number.is_finite() && !text.is_empty())
}

pub fn window() -> Window {
    web_sys::window().unwrap_throw()
}

fn document() -> Document {
    window().document().unwrap_throw()
}

/// A new element that is in no document.
pub fn create<E: JsCast>(tag: &str) -> E {
    document().create_element(tag).unwrap_throw().unchecked_into()
}

pub fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

pub fn object(fields: &[(&str, JsValue)]) -> Object {
    let object = Object::new();
    fields.iter().for_each(|(name, value)| drop(Reflect::set(&object, &(*name).into(), value)));
    object
}

/// Whether the visitor asks for reduced motion.
pub fn wants_stillness() -> bool {
    window().match_media("(prefers-reduced-motion: reduce)").ok().flatten().is_some_and(|query| query.matches())
}

/// Calls `draw` before the next repaint.
pub fn next_frame(draw: impl FnOnce() + 'static) {
    window().request_animation_frame(Closure::once_into_js(draw).unchecked_ref()).unwrap_throw();
}

/// Lets the browser handle input between two pieces of work, and waits at least this long.
pub async fn pause(ms: i32) {
    let later = js_sys::Promise::new(&mut |resume, _| {
        drop(window().set_timeout_with_callback_and_timeout_and_arguments_0(&resume, ms))
    });
    drop(wasm_bindgen_futures::JsFuture::from(later).await);
}

/// The way that an arrow key points, with y down. It takes the key from the browser.
pub fn arrow(event: &KeyboardEvent) -> Option<Vec2> {
    let keys = [("ArrowLeft", Vec2::NEG_X), ("ArrowRight", Vec2::X), ("ArrowUp", Vec2::NEG_Y), ("ArrowDown", Vec2::Y)];
    keys.into_iter().find(|(key, _)| *key == event.key()).map(|(_, way)| way).inspect(|_| event.prevent_default())
}

/// The pixel under the pointer, of a picture of this size that is centred in `frame` and as large as fits.
pub fn pixel(frame: &Element, size: Vec2, event: &MouseEvent) -> Vec2 {
    let frame = frame.get_bounding_client_rect();
    let (room, corner) = ([frame.width(), frame.height()], [frame.left(), frame.top()]);
    let [room, corner] = [room, corner].map(|pair| Vec2::from(pair.map(|x| x as f32)));
    (pointer(event) - corner - room / 2.0) / (room / size).min_element() + size / 2.0
}

/// The pointer's position in the window.
pub fn pointer(event: &MouseEvent) -> Vec2 {
    Vec2::new(event.client_x() as f32, event.client_y() as f32)
}

pub fn files(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

pub fn children(parent: &Element) -> impl Iterator<Item = Element> + use<> {
    std::iter::successors(parent.first_element_child(), Element::next_element_sibling)
}

pub fn focus(element: &Element) {
    drop(element.unchecked_ref::<HtmlElement>().focus());
}

/// Scrolls to an element that lies below the screen.
pub fn reveal(element: &Element) {
    let screen = window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(f64::MAX);
    if element.get_bounding_client_rect().bottom() > screen {
        element.scroll_into_view_with_bool(false);
    }
}

pub fn set(element: &Element, name: &str, value: impl Display) {
    element.set_attribute(name, &value.to_string()).unwrap_throw();
}

/// Sets or clears an attribute that has no value.
pub fn flag(element: &Element, name: &str, is_set: bool) {
    element.toggle_attribute_with_force(name, is_set).unwrap_throw();
}

/// Appends a child, in its parent's namespace.
pub fn add(parent: &Element, tag: &str, attributes: &[(&str, &dyn Display)], text: &str) -> Element {
    let child = document().create_element_ns(parent.namespace_uri().as_deref(), tag).unwrap_throw();
    attributes.iter().for_each(|(name, value)| set(&child, name, value));
    child.set_text_content(Some(text));
    parent.append_child(&child).unwrap_throw();
    child
}

/// Listens until the demo ends. A listener holds its view, and that the DOM, which no collector would see through.
pub fn on<E: JsCast>(target: &Element, event: &str, handle: impl Fn(E) + 'static) {
    let listener = Closure::<dyn Fn(Event)>::new(move |event: Event| handle(event.unchecked_into())).into_js_value();
    let root = target.closest(".demo").ok().flatten().unwrap_throw();
    let options = AddEventListenerOptions::new();
    options.set_signal(field(&root, LIFE).unchecked_ref());
    target
        .add_event_listener_with_callback_and_add_event_listener_options(event, listener.unchecked_ref(), &options)
        .unwrap_throw();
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

/// The text with a capital and a full stop.
pub fn sentence(text: &str) -> String {
    let mut text = text.trim().to_owned();
    // A message may start with a file's name, whose case matters.
    if text
        .split(' ')
        .next()
        .is_some_and(|word| word.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '\''))
    {
        text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    }
    if text.ends_with(['.', '…']) { text } else { text + "." }
}
