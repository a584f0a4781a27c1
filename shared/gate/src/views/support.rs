//! How far a view's votes bear a box out.

use leeway_core::bbox::BBox;
use leeway_core::probability::logit;

use super::{View, Views, Vote};
use crate::candidate::{Candidate, Candidates};

/// A vote that scores less says nothing.
const MIN_SCORE: f32 = 0.01;
/// A vote that overlaps a box this much is for the same object.
pub const SAME_OBJECT: f32 = 0.5;
/// How many signals one view gives a box.
const SIGNALS: usize = 13;

/// A view, and its votes in pixels of the picture.
pub struct Seen {
    pub view: View,
    votes: Vec<Vote>,
}

/// A vote that touches a box.
pub struct Overlap {
    pub vote: Vote,
    pub iou: f32,
    /// The most that a box of the vote's class with a higher score overlaps it.
    earlier_iou: f32,
}

impl Seen {
    pub fn new(view: View, mut votes: Vec<Vote>) -> Self {
        votes.retain(|vote| vote.score >= MIN_SCORE);
        votes.iter_mut().for_each(|vote| vote.bbox = view.to_picture(vote.bbox));
        Self { view, votes }
    }

    /// The whole picture, with its own boxes for votes.
    pub fn itself(found: &Candidates) -> Self {
        Self { view: View::Tile { origin: [0; 2], size: found.size.unwrap_or_default() }, votes: Vote::of(found) }
    }

    /// For each box, the votes that touch the part of it that the view shows.
    pub fn overlaps(&self, items: &[Candidate]) -> Vec<Vec<Overlap>> {
        let shown: Vec<BBox> = items.iter().map(|item| self.view.shown(item.bbox)).collect();
        let mut all: Vec<Vec<Overlap>> = items.iter().map(|_| Vec::new()).collect();
        for &vote in &self.votes {
            let ious = shown.iter().map(|bbox| bbox.iou(vote.bbox));
            let mut earlier_iou = 0.0;
            for ((iou, item), own) in ious.zip(items).zip(&mut all).filter(|((iou, _), _)| *iou > 0.0) {
                own.push(Overlap { vote, iou, earlier_iou });
                if item.class == vote.class {
                    earlier_iou = iou.max(earlier_iou);
                }
            }
        }
        all
    }

    fn support(&self, items: &[Candidate]) -> Vec<[f32; SIGNALS]> {
        let of_box =
            |(item, overlaps): (&Candidate, Vec<Overlap>)| support(item, self.view.shown(item.bbox), &overlaps);
        items.iter().zip(self.overlaps(items)).map(of_box).collect()
    }
}

/// For each box: the mirror's support; the mean of the tiles', if there are to be tiles; and how much was seen of it.
/// The mirror stands in for tiles that don't hold the box, and the boxes themselves for a mirror that wasn't run.
pub fn signals(found: &Candidates, seen: &[Seen], views: Views) -> Vec<Vec<f32>> {
    let items = &found.items;
    let (mirror, tiles) = seen.split_at(seen.len().min(1));
    let of_mirror = mirror.first().map_or_else(|| Seen::itself(found).support(items), |mirror| mirror.support(items));
    let of_tiles: Vec<_> = tiles.iter().map(|tile| (tile.view, tile.support(items))).collect();
    let of_box = |(index, (item, of_mirror)): (usize, (&Candidate, [f32; SIGNALS]))| {
        let mut signals = vec![mirror.len() as f32];
        signals.extend(of_mirror);
        if views == Views::Tiles {
            let weighted = || of_tiles.iter().map(|(view, supports)| (view.weight(item.bbox), &supports[index]));
            let total: f32 = weighted().map(|(weight, _)| weight).sum();
            let mean = |at: usize| weighted().map(|(weight, support)| weight * support[at]).sum::<f32>() / total;
            signals.extend(if total > 0.0 { std::array::from_fn(mean) } else { of_mirror });
            signals.push(total.ln_1p());
        }
        signals
    };
    items.iter().zip(of_mirror).enumerate().map(of_box).collect()
}

/// What one view says of a box, of which it shows this part.
fn support(item: &Candidate, shown: BBox, overlaps: &[Overlap]) -> [f32; SIGNALS] {
    let own = || overlaps.iter().filter(|near| near.vote.class == item.class);
    let most = |of: &dyn Fn(&Overlap) -> f32| own().map(of).fold(0.0, f32::max);
    let sum = |of: &dyn Fn(&Overlap) -> f32| own().map(of).sum::<f32>();
    let score_if = |near: &Overlap, counts: bool| if counts { near.vote.score } else { 0.0 };
    let log = |x: f32| (x + 0.01).ln();

    let fit = |near: &Overlap| near.iou * near.iou * near.vote.score;
    let best = own().max_by(|a, b| fit(a).total_cmp(&fit(b)));
    let weight = |near: &Overlap| score_if(near, near.iou >= SAME_OBJECT).powi(2);
    let total = sum(&weight);
    let offset = |near: &Overlap, edge: usize| (near.vote.bbox.0[edge] - shown.0[edge]) / item.bbox.edge_scales()[edge];
    let over_edges = |of: &dyn Fn(usize) -> f32| (0..4).map(of).sum::<f32>() / (4.0 * total);
    let [shift, scatter] = match total > 0.0 {
        true => [
            over_edges(&|edge| sum(&|near| weight(near) * offset(near, edge)).abs()),
            over_edges(&|edge| sum(&|near| weight(near) * offset(near, edge).powi(2))).sqrt(),
        ],
        false => [0.3; 2],
    };
    let rivals = overlaps.iter().filter(|near| near.vote.class != item.class && near.iou >= SAME_OBJECT);
    // COCO's matching, with the votes for true objects.
    let matched = |least: f32| most(&|near| score_if(near, near.iou >= least && near.earlier_iou < least));
    let other_object = |near: &Overlap| score_if(near, near.iou < SAME_OBJECT);
    [
        logit(0.005 + 0.99 * most(&|near| score_if(near, near.iou >= SAME_OBJECT))),
        most(&|near| score_if(near, near.iou >= 0.75)),
        log(sum(&|near| score_if(near, near.iou >= SAME_OBJECT))),
        best.map_or(0.0, |best| best.iou),
        best.map_or(0.0, |best| best.vote.score),
        log(shift),
        log(scatter),
        rivals.map(|near| near.vote.score).fold(0.0, f32::max),
        most(&|near| near.vote.score * ((near.iou - 0.45) / 0.35).clamp(0.0, 1.0)),
        log(1.0 - most(&|near| near.iou).min(1.0)),
        [0.5, 0.6, 0.7].map(matched).iter().sum::<f32>() / 3.0,
        most(&|near| other_object(near) * near.vote.bbox.share_inside(shown)),
        most(&|near| other_object(near) * shown.share_inside(near.vote.bbox)),
    ]
}
