//! All that one fit learned, and what it says of a box.

use serde::{Deserialize, Serialize};

use super::mlp::Inputs;
use super::risk::RiskNet;
use super::ufc::Ufc;
use super::{Example, GateMethod, Method, Settings, signals};
use crate::bbox::BBox;
use crate::candidate::{Candidate, Candidates, logit, sigmoid};
use crate::metrics::mean;
use crate::paper::{Observed, Paper};

/// A fit takes about this many boxes at most, in whole images. Its small networks gain nothing from more.
const ENOUGH_BOXES: usize = 60_000;

/// UfC, the risk and the paper's sums, fitted on the same images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimator {
    /// Of each edge, over its [`units_px`].
    edges: Ufc<4>,
    /// How far those units follow the detector's own deviations: 0 for not at all, and 1 for in proportion.
    #[serde(default)]
    own_power: f32,
    /// Of a handle's centre, over the image's long side.
    center: Option<Ufc<2>>,
    risk: RiskNet,
    /// Version 1 profiles have none.
    #[serde(default)]
    pub paper: Option<Paper>,
}

/// One box's uncertainty before the held-out scalings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// Each edge's deviation in pixels.
    pub sigma_px: [f32; 4],
    /// For a handle, its centre's deviation across and down.
    pub center_sigma_px: Option<[f32; 2]>,
    /// The learned risk's, of being false.
    pub log_odds: f32,
}

impl Estimator {
    pub fn fit(examples: &[&Example], classes: usize, settings: &Settings) -> Self {
        let stride = examples.iter().map(|example| example.verdicts.len()).sum::<usize>().div_ceil(ENOUGH_BOXES).max(1);
        let boxes = || {
            examples
                .iter()
                .step_by(stride)
                .flat_map(|&example| (0..example.verdicts.len()).map(move |index| (example, index)))
        };
        let correct = || {
            boxes().filter_map(|(example, index)| {
                Some((&example.found, &example.found.items[index], example.verdicts[index].truth?))
            })
        };
        let own_power = own_power(&correct().map(|(_, candidate, truth)| (candidate, truth)).collect::<Vec<_>>());
        let edge_errors = correct().map(|(image, candidate, truth)| {
            let units = units_px(candidate, own_power);
            (
                own_inputs(candidate, image.size),
                std::array::from_fn(|edge| (candidate.bbox.0[edge] - truth.0[edge]) / units[edge]),
            )
        });
        let edges = Ufc::fit(edge_errors.collect(), classes, settings.seed);
        let center_errors: Vec<_> = boxes()
            .filter_map(|(example, index)| {
                let (candidate, size) = (&example.found.items[index], example.found.size?);
                let errors = center_error_px(candidate.bbox, example.handle(index)?);
                Some((own_inputs(candidate, Some(size)), errors.map(|error| error / long_side(size))))
            })
            .collect();
        let center = (!center_errors.is_empty()).then(|| Ufc::fit(center_errors, classes, settings.seed));
        let (mut inputs, mut verdicts, mut observed) = (Vec::new(), Vec::new(), Vec::new());
        for (example, index) in boxes().filter(|(example, index)| example.verdicts[*index].ignored != u16::MAX) {
            let (candidate, (own, sigma_px)) =
                (&example.found.items[index], risk_inputs(&edges, own_power, &example.found, index));
            observed.push((Observed { candidate, sigma_px }, example.verdicts[index], example.is_on_own_class(index)));
            inputs.push(own);
            verdicts.push(example.verdicts[index]);
        }
        let paper = Some(Paper::fit(&observed, settings.recipe, settings.default.budget));
        Self { risk: RiskNet::fit(&inputs, &verdicts, classes, settings.seed), edges, own_power, center, paper }
    }

