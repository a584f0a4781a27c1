//! An exported site on a plain file server, with no Leeway running.

use leeway_shared::core::bbox::BBox;
use serde_json::{Value, json};

use super::element::policy;
use super::file_server::FileServer;
use super::{END_KEY, HOSTILE_NAME, assert_plain, assert_quiet, give_files};
use crate::support::{Scratch, items, leeway, number, numbers, own, reference};
use crate::toy::{labelled_set, picture};
use crate::webdriver::Browser;

/// Exports to a sub-path.
fn export(scratch: &Scratch, flags: &[&str]) -> FileServer {
    let ran = leeway(&[&["export", &scratch.path("www/project/demo")], flags].concat());
    assert_eq!(ran.code, 0, "{}", ran.err);
    FileServer::start(&scratch.path("www"))
}

/// Uploads a photo, and gives what the page found in it.
fn detected(browser: &Browser, path: &str) -> Value {
    browser.send("#photo-file", path);
    browser.settle("detect");
    browser.result("detect")
}

#[test]
fn every_view_is_live_and_visitors_are_told_that_it_takes_no_uploads() {
    let scratch = Scratch::new();
    let server = export(&scratch, &[]);
    let embed = r#"<script type="module" src="demo/leeway/leeway.js"></script><leeway-demo></leeway-demo>"#;
    scratch.write("www/project/index.html", format!("<!doctype html>{}{embed}", policy("'self'")));
    let browser = Browser::open(&format!("{}/project/", server.url));
    browser.settle("detect");
    let threshold = || number(&browser.result("detect")["gate"]["threshold"]);
    let usual = threshold();
    browser.send("#budget", END_KEY);
    assert!(threshold() < usual);
    assert!(browser.eval("$('#photo-note').textContent").to_string().contains("shows only its samples"));
    give_files(&browser, "drop", &[&own("static/samples/cat.jpg")]);
    browser.refuses("detect", "shows only its samples");
    assert_plain(&browser, "detect");

    browser.go(&format!("{}/project/demo/", server.url));
    browser.settle("detect");
    browser.click("#show-plan");
    browser.settle("plan");
    let odds = || number(&browser.result("plan")["plans"][0]["success"]["estimate"]);
    let usual = odds();
    browser.click("#mode-compare");
    browser.settle("plan");
    browser.send("#sigma", END_KEY);
    browser.settle("plan");
    assert!(odds() < usual);
    browser.click("#show-calibrate");
    browser.settle("calibrate");
    assert!(number(&browser.result("calibrate")["signals"]["risk"]["auroc"]) > 0.7);
    assert!(server.asked("detector").is_empty() && server.asked("/v1").is_empty());
    assert_quiet(&browser);
}

