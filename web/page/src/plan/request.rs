//! What is to be planned, and whether the worker's index of the obstacles will do for it.

use std::rc::Rc;

use leeway_plan::PlanOptions;
use leeway_scene::{Scene, Sigma};
use wasm_bindgen::JsValue;
use web_sys::HtmlCanvasElement;

use crate::source::json;

/// A prepared robot. Only the worker reads it.
#[derive(PartialEq)]
pub struct RobotFile {
    pub name: String,
    pub json: String,
}

#[derive(Clone)]
pub struct RankRequest {
    pub scene: Rc<Scene>,
    pub options: PlanOptions,
    /// `None` for the built-in one.
    pub robot: Option<Rc<RobotFile>>,
    /// It gives the depth cloud its colours.
    pub picture: Option<HtmlCanvasElement>,
}

impl RankRequest {
    pub fn picked(&self) -> usize {
        self.options.part.unwrap_or(0)
    }

    fn sigma(&self) -> Option<Sigma> {
        self.scene.parts[self.picked()].sigma
    }

    /// Whether the two differ at most in the method and in the picked part's sigma.
    pub fn is_like(&self, other: &Self) -> bool {
        let mut scene = Scene::clone(&self.scene);
        scene.parts[self.picked()].sigma = other.sigma();
        let options = PlanOptions { method: other.options.method, ..self.options.clone() };
        options == other.options && scene == *other.scene && self.robot == other.robot
    }

    /// The job and its arguments, for a worker that last planned for `earlier`.
    pub fn job(&self, earlier: Option<&Self>) -> (&'static str, Vec<JsValue>) {
        match earlier {
            Some(earlier) if self.is_like(earlier) => {
                ("rerank", vec![json(&self.sigma()).into(), json(&self.options.chosen_method()).into()])
            }
            _ => {
                let robot = self.robot.as_ref().map(|file| file.json.as_str());
                ("rank", vec![json(&*self.scene).into(), json(&self.options).into(), robot.into()])
            }
        }
    }
}
