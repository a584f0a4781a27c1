//! Feeds a picture to a user's ONNX detector.

use anyhow::{Result, bail};
use image::RgbImage;
use leeway_gate::decode::detr::input_size;
use leeway_gate::decode::onnx::{Letterbox, OutputTensor, Pixels, Recipe};
use tract_onnx::pb::ModelProto;
use tract_onnx::prelude::Tensor;

use crate::error::NetworkError;
use crate::inputs::{Input, Role};
use crate::network::{Network, floats};
use crate::pixels::Planes;

/// A network and its inputs.
pub struct OnnxRunner {
    /// The compiled graph.
    pub network: Box<dyn Network>,
    inputs: Vec<Input>,
    /// The place among those of the picture.
    picture: usize,
    outputs: Vec<String>,
}

impl OnnxRunner {
    /// Checks the graph's inputs, and then has it compiled.
    pub fn new(proto: &ModelProto, compile: impl FnOnce() -> Result<Box<dyn Network>>) -> Result<Self> {
        let graph = proto.graph.as_ref().ok_or(NetworkError::NoGraph)?;
        let inputs =
            graph.input.iter().filter(|input| !graph.initializer.iter().any(|weight| weight.name == input.name));
        let inputs: Vec<Input> = inputs.map(Input::of).collect::<Result<_>>()?;
        let pictures = (0..inputs.len()).filter(|&place| matches!(inputs[place].role, Role::Picture(_)));
        let [picture] = Vec::from_iter(pictures)[..] else { bail!(NetworkError::NotOnePicture) };
        let outputs = graph.output.iter().map(|output| output.name.clone()).collect();
        Ok(Self { network: compile()?, inputs, picture, outputs })
    }

    /// The names of the network's inputs.
    pub fn input_names(&self) -> Vec<String> {
        self.inputs.iter().map(|input| input.name.clone()).collect()
    }

    /// The picture's width and height, if the graph fixes them.
    pub fn fixed_size(&self) -> Option<[u32; 2]> {
        let [rows, columns] = self.inputs[self.picture].fixed?;
        Some([columns as u32, rows as u32])
    }

    /// How many copies of a picture each run takes.
    pub fn batch(&self) -> usize {
        self.inputs[self.picture].batch.unwrap_or(1)
    }

    /// Whether it takes one channel.
    pub fn is_grey(&self) -> bool {
        self.inputs[self.picture].role == Role::Picture(1)
    }

    /// Whether it scales its boxes to a size that it is given.
    pub fn takes_size(&self) -> bool {
        self.inputs.iter().any(|input| input.role == Role::TargetSize)
    }

    /// The network's inputs. One that [takes a size](Self::takes_size) gets `target_size`.
    pub fn tensors(&self, planes: &Planes, target_size: [u32; 2]) -> Result<Vec<Tensor>> {
        self.inputs.iter().map(|input| input.tensor(planes, target_size)).collect()
    }

    /// The network's outputs, for the first picture of a fixed batch.
    pub fn run(&self, planes: &Planes, target_size: [u32; 2]) -> Result<Vec<OutputTensor>> {
        let output = |(tensor, name): (Tensor, &String)| {
            let is_batch = self.batch() > 1 && tensor.rank() > 1 && tensor.shape()[0] == self.batch();
            let tensor = if is_batch { tensor.slice(0, 0, 1)? } else { tensor };
            let is_whole = !tensor.datum_type().is_float();
            Ok(OutputTensor {
                name: name.clone(),
                shape: tensor.shape().to_vec(),
                is_whole,
                values: floats(&[tensor])?,
            })
        };
        self.network.run(self.tensors(planes, target_size)?)?.into_iter().zip(&self.outputs).map(output).collect()
    }

    /// The outputs as the table that [`Recipe::candidates`] reads.
    pub fn table(&self, recipe: &Recipe, letterbox: &Letterbox, planes: &Planes) -> Result<Vec<f32>> {
        // The whole input in the picture's pixels, which is the picture's own size unless it is padded.
        let target = [0, 1].map(|axis| (letterbox.input[axis] as f32 * letterbox.factors()[axis]).round() as u32);
        let mut outputs = self.run(planes, if recipe.height_first { [target[1], target[0]] } else { target })?;
        if self.takes_size() && recipe.labels.is_some() {
            let OutputTensor { shape, values, .. } = &mut outputs[recipe.boxes];
            for row in values.chunks_mut(shape.last().map_or(1, |&columns| columns.max(1))) {
                for (edge, value) in row.iter_mut().take(4).enumerate() {
                    *value *= letterbox.input[edge % 2] as f32 / target[edge % 2] as f32;
                }
            }
        }
        let table = recipe.table(letterbox.input, |place, transposed| outputs[place].rows(transposed));
        Ok(table.ok_or(NetworkError::OutputsDontFitLayout)?)
    }
}

/// The picture as the recipe has a network take it, and where it lies there.
pub fn planes(recipe: &Recipe, picture: &RgbImage) -> Result<(Letterbox, Planes)> {
    let size = [picture.width(), picture.height()];
    let letterbox = Letterbox::new(size, recipe.size.unwrap_or(input_size(size)), recipe.resize);
    let grey = recipe.grey.then(|| in_grey(picture));
    // Networks that take ImageNet's normalisation were mostly trained on Pillow's filter, and the YOLOs on OpenCV's.
    let antialias = recipe.antialias.unwrap_or(recipe.pixels == Pixels::Imagenet);
    Ok((letterbox, Planes::letterboxed(grey.as_ref().unwrap_or(picture), &letterbox, recipe.pixels, antialias)?))
}

/// By the luma of ITU-R BT.601, as in OpenCV and Pillow.
fn in_grey(picture: &RgbImage) -> RgbImage {
    let mut grey = picture.clone();
    for pixel in grey.pixels_mut() {
        let [red, green, blue] = pixel.0.map(u32::from);
        pixel.0 = [((299 * red + 587 * green + 114 * blue + 500) / 1000) as u8; 3];
    }
    grey
}
