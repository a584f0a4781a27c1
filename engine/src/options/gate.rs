//! The flags of budgets and of fitting.

use clap::Args;
use leeway_shared::calibrate::fit::Settings;
use leeway_shared::gate::failure_recognition::{Scaling, SumOptions};
use leeway_shared::gate::matching::Matching;
use leeway_shared::gate::profile::Profile;
use leeway_shared::gate::profile::method::GateMethod;
use leeway_shared::gate::{BudgetError, Gate, GateRequest, IouLevels};

use super::named;

/// What the gate must achieve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Args)]
#[command(next_help_heading = "Budget (one of the first four; default: the profile's, or --miss-cost 1)")]
pub struct BudgetOptions {
    /// Keep at least this share of the detector's correct boxes
    #[arg(long, value_name = "SHARE", group = "budget")]
    pub keep: Option<f64>,
    /// Remove at least this share of its false boxes
    #[arg(long, value_name = "SHARE", group = "budget")]
    pub remove: Option<f64>,
    /// At least this share of what is kept is correct
    #[arg(long, value_name = "SHARE", group = "budget")]
    pub precision: Option<f64>,
    /// Least total cost, where a missed object costs this many false boxes
    #[arg(long, value_name = "COST", group = "budget")]
    pub miss_cost: Option<f64>,
    /// The IoU at which a box is correct, or a range such as 0.5:0.75 [default: 0.5]
    #[arg(long, value_name = "T")]
    pub iou: Option<IouLevels>,
    /// Meet the budget in each class, not pooled. The confidence is 90% for each class, and not for all at once
    #[arg(long)]
    pub per_class: bool,
}

impl BudgetOptions {
    /// The gate of `profile` for this budget, or for its own if none is given.
    pub fn gate(&self, profile: &Profile) -> Result<Gate, BudgetError> {
        profile.evidence.gate(&self.request(profile.default)?)
    }

    /// The request. With no budget, the parts that aren't given come from `default`.
    pub fn request(&self, default: GateRequest) -> Result<GateRequest, BudgetError> {
        default.changed([self.keep, self.remove, self.precision, self.miss_cost], self.iou, self.per_class)
    }
}

impl From<&BudgetOptions> for leeway_shared::gate::options::BudgetOptions {
    fn from(&BudgetOptions { keep, remove, precision, miss_cost, iou, per_class }: &BudgetOptions) -> Self {
        Self { keep, remove, precision, miss_cost, iou, per_class }
    }
}

/// What an output of kept boxes does with those that have no verdict.
#[derive(Clone, Copy, Debug, Args)]
pub struct UnjudgedOptions {
    /// Count boxes of classes that the profile's labels lack as kept. The budget says nothing of them
    #[arg(long)]
    keep_unjudged: bool,
}

impl UnjudgedOptions {
    /// The gate with this choice.
    pub fn apply(self, gate: Gate) -> Gate {
        Gate { keep_unjudged: self.keep_unjudged, ..gate }
    }
}

/// How a profile is fitted.
#[derive(Clone, Copy, Debug, Args)]
#[command(next_help_heading = "Method")]
pub struct FitOptions {
    /// score, sum, optimised or learned [default: the score, unless cross-validation shows another to be better]
    #[arg(long, value_name = "METHOD", value_parser = named::<GateMethod>)]
    gate: Option<GateMethod>,
    /// How boxes are judged: coco, or paper, where each object takes its best box and the rest go unjudged
    #[arg(long, value_name = "HOW", value_parser = named::<Matching>, default_value = "coco")]
    pub matching: Matching,
    /// Of the sums' signals: none, temperature, temperature-per-class, isotonic or isotonic-per-class
    #[arg(long, value_name = "HOW", value_parser = named::<Scaling>, default_value = "none")]
    scaling: Scaling,
    /// Leave the sums' deviations in pixels, and don't divide them by the box's size
    #[arg(long, alias = "no-size-normalization")]
    no_size_normalisation: bool,
    /// Give the optimised sum each class's own weights
    #[arg(long)]
    class_weights: bool,
}

impl FitOptions {
    /// With the profile's budget and the seed.
    pub fn settings(self, budget: &BudgetOptions, seed: u64) -> Result<Settings, BudgetError> {
        let recipe = SumOptions {
            scaling: self.scaling,
            in_pixels: self.no_size_normalisation,
            class_weights: self.class_weights,
        };
        Ok(Settings { default: budget.request(GateRequest::default())?, gate: self.gate, recipe, seed })
    }
}
