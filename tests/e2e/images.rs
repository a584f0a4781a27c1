//! One picture in each way that people save it, against what Pillow shows of each.

use serde_json::{Value, json};

use crate::support::{Ran, Scratch, Server, items, leeway, number, numbers, own, python};
use crate::toy;
use crate::webdriver::Browser;

/// Clear of the box that the page draws. The first is where some files are translucent.
const PLACES: [[u32; 2]; 4] = [[180, 85], [15, 85], [130, 90], [75, 55]];

#[test]
fn every_way_to_save_a_picture_gives_its_detections_by_command_route_and_page() {
    let (scratch, Some(mut python)) = (Scratch::new(), python()) else { return };
    let made = Ran::of(python.arg(own("tools/image_variants.py")).arg(scratch.path("")));
    assert_eq!(made.code, 0, "{}", made.err);
    let model = scratch.write("toy.onnx", toy::network([0, 32, 24], vec![toy::yolov8()], &[toy::NAMES]));
    let detect = |folder: &str| leeway(&["detect", &scratch.path(folder), "--model", &model, "--format", "json"]);
    let (saved, shown, server) = (detect("saved"), detect("shown").lines(), Server::with(&["--model", &model]));
    assert!(saved.code == 0 && saved.lines().len() == 31 && shown.len() == 31, "{}", saved.err);
    let browser = Browser::open(&server.url);
    browser.settle("detect");
    for found in saved.lines() {
        let file_name = |found: &Value| found["image"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
        let name = file_name(&found);
        let plain = shown.iter().find(|plain| file_name(plain) == format!("{name}.png")).unwrap();
        let [own, plain] = [&found, plain].map(|found| &items(&found["detections"])[0]);
        assert!(own["box"] == plain["box"] && (number(&own["score"]) - number(&plain["score"])).abs() < 0.02, "{name}");

        let path = scratch.path(&format!("saved/{name}"));
        let (bytes, expected) =
            (std::fs::read(&path).unwrap(), image::open(scratch.path(&format!("shown/{name}.png"))));
        let (read, expected) = (leeway_vision::picture::decode(&bytes).unwrap(), expected.unwrap().into_rgb8());
        let apart: usize = read.iter().zip(expected.iter()).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!(read.dimensions() == (200, 100) && apart < read.len(), "{name}: {apart}");
        assert_eq!(leeway_vision::picture::size(path.as_ref()).unwrap(), [200, 100], "{name}");
        assert_eq!(server.post("/v1/detect", &bytes).1["detections"], found["detections"], "{name}");

        browser.send("#photo-file", &path);
        browser.wait(&format!("$('#credit').textContent === {name:?}"));
        browser.settle("detect");
        assert_eq!(numbers(&browser.result("detect")["detections"][0]["box"]), numbers(&own["box"]), "{name}");
        let drawn = browser.eval(&format!(
            "(pen => (pen.drawImage($('#photo'), 0, 0, 200, 100), {}.map(([x, y]) => [...pen.getImageData(x, y, 1, 1).data])))(new OffscreenCanvas(200, 100).getContext('2d'))",
            json!(PLACES)
        ));
        for ([x, y], drawn) in PLACES.into_iter().zip(items(&drawn)) {
            let mut levels = expected.get_pixel(x, y).0.into_iter().zip(numbers(drawn));
            assert!(levels.all(|(level, drawn)| (f64::from(level) - drawn).abs() < 12.0), "{name} at {x},{y}: {drawn}");
        }
    }
}
