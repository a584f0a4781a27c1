//! A convolution of any picture size, as one of tract's matrix products for each tile of its output.
//!
//! tract's own node is quick only at a size that it was compiled for, and works on whole planes, which don't fit in the
//! cache. This one copies what a tile needs to where the kernel reads it, and adds the bias and the residual and applies
//! the ReLU as it puts the product in its place.

use fearless_simd::{Level, dispatch};
use tract_onnx::tract_core::internal::*;
use tract_onnx::tract_core::ndarray::ArrayViewMut2;
use tract_onnx::tract_core::ops::binary::TypedBinOp;
use tract_onnx::tract_core::ops::cnn::{Conv, KernelFormat, PaddingSpec, PoolSpec};
use tract_onnx::tract_core::ops::math::{Add, Max};
use tract_onnx::tract_core::ops::nn::DataFormat;

use super::numbers;
use super::product::Product;
use super::threads::share;
use super::tiles::{MemoryLayout, PixelOffset, TILE};

/// For a square kernel of an odd side that is padded by its half, at a stride of 1 or 2.
pub fn rule(
    _: &(),
    model: &TypedModel,
    node: &TypedNode,
    name: &str,
    conv: &Conv,
) -> TractResult<Option<TypedModelPatch>> {
    let spec = &conv.pool_spec;
    let picture = model.outlet_fact(node.inputs[0])?;
    let side = spec.kernel_shape[0];
    let stride = spec.stride(0);
    let outputs = spec.output_channels;
    rule_if!(picture.datum_type == DatumType::F32 && picture.shape[0].is_one() && conv.q_params.is_none());
    rule_if!(picture.konst.is_none());
    rule_if!(spec.data_format == DataFormat::NCHW && conv.kernel_fmt == KernelFormat::OIHW && conv.group == 1);
    rule_if!(spec.kernel_shape[..] == [side; 2] && side % 2 == 1 && spec.dilations()[..] == [1; 2]);
    rule_if!(spec.strides()[..] == [stride; 2] && stride <= 2);
    rule_if!(spec.padding == PaddingSpec::Explicit(tvec![side / 2; 2], tvec![side / 2; 2]));
    rule_if_some!(kernel = model.outlet_fact(node.inputs[1])?.konst.as_deref());
    rule_if_some!(bias = model.outlet_fact(node.inputs[2])?.konst.as_deref());
    rule_if_some!(product = Product::new(&kernel.clone().into_shape(&[outputs, kernel.len() / outputs])?)?);

    let mut last = node;
    let mut inputs = tvec![node.inputs[0]];
    let follower = |node: &TypedNode, test: fn(&TypedBinOp) -> bool| -> TractResult<Option<&TypedNode>> {
        let is_output = model.outputs.contains(&node.id.into());
        Ok(model
            .single_succ(node.id)?
            .filter(|next| !is_output && next.op_as().is_some_and(test) && next.inputs[0].node == node.id))
    };
    if let Some(sum) = follower(last, |op| op.0.is::<Add>())?
        && model.outlet_fact(sum.inputs[1])?.shape == last.outputs[0].fact.shape
    {
        inputs.push(sum.inputs[1]);
        last = sum;
    }
    let mut has_relu = false;
    if let Some(most) = follower(last, |op| op.0.is::<Max>())?
        && let Some(floor) = &model.outlet_fact(most.inputs[1])?.konst
        && floor.len() == 1
        && floor.is_all_zero()?
    {
        (last, has_relu) = (most, true);
    }

    let bias = bias.broadcast_to_shape(&[outputs])?.into();
    let op = TiledConv {
        spec: spec.clone(),
        product,
        bias,
        has_relu,
        input: MemoryLayout::Planes,
        output: MemoryLayout::Planes,
    };
    let mut patch = TypedModelPatch::default();
    let inputs = patch.taps(model, &inputs)?;
    let output = patch.wire_node(name, op, &inputs)?[0];
    patch.shunt_outside(model, last.id.into(), output)?;
    Ok(Some(patch))
}

/// Lays out in tiles each picture that only these nodes write and read.
pub fn tile_between(model: &mut TypedModel) {
    let is_ours = |node: usize| model.node(node).op_is::<TiledConv>();
    let stays_inside = |node: &TypedNode| {
        !model.outputs.contains(&node.id.into()) && node.outputs[0].successors.iter().all(|next| is_ours(next.node))
    };
    let mut tiled: Vec<bool> = model.nodes.iter().map(|node| is_ours(node.id) && stays_inside(node)).collect();
    // An output is written over its residual, so both have one layout.
    let sums = model.nodes.iter().filter(|node| is_ours(node.id) && node.inputs.len() == 2);
    let sums: Vec<[usize; 2]> = sums.map(|node| [node.id, node.inputs[1].node]).collect();
    while let Some(&[output, residual]) = sums.iter().find(|[output, residual]| tiled[*output] != tiled[*residual]) {
        (tiled[output], tiled[residual]) = (false, false);
    }
    let layout = |node: usize| if tiled[node] { MemoryLayout::Tiles } else { MemoryLayout::Planes };
    for node in &mut model.nodes {
        let id = node.id;
        let source = node.inputs.first().map(|input| input.node);
        if let Some((op, source)) = node.op_as_mut::<TiledConv>().zip(source) {
            (op.input, op.output) = (layout(source), layout(id));
        }
    }
}

/// Its inputs are one picture and, if there is one, the residual.
#[derive(Clone, Debug, PartialEq, Eq)]
struct TiledConv {
    spec: PoolSpec,
    product: Product,
    bias: Arc<Tensor>,
    has_relu: bool,
    input: MemoryLayout,
    output: MemoryLayout,
}

