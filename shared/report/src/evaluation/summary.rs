//! The code and the sentence of each finding.

use leeway_calibrate::evaluation::{ByScore, Costs, Counts, CurrentThreshold, Effect, Shares};
use leeway_calibrate::labels::list;
use leeway_core::estimate::Estimate;
use leeway_core::message::{Explain, Skin};
use leeway_gate::profile::method::GateMethod;
use leeway_gate::{Budget, GateRequest, IouLevels};

use super::findings::{ClassShare, SummaryItem, promised};
use crate::numbers::{bounded, count, percent, share};
use crate::warnings;

/// A sentence gives the figures of so many classes, and only the names of any more.
const MAX_CLASSES_IN_FULL: usize = 5;

impl Explain for SummaryItem<'_> {
    fn code(&self) -> &'static str {
        match self {
            Self::Removal { .. } => "removal",
            Self::Grouping(groups) => warnings::grouping(*groups, Skin::Rust).code,
            Self::Warning(warning) => warnings::message(warning, Skin::Rust).code,
            Self::EmptiedClasses { warning, .. } | Self::UnbackedClasses { warning, .. } => {
                warnings::gate(*warning, Skin::Rust).code
            }
            Self::Misses(_) => "misses",
            Self::BeforeAndAfter { .. } => "before_and_after",
            Self::SameRecall { .. } => "same_recall",
            Self::Unjudged { .. } => "unjudged_left_out",
            Self::BelowFloor { .. } => "below_floor_left_out",
            Self::ShortClasses { .. } => "classes_short_of_budget",
            Self::WorstClass(_) => "worst_class",
            Self::DepletedClasses(_) => "depleted_classes",
            Self::PerClassConfidence => "per_class_confidence",
            Self::BudgetShort { is_sure: true, .. } => "budget_broken",
            Self::BudgetShort { is_sure: false, .. } => "budget_short_within_chance",
            Self::NoGateIsCheaper(_) => "no_gate_is_cheaper",
            Self::CutIsTheLimit { .. } => "score_cut_is_the_limit",
            Self::Method { .. } => "ranking_method",
            Self::ScoreRule { .. } => "score_rule",
            Self::UnknownObjects(_) => "unknown_objects",
            Self::Coverage(_) => "interval_coverage",
            Self::PaperMatching => "paper_matching",
            Self::FittedOnThese { .. } => "fitted_on_these_images",
            Self::ThresholdNotHeldOut => "threshold_not_held_out",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::Removal { request, outcome, images } => removal(*request, outcome, *images, skin),
            Self::Grouping(groups) => warnings::grouping(*groups, skin).text,
            Self::Warning(warning) => warnings::message(warning, skin).text,
            Self::EmptiedClasses { warning, correct_lost, names } => format!(
                "{} That loses {} correct boxes, of {}.",
                warnings::gate(*warning, skin).text,
                count(*correct_lost),
                list(names)
            ),
            Self::UnbackedClasses { warning, names } => {
                format!("{} They are {}.", warnings::gate(*warning, skin).text, list(names))
            }
            Self::Misses(counts) => misses(*counts),
            Self::BeforeAndAfter { before, after } => before_and_after(before, after, skin),
            Self::SameRecall { by_risk, by_score } => format!(
                "At that threshold's recall, a threshold on the risk has a precision of {} against the score's {}.",
                percent(*by_risk),
                percent(*by_score)
            ),
            Self::Unjudged { boxes } => format!(
                "These figures leave out {} boxes of classes that the profile's labels lack. Such boxes are not judged: \
                 they get no risk, and no rule here keeps them.",
                count(*boxes as f64)
            ),
            Self::BelowFloor { boxes, floor } => format!(
                "These figures leave out {} boxes that score well under the profile's floor of {floor}; {} \
                 rejects those.",
                count(*boxes as f64),
                if skin == Skin::Page { "the gate" } else { "`filter`" }
            ),
            Self::ShortClasses { classes, is_pooled } => {
                let advice = is_pooled.then(|| {
                    format!(" The budget is pooled over classes; {} holds it in each.", skin.option("per-class"))
                });
                format!("The budget falls short in {}.{}", class_shares(classes), advice.unwrap_or_default())
            }
            Self::WorstClass(class) => {
                format!("The class that fares worst, by the upper end of its interval, is {}.", class_share(class))
            }
            Self::DepletedClasses(classes) => {
                format!("The gate removes most of the correct boxes in {}.", class_shares(classes))
            }
            Self::PerClassConfidence => format!(
                "With {} the confidence is 90% for each class, and not for all at once: up to one class in ten may \
                 fall short.",
                skin.option("per-class")
            ),
            Self::BudgetShort { budget, iou, share, is_sure } => format!(
                "The budget {}: at IoU {iou}, {} of the {}.",
                if *is_sure { "does not hold here" } else { "falls short here, by no more than chance allows" },
                bounded(Some(*share)),
                promise(*budget)
            ),
            Self::NoGateIsCheaper(costs) => format!(
                "No gate at all is {}: where a false box costs 1 and a missed object {}, the total is {} without the \
                 gate and {} with it.",
                if costs.before < costs.after { "cheaper" } else { "as cheap" },
                costs.miss_cost,
                count(costs.before),
                count(costs.after)
            ),
            Self::CutIsTheLimit { floor, missed, precision_at_floor } => format!(
                "The detections' own score cut, {floor}, is the limit: {} of the objects are missed before any gate, and \
                 {} of the lowest-scoring boxes are correct. Run the detector with a lower cut, and calibrate again.",
                percent(*missed),
                percent(*precision_at_floor)
            ),
            Self::Method { method, removed, by_score, lead } => ranking(*method, *removed, *by_score, *lead),
            Self::ScoreRule { rule, budget, gate_cost } => score_rule(rule, *budget, *gate_cost, skin),
            Self::UnknownObjects(unknown) => format!(
                "{} boxes lie on objects of classes that the detector doesn't know, and the gate rejects {} of them.",
                count(unknown.boxes as f64),
                bounded(Some(unknown.rejected))
            ),
            Self::Coverage(coverage) => {
                format!("The 90% error bars cover {} of the correct boxes' edges.", bounded(Some(*coverage)))
            }
            Self::PaperMatching => {
                "Under the paper's matching, duplicates and boxes on background are never judged, so \
                 the budget says nothing of them."
                    .into()
            }
            Self::FittedOnThese { images } => {
                format!("The profile was fitted on {images} of these images, so the figures flatter it.")
            }
            Self::ThresholdNotHeldOut => "Four fifths of these images can't back the budget, so the threshold is \
                 measured on the images that chose it."
                .into(),
        }
    }
}

