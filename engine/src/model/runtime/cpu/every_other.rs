//! Every second row or column, as YOLOX and YOLOv5 take them from the picture, and tract copies number by number.

use tract_onnx::tract_core::internal::*;
use tract_onnx::tract_core::ops::Downsample;

use super::numbers;

pub fn rule(
    _: &(),
    model: &TypedModel,
    node: &TypedNode,
    _: &str,
    op: &Downsample,
) -> TractResult<Option<TypedModelPatch>> {
    let fact = model.outlet_fact(node.inputs[0])?;
    rule_if_some!(shape = fact.shape.as_concrete());
    rule_if!(fact.datum_type == DatumType::F32 && op.stride == 2 && op.modulo < 2);
    rule_if!(shape[op.axis].is_multiple_of(2) && !shape.contains(&0));
    TypedModelPatch::replace_single_op(model, node, &node.inputs, EveryOther(op.clone())).map(Some)
}

/// Along an axis of an even length.
#[derive(Clone, Debug, PartialEq, Eq)]
struct EveryOther(Downsample);

impl Op for EveryOther {
    fn name(&self) -> StaticName {
        "EveryOther".into()
    }

    op_as_typed_op!();
}

impl TypedOp for EveryOther {
    fn output_facts(&self, inputs: &[&TypedFact]) -> TractResult<TVec<TypedFact>> {
        self.0.output_facts(inputs)
    }

    as_op!();
}

impl EvalOp for EveryOther {
    op_out_of_plan!();

    fn eval(&self, _: &EvalContext, inputs: TVec<TValue>) -> TractResult<TVec<TValue>> {
        let axis = self.0.axis;
        let modulo = self.0.modulo;
        let mut shape = inputs[0].shape().to_vec();
        shape[axis] /= 2;
        let source = numbers(&inputs[0])?;
        let run = shape[axis + 1..].iter().product();
        let taken: Vec<f32> = match run {
            1 => source.as_chunks::<2>().0.iter().map(|pair| pair[modulo % 2]).collect(),
            _ => source.chunks(run).skip(modulo).step_by(2).collect::<Vec<_>>().concat(),
        };
        Ok(tvec!(Tensor::from_shape(&shape, &taken)?.into()))
    }
}
