//! The robot's own body, which its camera sees as it does any obstacle.

use std::borrow::Cow;

use glam::{DVec3, Vec3};
use leeway_core::pose::Pose;
use leeway_scene::Scene;

use crate::robot::Robot;
use crate::robot::spheres::Sphere;

/// A point this near the robot's shape is on it, given the errors of depth and of where the robot stands.
const SKIN: f32 = 0.025;

/// The scene without its points on a robot that stands at `base`. Unless its `posture` is known, the arm could be
/// anywhere, so only the points on the base and the column go.
pub(super) fn without_body<'a>(scene: &'a Scene, robot: &Robot, base: Pose, posture: Option<&[f64]>) -> Cow<'a, Scene> {
    let arm = posture.into_iter().flatten().map(|&position| position as f32);
    let links = robot.posture(&robot.limited(std::iter::repeat_n(0.0, robot.base_joints).chain(arm))).base_from_link;
    let placed: Vec<_> =
        robot.groups.iter().filter(|group| posture.is_some() || group.link <= robot.base_joints).collect();
    let link_from_base = links.map(|link| link.inverse());
    let base_from_scene = base.inverse().affine();
    let is_on_body = |point: &[f32; 3]| {
        let point = base_from_scene.transform_point3(DVec3::from(Vec3::from(*point))).as_vec3();
        let is_on_column =
            robot.column().is_some_and(|it| point.z < SKIN && point.truncate().length() < it.radius + SKIN);
        is_on_column
            || placed.iter().any(|group| {
                let point = link_from_base[group.link].transform_point3(point);
                let holds = |sphere: &Sphere| point.distance(sphere.center.into()) < sphere.radius + SKIN;
                holds(&group.bound) && group.spheres.iter().any(holds)
            })
    };
    if !scene.points.iter().any(is_on_body) {
        return Cow::Borrowed(scene);
    }
    let mut scene = scene.clone();
    scene.points.retain(|point| !is_on_body(point));
    Cow::Owned(scene)
}

/// Whether this point is one that the new `look` saw within the arm's reach.
pub(super) fn may_be_arm(look: &Scene, robot: &Robot, base: Pose, point: [f64; 3]) -> bool {
    let point = DVec3::from(point).as_vec3();
    let shoulder = DVec3::from(base.position).as_vec3() + Vec3::Z * robot.shoulder;
    point.distance(shoulder) < robot.reach && look.points.iter().any(|&seen| point.distance(seen.into()) < SKIN)
}
