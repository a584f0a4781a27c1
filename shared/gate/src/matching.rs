//! How boxes were matched with labels, and what came of it. The matching itself is `leeway-calibrate`'s.

use leeway_core::bbox::BBox;
use serde::{Deserialize, Serialize};

/// How boxes are paired with true objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Matching {
    /// COCO's: one to one within a class, by falling score.
    #[default]
    Coco,
    /// The failure-recognition paper's: each object takes its best-overlapping box.
    Paper,
}

/// One candidate's fate at each of COCO's ten IoU levels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MatchResult {
    /// Bit `i` is set if it is correct at level `i`.
    pub correct: u16,
    /// Bit `i` is set if it is neither correct nor false there.
    pub ignored: u16,
    /// The true box that it has at IoU 0.5.
    pub truth: Option<BBox>,
}

impl MatchResult {
    /// Whether it is correct at this level; `None` if it is ignored there.
    pub fn is_correct(self, level: usize) -> Option<bool> {
        (self.ignored >> level & 1 == 0).then_some(self.correct >> level & 1 == 1)
    }
}
