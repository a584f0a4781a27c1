//! `leeway fuse`.

use std::path::PathBuf;

use anyhow::Result;
use leeway_engine::files::parsed;
use leeway_shared::core::message::Skin;
use leeway_shared::report::robot::word_scene;
use leeway_shared::scene::Scene;
use leeway_shared::scene::fuse::fuse;

use super::print_json;

#[derive(Debug, clap::Args)]
pub struct FuseCommand {
    /// JSON files, oldest first, each with a scene or a list of scenes; - is standard input
    #[arg(required = true)]
    scenes: Vec<PathBuf>,
}

impl FuseCommand {
    pub fn run(self) -> Result<()> {
        let mut scenes = Vec::new();
        for path in &self.scenes {
            scenes.extend(parsed(path, Scene::list_from_json)?);
        }
        let scene = word_scene(fuse(&scenes)?, Skin::Command);
        scene.notes.iter().for_each(|note| tracing::warn!("{note}"));
        print_json(&scene)
    }
}
