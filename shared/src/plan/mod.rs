//! Ranks strategies for opening a part whose estimate may be off. A strategy is a place to park and a seed for the arm.

mod cloud;
mod collision;
pub mod decode;
pub mod grid;
mod motion;
mod parked;
mod planner;
mod verdict;
pub mod world;

use serde::{Deserialize, Serialize};

pub use self::motion::Pose;
pub use self::parked::Parked;
pub use self::planner::{MapCell, Planner};
use crate::robot::{JOINTS, Joints};
use crate::scene::{Kind, KindSource};

/// The format that this release writes, and the newest that it reads.
const PLAN_VERSION: u32 = 1;

/// What the planner needs of its surroundings: a clock, and a way to run jobs that may use threads or show progress.
pub trait Host {
    /// Milliseconds since any fixed moment.
    fn now_ms(&self) -> f64;

    /// `job(0)` to `job(count - 1)`, in order.
    fn run<T: Send>(&self, count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        (0..count).map(job).collect()
    }
}

/// How strategies are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Re-ranks the top 100 by how many of 20 Gaussian samples of the part they open.
    #[default]
    Uap,
    /// Takes the first good one of the top 100, trusting the estimate.
    Mpao,
}

/// The flags of `plan`, which are also the route's query parameters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanOptions {
    /// Which of the scene's parts, from 0; `None` takes the first.
    pub part: Option<usize>,
    /// How to choose.
    pub method: Method,
    /// The factor on the deviation that `uap` samples; `None` takes the one fitted for the kind.
    pub lambda: Option<f64>,
    /// Replaces the part's kind.
    pub kind: Option<Kind>,
    /// The least lower bound on success for `go`.
    pub min_success: f64,
    /// Whether to list every strategy that was ranked.
    pub strategies: bool,
    /// Seeds the samples.
    pub seed: u64,
}

impl Default for PlanOptions {
    fn default() -> Self {
        Self { part: None, method: Method::Uap, lambda: None, kind: None, min_success: 0.9, strategies: false, seed: 0 }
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

/// A place to park and a seed for the arm.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strategy {
    /// The arm's base, on top of its column.
    pub base: Pose,
    /// Where the first waypoint's solve starts.
    pub seed: [f64; JOINTS],
}

/// The part that a plan is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// Its place in the scene.
    pub index: usize,
    /// Its grasp point.
    pub handle: [f64; 3],
    /// The kind that was planned for.
    pub kind: Kind,
    /// Where that came from.
    pub kind_source: KindSource,
}

/// What `plan` answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// The format's version.
    pub version: u32,
    /// The method that was asked for.
    pub method: Method,
    /// What it opens.
    pub part: Target,
    /// What to do.
    pub verdict: Verdict,
    /// Why, and what would change it.
    pub reason: String,
    /// Best first by the method's ranking, each good for the scene as given. Empty only when infeasible.
    pub plans: Vec<Plan>,
    /// All that were ranked, best first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strategies: Option<Vec<Ranked>>,
    /// How long it took.
    pub timing: Timing,
}

/// What to do with the best plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Park there, look once more, and decode the plan for what is seen.
    Go,
    /// There is a plan, but something that it rests on is in doubt.
    LookAgain,
    /// There is none.
    Infeasible,
}

/// A strategy, decoded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// Where to park, and the seed.
    #[serde(flatten)]
    pub strategy: Strategy,
    /// From closed to open, evenly spaced.
    pub joints: Vec<Joints>,
    /// The chance that the strategy gives a good plan once the true part is known.
    pub success: Odds,
}

/// A chance, with its 90% Clopper-Pearson interval over the draws that measured it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Odds {
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
}

/// A strategy and the share of the ranking's samples that it opened.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranked {
    /// Where to park, and the seed.
    #[serde(flatten)]
    pub strategy: Strategy,
    /// From 0 to 1. For `mpao` the one sample is the estimate itself.
    pub success: f64,
}

/// In milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    /// Choosing the 100 strategies, and decoding them for the estimate.
    pub screen_ms: f64,
    /// Sampling, inverse kinematics and collision checks of the ranking.
    pub rank_ms: f64,
    /// Measuring the printed plans' odds on fresh draws.
    pub score_ms: f64,
}
