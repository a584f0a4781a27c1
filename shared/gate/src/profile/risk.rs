//! The learned chance that a box is false, averaged over IoU 0.50 to 0.75.

use leeway_core::mlp::{Inputs, Mlp};
use leeway_core::probability::{logit, sigmoid};
use leeway_core::statistics::mean;
use serde::{Deserialize, Serialize};

use crate::budget::IouLevels;
use crate::matching::MatchResult;

/// Networks that each correct the score's log-odds at each of the six levels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RiskNet {
    /// The ensemble.
    pub members: Vec<Mlp>,
    /// Added to the log-odds, by class.
    pub offsets: Vec<f32>,
}

impl RiskNet {
    /// For each row, the log-odds of the mean over members and levels, before [`Platt`].
    pub fn log_odds(&self, rows: &[Inputs<'_>]) -> Vec<f32> {
        let levels = IouLevels::PAPER.indices().len();
        let mut sums = vec![0.0; rows.len()];
        // One member's weights fit the processor's nearest cache, and all members' don't.
        for member in &self.members {
            for ((sum, inputs), outputs) in sums.iter_mut().zip(rows).zip(member.predict(rows).chunks_exact(levels)) {
                for &output in outputs {
                    *sum += f64::from(chance_false(inputs.signals[0], output));
                }
            }
        }
        let count = (self.members.len() * levels) as f64;
        let offset = |inputs: &Inputs<'_>| self.offsets.get(inputs.class).unwrap_or(&0.0);
        sums.into_iter().zip(rows).map(|(sum, inputs)| logit((sum / count) as f32) + offset(inputs)).collect()
    }

    /// Whether a stored one fits this many classes.
    pub fn is_whole(&self, classes: usize) -> bool {
        let whole = |member: &Mlp| member.is_whole(classes, IouLevels::PAPER.indices().len());
        !self.members.is_empty() && self.members.iter().all(whole)
    }
}

/// The chance that one output stands for. Detectors' scores are overconfident, so the baseline halves their log-odds.
#[inline]
pub fn chance_false(score_log_odds: f32, output: f32) -> f32 {
    sigmoid(output - 0.5 * score_log_odds)
}

/// What `risk` estimates: the share of the six levels at which a box is false. `None` if it is ignored at all six.
pub fn share_false(verdict: MatchResult) -> Option<f64> {
    mean(IouLevels::PAPER.indices().filter_map(|level| verdict.is_correct(level)).map(|correct| f64::from(!correct)))
}

/// Platt's scaling: `risk = sigmoid(slope * log_odds + offset)`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Platt {
    slope: f64,
    offset: f64,
}

impl Platt {
    /// Fits rows of held-out log-odds and [`share_false`] by damped Newton steps, with a weak prior on the identity.
    /// It is here because a score cut refits it while a profile is applied.
    pub fn fit(rows: &[(f32, f64)]) -> Self {
        let mut fit = Self { slope: 1.0, offset: 0.0 };
        for _ in 0..50 {
            let mut gradient = [fit.slope - 1.0, fit.offset];
            // The Hessian's entries, which start at the prior's.
            let [mut xx, mut x1, mut ones] = [1.0, 0.0, 1.0];
            for &(log_odds, target) in rows {
                let x = f64::from(log_odds);
                let chance = fit.chance(log_odds);
                let residual = chance - target;
                let curvature = chance * (1.0 - chance);
                gradient = [gradient[0] + residual * x, gradient[1] + residual];
                xx += curvature * x * x;
                x1 += curvature * x;
                ones += curvature;
            }
            let [by_slope, by_offset] = gradient;
            let step =
                [ones * by_slope - x1 * by_offset, xx * by_offset - x1 * by_slope].map(|n| n / (xx * ones - x1 * x1));
            let damping = (2.0 * step[0].hypot(step[1])).max(1.0);
            fit = Self { slope: fit.slope - step[0] / damping, offset: fit.offset - step[1] / damping };
            if step[0].hypot(step[1]) < 1e-9 {
                break;
            }
        }
        fit
    }

    fn chance(self, log_odds: f32) -> f64 {
        1.0 / (1.0 + (-self.slope * f64::from(log_odds) - self.offset).exp())
    }

    /// To five decimals, and strictly between 0 and 1.
    pub fn risk(self, log_odds: f32) -> f32 {
        ((self.chance(log_odds) * 1e5).round().clamp(1.0, 1e5 - 1.0) / 1e5) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn platt_recovers_a_known_distortion() {
        let truth = Platt { slope: 0.4, offset: -1.0 };
        let rows: Vec<(f32, f64)> = (-5000..5000).map(|n| n as f32 / 600.0).map(|x| (x, truth.chance(x))).collect();
        let fit = Platt::fit(&rows);
        assert!((fit.slope - 0.4).abs() < 0.005 && (fit.offset + 1.0).abs() < 0.005, "{fit:?}");
    }
}
