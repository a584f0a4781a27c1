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

/// One candidate's fate at each [IoU level](crate::IouLevels).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MatchResult {
    /// Bit `i` is set if it is correct at level `i`.
    pub correct: u16,
    /// Bit `i` is set if it is neither correct nor false there. All 16 are set if it isn't judged at any level.
    pub ignored: u16,
    /// The same for the levels under IoU 0.5.
    pub loose: LooseLevels,
    /// The true box that it has at IoU 0.5.
    pub truth: Option<BBox>,
}

/// A candidate's fate at the negative levels. Bit `i` is for level `-1 - i`, which is IoU `0.45 - 0.05 i`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LooseLevels {
    /// Where it is correct.
    pub correct: u8,
    /// Where it is neither correct nor false.
    pub ignored: u8,
}

impl MatchResult {
    /// Whether it is correct at this level; `None` if it is ignored there.
    #[inline]
    pub fn is_correct(self, level: isize) -> Option<bool> {
        let (correct, ignored) = match level {
            0.. => (self.correct >> level, self.ignored >> level),
            _ if self.ignored == u16::MAX => return None,
            _ => ((self.loose.correct >> (-1 - level)).into(), (self.loose.ignored >> (-1 - level)).into()),
        };
        (ignored & 1 == 0).then_some(correct & 1 == 1)
    }

    /// Marks it as correct at this level.
    pub fn set_correct(&mut self, level: isize) {
        match level {
            0.. => self.correct |= 1 << level,
            _ => self.loose.correct |= 1 << (-1 - level),
        }
    }

    /// Marks it as neither correct nor false at this level.
    pub fn set_ignored(&mut self, level: isize) {
        match level {
            0.. => self.ignored |= 1 << level,
            _ => self.loose.ignored |= 1 << (-1 - level),
        }
    }
}
