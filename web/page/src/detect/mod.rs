//! The Detect view: a photo's boxes, each with its error band, its risk and the gate's verdict.

mod board;
mod boxes;
mod choice;
mod draw;
mod explain;
mod finder;
mod save;
pub mod slider;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use web_sys::File;

use self::board::Board;
use self::choice::{Choice, Request};
use self::finder::{Finder, ProfileOutline};
use crate::address;
use crate::dom::{Page, act, add};
use crate::embed::OnScreen;
use crate::mirror::{self, Mirrored};
use crate::source::Source;
use crate::status::{Status, Task};
use crate::view::DemoView;
use crate::{dom, source, uploads};

/// The controls that choose what finds the boxes, and those that choose which of them are seen.
const FINDING: [Mirrored; 2] = [("model", "model"), ("tiles", "views")];
const SHOWING: [Mirrored; 2] = [("class", "label"), ("with-rejected", "rejected")];

struct DetectView {
    page: Page,
    status: Rc<Status>,
    finder: Finder,
    board: Rc<Board>,
    choice: RefCell<Choice<Source>>,
    /// The photo that the attributes last named, once they have been read.
    named: RefCell<Option<Option<String>>>,
    has_wrong_budget: Cell<bool>,
}

pub fn start(page: &Page) -> Rc<dyn DemoView> {
    let status = Status::new(page, "detect");
    let view = Rc::new(DetectView {
        page: page.clone(),
        finder: Finder::new(page),
        board: Board::new(page, status.clone()),
        status,
        choice: RefCell::default(),
        named: RefCell::default(),
        has_wrong_budget: Cell::default(),
    });
    for (index, sample) in page.site.photos.iter().enumerate() {
        act(&view, &add(&page.get("photo-samples"), "button", &[], &sample.name), "click", move |view| {
            view.ask(|request| request.photo = view.sample(index));
        });
    }
    for id in ["photo-file", "camera-file"] {
        page.on_choice(&view, id, DemoView::take);
    }
    page.on_choice(&view, "own-profile-file", |view, mut files| {
        view.ask(|request| request.profile = files.pop().map(Source::File));
    });
    act(&view, &page.get("own-profile"), "click", |view| {
        dom::focus(&view.page.get("own-profile-file"));
        view.ask(|request| request.profile = None);
    });
    for (id, _) in FINDING {
        act(&view, &page.get(id), "change", |view| view.ask(|_| ()));
    }
    act(&view, &page.get("list-models"), "click", |view| {
        let view = view.clone();
        view.status.begin("Asking the server for its models").run(async move |task| {
            let models = view.finder.models(task).await?;
            view.page.show("list-models", false);
            dom::focus(&view.page.get("model"));
            Ok(format!("The server has {} to choose from.", models.len()))
        });
    });
    view.status.on_retry(&view, DetectView::run);
    view
}

impl DemoView for DetectView {
    fn follow(self: Rc<Self>, is_new: &dyn Fn(&str) -> bool) {
        let page = &self.page;
        let in_browser = self.finder.in_browser();
        let staying = in_browser.map(|files| {
            format!(
                "Your picture stays in this browser, which first fetches a {} MB detector.",
                files.bytes.div_ceil(1_000_000)
            )
        });
        page.text("photo-note", staying.unwrap_or_else(|| uploads::note(page)));
        page.show("model-row", in_browser.is_none() && address::api(page).is_ok());
        ["photo-pickers", "models"]
            .iter()
            .for_each(|id| page.show(id, in_browser.is_some() || address::api(page).is_ok()));
        let [named, _] = page.photos();
        let is_another = self.named.replace(Some(named.clone())) != Some(named.clone());
        // A visitor's files go only where the page said that they would when they were chosen.
        let is_own = |source: &Option<Source>| is_new("api") && matches!(source, Some(Source::File(_)));
        let is_new_finder = mirror::follow(page, &FINDING, is_new);
        let must_find = is_another || is_new_finder || is_new("profile") || is_new("api");
        if must_find {
            self.choice.borrow_mut().impose(&|request| {
                if is_another || is_own(&request.photo) {
                    request.photo = named.clone().map(Source::Address).or_else(|| self.sample(0));
                }
                if is_new("profile") || is_own(&request.profile) {
                    request.profile = page.address("profile").map(Source::Address);
                }
            });
        }
        if mirror::follow(page, &SHOWING, is_new) {
            self.board.refresh();
        }
        let budget = slider::asked(page).transpose();
        if is_new("budget") || is_new("profile") {
            self.board.set_budget(budget.clone().unwrap_or_default());
        }
        let had_fault = self.has_wrong_budget.replace(budget.is_err());
        match budget {
            _ if must_find => self.run(),
            Ok(_) if had_fault => self.run(),
            Err(why) if is_new("budget") => self.status.settle(Err(why)),
            _ => {}
        }
    }

