//! Many boxes beside hotcoco, many classes, one crowded image, and light requests beside a calibration.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use leeway_shared::plan::synthetic::kitchen;
use leeway_shared::scene::Kind;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde_json::{Value, json};

use crate::coco_like::CocoLike;
use crate::support::{Ran, Scratch, Server, leeway, number, own, python};
use crate::table::{Goal, Paired, median, row, time, timed};

const ROUNDS: usize = 5;
/// As a detector's results are saved for COCO's metric, and as they are once a threshold has cut them.
const UNCUT: CocoLike = CocoLike { images: 1000, boxes: 100, classes: 80, area: 1, seed: 0 };
const CUT: CocoLike = CocoLike { images: 10_000, boxes: 10, ..UNCUT };
/// How many light requests are timed, and the pause before each.
const REQUESTS: usize = 41;
const PAUSE: Duration = Duration::from_millis(25);

pub fn run() {
    let [uncut, cut, many] = [UNCUT, CUT, CocoLike { classes: 3000, ..UNCUT }].map(Files::new);
    beside_hotcoco(&uncut, "in 1,000 images");
    beside_hotcoco(&cut, "in 10,000 images");
    for (verb, run) in [("calibrate", Files::calibrate as fn(&Files) -> Value), ("evaluate", Files::evaluate)] {
        let times = Paired::of(ROUNDS, |_| timed(|| run(&many)), |_| timed(|| run(&uncut)));
        paired_row(&format!("`{verb}` on 100,000 boxes in 3,000 classes, beside 80"), &times, 2.0);
    }
    // Reading a large profile would take most of a small filter's time, and hide how the rest grows.
    let few = Files::new(CocoLike { images: 60, ..UNCUT });
    one_image(&few, "spread over ten times the area", |boxes| boxes / 100);
    one_image(&few, "piled on the same seven objects", |_| 1);
    during_a_calibration(&uncut);
}

fn paired_row(case: &str, times: &Paired, most: f64) {
    row(case, &time(times.ours), &time(times.peer), times.ratio, "x", Goal::AtMost(most));
}

/// Labels and results, and the profile that was fitted on them.
struct Files {
    labels: String,
    results: String,
    profile: String,
    scratch: Scratch,
}

impl Files {
    fn new(data: CocoLike) -> Self {
        let scratch = Scratch::new();
        let [labels, results] = data.write(&scratch, "all");
        let files = Self { labels, results, profile: scratch.path("profile.json"), scratch };
        files.calibrate();
        files
    }

    fn calibrate(&self) -> Value {
        leeway(&["calibrate", "--labels", &self.labels, "--detections", &self.results, "--out", &self.profile]).json()
    }

    fn evaluate(&self) -> Value {
        let files = ["--labels", &self.labels, "--detections", &self.results, "--profile", &self.profile];
        leeway(&[&["evaluate"], &files[..]].concat()).json()
    }

    fn by_hotcoco(&self) -> Value {
        let ran = Ran::of(python().unwrap().args([&own("tools/peers/hotcoco_eval.py"), &self.labels, &self.results]));
        serde_json::from_str(ran.out.lines().last().unwrap_or(&ran.err)).unwrap()
    }
}

fn beside_hotcoco(files: &Files, shape: &str) {
    let by_class = files.evaluate()["ap50"].take();
    let ours = by_class.as_object().map(|all| all.values().map(number).sum::<f64>() / all.len() as f64).unwrap();
    let theirs = number(&files.by_hotcoco()["ap50"]);
    assert!((ours - theirs).abs() < 0.002, "AP50 is {ours}, and by hotcoco {theirs}");
    for (verb, run, most) in
        [("evaluate", Files::evaluate as fn(&Files) -> Value, 2.0), ("calibrate", Files::calibrate, 12.0)]
    {
        let times = Paired::of(ROUNDS, |_| timed(|| run(files)), |_| number(&files.by_hotcoco()["seconds"]));
        paired_row(&format!("`{verb}` on 100,000 boxes {shape}, beside hotcoco's evaluation"), &times, most);
    }
}

/// `area` gives the image's area for so many boxes.
fn one_image(files: &Files, layout: &str, area: fn(usize) -> usize) {
    let [large, small] = [10_000, 1000].map(|boxes| {
        let data = CocoLike { images: 1, boxes, area: area(boxes), seed: 1, ..UNCUT };
        let [_, results] = data.write(&files.scratch, &boxes.to_string());
        move |_| {
            timed(|| assert_eq!(leeway(&["filter", "--detections", &results, "--profile", &files.profile]).code, 0))
        }
    });
    let case = format!("`filter` on one image of 10,000 boxes, {layout}, beside 1,000");
    paired_row(&case, &Paired::of(ROUNDS, large, small), 15.0);
}

fn during_a_calibration(files: &Files) {
    let server = Server::with(&["--device", "cpu", "--profile", &files.profile]);
    let read = |path: &String| std::fs::read(path).unwrap();
    let scene = json!(kitchen(Kind::Drawer, &mut Xoshiro256PlusPlus::seed_from_u64(1000))).to_string();
    let frame = read(&CocoLike { images: 1, seed: 1, ..UNCUT }.write(&files.scratch, "frame")[1]);
    let waits = || {
        let wait = |ask: &dyn Fn() -> u16| {
            median((0..REQUESTS).map(|_| {
                std::thread::sleep(PAUSE);
                timed(|| assert_eq!(ask(), 200))
            }))
        };
        [
            wait(&|| server.post("/v1/plan", scene.as_bytes()).0),
            wait(&|| server.post_form("/v1/filter", &[("detections", &frame)]).0),
        ]
    };
    let alone = waits();
    let is_over = AtomicBool::new(false);
    let [labels, results] = [&files.labels, &files.results].map(read);
    let beside = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                assert_eq!(server.post_form("/v1/calibrate", &[("labels", &labels), ("detections", &results)]).0, 200);
            }
        });
        let waits = waits();
        is_over.store(true, Ordering::Relaxed);
        waits
    });
    for (request, (ours, peer)) in ["plan", "frame's filter"].into_iter().zip(beside.into_iter().zip(alone)) {
        let case = format!("A {request} while the server calibrates, beside an idle server");
        paired_row(&case, &Paired { ours, peer, ratio: ours / peer }, 3.0);
    }
}
