//! A detector whose network Leeway runs itself.

use anyhow::Result;
use image::RgbImage;
use tract_onnx::prelude::Tensor;

use super::agreement;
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

    /// Its outputs on the test images of [`agreement::probe`].
    fn probe(&self) -> Result<Vec<Tensor>> {
        agreement::probe(self.network(), |picture| self.inputs(picture))
    }
}
