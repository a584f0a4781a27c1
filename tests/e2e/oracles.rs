//! The networks against PyTorch's outputs, and the kinematics against Pinocchio's.

use glam::{Quat, Vec3};
use leeway_engine::model::detr::Detr;
use leeway_engine::model::device::DeviceOptions;
use leeway_engine::model::dinov2::{Dinov2, TAPS, WIDTH};
use leeway_shared::core::bbox::BBox;
use leeway_shared::gate::decode::detr::{LAYERS, Outputs};
use leeway_shared::plan::robot::Robot;
use leeway_vision::pixels::Planes;
use serde_json::Value;

use crate::support::{items, json_file, leeway, number, numbers, own, reference, source};

/// As `pattern` in tools/network_oracle.py makes it.
fn pattern(size: &Value) -> Planes {
    let (height, width) = (number(&size[0]) as usize, number(&size[1]) as usize);
    Planes::from_fn(width, height, |c, y, x| (0.01 * (y * (c + 1)) as f64 + 0.02 * x as f64).sin() as f32)
}

#[track_caller]
fn assert_near(found: &[f32], expected: &Value, tolerance: f64) {
    assert_eq!(found.len(), items(expected).len());
    let worst = found.iter().zip(numbers(expected)).map(|(&found, expected)| (f64::from(found) - expected).abs());
    assert!(worst.clone().all(|gap| gap < tolerance), "off by {}", worst.fold(0.0, f64::max));
}

/// The oracle of this name that a script of `tools/` made.
fn own_oracle(name: &str) -> Value {
    json_file(&own(&format!("tests/fixtures/oracles/{name}.json")))
}

/// The reference data's oracle of this name, which has the same layout.
fn reference_oracle(name: &str) -> Option<Value> {
    Some(json_file(&reference(&format!("oracles/{name}.json"))?))
}

#[test]
fn detr_matches_pytorch() {
    let oracle = own_oracle("detr");
    assert_detr_matches(&oracle["pattern"]);
    assert_finds_confident_boxes(&oracle, own);
}

#[test]
fn detr_matches_the_reference_data() {
    let Some(oracle) = reference_oracle("detr") else { return };
    assert_detr_matches(&oracle["pattern"]);
    assert_finds_confident_boxes(&oracle, |photo| reference(photo).unwrap());
}

#[test]
fn dinov2_matches_pytorch() {
    assert_dinov2_matches(&own_oracle("dinov2"));
}

#[test]
fn dinov2_matches_the_reference_data() {
    let Some(oracle) = reference_oracle("dinov2") else { return };
    assert_dinov2_matches(&oracle);
}

#[test]
fn kinematics_match_pinocchio() {
    items(&own_oracle("panda_fk")["cases"]).iter().for_each(assert_pose_and_jacobian);
}

#[test]
fn kinematics_match_the_reference_data() {
    let Some(oracle) = reference_oracle("panda_fk") else { return };
    items(&oracle["cases"]).iter().for_each(assert_pose_and_jacobian);
}

fn assert_detr_matches(oracle: &Value) {
    let detr = DeviceOptions::CPU.load(|device| Detr::load(&source(), 0, device), |_| Ok(Default::default())).unwrap();
    let flat = detr.run(&pattern(&oracle["input_hw"])).unwrap();
    let outputs = Outputs::from_flat(&flat);
    let expected = &oracle["first_5_queries"];
    for query in 0..5 {
        let bbox = outputs.bbox(LAYERS - 1, query);
        assert_near(outputs.logits(LAYERS - 1, query), &expected["logits"][query], 1e-3);
        assert_near(&[bbox.center(), [bbox.width(), bbox.height()]].concat(), &expected["boxes_cxcywh"][query], 1e-3);
    }
}

fn assert_dinov2_matches(oracle: &Value) {
    let backbone =
        DeviceOptions::CPU.load(|device| Dinov2::load(&source(), device), |_| Ok(Default::default())).unwrap();
    let tokens = backbone.tokens(&pattern(&oracle["input_hw"])).unwrap();
    for (index, expected) in oracle["tokens"].as_object().unwrap() {
        // An oracle has a token's features in every tapped layer, or only in the last.
        let end = (index.parse::<usize>().unwrap() + 1) * TAPS.len() * WIDTH;
        assert_near(&tokens[end - items(expected).len()..end], expected, 1e-3);
    }
}

fn assert_finds_confident_boxes(oracle: &Value, path_of: impl Fn(&str) -> String) {
    let photos: Vec<String> =
        items(&oracle["photos"]).iter().map(|photo| path_of(photo["image"].as_str().unwrap())).collect();
    let found =
        leeway(&[vec!["detect", "--format", "json"], photos.iter().map(String::as_str).collect()].concat()).lines();
    let bbox = |detection: &Value| serde_json::from_value::<BBox>(detection["box"].clone()).unwrap();
    let (mut confident, mut matched) = (0, 0);
    for (photo, found) in items(&oracle["photos"]).iter().zip(&found) {
        for wanted in items(&photo["detections"]).iter().filter(|wanted| number(&wanted["score"]) >= 0.9) {
            confident += 1;
            matched += u32::from(
                items(&found["detections"])
                    .iter()
                    .any(|it| it["label"] == wanted["label"] && bbox(it).iou(bbox(wanted)) >= 0.9),
            );
        }
    }
    println!("{matched} of {confident} came back");
    assert!(found.len() == photos.len() && confident > 0 && 100 * matched >= 95 * confident);
}

fn assert_pose_and_jacobian(case: &Value) {
    let posture = Robot::panda().posture(&Robot::panda().limited(numbers(&case["q"]).into_iter().map(|q| q as f32)));
    let hand = posture.base_from_hand;
    let expected = &case["panda_hand"];
    let turn = Quat::from_array(serde_json::from_value(expected["quaternion_xyzw"].clone()).unwrap());
    assert_near(&hand.translation.to_array(), &expected["position"], 1e-5);
    assert!(Vec3::AXES.into_iter().all(|axis| hand.transform_vector3(axis).abs_diff_eq(turn * axis, 1e-5)));
    for row in 0..6 {
        assert_near(&posture.jacobian.map(|column| column[row])[..7], &case["jacobian_panda_hand"][row], 1e-5);
    }
}

#[test]
fn dropout_passes_leave_detrs_boxes_alone_and_spread_as_pytorchs_do() {
    let picture = image::open(own("static/samples/coffee.jpg")).unwrap().into_rgb8();
    let input = Planes::normalised(&picture, [480, 320]).unwrap();
    let [plain, with_passes] = [0, 10].map(|passes| {
        let detr = DeviceOptions::CPU
            .load(|device| Detr::load(&source(), passes, device), |_| Ok(Default::default()))
            .unwrap();
        Outputs::from_flat(&detr.run(&input).unwrap()).candidates([600, 400]).items
    });
    assert!(
        plain.len() == with_passes.len()
            && plain.iter().zip(&with_passes).all(|(a, b)| a.epistemic.is_none() && a.bbox.iou(b.bbox) > 0.999)
    );
    // With its decoder's layers in training mode, transformers spreads these three boxes' edges by 0.8 px on average.
    let spreads: Vec<_> = with_passes.iter().map(|item| item.epistemic.unwrap()).collect();
    let mean_px = spreads.iter().flat_map(|own| own.box_px).sum::<f32>() / (4 * spreads.len()) as f32;
    assert!((0.5..1.3).contains(&mean_px) && spreads.iter().all(|own| (1e-5..0.1).contains(&own.class)), "{spreads:?}");
}
