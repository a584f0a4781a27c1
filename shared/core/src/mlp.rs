//! The small network behind both UfC and the risk: one hidden layer over a box's signals, appearance and class.
//! It starts at zero output, so its users add it to a sound baseline, and little data leaves them near that.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::adam::Adam;

const HIDDEN: usize = 64;
const BATCH: usize = 64;
/// The appearance features are many and each says little: together they weigh as much as this many signals.
const APPEARANCE_WEIGHT: f32 = 4.0;
/// Standardised inputs are clamped to this, so that a strange box can't give a wild answer.
const INPUT_LIMIT: f32 = 6.0;

/// What the network reads of one box.
#[derive(Clone, Debug)]
pub struct Inputs<'a> {
    /// A few numbers that each say much, such as its score.
    pub signals: Vec<f32>,
    /// The detector's features there; empty if there are none.
    pub appearance: &'a [f32],
    /// Its class's place.
    pub class: usize,
}

impl Inputs<'_> {
    fn numbers(&self) -> impl Iterator<Item = f32> {
        self.signals.iter().chain(self.appearance).copied()
    }
}

/// How to fit one.
#[derive(Clone, Copy, Debug)]
pub struct Training {
    /// How many outputs the network has.
    pub outputs: usize,
    /// How many classes it has an embedding for.
    pub classes: usize,
    /// Passes over the rows.
    pub epochs: usize,
    /// AdamW's weight decay.
    pub decay: f32,
    /// The learning rate of the class embeddings, relative to the other weights'.
    pub class_gain: f32,
    /// Of the initial weights and the order of the rows.
    pub seed: u64,
}

/// A fitted network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mlp {
    mean: Vec<f32>,
    gain: Vec<f32>,
    classes: usize,
    outputs: usize,
    /// Rows of `HIDDEN`: one for each input, each class, the hidden bias and each output.
    /// The last hidden unit is always 1, which gives the outputs their bias.
    weights: Vec<f32>,
}

impl Mlp {
    /// Minimises a loss by minibatch AdamW. `loss_gradient(target, outputs)` replaces a row's outputs with the loss's
    /// gradient with respect to them.
    pub fn fit<T: Copy>(
        rows: &[Inputs<'_>],
        targets: &[T],
        training: Training,
        loss_gradient: impl Fn(T, &mut [f32]),
    ) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(training.seed);
        let mut net = Self::untrained(rows, training, &mut random);
        let standard: Vec<f32> = rows.iter().flat_map(|row| net.standardised(row)).collect();
        let mut order: Vec<(usize, usize)> = rows.iter().map(|row| row.class).enumerate().collect();
        let width = net.mean.len();
        let mut gathered = Vec::new();
        let mut batch_targets = Vec::new();
        let mut adam = Adam::new(net.weights.len(), training.epochs * rows.len().div_ceil(BATCH), 3e-3, training.decay);
        let mut gradient = vec![0.0; net.weights.len()];
        let mut outputs = vec![0.0; training.outputs];
        let of_classes = net.mean.len() * HIDDEN..(net.mean.len() + net.classes) * HIDDEN;
        dispatch!(Level::new(), simd => {
            for _ in 0..training.epochs {
                order.shuffle(&mut random);
                for batch in order.chunks(BATCH) {
                    // Gathering the batch first lets its cache misses overlap.
                    gathered.clear();
                    batch.iter().for_each(|(row, _)| gathered.extend_from_slice(&standard[row * width..][..width]));
                    batch_targets.extend(batch.iter().map(|&(row, class)| (class, targets[row])));
                    for (place, (class, target)) in batch_targets.drain(..).enumerate() {
                        let inputs = &gathered[place * width..][..width];
                        let hidden = net.forward(simd, inputs.iter().copied(), class, &mut outputs);
                        loss_gradient(target, &mut outputs);
                        net.backward(simd, inputs, class, &hidden, &outputs, &mut gradient);
                    }
                    net.weights[of_classes.clone()].iter_mut().for_each(|weight| *weight /= training.class_gain);
                    adam.update(&mut net.weights, &mut gradient);
                    net.weights[of_classes.clone()].iter_mut().for_each(|weight| *weight *= training.class_gain);
                }
            }
        });
        // Five decimals are far inside the fit's own noise, and halve the stored profile.
        net.weights.iter_mut().for_each(|weight| *weight = (*weight * 1e5).round() / 1e5);
        net
    }

