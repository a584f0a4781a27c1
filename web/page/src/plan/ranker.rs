//! Has the worker rank plans, and shows them. While it is busy, only the newest request waits, so that the answers
//! follow a slider as fast as they can be made. The map is drawn once nothing waits.

use std::cell::RefCell;
use std::rc::Rc;

use leeway_plan::robot::{Figure, Placement};
use leeway_plan::{MapCell, PairedRollouts};
use leeway_scene::Part;

use super::actor::Actor;
use super::answer::AnswerSummary;
use super::player::Player;
use super::request::RankRequest;
use super::rollouts::{BATCH, RolloutsCard};
use super::stage::{Scenery, Stage};
use super::{map, text};
use crate::dom::{Page, act, set};
use crate::status::{Status, Task};
use crate::worker::Line;
use crate::{dom, net, source};

pub struct Ranker {
    page: Page,
    status: Rc<Status>,
    line: Rc<Line>,
    /// The latest that took requests.
    task: RefCell<Option<Task>>,
    waiting: RefCell<Option<RankRequest>>,
    /// What the worker has planned for, while it is known to be alive.
    kept: RefCell<Option<RankRequest>>,
    shown: RefCell<Option<ShownPlan>>,
    player: Rc<Player>,
    rollouts: Rc<RolloutsCard>,
}

struct ShownPlan {
    request: RankRequest,
    /// As JSON.
    answer: String,
    scenery: Rc<Scenery>,
}

impl Ranker {
    pub fn new(page: &Page, status: Rc<Status>) -> Rc<Self> {
        let (task, waiting, kept, shown) = Default::default();
        let line = Rc::new(Line::new("worker.js"));
        let player = Player::new(page);
        let rollouts = RolloutsCard::new(page, line.clone());
        let ranker = Rc::new(Self { page: page.clone(), status, line, task, waiting, kept, shown, player, rollouts });
        act(&ranker, &page.get("save-plan"), "click", |ranker| {
            ranker.shown.borrow().iter().for_each(|shown| source::save_json("plan.json", &shown.answer));
        });
        act(&ranker, &page.get("save-scene"), "click", |ranker| {
            ranker
                .shown
                .borrow()
                .iter()
                .for_each(|it| source::save_json("scene.json", &source::json(&*it.request.scene)));
        });
        act(&ranker, &page.get("save-stage"), "click", |it| {
            source::save_png("plan.png".into(), &it.page.canvas("stage"))
        });
        ranker
    }

    /// Takes the last answer away.
    pub fn clear(&self) {
        self.rollouts.hold();
        drop((self.waiting.take(), self.shown.take()));
        ["answer", "stage-figure", "plan-result"].iter().for_each(|id| self.page.show(id, false));
    }

    pub fn stop(&self) {
        self.kept.take();
        self.line.close("");
    }

    pub fn rank(self: &Rc<Self>, request: RankRequest) {
        self.waiting.replace(Some(request));
        if self.task.borrow().as_ref().is_none_or(Task::is_over) {
            let ranker = self.clone();
            let task = self.status.begin("Ranking plans in this browser");
            self.task.replace(Some(task.clone()));
            task.run(async move |task| {
                let outcome = ranker.answer_all(task).await;
                // What is on screen is for other settings than the controls now have.
                if outcome.is_err() && ranker.task.borrow().as_ref().is_some_and(|latest| latest.signal == task.signal)
                {
                    ranker.clear();
                }
                outcome
            });
        }
    }

    /// Gives the status line's text.
    async fn answer_all(&self, task: &Task) -> Result<String, String> {
        let mut done = String::new();
        dom::pause(0).await;
        task.check()?;
        while let Some(request) = self.waiting.take() {
            self.rollouts.hold();
            task.progress("Ranking plans in this browser", 0, 0);
            let (job, arguments) = request.job(self.kept.take().as_ref());
            let text = self.line.ask_text(Some(task), job, &arguments).await?;
            let truths = net::parse(&self.line.ask_text(Some(task), "rollouts", &[0.into(), BATCH.into()]).await?)?;
            let (figure, rows): (Figure, Option<Vec<Placement>>) =
                net::parse(&self.line.ask_text(Some(task), "figure", &[]).await?)?;
            task.check()?;
            let figure = Rc::new(figure);
            let actor = rows.map(|rows| Actor { figure: figure.clone(), rows, fails: false });
            let part = self.show(&request, text, truths, figure, actor.as_ref())?;
            if self.waiting.borrow().is_none() {
                task.progress("Mapping the odds from every place on the floor", 0, 0);
                let cells: Vec<MapCell> = net::parse(&self.line.ask_text(Some(task), "map", &[]).await?)?;
                task.check()?;
                map::draw(&self.page, &request.scene, &part, &cells, actor.as_ref());
                done = match cells.len() {
                    0 | 1 => "Planned in this browser.".into(),
                    places => format!("Planned in this browser. It can be opened all the way from {places} places."),
                };
            }
            self.kept.replace(Some(request));
        }
        Ok(done)
    }

    /// Gives the part, with as much of its motion as is shown.
    fn show(
        &self,
        request: &RankRequest,
        json: String,
        truths: PairedRollouts,
        figure: Rc<Figure>,
        actor: Option<&Actor>,
    ) -> Result<Part, String> {
        let answer: AnswerSummary = net::parse(&json)?;
        let page = &self.page;
        let scene = &*request.scene;
        let (verdict, headline) = text::headline(&answer);
        set(&page.get("verdict"), "data-verdict", verdict);
        page.text("verdict", headline);
        page.text("reason", &answer.reason);
        page.text("against", text::against(&answer, &truths));
        page.text("details", text::details(&answer));
        ["answer", "stage-figure", "plan-result"].iter().for_each(|id| page.show(id, true));

        let part = scene.parts[request.picked()].opening(actor.and(answer.can_open).unwrap_or(1.0));
        let earlier =
            self.shown.take().filter(|it| request.is_like(&it.request) && it.request.picture == request.picture);
        let is_new = earlier.is_none();
        let scenery =
            earlier.map_or_else(|| Rc::new(Scenery::new(scene, &part, request.picture.as_ref())), |it| it.scenery);
        let stage = Rc::new(Stage { scenery: scenery.clone(), part: part.clone(), figure });
        if is_new {
            map::draw(page, scene, &part, &[], actor);
        }
        self.player.load(stage.clone(), actor.cloned(), truths.truths.clone(), is_new);
        self.rollouts.load(answer.method, stage, truths);
        self.status.announce(&json);
        self.shown.replace(Some(ShownPlan { request: request.clone(), answer: json, scenery }));
        Ok(part)
    }
}
