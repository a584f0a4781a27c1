//! A budget as a user gives it, with each part optional.

use crate::budget::{BudgetError, Gate, GateRequest, IouLevels};
use crate::profile::Profile;

/// What the gate must achieve: one of the first six at most. With none, it is a profile's own budget.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BudgetOptions {
    /// Keep at least this share of the detector's correct boxes.
    pub keep: Option<f64>,
    /// Remove at least this share of its false boxes.
    pub remove: Option<f64>,
    /// At least this share of what is kept is correct.
    pub precision: Option<f64>,
    /// At least this share of the labelled objects has a kept, correct box.
    pub recall: Option<f64>,
    /// At least this share of the images that hold an object has a kept box.
    pub image_recall: Option<f64>,
    /// Least total cost, where a missed object costs this many false boxes.
    pub miss_cost: Option<f64>,
    /// The IoU levels at which a box is correct.
    pub iou: Option<IouLevels>,
    /// Meet the budget in each class, not pooled.
    pub per_class: bool,
}

impl BudgetOptions {
    /// The gate of `profile` for this budget, or for its own if none is given.
    pub fn gate(&self, profile: &Profile) -> Result<Gate, BudgetError> {
        profile.evidence.gate(&self.request(profile.default)?)
    }

    /// The request. With no budget, the parts that aren't given come from `default`.
    pub fn request(&self, default: GateRequest) -> Result<GateRequest, BudgetError> {
        default.changed(
            [self.keep, self.remove, self.precision, self.recall, self.image_recall, self.miss_cost],
            self.iou,
            self.per_class,
        )
    }
}
