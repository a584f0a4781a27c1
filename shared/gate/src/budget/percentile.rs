//! Where one box falls among the held-out ones, by which a verdict can be explained.

use leeway_core::order;

use super::{Evidence, IouLevels};

/// How many held-out boxes count as like a given one.
const NEIGHBOURS: usize = 200;

/// The risks of the held-out boxes, rising: first those that are correct at one IoU level, and then the false ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Risks([Vec<f32>; 2]);

/// Each pair is of correct boxes, and then of false ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RiskPercentile {
    /// The shares that have a lower risk; 0 of no boxes.
    pub safer: [f64; 2],
    /// The counts among the boxes that are nearest in risk.
    pub nearest: [usize; 2],
}

impl Evidence {
    /// As judged at the loosest of these levels.
    pub fn risks(&self, iou: IouLevels) -> Risks {
        Risks([true, false].map(|correct| {
            let rows = self.rows.iter().filter(|row| row.is_correct(iou.indices().start) == Some(correct));
            let mut risks: Vec<f32> = rows.map(|row| row.risk).collect();
            risks.sort_by_cached_key(|&risk| order::rising(risk));
            risks
        }))
    }
}

impl Risks {
    /// The counts in equal bins from 0 to 1.
    pub fn histograms<const BINS: usize>(&self) -> [[usize; BINS]; 2] {
        self.0.each_ref().map(|risks| {
            let mut counts = [0; BINS];
            risks.iter().for_each(|risk| counts[((risk * BINS as f32) as usize).min(BINS - 1)] += 1);
            counts
        })
    }

    /// Of a box with this risk. Boxes that tie with the farthest of its neighbours all count, so that no order does.
    pub fn percentile(&self, risk: f32) -> RiskPercentile {
        let mut gaps: Vec<f32> = self.0.iter().flatten().map(|other| (other - risk).abs()).collect();
        let count = NEIGHBOURS.min(gaps.len().div_ceil(10));
        let reach = count.checked_sub(1).map_or(0.0, |last| *gaps.select_nth_unstable_by(last, f32::total_cmp).1);
        let share = |risks: &Vec<f32>| risks.partition_point(|&other| other < risk) as f64 / risks.len().max(1) as f64;
        RiskPercentile {
            safer: self.0.each_ref().map(share),
            nearest: self.0.each_ref().map(|risks| risks.iter().filter(|&other| (other - risk).abs() <= reach).count()),
        }
    }
}
