//! Held-out detections with their risks and verdicts, and the search for a threshold on them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::bound::{ClusteredShare, Estimate};
use super::{Budget, BudgetError, Gate, GateRequest, IouLevels};
use crate::matching::Verdict;

/// Risks lie strictly between these, so the first keeps nothing and the second keeps everything.
const KEEP_NONE: f32 = 0.0;
const KEEP_ALL: f32 = 1.0;

/// A class with fewer held-out boxes than this gets no `miss-cost` threshold of its own.
const LEAST_BOXES_FOR_A_COST: usize = 30;

/// One held-out detection. It is stored as `[image, class, risk, correct, ignored]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Row", into = "Row")]
pub struct Judged {
    /// Which image it is in, from 0.
    pub image: u32,
    /// Its place in [`Evidence::classes`].
    pub class: u32,
    /// From a fit that didn't see its image.
    pub risk: f32,
    /// Bit `i` is set if it is correct at IoU `0.5 + 0.05 i`.
    pub correct: u16,
    /// Bit `i` is set if it lies on a region to ignore at that level.
    pub ignored: u16,
}

type Row = (u32, u32, f32, u16, u16);

impl From<Row> for Judged {
    fn from((image, class, risk, correct, ignored): Row) -> Self {
        Self { image, class, risk, correct, ignored }
    }
}

impl From<Judged> for Row {
    fn from(row: Judged) -> Self {
        (row.image, row.class, row.risk, row.correct, row.ignored)
    }
}

impl Judged {
    /// Whether it is correct at this level; `None` if it is ignored there.
    pub fn is_correct(&self, level: usize) -> Option<bool> {
        Verdict { correct: self.correct, ignored: self.ignored, truth: None }.is_correct(level)
    }
}

/// All that is needed to turn any budget into a threshold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// The detector's class names.
    pub classes: Vec<String>,
    /// How many images were labelled.
    pub images: usize,
    /// How many true objects they hold.
    pub objects: usize,
    /// Their detections.
    pub rows: Vec<Judged>,
}

/// What a gate does to labelled detections, averaged over its IoU levels. A share of nothing is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The share of correct boxes that it keeps.
    pub correct_kept: Option<f64>,
    /// The share of false boxes that it removes.
    pub false_removed: Option<f64>,
    /// The share of kept boxes that are correct.
    pub precision: Option<f64>,
    /// The share of true objects that have a kept, correct box.
    pub recall: Option<f64>,
}

impl Evidence {
    /// The gate that meets `request`, or the best budget that these images can back.
    pub fn gate(&self, request: &GateRequest) -> Result<Gate, BudgetError> {
        let (budget, iou) = (request.budget.checked()?, request.iou);
        let mut rows = self.rows.clone();
        rows.sort_by(|a, b| a.risk.total_cmp(&b.risk));
        let threshold = self.threshold(&rows, budget, iou)?;
        let mut per_class = BTreeMap::new();
        for (class, name) in self.classes.iter().enumerate().filter(|_| request.per_class) {
            let own: Vec<Judged> = rows.iter().filter(|row| row.class as usize == class).copied().collect();
            // A class that can't back the budget gets the side on which it can't be broken.
            let threshold = match budget {
                Budget::MissCost(_) if own.len() < LEAST_BOXES_FOR_A_COST => continue,
                Budget::Keep(_) => self.threshold(&own, budget, iou).unwrap_or(KEEP_ALL),
                _ => self.threshold(&own, budget, iou).unwrap_or(KEEP_NONE),
            };
            per_class.insert(name.clone(), threshold);
        }
        let held_out = Outcome { correct_kept: None, false_removed: None, precision: None, recall: None };
        let gate = Gate { budget, iou, signal: "risk".into(), threshold, per_class, held_out };
        Ok(Gate { held_out: self.outcome(&gate), ..gate })
    }

    /// What `gate` does to these detections.
    pub fn outcome(&self, gate: &Gate) -> Outcome {
        self.outcome_by_image(gate.iou, |_| gate)
    }

