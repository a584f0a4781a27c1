//! A detector whose network Leeway runs itself.

use anyhow::Result;
use image::RgbImage;
use leeway_shared::gate::profile::Profile;
use tract_onnx::prelude::Tensor;

use super::agreement::Probe;
use super::detector::Detector;
use super::runtime::{Network, Runtime};

/// Gives the network apart from its pre- and post-processing, to be timed and compared between back ends.
pub trait NetworkDetector: Detector {
    /// The compiled graph.
    fn network(&self) -> &dyn Network;

    /// The back end that it was compiled for.
    fn runtime(&self) -> Runtime;

    /// What the network takes for a picture.
    fn inputs(&self, picture: &RgbImage) -> Result<Vec<Tensor>>;
}

impl dyn NetworkDetector {
    /// Its outputs on test pictures, and its boxes in these photos with their risks by `profile`.
    pub fn probe(&self, profile: Option<&Profile>, photos: &[RgbImage]) -> Result<Probe> {
        Probe::of_network(self.network(), |picture| self.inputs(picture))?.with_boxes(self, profile, photos)
    }
}
