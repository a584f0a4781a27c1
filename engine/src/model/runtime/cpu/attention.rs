//! Attention one head and one block of queries at a time, so that the scores never leave a core's cache.

use tract_onnx::tract_core::internal::*;
use tract_onnx::tract_core::ndarray::{ArrayView2, ArrayView4, ArrayViewMut4, Axis, Ix4, s};
use tract_onnx::tract_core::ops::einsum::EinSum;
use tract_onnx::tract_core::ops::nn::Softmax;

use super::numbers;
use super::threads::share;

/// The most queries in a block.
const BLOCK: usize = 100;

/// For the nodes that `Graph::attention` writes, from the three projections to the joined heads.
pub fn rule(
    _: &(),
    model: &TypedModel,
    node: &TypedNode,
    name: &str,
    softmax: &Softmax,
) -> TractResult<Option<TypedModelPatch>> {
    let scores = model.node(node.inputs[0].node);
    rule_if_some!(mixed = model.single_succ(node.id)?);
    rule_if!(scores.op_is::<EinSum>() && mixed.op_is::<EinSum>() && node.outputs[0].fact.konst.is_none());
    let mut inputs = [scores.inputs[0], scores.inputs[1], mixed.inputs[1]];
    for input in &mut inputs {
        while model.outlet_fact(*input)?.rank() > 3 {
            rule_if!(model.node(input.node).op_is::<AxisOp>());
            *input = model.node(input.node).inputs[0];
        }
    }
    let mut joined = mixed;
    while joined.outputs[0].fact.rank() > 3 {
        rule_if_some!(next = model.single_succ(joined.id)?.filter(|next| next.op_is::<AxisOp>()));
        joined = next;
    }
    let op = Attention { heads: node.outputs[0].fact.shape[1].to_usize()?, softmax: softmax.clone() };
    let mut patch = TypedModelPatch::default();
    let inputs = patch.taps(model, &inputs)?;
    let output = patch.wire_node(name, op, &inputs)?[0];
    patch.shunt_outside(model, joined.id.into(), output)?;
    Ok(Some(patch))
}

/// Its inputs are the queries, the keys and the values, each `[sets, rows, features]`.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Attention {
    heads: usize,
    softmax: Softmax,
}

impl Attention {
    /// `[sets, rows, heads, features]`.
    fn by_head(&self, shape: &[usize]) -> Ix4 {
        Ix4(shape[0], shape[1], self.heads, shape[2] / self.heads)
    }

    /// One block against one head's keys, which are columns, and its values. It compiles in a fraction of a millisecond.
    fn block(&self, queries: usize, keys: usize, features: usize) -> TractResult<Arc<TypedSimplePlan>> {
        let mut model = TypedModel::default();
        let mut source = |name: &str, shape: [usize; 2]| model.add_source(name, f32::fact(shape));
        let (query, key) = (source("query", [queries, features])?, source("key", [features, keys])?);
        let value = source("value", [keys, features])?;
        let product = EinSum::new("mk,kn->mn".parse()?, DatumType::F32);
        let scores = model.wire_node("scores", product.clone(), &[query, key])?;
        let shares = model.wire_node("shares", Softmax { axes: tvec![1], ..self.softmax.clone() }, &scores)?;
        let mixed = model.wire_node("mixed", product, &[shares[0], value])?;
        model.select_output_outlets(&mixed)?;
        model.into_optimized()?.into_runnable()
    }
}

impl EvalOp for Attention {
    op_out_of_plan!();

    fn eval(&self, _: &EvalContext, inputs: TVec<TValue>) -> TractResult<TVec<TValue>> {
        let view = |place: usize| -> TractResult<ArrayView4<'_, f32>> {
            Ok(ArrayView4::from_shape(self.by_head(inputs[place].shape()), numbers(&inputs[place])?)?)
        };
        let (queries, keys, values) = (view(0)?, view(1)?, view(2)?);
        let (_, rows, _, features) = queries.dim();
        let block = rows.div_ceil(rows.div_ceil(BLOCK));
        let dense = |matrix: ArrayView2<'_, f32>| matrix.as_standard_layout().into_owned().into_tvalue();

        let mut output = Tensor::zero::<f32>(inputs[0].shape())?;
        let mut view = output.try_as_plain_ram_mut()?;
        let sets = ArrayViewMut4::from_shape(queries.dim(), view.as_slice_mut::<f32>()?)?.into_outer_iter_mut();
        let heads = sets
            .enumerate()
            .flat_map(|(set, own)| own.into_axis_iter_mut(Axis(1)).enumerate().map(move |head| (set, head)));
        let plan = self.block(block, keys.dim().1, features)?;
        share(heads, |heads| {
            let mut state = plan.spawn()?;
            for (set, (head, mut own)) in heads {
                let (keys, values) =
                    (dense(keys.slice(s![set, .., head, ..]).t()), dense(values.slice(s![set, .., head, ..])));
                // The last block overlaps the one before it.
                for first in (0..rows).step_by(block).map(|first| first.min(rows - block)) {
                    let queries = dense(queries.slice(s![set, first..first + block, head, ..]));
                    let mixed = state.run(tvec![queries, keys.clone(), values.clone()])?.remove(0);
                    own.slice_mut(s![first..first + block, ..])
                        .assign(&ArrayView2::from_shape([block, features], numbers(&mixed)?)?);
                }
            }
            Ok(())
        })?;
        Ok(tvec!(output.into()))
    }
}

impl Op for Attention {
    fn name(&self) -> StaticName {
        "Attention".into()
    }

    op_as_typed_op!();
}

impl TypedOp for Attention {
    fn output_facts(&self, inputs: &[&TypedFact]) -> TractResult<TVec<TypedFact>> {
        Ok(tvec!(inputs[0].without_value()))
    }

    as_op!();
}
