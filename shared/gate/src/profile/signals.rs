//! What UfC and the risk read of a box, beside its appearance. Stored profiles depend on these lists and their order.

use leeway_core::order;
use leeway_core::probability::{logit, sigmoid};

use crate::candidate::{Candidate, Candidates};

/// The box's score, entropy and place in the image, and the detector's own signals.
pub fn own(candidate: &Candidate, size: Option<[u32; 2]>) -> Vec<f32> {
    let scales @ [width, height, ..] = candidate.bbox.edge_scales();
    let mut signals = Vec::with_capacity(64);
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

/// How box `index` lies among the image's other boxes. Duplicates, parts and crowds show here.
pub fn context(image: &Candidates, index: usize) -> [f32; 12] {
    let this = &image.items[index];
    let mut most = [0.0_f32; 7];
    let mut overlap = 0.0;
    let mut same_class = 1.0;
    let mut same_class_scores = this.score;
    let mut rank = 0.0;
    for (place, other) in image.items.iter().enumerate().filter(|&(place, _)| place != index) {
        if other.class == this.class {
            same_class += 1.0;
            same_class_scores += other.score;
            rank += f32::from(place < index);
        }
        if this.bbox.intersection(other.bbox) == 0.0 {
            continue;
        }
        let iou = this.bbox.iou(other.bbox);
        let mut raise = |slot: usize, value: f32| most[slot] = most[slot].max(value);
        if other.class == this.class {
            raise(usize::from(place < index), iou);
            raise(2, iou * sigmoid_lead(other, this));
            raise(3, this.bbox.share_inside(other.bbox) * other.score);
            raise(4, other.bbox.share_inside(this.bbox) * other.score);
            overlap += iou * other.score;
        } else {
            raise(5, iou * other.score);
            raise(6, this.bbox.share_inside(other.bbox) * other.score);
        }
    }
    let counts = [overlap, same_class, rank, image.items.len() as f32].map(f32::ln_1p);
    let mut context = [same_class_scores / same_class; 12];
    context[..7].copy_from_slice(&most);
    context[7..11].copy_from_slice(&counts);
    context
}

/// From 0 to 1: how far `other`'s odds lead `this` one's.
fn sigmoid_lead(other: &Candidate, this: &Candidate) -> f32 {
    sigmoid(logit(other.score) - logit(this.score))
}

/// How many of [`rivals`], from the first, are of the nearest box alone.
pub const OF_THE_NEAREST: usize = 3;

/// How box `index` compares with the same-class boxes that COCO's matching serves before it, and with those it holds.
pub fn rivals(image: &Candidates, index: usize) -> [f32; 8] {
    let this = &image.items[index];
    let same_class = |other: &&Candidate| other.class == this.class;
    let mut earlier: Vec<(f32, &Candidate)> = image.items[..index]
        .iter()
        .filter(same_class)
        .map(|other| (this.bbox.iou(other.bbox), other))
        .filter(|pair| pair.0 > 0.0)
        .collect();
    earlier.sort_by_cached_key(|pair| order::falling(pair.0));
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let cosine_similarity = |other: &Candidate| {
        dot(&this.features, &other.features)
            / (dot(&this.features, &this.features) * dot(&other.features, &other.features)).sqrt().max(1e-9)
    };
    let [nearest_odds, nearest_size, nearest_similarity] =
        earlier.first().filter(|nearest| nearest.0 > 0.1).map_or([0.0; 3], |&(_, other)| {
            [
                logit(other.score),
                (other.bbox.area().max(1.0) / this.bbox.area().max(1.0)).ln(),
                cosine_similarity(other),
            ]
        });
    let later = || image.items[index + 1..].iter().filter(same_class);
    [
        nearest_odds,
        nearest_size,
        nearest_similarity,
        earlier.get(1).map_or(0.0, |second| second.0),
        earlier.iter().map(|(iou, _)| iou * iou).sum::<f32>().sqrt(),
        earlier.iter().map(|(_, other)| other.bbox.share_inside(this.bbox)).sum::<f32>().ln_1p(),
        earlier.iter().map(|(_, other)| this.bbox.share_inside(other.bbox)).fold(0.0, f32::max),
        later().map(|other| this.bbox.iou(other.bbox).powi(2)).sum::<f32>().sqrt(),
    ]
}

/// The same-class boxes that overlap box `index`, as votes: how much score lies past three overlaps, before it and after
/// it; how far outside each of its edges their mean lies; and how widely they scatter.
pub fn crowd(image: &Candidates, index: usize) -> [f32; 11] {
    let this = &image.items[index];
    let scales = this.bbox.edge_scales();
    let mut masses = [0.0; 6];
    let mut shifts = [0.0; 4];
    let mut scatter = 0.0;
    let mut total = this.score + 1e-6;
    let others = image.items.iter().enumerate().filter(|&(place, other)| place != index && other.class == this.class);
    for (place, other, iou) in
        others.map(|(place, other)| (place, other, this.bbox.iou(other.bbox))).filter(|near| near.2 > 0.0)
    {
        for (slot, least) in [0.25, 0.45, 0.65].into_iter().enumerate() {
            masses[2 * slot + usize::from(place > index)] += other.score * sigmoid(15.0 * (iou - least));
        }
        let weight = iou * iou * other.score;
        total += weight;
        for edge in 0..4 {
            let outwards = (other.bbox.0[edge] - this.bbox.0[edge]) / scales[edge] * if edge < 2 { -1.0 } else { 1.0 };
            shifts[edge] += weight * outwards;
            scatter += weight * outwards * outwards;
        }
    }
    let mut crowd = [(scatter / total + 1e-3).ln(); 11];
    crowd[..6].copy_from_slice(&masses.map(f32::ln_1p));
    crowd[6..10].copy_from_slice(&shifts.map(|shift| shift / total));
    crowd
}
