//! AdamW (Loshchilov and Hutter, 2019) with a linear warm-up and a cosine decay.

use std::f32::consts::PI;

const FORGET_FIRST: f32 = 0.1;
const FORGET_SECOND: f32 = 0.01;
/// Keeps unused parameters' moments out of the subnormal range, where arithmetic is slow.
const TINY: f32 = 1e-25;
const EPSILON: f32 = 1e-8;

/// The optimiser's state for one flat vector of parameters.
#[derive(Clone, Debug)]
pub struct Adam {
    first: Vec<f32>,
    second: Vec<f32>,
    peak_rate: f32,
    decay: f32,
    step: usize,
    steps: usize,
    /// The share of a parameter that all the weight decay so far has left.
    retained: f64,
}

impl Adam {
    /// For a run of `steps` updates.
    pub fn new(parameters: usize, steps: usize, peak_rate: f32, decay: f32) -> Self {
        let zeros = || vec![0.0; parameters];
        Self { first: zeros(), second: zeros(), peak_rate, decay, step: 0, steps, retained: 1.0 }
    }

    /// Takes one step down `gradient`, and zeroes it.
    #[inline(always)]
    pub fn update(&mut self, parameters: &mut [f32], gradient: &mut [f32]) {
        self.step += 1;
        let rate = self.rate();
        self.retained *= f64::from(1.0 - rate * self.decay);
        let (unbias_first, unbias_second) = (self.unbias(FORGET_FIRST), self.unbias(FORGET_SECOND));
        let moments = self.first.iter_mut().zip(&mut self.second);
        for ((parameter, gradient), (first, second)) in parameters.iter_mut().zip(gradient).zip(moments) {
            *first += FORGET_FIRST * (*gradient - *first) + TINY;
            *second += FORGET_SECOND * (*gradient * *gradient - *second) + TINY;
            let direction = *first * unbias_first / ((*second * unbias_second).sqrt() + EPSILON);
            *parameter -= rate * (direction + self.decay * *parameter);
            *gradient = 0.0;
        }
    }

    fn rate(&self) -> f32 {
        let done = self.step as f32 / self.steps as f32;
        self.peak_rate * (20.0 * done).min(1.0) * (0.5 + 0.5 * (PI * done).cos())
    }

    fn unbias(&self, forget: f32) -> f32 {
        (1.0 - (1.0 - forget).powi(self.step as i32)).recip()
    }
}

/// Rows of parameters of which a step uses few, such as embeddings. They start at zero, and follow an [`Adam`].
///
/// A step costs nothing for the other rows, whose decay is made up for when they are next read. There is no momentum:
/// a gradient moves its row at once about as far as momentum would over the next steps.
pub(crate) struct SparseRows<const N: usize> {
    rows: Vec<SparseRow<N>>,
    /// Those that have been read since the last step.
    used: Vec<usize>,
    /// Their learning rate, relative to Adam's.
    gain: f32,
}

#[derive(Clone)]
struct SparseRow<const N: usize> {
    parameters: [f32; N],
    gradient: [f32; N],
    second: [f32; N],
    /// Adam's, when the row was last updated.
    step: usize,
    retained: f64,
    is_used: bool,
}

impl<const N: usize> SparseRows<N> {
    pub fn new(rows: usize, gain: f32) -> Self {
        let zeros = [0.0; N];
        let row =
            SparseRow { parameters: zeros, gradient: zeros, second: zeros, step: 0, retained: 1.0, is_used: false };
        Self { rows: vec![row; rows], used: Vec::new(), gain }
    }

    /// A row that the next step will update.
    #[inline(always)]
    pub fn read(&mut self, place: usize, adam: &Adam) -> &[f32; N] {
        let row = &mut self.rows[place];
        if !std::mem::replace(&mut row.is_used, true) {
            self.used.push(place);
            row.decay(adam);
        }
        &row.parameters
    }

    /// That row's gradient, to add to.
    #[inline(always)]
    pub fn gradient(&mut self, place: usize) -> &mut [f32; N] {
        &mut self.rows[place].gradient
    }

    /// Takes the step that `adam` has just taken.
    #[inline(always)]
    pub fn update(&mut self, adam: &Adam) {
        /// After so many steps a moment is forgotten, and more would make it subnormal.
        const MAX_IDLE_STEPS: usize = 2000;
        let rate = self.gain * adam.rate();
        let unbias = adam.unbias(FORGET_SECOND);
        for place in self.used.drain(..) {
            let row = &mut self.rows[place];
            row.decay(adam);
            let remembered = (1.0 - FORGET_SECOND).powi((adam.step - row.step).min(MAX_IDLE_STEPS) as i32);
            for ((parameter, gradient), second) in row.parameters.iter_mut().zip(&mut row.gradient).zip(&mut row.second)
            {
                *second = remembered * *second + FORGET_SECOND * *gradient * *gradient + TINY;
                *parameter -= rate * *gradient / ((*second * unbias).sqrt() + EPSILON);
                *gradient = 0.0;
            }
            row.step = adam.step;
            row.is_used = false;
        }
    }

    /// All the rows, after the last step.
    pub fn finish(mut self, adam: &Adam) -> Vec<[f32; N]> {
        self.rows.iter_mut().for_each(|row| row.decay(adam));
        self.rows.iter().map(|row| row.parameters).collect()
    }
}

impl<const N: usize> SparseRow<N> {
    #[inline(always)]
    fn decay(&mut self, adam: &Adam) {
        let factor = (adam.retained / self.retained.max(f64::MIN_POSITIVE)) as f32;
        self.parameters.iter_mut().for_each(|parameter| *parameter *= factor);
        self.retained = adam.retained;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_that_is_seldom_used_ends_where_plain_adam_puts_it() {
        for period in [1, 7, 150] {
            let mut adam = Adam::new(1, 3000, 3e-3, 0.7);
            let mut sparse = SparseRows::<1>::new(2, 1.0);
            let mut plain = [0.0];
            for step in 0..3000 {
                let mut gradient = [0.0];
                if step % period == 0 {
                    gradient[0] = plain[0] - 2.0;
                    sparse.gradient(1)[0] = sparse.read(1, &adam)[0] - 2.0;
                }
                adam.update(&mut plain, &mut gradient);
                sparse.update(&adam);
            }
            let [[idle], [used]] = sparse.finish(&adam)[..] else { unreachable!() };
            assert!(idle == 0.0 && (used / plain[0] - 1.0).abs() < 0.07, "{used} for {plain:?}, every {period} steps");
        }
    }
}
