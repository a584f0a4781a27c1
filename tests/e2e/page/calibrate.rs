//! The Calibrate view.

use serde_json::{Value, json};

use super::{HOSTILE_NAME, assert_quiet, give_files, requests};
use crate::simulated::Simulated;
use crate::support::{Scratch, Server, items, leeway, number};
use crate::webdriver::Browser;

#[test]
fn two_dropped_files_are_calibrated_in_the_browser_and_a_dropped_profile_is_used() {
    let (server, scratch, data) = (Server::start(), Scratch::new(), Simulated::new(200, 1));
    let browser = Browser::open(&format!("{}/embed.html?view=calibrate&budget=keep=0.95", server.url));
    let saved = |what: &str, name: &str| browser.download(&format!("#save-{what}"), name);
    let json = |bytes: Vec<u8>| serde_json::from_slice::<Value>(&bytes).unwrap();
    let labels = scratch.write(&format!("{HOSTILE_NAME}.json"), data.labels.to_string());
    let utf16: Vec<u8> = format!("\u{feff}{}", data.results).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let results = scratch.write("b.json", utf16);
    give_files(&browser, "drop", &[&results, &labels]);
    browser.wait("$('#results-name').textContent");
    browser.settle("calibrate");

    let native = data.calibrate(&scratch, &["--keep", "0.95"]).json();
    let (figures, profile) = (json(saved("figures", "report.json")), saved("profile", "profile.json"));
    let profile = scratch.write("saved.json", profile);
    assert_eq!(figures["score_threshold"]["threshold"], native["score_threshold"]["threshold"]);
    assert!((number(&figures["signals"]["risk"]["auroc"]) - number(&native["signals"]["risk"]["auroc"])).abs() < 0.005);
    let keeps = |rows: &Value| items(rows).iter().map(|row| row["keep"].clone()).collect::<Vec<_>>();
    let filtered = keeps(&leeway(&["filter", "--detections", &results, "--profile", &profile]).json());
    assert_eq!(keeps(&json(saved("filtered", "filtered.json"))), filtered);

    let as_text = |tree: &str| {
        browser.eval(&format!("[{tree}.textContent.includes({HOSTILE_NAME:?}), {tree}.querySelector('img')]"))
    };
    assert_eq!([as_text("root"), as_text("$('#report').shadowRoot")], [json!([true, null]), json!([true, null])]);
    let report = scratch.write("report.html", saved("report", "report.html"));

    browser.click("#labels-remove");
    give_files(&browser, "drop", &[&profile]);
    browser.wait("!$('#fit-result').hidden && $('#report-card').hidden");
    assert_eq!(keeps(&json(saved("filtered", "filtered.json"))), filtered);
    assert_eq!(requests(&browser, "/v1/"), 0);
    browser.send("#results-file", &scratch.write("broken.json", "[{"));
    browser.refuses("calibrate", "The results");

    browser.go(&format!("file://{report}"));
    assert_eq!(as_text("document.body"), json!([true, null]));
    assert_quiet(&browser);
}
