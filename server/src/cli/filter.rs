//! `leeway filter`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use leeway_engine::batch::Cores;
use leeway_engine::engine::read_profile;
use leeway_engine::files::read_text;
use leeway_engine::options::{BudgetOptions, UnjudgedOptions};
use leeway_shared::calibrate::results::filter;

#[derive(Debug, clap::Args)]
pub struct Filter {
    /// A COCO results file
    #[arg(long, value_name = "RESULTS")]
    detections: PathBuf,
    /// A profile that `leeway calibrate --detections` fitted on the same detector's results
    #[arg(long, value_name = "FILE")]
    profile: PathBuf,
    /// Print only the rows that the gate keeps
    #[arg(long)]
    kept_only: bool,
    #[command(flatten)]
    unjudged: UnjudgedOptions,
    #[command(flatten)]
    budget: BudgetOptions,
}

impl Filter {
    pub fn run(self) -> Result<()> {
        let profile = read_profile(&self.profile)?;
        let gate = self.unjudged.apply(self.budget.gate(&profile)?);
        let json = read_text(&self.detections)?;
        let filtered = filter(&json, &profile, &gate, &Cores).with_context(|| self.detections.display().to_string())?;
        let mut out = BufWriter::new(std::io::stdout().lock());
        filtered.write(&mut out, self.kept_only)?;
        out.flush()?;
        let [kept, all] = filtered.counts();
        tracing::info!("{kept} of {all} rows are kept at {}", gate.budget);
        filtered.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(())
    }
}
