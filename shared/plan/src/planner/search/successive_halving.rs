//! Successive halving: every setup meets the same draws, and after each round the worse half leaves.

use leeway_core::order;

use crate::host::Host;
use crate::planner::Planner;
use crate::planner::batch::weight;
use crate::planner::draws::Draw;
use crate::planner::search::screen::{Choice, joints_apart};
use crate::trial::Setup;

/// What a stance on unseen floor, and a sweep wholly in unseen space, cost in odds.
const UNSEEN_STANCE: f64 = 0.25;
const UNSEEN_SWEEP: f64 = 0.1;
/// What a radian of the hand's tilt costs. A square grasp has all of its pads and its opening to spare.
const TILT: f64 = 0.05;
/// Two setups are alike if their bases and all their joints are within these.
const ALIKE_METRES: f64 = 0.12;
const ALIKE_JOINTS: f32 = 0.8;

/// A setup that is good for the estimate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ScoredStrategy {
    pub setup: Setup,
    /// Taken off its share when it is compared.
    pub penalty: f64,
    /// The share that it opened of the draws in its last round.
    pub share: f64,
}

impl ScoredStrategy {
    pub fn score(&self) -> f64 {
        self.share - self.penalty
    }

    fn is_like(&self, other: &Self) -> bool {
        glam::DVec3::from(self.setup.base.position).distance(other.setup.base.position.into()) < ALIKE_METRES
            && joints_apart(&self.setup.seed, &other.setup.seed) < ALIKE_JOINTS
    }
}

/// Best first; equals keep their order.
pub(crate) fn sort(candidates: &mut [ScoredStrategy]) {
    candidates.sort_by_cached_key(|it| !order::wide(it.score()));
}

/// The first `count` that are each unlike all before them.
pub(crate) fn distinct(candidates: &[ScoredStrategy], count: usize) -> Vec<ScoredStrategy> {
    let mut kept: Vec<ScoredStrategy> = Vec::new();
    for candidate in candidates {
        if kept.len() < count && !kept.iter().any(|other| other.is_like(candidate)) {
            kept.push(*candidate);
        }
    }
    kept
}

impl Planner<'_> {
    /// Each choice with its penalty for what the camera didn't see.
    pub(crate) fn scored(&self, choices: impl Iterator<Item = Choice>) -> Vec<ScoredStrategy> {
        let candidate = |it: Choice| ScoredStrategy {
            setup: it.setup,
            penalty: UNSEEN_STANCE * f64::from(!it.on_seen_floor) + TILT * f64::from(it.tilt),
            share: 1.0,
        };
        let mut candidates: Vec<ScoredStrategy> = choices.map(candidate).collect();
        if self.visibility.is_some() {
            let trials: Vec<_> = candidates.iter().map(|it| (self.start(it.setup), &self.estimate)).collect();
            for (candidate, outcome) in candidates.iter_mut().zip(self.seq_ik(&trials)) {
                candidate.penalty +=
                    UNSEEN_SWEEP * f64::from(self.unseen(candidate.setup.base, &outcome.path).unwrap_or(0.0));
            }
        }
        candidates
    }

    /// Sorts the candidates, best first. All meet the `first_draws`; then the better half meets as many again, and so
    /// on to the last draw, though `finalists` always stay.
    pub(crate) fn successive_halving(
        &self,
        host: &impl Host,
        candidates: &mut [ScoredStrategy],
        draws: &[Draw],
        first_draws: usize,
        finalists: usize,
    ) {
        let mut running = candidates.len();
        let mut met = 0;
        while met < draws.len() {
            let end = (2 * met).max(first_draws).min(draws.len());
            let setups: Vec<Setup> = candidates[..running].iter().map(|candidate| candidate.setup).collect();
            let (old, new) = (weight(&draws[..met]), weight(&draws[met..end]));
            for (candidate, share) in candidates.iter_mut().zip(self.shares(host, &setups, &draws[met..end])) {
                candidate.share = (candidate.share * old + share * new) / (old + new);
            }
            sort(&mut candidates[..running]);
            (running, met) = (running.div_ceil(2).max(finalists).min(running), end);
        }
    }
}
