//! The budget: its controls, its attribute and its words.

use leeway_core::message::{Explain, Skin};
use leeway_gate::{Budget, BudgetError, Gate};
use leeway_report::numbers::count;
use leeway_report::warnings;

use crate::dom;
use crate::dom::{Page, percent};

/// The budget of the kind whose option has this name.
fn of_kind(option: &str, value: f64) -> Option<Budget> {
    Budget::KINDS.into_iter().map(|kind| kind(value)).find(|budget| budget.option() == option)
}

/// Its option's name, and its value.
pub fn parts(budget: Budget) -> (&'static str, f64) {
    (budget.option(), budget.value())
}

/// What a kind of budget starts at.
pub fn usual(kind: &str) -> Option<Budget> {
    of_kind(kind, if kind == "miss-cost" { 1.0 } else { 0.9 })
}

/// The element's `budget`, if it has one.
pub fn asked(page: &Page) -> Option<Result<Budget, String>> {
    let text = page.attribute("budget")?;
    let budget = text.split_once('=').and_then(|(kind, value)| of_kind(kind, dom::number(value)?)?.checked().ok());
    let advice =
        "The budget attribute takes keep=0.95, remove=0.9, precision=0.9 or miss-cost=3, with your own figure.";
    Some(budget.ok_or_else(|| advice.into()))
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
        Budget::Keep(share) | Budget::Precision(share) => ([0.5, 0.995, 0.005], share),
        Budget::Remove(share) => ([0.1, 0.995, 0.005], share),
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

/// Says a budget in words, and what lies towards each end of its slider.
pub fn describe(page: &Page, budget: Budget) {
    let text = match budget {
        Budget::Keep(least) => format!("Keep at least {} of the correct boxes", share(least)),
        Budget::Remove(least) => format!("Remove at least {} of the false boxes", share(least)),
        Budget::Precision(least) => format!("At least {} of what is kept is correct", share(least)),
        Budget::MissCost(cost) => format!("A missed object costs {cost}× as much as a false box"),
    };
    dom::set(&page.get("budget"), "aria-valuetext", &text);
    page.text("budget-text", text);
    let rises_with_risk = matches!(budget, Budget::Keep(_) | Budget::MissCost(_));
    page.text("budget-low", if rises_with_risk { "strict" } else { "lenient" });
    page.text("budget-high", if rises_with_risk { "lenient" } else { "strict" });
}

pub fn outcome(gate: &Gate) -> String {
    let [kept, removed] = [gate.held_out.correct_kept, gate.held_out.false_removed]
        .map(|share| share.map_or("none".into(), |share| percent(share, 0)));
    let warning =
        gate.warning().map(|warning| format!(" {}", warnings::gate(warning, Skin::Page).text)).unwrap_or_default();
    format!(
        "On labelled photos, this keeps {kept} of the correct boxes and removes {removed} of the false ones.{warning}"
    )
}

pub fn refusal(why: &BudgetError) -> String {
    let BudgetError::Unbacked { best, images, unit, .. } = why else { return dom::sentence(&why.sentence(Skin::Page)) };
    let images = count(*images as f64);
    let unit = unit.plural();
    let best = share((best.value() * 1e3).floor() / 1e3);
    format!("The {images} labelled {unit} can't promise this, so nothing is judged. Move the slider to {best} or less.")
}
