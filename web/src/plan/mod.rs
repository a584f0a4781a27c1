//! The Plan view. The server lifts an RGB-D frame to a scene; a worker ranks the plans for the part that is picked.

mod frame;
mod map;
mod player;
mod raster;
mod stage;
mod text;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use leeway_shared::calibrate::T4_AT_90;
use leeway_shared::plan::{Answer, Method, PlanOptions};
use leeway_shared::scene::{Kind, KindSource, Part, Scene};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, Element, HtmlImageElement};

use self::frame::Frame;
use self::player::Player;
use self::stage::Stage;
use crate::dom::{Page, State, act, add, set};
use crate::worker::{Job, Jobs, Reply};

const KINDS: [Kind; 3] = [Kind::Drawer, Kind::LeftHinged, Kind::RightHinged];

struct View {
    page: Page,
    /// Counts frames, so that only the newest one's scene is shown.
    request: Cell<u32>,
    /// As the server gave it.
    scene: RefCell<Scene>,
    /// Each part's mark on the picture, and its button.
    elements: RefCell<Vec<[Element; 2]>>,
    picked: Cell<usize>,
    jobs: Jobs,
    player: Rc<Player>,
}

pub fn start(page: &Page) {
    let view = Rc::new(View {
        page: page.clone(),
        request: Cell::default(),
        scene: RefCell::default(),
        elements: RefCell::default(),
        picked: Cell::default(),
        jobs: Jobs::default(),
        player: Player::new(page),
    });
    act(&view, &page.get("kind"), "change", View::plan);
    act(&view, &page.get("method"), "change", View::plan);
    frame::offer(page, move |frame| view.open(frame));
}

impl View {
    fn open(self: &Rc<Self>, frame: Frame) {
        let (view, request) = (self.clone(), self.request.get() + 1);
        self.request.set(request);
        self.jobs.cancel();
        self.page.show("scene-result", false);
        self.page.show("plan-result", false);
        self.page.status("plan-status", State::Busy, "Finding drawers and doors…");
        spawn_local(async move {
            let lifted = frame.lift(&view.page).await;
            if let (Ok((picture, _)), true) = (&lifted, view.request.get() == request) {
                view.page.link("kitchen", "src", picture);
                // A format that the browser can't show, such as TIFF, only costs the picture and the cloud's colours.
                drop(JsFuture::from(view.page.get("kitchen").unchecked_into::<HtmlImageElement>().decode()).await);
            }
            match lifted {
                _ if view.request.get() != request => {}
                Ok((_, scene)) => view.show(scene),
                Err(why) => view.page.status("plan-status", State::Error, why),
            }
        });
    }

    fn show(self: &Rc<Self>, scene: Scene) {
        let page = &self.page;
        let (marks, buttons) = (page.emptied("handles"), page.emptied("parts"));
        let [width, height] = scene.camera.map_or([1, 1], |camera| camera.size);
        let font = width.max(height) as f32 / 40.0;
        set(&marks, "viewBox", format!("0 0 {width} {height}"));
        set(&marks, "font-size", font);
        let elements = scene.parts.iter().enumerate().map(|(index, part)| {
            let pair = [mark(&marks, index, part, font), add(&buttons, "button", &[], &text::name(index, part))];
            pair.iter().for_each(|element| act(self, element, "click", move |view| view.pick(index)));
            pair
        });
        self.elements.replace(elements.collect());
        page.text("notes", text::for_page(&scene.notes.join(" ")));
        page.text("part-text", "");
        page.show("scene-result", true);
        page.show("answer", false);
        page.show("part-options", !scene.parts.is_empty());
        let settled = scene.parts.iter().position(|part| part.kind_source != KindSource::Ambiguous);
        let first = settled.or((!scene.parts.is_empty()).then_some(0));
        self.scene.replace(scene);
        match first {
            Some(index) => self.pick(index),
            None => page.status("plan-status", State::Done, "No drawer or door was found."),
        }
    }

