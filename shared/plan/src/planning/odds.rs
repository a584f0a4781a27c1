//! A plan's odds on draws that no ranking saw, and which error holds them down.

use glam::{DVec2, DVec3};
use leeway_core::pose::Pose;
use leeway_scene::HandleAxis;
use serde::{Deserialize, Serialize};
use statrs::function::beta::inv_beta_reg;

use super::batch::in_jobs;
use super::draws::{Draw, Errors, Stream};
use super::trial::Setup;
use super::{Host, Odds, Planner};

/// For the best plan, and for each of the others.
const FRESH_DRAWS: [usize; 2] = [2000, 250];
/// The failures that are tried again without each error, and the draws that try each smaller sigma.
const RETRIED: usize = 100;
const SMALLER_DRAWS: usize = 300;
const SMALLER: [f64; 5] = [0.7, 0.5, 0.3, 0.2, 0.1];
/// So few draws are rough, so a smaller sigma must fail at most this share of what the bar allows.
const IN_HAND: f64 = 0.7;
/// Where the handle may lie for the open fingers to close on it: across the bar, for a bar of 12 mm between fingers
/// that are 40 apart; along it, for a bar of 100 mm; and out, from the fingertips to where they would meet the front.
const ACROSS: f64 = 0.014;
const ALONG: f64 = 0.04;
const OUT: [f64; 2] = [-0.009, 0.031];
/// How far the hand may be turned from square to the front.
const ASKEW: f64 = 0.2;

/// One of the errors that a plan allows for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the fields of a sigma, and parking")]
pub enum ErrorSource {
    Out,
    Right,
    Up,
    Yaw,
    Radius,
    Parking,
}

/// What holds a plan's odds down.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Limit {
    /// The error without which the most failures would succeed.
    pub error: ErrorSource,
    /// The odds, roughly, without it.
    pub success_without: f64,
    /// The factor on every sigma of the part that would lift the odds past the bar, if any down to 0.1 would.
    pub sigma_factor: Option<f64>,
}

/// One plan's odds, and the draws that it failed.
pub(super) struct Score {
    pub success: Odds,
    pub blind_success: Odds,
    failures: Vec<Errors>,
}

impl Odds {
    /// `hits` of `draws`, with the 90% Clopper-Pearson interval.
    pub fn of(hits: usize, draws: usize) -> Self {
        let (hits, misses) = (hits as f64, (draws - hits) as f64);
        let bound = |hits: f64, misses: f64| if hits > 0.0 { inv_beta_reg(hits, misses + 1.0, 0.05) } else { 0.0 };
        let [low, high] = [bound(hits, misses), 1.0 - bound(misses, hits)].map(|chance| (chance * 1e4).round() / 1e4);
        Self { estimate: hits / draws as f64, low, high }
    }
}

impl Planner<'_> {
    /// The first setup is measured most closely.
    pub(super) fn scores(&self, host: &impl Host, setups: &[Setup]) -> Vec<Score> {
        if self.is_exact() || setups.is_empty() {
            let sure = Odds { estimate: 1.0, low: 1.0, high: 1.0 };
            return setups.iter().map(|_| Score { success: sure, blind_success: sure, failures: Vec::new() }).collect();
        }
        let mut random = self.random(Stream::Scoring);
        let errors: Vec<Errors> = (0..FRESH_DRAWS[0]).map(|_| self.errors(&mut random)).collect();
        let draws = self.draws(host, &errors);
        let score = |(place, &setup): (usize, &Setup)| {
            let count = FRESH_DRAWS[place.min(1)];
            let tried = errors.iter().zip(self.opened(host, &[setup], &draws[..count]));
            let failures: Vec<Errors> = tried.filter(|(_, opened)| !opened).map(|(errors, _)| *errors).collect();
            let landed = errors[..count].iter().filter(|errors| self.lands_blind(setup.base, errors)).count();
            Score { success: Odds::of(count - failures.len(), count), blind_success: Odds::of(landed, count), failures }
        };
        setups.iter().enumerate().map(score).collect()
    }

    fn draws(&self, host: &impl Host, errors: &[Errors]) -> Vec<Draw> {
        in_jobs(host, errors.len(), |numbers| errors[numbers].iter().map(|errors| self.draw(errors)).collect())
    }

    /// Whether the true handle lies between the fingers when the arm, parked as it really is, goes to the estimate.
    fn lands_blind(&self, base: Pose, errors: &Errors) -> bool {
        let (sigma, [x, y, turn]) = (self.sigma(), self.parking(errors));
        let mut miss = DVec3::from_slice(&errors.part) * DVec3::new(sigma.out, sigma.right, sigma.up);
        if [x, y, turn] != [0.0; 3] {
            let to_handle = -DVec2::from_slice(&self.world.local_from_scene.then(base).position);
            miss -= (DVec2::new(x, y) + DVec2::from_angle(turn).rotate(to_handle) - to_handle).extend(0.0);
        }
        let (across, along) =
            if self.part.handle_axis == HandleAxis::Vertical { (miss.y, miss.z) } else { (miss.z, miss.y) };
        (OUT[0]..OUT[1]).contains(&miss.x)
            && across.abs() < ACROSS
            && along.abs() < ALONG
            && (errors.part[3] * sigma.yaw - turn).abs() < ASKEW
    }

    /// `None` if no draw failed.
    pub(super) fn limit(&self, host: &impl Host, setup: Setup, score: &Score) -> Option<Limit> {
        use ErrorSource::{Out, Parking, Radius, Right, Up, Yaw};
        let failures = Some(&score.failures[..score.failures.len().min(RETRIED)]).filter(|it| !it.is_empty())?;
        let share = |errors: Vec<Errors>| self.shares(host, &[setup], &self.draws(host, &errors))[0];
        let saved_without = |source: ErrorSource| {
            let without = |mut errors: Errors| {
                match errors.part.get_mut(source as usize) {
                    Some(error) => *error = 0.0,
                    None => errors.parking = [0.0; 3],
                }
                errors
            };
            (source, share(failures.iter().copied().map(without).collect()))
        };
        let (sigma, [shift, _, turn]) = (self.sigma(), self.parking(&Errors::ONE));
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
        let is_enough = |factor: &f64| {
            let mut random = self.random(Stream::Scoring);
            let smaller = |errors: Errors| Errors { part: errors.part.map(|error| factor * error), ..errors };
            let share = share((0..SMALLER_DRAWS).map(|_| smaller(self.errors(&mut random))).collect());
            1.0 - share <= IN_HAND * (1.0 - self.options.min_success)
        };
        let without = score.success.estimate + saved * (1.0 - score.success.estimate);
        Some(Limit {
            error,
            success_without: (without * 100.0).round() / 100.0,
            sigma_factor: SMALLER.into_iter().find(is_enough),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odds_have_the_textbook_interval() {
        // scipy.stats.binomtest(1900, 2000).proportion_ci(0.9)
        assert_eq!(Odds::of(1900, 2000), Odds { estimate: 0.95, low: 0.9412, high: 0.9578 });
        assert_eq!(Odds::of(2000, 2000), Odds { estimate: 1.0, low: 0.9985, high: 1.0 });
    }
}
