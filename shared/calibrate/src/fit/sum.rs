//! Fits the optimised sum: the weights that do best at a budget.

use leeway_core::statistics::mean;
use leeway_gate::Budget;
use leeway_gate::failure_recognition::{Signals, Weights};
use leeway_gate::matching::MatchResult;

use super::objective::Objective;

/// So many boxes settle four weights.
const ENOUGH_BOXES: usize = 20_000;

/// Maximises CD@FD for a `remove` budget and FD@CD otherwise, at 95% where the budget names no share of either. The
/// search is on the simplex of the signals over their means: a lattice first, then ever smaller moves between pairs.
pub fn fit(rows: &[(Signals, MatchResult)], budget: Budget) -> Weights {
    // CD@FD is FD@CD with the sign of the uncertainty and the two kinds of box exchanged.
    let (sign, share) = match budget {
        Budget::Remove(share) => (-1.0, share),
        Budget::Keep(share) => (1.0, share),
        _ => (1.0, 0.95),
    };
    let rows: Vec<&(Signals, MatchResult)> = rows.iter().step_by(rows.len().div_ceil(ENOUGH_BOXES).max(1)).collect();
    let means: Signals =
        std::array::from_fn(|signal| mean(rows.iter().map(|row| row.0[signal].into())).unwrap_or(0.0) as f32);
    let raw = |shares: Signals| {
        let weights: Signals = std::array::from_fn(|signal| shares[signal] / means[signal].max(1e-9));
        weights.map(|weight| weight / weights.iter().sum::<f32>())
    };
    let signed = |shares: Signals| raw(shares).map(|weight| sign * weight);
    let mut objective = Objective::new(rows, sign > 0.0, share);
    let known: Vec<usize> = (0..4).filter(|&signal| means[signal] > 0.0).collect();
    let mut best = ([0.25; 4], f64::NEG_INFINITY);
    let mut consider = |best: &mut (Signals, f64), shares: Signals| {
        let value = objective.of(signed(shares));
        if value > best.1 {
            *best = (shares, value);
        }
    };
    let steps: usize = if known.len() > 2 { 5 } else { 10 };
    for code in 0..(steps + 1).pow(4) {
        let counts: [usize; 4] = std::array::from_fn(|signal| code / (steps + 1).pow(signal as u32) % (steps + 1));
        if counts.iter().sum::<usize>() == steps && known.iter().map(|&signal| counts[signal]).sum::<usize>() == steps {
            consider(&mut best, counts.map(|count| count as f32 / steps as f32));
        }
    }
    for step in [0.1, 0.05, 0.025, 0.0125] {
        for (&from, &to) in
            known.iter().flat_map(|from| known.iter().filter(move |&to| to != from).map(move |to| (from, to)))
        {
            let mut shares = best.0;
            let moved = shares[from].min(step);
            shares[from] -= moved;
            shares[to] += moved;
            consider(&mut best, shares);
        }
    }
    let thresholds = objective.thresholds(signed(best.0)).into_iter().map(|threshold| f64::from(sign * threshold));
    Weights { weights: raw(best.0), threshold: mean(thresholds).unwrap_or(1.0) as f32 }
}

#[cfg(test)]
mod tests {
    use leeway_gate::failure_recognition::dot;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_search_finds_the_sum_that_decides_correctness() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let row = |_| {
            let signals = [4.0 * random.random::<f32>(), 0.1 * random.random::<f32>(), random.random(), 0.0];
            (
                signals,
                MatchResult {
                    correct: if dot([0.05, 0.95, 0.0, 0.0], signals) < 0.15 { 63 } else { 0 },
                    ..Default::default()
                },
            )
        };
        let rows: Vec<_> = (0..1500).map(row).collect();
        for budget in [Budget::Keep(0.999), Budget::Remove(0.999)] {
            let Weights { weights, threshold } = fit(&rows, budget);
            assert!(
                (weights[0] - 0.05).abs() < 0.01 && weights[2] < 0.01 && (threshold - 0.15).abs() < 0.02,
                "{weights:?} {threshold}"
            );
        }
    }
}
