//! Strategies side by side, against one random truth after another.

use std::ops::Range;

use leeway_core::pose::Pose;
use leeway_scene::Part;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::answer::Strategy;
use crate::planner::Planner;
use crate::planner::draws::{Draw, Stream};
use crate::robot::Placement;
use crate::seq_ik::{Cause, Fault, Outcome};
use crate::trial::WAYPOINTS;

/// One truth, and how each strategy did.
#[derive(Clone, Debug)]
pub struct Round {
    /// The part as it really is.
    pub truth: Part,
    /// In the strategies' order.
    pub attempts: Vec<Attempt>,
}

/// One strategy, solved for one truth.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// The base and the arm's joints at each waypoint, up to and with the one that failed.
    pub rows: Vec<(Pose, Vec<f32>)>,
    /// `None` if it opened the part.
    pub failure: Option<Cause>,
}

/// One strategy, executed for one truth.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rollout {
    /// The robot at each waypoint, up to and with the one that failed.
    pub rows: Vec<Placement>,
    /// `None` if it opened the part.
    pub failure: Option<Failure>,
}

/// Why an execution failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Failure {
    /// The fingers don't close on the handle.
    Grasp,
    /// The arm can't follow the part.
    Motion(Cause),
}

/// Two strategies over a run of truths.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PairedRollouts {
    /// In order.
    pub truths: Vec<Truth>,
    /// The last of them.
    pub part: Part,
    /// What each side makes of that truth; `None` for a side with no strategy.
    pub sides: [Option<Rollout>; 2],
}

/// One truth of paired rollouts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Truth {
    /// Where its handle is.
    pub handle: [f32; 3],
    /// Whether each side opened it. A side with no strategy never does.
    pub opened: [bool; 2],
}

impl Planner<'_> {
    /// Executions for the truths of these numbers. A side opens the share of them that its `opens` states.
    pub fn paired_rollouts(&self, numbers: Range<u64>, sides: &[Option<Strategy>; 2]) -> PairedRollouts {
        let mut rollouts = PairedRollouts { truths: Vec::new(), part: self.part.clone(), sides: [None, None] };
        let robots = sides.each_ref().map(|side| side.as_ref().map(|strategy| self.robot.driving(strategy.gait)));
        let planners = robots.each_ref().map(|robot| robot.as_deref().map(|robot| self.with_robot(robot)));
        for number in numbers {
            let mut random = self.truth_random(number);
            let errors = self.with_second_look(self.errors(&mut random), &mut random);
            let clears_neighbours = random.random::<f64>() < self.grasp.clears_neighbours;
            let draw = self.execution(&errors);
            rollouts.sides = std::array::from_fn(|side| {
                let (strategy, planner) = sides[side].as_ref().zip(planners[side].as_ref())?;
                let Attempt { rows, failure } = planner.attempt(strategy, &draw);
                let mut rows = rows.iter().map(|(base, arm)| self.robot.placement(*base, arm));
                Some(match clears_neighbours && planner.lands(strategy.base, &errors) {
                    true => Rollout { rows: rows.collect(), failure: failure.map(Failure::Motion) },
                    false => Rollout { rows: Vec::from_iter(rows.next()), failure: Some(Failure::Grasp) },
                })
            });
            rollouts.part = self.part.shifted(errors.part);
            rollouts.truths.push(Truth {
                handle: rollouts.part.handle.map(|metres| metres as f32),
                opened: rollouts.sides.each_ref().map(|side| side.as_ref().is_some_and(|it| it.failure.is_none())),
            });
        }
        rollouts
    }

    /// The paper's measure, for the truth of this number.
    pub fn round(&self, number: u64, strategies: &[&Strategy]) -> Round {
        let errors = self.errors(&mut self.truth_random(number));
        let draw = self.draw(&errors);
        let attempt = |it: &&Strategy| self.with_robot(&self.robot.driving(it.gait)).attempt(it, &draw);
        let attempts = strategies.iter().map(attempt).collect();
        Round { attempts, truth: self.part.shifted(errors.part) }
    }

    /// Draws the truth of this number. No ranking and no stated odds saw it.
    fn truth_random(&self, number: u64) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.random(Stream::PairedRollouts).random::<u64>() ^ number)
    }

    /// The planner's robot must be in the strategy's gait.
    fn attempt(&self, strategy: &Strategy, draw: &Draw) -> Attempt {
        let start = self.start(self.setup(strategy));
        let start = draw.displacement.map_or(start, |by| start.displaced(by));
        let outcomes: Vec<Outcome> = draw.motions().map(|motion| self.outcome(start, motion)).collect();
        let stop = draw
            .stop
            .map(|opened| Fault { waypoint: (opened * (WAYPOINTS - 1) as f64) as usize, cause: Cause::Obstacle });
        let fault = outcomes.iter().filter_map(|outcome| outcome.fault).chain(stop).min();
        let path = &outcomes[0].path[..fault.map_or(WAYPOINTS, |it| it.waypoint + 1)];
        let rows = path.iter().map(|row| (self.robot.base_at(strategy.base, row), row[self.robot.arm()].to_vec()));
        Attempt { rows: rows.collect(), failure: fault.map(|it| it.cause) }
    }
}
