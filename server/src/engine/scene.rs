//! From a picture to a scene.

use anyhow::{Context, Result, ensure};
use image::RgbImage;
use leeway_shared::decode::parts;
use leeway_shared::lift::{DepthImage, Ground, Sightings, lift, lift_photo};
use leeway_shared::scene::Scene;

use super::Engine;
use crate::model::cache::OutputCache;
use crate::options::SceneOptions;

impl Engine {
    /// Whether it finds panels and handles, and so can build scenes.
    pub fn finds_parts(&self) -> bool {
        self.detector.description().classes == parts::CLASSES
    }

    /// The scene in an RGB-D frame or a plain photo. `focal_mm` is what the picture's file states, and `pose` what
    /// `--camera-pose` holds.
    pub fn scene(
        &self,
        picture: &RgbImage,
        focal_mm: Option<f64>,
        depth: Option<&DepthImage>,
        options: &SceneOptions,
        pose: Option<Ground>,
    ) -> Result<Scene> {
        ensure!(self.finds_parts(), "a scene needs a model of panels and handles: parts, or one from `leeway train`");
        let profile =
            self.profile.as_ref().context("a scene's sigma needs the model's profile: give it with --profile")?;
        let ground = pose.or(options.camera_height.map(Ground::CameraHeight)).unwrap_or(Ground::Search);
        let found = self.detector.detect(picture, &OutputCache(None))?;
        let sightings = Sightings::new(&found, &profile.assess(&found));
        let size = [picture.width(), picture.height()];
        Ok(match depth {
            Some(depth) => {
                lift(&sightings, depth, &options.rig(size).map_err(anyhow::Error::msg)?, &ground, options.kind)?
            }
            None => lift_photo(&sightings, &options.photo(size, focal_mm, ground), options.kind)?,
        })
    }
}
