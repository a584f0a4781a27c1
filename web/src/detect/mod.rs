//! The Detect view. The server finds the boxes and their risks; the gate is worked out here, with no request.

mod draw;
mod slider;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use leeway_shared::detection::Detections;
use leeway_shared::gate::{Budget, Evidence, GateRequest};
use leeway_shared::profile::Profile;
use serde::Deserialize;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, Element, File};

use crate::api;
use crate::dom::{self, Page, State, act, add};

/// A button's text, its file and the credit.
const SAMPLES: [(&str, &str, &str); 4] = [
    ("Astronaut", "astronaut.jpg", "Photo: NASA, public domain."),
    ("Coffee", "coffee.jpg", "Photo: Rachel Michetti, CC0."),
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
    id: String,
}

#[derive(Clone)]
enum Photo {
    Sample(String),
    Own(Blob),
}

/// What is on screen.
struct Shown {
    found: Detections,
    evidence: Option<Rc<Evidence>>,
    elements: Vec<[Element; 2]>,
}

struct View {
    page: Page,
    /// The newest that was asked for, whether or not it has been answered.
    photo: RefCell<Option<Photo>>,
    /// `None` until the user moves a control, so that the profile's own budget isn't rounded to the slider's steps.
    budget: Cell<Option<Budget>>,
    /// Counts requests, so that only the newest one's answer is shown.
    request: Cell<u32>,
    models: RefCell<Vec<Model>>,
    /// One that the user gave, which goes with each photo since its networks read the detector's features.
    profile: RefCell<Option<(File, Rc<Evidence>)>>,
    /// By model.
    evidence: RefCell<BTreeMap<String, Rc<Evidence>>>,
    shown: RefCell<Option<Shown>>,
    picked: Cell<Option<usize>>,
}

pub fn start(page: &Page) {
    let view = Rc::new(View {
        page: page.clone(),
        photo: RefCell::default(),
        budget: Cell::default(),
        request: Cell::default(),
        models: RefCell::default(),
        profile: RefCell::default(),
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
    act(&view, &page.get("own-profile-file"), "change", |view| {
        dom::files(view.page.input("own-profile-file").files())
            .into_iter()
            .for_each(|file| spawn_local(view.clone().open_profile(file)));
        view.page.set_value("own-profile-file", "");
    });
    act(&view, &page.get("own-profile"), "click", |view| view.use_profile(None));
    let dropped = view.clone();
    page.on_drop("detect", move |files| dropped.open_file(files));
    act(&view, &page.get("model"), "change", View::run);
    act(&view, &page.get("budget"), "input", |view| view.read_budget());
    act(&view, &page.get("budget-kind"), "change", |view| {
        slider::reset(&view.page);
        view.read_budget();
    });
    spawn_local(async move {
        match api::get::<Info>(&view.page.url("v1/info")).await {
            Ok(info) => {
                info.models.iter().for_each(|model| drop(add(&view.page.get("model"), "option", &[], &model.name)));
                view.models.replace(info.models);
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
        self.open(Photo::Sample(self.page.url(&format!("samples/{file}"))), credit);
    }

    fn open_file(self: &Rc<Self>, files: Vec<File>) {
        let (profiles, photos): (Vec<File>, Vec<File>) =
            files.into_iter().partition(|file| file.name().to_lowercase().ends_with(".json"));
        if let Some(file) = profiles.into_iter().next() {
            spawn_local(self.clone().open_profile(file));
        }
        if let Some(file) = photos.into_iter().next() {
            self.open(Photo::Own(file.clone().into()), &file.name());
        }
    }

    async fn open_profile(self: Rc<Self>, file: File) {
        match Profile::from_json(&dom::text_of(&file).await) {
            Err(why) => self.page.status("detect-status", State::Error, format!("{}: {why}.", file.name())),
            Ok(profile) if profile.results.is_some() => {
                self.page.status(
                    "detect-status",
                    State::Error,
                    "This profile is of a results file. Drop it on Calibrate, with such results.",
                );
            }
            Ok(profile) => {
                self.models
                    .borrow()
                    .iter()
                    .filter(|model| model.id == profile.model.name)
                    .for_each(|model| self.page.set_value("model", &model.name));
                self.use_profile(Some((file, Rc::new(profile.evidence))));
            }
        }
    }

    fn use_profile(self: &Rc<Self>, profile: Option<(File, Rc<Evidence>)>) {
        self.page.show("own-profile", profile.is_some());
        self.page.text(
            "own-profile",
            profile.as_ref().map(|(file, _)| format!("Remove {}", file.name())).unwrap_or_default(),
        );
        self.profile.replace(profile);
        self.budget.set(None);
        self.run();
    }

    fn open(self: &Rc<Self>, photo: Photo, credit: &str) {
        self.page.show("detect-result", false);
        self.page.text("credit", credit);
        self.photo.replace(Some(photo));
        self.run();
    }

    fn run(self: &Rc<Self>) {
        let Some(photo) = self.photo.borrow().clone() else { return };
        let (view, request) = (self.clone(), self.request.get() + 1);
        self.request.set(request);
        self.page.status("detect-status", State::Busy, "Detecting…");
        spawn_local(async move {
            let result = view.detect(photo).await;
            if view.request.get() == request {
                view.page.show("detect-result", result.is_ok());
                match result {
                    Ok((photo, found, evidence)) => view.show(photo, found, evidence),
                    Err(why) => view.page.status("detect-status", State::Error, why),
                }
            }
        });
    }

    async fn detect(&self, photo: Photo) -> Result<(Blob, Detections, Option<Rc<Evidence>>), String> {
        let photo = match photo {
            Photo::Sample(url) => api::get_blob(&url).await?,
            Photo::Own(file) => file,
        };
        let model = self.page.value("model");
        let url = |route: &str| api::with_query(&self.page.url(route), &[("model", model.clone())]);
        let own = self.profile.borrow().clone();
        if let Some((profile, evidence)) = own {
            let found = api::post(&url("v1/detect"), &[("image", &photo), ("profile", &profile)]).await?;
            return Ok((photo, found, Some(evidence)));
        }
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
        if let Some(gate) = found.gate.as_ref().filter(|_| self.budget.get().is_none()) {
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
        self.shown.replace(Some(Shown { found, evidence, elements }));
        self.apply_gate();
    }

    fn read_budget(&self) {
        self.budget.set(Some(slider::read(&self.page)));
        self.apply_gate();
    }

    fn apply_gate(&self) {
        let Some(Shown { found, evidence, elements }) = &*self.shown.borrow() else { return };
        let budget = self.budget.get().or(found.gate.as_ref().map(|served| served.budget)).unwrap_or_default();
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
