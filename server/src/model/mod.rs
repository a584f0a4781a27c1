//! The detectors, their weights and the devices that run them.

pub mod cache;
pub mod detr;
mod detr_graph;
pub mod device;
pub mod dinov2;
mod graph;
pub mod head;
mod network;
pub mod parts;
pub mod pixels;
pub mod weights;

use anyhow::Result;
use image::RgbImage;
use leeway_shared::candidate::{Candidates, ModelIdentity};
use leeway_shared::labels::plain_name;

use self::cache::OutputCache;
use self::device::Device;

/// Pixels in; boxes, scores and features out.
pub trait Detector: Send + Sync {
    /// What it is and where it runs.
    fn description(&self) -> &Description;

    /// The class that a labeller's name stands for.
    fn class_of(&self, label: &str) -> Option<usize> {
        self.description().classes.iter().position(|class| plain_name(class) == plain_name(label))
    }

    /// The candidates above the score floor.
    fn detect(&self, picture: &RgbImage, cache: &OutputCache) -> Result<Candidates>;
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
