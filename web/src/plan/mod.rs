//! The Plan view. The server lifts a photo or an RGB-D frame to a scene, the visitor picks and corrects a part, and a
//! worker ranks the plans for it.

mod duel;
mod frame;
mod grips;
mod map;
mod player;
mod ranker;
mod raster;
mod request;
mod stage;
mod text;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use leeway_shared::calibrate::T4_AT_90;
use leeway_shared::lift::{Length, Outline, corrected, is_plain_photo, outline};
use leeway_shared::plan::{Method, PlanOptions};
use leeway_shared::scene::{Kind, KindSource, Part, Scene};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Element, HtmlImageElement};

use self::frame::{Frame, Lifted};
use self::grips::Grips;
use self::ranker::Ranker;
use crate::dom::{Page, State, act, add, set};

const KINDS: [Kind; 3] = [Kind::Drawer, Kind::LeftHinged, Kind::RightHinged];

struct View {
    page: Page,
    /// Counts frames, so that only the newest one's scene is shown.
    request: Cell<u32>,
    /// As the server gave it.
    found: RefCell<Option<Lifted>>,
    /// With the visitor's corrections.
    scene: RefCell<Scene>,
    picked: Cell<usize>,
    /// The last part whose corners were dragged, with that outline. The scene holds only a rectangle near that.
    drawn: Cell<Option<(usize, Outline)>>,
    grips: Rc<Grips>,
    ranker: Rc<Ranker>,
}

pub fn start(page: &Page) {
    let view = Rc::new(View {
        page: page.clone(),
        request: Cell::default(),
        found: RefCell::default(),
        scene: RefCell::default(),
        picked: Cell::default(),
        drawn: Cell::default(),
        grips: Grips::new(page),
        ranker: Ranker::new(page),
    });
    for (id, event) in [("kind", "change"), ("method", "change"), ("sigma", "input")] {
        act(&view, &page.get(id), event, View::plan);
    }
    for id in ["length", "length-kind"] {
        act(&view, &page.get(id), "change", |view| view.correct(view.picked.get(), None));
    }
    act(&view, &page.get("add-part"), "click", View::add_part);
    act(&view, &page.get("undo"), "click", View::show_found);
    let dragged = view.clone();
    view.grips.listen(move |outline| dragged.correct(dragged.picked.get(), Some(outline)));
    frame::offer(page, move |frame| view.open(frame));
}

impl View {
    fn open(self: &Rc<Self>, frame: Frame) {
        let (view, request) = (self.clone(), self.request.get() + 1);
        self.request.set(request);
        self.ranker.cancel();
        self.page.show("scene-result", false);
        self.page.status("plan-status", State::Busy, "Finding drawers and doors…");
        spawn_local(async move {
            let lifted = frame.lift(&view.page).await;
            if let (Ok(Lifted { picture, .. }), true) = (&lifted, view.request.get() == request) {
                view.page.link("kitchen", "src", picture);
                // A format that the browser can't show, such as TIFF, only costs the picture and the cloud's colours.
                drop(JsFuture::from(view.page.get("kitchen").unchecked_into::<HtmlImageElement>().decode()).await);
            }
            match lifted {
                _ if view.request.get() != request => {}
                Ok(lifted) => {
                    view.found.replace(Some(lifted));
                    view.show_found();
                }
                Err(why) => view.page.status("plan-status", State::Error, why),
            }
        });
    }

    fn show_found(self: &Rc<Self>) {
        let Some(Lifted { scene, length, .. }) = &*self.found.borrow() else { return };
        let (name, metres) = length.clone().unwrap_or(("front-width", String::new()));
        self.page.set_value("length-kind", name);
        self.page.set_value("length", metres);
        let settled = scene.parts.iter().position(|part| part.kind_source != KindSource::Ambiguous);
        self.scene.replace(scene.clone());
        self.drawn.set(None);
        self.page.show("undo", false);
        self.page.set_value("sigma", 0);
        self.pick(settled.unwrap_or(0), "");
    }

