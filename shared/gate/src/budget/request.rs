//! What a user asks of the gate.

use std::str::FromStr;

use leeway_core::message::Skin;
use serde::{Deserialize, Serialize};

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
    pub const KINDS: [fn(f64) -> Self; 4] = [Self::Keep, Self::Remove, Self::Precision, Self::MissCost];

    /// The name of the option that gives this kind of budget, in kebab case.
    pub fn option(self) -> &'static str {
        match self {
            Self::Keep(_) => "keep",
            Self::Remove(_) => "remove",
            Self::Precision(_) => "precision",
            Self::MissCost(_) => "miss-cost",
        }
    }

    /// Its share or its cost.
    pub fn value(self) -> f64 {
        let (Self::Keep(value) | Self::Remove(value) | Self::Precision(value) | Self::MissCost(value)) = self;
        value
    }

    /// As a user of this skin would give it.
    pub fn setting(self, skin: Skin) -> String {
        skin.setting(self.option(), self.value())
    }

    /// The budget, if its value is in range.
    pub fn checked(self) -> Result<Self, BudgetError> {
        match self {
            Self::MissCost(cost) if cost > 0.0 && cost.is_finite() => Ok(self),
            Self::MissCost(_) => Err(BudgetError::CostOutOfRange(self)),
            Self::Keep(share) | Self::Remove(share) | Self::Precision(share) if share > 0.0 && share <= 1.0 => Ok(self),
            _ => Err(BudgetError::ShareOutOfRange(self)),
        }
    }

    /// The share that it promises; `None` for a cost.
    pub fn share(self) -> Option<f64> {
        match self {
            Self::Keep(share) | Self::Remove(share) | Self::Precision(share) => Some(share),
            Self::MissCost(_) => None,
        }
    }

    pub(super) fn with(self, value: f64) -> Self {
        match self {
            Self::Keep(_) => Self::Keep(value),
            Self::Remove(_) => Self::Remove(value),
            Self::Precision(_) => Self::Precision(value),
            Self::MissCost(_) => Self::MissCost(value),
        }
    }
}

/// A run of the IoU levels 0.50, 0.55, ... 0.95.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "Vec<f64>", into = "Vec<f64>")]
pub struct IouLevels {
    first: usize,
    last: usize,
}

impl IouLevels {
    /// IoU 0.5 alone.
    pub const LOOSEST: Self = Self { first: 0, last: 0 };
    /// The failure-recognition paper's six, 0.50 to 0.75.
    pub const PAPER: Self = Self { first: 0, last: 5 };
    /// COCO's ten.
    pub const ALL: Self = Self { first: 0, last: 9 };

    /// The level at this place, alone.
    pub fn only(index: usize) -> Self {
        Self { first: index, last: index }
    }

    /// Each level's place among the ten.
    pub fn indices(self) -> std::ops::Range<usize> {
        self.first..self.last + 1
    }

    /// The IoU of the level at this place.
    pub fn iou(index: usize) -> f64 {
        (50 + 5 * index) as f64 / 100.0
    }

    fn between(first: Option<f64>, last: Option<f64>) -> Result<Self, BudgetError> {
        let index = |iou: f64| Self::ALL.indices().find(|&index| (Self::iou(index) - iou).abs() < 1e-6);
        match (first.and_then(index), last.and_then(index)) {
            (Some(first), Some(last)) if first <= last => Ok(Self { first, last }),
            _ => Err(BudgetError::UnknownIouLevel),
        }
    }
}

impl Default for IouLevels {
    fn default() -> Self {
        Self::LOOSEST
    }
}

impl FromStr for IouLevels {
    type Err = BudgetError;

    fn from_str(text: &str) -> Result<Self, BudgetError> {
        let (first, last) = text.split_once(':').unwrap_or((text, text));
        Self::between(first.parse().ok(), last.parse().ok())
    }
}

impl TryFrom<Vec<f64>> for IouLevels {
    type Error = BudgetError;

    fn try_from(levels: Vec<f64>) -> Result<Self, BudgetError> {
        Self::between(levels.first().copied(), levels.last().copied())
    }
}

impl From<IouLevels> for Vec<f64> {
    fn from(levels: IouLevels) -> Self {
        levels.indices().map(IouLevels::iou).collect()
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
    /// The request for these values of `keep`, `remove`, `precision` and `miss-cost`, of which one at most is given. With
    /// none, the parts that aren't given are this request's.
    pub fn changed(
        self,
        values: [Option<f64>; 4],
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
    /// An IoU is none of COCO's ten levels, or a range of them runs backwards.
    UnknownIouLevel,
    /// More than one kind of budget was given.
    SeveralBudgets,
    /// A budget was given for a detector that has no profile.
    NoProfile,
    /// A score threshold was asked of evidence whose scores were left out, as they are for the page.
    NoScores,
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
