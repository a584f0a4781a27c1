//! Fits the parts of a profile. [`Settings`] are the user's choices; `cross_fit` runs the fits and joins them.

pub mod failure_recognition;
pub(crate) mod held_out_scaling;
pub mod isotonic;
mod objective;
mod offsets;
mod risk;
mod scaling;
pub mod second_look;
mod sum;

use leeway_core::bbox::BBox;
use leeway_core::runner::Runner;
use leeway_core::statistics::mean;
use leeway_core::ufc::Ufc;
use leeway_gate::GateRequest;
use leeway_gate::candidate::{Candidate, Candidates};
use leeway_gate::failure_recognition::{Observed, SumOptions};
use leeway_gate::profile::estimator::{
    Estimator, add_risk_signals, center_error_px, long_side, own_inputs, sigmas_px, units_px,
};
use leeway_gate::profile::method::GateMethod;
use leeway_gate::profile::risk::RiskNet;

use crate::corpus::Example;
use crate::evaluation::Measures;
use crate::matching::CenterMatches;

/// A fit takes about this many boxes at most, in whole images. Its small networks gain nothing from more.
const ENOUGH_BOXES: usize = 60_000;

/// What a user chooses.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The profile's budget.
    pub default: GateRequest,
    /// `None` takes the score, unless cross-validation shows another to be better.
    pub gate: Option<GateMethod>,
    /// How the paper's sums are made.
    pub recipe: SumOptions,
    /// Of the folds and the networks.
    pub seed: u64,
    /// What the cross-fitted evaluation measures beside the gate.
    pub measures: Measures,
}

/// Fits UfC and the paper's sums on these images, and the risk unless one is given.
pub(crate) fn estimator(
    images: &[(&Example, &CenterMatches)],
    classes: usize,
    has_views: bool,
    risk: Option<RiskNet>,
    settings: &Settings,
    runner: &impl Runner,
) -> Estimator {
    let all_boxes: usize = images.iter().map(|(example, _)| example.verdicts.len()).sum();
    let sample = || images.iter().step_by(all_boxes.div_ceil(ENOUGH_BOXES).max(1));
    let boxes = || sample().flat_map(|&(example, _)| (0..example.verdicts.len()).map(move |index| (example, index)));
    let correct = || {
        boxes().filter_map(|(example, index)| {
            Some((&example.found, &example.found.items[index], example.verdicts[index].truth?))
        })
    };
    let own_power = own_power(&correct().map(|(_, candidate, truth)| (candidate, truth)).collect::<Vec<_>>());
    let edge_errors = correct().map(|(image, candidate, truth)| {
        let units = units_px(candidate, own_power);
        let errors = std::array::from_fn(|edge| (candidate.bbox.0[edge] - truth.0[edge]) / units[edge]);
        (own_inputs(candidate, image.size), errors)
    });
    let edges = Ufc::fit(edge_errors.collect(), classes, settings.seed);

    let center_errors = sample().flat_map(|&(example, centers)| {
        example.found.items.iter().enumerate().filter_map(move |(index, candidate)| {
            let size = example.found.size?;
            let errors = center_error_px(candidate.bbox, centers.truth(index)?);
            Some((own_inputs(candidate, Some(size)), errors.map(|error| error / long_side(size))))
        })
    });
    let center_errors: Vec<_> = center_errors.collect();
    let center = (!center_errors.is_empty()).then(|| Ufc::fit(center_errors, classes, settings.seed));

    let mut inputs = Vec::new();
    let mut verdicts = Vec::new();
    let mut observed = Vec::new();
    for (example, _) in sample() {
        let Candidates { size, items } = &example.found;
        let mut rows: Vec<_> = items.iter().map(|item| own_inputs(item, *size)).collect();
        let sigmas_px = sigmas_px(&edges, own_power, items, &rows);
        if risk.is_none() {
            add_risk_signals(&mut rows, &example.found, &sigmas_px);
        }
        let rows = rows.into_iter().zip(&example.verdicts).enumerate();
        for (index, (row, &verdict)) in rows.filter(|(_, (_, verdict))| verdict.ignored != u16::MAX) {
            let seen = Observed { candidate: &items[index], sigma_px: sigmas_px[index] };
            observed.push((seen, verdict, example.is_on_own_class(index)));
            inputs.push(row);
            verdicts.push(verdict);
        }
    }
    let failure_recognition = failure_recognition::fit(&observed, settings.recipe, settings.default.budget);
    let risk = risk.unwrap_or_else(|| risk::fit(&inputs, &verdicts, classes, has_views, settings.seed, runner));
    Estimator { edges, own_power, center, risk, failure_recognition }
}

/// The risk to deploy where there is no appearance: one network of each fold's fit. More images would make the networks
/// and the classes' offsets more confident, which breaks thresholds that were set on the folds'.
pub(crate) fn risk_of_folds(folds: &[Estimator]) -> RiskNet {
    risk::of_folds(&folds.iter().map(|fold| &fold.risk).collect::<Vec<_>>())
}

/// The power of greatest Laplace likelihood for these boxes and their true ones.
fn own_power(boxes: &[(&Candidate, BBox)]) -> f32 {
    if boxes.iter().all(|(candidate, _)| candidate.deviation_px.is_none()) {
        return 0.0;
    }
    let loss = |power: f32| {
        let edges = || {
            boxes.iter().flat_map(|&(candidate, truth)| {
                let units = units_px(candidate, power);
                (0..4).map(move |edge| [(candidate.bbox.0[edge] - truth.0[edge]).abs(), units[edge]].map(f64::from))
            })
        };
        mean(edges().map(|[error, unit]| error / unit)).unwrap_or(1.0).ln()
            + mean(edges().map(|[_, unit]| unit.ln())).unwrap_or(0.0)
    };
    let losses = [0.0, 0.25, 0.5, 0.75, 1.0].map(|power| (power, loss(power)));
    losses.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |best| best.0)
}
