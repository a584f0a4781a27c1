//! The longest that the page's main thread is kept from its visitor, beside how long the work itself takes.

use crate::simulated::Simulated;
use crate::support::{Scratch, Server, number};
use crate::table::{Goal, row, time, timed};
use crate::webdriver::Browser;

/// About 18,000 boxes.
const IMAGES: usize = 4000;
const RIGHT_KEY: &str = "\u{E014}";
/// A timer that is due every 4 ms comes late by as long as anything else holds the thread.
const WATCH: &str = "{
    let last = performance.now();
    setInterval(() => { const now = performance.now(); window.longest = Math.max(window.longest, now - last); last = now; }, 4);
}";

pub fn run() {
    let (server, scratch, data) = (Server::start(), Scratch::new(), Simulated::new(IMAGES, 1));
    // The server works out each sample once, which would share the cores with the page.
    let (_, site) = server.get("/site.json", &[]);
    for sample in crate::support::items(&site["scenes"]) {
        server.get(&format!("/{}", sample["result"].as_str().unwrap()), &[]);
    }
    let browser = Browser::open(&server.url);
    browser.settle("detect");
    browser.eval(&format!("void (() => {WATCH})()"));
    let case = |name: &str, view: &str, work: &dyn Fn()| {
        browser.eval("window.longest = 0");
        let seconds = timed(|| {
            work();
            browser.settle(view);
        });
        let longest_ms = number(&browser.eval("new Promise(done => setTimeout(() => done(longest), 500))"));
        let (name, whole) =
            (format!("The main thread's longest block: {name}"), format!("all of it, {}", time(seconds)));
        row(&name, &time(longest_ms / 1e3), &whole, longest_ms, " ms", Goal::AtMost(100.0));
    };
    case("ten steps of the budget", "detect", &|| browser.send("#budget", &RIGHT_KEY.repeat(10)));
    case("opening Plan", "plan", &|| browser.click("#show-plan"));
    case("ten steps of sigma", "plan", &|| (0..10).for_each(|_| browser.send("#sigma", RIGHT_KEY)));
    case("another kitchen, and a door in it", "plan", &|| {
        browser.click("#kitchen-samples button:nth-child(2)");
        browser.settle("plan");
        browser.eval("$$('#parts button').find(it => it.textContent.includes('door')).click()");
    });
    case(&format!("calibrating on {IMAGES} images, and the report"), "calibrate", &|| {
        browser.click("#show-calibrate");
        browser.send("#labels-file", &scratch.write("labels.json", data.labels.to_string()));
        browser.send("#results-file", &scratch.write("results.json", data.results.to_string()));
    });
}
