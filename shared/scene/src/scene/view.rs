//! What one depth camera saw, kept after a newer look has taken its place.

use serde::{Deserialize, Serialize};

use super::{Camera, DepthImage, Scene};

/// An earlier look's `camera` and `seen_depth`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct View {
    /// The colour camera.
    pub camera: Camera,
    /// A coarse depth image of its whole picture.
    pub depth: DepthImage,
}

impl Scene {
    /// Its own camera's view, and then the earlier ones.
    pub fn views(&self) -> impl Iterator<Item = View> {
        let own = self.camera.zip(self.seen_depth.clone()).map(|(camera, depth)| View { camera, depth });
        own.into_iter().chain(self.earlier_views.iter().cloned())
    }
}

impl DepthImage {
    /// With no side over `max_side`. A cell has the nearest of its readings, or none if half of them are missing.
    pub fn coarsened(&self, max_side: u32) -> Self {
        let factor = self.size[0].max(self.size[1]).div_ceil(max_side);
        let size = self.size.map(|side| side.div_ceil(factor));
        let covered = |axis: usize, cell: u32| {
            cell * self.size[axis] / size[axis]..((cell + 1) * self.size[axis]).div_ceil(size[axis])
        };
        let metres = |x: u32, y: u32| {
            let places = covered(1, y).flat_map(|row| covered(0, x).map(move |column| row * self.size[0] + column));
            let (known, missing): (Vec<f32>, Vec<f32>) =
                places.map(|it| self.metres[it as usize]).partition(|&z| z > 0.0);
            if known.len() > missing.len() { known.into_iter().fold(f32::MAX, f32::min) } else { 0.0 }
        };
        Self { size, metres: (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| metres(x, y))).collect() }
    }
}
