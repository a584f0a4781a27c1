//! The optimised sum: a weight for each signal, and a threshold.

use serde::{Deserialize, Serialize};

/// Entropy, the aleatoric deviation, and the epistemic deviations of box and class. One that is unknown is 0.
pub type Signals = [f32; 4];

/// A weighted sum and its threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    /// Of entropy, the aleatoric deviation, and the epistemic deviations of box and class. They add up to 1.
    pub weights: Signals,
    /// The paper's threshold on the sum: the mean of the six that meet the budget at one IoU level each.
    pub threshold: f32,
}

/// The weighted sum.
#[inline]
pub fn dot(weights: Signals, signals: Signals) -> f32 {
    weights.iter().zip(signals).map(|(weight, signal)| weight * signal).sum()
}

impl Weights {
    /// The sum over its threshold, so that different classes' and folds' sums can be compared.
    pub(super) fn uncertainty(&self, signals: Signals) -> f32 {
        dot(self.weights, signals) / self.threshold.max(1e-9)
    }
}
