//! The Plan view.

use serde_json::Value;

use super::{END_KEY, HOME_KEY, assert_quiet, give_files, requests};
use crate::referee::Referee;
use crate::support::{
    INTRINSICS, Ran, Scratch, Server, bundle, items, json_file, leeway, number, numbers, own, python, reference,
};
use crate::webdriver::Browser;

/// Uploads a frame, and gives the scene and the plan that the page saves.
fn plan_frame(browser: &Browser, fields: &[(&str, &str)]) -> [String; 2] {
    browser.click("#show-plan");
    browser.click("#with-depth");
    fields.iter().for_each(|(selector, text)| browser.send(selector, text));
    browser.click("#find");
    browser.settle("plan");
    saved(browser)
}

fn saved(browser: &Browser) -> [String; 2] {
    ["scene", "plan"]
        .map(|what| String::from_utf8(browser.download(&format!("#save-{what}"), &format!("{what}.json"))).unwrap())
}

fn picked(browser: &Browser) -> usize {
    number(&browser.eval("$$('#parts button').findIndex(button => button.ariaPressed === 'true')")) as usize
}

#[test]
fn the_server_agrees_with_the_browsers_plan() {
    let server = Server::start();
    let browser = Browser::open(&server.url);
    let [color, depth] = ["jpg", "depth.png"].map(|ending| own(&format!("static/samples/kitchen-2.{ending}")));
    let first = plan_frame(&browser, &[("#color-file", &color), ("#depth-file", &depth), ("#intrinsics", INTRINSICS)]);
    let (first_part, before) = (picked(&browser), requests(&browser, "/v1/"));
    browser.click("#parts button[aria-pressed=false]");
    browser.settle("plan");
    assert_eq!(requests(&browser, "/v1/"), before);
    assert_ne!(saved(&browser)[1], first[1]);
    browser.click(&format!("#parts button:nth-child({})", first_part + 1));
    browser.settle("plan");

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
    let before = drawn(END_KEY);
    browser.drag("#stage", [80, 20]);
    assert!(drawn(END_KEY) != before, "a drag should turn the view");
    let picture = image::load_from_memory(&browser.download("#save-stage", "plan.png")).unwrap();
    assert_eq!([picture.width(), picture.height()], [840, 560]);
    assert_quiet(&browser);
}

