//! Trajectories run on a torque-controlled Panda in MuJoCo, by `tools/physics`.

use serde_json::{Value, json};

use crate::support::{Ran, Scratch, leeway, own, python};

const READY: &str = "--start=0,-0.785,0,-2.356,0,1.571,0.785";

fn physics(arguments: &[&str]) -> Option<Ran> {
    Some(Ran::of(python()?.current_dir(own("")).args(["-B", "-m", "tools.physics"]).args(arguments)))
}

/// A front in a tall unit, with its face in x = 0.
fn scene(kind: &str) -> Value {
    let (height, [left, right, below, above], axis) = match kind {
        "drawer" => (0.7, [0.25, 0.25, 0.08, 0.08], "horizontal"),
        "left_hinged" => (0.7, [0.4, 0.05, 0.5, 0.1], "vertical"),
        "bottom_hinged" => (0.95, [0.3, 0.3, 0.38, 0.06], "horizontal"),
        _ => (1.2, [0.3, 0.3, 0.05, 0.3], "horizontal"),
    };
    json!({
        "parts": [{"kind": kind, "handle": [0.04, 0.0, height], "yaw": 0.0, "handle_axis": axis,
                   "panel": {"left": left, "right": right, "below": below, "above": above}}],
        "boxes": [{"center": [-0.321, 0.0, 1.0], "size": [0.6, 2.0, 2.0]}],
    })
}

/// Plans for `seen`, and runs that on `truth`.
fn replay(seen: &Value, truth: &Value, flags: &[&str]) -> Option<Ran> {
    let scratch = Scratch::new();
    let answer = leeway(&["plan", &scratch.write("seen.json", seen.to_string()), "--trajectory", READY]);
    let files = [scratch.write("truth.json", truth.to_string()), scratch.write("answer.json", answer.out)];
    physics(&[&["replay", &files[0], &files[1]], flags].concat())
}

#[test]
fn a_drawer_a_door_an_oven_and_a_flap_open() {
    for kind in ["drawer", "left_hinged", "bottom_hinged", "top_hinged"] {
        let Some(ran) = replay(&scene(kind), &scene(kind), &[]) else { return };
        assert!(ran.code == 0 && ran.out.starts_with("opened"), "{kind}: {ran:?}");
    }
}

#[test]
fn a_plan_for_a_wrong_scene_fails_and_the_cause_is_named() {
    let seen = scene("drawer");
    let moved = |handle: [f64; 3]| {
        let mut truth = seen.clone();
        truth["parts"][0]["handle"] = json!(handle);
        truth
    };
    let mut cluttered = seen.clone();
    cluttered["boxes"] = json!([seen["boxes"][0], {"center": [0.12, 0.0, 0.7], "size": [0.02, 0.3, 0.3]}]);
    for (truth, flags, cause) in [
        (moved([0.04, 0.0, 0.62]), &[][..], "the grasp misses"),
        (moved([0.08, 0.0, 0.7]), &[], "the force stops the robot, reaching"),
        (cluttered, &[], "hits an obstacle"),
        (seen.clone(), &["--friction", "0.01"], "the grasp misses"),
    ] {
        let Some(ran) = replay(&seen, &truth, flags) else { return };
        assert!(ran.code == 1 && ran.out.contains(cause), "{cause}: {ran:?}");
    }
}

#[test]
fn most_generated_kitchens_open_after_two_noisy_looks() {
    let Some(ran) = physics(&["kitchens", env!("CARGO_BIN_EXE_leeway"), "--count", "10", "--seed", "1"]) else {
        return;
    };
    let all = ran.out.lines().find_map(|line| line.strip_prefix("| all | 10 | ")).unwrap_or_else(|| panic!("{ran:?}"));
    assert!(all[..5].parse::<f64>().unwrap() >= 0.7, "{}", ran.out);
}
