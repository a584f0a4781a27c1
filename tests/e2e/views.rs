//! `--views`: with a user's ONNX file through each command, and DETR's built-in profile with tiles.

use serde_json::{Value, json};

use crate::simulated::Simulated;
use crate::support::{Scratch, Server, items, json_file, leeway, own};
use crate::toy::{NAMES, labelled_set, picture};

#[test]
fn a_profile_records_its_views_and_every_command_and_the_server_take_them() {
    let scratch = Scratch::new();
    let model = labelled_set(&scratch, "own.onnx", "", 1, &[NAMES]);
    let [labels, profile, cache] = ["data.yaml", "tiles.json", "cache"].map(|name| scratch.path(name));
    let run = |arguments: &[&str]| leeway(&[arguments, &["--model", &model, "--cache", &cache]].concat());
    let with_profile = |arguments: &[&str]| run(&[arguments, &["--profile", &profile]].concat());
    let fitted = run(&["calibrate", "--labels", &labels, "--out", &profile, "--views", "tiles"]).json();
    assert_eq!(json_file(&profile)["second_look"]["views"], "tiles");
    assert_eq!(with_profile(&["evaluate", "--labels", &labels]).json()["detections"], fitted["detections"]);
    assert_eq!(with_profile(&["triage", &scratch.path("images"), "--out", &scratch.path("out")]).json()["images"], 90);

    // The patch lies in the left half, where two tiles hold most of it.
    let [dim, bright] = [("dim.png", 110), ("bright.png", 255)].map(|(name, red)| picture(&scratch, name, red, 0));
    let detect = |photo: &str| with_profile(&["detect", photo, "--format", "json"]).json();
    assert_eq!([detect(&dim)["views"].take(), detect(&bright)["views"].take()], [3, 0]);
    let server = Server::with(&["--model", &model, "--profile", &profile]);
    let post = |query: &str| server.post(&format!("/v1/detect{query}"), &std::fs::read(&dim).unwrap());
    assert_eq!(post("").1["detections"], detect(&dim)["detections"]);
    assert_eq!([post("?views=tiles").0, post("?views=mirror").0], [200, 404]);

    with_profile(&["detect", &dim, "--views", "mirror"]).refused(1, "calibrate --views mirror");
    run(&["detect", &dim, "--views", "tiles"]).refused(1, "calibrate --views tiles");
    let data = Simulated::new(30, 1);
    let [labels, results] = [("val.json", data.labels), ("results.json", data.results)]
        .map(|(name, content)| scratch.write(name, content.to_string()));
    leeway(&["calibrate", "--labels", &labels, "--detections", &results, "--out", &profile, "--views", "mirror"])
        .refused(2, "a results file can't");
    let (_, refusal) = server.post_form("/v1/calibrate?views=tiles", &[("labels", b"{}"), ("detections", b"[]")]);
    assert!(refusal.to_string().contains("views_need_a_model"), "{refusal}");
}

#[test]
fn detr_has_a_built_in_profile_with_tiles_which_the_page_gets_too() {
    let photo = own("static/samples/coffee.jpg");
    let detect = |flags: &[&str]| leeway(&[&["detect", &photo, "--remove", "0.9", "--format", "json"], flags].concat());
    let [once, tiled] = [detect(&[]).json(), detect(&["--views", "tiles"]).json()];
    let field =
        |found: &Value, name: &str| Vec::from_iter(items(&found["detections"]).iter().map(|it| it[name].clone()));
    assert!(once["views"].is_null() && tiled["views"].as_u64() > Some(0), "{tiled}");
    assert!(field(&once, "score") == field(&tiled, "score") && field(&once, "box") != field(&tiled, "box"));

    let server = Server::start();
    assert_eq!(server.get("/site.json", &[]).1["has_tiles"], json!(true));
    assert_eq!(server.get("/worked/coffee.jpg.tiles.json", &[]).1["detections"], tiled["detections"]);
}
