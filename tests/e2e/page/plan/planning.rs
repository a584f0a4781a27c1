//! The browser's plans, for each robot, against the server's and the referee's.

use serde_json::Value;

use super::{WITHOUT_WEBGL, open_still, plan_frame, press, rest, saved, text};
use crate::page::{END_KEY, HOME_KEY, assert_quiet, give_files, requests};
use crate::referee::Referee;
use crate::support::{
    INTRINSICS, Ran, Scratch, Server, bundle, items, json_file, leeway, number, numbers, own, python, reference,
};
use crate::webdriver::Browser;

fn plan_oak_kitchen(browser: &Browser) {
    let [color, depth] = ["jpg", "depth.png"].map(|ending| own(&format!("static/samples/kitchen-2.{ending}")));
    plan_frame(browser, &[("#color-file", &color), ("#depth-file", &depth), ("#intrinsics", INTRINSICS)]);
}

/// How many tries each side of the trial opens, and of how many.
fn counts(browser: &Browser) -> [Vec<f64>; 2] {
    let counts = browser.eval("[0, 1].map(side => $('#duel-count-' + side).textContent.match(/\\d+/g).map(Number))");
    [0, 1].map(|side| numbers(&counts[side]))
}

#[test]
fn the_server_agrees_with_the_browsers_plan_for_the_front_that_the_saved_scene_picks() {
    let server = Server::start();
    let browser = open_still(&server, WITHOUT_WEBGL);
    plan_oak_kitchen(&browser);
    let (first, before) = (saved(&browser, "plan"), requests(&browser, "/v1/"));
    press(&browser, "#parts button[aria-pressed=false]:not(:first-child)");
    assert_eq!(requests(&browser, "/v1/"), before);
    let other = saved(&browser, "plan")["part"].take();
    let (_, unasked) = server.post_form("/v1/plan", &[("scene", saved(&browser, "scene").to_string().as_bytes())]);
    assert!(other != first["part"] && other["index"] != 0 && unasked["part"] == other, "{other} {}", unasked["part"]);
    press(&browser, &format!("#parts button:nth-child({})", number(&first["part"]["index"]) + 1.0));

    let [scene, plan] = ["scene", "plan"].map(|what| saved(&browser, what));
    let [scene_text, plan_text] = [&scene, &plan].map(Value::to_string);
    let (_, judged) =
        server.post_form("/v1/plan?seed=99", &[("scene", scene_text.as_bytes()), ("from", plan_text.as_bytes())]);
    let (ours, theirs) = (&plan["plans"][0], &judged["plans"][0]);
    assert!(ours.is_object() && theirs["base"] == ours["base"], "{}", judged["reason"]);
    assert!((number(&ours["success"]["estimate"]) - number(&theirs["success"]["estimate"])).abs() <= 0.05);
    assert_quiet(&browser);
}

#[test]
fn the_module_for_browsers_without_relaxed_simd_plans_alike() {
    let scratch = Scratch::new();
    let read = |name: &str| std::fs::read(format!("{}/{name}", bundle())).unwrap();
    assert!(read("planner_bg.wasm") != read("planner_fused.wasm"));
    ["page.js", "page_bg.wasm", "viewer.js", "viewer_bg.wasm", "fitter.js", "planner.js"]
        .iter()
        .for_each(|name| drop(scratch.write(name, read(name))));
    // Chromium has relaxed SIMD, so it asks for this file alone.
    scratch.write("planner_fused.wasm", read("planner_bg.wasm"));
    let [plain, fused] = [scratch.path(""), bundle()].map(|folder| {
        let browser = open_still(&Server::with(&["--bundle", &folder]), WITHOUT_WEBGL);
        assert_quiet(&browser);
        browser.result("plan")
    });
    let odds = |plan: &Value| number(&plan["plans"][0]["success"]["estimate"]);
    assert!(plain["verdict"] == fused["verdict"] && (odds(&plain) - odds(&fused)).abs() <= 0.02, "{plain} {fused}");
}

#[test]
fn the_referee_passes_the_browsers_plan_for_a_real_frame() {
    let Some(referee) = Referee::find() else { return };
    let (server, scratch) = (Server::start(), Scratch::new());
    let browser = open_still(&server, WITHOUT_WEBGL);
    let [color, depth] = ["color.jpg", "depth.png"].map(|ending| {
        std::fs::canonicalize(reference(&format!("data/redkitchen/frame-000120.{ending}")).unwrap()).unwrap()
    });
    let camera =
        [("#intrinsics", "525,525,320,240"), ("#depth-intrinsics", "585,585,320,240"), ("#color-offset", "0.025,0,0")];
    plan_frame(
        &browser,
        &[&[("#color-file", color.to_str().unwrap()), ("#depth-file", depth.to_str().unwrap())], &camera[..]].concat(),
    );
    let [scene, plan] = ["scene", "plan"].map(|what| saved(&browser, what));
    assert_eq!(numbers(&scene["camera"]["size"]), [640.0, 480.0]);
    let picked = number(&scene["picked"]) as usize;
    referee.passes(
        &scratch.write("scene.json", scene.to_string()),
        &scratch.write("plan.json", plan.to_string()),
        picked,
    );
}

