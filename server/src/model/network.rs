//! ONNX graphs compiled for a device.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use tract_onnx::pb::ModelProto;
use tract_onnx::prelude::{Framework, InferenceModelExt, TValue, TVec, Tensor, TypedModel};
use tract_onnx::tract_core::runtime::Runnable;

use super::device::Device;

/// How many image sizes stay compiled. Each holds its own packed copy of the weights.
const KEPT_SIZES: usize = 4;

/// A graph that is ready to run, from any thread.
pub struct Network(Box<dyn Runnable>);

impl Network {
    pub fn compile(graph: &ModelProto, device: &Device) -> Result<Self> {
        Ok(Self(device.runtime.prepare(typed(graph)?)?))
    }

    pub fn run(&self, inputs: impl IntoIterator<Item = Tensor>) -> Result<TVec<TValue>> {
        self.0.run(inputs.into_iter().map(TValue::from).collect())
    }
}

/// A graph of any width and height, compiled for each size as it comes. tract fuses a convolution with
/// what follows it only at a known size, which saves more on one image than compiling costs.
pub struct SizedNetworks {
    sized: Box<dyn Fn(usize, usize) -> Result<TypedModel> + Send + Sync>,
    device: Device,
    recent: Mutex<VecDeque<([usize; 2], Arc<Network>)>>,
}

impl SizedNetworks {
    /// Of a graph with the symbols `width` and `height`.
    pub fn new(graph: &ModelProto, device: &Device) -> Result<Self> {
        let model = typed(graph)?;
        Ok(Self::from_fn(device, move |width, height| {
            let sizes =
                [("width", width), ("height", height)].map(|(name, size)| (model.symbols.sym(name), size.into()));
            model.set_symbols(&sizes.into())
        }))
    }

    /// Of the graph that `sized` gives for a width and a height.
    pub fn from_fn(
        device: &Device,
        sized: impl Fn(usize, usize) -> Result<TypedModel> + Send + Sync + 'static,
    ) -> Self {
        Self { sized: Box::new(sized), device: device.clone(), recent: Mutex::default() }
    }

    pub fn at(&self, width: usize, height: usize) -> Result<Arc<Network>> {
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent().iter().find(|(size, _)| *size == [width, height]).map(|(_, network)| network.clone());
        let network = match known {
            Some(network) => network,
            None => Arc::new(Network(self.device.runtime.prepare((self.sized)(width, height)?.into_decluttered()?)?)),
        };
        let mut recent = recent();
        recent.retain(|(size, _)| *size != [width, height]);
        recent.push_front(([width, height], network.clone()));
        recent.truncate(KEPT_SIZES);
        Ok(network)
    }
}

fn typed(graph: &ModelProto) -> Result<TypedModel> {
    tract_onnx::onnx().model_for_proto_model(graph)?.into_typed()?.into_decluttered()
}

/// The numbers of float32 tensors, end to end.
pub fn floats(tensors: &[TValue]) -> Result<Vec<f32>> {
    let mut all = Vec::new();
    for tensor in tensors {
        all.extend(tensor.to_plain_array_view::<f32>()?.iter());
    }
    Ok(all)
}
