//! What is to be planned, and whether the worker's index of the obstacles will do for it.

use std::rc::Rc;

use leeway_plan::PlanOptions;
use leeway_scene::{Scene, Sigma};
use wasm_bindgen::JsValue;
use web_sys::HtmlCanvasElement;

use crate::source::json;

#[derive(Clone)]
pub struct RankRequest {
    pub scene: Rc<Scene>,
    pub options: PlanOptions,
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
        PlanOptions { method: other.options.method, ..self.options.clone() } == other.options && scene == *other.scene
    }

    /// The job and its arguments, for a worker that last planned for `earlier`.
    pub fn job(&self, earlier: Option<&Self>) -> (&'static str, [JsValue; 2]) {
        match earlier {
            Some(earlier) if self.is_like(earlier) => {
                ("rerank", [json(&self.sigma()).into(), json(&self.options.chosen_method()).into()])
            }
            _ => ("rank", [json(&*self.scene).into(), json(&self.options).into()]),
        }
    }
}
