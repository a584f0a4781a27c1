//! One method's ROC at each IoU level: on all the images, and with each of the jackknife's parts left out.

use leeway_core::estimate::{Estimate, PARTS};
use leeway_core::order;
use leeway_core::statistics::mean;
use leeway_gate::IouLevels;
use leeway_gate::matching::MatchResult;

use super::roc::{Moments, Roc};

/// A curve has at most about this many steps, which makes it exact up to as many boxes.
const STEPS: usize = 50_000;
/// The same for the jackknife's curves, which give only the intervals.
const JACKKNIFE_STEPS: usize = 2_000;

/// The curves of one uncertainty.
#[derive(Clone, Debug)]
pub struct Separation {
    /// The lowest level that it has.
    first: isize,
    /// By level.
    whole: Vec<Option<Roc>>,
    /// By part, then by level.
    without: Vec<Vec<Option<Roc>>>,
}

struct RankedBox {
    uncertainty: f32,
    part: u8,
    /// Bit `i` is for the `i`th of the levels.
    correct: u32,
    ignored: u32,
}

impl Separation {
    /// From each box's uncertainty, verdict and group, of `groups`. It can be read at these `levels`.
    pub fn new(boxes: impl Iterator<Item = (f32, MatchResult, usize)>, groups: usize, levels: IouLevels) -> Self {
        let bits = |verdict: MatchResult, kind: Option<bool>| {
            levels.indices().rev().fold(0, |bits, level| bits << 1 | u32::from(verdict.is_correct(level) == kind))
        };
        let judged = boxes.filter(|(_, verdict, _)| verdict.ignored != u16::MAX);
        let mut rows: Vec<RankedBox> = judged
            .map(|(uncertainty, verdict, group)| RankedBox {
                uncertainty,
                part: (group % PARTS) as u8,
                correct: bits(verdict, Some(true)),
                ignored: bits(verdict, None),
            })
            .collect();
        rows.sort_by_cached_key(|row| order::rising(row.uncertainty));
        let parts = groups.min(PARTS);
        let (fine, coarse) = (steps(&rows, STEPS), steps(&rows, JACKKNIFE_STEPS));
        let mut curves = Self { first: levels.indices().start, whole: Vec::new(), without: vec![Vec::new(); parts] };
        for level in 0..levels.indices().len() {
            let kind =
                |row: &RankedBox| (row.ignored >> level & 1 == 0).then_some(usize::from(row.correct >> level & 1 == 0));
            let count = |step: &[RankedBox]| {
                let mut counts = [0; 2];
                step.iter().filter_map(kind).for_each(|kind| counts[kind] += 1);
                counts
            };
            let mut moments = [[[0.0; 3]; 2]; PARTS];
            let mut counts = vec![[[0; 2]; PARTS]; coarse.len()];
            for (step, counts) in coarse.iter().zip(&mut counts) {
                for (row, kind) in step.iter().filter_map(|row| Some((row, kind(row)?))) {
                    let uncertainty = f64::from(row.uncertainty);
                    let own = &mut moments[usize::from(row.part)][kind];
                    *own = [own[0] + 1.0, own[1] + uncertainty, own[2] + uncertainty * uncertainty];
                    counts[usize::from(row.part)][kind] += 1;
                }
            }
            let moments_without = |left_out: usize| -> [Moments; 2] {
                let others = || moments.iter().enumerate().filter(|&(part, _)| part != left_out);
                [0, 1].map(|kind| [0, 1, 2].map(|power| others().map(|(_, own)| own[kind][power]).sum()))
            };
            let totals: Vec<[u32; 2]> =
                counts.iter().map(|parts| [0, 1].map(|kind| parts.iter().map(|own| own[kind]).sum())).collect();
            curves.whole.push(Roc::new(fine.iter().map(|step| count(step)), moments_without(PARTS)));
            for (part, without) in curves.without.iter_mut().enumerate() {
                let counts =
                    counts.iter().zip(&totals).map(|(own, total)| [0, 1].map(|kind| total[kind] - own[part][kind]));
                without.push(Roc::new(counts, moments_without(part)));
            }
        }
        curves
    }

    /// An estimate of the curves, averaged over those of `levels` that have both correct and false boxes.
    pub fn read(&self, levels: IouLevels, of: impl Fn(&Roc) -> f64) -> Jackknifed {
        let read = |curves: &Vec<Option<Roc>>| {
            mean(levels.indices().filter_map(|level| curves[(level - self.first) as usize].as_ref()).map(&of))
        };
        Jackknifed { whole: read(&self.whole), without: self.without.iter().map(read).collect() }
    }
}

/// Runs of about equal length that don't split a tie.
fn steps(rows: &[RankedBox], most: usize) -> Vec<&[RankedBox]> {
    let least = rows.len().div_ceil(most);
    let mut rest = rows;
    let mut steps = Vec::new();
    while let Some(last) = rest.get(least.min(rest.len()).wrapping_sub(1)) {
        let start = least.min(rest.len());
        let (step, after) =
            rest.split_at(start + rest[start..].iter().take_while(|row| row.uncertainty == last.uncertainty).count());
        steps.push(step);
        rest = after;
    }
    steps
}

/// An estimate on all the images, and with each part left out.
#[derive(Clone, Debug)]
pub struct Jackknifed {
    whole: Option<f64>,
    without: Vec<Option<f64>>,
}

impl Jackknifed {
    /// With its interval.
    pub fn with_interval(&self) -> Option<Estimate> {
        Some(Estimate::jackknife(self.whole?, self.without.iter().flatten().copied(), [0.0, 1.0]))
    }

    /// Its lead over another on the same images. Pairing the parts makes the interval narrower than either's.
    pub fn gain(&self, other: &Self) -> Option<Estimate> {
        let without = self.without.iter().zip(&other.without).filter_map(|(own, other)| Some((*own)? - (*other)?));
        Some(Estimate::jackknife(self.whole? - other.whole?, without, [-1.0, 1.0]))
    }
}

#[cfg(test)]
mod tests {
    use leeway_core::statistics::false_removed;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_curve_agrees_with_counting(rows in prop::collection::vec((0_u8..6, any::<bool>()), 0..40), share in 0.01..1.0) {
            let rows: Vec<(f32, bool)> = rows.into_iter().map(|(uncertainty, correct)| (f32::from(uncertainty), correct)).collect();
            let boxes = rows.iter().enumerate().map(|(at, row)| (row.0, MatchResult { correct: row.1.into(), ..Default::default() }, at));
            let curves = Separation::new(boxes, rows.len(), IouLevels::HALF);
            let read = |of: &dyn Fn(&Roc) -> f64| curves.read(IouLevels::HALF, of).whole;
            let pairs = rows.iter().filter(|a| a.1).flat_map(|a| rows.iter().filter(|b| !b.1).map(move |b| (a.0, b.0)));
            let wins = mean(pairs.map(|(correct, wrong)| if wrong == correct { 0.5 } else { f64::from(wrong > correct) }));
            let mirrored: Vec<(f32, bool)> = rows.iter().map(|row| (-row.0, !row.1)).collect();
            for (found, counted) in [
                (read(&Roc::auroc), wins),
                (read(&|roc| roc.false_removed(share)), false_removed(&rows, share)),
                (read(&|roc| roc.correct_kept(share)), false_removed(&mirrored, share)),
            ] {
                prop_assert!((found.unwrap_or(9.0) - counted.unwrap_or(9.0)).abs() < 1e-12, "{found:?} against {counted:?}");
            }
        }
    }
}
