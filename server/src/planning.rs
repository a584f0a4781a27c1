//! Runs the planner on all cores.

use std::time::Instant;

use clap::Args;
use leeway_shared::plan::{Answer, Host, Method, Parked, PlanError, PlanOptions, Planner};
use leeway_shared::scene::{Kind, Scene};
use rayon::prelude::*;

use crate::options::named;

/// How to plan.
#[derive(Clone, Copy, Debug, Args)]
pub struct PlanFlags {
    /// Which of the scene's parts, from 0 [default: 0, or with --from the one nearest that plan's]
    #[arg(long, value_name = "N")]
    part: Option<usize>,
    /// uap re-ranks the top 100 strategies on samples of the part; mpao trusts the estimate
    #[arg(long, value_parser = named::<Method>, default_value = "uap")]
    method: Method,
    /// Scales the deviation that uap samples [default: the one fitted for the kind]
    #[arg(long, value_name = "X")]
    lambda: Option<f64>,
    /// Replaces the part's kind: drawer, left_hinged or right_hinged
    #[arg(long, value_parser = named::<Kind>)]
    kind: Option<Kind>,
    /// The least lower bound on success for `go`
    #[arg(long, value_name = "CHANCE", default_value_t = PlanOptions::default().min_success)]
    min_success: f64,
    /// Also list every strategy that was ranked
    #[arg(long)]
    strategies: bool,
}

impl PlanFlags {
    /// With the seed of the samples.
    pub fn options(self, seed: u64) -> PlanOptions {
        let Self { part, method, lambda, kind, min_success, strategies } = self;
        PlanOptions { part, method, lambda, kind, min_success, strategies, seed }
    }
}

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
