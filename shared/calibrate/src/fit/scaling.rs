//! Fits the failure-recognition paper's calibration of class probabilities and of deviations.

use std::collections::BTreeMap;

use leeway_core::statistics::mean;
use leeway_gate::candidate::Candidate;
use leeway_gate::failure_recognition::{ByClass, Scalings, log_probabilities, own_probability};

use super::isotonic;

/// A class with fewer rows than this takes the pooled fit.
const MIN_ROWS: usize = 100;

/// So many rows settle a temperature.
const ENOUGH_FOR_A_TEMPERATURE: usize = 2_000;

/// Fits all the rows together, and each class whose own rows are enough.
pub fn by_class<R: Copy, T>(
    rows: &[(usize, R)],
    is_enough: impl Fn(&[R]) -> bool,
    fit: impl Fn(&[R]) -> T,
) -> ByClass<T> {
    let mut classes: BTreeMap<usize, Vec<R>> = BTreeMap::new();
    rows.iter().for_each(|&(class, row)| classes.entry(class).or_default().push(row));
    let classes = classes.into_iter().filter(|(_, own)| is_enough(own)).map(|(class, own)| (class, fit(&own)));
    ByClass { classes: classes.collect(), pooled: fit(&rows.iter().map(|row| row.1).collect::<Vec<_>>()) }
}

/// Fits edges' `[deviation, absolute error]`, by class. The factor is the one of greatest Gaussian likelihood,
/// `sqrt(mean((error / deviation)^2))`, and the isotonic fit is onto the absolute error.
pub fn of_deviations(rows: &[(usize, [f32; 2])]) -> Scalings {
    Scalings(by_class(
        rows,
        |own| own.len() >= MIN_ROWS,
        |own| {
            let squares = own.iter().map(|[deviation, error]| f64::from(error / deviation.max(1e-3)).powi(2));
            (mean(squares).unwrap_or(1.0).sqrt() as f32, isotonic::fit(own.to_vec()))
        },
    ))
}

/// Fits boxes and whether their class is right. It is the probability of a box's own class that is calibrated,
/// since a results file doesn't say which of its class scores is whose.
pub fn of_classes(rows: &[(usize, (&Candidate, bool))]) -> Scalings {
    Scalings(by_class(
        rows,
        |own| own.len() >= MIN_ROWS,
        |own| {
            let sample = own.iter().step_by(own.len().div_ceil(ENOUGH_FOR_A_TEMPERATURE).max(1));
            let logs: Vec<(Vec<f32>, bool)> =
                sample.map(|&(candidate, is_right)| (log_probabilities(candidate), is_right)).collect();
            let points = own.iter().map(|&(candidate, is_right)| [own_probability(candidate), f32::from(is_right)]);
            (temperature(&logs), isotonic::fit(points.collect()))
        },
    ))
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
    let mut best = between(far, near);
    let mut least = loss(best);
    for _ in 0..12 {
        let trial = between(near, far);
        let trial_loss = loss(trial);
        if trial_loss < least {
            (near, best, least) = (best, trial, trial_loss);
        } else {
            (far, near) = (near, trial);
        }
    }
    best.exp()
}

#[cfg(test)]
mod tests {
    use leeway_core::probability::{entropy_bits, sigmoid};
    use leeway_gate::failure_recognition::Scaling;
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
        let scalings =
            of_classes(&items.iter().map(|(item, is_right)| (item.class, (item, *is_right))).collect::<Vec<_>>());
        let truth = entropy_bits(&[sigmoid(1.5), sigmoid(-1.5)]);
        for class in 0..2 {
            let gap = |scaling| (scalings.entropy(scaling, &item(class, 1.5)) - truth).abs();
            let gaps = [Scaling::TemperaturePerClass, Scaling::IsotonicPerClass, Scaling::Temperature].map(gap);
            assert!(gaps[0] < 0.06 && gaps[1] < 0.06 && gaps[2] > 0.08, "{gaps:?}");
        }
    }

    #[test]
    fn a_deviations_factor_is_the_root_mean_square_ratio() {
        let scalings = of_deviations(&[(0, [1.0, 1.0]), (0, [2.0, 14.0])]);
        assert_eq!(scalings.deviations(Scaling::Temperature, 0, [2.0; 4]), [10.0; 4]);
        assert_eq!(scalings.deviations(Scaling::Isotonic, 0, [0.0, 1.5, 2.0, 9.0]), [1.0, 7.5, 14.0, 14.0]);
    }
}
