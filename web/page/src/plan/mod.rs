//! The Plan view. The visitor picks and corrects a part of a scene, and a worker ranks the plans for it.

mod actor;
mod animation;
mod answer;
mod drag_handles;
mod map;
mod player;
mod ranker;
mod request;
mod robot_choice;
mod rollouts;
mod scene_source;
mod stage;
mod tab;
mod text;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use leeway_core::message::{Explain, Skin};
use leeway_core::statistics::T4_AT_90;
use leeway_plan::{Method, PlanOptions};
use leeway_report::robot::word_scene;
use leeway_scene::lift::{Length, Outline, corrected, outline, with_length};
use leeway_scene::{Kind, KindSource, Part, Scene, SceneError};
use web_sys::Element;

use self::drag_handles::DragHandles;
use self::ranker::Ranker;
use self::request::{RankRequest, RobotFile};
use self::scene_source::{Lifted, SceneSource};
use crate::dom::{Page, act, add, set};
use crate::status::Status;
use crate::view::DemoView;
use crate::{dom, picture};

struct PlanView {
    page: Page,
    status: Rc<Status>,
    /// What the attributes last named, once they have been read.
    asked: RefCell<Option<[Option<String>; 2]>>,
    /// The newest that was asked for, and the part of it to pick.
    frame: RefCell<Option<(SceneSource, Option<usize>)>>,
    /// That frame's scene as it came, once it has.
    found: RefCell<Option<Lifted>>,
    /// With the visitor's corrections.
    scene: RefCell<Scene>,
    picked: Cell<usize>,
    /// The last part whose corners were dragged, with that outline. The scene holds only a rectangle near that.
    drawn: Cell<Option<(usize, Outline)>>,
    /// `None` for the built-in one.
    robot: RefCell<Option<Rc<RobotFile>>>,
    drag_handles: Rc<DragHandles>,
    ranker: Rc<Ranker>,
}

pub fn start(page: &Page) -> Rc<dyn DemoView> {
    let (asked, frame, found, scene, picked, drawn, robot) = Default::default();
    let status = Status::new(page, "plan");
    let drag_handles = DragHandles::new(page);
    let ranker = Ranker::new(page, status.clone());
    let view = Rc::new(PlanView {
        page: page.clone(),
        status,
        asked,
        frame,
        found,
        scene,
        picked,
        drawn,
        robot,
        drag_handles,
        ranker,
    });
    for (index, sample) in page.site.scenes.iter().enumerate() {
        act(&view, &add(&page.get("kitchen-samples"), "button", &[], &sample.name), "click", move |view| {
            SceneSource::sample(&view.page, index).into_iter().for_each(|frame| view.open(Ok(frame), None));
        });
    }
    for id in ["frame-file", "frame-camera"] {
        page.on_choice(&view, id, DemoView::take);
    }
    view.offer_robots();
    act(&view, &page.get("with-depth"), "click", |view| {
        dom::flag(&view.page.get("own"), "open", true);
        dom::focus(&view.page.get("color-file"));
    });
    act(&view, &page.get("own"), "toggle", |view| {
        if !view.page.get("own").has_attribute("open") {
            dom::focus(&view.page.get("with-depth"));
        }
    });
    act(&view, &page.get("frame"), "submit", |view| view.open(SceneSource::entered(&view.page), None));
    for (id, event) in [("kind", "change"), ("method", "change"), ("sigma", "input")] {
        act(&view, &page.get(id), event, PlanView::plan);
    }
    act(&view, &page.get("length"), "change", |view| view.measure());
    act(&view, &page.get("length-kind"), "change", |view| view.page.set_value("length", ""));
    act(&view, &page.get("add-part"), "click", PlanView::add_part);
    act(&view, &page.get("undo"), "click", |view| {
        dom::focus(&view.page.get("add-part"));
        view.show_found(Some(view.picked.get()));
    });
    let dragged = view.clone();
    view.drag_handles.listen(move |outline| dragged.correct(dragged.picked.get(), outline));
    view.status.on_retry(&view, PlanView::plan_again);
    view
}

impl PlanView {
    fn open(self: &Rc<Self>, frame: Result<SceneSource, String>, front: Option<usize>) {
        match frame {
            Ok(frame) => {
                self.frame.replace(Some((frame, front)));
                self.lift();
            }
            Err(why) => self.status.settle(Err(why)),
        }
    }

