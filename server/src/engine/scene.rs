//! From a picture to a scene.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use image::{RgbImage, imageops};
use leeway_shared::decode::parts;
use leeway_shared::lift::{ColorImage, DepthImage, Ground, Sightings, Turn, lift, lift_photo};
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
        ensure!(
            (0..parts::CLASSES.len()).all(|class| profile.evidence.judges(class)),
            "a scene's sigma needs a profile whose labels had both panels and handles"
        );
        let ground = pose.or(options.camera_height.map(Ground::CameraHeight)).unwrap_or(Ground::Search);
        let sight = |picture: &RgbImage| -> Result<Sightings> {
            let found = self.detector.detect(picture, &OutputCache(None))?;
            Ok(Sightings::new(&found, &profile.assess(&found)))
        };
        let size = [picture.width(), picture.height()];
        let Some(depth) = depth else {
            return Ok(lift_photo(&sight(picture)?, &options.photo(size, focal_mm, ground), options.kind)?);
        };
        // The detector knows only upright pictures.
        let turn = if let Ground::CameraPose(pose) = &ground { Turn::of(pose) } else { Turn::default() };
        let upright = match turn.0 {
            1 => Cow::Owned(imageops::rotate270(picture)),
            2 => Cow::Owned(imageops::rotate180(picture)),
            3 => Cow::Owned(imageops::rotate90(picture)),
            _ => Cow::Borrowed(picture),
        };
        let mut sightings = sight(&upright)?;
        turn.apply(&mut sightings, upright.dimensions().into());
        let (color, rig) = (ColorImage { size, rgb: picture }, options.rig(size).map_err(anyhow::Error::msg)?);
        Ok(lift(&sightings, Some(color), depth, &rig, &ground, options.kind)?)
    }
}
