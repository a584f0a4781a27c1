//! A view's status line, with its progress bar and its buttons, and the element's events.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use wasm_bindgen::prelude::*;
use web_sys::{AbortController, AbortSignal, Element};

use crate::dom;
use crate::dom::{Page, act, set};

pub struct Status {
    page: Page,
    view: &'static str,
    /// Cancels the newest task.
    controller: RefCell<AbortController>,
    /// Whether that task's input is at fault, so that it is no use to try again.
    is_refused: Cell<bool>,
}

/// A wait. It is over once it has finished, been cancelled, or been replaced by a newer one.
#[derive(Clone)]
pub struct Task {
    status: Rc<Status>,
    pub signal: AbortSignal,
}

impl Status {
    pub fn new(page: &Page, view: &'static str) -> Rc<Self> {
        let controller = RefCell::new(AbortController::new().unwrap_throw());
        let status = Rc::new(Self { page: page.clone(), view, controller, is_refused: Cell::default() });
        act(&status, &status.part("cancel"), "click", |status| {
            status.end();
            status.write("cancelled", "Cancelled.");
            dom::focus(&status.part("retry"));
        });
        status
    }

    fn part(&self, name: &str) -> Element {
        self.page.get(&format!("{}-{name}", self.view))
    }

    /// Has the button that follows an error or a cancellation call `again`.
    pub fn on_retry<V: 'static>(&self, view: &Rc<V>, again: fn(&Rc<V>)) {
        let line = self.part("status");
        act(view, &self.part("retry"), "click", move |view| {
            dom::focus(&line);
            again(view);
        });
    }

    /// Starts a task, and ends the one before it.
    pub fn begin(self: &Rc<Self>, what: &str) -> Task {
        let controller = AbortController::new().unwrap_throw();
        let task = Task { status: self.clone(), signal: controller.signal() };
        self.controller.replace(controller).abort();
        self.is_refused.set(false);
        task.progress(what, 0, 0);
        task
    }

    /// Ends any task, and leaves the line as it is.
    pub fn end(&self) {
        self.controller.borrow().abort();
    }

    /// Ends any task, with a message or an error.
    pub fn settle(&self, outcome: Result<String, String>) {
        self.end();
        match outcome {
            Ok(message) => self.write("done", &message),
            Err(why) => {
                let message = dom::sentence(&why);
                self.write("error", &message);
                self.emit("error", &[("message", message.into())]);
            }
        }
    }

    /// Ends any task, with an error that would only come again.
    pub fn refuse(&self, why: String) {
        self.is_refused.set(true);
        self.settle(Err(why));
    }

    /// Tells the element's listeners what is shown, which is given as JSON text.
    pub fn announce(&self, result: &str) {
        self.emit("result", &[("result", js_sys::JSON::parse(result).unwrap_or_default())]);
    }

    /// A screen reader reads out each change of the text, so counts are left to the bar.
    fn write(&self, state: &str, text: &str) {
        let line = self.part("status");
        set(&line, "data-state", state);
        dom::flag(&line, "data-refused", state != "busy" && self.is_refused.take());
        if line.text_content().as_deref() != Some(text) {
            line.set_text_content(Some(text));
        }
    }

    fn emit(&self, name: &str, fields: &[(&str, JsValue)]) {
        self.page.emit(name, &[&[("view", self.view.into())], fields].concat());
        if name != "progress" {
            self.page.changed();
        }
    }
}

impl Task {
    pub fn page(&self) -> &Page {
        &self.status.page
    }

    pub fn is_over(&self) -> bool {
        self.signal.aborted()
    }

    /// `all` is 0 where the amount of work isn't known.
    pub fn progress(&self, what: &str, done: u32, all: u32) {
        if self.is_over() {
            return;
        }
        let bar = self.status.part("progress");
        match all {
            0 => bar.remove_attribute("value").unwrap_throw(),
            _ => set(&bar, "value", f64::from(done) / f64::from(all)),
        }
        self.status.write("busy", &format!("{what}…"));
        self.status.emit("progress", &[("message", what.into()), ("done", done.into()), ("total", all.into())]);
    }

    /// Marks an error as the input's fault.
    pub fn refusal(&self, why: String) -> String {
        if !self.is_over() {
            self.status.is_refused.set(true);
        }
        why
    }

    /// Fails if it is over, so that nothing more is shown for it.
    pub fn check(&self) -> Result<(), String> {
        if self.is_over() { Err(String::new()) } else { Ok(()) }
    }

    /// Does `work`, and settles the status with its outcome unless the task is over by then.
    pub fn run(self, work: impl AsyncFnOnce(&Task) -> Result<String, String> + 'static) {
        wasm_bindgen_futures::spawn_local(async move {
            let outcome = work(&self).await;
            if !self.is_over() {
                self.status.settle(outcome);
            }
        });
    }
}