    fn untrained(rows: &[Inputs<'_>], training: Training, random: &mut Xoshiro256PlusPlus) -> Self {
        let (signals, appearance) = rows.first().map_or((0, 0), |row| (row.signals.len(), row.appearance.len()));
        let mut moments = vec![[0.0_f64; 2]; signals + appearance];
        for (moment, x) in rows.iter().flat_map(|row| row.numbers().map(f64::from).enumerate()) {
            moments[moment][0] += x / rows.len() as f64;
            moments[moment][1] += x * x / rows.len() as f64;
        }
        let gain = moments.iter().enumerate().map(|(column, [mean, square])| {
            let weight = if column < signals { 1.0 } else { (APPEARANCE_WEIGHT / appearance as f32).sqrt() };
            let deviation = (square - mean * mean).max(0.0).sqrt() as f32;
            if deviation > 1e-4 { weight / deviation } else { 0.0 }
        });
        let mut weights = vec![0.0; (moments.len() + training.classes + 1 + training.outputs) * HIDDEN];
        let bound = (signals as f32 + APPEARANCE_WEIGHT).sqrt().recip();
        weights[..moments.len() * HIDDEN].fill_with(|| random.random_range(-bound..bound));
        let mean = moments.iter().map(|moment| moment[0] as f32).collect();
        Self { mean, gain: gain.collect(), classes: training.classes, outputs: training.outputs, weights }
    }

    /// The outputs for one box.
    pub fn predict(&self, inputs: &Inputs<'_>) -> Vec<f32> {
        let mut outputs = vec![0.0; self.outputs];
        dispatch!(Level::new(), simd => self.forward(simd, self.standardised(inputs), inputs.class, &mut outputs));
        outputs
    }

    /// Whether a stored network has the sizes that it says and that its user needs.
    pub fn is_whole(&self, classes: usize, outputs: usize) -> bool {
        (self.classes, self.outputs, self.gain.len()) == (classes, outputs, self.mean.len())
            && self.weights.len() == (self.mean.len() + classes + 1 + outputs) * HIDDEN
    }

    fn standardised(&self, inputs: &Inputs<'_>) -> impl Iterator<Item = f32> {
        let columns = inputs.numbers().zip(self.mean.iter().zip(&self.gain));
        columns.map(|(x, (mean, gain))| ((x - mean) * gain).clamp(-INPUT_LIMIT, INPUT_LIMIT))
    }

    #[inline(always)]
    fn forward<S: Simd>(
        &self,
        simd: S,
        inputs: impl Iterator<Item = f32>,
        class: usize,
        outputs: &mut [f32],
    ) -> [f32; HIDDEN] {
        let rows = self.weights.as_chunks::<HIDDEN>().0;
        let bias = self.mean.len() + self.classes;
        let mut hidden = rows[bias];
        // A class that the fit never saw adds nothing, as one with no boxes does.
        if class < self.classes {
            add_scaled(simd, &mut hidden, 1.0, &rows[self.mean.len() + class]);
        }
        for (x, row) in inputs.zip(rows) {
            add_scaled(simd, &mut hidden, x, row);
        }
        hidden.iter_mut().for_each(|unit| *unit = unit.max(0.0));
        hidden[HIDDEN - 1] = 1.0;
        for (output, row) in outputs.iter_mut().zip(&rows[bias + 1..]) {
            *output = dot(&hidden, row);
        }
        hidden
    }

    #[inline(always)]
    fn backward<S: Simd>(
        &self,
        simd: S,
        inputs: &[f32],
        class: usize,
        hidden: &[f32; HIDDEN],
        output_gradient: &[f32],
        gradient: &mut [f32],
    ) {
        let rows = self.weights.as_chunks::<HIDDEN>().0;
        let bias = self.mean.len() + self.classes;
        let gradient = gradient.as_chunks_mut::<HIDDEN>().0;
        let mut back = [0.0; HIDDEN];
        for (output, &derivative) in output_gradient.iter().enumerate() {
            add_scaled(simd, &mut gradient[bias + 1 + output], derivative, hidden);
            add_scaled(simd, &mut back, derivative, &rows[bias + 1 + output]);
        }
        back.iter_mut().zip(hidden).for_each(|(back, &unit)| *back = if unit > 0.0 { *back } else { 0.0 });
        back[HIDDEN - 1] = 0.0;
        for (&x, row) in inputs.iter().zip(gradient.iter_mut()) {
            add_scaled(simd, row, x, &back);
        }
        add_scaled(simd, &mut gradient[self.mean.len() + class], 1.0, &back);
        add_scaled(simd, &mut gradient[bias], 1.0, &back);
    }
}

/// The lanes are explicit because the wasm bundle is optimised for size, which leaves loops scalar.
#[inline(always)]
fn add_scaled<S: Simd>(simd: S, sum: &mut [f32; HIDDEN], factor: f32, row: &[f32; HIDDEN]) {
    let lanes = |slice: &[f32]| S::f32s::from_slice(simd, slice);
    for (sum, row) in sum.chunks_exact_mut(S::f32s::LEN).zip(row.chunks_exact(S::f32s::LEN)) {
        (lanes(sum) + lanes(row) * factor).store_slice(sum);
    }
}

/// Summed by halves, so that no addition waits for all those before it. The order is the same on every processor.
#[inline(always)]
fn dot(a: &[f32; HIDDEN], b: &[f32; HIDDEN]) -> f32 {
    let mut sums: [f32; HIDDEN] = std::array::from_fn(|unit| a[unit] * b[unit]);
    for half in (0..HIDDEN.ilog2()).rev().map(|power| 1 << power) {
        for unit in 0..half {
            sums[unit] += sums[unit + half];
        }
    }
    sums[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let rows = [0.0, 1.0].map(|x| Inputs { signals: vec![x, 3.0 * x], appearance: &[0.5], class: 1 });
        let mut net = Mlp::untrained(
            &rows,
            Training { outputs: 2, classes: 2, epochs: 0, decay: 0.0, class_gain: 1.0, seed: 0 },
            &mut random,
        );
        net.weights.fill_with(|| random.random_range(-1.0..1.0));
        let (inputs, output_gradient) = ([0.3, -0.8, 0.5], [1.0, -2.0]);
        let loss = |net: &Mlp| {
            let mut outputs = [0.0; 2];
            let hidden = dispatch!(Level::new(), simd => net.forward(simd, inputs.into_iter(), 1, &mut outputs));
            (outputs[0] * output_gradient[0] + outputs[1] * output_gradient[1], hidden)
        };
        let mut gradient = vec![0.0; net.weights.len()];
        dispatch!(Level::new(), simd => net.backward(simd, &inputs, 1, &loss(&net).1, &output_gradient, &mut gradient));
        for (index, expected) in gradient.into_iter().enumerate() {
            let mut moved = net.clone();
            moved.weights[index] += 2e-3;
            assert!(((loss(&moved).0 - loss(&net).0) / 2e-3 - expected).abs() < 0.01, "weight {index}");
        }
    }
}
