//! tract's plans of a graph: one for all sizes, or one for each size of the inputs.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use tract_onnx::pb::ModelProto;
use tract_onnx::prelude::{Framework, InferenceFact, InferenceModel, InferenceModelExt, TValue, Tensor, TypedModel};
use tract_onnx::tract_core::runtime::Runnable;

use crate::error::NetworkError;
use crate::network::Network;
use crate::stepwise::{self, Stepwise};
use crate::widen;

/// How many sizes stay compiled. Each holds its own copy of the weights.
const KEPT_SIZES: usize = 4;

/// A compiled graph.
pub type TractPlan = Arc<dyn Runnable>;
/// Each input's shape.
type Shapes = Vec<Vec<usize>>;

/// A graph on tract.
pub enum TractPlans {
    /// For all sizes.
    One(TractPlan),
    /// Compiled for each size as it comes.
    #[expect(missing_docs, reason = "`Plans::by_size` fills them in")]
    BySize {
        model: Box<InferenceModel>,
        rest: Option<Box<Stepwise>>,
        prepare: fn(TypedModel) -> Result<TractPlan>,
        recent: Mutex<VecDeque<(Shapes, TractPlan)>>,
    },
}

/// A built-in graph, with its symbols.
pub fn typed(graph: &ModelProto) -> Result<TypedModel> {
    tract_onnx::onnx().model_for_proto_model(graph)?.into_typed()
}

impl TractPlans {
    /// `folder` holds any weights that the graph keeps in other files. A float16 or int8 graph is widened.
    pub fn by_size(graph: &ModelProto, folder: &Path, prepare: fn(TypedModel) -> Result<TractPlan>) -> Result<Self> {
        // The shapes that an exporter notes hold its symbols, which tract can't square with the sizes that are set here.
        let mut reader = tract_onnx::onnx().with_ignore_output_shapes(true).with_ignore_value_info(true);
        widen::register(&mut reader);
        stepwise::register(&mut reader);
        let mut model = Box::new(reader.parse(&widen::widened(graph, folder)?, folder.to_str())?.model);
        let rest = Stepwise::split_off(&mut model)?.map(Box::new);
        Ok(Self::BySize { model, rest, prepare, recent: Mutex::default() })
    }

    /// The plan for inputs of these sizes. Its outputs go to [`Self::finish`].
    pub fn for_inputs(&self, inputs: &[Tensor]) -> Result<TractPlan> {
        let (model, prepare, recent) = match self {
            Self::One(plan) => return Ok(plan.clone()),
            Self::BySize { model, prepare, recent, .. } => (model, prepare, recent),
        };
        let shapes: Shapes = inputs.iter().map(|input| input.shape().to_vec()).collect();
        let recent = || recent.lock().unwrap_or_else(PoisonError::into_inner);
        let compile = || {
            let mut model = model.clone();
            for (place, input) in inputs.iter().enumerate() {
                model.set_input_fact(place, InferenceFact::dt_shape(input.datum_type(), input.shape()))?;
            }
            prepare(model.into_typed()?)
        };
        let known = recent().iter().find(|(own, _)| *own == shapes).map(|(_, plan)| plan.clone());
        let plan = known.map_or_else(compile, Ok).map_err(|cause| NetworkError::Compilation { cause })?;
        let mut recent = recent();
        recent.retain(|(own, _)| *own != shapes);
        recent.push_front((shapes, plan.clone()));
        recent.truncate(KEPT_SIZES);
        Ok(plan)
    }

    /// The graph's outputs, from a plan's. They are the same, unless the graph ends [`stepwise`].
    pub fn finish(&self, outputs: Vec<Tensor>) -> Result<Vec<Tensor>> {
        match self {
            Self::BySize { rest: Some(rest), .. } => rest.run(outputs),
            _ => Ok(outputs),
        }
    }

    /// The plan that ran last.
    pub fn latest(&self) -> Option<TractPlan> {
        match self {
            Self::One(plan) => Some(plan.clone()),
            Self::BySize { recent, .. } => {
                recent.lock().unwrap_or_else(PoisonError::into_inner).front().map(|(_, plan)| plan.clone())
            }
        }
    }
}

impl Network for TractPlans {
    fn run(&self, inputs: Vec<Tensor>) -> Result<Vec<Tensor>> {
        let outputs = self.for_inputs(&inputs)?.run(inputs.into_iter().map(TValue::from).collect())?;
        self.finish(outputs.into_iter().map(tract_onnx::prelude::IntoTensor::into_tensor).collect())
    }
}
