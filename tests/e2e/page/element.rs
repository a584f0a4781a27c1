//! The element on another origin's page.

use serde_json::json;

use super::file_server::FileServer;
use super::{after, assert_plain, assert_quiet, drag_in, is_advised, requests};
use crate::support::{Process, Scratch, Server, own, skipped};
use crate::webdriver::Browser;

const HOSTILE_CSS: &str = "
    * { color: red !important; font: italic 40px/3 serif !important; letter-spacing: 9px !important; text-align: right !important;
        text-transform: uppercase !important; white-space: nowrap !important; box-sizing: content-box !important; --ink: red; --card: red }
    button, canvas, p, .card, [hidden] { display: none !important }
    html { font-size: 3px; direction: rtl }
    #second { --leeway-accent: rgb(120, 0, 160) }
    main { display: grid; place-items: center }
    hr { height: 5000px }";

/// The policy of docs/embedding.md for a Leeway at this address, and nothing more but the host's own style sheet.
pub fn policy(leeway: &str) -> String {
    let docs = std::fs::read_to_string(own("docs/embedding.md")).unwrap();
    let block = docs.split("```").find(|block| block.contains("script-src")).unwrap();
    let directives = block.split_once('\n').unwrap().1.replace("https://leeway.example.org", leeway).replace('\n', " ");
    format!(
        r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'self'; {directives}">"#
    )
}

struct Sites {
    scratch: Scratch,
    host: FileServer,
    leeway: Server,
}

impl Sites {
    fn start(is_allowed: bool) -> Self {
        let scratch = Scratch::new();
        let host = FileServer::start(&scratch.path(""));
        let flags = ["--allow-origin", if is_allowed { &host.url } else { "https://other.test" }];
        Self { leeway: Server::with(&flags), scratch, host }
    }

    fn open(&self, body: &str) -> Browser {
        self.scratch.write("host.css", HOSTILE_CSS);
        let (policy, browser) = (policy(&self.leeway.url), Browser::start());
        self.scratch
            .write("index.html", format!(r#"<!doctype html>{policy}<link rel="stylesheet" href="host.css">{body}"#));
        browser.go(&self.host.url);
        browser
    }

    fn script(&self) -> String {
        format!(r#"<script type="module" src="{}/leeway/leeway.js"></script>"#, self.leeway.url)
    }
}

#[test]
fn two_work_on_another_origin_under_the_documented_policy_beside_hostile_css() {
    let sites = Sites::start(true);
    let body = r#"<hr><leeway-demo id="first" theme="light"></leeway-demo><hr><main><leeway-demo id="second" view="plan" theme="dark"></leeway-demo></main>"#;
    let browser = sites.open(&(sites.script() + body));
    browser.wait("$('.waiting')");
    assert_eq!(
        requests(&browser, &sites.leeway.url),
        2,
        "only the script and its import come before the element is near"
    );

    browser.eval("demo.scrollIntoView()");
    browser.settle("detect");
    let style = "(({color, fontSize, fontStyle, letterSpacing, textTransform, whiteSpace}) => [color, fontSize, fontStyle, letterSpacing, textTransform, whiteSpace])(getComputedStyle($('#why-text')))";
    assert_eq!(browser.eval(style), json!(["rgb(27, 34, 39)", "15px", "normal", "normal", "none", "normal"]));
    browser.eval("(demo.style.padding = '30px', demo.scrollIntoView())");
    drag_in(&browser, [20, 15], &[&own("static/samples/cat.jpg")]);
    browser.wait("$('#detect-status').textContent.includes('run on the server')");
    browser.click("#show-calibrate");
    browser.settle("calibrate");
    assert_eq!(browser.eval("getComputedStyle($('#report').shadowRoot.querySelector('h1')).fontSize"), "24px");
    let kinds = browser.eval("[...new Set(heard.map(it => it.id + ' ' + it.type))]");
    assert_eq!(kinds, json!(["first load", "first progress", "first result"]));

    browser.eval("(window.chosen = '#second', second.scrollIntoView())");
    browser.settle("plan");
    assert_eq!(browser.result("plan")["verdict"], "go");
    assert_eq!(browser.eval("demo.clientWidth > 1000 && demo.clientWidth < innerWidth"), true);
    let colors = "[getComputedStyle($('.primary')).backgroundColor, getComputedStyle($('.demo')).backgroundColor]";
    assert_eq!(browser.eval(colors), json!(["rgb(120, 0, 160)", "rgb(20, 24, 27)"]));
    let draws_after = |scroll: &str| {
        browser.eval(&format!(
            "(async () => {{
                const frames = async count => {{ while (count--) await new Promise(requestAnimationFrame); }};
                const pen = ImageBitmapRenderingContext.prototype, put = pen.transferFromImageBitmap;
                let draws = 0;
                {scroll};
                await frames(10);
                while ($('#stage-frame').dataset.busy === 'true') await frames(1);
                pen.transferFromImageBitmap = function (...given) {{ draws++; put.apply(this, given); }};
                $('#zoom-in').click();
                while ($('#stage-frame').dataset.busy === 'true') await frames(1);
                pen.transferFromImageBitmap = put;
                return draws > 0;
            }})()"
        ))
    };
    assert_eq!([draws_after("scrollTo(0, 0)"), draws_after("$('#stage').scrollIntoView()")], [false, true]);

