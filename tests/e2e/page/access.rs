//! Every view for every visitor: axe-core, a phone's width, the keyboard and reduced motion.

use serde_json::json;

use super::{after, assert_quiet, give_files};
use crate::simulated::Simulated;
use crate::support::{Scratch, Server, node_module};
use crate::webdriver::Browser;

const TAB: &str = "\u{E004}";
const ENTER: &str = "\u{E007}";
const LEFT: &str = "\u{E012}";
const UP: &str = "\u{E013}";

#[test]
fn axe_finds_nothing_serious_and_nothing_overflows() {
    let Some(axe) = node_module("axe-core/axe.min.js") else { return };
    let server = Server::start();
    let browser = Browser::open(&server.url);
    browser.devtools("Runtime.evaluate", json!({"expression": std::fs::read_to_string(axe).unwrap()}));
    for view in ["detect", "plan", "calibrate"] {
        browser.click(&format!("#show-{view}"));
        browser.settle(view);
        browser.eval("$$('details').forEach(it => it.open = true)");
        browser.eval("$$('#correct-tools, #compare-tools, #lengths').forEach(it => it.hidden = false)");
        browser.click("#embed");
        if view == "calibrate" {
            // Files in their slots, a warning, and the report.
            let (scratch, data) = (Scratch::new(), Simulated::new(60, 1));
            data.calibrate(&scratch, &["--gate", "score"]).json();
            let files = ["labels.json", "results.json", "profile.json"].map(|name| scratch.path(name));
            after(&browser, view, || give_files(&browser, "drop", &files.each_ref().map(String::as_str)));
            assert_eq!(browser.eval("($('#key-form').hidden = false, $('#key-why').textContent = 'Key', $('#fit-warnings').checkVisibility())"), true);
        }
        for (width, theme) in [(360, "dark"), (1280, "light")] {
            let screen = json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
            browser.devtools("Emulation.setDeviceMetricsOverride", screen);
            browser.devtools(
                "Emulation.setEmulatedMedia",
                json!({"features": [{"name": "prefers-color-scheme", "value": theme}]}),
            );
            let found = browser.eval(
                "axe.run().then(({violations, passes}) => [
                    violations.filter(it => ['serious', 'critical'].includes(it.impact)).map(it => [it.id, it.nodes[0].html]),
                    passes.some(it => it.id === 'color-contrast' && it.nodes.length > 20),
                    document.documentElement.scrollWidth <= innerWidth,
                ])",
            );
            assert_eq!(found, json!([[], true, true]), "{view} at {width} px, {theme}");
        }
    }
    assert_quiet(&browser);
}

#[test]
fn the_keyboard_alone_works_it_and_reduced_motion_stills_it() {
    let (server, browser) = (Server::start(), Browser::start());
    browser.devtools(
        "Emulation.setEmulatedMedia",
        json!({"features": [{"name": "prefers-reduced-motion", "value": "reduce"}]}),
    );
    browser.go(&server.url);
    browser.settle("detect");
    let changes = |control: &str, keys: &str, what: &str| {
        let is_reached = (0..80).any(|_| {
            browser.press(TAB);
            browser.eval(&format!("Boolean(root.activeElement?.matches({control:?}))")) == true
        });
        assert!(is_reached, "Tab never reaches {control}");
        let before = browser.eval(what);
        browser.press(keys);
        browser.wait(&format!("{what} !== {before}"));
    };
    changes("#budget", &LEFT.repeat(40), "$('#count').textContent");
    changes("#rows input", UP, "$('#why-title').textContent");
    changes("#show-plan", ENTER, "$('#plan').hidden");
    browser.settle("plan");
    assert_eq!(browser.eval("[$('#play').textContent, $('#opened').value]"), json!(["Play", "1"]));
    changes("#stage", LEFT, "$('#show-room').ariaPressed");
    changes("#parts [aria-pressed=false]", ENTER, "$('#part-text').textContent");
    changes("#mode-correct", ENTER, "$('#grips').hasAttribute('hidden')");
    changes("#grips circle", &LEFT.repeat(5), "$('#part-text').textContent");
    changes("#mode-compare", ENTER, "$('#duel').hidden");
    changes("#sigma", LEFT, "$('#sigma-text').textContent");
    assert_quiet(&browser);
}
