//! `leeway bench`.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use image::RgbImage;
use leeway_engine::dataset::images_at;
use leeway_engine::engine::read_profile;
use leeway_engine::files;
use leeway_engine::model::agreement::{Agreement, test_photos};
use leeway_engine::model::benchmark::Benchmark;
use leeway_engine::model::choice::ModelChoice;
use leeway_engine::model::detr::Detr;
use leeway_engine::model::device::{Backend, DeviceOptions};
use leeway_engine::model::parts::Parts;
use leeway_engine::model::runtime::{Dtype, Runtime};
use leeway_engine::model::{MAX_PASSES, NetworkDetector};
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::gate::profile::Profile;
use leeway_vision::picture;
use serde::Serialize;

use super::log::printable;
use super::machine::Machine;
use super::{WrongCall, print_json};

/// All are held in memory.
const MAX_IMAGES: usize = 200;

#[derive(Debug, clap::Args)]
pub struct Bench {
    /// detr, parts, an ONNX file, or a file from `leeway train` [default: DETR's graph with seeded random weights]
    #[arg(long)]
    model: Option<ModelChoice>,
    /// Give detr or parts seeded random weights, which needs no download
    #[arg(long)]
    random_weights: bool,
    /// The profile whose risks are compared [default: the built-in one]
    #[arg(long, value_name = "FILE", requires = "model", conflicts_with = "random_weights")]
    profile: Option<PathBuf>,
    /// Compare the boxes in these too, beside those in four test photos
    #[arg(long, value_name = "IMAGE_OR_DIR", num_args = 1..)]
    images: Vec<PathBuf>,
    /// How long to measure the latency for, and then the throughput
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(..=3600))]
    seconds: u16,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Figures {
    model: String,
    input: Vec<usize>,
    device: &'static str,
    device_reason: String,
    dtype: String,
    latency_ms: f64,
    runs: usize,
    images_per_second: f64,
    callers: usize,
    /// The nodes that the CPU runs; `None` unless tract runs on a GPU.
    fallbacks: Option<Vec<String>>,
    /// With tract on the CPU; `None` if that is what ran.
    agreement: Option<Agreement>,
    /// Why `auto` would pass over this back end, by these photos.
    disagreement: Option<String>,
}

impl Bench {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let profile = match self.trained() {
            Some(model) => model.profile(self.profile.as_deref().map(read_profile).transpose()?, None)?,
            None => None,
        };
        let photos = self.photos()?;
        let detector = self.load(machine, profile.as_ref(), &machine.device)?;
        let model = detector.description();
        profile.iter().try_for_each(|profile| profile.check_model(&model.identity, &model.classes))?;

