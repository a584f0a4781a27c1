//! The Calibrate view. A worker reads the files and does all the work, so they never leave the browser.

mod answer;
mod controls;
mod shelf;

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::{Array, Uint8Array};
use leeway_report::numbers::count;
use leeway_report::role::FileRole;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, File};

use self::answer::{Answer, SAVES};
use self::shelf::{Shelf, Step};
use crate::detect::slider;
use crate::dom::{Page, act, field};
use crate::embed::OnScreen;
use crate::source::Source;
use crate::status::{Status, Task};
use crate::view::DemoView;
use crate::worker::Line;
use crate::{dom, source};

#[wasm_bindgen(raw_module = "../dropped.js")]
extern "C" {
    /// Its path from what was dropped or chosen.
    #[wasm_bindgen(js_name = pathOf)]
    fn path_of(file: &File) -> String;
}

/// The roles that the view lists: each one's start of its controls' ids, and what such a file holds.
const SLOTS: [(FileRole, &str, &str); 5] = [
    (FileRole::Labels, "labels", "labels"),
    (FileRole::Names, "names", "class names"),
    (FileRole::Image, "images", "an image"),
    (FileRole::Results, "results", "a detector's results"),
    (FileRole::Profile, "profile", "a profile"),
];
/// So many files are named one by one.
const MAX_NAMED: usize = 3;
/// A file takes a while to hand to a worker, so no more than these go in one task.
const FILES_A_MESSAGE: usize = 100;

/// How files came.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Dropped,
    /// By the button for this role.
    Chosen(FileRole),
    /// To join the results that are there.
    Added,
    /// As the element's `profile`.
    Named,
}

struct CalibrateView {
    page: Page,
    status: Rc<Status>,
    line: Line,
    /// What has come and is not yet told apart, oldest first.
    arrivals: RefCell<Vec<(Vec<Source>, Way)>>,
    /// Each file, with its address if it has one.
    shelf: RefCell<Shelf<(File, Option<String>)>>,
    /// What is on screen.
    answer: RefCell<Option<Answer>>,
    /// The profile that was fitted last, while only other results have come since and they have given no answer.
    last_fit: RefCell<Option<Blob>>,
}

pub fn start(page: &Page) -> Rc<dyn DemoView> {
    let view = Rc::new(CalibrateView {
        page: page.clone(),
        status: Status::new(page, "calibrate"),
        line: Line::new("fitter-worker.js"),
        arrivals: RefCell::default(),
        shelf: RefCell::default(),
        answer: RefCell::default(),
        last_fit: RefCell::default(),
    });
    for (id, way) in [
        ("labels-file", Way::Chosen(FileRole::Labels)),
        ("results-file", Way::Chosen(FileRole::Results)),
        ("profile-file", Way::Chosen(FileRole::Profile)),
        ("folder-file", Way::Dropped),
        ("more-results-file", Way::Added),
    ] {
        page.on_choice(&view, id, move |view, files| view.receive(files, way));
    }
    for (role, name, _) in SLOTS {
        act(&view, &page.get(&format!("{name}-remove")), "click", move |view| {
            view.shelf.borrow_mut().remove(role);
            dom::focus(&view.page.get("calibrate-status"));
            view.run();
        });
    }
    for (place, (id, name)) in SAVES.into_iter().enumerate() {
        act(&view, &page.get(id), "click", move |view| {
            view.saved(place).inspect(|file| source::save(name, file));
        });
    }
    act(&view, &page.get("fit-budget"), "change", |view| {
        let usual = slider::usual(&view.page.value("fit-budget"));
        view.page.set_value("fit-figure", usual.map_or(1.0, |usual| usual.value()));
    });
    for id in controls::ids() {
        act(&view, &page.get(id), "change", CalibrateView::run);
    }
    act(&view, &page.get("fit-sample"), "click", |view| view.start_over(None));
    act(&view, &page.get("fit-reuse"), "click", |view| {
        dom::focus(&view.page.get("results-file"));
        view.start_over(view.saved(0));
    });
    act(&view, &page.get("use-last-fit"), "click", |view| {
        dom::focus(&view.page.get("calibrate-status"));
        view.shelve(view.last_fit.take());
    });
    view.status.on_retry(&view, CalibrateView::run);
    view
}

