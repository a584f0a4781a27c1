//! The page's planner. It calls [`rank`], and then the other functions on what that keeps.

use std::cell::RefCell;
use std::rc::Rc;

use leeway_core::message::Skin;
use leeway_plan::robot::Robot;
use leeway_plan::{Answer, Effort, Method, PlanOptions, Planner};
use leeway_report::robot::staging::{Performance, StagedPlan};
use leeway_report::robot::{Advice, ShownPlan, word_answer};
use leeway_scene::{Part, Scene, Sigma};
use wasm_bindgen::prelude::*;

use crate::trial::Sides;
use crate::{OneThread, json, read_options, thrown, told};

/// No error of a part may be larger.
const MAX_SIGMA: f64 = 2.0;
/// A little over the chance at which the page advises parking, since [`likeliest`] measures it roughly.
const FAIR_CHANCE: f64 = 0.55;
/// A chance counts for this much if the picture doesn't show the robot at this height over its root.
const OUT_OF_VIEW: f64 = 0.3;
const ABOVE_BASE: f64 = 0.4;

/// What the page plans for.
#[derive(Clone)]
struct Problem {
    robot: &'static Robot,
    /// As it was measured.
    scene: Rc<Scene>,
    /// With its index of the obstacles.
    planner: Planner<'static>,
}

/// The page's last plan.
struct LastPlan {
    /// Its planner supposes the errors that the visitor asked about.
    problem: Problem,
    answer: Answer,
}

