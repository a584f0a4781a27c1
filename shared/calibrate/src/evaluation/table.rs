//! The table of every method, and the choice of the default gate from it.

use leeway_core::estimate_set;
use leeway_core::runner::Runner;
use leeway_gate::profile::method::{GateMethod, RankingMethod};
use leeway_gate::{Budget, GateRequest, IouLevels};
use serde::{Serialize, Serializer};

use super::roc::Roc;
use super::separation::{Jackknifed, Separation};
use crate::predictions::PredictionTable;

estimate_set! {
    /// How well a method tells false boxes from correct ones. Each is a mean over IoU 0.50 to 0.75.
    Ranking {
        /// The share of false boxes removed where 95% of correct ones are kept.
        fd_at_cd95,
        /// That less the score's.
        gain,
        /// The share of correct boxes kept where 95% of false ones are removed.
        cd_at_fd95,
        /// The area under the ROC curve.
        auroc,
        /// The mean of the shares kept and removed, where 95% of correct boxes are kept.
        balanced_accuracy,
        /// The distance between Gaussians fitted to the correct and the false boxes' uncertainties.
        jensen_shannon,
    }
}

/// Each method's estimates. In JSON it is an object, by the methods' keys.
#[derive(Clone, Debug)]
pub struct Rankings(pub Vec<(RankingMethod, Ranking)>);

impl Rankings {
    /// All `None` for a method that wasn't measured.
    pub fn of(&self, method: RankingMethod) -> Ranking {
        self.0.iter().find(|row| row.0 == method).map(|row| row.1).unwrap_or_default()
    }
}

impl Serialize for Rankings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(method, ranking)| (method.names()[0].clone(), ranking)))
    }
}

/// Each method's curves. The score's come first.
pub(crate) struct MethodTable(pub(super) Vec<(RankingMethod, Separation)>);

impl MethodTable {
    /// At the paper's levels and at the gate's.
    pub fn new(predictions: &PredictionTable<'_>, gate: IouLevels, runner: &impl Runner) -> Self {
        let methods = RankingMethod::all(predictions.rows().any(|row| row.candidate.epistemic.is_some()));
        Self(runner.run("methods", methods.len(), |place| {
            let boxes = predictions.rows().map(|row| (row.uncertainty(methods[place]), row.verdict, row.group));
            (methods[place], Separation::new(boxes, predictions.group_count, gate.spanning(IouLevels::PAPER)))
        }))
    }

    pub(super) fn score(&self) -> &Separation {
        &self.0[0].1
    }

    /// The score, unless another gate is ahead both in AUROC and in the budget's own metric, and surely so in one of
    /// them. Of several such, the one with the most AUROC, which is the less noisy of the two.
    pub fn best(&self, GateRequest { budget, iou, .. }: GateRequest, class_weights: bool) -> GateMethod {
        // The other gates are fitted to tell tight boxes from loose ones, which a budget under IoU 0.5 doesn't ask for.
        let levels = if iou.is_loose() { iou } else { IouLevels::PAPER };
        let metric = |roc: &Roc| match budget {
            Budget::Remove(share) => roc.correct_kept(share),
            Budget::Keep(share) => roc.false_removed(share),
            _ => roc.false_removed(0.95),
        };
        let read = |curves: &Separation| [curves.read(levels, Roc::auroc), curves.read(levels, metric)];
        let score = read(self.score());
        let ahead = [GateMethod::Sum, GateMethod::Optimised, GateMethod::Learned].into_iter().filter_map(|gate| {
            let own = read(&self.0.iter().find(|row| row.0 == gate.row(class_weights))?.1);
            let gains = [own[0].gain(&score[0])?, own[1].gain(&score[1])?];
            let is_better =
                gains.iter().all(|gain| gain.estimate > 0.0) && gains.iter().any(|gain| gain.bounds[0] > 0.0);
            is_better.then_some((gate, gains[0].estimate))
        });
        ahead.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(GateMethod::Score, |best| best.0)
    }

    pub(super) fn rankings(&self) -> Rankings {
        let removed = |curves: &Separation| curves.read(IouLevels::PAPER, |roc| roc.false_removed(0.95));
        let score: Jackknifed = removed(self.score());
        let ranking = |(method, curves): &(RankingMethod, Separation)| {
            let estimate = |of: fn(&Roc) -> f64| curves.read(IouLevels::PAPER, of).with_interval();
            let ranking = Ranking {
                fd_at_cd95: removed(curves).with_interval(),
                gain: removed(curves).gain(&score),
                cd_at_fd95: estimate(|roc| roc.correct_kept(0.95)),
                auroc: estimate(Roc::auroc),
                balanced_accuracy: estimate(|roc| roc.balanced_accuracy(0.95)),
                jensen_shannon: estimate(Roc::jensen_shannon),
            };
            (*method, ranking)
        };
        Rankings(self.0.iter().map(ranking).collect())
    }
}
