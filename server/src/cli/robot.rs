//! `leeway scene` and `leeway plan`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use leeway_shared::lift::Ground;
use leeway_shared::plan::Parked;
use leeway_shared::scene::Scene;

use super::machine::Machine;
use super::print_json;
use crate::engine::{Engine, read_profile};
use crate::model::choice::ModelChoice;
use crate::options::{PlanFlags, SceneOptions};
use crate::{depth, files, picture, planning};

#[derive(Debug, clap::Args)]
pub struct SceneCommand {
    /// The colour image
    image: PathBuf,
    /// The depth image: a 16-bit PNG, a float TIFF or EXR, or .npy
    #[arg(long, value_name = "FILE")]
    depth: PathBuf,
    /// parts, or a file from `leeway train`
    #[arg(long, default_value = "parts")]
    model: ModelChoice,
    /// A profile of that model [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    #[command(flatten)]
    options: SceneOptions,
    /// The 4x4 matrix from the depth camera to a world with z up and the floor at 0
    #[arg(long, value_name = "FILE", conflicts_with = "camera_height")]
    camera_pose: Option<PathBuf>,
}

impl SceneCommand {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let picture = picture::decode(&files::read(&self.image)?).with_context(|| self.image.display().to_string())?;
        let depth = depth::decode(&files::read(&self.depth)?, self.options.depth_scale);
        let depth = depth.with_context(|| self.depth.display().to_string())?;
        let pose = self.camera_pose.map(|path| parsed(&path, Ground::parse_pose)).transpose()?;
        let engine = Engine::load(
            &self.model,
            self.profile.as_deref().map(read_profile).transpose()?,
            &machine.weights()?,
            machine.device,
        )?;
        let scene = engine.scene(&picture, &depth, &self.options, pose)?;
        scene.notes.iter().for_each(|note| tracing::warn!("{note}"));
        print_json(&scene)
    }
}

#[derive(Debug, clap::Args)]
pub struct PlanCommand {
    /// A scene's JSON file, or - for standard input
    scene: PathBuf,
    /// Decode the base and seed of this file's first plan, with no search
    #[arg(long, value_name = "PLAN")]
    from: Option<PathBuf>,
    #[command(flatten)]
    flags: PlanFlags,
}

impl PlanCommand {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let scene = parsed(&self.scene, Scene::from_json)?;
        let from = self.from.map(|path| parsed(&path, Parked::from_json)).transpose()?;
        print_json(&planning::plan(&scene, self.flags.options(machine.seed), from)?)
    }
}

fn parsed<T, E: std::error::Error + Send + Sync + 'static>(path: &Path, parse: fn(&str) -> Result<T, E>) -> Result<T> {
    let text = if path == "-" { std::io::read_to_string(std::io::stdin())? } else { files::read_text(path)? };
    parse(&text).with_context(|| path.display().to_string())
}
