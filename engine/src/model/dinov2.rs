//! DINOv2-small (Oquab et al., 2023), for any number of patches.

use anyhow::Result;
use leeway_vision::pixels::Planes;
use safetensors::SafeTensors;
use tract_onnx::prelude::Tensor;

use super::agreement::Probe;
use super::device::Backend;
use super::graph::{Graph, Weight};
use super::runtime::{GraphSource, Network, floats};
use super::weights::WeightSource;
use super::{seeded, weights};

/// A patch's side in pixels.
pub const PATCH: usize = 14;
/// Features a token and layer.
pub const WIDTH: usize = 384;
/// The layers, from 1, whose tokens are put out, each after the final norm. The last is the model's own output.
pub const TAPS: [usize; 3] = [6, 9, 12];

pub(super) const LAYERS: usize = 12;
const HEADS: usize = 6;
const EPSILON: f32 = 1e-6;
/// The learned positions cover this many patches a side.
pub(super) const TRAINED_SIDE: usize = 37;

/// The frozen network.
pub struct Dinov2 {
    pub(super) network: Box<dyn Network>,
    /// All that the tokens depend on, beside the pixels.
    pub(super) cache_key: String,
    positions: Vec<f32>,
}

impl Dinov2 {
    /// Fetches the weights if need be, and compiles the network.
    pub fn load(source: &WeightSource, backend: &Backend) -> Result<Self> {
        Self::of(&source.read(&weights::DINOV2)?, weights::DINOV2.sha256, backend)
    }

    /// With seeded random weights. It costs what DINOv2 costs, and sees nothing.
    pub fn seeded(seed: u64, backend: &Backend) -> Result<Self> {
        Self::of(&seeded::dinov2(seed)?, &format!("random {seed}"), backend)
    }

    fn of(bytes: &[u8], hash: &str, backend: &Backend) -> Result<Self> {
        let file = SafeTensors::deserialize(bytes)?;
        let mut graph = Graph::new(&file);
        let mut positions = graph.weight("embeddings.position_embeddings")?.values;
        let mut class = graph.weight("embeddings.cls_token")?.values;
        class.iter_mut().zip(positions.drain(..WIDTH)).for_each(|(class, position)| *class += position);

        let patches = graph.input("pixels", &["1", "patches", "588"]);
        let places = graph.input("positions", &["1", "patches", "384"]);
        let embedded = graph.linear(&patches, "embeddings.patch_embeddings.projection")?;
        let rows = [graph.constant(Weight { shape: vec![1, 1, WIDTH], values: class }), graph.add(&embedded, &places)];
        let mut x = graph.concat(&rows, 1);
        let mut taps = Vec::new();
        for layer in 0..LAYERS {
            let name = |part: &str| format!("encoder.layer.{layer}.{part}");
            let normed = graph.layer_norm(&x, &name("norm1"), EPSILON)?;
            let inputs =
                ["query", "key", "value"].map(|which| (&normed, name(&format!("attention.attention.{which}"))));
            let mixed = graph.attention(inputs, [HEADS, WIDTH / HEADS])?;
            let gain = graph.weight(&name("layer_scale1.lambda1"))?.values;
            let update = graph.scaled_linear(&mixed, &name("attention.output.dense"), &gain)?;
            x = graph.add(&x, &update);

            let normed = graph.layer_norm(&x, &name("norm2"), EPSILON)?;
            let wide = graph.linear(&normed, &name("mlp.fc1"))?;
            let wide = graph.op("Gelu", &[&wide], vec![]);
            let gain = graph.weight(&name("layer_scale2.lambda1"))?.values;
            let update = graph.scaled_linear(&wide, &name("mlp.fc2"), &gain)?;
            x = graph.add(&x, &update);
            if TAPS.contains(&(layer + 1)) {
                taps.push(graph.layer_norm(&x, "layernorm", EPSILON)?);
            }
        }
        let tokens = graph.concat(&taps, 2);
        let network = backend.runtime.compile(&graph.finish(&[tokens]), GraphSource::BuiltIn)?;
        Ok(Self { network, cache_key: backend.runtime.cache_key(&format!("{hash} {TAPS:?}")), positions })
    }

    /// The class token and then each patch, row by row: `[1 + patches, TAPS.len() * WIDTH]`.
    pub fn tokens(&self, input: &Planes) -> Result<Vec<f32>> {
        floats(&self.network.run(self.tensors(input)?)?)
    }

    /// Its outputs on test pictures.
    pub fn probe(&self) -> Result<Probe> {
        Probe::of_network(&*self.network, |picture| self.tensors(&Planes::normalised(picture, [224; 2])?))
    }

    /// The patches and their positions.
    pub(super) fn tensors(&self, input: &Planes) -> Result<Vec<Tensor>> {
        let (rows, columns) = (input.height / PATCH, input.width / PATCH);
        let mut patches: Vec<f32> = Vec::with_capacity(input.values.len());
        for (row, column) in (0..rows * columns).map(|patch| (patch / columns, patch % columns)) {
            for (channel, y) in (0..3 * PATCH).map(|line| (line / PATCH, row * PATCH + line % PATCH)) {
                patches.extend(&input.values[(channel * input.height + y) * input.width + column * PATCH..][..PATCH]);
            }
        }
        Ok(vec![
            Tensor::from_shape(&[1, rows * columns, 3 * PATCH * PATCH], &patches)?,
            Tensor::from_shape(&[1, rows * columns, WIDTH], &self.positions(rows, columns))?,
        ])
    }

    /// The learned positions, resampled to this grid.
    fn positions(&self, rows: usize, columns: usize) -> Vec<f32> {
        let mut resampled = vec![0.0; rows * columns * WIDTH];
        for (patch, features) in resampled.chunks_mut(WIDTH).enumerate() {
            for (y, down) in bicubic(patch / columns, rows) {
                for (x, across) in bicubic(patch % columns, columns) {
                    let source = &self.positions[(y * TRAINED_SIDE + x) * WIDTH..];
                    features.iter_mut().zip(source).for_each(|(sum, value)| *sum += down * across * value);
                }
            }
        }
        resampled
    }
}

/// The four sources and weights of one place among `count`, as PyTorch's bicubic interpolation takes them
/// (`a = -0.75`, corners not aligned), which is what the model was trained with.
fn bicubic(place: usize, count: usize) -> [(usize, f32); 4] {
    const A: f32 = -0.75;
    let centre = (place as f32 + 0.5) * TRAINED_SIDE as f32 / count as f32 - 0.5;
    [-1.0, 0.0, 1.0, 2.0].map(|offset| {
        let source = centre.floor() + offset;
        let x = (source - centre).abs();
        let weight =
            if x <= 1.0 { ((A + 2.0) * x - (A + 3.0)) * x * x + 1.0 } else { (((x - 5.0) * x + 8.0) * x - 4.0) * A };
        ((source.max(0.0) as usize).min(TRAINED_SIDE - 1), weight)
    })
}
