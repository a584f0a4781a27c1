//! Plays, scrubs and turns the 3D picture. It draws only when something has changed.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::Vec2;
use wasm_bindgen::Clamped;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, ImageData, KeyboardEvent, PointerEvent};

use super::raster::Raster;
use super::stage::Stage;
use crate::dom::{self, Page, act};

const OPENING_MS: f64 = 2500.0;

pub struct Player {
    page: Page,
    stage: RefCell<Option<Stage>>,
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
            let keys =
                [("ArrowLeft", Vec2::X), ("ArrowRight", Vec2::NEG_X), ("ArrowUp", Vec2::NEG_Y), ("ArrowDown", Vec2::Y)];
            if let Some((_, way)) = keys.into_iter().find(|(key, _)| *key == event.key()) {
                event.prevent_default();
                keyed.turn(way * 0.1);
            }
        });
        player
    }

    /// Shows a stage, and plays its plan once unless the visitor asks for reduced motion.
    pub fn load(self: &Rc<Self>, stage: Stage) {
        let still = dom::window()
            .match_media("(prefers-reduced-motion: reduce)")
            .ok()
            .flatten()
            .is_some_and(|query| query.matches());
        self.began_ms.set((stage.has_plan() && !still).then(js_sys::Date::now));
        self.page.set_value("opened", 1);
        self.orbit.set(stage.first_orbit());
        self.stage.replace(Some(stage));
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
            dom::window()
                .request_animation_frame(Closure::once_into_js(move || player.draw()).unchecked_ref())
                .unwrap_throw();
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
        let Some(stage) = &*self.stage.borrow() else { return };
        let canvas: HtmlCanvasElement = self.page.get("stage").unchecked_into();
        let size = [canvas.width() as usize, canvas.height() as usize];
        let mut raster =
            self.backdrop.borrow_mut().get_or_insert_with(|| stage.backdrop(size, self.orbit.get())).clone();
        stage.draw_motion(&mut raster, self.page.value("opened").parse().unwrap_or(1.0));
        let image = ImageData::new_with_u8_clamped_array(Clamped(raster.bytes()), canvas.width()).unwrap_throw();
        dom::context(&canvas).put_image_data(&image, 0.0, 0.0).unwrap_throw();
    }
}
