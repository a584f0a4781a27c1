//! Results that were saved with a higher score cut than the calibration's.

use serde_json::{Value, json};

use super::Maker;
use crate::simulated::Simulated;
use crate::support::{Scratch, items, number};

/// Two objects in each image, a false box, and six more that score next to nothing.
fn gloves(seed: u64, images: usize) -> Simulated {
    let mut maker = Maker::new(seed);
    for image in 0..images {
        (0..2).for_each(|_| maker.add(image, 1, true, [0.05, 0.85]));
        maker.add(image, 1, false, [0.05, 0.65]);
        (0..6).for_each(|_| maker.add(image, 1, false, [0.001, 0.05]));
    }
    maker.finish(images, &["glove"])
}

fn cut_at(data: &Simulated, score: f64) -> Simulated {
    let rows = items(&data.results).iter().filter(|row| number(&row["score"]) >= score);
    Simulated { results: rows.cloned().collect(), ..data.clone() }
}

#[test]
fn a_higher_cut_is_named_and_gets_a_threshold_that_holds() {
    let (scratch, fresh) = (Scratch::new(), cut_at(&gloves(2, 1500), 0.25));
    let profile = scratch.path("profile.json");
    let evaluate = |flags: &[&str]| fresh.run("evaluate", &scratch, &[&["--profile", &profile], flags].concat()).json();
    for method in ["score", "learned"] {
        gloves(1, 400).calibrate(&scratch, &["--keep", "0.95", "--gate", method]).json();
        let measured = evaluate(&[]);
        let (cut, said) = (&measured["score_cut"], measured["summary"].to_string());
        assert!(said.contains("score cut of about 0.25") && measured["drift"].is_null(), "{said}");
        // Every object has a correct box before the cut, so the recall is what is left of those.
        let recall = |figures: &Value| number(&figures["outcome"]["recall"]);
        assert!((number(&cut["correct_lost"]) - (1.0 - recall(&measured))).abs() < 0.03, "{cut}");
        assert!(cut["effect"] == "keeps_all" && measured["outcome"]["correct_kept"] == 1.0, "{cut}");
        assert!((0.7..0.8).contains(&recall(&evaluate(&["--keep", "0.7"]))));

        let removing = evaluate(&["--remove", "0.9"]);
        assert!(number(&removing["outcome"]["false_removed"]) > 0.89, "{}", removing["outcome"]);
        let filtered = fresh.filter(&scratch, &["--remove", "0.9", "--kept-only"]);
        let counts = &removing["outcome"]["counts"];
        assert_eq!(
            items(&filtered.json()).len() as f64,
            number(&counts["correct_kept"]) + number(&counts["false_kept"])
        );
        assert!(filtered.err.contains("cut of about 0.25") && !filtered.err.contains("Drift"), "{}", filtered.err);
    }
    // Few false boxes score this high, too few to back a share of them.
    let high = cut_at(&fresh, 0.55);
    high.filter(&scratch, &["--remove", "0.95"]).refused(1, "score cut of about 0.55");
    let measured = high.run("evaluate", &scratch, &["--profile", &profile, "--remove", "0.95"]).json();
    assert_eq!(measured["score_cut"]["effect"], "unbacked");
}

#[test]
fn high_scores_alone_are_no_cut() {
    let scratch = Scratch::new();
    cut_at(&gloves(1, 400), 0.05).calibrate(&scratch, &["--keep", "0.9", "--gate", "score"]).json();
    let fresh = cut_at(&gloves(2, 400), 0.05);
    let row = |frame: u16| {
        let (left, score) = (100.0 + f64::from(frame) / 4.0, 0.6 + f64::from(frame) / 1000.0);
        json!({"image_id": frame, "category_id": 1, "bbox": [left, 50, 60, 60], "score": score})
    };
    let video = Simulated { results: (0..200).map(row).collect(), ..fresh.clone() };
    let mut easier = Maker::new(4);
    (0..400).for_each(|image| easier.add(image, 1, true, [0.3, 1.0]));
    let easier = easier.finish(400, &["glove"]);
    for batch in [&fresh, &cut_at(&gloves(3, 4), 0.3), &video, &easier] {
        let filtered = batch.filter(&scratch, &[]);
        assert!(filtered.code == 0 && !filtered.err.contains("score cut"), "{}", filtered.err);
    }
    assert!(easier.filter(&scratch, &[]).err.contains("Drift"));
}
