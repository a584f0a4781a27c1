//! The main paths in Firefox, on another origin's page.

use serde_json::Value;

use super::file_server::FileServer;
use super::{END_KEY, after, give_files};
use crate::simulated::Simulated;
use crate::support::{Scratch, Server, items, number, own};
use crate::webdriver::{Browser, LISTEN};

#[test]
fn every_view_works() {
    let Some(browser) = Browser::firefox() else { return };
    let scratch = Scratch::new();
    let host = FileServer::start(&scratch.path(""));
    let server = Server::with(&["--allow-origin", &host.url]);
    let element = format!(r#"<script type="module" src="{}/leeway/leeway.js"></script>"#, server.url);
    scratch
        .write("index.html", format!("<!doctype html><script>{LISTEN}</script>{element}<leeway-demo></leeway-demo>"));
    browser.go(&host.url);

    browser.settle("detect");
    let threshold = || number(&browser.result("detect")["gate"]["threshold"]);
    let usual = threshold();
    browser.send("#budget", END_KEY);
    assert!(threshold() < usual);
    browser.send("#photo-file", &own("static/samples/cat.jpg"));
    browser.settle("detect");
    assert_eq!(browser.result("detect")["detections"][0]["label"], "cat");
    assert!(image::load_from_memory(&browser.download("#save-png", "cat.boxes.png")).is_ok());

    browser.click("#show-calibrate");
    browser.settle("calibrate");
    let data = Simulated::new(60, 1);
    let native = data.calibrate(&scratch, &[]).json();
    let files = [scratch.path("results.json"), scratch.path("labels.json")];
    let [state, text] = after(&browser, "calibrate", || give_files(&browser, "drop", &[&files[0], &files[1]]));
    assert_eq!(state, "done", "{text}");
    assert_eq!(browser.result("calibrate")["detections"], native["detections"]);
    let kept: Value = serde_json::from_slice(&browser.download("#save-kept", "kept.json")).unwrap();
    assert!(text.contains(&format!("keeps {} of", items(&kept).len())), "{text}");

    browser.click("#show-plan");
    browser.settle("plan");
    assert_eq!(browser.result("plan")["verdict"], "go");
    assert_eq!(browser.eval("heard.filter(it => it.type === 'error').length"), 0);
}
