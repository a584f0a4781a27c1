//! The paper's calibration of class probabilities and of deviations.

use std::collections::BTreeMap;

use leeway_core::order;
use leeway_core::probability::{entropy_bits, softmax};
use leeway_core::statistics::mean;
use serde::{Deserialize, Serialize};

use super::Isotonic;
use crate::candidate::Candidate;

/// A class with fewer rows than this takes the pooled fit.
const MIN_ROWS: usize = 100;
/// So many rows settle a temperature.
const ENOUGH_FOR_A_TEMPERATURE: usize = 2_000;

/// What `--scaling` names.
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
    pub pooled: T,
    pub classes: BTreeMap<usize, T>,
}

impl<T> ByClass<T> {
    pub fn fit<R: Copy>(rows: &[(usize, R)], is_enough: impl Fn(&[R]) -> bool, fit: impl Fn(&[R]) -> T) -> Self {
        let mut classes: BTreeMap<usize, Vec<R>> = BTreeMap::new();
        rows.iter().for_each(|&(class, row)| classes.entry(class).or_default().push(row));
        let classes = classes.into_iter().filter(|(_, own)| is_enough(own)).map(|(class, own)| (class, fit(&own)));
        Self { classes: order::map(classes), pooled: fit(&rows.iter().map(|row| row.1).collect::<Vec<_>>()) }
    }

    /// The pooled fit for `None`.
    pub fn get(&self, class: Option<usize>) -> &T {
        class.and_then(|class| self.classes.get(&class)).unwrap_or(&self.pooled)
    }
}

/// Every scaling of one signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Scalings(ByClass<(f32, Isotonic)>);

/// One of them.
enum Chosen<'a> {
    None,
    Temperature(f32),
    Isotonic(&'a Isotonic),
}

