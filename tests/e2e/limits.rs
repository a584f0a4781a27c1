//! Files past a stated limit, and the images at the edges of what is taken.

use image::{ImageFormat, RgbImage};

use crate::support::{Scratch, Server, items, leeway, own};
use crate::toy::{NAMES, labelled_set};

#[test]
fn deep_or_swelling_files_are_refused_with_their_cause() {
    let scratch = Scratch::new();
    let nested = |open: &str, close: &str| open.repeat(200_000) + &close.repeat(200_000);
    let (scene, results) = (own("tests/fixtures/scene.json"), scratch.write("results.json", "[]"));
    let robot = scratch.write("deep.urdf", format!("<robot name='a'>{}</robot>", nested("<link>", "</link>")));
    leeway(&["plan", &scene, "--robot", &robot]).refused(1, "nested more than 128 deep");
    leeway(&["plan", &scratch.write("deep.json", format!(r#"{{"parts": {}}}"#, nested("[", "]")))])
        .refused(1, "not a scene");

    let level = |level: u8| format!("a{}: &a{} [{}]\n", level + 1, level + 1, format!("*a{level}, ").repeat(9));
    let swelling = "a0: &a0 [x, x]\n".to_owned() + &String::from_iter((0..30).map(level));
    let extra =
        format!(r#"{{"images": [{{"id": 1, "extra": {}}}], "annotations": [], "categories": []}}"#, nested("[", "]"));
    scratch.write("voc/a.xml", format!("<annotation><object>{}</object></annotation>", nested("<part>", "</part>")));
    for (labels, cause) in [
        (scratch.write("swelling.yaml", swelling), "more than 1000000 values"),
        (scratch.write("deep.yaml", "- ".repeat(200_000)), "nested more than 128 deep"),
        (scratch.write("labels.json", extra), "no rows"),
        (scratch.path("voc"), "no <bndbox>"),
    ] {
        leeway(&["calibrate", "--labels", &labels, "--detections", &results, "--out", &scratch.path("p.json")])
            .refused(1, cause);
    }
}

#[test]
fn the_smallest_thinnest_and_a_100_megapixel_picture_get_an_answer_by_command_and_route() {
    let scratch = Scratch::new();
    let model = labelled_set(&scratch, "own.onnx", "", 1, &[NAMES]);
    let server = Server::with(&["--model", "detr", "--model", "parts", "--model", &model]);
    for ([width, height], model) in
        [([1, 1], "detr"), ([4000, 10], "detr"), ([10, 4000], "parts"), ([12_000, 8400], &model)]
    {
        let path = scratch.path("picture.png");
        RgbImage::new(width, height).save_with_format(&path, ImageFormat::Png).unwrap();
        let printed = leeway(&["detect", &path, "--model", model, "--format", "json"]).json();
        let route = format!("/v1/detect?model={}", model.rsplit('/').next().unwrap());
        let (status, served) = server.post(&route, &std::fs::read(&path).unwrap());
        assert!(status == 200 && served["width"] == width && served["height"] == height, "{served}");
        assert_eq!(items(&served["detections"]), items(&printed["detections"]));
    }
}
