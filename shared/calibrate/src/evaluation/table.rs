//! The table of every method, and the choice of the default gate from it.

use leeway_core::estimate_set;
use leeway_core::runner::Runner;
use leeway_gate::profile::method::{GateMethod, RankingMethod};
use leeway_gate::{Budget, GateRequest, IouLevels};
use serde::{Serialize, Serializer};

use super::roc::Roc;
use super::separation::{Jackknifed, Outcomes, Separation};
use crate::predictions::{PredictionRow, PredictionTable};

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

/// What each method's curves say. Only the score's curves are kept, since each method's take megabytes.
pub(crate) struct MethodTable {
    pub(super) outcomes: Outcomes,
    pub(super) score: Separation,
    request: GateRequest,
    /// The score's come first.
    rows: Vec<(RankingMethod, Readings)>,
}

struct Readings {
    /// All but the gain.
    ranking: Ranking,
    fd_at_cd95: Jackknifed,
    /// What gates are compared by: the AUROC, and the budget's own metric.
    merits: [Jackknifed; 2],
}

impl Readings {
    fn new(curves: &Separation, GateRequest { budget, iou, .. }: GateRequest) -> Self {
        let read = |of: fn(&Roc) -> f64| curves.read(IouLevels::PAPER, of);
        let [fd_at_cd95, auroc] = [read(|roc| roc.false_removed(0.95)), read(Roc::auroc)];
        let ranking = Ranking {
            fd_at_cd95: fd_at_cd95.with_interval(),
            gain: None,
            cd_at_fd95: read(|roc| roc.correct_kept(0.95)).with_interval(),
            auroc: auroc.with_interval(),
            balanced_accuracy: read(|roc| roc.balanced_accuracy(0.95)).with_interval(),
            jensen_shannon: read(Roc::jensen_shannon).with_interval(),
        };
        // The other gates are fitted to tell tight boxes from loose ones, which a budget under IoU 0.5 doesn't ask for.
        let (levels, auroc) =
            if iou.is_loose() { (iou, curves.read(iou, Roc::auroc)) } else { (IouLevels::PAPER, auroc) };
        let metric = |roc: &Roc| match budget {
            Budget::Remove(share) => roc.correct_kept(share),
            Budget::Keep(share) => roc.false_removed(share),
            _ => roc.false_removed(0.95),
        };
        Self { ranking, fd_at_cd95, merits: [auroc, curves.read(levels, metric)] }
    }
}

impl MethodTable {
    /// At the paper's levels and at the request's.
    pub fn new(predictions: &PredictionTable<'_>, &request: &GateRequest, runner: &impl Runner) -> Self {
        let methods = RankingMethod::all(predictions.rows().any(|row| row.candidate.epistemic.is_some()));
        let inner = runner.inner();
        let outcomes = || {
            let boxes = predictions.rows().map(|row| (row.verdict, row.group));
            Outcomes::new(boxes, predictions.group_count, request.iou.spanning(IouLevels::PAPER))
        };
        let by_method = |rows: &[PredictionRow<'_>]| -> Vec<Vec<f32>> {
            methods.iter().map(|&method| rows.iter().map(|row| row.uncertainty(method)).collect()).collect()
        };
        let (outcomes, blocks) = inner.both("boxes", outcomes, || predictions.in_blocks(&inner, by_method));
        let measured = runner.run("methods", methods.len(), |place| {
            let curves = Separation::new(blocks.iter().flat_map(|block| &block[place]).copied(), &outcomes);
            ((methods[place], Readings::new(&curves, request)), (place == 0).then_some(curves))
        });
        let (rows, curves): (Vec<_>, Vec<_>) = measured.into_iter().unzip();
        let score = curves.into_iter().flatten().next().expect("the score is the first method");
        Self { outcomes, score, request, rows }
    }

    /// The score, unless another gate is ahead both in AUROC and in the budget's own metric, and surely so in one of
    /// them. Of several such, the one with the most AUROC, which is the less noisy of the two.
    pub fn best(&self, class_weights: bool) -> GateMethod {
        let score = &self.rows[0].1.merits;
        let ahead = [GateMethod::Sum, GateMethod::Optimised, GateMethod::Learned].into_iter().filter_map(|gate| {
            let own = &self.rows.iter().find(|row| row.0 == gate.row(class_weights))?.1.merits;
            let gains = [own[0].gain(&score[0])?, own[1].gain(&score[1])?];
            let is_better =
                gains.iter().all(|gain| gain.estimate > 0.0) && gains.iter().any(|gain| gain.bounds[0] > 0.0);
            is_better.then_some((gate, gains[0].estimate))
        });
        ahead.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(GateMethod::Score, |best| best.0)
    }

    /// With a last row for these curves of the gate's risk.
    pub(super) fn rankings(&self, risk: &Separation) -> Rankings {
        let last = (RankingMethod::Risk, Readings::new(risk, self.request));
        let ranking = |(method, own): &(RankingMethod, Readings)| {
            (*method, Ranking { gain: own.fd_at_cd95.gain(&self.rows[0].1.fd_at_cd95), ..own.ranking })
        };
        Rankings(self.rows.iter().chain([&last]).map(ranking).collect())
    }
}
