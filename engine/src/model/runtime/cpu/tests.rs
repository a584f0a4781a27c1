//! Each rule against the nodes that it replaces, which tract runs unoptimised.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use tract_linalg::multithread::{Executor, multithread_tract_scope};

use super::*;
use crate::model::graph::{Graph, Value, Weight, ints};
use crate::model::runtime::Network;

const CHANNELS: usize = 5;
const FEATURES: usize = 12;

fn random(shape: &[usize], seed: u64) -> Weight {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    Weight {
        shape: shape.to_vec(),
        values: (0..shape.iter().product()).map(|_| random.random_range(-1.0..1.0)).collect(),
    }
}

/// Compiles `layers` on an input of this shape. They must come to use `op`, and give what they gave without it, on inputs
/// of these sizes.
#[track_caller]
fn compare(op: &str, shape: &[&str], sizes: &[Vec<usize>], layers: impl FnOnce(&mut Graph<'_>, &Value) -> Value) {
    let parts = [("weight", random(&[FEATURES; 2], 1)), ("bias", random(&[FEATURES], 2))];
    let views = parts.iter().map(|(part, Weight { shape, values })| {
        (format!("linear.{part}"), TensorView::new(Dtype::F32, shape.clone(), bytemuck::cast_slice(values)).unwrap())
    });
    let file = safetensors::serialize(views, None).unwrap();
    let weights = SafeTensors::deserialize(&file).unwrap();
    let mut graph = Graph::new(&weights);
    let input = graph.input("input", shape);
    let output = layers(&mut graph, &input);
    let graph = graph.finish(&[output]);
    let ours = compile(&graph, GraphSource::BuiltIn).unwrap();
    let plain = typed(&graph).unwrap().into_runnable().unwrap();
    assert!(ours.latest().unwrap().typed_model().unwrap().nodes.iter().any(|node| node.op.name() == op));
    for (seed, size) in (0..).zip(sizes) {
        let input = Tensor::from_shape(size, &random(size, seed).values).unwrap();
        let expected = plain.run(tvec![input.clone().into()]).unwrap();
        let executor = if seed % 2 == 0 { Executor::RayonGlobal } else { Executor::SingleThread };
        let found = multithread_tract_scope(executor, || ours.run(vec![input])).unwrap();
        assert_eq!(found[0].shape(), expected[0].shape());
        let [found, expected] = [&found[0], &*expected[0]].map(|tensor| numbers(tensor).unwrap());
        let tolerance = 1e-5 * expected.iter().fold(1.0, |most, value| value.abs().max(most));
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance), "at {size:?}");
    }
}

/// On pictures.
#[track_caller]
fn check(op: &str, layers: impl FnOnce(&mut Graph<'_>, &Value) -> Value) {
    let sizes = [[1, 1], [2, 7], [9, 1], [16, 12], [31, 45], [3, 401], [130, 75]];
    let sizes = sizes.map(|[height, width]| vec![1, CHANNELS, height, width]);
    compare(op, &[BATCH, &CHANNELS.to_string(), "height", "width"], &sizes, layers);
}

fn window(side: usize, stride: i64, pad: usize) -> Vec<tract_onnx::pb::AttributeProto> {
    vec![ints("kernel_shape", &[side as i64; 2]), ints("strides", &[stride; 2]), ints("pads", &[pad as i64; 4])]
}

fn conv(graph: &mut Graph<'_>, x: &Value, side: usize, stride: i64) -> Value {
    let [kernel, bias] =
        [&[CHANNELS, CHANNELS, side, side][..], &[CHANNELS]].map(|shape| graph.constant(random(shape, 99)));
    graph.op("Conv", &[x, &kernel, &bias], window(side, stride, side / 2))
}

#[test]
fn tiles_convolve_as_tract_does() {
    for (side, stride) in [(1, 1), (1, 2), (3, 1), (3, 2), (7, 2)] {
        check("TiledConv", |graph, x| conv(graph, x, side, stride));
        check("TiledConv", |graph, x| {
            let tiled = conv(graph, x, 1, 1);
            let tiled = conv(graph, &tiled, side, stride);
            conv(graph, &tiled, 3, 1)
        });
    }
}

#[test]
fn tiles_add_the_residual_and_leave_it_whole_for_its_other_readers() {
    check("TiledConv", |graph, x| {
        let update = conv(graph, x, 3, 1);
        let sum = graph.add(&update, x);
        let positive = graph.relu(&sum);
        graph.op("Mul", &[&positive, x], vec![])
    });
}

#[test]
fn a_residual_may_be_in_either_layout() {
    for (starts_tiled, ends_tiled) in [(false, true), (true, false), (true, true)] {
        check("TiledConv", |graph, x| {
            let residual = if starts_tiled { conv(graph, x, 1, 1) } else { x.clone() };
            let update = conv(graph, &residual, 3, 1);
            let sum = graph.add(&update, &residual);
            if ends_tiled { conv(graph, &sum, 1, 2) } else { sum }
        });
    }
}

#[test]
fn attention_in_blocks_is_attention() {
    let sizes = [[1, 1], [3, 7], [1, 100], [2, 101], [1, 347]].map(|[sets, rows]| vec![sets, rows, FEATURES]);
    compare("Attention", &["sets", "rows", &FEATURES.to_string()], &sizes, |graph, x| {
        let keys = graph.relu(x);
        let values = graph.op("Tanh", &[x], vec![]);
        let (keys, values) = (graph.concat(&[keys, x.clone()], 1), graph.concat(&[x.clone(), values], 1));
        graph.attention([x, &keys, &values].map(|input| (input, "linear".into())), [3, FEATURES / 3]).unwrap()
    });
}

#[test]
fn sums_are_tracts() {
    check("Sum", |graph, x| {
        let positive = graph.relu(x);
        let sum = graph.add(x, &positive);
        graph.op("Mul", &[&sum, x], vec![])
    });
}

#[test]
fn every_other_row_and_column_are_tracts() {
    for (axis, first) in [(1, 0), (2, 1), (3, 0), (3, 1)] {
        compare("EveryOther", &["1", "4", "6", "10"], &[vec![1, 4, 6, 10]], |graph, x| {
            let [first, end, axis, step] = [first, 99, axis, 2].map(|number| graph.integers(&[number]));
            graph.op("Slice", &[x, &first, &end, &axis, &step], vec![])
        });
    }
}

#[test]
fn pooling_is_tracts() {
    for (side, stride) in [(3, 2), (5, 1), (13, 1), (3, 3)] {
        check("Pool", |graph, x| graph.op("MaxPool", &[x], window(side, stride, side / 2)));
    }
}
