//! ONNX Runtime as a back end, float16, and `leeway bench`.

use std::path::PathBuf;

use crate::support::{Ran, Scratch, command, items, leeway, number, numbers, onnxruntime, own, reference};
use crate::toy::{NAMES, labelled_set, picture};

#[test]
fn bench_needs_no_weights_and_never_passes_the_cpu_off_as_cuda() {
    let bench = |device: &str| leeway(&["bench", "--seconds", "0", "--weights", "nowhere", "--device", device]);
    let auto = bench("auto");
    assert!(auto.code == 0 && auto.out.contains("latency: ") && auto.out.contains(" images a second"), "{auto:?}");
    if auto.out.contains("device: cuda") {
        assert!(auto.out.contains("fell back to the CPU: 0") && auto.out.contains("difference from"), "{auto:?}");
    } else {
        bench("cuda").refused(1, "--device cuda can't be used");
    }
}

#[test]
fn a_file_that_is_not_onnx_runtime_is_refused() {
    for library in [own("Cargo.toml"), own("nothing.so")] {
        leeway(&["detect", &own("static/samples/cat.jpg"), "--device", "cpu", "--onnxruntime", &library])
            .refused(1, "--onnxruntime takes ONNX Runtime's shared library");
    }
}

#[test]
fn auto_finds_onnx_runtime_among_pythons_packages() {
    let Some(library) = onnxruntime() else { return };
    let scratch = Scratch::new();
    let model = labelled_set(&scratch, "toy.onnx", "", 0, &[NAMES]);
    // What lies in the current folder is not Python's.
    scratch.write("onnxruntime/capi/libonnxruntime.so.1", "");
    let python = PathBuf::from(std::env::var("LEEWAY_PYTHON").unwrap());
    let mut detect = command();
    detect.args(["detect", &picture(&scratch, "a.png", 204, 0), "--model", &model, "--onnxruntime", "auto"]);
    detect.env("PATH", python.parent().unwrap()).args(["--format", "json"]);
    let ran = Ran::of(detect.current_dir(scratch.path("")));
    assert!(ran.err.contains(&format!("ONNX Runtime is {}", library.display())), "{ran:?}");
    assert_eq!(items(&ran.json()["detections"]).len(), 1);
}

#[test]
fn float16_is_compared_by_boxes_and_risks_and_its_outputs_are_cached_apart() {
    let half = ["--device", "cpu", "--dtype", "float16"];
    let figures = leeway(&[&["bench", "--model", "parts", "--json", "--seconds", "0"], &half[..]].concat()).json();
    let gaps = &figures["agreement"];
    assert!(number(&gaps["boxes"]) >= 5.0 && gaps["unmatched"] == 0, "{gaps}");
    assert!((1e-5..0.05).contains(&number(&gaps["risk"])) && number(&gaps["outputs"]["max"]) > 1e-4, "{gaps}");
    assert_eq!(figures["disagreement"].is_null(), number(&gaps["risk"]) <= 0.01);

    let scratch = Scratch::new();
    let model = labelled_set(&scratch, "toy.onnx", "", 0, &[NAMES]);
    let detect =
        ["detect", &picture(&scratch, "a.png", 204, 0), "--model", &model, "--resume", "--cache", &scratch.path("")];
    for flags in [&half[..], &half[..2], &half[..]] {
        assert_eq!(leeway(&[&detect[..], flags].concat()).code, 0);
    }
    assert_eq!(std::fs::read_dir(scratch.path("outputs")).unwrap().count(), 2);
    leeway(&[&detect[..], &["--device", "cpu", "--dtype", "tf32"]].concat()).refused(1, "--dtype tf32 needs a GPU");
}

#[test]
fn onnx_runtime_finds_what_tract_finds() {
    let Some((library, yolox)) = onnxruntime().zip(reference("data/models/yolox_nano.onnx")) else { return };
    for model in ["detr", "parts", &yolox] {
        let detect =
            ["detect", &own("static/samples/kitchen-1.jpg"), "--device", "cpu", "--format", "json", "--model", model];
        let other = leeway(&[&detect[..], &["--onnxruntime", library.to_str().unwrap()]].concat());
        assert!(other.err.contains("the back end is ONNX Runtime"), "{other:?}");
        let [ours, theirs] = [leeway(&detect).json(), other.json()];
        let [ours, theirs] = [&ours, &theirs].map(|found| items(&found["detections"]));
        assert!(!ours.is_empty() && ours.len() == theirs.len(), "{model}");
        for (ours, theirs) in ours.iter().zip(theirs) {
            let mut edges = numbers(&ours["box"]).into_iter().zip(numbers(&theirs["box"]));
            let near = edges.all(|(a, b)| (a - b).abs() < 0.1)
                && (number(&ours["score"]) - number(&theirs["score"])).abs() < 1e-3;
            assert!(near && ours["label"] == theirs["label"] && ours["keep"] == theirs["keep"], "{ours} {theirs}");
        }
    }
}
