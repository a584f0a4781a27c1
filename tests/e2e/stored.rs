//! Files that released versions wrote, with what those versions answered for them.

use serde_json::Value;

use crate::support::{Scratch, items, json_file, leeway, number, own};

/// Equal but for rounding, in every field that `expected` has.
#[track_caller]
fn assert_same(found: &Value, expected: &Value) {
    match expected {
        Value::Number(_) => assert!(
            (number(found) - number(expected)).abs() < 2e-3 * number(expected).abs().max(1.0),
            "{found} for {expected}"
        ),
        Value::Array(all) => {
            assert_eq!(items(found).len(), all.len());
            items(found).iter().zip(all).for_each(|(found, expected)| assert_same(found, expected));
        }
        Value::Object(fields) => fields.iter().for_each(|(name, expected)| assert_same(&found[name], expected)),
        _ => assert_eq!(found, expected),
    }
}

#[test]
fn version_1_profiles_and_models_answer_as_they_did() {
    let stored = |name: &str| own(&format!("tests/fixtures/v1/{name}"));
    for (name, model, photo) in
        [("detr", "detr".into(), "coffee.jpg"), ("parts", stored("parts.safetensors"), "kitchen-1.jpg")]
    {
        let (photo, profile) = (own(&format!("static/samples/{photo}")), stored(&format!("{name}.profile.json")));
        let found = leeway(&[
            "detect",
            &photo,
            "--model",
            &model,
            "--profile",
            &profile,
            "--format",
            "json",
            "--keep",
            "0.9",
            "--per-class",
        ])
        .json();
        assert_same(&found, &json_file(&stored(&format!("{name}.answer.json"))));
    }
    let scratch = Scratch::new();
    scratch.write("in/cat.jpg", std::fs::read(own("static/samples/cat.jpg")).unwrap());
    let triaged = leeway(&[
        "triage",
        &scratch.path("in"),
        "--out",
        &scratch.path("out"),
        "--profile",
        &stored("detr.profile.json"),
        "--no-output-cache",
    ]);
    assert!(triaged.json()["measured"].is_null() && triaged.err.contains("calibrate again"), "{triaged:?}");
}

#[test]
fn a_version_2_profile_of_results_answers_as_it_did() {
    let [profile, answer] = ["profile", "answer"].map(|name| own(&format!("tests/fixtures/v2/results.{name}.json")));
    assert_same(&leeway(&["filter", "--detections", &answer, "--profile", &profile]).json(), &json_file(&answer));
}

#[test]
fn a_version_2_model_answers_as_it_did() {
    let [model, answer] = ["safetensors", "answer.json"].map(|name| own(&format!("tests/fixtures/v2/parts.{name}")));
    let found = leeway(&["detect", &own("static/samples/kitchen-1.jpg"), "--model", &model, "--format", "json"]).json();
    assert_same(&items(&found["detections"])[..10].into(), &json_file(&answer));
}

#[test]
fn a_version_1_plan_decodes_for_its_scene_as_it_did() {
    let [scene, plan, answer] =
        ["scene", "plan", "plan.answer"].map(|name| own(&format!("tests/fixtures/v1/{name}.json")));
    assert_same(&leeway(&["plan", &scene, "--from", &plan]).json(), &json_file(&answer));
}

#[test]
fn a_newer_scene_plan_or_profile_is_refused_by_its_version_whatever_else_it_holds() {
    let (scratch, scene) = (Scratch::new(), own("tests/fixtures/v1/scene.json"));
    let newer = scratch.write("newer.json", r#"{"version": 9, "leeway_profile": 9, "plans": {}, "new": 1}"#);
    leeway(&["plan", &newer]).refused(1, "version 9 scene");
    leeway(&["plan", &scene, "--from", &newer]).refused(1, "version 9 plan");
    leeway(&["filter", "--detections", &scene, "--profile", &newer]).refused(1, "version 9 profile");
}
