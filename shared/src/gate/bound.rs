//! A lower confidence bound on a share that is pooled over boxes, when the boxes of one image are dependent.

use statrs::function::beta::beta_reg;

use super::CONFIDENCE;
use crate::figure::{FIGURE_LEVEL, Figure};

/// The standard normal's quantiles at [`CONFIDENCE`], and at the upper end of a figure's interval.
pub(super) const Z_AT_CONFIDENCE: f64 = 1.281_551_6;
const Z_AT_FIGURE: f64 = 1.644_853_6;
/// With this many hits and as many misses, the beta function's continued fraction needs more terms than statrs takes,
/// and the normal approximation is as good.
const NORMAL_FROM: f64 = 5_000.0;

/// The ratio `sum(hits) / sum(trials)` over images, with the sums that its clustered variance needs.
#[derive(Clone, Debug)]
pub(super) struct ClusteredShare {
    per_image: Vec<[f64; 2]>,
    images: f64,
    hits: f64,
    trials: f64,
    hits_squared: f64,
    cross: f64,
    trials_squared: f64,
}

impl ClusteredShare {
    pub fn new(images: usize) -> Self {
        let per_image = vec![[0.0; 2]; images];
        Self { per_image, images: 0.0, hits: 0.0, trials: 0.0, hits_squared: 0.0, cross: 0.0, trials_squared: 0.0 }
    }

    /// Changes one image's counts by these amounts.
    pub fn add(&mut self, image: usize, hits: f64, trials: f64) {
        let [old_hits, old_trials] = self.per_image[image];
        let (new_hits, new_trials) = (old_hits + hits, old_trials + trials);
        self.per_image[image] = [new_hits, new_trials];
        self.images += f64::from(new_trials > 0.0) - f64::from(old_trials > 0.0);
        self.hits += hits;
        self.trials += trials;
        self.hits_squared += new_hits * new_hits - old_hits * old_hits;
        self.cross += new_hits * new_trials - old_hits * old_trials;
        self.trials_squared += new_trials * new_trials - old_trials * old_trials;
    }

    /// The share, and the number of independent trials that would give its variance:
    /// `p (1 - p) / (m / (m - 1) * sum((hits - p trials)^2) / n^2)` over `m` images and `n` trials, at most `n`.
    /// Where the variance can't be estimated, an image's boxes count as wholly dependent.
    pub fn estimate(&self) -> Estimate {
        if self.trials == 0.0 {
            return Estimate { share: 0.0, size: 0.0 };
        }
        let (share, total_squared) = (self.hits / self.trials, self.trials * self.trials);
        let size = if self.hits == 0.0 || self.hits == self.trials || self.images < 2.0 {
            total_squared / self.trials_squared
        } else {
            let scatter = self.hits_squared - 2.0 * share * self.cross + share * share * self.trials_squared;
            let variance = self.images / (self.images - 1.0) * scatter.max(0.0) / total_squared;
            (share * (1.0 - share) / variance).min(self.trials)
        };
        Estimate { share, size }
    }

    /// [`Self::estimate`] for clusters so few that their variance is itself uncertain, as a set's videos are. The size
    /// shrinks by `(z / t)^2` (Korn and Graubard, 1998), with Student's quantile by the Cornish-Fisher expansion.
    pub fn cautious_estimate(&self, z: f64) -> Estimate {
        let (Estimate { share, size }, zz, freedom) = (self.estimate(), z * z, (self.images - 1.0).max(1.0));
        let t_per_z =
            1.0 + (zz + 1.0) / (4.0 * freedom) + (5.0 * zz * zz + 16.0 * zz + 3.0) / (96.0 * freedom * freedom);
        Estimate { share, size: size / t_per_z.powi(2) }
    }
}

/// A share and its effective sample size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub share: f64,
    pub size: f64,
}

impl Estimate {
    /// From `(cluster, hits, trials)`, where the clusters count from 0.
    pub fn of(clusters: usize, counts: impl Iterator<Item = (usize, f64, f64)>) -> Self {
        let mut share = ClusteredShare::new(clusters);
        counts.for_each(|(cluster, hits, trials)| share.add(cluster, hits, trials));
        share.cautious_estimate(Z_AT_FIGURE)
    }

