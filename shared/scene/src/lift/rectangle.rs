//! The heading of an upright rectangle, from its corners in the picture.

use glam::{DVec2, DVec3};
use leeway_core::pose::Pose;

use super::gauss_newton::{Quadratic, minimum};
use super::wall::Wall;

/// A sound fit's cost is about this. One that costs more has its error widened in step.
const USUAL_COST: f64 = 4.0;
/// A fit that costs more is of something else than an upright rectangle.
const MAX_COST: f64 = 400.0;

/// `wall` turned about its origin so that a rectangle on it fits `corners`, and the error of that heading. The wall's
/// own heading is the prior, with the error `yaw_sigma`. `None` if no rectangle fits.
pub(super) fn turned(wall: &Wall, yaw_sigma: f64, corners: [DVec2; 4], sigmas_px: [f64; 4]) -> Option<(Wall, f64)> {
    let turn = |by: f64| Wall::new(wall.lens, wall.world_from_camera, Pose { yaw: wall.pose.yaw + by, ..wall.pose });
    let residuals = |&[by, left, top, right, bottom]: &[f64; 5]| {
        let turned = turn(by);
        let mut residuals = vec![by / yaw_sigma];
        for (n, (y, z)) in [(left, top), (right, top), (right, bottom), (left, bottom)].into_iter().enumerate() {
            let pixel = turned.pixel(DVec3::new(0.0, y, z)).unwrap_or(DVec2::splat(1e6));
            residuals.extend(((pixel - corners[n]) / sigmas_px[n]).to_array());
        }
        residuals
    };
    let [top_left, bottom_right] = [corners[0], corners[2]].map(|corner| wall.meet(corner, 0.0));
    let best = minimum([0.0, top_left.y, top_left.z, bottom_right.y, bottom_right.z], &residuals);
    let Quadratic { cost, errors, .. } = Quadratic::at(best, &residuals);
    let variance: f64 = errors.iter().map(|error| error[0].powi(2)).sum();
    (cost < MAX_COST).then(|| (turn(best[0]), (variance * (cost / USUAL_COST).max(1.0)).sqrt()))
}
