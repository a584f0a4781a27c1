//! How well an uncertainty tells false boxes from correct ones at one IoU level. False is the positive class.

use std::f64::consts::TAU;
use std::sync::LazyLock;

/// Places within six deviations of a standard normal's mean, each with its share of the probability.
static NORMAL: LazyLock<Vec<(f64, f64)>> = LazyLock::new(|| {
    let places = (-120..=120).map(|step| f64::from(step) / 20.0);
    places.map(|z| (z, (-z * z / 2.0).exp() / 20.0 / TAU.sqrt())).collect()
});

/// The count, sum and sum of squares of some uncertainties.
pub type Moments = [f64; 3];

/// A receiver operating characteristic.
#[derive(Clone, Debug, PartialEq)]
pub struct Roc {
    /// How many correct and false boxes each threshold keeps, from none to all.
    kept: Vec<[u32; 2]>,
    /// Of the correct and the false boxes' uncertainties.
    moments: [Moments; 2],
}

impl Roc {
    /// From the numbers of correct and false boxes that each threshold keeps, from none to all; `None` unless there are both.
    pub(super) fn new(kept: Vec<[u32; 2]>, moments: [Moments; 2]) -> Option<Self> {
        (!kept.last()?.contains(&0)).then_some(Self { kept, moments })
    }

    fn totals(&self) -> [f64; 2] {
        self.kept[self.kept.len() - 1].map(f64::from)
    }

    /// The shares of correct boxes kept and of false ones removed at a threshold.
    fn rates(&self, step: usize) -> [f64; 2] {
        let ([correct, wrong], totals) = (self.kept[step].map(f64::from), self.totals());
        [correct / totals[0], 1.0 - wrong / totals[1]]
    }

    /// At the lowest threshold that keeps at least this share of the correct boxes.
    fn keeping(&self, keep: f64) -> [f64; 2] {
        let least = keep * self.totals()[0] - 1e-9;
        self.rates(self.kept.partition_point(|kept| f64::from(kept[0]) < least))
    }

    /// FD@CD: the share of false boxes removed where `keep` of the correct ones are kept.
    pub fn false_removed(&self, keep: f64) -> f64 {
        self.keeping(keep)[1]
    }

    /// CD@FD: the share of correct boxes kept where `remove` of the false ones are removed.
    pub fn correct_kept(&self, remove: f64) -> f64 {
        let most = (1.0 - remove) * self.totals()[1] + 1e-9;
        self.rates(self.kept.partition_point(|kept| f64::from(kept[1]) <= most) - 1)[0]
    }

    /// The mean of the two shares, where `keep` of the correct boxes are kept.
    pub fn balanced_accuracy(&self, keep: f64) -> f64 {
        self.keeping(keep).iter().sum::<f64>() / 2.0
    }

    /// The chance that a false box has more uncertainty than a correct one; a tie counts half.
    pub fn auroc(&self) -> f64 {
        let steps = self.kept.iter().zip(&self.kept[1..]);
        let half_wins = steps.map(|(from, to)| u64::from(to[1] - from[1]) * u64::from(from[0] + to[0]));
        half_wins.sum::<u64>() as f64 / 2.0 / self.totals().iter().product::<f64>()
    }

    /// The Jensen-Shannon distance between Gaussians fitted to the two kinds' uncertainties, in base 2, so from 0 to 1.
    pub fn jensen_shannon(&self) -> f64 {
        let [first, second] = self.moments.map(|[count, sum, squares]| {
            let mean = sum / count;
            (mean, (squares / count - mean * mean).max(1e-12).sqrt())
        });
        // `E[log2(2 p / (p + q))]` under p, by the trapezoid rule.
        let half = |(mean, deviation): (f64, f64), (other_mean, other_deviation): (f64, f64)| {
            let points = NORMAL.iter().map(|&(z, density)| {
                let other_z = (mean + z * deviation - other_mean) / other_deviation;
                let ratio = deviation / other_deviation * ((z * z - other_z * other_z) / 2.0).exp();
                density * (1.0 - (1.0 + ratio).log2())
            });
            points.sum::<f64>()
        };
        ((half(first, second) + half(second, first)) / 2.0).clamp(0.0, 1.0).sqrt()
    }
}
