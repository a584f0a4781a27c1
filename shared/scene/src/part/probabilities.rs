//! How likely each kind is.

use leeway_core::pose::rounded;
use serde::{Deserialize, Serialize};

use super::Kind;

/// The probabilities may miss a sum of 1 by this, as rounded ones do.
const SUM_TOLERANCE: f64 = 0.03;

/// The probability of each kind. They sum to 1, and one that is left out is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[expect(missing_docs, reason = "the names are the kinds")]
pub struct KindProbabilities {
    pub drawer: f64,
    pub left_hinged: f64,
    pub right_hinged: f64,
    pub bottom_hinged: f64,
    pub top_hinged: f64,
}

impl KindProbabilities {
    /// In proportion to these weights, which are in the order of [`Kind::ALL`] and not all zero.
    pub fn from_weights(weights: [f64; 5]) -> Self {
        let total: f64 = weights.iter().sum();
        let [drawer, left_hinged, right_hinged, bottom_hinged, top_hinged] = weights.map(|it| rounded(it / total));
        Self { drawer, left_hinged, right_hinged, bottom_hinged, top_hinged }
    }

    /// In the order of [`Kind::ALL`].
    pub fn to_array(self) -> [f64; 5] {
        [self.drawer, self.left_hinged, self.right_hinged, self.bottom_hinged, self.top_hinged]
    }

    /// The probability of this kind.
    pub fn of(self, kind: Kind) -> f64 {
        self.to_array()[kind as usize]
    }

    /// Of equals, the first.
    pub fn likeliest(self) -> Kind {
        Kind::ALL.into_iter().fold(Kind::Drawer, |best, kind| if self.of(kind) > self.of(best) { kind } else { best })
    }

    pub(super) fn are_valid(self) -> bool {
        let all = self.to_array();
        all.iter().all(|it| (0.0..=1.0).contains(it)) && (all.iter().sum::<f64>() - 1.0).abs() <= SUM_TOLERANCE
    }
}