/// The budget as a user of this skin gives it, and its IoU levels.
pub fn request(request: GateRequest, skin: Skin) -> String {
    let levels = request.iou.indices();
    let range = if levels.len() > 1 { format!(" to {}", IouLevels::iou(levels.end - 1)) } else { String::new() };
    let per_class = match skin {
        _ if !request.per_class => String::new(),
        Skin::Page => " in each class".into(),
        _ => format!(" {}", skin.option("per-class")),
    };
    format!("{}{per_class} at IoU {}{range}", request.budget.setting(skin), IouLevels::iou(levels.start))
}

fn removal(asked: GateRequest, Effect { counts, shares }: &Effect, images: usize, skin: Skin) -> String {
    format!(
        "With {}, the gate removes {} of {} false boxes ({}) and {} of {} correct ones ({}) in {} images.",
        request(asked, skin),
        count(counts.false_removed),
        count(counts.wrong()),
        share(shares.false_removed),
        count(counts.correct_removed),
        count(counts.correct()),
        shares.correct_kept.map_or("none".into(), |kept| percent(1.0 - kept.estimate)),
        count(images as f64),
    )
}

fn misses(counts: Counts) -> String {
    format!(
        "It leaves {} of {} objects with no correct box, and {} of the {} images that hold an object with no box at all. \
         The detector itself misses {} of those objects and {} of those images.",
        count(counts.missed() + counts.correct_removed),
        count(counts.objects),
        count(counts.images_with_objects - counts.images_with_kept_box),
        count(counts.images_with_objects),
        count(counts.missed()),
        count(counts.images_with_objects - counts.images_with_box),
    )
}

