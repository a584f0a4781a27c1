//! DETR-R50 (Carion et al., 2020) as two ONNX graphs with symbolic sizes: the backbone and the transformer.

use std::f32::consts::TAU;

use anyhow::Result;
use leeway_shared::decode::detr::{LAYERS, QUERIES, WIDTH};
use safetensors::SafeTensors;
use tract_onnx::pb::ModelProto;

use super::graph::{Graph, Value, Weight, ints};

const EPSILON: f32 = 1e-5;
const HEADS: usize = 8;

/// From pixels `[1, 3, H, W]` to features `[1, 256, H / 32, W / 32]`, rounded up.
pub fn backbone(weights: &SafeTensors<'_>) -> Result<ModelProto> {
    let mut graph = Graph::new(weights);
    let pixels = graph.input("pixels", &["1", "3", "height", "width"]);
    let stem = conv_norm(&mut graph, &pixels, "conv1", "bn1", 2)?;
    let stem = graph.relu(&stem);
    let pooling = vec![ints("kernel_shape", &[3, 3]), ints("strides", &[2, 2]), ints("pads", &[1; 4])];
    let mut x = graph.op("MaxPool", &[&stem], pooling);
    for (stage, blocks) in [(1, 3), (2, 4), (3, 6), (4, 3)] {
        for block in 0..blocks {
            let stride = if block == 0 && stage > 1 { 2 } else { 1 };
            let name = |layer: &str| format!("layer{stage}.{block}.{layer}");
            let mut y = x.clone();
            for (n, stride) in [(1, 1), (2, stride), (3, 1)] {
                y = conv_norm(&mut graph, &y, &name(&format!("conv{n}")), &name(&format!("bn{n}")), stride)?;
                if n < 3 {
                    y = graph.relu(&y);
                }
            }
            if block == 0 {
                x = conv_norm(&mut graph, &x, &name("downsample.0"), &name("downsample.1"), stride)?;
            }
            let sum = graph.add(&y, &x);
            x = graph.relu(&sum);
        }
    }
    let (kernel, bias) = (graph.weight("model.input_projection.weight")?, graph.weight("model.input_projection.bias")?);
    let features = conv(&mut graph, &x, kernel, bias, 1);
    Ok(graph.finish(&[features]))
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
    let read = |layer: &str, part: &str| graph.weight(&format!("model.backbone.conv_encoder.model.{layer}.{part}"));
    let (gain, mean, variance) = (read(norm, "weight")?, read(norm, "running_mean")?, read(norm, "running_var")?);
    let factors: Vec<f32> = gain.values.iter().zip(&variance.values).map(|(g, v)| g / (v + EPSILON).sqrt()).collect();
    let mut bias = read(norm, "bias")?;
    bias.values.iter_mut().zip(mean.scaled(&factors).values).for_each(|(bias, shift)| *bias -= shift);
    let kernel = read(kernel, "weight")?.scaled(&factors);
    Ok(conv(graph, x, kernel, bias, stride))
}

/// From the backbone's features `[256, cells]` and their [`positions`] to every decoder layer's logits and boxes, and
/// the last layer's features.
pub fn transformer(weights: &SafeTensors<'_>) -> Result<ModelProto> {
    let mut graph = Graph::new(weights);
    let features = graph.input("features", &["256", "cells"]);
    let places = graph.input("positions", &["cells", "256"]);
    let mut memory = graph.transpose(&features, &[1, 0]);
    for layer in 0..LAYERS {
        let layer = format!("model.encoder.layers.{layer}");
        let placed = graph.add(&memory, &places);
        memory = attend(&mut graph, &memory, [&placed, &placed, &memory], &format!("{layer}.self_attn"))?;
        memory = feed_forward(&mut graph, &memory, &layer)?;
    }
    let keys = graph.add(&memory, &places);
    let queries = graph.constant(graph.weight("model.query_position_embeddings.weight")?);
    let mut x = graph.constant(Weight { shape: vec![QUERIES, WIDTH], values: vec![0.0; QUERIES * WIDTH] });
    let mut states = Vec::new();
    for layer in 0..LAYERS {
        let layer = format!("model.decoder.layers.{layer}");
        let placed = graph.add(&x, &queries);
        x = attend(&mut graph, &x, [&placed, &placed, &x], &format!("{layer}.self_attn"))?;
        let placed = graph.add(&x, &queries);
        x = attend(&mut graph, &x, [&placed, &keys, &memory], &format!("{layer}.encoder_attn"))?;
        x = feed_forward(&mut graph, &x, &layer)?;
        states.push(graph.layer_norm(&x, "model.decoder.layernorm", EPSILON)?);
    }
    let all = graph.concat(&states, 0);
    let logits = graph.linear(&all, "class_labels_classifier")?;
    let mut boxes = all;
    for (layer, activation) in ["Relu", "Relu", "Sigmoid"].into_iter().enumerate() {
        let linear = graph.linear(&boxes, &format!("bbox_predictor.layers.{layer}"))?;
        boxes = graph.op(activation, &[&linear], vec![]);
    }
    Ok(graph.finish(&[logits, boxes, states.swap_remove(LAYERS - 1)]))
}

fn attend(graph: &mut Graph<'_>, x: &Value, [query, key, value]: [&Value; 3], block: &str) -> Result<Value> {
    let inputs = [(query, "q"), (key, "k"), (value, "v")].map(|(x, which)| (x, format!("{block}.{which}_proj")));
    let mixed = graph.attention(inputs, HEADS, WIDTH / HEADS)?;
    let update = graph.linear(&mixed, &format!("{block}.out_proj"))?;
    let sum = graph.add(x, &update);
    graph.layer_norm(&sum, &format!("{block}_layer_norm"), EPSILON)
}

fn feed_forward(graph: &mut Graph<'_>, x: &Value, layer: &str) -> Result<Value> {
    let wide = graph.linear(x, &format!("{layer}.fc1"))?;
    let wide = graph.relu(&wide);
    let update = graph.linear(&wide, &format!("{layer}.fc2"))?;
    let sum = graph.add(x, &update);
    graph.layer_norm(&sum, &format!("{layer}.final_layer_norm"), EPSILON)
}

/// The sine encoding of each cell's place, `[rows * columns, 256]`: 128 numbers for y, then 128 for x.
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
