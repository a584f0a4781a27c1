//! What the engine needs of a detector.

use anyhow::Result;
use image::RgbImage;
use leeway_shared::calibrate::labels::place_of;
use leeway_shared::gate::candidate::{Candidates, ModelIdentity};
use leeway_shared::gate::decode::onnx::Recipe;
use leeway_shared::gate::export::Categories;
use leeway_shared::gate::views::{SecondLook, View, Vote};
use leeway_shared::report::site::Model;
use leeway_vision::views::look_again;

use super::cache::OutputCache;
use super::device::Device;
use super::parts::Parts;

/// The most dropout passes that a model may run.
pub const MAX_PASSES: u8 = 50;

/// Pixels in; boxes, scores and features out. It needn't be a network that Leeway runs.
///
/// ```
/// use image::RgbImage;
/// use leeway_engine::model::cache::OutputCache;
/// use leeway_engine::model::device::Device;
/// use leeway_engine::model::{Description, Detector};
/// use leeway_shared::gate::candidate::{Candidates, ModelIdentity};
///
/// /// Stands for a camera's own detector, a remote service or another runtime.
/// struct OnCamera(Description);
///
/// impl Detector for OnCamera {
///     fn description(&self) -> &Description {
///         &self.0
///     }
///
///     fn detect(&self, picture: &RgbImage, _: &OutputCache) -> anyhow::Result<Candidates> {
///         Ok(Candidates { size: Some(picture.dimensions().into()), items: Vec::new() })
///     }
/// }
///
/// let detector = OnCamera(Description {
///     identity: ModelIdentity { name: "on-camera".into(), weights: "firmware 4.2".into(), preprocessing: String::new() },
///     classes: vec!["person".into()],
///     category_ids: vec![1],
///     center_class: None,
///     score_floor: 0.1,
///     device: Device::external("npu"),
/// });
/// let engine = leeway_engine::Engine { detector: std::sync::Arc::new(detector), profile: None };
/// let found = engine.detect(None, &RgbImage::new(64, 48), None, &OutputCache(None))?;
/// assert_eq!((found.width, found.device.as_str()), (64, "npu"));
/// # anyhow::Ok(())
/// ```
pub trait Detector: Send + Sync {
    /// What it is and where it runs.
    fn description(&self) -> &Description;

    /// The class that a labeller's name stands for.
    fn class_of(&self, label: &str) -> Option<usize> {
        place_of(&self.description().classes, label)
    }

    /// The candidates above the score floor.
    fn detect(&self, picture: &RgbImage, cache: &OutputCache) -> Result<Candidates>;

    /// What it proposes in the pixels of a further view. It may give more than its candidates, and work smaller.
    fn votes(&self, pixels: &RgbImage, _: View, cache: &OutputCache) -> Result<Vec<Vote>> {
        Ok(Vote::of(&self.detect(pixels, cache)?))
    }

    /// The candidates that it `found` in a picture, after a profile's second look if that has one; and how many views
    /// it ran.
    fn look_again(
        &self,
        second_look: Option<&SecondLook>,
        picture: &RgbImage,
        found: Candidates,
        cache: &OutputCache,
    ) -> Result<(Candidates, Option<usize>)> {
        look_again(second_look, picture, found, |pixels, view| self.votes(pixels, view, cache))
    }

    /// How it is read, if it is an ONNX file.
    fn recipe(&self) -> Option<&Recipe> {
        None
    }

    /// Itself, if it is a parts model, whose features the heads of a scene read too.
    fn as_parts(&self) -> Option<&Parts> {
        None
    }
}

/// The facts about a loaded detector.
#[derive(Clone, Debug)]
pub struct Description {
    /// What its profiles are tied to.
    pub identity: ModelIdentity,
    /// The labels that it gives.
    pub classes: Vec<String>,
    /// Each class's id in COCO results.
    pub category_ids: Vec<usize>,
    /// The class that is located by its centre, as a keypoint is.
    pub center_class: Option<usize>,
    /// The least score that it reports.
    pub score_floor: f32,
    /// Where it runs.
    pub device: Device,
}

impl Description {
    /// Its entry in a site's manifest.
    pub fn model(&self) -> Model {
        let name = &self.identity.name;
        let classes = self.classes.clone();
        let category_ids = self.category_ids.clone();
        Model { name: name.clone(), id: name.clone(), classes, category_ids }
    }

    /// Its classes, as exports need them.
    pub fn categories(&self) -> Categories<'_> {
        Categories { names: &self.classes, ids: &self.category_ids }
    }
}