    browser.eval("Object.assign(demo, {view: 'detect', src: null, budget: 'precision=0.8'}).scrollIntoView()");
    browser.settle("detect");
    assert_eq!(browser.result("detect")["gate"]["budget"], json!({"precision": 0.8}));
    browser.eval(&format!(
        "void Object.assign(demo, {{view: 'plan', src: '{}/samples/kitchen-2.jpg'}})",
        sites.leeway.url
    ));
    browser.wait("$('#kitchen-samples [aria-pressed=true]').textContent === 'Oak'");
    browser.eval("void Object.assign(demo, {view: 'detect', src: null})");
    browser.eval("(window.taken = demo, demo.remove())");
    browser.eval("(document.body.append(taken), taken.scrollIntoView())");
    browser.settle("detect");
    let strangers = format!(
        "performance.getEntriesByType('resource').filter(it => !it.name.startsWith({:?})).length",
        sites.leeway.url
    );
    assert_eq!(browser.eval(&format!("[{strangers}, crossOriginIsolated]")), json!([1, false]));
    assert_eq!(browser.devtools("Storage.getCookies", json!({}))["cookies"], json!([]));
    assert_quiet(&browser);
}

#[test]
fn the_copied_snippets_show_the_same_and_hold_no_key() {
    let sites = Sites::start(true);
    let api = sites.leeway.url.replace("://", "://user:secret@") + "/?key=secret";
    let browser = sites.open(&format!(r#"{}<leeway-demo api="{api}"></leeway-demo>"#, sites.script()));
    browser.devtools(
        "Browser.grantPermissions",
        json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}),
    );
    let copied = |form: &str| {
        browser.click("#embed");
        browser.click(&format!("#embed-form option[value={form}]"));
        browser.wait("$('#embed-note').textContent.startsWith('Copied')");
        let snippet = browser.eval("navigator.clipboard.readText()");
        assert!(snippet == browser.eval("$('#snippet').value") && !snippet.to_string().contains("secret"), "{snippet}");
        snippet.as_str().unwrap().to_owned()
    };
    browser.settle("detect");
    browser.click("#photo-samples button:nth-child(3)");
    browser.settle("detect");
    copied("element");
    browser.click("#budget-kind option[value=precision]");
    browser.wait(
        "$('#snippet').value.includes('precision=0.9') && $('#embed-note').textContent.includes('Copy it again')",
    );
    browser.click("#models summary");
    after(&browser, "detect", || browser.click("#list-models"));
    after(&browser, "detect", || browser.click("#model option[value=parts]"));
    let (element, found) = (copied("element"), browser.result("detect"));
    browser.click("#show-plan");
    browser.click("#kitchen-samples button:nth-child(2)");
    browser.settle("plan");
    browser.click("#parts button:nth-child(3)");
    browser.settle("plan");
    browser.click("#mode-compare");
    browser.settle("plan");
    browser.click("#method option[value=uap]");
    browser.send("#sigma", "\u{E012}");
    browser.settle("plan");
    let (frame, planned) = (copied("iframe"), browser.result("plan"));
    drop(browser);

    let browser = sites.open(&element);
    browser.settle("detect");
    assert_eq!(browser.result("detect"), found);
    sites.scratch.write("framed.html", format!("<!doctype html>{frame}"));
    browser.go(&format!("{}/framed.html", sites.host.url));
    browser.enter_frame();
    browser.settle("plan");
    assert_eq!(browser.result("plan")["plans"], planned["plans"]);
    assert_quiet(&browser);
}

