//! A lower confidence bound on a share that is pooled over a few video clips.
//!
//! No distribution-free bound says anything here: eight clips can't rule out that a quarter of all clips fail whole.
//! This one assumes that clips differ by degree, so that the probit of the failed share is about normal. Its constants
//! were fitted on simulations and on real clips, and the docs say how often it holds.

use std::f64::consts::{SQRT_2, TAU};

use statrs::function::erf::{erf_inv, erfc};

use crate::budget::Budget;
use crate::budget::bound::{ClusterSums, Z_AT_CONFIDENCE, student_over_normal};

/// Clips are taken to differ by at least this standard deviation in probits, however alike the sampled ones are.
const MIN_CLIP_DEVIATION: f64 = 0.15;
/// The same for a share that counts misses. Those go with the objects' size and distance, which a whole clip shares.
const MIN_CLIP_DEVIATION_OF_MISSES: f64 = 0.3;
/// How much the variance grows with the clips' squared coefficient of variation. Failures gather in rare clips, so their
/// mean is skewed, as in Land's interval for a log-normal mean.
const SKEW_WEIGHT: f64 = 2.0;
/// Past this many clips, the small-sample corrections fade as one over their number.
const FEW_CLIPS: f64 = 8.0;
/// The floor and the skew term allow for part of what Student's t does, so for `keep` its quantile is lowered by this much.
/// The other budgets rest on false boxes, which differ more between clips, and need all of it.
const STUDENT_OVERLAP: f64 = 0.3;

/// What the bound needs to know of a sample, beside its sums.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clips {
    /// How many were labelled, with or without a box that counts.
    pub count: f64,
    /// The share of the boxes that aren't repeats of one in another frame.
    pub distinct_share: f64,
    student_overlap: f64,
    min_deviation: f64,
}

impl Clips {
    /// `ranked` has each box's clip, by rising risk. Repeats of one box have nearly one risk, so they shorten the number
    /// of runs in that sequence below the `n (1 - 1 / effective_clips)` of independent boxes (Wald and Wolfowitz).
    pub fn new(count: usize, ranked: &[usize], effective_clips: f64, budget: Budget) -> Self {
        let runs = ranked.chunk_by(usize::eq).count() as f64;
        let expected = ranked.len() as f64 * (1.0 - effective_clips.recip());
        let student_overlap = if let Budget::Keep(_) = budget { STUDENT_OVERLAP } else { 0.0 };
        Self {
            count: count as f64,
            distinct_share: (runs / expected).min(1.0),
            student_overlap,
            min_deviation: MIN_CLIP_DEVIATION,
        }
    }

    /// The same for a share that counts the detector's misses.
    pub fn of_misses(self) -> Self {
        Self { min_deviation: MIN_CLIP_DEVIATION_OF_MISSES, ..self }
    }

    /// The bound for a sample like this one with `scale` times as many clips.
    pub fn lower_bound(self, sums: ClusterSums, scale: f64) -> f64 {
        if sums.clusters < 2.0 {
            return 0.0;
        }
        let sums = sums.scaled(scale);
        let count = self.count * scale;
        let distinct = sums.trials * self.distinct_share;
        // Half a box more on each side keeps the probit finite.
        let failed = ((1.0 - sums.hits / sums.trials) * distinct + 0.5) / (distinct + 1.0);
        let probit = SQRT_2 * erf_inv(2.0 * failed - 1.0);
        let density = (-probit * probit / 2.0).exp() / TAU.sqrt();

        let binomial_variance = failed * (1.0 - failed) / distinct;
        let relative_excess = (sums.variance() - binomial_variance).max(0.0) / (failed * failed);
        let skew = 1.0 + SKEW_WEIGHT * relative_excess * (sums.effective_clusters().min(FEW_CLIPS) - 1.0);
        let deviation = (sums.variance().sqrt() / density).max(self.min_deviation / sums.effective_clusters().sqrt());
        let student = Z_AT_CONFIDENCE * student_over_normal(Z_AT_CONFIDENCE, count);
        let critical = student - self.student_overlap * (FEW_CLIPS / count).min(1.0);
        let margin = (critical * deviation * skew.sqrt()).max(Z_AT_CONFIDENCE * binomial_variance.sqrt() / density);
        erfc((probit + margin) / SQRT_2) / 2.0
    }
}
