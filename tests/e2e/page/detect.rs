//! The Detect view.

use image::{ImageEncoder, ImageFormat};
use serde_json::{Value, json};

use super::{END_KEY, HOME_KEY, HOSTILE_NAME, after, assert_quiet, give_files, requests};
use crate::support::{Scratch, Server, items, json_file, leeway, number, numbers, own};
use crate::webdriver::Browser;

#[test]
fn it_opens_worked_out_explains_a_box_and_gates_as_the_server_does() {
    let (server, photo) = (Server::start(), own("static/samples/astronaut.jpg"));
    let browser = Browser::open(&server.url);
    browser.settle("detect");
    let (before, mut verdicts) = (requests(&browser, "/"), Vec::new());
    assert_eq!(requests(&browser, "/v1/"), 0);
    let shown = browser.result("detect");
    let rejected = items(&shown["detections"]).iter().find(|detection| detection["keep"] == false).unwrap();
    let words = browser.eval("$('#why').textContent").to_string();
    for part in [
        format!("Rejected: {}", rejected["label"].as_str().unwrap()),
        format!("wrong is {:.0}%, past", 100.0 * number(&rejected["risk"])),
        format!("limit of {:.0}%", 100.0 * number(&shown["gate"]["threshold"])),
    ] {
        assert!(words.contains(&part), "{part} is not in {words}");
    }
    browser.click("#photo");
    assert_eq!(browser.eval("$('#why-title').textContent"), "✓ Kept: person");

    browser.click("#budget-kind option[value=keep]");
    for (key, keep) in [(HOME_KEY, 0.5), (END_KEY, 0.995)] {
        browser.send("#budget", key);
        let (_, served) = server.post(&format!("/v1/detect?keep={keep}"), &std::fs::read(&photo).unwrap());
        let keeps = |found: &Value| Vec::from_iter(items(&found["detections"]).iter().map(|it| it["keep"] == true));
        assert_eq!(keeps(&browser.result("detect")), keeps(&served));
        assert_eq!(browser.eval("$$('#rows .kept').length"), keeps(&served).iter().filter(|&&keep| keep).count());
        verdicts.push(keeps(&served));
    }
    assert!(verdicts[0] != verdicts[1] && requests(&browser, "/") == before);

    let saved = |button: &str, name: &str| serde_json::from_slice::<Value>(&browser.download(button, name)).unwrap();
    let printed = |format: &str| leeway(&["detect", &photo, "--keep", "0.995", "--format", format]).json();
    assert_eq!(saved("#save-json", "astronaut.json")["detections"], printed("json")["detections"]);
    let mut rows = printed("coco");
    rows.as_array_mut().unwrap().iter_mut().for_each(|row| {
        row["file_name"] = json!("astronaut.jpg");
        row.as_object_mut().unwrap().remove("leeway");
    });
    assert_eq!(saved("#save-coco", "astronaut.coco.json"), rows);
    let picture = image::load_from_memory(&browser.download("#save-png", "astronaut.boxes.png")).unwrap().into_rgb8();
    let ([_, top, right, bottom], scale) =
        (numbers(&shown["detections"][0]["box"]).try_into().unwrap(), 1200.0 / 512.0);
    assert_eq!(picture.get_pixel((right * scale) as u32, ((top + bottom) / 3.0 * scale) as u32).0, [0x2e, 0xe6, 0xc8]);
    assert_quiet(&browser);
}

#[test]
fn a_second_look_is_offered_for_samples_and_uploads() {
    let server = Server::start();
    let browser = Browser::open(&server.url);
    browser.settle("detect");
    assert!(browser.result("detect")["views"].is_null());
    browser.click("#tiles");
    browser.settle("detect");
    assert!(browser.result("detect")["views"].as_u64() > Some(0) && requests(&browser, "/v1/") == 0);
    browser.send("#photo-file", &own("static/samples/cat.jpg"));
    browser.wait("$('#credit').textContent === 'cat.jpg'");
    browser.settle("detect");
    assert!(browser.result("detect")["views"].is_number());
    assert_quiet(&browser);
}

