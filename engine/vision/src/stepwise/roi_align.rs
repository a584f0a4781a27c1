//! ONNX's `RoiAlign`, which tract lacks: a grid of features from each of a two-stage detector's proposals.

use tract_onnx::model::ParsingContext;
use tract_onnx::pb::NodeProto;
use tract_onnx::tract_hir::internal::*;

pub const NAME: &str = "RoiAlign";
/// From this operator set on, a pixel's centre is at a half by default.
const HALF_PIXEL_FROM: i64 = 16;
/// The most cells along a side of the grid, and the most samples along a side of a cell.
const MAX_STEPS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
struct RoiAlign {
    /// The grid's columns and rows.
    cells: [usize; 2],
    /// Along each side of a cell; 0 for about one a pixel.
    samples: usize,
    /// The bits of the factor from a proposal's pixels to the map's.
    scale: u32,
    is_half_pixel: bool,
}

pub fn parse(context: &ParsingContext<'_>, node: &NodeProto) -> TractResult<(Box<dyn InferenceOp>, Vec<String>)> {
    ensure!(node.get_attr_opt("mode")?.unwrap_or("avg") == "avg", "Leeway's RoiAlign only averages");
    let cells = [node.get_attr_opt("output_width")?.unwrap_or(1), node.get_attr_opt("output_height")?.unwrap_or(1)];
    ensure!(cells.iter().all(|side| (1..=MAX_STEPS).contains(side)), "its grid has {cells:?} cells");
    let mode: Option<&str> = node.get_attr_opt("coordinate_transformation_mode")?;
    let op = RoiAlign {
        cells,
        samples: node.get_attr_opt("sampling_ratio")?.unwrap_or(0),
        scale: node.get_attr_opt("spatial_scale")?.unwrap_or(1.0_f32).to_bits(),
        is_half_pixel: mode.map_or(context.onnx_operator_set_version >= HALF_PIXEL_FROM, |mode| mode == "half_pixel"),
    };
    Ok((Box::new(op), Vec::new()))
}

impl RoiAlign {
    /// For each cell along one axis of a proposal, the map's pixels that it averages, with their weights.
    fn taps(&self, axis: usize, proposal: &[f32], pixels: usize) -> Vec<Vec<(usize, f32)>> {
        let shift = if self.is_half_pixel { 0.5 } else { 0.0 };
        let [start, end] = [proposal[axis], proposal[axis + 2]].map(|edge| edge * f32::from_bits(self.scale) - shift);
        let side = if self.is_half_pixel { end - start } else { (end - start).max(1.0) } / self.cells[axis] as f32;
        let samples = if self.samples > 0 { self.samples } else { side.ceil() as usize }.min(MAX_STEPS);
        let of_cell = |cell: usize| {
            let places = (0..samples).map(|it| start + side * (cell as f32 + (it as f32 + 0.5) / samples as f32));
            let neighbours = |place: f32| {
                let place = place.clamp(0.0, (pixels - 1) as f32);
                let [before, share] = [place.floor(), place.fract()];
                [(before as usize, 1.0 - share), ((before as usize + 1).min(pixels - 1), share)]
            };
            let within = places.filter(|place| (-1.0..=pixels as f32).contains(place));
            within.flat_map(neighbours).map(|(pixel, weight)| (pixel, weight / samples as f32)).collect()
        };
        (0..self.cells[axis]).map(of_cell).collect()
    }
}

impl Op for RoiAlign {
    fn name(&self) -> StaticName {
        NAME.into()
    }

    not_a_typed_op!();
}

impl EvalOp for RoiAlign {
    op_out_of_plan!();

    fn eval(&self, _: &EvalContext, inputs: TVec<TValue>) -> TractResult<TVec<TValue>> {
        let [maps, proposals, pictures] = &inputs[..] else { bail!("it takes three inputs") };
        let &[_, channels @ (1..), height @ (1..), width @ (1..)] = maps.shape() else {
            bail!("its maps have no area")
        };
        let maps: &[f32] = maps.try_as_plain_ram()?.as_slice()?;
        let proposals: &[f32] = proposals.try_as_plain_ram()?.as_slice()?;
        let pictures = pictures.cast_to::<i64>()?;
        let mut grids = Vec::new();
        for (proposal, &picture) in
            proposals.as_chunks::<4>().0.iter().zip(pictures.try_as_plain_ram()?.as_slice::<i64>()?)
        {
            let own = maps.chunks(channels * height * width).nth(picture.try_into()?).context("no such picture")?;
            let [across, down] = [self.taps(0, proposal, width), self.taps(1, proposal, height)];
            for map in own.chunks(height * width) {
                for (rows, columns) in down.iter().flat_map(|rows| across.iter().map(move |columns| (rows, columns))) {
                    let along = |row: usize| columns.iter().map(|(at, it)| map[row * width + at] * it).sum::<f32>();
                    grids.push(rows.iter().map(|&(row, weight)| along(row) * weight).sum::<f32>());
                }
            }
        }
        Ok(tvec!(Tensor::from_shape(&[pictures.len(), channels, self.cells[1], self.cells[0]], &grids)?.into()))
    }
}

/// It is only ever evaluated, so it needs no rules for its shapes.
impl InferenceRulesOp for RoiAlign {
    fn rules<'r, 'p: 'r, 's: 'r>(
        &'s self,
        _: &mut Solver<'r>,
        _: &'p [TensorProxy],
        _: &'p [TensorProxy],
    ) -> InferenceResult {
        Ok(())
    }

    as_op!();
}
