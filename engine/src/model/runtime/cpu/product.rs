//! One layer's weights times one tile of pixels, by one of tract's kernels.

use tract_linalg::MmmDispatch;
use tract_linalg::mmm::{
    EagerPackedInput, MatMatMul, OutputStoreSpec, PackedExoticFact, PackedMatrixStorage, Query, retain_best,
};
use tract_linalg::pack::PackedFormat;
use tract_onnx::tract_core::internal::*;
use tract_onnx::tract_core::ops::matmul::ModePicker;
use tract_onnx::tract_core::ops::matmul::optimized::{
    AddMatMulGeometry, MapOutputAxisToInput, MatMulOperand, OptMatMul, ProtoFusedSpec,
};

use super::tiles::TILE;

/// It takes `[depth, TILE]` in the panels that the kernel reads, and gives `[outputs, TILE]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Product {
    op: OptMatMul,
    format: PackedFormat,
    depth: usize,
}

/// The input of a product, which is filled anew for each tile.
pub struct Panels<'a> {
    product: &'a Product,
    bytes: Arc<Blob>,
}

impl Product {
    /// `weights` is `[outputs, depth]`. `None` if this processor has no kernel that suits a tile.
    pub fn new(weights: &Tensor) -> TractResult<Option<Self>> {
        let &[outputs, depth] = weights.shape() else { bail!("the weights are no matrix") };
        rule_if_some!((kernel, packing) = kernel(depth, outputs));
        let (pixels, columns) = &kernel.packings()[packing];
        rule_if_some!(format = pixels.downcast_ref::<PackedFormat>().cloned());
        let unbatched = || MapOutputAxisToInput(tvec![]);
        let steps = vec![
            ProtoFusedSpec::AddMatMul {
                geo: AddMatMulGeometry {
                    k: depth.into(),
                    c_to_a_axis_mapping: unbatched(),
                    c_to_b_axis_mapping: unbatched(),
                },
                a: MatMulOperand::Input(0),
                b: MatMulOperand::Const(columns.prepare_one(weights, 1, 0)?),
                packings: vec![(packing, None)],
            },
            ProtoFusedSpec::Store(vec![OutputStoreSpec::View {
                m_axis: Some(1),
                n_axis: Some(0),
                mr: kernel.mr(),
                nr: kernel.nr(),
            }]),
        ];
        let op = OptMatMul::new(
            vec![kernel],
            ModePicker::Single,
            f32::fact([outputs, TILE]),
            Some(1),
            Some(0),
            steps,
            true,
        )?;
        Ok(Some(Self { op, format, depth }))
    }

    /// Pixels in a panel.
    pub fn width(&self) -> usize {
        self.format.r
    }

    /// Numbers from one panel to the next. A panel is `[depth, width]` and some padding.
    pub fn pitch(&self) -> usize {
        self.format.single_panel_len(self.depth)
    }

    pub fn panels(&self) -> TractResult<Panels<'_>> {
        let zeros = vec![0; self.format.len(self.depth, TILE) * size_of::<f32>()];
        Ok(Panels { product: self, bytes: Blob::from_bytes_alignment(&zeros, self.format.alignment_bytes)?.into() })
    }
}

impl Panels<'_> {
    pub fn numbers(&mut self) -> TractResult<&mut [f32]> {
        Ok(bytemuck::cast_slice_mut(
            Arc::get_mut(&mut self.bytes).context("tract still holds the panels")?.as_bytes_mut(),
        ))
    }

    /// tract keeps its scratch memory by the thread and by the calling node's `context`.
    pub fn multiply(&self, context: &EvalContext) -> TractResult<TValue> {
        let Product { op, format, depth } = self.product;
        let fact = PackedExoticFact { format: Box::new(format.clone()), mn: TILE.into(), k: *depth };
        let panel_bytes = self.product.pitch() * size_of::<f32>();
        let input = EagerPackedInput { fact, packed: self.bytes.clone(), panel_bytes, mn: TILE };
        let input = PackedMatrixStorage::new(Box::new(input)).into_tensor(DatumType::F32);
        Ok(op.eval(context, tvec![input.into()])?.remove(0))
    }
}

/// A kernel and its packing: of those that tract rates best here, the one with the most sums in its registers, and then
/// with the widest panels, which are the quickest to fill.
fn kernel(depth: usize, outputs: usize) -> Option<(Box<dyn MatMatMul>, usize)> {
    let mut kernels =
        MmmDispatch::native().suitable(&Query::plain(DatumType::F32, Some(TILE), Some(depth), Some(outputs)));
    kernels
        .retain(|(kernel, _, extractor)| extractor.is_none() && TILE.is_multiple_of(kernel.mr()) && kernel.nr() >= 4);
    retain_best(&mut kernels);
    let best = kernels.into_iter().max_by_key(|(kernel, ..)| (kernel.mr() * kernel.nr(), kernel.mr()));
    best.map(|(kernel, packing, _)| (kernel, packing))
}
