//! What is to be planned, and whether an earlier planner's index of the obstacles will do for it.

use std::rc::Rc;

use leeway_shared::plan::{PlanError, PlanOptions, Planner};
use leeway_shared::scene::{Scene, Sigma};

use crate::worker::Job;

#[derive(Clone)]
pub struct Request {
    pub scene: Rc<Scene>,
    pub options: PlanOptions,
}

impl Request {
    pub fn picked(&self) -> usize {
        self.options.part.unwrap_or(0)
    }

    fn sigma(&self) -> Option<Sigma> {
        self.scene.parts[self.picked()].sigma
    }

    /// Whether the two differ at most in the method and in the picked part's sigma.
    fn is_like(&self, other: &Self) -> bool {
        let mut scene = Scene::clone(&self.scene);
        scene.parts[self.picked()].sigma = other.sigma();
        PlanOptions { method: other.options.method, ..self.options } == other.options && scene == *other.scene
    }

    /// For a worker that last planned for `earlier`.
    pub fn job(&self, earlier: Option<&Self>) -> Job {
        match earlier {
            Some(earlier) if self.is_like(earlier) => Job::Replan(self.sigma(), self.options.method),
            _ => Job::Plan(Box::new(Scene::clone(&self.scene)), self.options),
        }
    }

    /// Made from an earlier request's planner, where that will do.
    pub fn planner(&self, earlier: Option<(Self, Planner<'static>)>) -> Result<Planner<'static>, PlanError> {
        match earlier {
            Some((earlier, planner)) if self.is_like(&earlier) => {
                planner.with_method(self.options.method).with_sigma(self.sigma())
            }
            _ => Planner::new(&self.scene, self.options),
        }
    }
}