#[test]
fn two_plans_meet_the_same_truths_and_what_is_supposed_is_never_saved() {
    let server = Server::start();
    let browser = open_still(&server, WITHOUT_WEBGL);
    let measured = ["scene", "plan"].map(|what| saved(&browser, what));
    let odds = || number(&browser.result("plan")["plans"][0]["opens"]["estimate"]);
    let carried_sigma = || browser.result("plan")["scene"]["parts"][0]["sigma"].take();
    let usual = odds();
    let sigma = carried_sigma();
    press(&browser, "#mode-compare");
    for key in [HOME_KEY, END_KEY] {
        browser.send("#sigma", key);
        rest(&browser);
        assert!(saved(&browser, "scene") == measured[0] && saved(&browser, "plan")["plans"] == measured[1]["plans"]);
        assert!(sigma.is_object() && carried_sigma() == sigma);
    }
    assert!(odds() < usual - 0.02, "{} against {usual}", odds());
    assert!(
        browser.eval("$('#what-if').checkVisibility()") == true && text(&browser, "#what-if").contains("4.00 times")
    );

    press(&browser, "#truths option:last-child");
    let [trusting, robust] = counts(&browser);
    assert!(trusting[1] == 1000.0 && robust[1] == 1000.0 && trusting[0] < robust[0], "{trusting:?} {robust:?}");
    assert!((robust[0] / robust[1] - odds()).abs() < 0.06, "{robust:?} against {}", odds());
    press(&browser, "#as-measured");
    assert_eq!(odds(), usual);

    press(&browser, "#kitchen-samples button:last-child");
    let [_, robust] = counts(&browser);
    let stated = number(&browser.result("plan")["plans"][0]["success"]["estimate"]);
    assert!((robust[0] / robust[1] - stated).abs() < 0.06, "a photo's trial: {robust:?} against {stated}");
    assert_quiet(&browser);
}

#[test]
fn the_mobile_robot_is_the_one_that_its_urdf_describes() {
    let (server, scratch) = (Server::start(), Scratch::new());
    let browser = open_still(&server, WITHOUT_WEBGL);
    press(&browser, "#robots button:nth-child(2)");
    let [scene, plan] = ["scene", "plan"].map(|what| saved(&browser, what));
    assert!(plan["robot"] == "leeway_rover" && text(&browser, "#sentence").starts_with("Park"), "{}", plan["reason"]);
    let [scene, from] =
        [("scene.json", &scene), ("plan.json", &plan)].map(|(name, it)| scratch.write(name, it.to_string()));
    let urdf = own("static/leeway/rover.urdf");
    let again = leeway(&["plan", &scene, "--robot", &urdf, "--drive", "omnidirectional", "--from", &from]).json();
    assert!(
        plan["plans"][0].is_object() && again["plans"][0]["base"] == plan["plans"][0]["base"],
        "{}",
        again["reason"]
    );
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

    let browser = open_still(&server, WITHOUT_WEBGL);
    let drawn = || {
        rest(&browser);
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
    press(&browser, "#mode-compare");
    let [_, robust] = counts(&browser);
    assert!((robust[0] / robust[1] - number(&best["opens"]["estimate"])).abs() < 0.15, "{robust:?}");
    press(&browser, "#mode-watch");

    browser.send("#robot-file", &scratch.write("arm.urdf", "<robot/>"));
    browser.refuses("plan", "Prepare arm.urdf first");
    browser.send("#robot-file", &scratch.write("arm.json", r#"{"mount": 1}"#));
    browser.refuses("plan", "not a prepared robot");
    assert!(text(&browser, "#robot-name") != "arm.json" && !text(&browser, "#plan-status").contains('`'));
    browser.send("#robot-file", &own("static/samples/cat.jpg"));
    browser.refuses("plan", "not a prepared robot");
    assert!(text(&browser, "#sentence").contains("in 100"));
    browser.click("#robots button:first-child");
    assert!(drawn()["robot"].is_null());
    assert_eq!(requests(&browser, "/v1/"), 0);
    assert_quiet(&browser);
}
