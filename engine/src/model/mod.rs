//! The detectors, their weights and the devices that run them.

pub mod agreement;
pub mod cache;
pub mod choice;
pub mod detr;
pub mod detr_graph;
mod detr_seeded;
pub mod device;
pub mod dinov2;
pub mod download;
mod graph;
pub mod head;
pub mod onnx;
pub mod parts;
pub mod runtime;
pub mod weights;

use anyhow::Result;
use image::RgbImage;
use leeway_shared::calibrate::labels::place_of;
use leeway_shared::gate::candidate::{Candidates, ModelIdentity};
use leeway_shared::gate::decode::onnx::Recipe;
use leeway_shared::gate::export::Categories;
use leeway_shared::report::site::Model;
use tract_onnx::prelude::Tensor;

use self::cache::OutputCache;
use self::device::Device;
use self::runtime::Network;

/// The most dropout passes that a model may run.
pub const MAX_PASSES: u8 = 50;

/// Pixels in; boxes, scores and features out.
pub trait Detector: Send + Sync {
    /// What it is and where it runs.
    fn description(&self) -> &Description;

    /// The class that a labeller's name stands for.
    fn class_of(&self, label: &str) -> Option<usize> {
        place_of(&self.description().classes, label)
    }

    /// The candidates above the score floor.
    fn detect(&self, picture: &RgbImage, cache: &OutputCache) -> Result<Candidates>;

    /// How it is read, if it is an ONNX file.
    fn recipe(&self) -> Option<&Recipe> {
        None
    }

    /// Its network, to be timed and compared alone.
    fn network(&self) -> &dyn Network;

    /// What the network takes for a picture.
    fn inputs(&self, picture: &RgbImage) -> Result<Vec<Tensor>>;

    /// What [`agreement::probe`] gives.
    fn probe(&self) -> Result<Vec<Tensor>> {
        agreement::probe(self.network(), |picture| self.inputs(picture))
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
    /// The least score that it reports.
    pub score_floor: f32,
    /// Where it runs.
    pub device: Device,
}

impl Description {
    /// As a page names it.
    pub fn model(&self) -> Model {
        let (name, classes, category_ids) = (&self.identity.name, self.classes.clone(), self.category_ids.clone());
        Model { name: name.clone(), id: name.clone(), classes, category_ids }
    }

    /// Its classes, as exports need them.
    pub fn categories(&self) -> Categories<'_> {
        Categories { names: &self.classes, ids: &self.category_ids }
    }
}
