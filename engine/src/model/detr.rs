//! DETR-R50 as a detector.

use anyhow::Result;
use image::RgbImage;
use leeway_shared::gate::candidate::{Candidates, ModelIdentity};
use leeway_shared::gate::class_names::COCO_CLASSES;
use leeway_shared::gate::decode::detr::{Outputs, SCORE_FLOOR, WIDTH, input_size, view_input_size};
use leeway_shared::gate::views::{View, Vote};
use leeway_vision::pixels::Planes;
use safetensors::SafeTensors;
use tract_onnx::prelude::Tensor;

use super::cache::OutputCache;
use super::detr_graph::STRIDE;
use super::device::Backend;
use super::runtime::{GraphSource, Network, Runtime, floats};
use super::weights::WeightSource;
use super::{Description, Detector, NetworkDetector, detr_graph, seeded, weights};

/// Profiles hold this text. Change it with anything that moves the boxes, the signals or the features.
const PREPROCESSING: &str = "bilinear to 800 short and at most 1333 long, ImageNet normalisation, DETR signals 1";

/// The network, for any image size.
pub struct Detr {
    description: Description,
    runtime: Runtime,
    network: Box<dyn Network>,
    /// All that the outputs depend on, beside the pixels.
    cache_key: String,
}

impl Detr {
    /// Fetches the weights if need be, and compiles the network with this many dropout passes of its decoder.
    pub fn load(source: &WeightSource, passes: usize, backend: &Backend) -> Result<Self> {
        Self::of(source.read(&weights::DETR)?, weights::DETR.sha256, passes, backend)
    }

    /// DETR with seeded random weights. It costs what DETR costs, and finds nothing.
    pub fn seeded(seed: u64, backend: &Backend) -> Result<Self> {
        Self::of(seeded::detr(seed)?, &format!("random {seed}"), 0, backend)
    }

    fn of(file: Vec<u8>, hash: &str, passes: usize, backend: &Backend) -> Result<Self> {
        let graph = detr_graph::graph(&SafeTensors::deserialize(&file)?, passes)?;
        drop(file);
        let dropout = if passes > 0 { format!(", {passes} dropout passes") } else { String::new() };
        let description = Description {
            identity: ModelIdentity {
                name: weights::DETR.id.into(),
                weights: hash.into(),
                preprocessing: format!("{PREPROCESSING}{dropout}"),
            },
            classes: COCO_CLASSES.iter().map(|&(_, name)| name.into()).collect(),
            category_ids: COCO_CLASSES.iter().map(|&(id, _)| id).collect(),
            center_class: None,
            score_floor: SCORE_FLOOR,
            device: backend.device.clone(),
        };
        let network = backend.runtime.compile(&graph, GraphSource::BuiltIn)?;
        let cache_key = backend.runtime.cache_key(&format!("{hash}{dropout}"));
        Ok(Self { description, runtime: backend.runtime, cache_key, network })
    }

    /// The tensors of [`Outputs`], end to end.
    pub fn run(&self, input: &Planes) -> Result<Vec<f32>> {
        floats(&self.network.run(tensors(input)?)?)
    }

    fn outputs(&self, input: &Planes, cache: &OutputCache) -> Result<Vec<f32>> {
        cache.remember(&self.cache_key, input, || self.run(input))
    }
}

fn planes(picture: &RgbImage) -> Result<Planes> {
    Planes::normalised(picture, input_size([picture.width(), picture.height()]))
}

fn tensors(input: &Planes) -> Result<Vec<Tensor>> {
    let [rows, columns] = [input.height, input.width].map(|side| side.div_ceil(STRIDE));
    Ok(vec![
        Tensor::from_shape(&[1, 3, input.height, input.width], &input.values)?,
        Tensor::from_shape(&[1, rows, columns, WIDTH], &detr_graph::positions(rows, columns))?,
    ])
}

impl Detector for Detr {
    fn description(&self) -> &Description {
        &self.description
    }

    fn detect(&self, picture: &RgbImage, cache: &OutputCache) -> Result<Candidates> {
        let outputs = self.outputs(&planes(picture)?, cache)?;
        Ok(Outputs::from_flat(&outputs).candidates(picture.dimensions().into()))
    }

    fn votes(&self, pixels: &RgbImage, view: View, cache: &OutputCache) -> Result<Vec<Vote>> {
        let size = pixels.dimensions().into();
        let outputs = self.outputs(&Planes::normalised(pixels, view_input_size(size, view))?, cache)?;
        Ok(Outputs::from_flat(&outputs).votes(size))
    }
}

impl NetworkDetector for Detr {
    fn runtime(&self) -> Runtime {
        self.runtime
    }

    fn network(&self) -> &dyn Network {
        &*self.network
    }

    fn inputs(&self, picture: &RgbImage) -> Result<Vec<Tensor>> {
        tensors(&planes(picture)?)
    }
}
