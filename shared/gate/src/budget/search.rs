//! The search for the threshold that meets a budget.

use std::collections::BTreeMap;

use leeway_core::order;

use super::bound::{ClusterSums, ClusteredShare, Proportion, Z_AT_CONFIDENCE};
use super::clip_bound::Clips;
use super::evidence::{KEEP_ALL, KEEP_NONE};
use super::{Budget, BudgetError, Evidence, GateRequest, HeldOutBox, IouLevels, SamplingUnit, misses};

/// A class with fewer held-out boxes than this gets no `miss-cost` threshold of its own.
const MIN_BOXES_FOR_A_COST: usize = 30;
/// From this effective number of clips on, the distribution-free bound on groups replaces [`Clips`].
const MANY_CLIPS: f64 = 100.0;
/// Groups with fewer images than this on average are copies or bursts, and are bounded as single images are.
const MIN_FRAMES_IN_A_CLIP: f64 = 4.0;

impl Evidence {
    /// The pooled threshold on these rows' risks, and each class's if the request asks for them.
    pub(super) fn thresholds(
        &self,
        rows: impl Iterator<Item = HeldOutBox>,
        request: &GateRequest,
    ) -> Result<(f32, BTreeMap<String, f32>), BudgetError> {
        let budget = request.budget.checked()?;
        let iou = request.iou;
        self.check_covers(request)?;
        let is_counted = |row: &HeldOutBox| match budget {
            Budget::ImageRecall(_) => self.judges(row.class as usize),
            // Their threshold is always the risk of a correct box, and no other box counts.
            Budget::Keep(_) | Budget::Recall(_) => iou.indices().any(|level| row.is_correct(level) == Some(true)),
            _ => row.ignored != u16::MAX,
        };
        let mut rows: Vec<HeldOutBox> = rows.filter(is_counted).collect();
        radsort::sort_by_key(&mut rows, |row| row.risk);
        let threshold = self.threshold(&rows, None, budget, iou)?;
        let mut classes = vec![Vec::new(); if request.per_class { self.classes.len() } else { 0 }];
        rows.iter().filter(|_| request.per_class).for_each(|row| classes[row.class as usize].push(*row));
        let judged = self.classes.iter().zip(classes).enumerate().filter(|(class, _)| self.judges(*class));
        let per_class = judged.filter_map(|(class, (name, own))| {
            if matches!(budget, Budget::MissCost(_)) && own.len() < MIN_BOXES_FOR_A_COST {
                return None;
            }
            Some((name.clone(), self.threshold(&own, Some(class), budget, iou).ok()?))
        });
        // The page's main module runs this, and `collect` would add a sort to it.
        Ok((threshold, order::map(per_class)))
    }

    /// `rows` are by rising risk, and of `class` if there is one. Keeping every box meets any `keep` budget, so that one is
    /// never refused, and nor is a class.
    fn threshold(
        &self,
        rows: &[HeldOutBox],
        class: Option<usize>,
        budget: Budget,
        iou: IouLevels,
    ) -> Result<f32, BudgetError> {
        let Some(target) = budget.share() else { return Ok(cheapest(rows, budget.value(), iou)) };
        let targets = self.targets(budget, class);
        let rows = match budget {
            Budget::ImageRecall(_) => &misses::first_of_each_image(rows, &targets),
            _ => rows,
        };
        let steps = self.steps(rows, &targets, budget, iou);
        let bound = self.bound(rows, budget, iou);
        let bound = if budget.counts_misses() { bound.of_misses() } else { bound };
        let backed = |target: f64, scale: f64| {
            let holds = |step: &&Step| step.levels.iter().all(|&sums| bound.backs(sums, target, scale));
            let start =
                if let Budget::Precision(_) = budget { precision_start(&steps, bound, target, scale) } else { 0 };
            steps[start..].iter().take_while(holds).last().map(|step| step.threshold)
        };
        let keep_all = matches!(budget, Budget::Keep(_)).then_some(KEEP_ALL);
        // A class that can't back the budget gets the threshold at which that is safest.
        let safest = class.map(|_| if budget.limits_losses() { KEEP_ALL } else { KEEP_NONE });
        backed(target, 1.0).or(keep_all).or(safest).ok_or_else(|| {
            let best = match budget {
                Budget::Precision(_) => {
                    (1..1000).rev().map(|n| f64::from(n) / 1000.0).find(|&share| backed(share, 1.0).is_some())
                }
                _ => steps[0].levels.iter().map(|&sums| (bound.lower(sums) * 1e4).floor() / 1e4).reduce(f64::min),
            };
            let best = budget.with(best.unwrap_or(0.0));
            let reached = steps[0].levels.iter().map(|sums| sums.estimate().share).fold(1.0, f64::min);
            if budget.counts_misses() && reached < target {
                return BudgetError::Unreachable { asked: budget, best, reached };
            }
            let scale = (1..=100).map(|step| 1.1_f64.powi(step)).find(|&scale| backed(target, scale).is_some());
            let images = self.group_count();
            let needed = scale.map(|scale| (scale * images as f64).ceil() as usize);
            BudgetError::Unbacked { asked: budget, best, images, unit: self.sampling_unit(), needed }
        })
    }

