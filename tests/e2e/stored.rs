//! Files in the formats that releases stored, with what release 0.1.0 answered for them.

use serde_json::{Value, json};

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

fn fixture(path: &str) -> String {
    own(&format!("tests/fixtures/{path}"))
}

fn detect(sample: &str, flags: &[&str]) -> Value {
    leeway(&[&["detect", &own(&format!("static/samples/{sample}")), "--format", "json"], flags].concat()).json()
}

#[test]
fn a_version_2_profile_of_detr_answers_as_it_did() {
    let found = detect("coffee.jpg", &["--profile", &fixture("v2/detr.profile.json"), "--miss-cost", "2"]);
    assert_same(&found, &json_file(&fixture("v2/detr.answer.json")));
}

#[test]
fn a_version_1_parts_model_answers_with_its_version_2_profile_as_it_did() {
    let model = fixture("v1/parts.safetensors");
    let profile = fixture("v2/parts.profile.json");
    let found = detect("kitchen-1.jpg", &["--model", &model, "--profile", &profile, "--miss-cost", "2", "--per-class"]);
    assert_same(&found, &json_file(&fixture("v1/parts.answer.json")));
}

#[test]
fn a_version_2_parts_model_answers_as_it_did() {
    let found = detect("kitchen-1.jpg", &["--model", &fixture("v2/parts.safetensors")]);
    assert_same(&items(&found["detections"])[..10].into(), &json_file(&fixture("v2/parts.answer.json")));
}

#[test]
fn version_2_profiles_of_results_answer_as_they_did() {
    let rows = fixture("v2/results.json");
    let added = ["risk", "keep", "sigma", "interval"];
    assert!(items(&json_file(&rows)).iter().all(|row| added.iter().all(|key| row.get(key).is_none())));
    for name in ["results", "optimised"] {
        let found =
            leeway(&["filter", "--detections", &rows, "--profile", &fixture(&format!("v2/{name}.profile.json"))]);
        assert_same(&found.json(), &json_file(&fixture(&format!("v2/{name}.answer.json"))));
    }
}

#[test]
fn version_1_plans_are_solved_for_their_scenes_as_they_were() {
    let scratch = Scratch::new();
    for files in [["scene", "plan", "plan.answer"], ["photo.scene", "photo.plan", "photo.answer"]] {
        let [scene, plan, answer] = files.map(|name| fixture(&format!("v1/{name}.json")));
        // A stored plan holds much of the answer, which must also come out without it.
        let mut unsolved = json_file(&plan);
        for plan in unsolved["plans"].as_array_mut().unwrap() {
            *plan = json!({"base": plan["base"], "seed": plan["seed"]});
        }
        let mut expected = json_file(&answer);
        // The bar that this factor must pass is now on `opens`.
        if let Some(limit) = expected.get_mut("limit").and_then(Value::as_object_mut) {
            limit.remove("sigma_factor");
        }
        for plan in [plan, scratch.write("unsolved.json", unsolved.to_string())] {
            assert_same(&leeway(&["plan", &scene, "--from", &plan]).json(), &expected);
        }
    }
}

#[test]
fn a_version_1_profile_is_refused_by_its_version() {
    let scratch = Scratch::new();
    let profile = scratch.write("profile.json", r#"{"leeway_profile": 1}"#);
    leeway(&["filter", "--detections", &fixture("v2/results.json"), "--profile", &profile])
        .refused(1, "version 1 profile");
}

#[test]
fn a_newer_scene_plan_or_profile_is_refused_by_its_version_whatever_else_it_holds() {
    let scratch = Scratch::new();
    let scene = fixture("v1/scene.json");
    let newer = scratch.write("newer.json", r#"{"version": 9, "leeway_profile": 9, "plans": {}, "new": 1}"#);
    leeway(&["plan", &newer]).refused(1, "version 9 scene");
    leeway(&["plan", &scene, "--from", &newer]).refused(1, "version 9 plan");
    leeway(&["filter", "--detections", &scene, "--profile", &newer]).refused(1, "version 9 profile");
}
