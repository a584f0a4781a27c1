//! The front that the view opens on: one that a robot is likely to manage, judged without planning.

use std::ops::RangeInclusive;

use glam::{DVec3, Vec3};
use leeway_scene::{Kind, KindSource, Part, Scene};

use crate::overlay::MAX_FRONTS;
use crate::photo;

/// The heights of the handles that most robots reach, in metres.
const EASY_HEIGHTS: RangeInclusive<f64> = 0.3..=1.1;
/// The space before a handle that should be empty: its two corners in the part's frame, with z from the floor.
const WAY: [DVec3; 2] = [DVec3::new(0.12, -0.25, 0.1), DVec3::new(0.55, 0.25, 1.3)];
const WAY_STEP: f64 = 0.15;
/// This many of a scene's points are looked at.
const MAX_POINTS: usize = 10_000;

/// The first at an easy height with the most room before it, where the picture would show a robot, and with a settled
/// kind. A photo's error matters most in a plan, so there it is the drawer of those that is placed best.
pub fn first_choice(scene: &Scene) -> usize {
    let drawbacks = |part: &Part| {
        let by_photo = part.sigma.filter(|_| scene.is_plain_photo());
        let error = by_photo.map(|sigma| (part.kind != Kind::Drawer, (1e3 * sigma.out.hypot(sigma.right)) as u32));
        let is_hard = !EASY_HEIGHTS.contains(&part.handle[2]);
        (is_hard, crowding(scene, part), is_off_picture(scene, part), part.kind_source == KindSource::Ambiguous, error)
    };
    (0..scene.parts.len().min(MAX_FRONTS)).min_by_key(|&index| drawbacks(&scene.parts[index])).unwrap_or(0)
}

/// How many steps of the way before a handle are taken up, from its far end.
fn crowding(scene: &Scene, part: &Part) -> u32 {
    let part_from_scene = part.closed().inverse().affine();
    let steps = |&point: &[f32; 3]| {
        let point = Vec3::from(point).as_dvec3();
        let local = part_from_scene.transform_point3(point).with_z(point.z);
        (local == local.clamp(WAY[0], WAY[1])).then(|| ((WAY[1].x - local.x) / WAY_STEP).ceil() as u32)
    };
    scene.points.iter().step_by(scene.points.len().div_ceil(MAX_POINTS).max(1)).filter_map(steps).max().unwrap_or(0)
}

/// Whether the picture misses the floor under that way.
fn is_off_picture(scene: &Scene, part: &Part) -> bool {
    let floor = part.closed().affine().transform_point3(DVec3::X * WAY[0].x.midpoint(WAY[1].x)).with_z(0.0);
    scene.camera.is_some_and(|camera| !photo::shows(&camera, floor.as_vec3()))
}
