//! The plan that trusts the estimate beside the chosen method's, against one random truth after another.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use leeway_shared::plan::{Method, Planner, Round, Strategy};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use super::raster::Raster;
use super::stage::{Actor, Stage, draw_motion};
use super::text;
use crate::dom::{self, Page, act, add};

/// One truth's opening, and then the look at how it ended.
const OPENING_MS: f64 = 900.0;
const ROUND_MS: f64 = 1300.0;
/// The truths that are counted at once, at the start and by the button.
const BATCH: usize = 100;
/// How many of the latest results have a tick.
const TICKS: usize = 60;
/// It pauses after this many truths, so that a page that is left open costs nothing.
const PLAYED: usize = 30;

struct Contest {
    planner: Planner<'static>,
    method: Method,
    /// A side with no plan fails every time.
    strategies: [Option<Strategy>; 2],
    backdrops: [Raster; 2],
    /// Whether each side opened each truth so far.
    results: Vec<[bool; 2]>,
    /// The latest truth.
    round: Option<Round>,
}

pub struct Duel {
    page: Page,
    contest: RefCell<Option<Contest>>,
    /// While it runs, when the latest truth began and how many more will follow.
    running: Cell<Option<(f64, usize)>>,
    frame_requested: Cell<bool>,
}

impl Duel {
    pub fn new(page: &Page) -> Rc<Self> {
        let (contest, running, frame_requested) = Default::default();
        let duel = Rc::new(Self { page: page.clone(), contest, running, frame_requested });
        act(&duel, &page.get("duel-run"), "click", |duel| duel.run(duel.running.get().is_none()));
        act(&duel, &page.get("duel-more"), "click", |duel| {
            duel.count(BATCH);
            duel.run(false);
        });
        duel
    }

    pub fn stop(&self) {
        self.running.set(None);
        self.contest.take();
    }

    pub fn load(
        self: &Rc<Self>,
        planner: Option<Planner<'static>>,
        method: Method,
        stage: Rc<Stage>,
        strategies: [Option<Strategy>; 2],
    ) {
        let planner = planner.filter(|_| strategies.iter().any(Option::is_some));
        self.page.show("duel", planner.is_some());
        let bases = strategies.each_ref().map(|strategy| strategy.as_ref().map(|it| it.base));
        let orbit = stage.first_orbit(bases[1].or(bases[0]));
        let backdrops = bases.map(|base| stage.backdrop(Raster::size_of(&self.canvas(0)), orbit, base));
        self.contest.replace(planner.map(|planner| Contest {
            planner,
            method,
            strategies,
            backdrops,
            results: Vec::new(),
            round: None,
        }));
        self.count(BATCH);
        self.run(!dom::wants_stillness());
    }

    fn canvas(&self, side: usize) -> HtmlCanvasElement {
        self.page.get(&format!("duel-{side}")).unchecked_into()
    }

    fn run(self: &Rc<Self>, runs: bool) {
        self.running.set(runs.then(|| (js_sys::Date::now(), PLAYED)));
        self.page.text("duel-run", if runs { "Pause" } else { "Run" });
        self.request_frame();
    }

    fn request_frame(self: &Rc<Self>) {
        if !self.frame_requested.replace(true) {
            let duel = self.clone();
            dom::next_frame(move || duel.draw());
        }
    }

    /// Meets this many more truths.
    fn count(&self, truths: usize) {
        let Some(contest) = &mut *self.contest.borrow_mut() else { return };
        let strategies: Vec<&Strategy> = contest.strategies.iter().flatten().collect();
        for _ in 0..truths {
            let round = contest.planner.round(contest.results.len() as u64, &strategies);
            let mut opened = round.attempts.iter().map(|attempt| attempt.failure.is_none());
            contest.results.push(contest.strategies.each_ref().map(|it| it.is_some() && opened.next() == Some(true)));
            contest.round = Some(round);
        }
        for (side, method) in [Method::Mpao, contest.method].into_iter().enumerate() {
            let (opened, all) = (contest.results.iter().filter(|result| result[side]).count(), contest.results.len());
            self.page.text(&format!("duel-count-{side}"), format!("{}: opens {opened} of {all}", text::method(method)));
            let ticks = self.page.emptied(&format!("duel-ticks-{side}"));
            for result in &contest.results[all.saturating_sub(TICKS)..] {
                add(&ticks, "i", &[("class", &if result[side] { "" } else { "failed" })], "");
            }
        }
    }

    fn draw(self: &Rc<Self>) {
        self.frame_requested.set(false);
        let now_ms = js_sys::Date::now();
        match self.running.get() {
            Some((began_ms, _)) if now_ms < began_ms + ROUND_MS => self.request_frame(),
            Some((_, left)) if left > 0 && self.page.get("duel").client_width() > 0 => {
                self.count(1);
                self.running.set(Some((now_ms, left - 1)));
                self.request_frame();
            }
            Some(_) => self.run(false),
            None => {}
        }
        let opened = self.running.get().map_or(1.0, |(began_ms, _)| (now_ms - began_ms) / OPENING_MS);
        let contest = self.contest.borrow();
        let Some(Contest { strategies, backdrops, round: Some(round), .. }) = &*contest else { return };
        let mut attempts = round.attempts.iter();
        for (side, (strategy, backdrop)) in strategies.iter().zip(backdrops).enumerate() {
            let tried = strategy.as_ref().and_then(|strategy| Some((strategy.base, attempts.next()?)));
            let actor = tried.map(|(base, it)| Actor { base, rows: it.joints.clone(), fails: it.failure.is_some() });
            let mut raster = backdrop.clone();
            draw_motion(&mut raster, &round.truth, actor.as_ref(), if actor.is_some() { opened } else { 0.0 });
            raster.show(&self.canvas(side));
            let outcome = tried.map_or("no plan", |(_, attempt)| attempt.failure.map_or("opens it", text::failure));
            self.page.text(&format!("duel-text-{side}"), format!("This truth: {outcome}."));
        }
    }
}
