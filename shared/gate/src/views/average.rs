//! Averages each box over the views that show it.

use leeway_core::bbox::BBox;

use super::support::{Overlap, SAME_OBJECT, Seen};
use crate::candidate::{Candidate, Candidates};

/// A box after its views.
pub struct Average {
    /// Each edge is the mean over the views that show it, by squared score.
    pub bbox: BBox,
    /// How widely each edge scatters among them, over the box's size.
    pub signals: [f32; 4],
}

/// One for each box. If any view was run, the first pass counts as one too. So the duplicates of an object are drawn to
/// one place, where they are plain to see and the best-scored of them is the one that fits.
pub fn boxes(found: &Candidates, seen: &[Seen]) -> Vec<Average> {
    let items = &found.items;
    let first_pass = (!seen.is_empty()).then(|| Seen::itself(found));
    let overlaps: Vec<_> = first_pass.iter().chain(seen).map(|seen| (seen.view, seen.overlaps(items))).collect();
    let average = |(index, item): (usize, &Candidate)| {
        // For each edge, the sums of the weights, and of the weighted offsets and their squares.
        let mut sums = [[f32::MIN_POSITIVE, 0.0, 0.0]; 4];
        for (view, overlaps) in overlaps.iter().filter(|(view, _)| view.weight(item.bbox) > 0.0) {
            let counts = |near: &&Overlap| near.vote.class == item.class && near.iou >= SAME_OBJECT;
            let votes = || overlaps[index].iter().filter(counts).map(|near| (near.vote.score.powi(2), near.vote.bbox));
            // A view weighs as its best vote does, however many it has.
            let best = votes().map(|(weight, _)| weight).fold(0.0, f32::max);
            let total: f32 = votes().map(|(weight, _)| weight).sum();
            let shown = view.shown(item.bbox);
            for edge in (0..4).filter(|&edge| total > 0.0 && shown.0[edge] == item.bbox.0[edge]) {
                let offset = votes().map(|(weight, bbox)| weight * (bbox.0[edge] - shown.0[edge])).sum::<f32>() / total;
                let [weights, offsets, squares] = sums[edge];
                sums[edge] = [weights + best, offsets + best * offset, squares + best * offset * offset];
            }
        }
        let shifts = sums.map(|[weights, offsets, _]| offsets / weights);
        let deviation = |edge: usize| (sums[edge][2] / sums[edge][0] - shifts[edge].powi(2)).max(0.0).sqrt();
        Average {
            bbox: BBox(std::array::from_fn(|edge| item.bbox.0[edge] + shifts[edge])),
            signals: std::array::from_fn(|edge| (deviation(edge) / item.bbox.edge_scales()[edge] + 0.005).ln()),
        }
    };
    items.iter().enumerate().map(average).collect()
}
