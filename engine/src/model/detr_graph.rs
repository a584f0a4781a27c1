//! DETR-R50 (Carion et al., 2020) as an ONNX graph with symbolic sizes.

use std::f32::consts::TAU;

use anyhow::Result;
use leeway_shared::gate::decode::detr::{LAYERS, QUERIES, WIDTH};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use safetensors::SafeTensors;
use tract_onnx::pb::ModelProto;

use super::graph::{Graph, Value, Weight, ints};
use super::runtime::BATCH;

const EPSILON: f32 = 1e-5;
const HEADS: usize = 8;
/// The share of each block's update that DETR's training dropped.
const DROPOUT: f32 = 0.1;

/// Pixels along a side of the backbone's cells.
pub const STRIDE: usize = 32;
/// How the names of the backbone's weights begin.
pub(super) const BACKBONE: &str = "model.backbone.conv_encoder.model";
/// Each stage of the backbone, and how many blocks it has.
pub(super) const BLOCKS: [(usize, usize); 4] = [(1, 3), (2, 4), (3, 6), (4, 3)];

/// From pixels and their cells' [`positions`] to every decoder layer's logits and boxes, and the last layer's features.
/// With dropout `passes`, also to each pass's last logits and boxes.
pub fn graph(weights: &SafeTensors<'_>, passes: usize) -> Result<ModelProto> {
    let mut graph = Graph::new(weights);
    let pixels = graph.input("pixels", &[BATCH, "3", "height", "width"]);
    let places = graph.input("positions", &[BATCH, "floor((height+31)/32)", "floor((width+31)/32)", "256"]);
    let places = graph.reshape(&places, &[0, -1, WIDTH as i64]);
    let features = backbone(&mut graph, &pixels)?;
    let features = graph.reshape(&features, &[0, 0, -1]);
    let features = graph.transpose(&features, &[0, 2, 1]);
    let outputs = transformer(&mut graph, features, &places, passes)?;
    Ok(graph.finish(&outputs))
}

fn backbone(graph: &mut Graph<'_>, pixels: &Value) -> Result<Value> {
    let stem = conv_norm(graph, pixels, "conv1", "bn1", 2)?;
    let stem = graph.relu(&stem);
    let pooling = vec![ints("kernel_shape", &[3, 3]), ints("strides", &[2, 2]), ints("pads", &[1; 4])];
    let mut x = graph.op("MaxPool", &[&stem], pooling);
    for (stage, blocks) in BLOCKS {
        for block in 0..blocks {
            let stride = if block == 0 && stage > 1 { 2 } else { 1 };
            let name = |layer: &str| format!("layer{stage}.{block}.{layer}");
            let mut y = x.clone();
            for (n, stride) in [(1, 1), (2, stride), (3, 1)] {
                y = conv_norm(graph, &y, &name(&format!("conv{n}")), &name(&format!("bn{n}")), stride)?;
                if n < 3 {
                    y = graph.relu(&y);
                }
            }
            if block == 0 {
                x = conv_norm(graph, &x, &name("downsample.0"), &name("downsample.1"), stride)?;
            }
            let sum = graph.add(&y, &x);
            x = graph.relu(&sum);
        }
    }
    let (kernel, bias) = (graph.weight("model.input_projection.weight")?, graph.weight("model.input_projection.bias")?);
    Ok(conv(graph, &x, kernel, bias, 1))
}

fn conv(graph: &mut Graph<'_>, x: &Value, kernel: Weight, bias: Weight, stride: i64) -> Value {
    let side = kernel.shape[2] as i64;
    let attributes =
        vec![ints("kernel_shape", &[side; 2]), ints("strides", &[stride; 2]), ints("pads", &[side / 2; 4])];
    let (kernel, bias) = (graph.constant(kernel), graph.constant(bias));
    graph.op("Conv", &[x, &kernel, &bias], attributes)
}

/// A convolution with its frozen batch norm folded in.
fn conv_norm(graph: &mut Graph<'_>, x: &Value, kernel: &str, norm: &str, stride: i64) -> Result<Value> {
    let read = |layer: &str, part: &str| graph.weight(&format!("{BACKBONE}.{layer}.{part}"));
    let (gain, mean, variance) = (read(norm, "weight")?, read(norm, "running_mean")?, read(norm, "running_var")?);
    let factors: Vec<f32> = gain.values.iter().zip(&variance.values).map(|(g, v)| g / (v + EPSILON).sqrt()).collect();
    let mut bias = read(norm, "bias")?;
    bias.values.iter_mut().zip(mean.scaled(&factors).values).for_each(|(bias, shift)| *bias -= shift);
    let kernel = read(kernel, "weight")?.scaled(&factors);
    Ok(conv(graph, x, kernel, bias, stride))
}

fn transformer(graph: &mut Graph<'_>, mut memory: Value, places: &Value, passes: usize) -> Result<Vec<Value>> {
    let mut blocks = Blocks { graph, passes: 1, dropout: None };
    for layer in 0..LAYERS {
        let layer = format!("model.encoder.layers.{layer}");
        let placed = blocks.graph.add(&memory, places);
        memory = blocks.attend(&memory, [&placed, &placed, &memory], 1, &format!("{layer}.self_attn"))?;
        memory = blocks.feed_forward(&memory, &layer)?;
    }
    let keys = blocks.graph.add(&memory, places);
    let mut states = blocks.decoder(&keys, &memory)?;
    let all = blocks.graph.concat(&states, 1);
    let mut outputs = Vec::from(blocks.heads(&all)?);
    outputs.push(states.swap_remove(LAYERS - 1));
    if passes > 0 {
        let mut blocks = Blocks { passes, dropout: Some(Xoshiro256PlusPlus::seed_from_u64(0)), ..blocks };
        let last = blocks.decoder(&keys, &memory)?.swap_remove(LAYERS - 1);
        outputs.extend(blocks.heads(&last)?);
    }
    Ok(outputs)
}

