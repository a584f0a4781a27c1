//! Times a network alone, and checks each of its answers against tract's on the CPU.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use tract_linalg::multithread::{Executor, multithread_tract_scope};
use tract_onnx::prelude::Tensor;

use super::agreement;
use super::network_detector::NetworkDetector;
use super::runtime::Runtime;

/// A detector's network, with its inputs for two test photos.
pub struct Benchmark<'a> {
    detector: &'a dyn NetworkDetector,
    inputs: Vec<Vec<Tensor>>,
}

/// The outputs that each run is checked against.
pub struct ExpectedOutputs(Vec<Vec<Tensor>>);

/// One caller's runs, one after another.
#[derive(Clone, Copy, Debug)]
pub struct Latency {
    /// The median time of a run.
    pub median_seconds: f64,
    /// How many runs there were.
    pub runs: usize,
    /// The largest difference that [`agreement::check`] found.
    pub max_difference: f32,
}

/// Many callers' runs, at once.
#[derive(Clone, Copy, Debug)]
pub struct Throughput {
    /// Over all callers.
    pub images_per_second: f64,
    /// How many threads called the network.
    pub callers: usize,
    /// The largest difference that [`agreement::check`] found.
    pub max_difference: f32,
}

impl<'a> Benchmark<'a> {
    /// Prepares the inputs, and runs nothing.
    pub fn new(detector: &'a dyn NetworkDetector) -> Result<Self> {
        let inputs = agreement::samples()?.iter().map(|photo| detector.inputs(photo)).collect::<Result<_>>()?;
        Ok(Self { detector, inputs })
    }

    /// The shape of the network's first input.
    pub fn input_shape(&self) -> &[usize] {
        self.inputs[0][0].shape()
    }

    /// Pays for what is set up on first use, and gives tract's outputs on the CPU. `load_reference` loads the same
    /// model there, and is called only if the detector is on another back end.
    pub fn warm_up(
        &self,
        load_reference: impl FnOnce() -> Result<Box<dyn NetworkDetector>>,
    ) -> Result<ExpectedOutputs> {
        let own = self.detector.network().run_all(self.inputs.clone())?;
        Ok(ExpectedOutputs(match self.detector.runtime() {
            Runtime::Tract => own,
            _ => load_reference()?.network().run_all(self.inputs.clone())?,
        }))
    }

    /// At least one run, and as many as start within `span`.
    pub fn latency(&self, expected: &ExpectedOutputs, span: Duration) -> Result<Latency> {
        self.repeat(0, expected, span)
    }

    /// Keeps the device full for `span`, after a fifth as long to settle.
    pub fn throughput(&self, expected: &ExpectedOutputs, span: Duration) -> Result<Throughput> {
        // Twice as many callers as a GPU takes at once leave it a full batch whenever it is free.
        let callers = match self.detector.runtime() {
            Runtime::Cuda => 2 * Runtime::Cuda.callers(),
            _ => rayon::current_num_threads(),
        };
        self.repeat_on_threads(callers, expected, span / 5)?;
        let start = Instant::now();
        let each = self.repeat_on_threads(callers, expected, span)?;
        let runs: usize = each.iter().map(|caller| caller.runs).sum();
        Ok(Throughput {
            images_per_second: runs as f64 / start.elapsed().as_secs_f64(),
            callers,
            max_difference: each.iter().map(|caller| caller.max_difference).fold(0.0, f32::max),
        })
    }

    fn repeat(&self, photo: usize, expected: &ExpectedOutputs, span: Duration) -> Result<Latency> {
        let end = Instant::now() + span;
        let mut seconds = Vec::new();
        let mut max_difference = 0.0_f32;
        while seconds.is_empty() || Instant::now() < end {
            let inputs = self.inputs[photo].clone();
            let start = Instant::now();
            let outputs = self.detector.network().run(inputs)?;
            seconds.push(start.elapsed().as_secs_f64());
            let difference =
                agreement::check(&outputs, &expected.0[photo]).context("this back end can't be trusted")?;
            max_difference = max_difference.max(difference);
        }
        seconds.sort_by(f64::total_cmp);
        Ok(Latency { median_seconds: seconds[seconds.len() / 2], runs: seconds.len(), max_difference })
    }

    /// The callers take the photos in turn, so that a batch that mixes up its pictures fails the check.
    fn repeat_on_threads(&self, callers: usize, expected: &ExpectedOutputs, span: Duration) -> Result<Vec<Latency>> {
        let call =
            |caller: usize| multithread_tract_scope(Executor::SingleThread, || self.repeat(caller % 2, expected, span));
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..callers).map(|caller| scope.spawn(move || call(caller))).collect();
            threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a run panicked"))?).collect()
        })
    }
}
