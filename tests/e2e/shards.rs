//! `detect --shard`, and `calibrate` of its outputs.

use std::process::Command;

use crate::support::{Ran, Scratch, leeway, own};
use crate::toy::{NAMES, labelled_set};

#[test]
fn the_jobs_shards_give_the_profile_of_a_whole_run() {
    let scratch = Scratch::new();
    let model = labelled_set(&scratch, "own.onnx", "", 1, &[NAMES]);
    let job = yaml_rust2::YamlLoader::load_from_str(&std::fs::read_to_string(own("deploy/job.yaml")).unwrap()).unwrap();
    let (job, binary) = (&job[0]["spec"], env!("CARGO_BIN_EXE_leeway"));
    let script = job["template"]["spec"]["containers"][0]["args"][0].as_str().unwrap();
    let script = script.replace("leeway detect", &format!("'{binary}' detect --model own.onnx"));
    let shards = (0..job["completions"].as_i64().unwrap()).rev().map(|index| {
        let mut pod = Command::new("sh");
        pod.args(["-ec", &script]).env("JOB_COMPLETION_INDEX", index.to_string()).current_dir(scratch.path(""));
        assert_eq!(Ran::of(&mut pod).code, 0);
        scratch.path(&format!("results/{index}.json"))
    });
    let shards: Vec<String> = shards.chain([scratch.write("nothing.json", "[]")]).collect();
    let whole = scratch
        .write("whole.json", leeway(&["detect", &scratch.path("images"), "--model", &model, "--format", "coco"]).out);
    let calibrate = |results: &[&str]| {
        leeway(
            &[
                &[
                    "calibrate",
                    "--labels",
                    &scratch.path("data.yaml"),
                    "--out",
                    &scratch.path("p.json"),
                    "--detections",
                ],
                results,
            ]
            .concat(),
        )
    };
    let profile = |results: &[&str]| (calibrate(results).json(), std::fs::read(scratch.path("p.json")).unwrap());
    assert!(profile(&shards.iter().map(String::as_str).collect::<Vec<_>>()) == profile(&[&whole]));
    calibrate(&[&shards[0], &shards[1], &shards[0]]).refused(1, "give each shard once");
    let renumbered = ["0.png", "1.png"].map(|file| {
        let rows = serde_json::json!([{"image_id": 0, "category_id": 1, "bbox": [50, 25, 50, 50], "score": 0.9}]);
        scratch.write(
            &format!("{file}.json"),
            serde_json::json!({"images": [{"id": 0, "file_name": file}], "annotations": rows}).to_string(),
        )
    });
    calibrate(&[&renumbered[0], &renumbered[1]]).refused(1, "id 0 is 1.png, and in another shard 0.png");
    leeway(&["detect", &scratch.path("images"), "--shard", "4/4"]).refused(2, "K from 0 to N - 1");
}
