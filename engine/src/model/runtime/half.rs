//! Converts a graph to float16, and lets the CPU show what that does to its answers.

use half::slice::HalfFloatSliceExt;
use half::vec::HalfFloatVecExt;
use tract_onnx::tract_core::floats::FloatPrecisionTranslator;
use tract_onnx::tract_core::internal::*;
use tract_onnx::tract_core::model::translator::Translate;
use tract_onnx::tract_core::ops::cast::cast;
use tract_onnx::tract_core::ops::cnn::{Conv, Deconv};
use tract_onnx::tract_core::ops::einsum::EinSum;
use tract_onnx::tract_core::ops::konst::Const;

type Outlets = HashMap<OutletId, OutletId>;

/// The graph in float16, up to its last products. Those and all that follows them stay float32, as its outputs do: float16
/// would round a box's edge to half a pixel, and they are a small part of the work.
pub fn narrowed(model: TypedModel) -> TractResult<TypedModel> {
    let model = model.into_decluttered()?;
    let mut feeds_product = vec![false; model.nodes.len()];
    for node in model.eval_order()?.into_iter().rev().map(|id| model.node(id)) {
        if feeds_product[node.id] || node.op_is::<Conv>() || node.op_is::<Deconv>() || node.op_is::<EinSum>() {
            // A weight is rounded by the node that reads it, if that is narrow.
            node.inputs.iter().for_each(|input| feeds_product[input.node] = !model.node(input.node).op_is::<Const>());
        }
    }
    let mut narrow = Narrowing { feeds_product }.translate_model(&model)?;
    for (place, output) in narrow.outputs.clone().into_iter().enumerate() {
        let kind = model.output_fact(place)?.datum_type;
        narrow.outputs[place] = with_type(&mut narrow, format!("output.{place}.wide"), output, kind)?;
    }
    narrow.compact()?;
    Ok(narrow)
}

#[derive(Debug)]
struct Narrowing {
    feeds_product: Vec<bool>,
}

impl Translate<TypedFact, Box<dyn TypedOp>, TypedFact, Box<dyn TypedOp>> for Narrowing {
    fn translate_node(
        &self,
        source: &TypedModel,
        node: &TypedNode,
        target: &mut TypedModel,
        mapping: &Outlets,
    ) -> TractResult<TVec<OutletId>> {
        if self.feeds_product[node.id] {
            let narrowing = FloatPrecisionTranslator::new(DatumType::F32, DatumType::F16);
            return narrowing.translate_node(source, node, target, mapping);
        }
        let mut inputs = tvec![];
        for (place, input) in node.inputs.iter().enumerate() {
            let kind = source.outlet_fact(*input)?.datum_type;
            inputs.push(with_type(target, format!("{}.wide-{place}", node.name), mapping[input], kind)?);
        }
        target.wire_node(&node.name, node.op.clone(), &inputs)
    }
}

fn with_type(model: &mut TypedModel, name: String, value: OutletId, kind: DatumType) -> TractResult<OutletId> {
    if model.outlet_fact(value)?.datum_type == kind {
        return Ok(value);
    }
    Ok(model.wire_node(name, cast(kind), &[value])?[0])
}

/// Inputs in the types that a graph takes, which may have been [`narrowed`].
pub fn fitted(model: &TypedModel, inputs: Vec<Tensor>) -> TractResult<Vec<Tensor>> {
    let fit = |(place, input): (usize, Tensor)| {
        if (input.datum_type(), model.input_fact(place)?.datum_type) != (DatumType::F32, DatumType::F16) {
            return Ok(input);
        }
        let mut narrow = Tensor::zero::<f16>(input.shape())?;
        let values = input.try_as_plain_ram()?.as_slice()?;
        narrow.try_as_plain_ram_mut()?.as_slice_mut::<f16>()?.convert_from_f32_slice(values);
        Ok(narrow)
    };
    inputs.into_iter().enumerate().map(fit).collect()
}

/// A float16 graph in float32, with the result of each node rounded to float16. A GPU too sums in float32 and rounds
/// what it stores, which tract's own float16 on the CPU doesn't.
pub fn emulated(model: &TypedModel) -> TractResult<TypedModel> {
    Emulating.translate_model(model)
}

#[derive(Debug)]
struct Emulating;

