//! Lists the strategies of the grid for this robot, and decodes them for the estimate.

use glam::Vec3;
use leeway_core::order;
use leeway_core::pose::Pose;
use leeway_scene::Blind;

use crate::grid::{LAYERS, Stance, stances};
use crate::host::Host;
use crate::planner::Planner;
use crate::planner::batch::in_jobs;
use crate::planner::draws::{Draw, Stream};
use crate::robot::{Joints, Mount, Slack};
use crate::seq_ik::Fault;
use crate::trial::{Motion, Setup, WAYPOINTS};

/// For a robot with no learned grid: how many sampled strategies get a patch of stances around them, and how many places
/// a patch reaches from its anchor.
pub(super) const ANCHORS: usize = 36;
const PATCH_RADIUS: i32 = 3;
/// Random postures that are tried on a base that can't move.
const RANDOM_IK_SEEDS: usize = 3000;
/// Two seeds differ by more than this in some joint.
const SEEDS_APART: f32 = 0.5;
/// A radian of the hand's tilt spoils as much ease as this many radians of room at the joints give.
const TILT_COST: f32 = 4.0;
/// The search looks at the floor under a moving base at waypoints this far apart. The verdict looks at all.
const FLOOR_STRIDE: usize = 3;
/// The length of the approach on which the tilt is measured too, in metres, and the share of that tilt which counts.
const APPROACH: f64 = 0.1;
const APPROACH_SHARE: f32 = 0.5;
/// A place this high is within a unit, or under a table, that stands there.
const UNDER_FURNITURE: f32 = 0.6;

/// In which order to list the built-in robot's grid.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    BestFirst,
    BySeed,
}

/// A strategy whose base has room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Choice {
    pub setup: Setup,
    /// Its stance and seed, if it is of the grid.
    pub cell: Option<(usize, usize)>,
    pub on_seen_floor: bool,
    /// The most that the hand is off square, once it has been screened.
    pub tilt: f32,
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

    /// Greater for joints far from their limits, and a hand that is square.
    pub fn ease(&self) -> f32 {
        self.joint_margin - TILT_COST * self.choice.tilt
    }
}

