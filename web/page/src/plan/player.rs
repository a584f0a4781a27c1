//! Plays, scrubs and turns the 3D picture. It draws only when something has changed, and plays only in sight.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::Vec2;
use leeway_plan::Truth;
use leeway_raster::Raster;
use web_sys::{KeyboardEvent, PointerEvent};

use super::actor::Actor;
use super::animation::Animation;
use super::stage::{Orbit, Stage, draw_handles, draw_motion, show};
use crate::dom;
use crate::dom::{Page, act};

const OPENING_MS: f64 = 2500.0;
/// In radians, for a pixel of a drag and for a key.
const DRAG: f32 = 0.008;
const KEY: f32 = 0.1;
const ZOOM: f32 = 0.25;

struct Play {
    stage: Rc<Stage>,
    actor: Option<Actor>,
    /// Where the handle may really be.
    truths: Vec<Truth>,
}

pub struct Player {
    page: Page,
    play: RefCell<Option<Play>>,
    orbit: Cell<Orbit>,
    /// Whether the visitor has turned it, after which the slider leaves it so.
    is_turned: Cell<bool>,
    /// Where the pointer last was.
    pointer: Cell<Vec2>,
    /// What stands still, and the orbit that it is seen from.
    backdrop: RefCell<Option<(Orbit, Raster)>>,
    /// While it plays, when it was last drawn.
    drawn_ms: Cell<Option<f64>>,
    is_in_sight: Cell<bool>,
    frame_requested: Cell<bool>,
}

impl Player {
    pub fn new(page: &Page) -> Rc<Self> {
        let (play, orbit, is_turned, pointer, backdrop, drawn_ms, is_in_sight, frame_requested) = Default::default();
        let player = Rc::new(Self {
            page: page.clone(),
            play,
            orbit,
            is_turned,
            pointer,
            backdrop,
            drawn_ms,
            is_in_sight,
            frame_requested,
        });
        act(&player, &page.get("play"), "click", |player| player.run(player.drawn_ms.get().is_none()));
        act(&player, &page.get("opened"), "input", |player| player.run(false));
        page.on_sight(&player, "stage", |player, is_in_sight| {
            player.is_in_sight.set(is_in_sight);
            player.request_frame();
        });
        for (id, by) in [("zoom-in", ZOOM), ("zoom-out", -ZOOM)] {
            act(&player, &page.get(id), "click", move |player| player.turn(Vec2::ZERO, by));
        }
        let [pressed, dragged, keyed] = [(); 3].map(|()| player.clone());
        let stage = page.get("stage");
        dom::on(&stage, "pointerdown", move |event: PointerEvent| {
            drop(pressed.page.get("stage").set_pointer_capture(event.pointer_id()));
            pressed.pointer.set(dom::pointer(&event));
        });
        dom::on(&stage, "pointermove", move |event: PointerEvent| {
            if dragged.page.get("stage").has_pointer_capture(event.pointer_id()) {
                let by = dom::pointer(&event) - dragged.pointer.replace(dom::pointer(&event));
                dragged.turn(by * Vec2::new(-DRAG, DRAG), 0.0);
            }
        });
        dom::on(&stage, "keydown", move |event: KeyboardEvent| {
            dom::arrow(&event).into_iter().for_each(|way| keyed.turn(way * Vec2::new(-KEY, KEY), 0.0));
        });
        player
    }

    /// Shows a stage. One of a new part plays once, unless the visitor asks for reduced motion.
    pub fn load(self: &Rc<Self>, stage: Rc<Stage>, actor: Option<Actor>, truths: Vec<Truth>, is_new: bool) {
        self.is_turned.set(self.is_turned.get() && !is_new);
        if !self.is_turned.get() {
            self.orbit.set(stage.first_orbit(actor.as_ref().map(Actor::place)));
        }
        if is_new {
            self.page.set_value("opened", 1);
            self.run(actor.is_some() && !dom::wants_stillness());
        }
        let opened = truths.iter().filter(|truth| truth.opened[1]).count();
        self.page.text("key-opened", format!("{opened} sampled handles that it opens"));
        self.page.text("key-failed", format!("{} that it doesn't", truths.len() - opened));
        self.play.replace(Some(Play { stage, actor, truths }));
        self.backdrop.take();
        self.request_frame();
    }

    fn opened(&self) -> f64 {
        self.page.number("opened").unwrap_or(1.0)
    }

    fn run(self: &Rc<Self>, runs: bool) {
        if runs && self.opened() >= 1.0 {
            self.page.set_value("opened", 0);
        }
        self.drawn_ms.set(runs.then(js_sys::Date::now));
        self.page.text("play", if runs { "Pause" } else { "Play" });
        self.request_frame();
    }

    fn turn(self: &Rc<Self>, by: Vec2, closer: f32) {
        let Orbit { heading, elevation, zoom } = self.orbit.get();
        let elevation = (elevation + by.y).clamp(0.0, 1.5);
        let zoom = (zoom + closer).clamp(-ZOOM, 1.0);
        self.orbit.set(Orbit { heading: heading + by.x, elevation, zoom });
        self.is_turned.set(true);
        self.request_frame();
    }
}

impl Animation for Player {
    fn is_frame_requested(&self) -> &Cell<bool> {
        &self.frame_requested
    }

    fn lacks_backdrop(&self) -> bool {
        self.play.borrow().is_some() && self.backdrop.borrow().as_ref().is_none_or(|it| it.0 != self.orbit.get())
    }

    fn make_backdrop(&self) {
        let (Some(Play { stage, .. }), orbit) = (&*self.play.borrow(), self.orbit.get()) else { return };
        let mut raster = stage.backdrop(&self.page.canvas("stage"), orbit);
        stage.draw_sweep(&mut raster);
        self.backdrop.replace(Some((orbit, raster)));
    }

    fn draw(self: &Rc<Self>) {
        /// A longer gap between two frames was spent out of sight.
        const LONGEST_FRAME_MS: f64 = 200.0;
        if let Some(drawn_ms) = self.drawn_ms.get().filter(|_| self.is_in_sight.get()) {
            let opened = self.opened() + (js_sys::Date::now() - drawn_ms).min(LONGEST_FRAME_MS) / OPENING_MS;
            self.page.set_value("opened", opened.min(1.0));
            self.run(self.opened() < 1.0);
        }
        let (Some(Play { stage, actor, truths }), canvas) = (&*self.play.borrow(), self.page.canvas("stage")) else {
            return;
        };
        let Some((_, mut raster)) = self.backdrop.borrow().clone() else { return };
        draw_motion(&mut raster, &stage.part, actor.as_ref(), self.opened());
        draw_handles(&mut raster, truths);
        show(&raster, &canvas);
    }
}
