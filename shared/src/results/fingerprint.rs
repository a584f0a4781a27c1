//! Knows an image without its pixels. Ids won't do, since each split often numbers its images from 0.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::candidate::Candidate;
use crate::labels::Object;
use crate::order;

/// FNV-1a, folded to 12 hexadecimal digits.
pub(super) fn short_hash(bytes: impl Iterator<Item = u8>) -> String {
    let hash =
        bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    format!("{:012x}", (hash ^ hash << 32) >> 16)
}

/// The hashes of one image.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Fingerprints(
    /// Of all its boxes; with none, of its name and objects. Images that share it are copies of one picture.
    pub String,
    /// Of its top-scoring box, which any score cut leaves last. Empty if it has none.
    String,
    /// Of its name and objects, for a cut that leaves no box. Empty if it has no objects.
    String,
);

impl Fingerprints {
    /// The boxes are by falling score.
    pub fn new(items: &[Candidate], objects: &[Object], name: &str) -> Self {
        let edges =
            objects.iter().flat_map(|object| object.bbox.0).flat_map(|edge| (edge.round() as i32).to_le_bytes());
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

/// Recognises the images that a profile was fitted on, whatever score their results are now cut at.
pub(super) struct Recogniser<'a>(BTreeMap<&'a str, Option<&'a str>>);

impl<'a> Recogniser<'a> {
    /// A hash that two distinct images share recognises neither.
    pub fn new(fitted: &'a [Fingerprints]) -> Self {
        let mut known = order::map(fitted.iter().map(|image| (image.0.as_str(), Some(image.0.as_str()))));
        for Fingerprints(whole, top, labels) in fitted {
            for hash in [top, labels].into_iter().filter(|hash| !hash.is_empty()) {
                known.entry(hash).or_insert(Some(whole)).take_if(|other| other != whole);
            }
        }
        Self(known)
    }

    /// The fingerprint that the profile has for this image, or else its own.
    pub fn fingerprint(&self, Fingerprints(whole, top, _): &Fingerprints) -> String {
        [whole, top].into_iter().find_map(|hash| *self.0.get(hash.as_str())?).unwrap_or(whole).to_owned()
    }
}
