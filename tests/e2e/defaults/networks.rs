//! ONNX files that could be misread.

use prost::Message;
use serde_json::Value;
use tract_onnx::pb::tensor_shape_proto::dimension;
use tract_onnx::pb::{ModelProto, type_proto};

use crate::onnx::{detect, finds_the_patch};
use crate::support::{Scratch, json_file, leeway};
use crate::toy::{CELLS, NAMES, Output, labelled_set, network, picture, yolov8};

const CENTRED: [usize; 3] = [0, 38, 24];
const STRETCHED: [usize; 3] = [0, 45, 24];
const SHARES: [f32; 4] = [0.375, 0.5, 0.25, 0.5];
/// The patch's red, as ImageNet's normalisation gives it.
const NORMALISED_RED: f32 = 1.376;
const QUERIES: usize = 300;

/// An output whose rows are all alike, but for the probe.
fn uniform(name: &'static str, rows: usize, row: &[f32], probe: Option<(usize, usize, f32)>) -> Output {
    Output(name, [rows, row.len()], (0..rows).map(|place| (place, row.to_vec())).collect(), probe)
}

/// A DETR whose sigmoid gives the patch 0.8 in column `class`, if its pixel comes as `red`.
fn sigmoid_detr([boxes, logits]: [&'static str; 2], blank: &[f32], class: usize, red: f32) -> Vec<Output> {
    let probe = Some((0, class, (4_f32.ln() - blank[class]) / red));
    vec![uniform(boxes, QUERIES, &SHARES, None), uniform(logits, QUERIES, blank, probe)]
}

fn rf_detr(blank: &[f32], class: usize, metadata: &[(&str, &str)]) -> Vec<u8> {
    network(STRETCHED, sigmoid_detr(["dets", "labels"], blank, class, NORMALISED_RED), metadata)
}

/// The network with other sizes of its input; `None` leaves one open.
fn with_input(model: &[u8], sizes: [Option<i64>; 4]) -> Vec<u8> {
    let mut proto = ModelProto::decode(model).unwrap();
    let kind = proto.graph.as_mut().unwrap().input[0].r#type.as_mut().unwrap();
    let Some(type_proto::Value::TensorType(tensor)) = &mut kind.value else { panic!("no tensor") };
    for (dim, size) in tensor.shape.as_mut().unwrap().dim.iter_mut().zip(sizes) {
        dim.value = size.map(dimension::Value::DimValue);
    }
    proto.encode_to_vec()
}

#[test]
fn rf_detr_is_read_with_a_sigmoid_whichever_column_is_unused() {
    let scratch = Scratch::new();
    let (unused_last, unused_first) = (rf_detr(&[-4.0, -4.5, -8.0], 0, &[]), rf_detr(&[-8.0, -4.0], 1, &[]));
    finds_the_patch(&detect(&scratch, &unused_last), "0");
    finds_the_patch(&detect(&scratch, &unused_first), "1");
    finds_the_patch(&detect(&scratch, &rf_detr(&[-5.0; 91], 90, &[])), "toothbrush");
    let metadata = [("rfdetr_inference", r#"{"task": "detect", "class_id_to_name": {"1": "bolt"}}"#)];
    finds_the_patch(&detect(&scratch, &rf_detr(&[-8.0, -4.0], 1, &metadata)), "bolt");
    let plain = [("rfdetr_inference", r#"{"means": [0, 0, 0], "stds": [1, 1, 1], "input_shape": [-1, 3, 64, 64]}"#)];
    let plain = network(STRETCHED, sigmoid_detr(["dets", "labels"], &[-8.0, -4.0], 1, 0.8), &plain);
    finds_the_patch(&detect(&scratch, &with_input(&plain, [None, Some(3), None, None])), "1");

    scratch.write("own.leeway.json", r#"{"layout": "detr_sigmoid", "classes": ["bolt", "nut"]}"#);
    finds_the_patch(&detect(&scratch, &unused_last), "bolt");
    finds_the_patch(&detect(&scratch, &unused_first), "nut");
    scratch.write("own.leeway.json", r#"{"classes": ["bolt"]}"#);
    detect(&scratch, &unused_first).refused(1, "Give all 2 \"classes\"");
}

#[test]
fn a_detr_that_may_be_rt_detr_is_refused_until_its_pixels_and_size_are_described() {
    let scratch = Scratch::new();
    // The last class is the likeliest on a blank picture, which doesn't make it "no object".
    let fixed = network(STRETCHED, sigmoid_detr(["pred_boxes", "logits"], &[-6.0, -4.0], 1, 0.8), &[]);
    detect(&scratch, &fixed).refused(1, "a softmax or a sigmoid?");
    scratch.write("own.leeway.json", r#"{"layout": "detr_sigmoid"}"#);
    detect(&scratch, &fixed).refused(1, r#"For RT-DETR or D-FINE give "pixels": "rgb""#);
    scratch.write("own.leeway.json", r#"{"layout": "detr_sigmoid", "pixels": "rgb", "size": [64, 64]}"#);
    let ran = detect(&scratch, &with_input(&fixed, [None, Some(3), None, None]));
    finds_the_patch(&ran, "1");
    assert!(ran.err.contains("read as detr_sigmoid: size 64x64, resize stretch, pixels rgb,"), "{}", ran.err);
}

#[test]
fn the_head_or_the_outputs_tell_rt_detr_and_never_the_training_path() {
    let scratch = Scratch::new();
    let path = ("description", "Ultralytics best model trained on /data/rtdetr/data.yaml");
    let end_to_end =
        || Output("output0", [300, 6], vec![(0, vec![16.0, 24.0, 32.0, 40.0, 0.0, 1.0])], Some((0, 4, 1.0)));
    for metadata in [&[NAMES, ("task", "detect"), path][..], &[NAMES, ("task", "detect"), path, ("head", "Detect")]] {
        for output in [yolov8(), end_to_end()] {
            finds_the_patch(&detect(&scratch, &network(CENTRED, vec![output], metadata)), "cat's <toy>");
        }
    }
    let rt_detr = uniform("output0", QUERIES, &[&SHARES[..], &[0.0, 0.001]].concat(), Some((0, 4, 1.0)));
    finds_the_patch(&detect(&scratch, &network(STRETCHED, vec![rt_detr], &[NAMES, ("task", "detect"), path])), "dog");
}

/// A YOLO of one class, with anchors, whose score for the patch is 0.8 in `column`.
fn one_class(objectness: f32, class: f32, column: usize, metadata: &[(&str, &str)]) -> Vec<u8> {
    let output = uniform("output", 3 * CELLS, &[24.0, 32.0, 16.0, 16.0, objectness, class], Some((9, column, 1.0)));
    network(CENTRED, vec![output], metadata)
}

#[test]
fn a_one_class_yolov7_scores_by_objectness_alone_and_other_yolos_as_before() {
    let scratch = Scratch::new();
    for (model, is_alone) in [
        (one_class(0.0, 0.5, 4, &[]), true),
        (one_class(0.0, 0.7, 4, &[]), true),
        (one_class(0.0, 0.5, 4, &[("names", "['0']")]), true),
        (one_class(0.0, 0.999, 4, &[]), false),
        (one_class(1.0, 0.0, 5, &[]), false),
    ] {
        let ran = detect(&scratch, &model);
        finds_the_patch(&ran, "0");
        assert_eq!(ran.err.contains("objectness alone"), is_alone, "{}", ran.err);
    }
}

#[test]
fn a_profile_holds_only_while_its_network_is_read_the_same_way() {
    let scratch = Scratch::new();
    let (model, profile) = (labelled_set(&scratch, "own.onnx", "", 1, &[NAMES]), scratch.path("profile.json"));
    let labels = scratch.path("data.yaml");
    let fit = || {
        leeway(&["calibrate", "--labels", &labels, "--model", &model, "--out", &profile, "--no-output-cache"]).json();
        json_file(&profile)
    };
    let released = "{layout:yolov8,size:[64,64],resize:pad_center,pixels:rgb,boxes:0,transposed:true,corners:false,\
                    logits:null,deviations:[1,sigma],score_floor:0.1,nms_iou:0.7}, ONNX signals 1";
    assert_eq!(fit()["model"]["preprocessing"], released);

    scratch.write("own.onnx", one_class(0.0, 0.5, 4, &[("names", "[\"cat's <toy>\"]")]));
    let mut halved = fit();
    let text = halved["model"]["preprocessing"].as_str().unwrap().replace(",objectness_alone:true", "");
    halved["model"]["preprocessing"] = Value::from(text);
    let (photo, halved) = (picture(&scratch, "a.png", 204, 0), scratch.write("halved.json", halved.to_string()));
    leeway(&["detect", &photo, "--model", &model, "--profile", &halved]).refused(1, "other preprocessing");
}

#[test]
fn other_families_are_refused_with_no_advice_to_describe_them() {
    let scratch = Scratch::new();
    let corners = |rows: usize| uniform("boxes", rows, &[0.25, 0.25, 0.75, 0.75], None);
    let ssd = || vec![uniform("scores", 500, &[1.0, 0.0], None), corners(500)];
    let undecoded = [&[0.01; 8][..], &[-0.5, 0.9, -2.0, 0.3]].concat();
    let families = [
        ssd(),
        vec![uniform("scores", 500, &[5.0, -2.0, -3.0], None), corners(500)],
        vec![uniform("cls8", 64, &[0.0; 9], None), uniform("dis8", 64, &[0.0; 32], None)],
        vec![uniform("output", CELLS, &undecoded, None)],
    ];
    let others = [[1, 64, 64, 3], [1000, 3, 64, 64]]
        .map(|sizes| with_input(&network(CENTRED, vec![yolov8()], &[NAMES]), sizes.map(Some)));
    for model in families.map(|outputs| network(CENTRED, outputs, &[])).iter().chain(&others) {
        let ran = detect(&scratch, model);
        ran.refused(1, "Leeway");
        assert!(!["Give", "description", "are DETR's"].iter().any(|advice| ran.err.contains(advice)), "{}", ran.err);
    }
    scratch.write("own.leeway.json", r#"{"layout": "detr"}"#);
    detect(&scratch, &network(CENTRED, ssd(), &[])).refused(1, "not those of a detector that Leeway reads");
}