impl Planner<'_> {
    /// A plain photo shows no floor to be clear. There it is enough that the place isn't behind or under a surface.
    pub(crate) fn on_seen_floor(&self, base: Pose) -> bool {
        if let Some(visibility) = self.visibility.as_ref().filter(|_| self.is_plain_photo) {
            let place = Vec3::from(self.world.local_from_scene.then(base).position.map(|it| it as f32));
            return visibility.hides(place.with_z(UNDER_FURNITURE), 0.0, |why| why == Blind::Occluded).is_none();
        }
        self.world.stands_on_seen_floor(&self.robot.mount, base)
    }

    /// A setup off the grid, if its base has room.
    pub(crate) fn choice(&self, setup: Setup) -> Option<Choice> {
        (self.fits(&self.start(setup)) && self.has_room_to_start(setup.base)).then(|| Choice {
            setup,
            cell: None,
            on_seen_floor: self.on_seen_floor(setup.base),
            tilt: 0.0,
        })
    }

    /// The built-in robot's grid in this order, at the stances that `wanted` takes. Another robot has its own sampled
    /// strategies, best first, and a fixed base has random seeds.
    pub(crate) fn choices(&self, host: &impl Host, order: Order, wanted: impl Fn(Pose) -> bool) -> Vec<Choice> {
        let (column, prior) = match (self.robot.mount, self.prior) {
            (Mount::Fixed(base), _) => return self.random_ik_seeds(base),
            (Mount::Column(column), Some(prior)) => (column, prior),
            _ => return self.sampled_choices(host, PATCH_RADIUS),
        };
        let usable = stances(self.robot, column, &self.world, &self.part).into_iter().map(|stance| {
            stance
                .filter(|stance| wanted(stance.base) && self.has_room_to_start(stance.base))
                .map(|stance| (stance, self.on_seen_floor(stance.base)))
        });
        let usable: Vec<Option<(Stance, bool)>> = usable.collect();
        let count = prior.seeds.len();
        let choice = |number: usize| {
            let (stance, on_seen_floor) = usable[number / count]?;
            let seed = number % count;
            let setup = stance.setup(prior.seeds[seed], self.part.handle_axis);
            Some(Choice { setup, cell: Some((number / count, seed)), on_seen_floor, tilt: 0.0 })
        };
        match order {
            Order::BestFirst => prior.all().filter_map(choice).collect(),
            Order::BySeed => prior.by_seed().filter_map(choice).collect(),
        }
    }

    /// How many seeds the cells of those choices may name.
    pub(crate) fn seeds_per_stance(&self) -> usize {
        self.prior.map_or(ANCHORS.div_ceil(LAYERS), |prior| prior.seeds.len())
    }

    /// Decodes each choice. A base that moved to reach the grasp is then parked there instead.
    pub(crate) fn screen(&self, host: &impl Host, choices: &[Choice]) -> Vec<Screened> {
        self.screen_with(host, choices, |base, grasp| self.robot.base_at(base, grasp))
    }

    fn screen_with(
        &self,
        host: &impl Host,
        choices: &[Choice],
        park: impl Fn(Pose, &Joints) -> Pose + Sync,
    ) -> Vec<Screened> {
        in_jobs(host, choices.len(), |numbers| {
            let choices = &choices[numbers];
            let trials: Vec<_> = choices.iter().map(|choice| (self.start(choice.setup), &self.estimate)).collect();
            let outcomes = self.seq_ik(&trials);
            let screened = choices.iter().zip(&outcomes).map(|(&choice, outcome)| {
                let mut screened = Screened { choice, fault: outcome.fault, joint_margin: 0.0 };
                let good = &outcome.path[..screened.progress()];
                let Some(grasp) = good.first() else { return screened };
                let base = choice.setup.base;
                screened.choice.setup.seed = *grasp;
                screened.choice.tilt = outcome.tilt;
                screened.joint_margin = self.robot.joint_room(good);
                if !self.robot.gait.is_parked() {
                    screened.choice.setup.base = park(base, grasp);
                    screened.choice.setup.seed[..self.robot.base_joints].fill(0.0);
                    screened.choice.on_seen_floor =
                        good.iter().step_by(FLOOR_STRIDE).all(|row| self.on_seen_floor(self.robot.base_at(base, row)));
                }
                screened
            });
            let mut screened: Vec<Screened> = screened.collect();
            if self.robot.slack.is_some() {
                self.add_approach_tilt(&mut screened);
            }
            screened
        })
    }

    /// For each setup, the share of the draws that goes to the rival kinds whose estimates it doesn't open.
    pub(crate) fn missed_kinds(&self, host: &impl Host, setups: &[Setup]) -> Vec<f64> {
        let mut missed = vec![0.0; setups.len()];
        for &(kind, share) in &self.rivals {
            let opened = self.opened(host, setups, &[Draw::new(self.as_kind(kind).estimate, None)]);
            missed.iter_mut().zip(opened).for_each(|(missed, opened)| *missed += share * f64::from(!opened));
        }
        missed
    }

    /// An arm with slack may come straight in only by tilting its hand, as when its telescope has no more to retract.
    fn add_approach_tilt(&self, screened: &mut [Screened]) {
        let approach = Motion::over(&self.world, &self.part, [0.0; 2], APPROACH);
        let mut good: Vec<&mut Screened> = screened.iter_mut().filter(|it| it.fault.is_none()).collect();
        let trials: Vec<_> = good.iter().map(|it| (self.start(it.choice.setup), &approach)).collect();
        for (it, outcome) in good.iter_mut().zip(&self.seq_ik(&trials)) {
            let more = outcome.fault.map_or(outcome.tilt - it.choice.tilt, |_| Slack::PINCH.about_bar);
            it.choice.tilt += APPROACH_SHARE * more.max(0.0);
        }
    }

    /// The good strategies of a robot that has parked here, most at ease first, and no two with alike seeds.
    pub(crate) fn seeds_at(&self, host: &impl Host, base: Pose) -> Vec<Screened> {
        let good = |choices: &[Choice]| {
            self.screen_with(host, choices, |base, _| base).into_iter().filter(|it| it.fault.is_none())
        };
        // A seed holds no shift of the base, so each is tried again as it will be printed.
        let found: Vec<Choice> = good(&self.random_ik_seeds(base)).map(|it| it.choice).collect();
        let mut found: Vec<Screened> = good(&found).collect();
        found.sort_by_cached_key(|it| !order::wide(it.ease()));
        let mut kept: Vec<Screened> = Vec::new();
        for it in found {
            if kept.iter().all(|other| joints_apart(&other.choice.setup.seed, &it.choice.setup.seed) > SEEDS_APART) {
                kept.push(it);
            }
        }
        kept
    }

    /// Named and random postures of the arm on this base.
    fn random_ik_seeds(&self, base: Pose) -> Vec<Choice> {
        let mut random = self.random(Stream::Search);
        let attempt = |mut seed: Joints| {
            seed[..self.robot.base_joints].fill(0.0);
            Choice { setup: Setup { base, seed }, cell: None, on_seen_floor: true, tilt: 0.0 }
        };
        self.robot.starts(&mut random).take(RANDOM_IK_SEEDS).map(attempt).collect()
    }
}

/// The greatest difference in any joint.
pub(crate) fn joints_apart(a: &Joints, b: &Joints) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}
