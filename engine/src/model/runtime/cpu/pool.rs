//! Max pooling along rows and then along columns, where tract visits each window whole.

use fearless_simd::{Level, dispatch};
use tract_onnx::tract_core::internal::*;
use tract_onnx::tract_core::ops::cnn::{MaxPool, PoolSpec};

use super::numbers;
use super::threads::share;

pub fn rule(
    _: &(),
    model: &TypedModel,
    node: &TypedNode,
    _: &str,
    op: &MaxPool,
) -> TractResult<Option<TypedModelPatch>> {
    let spec = &op.pool_spec;
    rule_if!(op.with_index_outputs.is_none() && model.outlet_fact(node.inputs[0])?.datum_type == DatumType::F32);
    rule_if!(spec.rank() == 2 && !spec.data_format.c_is_last() && spec.dilations().iter().all(|&step| step == 1));
    TypedModelPatch::replace_single_op(model, node, &node.inputs, Pool(spec.clone())).map(Some)
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Pool(PoolSpec);

impl Op for Pool {
    fn name(&self) -> StaticName {
        "Pool".into()
    }

    op_as_typed_op!();
}

impl TypedOp for Pool {
    fn output_facts(&self, inputs: &[&TypedFact]) -> TractResult<TVec<TypedFact>> {
        self.0.output_facts(inputs)
    }

    as_op!();
}

impl EvalOp for Pool {
    op_out_of_plan!();

    fn eval(&self, _: &EvalContext, inputs: TVec<TValue>) -> TractResult<TVec<TValue>> {
        let shape = inputs[0].shape();
        let source = numbers(&inputs[0])?;
        let [height, width] = [2, 1].map(|back| shape[shape.len() - back]);
        let padded = self.0.computed_padding(&[height, width]);
        let window = &self.0.kernel_shape;
        let strides = self.0.strides();
        let down = &padded[0];
        let across = &padded[1];
        let level = Level::new();
        let rows = ((down.convoluted - 1) * strides[0] + window[0]).max(down.pad_before + height);
        let pitch = ((across.convoluted - 1) * strides[1] + window[1]).max(across.pad_before + width);
        let mut output = Tensor::zero::<f32>(&self.0.output_shape(shape)?.shape)?;
        ensure!(!source.is_empty() && output.len() > 0, "there is nothing to pool");
        let mut view = output.try_as_plain_ram_mut()?;
        let planes = view.as_slice_mut::<f32>()?.chunks_mut(down.convoluted * across.convoluted);
        share(planes.zip(source.chunks(height * width)), |planes| {
            let (mut most, mut spare) = (Vec::new(), Vec::new());
            for (output, plane) in planes {
                most.clear();
                most.resize(rows * pitch, f32::MIN);
                for (padded, row) in most.chunks_mut(pitch).skip(down.pad_before).zip(plane.chunks(width)) {
                    padded[across.pad_before..][..width].copy_from_slice(row);
                }
                for (span, step) in [(window[1], 1), (window[0], pitch)] {
                    dispatch!(level, _ => widen(&mut most, &mut spare, span, step));
                }
                for (output, row) in output.chunks_mut(across.convoluted).zip(most.chunks(pitch * strides[0])) {
                    output.iter_mut().zip(row.iter().step_by(strides[1])).for_each(|(output, most)| *output = *most);
                }
            }
            Ok(())
        })?;
        Ok(tvec!(output.into()))
    }
}

/// Makes each number the largest of `span` that start at it and lie `step` apart. Each pass doubles the span so far.
#[inline(always)]
fn widen(most: &mut Vec<f32>, spare: &mut Vec<f32>, span: usize, step: usize) {
    let mut covered = 1;
    while covered < span {
        let more = covered.min(span - covered);
        spare.resize(most.len() - more * step, 0.0);
        for ((larger, &a), &b) in spare.iter_mut().zip(&*most).zip(&most[more * step..]) {
            *larger = a.max(b);
        }
        std::mem::swap(most, spare);
        covered += more;
    }
}
