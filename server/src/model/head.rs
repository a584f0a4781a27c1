//! The parts model's head: a 1x1 convolution over DINOv2's features, residual 3x3 convolutions, and a 1x1 output.
//! A feature map is a matrix with one row a cell, so each convolution is one matrix product.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use leeway_shared::decode::parts::{CLASSES, PER_CLASS};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::dinov2::{TAPS, WIDTH};
use super::graph::Weight;

/// Features a cell.
pub const INPUTS: usize = TAPS.len() * WIDTH;
/// Outputs a cell.
pub const OUTPUTS: usize = CLASSES.len() * PER_CLASS;
const CHANNELS: usize = 64;
const DILATIONS: [usize; 5] = [1, 2, 4, 8, 1];
/// The first 1x1 convolution, the residual ones, and the output.
pub const LAYERS: usize = DILATIONS.len() + 2;

/// The metadata entry that marks a stored head and gives its format.
const FORMAT_KEY: &str = "leeway_parts";
const FORMAT_VERSION: u32 = 1;

/// A head's parameters, or a gradient by them.
#[derive(Clone, Debug, PartialEq)]
pub struct Head {
    /// Each layer's `[inputs + 1, outputs]` matrix in turn. The last row of each is its bias.
    pub parameters: Vec<f32>,
}

/// What a forward pass leaves for the backward one.
pub struct Pass {
    /// Each layer's input after the first, as its matrix product sees it.
    inputs: Vec<Array2<f32>>,
    /// `[cells, OUTPUTS]`.
    pub outputs: Array2<f32>,
}

fn shape(layer: usize) -> (usize, usize) {
    match layer {
        0 => (INPUTS + 1, CHANNELS),
        _ if layer == LAYERS - 1 => (CHANNELS + 1, OUTPUTS),
        _ => (9 * CHANNELS + 1, CHANNELS),
    }
}

fn start(layer: usize) -> usize {
    (0..layer).map(shape).map(|(rows, columns)| rows * columns).sum()
}

impl Head {
    /// All zeros.
    pub fn zeros() -> Self {
        Self { parameters: vec![0.0; start(LAYERS)] }
    }

    /// One layer's weights and its bias row.
    pub fn layer(&self, layer: usize) -> (ArrayView2<'_, f32>, ArrayView2<'_, f32>) {
        let matrix = ArrayView2::from_shape(shape(layer), &self.parameters[start(layer)..start(layer + 1)]);
        matrix.expect("a whole layer").split_at(Axis(0), shape(layer).0 - 1)
    }

    /// [`Self::layer`], to change.
    pub fn layer_mut(&mut self, layer: usize) -> (ArrayViewMut2<'_, f32>, ArrayViewMut2<'_, f32>) {
        let matrix = ArrayViewMut2::from_shape(shape(layer), &mut self.parameters[start(layer)..start(layer + 1)]);
        matrix.expect("a whole layer").split_at(Axis(0), shape(layer).0 - 1)
    }

    /// `features` is `[cells, INPUTS]` of a grid that is `columns` wide.
    pub fn forward(&self, features: ArrayView2<'_, f32>, columns: usize) -> Pass {
        let affine = |layer: usize, input: ArrayView2<'_, f32>| input.dot(&self.layer(layer).0) + self.layer(layer).1;
        let mut state = affine(0, features);
        let mut inputs = Vec::new();
        for (block, dilation) in DILATIONS.into_iter().enumerate() {
            let mut neighbours = Array2::zeros((state.nrows(), 9 * CHANNELS));
            let (wide, narrow) = (rows_mut(&mut neighbours), rows(&state));
            for (slot, cell) in taps(state.nrows(), columns, dilation) {
                wide[slot] = narrow[cell].map(|value| value.max(0.0));
            }
            state += &affine(block + 1, neighbours.view());
            inputs.push(neighbours);
        }
        state.mapv_inplace(|value| value.max(0.0));
        let outputs = affine(LAYERS - 1, state.view());
        inputs.push(state);
        Pass { inputs, outputs }
    }

