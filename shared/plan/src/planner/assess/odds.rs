//! A plan's odds on draws that no ranking saw, and which error holds them down.

use glam::{DVec2, DVec3};
use leeway_core::pose::Pose;
use leeway_scene::HandleAxis;

use crate::answer::{ErrorSource, Limit, Odds};
use crate::host::Host;
use crate::planner::Planner;
use crate::planner::batch::in_jobs;
use crate::planner::draws::{Draw, Errors, Stream};
use crate::robot::panda::{GRASP_ACROSS, GRASP_ALONG, GRASP_ASKEW, GRASP_OUT};
use crate::trial::Setup;

/// The draws that measure the odds: for the best plan, and for each of the others.
const FRESH_DRAWS: [usize; 2] = [2000, 250];
/// The failures that are tried again without each error, and the draws that try each smaller sigma.
const RETRIED: usize = 100;
const SMALLER_DRAWS: usize = 300;
const SIGMA_FACTORS: [f64; 5] = [0.7, 0.5, 0.3, 0.2, 0.1];
/// So few draws are rough, so a smaller sigma must fail at most this share of what the bar allows.
const SAFETY_FACTOR: f64 = 0.7;

/// One plan's odds, and the draws that it failed.
pub(crate) struct Score {
    pub success: Odds,
    pub blind_success: Odds,
    failures: Vec<Errors>,
}

impl Planner<'_> {
    /// The first setup is measured most closely.
    pub(crate) fn scores(&self, host: &impl Host, setups: &[Setup]) -> Vec<Score> {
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
        let sigma = self.sigma();
        let [x, y, turn] = self.parking(errors);
        let mut miss = DVec3::from_slice(&errors.part) * DVec3::new(sigma.out, sigma.right, sigma.up);
        if [x, y, turn] != [0.0; 3] {
            let to_handle = -DVec2::from_slice(&self.world.local_from_scene.then(base).position);
            miss -= (DVec2::new(x, y) + DVec2::from_angle(turn).rotate(to_handle) - to_handle).extend(0.0);
        }
        let (across, along) =
            if self.part.handle_axis == HandleAxis::Vertical { (miss.y, miss.z) } else { (miss.z, miss.y) };
        (GRASP_OUT[0]..GRASP_OUT[1]).contains(&miss.x)
            && across.abs() < GRASP_ACROSS
            && along.abs() < GRASP_ALONG
            && (errors.part[3] * sigma.yaw - turn).abs() < GRASP_ASKEW
    }

    /// Retries the failed draws with each error zeroed in turn, to find the one that matters. `None` if no draw failed.
    pub(crate) fn limit(&self, host: &impl Host, setup: Setup, score: &Score) -> Option<Limit> {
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
        let is_enough = |factor: &f64| {
            let mut random = self.random(Stream::Scoring);
            let smaller = |errors: Errors| Errors { part: errors.part.map(|error| factor * error), ..errors };
            let share = share((0..SMALLER_DRAWS).map(|_| smaller(self.errors(&mut random))).collect());
            1.0 - share <= SAFETY_FACTOR * (1.0 - self.options.min_success)
        };
        let without = score.success.estimate + saved * (1.0 - score.success.estimate);
        Some(Limit {
            error,
            success_without: (without * 100.0).round() / 100.0,
            sigma_factor: SIGMA_FACTORS.into_iter().find(is_enough),
        })
    }
}
