//! The page, in Chromium, against the real server.

use serde_json::Value;

use crate::referee::Referee;
use crate::simulated::Simulated;
use crate::support::{INTRINSICS, Scratch, Server, bundle, items, leeway, number, numbers, own, reference};
use crate::webdriver::Browser;

const HOME_KEY: &str = "\u{E011}";
const END_KEY: &str = "\u{E010}";

fn settle(browser: &Browser, view: &str) {
    browser.wait(&format!("['done', 'error'].includes($('#{view}-status').dataset.state)"));
    assert_eq!(
        browser.eval(&format!("$('#{view}-status').dataset.state")),
        "done",
        "{}",
        browser.eval(&format!("$('#{view}-status').textContent"))
    );
}

/// Uploads a frame, and gives the scene and the plan that the page offers to save.
fn plan_frame(browser: &Browser, fields: &[(&str, &str)]) -> [String; 2] {
    browser.click("#show-plan");
    settle(browser, "plan");
    browser.click("#own summary");
    fields.iter().for_each(|(selector, text)| browser.send(selector, text));
    browser.click("#find");
    settle(browser, "plan");
    saved(browser)
}

fn saved(browser: &Browser) -> [String; 2] {
    ["scene", "plan"].map(|what| {
        browser.eval(&format!("fetch($('#save-{what}').href).then(file => file.text())")).as_str().unwrap().to_owned()
    })
}

fn picked(browser: &Browser) -> usize {
    number(&browser.eval("$$('#parts button').findIndex(button => button.ariaPressed === 'true')")) as usize
}

#[test]
fn a_photo_is_gated_in_the_page_and_the_server_agrees_with_the_browsers_plan() {
    let (server, scratch) = (Server::start(), Scratch::new());
    let browser = Browser::open(&server.url);
    settle(&browser, "detect");
    let photo = std::fs::read(own("static/samples/kitchen-3.jpg")).unwrap();
    browser.send("#photo-file", &scratch.write("<img src=x onerror=alert(1)>.jpg", &photo));
    browser.wait("$('#detect-status').textContent.includes('800×600')");
    assert_eq!(browser.eval("$('#credit').textContent"), "<img src=x onerror=alert(1)>.jpg");

    let requests = || browser.eval("performance.getEntriesByType('resource').length");
    let (before, mut verdicts) = (requests(), Vec::new());
    browser.click("#budget-kind option[value=keep]");
    for (key, keep) in [(HOME_KEY, 0.5), (END_KEY, 0.995)] {
        browser.send("#budget", key);
        let (_, served) = server.post(&format!("/v1/detect?keep={keep}"), &photo);
        let keeps: Value = items(&served["detections"]).iter().map(|detection| detection["keep"].clone()).collect();
        assert_eq!(browser.eval("$$('#boxes g').map(box => box.classList.contains('kept'))"), keeps);
        verdicts.push(keeps);
    }
    assert!(verdicts[0] != verdicts[1] && requests() == before);

    let [color, depth] = ["jpg", "depth.png"].map(|ending| own(&format!("static/samples/kitchen-2.{ending}")));
    let first = plan_frame(&browser, &[("#color-file", &color), ("#depth-file", &depth), ("#intrinsics", INTRINSICS)]);
    let (first_part, before) = (
        picked(&browser),
        browser.eval("performance.getEntriesByType('resource').filter(it => it.name.includes('/v1/')).length"),
    );
    browser.click("#parts button[aria-pressed=false]");
    settle(&browser, "plan");
    assert_eq!(
        browser.eval("performance.getEntriesByType('resource').filter(it => it.name.includes('/v1/')).length"),
        before
    );
    assert_ne!(saved(&browser)[1], first[1]);
    browser.click(&format!("#parts button:nth-child({})", first_part + 1));
    settle(&browser, "plan");

    let [scene, plan] = saved(&browser);
    let route = format!("/v1/plan?part={first_part}&seed=99");
    let (_, judged) = server.post_form(&route, &[("scene", scene.as_bytes()), ("from", plan.as_bytes())]);
    let (ours, theirs) = (&serde_json::from_str::<Value>(&plan).unwrap()["plans"][0], &judged["plans"][0]);
    assert!(ours.is_object() && theirs["base"] == ours["base"], "{}", judged["reason"]);
    assert!((number(&ours["success"]["estimate"]) - number(&theirs["success"]["estimate"])).abs() <= 0.05);

    let drawn = |key: &str| {
        browser.send("#opened", key);
        browser.eval("new Promise(done => requestAnimationFrame(() => done($('#stage').toDataURL())))")
    };
    assert!(drawn(HOME_KEY) != drawn(END_KEY), "the arm should move with the scrubber");
    assert_eq!(browser.complaints(), Vec::<Value>::new());
}

