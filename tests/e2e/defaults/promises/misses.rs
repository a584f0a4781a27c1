//! Budgets on what is missed, the list of verdicts, and `triage` on a results file.

use std::collections::BTreeSet;

use rand::RngExt;
use serde_json::{Value, json};

use super::Maker;
use crate::simulated::Simulated;
use crate::support::{Scratch, items, json_file, leeway, number};

/// Half of the parts are faulty, with one or two defects. The detector misses one defect in twenty, and has false boxes
/// that mostly score low.
fn inspected(seed: u64, images: usize) -> Simulated {
    let mut maker = Maker::new(seed);
    for image in 0..images {
        for _ in 0..[0, 0, 1, 2][image % 4] {
            maker.add(image, 1, true, [0.2, 1.0]);
            if maker.random.random_bool(0.05) {
                maker.rows.pop();
            }
        }
        if maker.random.random_bool(0.5) {
            maker.add(image, 1, false, [0.001, 0.5]);
        }
    }
    maker.finish(images, &["defect"])
}

/// Without finding clips, since the parts' numbers follow a pattern.
fn fit(data: &Simulated, scratch: &Scratch, flags: &[&str]) -> Value {
    data.calibrate(scratch, &[flags, &["--gate", "score", "--group-by", "none"]].concat()).json()
}

fn image_ids(rows: &Value) -> BTreeSet<String> {
    items(rows).iter().map(|row| row["image_id"].to_string()).collect()
}

#[test]
fn a_budget_on_misses_holds_and_any_summary_counts_what_is_left_with_no_box() {
    let scratch = Scratch::new();
    let fresh = inspected(2, 2000);
    let profile = scratch.path("profile.json");
    let evaluate = |flags: &[&str]| fresh.run("evaluate", &scratch, &[&["--profile", &profile], flags].concat());
    assert_eq!(fit(&inspected(1, 1000), &scratch, &["--recall", "0.85"])["gate"]["budget"], json!({"recall": 0.85}));
    assert!((0.84..0.9).contains(&number(&evaluate(&[]).json()["outcome"]["recall"])));

    let faulty = image_ids(&fresh.labels["annotations"]);
    for (budget, allowed) in [(["--image-recall", "0.95"], 10..60), (["--keep", "0.8"], 100..200)] {
        let kept = fresh.filter(&scratch, &[&budget[..], &["--kept-only"]].concat()).json();
        let missed = faulty.difference(&image_ids(&kept)).count();
        let said = evaluate(&budget).err;
        assert!(
            allowed.contains(&missed) && said.contains(&format!("{missed} of the 1,000 images that hold")),
            "{missed}: {said}"
        );
    }
    fresh.filter(&scratch, &["--recall", "0.99"]).refused(1, "the most that holds with 90% confidence is --recall 0.9");
}

#[test]
fn loose_boxes_are_correct_at_a_low_iou() {
    let scratch = Scratch::new();
    let mut data = inspected(3, 400);
    // A third of the labels are four times as wide as their defects.
    for label in data.labels["annotations"].as_array_mut().unwrap().iter_mut().step_by(3) {
        label["bbox"][2] = json!(4.0 * number(&label["bbox"][2]));
    }
    data.calibrate(&scratch, &["--recall", "0.85", "--gate", "score"]).refused(1, "or give a lower --iou");
    let fitted = fit(&data, &scratch, &["--recall", "0.85", "--iou", "0.1"]);
    assert!(number(&fitted["outcome"]["recall"]) > 0.84 && fitted["levels"][0]["iou"] == 0.1, "{}", fitted["outcome"]);
    // The stored profile has those levels too.
    assert!(!items(&data.filter(&scratch, &["--recall", "0.85", "--iou", "0.15", "--kept-only"]).json()).is_empty());
}

#[test]
fn the_report_compares_the_gate_with_the_users_threshold() {
    let scratch = Scratch::new();
    let data = inspected(4, 400);
    for (flags, threshold) in [(&[][..], 0.25), (&["--current-threshold", "0.5"], 0.5)] {
        let fitted = fit(&data, &scratch, flags);
        let counts = &fitted["current_threshold"]["outcome"]["counts"];
        let above = items(&data.results).iter().filter(|row| number(&row["score"]) >= threshold).count();
        assert_eq!(number(&counts["correct_kept"]) + number(&counts["false_kept"]), above as f64);
        assert!(fitted["summary"].to_string().contains(&format!("Against a score threshold of {threshold}")));
    }
    data.calibrate(&scratch, &["--current-threshold", "25"]).refused(2, "--current-threshold 25");
}

