//! Whether the error bars cover what they say.

use leeway_core::bbox::BBox;
use leeway_core::estimate::Estimate;
use leeway_core::order;
use leeway_core::statistics::{T4_AT_90, average_precision, mean, quantile};
use leeway_gate::bound::Proportion;
use leeway_gate::profile::INTERVAL_LEVEL;
use leeway_gate::profile::estimator::{center_error_px, long_side};
use serde::Serialize;

use crate::predictions::Assessed;

/// The error bars of boxes that are correct at IoU 0.5. Widths are over the box's width or height.
#[derive(Clone, Debug, Serialize)]
pub struct Intervals {
    /// The share of edges inside their margin.
    pub coverage: Option<f64>,
    /// Its interval.
    pub coverage_bounds: Option<[f64; 2]>,
    /// The same share for the smallest, middle and largest third of the boxes.
    pub coverage_by_size: [Option<f64>; 3],
    /// The same, with intervals, for all edges, those thirds, each edge, and the kept and rejected boxes.
    pub subsets: Vec<(&'static str, Estimate)>,
    /// The mean margin.
    pub half_width: Option<f64>,
    /// The one margin that covers 90% of these edges, with hindsight.
    pub constant_half_width: Option<f32>,
}

struct CorrectBox {
    group: usize,
    size: f32,
    is_kept: bool,
    errors: [f32; 4],
    margins: [f32; 4],
}

impl Intervals {
    pub(super) fn measure<'a>(rows: impl Iterator<Item = Assessed<'a>>, groups: usize) -> Self {
        let correct = rows.filter_map(|Assessed { row, assessment, is_kept }| {
            let bbox = row.candidate.bbox;
            let truth = row.verdict.truth?;
            Some(CorrectBox {
                group: row.group,
                size: bbox.area() / row.example.found.size.map_or(1.0, long_side).powi(2),
                is_kept,
                errors: std::array::from_fn(|edge| (bbox.0[edge] - truth.0[edge]).abs() / bbox.edge_scales()[edge]),
                margins: std::array::from_fn(|edge| assessment.margin_px[edge] / bbox.edge_scales()[edge]),
            })
        });
        let mut boxes: Vec<CorrectBox> = correct.collect();
        boxes.sort_by_cached_key(|it| order::rising(it.size));
        let coverage = |boxes: &[CorrectBox], counts: &dyn Fn(&CorrectBox, usize) -> bool| {
            let edges = boxes
                .iter()
                .flat_map(|own| (0..4).map(move |edge| (own, edge)))
                .filter(|&(own, edge)| counts(own, edge));
            Proportion::of(
                groups,
                edges.map(|(own, edge)| (own.group, f64::from(own.errors[edge] <= own.margins[edge]), 1.0)),
            )
            .with_interval()
        };
        let all = coverage(&boxes, &|_, _| true);
        let thirds = [0, 1, 2]
            .map(|third| coverage(&boxes[third * boxes.len() / 3..(third + 1) * boxes.len() / 3], &|_, _| true));
        let edges = [0, 1, 2, 3].map(|which| coverage(&boxes, &|_, edge| edge == which));
        let fates = [true, false].map(|is_kept| coverage(&boxes, &|own, _| own.is_kept == is_kept));
        let names = ["all", "small", "middle", "large", "left", "top", "right", "bottom", "kept", "rejected"];
        let subsets = names.into_iter().zip([all].into_iter().chain(thirds).chain(edges).chain(fates));
        Self {
            coverage: all.map(|estimate| estimate.estimate),
            coverage_bounds: all.map(|estimate| estimate.bounds),
            coverage_by_size: thirds.map(|third| Some(third?.estimate)),
            subsets: subsets.filter_map(|(name, estimate)| Some((name, estimate?))).collect(),
            half_width: mean(boxes.iter().flat_map(|own| own.margins).map(f64::from)),
            constant_half_width: quantile(boxes.iter().flat_map(|own| own.errors).collect(), INTERVAL_LEVEL),
        }
    }
}

/// The class that is located by its centre, judged by its centres. Pixels are of the image scaled to 640 on its long side.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CenterAccuracy {
    /// Average precision, where a centre within 16 px is correct.
    pub ap: f64,
    /// The median distance between the centres of those that are.
    pub median_error_px: Option<f32>,
    /// The share of their x and y errors inside the 90% interval of the predicted Student t.
    pub coverage: Option<f64>,
}

impl CenterAccuracy {
    /// From the rows of that class, which has this many true objects.
    pub(super) fn measure(rows: &[Assessed<'_>], objects: usize) -> Option<Self> {
        let truth = |own: &Assessed<'_>| own.row.center_truth();
        let found: Vec<(&Assessed<'_>, BBox)> = rows.iter().filter_map(|own| Some((own, truth(own)?))).collect();
        let distances = found.iter().filter_map(|(Assessed { row, .. }, truth)| {
            Some(row.candidate.bbox.center_distance(*truth) * 640.0 / long_side(row.example.found.size?))
        });
        let covered = found.iter().filter_map(|(own, truth)| {
            let error = center_error_px(own.row.candidate.bbox, *truth);
            let scale = own.assessment.center_scale_px?;
            Some([0, 1].map(|axis| f64::from(error[axis].abs() <= T4_AT_90 * scale[axis])))
        });
        Some(Self {
            ap: average_precision(
                rows.iter().map(|own| (own.row.candidate.score, truth(own).is_some())).collect(),
                objects,
            )?,
            median_error_px: quantile(distances.collect(), 0.5),
            coverage: mean(covered.flatten()),
        })
    }
}