        let runtime = detector.runtime();
        let compare = || {
            let reference = self.load(machine, profile.as_ref(), &DeviceOptions::CPU)?;
            Agreement::of(&detector.probe(profile.as_ref(), &photos)?, &reference.probe(profile.as_ref(), &photos)?)
        };
        let agreement = (runtime != Runtime::Tract).then(compare).transpose()?;
        let benchmark = Benchmark::new(&*detector)?;
        let span = Duration::from_secs(self.seconds.into());
        let latency = benchmark.latency(span)?;
        let throughput = benchmark.throughput(span)?;
        let figures = Figures {
            model: self.name(),
            input: benchmark.input_shape().into(),
            device: model.device.name,
            device_reason: model.device.reason.sentence(Skin::Command),
            dtype: runtime.dtype().to_string(),
            latency_ms: 1e3 * latency.median_seconds,
            runs: latency.runs,
            images_per_second: throughput.images_per_second,
            callers: throughput.callers,
            fallbacks: matches!(runtime, Runtime::Cuda(_)).then(|| detector.network().fallbacks()),
            agreement,
            disagreement: agreement.and_then(|agreement| agreement.check().err()).map(|why| why.to_string()),
        };
        if self.json { print_json(&figures) } else { figures.print() }?;
        // Narrower numbers may move risks too far and still be sound.
        let is_sound = |it: &Agreement| runtime.dtype() != Dtype::Float32 && it.outputs.check(runtime.dtype()).is_ok();
        agreement.filter(|it| !is_sound(it)).map_or(Ok(()), |it| it.check()).context("this back end can't be trusted")
    }

    /// The model, unless its weights are random.
    fn trained(&self) -> Option<&ModelChoice> {
        self.model.as_ref().filter(|_| !self.random_weights)
    }

    fn name(&self) -> String {
        let name = self.model.as_ref().map_or("DETR".into(), ModelChoice::name);
        if self.trained().is_some() { name } else { name + " with seeded random weights" }
    }

    fn load(
        &self,
        machine: &Machine,
        profile: Option<&Profile>,
        on: &DeviceOptions,
    ) -> Result<Box<dyn NetworkDetector>> {
        if let Some(model) = self.trained() {
            let passes = profile.map_or(0, |profile| profile.passes.min(MAX_PASSES.into()));
            return model.load_for(profile.as_slice(), &machine.weights()?, passes, on);
        }
        let seeded: fn(u64, &Backend) -> Result<Box<dyn NetworkDetector>> = match self.model {
            None | Some(ModelChoice::Detr) => |seed, backend| Ok(Box::new(Detr::seeded(seed, backend)?)),
            Some(ModelChoice::Parts) => |seed, backend| Ok(Box::new(Parts::seeded(seed, backend)?)),
            Some(ModelChoice::File(_)) => bail!(WrongCall("--random-weights is for detr and parts".into())),
        };
        on.load(|backend| seeded(machine.seed, backend), |detector| detector.probe(None, &[]))
    }

    /// Those whose boxes are compared. What random weights find says nothing.
    fn photos(&self) -> Result<Vec<RgbImage>> {
        if self.trained().is_none() {
            return Ok(Vec::new());
        }
        let paths = images_at(&self.images)?;
        if paths.len() > MAX_IMAGES {
            bail!(WrongCall(format!("--images takes up to {MAX_IMAGES} pictures")));
        }
        let read = |path: &PathBuf| picture::decode(&files::read(path)?).with_context(|| path.display().to_string());
        test_photos()?.into_iter().map(Ok).chain(paths.iter().map(read)).collect()
    }
}

impl Figures {
    fn print(&self) -> Result<()> {
        let mut out = std::io::stdout();
        writeln!(out, "model: {}, input {:?}", printable(&self.model), self.input)?;
        writeln!(out, "device: {} ({})", self.device, self.device_reason)?;
        writeln!(out, "latency: {:.2} ms, the median of {} runs", self.latency_ms, self.runs)?;
        writeln!(out, "throughput: {:.2} images a second, from {} callers", self.images_per_second, self.callers)?;
        if let Some(nodes) = &self.fallbacks {
            writeln!(out, "nodes that fell back to the CPU: {}", nodes.len())?;
            nodes.iter().try_for_each(|node| writeln!(out, "  {}", printable(node)))?;
        }
        let Some(Agreement { boxes, unmatched, risk, score, edge_px, outputs }) = self.agreement else { return Ok(()) };
        writeln!(out, "difference from tract on the CPU: at most {:.1e} of an output's largest number", outputs.max)?;
        if boxes > 0 {
            let risk = risk.map_or(String::new(), |risk| format!(", risks by {risk:.4}"));
            let gaps = format!("edges differ by at most {edge_px:.2} px, scores by {score:.4}{risk}");
            writeln!(out, "boxes: {boxes}, and {unmatched} with no twin; {gaps}")?;
        }
        let verdict = self.disagreement.as_ref().map_or("yes".into(), |why| format!("no, {why}"));
        Ok(writeln!(out, "agrees with the CPU: {verdict}")?)
    }
}
