//! The API's own page, `/docs`.

use serde_json::{Value, json};

use crate::simulated::Simulated;
use crate::support::{INTRINSICS, Scratch, Server, own};
use crate::webdriver::Browser;

/// Opens a route, fills in its query and its files, and presses Execute. It gives the route's selector.
#[track_caller]
fn execute(browser: &Browser, path: &str, query: &[(&str, &str)], files: &[(&str, &str)]) -> String {
    let route = format!(".opblock:has([data-path='{path}'])");
    let click = |part: &str| {
        browser.wait(&format!("$({:?})", format!("{route} {part}")));
        browser.click(&format!("{route} {part}"));
    };
    click(".opblock-summary-control");
    click(".try-out__btn");
    for (name, value) in query {
        browser.send(&format!("{route} [data-param-name={name}] input"), value);
    }
    let is_json = format!("$({:?})?.value === 'application/json'", format!("{route} .body-param-content-type select"));
    if !files.is_empty() && browser.eval(&is_json) == true {
        click(".body-param-content-type option[value='multipart/form-data']");
    }
    for (name, file) in files {
        let row = format!("{route} [data-property-name={name}]");
        browser.wait(&format!("$({row:?})"));
        let inputs = format!("$$({:?})", format!("{row} input[type=file]"));
        if browser.eval(&format!("{inputs}.every(it => it.files.length)")) == true {
            browser.click(&format!("{row} .json-schema-form-item-add"));
        }
        browser
            .eval(&format!("({inputs}.forEach(it => it.id = ''), {inputs}.find(it => !it.files.length).id = 'next')"));
        browser.send(&format!("{row} #next"), file);
    }
    click(".execute");
    let status = format!("$({:?})", format!("{route} .live-responses-table tbody .response-col_status"));
    browser.wait(&status);
    let shown = browser.eval(&format!("$({route:?}).textContent")).to_string();
    assert_eq!(browser.eval(&format!("{status}.textContent")), "200", "{path}: {shown:.3000}");
    assert!(shown.contains("Response body") && !shown.contains("Could not render"), "{path}: {shown:.3000}");
    route
}

#[test]
fn execute_works_on_every_route_with_real_files() {
    let (server, scratch, browser) = (Server::start(), Scratch::new(), Browser::start());
    browser.go(&format!("{}/docs", server.url));
    let document = server.get("/openapi.json", &[]).1;
    let mut left = Vec::from_iter(document["paths"].as_object().unwrap().keys());
    browser.wait(&format!("$$('.opblock').length === {}", left.len()));
    let mut run = |path: &str, query: &[(&str, &str)], files: &[(&str, &str)]| {
        left.retain(|own| *own != path);
        execute(&browser, path, query, files)
    };
    let saved = |route: String, name: &str| browser.download(&format!("{route} .long-answer a"), name);

    let [photo, depth] = ["jpg", "depth.png"].map(|ending| own(&format!("static/samples/kitchen-1.{ending}")));
    for path in ["/v1/detect", "/v1/preview", "/models/{id}"] {
        run(path, &[], &[("image", &photo)]);
    }
    let scene = run("/v1/scene", &[("intrinsics", INTRINSICS)], &[("image", &photo), ("depth", &depth)]);
    let scene = scratch.write("scene.json", saved(scene, "scene.json"));
    run("/v1/plan", &[], &[("scene", &scene)]);
    run("/v1/fuse", &[], &[("scene", &scene), ("scene", &scene)]);

    let data = Simulated::new(60, 1);
    let labels = scratch.write("labels.json", data.labels.to_string());
    let results = scratch.write("results.json", data.results.to_string());
    let fitted = run("/v1/calibrate", &[], &[("labels", &labels), ("detections", &results)]);
    let answer = scratch.write("answer.json", saved(fitted, "calibrate.json"));
    let filtered = run("/v1/filter", &[], &[("detections", &results), ("profile", &answer)]);
    let rows: Value = serde_json::from_slice(&saved(filtered, "filter.json")).unwrap();
    assert!(rows[0]["risk"].is_number() && rows[0]["bbox"] == data.results[0]["bbox"]);

    let evidence: Value = serde_json::from_slice(&saved(run("/v1/evidence", &[], &[]), "evidence.json")).unwrap();
    assert_eq!(evidence, server.get("/v1/evidence", &[]).1);
    for path in ["/v1/info", "/metrics", "/health/live", "/health/ready"] {
        run(path, &[], &[]);
    }
    assert!(left.is_empty(), "{left:?}");
    let strangers = "performance.getEntriesByType('resource').filter(it => !it.name.includes(origin))";
    assert_eq!(browser.eval(strangers), json!([]));
    // For a list of files Swagger UI looks for a control that it lacks, says so, and takes its usual one.
    let mut complaints = browser.complaints();
    complaints.retain(|complaint| !complaint["message"].to_string().contains("JsonSchema_string_binary"));
    assert_eq!(complaints, Vec::<Value>::new());
}
