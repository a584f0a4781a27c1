//! The parts model's head: a 1x1 convolution over DINOv2's features, residual 3x3 convolutions, and a 1x1 output.
//! A feature map is a matrix with one row a cell, so each convolution is one matrix product.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use leeway_shared::core::version::NewerVersion;
use leeway_shared::gate::decode::parts::{CLASSES, PLAIN_OUTPUTS};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::detector::MAX_PASSES;
use super::dinov2::{TAPS, WIDTH};
use super::error::ModelError;
use super::graph::Weight;

/// Features a cell.
pub const INPUTS: usize = TAPS.len() * WIDTH;

const CHANNELS: usize = 64;
const DILATIONS: [usize; 5] = [1, 2, 4, 8, 1];
/// The first 1x1 convolution, the residual ones, and the output.
pub const LAYERS: usize = DILATIONS.len() + 2;

/// The share of channels that dropout blanks before each residual convolution.
const DROPOUT: f32 = 0.1;

/// The metadata entry that marks a stored head and gives its format. Version 2 adds the [`Variant`], as the width of the
/// last layer and a tensor `passes`. A plain head is stored as version 1.
const FORMAT_KEY: &str = "leeway_parts";
const FORMAT_VERSION: u32 = 2;

/// Which of the failure-recognition paper's ways to estimate uncertainty a head has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variant {
    /// It outputs its boxes' deviations, learned jointly with them.
    pub attenuation: bool,
    /// It is trained with dropout and run this many times with it; 0 for none.
    pub passes: usize,
}

impl Variant {
    fn shape(self, layer: usize) -> (usize, usize) {
        match layer {
            0 => (INPUTS + 1, CHANNELS),
            _ if layer == LAYERS - 1 => {
                (CHANNELS + 1, PLAIN_OUTPUTS + usize::from(self.attenuation) * 4 * CLASSES.len())
            }
            _ => (9 * CHANNELS + 1, CHANNELS),
        }
    }

    /// Where a layer lies among the parameters.
    fn span(self, layer: usize) -> std::ops::Range<usize> {
        let start =
            |layer: usize| (0..layer).map(|layer| self.shape(layer)).map(|(rows, columns)| rows * columns).sum();
        start(layer)..start(layer + 1)
    }
}

/// A head's parameters, or a gradient by them.
#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    /// What it was trained to do.
    pub variant: Variant,
    /// Each layer's `[inputs + 1, outputs]` matrix in turn. The last row of each is its bias.
    pub parameters: Vec<f32>,
}

/// What a forward pass leaves for the backward one.
pub struct Pass {
    /// Each layer's input after the first, as its matrix product sees it.
    inputs: Vec<Array2<f32>>,
    /// `[cells, outputs]`.
    pub outputs: Array2<f32>,
}

impl Head {
    /// All zeros.
    pub fn zeros(variant: Variant) -> Self {
        Self { variant, parameters: vec![0.0; variant.span(LAYERS - 1).end] }
    }

    /// One layer's weights and its bias row.
    pub fn layer(&self, layer: usize) -> (ArrayView2<'_, f32>, ArrayView2<'_, f32>) {
        let shape = self.variant.shape(layer);
        let matrix = ArrayView2::from_shape(shape, &self.parameters[self.variant.span(layer)]);
        matrix.expect("a whole layer").split_at(Axis(0), shape.0 - 1)
    }

    /// [`Self::layer`], to change.
    pub fn layer_mut(&mut self, layer: usize) -> (ArrayViewMut2<'_, f32>, ArrayViewMut2<'_, f32>) {
        let shape = self.variant.shape(layer);
        let matrix = ArrayViewMut2::from_shape(shape, &mut self.parameters[self.variant.span(layer)]);
        matrix.expect("a whole layer").split_at(Axis(0), shape.0 - 1)
    }

    /// Inverted dropout's scale for the channels that are kept.
    fn gain(&self) -> f32 {
        if self.variant.passes > 0 { (1.0 - DROPOUT).recip() } else { 1.0 }
    }

