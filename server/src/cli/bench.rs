//! `leeway bench`.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use tract_linalg::multithread::{Executor, multithread_tract_scope};
use tract_onnx::prelude::Tensor;

use super::machine::Machine;
use super::printable;
use crate::model::Detector;
use crate::model::choice::{ModelChoice, built_in, warm_up};
use crate::model::detr::Detr;
use crate::model::device::{Device, DeviceFlags};
use crate::model::runtime::{Runtime, floats};
use crate::picture;

/// The picture that is run. DETR takes it at 1066x800.
const SAMPLE: &str = "samples/kitchen-1.jpg";
/// The most by which an output may differ from the CPU's, as a share of that output's largest number.
const TOLERANCE: f32 = 1e-3;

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
                None => Ok(Box::new(flags.load(|device| Detr::seeded(machine.seed, device), |detr| warm_up(detr))?)),
            }
        };
        let (detector, mut out) = (load(&machine.device)?, std::io::stdout());
        let Device { name, reason, runtime } = &detector.description().device;
        let inputs = detector.inputs(&picture::decode(built_in(SAMPLE)?)?)?;
        let run = || detector.network().run(inputs.clone());
        let model = self.model.as_ref().map_or("DETR with seeded random weights".into(), ModelChoice::name);
        writeln!(out, "model: {}, input {:?}\ndevice: {name} ({reason})", printable(&model), inputs[0].shape())?;

        // The reference comes first, so that every timed answer is checked, batched ones too.
        let first = run()?;
        let expected = match runtime {
            Runtime::Tract => first,
            _ => load(&DeviceFlags::CPU)?.network().run(inputs.clone())?,
        };
        let span = Duration::from_secs(self.seconds.into());
        let alone = Runs::of(span, &expected, run)?;
        writeln!(out, "latency: {:.2} ms, the median of {} runs", 1e3 * alone.median(), alone.seconds.len())?;

        let callers = if *runtime == Runtime::Cuda { runtime.callers() } else { rayon::current_num_threads() };
        let caller = |span| multithread_tract_scope(Executor::SingleThread, || Runs::of(span, &expected, run));
        // The first round pays for what is set up on first use.
        together(callers, || caller(span / 5))?;
        let start = Instant::now();
        let crowd = together(callers, || caller(span))?;
        let rate = crowd.iter().map(|runs| runs.seconds.len()).sum::<usize>() as f64 / start.elapsed().as_secs_f64();
        writeln!(out, "throughput: {rate:.2} images a second, from {callers} callers")?;

        if *runtime == Runtime::Cuda {
            let nodes = detector.network().fallbacks();
            writeln!(out, "nodes that fell back to the CPU: {}", nodes.len())?;
            nodes.iter().try_for_each(|node| writeln!(out, "  {}", printable(node)))?;
        }
        let gap = crowd.iter().map(|runs| runs.gap).fold(alone.gap, f32::max);
        if *runtime != Runtime::Tract {
            writeln!(out, "difference from tract on the CPU: at most {gap:.1e} of an output's largest number")?;
        }
        ensure!(gap <= TOLERANCE, "the outputs differ from the CPU's by {gap:.1e}, and may by {TOLERANCE:.0e}");
        Ok(())
    }
}

/// One caller's runs, one after another.
struct Runs {
    seconds: Vec<f64>,
    /// The worst of their [`gap`]s.
    gap: f32,
}

impl Runs {
    /// At least one run, and as many as start within `span`.
    fn of(span: Duration, expected: &[Tensor], run: impl Fn() -> Result<Vec<Tensor>>) -> Result<Self> {
        let (mut runs, end) = (Self { seconds: Vec::new(), gap: 0.0 }, Instant::now() + span);
        while runs.seconds.is_empty() || Instant::now() < end {
            let start = Instant::now();
            let outputs = run()?;
            runs.seconds.push(start.elapsed().as_secs_f64());
            for (found, expected) in outputs.iter().zip(expected) {
                ensure!(found.shape() == expected.shape(), "an output's shape differs from the CPU's");
                let [found, expected] = [found, expected].map(|tensor| floats(std::slice::from_ref(tensor)));
                runs.gap = runs.gap.max(gap(&found?, &expected?));
            }
        }
        runs.seconds.sort_by(f64::total_cmp);
        Ok(runs)
    }

    fn median(&self) -> f64 {
        self.seconds[self.seconds.len() / 2]
    }
}

fn together(callers: usize, caller: impl Fn() -> Result<Runs> + Sync) -> Result<Vec<Runs>> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..callers).map(|_| scope.spawn(&caller)).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().map_err(|_| anyhow!("it panicked")).context("a run failed")?)
            .collect()
    })
}

/// The largest difference, as a share of the largest expected number. A NaN is infinitely far from everything.
fn gap(found: &[f32], expected: &[f32]) -> f32 {
    let largest =
        expected.iter().filter(|value| value.is_finite()).fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
    let apart = found.iter().zip(expected).filter(|(found, expected)| found != expected).map(|(a, b)| (a - b).abs());
    apart.map(|apart| if apart.is_nan() { f32::INFINITY } else { apart / largest }).fold(0.0, f32::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_relative_and_a_nan_is_never_near() {
        assert_eq!(gap(&[1.0, -4.0, f32::INFINITY], &[2.0, -4.0, f32::INFINITY]), 0.25);
        assert_eq!(gap(&[0.0], &[0.0]), 0.0);
        assert_eq!(gap(&[f32::NAN, 1.0], &[1.0, 1.0]), f32::INFINITY);
    }
}
