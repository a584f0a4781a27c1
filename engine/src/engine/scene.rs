//! From a picture to a scene.

use anyhow::{Result, ensure};
use image::RgbImage;
use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::gate::decode::parts;
use leeway_shared::gate::profile::Profile;
use leeway_shared::scene::Scene;
use leeway_shared::scene::lift::{ColorImage, DepthImage, Ground, Sightings, Up, lift, lift_photo};

use super::Engine;
use super::look::look;
use crate::camera::frame::Frame;
use crate::camera::near;
use crate::model::cache::OutputCache;
use crate::model::upright;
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
        let frame = Frame::undistorted(picture, depth, options, ground)?.cropped();
        let (frame, sightings) = self.sight(profile, frame, cache)?;
        let Frame { picture, depth, options, ground, straightening } = frame;
        let size = picture.dimensions().into();
        let color = Some(ColorImage { size, rgb: &picture });
        let scene = match depth {
            None => lift_photo(&sightings, color, &options.photo(size, focal_mm, ground), options.kind)?,
            Some(depth) => {
                let worktop = options.worktop_height.filter(|_| ground == Ground::Search);
                let ground = worktop.map_or(ground, Ground::WorktopHeight);
                lift(&sightings, color, &depth, &options.rig(size)?, &ground, options.kind)?
            }
        };
        Ok(straightening.stored(scene))
    }

    /// The frame turned upright, since the networks know no other, and what they see in it.
    fn sight<'a>(&self, profile: &Profile, frame: Frame<'a>, cache: &OutputCache) -> Result<(Frame<'a>, Sightings)> {
        let model = self.detector.as_parts();
        let features =
            |frame: &Frame<'_>, cells| model.map(|it| it.features_at(&frame.picture, cells, cache)).transpose();
        let cells = frame.depth.as_deref().map_or(parts::LONG_SIDE_CELLS, near::cells);
        let of_pose = if let Ground::CameraPose(pose) = &frame.ground { Some(Up::of(pose)) } else { None };
        let is_near = cells < parts::LONG_SIDE_CELLS;
        // A handle on a bare front looks much the same any way up.
        let stated = frame.options.up.or(of_pose).or(is_near.then_some(Up::Top));
        let as_taken = if stated.is_none() { features(&frame, cells)? } else { None };
        let up = match model.zip(as_taken.as_ref()) {
            Some((model, as_taken)) => upright::up(model, &frame.picture, as_taken, cache)?,
            None => stated.unwrap_or_default(),
        };
        let frame = frame.upright(up);
        let upright = match as_taken {
            Some(as_taken) if up == Up::Top => Some(as_taken),
            _ => features(&frame, cells)?,
        };
        let size = frame.picture.dimensions().into();
        let searched = near::searched(cells, size);
        let mut sightings = look(&*self.detector, profile, &frame.picture, upright, searched, cache)?;
        if is_near {
            near::add_whole_front(&mut sightings, size);
        }
        Ok((frame, sightings))
    }
}
