//! DETR's input size, and its queries as candidates.

use leeway_core::bbox::BBox;
use leeway_core::probability::{entropy_bits, logit, softmax};

use crate::candidate::{Candidate, Candidates, Epistemic, own_first};
use crate::class_names::COCO_CLASSES;
use crate::views::{View, Vote};

/// Candidates that score less are dropped.
pub const SCORE_FLOOR: f32 = 0.3;
/// Decoder layers.
pub const LAYERS: usize = 6;
/// Object queries.
pub const QUERIES: usize = 100;
/// Features a query.
pub const WIDTH: usize = 256;
/// COCO's 91 ids, each at its own place, and "no object".
pub const LOGITS: usize = 92;

/// The size that DETR was evaluated at: 800 on the short side, unless the long side would pass 1333.
/// A side is never under 32, the backbone's stride.
pub fn input_size(size: [u32; 2]) -> [u32; 2] {
    size_at(size, 1.0)
}

/// The size for a further view, whose pixels are this many. It is smaller, so that the view costs a part of a pass.
pub fn view_input_size(size: [u32; 2], view: View) -> [u32; 2] {
    size_at(size, if matches!(view, View::Mirror { .. }) { 0.64 } else { 0.8 })
}

/// That share of the [`input_size`].
fn size_at(size: [u32; 2], share: f64) -> [u32; 2] {
    let [short, long] = [size[0].min(size[1]), size[0].max(size[1])].map(f64::from);
    let scale = share * (800.0 / short).min(1333.0 / long);
    size.map(|side| {
        let exact = f64::from(side) * scale;
        (if f64::from(side) == short { exact.round() } else { (exact + 1e-6).floor() } as u32).max(32)
    })
}

/// The network's outputs, row-major.
#[derive(Clone, Copy, Debug)]
pub struct Outputs<'a> {
    /// `[LAYERS, QUERIES, 92]`.
    pub logits: &'a [f32],
    /// `[LAYERS, QUERIES, 4]`: centre and size as shares of the image.
    pub boxes: &'a [f32],
    /// `[QUERIES, WIDTH]` of the last layer.
    pub features: &'a [f32],
    /// `[passes, QUERIES, 92]` of the last layer under dropout; empty without it.
    pub pass_logits: &'a [f32],
    /// `[passes, QUERIES, 4]`, likewise.
    pub pass_boxes: &'a [f32],
}

impl<'a> Outputs<'a> {
    /// Splits the tensors, laid end to end.
    pub fn from_flat(flat: &'a [f32]) -> Self {
        let (logits, rest) = flat.split_at(LAYERS * QUERIES * LOGITS);
        let (boxes, rest) = rest.split_at(LAYERS * QUERIES * 4);
        let (features, passes) = rest.split_at(QUERIES * WIDTH);
        let (pass_logits, pass_boxes) = passes.split_at(passes.len() / (LOGITS + 4) * LOGITS);
        Self { logits, boxes, features, pass_logits, pass_boxes }
    }

