//! Strategies side by side, against one random truth after another.

use rand::RngExt;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::decode::{Cause, Fault, Outcome, WAYPOINTS};
use super::draws::Stream;
use super::{Planner, Strategy};
use crate::robot::Joints;
use crate::scene::Part;

/// One truth, and how each strategy did.
#[derive(Clone, Debug)]
pub struct Round {
    /// The part as it really is.
    pub truth: Part,
    /// In the strategies' order.
    pub attempts: Vec<Attempt>,
}

/// What `--from` makes of one strategy.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// The waypoints' joints, up to and with the one that failed.
    pub joints: Vec<Joints>,
    /// `None` if it opened the part.
    pub failure: Option<Cause>,
}

impl Planner<'_> {
    /// The truth of this number, from the part's full error. No ranking and no stated odds saw it.
    pub fn round(&self, number: u64, strategies: &[&Strategy]) -> Round {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.random(Stream::Duel).random::<u64>() ^ number);
        let errors = self.errors(&mut random);
        let (truth, draw) = (self.part.shifted(errors.part), self.draw(&errors));
        let stop = draw
            .stop
            .map(|opened| Fault { waypoint: (opened * (WAYPOINTS - 1) as f64) as usize, cause: Cause::Obstacle });
        let attempt = |strategy: &&Strategy| {
            let start = self.start(self.setup(strategy));
            let Outcome { path, fault } =
                self.outcome(draw.displacement.map_or(start, |by| start.displaced(by)), &draw.motion);
            let fault = fault.into_iter().chain(stop).min();
            Attempt {
                joints: path[..fault.map_or(WAYPOINTS, |it| it.waypoint + 1)].into(),
                failure: fault.map(|it| it.cause),
            }
        };
        Round { attempts: strategies.iter().map(attempt).collect(), truth }
    }
}
