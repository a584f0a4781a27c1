//! The processor's arithmetic limit, and how near each network comes to it on one thread.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use leeway_engine::model::NetworkDetector;
use tract_linalg::multithread::{Executor, multithread_tract_scope};
use tract_onnx::prelude::{Framework, InferenceFact, InferenceModelExt, Tensor};
use tract_onnx::tract_core::ops::Cost;

use crate::photos::photo;
use crate::table::{Goal, median, rounded, row, time, timed};

/// Sums that don't wait for each other, enough for two units with a latency of up to six cycles.
const SUMS: usize = 12;
const STEPS: usize = 20_000_000;

/// Float32 operations a second of one core, on nothing but fused multiply-adds of its widest registers.
pub fn peak() -> f64 {
    #[inline(always)]
    fn operations<S: Simd>(simd: S) -> f64 {
        let [factor, term] = black_box([0.999, 0.01]).map(|value| S::f32s::splat(simd, value));
        let mut sums: [S::f32s; SUMS] = black_box([factor; SUMS]);
        for _ in 0..STEPS {
            for sum in &mut sums {
                *sum = sum.mul_add(factor, term);
            }
        }
        (2 * STEPS * size_of_val(&black_box(sums)) / size_of::<f32>()) as f64
    }
    let rate = |_| {
        let mut count = 0.0;
        let seconds = timed(|| count = dispatch!(Level::new(), simd => operations(simd)));
        count / seconds
    };
    (0..5).map(rate).fold(0.0, f64::max)
}

/// Two for each multiply-add that tract counts in the graph's convolutions and products.
fn operations(file: &str, inputs: &[Tensor]) -> f64 {
    let mut model = tract_onnx::onnx().with_ignore_value_info(true).model_for_path(file).unwrap();
    for (place, input) in inputs.iter().enumerate() {
        model.set_input_fact(place, InferenceFact::dt_shape(input.datum_type(), input.shape())).unwrap();
    }
    let model = model.into_typed().unwrap().into_decluttered().unwrap();
    let products = model.nodes.iter().filter(|node| ["Conv", "EinSum"].contains(&&*node.op.name()));
    let costs = products.flat_map(|node| node.op.cost(&model.node_input_facts(node.id).unwrap()).unwrap());
    costs.filter(|(kind, _)| matches!(kind, Cost::FMA(_))).map(|(_, count)| 2.0 * count.as_i64().unwrap() as f64).sum()
}

/// `file` is the detector's graph.
pub fn network(name: &str, detector: &dyn NetworkDetector, file: &str) {
    let inputs = detector.inputs(&photo(3, [640, 480])).unwrap();
    let run = |_| timed(|| detector.network().run(inputs.clone()).unwrap());
    let seconds = multithread_tract_scope(Executor::SingleThread, || median((0..5).map(run)));
    let operations = operations(file, &inputs);
    let peak = peak();
    let case = format!("{name}: the network's {} GFLOP on one thread, and a core's limit", rounded(operations / 1e9));
    let ours = format!("{}, {} GFLOP/s", time(seconds), rounded(operations / seconds / 1e9));
    row(
        &case,
        &ours,
        &format!("{} GFLOP/s", rounded(peak / 1e9)),
        100.0 * operations / seconds / peak,
        "%",
        Goal::None,
    );
}
