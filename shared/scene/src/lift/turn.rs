//! A camera that is mounted on its side or upside down.

use glam::{DAffine3, DVec3};
use leeway_core::bbox::BBox;

use super::sightings::{Sighting, Sightings};

/// A camera that looks more nearly up or down than this sine has no up in its picture.
const MIN_UP_IN_PICTURE: f64 = 0.3;

/// The quarter turns, clockwise, from an upright picture to the one that the camera took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Turn(pub usize);

impl Turn {
    /// Of a camera with this pose in a world with z up.
    pub fn of(world_from_camera: &DAffine3) -> Self {
        let up = (world_from_camera.matrix3.transpose() * DVec3::Z).truncate();
        Self(match up.x.abs() > up.y.abs() {
            _ if up.length() < MIN_UP_IN_PICTURE => 0,
            true if up.x > 0.0 => 1,
            true => 3,
            false if up.y > 0.0 => 2,
            false => 0,
        })
    }

    /// Moves what was found in the upright picture, which has this size, to the one that the camera took.
    pub fn apply(self, sightings: &mut Sightings, upright_size: [u32; 2]) {
        for turn in 0..self.0 {
            sightings.appearance = None;
            let height = upright_size[1 - turn % 2] as f32;
            for Sighting { bbox, scale_px, .. } in sightings.handles.iter_mut().chain(&mut sightings.panels) {
                let [left, top, right, bottom] = bbox.0;
                *bbox = BBox([height - bottom, left, height - top, right]);
                scale_px.reverse();
            }
        }
    }
}
