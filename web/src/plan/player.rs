//! Plays, scrubs and turns the 3D picture. It draws only when something has changed.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::Vec2;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, KeyboardEvent, PointerEvent};

use super::raster::Raster;
use super::stage::{Actor, Stage, draw_motion};
use crate::dom::{self, Page, act};

const OPENING_MS: f64 = 2500.0;

pub struct Player {
    page: Page,
    stage: RefCell<Option<(Rc<Stage>, Option<Actor>)>>,
    /// Heading and elevation.
    orbit: Cell<Vec2>,
    /// What stands still, from this orbit.
    backdrop: RefCell<Option<Raster>>,
    /// While it plays, when it began.
    began_ms: Cell<Option<f64>>,
    frame_requested: Cell<bool>,
}

impl Player {
    pub fn new(page: &Page) -> Rc<Self> {
        let player = Rc::new(Self {
            page: page.clone(),
            stage: RefCell::default(),
            orbit: Cell::default(),
            backdrop: RefCell::default(),
            began_ms: Cell::default(),
            frame_requested: Cell::default(),
        });
        act(&player, &page.get("play"), "click", Self::play);
        act(&player, &page.get("opened"), "input", |player| {
            player.began_ms.set(None);
            player.request_frame();
        });
        let (dragged, keyed) = (player.clone(), player.clone());
        dom::on(&page.get("stage"), "pointermove", move |event: PointerEvent| {
            if event.buttons() != 0 {
                dragged.turn(Vec2::new(-event.movement_x() as f32, event.movement_y() as f32) * 0.008);
            }
        });
        dom::on(&page.get("stage"), "keydown", move |event: KeyboardEvent| {
            if let Some(way) = dom::arrow(&event) {
                keyed.turn(way * Vec2::new(-0.1, 0.1));
            }
        });
        player
    }

    /// Shows a stage, and plays its plan once unless the visitor asks for reduced motion.
    pub fn load(self: &Rc<Self>, stage: Rc<Stage>, actor: Option<Actor>) {
        self.began_ms.set((actor.is_some() && !dom::wants_stillness()).then(js_sys::Date::now));
        self.page.set_value("opened", 1);
        self.orbit.set(stage.first_orbit(actor.as_ref().map(|actor| actor.base)));
        self.stage.replace(Some((stage, actor)));
        self.turn(Vec2::ZERO);
    }

    fn play(self: &Rc<Self>) {
        self.began_ms.set(Some(js_sys::Date::now()));
        self.request_frame();
    }

    fn turn(self: &Rc<Self>, by: Vec2) {
        let orbit = self.orbit.get() + by;
        self.orbit.set(orbit.with_y(orbit.y.clamp(0.0, 1.5)));
        self.backdrop.take();
        self.request_frame();
    }

    fn request_frame(self: &Rc<Self>) {
        if !self.frame_requested.replace(true) {
            let player = self.clone();
            dom::next_frame(move || player.draw());
        }
    }

    fn draw(self: &Rc<Self>) {
        self.frame_requested.set(false);
        if let Some(began_ms) = self.began_ms.take() {
            let opened = (js_sys::Date::now() - began_ms) / OPENING_MS;
            self.page.set_value("opened", opened.min(1.0));
            if opened < 1.0 {
                self.began_ms.set(Some(began_ms));
                self.request_frame();
            }
        }
        let Some((stage, actor)) = &*self.stage.borrow() else { return };
        let canvas: HtmlCanvasElement = self.page.get("stage").unchecked_into();
        let backdrop = || stage.backdrop(Raster::size_of(&canvas), self.orbit.get(), actor.as_ref().map(|it| it.base));
        let mut raster = self.backdrop.borrow_mut().get_or_insert_with(backdrop).clone();
        draw_motion(&mut raster, &stage.part, actor.as_ref(), self.page.value("opened").parse().unwrap_or(1.0));
        raster.show(&canvas);
    }
}
