//! All that one fit learned, and what it says of a box.

use leeway_core::bbox::BBox;
use leeway_core::mlp::Inputs;
use leeway_core::probability::{logit, sigmoid};
use leeway_core::ufc::Ufc;
use serde::{Deserialize, Serialize};

use super::method::{GateMethod, RankingMethod};
use super::neighbours::Neighbours;
use super::risk::RiskNet;
use super::signals;
use crate::candidate::{Candidate, Candidates};
use crate::failure_recognition::{FailureRecognition, Observed};

/// UfC, the risk and the paper's sums, fitted on the same images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimator {
    /// Of each edge, over its [`units_px`].
    pub edges: Ufc<4>,
    /// How far those units follow the detector's own deviations: 0 for not at all, and 1 for in proportion.
    pub own_power: f32,
    /// Of the centre of a box of the [centre class](super::Profile::center_class), over the image's long side.
    pub center: Option<Ufc<2>>,
    /// The learned chance of being false.
    pub risk: RiskNet,
    /// The failure-recognition paper's scalings and sums.
    #[serde(rename = "paper")]
    pub failure_recognition: FailureRecognition,
}

/// One box's uncertainty before the held-out scalings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoxEstimate {
    /// Each edge's deviation in pixels.
    pub sigma_px: [f32; 4],
    /// For the centre class, its centre's deviation across and down.
    pub center_sigma_px: Option<[f32; 2]>,
    /// The learned risk's log-odds that it is false.
    pub log_odds: f32,
}

impl Estimator {
    /// One for each candidate. Those of `center_class` also get their centre's deviation.
    pub fn estimates(&self, image: &Candidates, center_class: Option<usize>) -> Vec<BoxEstimate> {
        self.estimates_for(GateMethod::Learned, image, center_class)
    }

