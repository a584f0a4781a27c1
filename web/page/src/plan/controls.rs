//! What each of the view's controls does.

use std::rc::Rc;

use leeway_stage::{Input, Measure, Mode};
use web_sys::{Element, Event, KeyboardEvent};

use super::PlanView;
use super::panel::{LENGTH_FIELDS, MODE_BUTTONS};
use super::scene_source::SceneSource;
use crate::dom::{self, act, add};
use crate::source;

/// A button brings the eye this many times as near.
const ZOOM: f32 = 1.5;

impl PlanView {
    pub(super) fn offer_sources(self: &Rc<Self>) {
        let page = &self.page;
        for (index, sample) in page.site.scenes.iter().enumerate() {
            act(self, &add(&page.get("kitchen-samples"), "button", &[], &sample.name), "click", move |view| {
                SceneSource::sample(&view.page, index).into_iter().for_each(|it| view.open(Ok(it), false, None));
            });
        }
        for (id, is_second) in [("frame-file", false), ("frame-camera", false), ("look-file", true)] {
            page.on_choice(self, id, move |view, files| view.take_files(files, false, is_second));
        }
        act(self, &page.get("with-depth"), "click", |view| view.form.show());
        act(self, &page.get("own"), "toggle", |view| {
            if !view.page.get("own").has_attribute("open") {
                dom::focus(&view.page.get("with-depth"));
            }
        });
        act(self, &page.get("frame"), "submit", |view| {
            view.open(view.form.entered(), view.form.is_second(), None);
            dom::reveal(&view.page.get("plan-status"));
        });
    }

    pub(super) fn offer_controls(self: &Rc<Self>) {
        let page = &self.page;
        let to_stage = [
            ("show-photo", Input::Room(false)),
            ("show-room", Input::Room(true)),
            ("zoom-in", Input::Zoom(ZOOM, None)),
            ("zoom-out", Input::Zoom(ZOOM.recip(), None)),
            ("play", Input::Play),
            ("add-part", Input::Add),
        ];
        for (id, input) in to_stage {
            act(self, &page.get(id), "click", move |view| view.viewer.send(input.clone()));
        }
        act(self, &page.get("add-part"), "click", |view| dom::focus(&view.page.get("stage")));
        act(self, &page.get("opened"), "input", |view| {
            view.viewer.send(Input::Scrub(view.page.number("opened").unwrap_or(1.0) as f32));
        });
        for (id, mode) in MODE_BUTTONS {
            act(self, &page.get(id), "click", move |view| match mode {
                Mode::Compare => view.edit(Input::Mode(mode)),
                _ => view.viewer.send(Input::Mode(mode)),
            });
        }
        self.offer_corrections();
        self.offer_trial();
        act(self, &page.get("save-plan"), "click", |view| view.ranker.save_plan());
        act(self, &page.get("save-scene"), "click", |view| view.viewer.save_scene());
        act(self, &page.get("save-stage"), "click", |it| source::save_png("plan.png".into(), &it.page.canvas("stage")));
    }

    fn offer_corrections(self: &Rc<Self>) {
        let page = &self.page;
        let view = self.clone();
        dom::on(&page.get("parts"), "click", move |event: Event| {
            let is_clicked = |button: Element| event.target().is_some_and(|target| target == **button);
            dom::children(&view.page.get("parts"))
                .position(is_clicked)
                .into_iter()
                .for_each(|it| view.edit(Input::Pick(Some(it))));
        });
        act(self, &page.get("kind"), "change", |view| {
            view.edit(Input::Kind(view.page.number("kind").unwrap_or(0.0) as usize))
        });
        for (id, measure) in LENGTH_FIELDS.into_iter().zip(Measure::ALL) {
            act(self, &page.get(id), "change", move |view| {
                view.edit(Input::Length(view.viewer.panel().picked, measure, view.page.value(id)));
            });
            act(self, &page.get(id), "blur", |view| view.viewer.wake());
        }
        act(self, &page.get("remove-part"), "click", |view| view.edit(Input::Remove));
        act(self, &page.get("drop-look"), "click", |view| {
            dom::focus(&view.page.get("stage"));
            view.edit(Input::DropLook);
        });
        act(self, &page.get("undo"), "click", |view| view.edit(Input::Undo));
        let view = self.clone();
        dom::on(&page.get("stage-frame"), "keydown", move |event: KeyboardEvent| match event.key().as_str() {
            "Delete" | "Backspace" if view.viewer.panel().mode == Mode::Correct => view.edit(Input::Remove),
            "z" if event.ctrl_key() || event.meta_key() => view.edit(Input::Undo),
            _ => {}
        });
    }

    fn offer_trial(self: &Rc<Self>) {
        for (id, event) in [("method", "change"), ("sigma", "input"), ("truths", "change")] {
            act(self, &self.page.get(id), event, PlanView::plan);
        }
        act(self, &self.page.get("as-measured"), "click", |view| {
            view.page.set_value("sigma", 0);
            dom::focus(&view.page.get("mode-compare"));
            view.plan();
        });
    }
}
