//! Lists the strategies of the grid for this robot, and decodes them for the estimate.

use std::cmp::Reverse;

use leeway_core::pose::Pose;

use crate::grid::{Stance, stances};
use crate::host::Host;
use crate::planner::Planner;
use crate::planner::batch::in_jobs;
use crate::planner::draws::Stream;
use crate::robot::{Joints, Mount};
use crate::seq_ik::Fault;
use crate::trial::{Setup, WAYPOINTS};

/// Random postures that are tried on a fixed base, or to find seeds for an arm that has no learned ones.
const RANDOM_IK_SEEDS: usize = 3000;
/// Two seeds differ by more than this in some joint.
const SEEDS_APART: f32 = 1.0;

/// A strategy whose column has room.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice {
    pub setup: Setup,
    /// Its stance and seed, if it is of the grid.
    pub cell: Option<(usize, usize)>,
    pub on_seen_floor: bool,
}

/// A choice decoded for the estimate. Where it reached the grasp, its seed has become that posture, so that any solver
/// that starts there follows the same branch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Screened {
    pub choice: Choice,
    pub fault: Option<Fault>,
    pub joint_margin: f32,
}

impl Screened {
    /// How many waypoints are good.
    pub fn progress(&self) -> usize {
        self.fault.map_or(WAYPOINTS, |fault| fault.waypoint)
    }
}

impl Planner<'_> {
    pub(crate) fn on_seen_floor(&self, base: Pose) -> bool {
        self.robot.column().is_none_or(|column| self.world.stands_on_seen_floor(base, column.radius))
    }

    /// A setup off the grid, if its column has room.
    pub(crate) fn choice(&self, setup: Setup) -> Option<Choice> {
        (self.fits(&self.start(setup)) && self.has_room_to_start(setup.base)).then(|| Choice {
            setup,
            cell: None,
            on_seen_floor: self.on_seen_floor(setup.base),
        })
    }

    /// The grid in this order, at the stances that `wanted` takes. A fixed base has random seeds instead.
    pub(crate) fn choices(
        &self,
        host: &impl Host,
        order: impl Iterator<Item = usize>,
        wanted: impl Fn(Pose) -> bool,
    ) -> Vec<Choice> {
        let column = match self.robot.mount {
            Mount::Column(column) => column,
            Mount::Wheeled(wheels) => {
                crate::robot::Column { radius: wheels.footprint.radius(), heights: self.robot.mount.heights() }
            }
            Mount::Fixed(base) => return self.random_ik_seeds(&[base]),
        };
        let usable = stances(self.robot, column, &self.world, &self.part).into_iter().map(|stance| {
            stance
                .filter(|stance| wanted(stance.base) && self.has_room_to_start(stance.base))
                .map(|stance| (stance, self.on_seen_floor(stance.base)))
        });
        let (usable, count): (Vec<Option<(Stance, bool)>>, _) = (usable.collect(), self.prior.seeds.len());
        let found = self.robot.name.as_ref().map(|_| {
            self.seeds(host, &usable.iter().flatten().map(|(stance, _)| stance.base).collect::<Vec<_>>(), count)
        });
        let choice = |number: usize| {
            let (stance, on_seen_floor) = usable[number / count]?;
            let seed = number % count;
            let setup = match &found {
                Some(seeds) => Setup { base: stance.base, seed: *seeds.get(seed)? },
                None => stance.setup(self.prior.seeds[seed], self.part.handle_axis),
            };
            Some(Choice { setup, cell: Some((number / count, seed)), on_seen_floor })
        };
        order.filter_map(choice).collect()
    }

    pub(crate) fn screen(&self, host: &impl Host, choices: &[Choice]) -> Vec<Screened> {
        in_jobs(host, choices.len(), |numbers| {
            let choices = &choices[numbers];
            let trials: Vec<_> = choices.iter().map(|choice| (self.start(choice.setup), &self.estimate)).collect();
            let screened = choices.iter().zip(self.seq_ik(&trials)).map(|(&choice, outcome)| {
                let mut screened = Screened { choice, fault: outcome.fault, joint_margin: 0.0 };
                if screened.progress() > 0 {
                    screened.choice.setup.seed = outcome.path[0];
                    screened.joint_margin = self.robot.joint_margin(&outcome.path[..screened.progress()]);
                }
                screened
            });
            screened.collect()
        })
    }

    /// Random postures, spread over these bases.
    fn random_ik_seeds(&self, bases: &[Pose]) -> Vec<Choice> {
        let mut random = self.random(Stream::Search);
        let attempt = |number: usize| {
            let setup = Setup {
                base: *bases.get(number * bases.len() / RANDOM_IK_SEEDS)?,
                seed: self.robot.any_posture(&mut random),
            };
            Some(Choice { setup, cell: None, on_seen_floor: true })
        };
        (0..RANDOM_IK_SEEDS).filter_map(attempt).collect()
    }

    /// The grasp postures of the random seeds that get farthest, no two alike.
    fn seeds(&self, host: &impl Host, bases: &[Pose], count: usize) -> Vec<Joints> {
        let mut attempts = self.screen(host, &self.random_ik_seeds(bases));
        let mut seeds = Vec::<Joints>::new();
        attempts.sort_by_key(|attempt| (Reverse(attempt.progress()), Reverse((100.0 * attempt.joint_margin) as i32)));
        for seed in attempts.iter().map(|attempt| attempt.choice.setup.seed) {
            if seeds.len() < count && seeds.iter().all(|other| joints_apart(other, &seed) > SEEDS_APART) {
                seeds.push(seed);
            }
        }
        seeds
    }
}

/// The greatest difference in any joint.
pub(crate) fn joints_apart(a: &Joints, b: &Joints) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}
