//! Real data, against pycocotools, scikit-learn and ONNX Runtime.

use std::collections::BTreeMap;

use leeway_shared::calibrate::fit::isotonic;
use leeway_shared::calibrate::labels::{GroupBy, coco};
use leeway_shared::calibrate::results::{Pairing, Results, for_fitting};
use leeway_shared::core::bbox::BBox;
use serde_json::Value;

use crate::support::{Ran, Scratch, example, items, leeway, number, numbers, own, python, reference};

/// The labels, the images and the class map.
const KITTI: [&str; 3] = ["kitti/label_2", "kitti/image_2", "Pedestrian=person,Van=car"];

fn yolo_results() -> Option<[String; 2]> {
    Some([reference("data/yolo-results/instances.json")?, reference("data/yolo-results/results.json")?])
}

#[test]
fn matching_roc_and_isotonic_fits_agree_and_the_default_gate_beats_the_score() {
    let Some(([labels, results], mut python)) = yolo_results().zip(python()) else { return };
    let oracle = Ran::of(python.args([&own("tools/sklearn_oracle.py"), &labels, &results])).json();
    let [parsed, rows] = [&labels, &results].map(|path| std::fs::read_to_string(path).unwrap());
    let parsed = coco::parse(&parsed, &GroupBy::default()).unwrap();
    let (corpus, _) = for_fitting(
        Results::parse(&rows).unwrap(),
        &parsed,
        &[],
        &Pairing::default(),
        &leeway_shared::core::runner::Quietly,
    )
    .unwrap();
    let boxes = || {
        corpus.examples.iter().flat_map(|example| {
            example.found.items.iter().zip(&example.verdicts).map(move |(item, verdict)| (example, item, verdict))
        })
    };
    let ours: BTreeMap<_, _> = boxes()
        .map(|(example, item, verdict)| {
            (
                (example.origin.name.clone(), [item.score, item.bbox.0[0]].map(f32::to_bits)),
                [verdict.correct, verdict.ignored].map(f64::from),
            )
        })
        .collect();
    assert_eq!(ours.len(), items(&oracle["verdicts"]).len());
    for row in items(&oracle["verdicts"]) {
        assert_eq!(
            ours[&(row[0].to_string(), [1, 2].map(|at| (number(&row[at]) as f32).to_bits()))],
            numbers(row)[3..],
            "{row}"
        );
    }
    let isotonic = isotonic::fit(
        boxes().filter_map(|(_, item, verdict)| Some([item.score, verdict.is_correct(0)?.into()])).collect(),
    );
    for point in items(&oracle["isotonic"]) {
        assert!((f64::from(isotonic.at(number(&point[0]) as f32)) - number(&point[1])).abs() < 1e-4, "{point}");
    }
    let signals =
        leeway(&["calibrate", "--labels", &labels, "--detections", &results, "--out", &Scratch::new().path("p")])
            .json()["signals"]
            .take();
    for (name, expected) in oracle["score"].as_object().unwrap() {
        assert!((number(&signals["score"][name]) - number(expected)).abs() < 1e-6, "{name}: {}", signals["score"]);
    }
    assert!(number(&signals["risk"]["gain"]) > 0.02, "{}", signals["risk"]);
}

#[test]
fn budgets_hold_on_random_splits_of_real_results() {
    let Some(([labels, results], mut guarantee)) = yolo_results().zip(example("guarantee")) else { return };
    let ran = Ran::of(guarantee.args(["--labels", &labels, "--detections", &results, "--sample=400", "--splits=20"]));
    let failures = |line: &str| line.split_once("fails in ")?.1.split(',').next()?.parse::<u32>().ok();
    let by_budget: Vec<u32> = ran.out.lines().filter_map(failures).collect();
    // A rate of 10% gives more than 5 of 20 about once in 90 runs.
    assert!(by_budget.len() == 3 && by_budget.iter().all(|&failures| failures <= 5), "{ran:?}");
}

/// On 40 photos, nearly all of the boxes that the script scores over 0.3 come back.
fn assert_agrees(model: &str, oracle: &str) {
    let mut photos: Vec<_> =
        std::fs::read_dir(reference("data/coco/images").unwrap()).unwrap().map(|entry| entry.unwrap().path()).collect();
    photos.sort();
    let photos: Vec<&str> = photos[..40].iter().map(|path| path.to_str().unwrap()).collect();
    let theirs = Ran::of(python().unwrap().args([&own(oracle), model]).args(&photos)).lines();
    let ours = leeway(&[&["detect", "--model", model, "--format", "json"], &photos[..]].concat()).lines();
    let bbox = |row: &Value| BBox(std::array::from_fn(|edge| number(&row["box"][edge]) as f32));
    let confident = theirs.iter().zip(&ours).flat_map(|(theirs, ours)| {
        items(theirs).iter().filter(|row| number(&row["score"]) > 0.3).map(move |row| (row, ours))
    });
    let agree: Vec<bool> = confident
        .map(|(row, ours)| {
            items(&ours["detections"]).iter().any(|own| {
                own["label"] == leeway_shared::gate::class_names::COCO_CLASSES[number(&row["class"]) as usize].1
                    && bbox(own).iou(bbox(row)) > 0.9
                    && (number(&own["score"]) - number(&row["score"])).abs() < 0.05
            })
        })
        .collect();
    let agreeing = agree.iter().filter(|&&agrees| agrees).count();
    assert!(agree.len() > 100 && agreeing * 100 >= 95 * agree.len(), "{agreeing} of {}", agree.len());
}

#[test]
fn deimv2_agrees_with_onnx_runtime_and_is_calibrated_on_kitti() {
    let Some((model, _)) = reference("data/models/deimv2_femto.onnx").zip(python()) else { return };
    assert_agrees(&model, "tools/deim_oracle.py");
    assert_calibrates(&model, KITTI);
}

#[test]
fn yolox_agrees_with_onnx_runtime_and_is_calibrated_on_kitti_and_bdd100k() {
    let Some((model, _)) = reference("data/models/yolox_nano.onnx").zip(python()) else { return };
    assert_agrees(&model, "tools/yolox_oracle.py");
    assert_calibrates(&model, KITTI);
    assert_calibrates(&model, ["bdd100k/labels", "bdd100k/images", "bike=bicycle"]);
}

fn assert_calibrates(model: &str, [labels, images, map]: [&str; 3]) {
    let [labels, images] = [labels, images].map(|path| reference(&format!("data/{path}")).unwrap());
    let flags = ["--class-map", map, "--model", model, "--no-output-cache", "--keep", "0.9"];
    let figures = leeway(
        &[&["calibrate", "--labels", &labels, "--images", &images, "--out", &Scratch::new().path("p")], &flags[..]]
            .concat(),
    )
    .json();
    assert!(
        number(&figures["ap50"]["car"]) > 0.25 && number(&figures["outcome"]["correct_kept"]) > 0.85,
        "{}",
        figures["summary"]
    );
}
