//! The Calibrate view. A worker reads the files and does all the work, so they never leave the browser.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use js_sys::Array;
use leeway_core::message::Skin;
use leeway_report::numbers::count;
use serde::Deserialize;
use serde::de::IgnoredAny;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, CssStyleSheet, File, ShadowRootInit, ShadowRootMode};

use crate::blob;
use crate::detect::slider;
use crate::dom::{Page, act, add, field};
use crate::embed::OnScreen;
use crate::source::Source;
use crate::status::{Status, Task};
use crate::view::DemoView;
use crate::worker::Line;
use crate::{dom, source};

/// The three files, in the order that the worker takes them. Each name starts its controls' ids.
const SLOTS: [&str; 3] = ["labels", "results", "profile"];
/// What the worker gives to save: each one's button and file name.
const SAVES: [(&str, &str); 4] = [
    ("save-profile", "profile.json"),
    ("save-report", "report.html"),
    ("save-figures", "report.json"),
    ("save-filtered", "filtered.json"),
];
/// The controls whose text is an option, with that option's name.
const OPTIONS: [(&str, &str); 5] = [
    ("fit-gate", "gate"),
    ("fit-ids", "categoryIds"),
    ("fit-map", "classMap"),
    ("fit-group", "groupBy"),
    ("fit-missing", "missingResults"),
];

struct CalibrateView {
    page: Page,
    status: Rc<Status>,
    line: Line,
    files: RefCell<[Option<Source>; 3]>,
    /// Whether the labels and the results are the made-up detector's.
    is_sample: Cell<bool>,
    /// The element's `profile`, until it is known whose it is.
    unread: RefCell<Option<Source>>,
    saves: RefCell<Array>,
}

pub fn start(page: &Page) -> Rc<dyn DemoView> {
    let view = Rc::new(CalibrateView {
        page: page.clone(),
        status: Status::new(page, "calibrate"),
        line: Line::new("worker.js"),
        files: RefCell::default(),
        is_sample: Cell::default(),
        unread: RefCell::default(),
        saves: RefCell::default(),
    });
    for (slot, name) in SLOTS.into_iter().enumerate() {
        page.on_choice(&view, &format!("{name}-file"), move |view, mut files| {
            view.put(slot, files.pop().map(Source::File));
            view.run();
        });
        act(&view, &page.get(&format!("{name}-remove")), "click", move |view| {
            view.put(slot, None);
            dom::focus(&view.page.get(&format!("{name}-file")));
            view.run();
        });
    }
    for (place, (id, name)) in (0..).zip(SAVES) {
        act(&view, &page.get(id), "click", move |view| source::save(name, &view.saves.borrow().get(place).into()));
    }
    act(&view, &page.get("fit-budget"), "change", |view| {
        let usual = slider::usual(&view.page.value("fit-budget"));
        view.page.set_value("fit-figure", usual.map_or(1.0, |usual| slider::parts(usual).1));
    });
    for id in ["fit-budget", "fit-figure", "fit-iou", "fit-per-class", "fit-current"]
        .into_iter()
        .chain(OPTIONS.map(|it| it.0))
    {
        act(&view, &page.get(id), "change", CalibrateView::run);
    }
    act(&view, &page.get("fit-sample"), "click", CalibrateView::open_sample);
    view.status.on_retry(&view, CalibrateView::run);
    view
}

impl DemoView for CalibrateView {
    fn follow(self: Rc<Self>, is_new: &dyn Fn(&str) -> bool) {
        if is_new("budget")
            && let Some(Ok(budget)) = slider::asked(&self.page)
        {
            let (kind, figure) = slider::parts(budget);
            self.page.set_value("fit-budget", kind);
            self.page.set_value("fit-figure", figure);
        }
        if is_new("profile") {
            self.unread.replace(self.page.address("profile").map(Source::Address));
            self.files.borrow_mut()[2].take_if(|profile| profile.address().is_some());
        }
        if is_new("profile") || is_new("budget") {
            self.run();
        }
    }

