//! `leeway train`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use leeway_engine::batch::Cores;
use leeway_engine::dataset::{Dataset, profile_beside};
use leeway_engine::model::MAX_PASSES;
use leeway_engine::model::choice::ModelChoice;
use leeway_engine::model::dinov2::Dinov2;
use leeway_engine::model::head::Variant;
use leeway_engine::model::parts::Parts;
use leeway_engine::output;
use leeway_research::train;
use leeway_research::train::Pictures;
use leeway_shared::calibrate::calibrate;
use leeway_shared::calibrate::corpus::{Corpus, Subject};
use leeway_shared::calibrate::fit::Settings;
use leeway_shared::core::message::Skin;
use leeway_shared::gate::decode::parts::{CLASSES, HANDLE, SCORE_FLOOR, class_of};
use leeway_shared::report::evaluation::Report;

use super::data::Data;
use super::machine::Machine;
use super::print_json;
use crate::flags::gate::MissingLabelsFlag;

/// The failure-recognition paper's number of dropout passes.
const USUAL_PASSES: u8 = 10;
pub const USUAL_EPOCHS: u16 = 16;

#[derive(Debug, clap::Args)]
pub struct Train {
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    unlabelled: MissingLabelsFlag,
    /// Where to write the model. Its profile goes beside it, with .profile.json in place of any .safetensors
    #[arg(long, value_name = "MODEL", required_unless_present = "compare")]
    out: Option<PathBuf>,
    /// Passes over the images, for each head
    #[arg(long, default_value_t = USUAL_EPOCHS, value_parser = clap::value_parser!(u16).range(1..))]
    epochs: u16,
    /// Learn each box's deviations jointly with it, by the Gaussian likelihood (LA)
    #[arg(long)]
    loss_attenuation: bool,
    /// Train with dropout, and detect by the mean and spread of this many passes (MC) [default: off; 10 with no number]
    #[arg(long, value_name = "PASSES", num_args = 0..=1, default_missing_value = "10")]
    #[arg(value_parser = clap::value_parser!(u8).range(2..=i64::from(MAX_PASSES)))]
    dropout: Option<u8>,
    /// Write no model: print the AP, accuracy, mean IoU and time of the baseline, LA, MC and MC+LA
    #[arg(long, conflicts_with_all = ["out", "loss_attenuation"])]
    compare: bool,
}

impl Train {
    pub fn run(self, machine: &Machine) -> Result<()> {
        self.data.need_images("")?;
        let paths = self.out.map(|model| (profile_beside(&model), model));
        if let Some((profile, model)) = &paths {
            output::check(model, output::MODEL)?;
            output::check(profile, output::PROFILE)?;
        }
        let classes = CLASSES.map(String::from);
        let mut labelled = self.data.read()?;
        let epochs = self.epochs.into();
        labelled.settle(self.unlabelled.missing_labels, None)?;
        let dataset = Dataset::new(&labelled, &classes, class_of, &self.data.class_map()?)?;
        let backbone = backbone(machine)?;
        let pictures = Pictures::prepare(&backbone, &dataset, &machine.outputs()?, machine.seed)?;
        let Some((profile_path, model_path)) = paths else {
            let passes = self.dropout.unwrap_or(USUAL_PASSES).into();
            return print_json(&train::compare(&pictures, &backbone, &dataset, passes, epochs, machine.seed)?);
        };
        let variant = Variant { attenuation: self.loss_attenuation, passes: self.dropout.unwrap_or(0).into() };
        let (head, examples) = train::train(pictures, &dataset, variant, epochs, machine.seed);
        let stored = head.to_bytes()?;
        let model = Parts::identity(&ModelChoice::File(model_path.clone()).name(), &stored);
        let notes = [labelled.notes.clone(), dataset.notes].concat();
        let corpus = Corpus {
            examples,
            classes: classes.into(),
            unjudged: dataset.classes.unjudged(),
            notes,
            ..Corpus::default()
        };
        let subject = Subject {
            model,
            score_floor: SCORE_FLOOR,
            passes: 0,
            second_look: None,
            results: None,
            center_class: Some(HANDLE),
        };
        let (profile, evaluation) =
            calibrate(&corpus, subject, &Settings { seed: machine.seed, ..Settings::default() }, &Cores)
                .context("the trained heads find too little in images that they didn't see")?;
        leeway_engine::files::write_together(&[
            (&model_path, &stored),
            (&profile_path, &serde_json::to_vec(&profile)?),
        ])?;
        tracing::info!("wrote {} and {}", model_path.display(), profile_path.display());
        print_json(&Report::new(evaluation, corpus.messages(Skin::Command), Skin::Command))
    }
}

/// DINOv2, on the device that the flags choose.
pub fn backbone(machine: &Machine) -> Result<Dinov2> {
    let source = machine.weights()?;
    machine.device.load(|device| Dinov2::load(&source, device), Dinov2::probe)
}