    /// The share with its two-sided interval; `None` of no trials.
    pub fn figure(self) -> Option<Figure> {
        let (share, tail) = (self.share.clamp(0.0, 1.0), (1.0 - FIGURE_LEVEL) / 2.0);
        let [low, high] = [share, 1.0 - share].map(|share| Self { share, ..self }.bound(tail, Z_AT_FIGURE));
        (self.size > 0.0).then_some(Figure { estimate: share, bounds: [low, 1.0 - high] })
    }

    /// Clopper and Pearson's one-sided bound.
    pub fn lower_bound(self) -> f64 {
        self.bound(1.0 - CONFIDENCE, Z_AT_CONFIDENCE)
    }

    fn bound(self, tail: f64, z: f64) -> f64 {
        let hits = self.share * self.size;
        if self.is_normal() {
            self.share - z * (self.share * (1.0 - self.share) / self.size).sqrt() - 1.0 / self.size
        } else if hits > 1e-6 {
            // By bisection, since statrs's inverse never returns for some shapes.
            let is_under = |share: &f64| beta_reg(hits, self.size - hits + 1.0, *share) <= tail;
            (1..=40).fold(0.0, |bound, halvings| Some(bound + 0.5_f64.powi(halvings)).filter(is_under).unwrap_or(bound))
        } else {
            0.0
        }
    }

    fn is_normal(self) -> bool {
        self.size * self.share.min(1.0 - self.share) > NORMAL_FROM
    }

    /// Whether [`Self::lower_bound`] reaches `target`, without inverting the distribution.
    pub fn backs(self, target: f64) -> bool {
        if self.is_normal() {
            return self.lower_bound() >= target;
        }
        let hits = self.share * self.size;
        // Hoeffding's inequality settles the plain cases, which are most of a scan.
        let is_plain = self.size * (self.share - target).powi(2) > 2.0;
        self.share > target && (is_plain || beta_reg(hits, self.size - hits + 1.0, target) <= 1.0 - CONFIDENCE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_box_an_image_gives_the_textbook_bound() {
        // scipy.stats.beta.ppf(0.1, 95, 6) and 0.1 ** (1 / 50)
        assert!((Estimate { share: 0.95, size: 100.0 }.lower_bound() - 0.909_228_6).abs() < 1e-5);
        assert!((Estimate { share: 1.0, size: 50.0 }.lower_bound() - 0.954_992_6).abs() < 1e-5);
        assert!(Estimate { share: 0.95, size: 100.0 }.backs(0.909));
        assert!(!Estimate { share: 0.95, size: 100.0 }.backs(0.910));
    }

    #[test]
    fn intervals_are_scipys_at_every_size() {
        // scipy.stats.beta.ppf(0.05, hits, misses + 1) and beta.ppf(0.95, hits + 1, misses)
        for (share, size, expected) in [
            (0.25, 12.0, [0.0718703_f64, 0.5273266]),
            (0.5, 9000.0, [0.4912762_f64, 0.5087238]),
            (0.5, 11000.0, [0.4921137_f64, 0.5078863]),
            (0.999, 4000000.0, [0.9989736_f64, 0.9990259]),
            (0.95, 10000000.0, [0.9498865_f64, 0.9501133]),
        ] {
            let bounds = Estimate { share, size }.figure().unwrap().bounds;
            assert!(
                (0..2).all(|end| (bounds[end] - expected[end]).abs() < 0.01 * (expected[end] - share).abs()),
                "{size}: {bounds:?}"
            );
        }
    }

    #[test]
    fn a_few_hits_among_any_number_of_trials_get_an_interval() {
        for size in (0..64).map(|power| 2.0_f64.powi(power)) {
            for hits in [1e-5, 0.01, 0.7, 1.0] {
                let [low, high] = Estimate { share: hits / size, size }.figure().unwrap().bounds;
                assert!((0.0..=hits / size).contains(&low) && (low..=1.0).contains(&high), "{hits} of {size}");
            }
        }
    }

    #[test]
    fn copies_of_a_box_add_no_evidence() {
        let mut share = ClusteredShare::new(100);
        for image in 0..100 {
            for _ in 0..7 {
                share.add(image, f64::from(image >= 10), 1.0);
            }
        }
        assert!((share.estimate().size - 99.0).abs() < 1e-6);
    }
}
