//! The detectors beside ONNX Runtime, and what trust and dropout add to them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use leeway_engine::engine::Engine;
use leeway_engine::model;
use leeway_engine::model::cache::OutputCache;
use leeway_engine::model::choice::ModelChoice;
use leeway_engine::model::detr_graph;
use leeway_engine::model::device::DeviceOptions;
use leeway_engine::model::runtime::floats;
use leeway_shared::gate::decode::detr::Outputs;
use leeway_shared::gate::options::BudgetOptions;
use leeway_shared::gate::profile::detections;
use leeway_vision::picture;
use prost::Message;
use safetensors::SafeTensors;

use crate::limit;
use crate::photos::{SAMPLES, photo};
use crate::support::{Ran, Scratch, number, numbers, own, python, reference, source};
use crate::table::{Goal, Paired, rounded, row, time, timed};

/// What cameras, phones and public datasets give.
const SIZES: [[u32; 2]; 12] = [
    [640, 480],
    [1280, 720],
    [427, 640],
    [1242, 375],
    [500, 375],
    [612, 612],
    [640, 427],
    [1920, 1080],
    [480, 640],
    [640, 512],
    [375, 500],
    [640, 360],
];
const ROUNDS: usize = 5;

pub fn run() {
    let scratch = Scratch::new();
    let weights = source().read(&model::weights::DETR).unwrap();
    let graph = detr_graph::graph(&SafeTensors::deserialize(&weights).unwrap(), 0).unwrap();
    let file = scratch.write("detr.onnx", graph.encode_to_vec());
    throughput("DETR", &ModelChoice::Detr, ["detr", &file], SIZES.len(), 0.8);
    if let Some(file) = reference("data/models/yolox_nano.onnx") {
        throughput("YOLOX-Nano", &ModelChoice::File(file.clone().into()), ["yolox", &file], 40 * SIZES.len(), 0.6);
    }
    trust();
    dropout();
    parts();
}

fn folder(scratch: &Scratch, count: usize) -> Vec<(PathBuf, String)> {
    let path = |index: usize| PathBuf::from(scratch.path(&format!("{index:04}.jpg")));
    for (index, size) in SIZES.into_iter().enumerate() {
        photo(index, size).save(path(index)).unwrap();
    }
    for index in SIZES.len()..count {
        std::fs::copy(path(index % SIZES.len()), path(index)).unwrap();
    }
    (0..count).map(|index| (path(index), index.to_string())).collect()
}

/// `peer` is what the peer's script takes first.
fn throughput(name: &str, model: &ModelChoice, peer: [&str; 2], count: usize, goal: f64) {
    let scratch = Scratch::new();
    let threads = rayon::current_num_threads();
    let images = folder(&scratch, count);
    let engines = back_ends().map(|flags| Engine::load(model, None, &source(), &flags).unwrap());
    // Each gives its seconds and how many boxes it found.
    let ours = |engine: &Engine, images: &[(PathBuf, String)]| {
        let gate = engine.gate(BudgetOptions::default()).unwrap();
        let mut boxes = 0;
        let take = |_: &Path, found: leeway_shared::gate::detection::Detections| {
            boxes += found.detections.len();
            Ok(())
        };
        let seconds = timed(|| {
            assert_eq!(engine.detect_all(images, gate.as_ref(), &OutputCache(None), take).unwrap().failed.len(), 0)
        });
        (seconds, boxes as f64)
    };
    let theirs = || {
        let mut python = python().unwrap();
        python.env("PYTHONPATH", own("tools")).arg(own("tools/peers/onnxruntime_detect.py")).args(peer);
        let answer = Ran::of(python.args([scratch.path(""), threads.to_string()])).json();
        (numbers(&answer["seconds"]).into_iter().fold(f64::INFINITY, f64::min), number(&answer["boxes"]))
    };
    for engine in &engines {
        ours(engine, &images[..threads.min(count)]);
    }
    let rounds: Vec<_> =
        (0..ROUNDS).map(|_| [ours(&engines[0], &images), theirs(), ours(&engines[1], &images)]).collect();
    for (place, back_end, goal) in [(0, "tract", Goal::AtLeast(goal)), (2, "ONNX Runtime", Goal::AtLeast(1.0))] {
        let (own, other) = (rounds[0][place].1, rounds[0][1].1);
        assert!((own - other).abs() <= 0.1 * other, "Leeway found {own} boxes and its peer {other}");
        let rate = |round: usize, place: usize| count as f64 / rounds[round][place].0;
        let rates = Paired::of(ROUNDS, |round| rate(round, place), |round| rate(round, 1));
        let [own, other] = [rates.ours, rates.peer].map(|rate| format!("{} a second", rounded(rate)));
        row(&format!("{name} on {back_end}, {count} images, {threads} threads"), &own, &other, rates.ratio, "x", goal);
        let detector = model.load_network(&source(), 0, &back_ends()[place / 2]).unwrap();
        limit::network(&format!("{name} on {back_end}"), &*detector, peer[1]);
    }
}