impl Translate<TypedFact, Box<dyn TypedOp>, TypedFact, Box<dyn TypedOp>> for Emulating {
    fn translate_node(
        &self,
        source: &TypedModel,
        node: &TypedNode,
        target: &mut TypedModel,
        mapping: &Outlets,
    ) -> TractResult<TVec<OutletId>> {
        // A graph's input can't be replaced, so it is rounded where it is read.
        let mut read: Outlets = node.inputs.iter().map(|input| (*input, mapping[input])).collect();
        for (place, input) in node.inputs.iter().enumerate() {
            let fact = source.outlet_fact(*input)?;
            if fact.datum_type == DatumType::F16 && fact.konst.is_none() {
                let name = format!("{}.rounded-{place}", node.name);
                read.insert(*input, target.wire_node(name, RoundToHalf, &[mapping[input]])?[0]);
            }
        }
        FloatPrecisionTranslator::new(DatumType::F16, DatumType::F32).translate_node(source, node, target, &read)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct RoundToHalf;

impl Op for RoundToHalf {
    fn name(&self) -> StaticName {
        "RoundToHalf".into()
    }

    op_as_typed_op!();
}

impl TypedOp for RoundToHalf {
    fn output_facts(&self, inputs: &[&TypedFact]) -> TractResult<TVec<TypedFact>> {
        Ok(tvec!(inputs[0].without_value()))
    }

    as_op!();
}

impl EvalOp for RoundToHalf {
    op_out_of_plan!();

    fn eval(&self, _: &EvalContext, inputs: TVec<TValue>) -> TractResult<TVec<TValue>> {
        let mut tensor = args_1!(inputs).into_tensor();
        let mut view = tensor.try_as_plain_ram_mut()?;
        let values = view.as_slice_mut::<f32>()?;
        Vec::<f16>::from_f32_slice(values).convert_to_f32_slice(values);
        Ok(tvec!(tensor.into()))
    }
}

#[cfg(test)]
mod tests {
    use tract_onnx::tract_core::ops::math::{add, tanh};

    use super::*;

    /// `tanh(x A) B + 1000.1`, for one number each.
    fn two_layers([a, b]: [f32; 2]) -> TractResult<TypedModel> {
        let mut model = TypedModel::default();
        let product = EinSum::new("mk,kn->mn".parse()?, DatumType::F32);
        let x = model.add_source("x", f32::fact([2, 2]))?;
        let a = model.add_const("a", tensor2(&[[a, 0.0], [0.0, a]]))?;
        let b = model.add_const("b", tensor2(&[[b, 0.0], [0.0, b]]))?;
        let shift = model.add_const("shift", tensor2(&[[1000.1_f32]]))?;
        let hidden = model.wire_node("first", product.clone(), &[x, a])?;
        let hidden = model.wire_node("tanh", tanh(), &hidden)?[0];
        let last = model.wire_node("last", product, &[hidden, b])?[0];
        let shifted = model.wire_node("shifted", add(), &[last, shift])?[0];
        model.select_output_outlets(&[shifted, hidden])?;
        Ok(model)
    }

    #[test]
    fn all_before_the_last_product_is_rounded_and_nothing_from_it_on() -> TractResult<()> {
        let [x, a, b] = [0.7003_f32, 0.3001, 900.3];
        let narrow = narrowed(two_layers([a, b])?)?;
        let input = tensor2(&[[x; 2]; 2]);
        let half = |value: f32| f16::from_f32(value).to_f32();
        assert_eq!(fitted(&narrow, vec![input.clone()])?, [tensor2(&[[f16::from_f32(x); 2]; 2])]);
        assert_eq!(narrow.node_by_name("first")?.outputs[0].fact.datum_type, DatumType::F16);
        assert!((0..2).all(|place| narrow.output_fact(place).unwrap().datum_type == DatumType::F32));

        let outputs = emulated(&narrow)?.into_optimized()?.into_runnable()?.run(tvec![input.into()])?;
        let first = |place: usize| TractResult::Ok(outputs[place].try_as_plain_ram()?.as_slice::<f32>()?[0]);
        let hidden = half(half(half(x) * half(a)).tanh());
        assert_eq!(first(1)?, hidden);
        assert!((first(0)? - (hidden * b + 1000.1)).abs() < 1e-3);
        assert!((first(0)? - ((x * a).tanh() * b + 1000.1)).abs() > 1e-2);
        Ok(())
    }
}
