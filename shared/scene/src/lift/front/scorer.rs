//! The chance of each rectangle that a handle's front may be.
//!
//! A conditional random field: a rectangle's log odds are the sum of one small network's score for each of its sides,
//! and another's for its shape. `tools/heads/fronts` fits both.

use std::sync::LazyLock;

use leeway_core::bbox::BBox;
use serde::Deserialize;

use super::signals::Choices;
use super::{MAX_WIDTH, MIN_SIDE};

const HIDDEN: usize = 32;
/// The shapes of so many rectangles are scored: those with the best sides.
const MAX_SHAPES: usize = 1500;
const MAX_HYPOTHESES: usize = 300;

static BUILT_IN: LazyLock<Scorer> =
    LazyLock::new(|| serde_json::from_str(include_str!("scorer.json")).expect("the built-in scorer is valid"));

#[derive(Deserialize)]
struct Scorer {
    side: Network,
    shape: Network,
}

/// One layer of rectified units. Unlike `Mlp` it allocates nothing, since it runs thousands of times for each handle.
#[derive(Deserialize)]
struct Network {
    /// One row for each signal.
    weights: Vec<[f32; HIDDEN]>,
    bias: [f32; HIDDEN],
    output: [f32; HIDDEN],
}

impl Network {
    fn score(&self, signals: &[f32]) -> f32 {
        let mut hidden = self.bias;
        for (signal, row) in signals.iter().zip(&self.weights) {
            hidden = std::array::from_fn(|unit| hidden[unit] + signal * row[unit]);
        }
        hidden.iter().zip(self.output).map(|(unit, weight)| unit.max(0.0) * weight).sum()
    }
}

/// A rectangle that a front may be.
#[derive(Clone, Copy)]
pub(super) struct Hypothesis {
    pub rectangle: BBox,
    pub chance: f32,
}

/// The likeliest first. It is empty if no choice has the size of a front.
pub(super) fn hypotheses(choices: &Choices<'_>) -> Vec<Hypothesis> {
    let scorer = &*BUILT_IN;
    let sides = choices.sides(|signals| scorer.side.score(&signals));
    let scored = choices.all().map(|choice| {
        (choices.rectangle(choice), (0..4).map(|edge| sides[edge][choices.side_index(edge, choice)]).sum::<f32>())
    });
    let is_front = |it: BBox| (MIN_SIDE..MAX_WIDTH).contains(&it.width()) && it.height() >= MIN_SIDE;
    let mut scored: Vec<(BBox, f32)> = scored.filter(|&(rectangle, _)| is_front(rectangle)).collect();
    keep_best(&mut scored, MAX_SHAPES);
    scored.iter_mut().for_each(|(rectangle, score)| *score += scorer.shape.score(&choices.shape(*rectangle)));
    keep_best(&mut scored, MAX_HYPOTHESES);
    let best = scored.iter().map(|it| it.1).fold(f32::MIN, f32::max);
    normalised(
        scored.iter().map(|&(rectangle, score)| Hypothesis { rectangle, chance: (score - best).exp() }).collect(),
    )
}

fn keep_best(scored: &mut Vec<(BBox, f32)>, count: usize) {
    if scored.len() > count {
        scored.select_nth_unstable_by(count, |a, b| b.1.total_cmp(&a.1));
        scored.truncate(count);
    }
}

/// With chances that sum to 1, the likeliest first.
pub(super) fn normalised(mut hypotheses: Vec<Hypothesis>) -> Vec<Hypothesis> {
    let total: f32 = hypotheses.iter().map(|it| it.chance).sum();
    hypotheses.iter_mut().for_each(|it| it.chance /= total.max(f32::MIN_POSITIVE));
    hypotheses.sort_by(|a, b| b.chance.total_cmp(&a.chance));
    hypotheses
}