/// Some of a tile's pixels under one place of the kernel, which lie side by side both in the picture and in a panel.
struct CopyRun {
    /// `None` in the padding.
    from: Option<PixelOffset>,
    /// In the panels, for the first channel.
    to: usize,
    length: usize,
}

impl TiledConv {
    /// All that the tile which starts at pixel `first` reads from a picture of this size.
    fn copy_runs(&self, first: usize, [height, width]: [usize; 2]) -> Vec<CopyRun> {
        let side = self.spec.kernel_shape[0];
        let stride = self.spec.stride(0);
        let panel = self.product.width();
        let pad = side / 2;
        let columns = width.div_ceil(stride);
        let mut copy_runs = Vec::new();
        for (tap, (down, across)) in (0..side * side).map(|tap| (tap, (tap / side, tap % side))) {
            let mut at = 0;
            while at < TILE {
                let (row, column) = ((first + at) / columns, (first + at) % columns);
                let (y, x) = (row * stride + down, column * stride + across);
                let (from, room) = if !(pad..pad + height).contains(&y) || x >= pad + width {
                    (None, usize::MAX)
                } else if x < pad {
                    (None, pad - x)
                } else {
                    let place = self.input.place((y - pad) * width + x - pad, self.spec.input_channels, height * width);
                    let room = place.room.min(pad + width - x);
                    (Some(place), room)
                };
                let length = room.div_ceil(stride).min(columns - column).min(panel - at % panel);
                copy_runs.push(CopyRun {
                    from,
                    to: at / panel * self.product.pitch() + tap * panel + at % panel,
                    length,
                });
                at += length;
            }
        }
        copy_runs
    }

    #[inline(always)]
    fn fill(&self, panels: &mut [f32], picture: &[f32], copy_runs: &[CopyRun]) {
        let rows = self.spec.kernel_shape[0].pow(2) * self.product.width();
        let stride = self.spec.stride(0);
        for channel in 0..self.spec.input_channels {
            for CopyRun { from, to, length } in copy_runs {
                let to = &mut panels[channel * rows + to..][..*length];
                match from.as_ref().map(|from| &picture[from.offset + channel * from.pitch..]) {
                    None => to.fill(0.0),
                    Some(from) if stride == 1 => to.copy_from_slice(&from[..*length]),
                    Some(from) => {
                        to.iter_mut().zip(from.as_chunks::<2>().0).for_each(|(to, pair)| *to = pair[0]);
                        to[length - 1] = from[2 * (length - 1)];
                    }
                }
            }
        }
    }
}

/// Adds each channel's products and bias to what the tile holds, and raises the sums to `floor`. A NaN stays one.
#[inline(always)]
fn add_bias_and_clamp(tile: &mut ArrayViewMut2<'_, f32>, products: &[f32], bias: &[f32], floor: f32) {
    let rows = tile.rows_mut().into_iter().filter_map(|row| row.into_slice());
    for ((sums, products), bias) in rows.zip(products.as_chunks::<TILE>().0).zip(bias) {
        let settled = |(sum, product): (&mut f32, &f32)| {
            let value = *sum + (product + bias);
            *sum = if value < floor { floor } else { value };
        };
        match sums.first_chunk_mut::<TILE>() {
            Some(whole) => whole.iter_mut().zip(products).for_each(settled),
            None => sums.iter_mut().zip(products).for_each(settled),
        }
    }
}

impl EvalOp for TiledConv {
    not_out_of_plan!();

    fn eval(&self, context: &EvalContext, mut inputs: TVec<TValue>) -> TractResult<TVec<TValue>> {
        let &[1, _, height, width] = inputs[0].shape() else { bail!("tiles are cut from one picture") };
        let shape = self.spec.output_shape(inputs[0].shape())?.shape;
        let mut output = if inputs.len() == 2 { inputs.remove(1).into_tensor() } else { Tensor::zero::<f32>(&shape)? };
        let (picture, bias) = (numbers(&inputs[0])?, numbers(&self.bias)?);
        // Where each pixel reads only itself, the ends of rows need not break the runs.
        let size =
            if self.spec.kernel_shape[0] * self.spec.stride(0) == 1 { [1, height * width] } else { [height, width] };
        let level = Level::new();
        let floor = if self.has_relu { 0.0 } else { f32::NEG_INFINITY };

        let mut view = output.try_as_plain_ram_mut()?;
        let tiles = self.output.split(view.as_slice_mut::<f32>()?, bias.len())?;
        let &EvalContext { session, node_id, symbols, scenario, seating, .. } = context;
        share(tiles.into_iter().enumerate(), |tiles| {
            let context = EvalContext { session, node_id, symbols, scenario, seating, shared: None };
            let mut panels = self.product.panels()?;
            for (index, mut tile) in tiles {
                let room = panels.numbers()?;
                let copy_runs = self.copy_runs(index * TILE, size);
                dispatch!(level, _ => self.fill(room, picture, &copy_runs));
                let product = panels.multiply(&context)?;
                let products = numbers(&product)?;
                dispatch!(level, _ => add_bias_and_clamp(&mut tile, products, bias, floor));
            }
            Ok(())
        })?;
        Ok(tvec!(output.into()))
    }
}

impl Op for TiledConv {
    fn name(&self) -> StaticName {
        "TiledConv".into()
    }

    op_as_typed_op!();
}

impl TypedOp for TiledConv {
    fn output_facts(&self, inputs: &[&TypedFact]) -> TractResult<TVec<TypedFact>> {
        self.spec.output_facts(inputs)
    }

    as_op!();
}
