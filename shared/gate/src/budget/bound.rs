//! A lower confidence bound on a share that is pooled over boxes, when the boxes of one image are dependent.

use leeway_core::estimate::{ESTIMATE_LEVEL, Estimate};
use statrs::function::beta::{beta_reg, ln_beta};

use super::CONFIDENCE;

/// The standard normal's quantiles at [`CONFIDENCE`], and at the upper end of an estimate's interval.
pub(crate) const Z_AT_CONFIDENCE: f64 = 1.281_551_6;
const Z_AT_ESTIMATE_LEVEL: f64 = 1.644_853_6;
/// With this many hits and as many misses, the beta function's continued fraction needs more terms than statrs takes,
/// and the normal approximation is as good.
const NORMAL_FROM: f64 = 5_000.0;
/// The size of the failed cluster that a sample may have missed, as a share of the mean size. It is ln(10) / 3.89, with
/// which a sample that has almost no failure gets the exact bound for clusters that fail as a whole.
const UNSEEN_CLUSTER: f64 = 0.59;

/// The ratio `sum(hits) / sum(trials)` over clusters, which are images or groups of them.
#[derive(Clone, Debug)]
pub(crate) struct ClusteredShare {
    per_cluster: Vec<[f64; 2]>,
    pub sums: ClusterSums,
}

impl ClusteredShare {
    pub fn new(clusters: usize) -> Self {
        Self { per_cluster: vec![[0.0; 2]; clusters], sums: ClusterSums::default() }
    }

    /// Changes one cluster's counts by these amounts.
    pub fn add(&mut self, cluster: usize, hits: f64, trials: f64) {
        let old = self.per_cluster[cluster];
        self.per_cluster[cluster] = [old[0] + hits, old[1] + trials];
        self.sums = self.sums.plus(old, -1.0).plus(self.per_cluster[cluster], 1.0);
    }
}

/// The sums over clusters from which a pooled share and its cluster-robust variance follow.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClusterSums {
    /// How many have a trial.
    pub clusters: f64,
    pub hits: f64,
    pub trials: f64,
    hits_squared: f64,
    cross: f64,
    trials_squared: f64,
}

impl ClusterSums {
    /// With `weight` more clusters of these hits and trials.
    #[inline]
    fn plus(self, [hits, trials]: [f64; 2], weight: f64) -> Self {
        Self {
            clusters: self.clusters + weight * f64::from(trials > 0.0),
            hits: self.hits + weight * hits,
            trials: self.trials + weight * trials,
            hits_squared: self.hits_squared + weight * hits * hits,
            cross: self.cross + weight * hits * trials,
            trials_squared: self.trials_squared + weight * trials * trials,
        }
    }

    /// Of a sample like this one with `factor` times as many clusters.
    pub fn scaled(self, factor: f64) -> Self {
        Self {
            clusters: factor * self.clusters,
            hits: factor * self.hits,
            trials: factor * self.trials,
            hits_squared: factor * self.hits_squared,
            cross: factor * self.cross,
            trials_squared: factor * self.trials_squared,
        }
    }

    /// Kish's effective number of clusters, which is less than their count where their sizes differ.
    pub fn effective_clusters(self) -> f64 {
        if self.trials > 0.0 { self.trials * self.trials / self.trials_squared } else { 0.0 }
    }

    /// The share's sandwich variance, `sum((hits - share * trials)^2) / sum(trials)^2`.
    pub fn variance(self) -> f64 {
        let share = self.hits / self.trials;
        let scatter = self.hits_squared - 2.0 * share * self.cross + share * share * self.trials_squared;
        scatter.max(0.0) / (self.trials * self.trials)
    }

    /// With one more cluster, all of whose trials failed. If one image in a hundred is wholly hard, a third of samples
    /// of a hundred hold none, and their boxes look independent. The binomial bound allows for one unseen trial itself,
    /// and [`Self::estimate`] for whole clusters where nothing failed.
    pub fn with_unseen_cluster(self) -> Self {
        if self.hits == self.trials {
            return self;
        }
        let mean_size = self.trials / self.clusters;
        self.plus([0.0, UNSEEN_CLUSTER * (mean_size - 1.0).max(0.0)], 1.0)
    }

    /// The share, and the number of independent trials that would give its variance, at most the trials themselves.
    /// Where the variance can't be estimated, a cluster's trials count as wholly dependent.
    pub fn estimate(self) -> Proportion {
        if self.trials == 0.0 {
            return Proportion { share: 0.0, size: 0.0 };
        }
        let share = self.hits / self.trials;
        let size = if self.hits == 0.0 || self.hits == self.trials || self.clusters < 2.0 {
            self.effective_clusters()
        } else {
            let variance = self.clusters / (self.clusters - 1.0) * self.variance();
            (share * (1.0 - share) / variance).min(self.trials)
        };
        Proportion { share, size }
    }

    /// [`Self::estimate`] for clusters so few that their variance is itself uncertain. The size shrinks by `(z / t)^2`
    /// (Korn and Graubard, 1998).
    pub fn cautious_estimate(self, z: f64) -> Proportion {
        let Proportion { share, size } = self.estimate();
        Proportion { share, size: size / student_over_normal(z, self.clusters).powi(2) }
    }
}

/// Student's quantile for the mean of this many clusters, over the normal quantile `z`: the Cornish-Fisher expansion.
pub(crate) fn student_over_normal(z: f64, clusters: f64) -> f64 {
    let zz = z * z;
    let freedom = (clusters - 1.0).max(1.0);
    1.0 + (zz + 1.0) / (4.0 * freedom) + (5.0 * zz * zz + 16.0 * zz + 3.0) / (96.0 * freedom * freedom)
}