    fn pick(self: &Rc<Self>, picked: usize) {
        self.picked.set(picked);
        for (index, [mark, button]) in self.elements.borrow().iter().enumerate() {
            set(mark, "class", if index == picked { "picked" } else { "" });
            set(button, "aria-pressed", index == picked);
        }
        let (kinds, part) = (self.page.emptied("kind"), self.scene.borrow().parts[picked].clone());
        add(&kinds, "option", &[("value", &"")], &text::kind_as_seen(&part));
        for (index, kind) in KINDS.into_iter().enumerate() {
            add(&kinds, "option", &[("value", &index)], text::kind(kind));
        }
        self.page.text("part-text", text::describe(&part));
        self.plan();
    }

    fn plan(self: &Rc<Self>) {
        let (mut scene, picked) = (self.scene.borrow().clone(), self.picked.get());
        if let Ok(index) = self.page.value("kind").parse::<usize>() {
            (scene.parts[picked].kind, scene.parts[picked].kind_source) = (KINDS[index], KindSource::Given);
        }
        let method = if self.page.value("method") == "mpao" { Method::Mpao } else { Method::Uap };
        self.page.show("answer", false);
        self.page.status("plan-status", State::Busy, "Ranking plans in this browser…");
        let (view, scene, best) = (self.clone(), Rc::new(scene), Rc::new(Cell::new(None)));
        let options = PlanOptions { part: Some(picked), method, ..PlanOptions::default() };
        self.jobs.start(
            &self.page.url("leeway/worker.js"),
            &Job::Plan(Box::new((*scene).clone()), options),
            &[],
            move |reply| match reply {
                Reply::Plan(answer) => {
                    best.set(answer.plans.first().map(|plan| plan.strategy.base));
                    view.show_answer(&scene, picked, &answer);
                    map::draw(&view.page, &scene, &scene.parts[picked], &[], best.get());
                    view.page.status("plan-status", State::Busy, "Mapping the odds from every place on the floor…");
                }
                Reply::Map(cells) => {
                    map::draw(&view.page, &scene, &scene.parts[picked], &cells, best.get());
                    view.page.status(
                        "plan-status",
                        State::Done,
                        format!("Part {picked} can be opened from {} places.", cells.len()),
                    );
                }
                Reply::Failed(why) => view.page.status("plan-status", State::Error, why),
                Reply::Progress(..) | Reply::Calibrated(_) => {}
            },
        );
    }

    fn show_answer(&self, scene: &Scene, picked: usize, answer: &Answer) {
        let page = &self.page;
        let (verdict, headline) = text::headline(answer);
        set(&page.get("verdict"), "data-verdict", verdict);
        page.text("verdict", headline);
        page.text("reason", text::for_page(&answer.reason));
        page.text("timing", text::timing(answer));
        page.link("save-plan", "href", &json_blob(answer));
        page.link("save-scene", "href", &json_blob(scene));
        page.show("answer", true);
        page.show("plan-result", true);
        let picture = page.get("kitchen").unchecked_into();
        self.player.load(Stage::new(scene, &scene.parts[picked], answer.plans.first(), &picture));
    }
}

fn mark(parent: &Element, index: usize, part: &Part, font: f32) -> Element {
    let group = add(parent, "g", &[], "");
    if let Some(picture) = part.picture {
        let ([x, y], [across, down], front) =
            (picture.handle_px, picture.sigma_px.map(|scale| T4_AT_90 * scale), picture.panel_px);
        let [left, top, ..] = front.0;
        add(
            &group,
            "rect",
            &[("class", &"front"), ("x", &left), ("y", &top), ("width", &front.width()), ("height", &front.height())],
            "",
        );
        add(&group, "ellipse", &[("cx", &x), ("cy", &y), ("rx", &across), ("ry", &down)], "");
        add(&group, "text", &[("x", &(left + 0.4 * font)), ("y", &(top + 1.2 * font))], &index.to_string());
    }
    group
}

fn json_blob(value: &impl Serialize) -> Blob {
    crate::dom::blob(&serde_json::to_string(value).unwrap_throw(), "application/json")
}
