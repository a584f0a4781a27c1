//! `leeway bench`.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use leeway_engine::model::NetworkDetector;
use leeway_engine::model::benchmark::{Benchmark, Throughput};
use leeway_engine::model::choice::ModelChoice;
use leeway_engine::model::detr::Detr;
use leeway_engine::model::device::{Device, DeviceOptions};
use leeway_engine::model::runtime::Runtime;
use leeway_shared::core::message::{Explain, Skin};

use super::log::printable;
use super::machine::Machine;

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
        let load = |device: &DeviceOptions| -> Result<Box<dyn NetworkDetector>> {
            match &self.model {
                Some(model) => model.load_network(&machine.weights()?, 0, device),
                None => Ok(Box::new(device.load(|backend| Detr::seeded(machine.seed, backend), Detr::probe)?)),
            }
        };
        let detector = load(&machine.device)?;
        let benchmark = Benchmark::new(&*detector)?;
        let mut out = std::io::stdout();
        let model = self.model.as_ref().map_or("DETR with seeded random weights".into(), ModelChoice::name);
        writeln!(out, "model: {}, input {:?}", printable(&model), benchmark.input_shape())?;
        let Device { name, reason, .. } = &detector.description().device;
        writeln!(out, "device: {name} ({})", reason.sentence(Skin::Command))?;

        let expected = benchmark.warm_up(|| load(&DeviceOptions::CPU))?;
        let span = Duration::from_secs(self.seconds.into());
        let latency = benchmark.latency(&expected, span)?;
        writeln!(out, "latency: {:.2} ms, the median of {} runs", 1e3 * latency.median_seconds, latency.runs)?;
        let Throughput { images_per_second, callers, max_difference } = benchmark.throughput(&expected, span)?;
        writeln!(out, "throughput: {images_per_second:.2} images a second, from {callers} callers")?;

        if detector.runtime() == Runtime::Cuda {
            let nodes = detector.network().fallbacks();
            writeln!(out, "nodes that fell back to the CPU: {}", nodes.len())?;
            nodes.iter().try_for_each(|node| writeln!(out, "  {}", printable(node)))?;
        }
        if detector.runtime() != Runtime::Tract {
            let most = latency.max_difference.max(max_difference);
            writeln!(out, "difference from tract on the CPU: at most {most:.1e} of an output's largest number")?;
        }
        Ok(())
    }
}
