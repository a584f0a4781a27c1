//! Uncertainty from a frozen estimator's errors (UfC; Gupta, Zhang and Gupta, 2024).
//!
//! A small network predicts each coordinate's deviation `s` by minimising `ln s + e^2 / (2 s^2)` over errors `e` on
//! images that the estimator wasn't trained on, after the worst tenth of the boxes is dropped.

use serde::{Deserialize, Serialize};

use crate::mlp::{Inputs, Mlp, Training};
use crate::statistics::{mean, quantile};

/// With no appearance to learn, a network has settled after so many rows.
const MAX_BARE_ROWS: usize = 128_000;

/// Which of a Gaussian's parameters the network predicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// The deviation, about a mean of zero.
    Deviation,
    /// The mean, with a constant deviation.
    Mean,
    /// The mean and the deviation.
    Both,
}

/// The choices that the paper's ablations vary.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    /// What is predicted.
    pub output: Output,
    /// The share of the rows that is fitted, from the smallest error up.
    pub kept_share: f64,
    /// Residuals are clipped at this many deviations, which bounds an outlier's gradient.
    pub hardest_pull: f32,
}

impl Form {
    /// What every profile uses.
    pub const USUAL: Self = Self { output: Output::Deviation, kept_share: 0.9, hardest_pull: 3.0 };
}

/// The deviations of `N` coordinates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ufc<const N: usize> {
    /// The one deviation that fits all the errors, from which the network departs.
    constant: f32,
    net: Mlp,
}

impl<const N: usize> Ufc<N> {
    /// Fits boxes and their errors.
    pub fn fit(rows: Vec<(Inputs<'_>, [f32; N])>, classes: usize, seed: u64) -> Self {
        Self::fit_as(Form::USUAL, rows, classes, seed)
    }

    /// The network's outputs are each coordinate's log deviation and then, if it predicts them, their means.
    pub fn fit_as(form: Form, rows: Vec<(Inputs<'_>, [f32; N])>, classes: usize, seed: u64) -> Self {
        let rows = trimmed(rows, form.kept_share);
        let constant = (mean(rows.iter().map(|row| square(&row.1).into())).unwrap_or(1.0).sqrt() as f32).max(1e-4);
        let (inputs, errors): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let outputs = if form.output == Output::Deviation { N } else { 2 * N };
        let is_bare = inputs.first().is_some_and(|row| row.appearance.is_empty());
        let max_rows = if is_bare { MAX_BARE_ROWS } else { usize::MAX };
        let net = Mlp::fit(
            &inputs,
            &errors,
            Training { outputs, classes, epochs: 12, max_rows, decay: 1.5, class_gain: 1.0, seed },
            |errors, outputs| {
                let (means, sigmas) = gaussian::<N>(constant, outputs);
                for (axis, (error, sigma)) in errors.into_iter().zip(sigmas).enumerate() {
                    let residual = ((error - means[axis]) / sigma).clamp(-form.hardest_pull, form.hardest_pull);
                    outputs[axis] = if form.output == Output::Mean { 0.0 } else { 1.0 - residual.powi(2) };
                    if let Some(by_mean) = outputs.get_mut(N + axis) {
                        *by_mean = -residual * constant / sigma;
                    }
                }
            },
        );
        Self { constant, net }
    }

    /// In the units of the errors that it was fitted on.
    pub fn sigma(&self, inputs: &Inputs<'_>) -> [f32; N] {
        self.gaussian(inputs).1
    }

    /// The same for many boxes.
    pub fn sigmas(&self, rows: &[Inputs<'_>]) -> Vec<[f32; N]> {
        let outputs = self.net.predict(rows);
        let each = outputs.chunks(outputs.len().checked_div(rows.len()).unwrap_or(N));
        each.map(|outputs| gaussian(self.constant, outputs).1).collect()
    }

    /// The error's mean and deviation.
    pub fn gaussian(&self, inputs: &Inputs<'_>) -> ([f32; N], [f32; N]) {
        gaussian(self.constant, &self.net.predict(std::slice::from_ref(inputs)))
    }

    /// Whether a stored one fits this many classes.
    pub fn is_whole(&self, classes: usize) -> bool {
        self.net.is_whole(classes, N)
    }
}

/// This share of the rows: those with the smallest errors.
pub fn trimmed<T, const N: usize>(mut rows: Vec<(T, [f32; N])>, share: f64) -> Vec<(T, [f32; N])> {
    let worst = quantile(rows.iter().map(|row| square(&row.1)).collect(), share).unwrap_or(0.0);
    rows.retain(|row| square(&row.1) <= worst);
    rows
}

fn square<const N: usize>(errors: &[f32; N]) -> f32 {
    errors.iter().map(|error| error * error).sum::<f32>() / N as f32
}

fn gaussian<const N: usize>(constant: f32, outputs: &[f32]) -> ([f32; N], [f32; N]) {
    (
        std::array::from_fn(|axis| outputs.get(N + axis).map_or(0.0, |mean| constant * mean)),
        std::array::from_fn(|axis| constant * outputs[axis].clamp(-5.0, 3.0).exp()),
    )
}
