//! ONNX files with finished boxes, other inputs, or narrow numbers.

use std::path::Path;
use std::sync::Arc;

use leeway_vision::plans::TractPlans;
use prost::Message;
use serde_json::{Value, json};
use tract_onnx::pb::attribute_proto::AttributeType;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::tensor_shape_proto::{Dimension, dimension};
use tract_onnx::pb::{self, ModelProto, type_proto};
use tract_onnx::prelude::{DatumType, IntoRunnable, Tensor};

use crate::onnx::{detect, finds_the_patch};
use crate::support::{Ran, Scratch, items, leeway, number, numbers, onnxruntime, own, python};
use crate::toy::{NAMES, Output, network, yolov8};

const STRETCHED: [usize; 3] = [0, 45, 24];
/// The patch in a stretched input of 64x64.
const CORNERS: [f32; 4] = [16.0, 16.0, 32.0, 48.0];
/// The patch's red, as ImageNet's normalisation gives it.
const NORMALISED_RED: f32 = 1.376;

/// A toy network that is being changed.
struct Graph(ModelProto);

impl Graph {
    fn new(probe: [usize; 3], outputs: Vec<Output>, metadata: &[(&str, &str)]) -> Self {
        Self(ModelProto::decode(&*network(probe, outputs, metadata)).unwrap())
    }

    fn graph(&mut self) -> &mut pb::GraphProto {
        self.0.graph.as_mut().unwrap()
    }

    /// Each attribute is one whole number.
    fn node(mut self, kind: &str, inputs: &[&str], outputs: &[&str], attributes: &[(&str, i64)]) -> Self {
        let names = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
        let attribute = |&(name, i): &(&str, i64)| pb::AttributeProto {
            name: name.into(),
            r#type: AttributeType::Int.into(),
            i,
            ..Default::default()
        };
        let attribute = attributes.iter().map(attribute).collect();
        let node = pb::NodeProto {
            op_type: kind.into(),
            input: names(inputs),
            output: names(outputs),
            attribute,
            ..Default::default()
        };
        self.graph().node.push(node);
        self
    }

    fn whole(mut self, name: &str, values: &[i64]) -> Self {
        let list = pb::TensorProto {
            name: name.into(),
            dims: vec![values.len() as i64],
            data_type: DataType::Int64.into(),
            int64_data: values.into(),
            ..Default::default()
        };
        self.graph().initializer.push(list);
        self
    }

    fn real(mut self, name: &str, value: f32) -> Self {
        let list = pb::TensorProto {
            name: name.into(),
            dims: vec![1],
            data_type: DataType::Float.into(),
            float_data: vec![value],
            ..Default::default()
        };
        self.graph().initializer.push(list);
        self
    }

