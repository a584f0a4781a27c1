//! Planning in a worker: the job, the replies, and both ends of the line.

use std::cell::RefCell;

use leeway_shared::plan::{Answer, Host, MapCell, PlanOptions, Planner};
use leeway_shared::scene::Scene;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{Event, MessageEvent, Worker, WorkerOptions, WorkerType};

use crate::dom;

/// A job is answered by a plan and then a map, or by a failure.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    Plan(Answer),
    Map(Vec<MapCell>),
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
pub fn work(job: &str, reply: &js_sys::Function) -> Result<(), JsValue> {
    let send = |message: Reply| {
        reply.call1(&JsValue::NULL, &serde_json::to_string(&message).map_err(JsError::from)?.into()).map(drop)
    };
    let (scene, options): (Scene, PlanOptions) = serde_json::from_str(job).map_err(JsError::from)?;
    match Planner::new(&scene, options) {
        Ok(planner) => {
            send(Reply::Plan(planner.plan(&OneThread))).and_then(|()| send(Reply::Map(planner.floor_map(&OneThread))))
        }
        Err(why) => send(Reply::Failed(why.to_string())),
    }
}

/// The page's end. Each job has a worker of its own, so that a newer job ends an older one at once.
#[derive(Default)]
pub struct Jobs(RefCell<Option<Worker>>);

impl Jobs {
    pub fn cancel(&self) {
        self.0.take().iter().for_each(Worker::terminate);
    }

    pub fn start(&self, script: &str, scene: &Scene, options: PlanOptions, handle: impl Fn(Reply) + Clone + 'static) {
        self.cancel();
        let kind = WorkerOptions::new();
        kind.set_type(WorkerType::Module);
        let failed = || Reply::Failed("The planner stopped. Reload the page and try again.".into());
        let Ok(worker) = Worker::new_with_options(script, &kind) else { return handle(failed()) };
        let on_error = handle.clone();
        dom::on(&worker, "error", move |_: Event| on_error(failed()));
        dom::on(&worker, "message", move |event: MessageEvent| {
            handle(serde_json::from_str(&event.data().as_string().unwrap_or_default()).unwrap_or_else(|_| failed()));
        });
        worker.post_message(&serde_json::to_string(&(scene, options)).unwrap_throw().into()).unwrap_throw();
        self.0.replace(Some(worker));
    }
}
