//! DETR's input size, and its queries as candidates.

use crate::bbox::BBox;
use crate::candidate::{Candidate, Candidates, entropy_bits, logit, softmax};

/// Candidates that score less are dropped.
pub const SCORE_FLOOR: f32 = 0.3;
/// Decoder layers.
pub const LAYERS: usize = 6;
/// Object queries.
pub const QUERIES: usize = 100;
/// Features a query.
pub const WIDTH: usize = 256;
/// COCO's 91 ids and "no object".
const LOGITS: usize = 92;

/// COCO's 80 classes, each with its id, which is also its place among DETR's logits.
#[rustfmt::skip]
pub const CLASSES: [(usize, &str); 80] = [
    (1, "person"), (2, "bicycle"), (3, "car"), (4, "motorcycle"), (5, "airplane"), (6, "bus"), (7, "train"),
    (8, "truck"), (9, "boat"), (10, "traffic light"), (11, "fire hydrant"), (13, "stop sign"), (14, "parking meter"),
    (15, "bench"), (16, "bird"), (17, "cat"), (18, "dog"), (19, "horse"), (20, "sheep"), (21, "cow"), (22, "elephant"),
    (23, "bear"), (24, "zebra"), (25, "giraffe"), (27, "backpack"), (28, "umbrella"), (31, "handbag"), (32, "tie"),
    (33, "suitcase"), (34, "frisbee"), (35, "skis"), (36, "snowboard"), (37, "sports ball"), (38, "kite"),
    (39, "baseball bat"), (40, "baseball glove"), (41, "skateboard"), (42, "surfboard"), (43, "tennis racket"),
    (44, "bottle"), (46, "wine glass"), (47, "cup"), (48, "fork"), (49, "knife"), (50, "spoon"), (51, "bowl"),
    (52, "banana"), (53, "apple"), (54, "sandwich"), (55, "orange"), (56, "broccoli"), (57, "carrot"), (58, "hot dog"),
    (59, "pizza"), (60, "donut"), (61, "cake"), (62, "chair"), (63, "couch"), (64, "potted plant"), (65, "bed"),
    (67, "dining table"), (70, "toilet"), (72, "tv"), (73, "laptop"), (74, "mouse"), (75, "remote"), (76, "keyboard"),
    (77, "cell phone"), (78, "microwave"), (79, "oven"), (80, "toaster"), (81, "sink"), (82, "refrigerator"),
    (84, "book"), (85, "clock"), (86, "vase"), (87, "scissors"), (88, "teddy bear"), (89, "hair drier"),
    (90, "toothbrush"),
];

/// The size that DETR was evaluated at: 800 on the short side, unless the long side would pass 1333.
/// A side is never under 32, the backbone's stride.
pub fn input_size(size: [u32; 2]) -> [u32; 2] {
    let [short, long] = [size[0].min(size[1]), size[0].max(size[1])].map(f64::from);
    let scale = (800.0 / short).min(1333.0 / long);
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
}

impl<'a> Outputs<'a> {
    /// Splits the three tensors, laid end to end.
    pub fn from_flat(flat: &'a [f32]) -> Self {
        let (logits, rest) = flat.split_at(LAYERS * QUERIES * LOGITS);
        let (boxes, features) = rest.split_at(LAYERS * QUERIES * 4);
        Self { logits, boxes, features }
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
            let scores = CLASSES.iter().map(|&(id, _)| probabilities[id]).enumerate();
            let Some((class, score)) = scores.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|best| best.1 >= SCORE_FLOOR)
            else {
                continue;
            };
            items.push(Candidate {
                class,
                score,
                bbox: bbox.scaled(pixels).clipped(pixels),
                entropy: entropy_bits(probabilities),
                signals: self.signals(query, CLASSES[class].0, &last),
                features: self.features[query * WIDTH..][..WIDTH].to_vec(),
            });
        }
        items.sort_by(|a, b| b.score.total_cmp(&a.score));
        Candidates { size, items }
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
        let (mut votes, mut rivals, mut disagreement, mut closest) = (0.0, 0.0, 0.0, 0.0_f32);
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