#[test]
fn the_module_for_browsers_without_relaxed_simd_plans_alike() {
    let scratch = Scratch::new();
    let read = |name: &str| std::fs::read(format!("{}/{name}", bundle())).unwrap();
    assert!(read("planner_bg.wasm") != read("planner_fused.wasm"));
    ["page.js", "page_bg.wasm", "fitter.js", "planner.js"]
        .iter()
        .for_each(|name| drop(scratch.write(name, read(name))));
    // Chromium has relaxed SIMD, so it asks for this file alone.
    scratch.write("planner_fused.wasm", read("planner_bg.wasm"));
    let [color, depth] = ["jpg", "depth.png"].map(|ending| own(&format!("static/samples/kitchen-2.{ending}")));
    let [plain, fused] = [scratch.path(""), bundle()].map(|folder| {
        let server = Server::with(&["--bundle", &folder]);
        let browser = Browser::open(&server.url);
        let [_, plan] =
            plan_frame(&browser, &[("#color-file", &color), ("#depth-file", &depth), ("#intrinsics", INTRINSICS)]);
        assert_quiet(&browser);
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
    browser.settle("plan");
    let odds = || number(&serde_json::from_str::<Value>(&saved(&browser)[1]).unwrap()["plans"][0]["opens"]["estimate"]);
    let usual = odds();
    browser.send("#sigma", END_KEY);
    browser.settle("plan");
    assert!(odds() < usual - 0.02, "{} against {usual}", odds());

    (0..9).for_each(|_| browser.click("#duel-more"));
    browser.wait("$('#duel-count-1').textContent.match(/of \\d{4}/)");
    let counts = browser.eval("[0, 1].map(side => $('#duel-count-' + side).textContent.match(/\\d+/g).map(Number))");
    let [trusting, robust] = [0, 1].map(|side| numbers(&counts[side]));
    assert!(trusting[1] == robust[1] && robust[1] >= 1000.0 && trusting[0] < robust[0], "{counts}");
    assert!((robust[0] / robust[1] - odds()).abs() < 0.06, "{counts} against {}", odds());
    assert_quiet(&browser);
}

#[test]
fn a_plain_photo_is_planned_for_and_dragging_corrects_it() {
    let server = Server::start();
    let browser = Browser::open(&server.url);
    let [guessed, _] = plan_frame(&browser, &[("#color-file", &own("static/samples/kitchen-2.jpg"))]);
    let part = |scene: &str| serde_json::from_str::<Value>(scene).unwrap()["parts"][picked(&browser)].take();
    let now = || {
        browser.settle("plan");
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
    assert!(number(&now()["sigma"]["yaw"]) > 0.5 * number(&lowered["sigma"]["yaw"]), "one corner tells little");
    browser.click("#undo");
    assert_eq!(now(), part(&guessed));
    assert_quiet(&browser);
}

#[test]
fn each_sample_and_a_scene_file_are_planned_for_and_a_bad_one_is_explained() {
    let (server, scratch) = (Server::start(), Scratch::new());
    let browser = Browser::open(&format!("{}/embed.html?view=plan", server.url));
    for (sample, verdict) in (1..).zip(["go", "go", "go", "look_again"]) {
        browser.click(&format!("#kitchen-samples button:nth-child({sample})"));
        browser.settle("plan");
        assert_eq!(browser.result("plan")["verdict"], verdict, "sample {sample}");
    }
    give_files(&browser, "drop", &[&scratch.write("scene.json", r#"{"parts": 1}"#)]);
    browser.refuses("plan", "scene.json: not a scene");

    let text = std::fs::read_to_string(own("tests/fixtures/scene.json")).unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    give_files(&browser, "drop", &[&scratch.write("Scene.JSON", utf16)]);
    browser.settle("plan");
    let scene: Value = serde_json::from_str(&text).unwrap();
    assert!(numbers(&browser.result("plan")["part"]["handle"]) == numbers(&scene["parts"][0]["handle"]));
    assert_eq!(requests(&browser, "/v1/"), 0);
    assert_quiet(&browser);
}

#[test]
fn a_prepared_robot_is_planned_for_and_drawn_until_it_is_removed() {
    let Some(mut python) = python() else { return };
    let (server, scratch) = (Server::start(), Scratch::new());
    let catalogue = Ran::of(python.current_dir(own("")).args(["-B", "-m", "tools.robots", "list"])).json();
    let flags: Vec<&str> = items(&catalogue["Stretch 3"]).iter().map(|flag| flag.as_str().unwrap()).collect();
    let robot = scratch.path("stretch.robot.json");
    assert_eq!(leeway(&[&["robot", "--out", &robot], &flags[..]].concat()).code, 0);

    let browser = Browser::open(&format!("{}/embed.html?view=plan", server.url));
    browser.settle("plan");
    let drawn = || {
        browser.settle("plan");
        browser.send("#opened", END_KEY);
        browser.wait("!window.later || $('#stage').toDataURL() !== window.later");
        browser.eval("(window.later = $('#stage').toDataURL(), 0)");
        browser.result("plan")
    };
    // The drawer is longer than this arm's stroke, so the base must drive.
    let mut scene = json_file(&own("tests/fixtures/drawer.json"));
    scene["parts"][0]["travel"] = 0.6.into();
    let scene = scratch.write("scene.json", scene.to_string());
    give_files(&browser, "drop", &[&scene]);
    assert!(drawn()["robot"].is_null());

    give_files(&browser, "drop", &[&robot]);
    let answer = drawn();
    let best = &answer["plans"][0];
    assert!(answer["robot"].is_string() && best["bases"].is_array(), "{}", answer["reason"]);
    let plan = scratch.write("plan.json", answer.to_string());
    let again = leeway(&["plan", &scene, "--robot", &robot, "--from", &plan]).json();
    assert!(again["verdict"] == "go" && again["plans"][0]["gait"] == best["gait"], "{}", again["reason"]);
    let opened = browser.eval("Number($('#duel-count-1').textContent.match(/\\d+/)[0])");
    let tried = browser.eval("Number($('#duel-count-1').textContent.match(/\\d+$/)[0])");
    assert!(
        (number(&opened) / number(&tried) - number(&best["opens"]["estimate"])).abs() < 0.15,
        "{opened} of {tried}"
    );

    browser.send("#robot-file", &scratch.write("arm.urdf", "<robot/>"));
    browser.refuses("plan", "Prepare arm.urdf first");
    browser.send("#robot-file", &scene);
    browser.refuses("plan", "a prepared robot");
    browser.click("#robot-remove");
    assert!(drawn()["robot"].is_null());
    assert_eq!(requests(&browser, "/v1/"), 0);
    assert_quiet(&browser);
}
