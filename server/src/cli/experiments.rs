//! `leeway experiments`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use leeway_engine::batch::Cores;
use leeway_engine::dataset::Dataset;
use leeway_engine::engine::Engine;
use leeway_engine::model::choice::ModelChoice;
use leeway_research::experiments::{
    Handles, HeldOutErrors, Yaws, agreement, markdown, paper_tables, planning_tables, plot,
};
use leeway_research::sequence::Sequence;
use leeway_research::train::held_out;
use leeway_shared::gate::decode::parts::{CLASSES, class_of};

use super::data::Data;
use super::machine::Machine;
use super::owned::OwnedFolder;
use super::train::{USUAL_EPOCHS, backbone};

const MANIFEST: &str = ".leeway-experiments.json";
const FILES: [&str; 5] = ["tables.md", "tables.json", "nll.svg", "errors.json", "yaw.json"];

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

        let handles = self.data.as_ref().map(|data| self.handles(data, machine)).transpose()?;
        if handles.is_none() {
            tracing::warn!(
                "with no --labels and --images, the handle's pixel errors, the lambda sweep and Table V are left out"
            );
        }
        let yaws = Yaws::measure(self.fronts.into(), machine.seed, &Cores)?;
        let mut tables = paper_tables(handles.as_ref(), &yaws, machine.seed);
        if let Some(sequence) = sequence {
            let engine = Engine::load(&ModelChoice::Parts, None, &machine.weights()?, &machine.device)?;
            tables.extend(agreement(&sequence.lift(&engine, &machine.outputs()?)?, machine.seed)?);
        }
        let errors = HeldOutErrors::new(handles.as_ref(), &yaws);
        tables.extend(planning_tables(&errors, self.kitchens.into(), machine.seed, &Cores));

        let text = markdown(&tables);
        let contents = [
            text.clone(),
            serde_json::to_string(&tables)?,
            plot(handles.as_ref(), &yaws),
            serde_json::to_string(&errors)?,
            serde_json::to_string(&yaws.model)?,
        ];
        claim()?.replace(&BTreeMap::from_iter(FILES.map(PathBuf::from).into_iter().zip(contents)))?;
        tracing::info!("wrote {} in {}", FILES.join(", "), self.out.display());
        Ok(write!(std::io::stdout(), "{text}")?)
    }

    fn handles(&self, data: &Data, machine: &Machine) -> Result<Handles> {
        let labelled = data.read()?;
        let dataset = Dataset::new(&labelled, &CLASSES.map(String::from), class_of, &data.class_map()?)?;
        let photos = held_out(&dataset, || backbone(machine), &machine.outputs()?, self.epochs.into(), machine.seed)?;
        Ok(Handles::measure(&photos, machine.seed, &Cores)?)
    }
}
