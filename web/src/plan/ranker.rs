//! Has the worker rank plans, and shows them. While it is busy, only the newest request waits, so that the answers
//! follow a slider as fast as they can be made. The map is drawn once nothing waits.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use leeway_shared::plan::{Answer, Plan, PlanOptions, Planner, Pose, Strategy};
use leeway_shared::robot::Robot;
use leeway_shared::scene::Scene;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use super::duel::Duel;
use super::player::Player;
use super::request::Request;
use super::stage::{Actor, Stage};
use super::{map, text};
use crate::dom::{Page, State, set};
use crate::worker::{Job, Jobs, Reply};

pub struct Ranker {
    page: Page,
    jobs: Jobs,
    running: RefCell<Option<Request>>,
    waiting: RefCell<Option<Request>>,
    /// The last that the worker was given.
    sent: RefCell<Option<Request>>,
    /// The one that is shown, with the duel's planner.
    shown: RefCell<Option<(Request, Planner<'static>)>>,
    /// Where the plan that is shown parks.
    base: Cell<Option<Pose>>,
    player: Rc<Player>,
    duel: Rc<Duel>,
}

impl Ranker {
    pub fn new(page: &Page) -> Rc<Self> {
        let (jobs, running, waiting, sent, shown, base) = Default::default();
        Rc::new(Self {
            page: page.clone(),
            jobs,
            running,
            waiting,
            sent,
            shown,
            base,
            player: Player::new(page),
            duel: Duel::new(page),
        })
    }

    /// Ends any work, and takes the last answer away.
    pub fn cancel(&self) {
        self.jobs.cancel();
        self.duel.stop();
        drop((self.running.take(), self.waiting.take(), self.sent.take(), self.shown.take()));
        self.page.show("answer", false);
        self.page.show("plan-result", false);
    }

    pub fn rank(self: &Rc<Self>, scene: Scene, options: PlanOptions) {
        self.page.status("plan-status", State::Busy, "Ranking plans in this browser…");
        self.waiting.replace(Some(Request { scene: Rc::new(scene), options }));
        if self.running.borrow().is_none() {
            self.start_waiting();
        }
    }

    /// False if nothing waits.
    fn start_waiting(self: &Rc<Self>) -> bool {
        let Some(request) = self.waiting.take() else { return false };
        let (job, ranker) = (request.job(self.sent.replace(Some(request.clone())).as_ref()), self.clone());
        self.running.replace(Some(request));
        if !self.jobs.follow(&job) {
            self.jobs.start(&self.page.url("leeway/worker.js"), &job, &[], move |reply| ranker.hear(reply));
        }
        true
    }

    fn hear(self: &Rc<Self>, reply: Reply) {
        let Some(request) = self.running.take() else { return };
        if let Reply::Failed(why) = reply {
            self.cancel();
            return self.page.status("plan-status", State::Error, why);
        }
        let (is_stale, picked) = (self.start_waiting(), request.picked());
        match reply {
            Reply::Plan(answer, trusting) => {
                self.show(&request, &answer, trusting);
                if !is_stale {
                    self.page.status("plan-status", State::Busy, "Mapping the odds from every place on the floor…");
                    self.jobs.follow(&Job::Map);
                    self.running.replace(Some(request));
                }
            }
            _ if is_stale => {}
            Reply::Map(cells) => {
                map::draw(&self.page, &request.scene, &request.scene.parts[picked], &cells, self.base.get());
                let done = format!("Part {picked} can be opened all the way from {} places.", cells.len());
                self.page.status("plan-status", State::Done, done);
            }
            Reply::Failed(_) | Reply::Progress(..) | Reply::Calibrated(_) => {}
        }
    }

    fn show(&self, request: &Request, answer: &Answer, trusting: Option<Strategy>) {
        let (page, scene, (verdict, headline)) = (&self.page, &*request.scene, text::headline(answer));
        set(&page.get("verdict"), "data-verdict", verdict);
        page.text("verdict", headline);
        page.text("reason", text::for_page(&answer.reason));
        page.text("details", text::details(answer));
        page.link("save-plan", "href", &json_blob(answer));
        page.link("save-scene", "href", &json_blob(scene));
        page.show("answer", true);
        page.show("plan-result", true);

        let shown = answer.plans.first().or(answer.partial.as_ref());
        let part = scene.parts[answer.part.index].opening(shown.and(answer.can_open).unwrap_or(1.0));
        let stage = Rc::new(Stage::new(scene, &part, &page.get("kitchen").unchecked_into()));
        self.base.set(shown.map(|plan| plan.strategy.base));
        map::draw(page, scene, &part, &[], self.base.get());
        self.player.load(stage.clone(), shown.map(actor));
        let planner = request.planner(self.shown.take()).ok();
        self.shown.replace(planner.clone().map(|planner| (request.clone(), planner)));
        let strategies = [trusting, answer.plans.first().map(|best| best.strategy.clone())];
        self.duel.load(planner, answer.method, stage, strategies);
    }
}

fn actor(plan: &Plan) -> Actor {
    let rows = plan.joints.iter().map(|row| Robot::panda().limited(row.iter().copied()));
    Actor { base: plan.strategy.base, rows: rows.collect(), fails: false }
}

fn json_blob(value: &impl Serialize) -> Blob {
    crate::dom::blob(&serde_json::to_string(value).unwrap_throw(), "application/json")
}
