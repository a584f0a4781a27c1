//! How much a plan may cost.

/// How many draws the search and the odds take.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// How many plans are printed.
    pub(super) plans: usize,
    /// The draws that successive halving starts and ends with, in the heat and in the final.
    pub(super) heat_draws: [usize; 2],
    pub(super) final_draws: [usize; 2],
    /// The generations of the evolution strategy that refines a leader.
    pub(super) generations: usize,
    /// The draws that measure the first plan's odds end early once each interval is at most twice this wide.
    pub(super) half_width: Option<f64>,
}

impl Effort {
    /// For a plan that a robot will run.
    pub const FULL: Self =
        Self { plans: 5, heat_draws: [12, 192], final_draws: [64, 512], generations: 5, half_width: None };

    /// For a what-if that follows a slider: one plan, from a shorter search, with odds to about a point.
    pub const GLANCE: Self =
        Self { plans: 1, heat_draws: [6, 96], final_draws: [32, 256], generations: 3, half_width: Some(0.01) };
}
