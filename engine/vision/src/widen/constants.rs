//! Reads and writes a graph's constants.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use tract_onnx::data_resolver::FopenDataResolver;
use tract_onnx::pb::attribute_proto::AttributeType;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::{AttributeProto, GraphProto, NodeProto, TensorProto};
use tract_onnx::tensor::load_tensor;

use crate::network::floats;

/// A constant of any type, as floats.
#[derive(Clone, Debug)]
pub struct Numbers {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
    /// The type that it has in the graph.
    pub kind: DataType,
}

impl Numbers {
    pub fn read(tensor: &TensorProto, folder: &Path) -> Result<Self> {
        let loaded = load_tensor(&FopenDataResolver, tensor, folder.to_str())?;
        Ok(Self { shape: loaded.shape().to_vec(), values: floats(&[loaded])?, kind: tensor.data_type.try_into()? })
    }

    /// As a float32 tensor.
    pub fn to_tensor(&self, name: &str) -> TensorProto {
        TensorProto {
            name: name.into(),
            dims: self.shape.iter().map(|&size| size as i64).collect(),
            data_type: DataType::Float.into(),
            raw_data: self.values.iter().flat_map(|value| value.to_le_bytes()).collect(),
            ..TensorProto::default()
        }
    }

    /// Combines each number with its own of `others`, which has one for all, or one for each place along `axis`.
    pub fn along(mut self, axis: i64, others: &[f32], combine: impl Fn(f32, f32) -> f32) -> Option<Self> {
        let run = match others.len() {
            1 => 1,
            count => {
                let axis = axis.checked_rem_euclid(self.shape.len() as i64)? as usize;
                (self.shape[axis] == count).then(|| self.shape[axis + 1..].iter().product::<usize>())?
            }
        };
        for (values, &other) in self.values.chunks_mut(run.max(1)).zip(others.iter().cycle()) {
            values.iter_mut().for_each(|value| *value = combine(*value, other));
        }
        Some(self)
    }

    pub fn single(&self) -> Option<f32> {
        if let [only] = self.values[..] { Some(only) } else { None }
    }
}

/// A graph's constants by name.
pub struct Constants<'a> {
    /// Each with the type that it is cast to.
    stored: BTreeMap<&'a str, (&'a TensorProto, i32)>,
    /// Those that were worked out from others.
    pub derived: BTreeMap<String, Numbers>,
    folder: &'a Path,
}

impl<'a> Constants<'a> {
    pub fn new(graph: &'a GraphProto, folder: &'a Path) -> Self {
        let mut stored = BTreeMap::from_iter(graph.initializer.iter().map(|it| (&*it.name, (it, it.data_type))));
        for node in &graph.node {
            let input = node.input.first().and_then(|name| stored.get(&**name)).copied();
            let value = match &*node.op_type {
                "Constant" => attribute(node, "value").and_then(|it| it.t.as_ref()).map(|it| (it, it.data_type)),
                "Identity" => input,
                "Cast" => input.zip(attribute(node, "to")).map(|((tensor, _), to)| (tensor, to.i as i32)),
                _ => None,
            };
            stored.extend(node.output.first().map(String::as_str).zip(value));
        }
        Self { stored, derived: BTreeMap::new(), folder }
    }

    /// `None` unless it is a constant of numbers.
    pub fn get(&self, name: &str) -> Option<Numbers> {
        self.derived.get(name).cloned().or_else(|| {
            let &(tensor, kind) = self.stored.get(name)?;
            Some(Numbers { kind: kind.try_into().ok()?, ..Numbers::read(tensor, self.folder).ok()? })
        })
    }
}

/// The value of a graph's constant of one number.
pub fn scalar(graph: &GraphProto, name: &str) -> Option<f32> {
    Constants::new(graph, Path::new("")).get(name)?.single()
}

pub fn attribute<'a>(node: &'a NodeProto, name: &str) -> Option<&'a AttributeProto> {
    node.attribute.iter().find(|attribute| attribute.name == name)
}

pub fn whole_attribute(name: &str, value: i64) -> AttributeProto {
    AttributeProto { name: name.into(), r#type: AttributeType::Int.into(), i: value, ..AttributeProto::default() }
}

/// A node with one output, whose name it takes.
pub fn node(kind: &str, inputs: &[&str], output: &str, attribute: Vec<AttributeProto>) -> NodeProto {
    NodeProto {
        op_type: kind.into(),
        name: output.into(),
        input: inputs.iter().map(|&name| name.into()).collect(),
        output: vec![output.into()],
        attribute,
        ..NodeProto::default()
    }
}
