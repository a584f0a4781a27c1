//! Rewrites a quantised graph for float kernels, with the int8 network's own numbers.
//!
//! A quantised tensor has 256 levels, so whatever is done to each of its numbers alone, such as dequantising, a SiLU and
//! quantising again, is a table. The tables are composed here, and only a node that needs the result gets a
//! [`lookup`]. A convolution multiplies whole numbers, whose sums floats hold exactly up to 2^24.

use std::collections::{BTreeMap, BTreeSet};

use leeway_core::probability::sigmoid;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::{GraphProto, NodeProto};

use super::constants::{Constants, Numbers, attribute, node, whole_attribute};
use super::rounding::{DYNAMIC_LEVELS, LEVELS, Quantiser, RESCALE, lookup};

/// The nodes that give quantised numbers when they are given them, and so run on floats that hold those.
const MOVERS: [&str; 16] = [
    "Clip",
    "Concat",
    "DepthToSpace",
    "Flatten",
    "Gather",
    "Identity",
    "MaxPool",
    "Pad",
    "Relu",
    "Reshape",
    "Resize",
    "Slice",
    "Split",
    "Squeeze",
    "Transpose",
    "Unsqueeze",
];
/// Those that give the same for whole numbers and for floats that hold them.
const READERS: [&str; 3] = ["ArgMax", "Cast", "Shape"];

/// A tensor of the old graph that the new one computes only if a node needs it.
#[derive(Clone)]
enum Pending {
    /// Dequantised weights: whole numbers less their zero point, times a scale.
    Weights {
        levels: Numbers,
        scales: Vec<f32>,
        axis: i64,
    },
    /// A convolution's whole sums, times a scale for each channel.
    Sums {
        name: String,
        scales: Vec<f32>,
        rank: usize,
    },
    Table(Table),
    /// `DynamicQuantizeLinear`'s numbers less their zero point, which only an integer product may take.
    Dynamic {
        name: String,
        zero_point: String,
    },
}

/// A function of one quantised tensor.
#[derive(Clone)]
struct Table {
    source: Quantiser,
    /// One for each of its levels.
    values: Vec<f32>,
    meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    /// The values are of an 8-bit type, whose least is this.
    Quantised(f32),
    /// They are whole multiples of this scale.
    Dequantised(f32),
    Real,
}

impl Table {
    /// The levels themselves plus a zero point, of a type whose least value is `least`.
    fn quantising(input: &str, multipliers: Vec<f32>, least: f32, zero_point: f32) -> Self {
        let source = Quantiser { input: input.into(), multipliers, lowest: least - zero_point };
        let values = (0..LEVELS).map(|level| least + level as f32).collect();
        Self { source, values, meaning: Meaning::Quantised(least) }
    }

    fn map(&self, meaning: Meaning, function: impl Fn(f32) -> f32) -> Self {
        Self { source: self.source.clone(), values: self.values.iter().map(|&x| function(x)).collect(), meaning }
    }
}

struct Rewriter<'a> {
    constants: Constants<'a>,
    pending: BTreeMap<String, Pending>,
    /// The pending tensors that have been computed after all.
    computed: BTreeSet<String>,
    graph: GraphProto,
}

