//! The Calibrate view.

use serde_json::{Value, json};

use super::{HOSTILE_NAME, after, assert_quiet, drag_in, give_files, requests};
use crate::defaults::files::{data_yaml, write_yolo};
use crate::simulated::Simulated;
use crate::support::{Scratch, Server, items, leeway, number, own};
use crate::webdriver::Browser;

#[test]
fn two_dropped_files_are_calibrated_in_the_browser_and_a_dropped_profile_is_used() {
    let (server, scratch, data) = (Server::start(), Scratch::new(), Simulated::new(200, 1));
    let browser = Browser::open(&format!("{}/embed.html?view=calibrate&budget=keep=0.95", server.url));
    let saved = |what: &str, name: &str| browser.download(&format!("#save-{what}"), name);
    let json = |bytes: Vec<u8>| serde_json::from_slice::<Value>(&bytes).unwrap();
    let labels = scratch.write(&format!("{HOSTILE_NAME}.json"), data.labels.to_string());
    let utf16: Vec<u8> = format!("\u{feff}{}", data.results).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let results = scratch.write("b.json", utf16);
    give_files(&browser, "drop", &[&results, &labels]);
    browser.wait("$('#results-name').textContent");
    browser.settle("calibrate");

    let native = data.calibrate(&scratch, &["--keep", "0.95"]).json();
    let (figures, profile) = (json(saved("figures", "report.json")), saved("profile", "profile.json"));
    let profile = scratch.write("saved.json", profile);
    assert_eq!(figures["score_threshold"]["threshold"], native["score_threshold"]["threshold"]);
    assert!((number(&figures["signals"]["risk"]["auroc"]) - number(&native["signals"]["risk"]["auroc"])).abs() < 0.005);
    let filtered = keeps(&leeway(&["filter", "--detections", &results, "--profile", &profile]).json());
    assert_eq!(keeps(&json(saved("filtered", "filtered.json"))), filtered);

    let as_text = |tree: &str| {
        browser.eval(&format!("[{tree}.textContent.includes({HOSTILE_NAME:?}), {tree}.querySelector('img')]"))
    };
    assert_eq!([as_text("root"), as_text("$('#report').shadowRoot")], [json!([true, null]), json!([true, null])]);
    let report = scratch.write("report.html", saved("report", "report.html"));

    browser.click("#labels-remove");
    give_files(&browser, "drop", &[&profile]);
    browser.wait("!$('#fit-result').hidden && $('#report-card').hidden");
    assert_eq!(keeps(&json(saved("filtered", "filtered.json"))), filtered);
    assert_eq!(keeps(&json(saved("kept", "kept.json"))), Vec::from_iter(filtered.into_iter().filter(|it| *it == true)));
    assert_eq!(requests(&browser, "/v1/"), 0);
    browser.send("#results-file", &scratch.write("broken.json", "[{"));
    browser.refuses("calibrate", "broken.json: not COCO results");

    browser.go(&format!("file://{report}"));
    assert_eq!(as_text("document.body"), json!([true, null]));
    assert_quiet(&browser);
}

/// The view, with a folder for the visitor's files.
struct Visit {
    browser: Browser,
    scratch: Scratch,
}

impl Visit {
    fn file(&self, name: &str, content: &Value) -> String {
        self.scratch.write(name, content.to_string())
    }

    /// On the page's header, which is outside the element.
    #[track_caller]
    fn drop(&self, paths: &[&str]) -> [String; 2] {
        self.browser.eval("scrollTo(0, 0)");
        after(&self.browser, "calibrate", || drag_in(&self.browser, [300, 20], paths))
    }

    #[track_caller]
    fn takes(&self, paths: &[&str]) {
        let [state, text] = self.drop(paths);
        assert!(state == "done" && text.contains("The gate keeps"), "{text}");
    }

    /// No figure and no download may be left.
    #[track_caller]
    fn refuses(&self, paths: &[&str], cause: &str) {
        let [state, text] = self.drop(paths);
        assert!(state == "error" && text.contains(cause), "{text}");
        assert_eq!(self.browser.eval("$$('#findings, #fit-result button').some(it => it.checkVisibility())"), false);
    }

    #[track_caller]
    fn click(&self, control: &str) -> [String; 2] {
        after(&self.browser, "calibrate", || self.browser.click(control))
    }

    fn text(&self, selector: &str) -> String {
        self.browser.eval(&format!("$({selector:?}).innerText")).as_str().unwrap().into()
    }

    fn rows(&self) -> Value {
        serde_json::from_slice(&self.browser.download("#save-filtered", "filtered.json")).unwrap()
    }

    /// How many boxes are correct, and how many false.
    fn judged(&self) -> [f64; 2] {
        judged(&self.browser.result("calibrate"))
    }
}

fn judged(figures: &Value) -> [f64; 2] {
    let count = |kind: &str, fate: &str| number(&figures["outcome"]["counts"][format!("{kind}_{fate}")]);
    ["correct", "false"].map(|kind| count(kind, "kept") + count(kind, "removed"))
}

fn keeps(rows: &Value) -> Vec<Value> {
    items(rows).iter().map(|row| row["keep"].clone()).collect()
}

