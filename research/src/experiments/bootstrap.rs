//! Percentile intervals from resampling whole images (Efron, 1979). The fits are taken as given.

use leeway_shared::core::estimate::{ESTIMATE_LEVEL, Estimate};
use leeway_shared::core::statistics::quantile;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const RESAMPLES: usize = 500;

/// How often each image is drawn, in each resample.
pub struct Bootstrap(Vec<Vec<u16>>);

/// Values in rising order, each with the one or two images that it rests on.
pub struct SortedValues(Vec<(f64, [usize; 2])>);

impl SortedValues {
    /// From values and their images.
    pub fn new(values: impl IntoIterator<Item = (f32, usize)>) -> Self {
        Self::of_pairs(values.into_iter().map(|(value, image)| (value.into(), [image; 2])))
    }

    /// A value of two images counts once for each pair of their copies.
    pub fn of_pairs(values: impl IntoIterator<Item = (f64, [usize; 2])>) -> Self {
        let mut values: Vec<_> = values.into_iter().collect();
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self(values)
    }

    fn weighted(&self, drawn: &[u16]) -> impl Iterator<Item = (f64, f64)> {
        self.0.iter().map(|&(value, [one, other])| {
            (value, f64::from(drawn[one]) * if one == other { 1.0 } else { drawn[other].into() })
        })
    }

    /// The least value that this share doesn't exceed, where each image is `drawn` so often.
    pub fn quantile(&self, drawn: &[u16], share: f64) -> Option<f64> {
        let total = self.weighted(drawn).map(|(_, weight)| weight).sum::<f64>();
        let mut below = 0.0;
        let reached = self.weighted(drawn).find(|(_, weight)| {
            below += weight;
            below > 0.0 && below >= share * total - 1e-9
        });
        reached.map(|(value, _)| value)
    }

    fn mean(&self, drawn: &[u16]) -> Option<f64> {
        let add = |(sum, total), (value, weight)| (sum + value * weight, total + weight);
        let (sum, total) = self.weighted(drawn).fold((0.0, 0.0), add);
        (total > 0.0).then(|| sum / total)
    }
}

impl Bootstrap {
    pub fn new(images: usize, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let resample = |_| {
            let mut drawn = vec![0; images];
            (0..images).for_each(|_| drawn[random.random_range(0..images)] += 1);
            drawn
        };
        Self((0..RESAMPLES).map(resample).collect())
    }

    /// What `measure` gives when each image is drawn once, and its interval.
    pub fn estimate(&self, measure: impl Fn(&[u16]) -> Option<f64>) -> Option<Estimate> {
        let estimate = measure(&vec![1; self.0[0].len()])?;
        let again: Vec<f32> = self.0.iter().filter_map(|drawn| Some(measure(drawn)? as f32)).collect();
        let bound = |side: f64| quantile(again.clone(), 0.5 + side * ESTIMATE_LEVEL / 2.0).map(f64::from);
        Some(Estimate { estimate, bounds: [bound(-1.0)?, bound(1.0)?] })
    }

    pub fn median(&self, values: &SortedValues) -> Option<Estimate> {
        self.estimate(|drawn| values.quantile(drawn, 0.5))
    }

    pub fn mean(&self, values: &SortedValues) -> Option<Estimate> {
        self.estimate(|drawn| values.mean(drawn))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_within_an_image_leave_the_interval_of_a_mean_as_wide_as_theory_says() {
        // 400 images with values evenly spread over 0 to 1, whose mean has a deviation of sqrt(1 / 12 / 400).
        let values = SortedValues::new((0..4000).map(|copy| ((copy % 400) as f32 / 399.0, copy % 400)));
        let Estimate { estimate, bounds: [low, high] } = Bootstrap::new(400, 1).mean(&values).unwrap();
        let expected = 2.0 * 1.645 * (1.0_f64 / 12.0 / 400.0).sqrt();
        assert!((estimate - 0.5).abs() < 1e-6 && ((high - low) / expected - 1.0).abs() < 0.12, "{low} to {high}");
    }

    #[test]
    fn a_quantile_counts_each_copy_and_each_pair_of_copies() {
        let values = SortedValues::of_pairs([(3.0, [2, 2]), (1.0, [0, 0]), (2.0, [1, 2])]);
        // Drawn 0, 2 and 3 times, they are six 2s and three 3s.
        assert_eq!([0.01, 0.66, 0.67].map(|share| values.quantile(&[0, 2, 3], share)), [2.0, 2.0, 3.0].map(Some));
        assert_eq!(values.quantile(&[0, 1, 0], 0.5), None);
    }
}
