//! A plan's odds on draws that no ranking saw, and which error holds them down.

use leeway_core::statistics::mean;

use crate::answer::{ErrorSource, Limit, Odds};
use crate::host::Host;
use crate::planner::Planner;
use crate::planner::batch::in_jobs;
use crate::planner::draws::{Draw, Errors, Stream};
use crate::trial::Setup;

/// The draws that measure the odds: for the best plan, and for each of the others.
const FRESH_DRAWS: [usize; 2] = [2000, 250];
/// The failures that are tried again without each error, and the draws that try each smaller sigma.
const RETRIED: usize = 100;
const SMALLER_DRAWS: usize = 300;
const SIGMA_FACTORS: [f64; 5] = [0.7, 0.5, 0.3, 0.2, 0.1];
/// So few draws are rough, so a smaller sigma must fail at most this share of what the bar allows.
const SAFETY_FACTOR: f64 = 0.7;

/// One plan's odds, and the draws that it didn't open.
pub(crate) struct Score {
    pub opens: Odds,
    pub success: Odds,
    pub blind_success: Odds,
    failures: Vec<Errors>,
    /// Those that `success` failed.
    unsolved: Vec<Errors>,
}

/// What became of a plan's draws so far.
#[derive(Clone, Default)]
struct Tally {
    draws: usize,
    /// Those in which a blind grasp landed.
    landed: usize,
    failures: Vec<Errors>,
    unsolved: Vec<Errors>,
}