#[test]
fn files_are_told_apart_by_content_and_nothing_stale_stays_on_screen() {
    let (server, data) = (Server::start(), Simulated::new(80, 1));
    let visit = Visit { browser: Browser::open(&format!("{}/#view=calibrate", server.url)), scratch: Scratch::new() };
    let Visit { browser, scratch } = &visit;
    let clean = judged(&data.calibrate(scratch, &["--gate", "score"]).json());
    browser.settle("calibrate");
    visit.refuses(&[&own("tests/fixtures/scene.json")], "scene.json is a scene. Drop it on Plan.");
    visit.refuses(&[&own("static/samples/cat.jpg")], "cat.jpg is a photo. Drop it on Detect.");

    // Results in object form, and labels whose name says results.
    let mut object = data.labels.clone();
    object["annotations"] = data.results.clone();
    let [state, text] = after(browser, "calibrate", || browser.send("#labels-file", &visit.file("val.json", &object)));
    assert!(
        state == "done" && text.starts_with("val.json holds a detector's results") && text.contains("add the labels")
    );
    let labels = visit.file("results_gt.json", &data.labels);
    visit.takes(&[&labels]);
    assert_eq!(visit.judged(), clean);

    // Two shards, in one drop and in two.
    let shard = |name: &str, half: f64| {
        let rows = items(&data.results).iter().filter(|row| (number(&row["image_id"]) / 40.0).floor() == half);
        visit.file(name, &rows.cloned().collect())
    };
    let shards = [shard("a.json", 0.0), shard("b.json", 1.0)];
    visit.takes(&[&shards[0], &shards[1]]);
    assert!(visit.judged() == clean && items(&visit.rows()).len() == items(&data.results).len());
    visit.refuses(&[&shards[0]], "“skip” under “An image with no result”");
    after(browser, "calibrate", || browser.send("#more-results-file", &shards[1]));
    assert_eq!(visit.judged(), clean);
    visit.refuses(&[&scratch.write("notes.txt", "to do")], "notes.txt is text, but not rows");
    assert_eq!(visit.text("#calibrate-retry"), "Go on without it");
    browser.click("#calibrate-retry");
    browser.settle("calibrate");
    let boxless = data.rows(|row| row["bbox"] = Value::Null);
    visit.refuses(&[&visit.file("boxless.json", &boxless.results)], "it has no box");

    // The labels of the fit are still there, and are of other images.
    let batch = Simulated::new(80, 2).rows(|row| row["image_id"] = json!(number(&row["image_id"]) + 1000.0));
    visit.takes(&[&shards[0], &shards[1]]);
    visit.refuses(&[&visit.file("later.json", &batch.results)], "is among the labels'");
    browser.click("#use-last-fit");
    browser.settle("calibrate");
    assert_eq!(items(&visit.rows()).len(), items(&batch.results).len());
    let verdicts = keeps(&batch.filter(scratch, &[]).json());
    visit.takes(&[&scratch.path("profile.json"), &scratch.path("batch.json")]);
    assert!(keeps(&visit.rows()) == verdicts && visit.text("#fit-notes").contains("nothing is measured"));
    assert_eq!(browser.eval("$('#fit-warnings').checkVisibility()"), false);

    // Class numbers from 0 for a profile of numbers from 1, with those labels and with none.
    let from_0 = batch.rows(|row| row["category_id"] = json!(number(&row["category_id"]) - 1.0));
    visit.refuses(&[&visit.file("from0.json", &from_0.results)], "under “The results' class numbers”");
    browser.eval("$$('#calibrate details').at(-1).open = true");
    for control in ["#fit-ids [value=from-0]", "#labels-remove", "#fit-ids [value=less-1]"] {
        assert_eq!(visit.click(control)[0], "done", "{control}");
        assert_eq!(keeps(&visit.rows()), verdicts, "{control}");
    }
    visit.click("#fit-ids [value='']");

    let drifted = batch.rows(|row| row["score"] = json!(0.3 + 0.5 * (number(&row["score"]) - 0.3)));
    visit.takes(&[&visit.file("night.json", &drifted.results)]);
    assert!(visit.text("#fit-warnings").contains("guarantee has lapsed"));
    let border = "getComputedStyle($('#fit-warnings p')).borderLeftColor";
    assert_eq!(browser.eval(border), "rgb(154, 74, 0)");

    // A YOLO data set, as one folder and piece by piece.
    visit.click("#profile-remove");
    let set = Scratch::new();
    write_yolo(&set, &data);
    data_yaml(&set, "elsewhere");
    visit.takes(&[set.path("").trim_end_matches('/')]);
    assert_eq!(visit.judged(), clean);
    visit.refuses(&[&set.path("labels")], "add the data.yaml or classes.txt");
    visit.refuses(&[&set.path("data.yaml")], "add the folder of images");
    visit.takes(&[&set.path("images")]);
    assert_eq!(visit.judged(), clean);
    visit.click("#fit-reuse");
    visit.takes(&[&set.path("results.json")]);
    assert_eq!(
        browser.eval("[$('#report-card').hidden, $('#profile-name').textContent]"),
        json!([true, "profile.json"])
    );

    visit.click("#fit-sample");
    visit.click("#fit-budget [value=keep]");
    visit.click("#fit-per-class");
    visit.click("#fit-gate [value=score]");
    let figures = browser.result("calibrate");
    browser.wait("location.hash.includes('gate=score')");
    browser.reload();
    browser.settle("calibrate");
    assert_eq!(browser.result("calibrate"), figures);
    assert_quiet(browser);
}
