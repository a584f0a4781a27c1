//! The sum of two tensors of one shape, which tract walks index by index unless it knows the shape beforehand.

use tract_onnx::tract_core::internal::*;
use tract_onnx::tract_core::ops::binary::TypedBinOp;
use tract_onnx::tract_core::ops::math::Add;

use super::numbers;

pub fn rule(
    _: &(),
    model: &TypedModel,
    node: &TypedNode,
    _: &str,
    op: &TypedBinOp,
) -> TractResult<Option<TypedModelPatch>> {
    let facts = model.node_input_facts(node.id)?;
    rule_if!(
        op.0.is::<Add>()
            && facts[0].shape == facts[1].shape
            && facts.iter().all(|fact| fact.datum_type == DatumType::F32)
    );
    TypedModelPatch::replace_single_op(model, node, &node.inputs, Sum).map(Some)
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Sum;

impl Op for Sum {
    fn name(&self) -> StaticName {
        "Sum".into()
    }

    op_as_typed_op!();
}

impl TypedOp for Sum {
    fn output_facts(&self, inputs: &[&TypedFact]) -> TractResult<TVec<TypedFact>> {
        Ok(tvec!(inputs[0].without_value()))
    }

    as_op!();
}

impl EvalOp for Sum {
    op_out_of_plan!();

    fn eval(&self, _: &EvalContext, inputs: TVec<TValue>) -> TractResult<TVec<TValue>> {
        let (sums, terms) = args_2!(inputs);
        ensure!(sums.shape() == terms.shape(), "the terms of a sum differ in shape");
        let mut sums = sums.into_tensor();
        let mut view = sums.try_as_plain_ram_mut()?;
        view.as_slice_mut::<f32>()?.iter_mut().zip(numbers(&terms)?).for_each(|(sum, term)| *sum += term);
        Ok(tvec!(sums.into()))
    }
}
