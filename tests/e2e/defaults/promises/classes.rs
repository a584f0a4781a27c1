//! Classes that the labels lack, and classes that a pooled budget fails.

use serde_json::{Value, json};

use super::Maker;
use crate::simulated::Simulated;
use crate::support::{Scratch, items, json_file, number};

/// People, of whom a third are false, and a false kite in each image. The labels have these classes.
fn people_and_kites(seed: u64, kite_scores: [f64; 2], labelled: &[&str]) -> Simulated {
    let mut maker = Maker::new(seed);
    for image in 0..200 {
        (0..2).for_each(|_| maker.add(image, 1, true, [0.4, 1.0]));
        maker.add(image, 1, false, [0.05, 0.65]);
        maker.add(image, 2, false, kite_scores);
    }
    let name = |row: &mut Value| row["category_name"] = json!(if row["category_id"] == 1 { "person" } else { "kite" });
    maker.finish(200, labelled).rows(name)
}

#[test]
fn a_class_that_the_labels_lack_is_not_judged_and_not_kept() {
    let scratch = Scratch::new();
    let fitted = people_and_kites(1, [0.7, 1.0], &["person"]).calibrate(&scratch, &["--precision", "0.9"]).json();
    assert_eq!(fitted["unjudged"], 200);
    // The kites' scores have changed, which is no drift of what the profile judges.
    let fresh = people_and_kites(2, [0.1, 0.3], &["person", "kite"]);
    let kites = |rows: &Value| items(rows).iter().filter(|row| row["category_id"] == 2).count();
    let filtered = fresh.filter(&scratch, &[]);
    for row in items(&filtered.json()) {
        let is_kite = row["category_id"] == 2;
        assert!(["risk", "keep", "sigma", "interval"].iter().all(|name| row[name].is_null() == is_kite), "{row}");
    }
    assert!(filtered.err.contains("200 boxes are not judged") && !filtered.err.contains("Drift"), "{}", filtered.err);
    let kept = fresh.filter(&scratch, &["--kept-only"]).json();
    assert!(kites(&kept) == 0 && items(&kept).len() > 300);
    assert_eq!(kites(&fresh.filter(&scratch, &["--kept-only", "--keep-unjudged"]).json()), 200);
    assert!(!fresh.filter(&scratch, &["--per-class"]).err.contains("can't back"));

    let profile = scratch.path("profile.json");
    let measured = fresh.run("evaluate", &scratch, &["--profile", &profile]).json();
    let counts = &measured["outcome"]["counts"];
    assert_eq!(number(&counts["correct_kept"]) + number(&counts["false_kept"]), items(&kept).len() as f64);
    assert!(measured["classes"]["kite"].is_null() && measured["unjudged"] == 200 && measured["drift"].is_null());

    let mut released = json_file(&profile);
    released["evidence"].as_object_mut().unwrap().remove("unjudged").unwrap();
    scratch.write("profile.json", released.to_string());
    assert_eq!(fresh.filter(&scratch, &[]).out, filtered.out);
}

#[test]
fn the_summary_names_each_class_that_falls_short_however_rare() {
    let (scratch, mut maker) = (Scratch::new(), Maker::new(3));
    for image in 0..300 {
        (0..4).for_each(|_| maker.add(image, 1, true, [0.5, 1.0]));
        (0..2).for_each(|_| maker.add(image, 1, false, [0.05, 0.65]));
        maker.add(image, 2 + image % 2, image % 25 == 0, [0.1, 0.3]);
    }
    let data = maker.finish(300, &["scratch", "crack", "dent"]);
    for budget in [["--keep", "0.9"], ["--precision", "0.95"], ["--miss-cost", "1"]] {
        let said =
            data.calibrate(&scratch, &[&budget[..], &["--gate", "score"]].concat()).json()["summary"].to_string();
        assert!(["crack", "dent"].iter().all(|class| said.contains(&format!(r#"\"{class}\": 0.0%"#))), "{said}");
    }
    let said = data.calibrate(&scratch, &["--keep", "0.9", "--per-class", "--gate", "score"]).err;
    assert!(said.contains("90% for each class, and not for all at once") && !said.contains("falls short in"), "{said}");
}
