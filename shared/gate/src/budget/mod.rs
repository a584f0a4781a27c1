//! The keep-or-reject gate: a threshold on `risk` that meets a budget on held-out images.
//!
//! [`Evidence::gate`] is the entry point. To add a kind of budget:
//! 1. Add its variant to [`Budget`] and to [`Budget::KINDS`], in `request.rs`.
//! 2. In `search.rs`, say which boxes it counts (`steps` and `bound`) and how its threshold is chosen (`threshold`).
//! 3. Add its field beside `miss_cost` in [`BudgetOptions`](crate::options::BudgetOptions), and its flag in the server's
//!    `flags/gate.rs`. The compiler then lists the matches that word it: the report's summary, and the page's slider.
//! 4. Add it to `CalibrationOptions` in `leeway-calibrate`. Search `web/`, `static/leeway/` and the server's `openapi.rs`
//!    for `miss-cost` and `missCost`, which stand there as text.

mod acceptance;
pub mod bound;
mod clip_bound;
mod drift;
pub(crate) mod evidence;
mod levels;
mod misses;
mod percentile;
mod request;
mod score;
mod search;
mod unjudged;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::acceptance::{Acceptance, KeptLabels, accepts};
pub use self::drift::Drift;
pub use self::evidence::{Evidence, GateOutcome, HeldOutBox};
pub use self::levels::IouLevels;
pub use self::percentile::{RiskPercentile, Risks};
pub use self::request::{Budget, BudgetError, GateRequest, SamplingUnit};
pub use self::score::ScoreThreshold;
pub use self::unjudged::Unjudged;

/// How sure a budget that is a share is to hold.
pub const CONFIDENCE: f64 = 0.9;

/// A budget and the threshold that meets it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Gate {
    /// What was asked for.
    pub budget: Budget,
    /// The IoU levels at which it holds.
    pub iou: IouLevels,
    /// The field that is compared with the threshold.
    pub signal: String,
    /// A detection is kept when its risk is at most this.
    pub threshold: f32,
    /// With `per-class`, the classes that have a threshold of their own. The others use `threshold`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub per_class: BTreeMap<String, f32>,
    /// Whether outputs of kept boxes also hold those of classes that the profile's labels lack.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep_unjudged: bool,
    /// What it does to the profile's images, whose risks are held out but on which the threshold was chosen.
    pub held_out: GateOutcome,
}

impl Gate {
    /// What it was made for.
    pub fn request(&self) -> GateRequest {
        GateRequest { budget: self.budget, iou: self.iou, per_class: !self.per_class.is_empty() }
    }

    /// Whether a class loses every box, because it can't back a budget of its own.
    pub fn empties(&self, label: &str) -> bool {
        self.budget.share().is_some() && self.per_class.get(label) == Some(&evidence::KEEP_NONE)
    }

    /// Whether a class can't back a budget on misses, and so keeps every box.
    pub fn gives_up_on(&self, label: &str) -> bool {
        self.budget.counts_misses() && self.per_class.get(label) == Some(&evidence::KEEP_ALL)
    }

    /// Whether it meets a `keep` budget only by removing nothing.
    pub fn keeps_all(&self) -> bool {
        let mut thresholds = self.per_class.values().chain([&self.threshold]);
        matches!(self.budget, Budget::Keep(_)) && thresholds.all(|&threshold| threshold == evidence::KEEP_ALL)
    }

    /// Set if the labelled images were too few for the gate to do its job.
    pub fn warning(&self) -> Option<GateWarning> {
        let budget = self.budget;
        let classes = self.per_class.len();
        let emptied = self.per_class.keys().filter(|label| self.empties(label)).count();
        if self.keeps_all() {
            return Some(GateWarning::KeepsAll(budget));
        }
        let unbacked = self.per_class.keys().filter(|label| self.gives_up_on(label)).count();
        if unbacked > 0 {
            return Some(GateWarning::UnbackedClasses { unbacked, classes, budget });
        }
        (emptied > 0).then_some(GateWarning::EmptiesClasses { emptied, classes, budget })
    }

    /// Whether a detection of this class and risk passes.
    pub fn keeps(&self, label: &str, risk: f32) -> bool {
        risk <= self.per_class.get(label).copied().unwrap_or(self.threshold)
    }
}

/// How a gate meets a budget for which the labelled images are too few.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GateWarning {
    /// It removes no box.
    KeepsAll(Budget),
    /// It [gives up on](Gate::gives_up_on) some classes.
    UnbackedClasses {
        /// How many.
        unbacked: usize,
        /// Of how many.
        classes: usize,
        /// What they can't back.
        budget: Budget,
    },
    /// It [empties](Gate::empties) some classes.
    EmptiesClasses {
        /// How many.
        emptied: usize,
        /// Of how many.
        classes: usize,
        /// What they can't back.
        budget: Budget,
    },
}
