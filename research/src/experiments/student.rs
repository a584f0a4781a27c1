//! Central intervals of the Student t that a scene's `sigma` stands for, and of the difference of two such errors.

use leeway_shared::core::statistics::SCENE_DOF;
use statrs::distribution::{Continuous, ContinuousCDF, StudentsT};

/// The difference's interval is tabulated at this many ratios of the two scales.
const RATIOS: usize = 20;
/// The points of its quadrature.
const NODES: u32 = 200;

fn student() -> StudentsT {
    StudentsT::new(0.0, 1.0, SCENE_DOF).expect("a positive freedom")
}

/// The half-width, at scale 1, of the interval that holds this share.
pub fn half_width(level: f64) -> f64 {
    student().inverse_cdf(0.5 + level / 2.0)
}

/// The negative log-likelihood of an error under the t of this scale.
pub fn nll(error: f32, scale: f32) -> f32 {
    scale.ln() - student().ln_pdf((error / scale).into()) as f32
}

/// The half-width for `T + r U`, where `T` and `U` are independent, at even steps of `r` from 0 to 1.
pub struct DifferenceInterval(Vec<f64>);

impl DifferenceInterval {
    pub fn new(level: f64) -> Self {
        let student = student();
        let nodes: Vec<f64> =
            (0..NODES).map(|node| student.inverse_cdf((f64::from(node) + 0.5) / f64::from(NODES))).collect();
        let at = |step: usize| {
            let ratio = step as f64 / RATIOS as f64;
            let below = |x: f64| nodes.iter().map(|u| student.cdf(x - ratio * u)).sum::<f64>() / f64::from(NODES);
            let halve = |[low, high]: [f64; 2], _| {
                let middle = (low + high) / 2.0;
                if below(middle) < 0.5 + level / 2.0 { [middle, high] } else { [low, middle] }
            };
            (0..16).fold([0.0, 3.0 * half_width(level)], halve)[1]
        };
        Self((0..=RATIOS).map(at).collect())
    }

    /// For errors of these two scales.
    pub fn of(&self, [one, other]: [f64; 2]) -> f64 {
        let place = one.min(other) / one.max(other).max(1e-12) * RATIOS as f64;
        let step = (place as usize).min(RATIOS - 1);
        one.max(other) * (self.0[step] + (self.0[step + 1] - self.0[step]) * (place - step as f64))
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_pairs_interval_holds_its_share_of_simulated_differences() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let error = rand_distr::StudentT::new(SCENE_DOF).unwrap();
        for (level, scales) in [(0.9, [1.0, 1.0]), (0.9, [0.3, 2.2]), (0.5, [0.02, 0.013])] {
            let half_width = DifferenceInterval::new(level).of(scales);
            let mut difference =
                || scales[0] * random.sample::<f64, _>(error) - scales[1] * random.sample::<f64, _>(error);
            let inside = (0..100_000).filter(|_| difference().abs() <= half_width).count();
            assert!((inside as f64 / 1e5 - level).abs() < 0.005, "{inside} at {level} {scales:?}");
        }
    }
}
