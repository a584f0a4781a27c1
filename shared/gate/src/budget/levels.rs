//! The overlaps at which a box counts as correct.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::BudgetError;

/// A run of the IoU levels 0.10, 0.15, ... 0.95. Level `i` is IoU `0.5 + 0.05 i`, so the loose ones under 0.5 are negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "Vec<f64>", into = "Vec<f64>")]
pub struct IouLevels {
    first: isize,
    last: isize,
}

impl IouLevels {
    /// IoU 0.5 alone.
    pub const HALF: Self = Self { first: 0, last: 0 };
    /// The failure-recognition paper's six, 0.50 to 0.75.
    pub const PAPER: Self = Self { first: 0, last: 5 };
    /// COCO's ten.
    pub const ALL: Self = Self { first: 0, last: 9 };
    /// Those, and the eight from 0.10 to 0.45.
    pub const WITH_LOOSE: Self = Self { first: -8, last: 9 };

    /// The level with this number, alone.
    pub fn only(index: isize) -> Self {
        Self { first: index, last: index }
    }

    /// Each level's number.
    pub fn indices(self) -> std::ops::Range<isize> {
        self.first..self.last + 1
    }

    /// The IoU of the level with this number.
    pub fn iou(index: isize) -> f64 {
        (50 + 5 * index) as f64 / 100.0
    }

    /// Whether it starts under IoU 0.5.
    pub fn is_loose(self) -> bool {
        self.first < 0
    }

    /// The shortest run that holds both.
    pub fn spanning(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// Its highest level, at which the fewest boxes are correct.
    pub fn strictest(self) -> isize {
        self.last
    }

    fn between(first: Option<f64>, last: Option<f64>) -> Result<Self, BudgetError> {
        let index = |iou: f64| Self::WITH_LOOSE.indices().find(|&index| (Self::iou(index) - iou).abs() < 1e-6);
        match (first.and_then(index), last.and_then(index)) {
            (Some(first), Some(last)) if first <= last => Ok(Self { first, last }),
            _ => Err(BudgetError::UnknownIouLevel),
        }
    }
}

impl Default for IouLevels {
    fn default() -> Self {
        Self::HALF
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
