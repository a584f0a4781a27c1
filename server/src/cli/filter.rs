//! `leeway filter`.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use leeway_engine::batch::Cores;
use leeway_engine::dataset::results;
use leeway_engine::engine::read_profile;
use leeway_shared::calibrate::CalibrationOptions;
use leeway_shared::calibrate::results::filter_sized;
use leeway_shared::core::message::Skin;
use leeway_shared::report::filter::warnings;
use leeway_shared::report::numbers::percent;

use crate::flags::gate::{BudgetFlags, UnjudgedFlag};

#[derive(Debug, clap::Args)]
pub struct Filter {
    /// A COCO results file, MegaDetector's output, or a folder of text results
    #[arg(long, value_name = "RESULTS")]
    detections: PathBuf,
    /// A profile that `leeway calibrate --detections` fitted on the same detector's results
    #[arg(long, value_name = "FILE")]
    profile: PathBuf,
    /// For the images' sizes, where boxes are in shares of them [default: the folder that holds the results]
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// Print only the rows that the gate keeps
    #[arg(long)]
    kept_only: bool,
    #[command(flatten)]
    unjudged: UnjudgedFlag,
    #[command(flatten)]
    budget: BudgetFlags,
}

impl Filter {
    pub fn run(self) -> Result<()> {
        let profile = read_profile(&self.profile)?;
        let options = CalibrationOptions {
            keep_unjudged: self.unjudged.keep_unjudged,
            kept_only: self.kept_only,
            ..self.budget.options().into()
        };
        let gate = options.gate_of(&profile)?;
        let json = results::as_json(&self.detections)?;
        let images = self.images.as_deref().or(self.detections.parent()).unwrap_or(Path::new(""));
        let size_of = |file: &str| results::image_size(images, file);
        let filtered = filter_sized(&json, &size_of, &profile, &gate, &Cores)
            .with_context(|| self.detections.display().to_string())?;
        let mut out = BufWriter::new(std::io::stdout().lock());
        filtered.write(&mut out, options.kept_only)?;
        out.flush()?;
        let [kept, all] = filtered.counts();
        tracing::info!("{kept} of {all} rows are kept at {}", gate.budget.setting(Skin::Command));
        if let Some((objects, images)) = filtered.gate.held_out.recall.zip(filtered.gate.held_out.image_recall) {
            tracing::info!(
                "on the labelled images, that leaves {} of the objects with no correct box, and {} of the images that \
                 hold one with no box at all",
                percent(1.0 - objects),
                percent(1.0 - images)
            );
        }
        warnings(&filtered, Skin::Command).iter().for_each(|warning| tracing::warn!("{}", warning.text));
        Ok(())
    }
}
