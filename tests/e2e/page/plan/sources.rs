//! Samples, scene files, uploads and second looks.

use serde_json::{Value, json};

use super::{WITHOUT_WEBGL, open_still, plan_frame, press, rest, saved, saved_part, text, trace};
use crate::page::{after, assert_quiet, give_files, requests};
use crate::support::{INTRINSICS, Scratch, Server, items, number, numbers, own};

/// A flag, a field or an index in what the view says.
const JARGON: &str = r"$('#plan').textContent.match(/--\w|[a-z]_[a-z]|`|\w\[|sigma/g)";

#[test]
fn each_sample_and_a_scene_file_get_a_plain_sentence_and_a_bad_file_is_explained() {
    let (server, scratch) = (Server::start(), Scratch::new());
    let browser = open_still(&server, WITHOUT_WEBGL);
    let shared_ids = "$$('[id]').map(it => it.id).filter((id, place, all) => all.indexOf(id) < place)";
    assert_eq!(browser.eval(shared_ids), json!([]), "the views are one tree");
    for (sample, verdict) in (1..).zip(["go", "go", "go", "look_again"]) {
        press(&browser, &format!("#kitchen-samples button:nth-child({sample})"));
        let sentence = text(&browser, "#sentence");
        assert_eq!(browser.result("plan")["verdict"], verdict, "sample {sample}");
        assert!(sentence.contains(" m out") && sentence.ends_with(" times in 100."), "{sentence}");
        assert_eq!(browser.eval(JARGON), Value::Null);
    }
    give_files(&browser, "drop", &[&scratch.write("scene.json", r#"{"parts": 1}"#)]);
    browser.refuses("plan", "scene.json: not a scene");

    let written = std::fs::read_to_string(own("tests/fixtures/scene.json")).unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{written}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    give_files(&browser, "drop", &[&scratch.write("Scene.JSON", utf16)]);
    rest(&browser);
    let scene: Value = serde_json::from_str(&written).unwrap();
    assert!(numbers(&browser.result("plan")["part"]["handle"]) == numbers(&scene["parts"][0]["handle"]));

    let stopped = json!({
        "parts": [{"kind": "left_hinged", "handle": [0.04, 0.35, 0.7], "yaw": 0, "handle_axis": "vertical",
                   "panel": {"left": 0.35, "right": 0.05, "below": 0.55, "above": 0.1}}],
        "boxes": [{"center": [0.33, 0.05, 0.15], "size": [0.04, 0.04, 0.3]}],
    });
    give_files(&browser, "drop", &[&scratch.write("stopped.json", stopped.to_string())]);
    rest(&browser);
    let degrees = 90.0 * number(&browser.result("plan")["can_open"]);
    assert_eq!(text(&browser, "#verdict"), format!("It opens to {degrees:.0}°, not all the way"));
    assert_eq!(browser.eval(JARGON), Value::Null);
    assert_eq!(requests(&browser, "/v1/"), 0);
    assert_quiet(&browser);
}

#[test]
fn a_refused_file_or_number_is_named_in_plain_words_and_costs_no_correction() {
    let (server, scratch) = (Server::start(), Scratch::new());
    let browser = open_still(&server, WITHOUT_WEBGL);
    press(&browser, "#mode-correct");
    press(&browser, "#kind option:last-child");
    let corrected = saved(&browser, "scene");
    let refuses = |cause: &str, give: &dyn Fn()| {
        let [state, said] = after(&browser, "plan", give);
        assert!(state == "error" && said.contains(cause) && !said.contains(['<', '-']), "{said}");
        assert_eq!(
            browser.eval("[$('#plan-retry'), $('#answer')].map(it => it.checkVisibility())"),
            json!([false, true])
        );
        assert!(saved(&browser, "scene") == corrected);
    };
    refuses("PDF", &|| give_files(&browser, "drop", &[&scratch.write("doc.pdf", "%PDF-1.7")]));
    refuses("on Calibrate", &|| browser.send("#frame-file", &scratch.write("rows.json", r#"[{"image_id": 1}]"#)));
    refuses("not a robot", &|| browser.send("#robot-file", &own("tests/fixtures/scene.json")));
    browser.click("#with-depth");
    browser.send("#color-file", &own("static/samples/kitchen-2.jpg"));
    browser.send("#camera-height", "140 cm");
    refuses("“140 cm” won't do for the camera height: it takes a number", &|| browser.click("#find"));
    press(&browser, "#undo");
    assert_ne!(saved_part(&browser)["kind_source"], "given");
}

#[test]
fn a_photo_takes_no_numbers_of_an_earlier_camera_and_a_second_look_adds_to_it() {
    let server = Server::start();
    let browser = open_still(&server, WITHOUT_WEBGL);
    let [color, depth] = ["jpg", "depth.png"].map(|ending| own(&format!("static/samples/kitchen-2.{ending}")));
    plan_frame(&browser, &[("#color-file", &color), ("#depth-file", &depth), ("#intrinsics", INTRINSICS)]);
    browser.click("#with-depth");
    browser.send("#frame-file", &color);
    rest(&browser);
    let photo = saved(&browser, "scene");
    assert_eq!(photo["photo"]["focal_source"], "estimated");

    let rough = saved_part(&browser);
    browser.send("#look-file", &[color.as_str(), &depth].join("\n"));
    browser.refuses("plan", "numbers are from the last frame");
    press(&browser, "#find");
    assert!(text(&browser, "#hint").contains("Tap the front") && browser.eval("$('#answer').hidden") == true);
    let [x, y] = numbers(&rough["picture"]["handle_px"])[..] else { panic!("{rough}") };
    trace(&browser, &[[x, y]]);
    let joined = saved_part(&browser);
    assert!(number(&joined["sigma"]["out"]) < 0.3 * number(&rough["sigma"]["out"]), "{joined}");
    assert!(!items(&browser.result("plan")["reason_codes"]).contains(&"photo_only".into()));
    press(&browser, "#mode-correct");
    press(&browser, "#undo");
    assert!(saved(&browser, "scene") == photo);

    browser.send("#look-file", &color);
    browser.wait("!$('#look-note').hidden");
    rest(&browser);
    assert!(text(&browser, "#look-text").contains("in the first look"));
    press(&browser, "#drop-look");
    assert!(saved(&browser, "scene") == photo && browser.eval("$('#look-note').hidden") == true);

    plan_frame(&browser, &[("#color-file", &color)]);
    assert_eq!(saved(&browser, "scene")["photo"]["focal_source"], "estimated");
    assert_quiet(&browser);
}
