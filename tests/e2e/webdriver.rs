//! Headless Chromium or Firefox, through the few WebDriver commands that the tests need.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Process, Scratch, eventually, items, request, skipped};

pub struct Browser {
    session: String,
    downloads: Scratch,
    _driver: Process,
}

/// Every page keeps its demos' events in `heard`, from before its own scripts run.
pub const LISTEN: &str = "window.heard = [];
    for (const type of ['load', 'progress', 'result', 'error']) document.addEventListener(type, event => {
        if (event.target.localName === 'leeway-demo') heard.push({type, id: event.target.id, ...event.detail});
    }, true);";

impl Browser {
    /// Once the page's demo has loaded.
    pub fn open(url: &str) -> Self {
        let browser = Self::start();
        browser.go(url);
        browser.wait("$('#show-plan')");
        browser
    }

    /// With no WebGL, which without a GPU is slower than the page's own renderer.
    pub fn start() -> Self {
        Self::with_flags(&["--disable-software-rasterizer"])
    }

    /// With more of Chromium's own flags.
    pub fn with_flags(more: &[&str]) -> Self {
        let mut driver = Command::new("chromedriver");
        driver.arg("--port=0").stderr(Stdio::null());
        // It takes a port that is free on IPv6, and ends if that one is taken on IPv4.
        let started = (0..5).find_map(|_| Process::try_start(&mut driver, "successfully on port "));
        let (_driver, port) = started.expect("chromedriver doesn't start");
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--disable-background-networking",
            "--disable-component-update",
        ];
        flags.extend(["--disable-dev-shm-usage", "--window-size=1280,1400"]);
        flags.extend(more);
        if Command::new("id").arg("-u").output().is_ok_and(|user| user.stdout == b"0\n") {
            flags.push("--no-sandbox");
        }
        let downloads = Scratch::new();
        let preferences = json!({
            "download.default_directory": downloads.path(""),
            "profile.default_content_setting_values.automatic_downloads": 1,
        });
        let wanted = json!({
            "goog:chromeOptions": {"args": flags, "prefs": preferences},
            "goog:loggingPrefs": {"browser": "WARNING"},
            "acceptInsecureCerts": true,
            "timeouts": {"script": 180_000},
        });
        let browser = Self::session(_driver, port.trim_end_matches('.'), downloads, wanted);
        browser.devtools("Page.addScriptToEvaluateOnNewDocument", json!({"source": LISTEN}));
        browser
    }

    /// It has no [`Self::devtools`] and no [`Self::complaints`], and a page must run [`LISTEN`] itself.
    pub fn firefox() -> Option<Self> {
        let program = std::env::var("LEEWAY_GECKODRIVER").ok();
        let program = program.or_else(|| skipped("the geckodriver that `cargo xtask test` sets up"))?;
        let mut command = Command::new(program);
        command.args(["--port=0", "--websocket-port=0"]).stderr(Stdio::null());
        let (driver, port) = Process::start(&mut command, "Listening on 127.0.0.1:");
        let downloads = Scratch::new();
        let preferences = json!({
            "browser.download.folderList": 2,
            "browser.download.dir": downloads.path(""),
            "browser.download.alwaysOpenPanel": false,
            "network.proxy.type": 0,
        });
        let options = json!({"args": ["-headless", "--width=1280", "--height=1400"], "prefs": preferences});
        let wanted = json!({"moz:firefoxOptions": options, "timeouts": {"script": 180_000}});
        Some(Self::session(driver, port.trim(), downloads, wanted))
    }

    fn session(_driver: Process, port: &str, downloads: Scratch, wanted: Value) -> Self {
        let mut browser = Self { session: format!("http://127.0.0.1:{port}/session"), downloads, _driver };
        let started = browser.post("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser
    }

    pub fn reload(&self) {
        self.post("/refresh", json!({}));
    }

    pub fn go(&self, url: &str) {
        self.post("/url", json!({"url": url}));
    }

    /// Later commands go to the page's first frame.
    pub fn enter_frame(&self) {
        self.post("/frame", json!({"id": 0}));
    }

    /// A command of Chromium's own protocol.
    pub fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.post("/goog/cdp/execute", json!({"cmd": command, "params": parameters}))
    }

    /// A command of WebDriver's, by its path within the session.
    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        let kind = [("content-type", "application/json")];
        let (status, mut reply) =
            request("POST", &format!("{}{path}", self.session), &kind, body.to_string().as_bytes());
        assert_eq!(status, 200, "{body}: {}", reply["value"]["message"]);
        reply["value"].take()
    }

    /// An expression's value. In it, `demo` is the element that the page's `chosen` selects, or else the first, and `$`
    /// and `$$` search its shadow tree. On a page with no demo they search the document.
    #[track_caller]
    pub fn eval(&self, expression: &str) -> Value {
        let helpers = "const demo = document.querySelector(window.chosen ?? 'leeway-demo'), root = demo ? demo.shadowRoot : document, $ = s => root?.querySelector(s), $$ = s => [...root?.querySelectorAll(s) ?? []];";
        self.post("/execute/sync", json!({"script": format!("{helpers} return {expression}"), "args": []}))
    }

    #[track_caller]
    pub fn wait(&self, condition: &str) {
        let held = eventually(|| self.eval(&format!("Boolean({condition})")) == true);
        assert!(
            held,
            "never: {condition}; the page says {}",
            self.eval("$$('.status, .waiting').map(line => line.textContent)")
        );
    }

    /// Waits for a view's work to end, and says how it did: `done`, `error` or `cancelled`, and its text.
    #[track_caller]
    pub fn outcome(&self, view: &str) -> [String; 2] {
        let line = format!("$('#{view}-status')");
        self.wait(&format!("{line}?.dataset.state && {line}.dataset.state !== 'busy'"));
        serde_json::from_value(self.eval(&format!("[{line}.dataset.state, {line}.textContent]"))).unwrap()
    }

    #[track_caller]
    pub fn settle(&self, view: &str) {
        let [state, text] = self.outcome(view);
        assert_eq!(state, "done", "{text}");
    }

    /// Waits for a view to fail with a message that holds `cause`.
    #[track_caller]
    pub fn refuses(&self, view: &str, cause: &str) {
        self.wait(&format!("$('#{view}-status')?.dataset.state === 'error'"));
        let [_, text] = self.outcome(view);
        assert!(text.contains(cause), "{text}");
    }

    /// What the view's latest `result` event held.
    pub fn result(&self, view: &str) -> Value {
        self.eval(&format!(
            "heard.findLast(it => it.type === 'result' && it.id === demo.id && it.view === '{view}').result"
        ))
    }

    /// Clicks a button, and gives the file that it saves under `name`.
    #[track_caller]
    pub fn download(&self, selector: &str, name: &str) -> Vec<u8> {
        let path = self.downloads.path(name);
        self.click(selector);
        assert!(eventually(|| std::fs::metadata(&path).is_ok_and(|file| file.len() > 0)), "{name} never came");
        let bytes = std::fs::read(&path).unwrap();
        std::fs::remove_file(path).unwrap();
        bytes
    }

    /// Presses keys, at whatever has the focus.
    pub fn press(&self, keys: &str) {
        let steps = keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        self.post("/actions", json!({"actions": [{"type": "key", "id": "keys", "actions": steps.collect::<Value>()}]}));
    }

    fn element(&self, selector: &str) -> String {
        let found = self.eval(&format!("$({selector:?})"));
        format!("/element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    pub fn click(&self, selector: &str) {
        self.eval(&format!("$({selector:?}).scrollIntoView({{block: 'center'}})"));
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

    /// Types keys, or gives a file input a path, and waits until the page has had a frame to show that.
    pub fn send(&self, selector: &str, text: &str) {
        self.post(&format!("{}/value", self.element(selector)), json!({"text": text}));
        self.eval("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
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
