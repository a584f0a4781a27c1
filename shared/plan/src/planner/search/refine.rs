//! Moves bases and seeds off the grid: to find a good setup near ones that almost are, and to raise a good one's odds.

use glam::DVec3;
use leeway_core::pose::Pose;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::host::Host;
use crate::planner::Planner;
use crate::planner::search::screen::{Choice, Screened};
use crate::planner::search::successive_halving::{ScoredStrategy, Stage};
use crate::trial::Setup;

/// The deviations of one step: along the floor, in height, in heading, and of each joint.
const STEP: [f64; 4] = [0.03, 0.06, 0.2, 0.25];
/// The deviations of the heading, and of a turn about the handle, for an arm whose first joint may not undo a turn.
const OTHER_TURNS: [f64; 2] = [0.06, 0.12];
/// The search among near misses: its rounds, how many it keeps, and how many steps each of those tries.
const RESCUE_ROUNDS: usize = 6;
const NEAR_MISSES: usize = 96;
const TRIES: usize = 16;
/// The evolution strategy: the children that are proposed, evaluated and averaged, and their draws.
const PROPOSED: usize = 32;
const EVALUATED: usize = 16;
const AVERAGED: usize = 4;
const DRAWS: usize = 32;

impl Planner<'_> {
    /// A random step of `size` times the usual. A fixed base stays.
    fn step(&self, setup: Setup, size: f64, random: &mut impl Rng) -> Option<Choice> {
        let [along, up, turn, joint] = STEP;
        let Setup { mut base, mut seed } = setup;
        let mut by = |deviation: f64| size * deviation * random.sample::<f64, _>(StandardNormal);
        if self.robot.mount.parks() {
            let [x, y, z] = base.position;
            let [lowest, highest] = self.robot.mount.heights();
            let height = (z + by(up)).clamp(lowest, highest);
            let turn = if self.robot.is_built_in() { turn } else { OTHER_TURNS[0] };
            base = Pose { position: [x + by(along), y + by(along), height], yaw: base.yaw + by(turn) };
            if !self.robot.is_built_in() {
                let orbit = Pose { position: [0.0; 3], yaw: by(OTHER_TURNS[1]) };
                base = self.world.local_from_scene.inverse().then(orbit).then(self.world.local_from_scene).then(base);
            }
        }
        for (position, motor) in seed.iter_mut().zip(&self.robot.joints).skip(self.robot.base_joints) {
            *position += by(joint) as f32 * motor.scale();
        }
        self.choice(Setup { base, seed: self.robot.limited(seed) })
    }

    /// Searches around those that get farthest, until `wanted` are good. Gives the good ones.
    pub(crate) fn rescue(
        &self,
        host: &impl Host,
        screened: Vec<Screened>,
        wanted: usize,
        random: &mut impl Rng,
    ) -> Vec<Screened> {
        let mut evolved = self.evolve(host, screened, wanted, random);
        evolved.retain(|it| it.fault.is_none());
        evolved
    }

    /// As [`Self::rescue`], but gives the near misses too.
    pub(super) fn evolve(
        &self,
        host: &impl Host,
        mut screened: Vec<Screened>,
        wanted: usize,
        random: &mut impl Rng,
    ) -> Vec<Screened> {
        for _ in 0..RESCUE_ROUNDS {
            // With no grid to fall back on, equals are kept at random, so that one parent's line doesn't take over.
            if self.prior.is_none() {
                screened.shuffle(random);
            }
            screened.sort_by_cached_key(|it| -(it.progress() as i64));
            screened.truncate(NEAR_MISSES);
            if screened.iter().filter(|it| it.fault.is_none()).count() >= wanted {
                break;
            }
            let tries = screened.iter().flat_map(|parent| (1..=TRIES).map(move |number| (parent, number)));
            let children: Vec<Choice> = tries
                .filter_map(|(parent, number)| {
                    self.step(parent.choice.setup, 2.5 * number as f64 / TRIES as f64, random)
                })
                .collect();
            // Children come first, so that among equals the search moves on.
            screened = [self.screen(host, &children), screened].concat();
        }
        screened
    }

    /// An evolution strategy. Each generation steps at random from a centre, and the mean of the best steps is the next
    /// centre; a mean is steadier than a best, whose lead may be luck. Gives the centres, last first.
    pub(crate) fn refine(
        &self,
        host: &impl Host,
        leader: ScoredStrategy,
        random: &mut impl Rng,
    ) -> Vec<ScoredStrategy> {
        let mut center = leader.setup;
        let mut size = 1.0;
        let mut centers = Vec::new();
        let good = |choices: &[Choice]| self.screen(host, choices).into_iter().filter(|it| it.fault.is_none());
        for _ in 0..self.effort.generations {
            let steps: Vec<Choice> = (0..PROPOSED).filter_map(|_| self.step(center, size, random)).collect();
            let mut children = self.scored(good(&steps).map(|it| it.choice).take(EVALUATED));
            size *= if children.len() < EVALUATED / 2 { 0.6 } else { 0.9 };
            if children.is_empty() {
                continue;
            }
            children.iter_mut().for_each(|child| child.share = leader.share);
            let draws = self.importance_samples(random, DRAWS);
            self.successive_halving(host, &mut children, &draws, [DRAWS / 2, AVERAGED], Stage::Heat);
            let best = &children[..AVERAGED.min(children.len().div_ceil(2))];
            let middle = self.scored(good(self.choice(mean(best)).as_slice()).map(|it| it.choice));
            let next = middle.first().copied().unwrap_or(children[0]);
            center = next.setup;
            centers.insert(0, next);
        }
        centers
    }
}

fn mean(candidates: &[ScoredStrategy]) -> Setup {
    let mut mean = candidates[0].setup;
    for (count, ScoredStrategy { setup, .. }) in (1..).zip(candidates) {
        let share = 1.0 / f64::from(count);
        let from = DVec3::from(mean.base.position);
        mean.base.position = (from + (DVec3::from(setup.base.position) - from) * share).into();
        mean.base.yaw += (setup.base.yaw - mean.base.yaw) * share;
        mean.seed.iter_mut().zip(setup.seed).for_each(|(mean, position)| *mean += (position - *mean) * share as f32);
    }
    mean
}
