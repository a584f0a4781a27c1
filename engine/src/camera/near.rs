//! A camera that is close to a front, as a wrist's is.
//!
//! The parts model has learnt handles that span a few cells, and fronts whose edges show. So a near picture is given to
//! it with fewer cells, and the picture itself stands in for a front that fills it. A handle on a bare front gives it
//! too little to go by, so the second look at handles also searches the whole picture.

use leeway_shared::core::bbox::BBox;
use leeway_shared::core::statistics::quantile;
use leeway_shared::gate::decode::parts::LONG_SIDE_CELLS;
use leeway_shared::scene::DepthImage;
use leeway_shared::scene::lift::{Sighting, Sightings};

/// From nearer than this, in metres, a picture gets fewer cells in proportion, down to so many.
const FULL_DETAIL_DEPTH: f32 = 0.5;
pub(crate) const MIN_CELLS: usize = 14;
/// The median is taken over about so many readings.
const SAMPLES: usize = 5000;
/// Any detected front is likelier than the picture as a whole.
const WHOLE_PICTURE_RISK: f32 = 0.99;
/// A picture with no more cells than this is searched. The search counts as a detected box of this score.
const MAX_SEARCHED_CELLS: usize = 23;
const SEARCH_SCORE: f32 = 0.4;
/// The side of each box, as a share of the picture's. The first is for a bar that spans the picture, and the window
/// about the second is the picture itself.
const SEARCHED_SIDES: [f32; 2] = [1.3, 0.62];

/// How many cells the picture of this depth gets along its longer side.
pub(crate) fn cells(depth: &DepthImage) -> usize {
    let sample = depth.metres.iter().step_by(depth.metres.len() / SAMPLES + 1);
    let median = quantile(sample.copied().filter(|&z| z > 0.0).collect(), 0.5).unwrap_or(FULL_DETAIL_DEPTH);
    ((LONG_SIDE_CELLS as f32 * median / FULL_DETAIL_DEPTH) as usize).clamp(MIN_CELLS, LONG_SIDE_CELLS)
}

/// Where a picture with so many cells is searched for handles, whatever was detected.
pub(crate) fn searched(cells: usize, size: [u32; 2]) -> Vec<Sighting> {
    let candidate = |&side: &f32| {
        let bbox = BBox::from_center([0.5; 2], [side; 2]).scaled(size.map(|pixels| pixels as f32));
        Sighting { bbox, score: SEARCH_SCORE, risk: 1.0 - SEARCH_SCORE, scale_px: [1.0; 2], shape: None }
    };
    SEARCHED_SIDES.iter().filter(|_| cells <= MAX_SEARCHED_CELLS).map(candidate).collect()
}

/// Adds a doubtful front that is the whole picture, so that no handle is left without one.
pub(crate) fn add_whole_front(sightings: &mut Sightings, size: [u32; 2]) {
    let [width, height] = size.map(|side| side as f32);
    let bbox = BBox([0.0, 0.0, width, height]);
    sightings.panels.push(Sighting { bbox, score: 0.0, risk: WHOLE_PICTURE_RISK, scale_px: [1.0; 2], shape: None });
}
