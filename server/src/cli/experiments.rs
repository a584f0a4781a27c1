//! `leeway experiments`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use leeway_engine::Engine;
use leeway_engine::batch::Cores;
use leeway_engine::dataset::Dataset;
use leeway_engine::model::choice::ModelChoice;
use leeway_engine::output::OwnedFolder;
use leeway_research::experiments::{self, ExperimentOptions, FILES, Sequence};
use leeway_research::train::{HeldOutPhoto, held_out};
use leeway_shared::gate::decode::parts::{CLASSES, class_of};

use super::data::Data;
use super::machine::Machine;
use super::train::{USUAL_EPOCHS, backbone};

const MANIFEST: &str = ".leeway-experiments.json";

#[derive(Debug, clap::Args)]
#[command(mut_arg("labels", |labels| labels.required(false)))]
pub struct Experiments {
    #[command(flatten)]
    data: Option<Data>,
    /// A sequence of 7-Scenes with its poses, on which one handle is compared across frames
    #[arg(long, value_name = "DIR")]
    rgbd: Option<PathBuf>,
    /// Where to write the tables, the plot, the held-out errors and the fitted model of the yaw's error
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace the files of an earlier run there, if they are as it left them
    #[arg(long)]
    overwrite: bool,
    /// Passes over the images, for each of the six heads
    #[arg(long, default_value_t = USUAL_EPOCHS, value_parser = clap::value_parser!(u16).range(1..))]
    epochs: u16,
    /// How many fronts to render for the yaw
    #[arg(long, value_name = "N", default_value_t = 5000, value_parser = clap::value_parser!(u16).range(200..))]
    fronts: u16,
    /// How many kitchens Table V plans in. Lambda is picked on half as many others
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u16).range(8..))]
    kitchens: u16,
}

impl Experiments {
    pub fn run(self, machine: &Machine) -> Result<()> {
        self.data.as_ref().map(|data| data.need_images("")).transpose()?;
        let sequence = self.rgbd.as_deref().map(Sequence::find).transpose()?;
        let claim = || OwnedFolder::claim(&self.out, MANIFEST, &FILES.map(PathBuf::from), self.overwrite);
        claim()?;

        let photos = self.data.as_ref().map(|data| self.photos(data, machine)).transpose()?;
        if photos.is_none() {
            tracing::warn!(
                "with no --labels and --images, the handle's pixel errors, the lambda sweep and Table V are left out"
            );
        }
        let lift = |sequence: Sequence| {
            let engine = Engine::load(&ModelChoice::Parts, None, &machine.weights()?, &machine.device)?;
            sequence.lift(&engine, &machine.outputs()?)
        };
        let options =
            ExperimentOptions { fronts: self.fronts.into(), kitchens: self.kitchens.into(), seed: machine.seed };
        let results = experiments::run(photos.as_deref(), || sequence.map(lift).transpose(), options, &Cores)?;
        claim()?.replace(&BTreeMap::from_iter(FILES.map(PathBuf::from).into_iter().zip(results.contents)))?;
        tracing::info!("wrote {} in {}", FILES.join(", "), self.out.display());
        Ok(write!(std::io::stdout(), "{}", results.markdown)?)
    }

    fn photos(&self, data: &Data, machine: &Machine) -> Result<Vec<HeldOutPhoto>> {
        let labelled = data.read()?;
        let dataset = Dataset::new(&labelled, &CLASSES.map(String::from), class_of, &data.class_map()?)?;
        held_out(&dataset, || backbone(machine), &machine.outputs()?, self.epochs.into(), machine.seed)
    }
}
