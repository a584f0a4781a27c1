//! `leeway bench`.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use leeway_engine::model::choice::ModelChoice;
use leeway_engine::model::detr::Detr;
use leeway_engine::model::device::{Device, DeviceFlags};
use leeway_engine::model::runtime::{Network, Runtime};
use leeway_engine::model::{Detector, agreement};
use tract_linalg::multithread::{Executor, multithread_tract_scope};
use tract_onnx::prelude::Tensor;

use super::machine::Machine;
use super::printable;

#[derive(Debug, clap::Args)]
pub struct Bench {
    /// detr, parts, an ONNX file, or a file from `leeway train` [default: DETR's graph with seeded random weights]
    #[arg(long)]
    model: Option<ModelChoice>,
    /// How long to measure the latency for, and then the throughput
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(..=3600))]
    seconds: u16,
}

impl Bench {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let load = |flags: &DeviceFlags| -> Result<Box<dyn Detector>> {
            match &self.model {
                Some(model) => model.load(&machine.weights()?, 0, flags),
                None => Ok(Box::new(flags.load(|device| Detr::seeded(machine.seed, device), Detr::probe)?)),
            }
        };
        let (detector, mut out) = (load(&machine.device)?, std::io::stdout());
        let (Device { name, reason, runtime }, network) = (&detector.description().device, detector.network());
        let inputs: Vec<Vec<Tensor>> =
            agreement::samples()?.iter().map(|photo| detector.inputs(photo)).collect::<Result<_>>()?;
        let model = self.model.as_ref().map_or("DETR with seeded random weights".into(), ModelChoice::name);
        writeln!(out, "model: {}, input {:?}\ndevice: {name} ({reason})", printable(&model), inputs[0][0].shape())?;

        // The first runs pay for what is set up on first use.
        let first = network.run_all(inputs.clone())?;
        let expected = match runtime {
            Runtime::Tract => first,
            _ => load(&DeviceFlags::CPU)?.network().run_all(inputs.clone())?,
        };
        let runs = |caller: usize, span| Runs::of(network, &inputs[caller % 2], &expected[caller % 2], span);
        let span = Duration::from_secs(self.seconds.into());
        let alone = runs(0, span)?;
        writeln!(out, "latency: {:.2} ms, the median of {} runs", 1e3 * alone.median(), alone.seconds.len())?;

        // Twice as many callers as a GPU takes at once leave it a full batch whenever it is free.
        let callers = if *runtime == Runtime::Cuda { 2 * runtime.callers() } else { rayon::current_num_threads() };
        let crowd =
            |span| together(callers, |caller| multithread_tract_scope(Executor::SingleThread, || runs(caller, span)));
        crowd(span / 5)?;
        let start = Instant::now();
        let crowd = crowd(span)?;
        let rate = crowd.iter().map(|runs| runs.seconds.len()).sum::<usize>() as f64 / start.elapsed().as_secs_f64();
        writeln!(out, "throughput: {rate:.2} images a second, from {callers} callers")?;

        if *runtime == Runtime::Cuda {
            let nodes = network.fallbacks();
            writeln!(out, "nodes that fell back to the CPU: {}", nodes.len())?;
            nodes.iter().try_for_each(|node| writeln!(out, "  {}", printable(node)))?;
        }
        if *runtime != Runtime::Tract {
            let gap = crowd.iter().map(|runs| runs.gap).fold(alone.gap, f32::max);
            writeln!(out, "difference from tract on the CPU: at most {gap:.1e} of an output's largest number")?;
        }
        Ok(())
    }
}

/// One caller's runs, one after another.
struct Runs {
    /// In rising order.
    seconds: Vec<f64>,
    /// The worst that [`agreement::check`] found.
    gap: f32,
}

impl Runs {
    /// At least one run, and as many as start within `span`. Each answer is checked.
    fn of(network: &dyn Network, inputs: &[Tensor], expected: &[Tensor], span: Duration) -> Result<Self> {
        let (mut runs, end) = (Self { seconds: Vec::new(), gap: 0.0 }, Instant::now() + span);
        while runs.seconds.is_empty() || Instant::now() < end {
            let (inputs, start) = (inputs.to_vec(), Instant::now());
            let outputs = network.run(inputs)?;
            runs.seconds.push(start.elapsed().as_secs_f64());
            runs.gap = runs.gap.max(agreement::check(&outputs, expected).context("this back end can't be trusted")?);
        }
        runs.seconds.sort_by(f64::total_cmp);
        Ok(runs)
    }

    fn median(&self) -> f64 {
        self.seconds[self.seconds.len() / 2]
    }
}

fn together(callers: usize, runs: impl Fn(usize) -> Result<Runs> + Sync) -> Result<Vec<Runs>> {
    std::thread::scope(|scope| {
        let runs = &runs;
        let threads: Vec<_> = (0..callers).map(|caller| scope.spawn(move || runs(caller))).collect();
        threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a run panicked"))?).collect()
    })
}