    /// Tells the files apart by how they start. Of two objects, the results are the one whose name says so.
    fn take(self: Rc<Self>, files: Vec<File>) {
        wasm_bindgen_futures::spawn_local(async move {
            for file in files {
                let start = blob::start_of(&file).await;
                let name = file.name().to_ascii_lowercase();
                if !start.starts_with(['[', '{', '<']) {
                    let advice = "This view takes COCO or CVAT labels, results, or a profile; a photo goes on Detect.";
                    return self.status.settle(Err(format!("{} isn't JSON. {advice}", file.name())));
                }
                let is_row = !["\"annotations", "\"images"].iter().any(|key| start.contains(key))
                    && start.contains("\"image_id");
                let is_results = start.starts_with('[')
                    || is_row
                    || ["\"detections\"", "\"detection_"].iter().any(|megadetectors| start.contains(megadetectors))
                    || (["result", "pred"].iter().any(|word| name.contains(word)) && !name.contains("label"));
                self.put(
                    if start.contains("leeway_profile") { 2 } else { usize::from(is_results) },
                    Some(Source::File(file)),
                );
            }
            self.run();
        });
    }

    fn on_screen(&self) -> OnScreen {
        let mut shown = OnScreen::default();
        let files = self.files.borrow();
        shown.has_own = !self.is_sample.get() && files[..2].iter().any(Option::is_some);
        files[2].iter().for_each(|profile| shown.add_file("profile", profile));
        if !self.page.value("fit-budget").is_empty() {
            shown.add("budget", format!("{}={}", self.page.value("fit-budget"), self.page.value("fit-figure")));
        }
        shown
    }

    fn stop(&self) {
        self.status.end();
        self.line.close("");
    }
}

impl CalibrateView {
    fn put(&self, slot: usize, file: Option<Source>) {
        if slot == 2 {
            self.unread.take();
        }
        self.files.borrow_mut()[slot] = file;
    }

    fn open_sample(self: &Rc<Self>) {
        drop((self.files.take(), self.unread.take()));
        self.run();
    }

    /// As the library's `calibrate` takes them, in JSON.
    fn options(&self) -> Result<JsValue, String> {
        let page = &self.page;
        let kind = self.page.value("fit-budget");
        let texts = OPTIONS.map(|(id, name)| (name, page.value(id))).into_iter().filter(|(_, text)| !text.is_empty());
        let mut options: Vec<(&str, JsValue)> = texts.map(|(name, text)| (name, text.into())).collect();
        page.show("fit-request", !kind.is_empty());
        slider::asked(page).filter(|_| kind.is_empty()).transpose()?;
        options.extend(page.number("fit-current").map(|score| ("currentThreshold", score.into())));
        let name = Skin::JavaScript.option(&kind);
        if !kind.is_empty() {
            let figure = page.number("fit-figure").ok_or("Give the budget's figure.")?;
            options.extend([
                (&*name, figure.into()),
                ("iou", page.value("fit-iou").into()),
                ("perClass", page.input("fit-per-class").checked().into()),
            ]);
        }
        Ok(js_sys::JSON::stringify(&dom::object(&options)).unwrap_throw().into())
    }

    /// Takes the element's profile, unless it is a model's, which is the Detect view's.
    async fn read_profile(&self, task: &Task, profile: Source) -> Result<(), String> {
        #[derive(Deserialize)]
        struct Header {
            results: Option<IgnoredAny>,
        }
        let is_of_model =
            serde_json::from_str::<Header>(&profile.text(task).await?).is_ok_and(|it| it.results.is_none());
        task.check()?;
        self.unread.take();
        if !is_of_model {
            self.put(2, Some(profile));
        }
        Ok(())
    }

