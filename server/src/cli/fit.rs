//! The commands that read labelled images: `calibrate`, `evaluate` and `train`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use leeway_shared::calibrate::Figures;
use leeway_shared::decode::parts::{CLASSES, SCORE_FLOOR, class_of};
use leeway_shared::gate::GateRequest;
use leeway_shared::profile::{Assessment, Profile};
use serde::Serialize;

use super::machine::Machine;
use super::{ModelOptions, print_json};
use crate::dataset::Dataset;
use crate::engine::ModelChoice;
use crate::files::{read, temporary_beside, write_atomically};
use crate::model::Detector;
use crate::model::dinov2::Dinov2;
use crate::model::parts::Parts;
use crate::model::pixels::Planes;
use crate::options::BudgetOptions;
use crate::{calibration, train};

/// Labelled images.
#[derive(Debug, clap::Args)]
pub struct Data {
    /// A COCO JSON file, or a folder of YOLO text files
    #[arg(long, value_name = "PATH")]
    labels: PathBuf,
    /// The folder that holds the images
    #[arg(long, value_name = "DIR")]
    images: PathBuf,
}

impl Data {
    fn open(&self, detector: &dyn Detector) -> Result<Dataset> {
        Dataset::open(&self.labels, &self.images, &detector.description().classes, |label| detector.class_of(label))
    }
}

/// Fails before the long work, and never lets a slip of the hand replace labels or any other foreign file.
fn check_out(path: &Path, kind: &str, marker: &str) -> Result<()> {
    temporary_beside(path).with_context(|| format!("can't write {}", path.display()))?;
    if path.exists() {
        let bytes = read(path)?;
        let is_own = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]).contains(marker);
        ensure!(
            is_own || bytes.is_empty(),
            "{} exists and is not a Leeway {kind}; choose another --out",
            path.display()
        );
    }
    Ok(())
}

fn save(profile: &Profile, path: &Path) -> Result<()> {
    write_atomically(path, &serde_json::to_vec(profile)?)?;
    tracing::info!("wrote {}", path.display());
    Ok(())
}

#[derive(Debug, clap::Args)]
pub struct Calibrate {
    #[command(flatten)]
    data: Data,
    /// Where to write the profile
    #[arg(long, value_name = "PROFILE")]
    out: PathBuf,
    /// detr, parts, or a file from `leeway train`
    #[arg(long, default_value = "detr")]
    model: ModelChoice,
    #[command(flatten)]
    budget: BudgetOptions,
}

impl Calibrate {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let default = self.budget.request(GateRequest::default())?;
        check_out(&self.out, "profile", "leeway_profile")?;
        let detector = self.model.load(&machine.weights()?, machine.device)?;
        let examples = calibration::examples(&*detector, &self.data.open(&*detector)?, &machine.outputs()?)?;
        let model = detector.description();
        let (profile, figures) = calibration::fit(
            &examples,
            model.identity.clone(),
            &model.classes,
            model.score_floor,
            default,
            machine.seed,
        )?;
        save(&profile, &self.out)?;
        print_json(&figures)
    }
}

#[derive(Debug, clap::Args)]
pub struct Evaluate {
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    budget: BudgetOptions,
}

impl Evaluate {
    pub fn run(self, machine: &Machine) -> Result<()> {
        #[derive(Serialize)]
        struct Evaluation {
            images_fitted_on: usize,
            #[serde(flatten)]
            figures: Figures,
        }
        let engine = self.model.load(machine)?;
        let (profile, gate) =
            engine.profile.as_ref().zip(engine.gate(&self.budget)?).context("give --profile to evaluate")?;
        let examples =
            calibration::examples(&*engine.detector, &self.data.open(&*engine.detector)?, &machine.outputs()?)?;
        let images_fitted_on =
            examples.iter().filter(|example| profile.fitted_on.contains(&example.fingerprint)).count();
        if images_fitted_on > 0 {
            tracing::warn!("the profile was fitted on {images_fitted_on} of these images, so the figures flatter it");
        }
        let assessments: Vec<Assessment> = examples.iter().flat_map(|example| profile.assess(&example.found)).collect();
        let figures = Figures::measure(&examples, &assessments, &profile.evidence.classes, gate);
        print_json(&Evaluation { images_fitted_on, figures })
    }
}

#[derive(Debug, clap::Args)]
pub struct Train {
    #[command(flatten)]
    data: Data,
    /// Where to write the model. Its profile goes beside it, with .profile.json in place of any .safetensors
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Passes over the images, for each of the six heads
    #[arg(long, default_value_t = 16, value_parser = clap::value_parser!(u16).range(1..))]
    epochs: u16,
}

impl Train {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let out = self.out.to_string_lossy();
        let profile_path = PathBuf::from(format!("{}.profile.json", out.trim_end_matches(".safetensors")));
        check_out(&self.out, "model", "leeway_parts")?;
        check_out(&profile_path, "profile", "leeway_profile")?;
        let classes = CLASSES.map(String::from);
        let dataset = Dataset::open(&self.data.labels, &self.data.images, &classes, class_of)?;
        let source = machine.weights()?;
        let warm_up = |backbone: &Dinov2| backbone.tokens(&Planes::from_fn(224, 224, |_, _, _| 0.0)).map(drop);
        let backbone = machine.device.load(|device| Dinov2::load(&source, device), warm_up)?;
        let (head, examples) =
            train::train(&backbone, &dataset, &machine.outputs()?, self.epochs.into(), machine.seed)?;
        let stored = head.to_bytes()?;
        let identity = Parts::identity(&ModelChoice::File(self.out.clone()).name(), &stored);
        let (profile, figures) =
            calibration::fit(&examples, identity, &classes, SCORE_FLOOR, GateRequest::default(), machine.seed)
                .context("the trained heads find too little in images that they didn't see")?;
        write_atomically(&self.out, &stored)?;
        tracing::info!("wrote {}", self.out.display());
        save(&profile, &profile_path)?;
        print_json(&figures)
    }
}
