//! The key, the address, the variables, and several models and profiles at once.

use std::process::Stdio;

use serde_json::{Value, json};

use super::{cat, metric};
use crate::support::{Process, Ran, Scratch, Server, command, items, json_file, leeway, own, response};
use crate::toy::{NAMES, labelled_set, picture};

#[test]
fn a_key_guards_the_api_and_what_an_own_profile_says_but_not_the_probes_or_the_page() {
    let mut serve = command();
    serve
        .env("LEEWAY_API_KEY", "open sesame\n")
        .env("LEEWAY_PORT", "0")
        .env("LEEWAY_PROFILE", own("static/models/detr.profile.json"));
    let (_process, url) = Process::start(serve.stderr(Stdio::null()), "Leeway is at ");
    let status = |path: &str, key: &str| {
        response("GET", &format!("{url}{path}"), &[("authorization", key)], b"").status().as_u16()
    };
    for path in ["/v1/info", "/metrics", "/worked/evidence.json", "/worked/model.json"] {
        let keys = ["", "Bearer open", "Bearer open sesame!", "Basic open sesame", "bearer open sesame"];
        assert_eq!(keys.map(|key| status(path, key)), [401, 401, 401, 401, 200], "{path}");
    }
    assert_eq!(["//worked/model.json", "/worked%2Fmodel.json"].map(|path| status(path, "")), [404; 2]);
    assert_eq!(["/health/ready", "/", "/site.json", "/docs", "/openapi.json"].map(|path| status(path, "")), [200; 5]);
    assert_eq!(response("POST", &format!("{url}/models/detr"), &[], &cat()).status(), 401);

    leeway(&["serve", "--host", "0.0.0.0", "--port", "0"]).refused(1, "--api-key");
    Ran::of(command().env("LEEWAY_API_KEY", " ")).refused(2, "it is empty");
}

#[test]
fn every_flag_of_the_server_has_a_variable_and_the_help_shows_no_key() {
    let help = Ran::of(command().args(["serve", "-h"]).env("LEEWAY_API_KEY", "sesame")).out;
    let flags: Vec<&str> = help.split("\n      --").skip(1).collect();
    assert!(flags.len() > 20 && flags.iter().all(|flag| flag.contains("[env: ")) && !help.contains("sesame"), "{help}");
    assert!(leeway(&["completions", "bash"]).out.contains("--allow-origin"));
    assert_eq!(leeway(&["--version"]).out.trim(), format!("leeway {}", env!("CARGO_PKG_VERSION")));
}

#[test]
fn several_models_and_profiles_are_served_and_drift_is_measured() {
    let scratch = Scratch::new();
    let model = labelled_set(&scratch, "own.onnx", "", 1, &[NAMES]);
    let [fitted, strict, other] = ["fitted", "strict", "other"].map(|name| scratch.path(&format!("{name}.json")));
    leeway(&[
        "calibrate",
        "--labels",
        &scratch.path("data.yaml"),
        "--model",
        &model,
        "--out",
        &fitted,
        "--no-output-cache",
    ])
    .json();
    for (from, to) in [(fitted.clone(), &strict), (own("static/models/detr.profile.json"), &other)] {
        let mut profile = json_file(&from);
        profile["default"]["budget"] = json!({"remove": 0.8});
        std::fs::write(to, profile.to_string()).unwrap();
    }
    let results = own("tests/fixtures/v2/results.profile.json");
    let server = Server::with(&[
        "--model",
        &model,
        "--model",
        "detr",
        "--profile",
        &[other.as_str(), &fitted, &strict, &results].join(","),
    ]);
    let (_, info) = server.get("/v1/info", &[]);
    let served: Value = items(&info["models"]).iter().map(|it| json!([it["name"], it["profile"]["name"]])).collect();
    let expected = [
        ["own.onnx", "fitted.json"],
        ["own.onnx", "strict.json"],
        ["detr", "other.json"],
        ["detr", "built-in"],
        ["detr", "built-in-tiles"],
    ];
    assert_eq!((served, &info["results_profiles"]), (json!(expected), &json!(["results.profile.json"])));
    let dim = std::fs::read(picture(&scratch, "dim.png", 75, 0)).unwrap();
    for (query, model, kind) in [
        ("", "own.onnx", "miss_cost"),
        ("profile=strict.json", "own.onnx", "remove"),
        ("model=detr", "facebook/detr-resnet-50", "remove"),
    ] {
        let (_, found) = server.post(&format!("/v1/detect?{query}"), &dim);
        assert!(found["model"] == model && found["gate"]["budget"][kind].is_number(), "{query}: {found}");
    }

    let drift =
        |profile: &str| metric(&server, &format!(r#"leeway_risk_drift{{model="own.onnx",profile="{profile}"}}"#));
    for image in (0..90).step_by(2) {
        server.post(
            "/v1/detect?profile=strict.json",
            &std::fs::read(scratch.path(&format!("images/{image}.png"))).unwrap(),
        );
        server.post("/v1/detect", &dim);
    }
    assert!(
        drift("strict.json") == 0.0 && drift("fitted.json") > 0.3,
        "{} {}",
        drift("strict.json"),
        drift("fitted.json")
    );
    leeway(&["serve", "--port", "0", "--model", "parts", "--profile", &fitted])
        .refused(1, "fitted.json: the profile was fitted on own.onnx");
}
