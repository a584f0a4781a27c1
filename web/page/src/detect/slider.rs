//! The budget: its controls, its attribute and its words.

use leeway_core::message::{Explain, Skin};
use leeway_gate::{Budget, BudgetError, Gate, GateOutcome};
use leeway_report::numbers::count;
use leeway_report::warnings;

use crate::dom::{Page, percent};
use crate::{dom, net};

/// The budget of the kind whose option has this name.
fn of_kind(option: &str, value: f64) -> Option<Budget> {
    Budget::KINDS.into_iter().map(|kind| kind(value)).find(|budget| budget.option() == option)
}

/// What a kind of budget starts at.
pub fn usual(kind: &str) -> Option<Budget> {
    let value = match kind {
        "miss-cost" => 1.0,
        "recall" => 0.5,
        _ => 0.9,
    };
    of_kind(kind, value)
}

/// The element's `budget`, if it has one.
pub fn asked(page: &Page) -> Option<Result<Budget, String>> {
    let text = page.attribute("budget")?;
    let budget = text.split_once('=').and_then(|(kind, value)| of_kind(kind, dom::number(value)?)?.checked().ok());
    let advice = "Leeway's budget attribute takes keep=0.95, remove=0.9, precision=0.9, recall=0.6, image-recall=0.98 or \
         miss-cost=3, with your own figure.";
    Some(budget.ok_or_else(|| net::advised(advice, "This page asks for a budget that can't be read. Choose one.")))
}

/// The budget that the controls show. The cost's slider is logarithmic.
pub fn read(page: &Page) -> Budget {
    let kind = page.value("budget-kind");
    let value = page.number("budget").unwrap_or_default();
    of_kind(&kind, if kind == "miss-cost" { (10_f64.powf(value) * 100.0).round() / 100.0 } else { value })
        .unwrap_or_default()
}

/// Sets the controls to a budget.
pub fn write(page: &Page, budget: Budget) {
    let ([min, max, step], value) = match budget {
        Budget::Keep(share) | Budget::Precision(share) | Budget::ImageRecall(share) => ([0.5, 0.995, 0.005], share),
        Budget::Remove(share) | Budget::Recall(share) => ([0.1, 0.995, 0.005], share),
        Budget::MissCost(cost) => ([-1.3, 1.3, 0.05], cost.log10()),
    };
    page.set_value("budget-kind", budget.option());
    for (name, number) in [("min", min), ("max", max), ("step", step)] {
        dom::set(&page.get("budget"), name, number);
    }
    page.set_value("budget", value);
}

/// A share with a decimal only if it needs one.
fn share(share: f64) -> String {
    let is_whole = (share * 1e3).round() % 10.0 == 0.0;
    percent(share, if is_whole { 0 } else { 1 })
}

pub fn words(budget: Budget) -> String {
    match budget {
        Budget::Keep(least) => format!("Keep at least {} of the correct boxes", share(least)),
        Budget::Remove(least) => format!("Remove at least {} of the false boxes", share(least)),
        Budget::Precision(least) => format!("At least {} of what is kept is correct", share(least)),
        Budget::Recall(least) => format!("Find at least {} of the objects", share(least)),
        Budget::ImageRecall(least) => format!("Keep a box in at least {} of the photos with an object", share(least)),
        Budget::MissCost(cost) => format!("A missed object costs {cost}× as much as a false box"),
    }
}

/// Says a budget in words, and what lies towards each end of its slider.
pub fn describe(page: &Page, budget: Budget) {
    let text = words(budget);
    dom::set(&page.get("budget"), "aria-valuetext", &text);
    page.text("budget-text", text);
    let rises_with_risk = !matches!(budget, Budget::Remove(_) | Budget::Precision(_));
    page.text("budget-low", if rises_with_risk { "strict" } else { "lenient" });
    page.text("budget-high", if rises_with_risk { "lenient" } else { "strict" });
}

pub fn outcome(gate: &Gate) -> String {
    let GateOutcome { correct_kept, false_removed, recall, image_recall, .. } = gate.held_out;
    let missed = |share: Option<f64>| share.map(|share| 1.0 - share);
    let [kept, removed, objects, photos] = [correct_kept, false_removed, missed(recall), missed(image_recall)]
        .map(|share| share.map_or("none".into(), |share| percent(share, 0)));
    format!(
        "On labelled photos, this keeps {kept} of the correct boxes and removes {removed} of the false ones. It misses \
         {objects} of the objects, and leaves {photos} of the photos that hold one with no box."
    )
}

pub fn warning(gate: &Gate) -> Option<String> {
    gate.warning().map(|warning| warnings::gate(warning, Skin::Page).text)
}

pub fn refusal(why: &BudgetError) -> String {
    let (who, best) = match why {
        BudgetError::Unbacked { best, images, unit, .. } => {
            (format!("The {} labelled {} can't promise this", count(*images as f64), unit.plural()), best)
        }
        BudgetError::Unreachable { best, .. } => ("The detector misses too much to reach this".into(), best),
        _ => return dom::sentence(&why.sentence(Skin::Page)),
    };
    let best = share((best.value() * 1e3).floor() / 1e3);
    format!("{who}, so nothing is judged. Move the slider to {best} or less.")
}
