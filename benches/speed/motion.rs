//! The whole motion: a plan with its trajectory beside release 0.1.0's plan, and the way to the handle beside OMPL.

use std::path::{Path, PathBuf};
use std::process::Command;

use leeway_shared::core::pose::Pose;
use leeway_shared::plan::robot::{Joints, Robot};
use leeway_shared::plan::synthetic::kitchen;
use leeway_shared::plan::{PlanOptions, Planner, WayFinder, plan};
use leeway_shared::scene::{Kind, Scene};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde_json::{Value, json};

use crate::support::{Ran, Scratch, items, number, own, python};
use crate::table::{Goal, Paired, compare, median, timed};

/// The commit of release 0.1.0.
pub const RELEASE: &str = "8a7191d";
const KINDS: [Kind; 3] = [Kind::Drawer, Kind::LeftHinged, Kind::RightHinged];
const KITCHENS: usize = 18;
const PLAN_ROUNDS: usize = 7;
/// Each has a seed of its own.
const WAY_ROUNDS: u64 = 51;
/// The Panda with its elbow back and its hand in front of it.
const FOLDED: [f64; 7] = [0.0, -1.2, 0.0, -2.7, 0.0, 1.6, 0.785];
/// How many random postures are tried in a kitchen for one whose straight line is blocked.
const STARTS: usize = 200;

pub fn run() {
    beside_the_release();
    let folded: Vec<Problem> = (1000..).filter_map(Problem::from_folded).take(KITCHENS).collect();
    let blocked: Vec<Problem> = (0..).zip(&folded).filter_map(|(seed, it)| it.with_blocked_line(seed)).collect();
    beside_ompl("from a folded arm", &folded, false);
    beside_ompl("from a random posture whose straight line is blocked", &blocked, true);
}

fn whole_motion() -> PlanOptions {
    PlanOptions { start: Some(FOLDED.into()), trajectory: true, ..PlanOptions::default() }
}

/// That release's binary: the one that `LEEWAY_RELEASED` names, or else one that is built from the history.
fn released_binary() -> PathBuf {
    std::env::var_os("LEEWAY_RELEASED").map(PathBuf::from).unwrap_or_else(|| {
        let succeed = |command: &mut Command| assert!(command.status().unwrap().success(), "{command:?}");
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("release-0.1.0");
        let archive = folder.with_added_extension("tar");
        std::fs::create_dir_all(&folder).unwrap();
        succeed(Command::new("git").current_dir(own("")).args(["archive", RELEASE, "--output"]).arg(&archive));
        succeed(Command::new("tar").current_dir(&folder).arg("-xf").arg(&archive));
        let build = ["build", "--quiet", "--locked", "--release", "--target-dir", "target"];
        succeed(Command::new(env!("CARGO")).current_dir(&folder).args(build));
        folder.join("target/release/leeway")
    })
}

fn beside_the_release() {
    let binary = released_binary();
    let scratch = Scratch::new();
    let pair = |(seed, &kind): (u64, &Kind)| {
        let scene = Scene { version: None, ..kitchen(kind, &mut Xoshiro256PlusPlus::seed_from_u64(seed)) };
        let file = scratch.write("scene.json", json!(scene).to_string());
        let released = || Ran::of(Command::new(&binary).args(["plan", &file, "--threads=1"])).json();
        // By its own clock, which leaves out starting the process and reading the scene.
        let peer_seconds = |_| {
            let timing = &released()["timing"];
            ["screen_ms", "rank_ms", "score_ms"].iter().map(|step| number(&timing[step]) / 1e3).sum()
        };
        let ours = || plan(&scene, whole_motion()).unwrap();
        let both_open_it = !items(&released()["plans"]).is_empty() && ours().trajectory.is_some();
        both_open_it.then(|| Paired::of(PLAN_ROUNDS, |_| timed(ours), peer_seconds))
    };
    let pairs: Vec<Paired> = (1000..).zip(KINDS.iter().cycle()).filter_map(pair).take(KITCHENS).collect();
    let case = "A whole `robust` plan with its trajectory from a folded arm, one thread";
    compare(case, "0.1.0's `robust` plan", &pairs, f64::from, Goal::AtMost(3.0));
}

/// From a posture to where a plan's approach begins.
#[derive(Clone)]
struct Problem {
    scene: Scene,
    base: Pose,
    ends: [Joints; 2],
}

