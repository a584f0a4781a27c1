//! Calibrates an estimator's raw outputs on held-out boxes: Platt scaling for the risk, and split conformal prediction
//! for the error bars.

use leeway_core::statistics::{T4_AT_90, quantile};
use leeway_gate::profile::estimator::center_error_px;
use leeway_gate::profile::risk::{Platt, share_false};
use leeway_gate::profile::{HeldOutScaling, INTERVAL_LEVEL};

use crate::predictions::PredictionRow;

/// From held-out boxes, each with its gate's log-odds.
pub fn fit<'a>(rows: impl Iterator<Item = (PredictionRow<'a>, f32)>) -> HeldOutScaling {
    let mut risks = Vec::new();
    let mut edges = Vec::new();
    let mut centers = Vec::new();
    for (row, log_odds) in rows {
        let bbox = row.candidate.bbox;
        risks.extend(share_false(row.verdict).map(|share| (log_odds, share)));
        if let Some(truth) = row.verdict.truth {
            edges.extend((0..4).map(|edge| (bbox.0[edge] - truth.0[edge]).abs() / row.estimate.sigma_px[edge]));
        }
        if let Some((sigma, truth)) = row.estimate.center_sigma_px.zip(row.center_truth()) {
            centers.extend((0..2).map(|axis| center_error_px(bbox, truth)[axis].abs() / sigma[axis]));
        }
    }
    // Split conformal prediction's rank, counting a box's coordinates as one draw.
    let conformal = |ratios: Vec<f32>, per_box: usize| {
        let level = INTERVAL_LEVEL * (1.0 + per_box as f64 / ratios.len() as f64);
        quantile(ratios, level.min(1.0)).unwrap_or(T4_AT_90)
    };
    HeldOutScaling {
        platt: Platt::fit(&risks),
        margin_per_sigma: conformal(edges, 4),
        center_scale_per_sigma: conformal(centers, 2) / T4_AT_90,
    }
}
