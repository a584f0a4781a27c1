//! The page, in Chromium.

mod access;
mod calibrate;
mod detect;
mod element;
mod exported;
pub mod file_server;
mod plan;
mod size;

use serde_json::Value;

use crate::webdriver::Browser;

const HOME_KEY: &str = "\u{E011}";
const END_KEY: &str = "\u{E010}";
const HOSTILE_NAME: &str = "<img src=x onerror=alert(1)>";

#[track_caller]
pub fn assert_quiet(browser: &Browser) {
    assert_eq!(browser.complaints(), Vec::<Value>::new());
}

/// How many addresses that hold `part` the page has fetched.
fn requests(browser: &Browser, part: &str) -> Value {
    browser.eval(&format!("performance.getEntriesByType('resource').filter(it => it.name.includes({part:?})).length"))
}

/// Gives the demo files by a `drop` or a `paste`, by way of an input that WebDriver can fill.
fn give_files(browser: &Browser, how: &str, paths: &[&str]) {
    browser.eval(
        "($('#carrier')?.remove(), $('.bar').insertAdjacentHTML('beforeend', '<input id=carrier type=file multiple>'))",
    );
    browser.send("#carrier", &paths.join("\n"));
    let files = "[...$('#carrier').files].reduce((all, file) => (all.items.add(file), all), new DataTransfer())";
    let (kind, field) = if how == "drop" { ("DragEvent", "dataTransfer") } else { ("ClipboardEvent", "clipboardData") };
    let event = format!("new {kind}('{how}', {{{field}: {files}, bubbles: true, composed: true}})");
    browser.eval(&format!("($('#carrier').dispatchEvent({event}), $('#carrier').remove())"));
}
