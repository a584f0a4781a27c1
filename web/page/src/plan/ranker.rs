//! Keeps the plan up to date with the stage and the controls. It does the most pressing job and then looks again, so that
//! the answers follow a slider as fast as they can be made, and the map comes last.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::Uint32Array;
use leeway_report::robot::Advice;
use leeway_stage::{Input, Mode};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;

use super::robot_choice::{RobotChoice, Robots};
use super::viewer::Viewer;
use crate::dom::{self, Page, set};
use crate::status::{Status, Task};
use crate::worker::Line;
use crate::{net, source};

const PLANNING: &str = "Planning in this browser";

pub struct Ranker {
    page: Page,
    status: Rc<Status>,
    viewer: Rc<Viewer>,
    line: Line,
    pub robots: Robots,
    /// The latest that did such jobs.
    task: RefCell<Option<Task>>,
    /// What is on screen, while the worker that planned it is known to be alive.
    done: RefCell<Option<Done>>,
}

/// What a plan is for.
#[derive(Clone, PartialEq)]
struct Request {
    revision: u32,
    robot: RobotChoice,
    method: String,
    /// The part's errors are supposed to be this many times as large as they were measured.
    factor: f64,
}

#[derive(Clone)]
struct Done {
    request: Request,
    /// How many truths its trial had, if it has had one.
    truths: Option<f64>,
    has_map: bool,
}

impl Ranker {
    pub fn new(page: &Page, status: Rc<Status>, viewer: Rc<Viewer>) -> Rc<Self> {
        Rc::new(Self {
            page: page.clone(),
            status,
            viewer,
            line: Line::new("worker.js"),
            robots: Robots::default(),
            task: RefCell::default(),
            done: RefCell::default(),
        })
    }

    /// Takes the last answer away.
    pub fn clear(&self) {
        self.done.take();
        self.viewer.send(Input::Unplan);
        ["answer", "all-reasons", "save-plan"].iter().for_each(|id| self.page.show(id, false));
    }

    pub fn stop(&self) {
        self.done.take();
        self.line.close("");
    }

    pub fn update(self: &Rc<Self>) {
        if self.task.borrow().as_ref().is_some_and(|task| !task.is_over()) {
            return;
        }
        let ranker = self.clone();
        let task = self.status.begin(PLANNING);
        self.task.replace(Some(task.clone()));
        task.run(async move |task| {
            let outcome = ranker.catch_up(task).await;
            // What is on screen is for other settings than the controls now have.
            if outcome.is_err() && ranker.task.borrow().as_ref().is_some_and(|latest| latest.signal == task.signal) {
                ranker.clear();
            }
            outcome
        });
    }

    /// Saves the plan for the errors as they were measured, whatever is supposed on screen.
    pub fn save_plan(self: &Rc<Self>) {
        let ranker = self.clone();
        spawn_local(async move {
            match ranker.line.ask_text(None, "measured", &[]).await {
                Ok(plan) => source::save_json("plan.json", &plan),
                Err(why) => ranker.status.settle(Err(why)),
            }
        });
    }

    /// Refuses a text that is no prepared robot. It is no task's job, since to end it would lose the worker's last plan.
    pub async fn check_robot(&self, text: &str) -> Result<(), String> {
        self.line.ask(None, "checkRobot", &[text.into()], |what| what).await.map(drop)
    }

    /// Which front of the stage's shortlist to open on.
    pub async fn likeliest(&self, task: &Task) -> Result<Option<usize>, String> {
        task.progress(PLANNING, 0, 0);
        self.viewer.flush().await;
        let fronts = Vec::from_iter(self.viewer.panel().shortlist.iter().map(|&front| front as u32));
        let robot = self.robots.file(&self.robots.chosen(), task).await?;
        let scene = dom::field(&self.viewer.ask("scene", &[]).await?, "scene");
        let arguments = [scene, robot, Uint32Array::from(&fronts[..]).into()];
        let front = self.line.ask(Some(task), "likeliest", &arguments, |what| what).await?;
        Ok(front.as_f64().map(|front| front as usize))
    }

