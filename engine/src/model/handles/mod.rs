//! A second look at the detector's handles, at full resolution.
//!
//! [`Handles::refine`] cuts a window about each candidate. A small U-Net, which `tools/heads/handles` trains, maps
//! each window, and the maps' peaks are merged into one sighting for each handle.

mod merged;
mod peaks;
#[cfg(test)]
mod tests;
mod window;

use anyhow::Result;
use image::RgbImage;
use leeway_shared::scene::lift::Sighting;
use tract_onnx::prelude::Tensor;

use self::peaks::{Map, Peak};
use self::window::{SIDE, Window};
use super::exported_head::ExportedHead;
use super::runtime::floats;
use crate::batch::each_input;

/// Only so many candidates are looked at, which bounds the time.
const MAX_WINDOWS: usize = 48;

/// The built-in network. It reads only pixels, so it serves any parts model.
pub struct Handles(ExportedHead);

impl Handles {
    /// Reads it.
    pub fn load() -> Result<Self> {
        ExportedHead::load(leeway_models::HANDLES_HEAD).map(Self)
    }

    /// The handles at and beside the detector's candidates, which include its weak ones and come best first. They are
    /// by falling score.
    pub fn refine(&self, picture: &RgbImage, candidates: &[Sighting]) -> Result<Vec<Sighting>> {
        let size = [picture.width(), picture.height()];
        let peaks: Vec<Vec<Peak>> = each_input(candidates.len().min(MAX_WINDOWS), |place| {
            let window = Window::about(candidates[place].bbox, size.into());
            Ok(self.map(picture, window)?.peaks(window, candidates[place].score))
        })?;
        Ok(merged::sightings(peaks.into_iter().flatten().collect(), candidates, size))
    }

    /// The mean of what it makes of the window and of its mirror image.
    fn map(&self, picture: &RgbImage, window: Window) -> Result<Map> {
        let run = |values: &[f32]| floats(&self.0.run(vec![Tensor::from_shape(&[1, 3, SIDE, SIDE], values)?])?);
        let mut values = window.input(picture)?;
        let plain = run(&values)?;
        values.chunks_mut(SIDE).for_each(<[f32]>::reverse);
        Ok(Map::mean(&plain, &run(&values)?))
    }
}
