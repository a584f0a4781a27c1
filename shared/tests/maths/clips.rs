//! Which images `calibrate` takes as frames of one video.

use leeway_shared::calibrate::calibrate;
use leeway_shared::calibrate::corpus::{Corpus, Example, Origin, Subject};
use leeway_shared::calibrate::evaluation::Evaluation;
use leeway_shared::calibrate::fit::Settings;
use leeway_shared::calibrate::labels::{Group, Object, Role};
use leeway_shared::core::bbox::BBox;
use leeway_shared::core::json_scalar::Id;
use leeway_shared::core::message::Skin;
use leeway_shared::core::runner::Quietly;
use leeway_shared::gate::candidate::{Candidate, Candidates, ModelIdentity};
use leeway_shared::gate::matching::Matching;
use leeway_shared::gate::profile::method::GateMethod;
use leeway_shared::gate::{Budget, GateRequest};
use leeway_shared::report::evaluation::Report;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const FRAMES: usize = 30;

#[derive(Clone, Copy)]
enum Footage {
    Stills,
    /// Each image has its objects in the same places.
    Jig,
    /// Objects move by up to this many pixels a frame.
    Moving(f32),
    /// Stills, whose scores are of their sequence's level.
    Sparse,
}

/// Two objects that are found and a false box, in each frame of each sequence. `name` takes those two numbers.
fn corpus(sequences: &[Footage], name: impl Fn(usize, usize) -> String) -> Corpus {
    let (mut random, classes) = (Xoshiro256PlusPlus::seed_from_u64(1), vec!["car".to_owned()]);
    let mut examples = Vec::new();
    for (sequence, &footage) in sequences.iter().enumerate() {
        let mut centers = [[100.0, 100.0], [400.0, 300.0], [0.0; 2]];
        for frame in 0..FRAMES {
            for (place, x) in centers.as_flattened_mut().iter_mut().enumerate() {
                *x = match footage {
                    Footage::Jig if place < 4 => *x,
                    Footage::Moving(step) if place < 4 && frame > 0 => *x + random.random_range(-step..step),
                    _ => random.random_range(40.0..900.0),
                };
            }
            let boxes = centers.map(|center| BBox::from_center(center, [80.0; 2]));
            let level = if let Footage::Sparse = footage { 0.4 + 0.3 * (sequence % 2) as f32 } else { 0.7 };
            let mut items = Vec::from_iter(boxes.iter().zip([level, level, 0.2]).map(|(&bbox, level)| Candidate {
                bbox: BBox(bbox.0.map(|edge| edge + random.random_range(-2.0..2.0))),
                score: level + random.random_range(-0.15..0.15),
                ..Default::default()
            }));
            items.sort_by(|a, b| b.score.total_cmp(&a.score));
            let objects = boxes[..2].iter().map(|&bbox| Object { class: 0, bbox, role: Role::Truth }).collect();
            let origin = Origin {
                name: name(sequence, frame),
                fingerprint: examples.len().to_string(),
                id: Some(Id::Whole(examples.len() as i64)),
                ..Default::default()
            };
            let found = Candidates { size: None, items };
            examples.push(Example::matched(origin, found, (objects, vec![]), &[true], Matching::Coco));
        }
    }
    examples.reverse();
    Corpus { examples, classes, ..Default::default() }
}

fn evaluation(corpus: &Corpus) -> Evaluation {
    let model = ModelIdentity { name: "made up".into(), weights: String::new(), preprocessing: String::new() };
    let subject = Subject { model, score_floor: 0.0, passes: 0, second_look: None, results: None, center_class: None };
    let default = GateRequest { budget: Budget::Keep(0.95), ..Default::default() };
    calibrate(corpus, subject, &Settings { default, ..Default::default() }, &Quietly).unwrap().1
}

fn summary(found: &Evaluation) -> Vec<String> {
    Report::new(found.clone(), Vec::new(), Skin::Command).summary
}

fn in_folders(sequence: usize, frame: usize) -> String {
    format!("clip{sequence}/{frame}.jpg")
}

