//! The line to the worker that holds the stage. It passes on the visitor's inputs, and shows what comes back.

use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::rc::Rc;

use glam::Vec2;
use js_sys::Array;
use leeway_stage::{Grip, Input, Panel, Phase, Report, Tick};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{
    Element, ImageBitmap, ImageBitmapRenderingContext, KeyboardEvent, MouseEvent, PointerEvent, ResizeObserver,
    WheelEvent,
};

use super::scene_source::Lifted;
use super::{overlay, panel};
use crate::dom::{self, Page, set};
use crate::status::Task;
use crate::worker::Line;
use crate::{net, source};

/// A wheel zooms by a factor of two for this many pixels, and by no more in one event.
const WHEEL_PX: f64 = 60.0;
/// How often a caller that waits for the worker looks again.
const POLL_MS: i32 = 4;

type Listener = Box<dyn Fn(News)>;

pub enum News {
    /// A gesture or a key on the stage has given something else to plan for.
    Revised,
    /// The worker has ended, and the scene with it.
    Lost(String),
}

pub struct Viewer {
    page: Page,
    line: Line,
    listener: OnceCell<Listener>,
    /// Whether the worker has the scene that is meant to be on the stage.
    is_open: Cell<bool>,
    /// Whether it has the one that was there last.
    can_resume: Cell<bool>,
    queue: RefCell<Vec<Input>>,
    /// How many steps were asked for, and how many of those asks have been answered. One step answers all before it.
    asked: Cell<u32>,
    answered: Cell<u32>,
    is_in_sight: Cell<bool>,
    is_frame_requested: Cell<bool>,
    panel: RefCell<Panel>,
}

impl Viewer {
    pub fn new(page: &Page) -> Rc<Self> {
        let viewer = Rc::new(Self {
            page: page.clone(),
            line: Line::new("viewer-worker.js"),
            listener: OnceCell::new(),
            is_open: Cell::default(),
            can_resume: Cell::default(),
            queue: RefCell::default(),
            asked: Cell::default(),
            answered: Cell::default(),
            is_in_sight: Cell::default(),
            is_frame_requested: Cell::default(),
            panel: RefCell::default(),
        });
        page.on_sight(&viewer, "stage", |viewer, is_in_sight| {
            viewer.is_in_sight.set(is_in_sight);
            viewer.wake();
        });
        let resized = viewer.clone();
        let on_resize = Closure::<dyn Fn()>::new(move || resized.wake()).into_js_value();
        let observer = ResizeObserver::new(on_resize.unchecked_ref()).unwrap_throw();
        observer.observe(&page.get("stage"));
        page.at_end(move || observer.disconnect());
        viewer.follow_pointers();
        viewer.follow_keys(&page.get("stage"), None);
        for (element, grip) in dom::children(&page.get("grips")).zip(Grip::ALL) {
            viewer.follow_keys(&element, Some(grip));
        }
        viewer
    }

    pub fn listen(&self, listener: impl Fn(News) + 'static) {
        drop(self.listener.set(Box::new(listener)));
    }

    pub fn is_open(&self) -> bool {
        self.is_open.get()
    }

