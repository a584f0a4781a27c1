//! ONNX Runtime as a back end, and `leeway bench`.

use crate::support::{items, leeway, number, numbers, onnxruntime, own, reference};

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
