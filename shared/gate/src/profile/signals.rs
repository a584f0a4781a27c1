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

/// One of an image's boxes, with the others that it overlaps. The signals of its neighbours all read this one list.
pub struct Neighbours<'a> {
    this: &'a Candidate,
    /// By falling score.
    of_its_class: Vec<Overlap<'a>>,
    of_other_classes: Vec<Overlap<'a>>,
    /// How many boxes the image has.
    boxes: usize,
    /// How many of those have its class, itself included, and the sum of their scores.
    class_boxes: u32,
    class_scores: f32,
    /// How many of its class come before it.
    rank: u32,
}

struct Overlap<'a> {
    other: &'a Candidate,
    /// Whether the other box comes first by score.
    is_earlier: bool,
    /// The area of both.
    common: f32,
    iou: f32,
}

impl<'a> Neighbours<'a> {
    /// Those of box `index`.
    pub fn of(image: &'a Candidates, index: usize) -> Self {
        let this = &image.items[index];
        let boxes = image.items.len();
        let mut class_boxes = 1;
        let mut class_scores = this.score;
        let mut rank = 0;
        // Overlaps can't be predicted, so they are sorted out with no branch: its class's to the front, the rest to the back.
        let mut found = vec![(0, 0.0); boxes];
        let [mut front, mut back] = [0, boxes];
        for (place, other) in image.items.iter().enumerate().filter(|&(place, _)| place != index) {
            let is_same = other.class == this.class;
            class_boxes += u32::from(is_same);
            class_scores += other.score * f32::from(is_same);
            rank += u32::from(is_same & (place < index));
            let common = this.bbox.intersection(other.bbox);
            found[front] = (place as u32, common);
            found[back - 1] = (place as u32, common);
            front += usize::from((common > 0.0) & is_same);
            back -= usize::from((common > 0.0) & !is_same);
        }
        let overlap = |&(place, common): &(u32, f32)| {
            let other = &image.items[place as usize];
            let iou = common / (this.bbox.area() + other.bbox.area() - common);
            Overlap { other, is_earlier: (place as usize) < index, common, iou }
        };
        let [of_its_class, of_other_classes] =
            [&found[..front], &found[back..]].map(|list| list.iter().map(overlap).collect());
        Self { this, of_its_class, of_other_classes, boxes, class_boxes, class_scores, rank }
    }
}

/// How a box lies among the image's other boxes. Duplicates, parts and crowds show here.
pub fn context(neighbours: &Neighbours<'_>) -> [f32; 12] {
    let Neighbours { this, boxes, class_boxes, class_scores, rank, .. } = *neighbours;
    let mut most = [0.0_f32; 7];
    let mut overlap = 0.0;
    for &Overlap { other, is_earlier, common, iou } in &neighbours.of_its_class {
        most[usize::from(is_earlier)] = most[usize::from(is_earlier)].max(iou);
        // The lead is at most 1, and costly.
        if iou > most[2] {
            most[2] = most[2].max(iou * sigmoid_lead(other, this));
        }
        most[3] = most[3].max(common / this.bbox.area() * other.score);
        most[4] = most[4].max(common / other.bbox.area() * other.score);
        overlap += iou * other.score;
    }
    for &Overlap { other, common, iou, .. } in &neighbours.of_other_classes {
        most[5] = most[5].max(iou * other.score);
        most[6] = most[6].max(common / this.bbox.area() * other.score);
    }
    let counts = [overlap, class_boxes as f32, rank as f32, boxes as f32].map(f32::ln_1p);
    let mut context = [class_scores / class_boxes as f32; 12];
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

/// How a box compares with the same-class boxes that COCO's matching serves before it, and with those it holds.
pub fn rivals(neighbours: &Neighbours<'_>) -> [f32; 8] {
    let this = neighbours.this;
    let (earlier, later) =
        neighbours.of_its_class.split_at(neighbours.of_its_class.partition_point(|near| near.is_earlier));
    let mut earlier: Vec<&Overlap<'_>> = earlier.iter().collect();
    earlier.sort_by_cached_key(|near| order::falling(near.iou));
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let cosine_similarity = |other: &Candidate| {
        dot(&this.features, &other.features)
            / (dot(&this.features, &this.features) * dot(&other.features, &other.features)).sqrt().max(1e-9)
    };
    let [nearest_odds, nearest_size, nearest_similarity] =
        earlier.first().filter(|nearest| nearest.iou > 0.1).map_or([0.0; 3], |&&Overlap { other, .. }| {
            [
                logit(other.score),
                (other.bbox.area().max(1.0) / this.bbox.area().max(1.0)).ln(),
                cosine_similarity(other),
            ]
        });
    [
        nearest_odds,
        nearest_size,
        nearest_similarity,
        earlier.get(1).map_or(0.0, |second| second.iou),
        earlier.iter().map(|near| near.iou * near.iou).sum::<f32>().sqrt(),
        earlier.iter().map(|near| near.common / near.other.bbox.area()).sum::<f32>().ln_1p(),
        earlier.iter().map(|near| near.common / this.bbox.area()).fold(0.0, f32::max),
        later.iter().map(|near| near.iou * near.iou).sum::<f32>().sqrt(),
    ]
}

/// The same-class boxes that overlap a box, as votes: how much score lies past three overlaps, before it and after
/// it; how far outside each of its edges their mean lies; and how widely they scatter.
pub fn crowd(neighbours: &Neighbours<'_>) -> [f32; 11] {
    let this = neighbours.this;
    let scales = this.bbox.edge_scales();
    let mut masses = [0.0; 6];
    let mut shifts = [0.0; 4];
    let mut scatter = 0.0;
    let mut total = this.score + 1e-6;
    for &Overlap { other, is_earlier, iou, .. } in &neighbours.of_its_class {
        for (slot, least) in [0.25, 0.45, 0.65].into_iter().enumerate() {
            masses[2 * slot + usize::from(!is_earlier)] += other.score * sigmoid(15.0 * (iou - least));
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
