//! Times a network alone, and checks each of its answers against its first.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use tract_linalg::multithread::{Executor, multithread_tract_scope};
use tract_onnx::prelude::Tensor;

use super::agreement::{self, OutputGap};
use super::network_detector::NetworkDetector;

/// A detector's network, with its inputs for two test photos.
pub struct Benchmark<'a> {
    detector: &'a dyn NetworkDetector,
    inputs: Vec<Vec<Tensor>>,
    /// What it gave for each alone.
    expected: Vec<Vec<Tensor>>,
}

/// One caller's runs, one after another.
#[derive(Clone, Copy, Debug)]
pub struct Latency {
    /// The median time of a run.
    pub median_seconds: f64,
    /// How many runs there were.
    pub runs: usize,
}

/// Many callers' runs, at once.
#[derive(Clone, Copy, Debug)]
pub struct Throughput {
    /// Over all callers.
    pub images_per_second: f64,
    /// How many threads called the network.
    pub callers: usize,
}

impl<'a> Benchmark<'a> {
    /// Runs each photo once, which pays for what is set up on first use.
    pub fn new(detector: &'a dyn NetworkDetector) -> Result<Self> {
        let inputs: Vec<_> = agreement::samples()?.iter().map(|photo| detector.inputs(photo)).collect::<Result<_>>()?;
        let expected = inputs.iter().map(|own| detector.network().run(own.clone())).collect::<Result<_>>()?;
        Ok(Self { detector, inputs, expected })
    }

    /// The shape of the network's first input.
    pub fn input_shape(&self) -> &[usize] {
        self.inputs[0][0].shape()
    }

    /// At least one run, and as many as start within `span`, after a fifth as long to settle.
    pub fn latency(&self, span: Duration) -> Result<Latency> {
        if !span.is_zero() {
            self.repeat(0, span / 5)?;
        }
        self.repeat(0, span)
    }

    /// Keeps the device full for `span`, after a fifth as long to settle.
    pub fn throughput(&self, span: Duration) -> Result<Throughput> {
        // Twice as many callers as a GPU takes at once leave it a full batch whenever it is free.
        let runtime = self.detector.runtime();
        let callers = if runtime.device() == "cpu" { rayon::current_num_threads() } else { 2 * runtime.callers() };
        if !span.is_zero() {
            self.repeat_on_threads(callers, span / 5)?;
        }
        let start = Instant::now();
        let each = self.repeat_on_threads(callers, span)?;
        let runs: usize = each.iter().map(|caller| caller.runs).sum();
        Ok(Throughput { images_per_second: runs as f64 / start.elapsed().as_secs_f64(), callers })
    }

    fn repeat(&self, photo: usize, span: Duration) -> Result<Latency> {
        let end = Instant::now() + span;
        let mut seconds = Vec::new();
        while seconds.is_empty() || Instant::now() < end {
            let inputs = self.inputs[photo].clone();
            let start = Instant::now();
            let outputs = self.detector.network().run(inputs)?;
            seconds.push(start.elapsed().as_secs_f64());
            let gap = OutputGap::of(&outputs, &self.expected[photo])?;
            gap.check(self.detector.runtime().dtype()).context("this back end changes its answer from run to run")?;
        }
        seconds.sort_by(f64::total_cmp);
        Ok(Latency { median_seconds: seconds[seconds.len() / 2], runs: seconds.len() })
    }

    /// The callers take the photos in turn, so that a batch that mixes up its pictures fails the check.
    fn repeat_on_threads(&self, callers: usize, span: Duration) -> Result<Vec<Latency>> {
        let call = |caller: usize| multithread_tract_scope(Executor::SingleThread, || self.repeat(caller % 2, span));
        std::thread::scope(|scope| {
            let threads: Vec<_> = (0..callers).map(|caller| scope.spawn(move || call(caller))).collect();
            threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a run panicked"))?).collect()
        })
    }
}
