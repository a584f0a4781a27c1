//! What Leeway itself writes: profiles, trained models, scenes and plans.

use std::sync::LazyLock;

use leeway_engine::files::text;
use leeway_engine::model::head::Head;
use leeway_shared::calibrate::results;
use leeway_shared::calibrate::triage::Triage;
use leeway_shared::core::runner::Quietly;
use leeway_shared::gate::profile::Profile;
use leeway_shared::gate::{Budget, GateRequest, IouLevels};
use leeway_shared::plan::robot::Robot;
use leeway_shared::plan::{Parked, PlanOptions, Untimed, plan_with};
use leeway_shared::scene::Scene;

pub const RESULTS: &str = include_str!("../seeds/results/rich.json");
const SCENE: &str = include_str!("../seeds/scene/door.json");
const PLAN: &str = include_str!("../seeds/plan/door.json");
const HEADS: [&[u8]; 2] = [
    include_bytes!("../../tests/fixtures/v1/parts.safetensors"),
    include_bytes!("../../tests/fixtures/v2/parts.safetensors"),
];

pub static PROFILE: LazyLock<Profile> =
    LazyLock::new(|| Profile::from_json(include_str!("../seeds/profile/learned.json")).expect("a profile"));

/// What `filter` writes must be JSON.
pub fn filter(rows: &str, profile: &Profile) -> Option<()> {
    let gate = profile.evidence.gate(&profile.default).ok()?;
    let filtered = results::filter(rows, profile, &gate, &Quietly).ok()?;
    let mut json = Vec::new();
    filtered.write(&mut json, false).ok()?;
    serde_json::from_slice::<serde::de::IgnoredAny>(&json).expect("JSON");
    Some(())
}

pub fn profile(bytes: &[u8]) -> Option<()> {
    let profile = Profile::from_json(&text(bytes).ok()?).ok()?;
    let evidence = &profile.evidence;
    for (budget, per_class) in [
        (Budget::Keep(0.5), true),
        (Budget::Remove(0.3), false),
        (Budget::Precision(0.3), false),
        (Budget::Recall(0.3), true),
        (Budget::ImageRecall(0.3), false),
    ] {
        if let Ok(gate) = evidence.gate(&GateRequest { budget, iou: IouLevels::HALF, per_class }) {
            drop(Triage::new(&profile, &gate, Some(0.5)));
        }
    }
    evidence.risks(IouLevels::PAPER).histograms::<10>();
    evidence.drift(&vec![vec![0.5; 3]; 40]);
    filter(RESULTS, &profile)
}

/// The input is a file, and also the header of each stored version's megabyte of weights.
pub fn parts(bytes: &[u8]) -> Option<()> {
    let with_weights = |file: &[u8]| {
        let (length, rest) = file.split_first_chunk()?;
        let weights = &rest[u64::from_le_bytes(*length) as usize..];
        Head::from_bytes(&[&(bytes.len() as u64).to_le_bytes(), bytes, weights].concat()).ok()
    };
    Head::from_bytes(bytes).ok().or_else(|| HEADS.into_iter().find_map(with_weights))?.to_bytes().ok().map(drop)
}

fn decode(scene: &Scene, parked: &Parked) -> Option<()> {
    let options = PlanOptions { trajectory: true, ..PlanOptions::default() };
    plan_with(Robot::panda(), scene, options, Some(parked), &Untimed).ok().map(drop)
}

/// A whole search is slow, so one length in eight gets it.
pub fn scene(bytes: &[u8]) -> Option<()> {
    let scene = Scene::from_json(&text(bytes).ok()?).ok()?;
    if bytes.len().is_multiple_of(8) {
        leeway_shared::plan::plan(&scene, PlanOptions::default()).ok()?;
    }
    let known = Scene::from_json(SCENE).ok()?;
    leeway_shared::scene::fuse::fuse(&[known.clone(), scene.clone(), known]).ok();
    decode(&scene, &Parked::from_json(PLAN).ok()?)
}

pub fn plan(bytes: &[u8]) -> Option<()> {
    decode(&Scene::from_json(SCENE).ok()?, &Parked::from_json(&text(bytes).ok()?).ok()?)
}

/// What is read is planned for, and saved again.
pub fn robot(bytes: &[u8]) -> Option<()> {
    let robot = Robot::from_json(&text(bytes).ok()?).ok()?;
    let options = PlanOptions { trajectory: true, ..PlanOptions::default() };
    plan_with(&robot, &Scene::from_json(SCENE).ok()?, options, None, &Untimed).ok()?;
    robot.to_json().map(drop)
}
