//! Fronts that are drawn and dragged, their kinds, and known lengths.

use std::f64::consts::{FRAC_PI_2, PI};

use serde_json::{Value, json};

use super::{WITHOUT_WEBGL, along, lifted, move_mouse, open_still, press, rest, saved, saved_part, text, trace};
use crate::page::{assert_quiet, give_files};
use crate::support::{Scratch, Server, items, number, numbers};
use crate::webdriver::Browser;

const RIGHT_KEY: &str = "\u{E014}";
/// Selects what a field holds, and deletes it.
const CLEAR_KEYS: &str = "\u{E009}a\u{E000}\u{E003}";

/// A level camera 1 m up sees a wall at x = 2.4 with a drawer, and one at y = 1 with no front.
fn corner_of_room() -> Value {
    let steps = |from: f64, count: u8| (0..count).map(move |step| from + 0.02 * f64::from(step));
    let at_height = |z| steps(-1.0, 100).map(move |y| [2.4, y, z]).chain(steps(1.4, 50).map(move |x| [x, 1.0, z]));
    json!({
        "parts": [{"kind": "drawer", "kind_source": "inferred", "handle": [2.36, 0, 0.7], "yaw": PI, "handle_axis": "horizontal",
                   "panel": {"left": 0.2, "right": 0.2, "below": 0.1, "above": 0.1},
                   "sigma": {"out": 0.01, "right": 0.01, "up": 0.01, "yaw": 0.02, "radius": 0.02}}],
        "points": Vec::from_iter(steps(0.06, 50).flat_map(at_height)),
        "camera": {"size": [800, 600], "intrinsics": [500, 500, 400, 300],
                   "world_from_camera": [[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 1], [0, 0, 0, 1]]},
    })
}

fn pixel([x, y, z]: [f64; 3]) -> [f64; 2] {
    [400.0 - 500.0 * y / x, 300.0 + 500.0 * (1.0 - z) / x]
}

fn width(part: &Value) -> f64 {
    number(&part["panel"]["left"]) + number(&part["panel"]["right"])
}

#[track_caller]
fn assert_on_left_wall(part: &Value) {
    let is_on = (number(&part["handle"][1]) - 0.96).abs() < 0.01 && (number(&part["yaw"]) + FRAC_PI_2).abs() < 0.02;
    assert!(is_on, "{part}");
}

fn enter(browser: &Browser, field: &str, length: &str) {
    browser.send(field, &format!("{CLEAR_KEYS}{length}\t"));
    rest(browser);
}

#[test]
fn a_front_is_drawn_in_one_drag_refitted_as_it_moves_deleted_and_brought_back() {
    let (server, scratch) = (Server::start(), Scratch::new());
    let browser = open_still(&server, WITHOUT_WEBGL);
    give_files(&browser, "drop", &[&scratch.write("corner.json", corner_of_room().to_string())]);
    rest(&browser);
    press(&browser, "#add-part");
    trace(&browser, &[pixel([1.6, 1.0, 0.8]), pixel([2.05, 1.0, 0.3])]);
    let drawn = saved_part(&browser);
    assert_on_left_wall(&drawn);
    assert!((width(&drawn) - 0.45).abs() < 0.02 && text(&browser, "#hint").contains("handle"), "{drawn}");
    assert_ne!(browser.result("plan")["verdict"], "go", "nobody has seen its handle");
    trace(&browser, &[pixel([1.95, 0.96, 0.7])]);
    let handle = numbers(&saved_part(&browser)["handle"]);
    assert!((handle[0] - 1.95).abs() < 0.02 && (handle[2] - 0.7).abs() < 0.01, "{handle:?}");

    press(&browser, "#remove-part");
    assert_eq!(items(&saved(&browser, "scene")["parts"]).len(), 1);
    let before = text(&browser, "#part-text");
    move_mouse(&browser, &along(&browser, &[pixel([2.4, 0.13, 0.7]), pixel([1.75, 1.0, 0.6])]));
    browser.wait(&format!("$('#part-text').textContent !== {before:?}"));
    move_mouse(&browser, &[lifted()]);
    rest(&browser);
    assert_on_left_wall(&saved_part(&browser));

    press(&browser, "#add-part");
    trace(&browser, &[[300.0, 30.0], [500.0, 120.0]]);
    assert!(text(&browser, "#refusal").contains("no upright surface"));
    (0..2).for_each(|_| press(&browser, "#undo"));
    assert!(numbers(&saved_part(&browser)["handle"]) == handle && text(&browser, "#refusal").is_empty());
    assert_quiet(&browser);
}

#[test]
fn lengths_and_kinds_stay_with_their_own_things_and_a_corner_narrows_nothing_else() {
    let server = Server::start();
    let browser = open_still(&server, WITHOUT_WEBGL);
    press(&browser, "#kitchen-samples button:last-child");
    press(&browser, "#mode-correct");
    let pick = |place: usize| press(&browser, &format!("#parts button:nth-child({})", place + 1));
    let lengths = || browser.eval("$$('#lengths input').map(it => it.value)");
    pick(0);
    assert_eq!(lengths(), json!(["0.49", "", "", ""]));
    enter(&browser, "#front-width", "52 cm");
    pick(1);
    let before = saved_part(&browser);
    browser.send("#grips circle:nth-child(2)", RIGHT_KEY);
    rest(&browser);
    let nudged = saved_part(&browser);
    for error in ["out", "right", "up", "yaw", "radius"] {
        assert!(number(&nudged["sigma"][error]) > 0.95 * number(&before["sigma"][error]), "{error}: {nudged} {before}");
    }
    assert!(nudged["panel"] != before["panel"] && nudged["kind_source"] == before["kind_source"]);

    browser.drag("#grips circle:nth-child(3)", [0, 8]);
    rest(&browser);
    assert!((width(&saved_part(&browser)) / width(&before) - 1.0).abs() < 0.1 && lengths() == json!(["", "", "", ""]));
    press(&browser, "#kind option:last-child");
    let eye = (100.0 * number(&saved(&browser, "scene")["camera"]["world_from_camera"][2][3])).round() / 100.0;
    enter(&browser, "#eye-height", &eye.to_string());
    pick(0);
    let scene = saved(&browser, "scene");
    assert!(lengths() == json!(["0.52", "", "", eye.to_string()]) && (width(&scene["parts"][0]) - 0.52).abs() < 1e-3);
    assert!(scene["parts"][1]["kind"] == "top_hinged" && scene["camera"]["world_from_camera"][2][3] == eye);

    enter(&browser, "#front-width", "52");
    browser.wait("$('#front-width').value === '0.52'");
    assert!(text(&browser, "#refusal").contains("in metres") && saved(&browser, "scene") == scene);
    assert!(
        text(&browser, "#plan-status") == "Nothing was changed."
            && browser.eval("$('#plan-retry').checkVisibility()") == false
    );
    assert_quiet(&browser);
}
