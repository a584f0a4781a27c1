//! The pictures, with WebGL2 and without, and the view on a phone.

use image::RgbImage;
use image::imageops::{FilterType, resize};
use serde_json::json;

use super::{WITH_WEBGL, WITHOUT_WEBGL, along, lifted, open_still, press, rest, trace};
use crate::page::{END_KEY, HOME_KEY, assert_quiet};
use crate::support::{Server, number, own};
use crate::webdriver::Browser;

/// Pictures are compared at this size, where the renderers' different smoothing doesn't show.
const COMPARED: [u32; 2] = [200, 150];

fn shrunk(picture: &RgbImage) -> RgbImage {
    resize(picture, COMPARED[0], COMPARED[1], FilterType::Triangle)
}

/// The share of the pixels that plainly differ.
fn changed(one: &RgbImage, other: &RgbImage) -> f64 {
    let differ =
        one.pixels().zip(other.pixels()).filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 32));
    differ.count() as f64 / f64::from(COMPARED[0] * COMPARED[1])
}

fn picture(browser: &Browser) -> RgbImage {
    rest(browser);
    shrunk(&image::load_from_memory(&browser.download("#save-stage", "plan.png")).unwrap().into_rgb8())
}

#[test]
fn both_renderers_draw_the_robot_into_the_photo_and_one_drag_gives_the_room() {
    let server = Server::start();
    let [with, without] = [(WITH_WEBGL, "webgl2"), (WITHOUT_WEBGL, "software")].map(|(flags, renderer)| {
        let browser = open_still(&server, flags);
        assert_eq!(browser.eval("$('#stage').dataset.renderer"), renderer);
        let [closed, open] = [HOME_KEY, END_KEY].map(|key| {
            browser.send("#opened", key);
            picture(&browser)
        });
        trace(&browser, &[[100.0, 100.0], [200.0, 130.0]]);
        let room = picture(&browser);
        press(&browser, "#mode-correct");
        let bare = picture(&browser);
        // SwiftShader remarks on each picture that is copied out of it.
        let mut complaints = browser.complaints();
        complaints.retain(|it| !it["message"].as_str().unwrap().contains("GPU stall due to ReadPixels"));
        assert!(complaints.is_empty(), "{complaints:?}");
        [bare, closed, open, room]
    });
    let photo = shrunk(&image::open(own("static/samples/kitchen-3.jpg")).unwrap().into_rgb8());
    let [bare, closed, open, room] = &with;
    let shares = [changed(&photo, bare), changed(bare, closed), changed(closed, open), changed(open, room)];
    assert!(
        shares[0] < 0.002 && (0.01..0.5).contains(&shares[1]) && shares[2] > 0.005 && shares[3] > 0.3,
        "{shares:?}"
    );
    let apart = Vec::from_iter(with.iter().zip(&without).map(|(one, other)| changed(one, other)));
    assert!(apart.iter().all(|&share| share < 0.01), "{apart:?}");
}

#[test]
fn on_a_phone_the_verdict_is_on_the_first_screen_and_two_fingers_zoom_the_photo() {
    let server = Server::start();
    let browser = open_still(&server, WITHOUT_WEBGL);
    browser.devtools(
        "Emulation.setDeviceMetricsOverride",
        json!({"width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": true}),
    );
    browser.devtools("Emulation.setTouchEmulationEnabled", json!({"enabled": true}));
    browser.go(&server.url);
    browser.wait("$('#show-plan')");
    browser.eval("$('#show-plan').click()");
    rest(&browser);
    assert_eq!(browser.eval("[scrollY, $('#answer').getBoundingClientRect().bottom < innerHeight]"), json!([0, true]));

    browser.eval("$('#stage').scrollIntoView({block: 'center'})");
    rest(&browser);
    let front_width = || number(&browser.eval("$('#marks polygon').getBoundingClientRect().width"));
    let before = front_width();
    let finger = |id: &str, from: f64, to: f64| {
        let steps = [along(&browser, &[[from, 300.0], [to, 300.0]]), vec![lifted()]].concat();
        json!({"type": "pointer", "id": id, "parameters": {"pointerType": "touch"}, "actions": steps})
    };
    browser.post("/actions", json!({"actions": [finger("left", 300.0, 150.0), finger("right", 500.0, 650.0)]}));
    rest(&browser);
    assert!((front_width() / before - 2.5).abs() < 0.1, "{} against {before}", front_width());
    assert_eq!(browser.eval("[visualViewport.scale, $('#show-photo').ariaPressed]"), json!([1, "true"]));
    assert_quiet(&browser);
}
