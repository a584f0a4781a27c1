//! Chooses whether the base stays parked during the pull, and if not, how it moves.

use std::borrow::Cow;
use std::cmp::Reverse;

use super::sampled::{anchors, best_first};
use super::screen::{Choice, Screened};
use crate::host::Host;
use crate::options::Method;
use crate::planner::Planner;
use crate::planner::draws::Stream;
use crate::robot::Robot;
use crate::trial::{Setup, WAYPOINTS};

/// A gait's merit is the best share that this many of its strategies open, of this many draws.
const PROBED: usize = 12;
const PROBE_DRAWS: usize = 16;
/// A radian of tilt beyond what the grasp itself needs costs this much merit, and so does each step to a later gait.
const TILT_COST: f64 = 0.5;
const MOVING_COST: f64 = 0.03;
/// A gait of this merit is taken without trying the later ones.
const AMPLE_MERIT: f64 = 0.85;
/// With fewer good strategies than this, more are sought around the near misses.
const FEW: usize = 8;

/// The robot in one gait, and how the sampled strategies fare in it, best first.
struct Trial<'a> {
    robot: Cow<'a, Robot>,
    sampled: Vec<Screened>,
    merit: f64,
}

impl Trial<'_> {
    /// How far the tenth best gets says more of a gait's promise than how far the luckiest does.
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

    fn best_trial(&self, host: &impl Host) -> Trial<'a> {
        let grasps = self.sampled_grasps(host);
        let gaits = if self.robot.gait.is_parked() { self.robot.mount.gaits() } else { &[self.robot.gait] };
        let least_tilt = self.least_tilt(&grasps);
        let mut trials: Vec<Trial> = Vec::new();
        for (place, &gait) in gaits.iter().enumerate() {
            let robot = self.robot.driving(gait);
            let planner = self.with_robot(&robot);
            let in_gait = |it: &Screened| {
                let seed = robot.with_arm(it.choice.setup.seed[self.robot.arm()].iter().copied());
                Choice { setup: Setup { seed, ..it.choice.setup }, ..it.choice }
            };
            let sampled = match place {
                0 => grasps.clone(),
                _ => best_first(planner.screen(host, &grasps.iter().map(in_gait).collect::<Vec<_>>())),
            };
            let merit = if gaits.len() > 1 { planner.merit(host, &sampled, least_tilt) } else { 1.0 };
            trials.push(Trial { robot, sampled, merit: merit - MOVING_COST * place as f64 });
            if merit >= AMPLE_MERIT {
                break;
            }
        }
        trials.sort_by_key(|trial| Reverse((trial.progress(), (1e3 * trial.merit) as i32)));
        let opens = |trial: &Trial| trial.progress().0 == WAYPOINTS;
        let best = (0..trials.len()).filter(|&place| opens(&trials[place]));
        if let Some(place) = best.max_by(|&a, &b| trials[a].merit.total_cmp(&trials[b].merit)) {
            return self.evolved(host, trials.swap_remove(place));
        }
        let mut farthest: Option<Trial> = None;
        for trial in trials {
            let trial = self.evolved(host, trial);
            if opens(&trial) {
                return trial;
            }
            farthest = farthest.filter(|best| best.progress() >= trial.progress()).or(Some(trial));
        }
        farthest.expect("every base has a gait")
    }

    /// With more strategies from around its near misses, unless it has enough good ones.
    fn evolved(&self, host: &impl Host, trial: Trial<'a>) -> Trial<'a> {
        if trial.sampled.get(FEW - 1).is_some_and(|it| it.fault.is_none()) {
            return trial;
        }
        let planner = self.with_robot(&trial.robot);
        let evolved = planner.evolve(host, trial.sampled.clone(), FEW, &mut self.random(Stream::Search));
        let kept = best_first(evolved).into_iter().take(trial.sampled.len());
        Trial { sampled: best_first(kept.chain(trial.sampled).collect()), ..trial }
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
        let shares = if self.is_exact() || self.options.chosen_method() != Method::Robust {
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
