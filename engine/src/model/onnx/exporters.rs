//! What exporters record of a network's preprocessing: RF-DETR in the file's metadata, and MMDeploy in a `pipeline.json`
//! beside it. A description file comes first.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use leeway_shared::gate::decode::onnx::{Described, Pixels, RecipeError, Resize};
use serde::Deserialize;
use serde_json::Value;
use tract_onnx::pb::ModelProto;

use crate::files::read_text;

/// Two normalisations are one if they differ by less than this share of a pixel's whole range.
const MAX_PIXEL_GAP: f32 = 0.005;

/// RF-DETR's `rfdetr_inference`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RfDetrMetadata {
    pub class_id_to_name: BTreeMap<usize, String>,
    input_shape: Option<[i64; 4]>,
    /// Of pixels from 0 to 1.
    means: Vec<f32>,
    stds: Vec<f32>,
    resize_antialias: Option<bool>,
}

impl RfDetrMetadata {
    pub fn of(proto: &ModelProto) -> Result<Option<Self>> {
        let entry = proto.metadata_props.iter().find(|entry| entry.key == "rfdetr_inference");
        let read = entry.map(|entry| serde_json::from_str(&entry.value)).transpose();
        read.context("its metadata `rfdetr_inference` can't be read")
    }

    /// The width and height that it was exported at.
    pub fn size(&self) -> Option<[u32; 2]> {
        let [_, _, height, width] = self.input_shape?;
        Some([width.try_into().ok()?, height.try_into().ok()?])
    }

    pub fn complete(&self, described: &mut Described) -> Result<(), RecipeError> {
        let to_255 = |shares: &[f32]| Vec::from_iter(shares.iter().map(|share| 255.0 * share));
        if described.pixels.is_none() && !self.means.is_empty() {
            described.pixels = Some(pixels(&to_255(&self.means), &to_255(&self.stds), true)?);
        }
        described.antialias = described.antialias.or(self.resize_antialias);
        Ok(())
    }
}

/// The preprocessing steps of MMDeploy's `pipeline.json`, which `--dump-info` writes.
pub struct Pipeline(Vec<Value>);

impl Pipeline {
    /// `None` if the folder has no such file.
    pub fn in_folder(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join("pipeline.json");
        if !path.exists() {
            return Ok(None);
        }
        let file: Value = serde_json::from_str(&read_text(&path)?).with_context(|| path.display().to_string())?;
        Ok(file["pipeline"]["tasks"][0]["transforms"].as_array().cloned().map(Self))
    }

    fn step(&self, kind: &str) -> Option<&Value> {
        self.0.iter().find(|step| step["type"] == kind)
    }

    /// The width and height that it resizes to, padded to the coarsest stride that detectors have.
    pub fn size(&self) -> Option<[u32; 2]> {
        let [height, width]: [u32; 2] = Deserialize::deserialize(&self.step("Resize")?["size"]).ok()?;
        Some([width.checked_next_multiple_of(32)?, height.checked_next_multiple_of(32)?])
    }

    pub fn complete(&self, described: &mut Described) -> Result<(), RecipeError> {
        if described.pixels.is_none() {
            let list = |step: &Value, key: &str| Vec::<f32>::deserialize(&step[key]).unwrap_or_default();
            let of_step = |step: &Value| pixels(&list(step, "mean"), &list(step, "std"), step["to_rgb"] == true);
            described.pixels = Some(self.step("Normalize").map_or(Ok(Pixels::Bgr255), of_step)?);
        }
        let keeps_ratio = self.step("Resize").is_some_and(|step| step["keep_ratio"] == true);
        let own = keeps_ratio.then_some(Resize::PadCorner).or(self.step("LetterResize").map(|_| Resize::PadCenter));
        described.resize = described.resize.or(own);
        Ok(())
    }
}

/// The kind of pixels that is `(level - mean) / deviation` in each plane, for levels from 0 to 255.
fn pixels(means: &[f32], deviations: &[f32], is_rgb: bool) -> Result<Pixels, RecipeError> {
    let kinds = [Pixels::Imagenet, Pixels::Rgb, Pixels::Rgb255, Pixels::BgrImagenet, Pixels::Bgr255, Pixels::Caffe];
    let fits = |kind: &Pixels| {
        let gives = |plane: usize, level: u8| kind.value(plane, level) * deviations[plane] + means[plane];
        let is_near = |plane, level: u8| (gives(plane, level) - f32::from(level)).abs() < 255.0 * MAX_PIXEL_GAP;
        (kind.channel(0) == 0) == is_rgb && (0..means.len()).all(|plane| is_near(plane, 0) && is_near(plane, u8::MAX))
    };
    let is_whole = means.len() == deviations.len() && (1..=3).contains(&means.len());
    kinds.into_iter().find(|kind| is_whole && fits(kind)).ok_or(RecipeError::OddPixels)
}
