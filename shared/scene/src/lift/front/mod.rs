//! One drawer's or door's front in space: its plane, its edges and its handles.
//!
//! Handles on one plane form a `run`. Its `view` is the picture resampled square on (`elevation`, `straighten`), with the
//! lines in it (`strips`, `traces`) and what depth shows off the plane (`occlusion`). Each side of a handle's front has a
//! few `candidates`, the `scorer` gives every rectangle of them a chance from its `signals`, and `layout` chooses the
//! run's fronts together.

mod boxed;
mod candidates;
mod edged;
mod elevation;
mod find;
mod layout;
mod occlusion;
mod prune;
mod run;
mod scorer;
mod signals;
mod straighten;
mod strips;
#[cfg(test)]
mod tests;
mod traces;
mod training;
mod view;

pub(super) use self::find::find;
pub use self::training::{EdgeChoices, PlaneError, edge_choices};
use super::face::Face;
use super::grip::Grip;
use super::sightings::Sighting;

/// The error of an edge that is hidden, out of the picture, or of an untrusted box: pixel errors are those of correct boxes.
pub(super) const UNSEEN_EDGE_SIGMA: f64 = 0.08;
/// A front reaches at least this far past its handle, wherever its box ends.
pub(super) const MIN_EDGE: f64 = 0.03;
/// No front is narrower or lower than the first, or wider than the second.
const MIN_SIDE: f32 = 0.06;
const MAX_WIDTH: f32 = 1.5;
/// A front that is cut off may well be this wide or high.
const USUAL_SIDE: f64 = 0.6;

/// One measured front, in the frame of its face's wall. Edges are in the order left, top, right, bottom.
#[derive(Clone)]
pub(super) struct Front {
    pub face: Face,
    /// Its box in the picture.
    pub panel: Sighting,
    /// The y or z of each edge.
    pub sides: [f64; 4],
    /// The error of each, on the face.
    pub side_sigmas: [f64; 4],
    /// Whether each is hidden or out of the picture.
    pub unseen: [bool; 4],
    /// At least one.
    pub grips: Vec<Grip>,
}

/// The error of an unseen edge, which is larger the less of the front shows.
fn unseen_sigma(sides: [f64; 4], edge: usize) -> f64 {
    let shown = (sides[edge] - sides[(edge + 2) % 4]).abs();
    UNSEEN_EDGE_SIGMA.max((USUAL_SIDE - shown) / 2.0)
}
