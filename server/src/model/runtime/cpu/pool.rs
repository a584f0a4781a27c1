//! Max pooling along columns and then along rows, where tract visits each window whole.

use tract_linalg::multithread::par_chunks_mut;
use tract_onnx::tract_core::internal::*;
use tract_onnx::tract_core::ops::cnn::{MaxPool, PoolSpec};

use super::numbers;

pub fn rule(_: &(), model: &TypedModel, node: &TypedNode, _: &str, op: &MaxPool) -> TractResult<Option<TypedModelPatch>> {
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
        let (shape, source) = (inputs[0].shape(), numbers(&inputs[0])?);
        let [height, width] = [2, 1].map(|back| shape[shape.len() - back]);
        let (padded, window, strides) = (self.0.computed_padding(&[height, width]), &self.0.kernel_shape, self.0.strides());
        let (down, across) = (&padded[0], &padded[1]);
        let mut output = Tensor::zero::<f32>(&self.0.output_shape(shape)?.shape)?;
        let mut view = output.try_as_plain_ram_mut()?;
        par_chunks_mut(view.as_slice_mut::<f32>()?, across.convoluted, source.len(), |first, rows| {
            let reach = (across.convoluted - 1) * strides[1] + 1;
            let (mut columns, mut windows) = (vec![0.0; (reach + window[1]).max(across.pad_before + width)], Vec::new());
            for (row, output) in (first..).zip(rows.chunks_mut(across.convoluted)) {
                let (plane, top) = (row / down.convoluted, row % down.convoluted * strides[0]);
                columns.fill(f32::MIN);
                for y in (top..top + window[0]).filter_map(|y| y.checked_sub(down.pad_before)).filter(|&y| y < height) {
                    raise(&mut columns[across.pad_before..], &source[(plane * height + y) * width..][..width]);
                }
                columns[..reach].clone_into(&mut windows);
                (1..window[1]).for_each(|x| raise(&mut windows, &columns[x..]));
                output.iter_mut().zip(windows.iter().step_by(strides[1])).for_each(|(output, most)| *output = *most);
            }
            Ok(())
        })?;
        Ok(tvec!(output.into()))
    }
}

fn raise(most: &mut [f32], values: &[f32]) {
    most.iter_mut().zip(values).for_each(|(most, &value)| *most = if value > *most { value } else { *most });
}