thread_local! {
    static LAST: RefCell<Option<Rc<LastPlan>>> = const { RefCell::new(None) };
    /// Each prepared robot that the page has given, with its text. A kept planner borrows its robot, so they stay.
    static ROBOTS: RefCell<Vec<(String, &'static Robot)>> = const { RefCell::new(Vec::new()) };
}

fn last() -> Result<Rc<LastPlan>, JsValue> {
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

impl Problem {
    fn part(&self) -> &Part {
        &self.scene.parts[self.scene.picked.unwrap_or(0)]
    }

    /// With the part's errors `factor` times as large as they were measured. The scene stays as it is.
    fn supposing(mut self, factor: f64) -> Result<Self, JsValue> {
        let sigma = self.part().sigma.map(|Sigma { out, right, up, yaw, radius, dof }| {
            let [out, right, up, yaw, radius] = [out, right, up, yaw, radius].map(|it| (it * factor).min(MAX_SIGMA));
            Sigma { out, right, up, yaw, radius, dof }
        });
        let effort = if factor == 1.0 { Effort::FULL } else { Effort::GLANCE };
        self.planner = told(self.planner.with_effort(effort).with_sigma(sigma), Skin::Page)?;
        Ok(self)
    }

    fn answer(&self) -> Answer {
        word_answer(self.planner.plan_remembering(&self.scene, &OneThread), Skin::Page)
    }

    /// Gives the answer, and keeps it.
    fn plan(mut self, method: &str, factor: f64) -> Result<String, JsValue> {
        self.planner = self.planner.with_method(read_options::<Method>(&format!("\"{method}\""))?);
        let problem = self.supposing(factor)?;
        let answer = problem.answer();
        let text = json(&answer);
        LAST.set(Some(Rc::new(LastPlan { problem, answer })));
        text
    }
}

/// Plans for a scene's picked part in the page's words, for a prepared robot or else the built-in one. The part's errors
/// are supposed to be `factor` times as large.
#[wasm_bindgen]
pub fn rank(scene: &str, robot: Option<String>, method: &str, factor: f64) -> Result<String, JsValue> {
    let robot = robot.map_or_else(|| Ok(Robot::panda()), kept_robot)?;
    let options = PlanOptions { trajectory: true, ..PlanOptions::default() };
    let scene = told(Scene::from_json(scene), Skin::Page)?;
    let scene = Rc::new(Planner::obstacles_seen(robot, &scene, &options).into_owned());
    let planner = told(Planner::for_robot(robot, &scene, options), Skin::Page)?;
    Problem { robot, scene, planner }.plan(method, factor)
}

/// Refuses a text that is no prepared robot.
#[wasm_bindgen(js_name = checkRobot)]
pub fn check_robot(robot: String) -> Result<(), JsValue> {
    kept_robot(robot).map(drop)
}

/// The first of these parts that the robot has a fair chance to open, or else the likeliest.
#[wasm_bindgen]
pub fn likeliest(scene: &str, robot: Option<String>, parts: &[u32]) -> Result<Option<u32>, JsValue> {
    let robot = robot.map_or_else(|| Ok(Robot::panda()), kept_robot)?;
    let scene = told(Scene::from_json(scene), Skin::Page)?;
    let mut best = (0.0, None);
    for &part in parts {
        let options = PlanOptions { part: Some(part as usize), ..PlanOptions::default() };
        let seen = Planner::obstacles_seen(robot, &scene, &options);
        let planner = told(Planner::for_robot(robot, &seen, options), Skin::Page)?.with_effort(Effort::GLANCE);
        let chance = planner.rough_plan(&OneThread).map_or(0.0, |plan| {
            let [x, y, z] = plan.strategy.base.position;
            let is_in_view = scene.camera.is_none_or(|camera| camera.shows([x, y, z + ABOVE_BASE]));
            Advice::chance(&plan, scene.is_plain_photo()) * if is_in_view { 1.0 } else { OUT_OF_VIEW }
        });
        if chance > best.0 {
            best = (chance, Some(part));
        }
        if chance >= FAIR_CHANCE {
            break;
        }
    }
    Ok(best.1)
}

/// The last plan again, with this method and this factor.
#[wasm_bindgen]
pub fn rerank(method: &str, factor: f64) -> Result<String, JsValue> {
    last()?.problem.clone().plan(method, factor)
}

/// The last plan's answer for the errors as they were measured, whatever was supposed.
#[wasm_bindgen]
pub fn measured() -> Result<String, JsValue> {
    json(&last()?.problem.clone().supposing(1.0)?.answer())
}

/// The last plan's [`Advice`].
#[wasm_bindgen]
pub fn advice() -> Result<String, JsValue> {
    let LastPlan { problem, answer } = &*last()?;
    json(&Advice::new(answer, problem.part(), problem.robot.mount.kind(), problem.scene.is_plain_photo()))
}

/// The last plan as a [`StagedPlan`].
#[wasm_bindgen]
pub fn staged() -> Result<String, JsValue> {
    let LastPlan { problem, answer } = &*last()?;
    let performance = match ShownPlan::of(answer, problem.part()) {
        Some(ShownPlan { plan, part, is_runnable }) => {
            let bases = plan.bases.clone().unwrap_or_else(|| vec![plan.strategy.base; plan.joints.len()]);
            let rows = bases.into_iter().zip(&plan.joints).map(|(base, row)| problem.robot.placement(base, row));
            Performance { part, rows: rows.take(if is_runnable { usize::MAX } else { 1 }).collect() }
        }
        None => Performance { part: problem.part().clone(), rows: Vec::new() },
    };
    json(&StagedPlan { figure: problem.robot.figure(), performance })
}

/// The last plan's odds from each place on the floor.
#[wasm_bindgen]
pub fn map() -> Result<String, JsValue> {
    json(&last()?.problem.planner.floor_map(&OneThread))
}

/// The last plan beside the one that trusts the estimate, against this many truths: a `Trial`, or null without a plan.
#[wasm_bindgen]
pub fn trial(truths: usize) -> Result<String, JsValue> {
    let LastPlan { problem: Problem { robot, scene, planner }, answer } = &*last()?;
    json(&answer.plans.first().map(|best| {
        let trusting = planner.clone().with_method(Method::Mpao).best(&OneThread);
        let strategies = [trusting, Some(best.strategy.clone())];
        Sides { planner, robot, strategies, is_plain_photo: scene.is_plain_photo() }.trial(truths)
    }))
}