#[test]
fn every_sample_works_with_one_click_and_a_bad_file_is_explained() {
    let (server, scratch) = (Server::start(), Scratch::new());
    let browser = Browser::open(&server.url);
    for (view, samples, result) in [
        ("detect", "#photo-samples", "$('#boxes g')"),
        (
            "plan",
            "#kitchen-samples",
            "$('#verdict').dataset.verdict === ($('#length-row').hidden ? 'go' : 'look_again')",
        ),
    ] {
        browser.click(&format!("#show-{view}"));
        for sample in 1..=number(&browser.eval(&format!("$('{samples}').children.length"))) as usize {
            settle(&browser, view);
            browser.click(&format!("{samples} button:nth-child({sample})"));
            settle(&browser, view);
            assert_eq!(
                browser.eval(&format!("Boolean({result})")),
                true,
                "{view} sample {sample}: {}",
                browser.eval("$('#reason').textContent")
            );
        }
    }
    assert_eq!(browser.complaints(), Vec::<Value>::new());
    browser.click("#show-detect");
    browser.send("#photo-file", &scratch.write("scan.jpg", "%PDF-1.4"));
    browser.wait("$('#detect-status').textContent.includes('this is a PDF') && $('#detect-result').hidden");
}

#[test]
fn the_module_for_browsers_without_relaxed_simd_plans_alike() {
    let scratch = Scratch::new();
    let read = |name: &str| std::fs::read(format!("{}/{name}", bundle())).unwrap();
    assert!(read("leeway_web_bg.wasm") != read("leeway_web_fused.wasm"));
    scratch.write("leeway_web.js", read("leeway_web.js"));
    // Chromium has relaxed SIMD, so it asks for this file alone.
    scratch.write("leeway_web_fused.wasm", read("leeway_web_bg.wasm"));
    let [color, depth] = ["jpg", "depth.png"].map(|ending| own(&format!("static/samples/kitchen-2.{ending}")));
    let [plain, fused] = [scratch.path(""), bundle()].map(|folder| {
        let server = Server::with(&["--bundle", &folder]);
        let browser = Browser::open(&server.url);
        let [_, plan] =
            plan_frame(&browser, &[("#color-file", &color), ("#depth-file", &depth), ("#intrinsics", INTRINSICS)]);
        assert_eq!(browser.complaints(), Vec::<Value>::new());
        serde_json::from_str::<Value>(&plan).unwrap()
    });
    let odds = |plan: &Value| number(&plan["plans"][0]["success"]["estimate"]);
    assert!(plain["verdict"] == fused["verdict"] && (odds(&plain) - odds(&fused)).abs() <= 0.02, "{plain} {fused}");
}

#[test]
fn the_referee_passes_the_browsers_plan_for_a_real_frame() {
    let Some(referee) = Referee::find() else { return };
    let (server, scratch) = (Server::start(), Scratch::new());
    let browser = Browser::open(&server.url);
    let [color, depth] = ["color.jpg", "depth.png"].map(|ending| {
        std::fs::canonicalize(reference(&format!("data/redkitchen/frame-000120.{ending}")).unwrap()).unwrap()
    });
    let camera =
        [("#intrinsics", "525,525,320,240"), ("#depth-intrinsics", "585,585,320,240"), ("#color-offset", "0.025,0,0")];
    let [scene, plan] = plan_frame(
        &browser,
        &[&[("#color-file", color.to_str().unwrap()), ("#depth-file", depth.to_str().unwrap())], &camera[..]].concat(),
    );
    assert!(scene.contains("[640,480]"));
    referee.passes(&scratch.write("scene.json", scene), &scratch.write("plan.json", plan), picked(&browser));
}

#[test]
fn two_plans_meet_the_same_truths_and_the_slider_ranks_again() {
    let server = Server::start();
    let browser = Browser::open(&server.url);
    browser.click("#show-plan");
    settle(&browser, "plan");
    let odds =
        || number(&serde_json::from_str::<Value>(&saved(&browser)[1]).unwrap()["plans"][0]["success"]["estimate"]);
    let usual = odds();
    browser.send("#sigma", END_KEY);
    settle(&browser, "plan");
    assert!(odds() < usual - 0.02, "{} against {usual}", odds());

    (0..9).for_each(|_| browser.click("#duel-more"));
    let counts = browser.eval("[0, 1].map(side => $('#duel-count-' + side).textContent.match(/\\d+/g).map(Number))");
    let [trusting, robust] = [0, 1].map(|side| numbers(&counts[side]));
    assert!(trusting[1] == robust[1] && robust[1] >= 1000.0 && trusting[0] < robust[0], "{counts}");
    assert!((robust[0] / robust[1] - odds()).abs() < 0.06, "{counts} against {}", odds());
    assert_eq!(browser.complaints(), Vec::<Value>::new());
}

