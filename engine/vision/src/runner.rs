//! Feeds a picture to a user's ONNX detector.

use anyhow::{Result, bail, ensure};
use image::RgbImage;
use leeway_gate::decode::detr::input_size;
use leeway_gate::decode::onnx::{Letterbox, OutputTensor, Recipe};
use tract_onnx::pb::tensor_shape_proto::dimension::Value::DimValue;
use tract_onnx::pb::type_proto::Value::TensorType;
use tract_onnx::pb::{ModelProto, ValueInfoProto};
use tract_onnx::prelude::{DatumType, Tensor};

use crate::error::NetworkError;
use crate::network::{Network, floats};
use crate::pixels::Planes;

/// A network and its inputs.
pub struct OnnxRunner {
    /// The compiled graph.
    pub network: Box<dyn Network>,
    inputs: Vec<Input>,
    outputs: Vec<String>,
}

struct Input {
    name: String,
    is_mask: bool,
    kind: DatumType,
    /// Its last two sizes, where they are fixed: rows, then columns.
    fixed: Option<[usize; 2]>,
}

impl Input {
    fn shape(&self, width: usize, height: usize) -> Vec<usize> {
        if self.is_mask {
            [&[1][..], &self.fixed.unwrap_or([height, width])].concat()
        } else {
            vec![1, 3, height, width]
        }
    }

    fn of(input: &ValueInfoProto) -> Result<Self> {
        let Some(TensorType(tensor)) = input.r#type.as_ref().and_then(|kind| kind.value.as_ref()) else {
            bail!(NetworkError::InputIsNoTensor { name: input.name.clone() })
        };
        let sizes = tensor.shape.iter().flat_map(|shape| &shape.dim);
        let sizes: Vec<Option<usize>> = sizes
            .map(|size| if let Some(DimValue(size @ 1..)) = size.value { Some(size as usize) } else { None })
            .collect();
        let kind = tract_onnx::pb::tensor_proto::DataType::try_from(tensor.elem_type)?.try_into()?;
        match sizes[..] {
            [Some(1) | None, Some(3) | None, rows, columns] => {
                Ok(Self { name: input.name.clone(), is_mask: false, kind, fixed: rows.zip(columns).map(Into::into) })
            }
            [_, rows, columns] if input.name.contains("mask") => {
                Ok(Self { name: input.name.clone(), is_mask: true, kind, fixed: rows.zip(columns).map(Into::into) })
            }
            _ => bail!(NetworkError::InputShape { name: input.name.clone(), sizes }),
        }
    }
}

impl OnnxRunner {
    /// Checks the graph's inputs, and then has it compiled.
    pub fn new(proto: &ModelProto, compile: impl FnOnce() -> Result<Box<dyn Network>>) -> Result<Self> {
        let graph = proto.graph.as_ref().ok_or(NetworkError::NoGraph)?;
        let inputs =
            graph.input.iter().filter(|input| !graph.initializer.iter().any(|weight| weight.name == input.name));
        let inputs: Vec<Input> = inputs.map(Input::of).collect::<Result<_>>()?;
        ensure!(inputs.iter().filter(|input| !input.is_mask).count() == 1, NetworkError::NotOnePicture);
        let network = compile()?;
        Ok(Self { network, inputs, outputs: graph.output.iter().map(|output| output.name.clone()).collect() })
    }

    /// The names of the network's inputs.
    pub fn input_names(&self) -> Vec<String> {
        self.inputs.iter().map(|input| input.name.clone()).collect()
    }

    /// The picture's width and height, if the graph fixes them.
    pub fn fixed_size(&self) -> Option<[u32; 2]> {
        let [rows, columns] = self.inputs.iter().find(|input| !input.is_mask)?.fixed?;
        Some([columns as u32, rows as u32])
    }

    /// The network's inputs.
    pub fn tensors(&self, planes: &Planes) -> Result<Vec<Tensor>> {
        let tensor = |input: &Input| {
            let shape = input.shape(planes.width, planes.height);
            let ones = if input.is_mask { vec![1.0; shape.iter().product()] } else { Vec::new() };
            let tensor = Tensor::from_shape(&shape, if input.is_mask { &ones } else { &planes.values })?;
            Ok(if input.kind == DatumType::F32 { tensor } else { tensor.cast_to_dt(input.kind)?.into_owned() })
        };
        self.inputs.iter().map(tensor).collect()
    }

    /// The network's outputs.
    pub fn run(&self, planes: &Planes) -> Result<Vec<OutputTensor>> {
        let output = |(tensor, name): (Tensor, &String)| {
            Ok(OutputTensor { name: name.clone(), shape: tensor.shape().to_vec(), values: floats(&[tensor])? })
        };
        self.network.run(self.tensors(planes)?)?.into_iter().zip(&self.outputs).map(output).collect()
    }

    /// The outputs as the table that [`Recipe::candidates`] reads.
    pub fn table(&self, recipe: &Recipe, letterbox: &Letterbox, planes: &Planes) -> Result<Vec<f32>> {
        let outputs = self.run(planes)?;
        let table = recipe.table(letterbox.input, |place, transposed| outputs[place].rows(transposed));
        Ok(table.ok_or(NetworkError::OutputsDontFitLayout)?)
    }
}

/// The picture as the recipe has a network take it, and where it lies there.
pub fn planes(recipe: &Recipe, picture: &RgbImage) -> Result<(Letterbox, Planes)> {
    let size = [picture.width(), picture.height()];
    let letterbox = Letterbox::new(size, recipe.size.unwrap_or(input_size(size)), recipe.resize);
    Planes::letterboxed(picture, &letterbox, recipe.pixels).map(|planes| (letterbox, planes))
}