impl DemoView for CalibrateView {
    fn follow(self: Rc<Self>, is_new: &dyn Fn(&str) -> bool) {
        if is_new("profile") {
            let mut shelf = self.shelf.borrow_mut();
            if shelf.of(FileRole::Profile).any(|(_, address)| address.is_some()) {
                shelf.remove(FileRole::Profile);
            }
            let mut arrivals = self.arrivals.borrow_mut();
            arrivals.retain(|(_, way)| *way != Way::Named);
            arrivals.extend(self.page.address("profile").map(|address| (vec![Source::Address(address)], Way::Named)));
        }
        if controls::follow(&self.page, is_new) || is_new("profile") {
            self.run();
        }
    }

    fn take(self: Rc<Self>, files: Vec<File>) {
        self.receive(files, Way::Dropped);
    }

    fn on_screen(&self) -> OnScreen {
        let mut shown = OnScreen::default();
        for (_, (_, address)) in self.shelf.borrow().all() {
            match address {
                Some(address) => shown.add_file("profile", &Source::Address(address.clone())),
                None => shown.has_own = true,
            }
        }
        controls::on_screen(&self.page, &mut shown);
        shown
    }

    fn stop(&self) {
        self.status.end();
        self.line.close("");
    }
}

fn named_file(content: &Blob, name: &str) -> File {
    File::new_with_blob_sequence(&Array::of1(content), name).unwrap_throw()
}

impl CalibrateView {
    fn saved(&self, place: usize) -> Option<Blob> {
        self.answer.borrow().as_ref()?.file(place)
    }

    fn receive(self: &Rc<Self>, files: Vec<File>, way: Way) {
        if files.is_empty() {
            return;
        }
        if let Some(profile) = self.saved(0).filter(|_| self.shelf.borrow().step() == Step::Run) {
            self.last_fit.replace(Some(profile));
        }
        let mut arrivals = self.arrivals.borrow_mut();
        // The element's profile may be what keeps failing.
        if self.page.get("calibrate-status").get_attribute("data-state").is_some_and(|state| state != "busy") {
            arrivals.clear();
        }
        arrivals.push((files.into_iter().map(Source::File).collect(), way));
        drop(arrivals);
        self.run();
    }

    /// Puts all files away, but for a profile that was just fitted.
    fn start_over(self: &Rc<Self>, profile: Option<Blob>) {
        self.arrivals.take();
        self.last_fit.take();
        self.shelf.take();
        self.shelve(profile);
    }

    /// Goes on with a profile that was fitted here, as with one that was dropped.
    fn shelve(self: &Rc<Self>, profile: Option<Blob>) {
        let profile = profile.map(|profile| (FileRole::Profile, (named_file(&profile, SAVES[0].1), None)));
        self.shelf.borrow_mut().take(profile.into_iter().collect(), false);
        self.run();
    }

    /// Whatever was shown goes first, so that no figure or download outlives its files.
    fn run(self: &Rc<Self>) {
        self.answer.take();
        self.page.show("fit-result", false);
        self.offer_retry(Some("Try again"));
        self.page.show("use-last-fit", false);
        self.list();
        let view = self.clone();
        self.status.begin("Reading the files").run(async move |task| {
            let remark = view.sort_arrivals(task).await?;
            let outcome = view.work(task).await;
            if outcome.is_err() && !task.is_over() && view.last_fit.borrow().is_some() {
                view.offer_retry(None);
                view.page.show("use-last-fit", true);
            }
            outcome.map(|text| format!("{remark}{text}")).map_err(|why| format!("{remark}{}", dom::sentence(&why)))
        });
    }

    fn offer_retry(&self, text: Option<&str>) {
        self.page.show("calibrate-retry", text.is_some());
        self.page.text("calibrate-retry", text.unwrap_or_default());
    }

    fn list(&self) {
        let shelf = self.shelf.borrow();
        for (role, name, _) in SLOTS {
            self.page.text(&format!("{name}-name"), describe(&shelf, role));
            self.page.show(&format!("{name}-slot"), shelf.has(role));
        }
        let is_sample = shelf.step() == Step::Sample && self.arrivals.borrow().is_empty();
        dom::set(&self.page.get("fit-sample"), "aria-pressed", is_sample);
    }

