//! Picks what is worth saying of an evaluation. `summary.rs` words it.

use leeway_calibrate::clips::InferredGroups;
use leeway_calibrate::evaluation::{
    ByScore, Costs, Counts, CurrentThreshold, Effect, Evaluation, Shares, UnknownObjects,
};
use leeway_core::estimate::Estimate;
use leeway_core::order;
use leeway_gate::matching::Matching;
use leeway_gate::profile::method::{GateMethod, RankingMethod};
use leeway_gate::{Budget, GateRequest, GateWarning, IouLevels, Warning};

/// A class is named under any budget if it keeps less than this share of its correct boxes, and not by chance.
const MIN_CLASS_KEPT: f64 = 0.5;
/// The detector's own score cut is blamed only if more than this share of the objects is missed before any gate.
const MIN_MISSED: f64 = 0.02;

/// One finding of the summary.
pub enum SummaryItem<'a> {
    /// How many boxes of each kind the gate removes.
    Removal {
        request: GateRequest,
        outcome: &'a Effect,
        images: usize,
    },
    Grouping(InferredGroups),
    Warning(Warning),
    /// Classes that lose every box, by falling count of correct ones.
    EmptiedClasses {
        warning: GateWarning,
        correct_lost: f64,
        names: Vec<String>,
    },
    /// Classes that can't back a budget on misses, by falling count of objects.
    UnbackedClasses {
        warning: GateWarning,
        names: Vec<String>,
    },
    /// The objects, and the images with one, that are left with no box.
    Misses(Counts),
    /// From the user's own threshold to the gate.
    BeforeAndAfter {
        before: &'a CurrentThreshold,
        after: &'a Shares,
    },
    /// The precision of the risk and of the user's threshold, where both keep as many correct boxes.
    SameRecall {
        by_risk: f64,
        by_score: f64,
    },
    Unjudged {
        boxes: usize,
    },
    BelowFloor {
        boxes: usize,
        floor: f32,
    },
    /// Classes in which the budget surely doesn't hold.
    ShortClasses {
        classes: Vec<ClassShare<'a>>,
        is_pooled: bool,
    },
    WorstClass(ClassShare<'a>),
    /// Classes that lose most of their correct boxes.
    DepletedClasses(Vec<ClassShare<'a>>),
    PerClassConfidence,
    /// The budget's share is under its target at this IoU: surely so, or within chance.
    BudgetShort {
        budget: Budget,
        iou: f64,
        share: Estimate,
        is_sure: bool,
    },
    NoGateIsCheaper(Costs),
    /// The detector's own score cut loses objects that would be worth keeping.
    CutIsTheLimit {
        floor: f32,
        missed: f64,
        precision_at_floor: f64,
    },
    /// FD@CD95 of the gate's ranking and of the score, and the lead if the two differ.
    Method {
        method: GateMethod,
        removed: f64,
        by_score: Option<Estimate>,
        lead: Option<Estimate>,
    },
    ScoreRule {
        rule: &'a ByScore,
        budget: Budget,
        gate_cost: f64,
    },
    UnknownObjects(UnknownObjects),
    Coverage(Estimate),
    PaperMatching,
    FittedOnThese {
        images: usize,
    },
    ThresholdNotHeldOut,
}

/// One class's share of the kind that a budget is about.
pub struct ClassShare<'a> {
    pub name: &'a str,
    pub share: Estimate,
    /// How many boxes, objects or images it rests on.
    pub boxes: f64,
    pub budget: Budget,
}

