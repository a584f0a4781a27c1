//! How much room a decoded plan has, and how much of that room the camera saw.

use glam::{Affine3A, Vec3};
use leeway_core::pose::Pose;

use crate::collision::world::Blocker;
use crate::planner::Planner;
use crate::robot::Joints;
use crate::robot::spheres::SphereGroup;
use crate::seq_ik::Path;

/// A greater clearance or joint margin is no better.
const AMPLE_CLEARANCE: f32 = 0.1;
const AMPLE_MARGIN: f32 = 0.5;

impl Planner<'_> {
    /// Each group that moves, or that wheels carry, with its link's frame in the parent of `base`.
    fn placed(&self, base: Pose, joints: &Joints) -> impl Iterator<Item = (&SphereGroup, Affine3A)> {
        let links = self.robot.posture(joints).base_from_link;
        let base = base.affine().as_affine3a();
        let has_wheels = self.robot.mount.wheels().is_some();
        let moving = self.robot.groups.iter().filter(move |group| has_wheels || group.is_free());
        moving.map(move |group| (group, base * links[group.link]))
    }

    /// What is nearest a sphere of this group. The floor counts only for one that doesn't stand on it.
    fn nearest_to(&self, group: &SphereGroup, center: Vec3, reach: f32) -> Option<(f32, Blocker)> {
        if group.is_free() { self.world.nearest(center, reach) } else { self.world.nearest_obstacle(center, reach) }
    }

    /// The least gap to an obstacle or the part. The last link is left out: it is always near the part.
    pub(crate) fn clearance(&self, base: Pose, path: &Path) -> f32 {
        let mut least = AMPLE_CLEARANCE;
        for (joints, part) in path.iter().zip(self.estimate.solids()) {
            let placed = self.placed(self.world.local_from_scene.then(base), joints);
            for (group, frame) in placed.filter(|(group, _)| group.link < self.robot.axes.len()) {
                let gap = |center: [f32; 3], radius: f32, least: f32| {
                    let center = frame.transform_point3(center.into());
                    let obstacle = self.nearest_to(group, center, radius + least).map_or(f32::MAX, |nearest| nearest.0);
                    least.min(obstacle.min(part.distance(center)) - radius)
                };
                if gap(group.bound.center, group.bound.radius, least) < least {
                    least = group.spheres.iter().fold(least, |least, sphere| gap(sphere.center, sphere.radius, least));
                }
            }
        }
        least.max(0.0)
    }

    /// From 0 to 1: clearance and joint margin, alike.
    pub(crate) fn clearance_score(&self, base: Pose, path: &Path) -> f64 {
        let margin = (self.robot.joint_room(path) / AMPLE_MARGIN).min(1.0);
        f64::from(self.clearance(base, path) / AMPLE_CLEARANCE + margin) / 2.0
    }

    /// The obstacle that the robot goes deepest into.
    pub(crate) fn blocker(&self, base: Pose, joints: &Joints) -> Option<Blocker> {
        let placed = self.placed(self.world.local_from_scene.then(base), joints);
        let spheres = placed.flat_map(|(group, frame)| group.spheres.iter().map(move |sphere| (group, sphere, frame)));
        let hits = spheres.filter_map(|(group, sphere, frame)| {
            let (distance, blocker) =
                self.nearest_to(group, frame.transform_point3(sphere.center.into()), sphere.radius)?;
            Some((distance - sphere.radius, blocker))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, blocker)| blocker)
    }

    /// The share of the arm's sweep that lies where the camera didn't see, if there was a camera.
    pub(crate) fn unseen(&self, base: Pose, path: &Path) -> Option<f32> {
        let visibility = self.visibility.as_ref()?;
        let base = self.world.local_from_scene.then(base);
        let groups = path.iter().step_by(3).flat_map(|joints| self.placed(base, joints)).filter(|(it, _)| it.is_free());
        let middles = groups.map(|(group, frame)| frame.transform_point3(Vec3::from(group.bound.center)));
        leeway_core::statistics::mean(middles.map(|middle| f64::from(!visibility.saw(middle))))
            .map(|share| share as f32)
    }
}
