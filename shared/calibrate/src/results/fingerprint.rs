//! Identifies an image by hashes of its boxes. Ids won't do, since each split often numbers its images from 0.

use std::collections::BTreeMap;

use leeway_gate::profile::results_kind::Fingerprints;

/// Recognises the images that a profile was fitted on, whatever score their results are now cut at.
pub(super) struct Recogniser<'a>(BTreeMap<&'a str, Option<&'a str>>);

impl<'a> Recogniser<'a> {
    /// A hash that two distinct images share recognises neither.
    pub fn new(fitted: &'a [Fingerprints]) -> Self {
        let mut known: BTreeMap<_, _> = fitted.iter().map(|image| (image.0.as_str(), Some(image.0.as_str()))).collect();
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
