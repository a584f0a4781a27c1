//! The worktop in a depth image that shows no floor.
//!
//! A table is level too, and 0.15 m lower. A worktop is told by the detected fronts just under its edge, or by those of
//! wall units over it. A desk has the first as well, and a bed beside a wardrobe the second, so without both the height is
//! taken loosely.

use glam::DVec3;
use leeway_core::bbox::BBox;

use super::camera::DepthView;
use super::patches::Patch;
use crate::SceneError;

/// Between Europe's 0.9 m and America's 36 inches.
pub(super) const USUAL_WORKTOP_HEIGHT: f64 = 0.91;
/// The error of a floor that is found from a worktop of given height, from one in a fitted kitchen, and from any other
/// top over fronts.
const GIVEN_SIGMA: f64 = 0.015;
const KITCHEN_SIGMA: f64 = 0.035;
const FURNITURE_SIGMA: f64 = 0.1;
/// Patches within this height of one another are one surface, which needs so many.
const THICKNESS: f64 = 0.025;
const MIN_PATCHES: usize = 4;
/// How far a front lies under its worktop, and how far to the side of what shows of that.
const UNDER: ([f64; 2], f64) = ([0.03, 0.4], 0.3);
/// The same for a wall unit's front, which lies over it.
const OVER: ([f64; 2], f64) = ([-0.9, -0.35], 0.4);
/// So many patches show a front.
const MIN_FRONT_PATCHES: usize = 2;
/// No point lies farther than this under the floor.
const MAX_UNDER_FLOOR: f64 = 0.06;

pub(super) fn check_worktop_height(height: f64) -> Result<f64, SceneError> {
    (0.3..=1.5).contains(&height).then_some(height).ok_or(SceneError::WorktopHeightOutOfRange { height })
}

/// The camera's height over the floor, and its error. `level` and `upright` are the flat patches that face up and
/// sideways, `panels` the boxes of the fronts, and `lowest` the height of the lowest points from the camera.
pub(super) fn camera_height(
    view: &DepthView,
    [level, upright]: [&[Patch]; 2],
    up: DVec3,
    panels: &[BBox],
    lowest: f64,
    given: Option<f64>,
) -> Option<(f64, f64)> {
    let height = given.unwrap_or(USUAL_WORKTOP_HEIGHT);
    let is_on_front = |center: &DVec3| {
        let [x, y] = view.pixel(*center).as_vec2().to_array();
        panels.iter().any(|BBox([left, top, right, bottom])| (left..right).contains(&&x) && (top..bottom).contains(&&y))
    };
    let fronts: Vec<DVec3> = upright.iter().map(|patch| patch.center).filter(is_on_front).collect();
    let candidates = surfaces(level, up).into_iter().filter_map(|surface| {
        let drop = -surface.iter().map(|center| center.dot(up)).sum::<f64>() / surface.len() as f64;
        let shows = |([from, to], reach): ([f64; 2], f64)| {
            let is_beside =
                |front: DVec3| surface.iter().any(|it| (it - front).reject_from_normalized(up).length() < reach);
            let near =
                fronts.iter().filter(|front| (from..to).contains(&(-drop - front.dot(up))) && is_beside(**front));
            near.count() >= MIN_FRONT_PATCHES
        };
        let signs = [shows(OVER), shows(UNDER)];
        let is_possible = drop > 0.0 && lowest > -drop - height - MAX_UNDER_FLOOR;
        (is_possible && (given.is_some() || signs.contains(&true))).then_some((signs, surface.len(), drop))
    });
    let ([has_wall_units, has_base_units], _, drop) = candidates.max_by_key(|&(signs, patches, _)| (signs, patches))?;
    let sigma = match given {
        Some(_) if has_wall_units || has_base_units => GIVEN_SIGMA,
        None if has_wall_units && has_base_units => KITCHEN_SIGMA,
        _ => FURNITURE_SIGMA,
    };
    Some((drop + height, sigma))
}

/// The centres of the level patches, grouped by height, largest first.
fn surfaces(level: &[Patch], up: DVec3) -> Vec<Vec<DVec3>> {
    let mut rest: Vec<DVec3> = level.iter().map(|patch| patch.center).collect();
    let mut found = Vec::new();
    let is_with = |seed: DVec3, other: DVec3, thickness: f64| (seed - other).dot(up).abs() < thickness;
    loop {
        let around = |seed: DVec3| rest.iter().copied().filter(move |&other| is_with(seed, other, THICKNESS));
        let Some(&seed) = rest.iter().max_by_key(|&&seed| around(seed).count()) else { return found };
        if around(seed).count() < MIN_PATCHES {
            return found;
        }
        found.push(around(seed).collect());
        rest.retain(|&other| !is_with(seed, other, 2.0 * THICKNESS));
    }
}
