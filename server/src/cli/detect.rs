//! `leeway detect`, and its output formats.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use leeway_shared::detection::{Detection, Detections};
use serde_json::{Value, json};

use super::machine::Machine;
use super::{ModelOptions, print_json};
use crate::batch::each_image;
use crate::dataset::images_in;
use crate::model::Description;
use crate::options::BudgetOptions;
use crate::progress::Progress;
use crate::{files, picture};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For reading
    Table,
    /// One object a line, for each image
    Json,
    /// One COCO results array, with Leeway's fields added to each row
    Coco,
}

#[derive(Debug, clap::Args)]
pub struct Detect {
    /// Images, or folders of them
    #[arg(required = true, value_name = "IMAGE_OR_DIR")]
    paths: Vec<PathBuf>,
    /// How to print the detections
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    budget: BudgetOptions,
}

impl Detect {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let mut paths = Vec::new();
        for path in &self.paths {
            paths.extend(if path.is_dir() { images_in(path)? } else { vec![path.clone()] });
        }
        let engine = self.model.load(machine)?;
        let gate = engine.gate(&self.budget)?;
        let detect = |path: &Path| {
            let picture = picture::decode(&files::read(path)?).with_context(|| path.display().to_string())?;
            engine.detect(Some(path.display().to_string()), &picture, gate.as_ref())
        };
        let progress = Progress::new("images", paths.len() as u64);
        let (mut failed, mut rows) = (0, Vec::new());
        for chunk in paths.chunks(8 * rayon::current_num_threads()) {
            let results = each_image(chunk.len(), &progress, |index| Ok(detect(&chunk[index])))?;
            progress.suspend(|| -> Result<()> {
                for (path, result) in chunk.iter().zip(results) {
                    match (result, self.format) {
                        (Err(why), _) => {
                            failed += 1;
                            tracing::error!("{why:#}");
                        }
                        (Ok(found), Format::Table) => write_table(&mut std::io::stdout().lock(), &found)?,
                        (Ok(found), Format::Json) => print_json(&found)?,
                        (Ok(found), Format::Coco) => {
                            rows.extend(coco_rows(path, &found, engine.detector.description()))
                        }
                    }
                }
                Ok(())
            })?;
        }
        if self.format == Format::Coco {
            print_json(&rows)?;
        }
        ensure!(failed == 0, "{failed} of {} images failed", paths.len());
        Ok(())
    }
}

fn write_table(out: &mut impl Write, found: &Detections) -> Result<()> {
    let name: String = found.image.iter().flat_map(|name| name.chars()).filter(|letter| !letter.is_control()).collect();
    write!(out, "{name} ({}x{}): ", found.width, found.height)?;
    let kept = found.detections.iter().filter(|detection| detection.keep == Some(true)).count();
    match &found.gate {
        Some(gate) => writeln!(out, "{kept} of {} kept at {}", found.detections.len(), gate.budget)?,
        None => writeln!(out, "{} boxes, with no profile to judge them", found.detections.len())?,
    }
    if !found.detections.is_empty() {
        writeln!(
            out,
            "  gate    label           score   risk          left           top         right        bottom"
        )?;
    }
    for Detection { label, score, bbox, interval, risk, keep, .. } in &found.detections {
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

/// An image's id is its file's stem: a number if it is one, as COCO names its files.
fn coco_rows(path: &Path, found: &Detections, model: &Description) -> Vec<Value> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let image_id = stem.parse::<u64>().map_or_else(|_| json!(stem), |id| json!(id));
    let row = |detection: &Detection| {
        let class = model.classes.iter().position(|class| *class == detection.label);
        let Detection { bbox, score, risk, keep, sigma, interval, .. } = detection;
        json!({
            "image_id": image_id,
            "file_name": found.image,
            "category_id": class.map(|class| model.category_ids[class]),
            "bbox": [bbox.0[0], bbox.0[1], bbox.width(), bbox.height()],
            "score": score, "risk": risk, "keep": keep, "sigma": sigma, "interval": interval,
        })
    };
    found.detections.iter().map(row).collect()
}