/// What the gate does first, then what stands against it, then how it was chosen.
pub fn of(evaluation: &Evaluation) -> Vec<SummaryItem<'_>> {
    let Evaluation { gate, outcome, images, unjudged, below_floor, score_floor, costs, .. } = evaluation;
    let items = [
        Some(SummaryItem::Removal { request: gate.request(), outcome, images: *images }),
        evaluation.grouping.map(SummaryItem::Grouping),
        evaluation.score_cut.clone().map(|cut| SummaryItem::Warning(cut.into())),
        gate_warning(evaluation),
        Some(SummaryItem::Misses(outcome.counts)),
        Some(SummaryItem::BeforeAndAfter { before: &evaluation.current_threshold, after: &outcome.shares }),
        same_recall(evaluation),
        (*unjudged > 0).then_some(SummaryItem::Unjudged { boxes: *unjudged }),
        (*below_floor > 0).then_some(SummaryItem::BelowFloor { boxes: *below_floor, floor: *score_floor }),
        short_classes(evaluation).or_else(|| worst_class(evaluation)),
        depleted_classes(evaluation),
        (gate.per_class.len() > 1 && gate.budget.share().is_some()).then_some(SummaryItem::PerClassConfidence),
        budget_short(evaluation),
        evaluation.drift.map(|drift| SummaryItem::Warning(drift.into())),
        (costs.before <= costs.after).then_some(SummaryItem::NoGateIsCheaper(*costs)),
        cut_is_the_limit(evaluation),
        method(evaluation),
        evaluation.score_threshold.as_ref().map(|rule| SummaryItem::ScoreRule {
            rule,
            budget: gate.budget,
            gate_cost: costs.after,
        }),
        evaluation.unknown_objects.map(SummaryItem::UnknownObjects),
        evaluation.intervals.subsets.first().map(|all| SummaryItem::Coverage(all.1)),
        (evaluation.matching == Matching::Paper).then_some(SummaryItem::PaperMatching),
        evaluation.images_fitted_on.filter(|&images| images > 0).map(|images| SummaryItem::FittedOnThese { images }),
        (!evaluation.thresholds_held_out).then_some(SummaryItem::ThresholdNotHeldOut),
    ];
    items.into_iter().flatten().collect()
}

/// The share that a budget is about, and how many boxes, objects or images it rests on.
pub fn promised(effect: &Effect, budget: Budget) -> (Option<Estimate>, f64) {
    let Effect { counts, shares } = *effect;
    match budget {
        Budget::Keep(_) | Budget::MissCost(_) => (shares.correct_kept, counts.correct()),
        Budget::Remove(_) => (shares.false_removed, counts.wrong()),
        Budget::Precision(_) => (shares.precision, counts.correct_kept + counts.false_kept),
        Budget::Recall(_) => (shares.recall, counts.objects),
        Budget::ImageRecall(_) => (shares.image_recall, counts.images_with_objects),
    }
}

/// Left out where it can't differ: with the score as the gate, or with no box under the threshold.
fn same_recall(Evaluation { current_threshold: current, method, gate, .. }: &Evaluation) -> Option<SummaryItem<'_>> {
    let Effect { counts, shares } = current.outcome;
    let can_differ = *method != GateMethod::Score && counts.correct_removed + counts.false_removed > 0.0;
    let item = SummaryItem::SameRecall {
        by_risk: current.gate_precision_at_same_recall?,
        by_score: shares.precision?.estimate,
    };
    (can_differ && gate.iou.indices().len() == 1).then_some(item)
}

fn gate_warning(evaluation: &Evaluation) -> Option<SummaryItem<'_>> {
    let warning = evaluation.gate.warning()?;
    if matches!(warning, GateWarning::KeepsAll(_)) {
        return evaluation.score_cut.is_none().then(|| SummaryItem::Warning(warning.into()));
    }
    if matches!(warning, GateWarning::UnbackedClasses { .. }) {
        let mut classes: Vec<_> =
            evaluation.classes.iter().filter(|(name, _)| evaluation.gate.gives_up_on(name)).collect();
        classes.sort_by_cached_key(|(_, effect)| order::falling(effect.counts.objects as f32));
        let names: Vec<String> = classes.into_iter().map(|(name, _)| name.clone()).collect();
        return (!names.is_empty()).then_some(SummaryItem::UnbackedClasses { warning, names });
    }
    let mut emptied: Vec<(&String, f64)> =
        evaluation.classes.iter().map(|(name, effect)| (name, effect.counts.correct())).collect();
    emptied.retain(|&(name, correct)| correct > 0.0 && evaluation.gate.empties(name));
    emptied.sort_by_cached_key(|&(_, correct)| order::falling(correct as f32));
    let correct_lost: f64 = emptied.iter().map(|&(_, correct)| correct).sum();
    let names = emptied.iter().map(|&(name, _)| name.clone()).collect();
    (correct_lost > 0.0).then_some(SummaryItem::EmptiedClasses { warning, correct_lost, names })
}

