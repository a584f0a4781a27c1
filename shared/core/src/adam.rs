//! AdamW (Loshchilov and Hutter, 2019) with a linear warm-up and a cosine decay.

use std::f32::consts::PI;

/// The optimiser's state for one flat vector of parameters.
#[derive(Clone, Debug)]
pub struct Adam {
    first: Vec<f32>,
    second: Vec<f32>,
    peak_rate: f32,
    decay: f32,
    step: usize,
    steps: usize,
}

impl Adam {
    /// For a run of `steps` updates.
    pub fn new(parameters: usize, steps: usize, peak_rate: f32, decay: f32) -> Self {
        Self { first: vec![0.0; parameters], second: vec![0.0; parameters], peak_rate, decay, step: 0, steps }
    }

    /// Takes one step down `gradient`, and zeroes it.
    #[inline(always)]
    pub fn update(&mut self, parameters: &mut [f32], gradient: &mut [f32]) {
        const FORGET_FIRST: f32 = 0.1;
        const FORGET_SECOND: f32 = 0.01;
        self.step += 1;
        let done = self.step as f32 / self.steps as f32;
        let rate = self.peak_rate * (20.0 * done).min(1.0) * (0.5 + 0.5 * (PI * done).cos());
        let unbias = |forget: f32| (1.0 - (1.0 - forget).powi(self.step as i32)).recip();
        let (unbias_first, unbias_second) = (unbias(FORGET_FIRST), unbias(FORGET_SECOND));
        let moments = self.first.iter_mut().zip(&mut self.second);
        for ((parameter, gradient), (first, second)) in parameters.iter_mut().zip(gradient).zip(moments) {
            // The tiny terms keep unused parameters' moments out of the subnormal range, where arithmetic is slow.
            *first += FORGET_FIRST * (*gradient - *first) + 1e-25;
            *second += FORGET_SECOND * (*gradient * *gradient - *second) + 1e-25;
            let direction = *first * unbias_first / ((*second * unbias_second).sqrt() + 1e-8);
            *parameter -= rate * (direction + self.decay * *parameter);
            *gradient = 0.0;
        }
    }
}
