//! What a user asks of the gate.

use leeway_core::message::Skin;
use serde::{Deserialize, Serialize};

use super::IouLevels;

/// The one thing that the gate must achieve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Budget {
    /// Keep at least this share of the detector's correct boxes.
    Keep(f64),
    /// Remove at least this share of its false boxes.
    Remove(f64),
    /// At least this share of what is kept is correct.
    Precision(f64),
    /// At least this share of the labelled objects has a kept, correct box.
    Recall(f64),
    /// At least this share of the images that hold an object has a kept box, correct or not.
    ImageRecall(f64),
    /// Least total cost, where a missed object costs this many false boxes.
    MissCost(f64),
}

impl Default for Budget {
    fn default() -> Self {
        Self::MissCost(1.0)
    }
}

impl Budget {
    /// Each kind's constructor, in the order that [`GateRequest::changed`] takes their values.
    pub const KINDS: [fn(f64) -> Self; 6] =
        [Self::Keep, Self::Remove, Self::Precision, Self::Recall, Self::ImageRecall, Self::MissCost];

    /// The name of the option that gives this kind of budget, in kebab case.
    pub fn option(self) -> &'static str {
        match self {
            Self::Keep(_) => "keep",
            Self::Remove(_) => "remove",
            Self::Precision(_) => "precision",
            Self::Recall(_) => "recall",
            Self::ImageRecall(_) => "image-recall",
            Self::MissCost(_) => "miss-cost",
        }
    }

    /// Its share or its cost.
    pub fn value(self) -> f64 {
        let (Self::Keep(value)
        | Self::Remove(value)
        | Self::Precision(value)
        | Self::Recall(value)
        | Self::ImageRecall(value)
        | Self::MissCost(value)) = self;
        value
    }

    /// As a user of this skin would give it.
    pub fn setting(self, skin: Skin) -> String {
        if skin != Skin::Page {
            return skin.setting(self.option(), self.value());
        }
        let percent = (self.value() * 1e5).round() / 1e3;
        match self {
            Self::Keep(_) => format!("{percent}% of the correct boxes kept"),
            Self::Remove(_) => format!("{percent}% of the false boxes removed"),
            Self::Precision(_) => format!("a precision of {percent}%"),
            Self::Recall(_) => format!("{percent}% of the objects found"),
            Self::ImageRecall(_) => format!("{percent}% of the images with an object flagged"),
            Self::MissCost(cost) => format!("a miss costing {cost}× a false box"),
        }
    }

    /// The budget, if its value is in range.
    pub fn checked(self) -> Result<Self, BudgetError> {
        match self {
            Self::MissCost(cost) if cost > 0.0 && cost.is_finite() => Ok(self),
            Self::MissCost(_) => Err(BudgetError::CostOutOfRange(self)),
            _ if self.value() > 0.0 && self.value() <= 1.0 => Ok(self),
            _ => Err(BudgetError::ShareOutOfRange(self)),
        }
    }

    /// The share that it promises; `None` for a cost.
    pub fn share(self) -> Option<f64> {
        (!matches!(self, Self::MissCost(_))).then_some(self.value())
    }

    /// Whether it is a share of what the labels hold, so that the detector's own misses count against it.
    pub fn counts_misses(self) -> bool {
        matches!(self, Self::Recall(_) | Self::ImageRecall(_))
    }

    /// Whether it limits what is lost, so that it is safest with every box kept.
    pub fn limits_losses(self) -> bool {
        self.counts_misses() || matches!(self, Self::Keep(_))
    }

    pub(super) fn with(self, value: f64) -> Self {
        match self {
            Self::Keep(_) => Self::Keep(value),
            Self::Remove(_) => Self::Remove(value),
            Self::Precision(_) => Self::Precision(value),
            Self::Recall(_) => Self::Recall(value),
            Self::ImageRecall(_) => Self::ImageRecall(value),
            Self::MissCost(_) => Self::MissCost(value),
        }
    }
}

/// A budget and where it must hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct GateRequest {
    /// What to achieve.
    pub budget: Budget,
    /// At each of these levels.
    pub iou: IouLevels,
    /// For each class that has the data, in place of pooled over classes.
    pub per_class: bool,
}

impl GateRequest {
    /// The request for these values of [`Budget::KINDS`], of which one at most is given. With
    /// none, the parts that aren't given are this request's.
    pub fn changed(
        self,
        values: [Option<f64>; Budget::KINDS.len()],
        iou: Option<IouLevels>,
        per_class: bool,
    ) -> Result<Self, BudgetError> {
        let given: Vec<Budget> = Budget::KINDS.iter().zip(values).filter_map(|(kind, value)| value.map(kind)).collect();
        let base = match given[..] {
            [] => self,
            [budget] => Self { budget: budget.checked()?, ..Self::default() },
            _ => return Err(BudgetError::SeveralBudgets),
        };
        Ok(Self { iou: iou.unwrap_or(base.iou), per_class: per_class || base.per_class, ..base })
    }
}

/// Why there is no gate.
#[derive(Clone, Debug, PartialEq)]
pub enum BudgetError {
    /// A share is not above 0 and at most 1.
    ShareOutOfRange(Budget),
    /// A cost is not a finite number above 0.
    CostOutOfRange(Budget),
    /// An IoU is none of the levels, or a range of them runs backwards.
    UnknownIouLevel,
    /// More than one kind of budget was given.
    SeveralBudgets,
    /// A budget was given for a detector that has no profile.
    NoProfile,
    /// A score threshold was asked of evidence whose scores were left out, as they are for the page.
    NoScores,
    /// An IoU under 0.5 was asked of a profile whose boxes were judged only from 0.5 up.
    NoLooseLevels,
    /// A budget on misses was asked of a profile that doesn't record its labelled objects, or for `per-class` their classes.
    NoObjects(GateRequest),
    /// The user's own score threshold is not on the scale of the detector's scores.
    ScoreOutOfRange(f32),
    /// The detector misses too much, even with every box kept.
    Unreachable {
        /// The request.
        asked: Budget,
        /// The most that holds.
        best: Budget,
        /// The share on the labelled images with every box kept.
        reached: f64,
    },
    /// The held-out images can't promise it.
    Unbacked {
        /// The request.
        asked: Budget,
        /// The most that holds.
        best: Budget,
        /// How many images there are, or groups of them.
        images: usize,
        /// Which of the two.
        unit: SamplingUnit,
        /// How many would back the request, if more of the same would.
        needed: Option<usize>,
    },
}

/// What counts as one independent draw among the labelled images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SamplingUnit {
    /// Each image.
    Image,
    /// Each video, or each set of copies of one picture.
    Group,
}
