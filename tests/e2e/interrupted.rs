//! A write that can't finish leaves the old files whole, and the next run goes on.

use std::process::Command;

use leeway_engine::files::write_together;
use leeway_engine::model::weights::{DETR, DINOV2};

use crate::hub::{Answer, MockHub};
use crate::simulated::Simulated;
use crate::support::{Ran, Scratch, command, leeway, own, source};

/// Runs Leeway where no file may pass this many blocks. Writing past them fails as on a full disk if `survives`, and
/// otherwise kills it in the middle of that write. Gives its standard error.
fn cut_short(blocks: u32, survives: bool, arguments: &[&str]) -> String {
    let script =
        format!("ulimit -c 0; ulimit -f {blocks}; {} exec \"$@\"", if survives { "trap '' XFSZ;" } else { "" });
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_leeway")]).args(arguments).env("HF_HOME", own("none"));
    let ended = shell.output().unwrap();
    assert_eq!(ended.status.code(), survives.then_some(1));
    String::from_utf8(ended.stderr).unwrap()
}

#[test]
fn a_profile_outlives_a_kill_and_a_full_disk() {
    let scratch = Scratch::new();
    Simulated::new(60, 1).calibrate(&scratch, &[]).json();
    let [labels, results, profile] = ["labels", "results", "profile"].map(|name| scratch.path(&format!("{name}.json")));
    let (old, again) = (
        std::fs::read(&profile).unwrap(),
        ["calibrate", "--labels", &labels, "--detections", &results, "--out", &profile, "--seed", "7"],
    );
    cut_short(4, false, &again);
    let message = cut_short(4, true, &again);
    assert!(
        message.contains(&format!("can't write {profile}")) && std::fs::read(&profile).unwrap() == old,
        "{message}"
    );
    leeway(&again).json();
    assert!(std::fs::read(&profile).unwrap() != old);
}

#[test]
fn a_download_that_was_killed_or_filled_the_disk_goes_on_from_there() {
    let (scratch, photo, weights) =
        (Scratch::new(), own("static/samples/cat.jpg"), source().read(&DINOV2).unwrap().leak());
    let hub = MockHub::start(weights, &[Answer::File; 3]);
    let detect = ["detect", &photo, "--model", "parts", "--hub", &hub.url, "--cache", &scratch.path("")];
    cut_short(2000, false, &detect);
    assert!(cut_short(4000, true, &detect).contains("--cache DIR names another folder"));
    assert!(!std::fs::exists(scratch.path("weights/facebook/dinov2-small/model.safetensors")).unwrap());
    assert_eq!(Ran::of(command().args(detect).env("HF_HOME", own("none"))).code, 0);
    let [first, second, third] = hub.starts()[..] else { panic!("{:?}", hub.starts()) };
    assert!(first == 0 && second > 0 && third == 2 * second, "{:?}", hub.starts());
}

#[test]
fn a_trained_model_is_not_replaced_unless_its_profile_can_be_written() {
    let scratch = Scratch::new();
    let (model, profile) = (scratch.write("model", "old"), scratch.write("file", "") + "/profile.json");
    assert!(write_together(&[(model.as_ref(), b"new"), (profile.as_ref(), b"new")]).is_err());
    assert_eq!(std::fs::read(&model).unwrap(), b"old");
}

#[test]
fn an_export_that_was_killed_can_be_run_again() {
    let (scratch, scene, cat) = (Scratch::new(), own("tests/fixtures/scene.json"), own("static/samples/cat.jpg"));
    let export = ["export", &scratch.path("site"), "--scenes", &scene, "--images", &cat];
    // On a first run, the kill would come while the weights are written.
    assert!([DETR, DINOV2].iter().all(|weights| source().read(weights).is_ok()));
    cut_short(200, false, &export);
    assert!(
        !std::fs::exists(scratch.path("site/index.html")).unwrap()
            && !std::fs::exists(scratch.path("site/site.json")).unwrap()
    );
    assert!(leeway(&export).code == 0 && std::fs::exists(scratch.path("site/site.json")).unwrap());
}
