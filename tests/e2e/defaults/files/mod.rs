//! Labels and results as users have them.

mod formats;
mod images;
mod labels;
mod results;
mod text;

use image::GrayImage;
use serde_json::Value;

use crate::simulated::{CLASSES, SIZE, Simulated};
use crate::support::{Ran, Scratch, leeway, number, numbers};

const QUICK: [&str; 2] = ["--gate", "score"];

/// Fits `profile.json`. The labels and the results are named within the scratch folder.
fn calibrate(scratch: &Scratch, labels: &str, results: &[&str], flags: &[&str]) -> Ran {
    let [labels, out] = [labels, "profile.json"].map(|name| scratch.path(name));
    let results: Vec<String> = results.iter().map(|name| scratch.path(name)).collect();
    let results: Vec<&str> = results.iter().map(String::as_str).collect();
    leeway(
        &[&["calibrate", "--labels", &labels, "--out", &out], &QUICK[..], flags, &["--detections"], &results].concat(),
    )
}

fn evaluate(data: &Simulated, scratch: &Scratch, flags: &[&str]) -> Ran {
    data.run("evaluate", scratch, &[&["--profile", &scratch.path("profile.json")], flags].concat())
}

/// How many boxes are correct, and how many false.
#[track_caller]
fn judged(ran: &Ran) -> [f64; 2] {
    let counts = &ran.json()["outcome"]["counts"];
    ["correct", "false"]
        .map(|kind| number(&counts[format!("{kind}_kept")]) + number(&counts[format!("{kind}_removed")]))
}

fn retain(list: &mut Value, keeps: impl Fn(&Value) -> bool) {
    list.as_array_mut().unwrap().retain(keeps);
}

/// Writes `images/val`, `labels/val` with no file for an image with no objects, and `results.json` with ids from 0.
pub fn write_yolo(scratch: &Scratch, data: &Simulated) {
    let [width, height] = SIZE.map(f64::from);
    for image in 0..data.labels["images"].as_array().unwrap().len() {
        GrayImage::new(SIZE[0], SIZE[1]).save(scratch.write(&format!("images/val/{image:06}.png"), "")).unwrap();
        let row = |own: &Value| {
            let ([x, y, w, h], class) = (numbers(&own["bbox"]).try_into().unwrap(), number(&own["category_id"]) - 1.0);
            format!("{class} {} {} {} {}\n", (x + w / 2.0) / width, (y + h / 2.0) / height, w / width, h / height)
        };
        let rows: String = data.annotations(image).map(row).collect();
        if !rows.is_empty() {
            scratch.write(&format!("labels/val/{image:06}.txt"), rows);
        }
    }
    let from_0 = data.rows(|row| row["category_id"] = (number(&row["category_id"]) - 1.0).into());
    scratch.write("results.json", from_0.results.to_string());
}

pub fn data_yaml(scratch: &Scratch, train: &str) {
    scratch.write("data.yaml", format!("train: {train}\nval: images/val\nnames: {}", Value::from(CLASSES.to_vec())));
}
