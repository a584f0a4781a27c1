//! Each rule against the nodes that it replaces, which tract runs unoptimised.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use safetensors::SafeTensors;
use tract_linalg::multithread::{Executor, multithread_tract_scope};

use super::*;
use crate::model::graph::{Graph, Value, Weight, ints};
use crate::model::runtime::Network;

const CHANNELS: usize = 5;

fn random(shape: &[usize], seed: u64) -> Weight {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    Weight { shape: shape.to_vec(), values: (0..shape.iter().product()).map(|_| random.random_range(-1.0..1.0)).collect() }
}

/// `layers` must come to use `op`, and give what they gave without it, on pictures of many sizes.
#[track_caller]
fn check(op: &str, layers: impl FnOnce(&mut Graph<'_>, &Value) -> Value) {
    let no_weights = SafeTensors::deserialize(b"\x02\0\0\0\0\0\0\0{}").unwrap();
    let mut graph = Graph::new(&no_weights);
    let picture = graph.input("picture", &[BATCH, &CHANNELS.to_string(), "height", "width"]);
    let output = layers(&mut graph, &picture);
    let graph = graph.finish(&[output]);
    let (ours, plain) = (compile(&graph, Origin::BuiltIn).unwrap(), typed(&graph).unwrap().into_runnable().unwrap());
    assert!(ours.latest().unwrap().typed_model().unwrap().nodes.iter().any(|node| node.op.name() == op));
    for (seed, [height, width]) in (0..).zip([[1, 1], [2, 7], [9, 1], [16, 16], [31, 45], [3, 4001], [130, 75]]) {
        let Weight { shape, values } = random(&[1, CHANNELS, height, width], seed);
        let input = Tensor::from_shape(&shape, &values).unwrap();
        let expected = plain.run(tvec![input.clone().into()]).unwrap();
        let executor = if seed % 2 == 0 { Executor::RayonGlobal } else { Executor::SingleThread };
        let found = multithread_tract_scope(executor, || ours.run(vec![input])).unwrap();
        assert_eq!(found[0].shape(), expected[0].shape());
        let mut pairs = numbers(&found[0]).unwrap().iter().zip(numbers(&expected[0]).unwrap());
        assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-4 * b.abs().max(1.0)), "at {height}x{width}");
    }
}

fn window(side: usize, stride: i64, pad: usize) -> Vec<tract_onnx::pb::AttributeProto> {
    vec![ints("kernel_shape", &[side as i64; 2]), ints("strides", &[stride; 2]), ints("pads", &[pad as i64; 4])]
}

fn conv(graph: &mut Graph<'_>, x: &Value, side: usize, stride: i64) -> Value {
    let [kernel, bias] = [&[CHANNELS, CHANNELS, side, side][..], &[CHANNELS]].map(|shape| graph.constant(random(shape, 99)));
    graph.op("Conv", &[x, &kernel, &bias], window(side, stride, side / 2))
}

#[test]
fn tiles_convolve_as_tract_does() {
    for (side, stride) in [(1, 1), (1, 2), (3, 1), (3, 2), (7, 2)] {
        check("TiledConv", |graph, x| conv(graph, x, side, stride));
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
fn pooling_is_tracts() {
    for (side, stride) in [(3, 2), (5, 1), (13, 1), (3, 3)] {
        check("Pool", |graph, x| graph.op("MaxPool", &[x], window(side, stride, side / 2)));
    }
}
