//! Whether two scenes are in one frame. A camera that moved with no pose shifts everything that it sees alike.

use std::f64::consts::SQRT_2;

use glam::{DVec3, Vec3};
use leeway_core::pose::Pose;
use statrs::function::erf::{erfc, erfc_inv};

use super::pairing::{PICTURE_CORRELATION, Pair, SAME_HANDLE, candidates, cheapest_first, compared};
use super::{Look, UNMOVED};
use crate::scene::Mismatch;
use crate::{Obstacle, Part, Sight};

/// Honest estimates are taken for a shift this often.
const FALSE_ALARMS: f64 = 0.01;
/// Or this often, where a shift would bring more parts together. In a row of like fronts, one always would.
const FALSE_ALARMS_WITH_RIVAL: f64 = 0.05;
/// Shifts are tried that take one of so many parts of a scene to one of the other.
const MAX_TRIED_PARTS: usize = 12;
/// Parts that a shift brings this near have been brought together.
const TOGETHER: f64 = 0.04;
/// A box with a side this long is built in, and nobody moves it.
const MIN_FIXTURE_SIDE: f64 = 1.5;
/// Surfaces are compared at up to so many points, and at no fewer than so many.
const COMPARED_POINTS: usize = 3000;
const MIN_COMPARED_POINTS: usize = 100;
/// A person or a chair that came or went explains this share of the surfaces that both looks could see.
const MAX_CHANGED: f64 = 0.35;
/// Less is allowed of a camera that claims not to have moved, as every camera without a pose does.
const MAX_CHANGED_IN_PLACE: f64 = 0.15;
/// In metres and radians. Without a pose, the colour camera's place still turns with the sensor's tilt.
const SAME_PLACE: f64 = 0.01;

/// The plainest sign, if there is one.
pub(super) fn mismatch(earlier: &Look<'_>, newer: &Look<'_>, paired: &[Pair]) -> Option<Mismatch> {
    let changed = changed_share(earlier.measured_points(), &newer.sights)
        .max(changed_share(newer.measured_points(), &earlier.sights));
    if changed > MAX_CHANGED_IN_PLACE && stood_still(earlier, newer) {
        Some(Mismatch::UnmovedCamera)
    } else if changed > MAX_CHANGED {
        Some(Mismatch::Surfaces)
    } else if have_fixtures_moved(earlier, newer) {
        Some(Mismatch::Boxes)
    } else {
        have_parts_moved(earlier, newer, paired).then_some(Mismatch::Parts)
    }
}

/// Whether both cameras have one place on the floor and one heading.
pub(super) fn stood_still(earlier: &Look<'_>, newer: &Look<'_>) -> bool {
    earlier.scene.camera.zip(newer.scene.camera).is_some_and(|cameras| {
        let [before, after] = [cameras.0, cameras.1].map(|camera| camera.pose());
        (before.translation - after.translation).truncate().length() < SAME_PLACE
            && before.z_axis.truncate().angle_to(after.z_axis.truncate()).abs() < SAME_PLACE
    })
}

/// Of the points that these cameras saw or saw through, the share that they saw through.
fn changed_share(points: &[[f32; 3]], sights: &[Sight]) -> f64 {
    let compared = points.iter().step_by(points.len().div_ceil(COMPARED_POINTS).max(1));
    let is_gone = |&point: &[f32; 3]| sights.iter().find_map(|sight| sight.contradicts(Vec3::from(point)));
    let gone: Vec<bool> = compared.filter_map(is_gone).collect();
    gone.iter().filter(|&&is_gone| is_gone).count() as f64 / gone.len().max(MIN_COMPARED_POINTS) as f64
}

fn have_fixtures_moved(earlier: &Look<'_>, newer: &Look<'_>) -> bool {
    let is_fixture = |it: &&Obstacle| DVec3::from(it.size).max_element() >= MIN_FIXTURE_SIDE;
    let mut twins = earlier.measured_boxes().iter().filter(is_fixture).flat_map(|before| {
        let alike = newer.measured_boxes().iter().filter(move |after| after.size == before.size);
        alike.map(|after| DVec3::from(before.center).distance(after.center.into()))
    });
    twins.next().is_some_and(|first| first > SAME_HANDLE && twins.all(|moved| moved > SAME_HANDLE))
}

fn have_parts_moved(earlier: &Look<'_>, newer: &Look<'_>, paired: &[Pair]) -> bool {
    let [before, after] = [earlier, newer].map(|look| &look.scene.parts[..]);
    if paired.is_empty() {
        return false;
    }
    let chance = chance_of_shift(before, after, paired, earlier.is_pictured() || newer.is_pictured());
    chance < FALSE_ALARMS || (chance < FALSE_ALARMS_WITH_RIVAL && most_brought_together(before, after) > paired.len())
}

/// The p-value of a common shift along any axis: Stouffer's method over the pairs, and Šidák's over the axes.
fn chance_of_shift(earlier: &[Part], newer: &[Part], paired: &[Pair], is_pictured: bool) -> f64 {
    let mut sums = [0.0; 4];
    for &(before, after) in paired {
        let axes = compared(&earlier[before], &newer[after], newer[after].closed());
        for (sum, [before, after]) in sums.iter_mut().zip(axes) {
            let normal_score = SQRT_2 * erfc_inv(before.chance_so_far_apart(after).max(f64::EPSILON));
            *sum += normal_score.copysign(after.center);
        }
    }
    // Whatever measured two handles side by side misplaced them alike.
    let correlation = |one: usize, other: usize| {
        let is_beside = DVec3::from(earlier[one].handle).distance(earlier[other].handle.into()) < SAME_HANDLE;
        if one == other { 1.0 } else { PICTURE_CORRELATION * f64::from(is_pictured || is_beside) }
    };
    let correlations = paired.iter().flat_map(|one| paired.iter().map(|other| correlation(one.0, other.0)));
    let deviation = correlations.sum::<f64>().sqrt();
    let least = sums.map(|sum| erfc(sum.abs() / deviation / SQRT_2)).into_iter().fold(1.0, f64::min);
    1.0 - (1.0 - least).powi(4)
}

/// The most parts that one move over the floor brings together.
fn most_brought_together(earlier: &[Part], newer: &[Part]) -> usize {
    let [earlier, newer] = [earlier, newer].map(|parts| &parts[..parts.len().min(MAX_TRIED_PARTS)]);
    let on_floor = |part: &Part| Pose { position: [part.handle[0], part.handle[1], 0.0], yaw: part.yaw };
    let moves = earlier.iter().flat_map(|to| newer.iter().map(|from| on_floor(to).then(on_floor(from).inverse())));
    let together = |moved: Pose| {
        let is_together = |&(before, after): &Pair| {
            DVec3::from(earlier[before].handle).distance(moved.then(newer[after].closed()).position.into()) < TOGETHER
        };
        cheapest_first(candidates(earlier, newer, moved)).into_iter().filter(is_together).count()
    };
    moves.chain([UNMOVED]).map(together).max().unwrap_or(0)
}