/// `nodes` are the graph's in QDQ form. `None` if they are quantised in a way that isn't known.
pub fn rewrite(graph: &GraphProto, nodes: Vec<NodeProto>, constants: Constants<'_>) -> Option<GraphProto> {
    let start = GraphProto { node: Vec::new(), value_info: Vec::new(), ..graph.clone() };
    let mut rewriter = Rewriter { constants, pending: BTreeMap::new(), computed: BTreeSet::new(), graph: start };
    nodes.into_iter().try_for_each(|node| rewriter.add(node))?;
    graph.output.iter().try_for_each(|output| rewriter.compute(&output.name))?;
    let mut graph = rewriter.graph;
    graph.output.iter_mut().for_each(|output| output.r#type = None);
    let used = graph.node.iter().flat_map(|node| &node.input).chain(graph.output.iter().map(|output| &output.name));
    let used: BTreeSet<&String> = used.collect();
    graph.initializer.retain(|weight| used.contains(&weight.name));
    Some(graph)
}

fn input(node: &NodeProto, place: usize) -> &str {
    node.input.get(place).map_or("", String::as_str)
}

impl Rewriter<'_> {
    fn add(&mut self, node: NodeProto) -> Option<()> {
        let output = node.output.first()?.clone();
        let pending = match &*node.op_type {
            "QuantizeLinear" => return self.quantise(&node, output),
            "DequantizeLinear" => self.dequantised(&node),
            "DynamicQuantizeLinear" => Some(self.dynamic_levels(&node)?),
            "ConvInteger" | "MatMulInteger" => return self.integer_product(node),
            "Conv" => self.sums(&node),
            "Add" if self.fuse_rescaling(&node).is_some() => return Some(()),
            _ => self.composed(&node).map(Pending::Table),
        };
        match pending {
            Some(pending) => drop(self.pending.insert(output, pending)),
            None => self.keep(node)?,
        }
        Some(())
    }

    fn table(&self, name: &str) -> Option<&Table> {
        if let Some(Pending::Table(table)) = self.pending.get(name) { Some(table) } else { None }
    }

    /// A node's zero points, which are 0 if it has none.
    fn zero_points(&self, node: &NodeProto, place: usize) -> Option<Numbers> {
        let none = Numbers { shape: Vec::new(), values: vec![0.0], kind: DataType::Uint8 };
        if input(node, place).is_empty() { Some(none) } else { self.constants.get(input(node, place)) }
    }

    fn quantise(&mut self, node: &NodeProto, output: String) -> Option<()> {
        let scales = self.constants.get(input(node, 1))?;
        let zero_points = self.zero_points(node, 2)?;
        let least = match zero_points.kind {
            _ if attribute(node, "output_dtype").is_some_and(|kind| kind.i != 0) => return None,
            DataType::Uint8 => 0.0,
            DataType::Int8 => f32::from(i8::MIN),
            _ => return None,
        };
        let shifted = |level: f32, zero_point: f32| (level + zero_point).clamp(least, least + (LEVELS - 1) as f32);
        if let Some(weights) = self.constants.get(input(node, 0)) {
            let levels = weights.along(axis(node), &scales.values, |x, scale| (x / scale).round_ties_even())?;
            self.constants.derived.insert(output, levels.along(axis(node), &zero_points.values, shifted)?);
            return Some(());
        }
        let scale = scales.single()?;
        let zero_point = zero_points.single()?;
        let table = match self.pending.get(input(node, 0)) {
            Some(Pending::Table(table)) => {
                table.map(Meaning::Quantised(least), |x| shifted((x / scale).round_ties_even(), zero_point))
            }
            Some(Pending::Sums { name, scales, .. }) => {
                Table::quantising(name, scales.iter().map(|own| own / scale).collect(), least, zero_point)
            }
            _ => {
                self.compute(input(node, 0))?;
                Table::quantising(input(node, 0), vec![scale.recip()], least, zero_point)
            }
        };
        self.pending.insert(output, Pending::Table(table));
        Some(())
    }

    fn dequantised(&self, node: &NodeProto) -> Option<Pending> {
        let scales = self.constants.get(input(node, 1)).filter(|scales| scales.shape.len() <= 1)?;
        let zero_points = self.zero_points(node, 2)?;
        if let Some(table) = self.table(input(node, 0)) {
            let scale = scales.single()?;
            let zero_point = zero_points.single()?;
            return Some(Pending::Table(table.map(Meaning::Dequantised(scale), |level| (level - zero_point) * scale)));
        }
        let levels = self.constants.get(input(node, 0))?.along(axis(node), &zero_points.values, |x, zero| x - zero)?;
        Some(Pending::Weights { levels, scales: scales.values, axis: axis(node) })
    }

    /// An activation of a table, or a sum or product of two tables of one tensor.
    fn composed(&self, node: &NodeProto) -> Option<Table> {
        let real =
            |place: usize| self.table(input(node, place)).filter(|it| !matches!(it.meaning, Meaning::Quantised(_)));
        let first = real(0)?;
        let number = |name: &str, default: f32| attribute(node, name).map_or(default, |own| own.f);
        let with_second = |combine: fn(f32, f32) -> f32| {
            let second = real(1).filter(|second| second.source == first.source)?;
            let values = first.values.iter().zip(&second.values).map(|(&a, &b)| combine(a, b)).collect();
            Some(Table { source: first.source.clone(), values, meaning: Meaning::Real })
        };
        let each = |function: &dyn Fn(f32) -> f32| Some(first.map(Meaning::Real, function));
        match &*node.op_type {
            "Sigmoid" => each(&sigmoid),
            "Relu" => each(&|x| x.max(0.0)),
            "LeakyRelu" => each(&|x| if x < 0.0 { x * number("alpha", 0.01) } else { x }),
            "HardSigmoid" => each(&|x| (number("alpha", 0.2) * x + number("beta", 0.5)).clamp(0.0, 1.0)),
            "HardSwish" => each(&|x| x * (x / 6.0 + 0.5).clamp(0.0, 1.0)),
            "Mul" => with_second(|a, b| a * b),
            "Add" => with_second(|a, b| a + b),
            _ => None,
        }
    }

    /// A convolution of dequantised numbers and weights, as one of their levels.
    fn sums(&mut self, conv: &NodeProto) -> Option<Pending> {
        let picture = self.table(input(conv, 0))?;
        let Meaning::Dequantised(step) = picture.meaning else { return None };
        let picture = picture.map(Meaning::Real, |x| (x / step).round());
        let Pending::Weights { levels, scales, axis } = self.pending.get(input(conv, 1))?.clone() else { return None };
        let scales: Vec<f32> =
            (axis == 0 || scales.len() == 1).then(|| scales.iter().map(|own| step * own).collect())?;
        let bias = if input(conv, 2).is_empty() { None } else { Some(self.bias_in(input(conv, 2), &scales)?) };

        let name = format!("{}#sums", conv.output[0]);
        let mut inputs = vec![format!("{}#levels", input(conv, 0)), self.constant(format!("{name}#weights"), &levels)];
        inputs.extend(bias.map(|bias| self.constant(format!("{name}#bias"), &bias)));
        if self.computed.insert(inputs[0].clone()) {
            self.graph.node.push(lookup(&picture.source, &picture.values, &inputs[0]));
        }
        self.graph.node.push(NodeProto { input: inputs, output: vec![name.clone()], ..conv.clone() });
        Some(Pending::Sums { name, scales, rank: levels.shape.len() })
    }

    /// A bias as multiples of the sums' scales. Quantisers give it those very scales, and so whole numbers.
    fn bias_in(&self, name: &str, units: &[f32]) -> Option<Numbers> {
        match self.pending.get(name) {
            Some(Pending::Weights { levels, scales, .. }) if scales == units => Some(levels.clone()),
            Some(Pending::Weights { levels, scales, .. }) => {
                levels.clone().along(0, scales, |x, scale| x * scale)?.along(0, units, |x, unit| x / unit)
            }
            _ => match self.constants.get(name)? {
                whole @ Numbers { kind: DataType::Int32, .. } => Some(whole),
                real => real.along(0, units, |x, unit| x / unit),
            },
        }
    }

    fn dynamic_levels(&mut self, own: &NodeProto) -> Option<Pending> {
        let [output, scale, zero_point] = &own.output[..] else { return None };
        self.compute(input(own, 0))?;
        let name = format!("{output}#levels");
        let mut levels = node(DYNAMIC_LEVELS, &[input(own, 0)], &name, Vec::new());
        levels.output.push(scale.clone());
        self.graph.node.push(levels);
        let pending = Pending::Dynamic { name, zero_point: zero_point.clone() };
        self.pending.insert(zero_point.clone(), pending.clone());
        Some(pending)
    }

    /// Its sums become floats, so the cast that follows it does nothing.
    fn integer_product(&mut self, mut product: NodeProto) -> Option<()> {
        let is_conv = product.op_type == "ConvInteger";
        let levels = |place: usize| match self.pending.get(input(&product, place)) {
            Some(Pending::Dynamic { name, zero_point }) if zero_point == input(&product, place + 2) => {
                Some(name.clone())
            }
            _ => None,
        };
        let first = levels(0)?;
        let second = levels(1).or_else(|| {
            let zero_points = self.zero_points(&product, 3)?.values;
            let axis = if is_conv { 0 } else { -1 };
            let weights = self.constants.get(input(&product, 1))?.along(axis, &zero_points, |x, zero| x - zero)?;
            Some(self.constant(format!("{}#weights", product.output[0]), &weights))
        })?;
        product.input = vec![first, second];
        product.op_type = if is_conv { "Conv" } else { "MatMul" }.into();
        self.graph.node.push(product);
        Some(())
    }

    /// ONNX Runtime's quantiser follows `ConvInteger` with a cast, a product with the scales, and a sum with a reshaped
    /// bias. tract is slow at those, so this sum takes the convolution's output instead, and does all three.
    fn fuse_rescaling(&mut self, sum: &NodeProto) -> Option<()> {
        let producer = |name: &str, kind: &str| {
            self.graph.node.iter().rfind(|node| node.output[0] == name).filter(|node| node.op_type == kind)
        };
        let scaled = producer(input(sum, 0), "Mul")?;
        let conv = producer(input(producer(input(scaled, 0), "Cast")?, 0), "Conv")?;
        let scales = producer(input(scaled, 1), "Mul")?;
        producer(input(conv, 0), DYNAMIC_LEVELS)?;
        self.constants.get(input(scales, 1))?.single()?;
        self.constants.get(input(producer(input(sum, 1), "Reshape")?, 0)).filter(|bias| bias.shape.len() == 1)?;
        let fused = node(RESCALE, &[&conv.output[0], input(scaled, 1), input(sum, 1)], &sum.output[0], Vec::new());
        self.graph.node.push(fused);
        Some(())
    }

    /// Adds a node as it is, with its inputs computed.
    fn keep(&mut self, mut own: NodeProto) -> Option<()> {
        let has_whole_bias = || self.constants.get(input(&own, 2)).is_some_and(|bias| bias.kind == DataType::Int32);
        if own.attribute.iter().any(|attribute| attribute.g.is_some()) || (own.op_type == "Conv" && has_whole_bias()) {
            return None;
        }
        own.input.iter().try_for_each(|name| self.compute(name))?;
        let least = own.input.iter().find_map(|name| match self.table(name)?.meaning {
            Meaning::Quantised(least) => Some(least),
            _ => None,
        });
        if let Some(least) = least.filter(|_| !READERS.contains(&&*own.op_type)) {
            if !MOVERS.contains(&&*own.op_type) || (own.op_type == "MaxPool" && own.output.len() > 1) {
                return None;
            }
            for name in &mut own.input {
                if self.constants.get(name).is_some_and(|it| matches!(it.kind, DataType::Uint8 | DataType::Int8)) {
                    let wide = format!("{}#{name}", own.output[0]);
                    self.graph.node.push(node(
                        "Cast",
                        &[name],
                        &wide,
                        vec![whole_attribute("to", DataType::Float as i64)],
                    ));
                    *name = wide;
                }
            }
            for name in &mut own.output {
                let old = std::mem::replace(name, format!("{name}#moved"));
                self.pending.insert(old, Pending::Table(Table::quantising(name, vec![1.0], least, 0.0)));
            }
        }
        self.graph.node.push(own);
        Some(())
    }

    /// Makes sure that the new graph has this tensor of the old one, as floats.
    fn compute(&mut self, name: &str) -> Option<()> {
        if self.constants.derived.contains_key(name) {
            return None;
        }
        let Some(pending) = self.pending.get(name).filter(|_| !self.computed.contains(name)) else { return Some(()) };
        match pending.clone() {
            Pending::Weights { levels, scales, axis } => {
                self.constant(name.into(), &levels.along(axis, &scales, |x, scale| x * scale)?);
            }
            Pending::Sums { name: sums, scales, rank } => {
                let shape = [scales.len()].into_iter().chain(vec![1; rank.checked_sub(2)?]).collect();
                let scales = Numbers { shape, values: scales, kind: DataType::Float };
                let scales = self.constant(format!("{name}#scales"), &scales);
                self.graph.node.push(node("Mul", &[&sums, &scales], name, Vec::new()));
            }
            Pending::Table(table) => self.graph.node.push(lookup(&table.source, &table.values, name)),
            Pending::Dynamic { .. } => return None,
        }
        self.computed.insert(name.into());
        Some(())
    }

    fn constant(&mut self, name: String, numbers: &Numbers) -> String {
        self.graph.initializer.push(numbers.to_tensor(&name));
        name
    }
}

fn axis(node: &NodeProto) -> i64 {
    attribute(node, "axis").map_or(1, |axis| axis.i)
}
