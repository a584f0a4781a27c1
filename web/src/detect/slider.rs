//! The budget's controls.

use leeway_shared::gate::{Budget, Gate};

use crate::dom::{self, Page, percent};

/// The budget that the controls show. The cost's slider is logarithmic.
pub fn read(page: &Page) -> Budget {
    let value: f64 = page.value("budget").parse().unwrap_or_default();
    match page.value("budget-kind").as_str() {
        "keep" => Budget::Keep(value),
        "remove" => Budget::Remove(value),
        "precision" => Budget::Precision(value),
        _ => Budget::MissCost((10_f64.powf(value) * 100.0).round() / 100.0),
    }
}

/// Sets the controls to a budget.
pub fn write(page: &Page, budget: Budget) {
    let (kind, [min, max, step], value) = match budget {
        Budget::Keep(share) => ("keep", [0.5, 0.995, 0.005], share),
        Budget::Remove(share) => ("remove", [0.1, 0.995, 0.005], share),
        Budget::Precision(share) => ("precision", [0.5, 0.995, 0.005], share),
        Budget::MissCost(cost) => ("miss_cost", [-1.3, 1.3, 0.05], cost.log10()),
    };
    page.set_value("budget-kind", kind);
    for (name, number) in [("min", min), ("max", max), ("step", step)] {
        dom::set(&page.get("budget"), name, number);
    }
    page.set_value("budget", value);
}

/// Moves the slider to a usual figure for the kind of budget that was just chosen.
pub fn reset(page: &Page) {
    let usual = match read(page) {
        Budget::Keep(_) => Budget::Keep(0.95),
        Budget::Remove(_) => Budget::Remove(0.9),
        Budget::Precision(_) => Budget::Precision(0.9),
        Budget::MissCost(_) => Budget::MissCost(1.0),
    };
    write(page, usual);
}

pub fn describe(budget: Budget) -> String {
    match budget {
        Budget::Keep(share) => format!("Keep at least {} of the detector's correct boxes", percent(share, 1)),
        Budget::Remove(share) => format!("Remove at least {} of its false boxes", percent(share, 1)),
        Budget::Precision(share) => format!("At least {} of what is kept is correct", percent(share, 1)),
        Budget::MissCost(cost) => format!("A missed object costs {cost}× as much as a false box"),
    }
}

pub fn outcome(gate: &Gate, images: usize) -> String {
    let [kept, removed, precision] = [gate.held_out.correct_kept, gate.held_out.false_removed, gate.held_out.precision]
        .map(|share| share.map_or("none".into(), |share| percent(share, 1)));
    format!(
        "Boxes are kept up to a risk of {}. On the profile's {images} labelled images that kept {kept} of the correct boxes and \
         removed {removed} of the false ones, and {precision} of what it kept was correct.",
        percent(gate.threshold.into(), 1)
    )
}
