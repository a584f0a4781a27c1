//! A write that can't finish leaves the old files whole, and the next run goes on.

use std::process::Command;

use crate::simulated::Simulated;
use crate::support::{Scratch, leeway, own};

/// Runs Leeway where no file may pass this many blocks. Writing past them fails as on a full disk if `survives`, and
/// otherwise kills it in the middle of that write. Gives its standard error.
fn cut_short(blocks: u32, survives: bool, arguments: &[&str]) -> String {
    let script =
        format!("ulimit -c 0; ulimit -f {blocks}; {} exec \"$@\"", if survives { "trap '' XFSZ;" } else { "" });
    let ended =
        Command::new("sh").args(["-c", &script, "sh", env!("CARGO_BIN_EXE_leeway")]).args(arguments).output().unwrap();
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
fn an_export_that_was_killed_can_be_run_again() {
    let (scratch, scene, cat) = (Scratch::new(), own("tests/fixtures/scene.json"), own("static/samples/cat.jpg"));
    let export = ["export", &scratch.path("site"), "--scenes", &scene, "--images", &cat];
    cut_short(200, false, &export);
    assert!(
        std::fs::exists(scratch.path("site/index.html")).unwrap()
            && !std::fs::exists(scratch.path("site/site.json")).unwrap()
    );
    assert!(leeway(&export).code == 0 && std::fs::exists(scratch.path("site/site.json")).unwrap());
}
