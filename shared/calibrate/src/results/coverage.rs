//! Whether a detector was run on all of the labelled images. Results have no row for an image in which it found nothing,
//! and none for an image that it never saw.

use std::collections::BTreeSet;

use leeway_core::statistics::quantile;
use leeway_gate::candidate::Candidate;
use serde::{Deserialize, Serialize};

use crate::labels::Object;

/// Fewer images with no result than this, or than this share, are never taken for a gap.
const MIN_EMPTY: f64 = 10.0;
const MIN_EMPTY_SHARE: f64 = 0.05;
/// How many times the expected number of images with no result makes a gap.
const MAX_EXCESS: f64 = 3.0;
/// In a gap, half of the images have as large an object as the median image with boxes. A detector's own misses are of
/// small objects, and have less than this share.
const MIN_LARGE_SHARE: f64 = 0.25;
/// The test is made on images with at least so many objects. Those with many are seldom missed whole, so show more.
const MIN_OBJECTS: [usize; 2] = [1, 5];

/// What a labelled image with no result means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum MissingResults {
    /// The detector found nothing there, so its objects count as missed.
    Missed,
    /// The detector wasn't run on it, so it is left out.
    Skip,
}

/// Tests the counts of boxes per image for zero inflation that small objects don't explain. If there is some, gives an
/// image that the detector seems not to have been run on.
///
/// From `f1` images with one box and `f2` with two, a geometric law expects `f1² / f2` with none, twice Chao's estimate.
/// Only objects of the labels that the detector `finds` count, since it may have no class for the others.
pub(super) fn gap(images: &[(Vec<Candidate>, Vec<Object>)], finds: &BTreeSet<usize>) -> Option<usize> {
    let summary = |(place, (boxes, objects)): (usize, &(Vec<Candidate>, Vec<Object>))| {
        let areas = objects.iter().filter(|it| it.is_truth() && finds.contains(&it.class)).map(|it| it.bbox.area());
        ImageCounts { place, boxes: boxes.len(), objects: areas.clone().count(), max_area: areas.fold(0.0, f32::max) }
    };
    let images: Vec<ImageCounts> = images.iter().enumerate().map(summary).collect();
    MIN_OBJECTS.into_iter().find_map(|min_objects| {
        let tested = || images.iter().filter(move |image| image.objects >= min_objects);
        let with = |boxes: usize| tested().filter(move |image| image.boxes == boxes);
        let [f0, f1, f2] = [0, 1, 2].map(|boxes| with(boxes).count() as f64);
        let allowed = MIN_EMPTY.max(MIN_EMPTY_SHARE * tested().count() as f64) + MAX_EXCESS * f1 * f1 / (f2 + 1.0);
        let median = quantile(tested().filter(|image| image.boxes > 0).map(|image| image.max_area).collect(), 0.5)?;
        let large = || with(0).filter(|image| image.max_area >= median);
        large()
            .next()
            .map(|image| image.place)
            .filter(|_| f0 > allowed && large().count() as f64 >= MIN_LARGE_SHARE * f0)
    })
}

struct ImageCounts {
    place: usize,
    boxes: usize,
    objects: usize,
    /// That of its largest object.
    max_area: f32,
}
