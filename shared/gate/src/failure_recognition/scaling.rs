//! The paper's calibration of class probabilities and of deviations.

use std::collections::BTreeMap;

use leeway_core::probability::{entropy_bits, sigmoid, softmax};
use serde::{Deserialize, Serialize};

use super::isotonic::Isotonic;
use crate::candidate::Candidate;

/// Keeps a logarithm finite.
const MIN_PROBABILITY: f32 = 1e-9;

/// How a signal is calibrated before it enters a sum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Scaling {
    /// The signals as they are.
    #[default]
    None,
    /// One factor.
    Temperature,
    /// One factor for each class.
    TemperaturePerClass,
    /// A rising function.
    Isotonic,
    /// One for each class.
    IsotonicPerClass,
}

/// A fit on all classes together, and one for each class that has the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ByClass<T> {
    /// The fit on all classes.
    pub pooled: T,
    /// Those of single classes, by place.
    pub classes: BTreeMap<usize, T>,
}

impl<T> ByClass<T> {
    /// The pooled fit for `None`.
    pub fn get(&self, class: Option<usize>) -> &T {
        class.and_then(|class| self.classes.get(&class)).unwrap_or(&self.pooled)
    }
}

/// Every scaling of one signal: its temperature or factor, and its isotonic fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scalings(pub ByClass<(f32, Isotonic)>);

/// The one scaling that applies to a box.
enum ChosenScaling<'a> {
    None,
    Temperature(f32),
    Isotonic(&'a Isotonic),
}

impl Scalings {
    fn choose(&self, scaling: Scaling, class: usize) -> ChosenScaling<'_> {
        let per_class = matches!(scaling, Scaling::TemperaturePerClass | Scaling::IsotonicPerClass);
        let (temperature, isotonic) = self.0.get(per_class.then_some(class));
        match scaling {
            Scaling::None => ChosenScaling::None,
            Scaling::Temperature | Scaling::TemperaturePerClass => ChosenScaling::Temperature(*temperature),
            Scaling::Isotonic | Scaling::IsotonicPerClass => ChosenScaling::Isotonic(isotonic),
        }
    }

    /// A box's four deviations, calibrated.
    pub fn deviations(&self, scaling: Scaling, class: usize, deviations: [f32; 4]) -> [f32; 4] {
        match self.choose(scaling, class) {
            ChosenScaling::None => deviations,
            ChosenScaling::Temperature(factor) => deviations.map(|deviation| deviation * factor),
            ChosenScaling::Isotonic(isotonic) => deviations.map(|deviation| isotonic.at(deviation)),
        }
    }

    /// In bits. Under an isotonic fit the other classes keep their proportions.
    pub fn entropy(&self, scaling: Scaling, candidate: &Candidate) -> f32 {
        match self.choose(scaling, candidate.class) {
            ChosenScaling::None => entropy(candidate),
            ChosenScaling::Temperature(temperature) if candidate.probabilities.is_empty() => {
                let odds = candidate.score.max(MIN_PROBABILITY) / (1.0 - candidate.score).max(MIN_PROBABILITY);
                entropy_given(sigmoid(odds.ln() / temperature), candidate)
            }
            ChosenScaling::Temperature(temperature) => {
                let mut logs = log_probabilities(candidate);
                logs.iter_mut().for_each(|log| *log /= temperature);
                entropy_bits(&softmax(&logs))
            }
            ChosenScaling::Isotonic(isotonic) => {
                entropy_given(isotonic.at(own_probability(candidate)).clamp(1e-4, 1.0 - 1e-4), candidate)
            }
        }
    }
}

/// As the detector gives it, in bits.
pub fn entropy(candidate: &Candidate) -> f32 {
    if candidate.probabilities.is_empty() { entropy_given(candidate.score, candidate) } else { candidate.entropy }
}

/// The entropy if the box's own class had this probability. Where only a score is known, the rest is spread evenly over
/// many classes: as one class, it would make a score near 0 look as certain as one near 1.
fn entropy_given(own: f32, candidate: &Candidate) -> f32 {
    const UNKNOWN_OTHERS: f32 = 1000.0;
    let of_others = candidate.probabilities.get(1..).map_or(UNKNOWN_OTHERS.log2(), |others| {
        let total = others.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        entropy_bits(&others.iter().map(|other| other / total).collect::<Vec<_>>())
    });
    entropy_bits(&[own, 1.0 - own]) + (1.0 - own) * of_others
}

/// The probability of a box's own class.
pub fn own_probability(candidate: &Candidate) -> f32 {
    candidate.probabilities.first().copied().unwrap_or(candidate.score)
}

/// The logarithms of a box's class probabilities, its own first. A bare score counts as two classes.
pub fn log_probabilities(candidate: &Candidate) -> Vec<f32> {
    let binary = [candidate.score, 1.0 - candidate.score];
    let probabilities = if candidate.probabilities.is_empty() { &binary[..] } else { &candidate.probabilities };
    probabilities.iter().map(|probability| probability.max(MIN_PROBABILITY).ln()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_scores_entropy_falls_as_it_rises() {
        let entropies: Vec<f32> =
            (1..=500).map(|step| entropy(&Candidate { score: step as f32 / 500.0, ..Default::default() })).collect();
        assert!(entropies.is_sorted_by(|a, b| a > b));
    }
}
