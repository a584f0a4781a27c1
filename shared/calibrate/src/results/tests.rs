//! Pairs small made-up labels and results.

use serde_json::{Value, json};

use super::{Pairing, Results, ResultsError, for_fitting};
use crate::corpus::Corpus;
use crate::labels::{GroupBy, LabelError, coco};
use crate::notes::InputNote;

const IMAGES: usize = 40;

/// One row an image, in a place that depends on `slot`. Its id is none of the labels'.
fn rows(name: &str, slot: usize, score: impl Fn(usize) -> f64) -> Vec<Value> {
    let row = |image| json!({"image_id": image, "category_id": 100 + slot, "category_name": name, "bbox": bbox(slot), "score": score(image)});
    (0..IMAGES).map(row).collect()
}

fn bbox(slot: usize) -> [usize; 4] {
    [100 + 100 * slot, 50, 40, 30]
}

fn rising(image: usize) -> f64 {
    0.5 + image as f64 / 100.0
}

/// Each of the first `annotated` classes has an object in its own slot of each image.
fn pair(classes: &[&str], annotated: usize, rows: &[Value]) -> Result<Corpus, LabelError> {
    let object = |image, class| json!({"image_id": image, "category_id": class, "bbox": bbox(class)});
    let labels = json!({
        "images": Value::from_iter((0..IMAGES).map(|id| json!({"id": id}))),
        "annotations": Value::from_iter((0..IMAGES).flat_map(|image| (0..annotated).map(move |class| object(image, class)))),
        "categories": Value::from_iter(classes.iter().enumerate().map(|(id, name)| json!({"id": id, "name": name}))),
    });
    let labels = coco::parse(&labels.to_string(), &GroupBy::Video)?;
    Ok(for_fitting(
        Results::parse(&json!(rows).to_string())?,
        &labels,
        &[],
        &Pairing::default(),
        &leeway_core::runner::Quietly,
    )?
    .0)
}

#[test]
fn a_labelled_class_that_no_row_names_is_judged_unless_it_goes_by_another_name() {
    let cars = rows("car", 0, rising);
    let corpus = pair(&["car", "bus", "tram"], 2, &cars).unwrap();
    assert_eq!(corpus.classes, ["car", "bus", "tram"]);
    assert!(corpus.unjudged.is_empty() && corpus.notes.is_empty());

    let corpus = pair(&["car", "pedestrian", "tram"], 2, &[cars, rows("person", 1, rising)].concat()).unwrap();
    assert_eq!(corpus.classes, ["car", "person", "tram"]);
    assert_eq!(corpus.notes[0], InputNote::LabelsWithoutClass { labels: vec!["pedestrian".into()] });
}

#[test]
fn listed_classes_with_no_object_are_unjudged_only_if_they_hold_many_confident_boxes() {
    let with_buses = |score: fn(usize) -> f64| {
        let cars = [rows("car", 0, rising), rows("van", 1, rising)].concat();
        pair(&["car", "van", "bus", "tram"], 2, &[cars, rows("bus", 2, score)].concat()).unwrap()
    };
    let corpus = with_buses(|_| 0.9);
    assert_eq!(corpus.unjudged, [2, 3]);
    assert!(matches!(corpus.notes[..], [InputNote::ClassesNotAnnotated { boxes: IMAGES, images: IMAGES, .. }]));
    assert!(corpus.examples.iter().all(|example| example.verdicts[0].is_correct(0).is_none()));
    assert!(with_buses(|_| 0.6).unjudged.is_empty(), "unsure boxes");
    assert!(with_buses(|image| if image < 9 { 0.9 } else { 0.6 }).unjudged.is_empty(), "a few false alarms");
}

#[test]
fn a_placeholder_score_is_refused_and_not_taken_for_a_logit() {
    let read = |score: fn(usize) -> f64| pair(&["car"], 1, &rows("car", 0, score)).map(|corpus| corpus.notes);
    let stray = ResultsError::StrayNegativeScore { row: 7, image: "6".into(), score: -1.0 };
    assert_eq!(read(|image| if image % 7 == 6 { -1.0 } else { rising(image) }), Err(stray.into()));
    assert_eq!(read(|image| image as f64 / 10.0 - 0.05), Ok(vec![InputNote::ScoresAreLogits]));
    assert_eq!(read(|image| image as f64 / 10.0 - 3.0), Ok(vec![InputNote::ScoresAreLogits]));
}
