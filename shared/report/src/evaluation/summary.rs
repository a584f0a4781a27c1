//! The findings, in plain sentences.

use leeway_calibrate::evaluation::{ByScore, Costs, Effect, Evaluation};
use leeway_calibrate::labels::list;
use leeway_core::estimate::Estimate;
use leeway_core::message::percent;
use leeway_core::order;
use leeway_gate::matching::Matching;
use leeway_gate::profile::method::{GateMethod, RankingMethod};
use leeway_gate::profile::score_cut::ScoreCut;
use leeway_gate::{Budget, GateWarning, IouLevels};

use crate::numbers::{bounded, count, share};

/// A class is named under any budget if it keeps less than this share of its correct boxes, and not by chance.
const MIN_CLASS_KEPT: f64 = 0.5;

/// What the gate does first, then what stands against it, then how it was chosen.
pub fn summary(figures: &Evaluation) -> Vec<String> {
    let sentences = [
        Some(removal(figures)),
        figures.grouping.clone(),
        figures.score_cut.as_ref().map(ScoreCut::to_string),
        gate_warning(figures),
        Some(before_and_after(figures)),
        unjudged(figures),
        below_floor(figures),
        short_classes(figures).or_else(|| worst_class(figures)),
        depleted_classes(figures),
        per_class_confidence(figures),
        broken_budget(figures),
        figures.drift.map(|drift| drift.to_string()),
        no_gate_is_cheaper(figures),
        the_cut_is_the_limit(figures),
        method(figures),
        by_score(figures),
        figures.unknown_objects.map(|unknown| {
            let boxes = count(unknown.boxes as f64);
            format!("{boxes} boxes lie on objects of classes that the detector doesn't know, and the gate rejects {} of them.", bounded(Some(unknown.rejected)))
        }),
        figures.intervals.subsets.first().map(|all| format!("The 90% error bars cover {} of the correct boxes' edges.", bounded(Some(all.1)))),
        (figures.matching == Matching::Paper).then(|| {
            "Under the paper's matching, duplicates and boxes on background are never judged, so the budget says nothing of them.".into()
        }),
        figures.images_fitted_on.filter(|&images| images > 0).map(|images| {
            format!("The profile was fitted on {images} of these images, so the figures flatter it.")
        }),
        (!figures.thresholds_held_out).then(|| {
            "Four fifths of these images can't back the budget, so the threshold is measured on the images that chose it.".into()
        }),
    ];
    sentences.into_iter().flatten().collect()
}

/// `--keep 0.95 at IoU 0.5`.
pub fn request(figures: &Evaluation) -> String {
    let levels = figures.gate.iou.indices();
    let range = if levels.len() > 1 { format!(" to {}", IouLevels::iou(levels.end - 1)) } else { String::new() };
    let per_class = if figures.gate.per_class.is_empty() { "" } else { " --per-class" };
    format!("{}{per_class} at IoU {}{range}", figures.gate.budget, IouLevels::iou(levels.start))
}

fn removal(figures: &Evaluation) -> String {
    let Effect { counts, shares } = figures.outcome;
    format!(
        "With {}, the gate removes {} of {} false boxes ({}) and {} of {} correct ones ({}) in {} images.",
        request(figures),
        count(counts.false_removed),
        count(counts.wrong()),
        share(shares.false_removed),
        count(counts.correct_removed),
        count(counts.correct()),
        shares.correct_kept.map_or("none".into(), |kept| percent(1.0 - kept.estimate)),
        count(figures.images as f64),
    )
}

fn before_and_after(figures: &Evaluation) -> String {
    let shares = figures.outcome.shares;
    let [precision_before, recall_before] = [shares.precision_before, shares.recall_before].map(share);
    format!(
        "Precision goes from {precision_before} to {}, and recall from {recall_before} to {}.",
        bounded(shares.precision),
        bounded(shares.recall)
    )
}

/// The share that a budget is about, how many boxes it rests on, and those boxes in words.
fn promised(effect: &Effect, budget: Budget) -> (Option<Estimate>, f64, &'static str) {
    let Effect { counts, shares } = *effect;
    match budget {
        Budget::Keep(_) | Budget::MissCost(_) => (shares.correct_kept, counts.correct(), "correct boxes are kept"),
        Budget::Remove(_) => (shares.false_removed, counts.wrong(), "false boxes are removed"),
        Budget::Precision(_) => (shares.precision, counts.correct_kept + counts.false_kept, "kept boxes are correct"),
    }
}