fn before_and_after(before: &CurrentThreshold, after: &Shares, skin: Skin) -> String {
    let whose = match skin {
        _ if before.is_given => String::new(),
        Skin::Page => " (give your own under “Your threshold today”)".into(),
        _ => format!(" (give your own with {})", skin.option("current-threshold")),
    };
    format!(
        "Against a score threshold of {}{whose}, precision goes from {} to {}, and recall from {} to {}.",
        before.threshold,
        share(before.outcome.shares.precision),
        bounded(after.precision),
        share(before.outcome.shares.recall),
        bounded(after.recall)
    )
}

/// The words that follow a budget's share.
fn promise(budget: Budget) -> &'static str {
    match budget {
        Budget::Keep(_) | Budget::MissCost(_) => "correct boxes are kept",
        Budget::Remove(_) => "false boxes are removed",
        Budget::Precision(_) => "kept boxes are correct",
        Budget::Recall(_) => "objects have a kept, correct box",
        Budget::ImageRecall(_) => "images with an object have a kept box",
    }
}

fn class_share(ClassShare { name, share, boxes, budget }: &ClassShare<'_>) -> String {
    let own =
        if let Budget::ImageRecall(_) = budget { "images have a kept box of that class" } else { promise(*budget) };
    format!("\"{name}\": {} of its {} {own}", bounded(Some(*share)), count(*boxes))
}

fn class_shares(classes: &[ClassShare<'_>]) -> String {
    let (worst, rest) = classes.split_at(classes.len().min(MAX_CLASSES_IN_FULL));
    let names: Vec<String> = rest.iter().map(|class| format!("\"{}\"", class.name)).collect();
    let others = (!names.is_empty()).then(|| format!("and in {}", names.join(", ")));
    worst.iter().map(class_share).chain(others).collect::<Vec<_>>().join("; ")
}

fn ranking(method: GateMethod, removed: f64, by_score: Option<Estimate>, lead: Option<Estimate>) -> String {
    let [_, name] = method.row(false).names();
    let comparison = lead.map(|Estimate { estimate, bounds: [low, high] }| {
        let [lead, low, high] = [estimate, low, high].map(|gain| 100.0 * gain);
        format!(", and the score {}: a lead of {lead:.1} points ({low:.1} to {high:.1})", share(by_score))
    });
    format!(
        "The gate ranks boxes by the {name}. Keeping 95% of the correct boxes at IoU 0.5 to 0.75, it removes {} of the \
         false ones{}.",
        percent(removed),
        comparison.unwrap_or_default()
    )
}

fn score_rule(ByScore { threshold, outcome }: &ByScore, budget: Budget, gate_cost: f64, skin: Skin) -> String {
    let rule = match threshold.threshold {
        _ if !threshold.per_class.is_empty() && skin == Skin::Page => {
            "a threshold for each class, which the download of the figures has".into()
        }
        Some(least) if threshold.per_class.is_empty() && skin == Skin::Page => format!("a score of at least {least}"),
        _ if !threshold.per_class.is_empty() => "a threshold for each class, in score_threshold.per_class".into(),
        Some(least) => format!("score >= {least}"),
        None => "to keep no box".to_owned(),
    };
    let [kept, removed] = [outcome.shares.correct_kept, outcome.shares.false_removed].map(share);
    let result = match (budget, promised(outcome, budget).0) {
        (Budget::MissCost(_), _) => format!(
            ", at a cost of {} against the gate's {}",
            count(Costs::of(outcome.counts, budget).after),
            count(gate_cost)
        ),
        (_, Some(own)) if budget.share() > Some(own.estimate) => {
            format!(", which at {} falls short of the budget", bounded(Some(own)))
        }
        _ => String::new(),
    };
    format!(
        "On the score alone, the rule for the same budget is {rule}. Here it keeps {kept} of the correct boxes and \
         removes {removed} of the false ones{result}."
    )
}
