//! How much likelier each class's boxes are to be false than the networks say, by empirical Bayes.
//!
//! Most classes have too few boxes to show anything, and a few are far off, such as one that a detector mislabels. So
//! each offset is drawn from a mixture of Gaussians of these deviations, whose weights are fitted to all the classes.

const DEVIATIONS: [f32; 6] = [0.02, 0.1, 0.2, 0.4, 0.8, 1.6];
/// An image's boxes are dependent, so this many count as one.
const BOXES_A_DRAW: f32 = 2.0;

/// Each class's posterior mean, in log-odds. A class's rows are its boxes' log-odds and how false they are.
pub fn fit(classes: &[Vec<(f32, f32)>]) -> Vec<f32> {
    let fits: Vec<ClassFit> = classes.iter().map(|rows| ClassFit::new(rows)).collect();
    let seen = || fits.iter().zip(classes).filter(|(_, rows)| !rows.is_empty()).map(|(fit, _)| fit);
    let mut weights = [1.0; 6];
    for _ in 0..50 {
        weights = seen()
            .map(|fit| fit.posterior(weights))
            .fold([0.0; 6], |sum, own| std::array::from_fn(|part| sum[part] + own[part]));
    }
    fits.iter()
        .map(|fit| fit.posterior(weights).iter().zip(fit.offsets).map(|(&share, offset)| share as f32 * offset).sum())
        .collect()
}

/// One class under each of the Gaussians.
struct ClassFit {
    offsets: [f32; 6],
    /// Over the greatest of them.
    evidence: [f64; 6],
}

impl ClassFit {
    fn new(rows: &[(f32, f32)]) -> Self {
        let odds: Vec<(f32, f32)> = rows.iter().map(|&(log_odds, share)| (log_odds.exp(), share)).collect();
        let fits = DEVIATIONS.map(|deviation| laplace_fit(&odds, deviation));
        let most = fits.iter().map(|own| own.1).fold(f64::MIN, f64::max);
        Self { offsets: fits.map(|own| own.0), evidence: fits.map(|own| (own.1 - most).exp()) }
    }

    fn posterior(&self, weights: [f64; 6]) -> [f64; 6] {
        let shares: [f64; 6] = std::array::from_fn(|part| (weights[part] + 1e-9) * self.evidence[part]);
        let per_total = shares.iter().sum::<f64>().recip();
        shares.map(|share| share * per_total)
    }
}

/// The likeliest offset under one Gaussian, by Newton's method, and the log-evidence by Laplace's, but for a term that
/// all the Gaussians share. A row is a box's odds and how false it is.
fn laplace_fit(rows: &[(f32, f32)], deviation: f32) -> (f32, f64) {
    const MAX_STEPS: usize = 8;
    const LAST_STEP: f32 = 1e-4;
    let prior = BOXES_A_DRAW / deviation.powi(2);
    let (mut offset, mut curvature) = (0.0_f32, prior);
    for _ in 0..MAX_STEPS {
        let per_factor = (-offset).exp();
        let chances = rows.iter().map(|&(odds, share)| (odds / (odds + per_factor), share));
        let gradient;
        (gradient, curvature) = chances.fold((-prior * offset, prior), |sums, (chance, share)| {
            (sums.0 + (share - chance), sums.1 + chance * (1.0 - chance))
        });
        offset += (gradient / curvature).clamp(-1.0, 1.0);
        if (gradient / curvature).abs() < LAST_STEP {
            break;
        }
    }
    let factor = f64::from(offset).exp();
    let each = |&(odds, share): &(f32, f32)| f64::from(share * offset) - (1.0 + f64::from(odds) * factor).ln();
    let likelihood: f64 = rows.iter().map(each).sum();
    (
        offset,
        (likelihood - f64::from(prior * offset * offset / 2.0)) / f64::from(BOXES_A_DRAW)
            - f64::from((curvature / prior).ln() / 2.0),
    )
}

#[cfg(test)]
mod tests {
    use leeway_core::probability::sigmoid;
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