fn gate_warning(figures: &Evaluation) -> Option<String> {
    let warning = figures.gate.warning()?;
    if matches!(warning, GateWarning::KeepsAll(_)) {
        return figures.score_cut.is_none().then(|| warning.to_string());
    }
    let mut emptied: Vec<(&String, f64)> =
        figures.classes.iter().map(|(name, effect)| (name, effect.counts.correct())).collect();
    emptied.retain(|&(name, correct)| correct > 0.0 && figures.gate.empties(name));
    emptied.sort_by_cached_key(|&(_, correct)| order::falling(correct as f32));
    let (lost, names) =
        (emptied.iter().map(|own| own.1).sum::<f64>(), emptied.iter().map(|own| own.0.clone()).collect::<Vec<_>>());
    (lost > 0.0).then(|| format!("{warning} That loses {} correct boxes, of {}.", count(lost), list(&names)))
}

fn unjudged(figures: &Evaluation) -> Option<String> {
    (figures.unjudged > 0).then(|| {
        format!(
            "These figures leave out {} boxes of classes that the profile's labels lack. Such boxes are not judged: they get \
             no risk, and no rule here keeps them.",
            count(figures.unjudged as f64)
        )
    })
}

fn below_floor(figures: &Evaluation) -> Option<String> {
    (figures.below_floor > 0).then(|| {
        format!(
            "These figures leave out {} boxes that score well under the profile's floor of {}; `filter` rejects those.",
            count(figures.below_floor as f64),
            figures.score_floor
        )
    })
}

/// One class's share of the kind that a budget is about.
struct ClassShare<'a> {
    name: &'a str,
    share: Estimate,
    boxes: f64,
    what: &'static str,
}

impl std::fmt::Display for ClassShare<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "\"{}\": {} of its {} {}", self.name, bounded(Some(self.share)), count(self.boxes), self.what)
    }
}

/// Of a detector with several classes, by the rising upper end of the interval. That ranks a rare class first only when
/// its few boxes do show it to be worse.
fn class_shares(figures: &Evaluation, budget: Budget) -> Vec<ClassShare<'_>> {
    let classes = figures.classes.iter().filter(|_| figures.classes.len() > 1).filter_map(|(name, effect)| {
        let (share, boxes, what) = promised(effect, budget);
        Some(ClassShare { name, share: share?, boxes, what })
    });
    let mut classes: Vec<ClassShare<'_>> = classes.collect();
    classes.sort_by_cached_key(|class| order::rising(class.share.bounds[1] as f32));
    classes
}