    /// Adds to `gradient` that of a loss whose derivative by the pass's outputs is `slopes`.
    pub fn backward(
        &self,
        features: ArrayView2<'_, f32>,
        columns: usize,
        pass: &Pass,
        slopes: &Array2<f32>,
        gradient: &mut Self,
    ) {
        let mut accumulate = |layer: usize, input: ArrayView2<'_, f32>, slopes: &Array2<f32>| {
            let (mut weights, mut bias) = gradient.layer_mut(layer);
            general_mat_mul(1.0, &input.t(), slopes, 1.0, &mut weights);
            bias += &slopes.sum_axis(Axis(0));
        };
        let last = &pass.inputs[LAYERS - 2];
        accumulate(LAYERS - 1, last.view(), slopes);
        let mut by_state = slopes.dot(&self.layer(LAYERS - 1).0.t());
        by_state.zip_mut_with(last, |slope, &input| *slope = if input > 0.0 { *slope } else { 0.0 });
        for (block, dilation) in DILATIONS.into_iter().enumerate().rev() {
            let neighbours = &pass.inputs[block];
            accumulate(block + 1, neighbours.view(), &by_state);
            let by_neighbour = by_state.dot(&self.layer(block + 1).0.t());
            let (narrow, wide, inputs) = (rows_mut(&mut by_state), rows(&by_neighbour), rows(neighbours));
            for (slot, cell) in taps(narrow.len(), columns, dilation) {
                for (sum, (&slope, &input)) in narrow[cell].iter_mut().zip(wide[slot].iter().zip(&inputs[slot])) {
                    *sum += if input > 0.0 { slope } else { 0.0 };
                }
            }
        }
        accumulate(0, features, &by_state);
    }

    /// A safetensors file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let tensors = (0..LAYERS).map(|layer| {
            let bytes = bytemuck::cast_slice(&self.parameters[start(layer)..start(layer + 1)]);
            Ok((format!("layer{layer}"), TensorView::new(Dtype::F32, vec![shape(layer).0, shape(layer).1], bytes)?))
        });
        let metadata = HashMap::from([(FORMAT_KEY.to_owned(), FORMAT_VERSION.to_string())]);
        Ok(safetensors::serialize(tensors.collect::<Result<Vec<_>>>()?, Some(metadata))?)
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        const FOREIGN: &str = "this is not a whole model from `leeway train`";
        let (_, header) = SafeTensors::read_metadata(bytes).context(FOREIGN)?;
        let version = header.metadata().as_ref().and_then(|entries| entries.get(FORMAT_KEY)?.parse::<u32>().ok());
        let version = version.context(FOREIGN)?;
        ensure!(
            version <= FORMAT_VERSION,
            "this is a version {version} model, and this release reads up to version {FORMAT_VERSION}; update Leeway"
        );
        let file = SafeTensors::deserialize(bytes)?;
        let mut parameters = Vec::new();
        for layer in 0..LAYERS {
            let weight = Weight::read(&file, &format!("layer{layer}"))?;
            ensure!(
                weight.shape == [shape(layer).0, shape(layer).1] && weight.values.iter().all(|x| x.is_finite()),
                FOREIGN
            );
            parameters.extend(weight.values);
        }
        Ok(Self { parameters })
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
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn random_head(random: &mut Xoshiro256PlusPlus) -> Head {
        let mut head = Head::zeros();
        head.parameters.fill_with(|| random.random_range(-0.05..0.05));
        head
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let head = random_head(&mut random);
        let features = Array2::from_shape_simple_fn((3 * 10, INPUTS), || random.random_range(-1.0..1.0));
        let slopes = Array2::from_shape_simple_fn((3 * 10, OUTPUTS), || random.random_range(-1.0..1.0));
        let mut gradient = Head::zeros();
        head.backward(features.view(), 10, &head.forward(features.view(), 10), &slopes, &mut gradient);
        for layer in 0..LAYERS {
            let own = start(layer)..start(layer + 1);
            let norm = gradient.parameters[own.clone()].iter().map(|x| x * x).sum::<f32>().sqrt();
            let loss = |step: f32| {
                let mut moved = head.clone();
                own.clone().for_each(|index| moved.parameters[index] += step * gradient.parameters[index] / norm);
                (moved.forward(features.view(), 10).outputs * &slopes).sum()
            };
            let measured = (loss(1e-3) - loss(-1e-3)) / 2e-3;
            assert!((measured / norm - 1.0).abs() < 0.02, "layer {layer}: {measured} against {norm}");
        }
    }

    #[test]
    fn a_stored_head_comes_back_and_a_newer_one_is_refused() {
        let head = random_head(&mut Xoshiro256PlusPlus::seed_from_u64(2));
        let mut bytes = head.to_bytes().unwrap();
        assert!(Head::from_bytes(&bytes).unwrap() == head);
        assert!(Head::from_bytes(&bytes[..bytes.len() - 4]).is_err());
        let at = bytes.windows(3).position(|text| text == b"\"1\"").unwrap();
        bytes[at + 1] = b'2';
        assert!(Head::from_bytes(&bytes).unwrap_err().to_string().contains("version 2"));
    }
}
