//! What UfC and the risk read of a box, beside its appearance. Stored profiles depend on these lists and their order.

use leeway_core::probability::logit;

use super::neighbours::Neighbours;
use crate::candidate::Candidate;

/// The box's score, entropy and place in the image, and the detector's own signals.
pub fn own(candidate: &Candidate, size: Option<[u32; 2]>) -> Vec<f32> {
    let scales @ [width, height, ..] = candidate.bbox.edge_scales();
    let mut signals = Vec::with_capacity(48);
    signals.extend([logit(candidate.score), candidate.score, candidate.entropy, (candidate.entropy + 1e-3).ln()]);
    if let Some([image_width, image_height]) = size.map(|size| size.map(|side| side as f32)) {
        let [left, top, right, bottom] = candidate.bbox.scaled([image_width.recip(), image_height.recip()]).0;
        let long_side = image_width.max(image_height);
        signals.extend([width / long_side, height / long_side, width / height].map(f32::ln));
        signals.extend([left, top, 1.0 - right, 1.0 - bottom].map(|gap| (gap.max(0.0) + 0.005).ln()));
    } else {
        let [left, top, right, bottom] = candidate.bbox.0;
        signals.extend([width, height, width / height].map(f32::ln));
        signals.extend([(left.max(0.0) + 3.0).ln(), (top.max(0.0) + 3.0).ln(), right, bottom]);
    }
    signals.extend(&candidate.signals);
    for deviations_px in candidate.deviation_px.into_iter().chain(candidate.epistemic.map(|epistemic| epistemic.box_px))
    {
        signals.extend((0..4).map(|edge| (deviations_px[edge] / scales[edge] + 1e-4).ln()));
    }
    signals.extend(candidate.epistemic.map(|epistemic| (epistemic.class + 1e-4).ln()));
    signals
}

/// How a box lies among the image's other boxes. Duplicates, parts and crowds show here.
pub fn context(near: &Neighbours) -> [f32; 12] {
    [
        near.most_iou[0],
        near.most_iou[1],
        near.leading_iou,
        near.cover,
        near.held,
        near.foreign_iou,
        near.foreign_cover,
        near.scored_iou.ln_1p(),
        (near.class_boxes as f32).ln_1p(),
        (near.rank as f32).ln_1p(),
        (near.boxes as f32).ln_1p(),
        near.class_scores / near.class_boxes as f32,
    ]
}

/// How `this` compares with the same-class box among `items` that COCO's matching serves before it and that overlaps it most.
pub fn nearest_rival(this: &Candidate, items: &[Candidate], near: &Neighbours) -> [f32; 3] {
    /// Under this IoU there is no rival.
    const MIN_IOU: f32 = 0.1;
    if near.most_iou[1] <= MIN_IOU {
        return [0.0; 3];
    }
    let other = &items[near.nearest];
    let dot = |a: &Candidate, b: &Candidate| a.features.iter().zip(&b.features).map(|(a, b)| a * b).sum::<f32>();
    let cosine_similarity = dot(this, other) / (dot(this, this) * dot(other, other)).sqrt().max(1e-9);
    [logit(other.score), (other.bbox.area().max(1.0) / this.bbox.area().max(1.0)).ln(), cosine_similarity]
}

/// How a box compares with all the same-class boxes that are served before it, and with those that it holds.
pub fn rivals(near: &Neighbours) -> [f32; 5] {
    let [later, earlier] = near.squared_ious.map(f32::sqrt);
    [near.second_iou, earlier, near.earlier_held.ln_1p(), near.earlier_cover, later]
}

/// The same-class boxes that overlap a box, as votes: how much score lies past three overlaps, before it and after
/// it; how far outside each of its edges their mean lies; and how widely they scatter.
pub fn crowd(this: &Candidate, near: &Neighbours) -> [f32; 11] {
    let total = this.score + 1e-6 + near.weight;
    let [left, top, right, bottom] = near.shifts.map(|shift| shift / total);
    let mut crowd = [(near.scatter / total + 1e-3).ln(); 11];
    crowd[..6].copy_from_slice(near.votes.map(|[later, earlier]| [earlier.ln_1p(), later.ln_1p()]).as_flattened());
    crowd[6..10].copy_from_slice(&[-left, -top, right, bottom]);
    crowd
}
