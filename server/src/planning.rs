//! Runs the planner on all cores.

use std::time::Instant;

use leeway_shared::plan::{Answer, Host, Parked, PlanError, PlanOptions, Planner};
use leeway_shared::scene::Scene;
use rayon::prelude::*;

struct Threads(Instant);

impl Host for Threads {
    fn now_ms(&self) -> f64 {
        self.0.elapsed().as_secs_f64() * 1e3
    }

    fn run<T: Send>(&self, count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        (0..count).into_par_iter().map(&job).collect()
    }
}

/// Searches, or with `from`, decodes that strategy alone.
pub fn plan(scene: &Scene, options: PlanOptions, from: Option<Parked>) -> Result<Answer, PlanError> {
    let options = from.map_or(options, |parked| parked.options(scene, options));
    let (planner, host) = (Planner::new(scene, options)?, Threads(Instant::now()));
    Ok(from.map_or_else(|| planner.plan(&host), |parked| planner.decode(&host, &parked)))
}