/// Just under the beta distribution's quantile, for `b` of at least 1. statrs's own never returns for some shapes.
///
/// The distribution function's logarithm is then concave in that of the share, so Newton's method converges from anywhere.
fn beta_quantile(a: f64, b: f64, tail: f64) -> f64 {
    const MAX_STEPS: usize = 40;
    /// The step that follows a miss of this, in the logarithm, leaves one of about its square.
    const LAST_MISS: f64 = 1e-6;
    const MARGIN: f64 = 1e-12;
    let normaliser = ln_beta(a, b);
    let mean = a / (a + b);
    let mut share = mean;
    for _ in 0..MAX_STEPS {
        let below = beta_reg(a, b, share);
        let miss = (below / tail).ln();
        let slope = (a * share.ln() + (b - 1.0) * (1.0 - share).ln() - normaliser).exp() / below;
        let next = share * (-miss / slope).exp();
        if next.is_nan() {
            break;
        }
        share = next.min(mean);
        if miss.abs() < LAST_MISS {
            break;
        }
    }
    (share - MARGIN).max(0.0)
}

/// A share and its effective sample size.
#[derive(Clone, Copy, Debug)]
pub struct Proportion {
    /// Hits over trials.
    pub share: f64,
    /// How many independent trials would give its variance.
    pub size: f64,
}

impl Proportion {
    /// From `(cluster, hits, trials)`, where the clusters count from 0.
    pub fn of(clusters: usize, counts: impl Iterator<Item = (usize, f64, f64)>) -> Self {
        let mut per_cluster = vec![[0.0; 2]; clusters];
        counts.for_each(|(cluster, hits, trials)| {
            let own = &mut per_cluster[cluster];
            *own = [own[0] + hits, own[1] + trials];
        });
        Self::of_clusters(per_cluster.into_iter()).0
    }

    /// From each cluster's `[hits, trials]`. Also gives the number of trials.
    pub fn of_clusters(counts: impl Iterator<Item = [f64; 2]>) -> (Self, f64) {
        let sums = counts.fold(ClusterSums::default(), |sums, own| sums.plus(own, 1.0));
        (sums.cautious_estimate(Z_AT_ESTIMATE_LEVEL), sums.trials)
    }

    /// The share with its two-sided interval; `None` of no trials.
    pub fn with_interval(self) -> Option<Estimate> {
        let share = self.share.clamp(0.0, 1.0);
        let tail = (1.0 - ESTIMATE_LEVEL) / 2.0;
        let [low, high] = [share, 1.0 - share].map(|share| Self { share, ..self }.bound(tail, Z_AT_ESTIMATE_LEVEL));
        (self.size > 0.0).then_some(Estimate { estimate: share, bounds: [low, 1.0 - high] })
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
            beta_quantile(hits, self.size - hits + 1.0, tail)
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
        assert!((Proportion { share: 0.95, size: 100.0 }.lower_bound() - 0.909_228_6).abs() < 1e-5);
        assert!((Proportion { share: 1.0, size: 50.0 }.lower_bound() - 0.954_992_6).abs() < 1e-5);
        assert!(Proportion { share: 0.95, size: 100.0 }.backs(0.909));
        assert!(!Proportion { share: 0.95, size: 100.0 }.backs(0.910));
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
            let bounds = Proportion { share, size }.with_interval().unwrap().bounds;
            assert!(
                (0..2).all(|end| (bounds[end] - expected[end]).abs() < 0.01 * (expected[end] - share).abs()),
                "{size}: {bounds:?}"
            );
        }
    }

    #[test]
    fn the_quantile_inverts_the_distribution_for_any_shape() {
        let shapes = [0.3, 0.9, 1.0, 1.7, 12.0, 300.0, 4000.0];
        for (a, b) in shapes.into_iter().flat_map(|a| shapes[2..].iter().map(move |&b| (a, b))) {
            let below = beta_reg(a, b, beta_quantile(a, b, 0.05));
            assert!((0.0499..=0.05 + 1e-9).contains(&below), "{below} for {a} and {b}");
        }
    }

    #[test]
    fn a_few_hits_among_any_number_of_trials_get_an_interval() {
        for size in (0..64).map(|power| 2.0_f64.powi(power)) {
            for hits in [1e-5, 0.01, 0.7, 1.0] {
                let [low, high] = Proportion { share: hits / size, size }.with_interval().unwrap().bounds;
                assert!((0.0..=hits / size).contains(&low) && (low..=1.0).contains(&high), "{hits} of {size}");
            }
        }
    }

    #[test]
    fn one_failure_among_crowded_images_is_bounded_as_if_each_failed_whole() {
        let mut share = ClusteredShare::new(100);
        (0..100).for_each(|image| share.add(image, 1000.0 - f64::from(image == 0), 1000.0));
        let exact = 0.1_f64.powf(1.0 / 100.0);
        assert!(share.sums.estimate().lower_bound() > 0.999);
        assert!((share.sums.with_unseen_cluster().estimate().lower_bound() - exact).abs() < 0.001);
    }

    #[test]
    fn copies_of_a_box_add_no_evidence() {
        let mut share = ClusteredShare::new(100);
        for image in 0..100 {
            for _ in 0..7 {
                share.add(image, f64::from(image >= 10), 1.0);
            }
        }
        assert!((share.sums.estimate().size - 99.0).abs() < 1e-6);
    }
}
