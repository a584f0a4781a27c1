//! `leeway experiments`.

use serde_json::Value;

use crate::support::{Ran, Scratch, items, json_file, leeway, number, reference};

fn experiments(out: &str, flags: &[&str]) -> Ran {
    leeway(&[&["experiments", "--fronts", "200", "--kitchens", "8", "--out", out], flags].concat())
}

fn rows(out: &str, title: &str) -> Vec<Value> {
    let tables = json_file(&format!("{out}/tables.json"));
    let table = items(&tables).iter().find(|table| table["title"].as_str().unwrap().starts_with(title));
    items(&table.unwrap()["rows"]).to_vec()
}

#[test]
fn with_no_data_it_measures_the_yaw_and_replaces_only_its_own_files() {
    let scratch = Scratch::new();
    let (out, ran) = (scratch.path("out"), experiments(&scratch.path("out"), &[]));
    assert!(ran.code == 0 && ran.err.contains("--labels"), "{ran:?}");
    assert_eq!(ran.out, std::fs::read_to_string(scratch.path("out/tables.md")).unwrap());
    let [_, ensemble, ufc] = &rows(&out, "Table I:")[..] else { panic!("three rows") };
    assert!(number(&ufc["cells"][0]["estimate"]) < number(&ensemble["cells"][0]["estimate"]));
    assert!(items(&json_file(&scratch.path("out/errors.json"))["yaws"]).len() > 190);
    assert_eq!(std::fs::read_to_string(scratch.path("out/nll.svg")).unwrap().matches(">Ensemble<").count(), 2);

    experiments(&out, &[]).refused(1, "--overwrite");
    assert_eq!(experiments(&out, &["--overwrite"]).out, ran.out);
    scratch.write("out/tables.md", "my notes");
    experiments(&out, &["--overwrite"]).refused(1, "is not as Leeway wrote it");
}

#[test]
fn a_wrong_call_or_a_broken_sequence_is_refused_before_the_long_work() {
    let scratch = Scratch::new();
    let (out, frames) = (scratch.path("out"), scratch.path("frames"));
    experiments(&out, &["--labels", &frames]).refused(2, "--images");
    experiments(&out, &["--images", &frames]).refused(2, "labels");
    experiments(&out, &["--rgbd", &frames]).refused(1, "can't read --rgbd");
    scratch.write("frames/a.pose.txt", "1 0 0 0\n0 1 0 0\n0 0 1 0");
    experiments(&out, &["--rgbd", &frames]).refused(1, "two or more frames");
    scratch.write("frames/b.pose.txt", "1 0 0 0\n0 1 0 0\n0 0 1 0");
    experiments(&out, &["--rgbd", &frames]).refused(1, "a.color.png is missing");
}

#[test]
fn a_real_handle_lifted_from_two_frames_agrees_as_well_as_its_sigmas_say() {
    let Some(frames) = reference("data/redkitchen") else { return };
    let scratch = Scratch::new();
    let ran = experiments(&scratch.path("out"), &["--rgbd", &frames]);
    assert_eq!(ran.code, 0, "{}", ran.err);
    let rows = rows(&scratch.path("out"), "One handle in two frames");
    assert_eq!(rows.len(), 5);
    for row in rows {
        // Over all frames, and over the half that no sigma was fitted on.
        let [half, all, unseen] = [1, 2, 4].map(|column| number(&row["cells"][column]["estimate"]));
        // The radius errs alike in two frames if both take the same line for the edge, so it agrees better than stated.
        assert!(all >= 0.87 && unseen >= 0.87 && (0.4..0.96).contains(&half), "{row}");
    }
}
