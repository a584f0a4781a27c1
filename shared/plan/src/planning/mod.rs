//! Ranks strategies for opening a part whose estimate may be off. A strategy is a place to park and a seed for the arm.

mod answer;
mod batch;
mod clearance;
mod cloud;
mod collision;
mod distance_field;
mod draws;
mod footprint;
pub mod grid;
mod infeasibility;
mod map;
mod odds;
mod paired_rollouts;
mod parked;
mod planner;
mod refine;
mod robust;
mod screen;
pub mod seq_ik;
pub mod study;
mod successive_halving;
mod sweep;
mod trajectory;
pub mod trial;
mod uap;
mod unseen;
mod verdict;
mod visibility;
pub mod world;

use leeway_scene::Kind;
use serde::{Deserialize, Serialize};

pub use self::answer::{Answer, Odds, Plan, Ranked, Strategy, Target, Timing, Verdict};
pub use self::map::MapCell;
pub use self::odds::{ErrorSource, Limit};
pub use self::paired_rollouts::{Attempt, PairedRollouts, Round, Truth};
pub use self::parked::Parked;
pub use self::planner::Planner;
pub use self::trajectory::JointTrajectory;

/// The format that this release writes, and the newest that it reads.
const PLAN_VERSION: u32 = 1;

/// What the planner needs of its surroundings: a clock, and a way to run jobs that may use threads or show progress.
pub trait Host {
    /// Milliseconds since any fixed moment.
    fn now_ms(&self) -> f64;

    /// How many jobs `run` does at once.
    fn threads(&self) -> usize {
        1
    }

    /// `job(0)` to `job(count - 1)`, in order.
    fn run<T: Send>(&self, count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        (0..count).map(job).collect()
    }
}

/// One thread and no clock.
#[derive(Clone, Copy, Debug)]
pub struct Untimed;

impl Host for Untimed {
    fn now_ms(&self) -> f64 {
        0.0
    }
}

/// How strategies are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Screens the whole grid, races the best on the full error, and refines the leaders.
    #[default]
    Robust,
    /// Re-ranks the top 100 by how many of 20 Gaussian samples of the part they open.
    Uap,
    /// Takes the first good one of the top 100, trusting the estimate.
    Mpao,
}

/// The flags of `plan`, which are also the route's query parameters and the JavaScript library's options.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct PlanOptions {
    /// Which of the scene's parts, from 0; `None` takes the first.
    pub part: Option<usize>,
    /// How to choose.
    pub method: Method,
    /// The factor on the deviation that `uap` samples; `None` takes the one fitted for the kind.
    pub lambda: Option<f64>,
    /// Replaces the part's kind.
    pub kind: Option<Kind>,
    /// The share of the part's travel or swing to open; `None` is all of it.
    pub opening: Option<f64>,
    /// The least lower bound on success for `go`.
    pub min_success: f64,
    /// The deviation of where the robot parks, along each axis of the floor.
    pub parking_sigma: f64,
    /// The deviation of its heading.
    pub parking_yaw_sigma: f64,
    /// Whether to list every strategy that was ranked.
    pub strategies: bool,
    /// Whether to add the best plan as a timed trajectory.
    pub trajectory: bool,
    /// Seeds the samples.
    pub seed: u64,
}

impl Default for PlanOptions {
    fn default() -> Self {
        Self {
            part: None,
            method: Method::default(),
            lambda: None,
            kind: None,
            opening: None,
            min_success: 0.9,
            parking_sigma: 0.0,
            parking_yaw_sigma: 0.0,
            strategies: false,
            trajectory: false,
            seed: 0,
        }
    }
}

impl PlanOptions {
    fn check(&self) -> Result<(), PlanError> {
        let ranges = [
            (self.min_success, 0.0..=1.0, "--min-success is a chance, from 0 to 1"),
            (self.lambda.unwrap_or(0.0), 0.0..=100.0, "--lambda is a factor from 0 to 100"),
            (self.opening.unwrap_or(1.0), 0.01..=1.0, "--opening is a share of the motion, from 0.01 to 1"),
            (self.parking_sigma, 0.0..=1.0, "--parking-sigma is in metres, from 0 to 1"),
            (self.parking_yaw_sigma, 0.0..=1.0, "--parking-yaw-sigma is in radians, from 0 to 1"),
        ];
        let fault = ranges.into_iter().find(|(value, range, _)| !range.contains(value));
        fault.map_or(Ok(()), |(.., rule)| Err(PlanError::Options(rule.into())))
    }
}

/// Why nothing was planned.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    /// An option is out of range.
    #[error("{0}")]
    Options(String),
    /// The scene or the plan to start from is at fault.
    #[error("{0}")]
    Input(String),
}