    /// Draws the scene's parts and plans for one. `kind` is the choice to make in the list of kinds.
    fn pick(self: &Rc<Self>, picked: usize, kind: &str) {
        let (page, scene) = (&self.page, self.scene.borrow());
        self.picked.set(picked);
        let (marks, buttons, kinds) = (page.emptied("marks"), page.emptied("parts"), page.emptied("kind"));
        let [width, height] = scene.camera.map_or([1, 1], |camera| camera.size);
        let font = width.max(height) as f32 / 40.0;
        set(&page.get("handles"), "viewBox", format!("0 0 {width} {height}"));
        set(&marks, "font-size", font);
        for (index, part) in scene.parts.iter().enumerate() {
            let (mark, is_picked) = (mark(&marks, index, part, font), index == picked);
            set(&mark, "class", if is_picked { "picked" } else { "" });
            let button = add(&buttons, "button", &[("aria-pressed", &is_picked)], &text::name(index, part));
            act(self, &mark, "click", move |view| view.pick(index, ""));
            act(self, &button, "click", move |view| {
                view.pick(index, "");
                let again = view.page.get("parts").children().item(index as u32);
                again.iter().for_each(|button| drop(button.unchecked_ref::<web_sys::HtmlElement>().focus()));
            });
        }
        self.grips.show(self.outline(picked), [width, height]);
        page.text("notes", text::notes(&scene));
        page.show("scene-result", true);
        page.show("length-row", is_plain_photo(&scene) && !scene.parts.is_empty());
        page.show("part-options", !scene.parts.is_empty());
        let Some(part) = scene.parts.get(picked) else {
            self.ranker.cancel();
            return page.status(
                "plan-status",
                State::Done,
                "No drawer or door was found. Add one, and drag it into place.",
            );
        };
        add(&kinds, "option", &[("value", &"")], &text::kind_as_seen(part));
        for (index, kind) in KINDS.into_iter().enumerate() {
            add(&kinds, "option", &[("value", &index)], text::kind(kind));
        }
        page.set_value("kind", kind);
        self.plan();
    }

    fn outline(&self, index: usize) -> Option<Outline> {
        let drawn = self.drawn.get().filter(|(part, _)| *part == index);
        drawn.map(|(_, outline)| outline).or_else(|| outline(&self.scene.borrow(), index))
    }

    /// Puts a part where it was dragged, or with no outline, only takes the length again.
    fn correct(self: &Rc<Self>, index: usize, dragged: Option<Outline>) {
        let length = self.page.value("length").parse().ok().map(match self.page.value("length-kind").as_str() {
            "front-width" => Length::FrontWidth,
            "front-height" => Length::FrontHeight,
            _ => Length::CameraHeight,
        });
        let Some(to) = dragged.or_else(|| self.outline(index)) else { return };
        // Corners that nobody has moved must follow the scene, or the next correction would take them for drawn ones.
        let is_drawn = outline(&self.scene.borrow(), index).is_none_or(|own| own.corners_px != to.corners_px);
        let result = corrected(&self.scene.borrow(), index, &to, length);
        match result {
            Ok(scene) => {
                self.scene.replace(scene);
                self.drawn.set(is_drawn.then_some((index, to)));
                self.page.show("undo", true);
                self.pick(index, &if index == self.picked.get() { self.page.value("kind") } else { String::new() });
            }
            Err(why) => {
                self.grips.restore();
                self.page.status("plan-status", State::Error, text::for_page(&why.0));
            }
        }
    }

    /// A door in the middle of the picture.
    fn add_part(self: &Rc<Self>) {
        let (count, camera) = (self.scene.borrow().parts.len(), self.scene.borrow().camera);
        let at =
            |x: f32, y: f32| camera.map_or([x, y], |camera| [x * camera.size[0] as f32, y * camera.size[1] as f32]);
        let corners_px = [at(0.4, 0.35), at(0.6, 0.35), at(0.6, 0.7), at(0.4, 0.7)];
        self.correct(count, Some(Outline { corners_px, handle_px: at(0.57, 0.42) }));
    }

    fn plan(self: &Rc<Self>) {
        let (mut scene, picked) = (self.scene.borrow().clone(), self.picked.get());
        let (part, factor) = (&mut scene.parts[picked], self.page.value("sigma").parse().unwrap_or(0.0_f64).exp2());
        if let Ok(index) = self.page.value("kind").parse::<usize>() {
            (part.kind, part.kind_source) = (KINDS[index], KindSource::Given);
        }
        if let Some(sigma) = &mut part.sigma {
            for scale in [&mut sigma.out, &mut sigma.right, &mut sigma.up, &mut sigma.yaw, &mut sigma.radius] {
                *scale = (*scale * factor).min(2.0);
            }
        }
        self.page.text("sigma-text", format!("× {factor:.2}"));
        self.page.text("part-text", text::describe(part));
        let method = match self.page.value("method").as_str() {
            "mpao" => Method::Mpao,
            "uap" => Method::Uap,
            _ => Method::Robust,
        };
        self.ranker.rank(scene, PlanOptions { part: Some(picked), method, trajectory: true, ..PlanOptions::default() });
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
