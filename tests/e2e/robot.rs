//! `leeway plan`.

use crate::support::{INTRINSICS, Scratch, items, leeway, number, own};

#[test]
fn a_plan_repeats_and_decodes_again_from_its_base_and_seed() {
    let (scratch, scene) = (Scratch::new(), own("tests/fixtures/scene.json"));
    let first = leeway(&["plan", &scene, "--strategies"]);
    let (answer, best) = (first.json(), &first.json()["plans"][0]);
    assert!(
        answer["verdict"] == "go"
            && answer["method"] == "robust"
            && items(&answer["strategies"]).len() >= 96
            && items(&best["joints"]).len() == 10,
        "{}",
        answer["reason"]
    );
    assert!(number(&best["success"]["low"]) >= 0.9 && number(&answer["timing"]["rank_ms"]) > 0.0);
    let saved_on_windows = format!("\u{feff}{}", std::fs::read_to_string(&scene).unwrap().replace('\n', "\r\n"));
    assert_eq!(
        leeway(&["plan", &scratch.write("scene.json", saved_on_windows), "--threads", "1"]).json()["plans"],
        answer["plans"]
    );
    let mut again = leeway(&["plan", &scene, "--from", &scratch.write("plan.json", &first.out)]).json()["plans"].take();
    // The first plan counted on a nearer look, and this one is no nearer.
    assert!(number(&again[0]["opens"]["estimate"]) < number(&best["opens"]["estimate"]));
    again[0]["opens"] = best["opens"].clone();
    assert_eq!(again, serde_json::json!([best]));
    let other_hand = leeway(&["plan", &scene, "--from", &scratch.path("plan.json"), "--kind", "left_hinged"]).json();
    assert!(other_hand["verdict"] == "infeasible" && items(&other_hand["plans"]).is_empty(), "{other_hand}");
}

#[test]
fn a_wrong_scene_or_flag_is_named() {
    let (scratch, scene) = (Scratch::new(), own("tests/fixtures/scene.json"));
    let changed = |old: &str, new: &str| {
        leeway(&["plan", &scratch.write("scene.json", std::fs::read_to_string(&scene).unwrap().replace(old, new))])
    };
    changed("\"sigma\"", "\"sigmas\"").refused(1, "unknown field `sigmas`");
    changed("1.5708", "90").refused(1, "parts[0].yaw is 90");
    changed("0.37", "370").refused(1, "parts[0].panel.right is 370");
    changed("\"parts\"", "\"version\": 9, \"parts\"").refused(1, "version 9");
    leeway(&["plan", &scene, "--part", "1"]).refused(2, "0 to 0");
    leeway(&["plan", &scene, "--method", "best"]).refused(2, "`robust`, `uap`, `mpao`");
    for flag in ["--parking-sigma", "--parking-yaw-sigma", "--opening"] {
        leeway(&["plan", &scene, flag, "20"]).refused(2, flag);
    }
    assert_eq!(leeway(&["plan", &scene, "--lambda", "1"]).json()["method"], "uap");
    let picture = own("static/samples/kitchen-1.jpg");
    leeway(&["scene", &picture, "--depth", &picture, "--intrinsics", INTRINSICS]).refused(1, "holds no distances");
    leeway(&["scene", &picture, "--depth", &picture]).refused(2, "--intrinsics");
}
