//! Float16 and int8 copies of YOLOX-Nano beside the float32 one.

use leeway_engine::model::cache::OutputCache;
use leeway_engine::model::choice::ModelChoice;
use leeway_engine::model::device::DeviceOptions;

use crate::photos::photo;
use crate::support::{Ran, Scratch, own, python, reference, source};
use crate::table::{Goal, Paired, row, time, timed};

const ROUNDS: usize = 41;

pub fn run() {
    let Some(full) = reference("data/models/yolox_nano.onnx") else { return };
    let scratch = Scratch::new();
    let arguments = [own("tools/peers/narrow_copies.py"), own("static/samples"), scratch.path(""), full];
    let made = Ran::of(python().unwrap().args(arguments));
    assert_eq!(made.code, 0, "{}", made.err);
    let load = |name: &str| {
        ModelChoice::File(scratch.path(&format!("{name}.onnx")).into()).load(&source(), 0, &DeviceOptions::CPU).unwrap()
    };
    let picture = photo(3, [640, 480]);
    let full = load("float32");
    for (name, kind) in
        [("float16", "float16"), ("qdq", "int8 QDQ"), ("qoperator", "int8 QOperator"), ("dynamic", "dynamic int8")]
    {
        let detectors = [&load(name), &full];
        let seconds = |place: usize| timed(|| detectors[place].detect(&picture, &OutputCache(None)).unwrap());
        let times = Paired::of(ROUNDS, |_| seconds(0), |_| seconds(1));
        let case = format!("YOLOX-Nano on one photo as {kind}, and as float32");
        row(&case, &time(times.ours), &time(times.peer), times.ratio, "x", Goal::AtMost(1.5));
    }
}
