//! The fronts that the view may open on: those that the picture shows well, and that a robot is likely to manage.

use std::ops::RangeInclusive;

use glam::{DVec3, Vec3};
use leeway_core::order;
use leeway_scene::{Camera, Kind, KindSource, Part, Scene};

use crate::overlay::MAX_FRONTS;

/// The heights of the handles that most robots reach, in metres.
const EASY_HEIGHTS: RangeInclusive<f64> = 0.3..=1.1;
/// The space before a handle that should be empty: its two corners in the part's frame, with z from the floor.
const WAY: [DVec3; 2] = [DVec3::new(0.12, -0.25, 0.1), DVec3::new(0.55, 0.25, 1.3)];
const WAY_STEP: f64 = 0.15;
/// This many of a scene's points are looked at.
const MAX_POINTS: usize = 10_000;
/// A front that faces the camera less than this, as a cosine, is seen edge on.
const MIN_FACING: f64 = 0.35;
/// The shortlist has at most so many fronts, each with at most this much more of drawbacks than its first.
const SHORTLIST: usize = 6;
const MAX_WORSE: f64 = 1.5;

/// The first of the [`shortlist`].
pub fn first_choice(scene: &Scene) -> usize {
    shortlist(scene).first().copied().unwrap_or(0)
}

/// The fronts with the fewest drawbacks, best first. It takes no planning.
pub fn shortlist(scene: &Scene) -> Vec<usize> {
    let mut fronts = Vec::from_iter(scene.parts.iter().take(MAX_FRONTS).map(|part| drawbacks(scene, part)).enumerate());
    fronts.sort_by_cached_key(|front| order::wide(front.1));
    let near_best = fronts.iter().take(SHORTLIST).filter(|front| front.1 <= fronts[0].1 + MAX_WORSE);
    near_best.map(|front| front.0).collect()
}

/// The weights were set by eye, and by the odds of the plans for 84 real photos. A photo's error matters most in a plan,
/// and less for a drawer than for a door.
fn drawbacks(scene: &Scene, part: &Part) -> f64 {
    let by_photo = part.sigma.filter(|_| scene.is_plain_photo());
    f64::from(!EASY_HEIGHTS.contains(&part.handle[2]))
        + 0.3 * f64::from(crowding(scene, part))
        + 0.5 * f64::from(part.kind_source == KindSource::Ambiguous)
        + 2.0 * part.picture.map_or(0.0, |picture| 1.0 - f64::from(picture.score))
        + by_photo.map_or(0.0, |sigma| 0.5 * f64::from(part.kind != Kind::Drawer) + 2.0 * sigma.out.hypot(sigma.right))
        + scene.camera.map_or(0.0, |camera| poor_view(&camera, part))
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

/// How badly the picture would show the front, an arm before it, and the floor under that.
fn poor_view(camera: &Camera, part: &Part) -> f64 {
    let scene_from_part = part.closed().affine();
    let misses = |point: DVec3| !camera.shows(point.into());
    let before = |out: f64| scene_from_part.transform_point3(DVec3::X * out);
    let is_cut = part.corners().into_iter().any(|corner| misses(scene_from_part.transform_point3(corner)));
    let to_camera = scene_from_part.inverse().transform_point3(camera.pose().translation).truncate();
    f64::from(is_cut)
        + 1.5 * f64::from(to_camera.normalize_or_zero().x < MIN_FACING)
        + 1.5 * f64::from(misses(before(WAY[1].x)))
        + 0.5 * f64::from(misses(before(WAY[0].x.midpoint(WAY[1].x)).with_z(0.0)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_kitchen::measured;

    #[test]
    fn a_front_that_is_edge_on_or_cut_by_the_picture_comes_after_one_in_full_view() {
        let spoilt: [fn(&mut Part); 2] = [|part| part.yaw += 1.5, |part| part.panel.left = 3.0];
        assert_eq!(shortlist(&measured()), [0, 1]);
        for spoil in spoilt {
            let mut scene = measured();
            spoil(&mut scene.parts[0]);
            assert_eq!(first_choice(&scene), 1);
        }
    }
}
