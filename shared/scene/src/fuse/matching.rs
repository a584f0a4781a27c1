//! Which of several possible pairings of two scenes' parts is the right one, and how sure that is.
//!
//! Each pairing is weighed as a whole, as in joint probabilistic data association. One look's errors are largely a shift
//! of all its parts, so the nearest handle may be the wrong one while the pattern of handles still shows the right one.

use glam::DVec4;
use leeway_core::order;
use leeway_core::statistics::SCENE_DOF;

use super::UNMOVED;
use super::pairing::{Candidate, PICTURE_CORRELATION, Pair, candidates, cheapest_first, compared, overlaps};
use crate::{KindSource, Part};

/// A part's counterpart is in doubt if the pairings that give it another, or none, have this chance together.
const MAX_RIVAL_CHANCE: f64 = 0.05;
/// The odds of one part that both looks show at one place, against two parts that one look each has missed.
const PAIR_ODDS: f64 = 200.0;
/// How often two looks at one part differ: in given kinds, in kinds that a picture settled, in the bar, and wholly in
/// the front.
const OTHER_GIVEN_KIND: f64 = 0.02;
const OTHER_INFERRED_KIND: f64 = 0.1;
const OTHER_BAR: f64 = 0.1;
const OTHER_FRONT: f64 = 0.02;
/// So many shifts are tried: the most, unless that would sort more than `MAX_SORTED` candidates in all.
const TRIED_SHIFTS: [usize; 2] = [4, 64];
const MAX_SORTED: usize = 200_000;

/// What speaks for two parts being one.
struct Evidence {
    pair: Pair,
    /// From the earlier to the newer (out, right, up, yaw), and the scales of that difference.
    apart: DVec4,
    scales: DVec4,
    /// The log odds, if the two were at one place.
    likeness: f64,
}

impl Evidence {
    fn new(earlier: &Part, newer: &Part, pair: Pair) -> Self {
        let axes = compared(earlier, newer, newer.closed());
        let of_kinds = match [earlier.kind_source, newer.kind_source] {
            sources if earlier.kind == newer.kind || sources.contains(&KindSource::Ambiguous) => 1.0,
            [KindSource::Given, KindSource::Given] => OTHER_GIVEN_KIND,
            _ => OTHER_INFERRED_KIND,
        };
        let of_bars = if earlier.handle_axis == newer.handle_axis { 1.0 } else { OTHER_BAR };
        let [of_smaller, of_larger] = overlaps(earlier, newer);
        Self {
            pair,
            apart: axes.map(|[before, after]| after.center - before.center).into(),
            scales: axes.map(|[before, after]| before.scale.hypot(after.scale)).into(),
            likeness: (PAIR_ODDS * of_kinds * of_bars * (of_smaller * of_larger).max(OTHER_FRONT)).ln(),
        }
    }
}

/// The log odds of these pairs together, once `shift` is taken from each. Along each axis the differences are a
/// multivariate Student t with one correlation, whose density is taken relative to its peak.
fn log_odds(pairs: &[&Evidence], shift: DVec4) -> f64 {
    let count = pairs.len() as f64;
    let errors = || pairs.iter().map(|it| (it.apart - shift) / it.scales);
    let sum: DVec4 = errors().sum();
    let squares: DVec4 = errors().map(|error| error * error).sum();
    let common = PICTURE_CORRELATION / (1.0 + (count - 1.0) * PICTURE_CORRELATION);
    let mahalanobis = (squares - common * sum * sum) / (1.0 - PICTURE_CORRELATION);
    let surprise = mahalanobis.map(|squared| (squared / SCENE_DOF).ln_1p()).element_sum() * (SCENE_DOF + count) / 2.0;
    pairs.iter().map(|it| it.likeness).sum::<f64>() - surprise
}

/// The pairings that may be right, each with its log odds. There is at least one, and the likeliest is first.
pub(super) struct Matching(Vec<(f64, Vec<Pair>)>);