#[test]
fn an_upload_that_cannot_work_says_what_to_do() {
    let sites = Sites::start(false);
    let browser = sites.open(&(sites.script() + "<leeway-demo></leeway-demo>"));
    browser.settle("detect");
    assert_quiet(&browser);
    browser.send("#photo-file", &own("static/samples/cat.jpg"));
    browser.refuses("detect", "isn't open to this page");
    assert_plain(&browser, "detect");
    assert!(is_advised(&browser, &format!("--allow-origin {}", sites.host.url)));
    assert!(browser.eval("heard.at(-1)")["type"] == "error" && browser.eval("$('#detect-result').hidden") == false);

    let Some((_server, url)) = over_https(&sites.scratch) else { return };
    let demo = r#"<leeway-demo api="http://leeway.test"></leeway-demo>"#;
    sites.scratch.write("secure.html", format!("<!doctype html>{}{demo}", sites.script()));
    browser.go(&format!("{url}/secure.html"));
    browser.settle("detect");
    assert!(browser.eval("$('#photo-note').textContent").to_string().contains("shows only its samples"));
    assert!(is_advised(&browser, "Put that server behind HTTPS"));
}

/// Serves a folder's pages under a certificate of its own.
fn over_https(scratch: &Scratch) -> Option<(Process, String)> {
    let openssl = |arguments: &str| {
        let mut command = std::process::Command::new("openssl");
        command.args(arguments.split(' ')).current_dir(scratch.path("")).stderr(std::process::Stdio::null());
        command
    };
    let made = openssl("req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem").status();
    made.ok().or_else(|| skipped("openssl"))?;
    let (server, address) =
        Process::start(&mut openssl("s_server -WWW -accept 127.0.0.1:0 -key key.pem -cert cert.pem"), "ACCEPT ");
    Some((server, format!("https://{address}")))
}

#[test]
fn a_key_is_asked_for_when_an_upload_needs_it_and_stays_out_of_the_snippet() {
    let scratch = Scratch::new();
    let host = FileServer::start(&scratch.path(""));
    let sites = Sites { leeway: Server::with(&["--allow-origin", &host.url, "--api-key", "sesame"]), scratch, host };
    let browser = sites.open(&(sites.script() + "<leeway-demo></leeway-demo>"));
    browser.settle("detect");
    let phone = json!({"width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": false});
    browser.devtools("Emulation.setDeviceMetricsOverride", phone);
    browser.click("#models summary");
    for close in [&(|| browser.click("#key-close")) as &dyn Fn(), &|| browser.press("\u{E00C}")] {
        after(&browser, "detect", || browser.click("#list-models"));
        let is_in_sight =
            "(({top, bottom}) => top >= 0 && bottom <= innerHeight)($('#key-form').getBoundingClientRect())";
        assert_eq!(browser.eval(&format!("[{is_in_sight}, root.activeElement.id]")), json!([true, "key"]));
        close();
        assert_eq!(browser.eval("$('#key-form').hidden"), true);
    }
    after(&browser, "detect", || browser.send("#photo-file", &own("static/samples/cat.jpg")));
    browser.refuses("detect", "needs its API key");
    browser.send("#key", "barley\n");
    browser.refuses("detect", "not the server's API key");
    browser.send("#key", "sesame\n");
    browser.settle("detect");
    assert_eq!(browser.result("detect")["detections"][0]["label"], "cat");
    let [state, text] = after(&browser, "detect", || browser.click("#photo-samples button:nth-child(2)"));
    assert_eq!(state, "done", "{text}");
    browser.click("#show-plan");
    browser.settle("plan");
    browser.click("#embed");
    let traces =
        "JSON.stringify([$('#snippet').value, root.innerHTML, demo.outerHTML, localStorage, sessionStorage, heard])";
    assert_eq!(
        browser.eval(&format!("['leeway-demo view', 'sesame'].map(it => {traces}.includes(it))")),
        json!([true, false])
    );
}
