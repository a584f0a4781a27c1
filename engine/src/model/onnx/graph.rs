//! Cuts a user's graph short of its own suppression, and reads what only its nodes show.

use anyhow::{Result, ensure};
use leeway_vision::widen::scalar;
use prost::Message;
use tract_onnx::pb::attribute_proto::AttributeType;
use tract_onnx::pb::type_proto::Value::TensorType;
use tract_onnx::pb::{AttributeProto, GraphProto, ModelProto, NodeProto, ValueInfoProto};
use tract_onnx::prelude::Framework;

use crate::model::ModelError;

/// More classes than this are no count of classes.
const MAX_CLASSES: f32 = 100_000.0;

/// The graph that [`Onnx`](super::Onnx) runs, without the exporter's notes, which can name paths and people.
pub fn bare_graph(mut bytes: &[u8]) -> Result<Vec<u8>> {
    fn strip(graph: &mut GraphProto) {
        graph.doc_string.clear();
        graph.initializer.iter_mut().for_each(|weight| weight.doc_string.clear());
        let values = graph.input.iter_mut().chain(&mut graph.output).chain(&mut graph.value_info);
        values.for_each(|value| value.doc_string.clear());
        for node in &mut graph.node {
            node.doc_string.clear();
            for attribute in &mut node.attribute {
                attribute.doc_string.clear();
                attribute.t.iter_mut().for_each(|constant| constant.doc_string.clear());
                attribute.g.iter_mut().for_each(strip);
            }
        }
    }
    let mut proto = tract_onnx::onnx().proto_model_for_read(&mut bytes)?;
    stop_before_suppression(&mut proto);
    let ModelProto { ir_version, opset_import, mut graph, .. } = proto;
    let mut weights = graph.iter().flat_map(|graph| &graph.initializer);
    ensure!(weights.all(|weight| weight.external_data.is_empty()), ModelError::ExternalWeights);
    graph.iter_mut().for_each(strip);
    Ok(ModelProto { ir_version, opset_import, graph, ..Default::default() }.encode_to_vec())
}

/// Leaves Leeway the suppression of Ultralytics' and MMDeploy's exports, and leaves out a Mask R-CNN's masks. Gives the
/// overlap of MMDeploy's suppression.
pub fn stop_before_suppression(proto: &mut ModelProto) -> Option<f32> {
    stop_ultralytics(proto);
    drop_masks(proto.graph.as_mut()?);
    stop_mmdeploy(proto.graph.as_mut()?)
}

/// Ultralytics' `nms=True` appends suppression to the network, starting with a transpose of the head's joined rows.
/// Those rows become the output: their spread is a signal, and tract can't slice the suppression's open count.
fn stop_ultralytics(proto: &mut ModelProto) -> Option<()> {
    let graph = proto.graph.as_mut().filter(|_| proto.metadata_props.iter().any(|entry| entry.key == "task"))?;
    let network = &graph.node[..graph.node.iter().position(|node| node.op_type == "NonMaxSuppression")?];
    let is_transposed =
        |rows: &NodeProto| network.iter().any(|node| node.op_type == "Transpose" && node.input == rows.output);
    let last = network.iter().rposition(|node| node.op_type == "Concat" && is_transposed(node))?;
    graph.output = vec![ValueInfoProto { name: network[last].output.first()?.clone(), ..Default::default() }];
    graph.node.truncate(last + 1);
    Some(())
}

/// A two-stage detector's masks are its only output of four dimensions. They are slow, and take a `Loop`, which tract lacks.
fn drop_masks(graph: &mut GraphProto) {
    let is_mask = |output: &ValueInfoProto| match output.r#type.as_ref().and_then(|kind| kind.value.as_ref()) {
        Some(TensorType(tensor)) => tensor.shape.as_ref().is_some_and(|shape| shape.dim.len() == 4),
        _ => false,
    };
    if graph.node.iter().any(|node| node.op_type == "RoiAlign") {
        graph.output.retain(|output| !is_mask(output));
    }
}

/// MMDeploy's one-stage detectors end in one suppression, of boxes `[1, N, 4]` and scores `[1, C, N]`. Those become the
/// output, as `[1, 4 + C, N]`, for the same reasons.
fn stop_mmdeploy(graph: &mut GraphProto) -> Option<f32> {
    let has_output = |name: &str| graph.output.iter().any(|output| output.name == name);
    let places = (0..graph.node.len()).filter(|&place| graph.node[place].op_type == "NonMaxSuppression");
    let [place] = Vec::from_iter(places)[..] else { return None };
    let [boxes, scores, _, overlap, ..] = &graph.node[place].input.clone()[..] else { return None };
    let are_corners = graph.node[place].attribute.iter().all(|center_point_box| center_point_box.i == 0);
    let overlap = scalar(graph, overlap).filter(|_| are_corners && has_output("dets") && has_output("labels"))?;
    let node = |kind: &str, input: Vec<String>, output: &str, attribute: AttributeProto| NodeProto {
        op_type: kind.into(),
        input,
        output: vec![output.into()],
        attribute: vec![attribute],
        ..Default::default()
    };
    let named = |name: &str, kind: AttributeType| AttributeProto {
        name: name.into(),
        r#type: kind.into(),
        ..Default::default()
    };
    let order = AttributeProto { ints: vec![0, 2, 1], ..named("perm", AttributeType::Ints) };
    let axis = AttributeProto { i: 1, ..named("axis", AttributeType::Int) };
    graph.node.truncate(place);
    graph.node.push(node("Transpose", vec![boxes.clone()], "dets#corners", order));
    graph.node.push(node("Concat", vec!["dets#corners".into(), scores.clone()], "dets#unsuppressed", axis));
    graph.output = vec![ValueInfoProto { name: "dets#unsuppressed".into(), ..Default::default() }];
    Some(overlap)
}

/// D-FINE and its kin take the top scores of all queries and classes together, and divide their places by the count of
/// classes to tell the two apart.
pub fn class_count(graph: &GraphProto) -> Option<usize> {
    let top = graph.node.iter().rposition(|node| node.op_type == "TopK")?;
    let mut places = vec![graph.node[top].output.get(1)?];
    for node in &graph.node[top..] {
        match (&*node.op_type, &node.input[..]) {
            ("Cast", [input]) if places.contains(&input) => places.extend(&node.output),
            ("Div" | "Mod", [input, count]) if places.contains(&input) => {
                return scalar(graph, count).filter(|count| (1.0..MAX_CLASSES).contains(count)).map(|it| it as usize);
            }
            _ => {}
        }
    }
    None
}

/// DEIMv2's larger models, unlike its small ones, take ImageNet's normalisation. Only they have a module of this name.
pub fn has_dinov3(graph: &GraphProto) -> bool {
    let names = graph.node.iter().map(|node| &node.name).chain(graph.initializer.iter().map(|weight| &weight.name));
    names.into_iter().any(|name| name.contains("dinov3"))
}
