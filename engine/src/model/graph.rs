//! Writes an ONNX graph in memory from a safetensors file's weights.

use anyhow::{Context, Result, ensure};
use safetensors::{Dtype, SafeTensors};
use tract_onnx::pb;
use tract_onnx::pb::attribute_proto::AttributeType;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::tensor_shape_proto::{Dimension, dimension};
use tract_onnx::pb::{AttributeProto, type_proto};

/// The name of a value in the graph.
pub type Value = String;

/// A weight's shape and numbers.
pub struct Weight {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

impl Weight {
    /// One float32 tensor of a safetensors file.
    pub fn read(file: &SafeTensors<'_>, name: &str) -> Result<Self> {
        let view = file.tensor(name).with_context(|| format!("the weights lack {name}"))?;
        ensure!(view.dtype() == Dtype::F32, "{name} is not float32");
        Ok(Self { shape: view.shape().to_vec(), values: bytemuck::pod_collect_to_vec(view.data()) })
    }

    /// Multiplies each slice along the first axis by its factor.
    pub fn scaled(mut self, factors: &[f32]) -> Self {
        let per_row = self.values.len() / self.shape[0];
        for (row, factor) in self.values.chunks_mut(per_row).zip(factors) {
            row.iter_mut().for_each(|value| *value *= factor);
        }
        self
    }
}

/// A graph under construction.
pub struct Graph<'a> {
    weights: &'a SafeTensors<'a>,
    proto: pb::GraphProto,
}

impl<'a> Graph<'a> {
    pub fn new(weights: &'a SafeTensors<'a>) -> Self {
        Self { weights, proto: pb::GraphProto::default() }
    }

    pub fn weight(&self, name: &str) -> Result<Weight> {
        Weight::read(self.weights, name)
    }

