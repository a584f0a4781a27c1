//! The `robust` method: screen the whole grid, rank the most promising by successive halving on the full error, and refine the leaders.

use std::sync::Arc;

use leeway_core::pose::Pose;

use crate::grid::{STANCES, neighbours};
use crate::host::Host;
use crate::planner::draws::Stream;
use crate::planner::search::memo::Listing;
use crate::planner::search::screen::{Choice, Order, Screened};
use crate::planner::search::successive_halving::{ScoredStrategy, Stage, distinct, sort};
use crate::planner::{Effort, Planner, Ranking};
use crate::trial::Setup;

/// Once this many strategies are good, a stance that one seed has opened isn't tried with the others.
const PLENTY: usize = 1500;
/// How many candidates enter the first round of halving. With fewer good ones than `FEW`, more are sought off the grid.
const CANDIDATES: usize = 96;
const FEW: usize = 32;
/// Up to so many of them are picked for serving the rival kinds too.
const SHARED_CANDIDATES: usize = 72;
/// How many leaders are refined, and how many finalists run to the end.
const LEADERS: usize = 2;
const FINALISTS: usize = 4;
/// A full clearance score is worth this much in odds, which is less than the final can tell apart.
const TIE: f64 = 0.003;
/// What it costs if the arm can't make its whole approach, or grazes something between waypoints.
const ROUGH_PENALTY: f64 = 0.02;

