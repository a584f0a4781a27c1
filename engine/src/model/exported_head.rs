//! The small built-in networks that `tools/heads` trains and exports as ONNX. They run on the CPU.

use std::path::Path;

use anyhow::Result;
use prost::Message;
use tract_onnx::pb::ModelProto;
use tract_onnx::prelude::Tensor;

use super::runtime::{GraphSource, Network, Runtime};

/// One of them.
pub struct ExportedHead(Box<dyn Network>);

impl ExportedHead {
    /// Compiles its ONNX file now, once for all sizes of input.
    pub fn for_all_sizes(onnx: &[u8]) -> Result<Self> {
        Ok(Self(Runtime::Tract.compile(&ModelProto::decode(onnx)?, GraphSource::BuiltIn)?))
    }

    /// Reads its ONNX file. It is compiled for each size of input as that comes.
    pub fn load(onnx: &[u8]) -> Result<Self> {
        Ok(Self(Runtime::Tract.compile(&ModelProto::decode(onnx)?, GraphSource::File(Path::new("")))?))
    }

    /// Its outputs, in the graph's order.
    pub fn run(&self, inputs: Vec<Tensor>) -> Result<Vec<Tensor>> {
        self.0.run(inputs)
    }
}