impl Problem {
    fn from_folded(seed: u64) -> Option<Self> {
        let scene = kitchen(KINDS[seed as usize % KINDS.len()], &mut Xoshiro256PlusPlus::seed_from_u64(seed));
        let answer = plan(&scene, whole_motion()).unwrap();
        let close_s = answer.execution?.close_s;
        let points = answer.trajectory?.points;
        let mut rests = points.iter().filter(|point| point.velocities.iter().all(|&velocity| velocity == 0.0));
        let goal = rests.rfind(|point| point.time_from_start.seconds() < close_s - 1e-6)?;
        let ends = [&points[0], goal].map(|point| Robot::panda().with_arm(point.positions.iter().map(|&at| at as f32)));
        Some(Self { base: answer.plans[0].strategy.base, scene, ends })
    }

    fn with_blocked_line(&self, seed: u64) -> Option<Self> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let ends = std::iter::repeat_with(|| [Robot::panda().any_posture(&mut random), self.ends[1]]);
        let ends = self.with_finder(|finder| {
            // Half of the way is far from both ends, so a posture that collides there does so by no mere margin.
            let is_blocked = |&[from, to]: &[Joints; 2]| {
                let halfway = std::array::from_fn(|joint| from[joint].midpoint(to[joint]));
                finder.path(self.base, [halfway; 2], 0).is_none() && finder.path(self.base, [from; 2], 0).is_some()
            };
            ends.take(STARTS).find(is_blocked)
        })?;
        Some(Self { ends, ..self.clone() })
    }

    fn with_finder<T>(&self, work: impl FnOnce(&WayFinder) -> T) -> T {
        work(&Planner::new(&self.scene, PlanOptions::default()).unwrap().way_finder())
    }

    /// The median seconds until there is a path, and until it is a checked trajectory.
    fn seconds(&self) -> [f64; 2] {
        self.with_finder(|finder| {
            let found = (0..WAY_ROUNDS).map(|seed| timed(|| finder.path(self.base, self.ends, seed).unwrap()));
            let finished = (0..WAY_ROUNDS).map(|seed| timed(|| finder.trajectory(self.base, self.ends, seed).unwrap()));
            [median(found), median(finished)]
        })
    }

    /// The peer's result. With `checks_as_finely`, it checks as many postures on the straight line as Leeway does.
    fn by_ompl(&self, checks_as_finely: bool) -> Option<Value> {
        let ends = self.ends.map(|end| end[Robot::panda().arm()].to_vec());
        let length = ends[0].iter().zip(&ends[1]).map(|(from, to)| to - from).fold(0.0, f32::hypot);
        let problem = self.with_finder(|finder| {
            let points = finder.trajectory(self.base, self.ends, 0).unwrap().points;
            let way: Vec<_> = points.into_iter().map(|point| point.positions).collect();
            let step = checks_as_finely.then(|| length / finder.checks(self.ends) as f32);
            json!({"scene": self.scene, "base": self.base, "ends": ends, "step": step, "way": way})
        });
        let scratch = Scratch::new();
        let file = scratch.write("problems.json", json!([problem]).to_string());
        let theirs = items(&Ran::of(python()?.args([own("tools/peers/ompl_way.py"), file])).json())[0].clone();
        assert_eq!(theirs["way_is_clear"], true);
        Some(theirs)
    }
}

/// With `only_blocked`, a problem is left out if the peer's slimmer arm gets along the straight line.
fn beside_ompl(case: &str, problems: &[Problem], only_blocked: bool) {
    let measure = |it: &Problem| Some((it.seconds(), [it.by_ompl(true)?, it.by_ompl(false)?]));
    let Some(mut results) = problems.iter().map(measure).collect::<Option<Vec<_>>>() else { return };
    results.retain(|(_, [fine, _])| !only_blocked || fine["is_blocked"] == true);
    let row = |case: &str, peer: &str, [step, resolution]: [usize; 2], goal| {
        let pair = |(ours, theirs): &([f64; 2], [Value; 2])| {
            let peer = number(&theirs[resolution][["found", "simplified"][step]]);
            Paired { ours: ours[step], peer, ratio: ours[step] / peer }
        };
        compare(case, peer, &results.iter().map(pair).collect::<Vec<_>>(), f64::recip, goal);
    };
    row(&format!("The way to the handle {case}"), "OMPL with Pinocchio", [0, 0], Goal::AtLeast(100.0));
    row("The same", "with OMPL's default, coarser checks", [0, 1], Goal::None);
    row("The same, shortened, timed and checked again", "OMPL's path, simplified", [1, 0], Goal::None);
}