    /// Opens the scene first, if that was never finished.
    fn plan_again(self: &Rc<Self>) {
        if self.found.borrow().is_some() { self.plan() } else { self.lift() }
    }

    fn lift(self: &Rc<Self>) {
        let (view, Some((frame, _))) = (self.clone(), self.frame.borrow().clone()) else { return };
        self.found.take();
        self.ranker.clear();
        self.page.show("scene-result", false);
        self.page.press("kitchen-samples", frame.place(&self.page));
        self.status.begin("Opening the scene").run(async move |task| {
            let lifted = frame.lift(&view.page, task).await?;
            task.check()?;
            let canvas = view.page.canvas("kitchen");
            picture::resize(&canvas, lifted.picture.as_ref().map_or([1, 1], |it| [it.width(), it.height()]));
            lifted
                .picture
                .as_ref()
                .inspect(|it| drop(dom::context(&canvas).draw_image_with_html_canvas_element(it, 0.0, 0.0)));
            view.page.show("kitchen-figure", lifted.scene.camera.is_some());
            view.page.show("add-part", lifted.scene.camera.is_some());
            view.page
                .text("kitchen-credit", frame.place(&view.page).map_or("", |it| &view.page.site.scenes[it].credit));
            view.found.replace(Some(lifted));
            let front = view.frame.borrow().as_ref().and_then(|(_, front)| *front);
            view.show_found(front);
            Ok(String::new())
        });
    }

    /// Picks `front`, or else the first part whose kind is settled.
    fn show_found(self: &Rc<Self>, front: Option<usize>) {
        let Some(Lifted { scene, length, .. }) = &*self.found.borrow() else { return };
        let (name, metres) = length.clone().unwrap_or(("front-width", String::new()));
        self.page.set_value("length-kind", name);
        self.page.set_value("length", metres);
        let settled = scene.parts.iter().position(|part| part.kind_source != KindSource::Ambiguous);
        self.scene.replace(scene.clone());
        self.drawn.set(None);
        self.page.show("undo", false);
        self.reset_sigma();
        self.pick(front.filter(|&front| front < scene.parts.len()).or(settled).unwrap_or(0), "");
    }

    /// Draws the scene's parts and plans for one. `kind` is the choice to make in the list of kinds.
    fn pick(self: &Rc<Self>, picked: usize, kind: &str) {
        let page = &self.page;
        let scene = self.scene.borrow();
        self.picked.set(picked);
        let marks = page.emptied("marks");
        let buttons = page.emptied("parts");
        let kinds = page.emptied("kind");
        let [width, height] = scene.camera.map_or([1, 1], |camera| camera.size);
        let font = width.max(height) as f32 / 40.0;
        set(&page.get("handles"), "viewBox", format!("0 0 {width} {height}"));
        set(&marks, "font-size", font);
        for (index, part) in scene.parts.iter().enumerate() {
            let mark = mark(&marks, index, part, font);
            let is_picked = index == picked;
            set(&mark, "class", if is_picked { "picked" } else { "" });
            let button = add(&buttons, "button", &[("aria-pressed", &is_picked)], &text::name(index, part));
            act(self, &mark, "click", move |view| view.pick(index, ""));
            act(self, &button, "click", move |view| {
                view.pick(index, "");
                dom::children(&view.page.get("parts")).nth(index).iter().for_each(dom::focus);
            });
        }
        self.drag_handles.show(self.outline(picked), [width, height]);
        page.text("notes", text::notes(&scene));
        page.show("scene-result", true);
        page.show("length-row", scene.is_plain_photo() && !scene.parts.is_empty());
        page.show("part-options", !scene.parts.is_empty());
        let Some(part) = scene.parts.get(picked) else {
            self.ranker.clear();
            let advice = if scene.camera.is_some() { "Add a front, and drag it into place" } else { "Give another" };
            page.text("notes", format!("This scene has no drawer or door. {advice}."));
            return self.status.settle(Ok("There is nothing to plan for.".into()));
        };
        add(&kinds, "option", &[("value", &"")], &text::kind_as_seen(part));
        for (index, kind) in Kind::ALL.into_iter().enumerate() {
            add(&kinds, "option", &[("value", &index)], text::kind(kind));
        }
        page.set_value("kind", kind);
        self.plan();
    }

