//! The networks of one fit, and what they say of a box.

use serde::{Deserialize, Serialize};

use super::Example;
use super::mlp::Inputs;
use super::risk::RiskNet;
use super::signals;
use super::ufc::Ufc;
use crate::bbox::BBox;
use crate::candidate::{Candidate, Candidates};

/// UfC and the risk, fitted on the same images.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimator {
    /// Of each edge, over the box's width or height.
    edges: Ufc<4>,
    /// Of a handle's centre, over the image's long side.
    center: Option<Ufc<2>>,
    risk: RiskNet,
}

/// One box's uncertainty before the held-out scalings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// Each edge's deviation in pixels.
    pub sigma_px: [f32; 4],
    /// Of being false.
    pub log_odds: f32,
}

impl Estimator {
    pub fn fit(examples: &[&Example], classes: usize, seed: u64) -> Self {
        let boxes =
            || examples.iter().flat_map(|&example| (0..example.verdicts.len()).map(move |index| (example, index)));
        let edge_errors = boxes().filter_map(|(example, index)| {
            let (candidate, truth) = (&example.found.items[index], example.verdicts[index].truth?);
            let errors = std::array::from_fn(|edge| {
                (candidate.bbox.0[edge] - truth.0[edge]) / candidate.bbox.edge_scales()[edge]
            });
            Some((own_inputs(candidate, example.found.size), errors))
        });
        let edges = Ufc::fit(edge_errors.collect(), classes, seed);
        let center_errors: Vec<_> = boxes()
            .filter_map(|(example, index)| {
                let (candidate, size) = (&example.found.items[index], example.found.size);
                let errors = center_error_px(candidate.bbox, example.handles[index]?);
                Some((own_inputs(candidate, size), errors.map(|error| error / long_side(size))))
            })
            .collect();
        let center = (!center_errors.is_empty()).then(|| Ufc::fit(center_errors, classes, seed));
        let (inputs, verdicts): (Vec<_>, Vec<_>) = boxes()
            .map(|(example, index)| (risk_inputs(&edges, &example.found, index).0, example.verdicts[index]))
            .unzip();
        Self { risk: RiskNet::fit(&inputs, &verdicts, classes, seed), edges, center }
    }

    pub fn estimate(&self, image: &Candidates, index: usize) -> Estimate {
        let (inputs, relative) = risk_inputs(&self.edges, image, index);
        let scales = image.items[index].bbox.edge_scales();
        Estimate {
            sigma_px: std::array::from_fn(|edge| relative[edge] * scales[edge]),
            log_odds: self.risk.log_odds(&inputs),
        }
    }

    /// The deviation of a handle's centre, across and down, if the fit saw handles.
    pub fn center_sigma_px(&self, candidate: &Candidate, size: [u32; 2]) -> Option<[f32; 2]> {
        Some(self.center.as_ref()?.sigma(&own_inputs(candidate, size)).map(|sigma| sigma * long_side(size)))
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

fn own_inputs(candidate: &Candidate, size: [u32; 2]) -> Inputs<'_> {
    Inputs { signals: signals::own(candidate, size), appearance: &candidate.features, class: candidate.class }
}

/// The risk's inputs, and the relative deviations among them.
fn risk_inputs<'a>(edges: &Ufc<4>, image: &'a Candidates, index: usize) -> (Inputs<'a>, [f32; 4]) {
    let mut inputs = own_inputs(&image.items[index], image.size);
    let relative = edges.sigma(&inputs);
    inputs.signals.extend(signals::context(image, index));
    inputs.signals.extend(signals::rivals(image, index));
    inputs.signals.extend(relative.map(f32::ln));

    (inputs, relative)
}
