//! A sequential test by betting, that a scene's share of boxes above each quartile of risk is what it was in calibration.
//!
//! A bet multiplies its wealth by `1 + stake * (share / bound - 1)` at each scene. While the mean share is at most the
//! bound, that has a mean of at most 1. A total of 1 is paid in over all time, so that a late change finds some wealth to
//! grow. By Ville's inequality, the wealth then ever reaches `1 / p` with a chance of at most `p`.

use std::f64::consts::E;

use leeway_core::statistics::quantile;
use serde::{Deserialize, Serialize};

use super::SeenBox;
use crate::budget::bound::Proportion;
use crate::budget::{Drift, Evidence};

/// The most chance that any bet ever raises an alarm while the shares are within their bounds. The calibration's own
/// sample misplaces a bound in another 0.3% of profiles.
const MAX_FALSE_ALARM_CHANCE: f64 = 0.005;
/// The shares of its wealth that a bet may lose on one scene. Small ones find slight drift, and large ones are quick.
const STAKES: [f64; 3] = [0.15, 0.4, 0.8];
/// The share that is reported is a moving average over about this many scenes.
const RECENT_SCENES: f64 = 50.0;

/// For each quartile, each direction and each stake.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bets {
    bets: Vec<Bet>,
    /// How many of the labelled images were worth one independent draw.
    pub frames_per_draw: f64,
}

/// That more of a scene's boxes lie on one side of a risk than did in calibration.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Bet {
    risk: f32,
    is_above: bool,
    /// The labelled images' mean share on that side.
    expected: f64,
    /// The most that is no drift.
    bound: f64,
    stake: f64,
    wealth: f64,
    /// The mean share since the bet began to win, and the number of scenes in that mean.
    found: f64,
    scenes: f64,
    is_alarmed: bool,
}

impl Bets {
    pub fn new(evidence: &Evidence) -> Self {
        let mut all = Self { bets: Vec::new(), frames_per_draw: 1.0 };
        let risks: Vec<f32> = evidence.judged_rows().map(|row| row.risk).collect();
        let mut boxes = vec![0.0; evidence.images];
        evidence.judged_rows().for_each(|row| boxes[row.image as usize] += 1.0);
        for risk in Drift::QUARTILES.into_iter().filter_map(|share| quantile(risks.clone(), share)) {
            let [by_group, by_image] = [true, false].map(|is_grouped| {
                let counts = evidence.judged_rows().map(|row| {
                    let cluster = if is_grouped { evidence.group(row) } else { row.image as usize };
                    let weight = 1.0 / boxes[row.image as usize];
                    (cluster, weight * f64::from(row.risk > risk), weight)
                });
                MeanShare::of(evidence.images, counts)
            });
            all.frames_per_draw = all.frames_per_draw.max(by_group.variance / by_image.variance);
            let tolerance = Drift::tolerance(by_group.variance.sqrt());
            for (is_above, expected) in [(true, by_group.mean), (false, 1.0 - by_group.mean)] {
                all.bets.extend(STAKES.map(|stake| Bet::new(risk, is_above, expected, tolerance, stake)));
            }
        }
        all
    }

    /// Takes a scene with at least one box, after `earlier` others.
    pub fn observe(&mut self, scene: &[SeenBox], earlier: u64) {
        let unpaid = |scenes: u64| (scenes as f64 + E).ln().recip();
        let payment = unpaid(earlier) - unpaid(earlier + 1);
        let alarm_wealth = self.bets.len() as f64 / MAX_FALSE_ALARM_CHANCE;
        self.bets.iter_mut().for_each(|bet| bet.settle(scene, payment, alarm_wealth));
    }

    pub fn drift(&self) -> Option<Drift> {
        let gap = |bet: &Bet| bet.found - bet.expected;
        let bet = self.bets.iter().filter(|bet| bet.is_alarmed).max_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        let above = |share: f64| if bet.is_above { share } else { 1.0 - share };
        Some(Drift { risk: bet.risk, expected: above(bet.expected), found: above(bet.found) })
    }
}

impl Bet {
    fn new(risk: f32, is_above: bool, expected: f64, tolerance: f64, stake: f64) -> Self {
        let bound = (expected + tolerance).min(1.0);
        Self { risk, is_above, expected, bound, stake, wealth: 0.0, found: 0.0, scenes: 0.0, is_alarmed: false }
    }

    /// The wealth is only ever capped or cleared, which can't make an alarm likelier.
    fn settle(&mut self, scene: &[SeenBox], payment: f64, alarm_wealth: f64) {
        let on_side = scene.iter().filter(|item| (item.risk > self.risk) == self.is_above).count();
        let share = on_side as f64 / scene.len() as f64;
        if self.wealth <= payment && !self.is_alarmed {
            self.scenes = 0.0;
        }
        self.scenes = (self.scenes + 1.0).min(RECENT_SCENES);
        self.found += (share - self.found) / self.scenes;
        let factor = 1.0 + self.stake * (share / self.bound - 1.0);
        self.wealth = ((self.wealth + payment) * factor).min(alarm_wealth);
        if self.wealth >= alarm_wealth {
            self.is_alarmed = true;
        } else if self.is_alarmed && self.found <= self.expected.midpoint(self.bound) {
            self.is_alarmed = false;
            self.wealth = 0.0;
        }
    }
}

/// The mean over images of a share of their boxes, and that mean's variance.
struct MeanShare {
    mean: f64,
    variance: f64,
}

impl MeanShare {
    /// From `(cluster, hits, trials)`, where each image's trials sum to 1.
    fn of(clusters: usize, counts: impl Iterator<Item = (usize, f64, f64)>) -> Self {
        // An image's share varies less than a coin does, so it may be worth many trials, which `Proportion` would cap.
        const TRIALS_PER_IMAGE: f64 = 100.0;
        let counts =
            counts.map(|(cluster, hits, trials)| (cluster, TRIALS_PER_IMAGE * hits, TRIALS_PER_IMAGE * trials));
        let Proportion { share, size } = Proportion::of(clusters, counts);
        let mean = share.clamp(0.0, 1.0);
        Self { mean, variance: (mean * (1.0 - mean) / size).max(f64::EPSILON) }
    }
}