    /// [`Self::outcome`] where each image has a gate of its own.
    pub fn outcome_by_image<'a>(&self, iou: IouLevels, gate: impl Fn(usize) -> &'a Gate) -> Outcome {
        let mut sums = [Some(0.0); 4];
        for level in iou.indices() {
            let mut counts = [[0.0; 2]; 2];
            for row in &self.rows {
                if let Some(correct) = row.is_correct(level) {
                    let kept = gate(row.image as usize).keeps(&self.classes[row.class as usize], row.risk);
                    counts[usize::from(correct)][usize::from(kept)] += 1.0;
                }
            }
            let [[false_removed, false_kept], [correct_removed, correct_kept]] = counts;
            let shares = [
                (correct_kept, correct_kept + correct_removed),
                (false_removed, false_removed + false_kept),
                (correct_kept, correct_kept + false_kept),
                (correct_kept, self.objects as f64),
            ];
            for (sum, (part, whole)) in sums.iter_mut().zip(shares) {
                *sum = sum.filter(|_| whole > 0.0).map(|sum| sum + part / whole / iou.indices().len() as f64);
            }
        }
        let [correct_kept, false_removed, precision, recall] = sums;
        Outcome { correct_kept, false_removed, precision, recall }
    }

    /// `rows` are by rising risk.
    fn threshold(&self, rows: &[Judged], budget: Budget, iou: IouLevels) -> Result<f32, BudgetError> {
        let target = match budget {
            Budget::MissCost(cost) => return Ok(cheapest(rows, cost, iou)),
            Budget::Keep(share) | Budget::Remove(share) | Budget::Precision(share) => share,
        };
        let steps = self.steps(rows, budget, iou);
        let backed = |steps: &[Step], target: f64, scale: f64| {
            let holds = |step: &&Step| {
                step.levels.iter().all(|level| Estimate { size: level.size * scale, ..*level }.backs(target))
            };
            steps[scan_start(steps, budget, target, scale)..].iter().take_while(holds).last().map(|step| step.threshold)
        };
        backed(&steps, target, 1.0).ok_or_else(|| {
            let best = match budget {
                Budget::Precision(_) => {
                    (1..1000).rev().map(|n| f64::from(n) / 1000.0).find(|&share| backed(&steps, share, 1.0).is_some())
                }
                _ => steps[0].levels.iter().map(|level| (level.lower_bound() * 1e4).floor() / 1e4).reduce(f64::min),
            };
            let scale = (1..=100).map(|step| 1.1_f64.powi(step)).find(|&scale| backed(&steps, target, scale).is_some());
            let needed = scale.map(|scale| (scale * self.images as f64).ceil() as usize);
            BudgetError::Unbacked { asked: budget, best: budget.with(best.unwrap_or(0.0)), images: self.images, needed }
        })
    }

    /// The budget's share at each threshold, from the end at which the budget is safest.
    fn steps(&self, rows: &[Judged], budget: Budget, iou: IouLevels) -> Vec<Step> {
        let mut shares = vec![ClusteredShare::new(self.images); iou.indices().len()];
        let count = |shares: &mut [ClusteredShare], row: &Judged, change: &dyn Fn(bool) -> (f64, f64)| {
            for (share, level) in shares.iter_mut().zip(iou.indices()) {
                let (hits, trials) = row.is_correct(level).map_or((0.0, 0.0), change);
                share.add(row.image as usize, hits, trials);
            }
        };
        let step = |threshold: f32, shares: &[ClusteredShare]| Step {
            threshold,
            levels: shares.iter().map(ClusteredShare::estimate).collect(),
        };
        for row in rows {
            count(&mut shares, row, &|correct| match budget {
                Budget::Keep(_) if correct => (0.0, 1.0),
                Budget::Remove(_) if !correct => (1.0, 1.0),
                _ => (0.0, 0.0),
            });
        }
        let mut steps = vec![step(KEEP_NONE, &shares)];
        for tied in rows.chunk_by(|a, b| a.risk == b.risk) {
            for row in tied {
                count(&mut shares, row, &|correct| match budget {
                    Budget::Keep(_) => (f64::from(correct), 0.0),
                    Budget::Remove(_) => (-f64::from(!correct), 0.0),
                    _ => (f64::from(correct), 1.0),
                });
            }
            steps.push(step(tied[0].risk, &shares));
        }
        steps.push(step(KEEP_ALL, &shares));
        if matches!(budget, Budget::Keep(_)) {
            steps.reverse();
        }
        steps
    }
}

/// A threshold and the budget's share there, at each IoU level.
struct Step {
    threshold: f32,
    levels: Vec<Estimate>,
}

/// Where the scan begins. Precision is a share of the kept boxes, so its safest thresholds keep too few to show
/// anything. Its scan begins at 4 times the fewest boxes that could back the target if all were correct, so that one
/// early mistake doesn't end it.
fn scan_start(steps: &[Step], budget: Budget, target: f64, scale: f64) -> usize {
    if !matches!(budget, Budget::Precision(_)) {
        return 0;
    }
    let fewest = (1.0 - super::CONFIDENCE).ln() / target.ln();
    let enough = |step: &Step| step.levels.iter().all(|level| level.size * scale >= 4.0 * fewest.abs().max(10.0));
    steps.iter().position(enough).unwrap_or(steps.len() - 1)
}

/// The threshold of least `miss_cost * missed objects + false boxes`, summed over the levels.
fn cheapest(rows: &[Judged], miss_cost: f64, iou: IouLevels) -> f32 {
    let (mut cost, mut best) = (0.0, (0.0, KEEP_NONE));
    for tied in rows.chunk_by(|a, b| a.risk == b.risk) {
        let verdicts = tied.iter().flat_map(|row| iou.indices().filter_map(|level| row.is_correct(level)));
        cost += verdicts.map(|correct| if correct { -miss_cost } else { 1.0 }).sum::<f64>();
        if cost < best.0 {
            best = (cost, tied[0].risk);
        }
    }
    if rows.last().is_some_and(|row| row.risk == best.1) { KEEP_ALL } else { best.1 }
}
