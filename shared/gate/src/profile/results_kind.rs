//! What a profile records of the results file that it was fitted on.

use std::fmt;

use leeway_core::bbox::BBox;
use leeway_core::json_scalar::Id;
use leeway_core::order;
use leeway_core::probability::sigmoid;
use serde::{Deserialize, Serialize};

use crate::candidate::{Candidate, ModelIdentity};

/// What a profile must know of the results file that it was fitted on, to read the next one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResultsKind {
    /// Each category id, with its place among the profile's classes.
    pub category_ids: Vec<(Id, usize)>,
    /// Whether the rows named their classes, which then count for more than ids.
    pub has_names: bool,
    /// How many class scores a row had; 0 for none.
    pub class_scores: usize,
    /// Whether the rows had deviations.
    pub deviations: bool,
    /// Whether all of its boxes were so large that they could pass for corners.
    pub large_boxes: bool,
    /// Whether the scores were logits. The profile holds their sigmoids.
    #[serde(default)]
    pub logits: bool,
    /// The detector, if the rows named it.
    #[serde(default)]
    pub model: Option<ModelTag>,
    /// What its images are known by under another score cut.
    #[serde(default)]
    pub fingerprints: Vec<Fingerprints>,
    /// The width and height of its images, if all had the same. Later boxes in shares of an image are scaled by it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image_size: Option<[u32; 2]>,
}

impl ResultsKind {
    /// The place of this category id among the profile's classes.
    pub fn class_of(&self, id: i64) -> Option<usize> {
        self.category_ids.iter().find(|(known, _)| *known == Id::Whole(id)).map(|&(_, class)| class)
    }

    /// One of the file's own scores as a probability; `None` if it is not on their scale.
    pub fn probability(&self, score: f32) -> Option<f32> {
        let probability = if self.logits { sigmoid(score) } else { score };
        (score.is_finite() && (0.0..=1.0).contains(&probability)).then_some(probability)
    }

    /// A probability on the scale of the file's own scores. For logits it is the least one whose sigmoid reaches the
    /// probability, found by bisection, so that a threshold keeps the same rows on either scale.
    pub fn own_score(&self, probability: f32) -> f32 {
        /// Beyond this the sigmoid of an `f32` is 0 or 1.
        const MAX_LOGIT: f32 = 128.0;
        if !self.logits {
            return probability;
        }
        let [mut low, mut high] = [-MAX_LOGIT, MAX_LOGIT].map(order::rising);
        while low + 1 < high {
            let middle = low.midpoint(high);
            *(if sigmoid(order::value(middle)) >= probability { &mut high } else { &mut low }) = middle;
        }
        order::value(high)
    }
}

/// The detector that made some results.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelTag {
    name: String,
    /// Of its weights and its preprocessing.
    hash: String,
}

impl ModelTag {
    /// The tag of a loaded model.
    pub fn new(model: &ModelIdentity) -> Self {
        Self { name: model.name.clone(), hash: short_hash(model.weights.bytes().chain(model.preprocessing.bytes())) }
    }

    /// Whether both are one detector. A model's name is free to change.
    pub fn is_same(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl fmt::Display for ModelTag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.hash)
    }
}

/// The hashes of one image.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fingerprints(
    /// Of all its boxes; with none, of its name and objects. Images that share it are copies of one picture.
    pub String,
    /// Of its top-scoring box, which any score cut leaves last. Empty if it has none.
    pub String,
    /// Of its name and objects, for a cut that leaves no box. Empty if it has no objects.
    pub String,
);

impl Fingerprints {
    /// The boxes are by falling score.
    pub fn new(items: &[Candidate], objects: &[BBox], name: &str) -> Self {
        let edges = objects.iter().flat_map(|object| object.0).flat_map(|edge| (edge.round() as i32).to_le_bytes());
        let of_labels = short_hash(name.bytes().chain(edges));
        let Some(top_score) = items.first().map(|item| item.score) else {
            return Self(of_labels, String::new(), String::new());
        };
        let of_boxes = |items: &[Candidate]| {
            short_hash(
                items.iter().flat_map(|item| item.bbox.0.into_iter().chain([item.score])).flat_map(f32::to_le_bytes),
            )
        };
        // Boxes that tie are in the file's order, which may change.
        let top = items.chunks(1).take_while(|item| item[0].score >= top_score).map(of_boxes).min();
        Self(of_boxes(items), top.unwrap_or_default(), if objects.is_empty() { String::new() } else { of_labels })
    }
}

/// FNV-1a, folded to 12 hexadecimal digits.
pub fn short_hash(bytes: impl Iterator<Item = u8>) -> String {
    let hash =
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    format!("{:012x}", (hash ^ hash << 32) >> 16)
}
