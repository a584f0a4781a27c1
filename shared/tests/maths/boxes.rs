use leeway_shared::calibrate::results::filter;
use leeway_shared::core::json_scalar::Id;
use leeway_shared::gate::boxes::BoxesError;
use leeway_shared::gate::profile::Profile;
use leeway_shared::gate::profile::method::GateMethod;
use leeway_shared::gate::profile::results_kind::ResultsKind;
use serde_json::{Value, json};

use crate::calibration::{bare_profile, quietly};

/// Out of score order, with overlaps, a tie, a box under the floor and two unknown classes.
const CORNERS: [[f32; 4]; 6] = [
    [50.0, 50.0, 150.0, 150.0],
    [55.0, 48.0, 152.0, 149.0],
    [60.0, 60.0, 140.0, 160.0],
    [40.0, 50.0, 150.0, 140.0],
    [45.0, 55.0, 155.0, 150.0],
    [200.0, 50.0, 300.0, 150.0],
];
const SCORES: [f32; 6] = [0.6, 0.9, 0.05, 0.7, 0.8, 0.6];
const CLASS_IDS: [i64; 6] = [7, 7, 7, 41, 42, 7];

fn of_results(profile: Profile, logits: bool) -> Profile {
    let kind = ResultsKind {
        category_ids: vec![(Id::Whole(7), 0)],
        has_names: false,
        class_scores: 0,
        deviations: false,
        large_boxes: false,
        logits,
        model: None,
        fingerprints: Vec::new(),
        image_size: None,
    };
    Profile { results: Some(kind), ..profile }
}

#[test]
fn arrays_get_the_answers_that_filter_gives() {
    let fitted = bare_profile(GateMethod::Learned);
    for (logits, scores) in [(false, SCORES), (true, SCORES.map(|score| 6.0 * score - 3.0))] {
        let profile = of_results(fitted.clone(), logits);
        let gate = profile.evidence.gate(&profile.default).unwrap();
        let row = |index: usize| {
            let [left, top, right, bottom] = CORNERS[index];
            let bbox = [left, top, right - left, bottom - top];
            json!({"image_id": 1, "category_id": CLASS_IDS[index], "bbox": bbox, "score": scores[index]})
        };
        let results = (0..CORNERS.len()).map(row).collect::<Value>().to_string();
        let mut written = Vec::new();
        filter(&results, &profile, &gate, &quietly()).unwrap().write(&mut written, false).unwrap();
        let rows: Vec<Value> = serde_json::from_slice(&written).unwrap();

        let answers = profile.gate_boxes(&gate, &CORNERS, &scores, &CLASS_IDS).unwrap();
        for (answer, row) in answers.iter().zip(&rows) {
            let fields = json!([row["risk"], row["keep"], row["interval"]["margin"]]);
            let expected: Option<(f32, bool, [f32; 4])> = serde_json::from_value(fields).ok();
            assert_eq!(answer.map(|own| (own.risk, own.keep, own.margin_px)), expected);
        }
        assert_eq!(answers.iter().flatten().count(), 4);
        assert!(answers[2].is_some_and(|own| own.is_below_floor && !own.keep));
    }
}

#[test]
fn wrong_arrays_and_a_models_profile_are_refused() {
    let of_model = bare_profile(GateMethod::Score);
    let gate = of_model.evidence.gate(&of_model.default).unwrap();
    assert!(matches!(of_model.gate_boxes(&gate, &[], &[], &[]), Err(BoxesError::ProfileOfModel { .. })));
    let profile = of_results(of_model, false);
    let one = |corners: [f32; 4], scores: &[f32]| profile.gate_boxes(&gate, &[corners], scores, &[7]);
    assert_eq!(profile.gate_boxes(&gate, &[], &[], &[]), Ok(Vec::new()));
    assert!(matches!(one(CORNERS[0], &[]), Err(BoxesError::UnequalLengths { .. })));
    assert_eq!(one(CORNERS[0], &[1.5]), Err(BoxesError::BadScore { index: 0, score: 1.5 }));
    assert_eq!(one([9.0, 0.0, 1.0, 5.0], &[0.5]), Err(BoxesError::BadCorners { index: 0 }));
    assert_eq!(one([0.0, f32::NAN, 1.0, 5.0], &[0.5]), Err(BoxesError::BadCorners { index: 0 }));
}
