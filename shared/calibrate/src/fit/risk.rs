//! Fits the networks that give a box's chance of being false.

use leeway_core::mlp::{Inputs, Mlp, Training};
use leeway_core::runner::Runner;
use leeway_gate::IouLevels;
use leeway_gate::matching::MatchResult;
use leeway_gate::profile::risk::{RiskNet, chance_false, share_false};

use super::offsets;

/// The size of the ensemble.
const MEMBERS: usize = 4;
/// How many of those leave out appearance where there are views. A network reads no more of a row than it was fitted on.
const BARE_MEMBERS: usize = 2;
/// With no appearance to learn, a network has settled after so many rows.
const MAX_BARE_ROWS: usize = 256_000;

/// Fits by cross-entropy. Weighting one kind of box shifts the log-odds by the weight's logarithm, which is taken out
/// again. A row's first signal is the log-odds of its score.
///
/// Views say much of what appearance would, with less to overfit. So with them, some members read only the signals.
pub fn fit(
    inputs: &[Inputs<'_>],
    verdicts: &[MatchResult],
    classes: usize,
    has_views: bool,
    seed: u64,
    runner: &impl Runner,
) -> RiskNet {
    let bare = |row: &Inputs<'_>| Inputs { signals: row.signals.clone(), appearance: &[], class: row.class };
    let signals_alone: Vec<Inputs<'_>> = inputs.iter().filter(|_| has_views).map(bare).collect();
    let targets: Vec<_> = inputs.iter().zip(verdicts).map(|(row, &verdict)| (row.signals[0], verdict)).collect();
    let member = |member: usize| {
        let inputs = if has_views && member < BARE_MEMBERS { &signals_alone } else { inputs };
        // Appearance features are many, and need more decay. Without them, the classes' weights are what overfits.
        let has_appearance = inputs.first().is_some_and(|row| !row.appearance.is_empty());
        let (epochs, decay, class_gain) = if has_appearance { (20, 1.5, 1.0) } else { (14, 0.7, 0.25) };
        let max_rows = if has_appearance { usize::MAX } else { MAX_BARE_ROWS };
        // The few correct boxes among high-risk ones set a keep budget's threshold, so a small net attends to them more.
        let correct_weight: f32 = if has_appearance { 1.0 } else { 3.0 };
        let outputs = IouLevels::PAPER.indices().len();
        let seed = seed.wrapping_mul(MEMBERS as u64).wrapping_add(member as u64);
        let training = Training { outputs, classes, epochs, max_rows, decay, class_gain, seed };
        let shift = correct_weight.ln();
        Mlp::fit(inputs, &targets, training, |(score_log_odds, verdict), outputs| {
            for (level, output) in IouLevels::PAPER.indices().zip(outputs) {
                let chance = chance_false(score_log_odds, *output - shift);
                *output = verdict
                    .is_correct(level)
                    .map_or(0.0, |correct| if correct { correct_weight * chance } else { chance - 1.0 });
            }
        })
    };
    let net = RiskNet { members: runner.run("networks", MEMBERS, member), offsets: Vec::new() };
    let mut by_class = vec![Vec::new(); classes];
    for ((row, &verdict), log_odds) in inputs.iter().zip(verdicts).zip(net.log_odds(inputs)) {
        by_class[row.class].extend(share_false(verdict).map(|share| (log_odds, share as f32)));
    }
    RiskNet { offsets: offsets::fit(&by_class), ..net }
}

/// One network of each fold's fit, and their mean offsets.
pub fn of_folds(folds: &[&RiskNet]) -> RiskNet {
    let members = folds.iter().enumerate().map(|(fold, own)| own.members[fold % own.members.len()].clone());
    let offset = |class: usize| folds.iter().map(|own| own.offsets[class]).sum::<f32>() / folds.len() as f32;
    RiskNet { members: members.collect(), offsets: (0..folds[0].offsets.len()).map(offset).collect() }
}