/// The difference of two whole detections would drown in their noise. So all that follows the network is timed alone,
/// and is charged to trust, although a plain detector would read its boxes too.
fn trust() {
    let detector: Arc<dyn model::NetworkDetector> =
        ModelChoice::Detr.load_network(&source(), 0, &DeviceOptions::CPU).unwrap().into();
    let engine = Engine { detector: detector.clone(), profile: ModelChoice::Detr.built_in_profile().unwrap() };
    let profile = engine.profile.as_ref().unwrap();
    let (mut before, mut after) = (0.0, 0.0);
    for sample in SAMPLES {
        let (bytes, mut size, mut flat) =
            (std::fs::read(own(&format!("static/samples/{sample}.jpg"))).unwrap(), [0; 2], Vec::new());
        before += timed(|| {
            let picture = picture::decode(&bytes).unwrap();
            size = picture.dimensions().into();
            flat = floats(&detector.network().run(detector.inputs(&picture).unwrap()).unwrap()).unwrap();
        });
        after += timed(|| {
            let gate = engine.gate(BudgetOptions::default()).unwrap().unwrap();
            detections(
                &Outputs::from_flat(&flat).candidates(size),
                &detector.description().classes,
                Some((profile, &gate)),
            )
        });
    }
    let [with, without] = [before + after, before].map(|seconds| time(seconds / SAMPLES.len() as f64));
    row(
        "DETR with signals, sigma and a gate made anew, and without",
        &with,
        &without,
        100.0 * after / before,
        "% more",
        Goal::AtMost(3.0),
    );
}

fn dropout() {
    let detectors = [10, 0].map(|passes| ModelChoice::Detr.load(&source(), passes, &DeviceOptions::CPU).unwrap());
    one_photo("DETR with 10 dropout passes, and with none", &detectors, Goal::AtMost(1.5));
}

fn parts() {
    let detectors = back_ends().map(|flags| ModelChoice::Parts.load(&source(), 0, &flags).unwrap());
    one_photo("The parts model on one photo, on tract and on ONNX Runtime", &detectors, Goal::None);
}

/// The first detector's time over the second's, on all cores.
fn one_photo(case: &str, detectors: &[Box<dyn model::Detector>; 2], goal: Goal) {
    let picture = photo(3, SIZES[0]);
    let seconds = |place: usize| timed(|| detectors[place].detect(&picture, &OutputCache(None)).unwrap());
    let times = Paired::of(7, |_| seconds(0), |_| seconds(1));
    row(case, &time(times.ours), &time(times.peer), times.ratio, "x", goal);
}

/// tract, and then the ONNX Runtime that `--onnxruntime auto` finds.
fn back_ends() -> [DeviceOptions; 2] {
    [None, Some("auto".into())].map(|onnxruntime| DeviceOptions { onnxruntime, ..DeviceOptions::CPU })
}