impl Planner<'_> {
    /// The whole grid, seed by seed, but for stances where the part would hit the column.
    pub(crate) fn whole_grid(&self, host: &impl Host) -> Arc<[Screened]> {
        self.memoised(Listing::WholeGrid, &|| self.screen_grid(host))
    }

    fn screen_grid(&self, host: &impl Host) -> Vec<Screened> {
        let out_of_the_way = |base: Pose| {
            let top = self.start(Setup { base, seed: Default::default() }).top.into();
            self.robot
                .column()
                .is_none_or(|column| !self.estimate.solids().any(|it| it.touches_column(top, column.radius)))
        };
        let choices = self.choices(host, Order::BySeed, out_of_the_way);
        let mut screened = Vec::with_capacity(choices.len());
        let mut opened = vec![false; STANCES];
        let mut good = 0;
        for of_seed in choices.chunk_by(|a, b| a.cell.map(|cell| cell.1) == b.cell.map(|cell| cell.1)) {
            let is_wanted = |it: &&Choice| good < PLENTY || it.cell.is_none_or(|(stance, _)| !opened[stance]);
            for it in self.screen(host, &of_seed.iter().filter(is_wanted).copied().collect::<Vec<_>>()) {
                if let (Some((stance, _)), None) = (it.choice.cell, it.fault) {
                    (opened[stance], good) = (true, good + 1);
                }
                screened.push(it);
            }
        }
        screened
    }

    /// The good strategies that are most worth sampling. An error of the part is much like a step of the base, so those
    /// whose neighbours are good too come first.
    pub(crate) fn select_candidates(&self, host: &impl Host) -> Vec<Screened> {
        let screened = self.whole_grid(host);
        let mut good: Vec<Screened> = screened.iter().copied().filter(|it| it.fault.is_none()).collect();
        if good.len() < FEW {
            good = self.rescue(host, screened.to_vec(), FEW, &mut self.random(Stream::Search));
        }
        let mut good = self.by_promise(good);
        if !self.rivals.is_empty() {
            good = self.shared_first(host, good);
        }
        // Seen floor has half of the places at least, so that it is sampled even where unseen floor promises more.
        let mut candidates = Vec::new();
        let mut rest = Vec::new();
        for it in good {
            if it.choice.on_seen_floor && candidates.len() < CANDIDATES / 2 {
                candidates.push(it)
            } else {
                rest.push(it)
            }
        }
        candidates.extend(rest);
        candidates.truncate(CANDIDATES);
        candidates
    }

    fn by_promise(&self, mut good: Vec<Screened>) -> Vec<Screened> {
        let seeds = self.seeds_per_stance();
        let mut is_good = vec![false; STANCES * seeds];
        good.iter().filter_map(|it| it.choice.cell).for_each(|(stance, seed)| is_good[stance * seeds + seed] = true);
        let promise = |it: &Screened| {
            let around = it.choice.cell.map_or(0.0, |(stance, seed)| {
                neighbours(stance).filter(|(other, _)| is_good[other * seeds + seed]).map(|(_, weight)| weight).sum()
            });
            -((1e3 * (around + it.joint_margin)) as i64)
        };
        good.sort_by_cached_key(promise);
        good
    }

    /// Puts first the most promising of those that serve the most of the rival kinds too.
    fn shared_first(&self, host: &impl Host, good: Vec<Screened>) -> Vec<Screened> {
        let missed = self.missed_kinds(host, &good.iter().map(|it| it.choice.setup).collect::<Vec<_>>());
        let least = missed.iter().copied().fold(1.0, f64::min);
        let best = good.iter().zip(missed).filter(|&(_, missed)| missed == least).map(|(it, _)| *it);
        let mut shared = self.by_promise(best.collect());
        shared.truncate(SHARED_CANDIDATES);
        let others = good.into_iter().filter(|it| shared.iter().all(|other| other.choice.setup != it.choice.setup));
        shared.iter().copied().chain(others).collect()
    }

    /// Successive halving of the candidates, refinement of the leaders, and a final round on fresh draws.
    pub(crate) fn rank_robustly(&self, host: &impl Host, candidates: Vec<Screened>) -> Ranking {
        let Effort { heat_draws, final_draws, .. } = self.effort;
        let mut candidates = self.scored(candidates.iter().map(|it| it.choice));
        let mut random = self.random(Stream::Ranking);
        let mut last = if self.is_exact() {
            let missed = self.missed_kinds(host, &candidates.iter().map(|it| it.setup).collect::<Vec<_>>());
            candidates.iter_mut().zip(missed).for_each(|(candidate, missed)| candidate.share -= missed);
            sort(&mut candidates);
            candidates.drain(..candidates.len().min(FEW)).collect()
        } else {
            self.successive_halving(
                host,
                &mut candidates,
                &self.importance_samples(&mut random, heat_draws[1]),
                [heat_draws[0], 2 * FINALISTS],
                Stage::Heat,
            );
            // Where the leaders all tie, they fail only what any stance would, and one refinement is enough.
            let is_tie =
                candidates.get(2 * FINALISTS - 1).is_some_and(|last| candidates[0].score() - last.score() < TIE);
            let leaders = distinct(&candidates, if is_tie { 1 } else { LEADERS });
            let refined = leaders.into_iter().flat_map(|it| self.refine(host, it, &mut random).into_iter().take(3));
            let mut last: Vec<ScoredStrategy> = refined.collect();
            last.extend(candidates.drain(..candidates.len().min(FINALISTS)));
            last
        };
        for candidate in &mut last {
            let path = self.outcome(self.start(candidate.setup), &self.estimate).path;
            let is_rough = self.route(candidate.setup.base, &path).is_none_or(|route| !route.has_whole_approach());
            candidate.penalty +=
                ROUGH_PENALTY * f64::from(is_rough) - TIE * self.clearance_score(candidate.setup.base, &path);
        }
        if self.is_exact() {
            sort(&mut last);
        } else {
            self.successive_halving(
                host,
                &mut last,
                &self.execution_samples(&mut random, final_draws[1]),
                [final_draws[0], FINALISTS],
                Stage::Final,
            );
        }
        last.extend(candidates);
        Ranking {
            best: distinct(&last, FEW).iter().map(|candidate| candidate.setup).collect(),
            all: last.iter().map(|candidate| (candidate.setup, candidate.share)).collect(),
        }
    }
}
