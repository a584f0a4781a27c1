//! Each case beside its peer, in one run. `cargo xtask bench` sets up the peers and calls this.

#![allow(clippy::unwrap_used)]

mod coco_like;
mod detectors;
mod fitting;
mod growth;
mod limit;
mod load;
mod motion;
mod narrow;
mod page;
mod photos;
mod planner;
mod python;
mod scale;
mod serving;
#[allow(dead_code)]
#[path = "../../tests/e2e/simulated.rs"]
mod simulated;
mod slider;
#[allow(dead_code)]
#[path = "../../tests/e2e/support.rs"]
mod support;
mod table;
#[allow(dead_code)]
#[path = "../../tests/e2e/webdriver.rs"]
mod webdriver;

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The groups of cases, by the names that the command takes.
const GROUPS: [(&str, fn()); 12] = [
    ("planner", planner::run),
    ("motion", motion::run),
    ("slider", slider::run),
    ("detectors", detectors::run),
    ("python", python::run),
    ("narrow", narrow::run),
    ("serving", serving::run),
    ("fitting", fitting::run),
    ("scale", scale::run),
    ("page", page::run),
    ("load", load::run),
    ("growth", growth::run),
];

fn main() {
    let asked: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let names = GROUPS.map(|(name, _)| name);
    assert!(asked.iter().all(|name| names.contains(&name.as_str())), "the groups are {}", names.join(", "));
    table::header();
    for (name, run) in GROUPS {
        if asked.is_empty() || asked.iter().any(|asked| asked == name) {
            run();
        }
    }
}
