//! Successive halving: every setup meets the same draws, and after each round the worse half leaves.

use super::batch::weight;
use super::draws::Draw;
use super::screen::{Choice, joints_apart};
use super::trial::Setup;
use super::{Host, Planner};

/// What a stance on unseen floor, and a sweep wholly in unseen space, cost in odds.
const UNSEEN_STANCE: f64 = 0.25;
const UNSEEN_SWEEP: f64 = 0.1;
/// Two setups are alike if their bases and all their joints are within these.
const ALIKE_METRES: f64 = 0.12;
const ALIKE_JOINTS: f32 = 0.8;

/// A setup that is good for the estimate.
#[derive(Clone, Copy, Debug)]
pub(super) struct ScoredStrategy {
    pub setup: Setup,
    /// Taken off its share when it is compared.
    pub handicap: f64,
    /// Of the draws that it has met in its last race.
    pub share: f64,
}

impl ScoredStrategy {
    pub fn score(&self) -> f64 {
        self.share - self.handicap
    }

    fn is_like(&self, other: &Self) -> bool {
        glam::DVec3::from(self.setup.base.position).distance(other.setup.base.position.into()) < ALIKE_METRES
            && joints_apart(&self.setup.seed, &other.setup.seed) < ALIKE_JOINTS
    }
}

/// Best first; equals keep their order.
pub(super) fn sort(entrants: &mut [ScoredStrategy]) {
    entrants.sort_by(|a, b| b.score().total_cmp(&a.score()));
}

/// The first `count` that are each unlike all before them.
pub(super) fn distinct(entrants: &[ScoredStrategy], count: usize) -> Vec<ScoredStrategy> {
    let mut kept: Vec<ScoredStrategy> = Vec::new();
    for entrant in entrants {
        if kept.len() < count && !kept.iter().any(|other| other.is_like(entrant)) {
            kept.push(*entrant);
        }
    }
    kept
}

impl Planner<'_> {
    /// Each with its handicap for what the camera didn't see.
    pub(super) fn entrants(&self, choices: impl Iterator<Item = Choice>) -> Vec<ScoredStrategy> {
        let entrant = |it: Choice| ScoredStrategy {
            setup: it.setup,
            handicap: UNSEEN_STANCE * f64::from(!it.on_seen_floor),
            share: 1.0,
        };
        let mut entrants: Vec<ScoredStrategy> = choices.map(entrant).collect();
        if self.sight.is_some() {
            let trials: Vec<_> = entrants.iter().map(|it| (self.start(it.setup), &self.estimate)).collect();
            for (entrant, outcome) in entrants.iter_mut().zip(self.decode_all(&trials)) {
                entrant.handicap +=
                    UNSEEN_SWEEP * f64::from(self.unseen(entrant.setup.base, &outcome.path).unwrap_or(0.0));
            }
        }
        entrants
    }

    /// Puts the field in order. All meet the first `opening` draws; then the better half meets as many again, and so
    /// on to the last draw, though `finalists` always stay.
    pub(super) fn race(
        &self,
        host: &impl Host,
        field: &mut [ScoredStrategy],
        draws: &[Draw],
        opening: usize,
        finalists: usize,
    ) {
        let (mut running, mut met) = (field.len(), 0);
        while met < draws.len() {
            let end = (2 * met).max(opening).min(draws.len());
            let setups: Vec<Setup> = field[..running].iter().map(|entrant| entrant.setup).collect();
            let (old, new) = (weight(&draws[..met]), weight(&draws[met..end]));
            for (entrant, share) in field.iter_mut().zip(self.shares(host, &setups, &draws[met..end])) {
                entrant.share = (entrant.share * old + share * new) / (old + new);
            }
            sort(&mut field[..running]);
            (running, met) = (running.div_ceil(2).max(finalists).min(running), end);
        }
    }
}