#[test]
fn a_plain_photo_is_planned_for_and_dragging_corrects_it() {
    let server = Server::start();
    let browser = Browser::open(&server.url);
    let [guessed, _] = plan_frame(&browser, &[("#color-file", &own("static/samples/kitchen-2.jpg"))]);
    let part = |scene: &str| serde_json::from_str::<Value>(scene).unwrap()["parts"][picked(&browser)].take();
    let now = || {
        settle(&browser, "plan");
        part(&saved(&browser)[0])
    };
    browser.send("#length", "0.4\t");
    let measured = now();
    assert!(
        (number(&measured["panel"]["left"]) + number(&measured["panel"]["right"]) - 0.4).abs() < 0.06,
        "{measured}"
    );
    assert_ne!(measured["handle"], part(&guessed)["handle"]);

    browser.drag("#grips circle:last-child", [0, 12]);
    let lowered = now();
    assert!(number(&lowered["panel"]["above"]) > number(&measured["panel"]["above"]) + 0.01, "{lowered}");
    browser.drag("#grips circle:nth-of-type(1)", [-6, -6]);
    assert!(number(&now()["sigma"]["yaw"]) < 0.5 * number(&lowered["sigma"]["yaw"]), "corners tell the heading");
    browser.click("#undo");
    assert_eq!(now(), part(&guessed));
    assert_eq!(browser.complaints(), Vec::<Value>::new());
}

/// Drops files on an element, by way of an input that WebDriver can fill.
fn drop_files(browser: &Browser, selector: &str, paths: &[&str]) {
    browser.eval(
        "($('#carrier')?.remove(), $('nav').insertAdjacentHTML('beforeend', '<input id=carrier type=file multiple>'))",
    );
    browser.send("#carrier", &paths.join("\n"));
    let files = "[...$('#carrier').files].reduce((all, file) => (all.items.add(file), all), new DataTransfer())";
    browser.eval(&format!("$('{selector}').dispatchEvent(new DragEvent('drop', {{dataTransfer: {files}}}))"));
}

#[test]
fn two_dropped_files_are_calibrated_in_the_browser_and_a_dropped_profile_is_used() {
    let (server, scratch, data) = (Server::start(), Scratch::new(), Simulated::new(200, 1));
    let browser = Browser::open(&server.url);
    settle(&browser, "detect");
    let requests =
        || browser.eval("performance.getEntriesByType('resource').filter(it => it.name.includes('/v1/')).length");
    let saved = |what: &str| browser.eval(&format!("fetch($('#save-{what}').href).then(file => file.json())"));
    let (before, labels) = (requests(), scratch.write("a.json", data.labels.to_string()));
    let utf16: Vec<u8> = format!("\u{feff}{}", data.results).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let results = scratch.write("b.json", utf16);
    browser.click("#show-calibrate");
    browser.click("#fit-budget option[value=keep]");
    drop_files(&browser, "#calibrate", &[&results, &labels]);
    browser.wait("!$('#fit-result').hidden");

    let native = leeway(&[
        "calibrate",
        "--labels",
        &labels,
        "--detections",
        &results,
        "--out",
        &scratch.path("p.json"),
        "--keep",
        "0.95",
    ])
    .json();
    let profile = browser.eval("fetch($('#save-profile').href).then(file => file.text())");
    let (figures, profile) = (saved("figures"), scratch.write("saved.json", profile.as_str().unwrap()));
    assert_eq!(figures["score_threshold"]["threshold"], native["score_threshold"]["threshold"]);
    assert!((number(&figures["signals"]["risk"]["auroc"]) - number(&native["signals"]["risk"]["auroc"])).abs() < 0.005);
    let keeps = |rows: &Value| items(rows).iter().map(|row| row["keep"].clone()).collect::<Vec<_>>();
    let filtered = keeps(&leeway(&["filter", "--detections", &results, "--profile", &profile]).json());
    assert_eq!(keeps(&saved("filtered")), filtered);
    let report = "new DOMParser().parseFromString($('#report').srcdoc, 'text/html')";
    assert_eq!(
        browser.eval(&format!(
            "[{report}.body.textContent.includes('<img src=x onerror=alert(1)>'), {report}.images.length]"
        )),
        serde_json::json!([true, 0])
    );

    browser.click("#labels-remove");
    drop_files(&browser, "#calibrate", &[&profile]);
    browser.wait("!$('#fit-result').hidden && $('#report').hidden");
    assert_eq!((keeps(&saved("filtered")), requests()), (filtered, before));

    let mut strict = crate::support::json_file(&own("static/models/detr.profile.json"));
    strict["default"]["budget"] = serde_json::json!({"remove": 0.99});
    browser.click("#show-detect");
    drop_files(&browser, "#detect", &[&scratch.write("strict.json", strict.to_string())]);
    browser.wait("$('#budget-text').textContent.includes('Remove at least 99.0%')");
    assert_eq!(browser.complaints(), Vec::<Value>::new());
}
