//! The keep-or-reject gate: a threshold on `risk` that meets a budget on held-out images.

mod acceptance;
pub(crate) mod bound;
mod budget;
mod drift;
mod evidence;
mod score;
mod search;
mod standing;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use acceptance::{Acceptance, accepts};
pub use budget::{Budget, BudgetError, GateRequest, IouLevels};
pub use drift::Drift;
pub use evidence::{Evidence, Judged, Outcome};
pub use score::ScoreThreshold;
pub use standing::{Risks, Standing};

/// How sure the `keep`, `remove` and `precision` budgets are to hold.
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
    /// What it does to the profile's images, whose risks are held out but on which the threshold was chosen.
    pub held_out: Outcome,
}

impl Gate {
    /// Whether a class loses every box, because it can't back a budget of its own.
    pub fn empties(&self, label: &str) -> bool {
        self.budget.share().is_some() && self.per_class.get(label) == Some(&evidence::KEEP_NONE)
    }

    /// What its user must know if it [empties](Self::empties) any class.
    pub fn warning(&self) -> Option<String> {
        let (emptied, all) = (self.per_class.keys().filter(|label| self.empties(label)).count(), self.per_class.len());
        (emptied > 0).then(|| format!("{emptied} of the {all} classes can't back {} on their own labelled boxes, so all of their boxes are rejected.", self.budget))
    }

    /// Whether a detection of this class and risk passes.
    pub fn keeps(&self, label: &str, risk: f32) -> bool {
        risk <= self.per_class.get(label).copied().unwrap_or(self.threshold)
    }
}