/// Of a detector with several classes, by the rising upper end of the interval. That ranks a rare class first only when
/// its few boxes do show it to be worse.
fn class_shares(evaluation: &Evaluation, budget: Budget) -> Vec<ClassShare<'_>> {
    let classes = evaluation.classes.iter().filter(|_| evaluation.classes.len() > 1).filter_map(|(name, effect)| {
        let (share, boxes) = promised(effect, budget);
        Some(ClassShare { name, share: share?, boxes, budget })
    });
    let mut classes: Vec<ClassShare<'_>> = classes.collect();
    classes.sort_by_cached_key(|class| order::rising(class.share.bounds[1] as f32));
    classes
}

/// Those whose whole interval is under `limit`; `None` if there are none.
fn surely_under(mut classes: Vec<ClassShare<'_>>, limit: f64) -> Option<Vec<ClassShare<'_>>> {
    classes.retain(|class| class.share.bounds[1] < limit);
    (!classes.is_empty()).then_some(classes)
}

fn short_classes(evaluation: &Evaluation) -> Option<SummaryItem<'_>> {
    let budget = evaluation.gate.budget;
    let classes = surely_under(class_shares(evaluation, budget), budget.share()?)?;
    Some(SummaryItem::ShortClasses { classes, is_pooled: evaluation.gate.per_class.is_empty() })
}

fn worst_class(evaluation: &Evaluation) -> Option<SummaryItem<'_>> {
    // With a cost for a budget, `depleted_classes` reports the same share.
    let is_named = evaluation.gate.budget.share().is_none() && depleted_classes(evaluation).is_some();
    let worst = class_shares(evaluation, evaluation.gate.budget).into_iter().next();
    worst.filter(|_| !is_named).map(SummaryItem::WorstClass)
}

/// The budgets other than `keep` don't count lost boxes, and so can hold while a class all but vanishes.
fn depleted_classes(evaluation: &Evaluation) -> Option<SummaryItem<'_>> {
    if matches!(evaluation.gate.budget, Budget::Keep(_)) {
        return None;
    }
    let mut classes = class_shares(evaluation, Budget::Keep(MIN_CLASS_KEPT));
    classes.retain(|class| class.share.estimate < MIN_CLASS_KEPT && !evaluation.gate.empties(class.name));
    let usual = evaluation.outcome.shares.correct_kept?.estimate.max(MIN_CLASS_KEPT);
    surely_under(classes, usual).map(SummaryItem::DepletedClasses)
}

fn budget_short(evaluation: &Evaluation) -> Option<SummaryItem<'_>> {
    let budget = evaluation.gate.budget;
    let target = budget.share()?;
    let is_promised = |iou: f64| evaluation.gate.iou.indices().any(|index| IouLevels::iou(index) == iou);
    let levels = evaluation.levels.iter().filter(|level| is_promised(level.iou));
    let shares = levels.filter_map(|level| Some((level.iou, promised(&level.effect, budget).0?)));
    let (iou, share) = shares.min_by(|a, b| a.1.estimate.total_cmp(&b.1.estimate))?;
    let is_sure = share.bounds[1] < target;
    (share.estimate < target).then_some(SummaryItem::BudgetShort { budget, iou, share, is_sure })
}

/// The lowest-scoring boxes are still worth keeping, so those just under the cut would be too.
fn cut_is_the_limit(evaluation: &Evaluation) -> Option<SummaryItem<'_>> {
    let worth_keeping = match evaluation.gate.budget {
        Budget::Precision(target) if evaluation.outcome.shares.precision_before?.estimate >= target => 0.0,
        _ => 1.0 / (1.0 + evaluation.costs.miss_cost),
    };
    let lowest = evaluation
        .precision_at_floor
        .filter(|lowest| lowest.bounds[0] > worth_keeping && evaluation.matching == Matching::Coco)?;
    let missed = 1.0 - evaluation.outcome.shares.recall_before?.estimate;
    let item =
        SummaryItem::CutIsTheLimit { floor: evaluation.score_floor, missed, precision_at_floor: lowest.estimate };
    (missed > MIN_MISSED && evaluation.score_cut.is_none()).then_some(item)
}

fn method(evaluation: &Evaluation) -> Option<SummaryItem<'_>> {
    let own = evaluation.signals.of(RankingMethod::Risk);
    Some(SummaryItem::Method {
        method: evaluation.method,
        removed: own.fd_at_cd95?.estimate,
        by_score: evaluation.signals.of(RankingMethod::Score).fd_at_cd95,
        lead: if evaluation.method == GateMethod::Score { None } else { Some(own.gain?) },
    })
}
