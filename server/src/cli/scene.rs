//! `leeway scene`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use leeway_engine::camera::CameraInfo;
use leeway_engine::engine::{Engine, read_profile};
use leeway_engine::model::cache::OutputCache;
use leeway_engine::model::choice::ModelChoice;
use leeway_engine::model::geometry;
use leeway_engine::options::SceneOptions;
use leeway_engine::{depth, files};
use leeway_shared::core::message::Skin;
use leeway_shared::report::robot::word_scene;
use leeway_shared::scene::lift::Ground;
use leeway_vision::picture;

use super::machine::Machine;
use super::print_json;
use crate::flags::scene::{NumbersOrFile, SceneFlags};

#[derive(Debug, clap::Args)]
pub struct SceneCommand {
    /// The colour image
    image: PathBuf,
    /// The depth image: a 16-bit PNG or PGM, a float TIFF or EXR, or .npy [default: none, for a plain photo]
    #[arg(long, value_name = "FILE")]
    depth: Option<PathBuf>,
    /// parts, or a file from `leeway train`
    #[arg(long, default_value = "parts")]
    model: ModelChoice,
    /// A profile of that model [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    #[command(flatten)]
    flags: SceneFlags<NumbersOrFile>,
    /// The colour camera's ROS camera_info, as YAML or JSON. --intrinsics takes such a file too
    #[arg(long, value_name = "FILE", conflicts_with = "intrinsics")]
    camera_info: Option<PathBuf>,
    /// The depth camera's, where depth is not registered to colour
    #[arg(long, value_name = "FILE", conflicts_with = "depth_intrinsics")]
    depth_camera_info: Option<PathBuf>,
    /// The 4x4 matrix from the camera (with depth, the depth camera) to a world with z up and the floor at 0
    #[arg(long, value_name = "FILE", conflicts_with = "camera_height")]
    camera_pose: Option<PathBuf>,
    /// Keeps the network's outputs in the cache folder, so that another run on this picture skips it
    #[arg(long)]
    keep_outputs: bool,
}

impl SceneCommand {
    pub fn run(self, machine: &Machine) -> Result<()> {
        let camera_info = read_camera_info(self.camera_info, self.flags.intrinsics.clone())?;
        let depth_camera_info = read_camera_info(self.depth_camera_info, self.flags.depth_intrinsics.clone())?;
        let options = SceneOptions { camera_info, depth_camera_info, ..self.flags.options() };
        options.check(self.depth.is_some())?;
        let image = files::read(&self.image)?;
        let picture = picture::decode(&image).with_context(|| self.image.display().to_string())?;
        let read_depth = |path: PathBuf| {
            let bytes = files::read(&path)?;
            picture::check_turned_alike(&image, &bytes)?;
            depth::decode(&bytes, options.depth_scale).with_context(|| path.display().to_string())
        };
        let depth = self.depth.map(read_depth).transpose()?;
        let pose = self.camera_pose.map(|path| files::parsed(&path, Ground::parse_pose)).transpose()?;
        geometry::compile_ahead();
        let engine = Engine::load(
            &self.model,
            self.profile.as_deref().map(read_profile).transpose()?,
            &machine.weights()?,
            &machine.device,
        )?;
        let cache = if self.keep_outputs { machine.outputs()? } else { OutputCache(None) };
        let scene = engine.scene(&picture, picture::focal_mm(&image), depth.as_ref(), &options, pose, &cache)?;
        let scene = word_scene(scene, Skin::Command);
        scene.notes.iter().for_each(|note| tracing::warn!("{note}"));
        print_json(&scene)
    }
}

/// The file that either of a camera's two flags names.
fn read_camera_info(file: Option<PathBuf>, intrinsics: Option<NumbersOrFile>) -> Result<Option<CameraInfo>> {
    let file = if let Some(NumbersOrFile::File(named)) = intrinsics { Some(named) } else { file };
    file.map(|path| files::parsed(&path, CameraInfo::parse)).transpose()
}
