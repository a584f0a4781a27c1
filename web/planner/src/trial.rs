//! Two strategies against the same random truths, counted as the page's sentence counts them.

use leeway_plan::robot::Robot;
use leeway_plan::{Failure, PairedRollouts, Planner, Rollout, Strategy};
use leeway_report::robot::staging::{Performance, Replay, Trial};
use leeway_scene::Part;

/// This many truths are played, of which up to half are chosen because the sides differ on them.
const REPLAYS: usize = 12;

pub struct Sides<'a> {
    pub planner: &'a Planner<'a>,
    pub robot: &'a Robot,
    pub strategies: [Option<Strategy>; 2],
    /// Whether a depth camera is to measure the part first, so that no grasp misses.
    pub is_plain_photo: bool,
}

impl Sides<'_> {
    pub fn trial(&self, truths: usize) -> Trial {
        let succeeds = |side: Option<Rollout>| side.is_some_and(|rollout| rollout.failure.is_none());
        let opened = Vec::from_iter((0..truths).map(|number| self.round(number).1.map(succeeds)));
        let (telling, others): (Vec<usize>, Vec<usize>) = (0..truths).partition(|&n| opened[n][0] != opened[n][1]);
        let in_turn = (0..REPLAYS).flat_map(|place| [telling.get(place), others.get(place)]).flatten();
        Trial { opened, replays: in_turn.take(REPLAYS).map(|&number| self.replay(number)).collect() }
    }

    fn replay(&self, number: usize) -> Replay {
        let (part, sides) = self.round(number);
        let sides = sides.map(|side| {
            let Rollout { rows, failure } = side.unwrap_or(Rollout { rows: Vec::new(), failure: None });
            (Performance { part: part.clone(), rows }, failure)
        });
        Replay { number, sides }
    }

    /// The truth of this number, and what each side makes of it.
    fn round(&self, number: usize) -> (Part, [Option<Rollout>; 2]) {
        let number = number as u64;
        if !self.is_plain_photo {
            let PairedRollouts { part, sides, .. } = self.planner.paired_rollouts(number..number + 1, &self.strategies);
            return (part, sides);
        }
        let round = self.planner.round(number, &Vec::from_iter(self.strategies.iter().flatten()));
        let mut rollouts = round.attempts.into_iter().map(|attempt| Rollout {
            rows: attempt.rows.iter().map(|(base, arm)| self.robot.placement(*base, arm)).collect(),
            failure: attempt.failure.map(Failure::Motion),
        });
        (round.truth, self.strategies.each_ref().map(|strategy| strategy.as_ref().and_then(|_| rollouts.next())))
    }
}