#[test]
fn verdicts_list_every_box_and_miss_with_a_lost_label_first() {
    let scratch = Scratch::new();
    fit(&inspected(5, 600), &scratch, &[]);
    let mut data = inspected(6, 200);
    let surest =
        items(&data.results).iter().max_by(|a, b| number(&a["score"]).total_cmp(&number(&b["score"]))).unwrap().clone();
    data.labels["annotations"].as_array_mut().unwrap().retain(|label| label["image_id"] != surest["image_id"]);
    let [profile, file] = ["profile.json", "verdicts.json"].map(|name| scratch.path(name));
    let measured = data.run("evaluate", &scratch, &["--profile", &profile, "--verdicts", &file]).json();
    let rows = json_file(&file)["verdicts"].take();
    assert!(rows[0]["image_id"] == surest["image_id"] && rows[0]["cause"] == "no_label", "{}", rows[0]);
    let count = |verdict: &str| items(&rows).iter().filter(|row| row["verdict"] == verdict).count() as f64;
    let counts = |name: &str| number(&measured["outcome"]["counts"][name]);
    assert_eq!(count("correct") + count("false"), number(&measured["detections"]));
    assert_eq!(count("missed"), counts("objects") - counts("correct_kept"));
    assert_eq!(items(&rows).iter().filter(|row| row["cause"] == "rejected").count() as f64, counts("correct_removed"));
}

#[test]
fn triage_meets_its_rate_on_results_and_accepts_blank_images() {
    let scratch = Scratch::new();
    fit(&inspected(7, 1000), &scratch, &["--keep", "0.99"]);
    let fresh = inspected(8, 1000);
    let listed = scratch.write("images.json", json!({"images": fresh.labels["images"]}).to_string());
    let [profile, out] = ["profile.json", "out"].map(|name| scratch.path(name));
    let triage = |rows: &[Value], flags: &[&str]| {
        let results = scratch.write("new.json", Value::from(rows).to_string());
        let fixed = ["--detections", &results, "--profile", &profile, "--out", &out, "--overwrite"];
        leeway(&[&["triage"], flags, &fixed].concat())
    };
    let rows = items(&fresh.results);
    let summary = triage(rows, &[&listed, "--error-rate", "0.08"]).json();
    let accepted = json_file(&scratch.path("out/accepted.json"));
    let count =
        |labels: &Value, id: &Value| items(&labels["annotations"]).iter().filter(|own| own["image_id"] == *id).count();
    let images = items(&accepted["images"]);
    let wrong =
        images.iter().filter(|image| count(&accepted, &image["id"]) != count(&fresh.labels, &image["id"])).count();
    assert!(images.len() > 500 && 100 * wrong < 8 * images.len(), "{wrong} of {}", images.len());
    let with_rows = image_ids(&fresh.results);
    assert!(images.iter().any(|image| !with_rows.contains(&image["id"].to_string())) && summary["images"] == 1000);
    let verdicts = json_file(&scratch.path("out/images.json"));
    let queue: Vec<&Value> = items(&verdicts).iter().filter(|row| row["accepted"] == false).collect();
    assert!(queue.is_sorted_by_key(|row| -number(&row["uncertainty"])) && summary["review"] == queue.len());

    triage(rows, &[&listed, "--error-rate", "0.001"]).refused(1, "the best that they can back is --error-rate 0.0");
    // A run that stopped early must not turn the rest into empty images.
    triage(&rows[..200], &[&listed, "--error-rate", "0.08"]).refused(1, "--missing-results skip");
    let skipped = triage(&rows[..200], &[&listed, "--error-rate", "0.08", "--missing-results", "skip"]).json();
    assert_eq!(skipped["images"], image_ids(&rows[..200].into()).len());
    let alone = triage(rows, &["--error-rate", "0.15"]);
    assert!(
        alone.json()["images"] == with_rows.len() && alone.err.contains("no files for Label Studio"),
        "{}",
        alone.err
    );
    triage(rows, &["--format", "yolo"]).refused(1, "needs the images' sizes");
}
