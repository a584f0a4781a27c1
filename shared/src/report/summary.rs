//! The findings, in plain sentences.

use super::words::{bounded, count, percent, share};
use crate::calibrate::{GateMethod, Method};
use crate::figures::{ByScore, Costs, Effect, Figures};
use crate::gate::{Budget, GateWarning, IouLevels};
use crate::labels::list;
use crate::matching::Matching;
use crate::order;

/// A class with fewer boxes of the kind that the budget counts isn't named as the worst, while any has more.
const LEAST_BOXES: f64 = 20.0;

/// What the gate does first, then what stands against it, then how it was chosen.
pub fn summary(figures: &Figures) -> Vec<String> {
    let sentences = [
        Some(removal(figures)),
        figures.grouping.clone(),
        gate_warning(figures),
        Some(before_and_after(figures)),
(figures.below_floor > 0).then(|| format!("These figures leave out {} boxes that score well under the profile's floor of {}; `filter` rejects those.", count(figures.below_floor as f64), figures.score_floor)),
worst_class(figures), broken_budget(figures),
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
pub fn request(figures: &Figures) -> String {
    let levels = figures.gate.iou.indices();
    let range = if levels.len() > 1 { format!(" to {}", IouLevels::iou(levels.end - 1)) } else { String::new() };
    let per_class = if figures.gate.per_class.is_empty() { "" } else { " --per-class" };
    format!("{}{per_class} at IoU {}{range}", figures.gate.budget, IouLevels::iou(levels.start))
}

fn removal(figures: &Figures) -> String {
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

fn before_and_after(figures: &Figures) -> String {
    let shares = figures.outcome.shares;
    let [precision_before, recall_before] = [shares.precision_before, shares.recall_before].map(share);
    format!(
        "Precision goes from {precision_before} to {}, and recall from {recall_before} to {}.",
        bounded(shares.precision),
        bounded(shares.recall)
    )
}

/// The share that a budget is about, how many boxes it rests on, and those boxes in words.
fn promised(effect: &Effect, budget: Budget) -> (Option<crate::figure::Figure>, f64, &'static str) {
    let Effect { counts, shares } = *effect;
    match budget {
        Budget::Keep(_) | Budget::MissCost(_) => (shares.correct_kept, counts.correct(), "correct boxes are kept"),
        Budget::Remove(_) => (shares.false_removed, counts.wrong(), "false boxes are removed"),
        Budget::Precision(_) => (shares.precision, counts.correct_kept + counts.false_kept, "kept boxes are correct"),
    }
}

fn gate_warning(figures: &Figures) -> Option<String> {
    let warning = figures.gate.warning()?;
    if matches!(warning, GateWarning::KeepsAll(_)) {
        return Some(warning.to_string());
    }
    let mut emptied: Vec<(&String, f64)> =
        figures.classes.iter().map(|(name, effect)| (name, effect.counts.correct())).collect();
    emptied.retain(|&(name, correct)| correct > 0.0 && figures.gate.empties(name));
    emptied.sort_by_cached_key(|&(_, correct)| order::falling(correct as f32));
    let (lost, names) =
        (emptied.iter().map(|own| own.1).sum::<f64>(), emptied.iter().map(|own| own.0.clone()).collect::<Vec<_>>());
    (lost > 0.0).then(|| format!("{warning} That loses {} correct boxes, of {}.", count(lost), list(&names)))
}

fn worst_class(figures: &Figures) -> Option<String> {
    let classes = figures.classes.iter().filter(|_| figures.classes.len() > 1).filter_map(|(name, effect)| {
        let (figure, boxes, what) = promised(effect, figures.gate.budget);
        Some((name, figure?, boxes, what))
    });
    let (name, figure, boxes, what) = classes
        .min_by(|a, b| (a.2 < LEAST_BOXES).cmp(&(b.2 < LEAST_BOXES)).then(a.1.estimate.total_cmp(&b.1.estimate)))?;
    let is_short = figures.gate.budget.share().is_some_and(|target| figure.bounds[1] < target)
        && figures.gate.per_class.is_empty();
    let advice = if is_short { " --per-class holds the budget in each class that has the data." } else { "" };
    let among =
        if boxes < LEAST_BOXES { String::new() } else { format!(", of those with {LEAST_BOXES} such boxes or more,") };
    Some(format!(
        "The class that fares worst{among} is \"{name}\": {} of its {} {what}.{advice}",
        bounded(Some(figure)),
        count(boxes)
    ))
}

fn broken_budget(figures: &Figures) -> Option<String> {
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

fn no_gate_is_cheaper(figures: &Figures) -> Option<String> {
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
fn the_cut_is_the_limit(figures: &Figures) -> Option<String> {
    let worth_keeping = match figures.gate.budget {
        Budget::Precision(target) if figures.outcome.shares.precision_before?.estimate >= target => 0.0,
        _ => 1.0 / (1.0 + figures.costs.miss_cost),
    };
    let lowest = figures
        .precision_at_floor
        .filter(|lowest| lowest.bounds[0] > worth_keeping && figures.matching == Matching::Coco)?;
    let missed = 1.0 - figures.outcome.shares.recall_before?.estimate;
    (missed > 0.02).then(|| {
        format!(
            "The detections' own score cut, {}, is the limit: {} of the objects are missed before any gate, and {} of the \
             lowest-scoring boxes are correct. Run the detector with a lower cut, and calibrate again.",
            figures.score_floor,
            percent(missed),
            percent(lowest.estimate)
        )
    })
}

fn method(figures: &Figures) -> Option<String> {
    let (own, score) = (figures.signals.of(Method::Risk), figures.signals.of(Method::Score));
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

fn by_score(figures: &Figures) -> Option<String> {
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
