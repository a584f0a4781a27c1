//! One method's ROC at each IoU level: on all the images, and with each of the jackknife's parts left out.

use std::collections::BTreeMap;

use leeway_core::estimate::{Estimate, PARTS};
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

/// The boxes' verdicts and parts, which all methods share.
pub struct Outcomes {
    levels: IouLevels,
    parts: usize,
    /// The distinct verdicts: at each level, 1 for correct or for false, or neither.
    kinds: Vec<Vec<[u32; 2]>>,
    /// For each box, its place among those times [`PARTS`], plus its part. `None` if it isn't judged.
    tags: Vec<Option<u32>>,
}

impl Outcomes {
    /// From each box's verdict and group, of `groups`. Curves of them can be read at these `levels`.
    pub fn new(boxes: impl Iterator<Item = (MatchResult, usize)>, groups: usize, levels: IouLevels) -> Self {
        let mut kinds = Vec::new();
        let mut places = BTreeMap::new();
        let mut tag = |verdict: MatchResult, group: usize| {
            let MatchResult { correct, ignored, loose, .. } = verdict;
            let loose = u16::from_le_bytes([loose.correct, loose.ignored]);
            let key = [correct, ignored, loose].into_iter().fold(0, |key, bits| key << 16 | u64::from(bits));
            let place = *places.entry(key).or_insert_with(|| {
                let at = |level: isize| [true, false].map(|kind| u32::from(verdict.is_correct(level) == Some(kind)));
                kinds.push(levels.indices().map(at).collect());
                kinds.len() - 1
            });
            (place * PARTS + group % PARTS) as u32
        };
        let tags = boxes.map(|(verdict, group)| (verdict.ignored != u16::MAX).then(|| tag(verdict, group))).collect();
        Self { levels, parts: groups.min(PARTS), kinds, tags }
    }

    /// Each box's uncertainty and tag, in rising order, and the moments of each tag's uncertainties.
    fn ranked(&self, uncertainties: impl Iterator<Item = f32>) -> (Vec<(f32, u32)>, Vec<Moments>) {
        let mut rows = Vec::with_capacity(self.tags.len());
        let mut moments = vec![[0.0; 3]; self.kinds.len() * PARTS];
        for (uncertainty, tag) in uncertainties.zip(&self.tags).filter_map(|(own, &tag)| Some((own, tag?))) {
            // Adding zero makes the two zeros one.
            rows.push((uncertainty + 0.0, tag));
            let (own, x) = (&mut moments[tag as usize], f64::from(uncertainty));
            *own = [own[0] + 1.0, own[1] + x, own[2] + x * x];
        }
        radsort::sort_by_key(&mut rows, |row| row.0);
        (rows, moments)
    }
}

impl Separation {
    /// From the uncertainty of each of those boxes.
    pub fn new(uncertainties: impl Iterator<Item = f32>, outcomes: &Outcomes) -> Self {
        let Outcomes { levels, parts, ref kinds, .. } = *outcomes;
        let (rows, tag_moments) = outcomes.ranked(uncertainties);
        let [fine, coarse] = [STEPS, JACKKNIFE_STEPS].map(|most| step_ends(&rows, most));
        let tags: Vec<[u32; 2]> = rows.iter().map(|&(_, tag)| [tag / PARTS as u32, tag % PARTS as u32]).collect();
        let mut curves = Self { first: levels.indices().start, whole: Vec::new(), without: vec![Vec::new(); parts] };
        let mut kept = vec![[0; 2]; tags.len() + 1];
        let mut kept_of_parts = vec![[[0; 2]; PARTS]; coarse.len()];
        for level in 0..levels.indices().len() {
            let kinds: Vec<[u32; 2]> = kinds.iter().map(|kind| kind[level]).collect();
            let plus = |a: [u32; 2], b: [u32; 2]| [a[0] + b[0], a[1] + b[1]];
            let mut total = [0; 2];
            let mut of_parts = [[0; 2]; PARTS];
            for (step, saved) in coarse.windows(2).zip(&mut kept_of_parts[1..]) {
                for (&[kind, part], kept) in tags[step[0]..step[1]].iter().zip(&mut kept[step[0] + 1..]) {
                    total = plus(total, kinds[kind as usize]);
                    of_parts[part as usize] = plus(of_parts[part as usize], kinds[kind as usize]);
                    *kept = total;
                }
                *saved = of_parts;
            }
            let moments = moments_of_parts(&tag_moments, &kinds);
            let moments_without = |left_out: usize| -> [Moments; 2] {
                let others = || moments.iter().enumerate().filter(|&(part, _)| part != left_out);
                [0, 1].map(|kind| [0, 1, 2].map(|power| others().map(|(_, own)| own[kind][power]).sum()))
            };
            curves.whole.push(Roc::new(fine.iter().map(|&end| kept[end]).collect(), moments_without(PARTS)));
            let totals: Vec<[u32; 2]> = coarse.iter().map(|&end| kept[end]).collect();
            for (part, without) in curves.without.iter_mut().enumerate() {
                let steps = totals.iter().zip(&kept_of_parts);
                let kept = steps.map(|(total, own)| [total[0] - own[part][0], total[1] - own[part][1]]);
                without.push(Roc::new(kept.collect(), moments_without(part)));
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

/// Each part's moments of its correct and of its false boxes, from each tag's.
fn moments_of_parts(of_tags: &[Moments], kinds: &[[u32; 2]]) -> [[Moments; 2]; PARTS] {
    let mut moments = [[[0.0; 3]; 2]; PARTS];
    for (kind, of_parts) in kinds.iter().zip(of_tags.chunks(PARTS)) {
        let Some(side) = kind.iter().position(|&count| count > 0) else { continue };
        for (sums, own) in moments.iter_mut().zip(of_parts) {
            sums[side] = [0, 1, 2].map(|power| sums[side][power] + own[power]);
        }
    }
    moments
}

/// Zero, and then the ends of runs of about equal length that don't split a tie.
fn step_ends(rows: &[(f32, u32)], most: usize) -> Vec<usize> {
    let least = rows.len().div_ceil(most);
    let next = |&start: &usize| {
        let end = Some((start + least).min(rows.len())).filter(|&end| end > start)?;
        Some(end + rows[end..].iter().take_while(|row| row.0 == rows[end - 1].0).count())
    };
    std::iter::successors(Some(0), next).collect()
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
            let boxes = rows.iter().enumerate().map(|(at, row)| (MatchResult { correct: row.1.into(), ..Default::default() }, at));
            let curves = Separation::new(rows.iter().map(|row| row.0), &Outcomes::new(boxes, rows.len(), IouLevels::HALF));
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
