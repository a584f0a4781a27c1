//! How well a profile does on labelled images.

use std::collections::BTreeMap;

use serde::Serialize;

use super::estimator::{center_error_px, long_side};
use super::risk::share_false;
use super::{Example, T4_AT_90, evidence};
use crate::bbox::BBox;
use crate::candidate::Candidate;
use crate::decode::parts::HANDLE_LABEL;
use crate::gate::{Gate, IouLevels, Outcome};
use crate::matching::Verdict;
use crate::metrics::{auroc, average_precision, false_removed, mean, quantile};
use crate::profile::{Assessment, INTERVAL_LEVEL};

/// What `calibrate`, `evaluate` and `train` print. A figure with nothing to rest on is `None`.
#[derive(Clone, Debug, Serialize)]
pub struct Figures {
    /// How many images were measured.
    pub images: usize,
    /// How many candidates they hold.
    pub detections: usize,
    /// The gate.
    pub gate: Gate,
    /// What its budget gives on these images, by thresholds that were chosen on others.
    pub outcome: Option<Outcome>,
    /// How well each signal tells false boxes from correct ones.
    pub signals: BTreeMap<&'static str, Ranking>,
    /// The mean gap between `risk` and the share that is false, over ten bins of equal count.
    pub calibration_error: Option<f64>,
    /// The error bars of correct boxes.
    pub intervals: Intervals,
    /// Each labelled class's average precision at IoU 0.5, over the candidates above the score floor.
    pub ap50: BTreeMap<String, f64>,
    /// Handles, judged by their centres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handles: Option<Handles>,
}

/// Means over IoU 0.50 to 0.75.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Ranking {
    /// The share of false boxes removed where 95% of correct ones are kept.
    pub fd_at_cd95: Option<f64>,
    /// The area under the ROC curve.
    pub auroc: Option<f64>,
}

/// Widths are over the box's width or height.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Intervals {
    /// The share of edges inside their margin.
    pub coverage: Option<f64>,
    /// The same for the smallest, middle and largest third of the boxes.
    pub coverage_by_size: [Option<f64>; 3],
    /// The mean margin.
    pub half_width: Option<f64>,
    /// The one margin that covers 90% of these edges, with hindsight.
    pub constant_half_width: Option<f32>,
}

/// Pixels are of the image scaled to 640 on its long side.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Handles {
    /// Average precision, where a centre within 16 px is correct.
    pub ap: f64,
    /// The median distance between the centres of those that are.
    pub median_error_px: Option<f32>,
    /// The share of their x and y errors inside the 90% interval of the predicted Student t.
    pub coverage: Option<f64>,
}

struct Row<'a> {
    candidate: &'a Candidate,
    verdict: Verdict,
    handle: Option<BBox>,
    long_side: f32,
    assessment: Assessment,
}

impl Figures {
    /// `assessments` has one entry for each candidate of each example, in order.
    pub fn measure(examples: &[Example], assessments: &[Assessment], classes: &[String], gate: Gate) -> Self {
        let places = examples.iter().flat_map(|example| (0..example.verdicts.len()).map(move |index| (example, index)));
        let rows: Vec<Row<'_>> = (places.zip(assessments))
            .map(|((example, index), &assessment)| Row {
                candidate: &example.found.items[index],
                verdict: example.verdicts[index],
                handle: example.handles[index],
                long_side: long_side(example.found.size),
                assessment,
            })
            .collect();
        let objects = |class: usize| {
            examples
                .iter()
                .flat_map(|example| &example.objects)
                .filter(|object| object.class == class && !object.ignore)
                .count()
        };
        let ap50 = classes.iter().enumerate().filter_map(|(class, name)| {
            let own = rows.iter().filter(|row| row.candidate.class == class);
            let scored = own.filter_map(|row| Some((row.candidate.score, row.verdict.is_correct(0)?))).collect();
            Some((name.clone(), average_precision(scored, objects(class))?))
        });
        let handle_class = classes.iter().position(|name| name == HANDLE_LABEL);
        Self {
            images: examples.len(),
            detections: rows.len(),
            outcome: Some(
                evidence(examples, assessments.iter().map(|assessment| assessment.risk), classes).outcome(&gate),
            ),
            gate,
            signals: BTreeMap::from([
                ("risk", ranking(&rows, |row| row.assessment.risk)),
                ("score", ranking(&rows, |row| -row.candidate.score)),
                ("entropy", ranking(&rows, |row| row.candidate.entropy)),
                ("aleatoric", ranking(&rows, |row| row.assessment.aleatoric(row.candidate.bbox))),
            ]),
            calibration_error: calibration_error(&rows),
            intervals: intervals(&rows),
            ap50: ap50.collect(),
            handles: handle_class.and_then(|class| handles(&rows, class, objects(class))),
        }
    }
}

