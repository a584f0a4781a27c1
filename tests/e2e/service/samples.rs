//! The page's samples: while the weights arrive, and beside a user's own model.

use serde_json::Value;

use super::life::Loading;
use crate::support::{Scratch, Server, items, number, numbers, own, request, response};
use crate::toy::{NAMES, labelled_set};
use crate::webdriver::Browser;

#[test]
fn the_samples_show_while_the_weights_arrive_and_an_upload_waits() {
    let server = Loading::start(&[]);
    let browser = Browser::open(&server.url);
    browser.settle("detect");
    assert!(items(&browser.result("detect")["detections"]).iter().any(|found| found["label"] == "person"));
    browser.send("#photo-file", &own("static/samples/cat.jpg"));
    browser.wait("$('#detect-status').textContent.includes('Waiting for the server')");
    browser.click("#show-plan");
    browser.settle("plan");
    assert_eq!(request("GET", &format!("{}/health/ready", server.url), &[], b"").0, 503);
}

#[test]
fn no_stored_result_stands_for_what_an_own_profile_will_say() {
    let server = Loading::start(&["--profile", &own("static/models/detr.profile.json")]);
    for result in ["cat.jpg.json", "evidence.json", "kitchen-1.scene.json"] {
        assert_eq!(request("GET", &format!("{}/worked/{result}", server.url), &[], b"").0, 503, "{result}");
    }
}

/// Within the rounding of another processor.
fn is_near(stored: &Value, live: &Value) -> bool {
    let within = |field: &str, tolerance: f64| {
        numbers(&stored[field]).iter().zip(numbers(&live[field])).all(|(a, b)| (a - b).abs() < tolerance)
    };
    let each = |field: &str| {
        let [stored, live] = [stored, live].map(|it| items(&it[field]));
        stored.len() == live.len() && stored.iter().zip(live).all(|(stored, live)| is_near(stored, live))
    };
    let has = |field: &str| live.get(field).is_some();
    let names = |value: &Value| Vec::from_iter(value.as_object().unwrap().keys().cloned());
    names(stored) == names(live)
        && match () {
            () if has("detections") => each("detections") && names(&stored["gate"]) == names(&live["gate"]),
            () if has("parts") => each("parts"),
            () if has("handle") => within("handle", 0.01) && stored["kind"] == live["kind"],
            () if has("box") => {
                let is_as_risky = (number(&stored["risk"]) - number(&live["risk"])).abs() < 0.01;
                within("box", 0.5) && is_as_risky && stored["label"] == live["label"]
            }
            () => stored == live,
        }
}

#[test]
fn the_stored_results_are_what_the_models_find() {
    let (loading, loaded) = (Loading::start(&[]), Server::start());
    let site = loaded.get("/site.json", &[]).1;
    let samples = items(&site["photos"]).iter().chain(items(&site["scenes"]));
    let results = samples.map(|sample| &sample["result"]).chain([&site["model"], &site["evidence"]]);
    let with_tiles = ["worked/evidence.tiles.json", "worked/cat.jpg.tiles.json"];
    for result in results.map(|path| path.as_str().unwrap()).chain(with_tiles) {
        let [stored, live] =
            [&loading.url, &loaded.url].map(|url| request("GET", &format!("{url}/{result}"), &[], b""));
        assert!(stored.0 == 200 && is_near(&stored.1, &live.1), "{result} is stale; run `cargo xtask samples`");
    }
}

#[test]
fn with_ones_own_model_both_views_show_samples_and_a_key_costs_no_picture() {
    let scratch = Scratch::new();
    let model = labelled_set(&scratch, "own.onnx", "", 0, &[NAMES]);
    let flags = ["--model", &model, "--weights", &scratch.path("")];
    let server = Server::with(&flags);
    let browser = Browser::open(&server.url);
    browser.settle("detect");
    assert_eq!(browser.result("detect")["model"], "own.onnx");
    browser.click("#show-plan");
    browser.settle("plan");

    let guarded =
        Server::with(&[&flags[..], &["--api-key", "sesame", "--allow-origin", "https://friend.test"]].concat());
    let preflight = [
        ("origin", "https://friend.test"),
        ("access-control-request-method", "GET"),
        ("access-control-request-headers", "authorization"),
    ];
    for (path, without_key) in
        [("samples/cat.jpg", 200), ("worked/kitchen-1.scene.json", 200), ("worked/cat.jpg.json", 401)]
    {
        let url = format!("{}/{path}", guarded.url);
        let allowed = response("OPTIONS", &url, &preflight, b"");
        assert_eq!(allowed.headers()["access-control-allow-headers"], "authorization", "{path}");
        assert_eq!(response("GET", &url, &[], b"").status(), without_key, "{path}");
        assert_eq!(response("GET", &url, &[("authorization", "Bearer sesame")], b"").status(), 200, "{path}");
    }
}
