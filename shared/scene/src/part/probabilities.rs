//! How likely each kind is.

use leeway_core::pose::rounded;
use serde::{Deserialize, Serialize};

use super::{Kind, KindSource, Part};

/// The probabilities may miss a sum of 1 by this, as rounded ones do.
const SUM_TOLERANCE: f64 = 0.03;
/// A kind is likely from this probability, and the second likeliest from the lower one.
const MIN_LIKELY: f64 = 0.1;
const MIN_RUNNER_UP: f64 = 0.02;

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

    /// Whether this kind is likely enough to plan for.
    pub(crate) fn is_likely(self, kind: Kind) -> bool {
        let likelier = self.to_array().into_iter().filter(|&other| other > self.of(kind)).count();
        self.of(kind) >= if likelier <= 1 { MIN_RUNNER_UP } else { MIN_LIKELY }
    }

    pub(super) fn are_valid(self) -> bool {
        let all = self.to_array();
        all.iter().all(|it| (0.0..=1.0).contains(it)) && (all.iter().sum::<f64>() - 1.0).abs() <= SUM_TOLERANCE
    }
}

impl Part {
    /// The kinds that it may well be, with their probabilities, likeliest first. There are none unless its kind is
    /// ambiguous and it has probabilities.
    pub fn likely_kinds(&self) -> Vec<(Kind, f64)> {
        let mut likely: Vec<(Kind, f64)> = Vec::new();
        if let Some(all) = self.kind_probabilities.filter(|_| self.kind_source == KindSource::Ambiguous) {
            for kind in Kind::ALL.into_iter().filter(|&kind| all.is_likely(kind)) {
                likely.insert(likely.partition_point(|other| other.1 >= all.of(kind)), (kind, all.of(kind)));
            }
        }
        likely
    }
}
