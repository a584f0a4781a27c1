//! The learned chance that a box is false, averaged over IoU 0.50 to 0.75.

use leeway_core::mlp::{Inputs, Mlp, Training};
use leeway_core::probability::{logit, sigmoid};
use leeway_core::statistics::mean;
use serde::{Deserialize, Serialize};

use super::offsets;
use crate::budget::IouLevels;
use crate::matching::MatchResult;

const MEMBERS: u64 = 4;

/// Networks that each correct the score's log-odds at each of the six levels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RiskNet {
    members: Vec<Mlp>,
    /// Added to the log-odds, by class. Version 1 profiles have none.
    #[serde(default)]
    offsets: Vec<f32>,
}

impl RiskNet {
    /// Fits by cross-entropy. Weighting one kind of box shifts the log-odds by the weight's logarithm, which is taken out
    /// again. A row's first signal is the log-odds of its score.
    pub fn fit(inputs: &[Inputs<'_>], verdicts: &[MatchResult], classes: usize, seed: u64) -> Self {
        // Appearance features are many, and need more decay. Without them, the classes' weights are what overfits.
        let has_appearance = inputs.first().is_some_and(|row| !row.appearance.is_empty());
        let (epochs, decay, class_gain) = if has_appearance { (20, 1.5, 1.0) } else { (14, 0.7, 0.25) };
        // The few correct boxes among doubtful ones set a keep budget's threshold, so a small net attends to them more.
        let correct_weight: f32 = if has_appearance { 1.0 } else { 3.0 };
        let targets: Vec<_> = inputs.iter().zip(verdicts).map(|(row, &verdict)| (row.signals[0], verdict)).collect();
        let member = |member: u64| {
            let (outputs, seed) = (IouLevels::PAPER.indices().len(), seed.wrapping_mul(MEMBERS).wrapping_add(member));
            let training = Training { outputs, classes, epochs, decay, class_gain, seed };
            Mlp::fit(inputs, &targets, training, |(score_log_odds, verdict), outputs| {
                for (level, output) in outputs.iter_mut().enumerate() {
                    let chance = chance_false(score_log_odds, *output - correct_weight.ln());
                    *output = verdict
                        .is_correct(level)
                        .map_or(0.0, |correct| if correct { correct_weight * chance } else { chance - 1.0 });
                }
            })
        };
        let net = Self { members: (0..MEMBERS).map(member).collect(), offsets: Vec::new() };
        let mut by_class = vec![Vec::new(); classes];
        for (row, &verdict) in inputs.iter().zip(verdicts) {
            by_class[row.class].extend(share_false(verdict).map(|share| (net.log_odds(row), share as f32)));
        }
        Self { offsets: offsets::fit(&by_class), ..net }
    }

    /// One network of each fold's fit, and their mean offsets.
    pub fn of_folds(folds: &[&Self]) -> Self {
        let members = folds.iter().enumerate().map(|(fold, own)| own.members[fold % own.members.len()].clone());
        let offset = |class: usize| folds.iter().map(|own| own.offsets[class]).sum::<f32>() / folds.len() as f32;
        Self { members: members.collect(), offsets: (0..folds[0].offsets.len()).map(offset).collect() }
    }

    /// The log-odds of the mean over members and levels, before [`Platt`].
    pub fn log_odds(&self, inputs: &Inputs<'_>) -> f32 {
        let outputs = self.members.iter().flat_map(|member| member.predict(inputs));
        logit(mean(outputs.map(|output| chance_false(inputs.signals[0], output).into())).unwrap_or(0.5) as f32)
            + self.offsets.get(inputs.class).unwrap_or(&0.0)
    }

    /// Whether a stored one fits this many classes.
    pub fn is_whole(&self, classes: usize) -> bool {
        let whole = |member: &Mlp| member.is_whole(classes, IouLevels::PAPER.indices().len());
        !self.members.is_empty() && self.members.iter().all(whole)
    }
}

/// Detectors' scores are overconfident, so the baseline halves their log-odds.
fn chance_false(score_log_odds: f32, output: f32) -> f32 {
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
    /// Fits rows of held-out log-odds and [`share_false`] by damped Newton steps, with a weak pull towards no change.
    pub fn fit(rows: &[(f32, f64)]) -> Self {
        let mut fit = Self { slope: 1.0, offset: 0.0 };
        for _ in 0..50 {
            let (mut by_slope, mut by_offset, mut xx, mut x1, mut ones) = (fit.slope - 1.0, fit.offset, 1.0, 0.0, 1.0);
            for &(log_odds, target) in rows {
                let (x, chance) = (f64::from(log_odds), fit.chance(log_odds));
                let (miss, curve) = (chance - target, chance * (1.0 - chance));
                (by_slope, by_offset) = (by_slope + miss * x, by_offset + miss);
                (xx, x1, ones) = (xx + curve * x * x, x1 + curve * x, ones + curve);
            }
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
