//! Fits one head on frozen features.

use leeway_engine::model::head::{Head, INPUTS, LAYERS, Variant};
use leeway_engine::model::parts::Features;
use leeway_engine::progress::Progress;
use leeway_shared::calibrate::labels::Object;
use leeway_shared::core::adam::Adam;
use leeway_shared::gate::decode::parts::{PER_CLASS, PLAIN_OUTPUTS};
use ndarray::{Array1, Array2, Axis};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::loss;

const BATCH: usize = 4;
/// Frozen features can't be cropped or recoloured, so these shares of them are blanked at random.
const DROPPED_FEATURES: f32 = 0.15;
const DROPPED_CELLS: f32 = 0.1;

/// One augmentation of a picture.
pub struct TrainingView {
    /// Its frozen features.
    pub features: Features,
    /// Its objects, in cells.
    pub objects: Vec<Object>,
}

/// Each epoch shows each picture once, in one of its views. `progress` counts epochs.
pub fn fit(pictures: &[&[TrainingView]], variant: Variant, epochs: usize, seed: u64, progress: &Progress) -> Head {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let (mean, gain) = standardisation(pictures);
    let mut head = initial(variant, &mut random);
    let mut gradient = Head::zeros(variant);
    let mut adam = Adam::new(head.parameters.len(), epochs * pictures.len().div_ceil(BATCH), 2e-3, 0.1);
    let mut order = pictures.to_vec();
    for _ in 0..epochs {
        order.shuffle(&mut random);
        for batch in order.chunks(BATCH) {
            for views in batch {
                let Some(view) = views.choose(&mut random) else { continue };
                let mut features = view.features.matrix(0..view.features.grid[0] * view.features.grid[1]);
                let kept = gain.mapv(|gain| {
                    if random.random::<f32>() < DROPPED_FEATURES { 0.0 } else { gain / (1.0 - DROPPED_FEATURES) }
                });
                for mut cell in features.rows_mut() {
                    let shown = f32::from(random.random::<f32>() >= DROPPED_CELLS);
                    ndarray::azip!((x in &mut cell, mean in &mean, gain in &kept) *x = (*x - mean) * gain * shown);
                }
                let columns = view.features.grid[0];
                let pass = head.forward(features.view(), columns, &mut random);
                let by_output = loss::gradient(&pass.outputs, columns, &view.objects);
                head.backward(features.view(), columns, &pass, &by_output, &mut gradient);
            }
            let norm = gradient.parameters.iter().map(|x| x * x).sum::<f32>().sqrt();
            gradient.parameters.iter_mut().for_each(|x| *x /= norm.max(1e-6));
            adam.update(&mut head.parameters, &mut gradient.parameters);
        }
        progress.advance();
    }
    // The standardisation moves into the first layer, so that the stored head reads raw features.
    let (mut weights, mut bias) = head.layer_mut(0);
    weights *= &gain.insert_axis(Axis(1));
    bias -= &mean.dot(&weights);
    head
}

/// Each feature's mean and the reciprocal of its deviation, over a sample of cells.
fn standardisation(pictures: &[&[TrainingView]]) -> (Array1<f32>, Array1<f32>) {
    let mut sample = Array2::zeros((0, INPUTS));
    for TrainingView { features, .. } in
        pictures.iter().step_by(pictures.len().div_ceil(200)).flat_map(|views| views.first())
    {
        let cells = features.matrix((0..features.grid[0] * features.grid[1]).step_by(17));
        sample.append(Axis(0), cells.view()).expect("rows of one length");
    }
    (
        sample.sum_axis(Axis(0)) / sample.nrows() as f32,
        sample.std_axis(Axis(0), 0.0).mapv(|deviation| deviation.max(1e-3).recip()),
    )
}

/// Small random weights, with scores that start near 0.02, small boxes and wide deviations.
fn initial(variant: Variant, random: &mut Xoshiro256PlusPlus) -> Head {
    let mut head = Head::zeros(variant);
    for layer in 0..LAYERS {
        let (mut weights, mut bias) = head.layer_mut(layer);
        let bound = (weights.nrows() as f32).sqrt().recip() * if layer == LAYERS - 1 { 0.2 } else { 1.5 };
        weights.mapv_inplace(|_| random.random_range(-bound..bound));
        if layer == LAYERS - 1 {
            bias.iter_mut().enumerate().for_each(|(slot, bias)| {
                *bias = match slot {
                    PLAIN_OUTPUTS.. => -1.0,
                    _ if slot % PER_CLASS == 0 => -4.0,
                    _ => 1.0,
                }
            });
        }
    }
    head
}