    /// `features` is `[cells, INPUTS]` of a grid that is `columns` wide. Only a head with dropout draws on `random`.
    pub fn forward(&self, features: ArrayView2<'_, f32>, columns: usize, random: &mut Xoshiro256PlusPlus) -> Pass {
        let affine = |layer: usize, input: ArrayView2<'_, f32>| input.dot(&self.layer(layer).0) + self.layer(layer).1;
        let mut state = affine(0, features);
        let mut inputs = Vec::new();
        for (block, dilation) in DILATIONS.into_iter().enumerate() {
            let mut neighbours = Array2::zeros((state.nrows(), 9 * CHANNELS));
            let wide = rows_mut(&mut neighbours);
            let narrow = rows(&state);
            let mask: [f32; CHANNELS] = std::array::from_fn(|_| {
                if self.variant.passes > 0 && random.random::<f32>() < DROPOUT { 0.0 } else { self.gain() }
            });
            for (slot, cell) in taps(state.nrows(), columns, dilation) {
                wide[slot] = std::array::from_fn(|channel| narrow[cell][channel].max(0.0) * mask[channel]);
            }
            state += &affine(block + 1, neighbours.view());
            inputs.push(neighbours);
        }
        state.mapv_inplace(|value| value.max(0.0));
        let outputs = affine(LAYERS - 1, state.view());
        inputs.push(state);
        Pass { inputs, outputs }
    }

    /// Adds to `gradient` that of a loss whose derivative by the pass's outputs is `by_output`.
    pub fn backward(
        &self,
        features: ArrayView2<'_, f32>,
        columns: usize,
        pass: &Pass,
        by_output: &Array2<f32>,
        gradient: &mut Self,
    ) {
        let mut accumulate = |layer: usize, input: ArrayView2<'_, f32>, by_output: &Array2<f32>| {
            let (mut weights, mut bias) = gradient.layer_mut(layer);
            general_mat_mul(1.0, &input.t(), by_output, 1.0, &mut weights);
            bias += &by_output.sum_axis(Axis(0));
        };
        let last = &pass.inputs[LAYERS - 2];
        accumulate(LAYERS - 1, last.view(), by_output);
        let mut by_state = by_output.dot(&self.layer(LAYERS - 1).0.t());
        by_state.zip_mut_with(last, |derivative, &input| *derivative = if input > 0.0 { *derivative } else { 0.0 });
        for (block, dilation) in DILATIONS.into_iter().enumerate().rev() {
            let neighbours = &pass.inputs[block];
            accumulate(block + 1, neighbours.view(), &by_state);
            let by_neighbour = by_state.dot(&(&self.layer(block + 1).0 * self.gain()).t());
            let narrow = rows_mut(&mut by_state);
            let wide = rows(&by_neighbour);
            let inputs = rows(neighbours);
            for (slot, cell) in taps(narrow.len(), columns, dilation) {
                for (sum, (&derivative, &input)) in narrow[cell].iter_mut().zip(wide[slot].iter().zip(&inputs[slot])) {
                    *sum += if input > 0.0 { derivative } else { 0.0 };
                }
            }
        }
        accumulate(0, features, &by_state);
    }

    /// A safetensors file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let passes = [self.variant.passes as f32];
        let layers = (0..LAYERS).map(|layer| {
            let (rows, columns) = self.variant.shape(layer);
            (format!("layer{layer}"), vec![rows, columns], &self.parameters[self.variant.span(layer)])
        });
        let is_plain = self.variant == Variant::default();
        let tensors = layers.chain((!is_plain).then(|| ("passes".into(), vec![1], &passes[..])));
        let tensors = tensors
            .map(|(name, shape, values)| Ok((name, TensorView::new(Dtype::F32, shape, bytemuck::cast_slice(values))?)));
        let metadata = HashMap::from([(FORMAT_KEY.to_owned(), if is_plain { 1 } else { FORMAT_VERSION }.to_string())]);
        Ok(safetensors::serialize(tensors.collect::<Result<Vec<_>>>()?, Some(metadata))?)
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        const FOREIGN: ModelError = ModelError::NotAPartsModel { cause: None };
        let (_, header) =
            SafeTensors::read_metadata(bytes).map_err(|why| ModelError::NotAPartsModel { cause: Some(why.into()) })?;
        let version = header.metadata().as_ref().and_then(|entries| entries.get(FORMAT_KEY)?.parse::<u32>().ok());
        let version = version.ok_or(FOREIGN)?;
        NewerVersion::check("model", version, FORMAT_VERSION)?;
        let file = SafeTensors::deserialize(bytes)?;
        let passes = if version == 1 { 0.0 } else { Weight::read(&file, "passes")?.values.iter().sum() };
        ensure!(passes <= f32::from(MAX_PASSES), FOREIGN);
        let attenuation = Weight::read(&file, &format!("layer{}", LAYERS - 1))?.shape.last() > Some(&PLAIN_OUTPUTS);
        let variant = Variant { attenuation, passes: passes as usize };
        let mut parameters = Vec::new();
        for layer in 0..LAYERS {
            let weight = Weight::read(&file, &format!("layer{layer}"))?;
            ensure!(
                weight.shape == <[usize; 2]>::from(variant.shape(layer)) && weight.values.iter().all(|x| x.is_finite()),
                FOREIGN
            );
            parameters.extend(weight.values);
        }
        Ok(Self { variant, parameters })
    }
}

