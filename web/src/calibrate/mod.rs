//! The Calibrate view. A worker reads the files and does all the work, so they never leave the browser.

pub mod job;

use std::cell::RefCell;
use std::rc::Rc;

use leeway_shared::gate::{Budget, GateRequest};
use serde::de::DeserializeOwned;
use wasm_bindgen_futures::spawn_local;
use web_sys::File;

use self::job::{Options, Outputs};
use crate::dom::{self, Page, State, act};
use crate::worker::{Job, Jobs, Reply};

/// The three files, in the order that the worker takes them. Each name starts its controls' ids.
const SLOTS: [&str; 3] = ["labels", "results", "profile"];
const CONTROLS: [&str; 8] =
    ["fit-budget", "fit-figure", "fit-iou", "fit-per-class", "fit-gate", "fit-ids", "fit-map", "fit-group"];
const STATUS: &str = "calibrate-status";

struct View {
    page: Page,
    files: RefCell<[Option<File>; 3]>,
    jobs: Jobs,
}

pub fn start(page: &Page) {
    let view = Rc::new(View { page: page.clone(), files: RefCell::default(), jobs: Jobs::default() });
    for (slot, name) in SLOTS.into_iter().enumerate() {
        act(&view, &page.get(&format!("{name}-file")), "change", move |view| {
            let input = format!("{name}-file");
            view.files.borrow_mut()[slot] = dom::files(view.page.input(&input).files()).pop();
            view.page.set_value(&input, "");
            view.run();
        });
        act(&view, &page.get(&format!("{name}-remove")), "click", move |view| {
            view.files.borrow_mut()[slot] = None;
            view.run();
        });
    }
    act(&view, &page.get("fit-budget"), "change", |view| {
        let usual = [("keep", 0.95), ("remove", 0.9), ("precision", 0.9)]
            .into_iter()
            .find(|usual| usual.0 == view.page.value("fit-budget"));
        view.page.set_value("fit-figure", usual.map_or(1.0, |usual| usual.1));
    });
    CONTROLS.iter().for_each(|id| act(&view, &page.get(id), "change", View::run));
    act(&view, &page.get("fit-cancel"), "click", |view| {
        view.jobs.cancel();
        view.settle(State::Done, "Cancelled. Change a file or a setting to start again.");
    });
    let dropped = view.clone();
    page.on_drop("calibrate", move |files| spawn_local(dropped.clone().take(files)));
    view.run();
}

impl View {
    /// Tells dropped files apart by how they start. Of two objects, the results are the one whose name says so.
    async fn take(self: Rc<Self>, files: Vec<File>) {
        for file in files {
            let (start, name) = (dom::start_of(&file).await, file.name().to_lowercase());
            let is_results = start.starts_with('[')
                || (["result", "pred"].iter().any(|word| name.contains(word)) && !name.contains("label"));
            let slot = if start.contains("leeway_profile") { 2 } else { usize::from(is_results) };
            self.files.borrow_mut()[slot] = Some(file);
        }
        self.run();
    }

    fn options(&self) -> Result<Options, String> {
        fn chosen<T: DeserializeOwned>(value: String) -> Option<T> {
            serde_json::from_value(value.into()).ok()
        }
        let (page, figure) = (&self.page, self.page.value("fit-figure").parse().unwrap_or(f64::NAN));
        let budget = match page.value("fit-budget").as_str() {
            "keep" => Some(Budget::Keep(figure)),
            "remove" => Some(Budget::Remove(figure)),
            "precision" => Some(Budget::Precision(figure)),
            "miss_cost" => Some(Budget::MissCost(figure)),
            _ => None,
        };
        page.show("fit-request", budget.is_some());
        let request = budget.map(|budget| {
            Ok(GateRequest {
                budget: budget.checked()?,
                iou: page.value("fit-iou").parse()?,
                per_class: page.input("fit-per-class").checked(),
            })
        });
        Ok(Options {
            request: request.transpose().map_err(|why: leeway_shared::gate::BudgetError| why.to_string())?,
            gate: chosen(page.value("fit-gate")),
            numbering: chosen(page.value("fit-ids")),
            class_map: page.value("fit-map"),
            group_by: page.value("fit-group"),
        })
    }

    fn run(self: &Rc<Self>) {
        self.jobs.cancel();
        let (page, files) = (&self.page, self.files.borrow().clone());
        for (name, file) in SLOTS.iter().zip(&files) {
            page.text(&format!("{name}-name"), file.as_ref().map(File::name).unwrap_or_default());
            page.show(&format!("{name}-remove"), file.is_some());
        }
        page.show("fit-result", false);
        let options = match (self.options(), &files) {
            (Err(why), _) => return self.settle(State::Error, &why),
            (_, [_, None, _]) => {
                return self.settle(State::Done, "Add a detector's results, and their labels or a profile.");
            }
            (_, [None, _, None]) => {
                return self
                    .settle(State::Done, "Add the labels to fit a profile, or a profile to filter the results.");
            }
            (Ok(options), _) => options,
        };
        page.status(STATUS, State::Busy, "Reading the files…");
        page.show("fit-cancel", true);
        let view = self.clone();
        self.jobs.start(&page.url("leeway/worker.js"), &Job::Calibrate(options), &files, move |reply| match reply {
            Reply::Progress(what, done, all) => {
                view.page.status(STATUS, State::Busy, format!("Working in this browser: {what}, {done} of {all}…"))
            }
            Reply::Calibrated(outputs) => view.show(&outputs),
            Reply::Failed(why) => view.settle(State::Error, &why),
            Reply::Plan(..) | Reply::Map(_) => {}
        });
    }

    fn settle(&self, state: State, text: &str) {
        self.page.status(STATUS, state, text);
        self.page.show("fit-cancel", false);
    }

    fn show(&self, outputs: &Outputs) {
        let page = &self.page;
        let saves = [
            ("save-profile", outputs.profile.as_ref(), "application/json"),
            ("save-report", outputs.report.as_ref(), "text/html"),
            ("save-figures", outputs.figures.as_ref(), "application/json"),
            ("save-filtered", Some(&outputs.filtered), "application/json"),
        ];
        for (id, text, kind) in saves {
            page.show(id, text.is_some());
            text.inspect(|text| page.link(id, "href", &dom::blob(text, kind)));
        }
        page.show("report", outputs.report.is_some());
        dom::set(&page.get("report"), "srcdoc", outputs.report.as_deref().unwrap_or_default());
        page.show("fit-result", true);
        self.settle(State::Done, &outputs.message);
    }
}