    /// The fit to deploy, from the folds' and the one on all images. With no appearance, the risk is the folds' own: more
    /// images make the networks and the classes' offsets bolder, which breaks thresholds that were set on the folds'.
    pub fn deployed(folds: &[Self], whole: &Self, has_appearance: bool) -> Self {
        let risks: Vec<&RiskNet> = folds.iter().map(|fold| &fold.risk).collect();
        Self { risk: if has_appearance { whole.risk.clone() } else { RiskNet::of_folds(&risks) }, ..whole.clone() }
    }

    /// One for each candidate. `handle` is the class of handles.
    pub fn estimates(&self, image: &Candidates, handle: Option<usize>) -> Vec<Estimate> {
        let estimate = |(index, candidate): (usize, &Candidate)| {
            let (inputs, sigma_px) = risk_inputs(&self.edges, self.own_power, image, index);
            let center = self.center.as_ref().zip(image.size).filter(|_| Some(candidate.class) == handle);
            let center_sigma_px = center.map(|(center, size)| {
                center.sigma(&own_inputs(candidate, image.size)).map(|sigma| sigma * long_side(size))
            });
            Estimate { sigma_px, center_sigma_px, log_odds: self.risk.log_odds(&inputs) }
        };
        image.items.iter().enumerate().map(estimate).collect()
    }

    /// What `method` makes of a box: the more, the likelier that it is false.
    pub fn doubt(&self, method: Method, candidate: &Candidate, estimate: &Estimate) -> f32 {
        let observed = Observed { candidate, sigma_px: estimate.sigma_px };
        match (method, &self.paper) {
            (Method::Score, _) => -candidate.score,
            (Method::Learned | Method::Risk, _) => sigmoid(estimate.log_odds),
            (Method::Entropy(_), None) => observed.raw_signals()[0],
            (Method::Entropy(scaling), Some(paper)) => paper.entropy(scaling, observed),
            (Method::Aleatoric(scaling), Some(paper)) => paper.aleatoric(scaling, observed),
            (Method::Aleatoric(_), None) => observed.raw_signals()[1],
            (Method::AleatoricPixels, _) => observed.aleatoric_px().iter().sum::<f32>() / 4.0,
            (Method::EpistemicBox, _) => observed.raw_signals()[2],
            (Method::EpistemicClass, _) => observed.raw_signals()[3],
            (Method::Sum, Some(paper)) => paper.sum(observed),
            (Method::Optimised { per_class }, Some(paper)) => paper.optimised(per_class, observed),
            (Method::Sum | Method::Optimised { .. }, None) => observed.raw_signals().iter().sum(),
        }
    }

    /// The row of the table that a gate is calibrated from.
    pub fn row(&self, gate: GateMethod) -> Method {
        gate.row(self.paper.as_ref().is_some_and(|paper| paper.recipe().class_weights))
    }

    /// A gate's doubt on a scale that Platt's method can turn into a risk.
    pub fn log_odds(&self, gate: GateMethod, candidate: &Candidate, estimate: &Estimate) -> f32 {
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
fn units_px(candidate: &Candidate, own_power: f32) -> [f32; 4] {
    let scales = candidate.bbox.edge_scales();
    let own =
        |own: [f32; 4]| std::array::from_fn(|edge| scales[edge] * (own[edge] / scales[edge]).max(1e-4).powf(own_power));
    candidate.deviation_px.map_or(scales, own)
}

/// The power of greatest Laplace likelihood for these boxes and their true ones.
fn own_power(boxes: &[(&Candidate, BBox)]) -> f32 {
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

fn own_inputs(candidate: &Candidate, size: Option<[u32; 2]>) -> Inputs<'_> {
    Inputs { signals: signals::own(candidate, size), appearance: &candidate.features, class: candidate.class }
}

/// The risk's inputs, and UfC's deviations in pixels.
fn risk_inputs<'a>(edges: &Ufc<4>, own_power: f32, image: &'a Candidates, index: usize) -> (Inputs<'a>, [f32; 4]) {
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