/// Writes the transformer's blocks.
struct Blocks<'g, 'w> {
    graph: &'g mut Graph<'w>,
    /// How many copies of the queries the decoder runs at once.
    passes: usize,
    /// Draws the masks. They are constants of the graph, so that a picture always gets the same answer.
    dropout: Option<Xoshiro256PlusPlus>,
}

impl Blocks<'_, '_> {
    /// Each layer's output after the final norm.
    fn decoder(&mut self, keys: &Value, memory: &Value) -> Result<Vec<Value>> {
        let values = self.graph.weight("model.query_position_embeddings.weight")?.values.repeat(self.passes);
        let (queries, mut x) = (self.rows(values), self.rows(vec![0.0; self.passes * QUERIES * WIDTH]));
        let mut states = Vec::new();
        for layer in 0..LAYERS {
            let layer = format!("model.decoder.layers.{layer}");
            let placed = self.graph.add(&x, &queries);
            x = self.attend(&x, [&placed, &placed, &x], self.passes, &format!("{layer}.self_attn"))?;
            let placed = self.graph.add(&x, &queries);
            x = self.attend(&x, [&placed, keys, memory], 1, &format!("{layer}.encoder_attn"))?;
            x = self.feed_forward(&x, &layer)?;
            states.push(self.graph.layer_norm(&x, "model.decoder.layernorm", EPSILON)?);
        }
        Ok(states)
    }

    /// Logits and boxes.
    fn heads(&mut self, states: &Value) -> Result<[Value; 2]> {
        let logits = self.graph.linear(states, "class_labels_classifier")?;
        let mut boxes = states.clone();
        for (layer, activation) in ["Relu", "Relu", "Sigmoid"].into_iter().enumerate() {
            let linear = self.graph.linear(&boxes, &format!("bbox_predictor.layers.{layer}"))?;
            boxes = self.graph.op(activation, &[&linear], vec![]);
        }
        Ok([logits, boxes])
    }

    fn attend(&mut self, x: &Value, [query, key, value]: [&Value; 3], sets: usize, block: &str) -> Result<Value> {
        // Each pass's queries see only each other, as another picture's would.
        let [query, key, value] = [query, key, value].map(|x| self.regrouped(x, sets, QUERIES));
        let inputs = [(&query, "q"), (&key, "k"), (&value, "v")].map(|(x, which)| (x, format!("{block}.{which}_proj")));
        let mixed = self.graph.attention(inputs, [HEADS, WIDTH / HEADS])?;
        let mixed = self.regrouped(&mixed, sets, sets * QUERIES);
        let update = self.graph.linear(&mixed, &format!("{block}.out_proj"))?;
        self.residual(x, update, &format!("{block}_layer_norm"))
    }

    fn regrouped(&mut self, x: &Value, sets: usize, rows: usize) -> Value {
        if sets == 1 { x.clone() } else { self.graph.reshape(x, &[-1, rows as i64, WIDTH as i64]) }
    }

    fn feed_forward(&mut self, x: &Value, layer: &str) -> Result<Value> {
        let wide = self.graph.linear(x, &format!("{layer}.fc1"))?;
        let wide = self.graph.relu(&wide);
        let update = self.graph.linear(&wide, &format!("{layer}.fc2"))?;
        self.residual(x, update, &format!("{layer}.final_layer_norm"))
    }

    fn residual(&mut self, x: &Value, mut update: Value, norm: &str) -> Result<Value> {
        if let Some(random) = &mut self.dropout {
            let kept = |_| f32::from(random.random::<f32>() >= DROPOUT) / (1.0 - DROPOUT);
            let mask = (0..self.passes * QUERIES * WIDTH).map(kept).collect();
            let mask = self.rows(mask);
            update = self.graph.op("Mul", &[&update, &mask], vec![]);
        }
        let sum = self.graph.add(x, &update);
        self.graph.layer_norm(&sum, norm, EPSILON)
    }

    fn rows(&mut self, values: Vec<f32>) -> Value {
        self.graph.constant(Weight { shape: vec![1, values.len() / WIDTH, WIDTH], values })
    }
}

/// The sine encoding of each cell's place, `[rows, columns, 256]`: 128 numbers for y, then 128 for x.
pub fn positions(rows: usize, columns: usize) -> Vec<f32> {
    let encode = |count: usize| -> Vec<Vec<f32>> {
        let wave = |place: usize, feature: usize| {
            let angle = (place + 1) as f32 / (count as f32 + 1e-6) * TAU / 1e4_f32.powf((feature / 2) as f32 / 64.0);
            if feature.is_multiple_of(2) { angle.sin() } else { angle.cos() }
        };
        (0..count).map(|place| (0..WIDTH / 2).map(|feature| wave(place, feature)).collect()).collect()
    };
    let (down, across) = (encode(rows), encode(columns));
    down.iter().flat_map(|y| across.iter().flat_map(move |x| y.iter().chain(x))).copied().collect()
}