    fn take(self: Rc<Self>, files: Vec<File>) {
        let (mut profiles, mut photos): (Vec<File>, Vec<File>) = files.into_iter().partition(source::is_json);
        if photos.len() > 1 || profiles.len() > 1 {
            let advice = "Detect takes one photo at a time. Labels, results and their folders go on Calibrate.";
            return self.status.settle(Err(advice.into()));
        }
        self.ask(|request| {
            request.photo = photos.pop().map(Source::File).or(request.photo.take());
            request.profile = profiles.pop().map(Source::File).or(request.profile.take());
        });
    }

    fn on_screen(&self) -> OnScreen {
        let mut shown = OnScreen::default();
        let choice = self.choice.borrow();
        let Request { photo, profile } = if choice.shown().photo.is_some() { choice.shown() } else { choice.asked() };
        photo.iter().for_each(|photo| shown.add_file("src", photo));
        profile.iter().for_each(|profile| shown.add_file("profile", profile));
        let budget = self.board.budget.get().or(self.board.judged_by());
        budget.inspect(|budget| shown.add("budget", format!("{}={}", budget.option(), budget.value())));
        mirror::on_screen(&self.page, &[FINDING, SHOWING].concat(), &mut shown);
        shown
    }

    fn stop(&self) {
        self.status.end();
        self.finder.line.close("");
    }
}

impl DetectView {
    fn sample(&self, index: usize) -> Option<Source> {
        Some(Source::Address(self.page.url(self.page.site.photos.get(index)?.picture.as_ref()?)))
    }

    fn ask(self: &Rc<Self>, change: impl FnOnce(&mut Request<Source>)) {
        change(self.choice.borrow_mut().change());
        self.run();
    }

    fn run(self: &Rc<Self>) {
        let Request { photo, profile } = self.choice.borrow_mut().begin();
        self.name_profile();
        let Some(photo) = photo else { return };
        let view = self.clone();
        self.status.begin("Opening the photo").run(async move |task| {
            let outcome = view.detect(task, photo, profile).await;
            if outcome.is_err() && !task.is_over() {
                view.choice.borrow_mut().fail();
                view.name_profile();
            }
            outcome
        });
    }

    /// `None` for a results file's that the attribute names, which is then meant for Calibrate.
    async fn read_profile(task: &Task, source: &Source) -> Result<Option<(web_sys::Blob, ProfileOutline)>, String> {
        match ProfileOutline::read(task, source).await? {
            read if read.1.results.is_none() => Ok(Some(read)),
            _ if source.address().is_some() => Ok(None),
            _ => Err("This profile is of a results file. Drop it on Calibrate, with such results.".into()),
        }
    }

    fn name_profile(&self) {
        let name = self.choice.borrow().profile().map(Source::name);
        self.page.show("own-profile", name.is_some());
        self.page.text("own-profile", format!("Remove {}", name.unwrap_or_default()));
    }

    /// Gives the status line's text.
    async fn detect(&self, task: &Task, photo: Source, source: Option<Source>) -> Result<String, String> {
        let page = &self.page;
        let profile = if let Some(it) = &source { Self::read_profile(task, it).await? } else { None };
        let found = self.finder.find(task, &photo, profile.as_ref()).await?;
        task.check()?;
        let sample = photo.among(page, &page.site.photos, |sample| sample.picture.as_ref());
        let credit = sample.map(|index| page.site.photos[index].credit.clone()).filter(|credit| !credit.is_empty());
        page.press("photo-samples", sample);
        page.text("credit", credit.or(found.detections.image.clone()).unwrap_or_default());
        let url = found.evidence.clone();
        let (width, height) = (found.detections.width, found.detections.height);
        let done = format!("Boxes by {}, {}, at {width}×{height} px.", found.detections.model, found.how);
        if self.choice.borrow_mut().succeed() {
            self.board.budget.set(None);
        }
        self.board.show(found);
        let evidence = match (profile, url) {
            (Some((_, profile)), _) => Some(Rc::new(profile.evidence)),
            (None, Some(url)) => Some(self.finder.evidence(task, url).await?),
            (None, None) => None,
        };
        task.check()?;
        self.board.add_evidence(evidence);
        slider::asked(page).transpose().map(|_| done)
    }
}
