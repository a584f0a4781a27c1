//! Frames of videos.

use serde_json::json;

use crate::simulated::Simulated;
use crate::support::{Scratch, number};

const FRAMES: u64 = 30;

/// Ten of the simulated images, each as thirty near-equal frames. `name` takes the numbers of the clip and the frame.
fn filmed(name: impl Fn(u64, u64) -> String) -> Simulated {
    let mut data = Simulated::new(10, 3);
    let repeat = |list: &mut serde_json::Value, key: &str| {
        let frames = list.as_array().unwrap().iter().flat_map(|entry| {
            (0..FRAMES).map(|frame| {
                let (mut entry, clip) = (entry.clone(), entry[key].as_u64().unwrap());
                entry[key] = json!(clip * FRAMES + frame);
                if let Some(score) = entry.get_mut("score") {
                    *score = json!(number(score) - 1e-4 * frame as f64);
                } else if let Some(file) = entry.get_mut("file_name") {
                    *file = json!(name(clip, frame));
                }
                entry
            })
        });
        *list = frames.collect();
    };
    repeat(&mut data.labels["images"], "id");
    repeat(&mut data.labels["annotations"], "image_id");
    repeat(&mut data.results, "image_id");
    data
}

#[test]
fn clips_are_found_with_no_flag_and_through_roboflows_names() {
    let scratch = Scratch::new();
    let data = filmed(|clip, frame| format!("cam{clip}_mp4-{frame:04}_jpg.rf.{:032x}.jpg", 977 * frame + clip));
    let found = data.calibrate(&scratch, &["--keep", "0.8"]);
    let figures = found.json();
    assert!(figures["groups"] == 10 && found.err.contains("frames of 10 video clips"), "{}", found.err);
    assert!(number(&figures["gate"]["threshold"]) < 1.0);
    let named = data.calibrate(&scratch, &["--keep", "0.8", "--group-by", "prefix"]).json();
    assert_eq!((&named["groups"], &named["gate"]), (&figures["groups"], &figures["gate"]));
    assert_eq!(data.calibrate(&scratch, &["--group-by", "none"]).json()["groups"], 300);
}

#[test]
fn a_grouping_that_groups_nothing_is_refused() {
    let data = filmed(|clip, frame| format!("{clip}-{frame}/left.jpg"));
    data.calibrate(&Scratch::new(), &["--group-by", "folder"]).refused(1, "--group-by folder groups nothing");
}

#[test]
fn keep_is_never_refused_for_lack_of_data() {
    let (scratch, data) = (Scratch::new(), Simulated::new(20, 4));
    for flags in [&["--keep", "0.95"][..], &["--keep", "0.5", "--group-by", "folder"]] {
        let ran = data.calibrate(&scratch, flags);
        assert!(ran.json()["outcome"]["correct_kept"] == 1.0 && ran.err.contains("so all are kept"), "{}", ran.err);
    }
}
