//! The Detect view: a photo's boxes, each with its error band, its risk and the gate's verdict.

mod board;
mod draw;
mod explain;
mod finder;
mod save;
pub mod slider;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use web_sys::File;

use self::board::Board;
use self::finder::{Finder, ProfileOutline};
use crate::address;
use crate::dom::{Page, act, add};
use crate::embed::OnScreen;
use crate::source::Source;
use crate::status::{Status, Task};
use crate::view::DemoView;
use crate::{dom, source, uploads};

struct DetectView {
    page: Page,
    status: Rc<Status>,
    finder: Finder,
    board: Rc<Board>,
    /// The newest that was asked for, whether or not it has been answered.
    photo: RefCell<Option<Source>>,
    /// In place of the model's own.
    profile: RefCell<Option<Source>>,
    /// What the attributes last named, once they have been read.
    asked: RefCell<Option<Option<String>>>,
    has_wrong_budget: Cell<bool>,
    /// The photo and the profile that are on screen.
    shown: RefCell<Option<(Source, Option<Source>)>>,
}

pub fn start(page: &Page) -> Rc<dyn DemoView> {
    let (photo, profile, asked, has_wrong_budget, shown) = Default::default();
    let status = Status::new(page, "detect");
    let finder = Finder::new(page);
    let board = Board::new(page, status.clone());
    let view = Rc::new(DetectView {
        page: page.clone(),
        status,
        finder,
        board,
        photo,
        profile,
        asked,
        has_wrong_budget,
        shown,
    });
    for (index, sample) in page.site.photos.iter().enumerate() {
        act(&view, &add(&page.get("photo-samples"), "button", &[], &sample.name), "click", move |view| {
            view.photo.replace(view.sample(index));
            view.run();
        });
    }
    for id in ["photo-file", "camera-file"] {
        page.on_choice(&view, id, DemoView::take);
    }
    page.on_choice(&view, "own-profile-file", |view, mut files| view.use_profile(files.pop().map(Source::File)));
    act(&view, &page.get("own-profile"), "click", |view| {
        dom::focus(&view.page.get("own-profile-file"));
        view.use_profile(None);
    });
    for id in ["model", "tiles"] {
        act(&view, &page.get(id), "change", DetectView::run);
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
        let [asked, _] = page.photos();
        let is_another = self.asked.replace(Some(asked.clone())) != Some(asked.clone());
        // A visitor's files go only where the page said that they would when they were chosen.
        let is_own =
            |source: &RefCell<Option<Source>>| is_new("api") && matches!(*source.borrow(), Some(Source::File(_)));
        if is_another || is_own(&self.photo) {
            self.photo.replace(asked.map(Source::Address).or_else(|| self.sample(0)));
        }
        if is_new("profile") || is_own(&self.profile) {
            self.profile.replace(page.address("profile").map(Source::Address));
        }
        if is_new("budget") || is_new("profile") {
            self.board.set_budget(slider::asked(page).and_then(Result::ok));
        }
        let fault = slider::asked(page).and_then(Result::err);
        let had_fault = self.has_wrong_budget.get();
        self.has_wrong_budget.set(fault.is_some());
        if is_another || is_new("profile") || is_new("api") || had_fault && fault.is_none() {
            self.run();
        } else if let Some(why) = fault.filter(|_| is_new("budget")) {
            self.status.settle(Err(why));
        }
    }

    fn take(self: Rc<Self>, files: Vec<File>) {
        let (profiles, photos): (Vec<File>, Vec<File>) = files.into_iter().partition(source::is_json);
        if photos.len() > 1 {
            return self.status.settle(Err("Give one photo at a time here. “leeway detect” takes a folder.".into()));
        }
        photos.into_iter().for_each(|photo| drop(self.photo.replace(Some(Source::File(photo)))));
        match profiles.into_iter().next() {
            Some(profile) => self.use_profile(Some(Source::File(profile))),
            None => self.run(),
        }
    }

    fn on_screen(&self) -> OnScreen {
        let mut shown = OnScreen::default();
        if let Some((photo, profile)) = &*self.shown.borrow() {
            shown.add_file("src", photo);
            profile.iter().for_each(|profile| shown.add_file("profile", profile));
        }
        self.board
            .budget
            .get()
            .map(slider::parts)
            .inspect(|(kind, value)| shown.add("budget", format!("{kind}={value}")));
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

    fn use_profile(self: &Rc<Self>, profile: Option<Source>) {
        self.profile.replace(profile);
        self.board.budget.set(None);
        self.run();
    }

    fn run(self: &Rc<Self>) {
        let (Some(photo), profile, view) = (self.photo.borrow().clone(), self.profile.borrow().clone(), self.clone())
        else {
            return;
        };
        self.name_profile();
        self.status.begin("Opening the photo").run(async move |task| {
            let outcome = view.detect(task, photo, profile).await;
            if outcome.is_err() && !task.is_over() {
                view.let_go_of_untried_profile();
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

    /// A visitor's profile that has never worked is let go, so that the next photo doesn't fail on it too.
    fn let_go_of_untried_profile(&self) {
        let worked = self.shown.borrow().as_ref().and_then(|(_, profile)| profile.clone());
        if matches!(*self.profile.borrow(), Some(Source::File(_))) && *self.profile.borrow() != worked {
            self.profile.replace(worked);
            self.name_profile();
        }
    }

    fn name_profile(&self) {
        let name = self.profile.borrow().as_ref().map(Source::name);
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
        self.shown.replace(Some((photo, source.filter(|_| profile.is_some()))));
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
