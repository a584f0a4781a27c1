//! What the Python package's gate adds to a small detector's time.

use crate::support::{Ran, number, own, python, reference};
use crate::table::{Goal, row, time};

pub fn run() {
    let Some((model, coco)) = reference("data/models/yolox_nano.onnx").zip(reference("data/coco")) else { return };
    let mut python = python().unwrap();
    python.env("PYTHONPATH", std::env::join_paths([own("tools"), own("target/python")]).unwrap());
    let medians = Ran::of(python.arg(own("tools/peers/python_gate.py")).args([model, coco])).json();
    row(
        "Python's gate on a frame of 100 boxes, with its check for drift",
        &time(number(&medians["gate"])),
        &format!("YOLOX-Nano's network on ONNX Runtime, one thread, {}", time(number(&medians["network"]))),
        100.0 * number(&medians["ratio"]),
        "%",
        Goal::AtMost(5.0),
    );
}
