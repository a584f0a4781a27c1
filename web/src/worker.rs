//! Planning and calibrating in a worker: the jobs, the replies, and both ends of the line.

use std::cell::RefCell;

use leeway_shared::calibrate::InTurn;
use leeway_shared::plan::{Answer, Host, MapCell, Method, PlanError, PlanOptions, Planner, Strategy};
use leeway_shared::scene::{Scene, Sigma};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{Event, File, MessageEvent, Worker, WorkerOptions, WorkerType};

use crate::calibrate::job::{self, Options, Outputs};
use crate::dom;

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// The worker keeps its planner.
    Plan(Box<Scene>, PlanOptions),
    /// The last plan again, with this error of its part.
    Replan(Option<Sigma>, Method),
    /// Of the last plan.
    Map,
    /// Answered by its progress and then its outputs.
    Calibrate(Options),
}

/// Any job may end in a failure.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// With the strategy that trusts the estimate.
    Plan(Box<Answer>, Option<Strategy>),
    Map(Vec<MapCell>),
    /// What is being done, and how many of how many are.
    Progress(String, usize, usize),
    Calibrated(Outputs),
    Failed(String),
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

struct OneThread;

impl Host for OneThread {
    fn now_ms(&self) -> f64 {
        now()
    }
}

/// Does one job, inside the worker.
#[wasm_bindgen]
pub fn work(
    job: &str,
    labels: Option<String>,
    results: Option<String>,
    profile: Option<String>,
    reply: &js_sys::Function,
) -> Result<(), JsValue> {
    let send = |message: Reply| {
        reply.call1(&JsValue::NULL, &serde_json::to_string(&message).map_err(JsError::from)?.into()).map(drop)
    };
    match serde_json::from_str(job).map_err(JsError::from)? {
        Job::Plan(scene, options) => send(plan(Planner::new(&scene, options))),
        Job::Replan(sigma, method) => send(plan(kept()?.with_method(method).with_sigma(sigma))),
        Job::Map => send(Reply::Map(kept()?.floor_map(&OneThread))),
        Job::Calibrate(options) => {
            let runner = InTurn(|what: &str, done, all| drop(send(Reply::Progress(what.into(), done, all))));
            let outputs =
                job::run(&options, labels.as_deref(), &results.unwrap_or_default(), profile.as_deref(), &runner);
            send(outputs.map_or_else(|why| Reply::Failed(why.to_string()), Reply::Calibrated))
        }
    }
}

thread_local! {
    /// That of the last plan, with its index of the obstacles.
    static KEPT: RefCell<Option<Planner<'static>>> = const { RefCell::new(None) };
}

fn kept() -> Result<Planner<'static>, JsError> {
    KEPT.with_borrow(Clone::clone).ok_or_else(|| JsError::new("no scene has been planned for"))
}

fn plan(planner: Result<Planner<'static>, PlanError>) -> Reply {
    let reply = planner.map(|planner| {
        KEPT.set(Some(planner.clone()));
        Reply::Plan(Box::new(planner.plan(&OneThread)), planner.with_method(Method::Mpao).best(&OneThread))
    });
    reply.unwrap_or_else(|why| Reply::Failed(why.to_string()))
}

/// The page's end: one worker at a time.
#[derive(Default)]
pub struct Jobs(RefCell<Option<Worker>>);

impl Jobs {
    pub fn cancel(&self) {
        self.0.take().iter().for_each(Worker::terminate);
    }

    /// Gives the worker one more job, whose replies go to the same handler. False if there is no worker.
    pub fn follow(&self, job: &Job) -> bool {
        self.0.borrow().as_ref().inspect(|worker| post(worker, job, &[])).is_some()
    }

    /// Starts a new worker, which ends any older one's job at once.
    pub fn start(&self, script: &str, job: &Job, files: &[Option<File>], handle: impl Fn(Reply) + Clone + 'static) {
        self.cancel();
        let kind = WorkerOptions::new();
        kind.set_type(WorkerType::Module);
        let failed = || {
            Reply::Failed("The work stopped: a file may have changed or moved, or be too large for this browser. Choose it again, or reload the page.".into())
        };
        let Ok(worker) = Worker::new_with_options(script, &kind) else { return handle(failed()) };
        let on_error = handle.clone();
        dom::on(&worker, "error", move |_: Event| on_error(failed()));
        dom::on(&worker, "message", move |event: MessageEvent| {
            handle(serde_json::from_str(&event.data().as_string().unwrap_or_default()).unwrap_or_else(|_| failed()));
        });
        post(&worker, job, files);
        self.0.replace(Some(worker));
    }
}

fn post(worker: &Worker, job: &Job, files: &[Option<File>]) {
    let message = js_sys::Array::of1(&serde_json::to_string(job).unwrap_throw().into());
    for file in files {
        message.push(&file.clone().into());
    }
    worker.post_message(&message).unwrap_throw();
}
