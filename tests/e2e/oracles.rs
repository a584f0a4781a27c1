//! The networks against PyTorch's outputs, and the kinematics against Pinocchio's.

use glam::{Quat, Vec3};
use leeway_engine::model::detr::Detr;
use leeway_engine::model::device::DeviceFlags;
use leeway_engine::model::dinov2::{Dinov2, TAPS, WIDTH};
use leeway_shared::core::bbox::BBox;
use leeway_shared::gate::decode::detr::{LAYERS, Outputs};
use leeway_shared::plan::robot::Robot;
use leeway_vision::pixels::Planes;
use serde_json::Value;

use crate::support::{items, json_file, leeway, number, numbers, own, reference, source};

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

#[test]
fn detr_matches_on_the_pattern() {
    let Some(path) = reference("oracles/detr.json") else { return };
    let oracle = &json_file(&path)["pattern"];
    let detr = DeviceFlags::CPU.load(|device| Detr::load(&source(), 0, device), |_| Ok(vec![])).unwrap();
    let flat = detr.run(&pattern(&oracle["input_hw"])).unwrap();
    for query in 0..5 {
        let (outputs, expected) = (Outputs::from_flat(&flat), &oracle["first_5_queries"]);
        let bbox = outputs.bbox(LAYERS - 1, query);
        assert_near(outputs.logits(LAYERS - 1, query), &expected["logits"][query], 1e-3);
        assert_near(&[bbox.center(), [bbox.width(), bbox.height()]].concat(), &expected["boxes_cxcywh"][query], 1e-3);
    }
}

#[test]
fn dinov2_matches_on_the_pattern() {
    let Some(path) = reference("oracles/dinov2.json") else { return };
    let oracle = json_file(&path);
    let backbone = DeviceFlags::CPU.load(|device| Dinov2::load(&source(), device), |_| Ok(vec![])).unwrap();
    let tokens = backbone.tokens(&pattern(&oracle["input_hw"])).unwrap();
    for (index, expected) in oracle["tokens"].as_object().unwrap() {
        let end = (index.parse::<usize>().unwrap() + 1) * TAPS.len() * WIDTH;
        assert_near(&tokens[end - WIDTH..end], expected, 1e-3);
    }
}

#[test]
fn detr_finds_the_oracles_confident_boxes_in_photos() {
    let Some(path) = reference("oracles/detr.json") else { return };
    let oracle = json_file(&path);
    let photos: Vec<String> =
        items(&oracle["photos"]).iter().map(|photo| reference(photo["image"].as_str().unwrap()).unwrap()).collect();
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

#[test]
fn kinematics_match() {
    let Some(path) = reference("oracles/panda_fk.json") else { return };
    for case in items(&json_file(&path)["cases"]) {
        let posture =
            Robot::panda().posture(&Robot::panda().limited(numbers(&case["q"]).into_iter().map(|q| q as f32)));
        let (hand, expected) = (posture.base_from_hand, &case["panda_hand"]);
        let turn = Quat::from_array(serde_json::from_value(expected["quaternion_xyzw"].clone()).unwrap());
        assert_near(&hand.translation.to_array(), &expected["position"], 1e-5);
        assert!(Vec3::AXES.into_iter().all(|axis| hand.transform_vector3(axis).abs_diff_eq(turn * axis, 1e-5)));
        for row in 0..6 {
            assert_near(&posture.jacobian.map(|column| column[row])[..7], &case["jacobian_panda_hand"][row], 1e-5);
        }
    }
}

#[test]
fn dropout_passes_leave_detrs_boxes_alone_and_spread_as_pytorchs_do() {
    let picture = image::open(own("static/samples/coffee.jpg")).unwrap().into_rgb8();
    let input = Planes::normalised(&picture, [480, 320]).unwrap();
    let [plain, with_passes] = [0, 10].map(|passes| {
        let detr = DeviceFlags::CPU.load(|device| Detr::load(&source(), passes, device), |_| Ok(vec![])).unwrap();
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
