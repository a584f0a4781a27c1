//! Each command on an input of the usual size, and on one ten times as large.

use image::ImageFormat;
use serde_json::{Value, json};

use crate::photos::photo;
use crate::simulated::Simulated;
use crate::support::{INTRINSICS, Scratch, items, leeway, numbers, own};
use crate::table::{Goal, Paired, row, time, timed};

/// Ten times, and a little for sorting and for the caches that a larger input leaves.
const PROPORTIONAL: Goal = Goal::AtMost(13.0);

/// `prepare` writes the input of a size, and gives the command's arguments.
fn compare(case: &str, usual: usize, prepare: impl Fn(&Scratch, usize) -> Vec<String>) {
    let scratches = [(); 2].map(|()| Scratch::new());
    let [small, large] = [(&scratches[0], usual), (&scratches[1], 10 * usual)].map(|(it, size)| prepare(it, size));
    let run = |arguments: &[String]| {
        timed(|| assert_eq!(leeway(&Vec::from_iter(arguments.iter().map(String::as_str))).code, 0))
    };
    let Paired { ours, peer, ratio } = Paired::of(3, |_| run(&large), |_| run(&small));
    row(&format!("{case}: {}, beside {usual}", 10 * usual), &time(ours), &time(peer), ratio, "x", PROPORTIONAL);
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.into()).collect()
}

fn calibration(scratch: &Scratch, data: &Simulated) -> Vec<String> {
    let [labels, results] =
        [("labels", &data.labels), ("results", &data.results)].map(|(name, it)| scratch.write(name, it.to_string()));
    words(&["calibrate", "--labels", &labels, "--detections", &results, "--out", &scratch.path("profile.json")])
}

/// 50 images, each of which has so many small ones side by side that it holds about this many boxes.
fn crowded(boxes: usize) -> Simulated {
    let each = boxes / 4;
    let mut data = Simulated::new(50 * boxes / 4, 1);
    let gather = |row: &mut Value| {
        let image = row["image_id"].as_u64().unwrap() as usize;
        let mut bbox = numbers(&row["bbox"]);
        bbox[1] += 128.0 * (image % each) as f64;
        (row["image_id"], row["bbox"]) = (json!(image / each), json!(bbox));
    };
    data =
        data.rows(gather).entries("annotations", gather).entries("images", |image| image["height"] = json!(128 * each));
    data.labels["images"] = items(&data.labels["images"])[..50].into();
    data
}

pub fn run() {
    compare("`detect`, megapixels", 12, |scratch, megapixels| {
        let height = (megapixels as f64 * 0.75e6).sqrt() as u32;
        photo(0, [height * 4 / 3, height]).save_with_format(scratch.path("a.jpg"), ImageFormat::Jpeg).unwrap();
        words(&["detect", &scratch.path("a.jpg")])
    });
    compare("`calibrate`, images", 1000, |scratch, images| calibration(scratch, &Simulated::new(images, 1)));
    compare("`calibrate`, boxes and labels in each of 50 images", 100, |scratch, boxes| {
        calibration(scratch, &crowded(boxes))
    });
    compare("`filter`, images", 5000, |scratch, images| {
        Simulated::new(200, 1).calibrate(scratch, &[]).json();
        let results = scratch.write("batch.json", Simulated::new(images, 2).results.to_string());
        words(&["filter", "--detections", &results, "--profile", &scratch.path("profile.json")])
    });
    let [color, depth] = ["jpg", "depth.png"].map(|ending| own(&format!("static/samples/kitchen-3.{ending}")));
    let seen = leeway(&["scene", &color, "--depth", &depth, "--intrinsics", INTRINSICS]).json();
    let plan_with = |field: &'static str, obstacle: fn(Vec<f64>) -> Value| {
        let mut scene = seen.clone();
        let points = items(&seen["points"]);
        scene.as_object_mut().unwrap().remove("points");
        move |scratch: &Scratch, count: usize| {
            let mut scene = scene.clone();
            scene[field] = (0..count).map(|place| obstacle(numbers(&points[place * points.len() / count]))).collect();
            words(&["plan", &scratch.write("scene.json", scene.to_string())])
        }
    };
    compare("`plan`, points", 20_000, plan_with("points", |point| json!(point)));
    compare("`plan`, boxes", 100, plan_with("boxes", |center| json!({"center": center, "size": [0.02, 0.02, 0.02]})));
}
