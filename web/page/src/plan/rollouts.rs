//! The plan that trusts the estimate beside the chosen method's, against one random truth after another.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use leeway_plan::{Method, PairedRollouts, Rollout};
use leeway_raster::Raster;

use super::actor::Actor;
use super::animation::Animation;
use super::stage::{Stage, draw_motion, show};
use super::text;
use crate::dom::{Page, act, add};
use crate::worker::Line;
use crate::{dom, net};

/// One truth's opening, and then the look at how it ended.
const OPENING_MS: f64 = 900.0;
const ROUND_MS: f64 = 1300.0;
/// The truths that are counted at once, at the start and by the button.
pub const BATCH: u32 = 100;
/// How many of the latest results have a tick.
const TICKS: usize = 100;
/// It pauses after this many truths, so that a page that is left open costs nothing.
const PLAYED: usize = 30;

struct Comparing {
    method: Method,
    stage: Rc<Stage>,
    backdrop: Option<Raster>,
    /// All so far.
    truths: PairedRollouts,
}

pub struct RolloutsCard {
    page: Page,
    line: Rc<Line>,
    comparing: RefCell<Option<Comparing>>,
    /// How many truths have been asked for; `None` while the worker's plan is not the one on screen.
    asked: Cell<Option<u32>>,
    /// While it runs, when the latest truth began and how many more will follow.
    running: Cell<Option<(f64, usize)>>,
    /// Whether the visitor has paused it, which a new plan respects.
    is_paused: Cell<bool>,
    /// Out of sight it stands still.
    is_in_sight: Cell<bool>,
    frame_requested: Cell<bool>,
}

impl RolloutsCard {
    pub fn new(page: &Page, line: Rc<Line>) -> Rc<Self> {
        let (comparing, asked, running, is_paused, is_in_sight, frame_requested) = Default::default();
        let rollouts = Rc::new(Self {
            page: page.clone(),
            line,
            comparing,
            asked,
            running,
            is_paused,
            is_in_sight,
            frame_requested,
        });
        act(&rollouts, &page.get("duel-run"), "click", |rollouts| {
            rollouts.is_paused.set(rollouts.running.get().is_some());
            rollouts.run(!rollouts.is_paused.get());
        });
        act(&rollouts, &page.get("duel-more"), "click", |rollouts| {
            rollouts.run(false);
            rollouts.meet(BATCH);
        });
        page.on_sight(&rollouts, "duel", |rollouts, is_in_sight| {
            rollouts.is_in_sight.set(is_in_sight);
            rollouts.request_frame();
        });
        rollouts
    }

    /// Asks the worker for nothing until the next [`Self::load`].
    pub fn hold(&self) {
        self.asked.set(None);
        self.running.set(None);
    }

    pub fn load(self: &Rc<Self>, method: Method, stage: Rc<Stage>, truths: PairedRollouts) {
        self.page.show("duel-card", truths.sides.iter().any(Option::is_some));
        self.asked.set(Some(BATCH));
        self.comparing.replace(Some(Comparing { method, stage, backdrop: None, truths }));
        self.tally();
        self.run(!dom::wants_stillness() && !self.is_paused.get());
    }

    fn run(self: &Rc<Self>, runs: bool) {
        self.running.set(runs.then(|| (js_sys::Date::now(), PLAYED)));
        self.page.text("duel-run", if runs { "Pause" } else { "Run" });
        self.request_frame();
    }

    /// Has the worker meet this many more truths. It answers in order, so these come before any newer plan.
    fn meet(self: &Rc<Self>, count: u32) {
        let (Some(first), rollouts) = (self.asked.get(), self.clone()) else { return };
        self.asked.set(Some(first + count));
        wasm_bindgen_futures::spawn_local(async move {
            let answer = rollouts.line.ask_text(None, "rollouts", &[first.into(), (first + count).into()]).await;
            let (Ok(more), Some(_)) =
                (answer.and_then(|text| net::parse::<PairedRollouts>(&text)), rollouts.asked.get())
            else {
                return;
            };
            if let Some(Comparing { truths, .. }) = &mut *rollouts.comparing.borrow_mut() {
                *truths = PairedRollouts { truths: [&truths.truths[..], &more.truths].concat(), ..more };
            }
            rollouts.running.set(rollouts.running.get().map(|(_, left)| (js_sys::Date::now(), left)));
            rollouts.tally();
            rollouts.request_frame();
        });
    }

    fn tally(&self) {
        let Some(Comparing { method, truths: PairedRollouts { truths, sides, .. }, .. }) = &*self.comparing.borrow()
        else {
            return;
        };
        for (side, method) in [Method::Mpao, *method].into_iter().enumerate() {
            let opened = truths.iter().filter(|truth| truth.opened[side]).count();
            let all = truths.len();
            self.page.text(&format!("duel-name-{side}"), text::method(method));
            self.page.text(&format!("duel-count-{side}"), format!("opens {opened} of {all}"));
            let ticks = self.page.emptied(&format!("duel-ticks-{side}"));
            for truth in &truths[all.saturating_sub(TICKS)..] {
                add(&ticks, "i", &[("class", &if truth.opened[side] { "" } else { "failed" })], "");
            }
            let outcome = sides[side].as_ref().map_or("no plan", |it| it.failure.map_or("opens it", text::failure));
            self.page.text(&format!("duel-text-{side}"), format!("This time: {outcome}."));
        }
    }
}

impl Animation for RolloutsCard {
    fn is_frame_requested(&self) -> &Cell<bool> {
        &self.frame_requested
    }

    fn lacks_backdrop(&self) -> bool {
        self.comparing.borrow().as_ref().is_some_and(|comparing| comparing.backdrop.is_none())
    }

    fn make_backdrop(&self) {
        let Some(Comparing { stage, backdrop, truths, .. }) = &mut *self.comparing.borrow_mut() else { return };
        let base = truths.sides.iter().flatten().next_back().map(|rollout| actor(stage, rollout).place());
        *backdrop = Some(stage.backdrop(&self.page.canvas("duel-0"), stage.first_orbit(base)));
    }

    fn draw(self: &Rc<Self>) {
        let running = self.running.get().filter(|_| self.is_in_sight.get());
        let since_ms = running.map_or(ROUND_MS, |(began_ms, _)| js_sys::Date::now() - began_ms);
        let count = self.comparing.borrow().as_ref().map(|comparing| comparing.truths.truths.len() as u32);
        match running {
            Some(_) if since_ms < ROUND_MS => self.request_frame(),
            Some((_, 0)) => self.run(false),
            Some((began_ms, left)) if count == self.asked.get() => {
                self.running.set(Some((began_ms, left - 1)));
                self.meet(1);
            }
            _ => {}
        }
        let Some(Comparing { stage, backdrop: Some(backdrop), truths, .. }) = &*self.comparing.borrow() else { return };
        for (side, tried) in truths.sides.iter().enumerate() {
            let mut raster = backdrop.clone();
            let canvas = self.page.canvas(&format!("duel-{side}"));
            let actor = tried.as_ref().map(|rollout| actor(stage, rollout));
            draw_motion(
                &mut raster,
                &truths.part,
                actor.as_ref(),
                if actor.is_some() { since_ms / OPENING_MS } else { 0.0 },
            );
            show(&raster, &canvas);
        }
    }
}

fn actor(stage: &Stage, rollout: &Rollout) -> Actor {
    Actor { figure: stage.figure.clone(), rows: rollout.rows.clone(), fails: rollout.failure.is_some() }
}
