//! Headless Chromium, through the few WebDriver commands that the tests need.

use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Process, items, request};

pub struct Browser {
    session: String,
    _driver: Process,
}

impl Browser {
    pub fn open(url: &str) -> Self {
        let (_driver, port) =
            Process::start(Command::new("chromedriver").arg("--port=0").stderr(Stdio::null()), "successfully on port ");
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--disable-background-networking",
            "--disable-component-update",
        ];
        flags.extend(["--disable-dev-shm-usage", "--window-size=1280,1400"]);
        if Command::new("id").arg("-u").output().is_ok_and(|user| user.stdout == b"0\n") {
            flags.push("--no-sandbox");
        }
        let wanted = json!({"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "WARNING"}});
        let mut browser = Self { session: format!("http://127.0.0.1:{}/session", port.trim_end_matches('.')), _driver };
        let started = browser.post("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser.post("/url", json!({"url": url}));
        browser.wait("$('#show-plan')");
        browser
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let (status, mut reply) = request("POST", &format!("{}{path}", self.session), &[], body.to_string().as_bytes());
        assert_eq!(status, 200, "{body}: {}", reply["value"]["message"]);
        reply["value"].take()
    }

    /// An expression's value. In it, `$` and `$$` search the demo's shadow tree.
    #[track_caller]
    pub fn eval(&self, expression: &str) -> Value {
        let helpers = "const root = document.querySelector('leeway-demo').shadowRoot, $ = s => root?.querySelector(s), $$ = s => [...root.querySelectorAll(s)];";
        self.post("/execute/sync", json!({"script": format!("{helpers} return {expression}"), "args": []}))
    }

    #[track_caller]
    pub fn wait(&self, condition: &str) {
        let held = (0..1800).any(|_| {
            std::thread::sleep(Duration::from_millis(100));
            self.eval(&format!("Boolean({condition})")) == true
        });
        assert!(held, "never: {condition}; the page says {}", self.eval("$$('.status').map(line => line.textContent)"));
    }

    fn element(&self, selector: &str) -> String {
        let found = self.eval(&format!("$({selector:?})"));
        format!("/element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    pub fn click(&self, selector: &str) {
        self.post(&format!("{}/click", self.element(selector)), json!({}));
    }

    /// Drags an element with the mouse, by CSS pixels.
    pub fn drag(&self, selector: &str, [x, y]: [i32; 2]) {
        let origin = self.eval(&format!("($({selector:?}).scrollIntoView({{block: 'center'}}), $({selector:?}))"));
        let steps = json!([
            {"type": "pointerMove", "origin": origin, "x": 0, "y": 0},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "origin": "pointer", "x": x, "y": y},
            {"type": "pointerUp", "button": 0},
        ]);
        self.post("/actions", json!({"actions": [{"type": "pointer", "id": "mouse", "actions": steps}]}));
    }

    /// Types keys, or gives a file input a path.
    pub fn send(&self, selector: &str, text: &str) {
        self.post(&format!("{}/value", self.element(selector)), json!({"text": text}));
    }

    /// The console's warnings and errors since the last call.
    pub fn complaints(&self) -> Vec<Value> {
        items(&self.post("/se/log", json!({"type": "browser"}))).to_vec()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        request("DELETE", &self.session, &[], b"");
    }
}