#[test]
fn a_photo_comes_by_picker_drop_or_paste_and_is_shown_as_the_server_read_it() {
    let (server, scratch) = (Server::start(), Scratch::new());
    let browser = Browser::open(&server.url);
    let cat = image::open(own("static/samples/cat.jpg")).unwrap();
    let shows = |name: &str| {
        browser.wait(&format!("$('#credit').textContent === {name:?}"));
        browser.settle("detect");
        assert_eq!(browser.result("detect")["detections"][0]["label"], "cat");
        let pixels = "(pen => (pen.drawImage($('#photo'), 0, 0), pen.getImageData(0, 0, 600, 150).data))(new OffscreenCanvas(600, 150).getContext('2d'))";
        number(&browser.eval(&format!("{pixels}.reduce((sum, level, _, all) => sum + level / all.length, 0)")))
    };
    let name = format!("{HOSTILE_NAME}.jpg");
    browser.send("#photo-file", &scratch.write(&name, std::fs::read(own("static/samples/cat.jpg")).unwrap()));
    let upright = shows(&name);

    cat.save_with_format(scratch.path("scan.tif"), ImageFormat::Tiff).unwrap();
    give_files(&browser, "drop", &[&scratch.path("scan.tif")]);
    assert!((shows("scan.tif") - upright).abs() < 1.0);

    let (mut bytes, turned) = (Vec::new(), cat.rotate180().into_rgb8());
    let mut encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut bytes);
    encoder.set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x03\0\0\0\0\0\0\0".into()).unwrap();
    encoder.write_image(&turned, turned.width(), turned.height(), image::ExtendedColorType::Rgb8).unwrap();
    give_files(&browser, "paste", &[&scratch.write("turned.webp", bytes)]);
    assert!((shows("turned.webp") - upright).abs() < 1.0);

    let mut strict = json_file(&own("static/models/detr.profile.json"));
    strict["default"]["budget"] = json!({"remove": 0.99});
    give_files(&browser, "drop", &[&scratch.write("strict.json", strict.to_string())]);
    browser.wait("$('#budget-text').textContent.includes('Remove at least 99%')");
    assert_quiet(&browser);

    browser.send("#photo-file", &scratch.write("scan.jpg", "%PDF-1.4"));
    browser.refuses("detect", "is a PDF");
}

#[test]
fn a_wait_can_be_cancelled_and_tried_again() {
    let server = Server::start();
    let browser = Browser::open(&server.url);
    for (view, start) in [
        ("detect", "#photo-samples button:nth-child(3)"),
        ("plan", "#parts button:nth-child(3)"),
        ("calibrate", "#fit-sample"),
    ] {
        browser.click(&format!("#show-{view}"));
        browser.settle(view);
        let first = browser.result(view);
        let shown = browser.eval(&format!(
            "(heard.length = 0, $('{start}').click(), new Promise(done => setTimeout(() => {{
                done(['progress', 'cancel'].map(part => $('#{view}-' + part).checkVisibility()));
                $('#{view}-cancel').click();
            }})))"
        ));
        assert!(shown == json!([true, true]) && browser.outcome(view)[0] == "cancelled", "{view}: {shown}");
        assert_eq!(browser.eval("heard.some(it => it.type === 'result')"), false);
        browser.click(&format!("#{view}-retry"));
        browser.settle(view);
        assert_eq!(browser.result(view) == first, view == "calibrate", "{view}");
    }
    assert_quiet(&browser);
}

/// Has the cat sample answer with 30 boxes that the gate keeps, one under them that it rejects, and one that isn't judged.
const CROWD: &str = "void (window.fetch = (fetch => async (url, ...rest) => {
    const response = await fetch(url, ...rest);
    if (!url.endsWith('cat.jpg.json')) return response;
    const found = await response.json(), [first] = found.detections;
    const at = (x, risk, label = 'cat') => ({...first, label, risk, box: [x, 100, x + 60, 200]});
    const kept = Array.from({length: 30}, (_, place) => at(20 + 2 * place, 0.01));
    return Response.json({...found, detections: [at(300, 0.98), ...kept, at(50, 0.99), at(200, null, 'kite')]});
})(window.fetch))";
/// The colours of kept, rejected and unjudged boxes.
const COLORS: [[u8; 3]; 3] = [[0x2e, 0xe6, 0xc8], [0xff, 0xa2, 0x4d], [0xc3, 0xcc, 0xd2]];

