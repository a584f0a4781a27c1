//! One drawer's or door's front in space: its plane, its edges and its handles.

mod boxed;
mod find;

pub(super) use self::find::find;
use super::face::Face;
use super::grip::Grip;
use super::sightings::Sighting;

/// The error of an edge that is hidden, out of the picture, or of an untrusted box: pixel errors are those of correct boxes.
pub(super) const UNSEEN_EDGE_SIGMA: f64 = 0.08;
/// A front reaches at least this far past its handle, wherever its box ends.
pub(super) const MIN_EDGE: f64 = 0.03;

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