impl Scalings {
    fn choose(&self, scaling: Scaling, class: usize) -> Chosen<'_> {
        let per_class = matches!(scaling, Scaling::TemperaturePerClass | Scaling::IsotonicPerClass);
        let (temperature, isotonic) = self.0.get(per_class.then_some(class));
        match scaling {
            Scaling::None => Chosen::None,
            Scaling::Temperature | Scaling::TemperaturePerClass => Chosen::Temperature(*temperature),
            Scaling::Isotonic | Scaling::IsotonicPerClass => Chosen::Isotonic(isotonic),
        }
    }

    /// Fits edges' `[deviation, absolute error]`, by class. The factor is the one of greatest Gaussian likelihood,
    /// `sqrt(mean((error / deviation)^2))`, and the isotonic fit is onto the absolute error.
    pub fn of_deviations(rows: &[(usize, [f32; 2])]) -> Self {
        Self(ByClass::fit(
            rows,
            |own| own.len() >= MIN_ROWS,
            |own| {
                let squares = own.iter().map(|[deviation, error]| f64::from(error / deviation.max(1e-3)).powi(2));
                (mean(squares).unwrap_or(1.0).sqrt() as f32, Isotonic::fit(own.to_vec()))
            },
        ))
    }

    pub fn deviations(&self, scaling: Scaling, class: usize, deviations: [f32; 4]) -> [f32; 4] {
        match self.choose(scaling, class) {
            Chosen::None => deviations,
            Chosen::Temperature(factor) => deviations.map(|deviation| deviation * factor),
            Chosen::Isotonic(isotonic) => deviations.map(|deviation| isotonic.at(deviation)),
        }
    }

    /// Fits boxes and whether their class is right. It is the probability of a box's own class that is calibrated,
    /// since a results file doesn't say which of its class scores is whose.
    pub fn of_classes(rows: &[(usize, (&Candidate, bool))]) -> Self {
        Self(ByClass::fit(
            rows,
            |own| own.len() >= MIN_ROWS,
            |own| {
                let sample = own.iter().step_by(own.len().div_ceil(ENOUGH_FOR_A_TEMPERATURE).max(1));
                let logs: Vec<(Vec<f32>, bool)> =
                    sample.map(|&(candidate, is_right)| (log_probabilities(candidate), is_right)).collect();
                let points = own.iter().map(|&(candidate, is_right)| [own_probability(candidate), f32::from(is_right)]);
                (temperature(&logs), Isotonic::fit(points.collect()))
            },
        ))
    }

    /// In bits. Under an isotonic fit the other classes keep their proportions.
    pub fn entropy(&self, scaling: Scaling, candidate: &Candidate) -> f32 {
        match self.choose(scaling, candidate.class) {
            Chosen::None => entropy(candidate),
            Chosen::Temperature(temperature) => {
                let scaled =
                    softmax(&log_probabilities(candidate).iter().map(|log| log / temperature).collect::<Vec<_>>());
                if candidate.probabilities.is_empty() {
                    entropy_given(scaled[0], candidate)
                } else {
                    entropy_bits(&scaled)
                }
            }
            Chosen::Isotonic(isotonic) => {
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

fn own_probability(candidate: &Candidate) -> f32 {
    candidate.probabilities.first().copied().unwrap_or(candidate.score)
}

fn log_probabilities(candidate: &Candidate) -> Vec<f32> {
    let binary = [candidate.score, 1.0 - candidate.score];
    let probabilities = if candidate.probabilities.is_empty() { &binary[..] } else { &candidate.probabilities };
    probabilities.iter().map(|probability| probability.max(1e-9).ln()).collect()
}

/// The `T` from 1/8 to 8 under which `softmax(logs / T)[0]` has the least cross-entropy, by golden section.
fn temperature(rows: &[(Vec<f32>, bool)]) -> f32 {
    let loss = |log_temperature: f32| -> f64 {
        let sharpness = (-log_temperature).exp();
        let each = |(logs, is_right): &(Vec<f32>, bool)| {
            let against =
                logs[1..].iter().map(|log| ((log - logs[0]) * sharpness).clamp(-30.0, 30.0).exp()).sum::<f32>();
            f64::from(if *is_right { against } else { against.recip() }.ln_1p())
        };
        rows.iter().map(each).sum()
    };
    let (mut far, mut near) = (-(8_f32.ln()), 8_f32.ln());
    let between = |from: f32, to: f32| from + 0.618_034 * (to - from);
    let (mut best, mut least) = (between(far, near), loss(between(far, near)));
    for _ in 0..12 {
        let (trial, trials) = (between(near, far), loss(between(near, far)));
        if trials < least {
            (near, best, least) = (best, trial, trials);
        } else {
            (far, near) = (near, trial);
        }
    }
    best.exp()
}

#[cfg(test)]
mod tests {
    use leeway_core::probability::sigmoid;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn each_scaling_undoes_a_known_overconfidence() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let item = |class: usize, log_odds: f32| Candidate {
            class,
            probabilities: [1.0, -1.0].map(|sign| sigmoid(sign * log_odds * [3.0, 0.7][class])).into(),
            ..Default::default()
        };
        let items: Vec<(Candidate, bool)> = (0..40_000)
            .map(|_| (random.random_range(0..2), random.random_range(0.0..3.0), random.random::<f32>()))
            .map(|(class, log_odds, draw)| (item(class, log_odds), draw < sigmoid(log_odds)))
            .collect();
        let scalings = Scalings::of_classes(
            &items.iter().map(|(item, is_right)| (item.class, (item, *is_right))).collect::<Vec<_>>(),
        );
        let truth = entropy_bits(&[sigmoid(1.5), sigmoid(-1.5)]);
        for class in 0..2 {
            let gap = |scaling| (scalings.entropy(scaling, &item(class, 1.5)) - truth).abs();
            let gaps = [Scaling::TemperaturePerClass, Scaling::IsotonicPerClass, Scaling::Temperature].map(gap);
            assert!(gaps[0] < 0.06 && gaps[1] < 0.06 && gaps[2] > 0.08, "{gaps:?}");
        }
    }

    #[test]
    fn a_bare_scores_entropy_falls_as_it_rises() {
        let entropies: Vec<f32> =
            (1..=500).map(|step| entropy(&Candidate { score: step as f32 / 500.0, ..Default::default() })).collect();
        assert!(entropies.is_sorted_by(|a, b| a > b));
    }

    #[test]
    fn a_deviations_factor_is_the_root_mean_square_ratio() {
        let scalings = Scalings::of_deviations(&[(0, [1.0, 1.0]), (0, [2.0, 14.0])]);
        assert_eq!(scalings.deviations(Scaling::Temperature, 0, [2.0; 4]), [10.0; 4]);
        assert_eq!(scalings.deviations(Scaling::Isotonic, 0, [0.0, 1.5, 2.0, 9.0]), [1.0, 7.5, 14.0, 14.0]);
    }
}
