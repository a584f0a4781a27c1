//! Times release 0.1.0's `robust` plan on one thread. The benchmark copies this file into that release's `shared` crate.
//!
//! `released_plan KIND SEED` prints the kitchen that it generates, and the seconds that a second, warm plan takes.

use std::time::Instant;

use leeway_shared::plan::study::kitchen;
use leeway_shared::plan::{PlanOptions, Planner, Untimed};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde_json::json;

/// As in that release's binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let kind = serde_json::from_value(json!(arguments[1]))?;
    let scene = kitchen(kind, &mut Xoshiro256PlusPlus::seed_from_u64(arguments[2].parse()?));
    let plan = || Planner::new(&scene, PlanOptions::default()).map(|planner| planner.plan(&Untimed));
    plan()?;
    let began = Instant::now();
    let plans = plan()?.plans.len();
    let seconds = began.elapsed().as_secs_f64();
    println!("{}", json!({"scene": scene, "plans": plans, "seconds": seconds}));
    Ok(())
}