impl Planner<'_> {
    /// The first setup is measured most closely.
    pub(crate) fn scores(&self, host: &impl Host, setups: &[Setup]) -> Vec<Score> {
        self.scores_on(host, setups, FRESH_DRAWS[0])
    }

    /// Measured as closely as a plan that isn't the first.
    pub(crate) fn rough_score(&self, host: &impl Host, setup: Setup) -> Score {
        self.scores_on(host, &[setup], FRESH_DRAWS[1]).swap_remove(0)
    }

    fn scores_on(&self, host: &impl Host, setups: &[Setup], first_draws: usize) -> Vec<Score> {
        if self.is_exact() || setups.is_empty() {
            let exact = |setup: &Setup| Score {
                opens: Odds::certain(self.lands(setup.base, &Errors::ONE)).times(self.grasp.clears_neighbours),
                success: Odds::certain(true),
                blind_success: Odds::certain(self.lands_blind(setup.base, &Errors::ONE)),
                failures: Vec::new(),
                unsolved: Vec::new(),
            };
            return setups.iter().map(exact).collect();
        }
        let mut fresh = self.fresh_errors();
        let mut tallies = vec![Tally::default(); setups.len()];
        let mut drawn = 0;
        while drawn < first_draws && !(drawn > 0 && self.is_settled(&tallies[0])) {
            let is_first = drawn == 0;
            let count = if is_first || self.effort.half_width.is_some() { FRESH_DRAWS[1] } else { first_draws - drawn };
            let errors = Vec::from_iter(fresh.by_ref().take(count));
            self.tally(host, &setups[..if is_first { setups.len() } else { 1 }], &errors, &mut tallies);
            drawn += count;
        }
        let score = |tally: Tally| {
            let [opens, success] = self.odds(&tally);
            let Tally { draws, landed, failures, unsolved } = tally;
            Score { opens, success, blind_success: Odds::of(landed, draws), failures, unsolved }
        };
        tallies.into_iter().map(score).collect()
    }

    /// Adds these errors to each setup's tally.
    fn tally(&self, host: &impl Host, setups: &[Setup], errors: &[Errors], tallies: &mut [Tally]) {
        let truths = self.each(host, errors, Self::draw);
        // Before the last look an execution begins with the truth, which `success` tries anyway.
        let executions = self.each(host, errors, if self.looks_again { Self::next_estimate } else { Self::execution });
        let [solved, executed] = [truths, executions].map(|draws| self.opened(host, setups, &draws));
        let mut outcomes = solved.into_iter().zip(executed);
        for (setup, tally) in setups.iter().zip(tallies) {
            for (errors, (is_solved, is_executed)) in errors.iter().zip(outcomes.by_ref()) {
                let opens = is_executed && (is_solved || !self.looks_again) && self.lands(setup.base, errors);
                tally.draws += 1;
                tally.landed += usize::from(self.lands_blind(setup.base, errors));
                tally.failures.extend((!opens).then_some(*errors));
                tally.unsolved.extend((!is_solved).then_some(*errors));
            }
        }
    }

    /// `opens` and `success`.
    fn odds(&self, Tally { draws, failures, unsolved, .. }: &Tally) -> [Odds; 2] {
        let [opens, success] = [failures, unsolved].map(|failed| Odds::of(draws - failed.len(), *draws));
        [opens.times(self.grasp.clears_neighbours), success]
    }

    /// Whether the odds are known as closely as the effort asks, and on which side of the bar they lie.
    fn is_settled(&self, tally: &Tally) -> bool {
        self.effort.half_width.is_some_and(|most| {
            let odds @ [opens, _] = self.odds(tally);
            odds.iter().all(|it| it.high - it.low <= 2.0 * most)
                && !(opens.low..opens.high).contains(&self.options.min_success)
        })
    }

    fn fresh_errors(&self) -> impl Iterator<Item = Errors> {
        let mut random = self.random(Stream::Scoring);
        let mut second = self.random(Stream::SecondLook);
        std::iter::repeat_with(move || self.with_second_look(self.errors(&mut random), &mut second))
    }

    fn each(&self, host: &impl Host, errors: &[Errors], draw: fn(&Self, &Errors) -> Draw) -> Vec<Draw> {
        in_jobs(host, errors.len(), |numbers| errors[numbers].iter().map(|errors| draw(self, errors)).collect())
    }

    /// The share of these errors that a setup opens.
    fn opens_share(&self, host: &impl Host, setup: Setup, mut errors: Vec<Errors>) -> f64 {
        let count = errors.len();
        errors.retain(|errors| self.lands(setup.base, errors));
        let opened = self.opened(host, &[setup], &self.each(host, &errors, Self::execution));
        opened.iter().filter(|&&opened| opened).count() as f64 / count as f64
    }

    /// Retries the failed draws with each error zeroed in turn, to find the one that matters. `None` if no draw failed,
    /// or if the grasp can't land whatever the error.
    pub(crate) fn limit(&self, host: &impl Host, setup: Setup, score: &Score) -> Option<Limit> {
        use ErrorSource::{Out, Parking, Radius, Right, Up, Yaw};
        if score.failures.is_empty() || !self.lands(setup.base, &Errors::ZERO) {
            return None;
        }
        let without = |source: ErrorSource, failures: &[Errors]| -> Vec<Errors> {
            let zeroed = |errors: &Errors| match source {
                Parking => Errors { parking: [0.0; 3], ..*errors },
                _ => errors.scaled(|axis| f64::from(axis != source as usize)),
            };
            failures.iter().take(RETRIED).map(zeroed).collect()
        };
        let saved_without = |source| (source, self.opens_share(host, setup, without(source, &score.failures)));
        let sigma = self.sigma();
        let [shift, _, turn] = self.parking(&Errors::ONE);
        let sources = [
            (Parking, shift + turn),
            (Radius, sigma.radius),
            (Yaw, sigma.yaw),
            (Up, sigma.up),
            (Right, sigma.right),
            (Out, sigma.out),
        ];
        let saved = sources.into_iter().filter(|(_, scale)| *scale > 0.0).map(|(source, _)| saved_without(source));
        let (error, saved) = saved.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let errors = Vec::from_iter(self.fresh_errors().take(SMALLER_DRAWS));
        let is_enough = |&factor: &f64| {
            let share = self.opens_share(host, setup, errors.iter().map(|it| it.scaled(|_| factor)).collect());
            1.0 - share <= SAFETY_FACTOR * (1.0 - self.options.min_success)
        };
        let retried = self.opened(host, &[setup], &self.each(host, &without(error, &score.unsolved), Self::draw));
        let solved = mean(retried.into_iter().map(f64::from)).unwrap_or(0.0);
        let raised = |odds: Odds, saved: f64, most: f64| {
            ((odds.estimate + saved * (most - odds.estimate)) * 100.0).round() / 100.0
        };
        Some(Limit {
            error,
            opens_without: raised(score.opens, saved, self.grasp.clears_neighbours),
            success_without: raised(score.success, solved, 1.0),
            sigma_factor: SIGMA_FACTORS.into_iter().find(is_enough),
        })
    }
}
