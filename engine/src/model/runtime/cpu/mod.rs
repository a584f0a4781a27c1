//! Graphs on the CPU through tract. All products are tract's; the rules here change what it is asked to multiply at a
//! time, and replace the steps around the products that it does slowly.

mod attention;
mod every_other;
mod pool;
mod product;
mod sum;
mod threads;
mod tiled_conv;
mod tiles;

use std::sync::Arc;

use anyhow::Result;
use leeway_vision::plans::{TractPlan, TractPlans, typed};
use tract_gpu::rewrite_rules::layer_norm::fuse_layer_norm_affine;
use tract_onnx::pb::ModelProto;
use tract_onnx::tract_core::internal::*;

use super::{BATCH, GraphSource, half};

pub fn compile(graph: &ModelProto, source: GraphSource<'_>) -> Result<TractPlans> {
    match source {
        GraphSource::File(folder) => TractPlans::by_size(graph, folder, prepare),
        GraphSource::BuiltIn => {
            let mut model = for_one_picture(graph)?;
            Rewriter::default().with_rule_for("attention", attention::rule).rewrite(&(), &mut model)?;
            Ok(TractPlans::One(prepare(model)?))
        }
    }
}

/// The graph that a GPU runs in float16, with its rounding.
pub fn compile_rounded(graph: &ModelProto, source: GraphSource<'_>) -> Result<TractPlans> {
    let rounded = |model| prepare(half::emulated(&half::narrowed(model)?)?);
    match source {
        GraphSource::File(folder) => TractPlans::by_size(graph, folder, rounded),
        GraphSource::BuiltIn => Ok(TractPlans::One(rounded(for_one_picture(graph)?)?)),
    }
}

fn for_one_picture(graph: &ModelProto) -> Result<TypedModel> {
    let model = typed(graph)?;
    let mut model = model.set_symbols(&[(model.symbols.sym(BATCH), 1.into())].into())?;
    model.prop_consts()?;
    Ok(model)
}

fn prepare(mut model: TypedModel) -> Result<TractPlan> {
    // Decluttering would take the convolutions apart.
    model.prop_consts()?;
    Rewriter::default().with_rule_for("conv", tiled_conv::rule).rewrite(&(), &mut model)?;
    model.declutter()?;
    let rules = Rewriter::default().with_rule_for("pool", pool::rule).with_rule_for("norm", fuse_layer_norm_affine);
    rules.rewrite(&(), &mut model)?;
    model.optimize()?;
    let rules = Rewriter::default().with_rule_for("sum", sum::rule).with_rule_for("halve", every_other::rule);
    rules.rewrite(&(), &mut model)?;
    tiled_conv::tile_between(&mut model);
    Ok(Arc::new(model.into_runnable()?))
}

fn numbers(tensor: &Tensor) -> Result<&[f32]> {
    tensor.try_as_plain_ram()?.as_slice()
}

#[cfg(test)]
mod tests;
