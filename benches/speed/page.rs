//! The longest that the page's main thread is kept from its visitor, beside how long the work itself takes.

use crate::simulated::Simulated;
use crate::support::{Scratch, Server, number};
use crate::table::{Goal, row, time, timed};
use crate::webdriver::Browser;

/// About 18,000 boxes.
const IMAGES: usize = 4000;
const RIGHT_KEY: &str = "\u{E014}";
/// The browser reports only the tasks that take this long.
const LONG_MS: f64 = 50.0;
const WATCH: &str = "new PerformanceObserver(tasks => {
    window.longest = Math.max(window.longest, ...tasks.getEntries().map(task => task.duration));
}).observe({type: 'longtask'})";

pub fn run() {
    let server = Server::start();
    let scratch = Scratch::new();
    let data = Simulated::new(IMAGES, 1);
    // The server works out each sample once, which would share the cores with the page.
    let (_, site) = server.get("/site.json", &[]);
    for sample in crate::support::items(&site["scenes"]) {
        server.get(&format!("/{}", sample["result"].as_str().unwrap()), &[]);
    }
    let browser = Browser::open(&server.url);
    browser.settle("detect");
    browser.eval(WATCH);
    let measure = |name: &str, goal: Goal, work: &dyn Fn()| {
        browser.eval("window.longest = 0");
        let whole = format!("all of it, {}", time(timed(work)));
        let longest_ms = number(&browser.eval("new Promise(done => setTimeout(() => done(longest), 500))"));
        let longest = if longest_ms < LONG_MS { format!("under {LONG_MS} ms") } else { time(longest_ms / 1e3) };
        row(&format!("The main thread's longest task: {name}"), &longest, &whole, longest_ms.max(LONG_MS), " ms", goal);
    };
    let case = |name: &str, view: &str, work: &dyn Fn()| {
        measure(name, Goal::AtMost(LONG_MS), &|| {
            work();
            browser.settle(view);
        });
    };
    case("ten steps of the budget", "detect", &|| browser.send("#budget", &RIGHT_KEY.repeat(10)));
    case("opening Plan", "plan", &|| browser.click("#show-plan"));
    case("turning the room", "plan", &|| browser.drag("#stage", [120, 30]));
    case("ten steps of a corner", "plan", &|| {
        browser.click("#mode-correct");
        browser.wait("!$('#grips').hasAttribute('hidden')");
        (0..10).for_each(|_| browser.send("#grips circle", RIGHT_KEY));
    });
    case("opening the trial", "plan", &|| browser.click("#mode-compare"));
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
    measure("the same by the library, with no worker", Goal::None, &|| {
        let files = serde_json::json!([data.labels.to_string(), data.results.to_string()]);
        // The browser puts down to the page no task that began with a module's compilation, so a refusal comes first.
        browser.eval(&format!(
            "import('/leeway/index.js').then(async ({{calibrate}}) => {{
                await calibrate('', '').catch(String);
                await new Promise(done => setTimeout(() => calibrate(...{files}).then(done)));
            }})"
        ));
    });
}
