//! Whether the camera saw the part's own way. Space that it didn't see may hold an obstacle that the scene lacks.

use glam::DVec3;
use leeway_scene::Panel;

use crate::answer::PlanReason;
use crate::collision::sweep::CLEAR_OF_UNITS;
use crate::collision::visibility::Blind;
use crate::planner::Planner;

/// Unseen space counts if it could hide a ball of this radius. Speckle, and the shadow of an edge, can't.
const MIN_HIDDEN_RADIUS: f32 = 0.05;
/// The hidden ball's centre may lie this far outside the front's edges. It then overlaps the front by the noise
/// allowance of measured points.
const PAST_EDGES: f64 = 0.02;
/// Nearer the floor, the floor itself hides the ball.
const MIN_HEIGHT: f64 = 0.07;
/// Between the places that are tried, up to so many along each side.
const SPACING: f64 = 0.03;
const MAX_STEPS: f64 = 60.0;

impl Planner<'_> {
    /// The first unseen place in the part's swept volume; `None` too for a scene with no `seen_depth`. `saw_way` says that
    /// an earlier look saw that volume. Then only holes in the depth count, and not occlusion or the picture's border.
    pub(crate) fn unseen_way(&self, saw_way: bool) -> Option<PlanReason> {
        let visibility = self.visibility.as_ref().filter(|visibility| visibility.is_measured)?;
        let part = &self.part;
        let Panel { left, right, below, above } = part.panel;
        let joint = part.articulation();
        let spaced = |from: f64, to: f64, length: f64| {
            let steps = (length / SPACING).ceil().clamp(1.0, MAX_STEPS);
            (0..=steps as u32).map(move |step| from + (to - from) * f64::from(step) / steps)
        };
        let span = |before: f64, after: f64| spaced(-before - PAST_EDGES, after + PAST_EDGES, before + after);
        let length = joint.pull + joint.turn.abs() * (left + right) + joint.tilt.abs() * (below + above);
        let on_face =
            span(left, right).flat_map(|side| span(below, above).map(move |up| DVec3::new(-part.standoff, side, up)));
        let frames = spaced(0.0, 1.0, length).map(|opened| part.frame(opened));
        let mut places = frames.flat_map(|frame| on_face.clone().map(move |point| frame.transform_point3(point)));
        let local_from_scene = self.world.local_from_scene.affine();
        places.find_map(|place| {
            let local = local_from_scene.transform_point3(place).as_vec3();
            if local.x < CLEAR_OF_UNITS || place.z < MIN_HEIGHT {
                return None;
            }
            let why = visibility.hides(local, MIN_HIDDEN_RADIUS, |why| !saw_way || why == Blind::NoReturn)?;
            Some(PlanReason::UnseenWay { place: place.into(), why })
        })
    }
}