    /// Gives the status line's text.
    async fn catch_up(&self, task: &Task) -> Result<String, String> {
        let before = self.done.borrow().as_ref().map(|done| done.request.revision);
        loop {
            dom::pause(0).await;
            self.viewer.flush().await;
            task.check()?;
            let panel = self.viewer.panel().clone();
            if !panel.can_plan {
                self.clear();
                let awaited = if panel.fronts.is_empty() { "a front" } else { "your tap" };
                return Ok(format!("The plan waits for {awaited}."));
            }
            let request = Request {
                revision: panel.revision,
                robot: self.robots.chosen(),
                method: self.page.value("method"),
                factor: self.page.number("sigma").unwrap_or(0.0).exp2(),
            };
            let truths = self.page.number("truths").filter(|_| panel.mode == Mode::Compare);
            let done = match self.done.take() {
                Some(done) if done.request != request => self.rank(task, request, Some(&done.request)).await?,
                None => self.rank(task, request, None).await?,
                Some(done) if truths.is_some() && truths != done.truths => {
                    self.relay(task, "trial", &[truths.into()], "showTrial").await?;
                    Done { truths, ..done }
                }
                Some(done) if !done.has_map => {
                    self.relay(task, "map", &[], "showMap").await?;
                    Done { has_map: true, ..done }
                }
                done => {
                    self.done.replace(done);
                    let is_unchanged = !panel.refusal.is_empty() && before == Some(panel.revision);
                    return Ok(if is_unchanged { "Nothing was changed." } else { "Planned in this browser." }.into());
                }
            };
            self.done.replace(Some(done));
        }
    }

    /// Plans and shows the plan. The worker keeps its index of the obstacles if that of the `earlier` request will do.
    async fn rank(&self, task: &Task, mut request: Request, earlier: Option<&Request>) -> Result<Done, String> {
        let settings = [JsValue::from(&request.method), request.factor.into()];
        let is_alike = earlier.is_some_and(|it| it.revision == request.revision && it.robot == request.robot);
        dom::flag(&self.page.get("answer"), "data-stale", !is_alike);
        let answer = if is_alike {
            self.line.ask_text(Some(task), "rerank", &settings).await?
        } else {
            let robot = self.robots.file(&request.robot, task).await?;
            let staged = self.viewer.ask("scene", &[]).await?;
            request.revision = dom::field(&staged, "revision").as_f64().unwrap_or_default() as u32;
            let arguments = [[dom::field(&staged, "scene"), robot], settings].concat();
            self.line.ask_text(Some(task), "rank", &arguments).await?
        };
        let advice = net::parse(&self.line.ask_text(Some(task), "advice", &[]).await?)?;
        let plan = self.line.ask(Some(task), "staged", &[], |what| what).await?;
        self.viewer.ask("showPlan", &[request.revision.into(), plan]).await?;
        task.check()?;
        // The visitor may have picked another front since, and this isn't its answer.
        if request.revision == self.viewer.panel().revision {
            self.show(&advice, &request);
            self.status.announce(&answer);
        }
        Ok(Done { request, truths: None, has_map: false })
    }

    /// Hands the answer to one of the planner's jobs to one of the viewer's, unread.
    async fn relay(&self, task: &Task, job: &str, arguments: &[JsValue], to: &str) -> Result<(), String> {
        let answer = self.line.ask(Some(task), job, arguments, |what| what).await?;
        self.viewer.ask(to, &[answer]).await?;
        task.check()
    }

    fn show(&self, advice: &Advice, Request { factor, method, .. }: &Request) {
        let page = &self.page;
        set(&page.get("answer"), "data-verdict", &advice.verdict);
        dom::flag(&page.get("answer"), "data-stale", false);
        for (id, text) in [
            ("verdict", &advice.headline),
            ("sentence", &advice.sentence),
            ("caveat", &advice.caveat),
            ("reason", &advice.reasons),
        ] {
            page.text(id, text);
        }
        let times = format!("{factor:.2} times");
        page.text("sigma-text", format!("× {factor:.2}"));
        set(&page.get("sigma"), "aria-valuetext", &times);
        page.text("what-if-text", format!("Supposing errors {times} as large."));
        page.show("what-if", *factor != 1.0);
        let option =
            dom::children(&page.get("method")).find(|option| option.get_attribute("value").as_ref() == Some(method));
        page.text("duel-name-1", option.and_then(|option| option.text_content()).unwrap_or_default());
        ["answer", "all-reasons", "save-plan"].iter().for_each(|id| page.show(id, true));
    }
}
