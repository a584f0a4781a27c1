//! All that one fit learned, and what it says of a box.

use leeway_core::bbox::BBox;
use leeway_core::mlp::Inputs;
use leeway_core::probability::{logit, sigmoid};
use leeway_core::ufc::Ufc;
use serde::{Deserialize, Serialize};

use super::method::{GateMethod, RankingMethod};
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
    #[serde(default)]
    pub own_power: f32,
    /// Of a handle's centre, over the image's long side.
    pub center: Option<Ufc<2>>,
    pub risk: RiskNet,
    /// Version 1 profiles have none.
    #[serde(default)]
    pub paper: Option<FailureRecognition>,
}

/// One box's uncertainty before the held-out scalings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoxEstimate {
    /// Each edge's deviation in pixels.
    pub sigma_px: [f32; 4],
    /// For a handle, its centre's deviation across and down.
    pub center_sigma_px: Option<[f32; 2]>,
    /// The learned risk's, of being false.
    pub log_odds: f32,
}

impl Estimator {
    /// The fit to deploy, from the folds' and the one on all images. With no appearance, the risk is the folds' own: more
    /// images make the networks and the classes' offsets bolder, which breaks thresholds that were set on the folds'.
    pub fn deployed(folds: &[Self], whole: &Self, has_appearance: bool) -> Self {
        let risks: Vec<&RiskNet> = folds.iter().map(|fold| &fold.risk).collect();
        Self { risk: if has_appearance { whole.risk.clone() } else { RiskNet::of_folds(&risks) }, ..whole.clone() }
    }

    /// One for each candidate. `handle` is the class of handles.
    pub fn estimates(&self, image: &Candidates, handle: Option<usize>) -> Vec<BoxEstimate> {
        let estimate = |(index, candidate): (usize, &Candidate)| {
            let (inputs, sigma_px) = risk_inputs(&self.edges, self.own_power, image, index);
            let center = self.center.as_ref().zip(image.size).filter(|_| Some(candidate.class) == handle);
            let center_sigma_px = center.map(|(center, size)| {
                center.sigma(&own_inputs(candidate, image.size)).map(|sigma| sigma * long_side(size))
            });
            BoxEstimate { sigma_px, center_sigma_px, log_odds: self.risk.log_odds(&inputs) }
        };
        image.items.iter().enumerate().map(estimate).collect()
    }

    /// What `method` makes of a box: the more, the likelier that it is false.
    pub fn doubt(&self, method: RankingMethod, candidate: &Candidate, estimate: &BoxEstimate) -> f32 {
        let observed = Observed { candidate, sigma_px: estimate.sigma_px };
        match (method, &self.paper) {
            (RankingMethod::Score, _) => -candidate.score,
            (RankingMethod::Learned | RankingMethod::Risk, _) => sigmoid(estimate.log_odds),
            (RankingMethod::Entropy(_), None) => observed.raw_signals()[0],
            (RankingMethod::Entropy(scaling), Some(paper)) => paper.entropy(scaling, observed),
            (RankingMethod::Aleatoric(scaling), Some(paper)) => paper.aleatoric(scaling, observed),
            (RankingMethod::Aleatoric(_), None) => observed.raw_signals()[1],
            (RankingMethod::AleatoricPixels, _) => observed.aleatoric_px().iter().sum::<f32>() / 4.0,
            (RankingMethod::EpistemicBox, _) => observed.raw_signals()[2],
            (RankingMethod::EpistemicClass, _) => observed.raw_signals()[3],
            (RankingMethod::Sum, Some(paper)) => paper.sum(observed),
            (RankingMethod::Optimised { per_class }, Some(paper)) => paper.optimised(per_class, observed),
            (RankingMethod::Sum | RankingMethod::Optimised { .. }, None) => observed.raw_signals().iter().sum(),
        }
    }

    /// The row of the table that a gate is calibrated from.
    pub fn row(&self, gate: GateMethod) -> RankingMethod {
        gate.row(self.paper.as_ref().is_some_and(|paper| paper.recipe().class_weights))
    }

    /// A gate's doubt on a scale that Platt's method can turn into a risk.
    pub fn log_odds(&self, gate: GateMethod, candidate: &Candidate, estimate: &BoxEstimate) -> f32 {
        match gate {
            GateMethod::Score => -logit(candidate.score),
            GateMethod::Learned => estimate.log_odds,
            _ => (self.doubt(self.row(gate), candidate, estimate) + 1e-6).ln(),
        }
    }

    pub fn is_whole(&self, classes: usize) -> bool {
        self.edges.is_whole(classes)
            && self.risk.is_whole(classes)
            && self.center.iter().all(|ufc| ufc.is_whole(classes))
    }
}

pub fn long_side(size: [u32; 2]) -> f32 {
    size[0].max(size[1]) as f32
}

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

pub fn own_inputs(candidate: &Candidate, size: Option<[u32; 2]>) -> Inputs<'_> {
    Inputs { signals: signals::own(candidate, size), appearance: &candidate.features, class: candidate.class }
}

/// The risk's inputs, and UfC's deviations in pixels.
pub fn risk_inputs<'a>(edges: &Ufc<4>, own_power: f32, image: &'a Candidates, index: usize) -> (Inputs<'a>, [f32; 4]) {
    let candidate = &image.items[index];
    let mut inputs = own_inputs(candidate, image.size);
    let (sigma, units, scales) = (edges.sigma(&inputs), units_px(candidate, own_power), candidate.bbox.edge_scales());
    inputs.signals.extend(signals::context(image, index));
    if candidate.features.is_empty() {
        // UfC's deviations then add nothing to their own inputs, and what the neighbours say must stand in for appearance.
        inputs.signals.extend(&signals::rivals(image, index)[signals::OF_THE_NEAREST..]);
        inputs.signals.extend(signals::crowd(image, index));
    } else {
        inputs.signals.extend(signals::rivals(image, index));
        inputs.signals.extend((0..4).map(|edge| (sigma[edge] * (units[edge] / scales[edge])).ln()));
    }
    (inputs, std::array::from_fn(|edge| sigma[edge] * units[edge]))
}
