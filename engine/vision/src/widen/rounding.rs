//! The operators that round floats to 256 levels and back, as an int8 network does between its layers.

use fearless_simd::{Level, dispatch};
use tract_onnx::Onnx;
use tract_onnx::pb::attribute_proto::AttributeType;
use tract_onnx::pb::{AttributeProto, NodeProto};
use tract_onnx::tract_hir::internal::*;

use super::constants::node;

/// How many values an 8-bit number has.
pub const LEVELS: usize = 256;
/// The node that gives `DynamicQuantizeLinear`'s numbers less their zero point, and its scale.
pub const DYNAMIC_LEVELS: &str = "LeewayDynamicLevels";
/// The node that multiplies a convolution's sums by a scale and adds a bias, each of one number or one for each channel.
pub const RESCALE: &str = "LeewayRescale";
const LOOKUP: &str = "LeewayLookup";
/// 1.5 times 2^23. Adding it rounds a small number to a whole one, ties to even, and leaves that in the lowest bits.
const ROUNDER: f32 = 12_582_912.0;
/// So many numbers are rounded, in SIMD registers, and then looked up while they are still in the nearest cache.
const BLOCK: usize = 2048;

/// Turns a tensor into levels: `round(input * multiplier)`, kept within the [`LEVELS`] from `lowest`.
#[derive(Clone, PartialEq)]
pub struct Quantiser {
    pub input: String,
    /// One for all, or one for each channel.
    pub multipliers: Vec<f32>,
    pub lowest: f32,
}

/// The node that gives each number its level's value.
pub fn lookup(source: &Quantiser, values: &[f32], output: &str) -> NodeProto {
    let list = |(name, floats): (&str, &[f32])| AttributeProto {
        name: name.into(),
        r#type: AttributeType::Floats.into(),
        floats: floats.into(),
        ..AttributeProto::default()
    };
    let lists = [("multipliers", &source.multipliers[..]), ("lowest", &[source.lowest]), ("values", values)];
    node(LOOKUP, &[&source.input], output, lists.map(list).into())
}