    /// The same with only what this gate reads. The learned risk takes most of the time, and is 0 for any other gate.
    pub fn estimates_for(&self, gate: GateMethod, image: &Candidates, center_class: Option<usize>) -> Vec<BoxEstimate> {
        let mut rows: Vec<Inputs<'_>> = image.items.iter().map(|item| own_inputs(item, image.size)).collect();
        let sigmas_px = sigmas_px(&self.edges, self.own_power, &image.items, &rows);
        let estimate = |((candidate, inputs), &sigma_px): ((&Candidate, &Inputs<'_>), &[f32; 4])| {
            let center = self.center.as_ref().zip(image.size).filter(|_| Some(candidate.class) == center_class);
            BoxEstimate {
                sigma_px,
                center_sigma_px: center.map(|(center, size)| center.sigma(inputs).map(|it| it * long_side(size))),
                log_odds: 0.0,
            }
        };
        let mut estimates: Vec<BoxEstimate> = image.items.iter().zip(&rows).zip(&sigmas_px).map(estimate).collect();
        if gate == GateMethod::Learned {
            add_risk_signals(&mut rows, image, &sigmas_px);
            estimates.iter_mut().zip(self.risk.log_odds(&rows)).for_each(|(own, log_odds)| own.log_odds = log_odds);
        }
        estimates
    }

    /// A box's uncertainty by `method`: the higher, the likelier that it is false.
    pub fn uncertainty(&self, method: RankingMethod, candidate: &Candidate, estimate: &BoxEstimate) -> f32 {
        let observed = Observed { candidate, sigma_px: estimate.sigma_px };
        let fits = &self.failure_recognition;
        match method {
            RankingMethod::Score => -candidate.score,
            RankingMethod::Learned | RankingMethod::Risk => sigmoid(estimate.log_odds),
            RankingMethod::Entropy(scaling) => fits.entropy(scaling, observed),
            RankingMethod::Aleatoric(scaling) => fits.aleatoric(scaling, observed),
            RankingMethod::AleatoricPixels => observed.aleatoric_px().iter().sum::<f32>() / 4.0,
            RankingMethod::EpistemicBox => observed.raw_signals()[2],
            RankingMethod::EpistemicClass => observed.raw_signals()[3],
            RankingMethod::Sum => fits.sum(observed),
            RankingMethod::Optimised { per_class } => fits.optimised(per_class, observed),
        }
    }

    /// The row of the table that a gate is calibrated from.
    pub fn row(&self, gate: GateMethod) -> RankingMethod {
        gate.row(self.failure_recognition.signals.options.class_weights)
    }

    /// A gate's uncertainty on a scale that Platt's method can turn into a risk.
    pub fn log_odds(&self, gate: GateMethod, candidate: &Candidate, estimate: &BoxEstimate) -> f32 {
        match gate {
            GateMethod::Score => -logit(candidate.score),
            GateMethod::Learned => estimate.log_odds,
            _ => (self.uncertainty(self.row(gate), candidate, estimate) + 1e-6).ln(),
        }
    }

    /// Whether a stored one fits this many classes.
    pub fn is_whole(&self, classes: usize) -> bool {
        self.edges.is_whole(classes)
            && self.risk.is_whole(classes)
            && self.center.iter().all(|ufc| ufc.is_whole(classes))
    }
}

/// The greater of an image's width and height.
pub fn long_side(size: [u32; 2]) -> f32 {
    size[0].max(size[1]) as f32
}

/// How far a box's centre lies from the true one, across and down.
pub fn center_error_px(found: BBox, truth: BBox) -> [f32; 2] {
    [0, 1].map(|axis| found.center()[axis] - truth.center()[axis])
}

/// What each edge's error is measured against: the box's size, times the detector's own relative deviation to a power.
pub fn units_px(candidate: &Candidate, own_power: f32) -> [f32; 4] {
    let scales = candidate.bbox.edge_scales();
    let own =
        |own: [f32; 4]| std::array::from_fn(|edge| scales[edge] * (own[edge] / scales[edge]).max(1e-4).powf(own_power));
    candidate.deviation_px.map_or(scales, own)
}

/// What UfC reads of a box: its own signals, appearance and class.
pub fn own_inputs(candidate: &Candidate, size: Option<[u32; 2]>) -> Inputs<'_> {
    Inputs { signals: signals::own(candidate, size), appearance: &candidate.features, class: candidate.class }
}

/// UfC's deviations for boxes with these [`own_inputs`].
pub fn sigmas_px(edges: &Ufc<4>, own_power: f32, items: &[Candidate], rows: &[Inputs<'_>]) -> Vec<[f32; 4]> {
    let in_pixels = |(sigma, candidate): ([f32; 4], &Candidate)| {
        let units = units_px(candidate, own_power);
        std::array::from_fn(|edge| sigma[edge] * units[edge])
    };
    edges.sigmas(rows).into_iter().zip(items).map(in_pixels).collect()
}

/// Turns the [`own_inputs`] of all an image's boxes into the risk's inputs.
pub fn add_risk_signals(rows: &mut [Inputs<'_>], image: &Candidates, sigmas_px: &[[f32; 4]]) {
    let boxes = image.items.iter().zip(rows).zip(Neighbours::of_each(&image.items));
    for (((candidate, inputs), near), sigma_px) in boxes.zip(sigmas_px) {
        inputs.signals.extend(signals::context(&near));
        if candidate.features.is_empty() {
            // UfC's deviations then add nothing to their own inputs, and what the neighbours say must stand in for appearance.
            inputs.signals.extend(signals::rivals(&near));
            inputs.signals.extend(signals::crowd(candidate, &near));
        } else {
            inputs.signals.extend(signals::nearest_rival(candidate, &image.items, &near));
            inputs.signals.extend(signals::rivals(&near));
            let edges = sigma_px.iter().zip(candidate.bbox.edge_scales());
            inputs.signals.extend(edges.map(|(sigma, scale)| (sigma / scale).ln()));
        }
    }
}
