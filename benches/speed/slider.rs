//! A `robust` plan in wasm at a move of the sigma slider, beside release 0.1.0's. Node has Chromium's engine.

use std::process::Command;

use leeway_shared::plan::synthetic::{kitchen, partial_view};
use leeway_shared::plan::{PlanOptions, plan};
use leeway_shared::scene::{Kind, Scene};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde_json::json;

use crate::motion::RELEASE;
use crate::planner::FRAME;
use crate::support::{Ran, Scratch, bundle, items, number, own};
use crate::table::{Goal, Paired, compare};

const KITCHENS: usize = 6;

pub fn run() {
    let scratch = Scratch::new();
    scratch.write("package.json", r#"{"type": "module"}"#);
    for file in ["planner.js", "planner_bg.wasm"] {
        scratch.write(&format!("ours/{file}"), std::fs::read(format!("{}/{file}", bundle())).unwrap());
        let path = format!("{RELEASE}:static/leeway/pkg/{file}");
        let shown = Command::new("git").current_dir(own("")).args(["show", &path]).output().unwrap();
        assert!(shown.status.success(), "the history lacks {path}");
        scratch.write(&format!("released/{file}"), shown.stdout);
    }
    for (name, kinds) in [("drawer", &[Kind::Drawer][..]), ("door", &[Kind::LeftHinged, Kind::RightHinged])] {
        let frames = (1000..).zip(kinds.iter().cycle()).filter_map(|(seed, &kind)| frame(kind, seed)).take(KITCHENS);
        let files =
            frames.enumerate().map(|(place, it)| scratch.write(&format!("{place}.json"), json!(it).to_string()));
        let bundles = ["ours", "released"].map(|folder| scratch.path(folder));
        let times = Ran::of(Command::new("node").arg(own("tools/peers/slider.mjs")).args(bundles).args(files)).json();
        for (side, case, goal) in [
            (0, "A `robust` plan in wasm at a move of the slider", Goal::AtMost(0.5)),
            (2, "The full search, as at the measured sigma", Goal::None),
        ] {
            let pairs = items(&times).iter().map(|medians| [side, 1].map(|side| number(&medians[side])));
            let pairs: Vec<Paired> = pairs.map(|[ours, peer]| Paired { ours, peer, ratio: ours / peer }).collect();
            compare(&format!("{case}, for a {name} in a depth frame"), "0.1.0's", &pairs, f64::from, goal);
        }
    }
}

/// A generated kitchen as a camera sees it, if its part can be opened.
fn frame(kind: Kind, seed: u64) -> Option<Scene> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let frame = Scene { version: None, ..partial_view(&kitchen(kind, &mut random), FRAME, &mut random)? };
    (!plan(&frame, PlanOptions::default()).unwrap().plans.is_empty()).then_some(frame)
}