impl Matching {
    /// Each pair that has a rival proposes its own shift, under which the rest are paired.
    pub fn new(earlier: &[Part], newer: &[Part]) -> Self {
        let weighed = |Candidate { pair, .. }| Evidence::new(&earlier[pair.0], &newer[pair.1], pair);
        let mut all: Vec<Evidence> = candidates(earlier, newer, UNMOVED).into_iter().map(weighed).collect();
        let place = |&(before, after): &Pair| (before * newer.len() + after) as i64;
        all.sort_by_cached_key(|it| place(&it.pair));
        let mut claims = [vec![0; earlier.len()], vec![0; newer.len()]];
        for Evidence { pair: (before, after), .. } in &all {
            claims[0][*before] += 1;
            claims[1][*after] += 1;
        }
        let tried = (MAX_SORTED / all.len().max(1)).clamp(TRIED_SHIFTS[0], TRIED_SHIFTS[1]);
        let contested = all.iter().filter(|it| claims[0][it.pair.0] + claims[1][it.pair.1] > 2).take(tried);
        let pairing = |anchor: Option<&Evidence>| {
            let shift = anchor.map_or(DVec4::ZERO, |anchor| anchor.apart);
            let candidate = |it: &Evidence| {
                let is_anchor = anchor.is_some_and(|anchor| anchor.pair == it.pair);
                Candidate { pair: it.pair, cost: if is_anchor { f64::MIN } else { -log_odds(&[it], shift) } }
            };
            let mut pairs = cheapest_first(all.iter().map(candidate).collect());
            pairs.sort_by_cached_key(place);
            pairs
        };
        let mut pairings: Vec<Vec<Pair>> = contested.map(Some).chain([None]).map(pairing).collect();
        pairings.sort_unstable();
        pairings.dedup();
        let with_odds = |pairs: Vec<Pair>| {
            let chosen: Vec<&Evidence> = all.iter().filter(|it| pairs.binary_search(&it.pair).is_ok()).collect();
            (log_odds(&chosen, DVec4::ZERO), pairs)
        };
        let mut ranked: Vec<_> = pairings.into_iter().map(with_odds).collect();
        ranked.sort_by_cached_key(|it| !order::wide(it.0));
        Self(ranked)
    }

    /// The likeliest pairing.
    pub fn pairs(&self) -> &[Pair] {
        &self.0[0].1
    }

    /// The chance that the right pairing is one of these.
    fn chance(&self, is_counted: impl Fn(&[Pair]) -> bool) -> f64 {
        let odds = |(log_odds, _): &(f64, Vec<Pair>)| (log_odds - self.0[0].0).exp();
        self.0.iter().filter(|it| is_counted(&it.1)).map(odds).sum::<f64>() / self.0.iter().map(odds).sum::<f64>()
    }

    /// Whether this earlier part's counterpart, or its lack of one, is in doubt.
    pub fn is_unsure_of(&self, earlier: usize) -> bool {
        let likeliest = counterpart(self.pairs(), earlier);
        self.chance(|pairs| counterpart(pairs, earlier) != likeliest) > MAX_RIVAL_CHANCE
    }

    /// The newer part that this earlier one is, in the likeliest pairing in which it isn't `other_than`.
    pub fn likeliest(&self, earlier: usize, other_than: Option<usize>) -> Option<usize> {
        self.0.iter().filter_map(|(_, pairs)| counterpart(pairs, earlier)).find(|&newer| Some(newer) != other_than)
    }

    /// Keeps the pairings that have this pair, if it is the likeliest or settles a doubt.
    pub fn settle(&mut self, pair: Pair) {
        let is_open = self.is_unsure_of(pair.0) || self.pairs().contains(&pair);
        if is_open && self.0.iter().any(|(_, pairs)| pairs.contains(&pair)) {
            self.0.retain(|(_, pairs)| pairs.contains(&pair));
        }
    }
}

pub(super) fn counterpart(pairs: &[Pair], earlier: usize) -> Option<usize> {
    pairs.iter().find(|(before, _)| *before == earlier).map(|&(_, after)| after)
}
