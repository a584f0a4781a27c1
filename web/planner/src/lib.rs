//! The planner for JavaScript. Arguments and answers are JSON text.

use std::cell::RefCell;

use leeway_plan::{Host, Method, Parked, PlanOptions, Planner, Strategy};
use leeway_scene::Scene;
use wasm_bindgen::prelude::*;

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

fn options(json: &str) -> Result<PlanOptions, JsError> {
    serde_json::from_str(json).map_err(|why| JsError::new(&format!("the options: {why}")))
}

/// As `leeway plan`, for the built-in robot.
#[wasm_bindgen]
pub fn plan(scene: &str, options: &str, from: Option<String>) -> Result<String, JsError> {
    let (scene, options) = (Scene::from_json(scene)?, self::options(options)?);
    let answer = match from.as_deref().map(Parked::from_json).transpose()? {
        Some(parked) => Planner::new(&scene, parked.options(&scene, options))?.decode(&OneThread, &parked)?,
        None => Planner::new(&scene, options)?.plan(&OneThread),
    };
    Ok(serde_json::to_string(&answer)?)
}

/// The page's last plan.
#[derive(Clone)]
struct Kept {
    /// With its index of the obstacles.
    planner: Planner<'static>,
    /// The strategy that trusts the estimate, and the method's best.
    sides: [Option<Strategy>; 2],
}

thread_local! {
    static KEPT: RefCell<Option<Kept>> = const { RefCell::new(None) };
}

fn kept() -> Result<Kept, JsError> {
    KEPT.with_borrow(Clone::clone).ok_or_else(|| JsError::new("no scene has been planned for"))
}

fn plan_and_keep(planner: Planner<'static>) -> Result<String, JsError> {
    let answer = planner.plan(&OneThread);
    let trusting = planner.clone().with_method(Method::Mpao).best(&OneThread);
    KEPT.set(Some(Kept { planner, sides: [trusting, answer.plans.first().map(|best| best.strategy.clone())] }));
    Ok(serde_json::to_string(&answer)?)
}

/// Plans, and keeps the planner for the functions below.
#[wasm_bindgen]
pub fn rank(scene: &str, options: &str) -> Result<String, JsError> {
    plan_and_keep(Planner::new(&Scene::from_json(scene)?, self::options(options)?)?)
}

/// The last plan again, with this error of its part and this method.
#[wasm_bindgen]
pub fn rerank(sigma: &str, method: &str) -> Result<String, JsError> {
    plan_and_keep(kept()?.planner.with_method(serde_json::from_str(method)?).with_sigma(serde_json::from_str(sigma)?)?)
}

/// The last plan's odds from each place on the floor.
#[wasm_bindgen]
pub fn map() -> Result<String, JsError> {
    Ok(serde_json::to_string(&kept()?.planner.floor_map(&OneThread))?)
}

/// The last plan beside the one that trusts the estimate, against the truths from `first` to before `end`.
#[wasm_bindgen]
pub fn duel(first: u32, end: u32) -> Result<String, JsError> {
    let Kept { planner, sides } = kept()?;
    Ok(serde_json::to_string(&planner.duel(first.into()..end.into(), &sides))?)
}
