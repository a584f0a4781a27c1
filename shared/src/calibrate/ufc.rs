//! Uncertainty from a frozen estimator's errors (UfC; Gupta, Zhang and Gupta, 2024).
//!
//! A small network predicts each coordinate's deviation `s` by minimising `ln s + e^2 / (2 s^2)` over errors `e` on
//! images that the estimator wasn't trained on, after the worst tenth of the boxes is dropped.

use serde::{Deserialize, Serialize};

use super::mlp::{Inputs, Mlp, Training};
use crate::metrics::{mean, quantile};

const KEPT_SHARE: f64 = 0.9;

/// The deviations of `N` coordinates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ufc<const N: usize> {
    /// The one deviation that fits all the errors, from which the network departs.
    constant: f32,
    net: Mlp,
}

impl<const N: usize> Ufc<N> {
    /// Fits boxes and their errors.
    pub fn fit(mut rows: Vec<(Inputs<'_>, [f32; N])>, classes: usize, seed: u64) -> Self {
        let square = |errors: &[f32; N]| errors.iter().map(|error| error * error).sum::<f32>() / N as f32;
        let worst = quantile(rows.iter().map(|row| square(&row.1)).collect(), KEPT_SHARE).unwrap_or(0.0);
        rows.retain(|row| square(&row.1) <= worst);
        let constant = (mean(rows.iter().map(|row| square(&row.1).into())).unwrap_or(1.0).sqrt() as f32).max(1e-4);
        let (inputs, errors): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let net = Mlp::fit(
            &inputs,
            Training { outputs: N, classes, epochs: 12, decay: 1.5, class_gain: 1.0, seed },
            |row, outputs| {
                for (output, error) in outputs.iter_mut().zip(errors[row]) {
                    // One wild error may pull only as hard as three deviations do.
                    *output = 1.0 - (error / deviation(constant, *output)).powi(2).min(9.0);
                }
            },
        );
        Self { constant, net }
    }

    /// In the units of the errors that it was fitted on.
    pub fn sigma(&self, inputs: &Inputs<'_>) -> [f32; N] {
        let outputs = self.net.predict(inputs);
        std::array::from_fn(|coordinate| deviation(self.constant, outputs[coordinate]))
    }

    /// Whether a stored one fits this many classes.
    pub fn is_whole(&self, classes: usize) -> bool {
        self.net.is_whole(classes, N)
    }
}

fn deviation(constant: f32, output: f32) -> f32 {
    constant * output.clamp(-5.0, 3.0).exp()
}
