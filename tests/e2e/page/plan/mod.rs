//! The Plan view. `leeway-stage` tests its state without a browser.

mod corrections;
mod planning;
mod sources;
mod stage;

use serde_json::{Value, json};

use crate::support::{Server, number, numbers};
use crate::webdriver::Browser;

/// Without a GPU, Chromium's WebGL2 is SwiftShader.
const WITH_WEBGL: &[&str] = &["--enable-unsafe-swiftshader"];
const WITHOUT_WEBGL: &[&str] = &["--disable-software-rasterizer"];
/// Of the samples' pictures.
const PICTURE: [f64; 2] = [800.0, 600.0];

/// On the first sample, with no motion to wait for.
fn open_still(server: &Server, flags: &[&str]) -> Browser {
    let browser = Browser::with_flags(flags);
    let still = json!({"features": [{"name": "prefers-reduced-motion", "value": "reduce"}]});
    browser.devtools("Emulation.setEmulatedMedia", still);
    browser.go(&format!("{}/embed.html?view=plan", server.url));
    rest(&browser);
    browser
}

/// Waits until the stage has taken every input, and shows the plan for that.
#[track_caller]
pub fn rest(browser: &Browser) {
    for _ in 0..2 {
        browser.wait("$('#stage-frame')?.dataset.busy === 'false'");
        browser.settle("plan");
    }
}

#[track_caller]
fn press(browser: &Browser, selector: &str) {
    browser.click(selector);
    rest(browser);
}

/// Uploads a frame by the form.
fn plan_frame(browser: &Browser, fields: &[(&str, &str)]) {
    browser.click("#with-depth");
    fields.iter().for_each(|(selector, text)| browser.send(selector, text));
    press(browser, "#find");
}

/// The `scene` or the `plan` that the page saves.
fn saved(browser: &Browser, what: &str) -> Value {
    serde_json::from_slice(&browser.download(&format!("#save-{what}"), &format!("{what}.json"))).unwrap()
}

/// The picked part of the scene that the page saves.
fn saved_part(browser: &Browser) -> Value {
    let mut scene = saved(browser, "scene");
    let picked = number(&scene["picked"]) as usize;
    scene["parts"][picked].take()
}

fn text(browser: &Browser, selector: &str) -> String {
    browser.eval(&format!("$({selector:?}).textContent")).as_str().unwrap().into()
}

/// A pointer's actions along these pixels of an unzoomed picture. It is pressed at the first, and not lifted.
fn along(browser: &Browser, pixels: &[[f64; 2]]) -> Vec<Value> {
    let frame = browser.eval("(it => [it.x, it.y, it.width, it.height])($('#stage').getBoundingClientRect())");
    let [left, top, width, height] = numbers(&frame)[..] else { panic!("{frame}") };
    let scale = (width / PICTURE[0]).min(height / PICTURE[1]);
    let step = |&[x, y]: &[f64; 2]| {
        let x = left + width / 2.0 + (x - PICTURE[0] / 2.0) * scale;
        let y = top + height / 2.0 + (y - PICTURE[1] / 2.0) * scale;
        json!({"type": "pointerMove", "x": x.round() as i32, "y": y.round() as i32})
    };
    let mut steps = Vec::from_iter(pixels.iter().map(step));
    steps.insert(1, json!({"type": "pointerDown", "button": 0}));
    steps
}

fn move_mouse(browser: &Browser, steps: &[Value]) {
    browser.post("/actions", json!({"actions": [{"type": "pointer", "id": "mouse", "actions": steps}]}));
}

fn lifted() -> Value {
    json!({"type": "pointerUp", "button": 0})
}

/// A drag along these pixels, or with one, a tap.
#[track_caller]
fn trace(browser: &Browser, pixels: &[[f64; 2]]) {
    move_mouse(browser, &[along(browser, pixels), vec![lifted()]].concat());
    rest(browser);
}
