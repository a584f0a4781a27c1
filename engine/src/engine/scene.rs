//! From a picture to a scene.

use std::borrow::Cow;

use anyhow::{Result, ensure};
use image::{RgbImage, imageops};
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::gate::decode::parts;
use leeway_shared::scene::Scene;
use leeway_shared::scene::lift::{ColorImage, DepthImage, Ground, Turn, lift, lift_photo};

use super::Engine;
use super::look::look;
use crate::model::cache::OutputCache;
use crate::options::SceneOptions;

/// Why an engine can't build scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartsModelError {
    /// Its model finds other classes than panels and handles.
    NotParts,
    /// Its model has no profile.
    NoProfile,
    /// Its profile's labels lacked panels or handles.
    ClassUnjudged,
}

impl Explain for PartsModelError {
    fn code(&self) -> &'static str {
        match self {
            Self::NotParts => "not_a_parts_model",
            Self::NoProfile => "scene_needs_profile",
            Self::ClassUnjudged => "profile_lacks_parts",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::NotParts => "a scene needs a model of panels and handles: parts, or one from `leeway train`".into(),
            Self::NoProfile => {
                format!("a scene's sigma needs the model's profile: give it with {}", skin.option("profile"))
            }
            Self::ClassUnjudged => "a scene's sigma needs a profile whose labels had both panels and handles".into(),
        }
    }
}

impl Engine {
    /// Whether it finds panels and handles, and so can build scenes.
    pub fn finds_parts(&self) -> bool {
        self.detector.description().classes == parts::CLASSES
    }

    /// The scene in an RGB-D frame or a plain photo. `focal_mm` is what the picture's file states, and `pose` the
    /// camera's, if it is known. Its notes are codes, which `report::robot::word_scene` words.
    pub fn scene(
        &self,
        picture: &RgbImage,
        focal_mm: Option<f64>,
        depth: Option<&DepthImage>,
        options: &SceneOptions,
        pose: Option<Ground>,
        cache: &OutputCache,
    ) -> Result<Scene> {
        ensure!(self.finds_parts(), PartsModelError::NotParts);
        let profile = self.profile.as_ref().ok_or(PartsModelError::NoProfile)?;
        ensure!((0..parts::CLASSES.len()).all(|class| profile.evidence.judges(class)), PartsModelError::ClassUnjudged);
        let ground = pose.or(options.camera_height.map(Ground::CameraHeight)).unwrap_or(Ground::Search);
        let sight = |picture: &RgbImage| look(&*self.detector, profile, picture, cache);
        let size = [picture.width(), picture.height()];
        let Some(depth) = depth else {
            let color = Some(ColorImage { size, rgb: picture });
            return Ok(lift_photo(&sight(picture)?, color, &options.photo(size, focal_mm, ground), options.kind)?);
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
        let color = ColorImage { size, rgb: picture };
        let rig = options.rig(size)?;
        Ok(lift(&sightings, Some(color), depth, &rig, &ground, options.kind)?)
    }
}