/// For each cell's nine neighbours that lie on the grid: `9 * cell + which`, and the neighbour.
fn taps(cells: usize, columns: usize, dilation: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..9 * cells).filter_map(move |slot| {
        let (cell, which) = (slot / 9, slot % 9);
        let y = (cell / columns + which / 3 * dilation).checked_sub(dilation)?;
        let x = (cell % columns + which % 3 * dilation).checked_sub(dilation)?;
        (x < columns && y < cells / columns).then_some((slot, y * columns + x))
    })
}

fn rows(matrix: &Array2<f32>) -> &[[f32; CHANNELS]] {
    matrix.as_slice().expect("row-major").as_chunks().0
}

fn rows_mut(matrix: &mut Array2<f32>) -> &mut [[f32; CHANNELS]] {
    matrix.as_slice_mut().expect("row-major").as_chunks_mut().0
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    const VARIANTS: [Variant; 2] =
        [Variant { attenuation: false, passes: 0 }, Variant { attenuation: true, passes: 3 }];

    fn random_head(variant: Variant, random: &mut Xoshiro256PlusPlus) -> Head {
        let mut head = Head::zeros(variant);
        head.parameters.fill_with(|| random.random_range(-0.05..0.05));
        head
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        for variant in VARIANTS {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
            let head = random_head(variant, &mut random);
            let features = Array2::from_shape_simple_fn((3 * 10, INPUTS), || random.random_range(-1.0..1.0));
            let by_output =
                Array2::from_shape_simple_fn((3 * 10, variant.shape(LAYERS - 1).1), || random.random_range(-1.0..1.0));
            let forward = |head: &Head| head.forward(features.view(), 10, &mut random.clone());
            let mut gradient = Head::zeros(variant);
            head.backward(features.view(), 10, &forward(&head), &by_output, &mut gradient);
            for layer in 0..LAYERS {
                let own = variant.span(layer);
                let norm = gradient.parameters[own.clone()].iter().map(|x| x * x).sum::<f32>().sqrt();
                let loss = |step: f32| {
                    let mut moved = head.clone();
                    own.clone().for_each(|index| moved.parameters[index] += step * gradient.parameters[index] / norm);
                    (forward(&moved).outputs * &by_output).sum()
                };
                let measured = (loss(1e-3) - loss(-1e-3)) / 2e-3;
                assert!((measured / norm - 1.0).abs() < 0.02, "layer {layer}: {measured} against {norm}");
            }
        }
    }

    #[test]
    fn a_stored_head_comes_back_and_a_newer_one_is_refused() {
        for (variant, version) in VARIANTS.into_iter().zip([b"\"1\"", b"\"2\""]) {
            let head = random_head(variant, &mut Xoshiro256PlusPlus::seed_from_u64(2));
            let mut bytes = head.to_bytes().unwrap();
            assert!(Head::from_bytes(&bytes).unwrap() == head);
            assert!(Head::from_bytes(&bytes[..bytes.len() - 4]).is_err());
            let at = bytes.windows(3).position(|text| text == version).unwrap();
            bytes[at + 1] = b'3';
            assert!(Head::from_bytes(&bytes).unwrap_err().to_string().contains("version 3"));
        }
    }
}