    fn input(mut self, name: &str, kind: DataType, sizes: &[i64]) -> Self {
        let dim =
            sizes.iter().map(|&size| Dimension { value: Some(dimension::Value::DimValue(size)), ..Default::default() });
        let tensor =
            type_proto::Tensor { elem_type: kind.into(), shape: Some(pb::TensorShapeProto { dim: dim.collect() }) };
        let r#type = Some(pb::TypeProto { value: Some(type_proto::Value::TensorType(tensor)), ..Default::default() });
        self.graph().input.push(pb::ValueInfoProto { name: name.into(), r#type, ..Default::default() });
        self
    }

    /// Makes the old picture from a new one, by the node that was added last.
    fn fed_by(mut self, sizes: &[i64]) -> Self {
        self.graph().input.clear();
        self.graph().node.rotate_right(1);
        self.input("fed", DataType::Float, sizes)
    }

    fn outputs(mut self, names: &[&str]) -> Self {
        self.graph().output =
            names.iter().map(|&name| pb::ValueInfoProto { name: name.into(), ..Default::default() }).collect();
        self
    }

    fn detect(&self, scratch: &Scratch) -> Ran {
        detect(scratch, &self.0.encode_to_vec())
    }
}

/// As D-FINE ends: the best of 80 classes' scores, and a box in shares times the second input, in this order.
fn d_fine(order: [i64; 4], red: f32) -> Graph {
    let scores = Output("all", [1, 80], vec![], Some((0, 16, 0.8 / red)));
    Graph::new(
        STRETCHED,
        vec![Output("shares", [1, 4], vec![(0, CORNERS.map(|edge| edge / 64.0).into())], None), scores],
        &[],
    )
    .input("orig_target_sizes", DataType::Int64, &[1, 2])
    .whole("order", &order)
    .whole("one", &[1])
    .whole("classes", &[80])
    .node("Gather", &["orig_target_sizes", "order"], &["sides"], &[("axis", 1)])
    .node("Cast", &["sides"], &["factors"], &[("to", DataType::Float as i64)])
    .node("Mul", &["shares", "factors"], &["boxes"], &[])
    .node("Flatten", &["all"], &["row"], &[])
    .node("TopK", &["row", "one"], &["scores", "places"], &[])
    .node("Mod", &["places", "classes"], &["labels"], &[])
    .outputs(&["labels", "boxes", "scores"])
}

#[test]
fn d_fine_gets_the_pictures_size_in_its_own_order_and_its_classes_are_counted() {
    let scratch = Scratch::new();
    for order in [[0, 1, 0, 1], [1, 0, 1, 0]] {
        finds_the_patch(&d_fine(order, 0.8).detect(&scratch), "dog");
    }
    let larger_deim = d_fine([0, 1, 0, 1], NORMALISED_RED).real("model.backbone.dinov3.token", 0.0);
    finds_the_patch(&larger_deim.detect(&scratch), "dog");
    scratch.write("own.leeway.json", r#"{"classes": ["bolt"]}"#);
    finds_the_patch(&d_fine([0, 1, 0, 1], 0.8).detect(&scratch), "16");
}

#[test]
fn torchvisions_outputs_are_told_by_their_types_whatever_their_names() {
    let scratch = Scratch::new();
    let outputs =
        vec![Output("a", [1, 4], vec![(0, CORNERS.into())], None), Output("b", [1, 1], vec![], Some((0, 0, 1.0)))];
    let mut graph = Graph::new(STRETCHED, outputs, &[])
        .whole("first", &[0])
        .whole("both", &[0, 1])
        .whole("7", &[3])
        .node("Squeeze", &["a", "first"], &["5"], &[])
        .node("Squeeze", &["b", "both"], &["6"], &[])
        .node("Identity", &["7"], &["8"], &[])
        .node("Unsqueeze", &["fed", "first"], &["images"], &[])
        .fed_by(&[3, 64, 64]);
    for names in [["5", "6", "8"], ["5", "8", "6"]] {
        graph = graph.outputs(&names);
        finds_the_patch(&graph.detect(&scratch), "3");
    }
}

#[test]
fn mmdeploy_is_fed_as_its_pipeline_says_and_stopped_before_its_suppression() {
    let scratch = Scratch::new();
    let dets = Output("dets", [1, 5], vec![(0, [&CORNERS[..], &[0.0]].concat())], Some((0, 4, 0.8 / NORMALISED_RED)));
    let finished =
        Graph::new(STRETCHED, vec![dets], &[]).whole("class", &[2]).node("Identity", &["class"], &["labels"], &[]);
    let ran = finished.outputs(&["dets", "labels"]).detect(&scratch);
    finds_the_patch(&ran, "2");
    assert!(ran.err.contains("pipeline.json"), "{}", ran.err);

    // As RTMDet: padded right and below, and red last. The second box is to be suppressed.
    let boxes = Output("boxes", [2, 4], vec![(0, vec![16.0, 8.0, 32.0, 24.0]), (1, vec![17.0, 8.0, 32.0, 24.0])], None);
    let scores = Output("scores", [3, 2], vec![(1, vec![0.0, 0.3])], Some((1, 0, 0.8 / NORMALISED_RED)));
    let suppressing = Graph::new([2, 10, 24], vec![boxes, scores], &[])
        .whole("most", &[100])
        .real("overlap", 0.65)
        .node("NonMaxSuppression", &["boxes", "scores", "most", "overlap"], &["chosen"], &[])
        .node("AnythingElse", &["chosen"], &["dets", "labels"], &[])
        .outputs(&["dets", "labels"]);
    let pipeline = |mean: f32| {
        let normalise = json!({"type": "Normalize", "mean": [mean, 116.28, 123.675], "std": [57.375, 57.12, 58.395], "to_rgb": false});
        let transforms = json!([{"type": "Resize", "size": [64, 64], "keep_ratio": true}, normalise]);
        scratch.write("pipeline.json", json!({"pipeline": {"tasks": [{"transforms": transforms}]}}).to_string());
    };
    pipeline(103.53);
    finds_the_patch(&suppressing.detect(&scratch), "1");
    pipeline(50.0);
    suppressing.detect(&scratch).refused(1, "a mean and a deviation that Leeway doesn't have");
}

#[test]
fn a_fixed_batch_and_one_channel_are_fed() {
    let scratch = Scratch::new();
    let centred = [0, 38, 24];
    let batch = Graph::new(centred, vec![yolov8()], &[NAMES])
        .whole("first", &[0])
        .whole("copies", &[8, 1, 1])
        .node("Tile", &["output0", "copies"], &["all"], &[])
        .node("Gather", &["fed", "first"], &["images"], &[])
        .fed_by(&[8, 3, 64, 64]);
    finds_the_patch(&batch.outputs(&["all"]).detect(&scratch), "cat's <toy>");

    // The patch's luma is 0.299 * 204 + 0.114 * 50, which rounds to 67.
    let mut output = yolov8();
    output.3 = output.3.map(|(row, column, _)| (row, column, 204.0 / 67.0));
    let grey = Graph::new(centred, vec![output], &[NAMES]).node("Concat", &["fed"; 3], &["images"], &[("axis", 1)]);
    finds_the_patch(&grey.fed_by(&[1, 1, 64, 64]).detect(&scratch), "cat's <toy>");
}

#[test]
fn a_two_stage_detector_gives_onnx_runtimes_boxes_or_none() {
    let (Some(_), Some(library)) = (python(), onnxruntime()) else { return };
    let scratch = Scratch::new();
    let [model, white] = ["own.onnx", "white.png"].map(|name| scratch.path(name));
    image::RgbImage::from_pixel(64, 48, [255; 3].into()).save(&white).unwrap();
    let boxes = |photo: &str, flags: &[&str]| -> Vec<Value> {
        let own = ["detect", photo, "--model", &model, "--format", "json", "--device", "cpu"];
        items(&leeway(&[&own, flags].concat()).json()["detections"]).to_vec()
    };
    // RoiAlign's pixels are centred differently in these two.
    for operator_set in ["13", "16"] {
        let made = Ran::of(python().unwrap().args([&own("tools/two_stage.py"), &model, operator_set]));
        assert_eq!(made.code, 0, "{}", made.err);
        let photo = own("static/samples/cat.jpg");
        let [found, expected] = [boxes(&photo, &[]), boxes(&photo, &["--onnxruntime", library.to_str().unwrap()])];
        assert!(expected.len() > 10 && found.len() == expected.len(), "{found:?}");
        for (own, right) in found.iter().zip(&expected) {
            assert_eq!([&own["label"], &own["box"]], [&right["label"], &right["box"]]);
            assert!((number(&own["score"]) - number(&right["score"])).abs() < 1e-4, "{own} {right}");
        }
        assert!(boxes(&white, &[]).is_empty());
    }
}

#[test]
fn float16_and_int8_graphs_run_in_float32_with_onnx_runtimes_boxes() {
    let (Some(mut python), Some(library)) = (python(), onnxruntime()) else { return };
    let scratch = Scratch::new();
    let made = Ran::of(python.args([own("tools/peers/narrow_copies.py"), own("static/samples"), scratch.path("")]));
    assert_eq!(made.code, 0, "{}", made.err);
    let photo = own("static/samples/cat.jpg");
    let boxes = |model: &str, flags: &[&str]| -> Vec<Value> {
        let own = ["detect", &photo, "--model", model, "--format", "json", "--device", "cpu"];
        items(&leeway(&[&own, flags].concat()).json()["detections"]).to_vec()
    };
    // The share of the expected boxes that are found to a hundredth of the input's pixels, and a thousandth in score.
    let agreement = |found: &[Value], expected: &[Value], pixels: f64| {
        let is_same = |a: &Value, b: &Value| {
            let edges = numbers(&a["box"]).into_iter().zip(numbers(&b["box"]));
            (number(&a["score"]) - number(&b["score"])).abs() < 1e-3
                && edges.into_iter().all(|(a, b)| (a - b).abs() < pixels)
        };
        expected.iter().filter(|a| found.iter().any(|b| is_same(a, b))).count() as f64 / expected.len() as f64
    };
    let full = boxes(&scratch.path("float32.onnx"), &[]);
    for name in ["float16", "qdq", "qoperator", "dynamic"] {
        let model = scratch.path(&format!("{name}.onnx"));
        let expected = boxes(&model, &["--onnxruntime", library.to_str().unwrap()]);
        let pixels = if name == "float16" { 0.5 } else { 0.01 };
        let share = agreement(&boxes(&model, &[]), &expected, pixels);
        assert!(expected.len() > 20 && share > 0.9, "{name}: {share} of {}", expected.len());
        assert!(name == "float16" || agreement(&full, &expected, pixels) < 0.1, "{name} is hardly quantised");

        let proto = ModelProto::decode(&*std::fs::read(&model).unwrap()).unwrap();
        let plans = TractPlans::by_size(&proto, Path::new(""), |model| Ok(Arc::new(model.into_runnable()?))).unwrap();
        let kind = if name == "float16" { DatumType::F16 } else { DatumType::F32 };
        let plan = plans.for_inputs(&[Tensor::zero_dt(kind, &[1, 3, 64, 64]).unwrap()]).unwrap();
        let computed = plan.typed_model().unwrap().nodes.iter().filter(|node| !node.inputs.is_empty());
        let facts = computed.flat_map(|node| &node.outputs).map(|output| &output.fact);
        assert!(facts.filter(|fact| fact.konst.is_none()).all(|fact| fact.datum_type == DatumType::F32), "{name}");
    }
}
