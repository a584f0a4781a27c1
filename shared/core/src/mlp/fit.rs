//! Fits an [`Mlp`] by minibatch AdamW.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::units::{HIDDEN, Row, Units};
use super::{Inputs, Layers, Mlp, ZEROS};
use crate::adam::{Adam, SparseRows};

const BATCH: usize = 64;
const PEAK_RATE: f32 = 3e-3;
/// The appearance features are many and each says little: together they weigh as much as this many signals.
const APPEARANCE_WEIGHT: f32 = 4.0;

/// How to fit one.
#[derive(Clone, Copy, Debug)]
pub struct Training {
    /// How many outputs the network has.
    pub outputs: usize,
    /// How many classes it has an embedding for.
    pub classes: usize,
    /// Passes over the rows.
    pub epochs: usize,
    /// The passes end sooner if they come to this many rows in all.
    pub max_rows: usize,
    /// AdamW's weight decay.
    pub decay: f32,
    /// The learning rate of the class embeddings, relative to the other weights'.
    pub class_gain: f32,
    /// Of the initial weights and the order of the rows.
    pub seed: u64,
}

impl Mlp {
    /// Minimises a loss. `loss_gradient(target, outputs)` replaces a row's outputs with the loss's gradient with respect
    /// to them.
    pub fn fit<T: Copy>(
        rows: &[Inputs<'_>],
        targets: &[T],
        training: Training,
        loss_gradient: impl Fn(T, &mut [f32]),
    ) -> Self {
        let mut batch_targets = Vec::new();
        Self::fit_by_batches(rows, training, &mut |places, outputs| {
            // Gathering the targets first lets their cache misses overlap.
            batch_targets.extend(places.iter().map(|&place| targets[place]));
            let outputs = outputs.chunks_exact_mut(training.outputs);
            batch_targets.drain(..).zip(outputs).for_each(|(target, outputs)| loss_gradient(target, outputs));
        })
    }

    /// `loss_gradient` gets a batch's places among the rows, and all their outputs.
    fn fit_by_batches(rows: &[Inputs<'_>], training: Training, loss_gradient: &mut LossGradient<'_>) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(training.seed);
        let mut net = Self::untrained(rows, training.outputs, &mut random);
        let width = net.mean.len();
        let mut standard = Vec::with_capacity(rows.len() * width);
        rows.iter().for_each(|row| net.standardise(row, &mut standard));
        let classes: Vec<usize> = rows.iter().map(|row| row.class).collect();
        let mut order: Vec<usize> = (0..rows.len()).collect();

        let mut steps_left = (training.epochs * rows.len().div_ceil(BATCH)).min(training.max_rows.div_ceil(BATCH));
        let mut adam = Adam::new(net.weights.len(), steps_left, PEAK_RATE, training.decay);
        let mut embeddings = SparseRows::new(training.classes, training.class_gain);
        let mut gradient = vec![0.0; net.weights.len()];
        let mut batch = Batch::new(training.outputs);
        while steps_left > 0 {
            order.shuffle(&mut random);
            for places in order.chunks(BATCH).take(steps_left) {
                steps_left -= 1;
                places.iter().for_each(|&place| prefetch(&standard[place * width..][..width]));
                dispatch!(Level::new(), simd => {
                    batch.inputs.clear();
                    for (&place, embedding) in places.iter().zip(&mut batch.embeddings) {
                        batch.inputs.extend_from_slice(&standard[place * width..][..width]);
                        *embedding = *embeddings.read(classes[place], &adam);
                    }
                    batch.forward(simd, net.layers(), places.len());
                    loss_gradient(places, &mut batch.outputs);
                    batch.backward(simd, net.layers(), gradient.as_chunks_mut().0);
                    for (&place, back) in places.iter().zip(batch.backs.chunks(1)) {
                        let sum = embeddings.gradient(classes[place]);
                        Units::load(simd, sum).plus(simd, [1.0], back).store(sum);
                    }
                    adam.update(&mut net.weights, &mut gradient);
                    embeddings.update(&adam);
                });
            }
        }
        let (of_inputs, rest) = net.weights.split_at(width * HIDDEN);
        let mut weights = [of_inputs, embeddings.finish(&adam).as_flattened(), rest].concat();
        // Five decimals are far inside the fit's own noise, and halve the stored profile.
        weights.iter_mut().for_each(|weight| *weight = (*weight * 1e5).round() / 1e5);
        Self { classes: training.classes, weights, ..net }
    }

    /// With no class's embedding yet.
    fn untrained(rows: &[Inputs<'_>], outputs: usize, random: &mut Xoshiro256PlusPlus) -> Self {
        let (signals, appearance) = rows.first().map_or((0, 0), |row| (row.signals.len(), row.appearance.len()));
        let mut sums = vec![[0.0_f64; 2]; signals + appearance];
        let (of_signals, of_appearance) = sums.split_at_mut(signals);
        for row in rows {
            for (sums, numbers) in [(&mut *of_signals, &row.signals[..]), (&mut *of_appearance, row.appearance)] {
                for (sum, x) in sums.iter_mut().zip(numbers.iter().copied().map(f64::from)) {
                    *sum = [sum[0] + x, sum[1] + x * x];
                }
            }
        }
        let moments = || sums.iter().map(|sums| sums.map(|sum| sum / rows.len() as f64));
        let gain = moments().enumerate().map(|(column, [mean, square])| {
            let weight = if column < signals { 1.0 } else { (APPEARANCE_WEIGHT / appearance as f32).sqrt() };
            let deviation = (square - mean * mean).max(0.0).sqrt() as f32;
            if deviation > 1e-4 { weight / deviation } else { 0.0 }
        });
        let mut weights = vec![0.0; (sums.len() + 1 + outputs) * HIDDEN];
        let bound = (signals as f32 + APPEARANCE_WEIGHT).sqrt().recip();
        weights[..sums.len() * HIDDEN].fill_with(|| random.random_range(-bound..bound));
        let mean = moments().map(|[mean, _]| mean as f32).collect();
        Self { mean, gain: gain.collect(), classes: 0, outputs, weights }
    }
}

/// Reads one number of each cache line. A batch's misses then overlap, which they don't while its rows are copied.
fn prefetch(numbers: &[f32]) {
    const PER_LINE: usize = 16;
    let read = numbers.iter().step_by(PER_LINE).chain(numbers.last());
    std::hint::black_box(read.fold(0, |bits, number| bits | number.to_bits()));
}

type LossGradient<'a> = dyn FnMut(&[usize], &mut [f32]) + 'a;

/// Some rows on their way through the network and back. All take each step together, so that every weight's gradient is
/// summed in a register.
struct Batch {
    /// Standardised, row after row.
    inputs: Vec<f32>,
    embeddings: Vec<Row>,
    hidden: Vec<Row>,
    /// Row after row. The loss replaces them with its gradient.
    outputs: Vec<f32>,
    /// The gradient with respect to each row's hidden units, before they are rectified.
    backs: Vec<Row>,
}

impl Batch {
    fn new(outputs: usize) -> Self {
        let rows = || vec![ZEROS; BATCH];
        Self {
            inputs: Vec::new(),
            embeddings: rows(),
            hidden: rows(),
            outputs: vec![0.0; BATCH * outputs],
            backs: rows(),
        }
    }

    #[inline(always)]
    fn forward<S: Simd>(&mut self, simd: S, layers: Layers<'_>, rows: usize) {
        let width = layers.inputs.len();
        self.hidden.resize(rows, ZEROS);
        self.backs.resize(rows, ZEROS);
        for (row, (hidden, embedding)) in self.hidden.iter_mut().zip(&self.embeddings).enumerate() {
            layers.hidden(simd, &self.inputs[row * width..][..width], embedding, hidden);
        }
        for (hidden, outputs) in self.hidden.iter().zip(self.outputs.chunks_exact_mut(layers.outputs.len())) {
            layers.outputs(simd, hidden, outputs);
        }
    }

    /// Writes the gradient of the layers' weights, in their order.
    #[inline(always)]
    fn backward<S: Simd>(&mut self, simd: S, layers: Layers<'_>, gradient: &mut [Row]) {
        let zero = Units::load(simd, &ZEROS);
        let [width, count] = [layers.inputs.len(), layers.outputs.len()];
        for ((back, hidden), outputs) in self.backs.iter_mut().zip(&self.hidden).zip(self.outputs.chunks_exact(count)) {
            let sum = zero.plus(simd, outputs.iter().copied(), layers.outputs);
            sum.where_positive(simd, Units::load(simd, hidden)).store(back);
            back[HIDDEN - 1] = 0.0;
        }
        for (place, gradient) in gradient.iter_mut().enumerate() {
            let (factors, stride, rows) = match place.checked_sub(width) {
                None => (&self.inputs[place..], width, &self.backs),
                Some(0) => (&[1.0][..], 0, &self.backs),
                Some(past_bias) => (&self.outputs[past_bias - 1..], count, &self.hidden),
            };
            zero.plus(simd, (0..rows.len()).map(|row| factors[row * stride]), rows).store(gradient);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let rows = [0.3, -0.8].map(|x| Inputs { signals: vec![x, x * x], appearance: &[0.5], class: 0 });
        let mut net = Mlp::untrained(&rows, 2, &mut random);
        net.weights.fill_with(|| random.random_range(-1.0..1.0));
        let output_gradient = [1.0, -2.0, 0.5, 0.7];
        let mut batch = Batch::new(2);
        rows.iter().for_each(|row| net.standardise(row, &mut batch.inputs));
        let mut gradient = vec![0.0; net.weights.len()];
        dispatch!(Level::new(), simd => {
            batch.forward(simd, net.layers(), rows.len());
            batch.outputs[..4].copy_from_slice(&output_gradient);
            batch.backward(simd, net.layers(), gradient.as_chunks_mut().0);
        });
        let loss = |net: &Mlp| net.predict(&rows).iter().zip(output_gradient).map(|(a, b)| a * b).sum::<f32>();
        for (index, expected) in gradient.into_iter().enumerate() {
            let mut moved = net.clone();
            moved.weights[index] += 2e-3;
            assert!(((loss(&moved) - loss(&net)) / 2e-3 - expected).abs() < 0.01, "weight {index}");
        }
    }

    #[test]
    fn each_class_learns_its_own_mean_and_an_unseen_one_adds_nothing() {
        let row = |place: usize| Inputs { signals: vec![(place % 7) as f32], appearance: &[], class: place % 3 };
        let rows: Vec<Inputs<'_>> = (0..3000).map(row).collect();
        let targets: Vec<f32> = rows.iter().map(|row| row.class as f32 - 1.0).collect();
        let training =
            Training { outputs: 1, classes: 4, epochs: 20, max_rows: usize::MAX, decay: 0.1, class_gain: 1.0, seed: 0 };
        let net = Mlp::fit(&rows, &targets, training, |target, outputs| outputs[0] -= target);
        let found = net.predict(&[0, 1, 2, 3, 9].map(|class| Inputs { class, ..row(0) }));
        assert!(found.iter().zip(&targets[..3]).all(|(found, target)| (found - target).abs() < 0.05), "{found:?}");
        assert_eq!(found[3], found[4]);
    }
}
