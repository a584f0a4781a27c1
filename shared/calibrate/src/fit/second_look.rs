//! Fits the rule by which views are spent.

use leeway_core::probability::logit;
use leeway_gate::profile::risk::{Platt, share_false};
use leeway_gate::views::{SecondLook, Views};

use crate::corpus::Corpus;

/// A box is sure if its score alone puts its risk this low. Common budgets cut far above that.
const SURE_RISK: f32 = 0.1;
/// The scores that are tried lie this many to the unit.
const STEPS: u16 = 1000;

/// From the boxes of a first pass. If no score is sure enough, every box asks for its views.
pub fn fit(views: Views, first_pass: &Corpus) -> SecondLook {
    let boxes = first_pass.examples.iter().flat_map(|example| example.found.items.iter().zip(&example.verdicts));
    let rows: Vec<_> = boxes.filter_map(|(item, &verdict)| Some((-logit(item.score), share_false(verdict)?))).collect();
    let platt = Platt::fit(&rows);
    let falling = (0..STEPS).rev().map(|step| f32::from(step) / f32::from(STEPS));
    let sure_above = falling.take_while(|&score| platt.risk(-logit(score)) <= SURE_RISK).last().unwrap_or(1.0);
    SecondLook { views, sure_above, unjudged: first_pass.unjudged.clone() }
}
