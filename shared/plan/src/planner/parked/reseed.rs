//! Other seeds for a robot whose real stance or posture doesn't suit the stored one.

use crate::answer::{Answer, Parked, Verdict};
use crate::host::Host;
use crate::planner::Planner;

/// The seeds that are measured, of those that are good at the base.
const MAX_TRIED_SEEDS: usize = 6;
/// Another seed must open the part this much more often, which is more than the odds' own noise.
const MIN_GAIN: f64 = 0.02;

impl Planner<'_> {
    /// The answer for the stored seed. If that falls short, and the user has said where the robot stands or how its arm
    /// is, it is the best answer for any seed at that base.
    pub(super) fn reseeded(&self, host: &impl Host, parked: &Parked) -> Answer {
        let mut best = self.decoded(host, parked);
        let may_search = self.options.parked.is_some() || self.options.start.is_some();
        if best.verdict == Verdict::Go || !may_search || self.obstruction().is_some() {
            return best;
        }
        for found in self.seeds_at(host, parked.strategy.base).into_iter().take(MAX_TRIED_SEEDS) {
            let mut other = parked.clone();
            other.strategy.seed = self.strategy(found.choice.setup).seed;
            let answer = self.decoded(host, &other);
            if merit(&answer, 0.0) > merit(&best, MIN_GAIN) {
                best = answer;
            }
            if best.verdict == Verdict::Go {
                break;
            }
        }
        best
    }
}

/// Greater is better.
fn merit(answer: &Answer, head_start: f64) -> (bool, bool, Option<f64>) {
    let opens = answer.plans.first().map(|plan| plan.opens.estimate + head_start);
    (answer.verdict == Verdict::Go, answer.trajectory.is_some(), opens)
}
