//! What `triage` and the other outputs of kept boxes hold, and what a run that fails leaves.

use std::fs;

use serde_json::json;

use crate::support::{Ran, Scratch, Server, items, json_file, leeway, response};
use crate::toy::{CELLS, Output, labelled_set, network, picture};

/// A network that finds a patch, and in every picture a sure kite, with a profile whose labels have only the patch.
struct Fitted {
    scratch: Scratch,
    model: String,
}

impl Fitted {
    fn new(patch: &str) -> Self {
        let scratch = Scratch::new();
        labelled_set(&scratch, "unused.onnx", "set/", 1, &[]);
        let rows = vec![(5, vec![24.0, 32.0, 16.0, 16.0, 0.0, 0.0]), (9, vec![50.0, 24.0, 8.0, 8.0, 0.95, 0.0])];
        let output = Output("output0", [CELLS, 6], rows, Some((5, 5, 1.0))).transposed();
        let model = scratch.write("own.onnx", network([0, 38, 24], vec![output], &[]));
        scratch.write("own.leeway.json", json!({"classes": ["kite", patch]}).to_string());
        let labels = scratch.write("set/data.yaml", "val: images\nnames: [dog, patch]");
        let map = scratch.write("map.json", json!({"patch": patch}).to_string());
        let fit = ["calibrate", "--labels", &labels, "--class-map", &map, "--model", &model, "--gate", "score"];
        leeway(
            &[&fit[..], &["--group-by", "none", "--no-output-cache", "--out", &scratch.path("profile.json")]].concat(),
        )
        .json();
        picture(&scratch, "new photos/bright.png", 240, 0);
        picture(&scratch, "new photos/dim.png", 80, 0);
        Self { scratch, model }
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        let (profile, cache) = (self.scratch.path("profile.json"), self.scratch.path("cache"));
        leeway(&[arguments, &["--model", &self.model, "--profile", &profile, "--cache", &cache]].concat())
    }

    fn triage(&self, flags: &[&str]) -> Ran {
        let [images, out] = ["new photos", "out"].map(|name| self.scratch.path(name));
        self.run(&[&["triage", &images, "--out", &out, "--overwrite"], flags].concat())
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.scratch.path(&format!("out/{name}"))).unwrap()
    }
}

#[test]
fn a_box_that_is_not_judged_is_no_label_unless_it_is_asked_for() {
    let fitted = Fitted::new("patch");
    let (bright, accepted) = (fitted.scratch.path("new photos/bright.png"), fitted.scratch.path("out/accepted.json"));
    let found = fitted.run(&["detect", &bright, "--format", "json"]);
    for detection in items(&found.json()["detections"]) {
        let is_kite = detection["label"] == "kite";
        assert!(["risk", "keep", "sigma", "interval"].iter().all(|name| detection[name].is_null() == is_kite));
    }
    assert!(found.err.contains("1 box is not judged"), "{}", found.err);

    let server = Server::with(&["--model", &fitted.model, "--profile", &fitted.scratch.path("profile.json")]);
    for (flags, query, boxes) in [(&[][..], "", 1), (&["--keep-unjudged"], "?keep-unjudged", 2)] {
        let summary = fitted.triage(flags).json();
        assert!(summary["accepted"] == 1 && summary["unjudged"] == 2, "{summary}");
        assert_eq!(summary["measured"]["with_false_box"], 0.0);
        let labels = json_file(&accepted);
        assert_eq!(["annotations", "categories"].map(|list| items(&labels[list]).len()), [boxes; 2]);
        assert_eq!(fitted.text("review/cvat.xml").matches("name=\"risk\"").count(), 1);
        let rows = fitted.run(&[&["detect", &bright, "--format", "yolo"], flags].concat());
        assert_eq!(rows.out.lines().count(), boxes, "{rows:?}");
        let answer =
            response("POST", &format!("{}/models/own.onnx{query}", server.url), &[], &fs::read(&bright).unwrap());
        assert!(answer.headers()["leeway-warning"].to_str().unwrap().contains("not judged"));
        assert_eq!(items(&serde_json::from_reader(answer.into_body().into_reader()).unwrap()).len(), boxes);
    }
}

#[test]
fn a_run_that_fails_loses_no_earlier_answer() {
    let fitted = Fitted::new("patch");
    let scratch = &fitted.scratch;
    scratch.write("cache", "a file, where the cache's folder should be");
    for (format, labels) in [("coco", "accepted.json"), ("yolo", "labels/bright.txt")] {
        let triage = || fitted.triage(&["--format", format]);
        let first = triage();
        assert!(first.json()["accepted"] == 1 && first.err.matches("without the cache").count() == 1, "{first:?}");
        let outputs = || [labels, "review/queue.txt"].map(|name| fitted.text(name));
        let before = outputs();
        scratch.write("new photos/bright.png", "damaged");
        triage().refused(1, "bright.png failed");
        scratch.write("new photos/dim.png", "damaged");
        triage().refused(1, "all 2 images failed");
        picture(scratch, "new photos/bright.png", 240, 0);
        triage().refused(1, "dim.png failed");
        assert_eq!(outputs(), before);
        picture(scratch, "new photos/dim.png", 80, 0);
    }
    scratch.write("new photos/never read.png", "damaged");
    picture(scratch, "new photos/dimmer.png", 70, 0);
    assert_eq!(fitted.triage(&[]).code, 1);
    assert_eq!(fitted.text("review/queue.txt"), "dim.png\ndimmer.png\n");
}

#[test]
#[cfg(unix)]
fn odd_names_leave_every_file_well_formed() {
    let fitted = Fitted::new("$5 \u{1b}[31m\nnote<\u{ffff}");
    picture(&fitted.scratch, "new photos/new\nline #1\u{7}.png", 70, 0);
    fitted.triage(&["--format", "yolo"]).json();
    let class = r"$5 \u{1b}[31m\nnote<\u{ffff}";
    assert_eq!(fitted.text("classes.txt"), format!("kite\n{class}\n"));
    assert_eq!(fitted.text("review/queue.txt"), "dim.png\nnew\\nline #1\\u{7}.png\n");
    for (file, attribute) in [("cvat", "label"), ("label-studio", "alias")] {
        let text = fitted.text(&format!("review/{file}.xml"));
        assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n' || letter == '\u{ffff}'), "{text}");
        assert!(text.contains(&format!("{attribute}=\"{}\"", class.replace('<', "&lt;"))), "{text}");
    }
    let task = json_file(&fitted.scratch.path("out/review/label-studio.json"))[1].take();
    assert_eq!(task["data"]["image"], "/data/local-files/?d=new%20photos/new%0Aline%20%231%07.png");
    assert_eq!(task["predictions"][0]["result"][0]["value"]["rectanglelabels"], json!([class]));
    assert_eq!(json_file(&fitted.scratch.path("out/review/cvat-labels.json"))[0]["name"], class);
}