/// Those whose whole interval is under `limit`, in words; `None` of none.
fn shown_under(classes: &[ClassShare<'_>], limit: f64) -> Option<String> {
    let under: Vec<String> =
        classes.iter().filter(|it| it.share.bounds[1] < limit).map(ClassShare::to_string).collect();
    (!under.is_empty()).then(|| under.join("; "))
}

fn short_classes(figures: &Evaluation) -> Option<String> {
    let budget = figures.gate.budget;
    let classes = shown_under(&class_shares(figures, budget), budget.share()?)?;
    let advice = match figures.gate.per_class.is_empty() {
        true => " The budget is pooled over classes; --per-class holds it in each.",
        false => "",
    };
    Some(format!("The budget falls short in {classes}.{advice}"))
}

fn worst_class(figures: &Evaluation) -> Option<String> {
    let classes = class_shares(figures, figures.gate.budget);
    // With a cost for a budget, `depleted_classes` reports the same share.
    let is_named = figures.gate.budget.share().is_none() && depleted_classes(figures).is_some();
    let worst = classes.first().filter(|_| !is_named)?;
    Some(format!("The class that fares worst, by the upper end of its interval, is {worst}."))
}

/// The budgets other than `keep` don't count lost boxes, and so can hold while a class all but vanishes.
fn depleted_classes(figures: &Evaluation) -> Option<String> {
    let mut classes = class_shares(figures, Budget::Keep(MIN_CLASS_KEPT));
    let is_counted = matches!(figures.gate.budget, Budget::Keep(_));
    classes.retain(|class| !is_counted && class.share.estimate < MIN_CLASS_KEPT && !figures.gate.empties(class.name));
    let usual = figures.outcome.shares.correct_kept?.estimate.max(MIN_CLASS_KEPT);
    Some(format!("The gate removes most of the correct boxes in {}.", shown_under(&classes, usual)?))
}

fn per_class_confidence(figures: &Evaluation) -> Option<String> {
    (figures.gate.per_class.len() > 1 && figures.gate.budget.share().is_some()).then(|| {
        "With --per-class the confidence is 90% for each class, and not for all at once: up to one class in ten may fall short."
            .into()
    })
}

fn broken_budget(figures: &Evaluation) -> Option<String> {
    let target = figures.gate.budget.share()?;
    let own = figures
        .levels
        .iter()
        .filter(|level| figures.gate.iou.indices().any(|index| IouLevels::iou(index) == level.iou));
    let shares = own.filter_map(|level| {
        let (figure, _, what) = promised(&level.effect, figures.gate.budget);
        Some((level.iou, figure?, what))
    });
    let (iou, figure, what) =
        shares.min_by(|a, b| a.1.estimate.total_cmp(&b.1.estimate)).filter(|least| least.1.estimate < target)?;
    let verdict = if figure.bounds[1] < target {
        "does not hold here"
    } else {
        "falls short here, by no more than chance allows"
    };
    Some(format!("The budget {verdict}: at IoU {iou}, {} of the {what}.", bounded(Some(figure))))
}

fn no_gate_is_cheaper(figures: &Evaluation) -> Option<String> {
    let costs = figures.costs;
    (costs.before <= costs.after).then(|| {
        format!(
            "No gate at all is {}: where a false box costs 1 and a missed object {}, the total is {} without the gate and {} with it.",
            if costs.before < costs.after { "cheaper" } else { "as cheap" },
            costs.miss_cost,
            count(costs.before),
            count(costs.after)
        )
    })
}

/// The lowest-scoring boxes are still worth keeping, so those just under the cut would be too.
fn the_cut_is_the_limit(figures: &Evaluation) -> Option<String> {
    let worth_keeping = match figures.gate.budget {
        Budget::Precision(target) if figures.outcome.shares.precision_before?.estimate >= target => 0.0,
        _ => 1.0 / (1.0 + figures.costs.miss_cost),
    };
    let lowest = figures
        .precision_at_floor
        .filter(|lowest| lowest.bounds[0] > worth_keeping && figures.matching == Matching::Coco)?;
    let missed = 1.0 - figures.outcome.shares.recall_before?.estimate;
    (missed > 0.02 && figures.score_cut.is_none()).then(|| {
        format!(
            "The detections' own score cut, {}, is the limit: {} of the objects are missed before any gate, and {} of the \
             lowest-scoring boxes are correct. Run the detector with a lower cut, and calibrate again.",
            figures.score_floor,
            percent(missed),
            percent(lowest.estimate)
        )
    })
}

fn method(figures: &Evaluation) -> Option<String> {
    let (own, score) = (figures.signals.of(RankingMethod::Risk), figures.signals.of(RankingMethod::Score));
    let name = figures.method.row(false).names()[1].clone();
    let keeping = format!(
        "Keeping 95% of the correct boxes at IoU 0.5 to 0.75, it removes {} of the false ones",
        percent(own.fd_at_cd95?.estimate)
    );
    if figures.method == GateMethod::Score {
        return Some(format!("The gate ranks boxes by the {name}. {keeping}."));
    }
    let gain = own.gain?;
    let [lead, low, high] = [gain.estimate, gain.bounds[0], gain.bounds[1]].map(|gain| 100.0 * gain);
    Some(format!(
        "The gate ranks boxes by the {name}. {keeping}, and the score {}: a lead of {lead:.1} points ({low:.1} to {high:.1}).",
        share(score.fd_at_cd95)
    ))
}

fn by_score(figures: &Evaluation) -> Option<String> {
    let (ByScore { threshold, outcome }, budget) = (figures.score_threshold.as_ref()?, figures.gate.budget);
    let rule = match threshold.threshold {
        _ if !threshold.per_class.is_empty() => "a threshold for each class, in score_threshold.per_class".into(),
        Some(least) => format!("score >= {least}"),
        None => "to keep no box".to_owned(),
    };
    let [kept, removed] = [outcome.shares.correct_kept, outcome.shares.false_removed].map(share);
    let result = match (budget, promised(outcome, budget).0) {
        (Budget::MissCost(_), _) => format!(
            ", at a cost of {} against the gate's {}",
            count(Costs::of(outcome.counts, budget).after),
            count(figures.costs.after)
        ),
        (_, Some(own)) if budget.share() > Some(own.estimate) => {
            format!(", which at {} falls short of the budget", bounded(Some(own)))
        }
        _ => String::new(),
    };
    Some(format!(
        "On the score alone, the rule for the same budget is {rule}. Here it keeps {kept} of the correct boxes and removes {removed} of the false ones{result}."
    ))
}
