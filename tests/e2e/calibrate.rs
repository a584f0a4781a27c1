//! `calibrate`, `evaluate` and `filter` from a results file, by command and by route.

use serde_json::{Value, json};

use crate::simulated::Simulated;
use crate::support::{Scratch, Server, items, json_file, leeway, number, own, unworded};

#[test]
fn a_results_file_alone_gives_a_gate_that_holds_on_other_images() {
    let (scratch, fresh) = (Scratch::new(), Simulated::new(1000, 2));
    let (report, profile) = (scratch.path("report.html"), scratch.path("profile.json"));
    let fitted =
        Simulated::new(400, 1).calibrate(&scratch, &["--keep", "0.95", "--report", &report, "--weights", "/nowhere"]);
    let figures = fitted.json();
    assert!(
        figures["method"] == "learned" && number(&figures["signals"]["risk"]["gain_bounds"][0]) > 0.2,
        "{}",
        fitted.err
    );
    assert!(fitted.err.contains(&format!("score >= {}", figures["score_threshold"]["threshold"])), "{}", fitted.err);
    let html = std::fs::read_to_string(&report).unwrap();
    assert!(html.contains(figures["summary"][0].as_str().unwrap()) && html.contains("&lt;img src=x"));
    assert!(["<img", "<script", "http:", "https:", "NaN"].iter().all(|text| !html.contains(text)));

    let measured = fresh.run("evaluate", &scratch, &["--profile", &profile]).json();
    assert!(measured["images_fitted_on"] == 0 && measured["drift"].is_null());
    for outcome in [&measured["outcome"], &measured["score_threshold"]["outcome"]] {
        assert!((0.945..0.98).contains(&number(&outcome["correct_kept"])), "{outcome}");
    }
    let filtered = fresh.filter(&scratch, &[]);
    let (rows, counts) = (filtered.json(), &measured["outcome"]["counts"]);
    assert!(items(&rows).len() == items(&fresh.results).len() && !filtered.err.contains("WARN"), "{}", filtered.err);
    for (row, given) in items(&rows).iter().zip(items(&fresh.results)) {
        assert!(given.as_object().unwrap().iter().all(|(name, value)| row[name] == *value));
        assert_eq!(row["keep"], number(&row["risk"]) <= number(&figures["gate"]["threshold"]));
        assert!((1.0..5.0).contains(&number(&row["interval"]["margin"][0])), "{row}");
    }
    let kept = items(&fresh.filter(&scratch, &["--kept-only"]).json()).len() as f64;
    assert_eq!(kept, number(&counts["correct_kept"]) + number(&counts["false_kept"]));

    let renumbered = Simulated::new(50, 1).rows(|row| row["image_id"] = json!(number(&row["image_id"]) + 7.0));
    let renumbered = renumbered.entries("images", |image| image["id"] = json!(number(&image["id"]) + 7.0));
    let seen = renumbered.entries("annotations", |own| own["image_id"] = json!(number(&own["image_id"]) + 7.0));
    let seen = seen.run("evaluate", &scratch, &["--profile", &profile]);
    assert!(seen.json()["images_fitted_on"] == 50 && seen.err.contains("flatter"));
}

#[test]
fn filter_loses_nothing_and_says_when_the_guarantee_lapses() {
    let (scratch, data) = (Scratch::new(), Simulated::new(200, 3));
    data.calibrate(&scratch, &["--keep", "0.95", "--gate", "score"]).json();
    let odd = r#"[{"z": 1.50, "image_id": 12345678901234567890, "category_id": 9, "bbox": [9, 9, 9, 9], "score": 0.9, "keep": "mine"},
                  {"image_id": 1, "category_id": 1, "bbox": [9, 9, 9, 9], "score": 0.01}]"#;
    let filter = |json: &str| {
        leeway(&[
            "filter",
            "--detections",
            &scratch.write("odd.json", json),
            "--profile",
            &scratch.path("profile.json"),
        ])
    };
    let once = filter(odd);
    assert!(
        once.out.contains(r#"{"z":1.50,"image_id":12345678901234567890,"#) && once.json()[0]["detector_keep"] == "mine",
        "{once:?}"
    );
    assert!(
        once.json()[1]["keep"] == false
            && once.err.contains("1 rows score well under")
            && once.err.contains("has not seen"),
        "{once:?}"
    );
    assert_eq!(filter(&once.out).out, once.out);
    let doubtful = data.rows(|row| row["score"] = json!(0.3 + number(&row["score"]) / 4.0)).filter(&scratch, &[]);
    assert!(doubtful.code == 0 && doubtful.err.contains("guarantee has lapsed"), "{}", doubtful.err);
}

#[test]
fn class_scores_and_deviations_are_used_and_then_needed() {
    let (scratch, data) = (Scratch::new(), Simulated::new(150, 4));
    let bare = data.calibrate(&scratch, &[]).json();
    let rich = data.rows(|row| {
        let near = |own: &&Value| (number(&own["bbox"][0]) - number(&row["bbox"][0])).abs() < 3.0;
        let truth = data.annotations(number(&row["image_id"]) as usize).find(near);
        let errors = (0..4)
            .map(|at| 0.2 + truth.map_or(9.0, |truth| (number(&truth["bbox"][at]) - number(&row["bbox"][at])).abs()));
        (row["bbox_std"], row["logits"]) = (errors.collect(), json!([0, if truth.is_some() { 6 } else { 1 }, 0]));
    });
    let figures = rich.calibrate(&scratch, &[]).json();
    let [before, after] = [&bare, &figures].map(|own| {
        [&own["signals"]["entropy"]["auroc"], &own["signals"]["risk"]["auroc"], &own["intervals"]["half_width"]]
            .map(number)
    });
    assert!(
        after[0] > before[0] + 0.05 && after[1] > before[1] + 0.03 && after[2] < 0.85 * before[2],
        "{before:?}, {after:?}"
    );
    data.filter(&scratch, &[]).refused(1, "fitted on rows with 3 class scores");
}

