//! From float16 to float32.

use std::path::Path;

use anyhow::Result;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::type_proto::Value::TensorType;
use tract_onnx::pb::{GraphProto, TensorProto, ValueInfoProto};

use super::constants::{Numbers, node, whole_attribute};

const HALF: i32 = DataType::Float16 as i32;
const FLOAT: i32 = DataType::Float as i32;

/// The graph's inputs keep their type and their order, and are cast at once.
pub fn widen(graph: &mut GraphProto, folder: &Path) -> Result<()> {
    let mut inputs = std::mem::take(&mut graph.input);
    inputs.retain(|input| graph.initializer.iter().all(|weight| weight.name != input.name));
    widen_within(graph, folder)?;
    for input in &mut inputs {
        if element_type(input).is_some_and(|kind| *kind == HALF) {
            let narrow = format!("{}#half", input.name);
            graph.node.insert(0, node("Cast", &[&narrow], &input.name, vec![whole_attribute("to", FLOAT.into())]));
            input.name = narrow;
        }
    }
    graph.input = inputs;
    Ok(())
}

fn widen_within(graph: &mut GraphProto, folder: &Path) -> Result<()> {
    graph.initializer.iter_mut().try_for_each(|weight| widen_tensor(weight, folder))?;
    let values = graph.input.iter_mut().chain(&mut graph.output).chain(&mut graph.value_info);
    values.filter_map(element_type).filter(|kind| **kind == HALF).for_each(|kind| *kind = FLOAT);
    for attribute in graph.node.iter_mut().flat_map(|node| &mut node.attribute) {
        attribute.t.iter_mut().try_for_each(|constant| widen_tensor(constant, folder))?;
        attribute.g.iter_mut().try_for_each(|branch| widen_within(branch, folder))?;
        if ["to", "dtype"].contains(&&*attribute.name) && attribute.i == i64::from(HALF) {
            attribute.i = FLOAT.into();
        }
    }
    Ok(())
}

fn widen_tensor(tensor: &mut TensorProto, folder: &Path) -> Result<()> {
    if tensor.data_type == HALF {
        *tensor = Numbers::read(tensor, folder)?.to_tensor(&tensor.name);
    }
    Ok(())
}

fn element_type(value: &mut ValueInfoProto) -> Option<&mut i32> {
    let TensorType(tensor) = value.r#type.as_mut()?.value.as_mut()?;
    Some(&mut tensor.elem_type)
}
