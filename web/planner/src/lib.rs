//! The planner for JavaScript. Arguments and answers are JSON text, and an error has a `code`.
//!
//! [`plan`] and [`fuse`] are the library's. The page calls [`rank`], and then [`rerank`], [`map`] and [`rollouts`] on what that keeps.

use std::cell::RefCell;

use leeway_core::message::{Explain, Skin};
use leeway_core::runner::Runner;
use leeway_plan::robot::Robot;
use leeway_plan::{Host, Method, Parked, PlanOptions, Planner, Strategy, Untimed, plan_with};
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

/// As `leeway plan`, for the built-in robot.
#[wasm_bindgen]
pub fn plan(scene: &str, options: &str, from: Option<String>) -> Result<String, JsValue> {
    let skin = Skin::JavaScript;
    let scene = told(Scene::from_json(scene), skin)?;
    let options: PlanOptions = read_options(options)?;
    let from = told(from.as_deref().map(Parked::from_json).transpose(), skin)?;
    let answer = told(plan_with(Robot::panda(), &scene, options, from.as_ref(), &OneThread), skin)?;
    json(&word_answer(answer, skin))
}

/// As `leeway fuse`, for a list of scenes.
#[wasm_bindgen]
pub fn fuse(scenes: &str) -> Result<String, JsValue> {
    let skin = Skin::JavaScript;
    let scenes = told(Scene::list_from_json(scenes), skin)?;
    json(&word_scene(told(leeway_scene::fuse::fuse(&scenes), skin)?, skin))
}

/// The page's last plan.
#[derive(Clone)]
struct LastPlan {
    /// With its index of the obstacles.
    planner: Planner<'static>,
    /// The strategy that trusts the estimate, and the method's best.
    sides: [Option<Strategy>; 2],
}

thread_local! {
    static LAST: RefCell<Option<LastPlan>> = const { RefCell::new(None) };
}

fn last() -> Result<LastPlan, JsValue> {
    LAST.with_borrow(Clone::clone).ok_or_else(|| thrown("nothing_planned", "no scene has been planned for"))
}

fn plan_and_keep(planner: Planner<'static>) -> Result<String, JsValue> {
    let answer = planner.plan(&OneThread);
    let trusting = planner.clone().with_method(Method::Mpao).best(&OneThread);
    LAST.set(Some(LastPlan { planner, sides: [trusting, answer.plans.first().map(|best| best.strategy.clone())] }));
    json(&word_answer(answer, Skin::Page))
}

/// Plans in the page's words, and keeps the planner for the functions below.
#[wasm_bindgen]
pub fn rank(scene: &str, options: &str) -> Result<String, JsValue> {
    let scene = told(Scene::from_json(scene), Skin::Page)?;
    plan_and_keep(told(Planner::new(&scene, read_options(options)?), Skin::Page)?)
}

/// The last plan again, with this error of its part and this method.
#[wasm_bindgen]
pub fn rerank(sigma: &str, method: &str) -> Result<String, JsValue> {
    let planner = last()?.planner.with_method(read_options(method)?);
    plan_and_keep(told(planner.with_sigma(read_options(sigma)?), Skin::Page)?)
}

/// The last plan's odds from each place on the floor.
#[wasm_bindgen]
pub fn map() -> Result<String, JsValue> {
    json(&last()?.planner.floor_map(&OneThread))
}

/// The last plan beside the one that trusts the estimate, against the truths from `first` to before `end`.
#[wasm_bindgen]
pub fn rollouts(first: u32, end: u32) -> Result<String, JsValue> {
    let LastPlan { planner, sides } = last()?;
    json(&planner.paired_rollouts(first.into()..end.into(), &sides))
}