#[test]
fn a_model_is_fetched_for_the_first_upload_and_its_names_are_text() {
    let scratch = Scratch::new();
    let names = format!("{{0: 'dog', 1: '{HOSTILE_NAME}'}}");
    let (model, profile) =
        (labelled_set(&scratch, "own.onnx", "", 1, &[("names", &names)]), scratch.path("profile.json"));
    scratch.write("data.yaml", format!("val: images\nnames: {names}"));
    let own = ["--model", &model, "--no-output-cache"];
    leeway(&[&["calibrate", "--labels", &scratch.path("data.yaml"), "--out", &profile], &own[..]].concat()).json();
    let (sample, upload) =
        (picture(&scratch, &format!("{HOSTILE_NAME}.png"), 240, 0), picture(&scratch, "new.png", 200, 0));
    let own = [&own[..], &["--profile", &profile]].concat();
    let server = export(&scratch, &[&own[..], &["--images", &sample, "--publish-model"]].concat());
    let embed = r#"<script type="module" src="project/demo/leeway/leeway.js"></script><leeway-demo></leeway-demo>"#;
    scratch.write("www/index.html", format!("<!doctype html>{}{embed}", policy("'self'")));
    let browser = Browser::open(&server.url);
    browser.settle("detect");
    let texts = "['#photo-samples', '#rows label', '#why-title', '#class', '#credit'].map(it => $(it).textContent)";
    assert!(items(&browser.eval(texts)).iter().all(|text| text.as_str().unwrap().contains(HOSTILE_NAME)));
    assert!(
        browser.eval("$('img')").is_null() && server.asked("detector").is_empty() && server.asked("model/").is_empty()
    );

    let native = leeway(&[&["detect", &upload, "--format", "json"], &own[..]].concat()).json();
    assert_agree(&detected(&browser, &upload), &native);
    assert_eq!(
        browser.eval("heard.some(it => it.message?.startsWith('Fetching the detector') && it.done === it.total)"),
        true
    );
    browser.send("#photo-file", &scratch.write("scan.jpg", "%PDF-1.4"));
    browser.refuses("detect", "is a PDF");
    assert_agree(&detected(&browser, &upload), &native);
    assert_eq!(server.asked("network.onnx").len(), 1);

    give_files(&browser, "drop", &[&crate::support::own("static/models/detr.profile.json")]);
    browser.refuses("detect", "whose weights are not those of own.onnx");
    assert_agree(&detected(&browser, &upload), &native);
    browser.eval("void (demo.api = location.origin)");
    browser.wait("$('#detect-status').textContent.includes('in advance')");
    assert!(server.asked("/v1").is_empty(), "a photo that was to stay in the browser does");

    // The preview's snippet works on the published site, and a reload shows a later export.
    browser.go(&format!("{}/project/demo/", server.url));
    browser.settle("detect");
    browser.click("#embed");
    let snippet = || browser.eval("$('#snippet').value").as_str().unwrap().to_owned();
    let relative = snippet();
    browser.send("#embed-place", "https://you.test/demo");
    assert!(
        !relative.contains("127.0.0.1") && snippet().matches("\"https://you.test/demo/").count() == 2,
        "{relative}"
    );
    scratch.write("www/index.html", format!("<!doctype html>{relative}"));
    let again = |name: &str, red: u8| {
        let flags = [
            "--images",
            &picture(&scratch, name, red, 0),
            "--scenes",
            &crate::support::own("tests/fixtures/scene.json"),
        ];
        export(&scratch, &[&own[..], &flags].concat());
        browser.reload();
        browser.wait(&format!("$('#credit')?.textContent === {name:?}"));
        browser.settle("detect");
        number(&browser.result("detect")["detections"][0]["score"])
    };
    assert!(again("later.png", 150) < again("later.png", 250));
    again(&format!("{HOSTILE_NAME}.png"), 240);
    browser.go(&server.url);
    browser.settle("detect");
    assert_quiet(&browser);
}

#[test]
fn yolox_in_the_browser_agrees_with_the_server() {
    let Some((model, kitti)) = reference("data/models/yolox_nano.onnx").zip(reference("data/kitti")) else { return };
    let scratch = Scratch::new();
    let (labels, images, profile) =
        (format!("{kitti}/label_2"), format!("{kitti}/image_2"), scratch.path("yolox.json"));
    let data =
        ["--labels", &labels, "--images", &images, "--class-map", "Pedestrian=person,Van=car", "--gate", "learned"];
    leeway(&[&["calibrate", "--model", &model, "--out", &profile, "--no-output-cache"], &data[..]].concat()).json();
    let own = ["--model", &model, "--profile", &profile];
    let (site, server) =
        (export(&scratch, &[&own[..], &["--publish-model"]].concat()), crate::support::Server::with(&own));
    let browser = Browser::open(&format!("{}/project/demo/", site.url));
    browser.settle("detect");
    let photos = std::fs::read_dir(reference("data/coco/images").unwrap()).unwrap();
    let mut photos: Vec<_> = photos.map(|entry| entry.unwrap().path().canonicalize().unwrap()).collect();
    photos.sort();
    let boxes = photos[..12].iter().map(|photo| {
        let (_, served) = server.post("/v1/detect", &std::fs::read(photo).unwrap());
        assert_agree(&detected(&browser, photo.to_str().unwrap()), &served);
        items(&served["detections"]).len()
    });
    assert!(boxes.sum::<usize>() > 50);
    assert_quiet(&browser);
}

/// The same boxes in the same order, up to the rounding of other kernels.
#[track_caller]
fn assert_agree(ours: &Value, theirs: &Value) {
    let summary = |found: &Value| json!([found["width"], found["height"], items(&found["detections"]).len()]);
    assert_eq!(summary(ours), summary(theirs), "{ours} {theirs}");
    for (ours, theirs) in items(&ours["detections"]).iter().zip(items(&theirs["detections"])) {
        let [a, b] = [ours, theirs].map(|it| BBox(std::array::from_fn(|edge| numbers(&it["box"])[edge] as f32)));
        // The risk of a class that the labels lack is null in both.
        let is_near =
            |field: &str| ours[field] == theirs[field] || (number(&ours[field]) - number(&theirs[field])).abs() < 1e-3;
        let is_same = ours["label"] == theirs["label"] && ours["keep"] == theirs["keep"];
        assert!(is_same && a.iou(b) > 0.999 && is_near("score") && is_near("risk"), "{ours} {theirs}");
    }
}
