//! Results: their scores, their ids, and where they came from.

use serde_json::{Value, json};

use super::{QUICK, calibrate, evaluate, judged, retain};
use crate::simulated::Simulated;
use crate::support::{Scratch, items, leeway, number};
use crate::toy::{NAMES, labelled_set, picture};

#[test]
fn logits_are_read_as_such_also_in_a_frame_that_has_no_negative_one() {
    let (scratch, data) = (Scratch::new(), Simulated::new(60, 1));
    let clean = judged(&data.calibrate(&scratch, &QUICK));
    let risks = |rows: &Value| Vec::from_iter(items(rows).iter().map(|row| number(&row["risk"])));
    let expected = risks(&data.filter(&scratch, &[]).json());
    let mut logits =
        data.rows(|row| row["score"] = json!((number(&row["score"]) / (1.0 - number(&row["score"]))).ln()));
    logits.filter(&scratch, &[]).refused(1, "has the score");
    assert_eq!(judged(&logits.calibrate(&scratch, &QUICK)), clean);
    data.filter(&scratch, &[]).refused(1, "was fitted on logits");
    let place = items(&logits.results).iter().position(|row| (0.1..0.9).contains(&number(&row["score"]))).unwrap();
    logits.results = json!([logits.results[place]]);
    let rows = logits.filter(&scratch, &[]).json();
    assert!(rows[0]["score"] == logits.results[0]["score"] && (risks(&rows)[0] - expected[place]).abs() < 1e-3);
}

#[test]
fn a_frame_with_no_box_or_one_is_filtered() {
    let (scratch, data) = (Scratch::new(), Simulated::new(40, 2));
    data.rows(|row| row["class_scores"] = json!([0.7, 0.2, 0.1])).calibrate(&scratch, &QUICK).json();
    let filter = |text: &str| {
        leeway(&["filter", "--detections", &scratch.write("frame", text), "--profile", &scratch.path("profile.json")])
    };
    assert_eq!(filter("[]").json(), json!([]));
    assert_eq!(filter(r#"{"annotations": []}"#).json(), json!({"annotations": []}));
    data.calibrate(&scratch, &QUICK).json();
    assert_eq!(filter(&format!("{}\n", data.results[0])).json(), filter(&json!([data.results[0]]).to_string()).json());
    filter("").refused(1, "empty or cut off");
    calibrate(&scratch, "labels.json", &[&scratch.write("none.json", "[]")], &[]).refused(1, "no rows");
}

#[test]
fn shifted_ids_are_refused_and_evaluate_takes_the_flags_that_mend_them() {
    let (scratch, data) = (Scratch::new(), Simulated::new(40, 3));
    data.calibrate(&scratch, &QUICK).json();
    let from_0 = data.rows(|row| row["category_id"] = json!(number(&row["category_id"]) - 1.0));
    from_0.filter(&scratch, &[]).refused(1, "if the ids were one higher");
    evaluate(&from_0, &scratch, &[]).refused(1, "--category-ids");
    let map: Value = items(&data.labels["categories"])
        .iter()
        .zip(0..)
        .map(|(own, id): (_, u8)| (own["name"].as_str().unwrap(), id))
        .collect();
    let clean = evaluate(&data, &scratch, &[]).json();
    for flags in [["--category-ids", "from-0"], ["--class-map", &map.to_string()]] {
        assert_eq!(evaluate(&from_0, &scratch, &flags).json()["classes"], clean["classes"], "{flags:?}");
    }
    let with_new_class = data.rows(|row| {
        if number(&row["score"]) < 0.5 {
            row["category_id"] = 4.into();
        }
    });
    assert_eq!(items(&with_new_class.filter(&scratch, &[]).json()).len(), items(&data.results).len());
}

#[test]
fn a_profile_knows_its_images_under_a_higher_cut_and_no_others() {
    let (scratch, mut data) = (Scratch::new(), Simulated::new(60, 4));
    data.calibrate(&scratch, &QUICK).json();
    retain(&mut data.results, |row| number(&row["score"]) > 0.7);
    let with_objects = (0..60).filter(|&image| data.annotations(image).next().is_some()).count();
    assert!(number(&evaluate(&data, &scratch, &[]).json()["images_fitted_on"]) >= with_objects as f64);
    assert_eq!(evaluate(&Simulated::new(60, 5), &scratch, &[]).json()["images_fitted_on"], 0);
}

#[test]
fn a_missing_repeated_or_foreign_shard_is_refused_even_if_it_has_no_box() {
    let scratch = Scratch::new();
    let model = labelled_set(&scratch, "own.onnx", "", 1, &[NAMES]);
    let other = labelled_set(&scratch, "other.onnx", "", 0, &[NAMES]);
    scratch.write("own.leeway.json", r#"{"score_floor": 0.2}"#);
    // The last shard's pictures have no patch, and so no box.
    let mut names: Vec<String> = (0..90).map(|image| format!("{image}.png")).collect();
    names.sort();
    for name in names.iter().skip(2).step_by(3) {
        picture(&scratch, &format!("images/{name}"), 0, 0);
    }
    let detect = |model: &str, shard: &str, to: &str| {
        let rows = leeway(&["detect", &scratch.path("images"), "--model", model, "--format", "coco", "--shard", shard]);
        scratch.write(to, &rows.out);
        rows.json()
    };
    let shards = [0, 1, 2].map(|index| detect(&model, &format!("{index}/3"), &index.to_string()));
    assert!(items(&shards[2]).len() == 1 && shards[2][0]["score"] == 0);
    detect(&model, "0/1", "whole");
    detect(&other, "2/3", "foreign");
    scratch.write("merged", Value::from(shards.each_ref().map(items).concat()).to_string());
    scratch.write("twice", Value::from([0, 1, 1, 2].map(|index| items(&shards[index])).concat()).to_string());
    let run = |files: &[&str]| calibrate(&scratch, "data.yaml", files, &["--missing-results", "missed"]);
    let whole = judged(&run(&["whole"]));
    assert_eq!([judged(&run(&["2", "0", "1"])), judged(&run(&["merged"]))], [whole; 2]);
    run(&["0", "1"]).refused(1, "shard 2/3 is missing");
    run(&["1", "2"]).refused(1, "shard 0/3 is missing");
    run(&["0", "1", "2", "2"]).refused(1, "give each shard once");
    run(&["twice"]).refused(1, "shard 1/3 is there more than once");
    run(&["0", "1", "foreign"]).refused(1, "others of other.onnx");
    let filter = |file: &str| {
        leeway(&["filter", "--detections", &scratch.path(file), "--profile", &scratch.path("profile.json")])
    };
    assert!(items(&filter("0").json()).len() == items(&shards[0]).len() && filter("2").json() == json!([]));
    filter("foreign").refused(1, "fitted on results of own.onnx");
}