fn in_one_count(sequence: usize, frame: usize) -> String {
    format!("frame{}.jpg", sequence * FRAMES + frame)
}

fn hashed(sequence: usize, frame: usize) -> String {
    format!(
        "{:032x}",
        ((sequence * FRAMES + frame + 1) as u128).wrapping_pow(3).wrapping_mul(u128::MAX / 977 * 613 + 1)
    )
}

#[test]
fn clips_are_found_however_their_frames_are_named() {
    let roboflows = |clip, frame| format!("cam{clip}_mp4-{frame:04}_jpg.rf.{}.jpg", hashed(clip, frame));
    let timed = |clip: usize, frame: usize| format!("10-{}-{}.jpg", 10 * clip + frame / 10, frame % 10);
    let namings: [&dyn Fn(usize, usize) -> String; 5] = [&in_folders, &roboflows, &timed, &in_one_count, &hashed];
    for (naming, name) in namings.into_iter().enumerate() {
        for step in [0.5, 15.0] {
            let found = evaluation(&corpus(&[Footage::Moving(step); 6], name));
            assert_eq!(found.groups, 6, "naming {naming}, step {step}");
            assert!(summary(&found).iter().any(|line| line.contains("180 images") && line.contains("6 video clips")));
        }
    }
}

#[test]
fn the_frames_number_may_stand_anywhere_in_its_path() {
    let in_the_folder = |clip, frame| format!("run{clip}/{frame:04}/rgb.png");
    let first = |clip, frame| format!("{frame:04}_clip{clip}.png");
    let uploaded = |clip, frame| format!("{}-clip{clip}_{frame}.jpg", &hashed(clip, frame)[8..16]);
    let namings: [&dyn Fn(usize, usize) -> String; 3] = [&in_the_folder, &first, &uploaded];
    for (naming, name) in namings.into_iter().enumerate() {
        let mut without_ids = corpus(&[Footage::Moving(15.0); 6], name);
        without_ids.examples.iter_mut().for_each(|example| example.origin.id = None);
        assert_eq!(evaluation(&without_ids).groups, 6, "naming {naming}");
    }
}

#[test]
fn clips_whose_boxes_never_overlap_are_found_by_their_scores() {
    for name in [in_folders, in_one_count] {
        assert_eq!(evaluation(&corpus(&[Footage::Sparse; 6], name)).groups, 6);
    }
    // Two sources are strata.
    assert_eq!(evaluation(&corpus(&[Footage::Sparse; 2], in_folders)).groups, 2 * FRAMES);
}

#[test]
fn numbered_names_are_no_evidence() {
    for footage in [Footage::Stills, Footage::Jig] {
        for name in [in_folders, in_one_count] {
            let found = evaluation(&corpus(&[footage; 6], name));
            assert_eq!((found.groups, found.grouping), (6 * FRAMES, None));
        }
    }
}

#[test]
fn stills_beside_clips_stay_apart_and_so_do_frames_that_the_user_parts() {
    let mut mixed = corpus(&[Footage::Moving(5.0), Footage::Stills, Footage::Moving(5.0)], in_folders);
    assert_eq!(evaluation(&mixed).groups, 2 + FRAMES);
    mixed.examples.iter_mut().for_each(|example| example.origin.group = Group::Alone);
    assert_eq!(evaluation(&mixed).groups, 3 * FRAMES);
}

#[test]
fn roboflows_augmented_copies_are_one_picture() {
    let name = |copy, picture| format!("IMG_{picture}_jpg.rf.{}.jpg", hashed(copy, picture));
    assert_eq!(evaluation(&corpus(&[Footage::Stills; 3], name)).groups, FRAMES);
}

#[test]
fn one_clip_gets_error_bars_and_keeps_every_box() {
    let found = evaluation(&corpus(&[Footage::Moving(15.0)], in_folders));
    assert_eq!((found.groups, found.method), (1, GateMethod::Score));
    assert!(found.gate.keeps_all() && summary(&found).iter().any(|line| line.contains("all are kept")));
}