#[test]
fn every_method_can_be_chosen_by_name_and_the_report_says_what_stands_against_the_gate() {
    let (scratch, data) = (Scratch::new(), Simulated::new(150, 5));
    let mut seen = Vec::new();
    for (flags, row) in [
        ("--gate score", "score"),
        ("--gate sum", "sum"),
        ("--gate sum --scaling isotonic-per-class", "sum"),
        ("--gate sum --scaling temperature --no-size-normalisation", "sum"),
        ("--gate optimised --class-weights --remove 0.8 --per-class", "optimised_per_class"),
        ("--gate learned --matching paper --iou 0.5:0.75", "learned"),
    ] {
        let signals = data.calibrate(&scratch, &flags.split(' ').collect::<Vec<_>>()).json()["signals"].take();
        let [risk, own] = ["risk", row].map(|row| number(&signals[row]["auroc"]));
        assert!(
            ((risk - 0.5).abs() - (own - 0.5).abs()).abs() < 0.04 || row == "learned",
            "{flags}: {risk} against {own}"
        );
        assert!(!seen.contains(&own) && data.filter(&scratch, &[]).code == 0, "{flags}");
        seen.push(own);
    }
    let mut cut = data.clone();
    cut.results.as_array_mut().unwrap().retain(|row| number(&row["score"]) > 0.8);
    let said = cut.calibrate(&scratch, &["--keep", "0.8", "--gate", "score"]).err;
    assert!(said.contains("No gate at all is cheaper") && said.contains("own score cut, 0.80"), "{said}");
    let rare = |own: &mut Value| own["category_id"] = if own["image_id"] == 0 { 3 } else { 1 }.into();
    let said =
        data.rows(rare).entries("annotations", rare).calibrate(&scratch, &["--remove", "0.9", "--per-class"]).err;
    assert!(
        said.contains("2 of the 3 classes can't back") && said.contains("correct boxes, of traffic light."),
        "{said}"
    );
    let said = data.calibrate(&scratch, &[]).err;
    assert!(!said.contains("No gate at all") && !said.contains("score cut"), "{said}");
}

#[test]
fn a_profile_keeps_to_its_source_and_no_file_of_the_users_is_replaced() {
    let (scratch, data) = (Scratch::new(), Simulated::new(60, 6));
    data.calibrate(&scratch, &["--remove", "0.999"]).refused(1, "It needs about");
    data.calibrate(&scratch, &["--report", &scratch.path("results.json")]).refused(1, "is not a Leeway report");
    data.calibrate(&scratch, &["--report", &scratch.path("./profile.json")]).refused(2, "the same file");
    data.calibrate(&scratch, &["--model", "parts"]).refused(2, "cannot be used with");
    data.run("evaluate", &scratch, &[]).refused(2, "--profile");
    data.run("evaluate", &scratch, &["--profile", &own("static/models/detr.profile.json")])
        .refused(1, "calibrate --detections");
    leeway(&["calibrate", "--labels", &scratch.path("labels.json"), "--out", &scratch.path("profile.json")])
        .refused(2, "--images DIR, or --detections");
    assert!(
        !std::fs::exists(scratch.path("profile.json")).unwrap()
            && json_file(&scratch.path("results.json")) == data.results
    );
    data.calibrate(&scratch, &[]).json();
    leeway(&["detect", &own("static/samples/cat.jpg"), "--profile", &scratch.path("profile.json")])
        .refused(1, "is for `leeway filter`");
}

#[test]
fn the_routes_answer_as_the_commands_do() {
    let (scratch, data) = (Scratch::new(), Simulated::new(100, 7));
    let figures = data.calibrate(&scratch, &["--remove", "0.7", "--gate", "sum"]).json();
    let server = Server::with(&["--model", "detr", "--profile", &scratch.path("profile.json")]);
    let [labels, results] = [&data.labels, &data.results].map(Value::to_string);
    let (status, answer) = server.post_form(
        "/v1/calibrate?remove=0.7&gate=sum",
        &[("labels", labels.as_bytes()), ("detections", results.as_bytes())],
    );
    assert!(
        status == 200
            && unworded(answer["report"].clone(), "summary") == unworded(figures, "summary")
            && answer["profile"] == json_file(&scratch.path("profile.json"))
    );
    let (profile, kept) =
        (answer["profile"].to_string(), data.filter(&scratch, &["--keep", "0.8", "--kept-only"]).json());
    let route = "/v1/filter?keep=0.8&kept-only";
    assert!(server.post_form(route, &[("profile", profile.as_bytes()), ("detections", results.as_bytes())]).1 == kept);
    assert!(server.post(route, results.as_bytes()).1 == kept, "by the profile that the server loaded");
    for (route, second, status) in [
        ("/v1/calibrate", ("detections", "[]"), 422),
        ("/v1/calibrate?remove=0.9999", ("detections", &results), 422),
        ("/v1/calibrate?class-map=labels.json", ("detections", &results), 400),
    ] {
        assert_eq!(
            server.post_form(route, &[("labels", labels.as_bytes()), (second.0, second.1.as_bytes())]).0,
            status,
            "{route}"
        );
    }
    let photo = std::fs::read(own("static/samples/cat.jpg")).unwrap();
    assert_eq!(server.post_form("/v1/detect", &[("image", &photo), ("profile", profile.as_bytes())]).0, 422);
}
