//! `leeway detect`, and its output formats.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use leeway_engine::dataset::images_at;
use leeway_engine::engine::Batch;
use leeway_engine::model::Description;
use leeway_engine::model::cache::OutputCache;
use leeway_shared::calibrate::results::{Provenance, Shard};
use leeway_shared::core::message::Skin;
use leeway_shared::gate::Warning;
use leeway_shared::gate::detection::{Detection, Detections};
use leeway_shared::gate::export;
use leeway_shared::gate::export::ResultRow;
use leeway_shared::gate::profile::results_kind::ModelTag;
use leeway_shared::report::warnings;
use serde::Serialize;
use serde_json::json;

use super::machine::Machine;
use super::{ModelOptions, print_json, printable};
use crate::flags::gate::{BudgetFlags, UnjudgedFlag};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum DetectFormat {
    /// For reading
    Table,
    /// One object a line, for each image
    Json,
    /// One COCO results array, with Leeway's fields added to each row
    Coco,
    /// The kept boxes as YOLO rows; of several images, each under a line of # and its name
    Yolo,
    /// One array of Label Studio tasks, with the boxes as predictions
    LabelStudio,
}

#[derive(Debug, clap::Args)]
pub struct DetectCommand {
    /// Images, or folders of them
    #[arg(required = true, value_name = "IMAGE_OR_DIR")]
    paths: Vec<PathBuf>,
    /// How to print the detections
    #[arg(long, value_enum, default_value_t = DetectFormat::Table)]
    format: DetectFormat,
    /// Keep the network's outputs in the cache, so that a second run goes on where this one stops
    #[arg(long)]
    resume: bool,
    /// Take only the K-th of N even parts of the images, with K from 0
    #[arg(long, value_name = "K/N", value_parser = shard, default_value = "0/1", hide_default_value = true)]
    shard: [usize; 2],
    #[command(flatten)]
    unjudged: UnjudgedFlag,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    budget: BudgetFlags,
}

fn shard(text: &str) -> Result<[usize; 2], &'static str> {
    let numbers = text.split_once('/').and_then(|(own, all)| Some([own.parse().ok()?, all.parse().ok()?]));
    numbers
        .filter(|[own, all]| own < all)
        .ok_or("it takes K/N with K from 0 to N - 1, such as 0/4 for the first of four")
}

impl DetectCommand {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let all = images_at(&self.paths)?;
        let paths = all.iter().skip(self.shard[0]).step_by(self.shard[1]);
        let engine = self.model.load(machine)?;
        let gate = engine.gate(&self.budget)?.map(|gate| self.unjudged.apply(gate));
        let images: Vec<(PathBuf, String)> = paths.map(|path| (path.clone(), path.display().to_string())).collect();
        let categories = engine.detector.description().categories();
        let mut rows = Vec::new();
        let mut tasks = Vec::new();
        let cache = if self.resume { machine.outputs()? } else { OutputCache(None) };
        let batch = engine.detect_all(&images, gate.as_ref(), &cache, |path, found| {
            let mut out = std::io::stdout().lock();
            match self.format {
                DetectFormat::Table => write_table(&mut out, &found)?,
                DetectFormat::Json => print_json(&found)?,
                DetectFormat::Coco => rows.extend(export::coco_results(&found, &stem(path), categories)),
                DetectFormat::Yolo if images.len() == 1 && self.shard[1] == 1 => {
                    write!(out, "{}", export::yolo(&found, categories))?
                }
                DetectFormat::Yolo => {
                    write!(out, "# {}\n{}", printable(&path.display().to_string()), export::yolo(&found, categories))?
                }
                DetectFormat::LabelStudio => tasks.push(export::label_studio_task(&found, export::LABEL_STUDIO_FILES)),
            }
            Ok(())
        })?;
        batch.warnings.iter().for_each(warn);
        match self.format {
            DetectFormat::Coco => {
                self.print_coco(&rows, &all, engine.detector.description(), batch.failed.is_empty())?
            }
            DetectFormat::LabelStudio => print_json(&tasks)?,
            _ => {}
        }
        finish(batch)
    }

    /// Each row names its model and its shard of the run over `all` the images.
    fn print_coco(&self, rows: &[ResultRow], all: &[PathBuf], model: &Description, is_whole: bool) -> Result<()> {
        #[derive(Serialize)]
        struct Tagged<'a, Row> {
            #[serde(flatten)]
            row: &'a Row,
            leeway: &'a Provenance,
        }
        // Machines may have the images in different places, so only their own names count.
        let names = all.iter().map(|path| path.file_name().unwrap_or_default().as_encoded_bytes());
        let shard = (self.shard[1] > 1).then(|| Shard::new(self.shard, names, rows.len()));
        let leeway = &Provenance { model: ModelTag::new(&model.identity), shard };
        // A list of COCO results has no place for a field but a row. A shard whose images failed must not pass for empty.
        if rows.is_empty() && leeway.shard.is_some() && is_whole {
            let name = all.get(self.shard[0]).or(all.first()).map(|path| stem(path)).unwrap_or_default();
            let row = &json!({
                "image_id": name.parse::<u64>().map_or_else(|_| json!(name), |id| json!(id)),
                "category_id": model.category_ids.first(), "bbox": [0, 0, 0, 0], "score": 0, "keep": false,
            });
            return print_json(&[Tagged { row, leeway }]);
        }
        print_json(&rows.iter().map(|row| Tagged { row, leeway }).collect::<Vec<_>>())
    }
}

/// Logs a warning in the command line's words.
pub fn warn(warning: &Warning) {
    tracing::warn!("{}", warnings::message(warning, Skin::Command).text);
}

/// Warns of drift, which is the last thing that a run says, and fails if any image did.
pub fn finish(batch: Batch) -> Result<()> {
    if let Some(drift) = batch.drift {
        warn(&drift.into());
    }
    Ok(batch.finish()?)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn write_table(out: &mut impl Write, found: &Detections) -> Result<()> {
    let name = printable(found.image.as_deref().unwrap_or_default());
    write!(out, "{name} ({}x{}): ", found.width, found.height)?;
    let kept = found.detections.iter().filter(|detection| found.passes(detection)).count();
    match &found.gate {
        Some(gate) => {
            writeln!(out, "{kept} of {} kept at {}", found.detections.len(), gate.budget.setting(Skin::Command))?
        }
        None => writeln!(out, "{} boxes, with no profile to judge them", found.detections.len())?,
    }
    if !found.detections.is_empty() {
        writeln!(
            out,
            "  gate    label           score   risk          left           top         right        bottom"
        )?;
    }
    for Detection { label, score, bbox, interval, risk, keep, .. } in &found.detections {
        let label = printable(label);
        let verdict = keep.map_or("-", |keep| if keep { "keep" } else { "reject" });
        write!(
            out,
            "  {verdict:<7} {label:<15} {score:.3} {:>6}",
            risk.map_or("-".into(), |risk| format!("{risk:.3}"))
        )?;
        for (edge, place) in bbox.0.iter().enumerate() {
            let margin = interval.map(|interval| format!(" ±{:.1}", interval.margin[edge])).unwrap_or_default();
            write!(out, " {:>13}", format!("{place:.1}{margin}"))?;
        }
        writeln!(out)?;
    }
    Ok(())
}