fn ranking(rows: &[Row<'_>], doubt: impl Fn(&Row<'_>) -> f32) -> Ranking {
    let at = |level: usize| rows.iter().filter_map(|row| Some((doubt(row), row.verdict.is_correct(level)?))).collect();
    let levels: Vec<Vec<(f32, bool)>> = IouLevels::PAPER.indices().map(at).collect();
    Ranking {
        fd_at_cd95: mean(levels.iter().filter_map(|level| false_removed(level, 0.95))),
        auroc: mean(levels.iter().filter_map(|level| auroc(level))),
    }
}

fn calibration_error(rows: &[Row<'_>]) -> Option<f64> {
    let mut pairs: Vec<(f32, f64)> =
        rows.iter().filter_map(|row| Some((row.assessment.risk, share_false(row.verdict)?))).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let gap = |bin: &[(f32, f64)]| mean(bin.iter().map(|&(risk, share)| f64::from(risk) - share)).map(f64::abs);
    mean(pairs.chunks(pairs.len().div_ceil(10).max(1)).filter_map(gap))
}

fn intervals(rows: &[Row<'_>]) -> Intervals {
    let mut correct: Vec<(&Row<'_>, BBox)> = rows.iter().filter_map(|row| Some((row, row.verdict.truth?))).collect();
    let size = |row: &Row<'_>| row.candidate.bbox.area() / row.long_side.powi(2);
    correct.sort_by(|a, b| size(a.0).total_cmp(&size(b.0)));
    let edges = correct.into_iter().flat_map(|(row, truth)| {
        let (bbox, margin) = (row.candidate.bbox, row.assessment.margin_px);
        (0..4).map(move |edge| {
            [(bbox.0[edge] - truth.0[edge]).abs(), margin[edge]].map(|px| px / bbox.edge_scales()[edge])
        })
    });
    let edges: Vec<[f32; 2]> = edges.collect();
    let coverage = |edges: &[[f32; 2]]| mean(edges.iter().map(|[error, margin]| f64::from(error <= margin)));
    Intervals {
        coverage: coverage(&edges),
        coverage_by_size: [0, 1, 2]
            .map(|third| coverage(&edges[third * edges.len() / 3..(third + 1) * edges.len() / 3])),
        half_width: mean(edges.iter().map(|edge| edge[1].into())),
        constant_half_width: quantile(edges.iter().map(|edge| edge[0]).collect(), INTERVAL_LEVEL),
    }
}

fn handles(rows: &[Row<'_>], class: usize, objects: usize) -> Option<Handles> {
    let own = || rows.iter().filter(|row| row.candidate.class == class);
    let found = || own().filter_map(|row| Some((row, row.handle?)));
    let distances = found().map(|(row, truth)| row.candidate.bbox.center_distance(truth) * 640.0 / row.long_side);
    let covered = found().filter_map(|(row, truth)| {
        let (error, scale) = (center_error_px(row.candidate.bbox, truth), row.assessment.center_scale_px?);
        Some([0, 1].map(|axis| f64::from(error[axis].abs() <= T4_AT_90 * scale[axis])))
    });
    Some(Handles {
        ap: average_precision(own().map(|row| (row.candidate.score, row.handle.is_some())).collect(), objects)?,
        median_error_px: quantile(distances.collect(), 0.5),
        coverage: mean(covered.flatten()),
    })
}