    /// To the element's `sigma`, or else to the scene's own.
    fn reset_sigma(&self) {
        let factor = self.page.attribute("sigma").as_deref().and_then(dom::number).filter(|&factor| factor > 0.0);
        self.page.set_value("sigma", factor.map_or(0.0, f64::log2));
    }

    fn outline(&self, index: usize) -> Option<Outline> {
        let drawn = self.drawn.get().filter(|(part, _)| *part == index);
        drawn.map(|(_, outline)| outline).or_else(|| outline(&self.scene.borrow(), index))
    }

    /// Puts a part where it was dragged.
    fn correct(self: &Rc<Self>, index: usize, to: Outline) {
        // Corners that nobody has moved must follow the scene, or the next correction would take them for drawn ones.
        let is_drawn = outline(&self.scene.borrow(), index).is_none_or(|own| own.corners_px != to.corners_px);
        let result = corrected(&self.scene.borrow(), index, &to);
        if result.is_ok() {
            self.drawn.set(is_drawn.then_some((index, to)));
        }
        self.change(index, result);
    }

    /// Takes the length that was typed, beside those before it.
    fn measure(self: &Rc<Self>) {
        let index = self.picked.get();
        let Some(metres) = self.page.number("length") else { return };
        let length = match self.page.value("length-kind").as_str() {
            "front-width" => Length::FrontWidth(index, metres),
            "front-height" => Length::FrontHeight(index, metres),
            "worktop-height" => Length::WorktopHeight(metres),
            _ => Length::CameraHeight(metres),
        };
        let result = with_length(&self.scene.borrow(), length);
        self.change(index, result);
    }

    fn change(self: &Rc<Self>, index: usize, result: Result<Scene, SceneError>) {
        match result {
            Ok(scene) => {
                self.scene.replace(word_scene(scene, Skin::Page));
                self.page.show("undo", true);
                self.pick(index, &if index == self.picked.get() { self.page.value("kind") } else { String::new() });
            }
            Err(why) => {
                self.drag_handles.restore();
                self.status.settle(Err(why.sentence(Skin::Page)));
            }
        }
    }

    /// A door in the middle of the picture.
    fn add_part(self: &Rc<Self>) {
        let count = self.scene.borrow().parts.len();
        let camera = self.scene.borrow().camera;
        let at =
            |x: f32, y: f32| camera.map_or([x, y], |camera| [x * camera.size[0] as f32, y * camera.size[1] as f32]);
        let corners_px = [at(0.4, 0.35), at(0.6, 0.35), at(0.6, 0.7), at(0.4, 0.7)];
        self.correct(count, Outline { corners_px, handle_px: at(0.57, 0.42) });
    }

    fn plan(self: &Rc<Self>) {
        let mut scene = self.scene.borrow().clone();
        let picked = self.picked.get();
        let Some(part) = scene.parts.get_mut(picked) else { return };
        let factor = self.page.number("sigma").unwrap_or(0.0).exp2();
        if let Ok(index) = self.page.value("kind").parse::<usize>() {
            (part.kind, part.kind_source) = (Kind::ALL[index], KindSource::Given);
        }
        if let Some(sigma) = &mut part.sigma {
            for scale in [&mut sigma.out, &mut sigma.right, &mut sigma.up, &mut sigma.yaw, &mut sigma.radius] {
                *scale = (*scale * factor).min(2.0);
            }
        }
        self.page.text("sigma-text", format!("× {factor:.2}"));
        set(&self.page.get("sigma"), "aria-valuetext", format!("{factor:.2} times"));
        self.page.text("part-text", text::describe(part));
        let method = match self.page.value("method").as_str() {
            "mpao" => Method::Mpao,
            "uap" => Method::Uap,
            _ => Method::Robust,
        };
        let options =
            PlanOptions { part: Some(picked), method: Some(method), trajectory: true, ..PlanOptions::default() };
        let picture = self.found.borrow().as_ref().and_then(|found| found.picture.clone());
        let robot = self.robot.borrow().clone();
        self.ranker.rank(RankRequest { scene: Rc::new(scene), options, robot, picture });
    }
}

fn mark(parent: &Element, index: usize, part: &Part, font: f32) -> Element {
    let group = add(parent, "g", &[], "");
    if let Some(picture) = part.picture {
        let [x, y] = picture.handle_px;
        let [across, down] = picture.sigma_px.map(|scale| T4_AT_90 * scale);
        let front = picture.panel_px;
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
