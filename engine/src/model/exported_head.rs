//! The small built-in networks that `tools/heads` trains and exports as ONNX. They run on the CPU.

use std::path::Path;

use anyhow::Result;
use prost::Message;
use tract_onnx::pb::ModelProto;
use tract_onnx::prelude::Tensor;

use super::runtime::{GraphSource, Network, Runtime};

/// One of them. It is compiled for each size of input as that comes.
pub struct ExportedHead(Box<dyn Network>);

impl ExportedHead {
    /// Reads its ONNX file.
    pub fn load(onnx: &[u8]) -> Result<Self> {
        Ok(Self(Runtime::Tract.compile(&ModelProto::decode(onnx)?, GraphSource::File(Path::new("")))?))
    }

    /// Its outputs, in the graph's order.
    pub fn run(&self, inputs: Vec<Tensor>) -> Result<Vec<Tensor>> {
        self.0.run(inputs)
    }
}