    /// As of the last step.
    pub fn panel(&self) -> Ref<'_, Panel> {
        self.panel.borrow()
    }

    /// Takes no more input until another scene is open.
    pub fn forget(&self) {
        self.is_open.set(false);
        self.queue.take();
    }

    /// Goes back to the scene that it forgot, if the worker still has that.
    pub fn resume(&self) -> bool {
        self.is_open.set(self.can_resume.get());
        self.is_open()
    }

    pub fn stop(&self) {
        self.forget();
        self.can_resume.set(false);
        self.line.close("");
    }

    /// Puts a look on the stage once it has been `lifted`. Meanwhile the worker fetches its module.
    pub async fn open(
        &self,
        lifted: impl Future<Output = Result<Lifted, String>>,
        is_second: bool,
        task: &Task,
    ) -> Result<(), String> {
        self.ask("start", &[]).await?;
        let Lifted { scene, photo, names } = lifted.await?;
        task.check()?;
        let names = Array::from_iter(names.map(JsValue::from));
        self.ask("open", &[scene.into(), photo.into(), names.into(), is_second.into()]).await?;
        self.can_resume.set(is_second || !task.is_over());
        task.check()?;
        self.is_open.set(true);
        Ok(())
    }

    /// A job that no task's end may break off, since the worker holds the visitor's corrections.
    pub async fn ask(&self, job: &str, arguments: &[JsValue]) -> Result<JsValue, String> {
        self.line.ask(None, job, arguments, |what| what).await
    }

    pub fn save_scene(self: &Rc<Self>) {
        let viewer = self.clone();
        spawn_local(async move {
            viewer.flush().await;
            let scene = viewer.ask("scene", &[]).await.map(|answer| dom::field(&answer, "scene").as_string());
            scene.iter().flatten().for_each(|scene| source::save_json("scene.json", scene));
        });
    }

    pub fn send(self: &Rc<Self>, input: Input) {
        if self.is_open() {
            self.queue.borrow_mut().push(input);
            self.wake();
        }
    }

    /// Has the worker take a step, now or after the one that it is taking.
    pub fn wake(self: &Rc<Self>) {
        let was_idle = self.asked.replace(self.asked.get() + 1) == self.answered.get();
        if was_idle {
            set(&self.page.get("stage-frame"), "data-busy", true);
            spawn_local(self.clone().run());
        }
    }

    /// Waits until the page shows all that has been sent.
    pub async fn flush(self: &Rc<Self>) {
        self.wake();
        let asked = self.asked.get();
        while self.answered.get() < asked {
            dom::pause(POLL_MS).await;
        }
    }

    async fn run(self: Rc<Self>) {
        while self.answered.get() < self.asked.get() {
            let asked = self.asked.get();
            let outcome = if self.is_open() { self.step().await } else { Ok(()) };
            if let Some(why) = outcome.err().filter(|_| self.is_open.replace(false)) {
                self.can_resume.set(false);
                self.tell(News::Lost(why));
            }
            self.answered.set(asked);
        }
        set(&self.page.get("stage-frame"), "data-busy", self.is_frame_requested.get());
    }

    async fn step(self: &Rc<Self>) -> Result<(), String> {
        let page = &self.page;
        let canvas = page.canvas("stage");
        let tick = Tick {
            inputs: self.queue.take(),
            now_ms: js_sys::Date::now(),
            size: [canvas.client_width(), canvas.client_height()].map(|side| side as f32),
            density: dom::window().device_pixel_ratio() as f32,
            wants_stillness: dom::wants_stillness(),
            is_in_sight: self.is_in_sight.get(),
        };
        let has_gesture = tick
            .inputs
            .iter()
            .any(|it| matches!(it, Input::Pointer(..) | Input::Arrow(..) | Input::Enter | Input::Escape));
        let answer = self.ask("step", &[source::json(&tick).into()]).await?;
        let report: Report = net::parse(&dom::field(&answer, "report").as_string().unwrap_or_default())?;
        if let Ok(bitmap) = dom::field(&answer, "bitmap").dyn_into::<ImageBitmap>() {
            let context = canvas.get_context("bitmaprenderer").unwrap_throw().unwrap_throw();
            context.unchecked_into::<ImageBitmapRenderingContext>().transfer_from_image_bitmap(&bitmap);
            set(&canvas, "data-renderer", dom::field(&answer, "renderer").as_string().unwrap_or_default());
        }
        if let Some(new) = report.panel {
            let old = self.panel.replace(new);
            panel::show(page, &old, &self.panel());
            if has_gesture && old.revision != self.panel().revision {
                self.tell(News::Revised);
            }
        }
        report.overlay.iter().for_each(|overlay| overlay::show(page, overlay));
        // What the visitor has entered since would be overwritten by what came before it.
        if self.queue.borrow().is_empty() {
            panel::show_entries(page, &self.panel(), report.opened);
        }
        if report.is_moving && !self.is_frame_requested.replace(true) {
            let viewer = self.clone();
            dom::next_frame(move || {
                viewer.is_frame_requested.set(false);
                viewer.wake();
            });
        }
        Ok(())
    }

    fn tell(&self, news: News) {
        if let Some(listener) = self.listener.get() {
            listener(news);
        }
    }

    fn follow_pointers(self: &Rc<Self>) {
        let surface = self.page.get("stage-surface");
        let phases = [
            ("pointerdown", Phase::Down),
            ("pointermove", Phase::Move),
            ("pointerup", Phase::Up),
            ("pointercancel", Phase::Cancel),
        ];
        for (name, phase) in phases {
            let viewer = self.clone();
            let target = surface.clone();
            dom::on(&surface, name, move |event: PointerEvent| {
                if phase == Phase::Down && event.button() == 0 {
                    // A length that is being typed is taken first, for the front that it was typed for.
                    viewer.page.get("scene-result").query_selector("input:focus").into_iter().flatten().for_each(
                        |it| {
                            drop(it.unchecked_into::<web_sys::HtmlElement>().blur());
                        },
                    );
                    drop(target.set_pointer_capture(event.pointer_id()));
                }
                if target.has_pointer_capture(event.pointer_id()) || matches!(phase, Phase::Up | Phase::Cancel) {
                    viewer.send(Input::Pointer(phase, event.pointer_id(), viewer.place(&event)));
                }
            });
        }
        // A touchpad's pinch comes as a wheel with the control key. A plain wheel scrolls the page.
        let viewer = self.clone();
        dom::on(&surface, "wheel", move |event: WheelEvent| {
            if event.ctrl_key() {
                event.prevent_default();
                let factor = (-event.delta_y() / WHEEL_PX).clamp(-1.0, 1.0).exp2();
                viewer.send(Input::Zoom(factor as f32, Some(viewer.place(&event))));
            }
        });
    }

    fn follow_keys(self: &Rc<Self>, target: &Element, grip: Option<Grip>) {
        let viewer = self.clone();
        dom::on(target, "keydown", move |event: KeyboardEvent| {
            let step = if event.shift_key() { 5.0 } else { 1.0 };
            let input = match event.key().as_str() {
                "Enter" if grip.is_none() => Some(Input::Enter),
                "Escape" => Some(Input::Escape),
                _ => dom::arrow(&event).map(|way| Input::Arrow(grip, (way * step).into())),
            };
            input.into_iter().for_each(|input| viewer.send(input));
        });
    }

    fn place(&self, event: &MouseEvent) -> [f32; 2] {
        let frame = self.page.get("stage").get_bounding_client_rect();
        (dom::pointer(event) - Vec2::new(frame.left() as f32, frame.top() as f32)).into()
    }
}
