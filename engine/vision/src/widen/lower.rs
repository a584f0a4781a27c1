//! From ONNX Runtime's QOperator form, in which nodes such as `QLinearConv` take whole numbers with their scales, to its
//! QDQ form, in which float nodes stand between `DequantizeLinear` and `QuantizeLinear`.

use tract_onnx::pb::{AttributeProto, NodeProto};

use super::constants::{attribute, node, whole_attribute};

/// `None` if a node is of a kind or a layout that isn't known. A convolution's bias stays in whole numbers.
pub fn to_qdq(nodes: &[NodeProto]) -> Option<Vec<NodeProto>> {
    let mut lowered = Vec::new();
    for own in nodes {
        match own.op_type.strip_prefix("QLinear").or((own.op_type == "QGemm").then_some("Gemm")) {
            Some(kind) => lower(own, kind, &mut lowered)?,
            None => lowered.push(own.clone()),
        }
    }
    Some(lowered)
}

fn lower(own: &NodeProto, kind: &str, nodes: &mut Vec<NodeProto>) -> Option<()> {
    let input = |place: usize| own.input.get(place).map_or("", String::as_str);
    let flag = |name: &str| attribute(own, name).is_some_and(|flag| flag.i != 0);
    let output = own.output.first().filter(|_| !flag("channels_last"))?;
    // An operand is followed by its scale and its zero point.
    let mut operand = |place: usize, axis: i64| {
        let name = format!("{output}#operand{place}");
        let inputs = [place, place + 1, place + 2].map(input);
        nodes.push(node("DequantizeLinear", &inputs, &name, vec![whole_attribute("axis", axis)]));
        name
    };
    let (mut operands, output_scale): (Vec<String>, usize) = match kind {
        "Conv" => (vec![operand(0, 1), operand(3, 0), input(8).into()], 6),
        "Gemm" => (vec![operand(0, 1), operand(3, i64::from(!flag("transB")))], 7),
        "MatMul" | "Add" | "Mul" => (vec![operand(0, -1), operand(3, -1)], 6),
        "Sigmoid" | "LeakyRelu" | "Softmax" | "AveragePool" | "GlobalAveragePool" => (vec![operand(0, 1)], 3),
        "Concat" => ((2..own.input.len()).step_by(3).map(|place| operand(place, 1)).collect(), 0),
        "Where" => (vec![input(0).into(), operand(1, 1), operand(4, 1)], 7),
        _ => return None,
    };
    let mut attributes = own.attribute.clone();
    attributes.retain(|attribute| !["channels_last", "opset"].contains(&&*attribute.name));
    if kind == "Gemm" && !input(6).is_empty() {
        // Its bias counts in the product of both operands' scales and of alpha.
        let [partly, bias] = ["partly", "bias"].map(|part| format!("{output}#{part}"));
        nodes.push(node("DequantizeLinear", &[input(6), input(4)], &partly, vec![whole_attribute("axis", -1)]));
        nodes.push(node("Mul", &[&partly, input(1)], &bias, Vec::new()));
        attributes.extend(attribute(own, "alpha").map(|alpha| AttributeProto { name: "beta".into(), ..alpha.clone() }));
        operands.push(bias);
    }
    let operands: Vec<&str> = operands.iter().map(String::as_str).filter(|name| !name.is_empty()).collect();
    if input(output_scale).is_empty() {
        nodes.push(node(kind, &operands, output, attributes));
    } else {
        let real = format!("{output}#real");
        nodes.push(node(kind, &operands, &real, attributes));
        nodes.push(node("QuantizeLinear", &[&real, input(output_scale), input(output_scale + 1)], output, Vec::new()));
    }
    Some(())
}
