//! The Detect view. The server finds the boxes and their risks; the gate is worked out here, with no request.

mod draw;
mod slider;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use leeway_shared::detection::Detections;
use leeway_shared::gate::{Evidence, GateRequest};
use serde::Deserialize;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, Element, File};

use crate::api;
use crate::dom::{self, Page, State, act, add};

/// A button's text, its file and the credit.
const SAMPLES: [(&str, &str, &str); 4] = [
    ("Coffee", "coffee.jpg", "Photo: Rachel Michetti, CC0."),
    ("Astronaut", "astronaut.jpg", "Photo: NASA, public domain."),
    ("Cat", "cat.jpg", "Photo: Stéfan van der Walt, CC0."),
    ("Kitchen", "kitchen-1.jpg", "A rendered kitchen."),
];

#[derive(Deserialize)]
struct Info {
    models: Vec<Model>,
}

#[derive(Deserialize)]
struct Model {
    name: String,
}

/// What is on screen.
struct Shown {
    found: Detections,
    evidence: Option<Rc<Evidence>>,
    elements: Vec<[Element; 2]>,
}

struct View {
    page: Page,
    photo: RefCell<Option<Blob>>,
    /// Counts requests, so that only the newest one's answer is shown.
    request: Cell<u32>,
    /// By model.
    evidence: RefCell<BTreeMap<String, Rc<Evidence>>>,
    shown: RefCell<Option<Shown>>,
    picked: Cell<Option<usize>>,
}

pub fn start(page: &Page) {
    let view = Rc::new(View {
        page: page.clone(),
        photo: RefCell::default(),
        request: Cell::default(),
        evidence: RefCell::default(),
        shown: RefCell::default(),
        picked: Cell::default(),
    });
    for (name, file, credit) in SAMPLES {
        act(&view, &add(&page.get("photo-samples"), "button", &[], name), "click", move |view| {
            view.open_sample(file, credit)
        });
    }
    act(&view, &page.get("photo-file"), "change", |view| {
        view.open_file(dom::files(view.page.input("photo-file").files()));
        view.page.set_value("photo-file", "");
    });
    let dropped = view.clone();
    page.on_drop("detect", move |files| dropped.open_file(files));
    act(&view, &page.get("model"), "change", |view| {
        let photo = view.photo.borrow().clone();
        view.run(async { photo.ok_or_else(|| "Choose a photo.".into()) });
    });
    act(&view, &page.get("budget"), "input", |view| view.apply_gate());
    act(&view, &page.get("budget-kind"), "change", |view| {
        slider::reset(&view.page);
        view.apply_gate();
    });
    spawn_local(async move {
        match api::get::<Info>(&view.page.url("v1/info")).await {
            Ok(info) => {
                info.models.iter().for_each(|model| drop(add(&view.page.get("model"), "option", &[], &model.name)))
            }
            Err(why) => return view.page.status("detect-status", State::Error, why),
        }
        if view.request.get() == 0 {
            view.open_sample(SAMPLES[0].1, SAMPLES[0].2);
        }
    });
}

impl View {
    fn open_sample(self: &Rc<Self>, file: &str, credit: &str) {
        let url = self.page.url(&format!("samples/{file}"));
        self.page.text("credit", credit);
        self.run(async move { api::get_blob(&url).await });
    }

    fn open_file(self: &Rc<Self>, files: Vec<File>) {
        if let Some(file) = files.into_iter().next() {
            self.page.text("credit", file.name());
            self.run(async { Ok(file.into()) });
        }
    }

    fn run(self: &Rc<Self>, photo: impl Future<Output = Result<Blob, String>> + 'static) {
        let (view, request) = (self.clone(), self.request.get() + 1);
        self.request.set(request);
        self.page.status("detect-status", State::Busy, "Detecting…");
        spawn_local(async move {
            let result = async { view.detect(photo.await?).await }.await;
            if view.request.get() == request {
                view.page.show("detect-result", result.is_ok());
                match result {
                    Ok((photo, found, evidence)) => view.show(photo, found, evidence),
                    Err(why) => view.page.status("detect-status", State::Error, why),
                }
            }
        });
    }

    async fn detect(&self, photo: Blob) -> Result<(Blob, Detections, Option<Rc<Evidence>>), String> {
        let model = self.page.value("model");
        let url = |route: &str| api::with_query(&self.page.url(route), &[("model", model.clone())]);
        let found: Detections = api::post(&url("v1/detect"), &[("image", &photo)]).await?;
        if found.gate.is_some() && !self.evidence.borrow().contains_key(&model) {
            let evidence = api::get(&url("v1/evidence")).await?;
            self.evidence.borrow_mut().insert(model.clone(), Rc::new(evidence));
        }
        Ok((photo, found, self.evidence.borrow().get(&model).cloned()))
    }

    fn show(self: &Rc<Self>, photo: Blob, found: Detections, evidence: Option<Rc<Evidence>>) {
        let page = &self.page;
        page.link("photo", "src", &photo);
        page.show("gate", evidence.is_some());
        page.status(
            "detect-status",
            State::Done,
            format!("{} on {}, {}×{} px", found.model, found.device, found.width, found.height),
        );
        if let Some(gate) = found.gate.as_ref().filter(|_| !page.get("budget").has_attribute("max")) {
            slider::write(page, gate.budget);
        }
        let elements = draw::draw(page, &found);
        for (index, pair) in elements.iter().enumerate() {
            for element in pair {
                act(self, element, "click", move |view| {
                    view.picked.set(Some(index).filter(|_| view.picked.get() != Some(index)));
                    view.apply_gate();
                });
            }
        }
        self.picked.set(None);
        self.photo.replace(Some(photo));
        self.shown.replace(Some(Shown { found, evidence, elements }));
        self.apply_gate();
    }

    fn apply_gate(&self) {
        let Some(Shown { found, evidence, elements }) = &*self.shown.borrow() else { return };
        let budget = slider::read(&self.page);
        self.page.text("budget-text", slider::describe(budget));
        let gate = evidence.as_ref().zip(found.gate.as_ref()).and_then(|(evidence, served)| {
            let gate = evidence.gate(&GateRequest { budget, iou: served.iou, per_class: !served.per_class.is_empty() });
            self.page.text(
                "outcome",
                gate.as_ref().map_or_else(|why| format!("{why}."), |gate| slider::outcome(gate, evidence.images)),
            );
            gate.ok()
        });
        let keeps: Vec<Option<bool>> = found
            .detections
            .iter()
            .map(|detection| Some(gate.as_ref()?.keeps(&detection.label, detection.risk?)))
            .collect();
        draw::restyle(&self.page, elements, &keeps, self.picked.get());
    }
}
