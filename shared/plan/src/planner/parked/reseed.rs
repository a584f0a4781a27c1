//! What a robot does when its real stance or posture doesn't suit the stored plan: it tries other seeds, and then a
//! little less of the motion. Both need the user to have said where it stands or how its arm is,
//! unless the stored plan already opened less.

use leeway_core::order;

use crate::answer::{Answer, Parked, PlanReason, Verdict};
use crate::host::Host;
use crate::options::PlanOptions;
use crate::planner::Planner;
use crate::planner::draws::Stream;
use crate::trial::Setup;

/// The draws that rank the seeds which are good at the base, and how many of the leaders are then measured.
const RANKING_DRAWS: usize = 64;
const MAX_TRIED_SEEDS: usize = 4;
/// Another seed must open the part this much more often, which is more than the odds' own noise.
const MIN_GAIN: f64 = 0.02;
/// Shares of the whole motion that still count as open.
const NEARLY_OPEN: [f64; 3] = [0.95, 0.9, 0.85];

impl Planner<'_> {
    /// The answer for the stored seed, unless it falls short and another is better. The part opens less than planned
    /// only if no seed can be run otherwise, and it `may_open_less`.
    pub(super) fn adapted(&self, host: &impl Host, parked: &Parked, may_open_less: bool) -> Answer {
        let opened_less = parked.target.is_some_and(|target| target.wanted_opening.is_some());
        if !self.may_reseed() && !opened_less {
            return self.decoded(host, parked);
        }
        let whole = self.reseeded(host, parked);
        if self.can_run(&whole) || !may_open_less {
            return whole;
        }
        let planned = self.options.opening.unwrap_or(1.0);
        let most = self.obstruction().map_or(1.0, |(share, _)| share) * planned;
        let nearly = |opening: f64| {
            let options = PlanOptions { opening: Some(opening), ..self.options.clone() };
            let mut answer = Self { options, ..self.partly(opening / planned) }.reseeded(host, parked);
            answer.part.wanted_opening = Some(planned);
            answer.add_reason(PlanReason::OpensPartly { opening });
            answer
        };
        let openings = NEARLY_OPEN.into_iter().filter(|&opening| opening < planned && opening <= most);
        openings.map(nearly).find(|answer| self.can_run(answer)).unwrap_or(whole)
    }

    fn may_reseed(&self) -> bool {
        self.options.parked.is_some() || self.options.start.is_some()
    }

    fn can_run(&self, answer: &Answer) -> bool {
        !answer.plans.is_empty() && (answer.trajectory.is_some() || !self.options.wants_trajectory())
    }

    fn reseeded(&self, host: &impl Host, parked: &Parked) -> Answer {
        let mut best = self.decoded(host, parked);
        if best.verdict == Verdict::Go || !self.may_reseed() || self.obstruction().is_some() {
            return best;
        }
        for setup in self.ranked_seeds(host, parked).into_iter().take(MAX_TRIED_SEEDS) {
            let mut other = parked.clone();
            other.strategy.seed = self.strategy(setup).seed;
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

    fn ranked_seeds(&self, host: &impl Host, parked: &Parked) -> Vec<Setup> {
        let setups: Vec<Setup> = self.seeds_at(host, parked.strategy.base).iter().map(|it| it.choice.setup).collect();
        let draws = self.execution_samples(&mut self.random(Stream::Ranking), RANKING_DRAWS);
        let mut ranked: Vec<(f64, Setup)> = self.shares(host, &setups, &draws).into_iter().zip(setups).collect();
        ranked.sort_by_cached_key(|it| !order::wide(it.0));
        ranked.into_iter().map(|(_, setup)| setup).collect()
    }
}

/// Greater is better.
fn merit(answer: &Answer, head_start: f64) -> (bool, bool, Option<f64>) {
    let opens = answer.plans.first().map(|plan| plan.opens.estimate + head_start);
    (answer.verdict == Verdict::Go, answer.trajectory.is_some(), opens)
}
