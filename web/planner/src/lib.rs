//! The planner for JavaScript. Arguments and answers are JSON text, and an error has a `code`.
//!
//! [`plan`] and [`fuse`] are the library's, and `page` has the page's functions.

mod page;
mod trial;

use leeway_core::message::{Explain, Skin};
use leeway_core::runner::Runner;
use leeway_plan::robot::Robot;
use leeway_plan::{Host, Parked, PlanOptions, Untimed, plan_with};
use leeway_report::robot::{word_answer, word_scene};
use leeway_scene::Scene;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;

    #[wasm_bindgen(js_name = Error)]
    type Thrown;

    #[wasm_bindgen(constructor, js_class = "Error")]
    fn new(message: &str) -> Thrown;

    #[wasm_bindgen(method, setter, js_class = "Error")]
    fn set_code(this: &Thrown, code: &str);
}

struct OneThread;

impl Runner for OneThread {
    fn run<T: Send>(&self, what: &str, jobs: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        Untimed.run(what, jobs, job)
    }
}

impl Host for OneThread {
    fn now_ms(&self) -> f64 {
        now()
    }
}

fn thrown(code: &str, message: &str) -> JsValue {
    let error = Thrown::new(message);
    error.set_code(code);
    error.into()
}

/// Throws a typed error in this skin's words.
fn told<T>(result: Result<T, impl Explain>, skin: Skin) -> Result<T, JsValue> {
    result.map_err(|why| thrown(why.code(), &why.sentence(skin)))
}

fn read_options<T: DeserializeOwned>(json: &str) -> Result<T, JsValue> {
    serde_json::from_str(json).map_err(|why| thrown("bad_options", &format!("the options: {why}")))
}

fn json(value: &impl Serialize) -> Result<String, JsValue> {
    Ok(serde_json::to_string(value).map_err(JsError::from)?)
}

/// As `leeway plan`, for a prepared robot or else the built-in one.
#[wasm_bindgen]
pub fn plan(scene: &str, options: &str, from: Option<String>, robot: Option<String>) -> Result<String, JsValue> {
    let skin = Skin::JavaScript;
    let scene = told(Scene::from_json(scene), skin)?;
    let options: PlanOptions = read_options(options)?;
    let from = told(from.as_deref().map(Parked::from_json).transpose(), skin)?;
    let robot = told(robot.as_deref().map(Robot::from_json).transpose(), skin)?;
    let robot = robot.as_ref().unwrap_or_else(|| Robot::panda());
    let answer = told(plan_with(robot, &scene, options, from.as_ref(), &OneThread), skin)?;
    json(&word_answer(answer, skin))
}

/// As `leeway fuse`, for a list of scenes.
#[wasm_bindgen]
pub fn fuse(scenes: &str) -> Result<String, JsValue> {
    let skin = Skin::JavaScript;
    let scenes = told(Scene::list_from_json(scenes), skin)?;
    json(&word_scene(told(leeway_scene::fuse::fuse(&scenes), skin)?, skin))
}
