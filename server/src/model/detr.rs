//! DETR-R50 as a detector.

use anyhow::{Result, bail};
use image::RgbImage;
use leeway_shared::candidate::{Candidates, ModelIdentity};
use leeway_shared::decode::detr::{Outputs, SCORE_FLOOR, WIDTH, input_size};
use leeway_shared::labels::coco::CLASSES;
use safetensors::SafeTensors;
use tract_onnx::prelude::Tensor;

use super::cache::OutputCache;
use super::device::Device;
use super::network::{Network, SizedNetworks, floats};
use super::pixels::Planes;
use super::weights::{self, WeightSource};
use super::{Description, Detector, detr_graph};

/// Profiles hold this text. Change it with anything that moves the boxes, the signals or the features.
const PREPROCESSING: &str = "bilinear to 800 short and at most 1333 long, ImageNet normalisation, DETR signals 1";

/// The network, for any image size.
pub struct Detr {
    description: Description,
    backbone: SizedNetworks,
    transformer: Network,
    /// All that the outputs depend on, beside the pixels.
    cache_key: String,
}

impl Detr {
    /// Fetches the weights if need be, and compiles the network with this many dropout passes of its decoder.
    pub fn load(source: &WeightSource, passes: usize, device: &Device) -> Result<Self> {
        let bytes = source.read(&weights::DETR)?;
        let file = SafeTensors::deserialize(&bytes)?;
        let (backbone, transformer) = rayon::join(
            || SizedNetworks::new(&detr_graph::backbone(&file)?, device),
            || Network::compile(&detr_graph::transformer(&file, passes)?, device),
        );
        let dropout = if passes > 0 { format!(", {passes} dropout passes") } else { String::new() };
        let description = Description {
            identity: ModelIdentity {
                name: weights::DETR.id.into(),
                weights: weights::DETR.sha256.into(),
                preprocessing: format!("{PREPROCESSING}{dropout}"),
            },
            classes: CLASSES.iter().map(|&(_, name)| name.into()).collect(),
            category_ids: CLASSES.iter().map(|&(id, _)| id).collect(),
            score_floor: SCORE_FLOOR,
            device: device.clone(),
        };
        Ok(Self {
            description,
            cache_key: format!("{}{dropout}", weights::DETR.sha256),
            backbone: backbone?,
            transformer: transformer?,
        })
    }

    /// The tensors of [`Outputs`], end to end.
    pub fn run(&self, input: &Planes) -> Result<Vec<f32>> {
        let pixels = Tensor::from_shape(&[1, 3, input.height, input.width], &input.values)?;
        let features = self.backbone.at(input.width, input.height)?.run([pixels])?;
        let &[_, _, rows, columns] = features[0].shape() else { bail!("the backbone gave no feature map") };
        floats(&self.transformer.run([
            Tensor::from_shape(&[WIDTH, rows * columns], &floats(&features)?)?,
            Tensor::from_shape(&[rows * columns, WIDTH], &detr_graph::positions(rows, columns))?,
        ])?)
    }
}

impl Detector for Detr {
    fn description(&self) -> &Description {
        &self.description
    }

    fn detect(&self, picture: &RgbImage, cache: &OutputCache) -> Result<Candidates> {
        let size = [picture.width(), picture.height()];
        let input = Planes::normalised(picture, input_size(size))?;
        let outputs = cache.remember(&self.cache_key, &input, || self.run(&input))?;
        Ok(Outputs::from_flat(&outputs).candidates(size))
    }
}