    /// Puts what has come on the shelf. It gives what the visitor should know of that, with a space after it.
    async fn sort_arrivals(&self, task: &Task) -> Result<String, String> {
        let mut remark = String::new();
        let mut refusal = None;
        loop {
            let Some((sources, way)) = self.arrivals.borrow().first().cloned() else { break };
            let mut files = Vec::new();
            for source in sources {
                files.push(match &source {
                    Source::File(file) => (file.clone(), None),
                    Source::Address(url) => (named_file(&source.blob(task).await?, &source.name()), Some(url.clone())),
                });
            }
            self.hand_over(task, files.iter().map(|(file, _)| file.clone()).collect()).await?;
            let sorted = self.line.ask(Some(task), "sort", &[], |what| what).await?;
            task.check()?;
            self.arrivals.borrow_mut().remove(0);
            let roles =
                Vec::from_iter(Uint8Array::new(&field(&sorted, "roles")).to_vec().into_iter().map(FileRole::of));
            // The element's profile may be a model's, which is the Detect view's.
            if way != Way::Named || roles != [FileRole::ModelProfile] {
                refusal = refusal.or(field(&sorted, "refusal").as_string());
            }
            let mut shelf = self.shelf.borrow_mut();
            let earlier = describe(&shelf, FileRole::Results);
            let brings = |role: FileRole| roles.contains(&role);
            shelf.take(roles.iter().copied().zip(files).collect(), way == Way::Added);
            if let Some((role, _, holds)) = SLOTS.into_iter().find(|slot| brings(slot.0))
                && matches!(way, Way::Chosen(meant) if !brings(meant))
            {
                remark += &format!("{} holds {holds}, and is taken as that. ", describe(&shelf, role));
            }
            if [FileRole::Labels, FileRole::Profile].into_iter().any(brings) {
                self.last_fit.take();
            }
            let is_replaced = !earlier.is_empty() && earlier != describe(&shelf, FileRole::Results);
            if is_replaced && way != Way::Added && roles.iter().all(|&role| role == FileRole::Results) {
                remark += &format!("These results take the place of {earlier}; “Add more” reads several as one. ");
            }
        }
        self.list();
        let Some(why) = refusal else { return Ok(remark) };
        dom::set(&self.page.get("fit-sample"), "aria-pressed", false);
        self.offer_retry((self.shelf.borrow().step() == Step::Run).then_some("Go on without it"));
        Err(why)
    }

    /// Gives the worker the files of its next job.
    async fn hand_over(&self, task: &Task, files: Vec<File>) -> Result<(), String> {
        for start in (0..=files.len()).step_by(FILES_A_MESSAGE) {
            let some = || files[start..].iter().take(FILES_A_MESSAGE);
            let paths = Array::from_iter(some().map(|file| JsValue::from(path_of(file))));
            let arguments = [start.into(), Array::from_iter(some()).into(), paths.into()];
            self.line.ask(Some(task), "hold", &arguments, |what| what).await?;
        }
        Ok(())
    }

    /// Gives the status line's text.
    async fn work(&self, task: &Task) -> Result<String, String> {
        let [options, class_map, missing_labels] = controls::arguments(&self.page)?;
        let step = self.shelf.borrow().step();
        if let Step::Ask(text) = step {
            return Ok(text.into());
        }
        let (roles, files): (Vec<u8>, _) =
            self.shelf.borrow().all().map(|(role, (file, _))| (role as u8, file.clone())).unzip();
        self.hand_over(task, files).await?;
        let arguments = [Uint8Array::from(&roles[..]).into(), options, class_map, missing_labels];
        let describe = |what| format!("Working through the {what} in this browser");
        let answer = Answer(self.line.ask(Some(task), "run", &arguments, describe).await?);
        task.check()?;
        let text = answer.show(&self.page, step == Step::Sample);
        let report = answer.report();
        self.answer.replace(Some(answer));
        self.last_fit.take();
        self.status.announce(report.as_deref().unwrap_or("null"));
        Ok(text)
    }
}

/// The files in one role, by their names or their number.
fn describe(shelf: &Shelf<(File, Option<String>)>, role: FileRole) -> String {
    let names = Vec::from_iter(shelf.of(role).take(MAX_NAMED).map(|(file, _)| path_of(file)));
    match shelf.of(role).count() {
        ..=MAX_NAMED => names.join(", "),
        all => format!("{} and {} more files", names[0], count((all - 1) as f64)),
    }
}
