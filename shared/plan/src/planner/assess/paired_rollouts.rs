//! Strategies side by side, against one random truth after another.

use std::ops::Range;

use leeway_core::pose::Pose;
use leeway_scene::Part;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::answer::Strategy;
use crate::planner::Planner;
use crate::planner::draws::Stream;
use crate::robot::Joints;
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
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attempt {
    /// The waypoints' joints, up to and with the one that failed.
    pub joints: Vec<Joints>,
    /// Where a wheeled base stands at each of those, if it moves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bases: Option<Vec<Pose>>,
    /// `None` if it opened the part.
    pub failure: Option<Cause>,
}

/// Two strategies over a run of truths.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PairedRollouts {
    /// In order.
    pub truths: Vec<Truth>,
    /// The last of them.
    pub part: Part,
    /// Where each side parks, and what it makes of that truth; `None` for a side with no strategy.
    pub sides: [Option<(Pose, Attempt)>; 2],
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
    /// The truths of these numbers, as [`Self::round`] draws them.
    pub fn paired_rollouts(&self, numbers: Range<u64>, sides: &[Option<Strategy>; 2]) -> PairedRollouts {
        let mut rollouts = PairedRollouts { truths: Vec::new(), part: self.part.clone(), sides: [None, None] };
        for number in numbers {
            let Round { truth, attempts } = self.round(number, &Vec::from_iter(sides.iter().flatten()));
            let mut attempts = attempts.into_iter();
            rollouts.sides = sides.each_ref().map(|side| Some((side.as_ref()?.base, attempts.next()?)));
            let opened =
                rollouts.sides.each_ref().map(|side| side.as_ref().is_some_and(|(_, it)| it.failure.is_none()));
            rollouts.truths.push(Truth { handle: truth.handle.map(|metres| metres as f32), opened });
            rollouts.part = truth;
        }
        rollouts
    }

    /// The truth of this number, from the part's full error. No ranking and no stated odds saw it.
    pub fn round(&self, number: u64, strategies: &[&Strategy]) -> Round {
        let mut random =
            Xoshiro256PlusPlus::seed_from_u64(self.random(Stream::PairedRollouts).random::<u64>() ^ number);
        let errors = self.errors(&mut random);
        let truth = self.part.shifted(errors.part);
        let draw = self.draw(&errors);
        let stop = draw
            .stop
            .map(|opened| Fault { waypoint: (opened * (WAYPOINTS - 1) as f64) as usize, cause: Cause::Obstacle });
        let attempt = |strategy: &&Strategy| {
            let robot = self.robot.driving(strategy.gait);
            let planner = self.with_robot(&robot);
            let start = planner.start(planner.setup(strategy));
            let Outcome { path, fault, .. } =
                planner.outcome(draw.displacement.map_or(start, |by| start.displaced(by)), &draw.motion);
            let fault = fault.into_iter().chain(stop).min();
            let rows = fault.map_or(WAYPOINTS, |it| it.waypoint + 1);
            Attempt {
                joints: path[..rows].iter().map(|row| self.robot.with_arm(row[robot.arm()].iter().copied())).collect(),
                bases: planner.bases(strategy.base, &path).map(|bases| bases[..rows].into()),
                failure: fault.map(|it| it.cause),
            }
        };
        Round { attempts: strategies.iter().map(attempt).collect(), truth }
    }
}
