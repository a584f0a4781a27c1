//! The upright plane that a scene's points show within an outline.

use glam::{DVec2, DVec3, Vec2, Vec3};
use leeway_core::pose::Pose;
use leeway_core::statistics::quantile;

use super::camera::Intrinsics;
use super::lengths;
use super::outline::Outline;
use super::surface::Surface;
use super::wall::Wall;
use crate::{Camera, Part, Scene};

/// The error of the heading of a plane through a scene's points, which are coarser than the depth that they came from.
const POINTS_YAW_SIGMA: f64 = 0.05;
/// The same in a plain photo, and where its points show no plane.
pub(super) const PHOTO_YAW_SIGMA: f64 = 0.15;
const UNKNOWN_YAW_SIGMA: f64 = 0.7;
/// A small front has too few points for a plane, so those around it join in, up to these shares of its diagonal.
const MARGINS: [f32; 3] = [0.0, 0.2, 0.5];
/// A measured front has at least this many points of its own.
const MIN_OWN_POINTS: usize = 10;
/// In a plain photo a front is in a run with another if it is within this many metres of it, turned by at most this
/// angle, and this share of its points is within the last share of their distance from the other's plane.
const MAX_RUN_LENGTH: f64 = 1.5;
const MAX_RUN_TURN: f64 = 0.5;
const MIN_SHARE_IN_RUN: f64 = 0.8;
const IN_RUN: f64 = 0.05;

/// The plane within the outline of the part at `index`, and the error of its heading. In a plain photo it is that of
/// another front in the same run, which is known better, and where the points show none it faces the camera.
pub(super) fn within(scene: &Scene, camera: &Camera, outline: &Outline, index: usize) -> Option<(Wall, f64)> {
    let lens = Intrinsics(camera.intrinsics);
    let pose = camera.pose();
    let wall = |place: DVec3, normal: DVec3| {
        let yaw = pose.transform_vector3(normal).truncate().to_angle();
        Wall::new(lens, pose, Pose { position: pose.transform_point3(place).into(), yaw })
    };
    let nearby = nearby(scene, camera, outline);
    let inside = |margin: f32| Vec::from_iter(nearby.iter().filter(|it| it.1 > -margin).map(|it| it.0));
    let own = inside(0.0);
    let is_photo = scene.is_plain_photo();
    if own.len() < MIN_OWN_POINTS && !is_photo {
        return None;
    }
    let up = pose.matrix3.transpose() * DVec3::Z;
    let fitted = MARGINS.into_iter().find_map(|margin| Surface::fit(&inside(margin), &own, up));
    let fitted =
        fitted.map(|Surface { plane, middle, .. }| wall(middle - plane.normal * plane.height(middle), plane.normal));
    if !is_photo {
        return Some((fitted?, POINTS_YAW_SIGMA));
    }
    let own = if own.is_empty() { inside(MARGINS[2]) } else { own };
    let depth = quantile(own.iter().map(|point| point.z as f32).collect(), 0.5)?;
    let middle = lens.ray(outline.middle()) * f64::from(depth);
    let distance = |part: &Part| pose.transform_point3(middle).distance(part.handle.into());
    let is_in_run = |part: &&Part| {
        let other = Wall::of(part, camera);
        let other_from_camera = other.pose.affine().inverse() * pose;
        let is_on = |point: &&DVec3| other_from_camera.transform_point3(**point).x.abs() < IN_RUN * point.length();
        let turn = fitted.as_ref().map_or(0.0, |fitted| DVec2::from_angle(fitted.pose.yaw - part.yaw).to_angle());
        !part.is_handle_guessed()
            && distance(part) < MAX_RUN_LENGTH
            && turn.abs() < MAX_RUN_TURN
            && own.iter().filter(is_on).count() as f64 >= MIN_SHARE_IN_RUN * own.len() as f64
    };
    let others = scene.parts.iter().enumerate().filter(|(other, _)| *other != index).map(|(_, part)| part);
    let neighbour = others.filter(is_in_run).min_by(|a, b| distance(a).total_cmp(&distance(b)));
    let in_run = neighbour.map(|part| {
        let other = Wall::of(part, camera);
        let position = other.pose.affine().transform_point3(other.meet(outline.middle(), 0.0)).into();
        (Wall::new(lens, pose, Pose { position, yaw: part.yaw }), lengths::own(part).yaw.max(POINTS_YAW_SIGMA))
    });
    in_run.or(fitted.map(|wall| (wall, PHOTO_YAW_SIGMA))).or(Some((wall(middle, -middle), UNKNOWN_YAW_SIGMA)))
}

/// The points in and around an outline, in the camera's frame, each with how far inside it is as a share of the diagonal.
fn nearby(scene: &Scene, camera: &Camera, outline: &Outline) -> Vec<(DVec3, f32)> {
    let [a, b, c, d] = outline.corners_px.map(Vec2::from);
    let diagonal = a.distance(c).max(b.distance(d));
    let middle = outline.middle().as_vec2();
    let camera_from_world = camera.pose().inverse();
    let near = |&point: &[f32; 3]| {
        let point = camera_from_world.transform_point3(Vec3::from(point).into());
        let pixel = Intrinsics(camera.intrinsics).project(point).as_vec2();
        let is_near = point.z > 0.0 && pixel.distance(middle) < (1.0 + MARGINS[2]) * diagonal;
        is_near.then(|| (point, outline.inset_px(pixel.into()) / diagonal))
    };
    scene.points.iter().filter_map(near).collect()
}
