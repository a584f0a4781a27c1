//! The end of a graph whose shapes depend on the picture, as they do after a cut on the score or a suppression.
//!
//! tract compiles for known shapes. So such a graph is parted: all that comes before those nodes is compiled, and the
//! rest is evaluated one node at a time. That is a detector's post-processing, and a two-stage detector's second stage.

mod roi_align;

use std::collections::{BTreeMap, BTreeSet};

use tract_onnx::Onnx;
use tract_onnx::tract_core::ops::konst::Const;
use tract_onnx::tract_hir::internal::*;

use crate::error::NetworkError;

/// The operators whose outputs' shapes depend on the numbers in their first input.
const OPEN_SHAPED: [&str; 3] = ["If", "NonMaxSuppression", "NonZero"];

/// The nodes that follow the compiled part.
pub struct Stepwise {
    model: InferenceModel,
    /// In the order in which they are evaluated.
    nodes: Vec<usize>,
    /// What the compiled part gives.
    given: Vec<OutletId>,
}

/// Teaches a reader the operators that only this part has.
pub(crate) fn register(reader: &mut Onnx) {
    reader.op_register.insert(roi_align::NAME, roi_align::parse);
}

impl Stepwise {
    /// Leaves in `model` what can be compiled. `None` if that is all of it.
    pub(crate) fn split_off(model: &mut InferenceModel) -> TractResult<Option<Self>> {
        let order = model.eval_order()?;
        let mut reads_picture = BTreeSet::from_iter(model.inputs.iter().map(|input| input.node));
        let mut open = BTreeSet::new();
        for node in order.iter().map(|&id| model.node(id)) {
            let name = node.op.name();
            let follows = |nodes: &BTreeSet<usize>| node.inputs.iter().any(|input| nodes.contains(&input.node));
            let is_open_shaped = OPEN_SHAPED.contains(&&*name)
                && node.inputs.first().is_some_and(|input| reads_picture.contains(&input.node));
            if is_open_shaped || name == roi_align::NAME || follows(&open) {
                open.insert(node.id);
            } else if follows(&reads_picture) && !["Shape", "Size"].contains(&&*name) {
                reads_picture.insert(node.id);
            }
        }
        if open.is_empty() {
            return Ok(None);
        }
        let read = open.iter().flat_map(|&id| &model.node(id).inputs).chain(&model.outputs).copied();
        let (constants, given): (BTreeSet<OutletId>, BTreeSet<OutletId>) =
            read.filter(|it| !open.contains(&it.node)).partition(|it| model.node(it.node).op_is::<Const>());
        open.extend(constants.iter().map(|constant| constant.node));
        let nodes = order.into_iter().filter(|id| open.contains(id)).collect();
        let rest = Self { model: model.clone(), nodes, given: given.into_iter().collect() };
        model.select_output_outlets(&rest.given)?;
        model.compact()?;
        Ok(Some(rest))
    }

    /// The graph's outputs, from those of the compiled part.
    pub(crate) fn run(&self, given: Vec<Tensor>) -> TractResult<Vec<Tensor>> {
        let mut values = BTreeMap::new();
        for (&outlet, tensor) in self.given.iter().zip(given) {
            values.insert(outlet, with_plain_sizes(tensor.into())?);
        }
        for node in self.nodes.iter().map(|&id| self.model.node(id)) {
            let inputs = node.inputs.iter().map(|input| values[input].clone()).collect();
            let outputs = evaluate(node, inputs);
            let outputs = outputs.with_context(|| format!("node `{}` ({})", node.name, node.op.name()));
            for (slot, output) in outputs.map_err(|cause| NetworkError::Compilation { cause })?.into_iter().enumerate()
            {
                values.insert(OutletId::new(node.id, slot), with_plain_sizes(output)?);
            }
        }
        Ok(self.model.outputs.iter().map(|output| values[output].clone().into_tensor()).collect())
    }
}

fn evaluate(node: &InferenceNode, mut inputs: TVec<TValue>) -> TractResult<TVec<TValue>> {
    // torchvision reshapes its proposals to `[count, -1]`, which is ambiguous for none. Each row keeps its size.
    if let [rows, shape] = &mut inputs[..]
        && node.op.name() == "Reshape"
        && let [0, row @ ..] = rows.shape()
        && let [0, sizes @ ..] = shape.try_as_plain_ram()?.as_slice::<i64>()?
    {
        let known: i64 = sizes.iter().filter(|&&size| size > 0).product();
        let left = row.iter().product::<usize>() as i64 / known;
        let sizes = sizes.iter().map(|&size| if size < 0 { left } else { size });
        *shape = tensor1(&Vec::from_iter([0].into_iter().chain(sizes))).into();
    }
    node.op.eval(&EvalContext::out_of_plan(), inputs)
}

/// tract has a type of its own for sizes, where ONNX has int64.
fn with_plain_sizes(value: TValue) -> TractResult<TValue> {
    Ok(if value.datum_type() == DatumType::TDim { value.cast_to::<i64>()?.into_owned().into() } else { value })
}