/// Teaches a reader these operators.
pub fn register(reader: &mut Onnx) {
    reader.op_register.insert(DYNAMIC_LEVELS, |_, _| Ok((expand(Rounding::Dynamic), Vec::new())));
    reader.op_register.insert(RESCALE, |_, _| Ok((expand(Rounding::Rescale), Vec::new())));
    reader.op_register.insert(LOOKUP, |_, node| {
        let multipliers: &[f32] = node.get_attr_slice("multipliers")?;
        let [lowest] = *node.get_attr_slice::<f32>("lowest")? else { bail!("a lookup has one lowest level") };
        let mut table: [f32; LEVELS] = node.get_attr_slice::<f32>("values")?.try_into()?;
        table.rotate_right((lowest as i32).rem_euclid(LEVELS as i32) as usize);
        let op =
            Rounding::Lookup { multipliers: rctensor1(multipliers), lowest: lowest as i32, table: rctensor1(&table) };
        Ok((expand(op), Vec::new()))
    });
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Rounding {
    /// A level's place in `table` is its lowest byte.
    Lookup {
        multipliers: Arc<Tensor>,
        lowest: i32,
        table: Arc<Tensor>,
    },
    Dynamic,
    Rescale,
}

/// The nearest level from `lowest` on, plus [`ROUNDER`].
#[inline(always)]
fn level(value: f32, lowest: f32) -> f32 {
    let highest = lowest + (LEVELS - 1) as f32;
    let raised = if value > lowest { value } else { lowest };
    ROUNDER + if raised < highest { raised } else { highest }
}

#[inline(always)]
fn look_up(values: &mut [f32], multiplier: f32, lowest: f32, table: &[f32; LEVELS]) {
    for block in values.chunks_mut(BLOCK) {
        for value in &mut *block {
            *value = level(*value * multiplier, lowest);
        }
        for value in block {
            *value = table[usize::from(value.to_bits() as u8)];
        }
    }
}

/// Spreads the levels over the numbers' own range and 0, and gives the scale.
#[inline(always)]
fn quantise_dynamically(values: &mut [f32]) -> f32 {
    // As signed bits the greatest float is greatest, and as unsigned bits the least. Such a search is vectorised.
    let mut most = 0;
    let mut least = (-0.0_f32).to_bits();
    for value in &*values {
        most = most.max(value.to_bits().cast_signed());
        least = least.max(value.to_bits());
    }
    let [least, most] = [least, most.cast_unsigned()].map(f32::from_bits);
    let scale = if most > least { (most - least) / (LEVELS - 1) as f32 } else { 1.0 };
    let lowest = (least / scale).round_ties_even();
    for value in values {
        *value = level(*value / scale, lowest) - ROUNDER;
    }
    scale
}

#[inline(always)]
fn rescale(sums: &mut [f32], scale: f32, bias: f32) {
    for sum in sums {
        *sum = *sum * scale + bias;
    }
}

fn numbers(tensor: &Tensor) -> TractResult<&[f32]> {
    tensor.try_as_plain_ram()?.as_slice()
}

impl Op for Rounding {
    fn name(&self) -> StaticName {
        StaticName::from(match self {
            Self::Lookup { .. } => LOOKUP,
            Self::Dynamic => DYNAMIC_LEVELS,
            Self::Rescale => RESCALE,
        })
    }

    op_as_typed_op!();
}

impl EvalOp for Rounding {
    op_out_of_plan!();

    fn eval(&self, _: &EvalContext, mut inputs: TVec<TValue>) -> TractResult<TVec<TValue>> {
        let mut tensor = inputs.remove(0).into_tensor();
        let plane = tensor.shape().iter().skip(2).product::<usize>().max(1);
        let mut view = tensor.try_as_plain_ram_mut()?;
        let values = view.as_slice_mut::<f32>()?;
        let simd = Level::new();
        match self {
            Self::Dynamic => {
                let scale = dispatch!(simd, _ => quantise_dynamically(values));
                return Ok(tvec!(tensor.into(), tensor0(scale).into()));
            }
            Self::Rescale => {
                let factors = numbers(&inputs[0])?.iter().cycle().zip(numbers(&inputs[1])?.iter().cycle());
                for (channel, (&scale, &bias)) in values.chunks_mut(plane).zip(factors) {
                    dispatch!(simd, _ => rescale(channel, scale, bias));
                }
            }
            Self::Lookup { multipliers, lowest, table } => {
                let table = numbers(table)?.try_into()?;
                let run = if multipliers.len() == 1 { values.len().max(1) } else { plane };
                for (channel, &multiplier) in values.chunks_mut(run).zip(numbers(multipliers)?.iter().cycle()) {
                    dispatch!(simd, _ => look_up(channel, multiplier, *lowest as f32, table));
                }
            }
        }
        Ok(tvec!(tensor.into()))
    }
}

impl TypedOp for Rounding {
    fn output_facts(&self, inputs: &[&TypedFact]) -> TractResult<TVec<TypedFact>> {
        let scale = (*self == Self::Dynamic).then(f32::scalar_fact);
        Ok([f32::fact(inputs[0].shape.clone())].into_iter().chain(scale).collect())
    }

    as_op!();
}

impl Expansion for Rounding {
    fn name(&self) -> StaticName {
        Op::name(self)
    }

    fn nboutputs(&self) -> TractResult<usize> {
        Ok(if *self == Self::Dynamic { 2 } else { 1 })
    }

    fn rules<'r, 'p: 'r, 's: 'r>(
        &'s self,
        solver: &mut Solver<'r>,
        inputs: &'p [TensorProxy],
        outputs: &'p [TensorProxy],
    ) -> InferenceResult {
        check_input_arity(inputs, if *self == Self::Rescale { 3 } else { 1 })?;
        check_output_arity(outputs, Expansion::nboutputs(self)?)?;
        solver.equals(&outputs[0].shape, &inputs[0].shape)?;
        outputs.iter().try_for_each(|output| solver.equals(&output.datum_type, DatumType::F32))?;
        outputs[1..].iter().try_for_each(|scale| solver.equals(&scale.rank, 0))
    }

    fn wire(&self, name: &str, model: &mut TypedModel, inputs: &[OutletId]) -> TractResult<TVec<OutletId>> {
        model.wire_node(name, self.clone(), inputs)
    }
}
