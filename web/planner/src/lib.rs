//! The planner for JavaScript. Arguments and answers are JSON text, and an error has a `code`.
//!
//! [`plan`] and [`fuse`] are the library's. The page calls [`rank`], and then [`rerank`], [`figure`], [`map`] and
//! [`rollouts`] on what that keeps.

use std::cell::RefCell;
use std::rc::Rc;

use leeway_core::message::{Explain, Skin};
use leeway_core::runner::Runner;
use leeway_plan::robot::{Placement, Robot};
use leeway_plan::{Host, Method, Parked, Plan, PlanOptions, Planner, Strategy, Untimed, plan_with};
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

/// What the page plans for.
#[derive(Clone)]
struct Problem {
    robot: &'static Robot,
    scene: Rc<Scene>,
    /// The part's place in that scene.
    part: usize,
    /// With its index of the obstacles.
    planner: Planner<'static>,
}

/// The page's last plan.
#[derive(Clone)]
struct LastPlan {
    problem: Problem,
    /// The strategy that trusts the estimate, and the method's best.
    sides: [Option<Strategy>; 2],
    /// The best plan, or else the partial one.
    shown: Option<Plan>,
}

thread_local! {
    static LAST: RefCell<Option<LastPlan>> = const { RefCell::new(None) };
    /// Each prepared robot that the page has given, with its text. A kept planner borrows its robot, so they stay.
    static ROBOTS: RefCell<Vec<(String, &'static Robot)>> = const { RefCell::new(Vec::new()) };
}

fn last() -> Result<LastPlan, JsValue> {
    LAST.with_borrow(Clone::clone).ok_or_else(|| thrown("nothing_planned", "no scene has been planned for"))
}

fn kept_robot(text: String) -> Result<&'static Robot, JsValue> {
    ROBOTS.with_borrow_mut(|robots| {
        if let Some((_, robot)) = robots.iter().find(|(known, _)| *known == text) {
            return Ok(*robot);
        }
        let robot = &*Box::leak(Box::new(told(Robot::from_json(&text), Skin::Page)?));
        robots.push((text, robot));
        Ok(robot)
    })
}

fn plan_and_keep(problem: Problem) -> Result<String, JsValue> {
    let answer = problem.planner.plan_remembering(&problem.scene, &OneThread);
    let trusting = problem.planner.clone().with_method(Method::Mpao).best(&OneThread);
    let best = answer.plans.first();
    let sides = [trusting, best.map(|best| best.strategy.clone())];
    LAST.set(Some(LastPlan { problem, sides, shown: best.or(answer.partial.as_ref()).cloned() }));
    json(&word_answer(answer, Skin::Page))
}

/// Plans in the page's words, for a prepared robot or else the built-in one. Keeps the planner for the functions below.
#[wasm_bindgen]
pub fn rank(scene: &str, options: &str, robot: Option<String>) -> Result<String, JsValue> {
    let robot = robot.map_or_else(|| Ok(Robot::panda()), kept_robot)?;
    let options: PlanOptions = read_options(options)?;
    let part = options.part.unwrap_or(0);
    let scene = told(Scene::from_json(scene), Skin::Page)?;
    let scene = Rc::new(Planner::obstacles_seen(robot, &scene, &options).into_owned());
    let planner = told(Planner::for_robot(robot, &scene, options), Skin::Page)?;
    plan_and_keep(Problem { robot, scene, part, planner })
}

/// The last plan again, with this error of its part and this method.
#[wasm_bindgen]
pub fn rerank(sigma: &str, method: &str) -> Result<String, JsValue> {
    let mut problem = last()?.problem;
    let sigma = read_options(sigma)?;
    problem.planner = told(problem.planner.with_method(read_options(method)?).with_sigma(sigma), Skin::Page)?;
    Rc::make_mut(&mut problem.scene).parts[problem.part].sigma = sigma;
    plan_and_keep(problem)
}

/// The last plan's robot to draw: its shape, and its links at each waypoint if there is a plan.
#[wasm_bindgen]
pub fn figure() -> Result<String, JsValue> {
    let LastPlan { problem: Problem { robot, .. }, shown, .. } = last()?;
    let rows = shown.map(|plan| -> Vec<Placement> {
        let bases = plan.bases.unwrap_or_else(|| vec![plan.strategy.base; plan.joints.len()]);
        bases.into_iter().zip(&plan.joints).map(|(base, row)| robot.placement(base, row)).collect()
    });
    json(&(robot.figure(), rows))
}

/// The last plan's odds from each place on the floor.
#[wasm_bindgen]
pub fn map() -> Result<String, JsValue> {
    json(&last()?.problem.planner.floor_map(&OneThread))
}

/// The last plan beside the one that trusts the estimate, against the truths from `first` to before `end`.
#[wasm_bindgen]
pub fn rollouts(first: u32, end: u32) -> Result<String, JsValue> {
    let LastPlan { problem, sides, .. } = last()?;
    json(&problem.planner.paired_rollouts(first.into()..end.into(), &sides))
}