    /// With no file at all, it runs the sample.
    fn run(self: &Rc<Self>) {
        if let (Some(profile), view) = (self.unread.borrow().clone(), self.clone()) {
            return self.status.begin("Fetching the profile").run(async move |task| {
                view.read_profile(task, profile).await?;
                view.run();
                Ok(String::new())
            });
        }
        self.is_sample.set(self.files.borrow().iter().all(Option::is_none));
        let view = self.clone();
        let page = &self.page;
        let files = self.files.borrow().clone();
        let is_sample = self.is_sample.get();
        for (name, file) in SLOTS.iter().zip(&files) {
            page.text(&format!("{name}-name"), file.as_ref().map(Source::name).unwrap_or_default());
            page.show(&format!("{name}-remove"), file.is_some());
        }
        dom::set(&page.get("fit-sample"), "aria-pressed", is_sample);
        page.show("fit-result", false);
        let ask = |text: &str| Ok(text.to_owned());
        match (self.options(), &files) {
            (Err(why), _) => self.status.settle(Err(why)),
            (_, [_, None, _]) if !is_sample => self.status.settle(ask("Now add the detector's results.")),
            (_, [None, _, None]) if !is_sample => {
                self.status.settle(ask("Now add the labels to fit a profile, or a profile to filter the results."));
            }
            (Ok(options), _) => self.status.begin("Reading the files").run(async move |task| {
                let answer = view.fit(task, options, files).await?;
                task.check()?;
                Ok(view.show(&answer))
            }),
        }
    }

    async fn fit(&self, task: &Task, options: JsValue, files: [Option<Source>; 3]) -> Result<JsValue, String> {
        let mut arguments = vec![options];
        if self.is_sample.get() {
            arguments.extend(Array::from(&self.line.ask(Some(task), "sample", &[], |what| what).await?));
        } else {
            for file in files {
                arguments.push(if let Some(file) = file { file.blob(task).await?.into() } else { JsValue::UNDEFINED });
            }
        }
        self.line.ask(Some(task), "fit", &arguments, |what| format!("Working through the {what} in this browser")).await
    }

    /// Gives the status line's text.
    fn show(&self, answer: &JsValue) -> String {
        let page = &self.page;
        let saves = Array::from(&field(answer, "saves"));
        let texts =
            |name: &str| Vec::from_iter(Array::from(&field(answer, name)).iter().filter_map(|it| it.as_string()));
        SAVES.iter().zip(saves.iter()).for_each(|((id, _), file)| page.show(id, file.is_instance_of::<Blob>()));
        self.saves.replace(saves);
        let tiles = page.emptied("findings");
        for [figure, meaning] in texts("findings").as_chunks().0 {
            let tile = add(&tiles, "p", &[("class", &"card")], "");
            add(&tile, "b", &[], figure);
            add(&tile, "span", &[], &format!(" {meaning}"));
        }
        let [article, style, report] = ["article", "style", "report"].map(|name| field(answer, name).as_string());
        page.show("report-card", article.is_some());
        dom::flag(&page.get("report-card"), "open", !self.is_sample.get());
        self.show_report(&article.unwrap_or_default(), &style.unwrap_or_default());
        page.show("fit-result", true);
        self.status.announce(report.as_deref().unwrap_or("null"));
        let [kept, all] = ["kept", "all"].map(|name| count(field(answer, name).as_f64().unwrap_or_default()));
        let whose = if self.is_sample.get() { "This detector and its labels are made up. " } else { "" };
        format!("{whose}The gate keeps {kept} of the {all} results. {}", texts("warnings").join(" "))
    }

    /// In a shadow tree of its own, since a frame's inline style would need more of the page's security policy. The report
    /// has escaped its users' text.
    fn show_report(&self, article: &str, style: &str) {
        let holder = self.page.get("report");
        let sheet = CssStyleSheet::new().unwrap_throw();
        let attach = || holder.attach_shadow(&ShadowRootInit::new(ShadowRootMode::Open)).unwrap_throw();
        let tree = holder.shadow_root().unwrap_or_else(attach);
        sheet.replace_sync(style).unwrap_throw();
        tree.set_adopted_style_sheets(&Array::of1(&sheet));
        tree.set_inner_html(article);
    }
}