    /// A float32 input. A dimension is a number, or an expression in symbols.
    pub fn input(&mut self, name: &str, shape: &[&str]) -> Value {
        let dim = shape.iter().map(|size| Dimension {
            value: Some(
                size.parse().map_or_else(|_| dimension::Value::DimParam((*size).into()), dimension::Value::DimValue),
            ),
            ..Default::default()
        });
        let shape = Some(pb::TensorShapeProto { dim: dim.collect() });
        let tensor = type_proto::Value::TensorType(type_proto::Tensor { elem_type: DataType::Float as i32, shape });
        let r#type = Some(pb::TypeProto { value: Some(tensor), ..Default::default() });
        self.proto.input.push(pb::ValueInfoProto { name: name.into(), r#type, ..Default::default() });
        name.into()
    }

    pub fn constant(&mut self, weight: Weight) -> Value {
        self.initializer(&weight.shape, DataType::Float, bytemuck::cast_slice(&weight.values))
    }

    pub fn integers(&mut self, values: &[i64]) -> Value {
        self.initializer(&[values.len()], DataType::Int64, bytemuck::cast_slice(values))
    }

    fn initializer(&mut self, shape: &[usize], kind: DataType, bytes: &[u8]) -> Value {
        let name = format!("constant_{}", self.proto.initializer.len());
        self.proto.initializer.push(pb::TensorProto {
            name: name.clone(),
            dims: shape.iter().map(|&size| size as i64).collect(),
            data_type: kind as i32,
            raw_data: bytes.to_vec(),
            ..Default::default()
        });
        name
    }

    pub fn op(&mut self, kind: &str, inputs: &[&Value], attribute: Vec<AttributeProto>) -> Value {
        let name = format!("{kind}_{}", self.proto.node.len());
        self.proto.node.push(pb::NodeProto {
            name: name.clone(),
            op_type: kind.into(),
            input: inputs.iter().map(|&input| input.clone()).collect(),
            output: vec![name.clone()],
            attribute,
            ..Default::default()
        });
        name
    }

    pub fn add(&mut self, a: &Value, b: &Value) -> Value {
        self.op("Add", &[a, b], vec![])
    }

    pub fn relu(&mut self, x: &Value) -> Value {
        self.op("Relu", &[x], vec![])
    }

    pub fn reshape(&mut self, x: &Value, shape: &[i64]) -> Value {
        let shape = self.integers(shape);
        self.op("Reshape", &[x, &shape], vec![])
    }

    pub fn transpose(&mut self, x: &Value, order: &[i64]) -> Value {
        self.op("Transpose", &[x], vec![ints("perm", order)])
    }

    pub fn concat(&mut self, values: &[Value], axis: i64) -> Value {
        self.op("Concat", &values.iter().collect::<Vec<_>>(), vec![int("axis", axis)])
    }

    /// `x W^T + b` on `[pictures, rows, features]`, by the layer's name.
    pub fn linear(&mut self, x: &Value, layer: &str) -> Result<Value> {
        self.scaled_linear(x, layer, &[])
    }

    /// [`Self::linear`] with each output multiplied by its factor, at no cost when it runs.
    pub fn scaled_linear(&mut self, x: &Value, layer: &str, factors: &[f32]) -> Result<Value> {
        let mut matrix = self.weight(&format!("{layer}.weight"))?.scaled(factors);
        matrix.shape = vec![matrix.shape[0], matrix.shape[1..].iter().product()];
        let bias = self.weight(&format!("{layer}.bias"))?.scaled(factors);
        let (matrix, bias) = (self.constant(matrix), self.constant(bias));
        let columns = self.transpose(&matrix, &[1, 0]);
        let product = self.op("MatMul", &[x, &columns], vec![]);
        Ok(self.add(&product, &bias))
    }

    pub fn layer_norm(&mut self, x: &Value, layer: &str, epsilon: f32) -> Result<Value> {
        let scale = self.constant(self.weight(&format!("{layer}.weight"))?);
        let bias = self.constant(self.weight(&format!("{layer}.bias"))?);
        let epsilon = AttributeProto { f: epsilon, ..attribute("epsilon", AttributeType::Float) };
        Ok(self.op("LayerNormalization", &[x, &scale, &bias], vec![int("axis", -1), epsilon]))
    }

    /// `softmax(Q K^T / sqrt(d)) V` over `heads` heads of `d` features. Each of query, key and value is an input of
    /// `[pictures, rows, features]` and the name of the layer that projects it.
    pub fn attention(&mut self, [query, key, value]: [(&Value, String); 3], [heads, d]: [usize; 2]) -> Result<Value> {
        let mut split = |(x, layer): (&Value, String), factors: &[f32], order: &[i64]| -> Result<Value> {
            let projected = self.scaled_linear(x, &layer, factors)?;
            let by_head = self.reshape(&projected, &[0, 0, heads as i64, d as i64]);
            Ok(self.transpose(&by_head, order))
        };
        let query = split(query, &vec![(d as f32).sqrt().recip(); heads * d], &[0, 2, 1, 3])?;
        let key = split(key, &[], &[0, 2, 3, 1])?;
        let value = split(value, &[], &[0, 2, 1, 3])?;
        let scores = self.op("MatMul", &[&query, &key], vec![]);
        let shares = self.op("Softmax", &[&scores], vec![int("axis", -1)]);
        let mixed = self.op("MatMul", &[&shares, &value], vec![]);
        let by_row = self.transpose(&mixed, &[0, 2, 1, 3]);
        Ok(self.reshape(&by_row, &[0, 0, (heads * d) as i64]))
    }

    pub fn finish(mut self, outputs: &[Value]) -> pb::ModelProto {
        self.proto.output =
            outputs.iter().map(|name| pb::ValueInfoProto { name: name.clone(), ..Default::default() }).collect();
        let opset_import = vec![pb::OperatorSetIdProto { domain: String::new(), version: 20 }];
        pb::ModelProto { ir_version: 9, opset_import, graph: Some(self.proto), ..Default::default() }
    }
}

fn attribute(name: &str, kind: AttributeType) -> AttributeProto {
    AttributeProto { name: name.into(), r#type: kind as i32, ..Default::default() }
}

pub fn int(name: &str, i: i64) -> AttributeProto {
    AttributeProto { i, ..attribute(name, AttributeType::Int) }
}

pub fn ints(name: &str, values: &[i64]) -> AttributeProto {
    AttributeProto { ints: values.to_vec(), ..attribute(name, AttributeType::Ints) }
}
