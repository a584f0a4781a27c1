//! Users' ONNX detectors, as small networks that find one red patch, and `triage` with one.

use serde_json::{Value, json};

use crate::support::{Ran, Scratch, items, json_file, leeway, number, numbers};
use crate::toy::{CELLS, NAMES, Output, PATCH, labelled_set, network, picture, yolov8};

pub fn detect(scratch: &Scratch, model: &[u8]) -> Ran {
    leeway(&[
        "detect",
        &picture(scratch, "a.png", 204, 0),
        "--model",
        &scratch.write("own.onnx", model),
        "--format",
        "json",
    ])
}

#[track_caller]
pub fn finds_the_patch(ran: &Ran, label: &str) {
    let found = ran.json()["detections"].take();
    assert!(items(&found).len() == 1 && found[0]["label"] == label && found[0]["risk"].is_null(), "{found}");
    assert!((number(&found[0]["score"]) - 0.8).abs() < 0.01, "{found}");
    assert!(
        numbers(&found[0]["box"]).iter().zip(PATCH).all(|(found, edge)| (found - f64::from(edge)).abs() < 0.01),
        "{found}"
    );
}

#[test]
fn each_layout_is_recognised_and_its_boxes_come_back_to_the_picture() {
    let scratch = Scratch::new();
    let yolox =
        Output("output", [CELLS, 7], vec![(69, vec![0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0])], Some((69, 4, 1.0 / 255.0)));
    finds_the_patch(&detect(&scratch, &network([2, 10, 24], vec![yolox], &[])), "1");
    let centred = [0, 38, 24];
    let yolov5 =
        Output("output0", [3 * CELLS, 7], vec![(9, vec![24.0, 32.0, 16.0, 16.0, 1.0, 0.0, 0.0])], Some((9, 6, 1.0)));
    let end_to_end = Output("output0", [300, 6], vec![(0, vec![16.0, 24.0, 32.0, 40.0, 0.0, 1.0])], Some((0, 4, 1.0)));
    let padded = Output(
        "output0",
        [2, 6],
        vec![(0, vec![16.0, 24.0, 32.0, 40.0, 0.0, 1.0]), (1, vec![0.0, 0.0, 0.0, 0.0, 0.0, -1.0])],
        Some((0, 4, 1.0)),
    );
    let corners = Output(
        "output0",
        [CELLS, 6],
        (0..CELLS).map(|row| (row, vec![16.0, 24.0, 32.0, 40.0, 0.0, 0.0])).collect(),
        Some((5, 5, 1.0)),
    );
    for output in [yolov5, yolov8(), end_to_end, padded, corners.transposed()] {
        finds_the_patch(&detect(&scratch, &network(centred, vec![output], &[NAMES])), "cat's <toy>");
    }
    let (stretched, shares) = ([0, 45, 24], vec![0.375, 0.5, 0.25, 0.5]);
    let rt_detr = Output("output0", [300, 6], vec![(0, [shares.clone(), vec![0.0, 0.0]].concat())], Some((0, 4, 1.0)));
    finds_the_patch(&detect(&scratch, &network(stretched, vec![rt_detr], &[NAMES, ("head", "RTDETRDecoder")])), "dog");

    // 204 is 1.376 by ImageNet's normalisation, and the odds of 0.8 are 4.
    let detr = |logits: Vec<f32>, class: usize| {
        let logits =
            Output("logits", [1, logits.len()], vec![(0, logits)], Some((0, class, (20.0 + 4_f32.ln()) / 1.376)));
        network(stretched, vec![Output("pred_boxes", [1, 4], vec![(0, shares.clone())], None), logits], &[])
    };
    finds_the_patch(&detect(&scratch, &detr([vec![-20.0; 91], vec![0.0]].concat(), 17)), "cat");
    detect(&scratch, &detr(vec![-20.0; 4], 3)).refused(1, "a softmax or a sigmoid?");
    scratch.write("own.leeway.json", r#"{"layout": "detr_sigmoid", "classes": ["a", "b", "c", "d"]}"#);
    finds_the_patch(&detect(&scratch, &detr(vec![-20.0; 4], 3)), "d");
}

#[test]
fn what_is_ambiguous_is_refused_until_it_is_described() {
    let scratch = Scratch::new();
    let rows = (0..CELLS).map(|row| (row, vec![24.0, 16.0, 16.0, 16.0, 0.0, 0.0, 1.0])).collect();
    let decoded = network([2, 10, 24], vec![Output("output", [CELLS, 7], rows, Some((0, 4, 1.0 / 255.0)))], &[]);
    detect(&scratch, &decoded).refused(1, "own.leeway.json");
    let with_row = |row: Vec<f32>| Output("output", [CELLS, row.len()], vec![(0, row)], None);
    for (outputs, cause) in [
        (
            vec![with_row(vec![0.1; 9]), Output("boxes", [CELLS, 4], vec![(0, vec![30.0; 4])], None)],
            "not those of a detector",
        ),
        (vec![with_row(vec![24.0, 32.0, 9.0, 9.0, 0.5, 20.0, 30.0, 0.9]).transposed()], "scores above 1"),
        (vec![with_row(vec![0.4, 0.5, 0.2, 0.2, 0.9]).transposed()], "shares of the input"),
    ] {
        detect(&scratch, &network([0; 3], outputs, &[])).refused(1, cause);
    }
    scratch.write(
        "own.leeway.json",
        r#"{"layout": "yolov5", "pixels": "bgr255", "resize": "pad_corner", "classes": ["a", "b"]}"#,
    );
    finds_the_patch(&detect(&scratch, &decoded), "b");
    for (description, cause) in [
        (r#"{"layuot": "yolov5"}"#, "unknown field `layuot`"),
        (r#"{"layout": "yolov5", "classes": ["a"]}"#, "2 classes, but has 1 names"),
    ] {
        scratch.write("own.leeway.json", description);
        detect(&scratch, &decoded).refused(1, cause);
    }
    detect(&scratch, &decoded[..decoded.len() / 2]).refused(1, "not a whole model");
    detect(&scratch, b"PK\x03\x04").refused(1, "PyTorch checkpoint");
}

#[test]
fn a_model_with_its_own_deviations_is_calibrated_and_triages_images() {
    let scratch = Scratch::new();
    let model = labelled_set(&scratch, "own.onnx", "set/", 1, &[NAMES]);
    let (profile, cache) = (scratch.path("profile.json"), scratch.path("cache"));
    let run = |arguments: &[&str]| leeway(&[arguments, &["--model", &model, "--cache", &cache]].concat());
    let fit = || run(&["calibrate", "--labels", &scratch.path("set/data.yaml"), "--out", &profile, "--gate", "score"]);
    let fitted = fit();
    assert!(
        fitted.err.contains("with its own deviations")
            && number(&fitted.json()["signals"]["aleatoric"]["auroc"]) > 0.99,
        "{}",
        fitted.err
    );
    let cached: Vec<_> =
        std::fs::read_dir(scratch.path("cache/outputs")).unwrap().map(|entry| entry.unwrap().path()).collect();
    let stamps = || cached[1..].iter().map(|path| path.metadata().unwrap().modified().unwrap()).collect::<Vec<_>>();
    let before = stamps();
    std::fs::write(&cached[0], "damaged").unwrap();
    assert!(
        cached.len() == 90 && fit().out == fitted.out && stamps() == before,
        "a second run redoes only what the cache lacks"
    );

    for (name, red) in [("sure & bright.png", 240), ("in/dim one.png", 110), ("dimmer.png", 80)] {
        picture(&scratch, &format!("new/{name}"), red, 0);
    }
    let triage = |flags: &[&str]| {
        run(&[&["triage", &scratch.path("new"), "--out", &scratch.path("out"), "--profile", &profile], flags].concat())
    };
    let text = |name: &str| std::fs::read_to_string(scratch.path(&format!("out/{name}"))).unwrap();
    let summary = triage(&[]).json();
    assert_eq!(text("review/queue.txt"), "in/dim one.png\ndimmer.png\n");
    assert!(
        (number(&summary["measured"]["error_rate"]) - 5.0 / 59.0).abs() < 1e-9
            && summary["measured"]["with_false_box"] == 0.0,
        "{summary}"
    );
    let accepted = json_file(&scratch.path("out/accepted.json"));
    assert!(
        accepted["images"][0]["file_name"] == "sure & bright.png"
            && accepted["annotations"][0]["bbox"] == json!([50.0, 25.0, 50.0, 50.0])
    );
    let task: Value = json_file(&scratch.path("out/review/label-studio.json"))[0].take();
    assert!(
        task["data"]["image"] == "/data/local-files/?d=new/in/dim%20one.png"
            && task["predictions"][0]["result"][0]["value"]["x"] == 25.0,
        "{task}"
    );
    assert!(
        text("review/cvat.xml").contains(r#"label="cat&#x27;s &lt;toy&gt;" source="auto" occluded="0" xtl="50.00""#)
    );

    triage(&["--format", "yolo"]).refused(1, "add --overwrite");
    let own_labels = scratch.write("out/labels/dimmer.txt", "the user's");
    triage(&["--format", "yolo", "--overwrite"]).refused(1, "dimmer.txt exists, and is not as Leeway wrote it");
    std::fs::remove_file(own_labels).unwrap();
    triage(&["--format", "yolo", "--overwrite"]).json();
    assert!(!std::fs::exists(scratch.path("out/accepted.json")).unwrap());
    assert_eq!(text("labels/sure & bright.txt"), "1 0.375000 0.500000 0.250000 0.500000\n");
    let rows = run(&["detect", &scratch.path("new/sure & bright.png"), "--profile", &profile, "--format", "yolo"]).out;
    assert_eq!(rows, text("labels/sure & bright.txt"));
    (0..12).for_each(|image| drop(picture(&scratch, &format!("dim/{image}.png"), 72, image)));
    assert!(run(&["detect", &scratch.path("dim"), "--profile", &profile]).err.contains("guarantee has lapsed"));
    scratch.write("own.leeway.json", r#"{"nms_iou": 0.5}"#);
    triage(&["--overwrite"]).refused(1, "other preprocessing");
}