    /// What counts as one independent draw among its images.
    pub fn sampling_unit(&self) -> SamplingUnit {
        if self.groups.is_empty() { SamplingUnit::Image } else { SamplingUnit::Group }
    }

    /// How many of those there are.
    pub fn group_count(&self) -> usize {
        self.groups.iter().max().map_or(self.images, |last| last + 1)
    }

    /// The bound that suits the boxes which the budget is about.
    pub(super) fn bound(&self, rows: &[HeldOutBox], budget: Budget, iou: IouLevels) -> Bound {
        if self.groups.is_empty() {
            return Bound::Images;
        }
        let counted = rows.iter().filter(|row| {
            row.is_correct(iou.indices().start).is_some_and(|correct| match budget {
                _ if budget.limits_losses() => correct,
                Budget::Remove(_) => !correct,
                _ => true,
            })
        });
        let effective = |clusters: &[usize]| {
            let mut share = ClusteredShare::new(self.images);
            clusters.iter().for_each(|&cluster| share.add(cluster, 0.0, 1.0));
            share.sums.effective_clusters()
        };
        let (groups, images): (Vec<usize>, Vec<usize>) =
            counted.map(|row| (self.group(row), row.image as usize)).unzip();
        let effective_groups = effective(&groups);
        if effective_groups < MANY_CLIPS && effective(&images) > MIN_FRAMES_IN_A_CLIP * effective_groups {
            Bound::Clips(Clips::new(self.group_count(), &groups, effective_groups, budget))
        } else {
            Bound::Groups
        }
    }

    /// The budget's share at each threshold, from the end at which the budget is safest. `targets` are those of a
    /// budget on misses.
    pub(super) fn steps(&self, rows: &[HeldOutBox], targets: &[usize], budget: Budget, iou: IouLevels) -> Vec<Step> {
        let mut shares = vec![ClusteredShare::new(self.images); iou.indices().len()];
        for (share, level) in shares.iter_mut().zip(iou.indices()) {
            for (image, unfound) in misses::unfound(rows, targets, level).into_iter().enumerate() {
                share.add(self.group_of_image(image), 0.0, unfound as f64);
            }
        }
        let count = |shares: &mut [ClusteredShare], row: &HeldOutBox, change: &dyn Fn(bool) -> (f64, f64)| {
            for (share, level) in shares.iter_mut().zip(iou.indices()) {
                let (hits, trials) = row.is_correct(level).map_or((0.0, 0.0), change);
                share.add(self.group(row), hits, trials);
            }
        };
        let step = |threshold: f32, shares: &[ClusteredShare]| Step {
            threshold,
            levels: shares.iter().map(|share| share.sums).collect(),
        };
        for row in rows {
            count(&mut shares, row, &|correct| match budget {
                _ if budget.limits_losses() => (0.0, f64::from(correct)),
                Budget::Remove(_) if !correct => (1.0, 1.0),
                _ => (0.0, 0.0),
            });
        }
        let mut steps = vec![step(KEEP_NONE, &shares)];
        for tied in rows.chunk_by(|a, b| a.risk == b.risk) {
            for row in tied {
                count(&mut shares, row, &|correct| match budget {
                    _ if budget.limits_losses() => (f64::from(correct), 0.0),
                    Budget::Remove(_) => (-f64::from(!correct), 0.0),
                    _ => (f64::from(correct), 1.0),
                });
            }
            steps.push(step(tied[0].risk, &shares));
        }
        steps.push(step(KEEP_ALL, &shares));
        if budget.limits_losses() {
            steps.reverse();
        }
        steps
    }
}

