//! The strategies of a robot that has no learned grid: stances sampled from its own reach, and patches around the best.

use std::cmp::Reverse;

use glam::{DVec2, DVec3};
use leeway_core::pose::Pose;
use rand::Rng;

use super::memo::Listing;
use super::screen::{ANCHORS, Choice, Screened, joints_apart};
use crate::grid::{LAYERS, SPACING, nearest_stance};
use crate::host::Host;
use crate::placement::{Placement, placements};
use crate::planner::Planner;
use crate::planner::batch::in_jobs;
use crate::planner::draws::Stream;
use crate::robot::{Gait, Joints};
use crate::trial::Setup;

/// Random postures are placed a batch at a time, until enough of them hold the handle and touch nothing.
const BATCH: usize = 1024;
const MAX_BATCHES: usize = 16;
const ENOUGH_GRASPS: usize = 400;
/// How many of the best sampled strategies are offered as they are.
const OFFERED: usize = 100;
/// Two anchors differ by more than this in their places, their headings, or some joint.
const ANCHORS_APART_METRES: f64 = 0.1;
const ANCHORS_APART_RADIANS: f32 = 0.5;

impl Planner<'_> {
    /// One batch of stances before the part's face, from which the arm can hold the handle if nothing is in the way.
    pub(crate) fn placed_setups(&self, host: &impl Host, random: &mut impl Rng) -> Vec<Setup> {
        let free = self.robot.driving(if self.robot.gait.is_parked() { Gait::Holonomic } else { self.robot.gait });
        let postures: Vec<Joints> = free.starts(random).take(BATCH).collect();
        let placed = in_jobs(host, BATCH, |numbers| placements(&free, &self.estimate, &postures[numbers]));
        let scene_from_local = self.world.local_from_scene.inverse();
        let setup = |Placement { base, joints }| {
            let Pose { position, yaw } = scene_from_local.then(base);
            let base = Pose { position, yaw: DVec2::from_angle(yaw).to_angle() };
            Setup { base, seed: self.robot.with_arm(joints[free.arm()].iter().copied()) }
        };
        placed.into_iter().filter(|it| it.base.position[0] >= 0.0).map(setup).collect()
    }

    /// Sampled strategies that reach the grasp, or if there are hardly any, some that don't as well. Best first.
    pub(super) fn sampled_grasps(&self, host: &impl Host) -> Vec<Screened> {
        self.memoised(Listing::SampledGrasps, &|| self.sample_grasps(host)).to_vec()
    }

    fn sample_grasps(&self, host: &impl Host) -> Vec<Screened> {
        let mut random = self.random(Stream::Search);
        let mut grasps = Vec::new();
        let mut misses = Vec::new();
        for _ in 0..MAX_BATCHES {
            let setups = self.placed_setups(host, &mut random);
            let choices: Vec<Choice> = setups.into_iter().filter_map(|setup| self.choice(setup)).collect();
            for it in self.screen(host, &choices) {
                if it.progress() > 0 { grasps.push(it) } else { misses.push(it) }
            }
            if grasps.len() >= ENOUGH_GRASPS {
                break;
            }
        }
        grasps.extend(misses.into_iter().take(OFFERED.saturating_sub(grasps.len())));
        best_first(grasps)
    }

    /// The best sampled strategies, and then for each anchor among them the stances of its heading, height and seed
    /// within `radius` places. Each patch has a layer and a seed of the grid to itself.
    pub(crate) fn sampled_choices(&self, host: &impl Host, radius: i32) -> Vec<Choice> {
        let sampled = match &self.sampled {
            Some(choices) => best_first(self.screen(host, choices)),
            None => self.sampled_grasps(host),
        };
        let mut choices: Vec<Choice> = sampled.iter().take(OFFERED).map(|it| it.choice).collect();
        let offsets = (-radius..=radius).flat_map(|out| (-radius..=radius).map(move |along| [out, along]));
        let disc = offsets.filter(|[out, along]| out * out + along * along <= radius * radius);
        let scene_from_local = self.world.local_from_scene.inverse();
        for (number, anchor) in anchors(&sampled, ANCHORS).into_iter().enumerate() {
            let local = self.world.local_from_scene.then(anchor.setup.base);
            let seed = anchor.setup.seed;
            choices.extend(disc.clone().filter_map(|offset| {
                let position = DVec3::from(local.position) + DVec2::from(offset.map(f64::from)).extend(0.0) * SPACING;
                let base = scene_from_local.then(Pose { position: position.into(), ..local });
                let cell = nearest_stance(position.truncate(), number % LAYERS).map(|stance| (stance, number / LAYERS));
                Some(Choice { cell, ..self.choice(Setup { base, seed })? })
            }));
        }
        choices
    }
}

/// Those that get farthest first, then those on seen floor, and then by ease.
pub(super) fn best_first(mut screened: Vec<Screened>) -> Vec<Screened> {
    screened.sort_by_cached_key(|it| Reverse((it.progress(), it.choice.on_seen_floor, (1e3 * it.ease()) as i32)));
    screened
}

/// The first `count` that reach the grasp, each unlike all before it.
pub(super) fn anchors(sampled: &[Screened], count: usize) -> Vec<Choice> {
    let is_apart = |a: &Setup, b: &Setup| {
        DVec3::from(a.base.position).distance(b.base.position.into()) > ANCHORS_APART_METRES
            || joints_apart(&a.seed, &b.seed).max((a.base.yaw - b.base.yaw).abs() as f32) > ANCHORS_APART_RADIANS
    };
    let mut kept: Vec<Choice> = Vec::new();
    for it in sampled.iter().filter(|it| it.progress() > 0) {
        if kept.len() < count && kept.iter().all(|other| is_apart(&other.setup, &it.choice.setup)) {
            kept.push(it.choice);
        }
    }
    kept
}
