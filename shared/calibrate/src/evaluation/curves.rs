//! The numbers behind the report's plots.

use leeway_core::estimate::Estimate;
use leeway_core::statistics::mean;
use leeway_gate::IouLevels;
use leeway_gate::bound::Proportion;
use leeway_gate::profile::risk::share_false;
use serde::Serialize;

use super::roc::Roc;
use super::separation::Separation;
use crate::predictions::Assessed;

/// The histograms' bins, from a risk of 0 to 1.
pub const BINS: usize = 25;

/// An estimate at each of some `x`.
pub type Curve = Vec<(f64, Estimate)>;

/// The gate's curve, and the score's.
#[derive(Clone, Debug, Serialize)]
pub struct CurvePair {
    /// Of `risk`.
    pub gate: Curve,
    /// Of the confidence score.
    pub score: Curve,
}

/// What is plotted.
#[derive(Clone, Debug, Serialize)]
pub struct Curves {
    /// How many correct boxes, at the gate's first IoU level, lie in each bin of risk.
    pub correct: [usize; BINS],
    /// The same for false boxes.
    #[serde(rename = "false")]
    pub wrong: [usize; BINS],
    /// The share of false boxes removed against that of correct ones, at that level.
    pub roc: CurvePair,
    /// FD@CD against the budget, over IoU 0.50 to 0.75.
    pub fd_at_cd: CurvePair,
    /// CD@FD, likewise.
    pub cd_at_fd: CurvePair,
    /// The share that is false against the mean risk, in ten bins of equal count.
    pub reliability: Curve,
}

impl Curves {
    pub(super) fn measure<'a>(
        rows: impl Iterator<Item = Assessed<'a>>,
        groups: usize,
        level: isize,
        [gate, score]: [&Separation; 2],
    ) -> Self {
        let mut histograms = [[0; BINS]; 2];
        let mut risks = Vec::new();
        for Assessed { row, assessment, .. } in rows {
            if let Some(is_correct) = row.verdict.is_correct(level) {
                histograms[usize::from(is_correct)][((assessment.risk * BINS as f32) as usize).min(BINS - 1)] += 1;
            }
            risks.extend(share_false(row.verdict).map(|share| (assessment.risk, share, row.group as u32)));
        }
        radsort::sort_by_key(&mut risks, |row| row.0);
        let reliability = risks.chunks(risks.len().div_ceil(10).max(1)).filter_map(|bin| {
            let share = Proportion::of(groups, bin.iter().map(|&(_, share, group)| (group as usize, share, 1.0)));
            Some((mean(bin.iter().map(|row| row.0.into()))?, share.with_interval()?))
        });
        let pair = |levels: IouLevels, xs: Vec<f64>, of: fn(&Roc, f64) -> f64| {
            let curve = |curves: &Separation| {
                xs.iter().filter_map(|&x| Some((x, curves.read(levels, |roc| of(roc, x)).with_interval()?))).collect()
            };
            CurvePair { gate: curve(gate), score: curve(score) }
        };
        let budgets = || (50..100).step_by(5).chain(96..100).map(|percent| f64::from(percent) / 100.0).collect();
        let lost = (0..10).chain((10..=100).step_by(5)).map(|percent| f64::from(percent) / 100.0).collect();
        Self {
            wrong: histograms[0],
            correct: histograms[1],
            roc: pair(IouLevels::only(level), lost, |roc, lost| roc.false_removed(1.0 - lost)),
            fd_at_cd: pair(IouLevels::PAPER, budgets(), Roc::false_removed),
            cd_at_fd: pair(IouLevels::PAPER, budgets(), Roc::correct_kept),
            reliability: reliability.collect(),
        }
    }

    /// The mean gap between `risk` and the share that is false.
    pub(super) fn calibration_error(&self) -> Option<f64> {
        mean(self.reliability.iter().map(|(risk, share)| (risk - share.estimate).abs()))
    }
}