/// How many pixels have each of those.
fn in_colors(picture: &image::RgbImage) -> [usize; 3] {
    COLORS.map(|color| picture.pixels().filter(|pixel| pixel.0 == color).count())
}

#[test]
fn verdicts_are_drawn_as_they_are_and_settings_outlast_a_refusal_and_a_reload() {
    let (server, scratch) = (Server::start(), Scratch::new());
    let browser = Browser::open(&server.url);
    browser.settle("detect");
    assert_eq!(browser.eval("location.hash"), "");
    let drawn = || {
        let address = browser.eval("$('#photo').toDataURL().split(',')[1]");
        let bytes = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, address.as_str().unwrap()).unwrap();
        image::load_from_memory(&bytes).unwrap().into_rgb8()
    };
    browser.eval(CROWD);
    after(&browser, "detect", || browser.click("#photo-samples button:nth-child(3)"));
    assert_eq!(browser.eval("$('#count').textContent"), "30 of 33 boxes kept, 1 not judged");
    // The picked box lies in the right half.
    let whole = drawn();
    let left = image::imageops::crop_imm(&whole, 0, 0, whole.width() / 3, whole.height()).to_image();
    assert!(in_colors(&left)[1] > 100, "{:?}", in_colors(&left));
    browser
        .eval("void (window.written = [], CanvasRenderingContext2D.prototype.fillText = text => written.push(text))");
    let saved = image::load_from_memory(&browser.download("#save-png", "cat.boxes.png")).unwrap().into_rgb8();
    let legend = image::imageops::crop_imm(&saved, 0, saved.height() - 85, saved.width(), 85).to_image();
    assert!(in_colors(&legend).iter().all(|&pixels| pixels > 20), "{:?}", in_colors(&legend));
    let written = browser.eval("written.join('|')").to_string();
    assert!(
        written.contains("30 kept|2 rejected|1 not judged") && written.contains("Remove at least 90% of"),
        "{written}"
    );

    browser.click("#budget-kind option[value=recall]");
    browser.send("#budget", END_KEY);
    assert_eq!(
        browser.eval("[$('#count').textContent, $('#gate-warning').checkVisibility()]"),
        json!(["33 boxes, not judged", true])
    );
    assert!(matches!(in_colors(&drawn()), [0, 0, (100..)]), "{:?}", in_colors(&drawn()));

    browser.click("#budget-kind option[value=keep]");
    browser.send("#budget", HOME_KEY);
    let mut of_other_weights = json_file(&own("static/models/detr.profile.json"));
    of_other_weights["model"]["weights"] = json!("other");
    for (name, text) in [("labels.json", "{}".into()), ("other.json", of_other_weights.to_string())] {
        let [state, _] = after(&browser, "detect", || give_files(&browser, "drop", &[&scratch.write(name, text)]));
        assert_eq!(state, "error");
    }
    after(&browser, "detect", || browser.click("#photo-samples button:nth-child(2)"));
    assert_eq!(browser.result("detect")["gate"]["budget"], json!({"keep": 0.5}));

    after(&browser, "detect", || browser.click("#tiles"));
    browser.click("#class option:nth-child(2)");
    browser.click("#with-rejected");
    let screen = || (browser.result("detect"), browser.eval("[$('#class').value, $('#with-rejected').checked]"));
    let before = screen();
    browser.wait("location.hash.includes('rejected=hidden')");
    browser.reload();
    browser.wait("$('#credit')?.textContent.includes('Michetti')");
    browser.settle("detect");
    assert_eq!(screen(), before);
}
