//! How much likelier each class's boxes are to be false than the networks say, by empirical Bayes.
//!
//! Most classes have too few boxes to show anything, and a few are far off, such as one that a detector mislabels. So
//! each offset is drawn from a mixture of Gaussians of these deviations, whose weights are fitted to all the classes.

use leeway_core::probability::sigmoid;

const DEVIATIONS: [f32; 6] = [0.02, 0.1, 0.2, 0.4, 0.8, 1.6];
/// An image's boxes are dependent, so this many count as one.
const BOXES_A_DRAW: f32 = 2.0;

/// Each class's posterior mean, in log-odds. A class's rows are its boxes' log-odds and how false they are.
pub fn fit(classes: &[Vec<(f32, f32)>]) -> Vec<f32> {
    let fits: Vec<[(f32, f64); 6]> =
        classes.iter().map(|rows| DEVIATIONS.map(|deviation| laplace_fit(rows, deviation))).collect();
    let posterior = |weights: [f64; 6], fit: &[(f32, f64); 6]| {
        let most = fit.iter().map(|own| own.1).fold(f64::MIN, f64::max);
        let shares: [f64; 6] = std::array::from_fn(|part| (weights[part] + 1e-9) * (fit[part].1 - most).exp());
        shares.map(|share| share / shares.iter().sum::<f64>())
    };
    let seen = || fits.iter().zip(classes).filter(|(_, rows)| !rows.is_empty()).map(|(fit, _)| fit);
    let mut weights = [1.0; 6];
    for _ in 0..50 {
        weights = seen()
            .map(|fit| posterior(weights, fit))
            .fold([0.0; 6], |sum, own| std::array::from_fn(|part| sum[part] + own[part]));
    }
    fits.iter()
        .map(|fit| posterior(weights, fit).iter().zip(fit).map(|(&share, own)| share as f32 * own.0).sum())
        .collect()
}

/// The likeliest offset under one Gaussian, by Newton's method, and the log-evidence by Laplace's.
fn laplace_fit(rows: &[(f32, f32)], deviation: f32) -> (f32, f64) {
    let prior = BOXES_A_DRAW / deviation.powi(2);
    let (mut offset, mut curvature) = (0.0, prior);
    for _ in 0..8 {
        let chances = rows.iter().map(|&(log_odds, share)| (sigmoid(log_odds + offset), share));
        let gradient;
        (gradient, curvature) = chances.fold((-prior * offset, prior), |sums, (chance, share)| {
            (sums.0 + share - chance, sums.1 + chance * (1.0 - chance))
        });
        offset += (gradient / curvature).clamp(-1.0, 1.0);
    }
    let likelihood: f64 = rows
        .iter()
        .map(|&(log_odds, share)| (f64::from(log_odds + offset), f64::from(share)))
        .map(|(x, share)| share * x - x.exp().ln_1p())
        .sum();
    (
        offset,
        (likelihood - f64::from(prior * offset * offset / 2.0)) / f64::from(BOXES_A_DRAW)
            - f64::from((curvature / prior).ln() / 2.0),
    )
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn one_odd_class_is_found_and_the_others_noise_is_not() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let class = |class: usize| {
            let chance = sigmoid(if class == 0 { 1.0 } else { -2.0 });
            (0..if class == 1 { 0 } else { 80 }).map(|_| (-2.0, f32::from(random.random::<f32>() < chance))).collect()
        };
        let offsets = fit(&(0..40).map(class).collect::<Vec<_>>());
        assert!(
            (offsets[0] - 3.0).abs() < 0.6 && offsets[1] == 0.0 && offsets[2..].iter().all(|offset| offset.abs() < 0.2),
            "{offsets:?}"
        );
    }
}
