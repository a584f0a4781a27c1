//! The page, in Chromium and, for its main paths, in Firefox.

mod access;
mod calibrate;
mod detect;
mod docs;
mod element;
mod exported;
pub mod file_server;
mod firefox;
mod plan;
mod size;

use serde_json::{Value, json};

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

/// Drops files or folders at a point of the window, as a file manager does.
fn drag_in(browser: &Browser, [x, y]: [u32; 2], paths: &[&str]) {
    for kind in ["dragEnter", "dragOver", "drop"] {
        let data = json!({"items": [], "files": paths, "dragOperationsMask": 1});
        browser.devtools("Input.dispatchDragEvent", json!({"type": kind, "x": x, "y": y, "data": data}));
    }
}

/// How a view's work ends that `act` starts. Nothing that the page then says may name a flag, a field or a command.
#[track_caller]
fn after(browser: &Browser, view: &str, act: impl FnOnce()) -> [String; 2] {
    browser.eval(&format!("delete $('#{view}-status').dataset.state"));
    act();
    let outcome = browser.outcome(view);
    assert_plain(browser, view);
    outcome
}

/// Files' names are the visitor's own, and may look like fields.
#[track_caller]
fn assert_plain(browser: &Browser, view: &str) {
    let text = format!("$('#{view}').textContent + ($('#report').shadowRoot?.textContent ?? '')");
    let jargon =
        r"/.{0,60}(--\w|[a-z]_[a-z]|`|bbox|attribute|-src\b|leeway (calib|detect|export|scene|filter|serve)).{0,60}/g";
    assert_eq!(browser.eval(&format!(r"({text}).replace(/\S+\.(json|txt)/g, '').match({jargon})")), Value::Null);
}

/// Whether the console has told the page's developer this, since its last complaints were taken.
fn is_advised(browser: &Browser, advice: &str) -> bool {
    browser.complaints().iter().any(|complaint| complaint["message"].as_str().unwrap().contains(advice))
}