    /// One query's logits at one layer.
    pub fn logits(&self, layer: usize, query: usize) -> &'a [f32] {
        &self.logits[(layer * QUERIES + query) * LOGITS..][..LOGITS]
    }

    /// One query's box at one layer, in shares of the image.
    pub fn bbox(&self, layer: usize, query: usize) -> BBox {
        let row = &self.boxes[(layer * QUERIES + query) * 4..];
        BBox::from_center([row[0], row[1]], [row[2], row[3]])
    }

    /// The queries above the score floor, in pixels of an image of this size.
    pub fn candidates(&self, size: [u32; 2]) -> Candidates {
        let last: Vec<(BBox, Vec<f32>)> =
            (0..QUERIES).map(|query| (self.bbox(LAYERS - 1, query), softmax(self.logits(LAYERS - 1, query)))).collect();
        let pixels = size.map(|side| side as f32);
        let mut items = Vec::new();
        for (query, (bbox, probabilities)) in last.iter().enumerate() {
            let Some((class, score)) = best_class(probabilities).filter(|best| best.1 >= SCORE_FLOOR) else { continue };
            items.push(Candidate {
                class,
                score,
                bbox: bbox.scaled(pixels).clipped(pixels),
                entropy: entropy_bits(probabilities),
                signals: self.signals(query, COCO_CLASSES[class].0, &last),
                features: self.features[query * WIDTH..][..WIDTH].to_vec(),
                probabilities: own_first(probabilities.clone(), COCO_CLASSES[class].0),
                deviation_px: None,
                epistemic: self.epistemic(query, COCO_CLASSES[class].0, pixels),
            });
        }
        items.sort_by(|a, b| b.score.total_cmp(&a.score));
        Candidates { size: Some(size), items }
    }

    /// Every query's box and best class, in pixels of a view of this size.
    pub fn votes(&self, size: [u32; 2]) -> Vec<Vote> {
        let pixels = size.map(|side| side as f32);
        let vote = |query: usize| {
            let (class, score) = best_class(&softmax(self.logits(LAYERS - 1, query)))?;
            Some(Vote { class, score, bbox: self.bbox(LAYERS - 1, query).scaled(pixels).clipped(pixels) })
        };
        (0..QUERIES).filter_map(vote).collect()
    }

    fn epistemic(&self, query: usize, id: usize, pixels: [f32; 2]) -> Option<Epistemic> {
        let rows = self.pass_logits.chunks(LOGITS).zip(self.pass_boxes.chunks(4)).skip(query).step_by(QUERIES);
        let passes: Vec<(BBox, f32)> = rows
            .map(|(logits, row)| {
                (BBox::from_center([row[0], row[1]], [row[2], row[3]]).scaled(pixels), softmax(logits)[id])
            })
            .collect();
        (!passes.is_empty()).then(|| Epistemic::of(&passes))
    }

    /// What the other classes, the earlier layers and the other queries make of this query's box and class.
    fn signals(&self, query: usize, id: usize, last: &[(BBox, Vec<f32>)]) -> Vec<f32> {
        let (bbox, probabilities) = &last[query];
        let log = |x: f32| (x + 1e-3).ln();
        let nothing = probabilities[LOGITS - 1];
        let other_classes: f32 = (0..LOGITS - 1).filter(|&other| other != id).map(|other| probabilities[other]).sum();
        let mut signals = vec![logit(nothing), logit(other_classes), self.logits(LAYERS - 1, query)[id]];
        for layer in 0..LAYERS - 1 {
            signals.push(logit(softmax(self.logits(layer, query))[id]));
            signals.push(log(1.0 - self.bbox(layer, query).iou(*bbox)));
        }
        let [mut votes, mut rivals, mut disagreement, mut closest] = [0.0_f32; 4];
        for (_, (other, theirs)) in last.iter().enumerate().filter(|&(other, _)| other != query) {
            let iou = other.iou(*bbox);
            closest = closest.max(iou);
            if iou > 0.3 {
                votes += theirs[id];
                rivals += iou * (1.0 - theirs[id] - theirs[LOGITS - 1]).max(0.0);
                disagreement += (theirs[id] + 0.01) * (1.0 - iou);
            }
        }
        signals.extend([log(votes), log(rivals), log(disagreement), closest]);
        signals
    }
}

/// The likeliest of COCO's classes, with its probability.
fn best_class(probabilities: &[f32]) -> Option<(usize, f32)> {
    COCO_CLASSES.iter().map(|&(id, _)| probabilities[id]).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_sizes_are_those_of_the_reference_processor() {
        assert_eq!(input_size([640, 427]), [1199, 800]);
        assert_eq!(input_size([480, 640]), [800, 1066]);
        assert_eq!(input_size([3775, 1571]), [1333, 555]);
        assert_eq!(input_size([1, 1]), [800, 800]);
        assert_eq!(input_size([4000, 10]), [1333, 32]);
    }
}
