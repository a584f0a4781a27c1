//! How the hand takes the handle and holds it.

use glam::DVec3;
use leeway_core::pose::Pose;
use leeway_scene::{Panel, Part};

use crate::answer::Stiffness;

/// A grasp that allows for the error of the handle's place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grasp {
    /// Each finger's distance from the tool's axis on the way in.
    pub opening: f64,
    /// Where the tool point is when the fingers start to close, in the part's frame.
    pub aim: DVec3,
    /// Where it is once they have closed, and the hand has centred itself on the bar.
    pub hold: DVec3,
    pub stiffness: Stiffness,
}

impl Grasp {
    pub fn plain(opening: f64) -> Self {
        let deeper = DVec3::NEG_X * 0.01;
        let stiffness = Stiffness { translation: [300.0, 300.0, 1500.0], rotation: 15.0 };
        Self { opening, aim: deeper, hold: deeper, stiffness }
    }

    /// The part with its grasp point where the approach ends.
    pub fn aimed(&self, part: &Part) -> Part {
        grasped_at(part, self.aim)
    }

    /// The part with its grasp point where the hand holds it.
    pub fn held(&self, part: &Part) -> Part {
        grasped_at(part, self.hold)
    }
}

/// The same front and joint, with the grasp point at this place of the part's frame.
pub(crate) fn grasped_at(part: &Part, place: DVec3) -> Part {
    let Panel { left, right, below, above } = part.panel;
    Part {
        handle: part.closed().then(Pose { position: place.into(), yaw: 0.0 }).position,
        panel: Panel { left: left + place.y, right: right - place.y, below: below + place.z, above: above - place.z },
        standoff: part.standoff + place.x,
        ..part.clone()
    }
}