/// A threshold and the budget's share there, at each IoU level.
pub(super) struct Step {
    pub(super) threshold: f32,
    pub(super) levels: Vec<ClusterSums>,
}

/// How a share is bounded, by what the independent units are.
#[derive(Clone, Copy)]
pub(super) enum Bound {
    Images,
    /// Copies of pictures, short bursts, or many clips.
    Groups,
    Clips(Clips),
}

impl Bound {
    /// The same for a share that counts the detector's misses.
    pub(super) fn of_misses(self) -> Self {
        if let Self::Clips(clips) = self { Self::Clips(clips.of_misses()) } else { self }
    }

    /// Of a sample like this one that is `scale` times as large.
    fn estimate(self, sums: ClusterSums, scale: f64) -> Proportion {
        let sums = sums.scaled(scale).with_unseen_cluster();
        if let Self::Images = self { sums.estimate() } else { sums.cautious_estimate(Z_AT_CONFIDENCE) }
    }

    fn lower(self, sums: ClusterSums) -> f64 {
        match self {
            Self::Clips(clips) => clips.lower_bound(sums, 1.0),
            _ => self.estimate(sums, 1.0).lower_bound(),
        }
    }

    pub(super) fn backs(self, sums: ClusterSums, target: f64, scale: f64) -> bool {
        match self {
            Self::Clips(clips) => clips.lower_bound(sums, scale) >= target,
            _ => self.estimate(sums, scale).backs(target),
        }
    }

    /// How many independent boxes the sums are worth.
    fn size(self, sums: ClusterSums, scale: f64) -> f64 {
        match self {
            Self::Clips(_) if sums.clusters < 2.0 => 0.0,
            Self::Clips(clips) => scale * sums.trials * clips.distinct_share,
            _ => self.estimate(sums, scale).size,
        }
    }
}

/// Precision is a share of the kept boxes, so its safest thresholds keep too few to show anything. Its scan begins at 4
/// times the fewest boxes that could back the target if all were correct, so that one early mistake doesn't end it.
fn precision_start(steps: &[Step], bound: Bound, target: f64, scale: f64) -> usize {
    let fewest = (1.0 - super::CONFIDENCE).ln() / target.ln();
    let enough = |step: &Step| step.levels.iter().all(|&sums| bound.size(sums, scale) >= 4.0 * fewest.abs().max(10.0));
    steps.iter().position(enough).unwrap_or(steps.len() - 1)
}

/// The threshold of least `miss_cost * missed objects + false boxes`, summed over the levels.
fn cheapest(rows: &[HeldOutBox], miss_cost: f64, iou: IouLevels) -> f32 {
    let mut cost = 0.0;
    let mut best = (0.0, KEEP_NONE);
    for tied in rows.chunk_by(|a, b| a.risk == b.risk) {
        let verdicts = tied.iter().flat_map(|row| iou.indices().filter_map(|level| row.is_correct(level)));
        cost += verdicts.map(|correct| if correct { -miss_cost } else { 1.0 }).sum::<f64>();
        if cost < best.0 {
            best = (cost, tied[0].risk);
        }
    }
    if rows.last().is_some_and(|row| row.risk == best.1) { KEEP_ALL } else { best.1 }
}
