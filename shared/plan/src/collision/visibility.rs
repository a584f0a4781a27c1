//! Which space a scene's cameras saw to be empty, in the planner's frame.

use glam::Vec3;
use leeway_core::pose::Pose;
pub use leeway_scene::Blind;
use leeway_scene::{Scene, Sight};

/// What every camera of a scene saw.
#[derive(Clone, Debug)]
pub(crate) struct VisibilityMap {
    /// Whether the newest depth is the sensor's own. One that is made from points has gaps that the sensor didn't have.
    pub is_measured: bool,
    /// Newest first, and at least one.
    sights: Vec<Sight>,
}

impl VisibilityMap {
    /// `None` unless the scene has a camera, and its depth or points that it may have measured.
    pub fn new(scene: &Scene, local_from_scene: Pose) -> Option<Self> {
        let sights = Sight::all(scene, local_from_scene.inverse().affine());
        Some(Self { is_measured: sights.first()?.is_measured, sights })
    }

    /// Whether any camera saw past this point.
    pub fn saw(&self, point: Vec3) -> bool {
        self.sights.iter().any(|sight| sight.saw(point))
    }

    /// Why a ball at this point would go unseen, if all of it would, for reasons that `count`. The last camera that had
    /// the place in plain view decides, so a new hole in the depth isn't excused by an earlier look.
    pub fn hides(&self, point: Vec3, radius: f32, count: impl Fn(Blind) -> bool) -> Option<Blind> {
        let newest = self.sights[0].hides(point, radius, count)?;
        let earlier = self.sights[1..].iter().map(|sight| sight.hides(point, radius, |_| true));
        let mut decisive =
            [Some(newest)].into_iter().chain(earlier).filter(|why| matches!(why, None | Some(Blind::NoReturn)));
        decisive.next().unwrap_or(Some(newest))
    }
}
