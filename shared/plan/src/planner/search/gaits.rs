//! Chooses whether the base stays parked during the pull, and if not, how it moves.

use std::borrow::Cow;

use rand::Rng;

use super::sampled::{anchors, best_first};
use super::screen::{Choice, Screened};
use crate::host::Host;
use crate::options::Method;
use crate::planner::Planner;
use crate::planner::draws::Stream;
use crate::robot::Robot;
use crate::trial::Setup;

/// A gait's merit is the best share that this many of its strategies open, of this many draws.
const PROBED: usize = 12;
const PROBE_DRAWS: usize = 16;
/// A radian of tilt beyond what the grasp itself needs costs this much merit, and so does each step to a later gait.
const TILT_COST: f64 = 0.5;
const MOVING_COST: f64 = 0.03;
/// A gait of this merit is taken without trying the later ones.
const AMPLE_MERIT: f64 = 0.85;
/// It must have this many good strategies, too. Improving a gait ends at the second number.
const MIN_GOOD: usize = 8;
const ENOUGH_GOOD: usize = 24;
/// How many strategies an improvement adds.
const MAX_ADDED: usize = 200;
/// A gait that falls more waypoints than this short of the farthest is not improved.
const MAX_LAG: usize = 4;

/// The robot in one gait, and how the sampled strategies fare in it, best first.
struct Trial<'a> {
    robot: Cow<'a, Robot>,
    sampled: Vec<Screened>,
    merit: f64,
}

impl Trial<'_> {
    fn good(&self) -> usize {
        self.sampled.partition_point(|it| it.fault.is_none())
    }

    /// How many waypoints its best strategy passes, and its ten best together.
    fn progress(&self) -> (usize, usize) {
        let farthest = self.sampled.first().map_or(0, Screened::progress);
        (farthest, self.sampled.iter().take(10).map(Screened::progress).sum())
    }
}

impl<'a> Planner<'a> {
    /// Gives `search` this planner with the robot in the simplest gait that does well, and its sampled strategies. If
    /// none opens the part, it is the gait that gets farthest. A robot that already has a gait keeps it.
    pub(crate) fn in_best_gait<T>(&self, host: &impl Host, search: impl FnOnce(&Planner) -> T) -> T {
        if self.robot.is_built_in() || !self.robot.mount.parks() {
            return search(self);
        }
        let unblocked = self.obstruction().filter(|(share, _)| *share > 0.0).map(|(share, _)| self.partly(share));
        let Trial { robot, sampled, .. } = unblocked.as_ref().unwrap_or(self).best_trial(host);
        search(&Planner { sampled: Some(sampled.iter().map(|it| it.choice).collect()), ..self.with_robot(&robot) })
    }

    /// For its robot in another gait.
    pub(crate) fn with_robot<'b>(&'b self, robot: &'b Robot) -> Planner<'b> {
        let departure = self.departure.as_ref().map(|it| it.in_gait(self.robot, robot, &self.world, &self.part));
        Planner { robot, departure, ..self.clone() }
    }

    /// The gaits are tried with the sampled grasps as they are, then with their near misses improved, and if none
    /// opens the part, the one that gets farthest is improved further.
    fn best_trial(&self, host: &impl Host) -> Trial<'a> {
        let grasps = self.sampled_grasps(host);
        let gaits = if self.robot.gait.is_parked() { self.robot.mount.gaits() } else { &[self.robot.gait] };
        let least_tilt = self.least_tilt(&grasps);
        let is_ample = |trial: &Trial| trial.merit >= AMPLE_MERIT && trial.good() >= MIN_GOOD;
        let mut random = self.random(Stream::Search);
        let mut trials: Vec<Trial> = Vec::new();
        for &gait in gaits {
            let robot = self.robot.driving(gait);
            let sampled = if trials.is_empty() { grasps.clone() } else { self.screened_for(host, &robot, &grasps) };
            let merit = self.with_robot(&robot).merit(host, &sampled, least_tilt);
            let trial = Trial { robot, sampled, merit };
            if is_ample(&trial) {
                return trial;
            }
            trials.push(trial);
        }
        let farthest = trials.iter().map(|trial| trial.progress().0).max().unwrap_or(0);
        trials.retain(|trial| trial.progress().0 + MAX_LAG >= farthest);
        for place in 0..trials.len() {
            self.improve(host, &mut trials[place], least_tilt, &mut random);
            if is_ample(&trials[place]) {
                return trials.swap_remove(place);
            }
        }
        let worth = |(place, trial): &(usize, Trial)| {
            ((1e3 * (trial.merit - MOVING_COST * *place as f64)) as i32, trial.progress())
        };
        let (_, mut best) = trials.into_iter().enumerate().max_by_key(worth).expect("every base has a gait");
        if best.good() == 0 && best.progress().0 > 0 {
            self.improve(host, &mut best, least_tilt, &mut random);
        }
        best
    }

    /// How this robot's grasps fare for the same robot in another gait.
    fn screened_for(&self, host: &impl Host, robot: &Robot, grasps: &[Screened]) -> Vec<Screened> {
        let in_gait = |it: &Screened| {
            let mut choice = it.choice;
            choice.setup.seed = robot.with_arm(choice.setup.seed[self.robot.arm()].iter().copied());
            choice
        };
        best_first(self.with_robot(robot).screen(host, &grasps.iter().map(in_gait).collect::<Vec<_>>()))
    }

    /// Adds strategies from around the near misses, unless it has enough good ones.
    fn improve(&self, host: &impl Host, trial: &mut Trial, least_tilt: f32, random: &mut impl Rng) {
        if trial.good() >= ENOUGH_GOOD {
            return;
        }
        let planner = self.with_robot(&trial.robot);
        let evolved = planner.evolve(host, trial.sampled.clone(), ENOUGH_GOOD, random);
        let kept = best_first(evolved).into_iter().take(MAX_ADDED);
        trial.sampled = best_first(kept.chain(trial.sampled.drain(..)).collect());
        trial.merit = planner.merit(host, &trial.sampled, least_tilt);
    }

    /// The tilt that the hand has even at its best, as one that is pitched on its wrist does.
    fn least_tilt(&self, grasps: &[Screened]) -> f32 {
        grasps.iter().filter(|it| it.progress() > 0).map(|it| it.choice.tilt).reduce(f32::min).unwrap_or(0.0)
    }

    /// From 1 down. The paper's methods trust the estimate here, and so take the first gait that opens it squarely.
    fn merit(&self, host: &impl Host, sampled: &[Screened], least_tilt: f32) -> f64 {
        let good = sampled.partition_point(|it| it.fault.is_none());
        let probed = anchors(&sampled[..good], PROBED);
        let setups: Vec<Setup> = probed.iter().map(|it| it.setup).collect();
        let shares =
            if self.is_exact() || self.robot.mount.gaits().len() == 1 || self.options.chosen_method() != Method::Robust
            {
                vec![1.0; setups.len()]
            } else {
                self.shares(host, &setups, &self.importance_samples(&mut self.random(Stream::Search), PROBE_DRAWS))
            };
        let merit = |(choice, share): (&Choice, f64)| {
            share - TILT_COST * f64::from(choice.tilt - least_tilt) - f64::from(!choice.on_seen_floor)
        };
        probed.iter().zip(shares).map(merit).fold(f64::NEG_INFINITY, f64::max)
    }
}
