//! A lower confidence bound on a share that is pooled over boxes, when the boxes of one image are dependent.

use statrs::function::beta::{beta_reg, inv_beta_reg};

use super::CONFIDENCE;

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
}

/// A share and its effective sample size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    pub share: f64,
    pub size: f64,
}

impl Estimate {
    /// Clopper and Pearson's one-sided bound.
    pub fn lower_bound(self) -> f64 {
        let hits = self.share * self.size;
        if hits > 0.0 { inv_beta_reg(hits, self.size - hits + 1.0, 1.0 - CONFIDENCE) } else { 0.0 }
    }

    /// Whether [`Self::lower_bound`] reaches `target`, without inverting the distribution.
    pub fn backs(self, target: f64) -> bool {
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
