//! Successive halving: every setup meets the same draws, and after each round the worse half leaves.

use leeway_core::order;

use crate::host::Host;
use crate::planner::Planner;
use crate::planner::batch::{share, weight};
use crate::planner::draws::Draw;
use crate::planner::search::screen::{Choice, joints_apart};
use crate::seq_ik::Checks;
use crate::trial::Setup;

/// What a stance on unseen floor, and a sweep wholly in unseen space, cost in odds.
const UNSEEN_STANCE: f64 = 0.25;
const UNSEEN_SWEEP: f64 = 0.1;
/// What a radian of the hand's tilt costs. A square grasp has all of its pads and its opening to spare.
const TILT: f64 = 0.05;
/// Two setups are alike if their bases and all their joints are within these.
const ALIKE_METRES: f64 = 0.12;
const ALIKE_JOINTS: f32 = 0.8;
/// While a heat's leader opens this share, sparse checks do. Where setups fail more often, it matters just where.
const EASY_SHARE: f64 = 0.97;
/// A finalist leaves if it would not lead by this much even with so many standard errors in its favour.
const NEGLIGIBLE_LEAD: f64 = 0.003;
const STANDARD_ERRORS: f64 = 1.5;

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
    /// on to the last draw, though `finalists` stay.
    pub(crate) fn successive_halving(
        &self,
        host: &impl Host,
        candidates: &mut [ScoredStrategy],
        draws: &[Draw],
        [first_draws, finalists]: [usize; 2],
        stage: Stage,
    ) {
        let mut entrants: Vec<Entrant> =
            candidates.iter().map(|&strategy| Entrant { strategy, opened: Vec::new() }).collect();
        let mut running = entrants.len();
        let mut met = 0;
        while met < draws.len() && running > usize::from(met > 0 && stage == Stage::Final) {
            let end = (2 * met).max(first_draws).min(draws.len());
            let setups: Vec<Setup> = entrants[..running].iter().map(|it| it.strategy.setup).collect();
            let is_easy = stage == Stage::Heat && entrants[0].strategy.share >= EASY_SHARE;
            let checks = if is_easy { Checks::Sparse } else { Checks::All };
            let opened = self.opened_with(host, &setups, &draws[met..end], checks);
            for (entrant, opened) in entrants.iter_mut().zip(opened.chunks(end - met)) {
                entrant.opened.extend(opened);
                entrant.strategy.share = share(&entrant.opened, &draws[..end]);
            }
            entrants[..running].sort_by_cached_key(|it| !order::wide(it.strategy.score()));
            (running, met) = (running.div_ceil(2).max(finalists).min(running), end);
            if stage == Stage::Final {
                let may_win = |it: &Entrant| it.may_beat(&entrants[0], &draws[..end]);
                running = entrants[..running].iter().rposition(may_win).unwrap_or(0) + 1;
            }
        }
        candidates.iter_mut().zip(entrants).for_each(|(candidate, entrant)| *candidate = entrant.strategy);
    }
}

/// What a successive halving is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// To find some good setups.
    Heat,
    /// To find the best. A setup also leaves once it can hardly beat the leader.
    Final,
}

struct Entrant {
    strategy: ScoredStrategy,
    /// Whether it opened each draw that it has met.
    opened: Vec<bool>,
}

impl Entrant {
    /// By the paired differences on the draws that both have met, with one more such difference that they may have lacked.
    fn may_beat(&self, leader: &Self, draws: &[Draw]) -> bool {
        let differing =
            draws.iter().zip(self.opened.iter().zip(&leader.opened)).filter(|(_, (own, other))| own != other);
        let error = differing.fold(1.0, |sum, (draw, _)| sum + draw.weight * draw.weight).sqrt() / weight(draws);
        self.strategy.score() - leader.strategy.score() + STANDARD_ERRORS * error > NEGLIGIBLE_LEAD
    }
}
