//! What an earlier look adds to a newer one's obstacles and floor.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, Vec3};
use leeway_core::pose::Pose;

use super::Look;
use crate::lift::obstacles::{HEADROOM, VOXEL};
use crate::{FreeFloor, Obstacle, Part, Sight};

/// A box is looked for at places this far apart, up to so many along each side.
const PROBE_SPACING: f64 = 0.05;
const MAX_PROBES: f64 = 12.0;
/// Nearer the floor, a camera can't tell a box from the floor.
const MIN_PROBE_HEIGHT: f64 = 0.15;

/// A scene's points. Those of a front go with it, from its first estimate to its second, so that none is left standing
/// before the face as an obstacle.
pub(super) fn following(points: &[[f32; 3]], moved: &[(&Part, &Part)]) -> Vec<[f32; 3]> {
    let mut points = points.to_vec();
    for &(from, to) in moved.iter().filter(|(from, to)| from.closed() != to.closed()) {
        let own_from_scene = from.closed().inverse().affine();
        let new_from_scene = to.closed().inverse().affine();
        let normal = DVec2::from_angle(to.yaw).extend(0.0);
        for point in &mut points {
            let place = Vec3::from(*point).as_dvec3();
            let own = own_from_scene.transform_point3(place);
            if from.owns(own) {
                let place = place + normal * (own.x - new_from_scene.transform_point3(place).x);
                *point = ((place * 1e3).round() / 1e3).as_vec3().into();
            }
        }
    }
    points
}

/// The newer points, and the earlier ones whose places the newer cameras didn't measure again.
pub(super) fn points(earlier: Vec<[f32; 3]>, mut newer: Vec<[f32; 3]>, sights: &[Sight]) -> Vec<[f32; 3]> {
    if earlier.is_empty() {
        return newer;
    }
    let voxel = |point: &[f32; 3]| (Vec3::from(*point).as_dvec3() / VOXEL).floor().as_ivec3().to_array();
    let taken: BTreeSet<[i32; 3]> = newer.iter().map(voxel).collect();
    let is_measured = |point: &[f32; 3]| sights.iter().any(|sight| sight.measured(Vec3::from(*point)));
    newer.extend(earlier.into_iter().filter(|point| !is_measured(point) && !taken.contains(&voxel(point))));
    newer
}

/// The newer boxes in their order, and then the other earlier ones that the newer cameras didn't see through.
pub(super) fn boxes(earlier: &Look<'_>, newer: &Look<'_>) -> Vec<Obstacle> {
    // A plain photo's boxes are a guess, which anything measured replaces.
    let first = if earlier.is_measured() { newer.measured_boxes() } else { &newer.scene.boxes };
    let is_replaced = newer.is_measured() || newer.scene.is_plain_photo();
    let others = if is_replaced { earlier.measured_boxes() } else { &earlier.scene.boxes };
    let kept = others.iter().filter(|it| !first.contains(it) && !is_seen_through(it, &newer.sights));
    first.iter().chain(kept).copied().collect()
}

/// Whether all of a box lies where a camera saw empty space.
fn is_seen_through(obstacle: &Obstacle, sights: &[Sight]) -> bool {
    let spaced = |side: f64| {
        let steps = (side / PROBE_SPACING).ceil().clamp(1.0, MAX_PROBES);
        (0..=steps as u32).map(move |step| side * (f64::from(step) / steps - 0.5))
    };
    let [length, width, height] = obstacle.size;
    let scene_from_box = Pose { position: obstacle.center, yaw: obstacle.yaw }.affine();
    let columns = spaced(length).flat_map(|x| spaced(width).map(move |y| DVec2::new(x, y)));
    let probes = columns.flat_map(|at| spaced(height).map(move |z| scene_from_box.transform_point3(at.extend(z))));
    let mut probes = probes.filter(|probe| probe.z >= MIN_PROBE_HEIGHT).peekable();
    let is_empty = |probe: DVec3| sights.iter().any(|sight| sight.contradicts(probe.as_vec3()) == Some(true));
    probes.peek().is_some() && probes.all(is_empty)
}

/// The floor that either look saw to be clear, less what now has something on it. A scene that lists none adds none.
pub(super) fn free_floor(earlier: &Look<'_>, newer: &Look<'_>) -> Option<FreeFloor> {
    if let Some((_, measured)) = [(earlier, newer), (newer, earlier)].iter().find(|(one, other)| one.yields_to(other)) {
        return measured.scene.floor.free.clone();
    }
    let (Some(before), Some(after)) = (&earlier.scene.floor.free, &newer.scene.floor.free) else {
        return newer.scene.floor.free.clone().or_else(|| earlier.scene.floor.free.clone());
    };
    let cell = |place: DVec2| (place / before.cell).floor().as_ivec2().to_array();
    let low = newer.scene.points.iter().map(|&point| Vec3::from(point).as_dvec3()).filter(|point| point.z < HEADROOM);
    let covered: BTreeSet<[i32; 2]> = low.map(|point| cell(point.truncate())).collect();
    let clear = before.cells.iter().filter(|it| !covered.contains(*it));
    let middles = clear.map(|&[i, j]| (DVec2::new(i.into(), j.into()) + 0.5) * before.cell);
    // A smaller cell doesn't vouch for the larger one that it lies in.
    let middles = middles.filter(|_| before.cell >= after.cell);
    let added = middles.map(|middle| (middle / after.cell).floor().as_ivec2().to_array());
    let cells: BTreeSet<[i32; 2]> = after.cells.iter().copied().chain(added).collect();
    Some(FreeFloor { cell: after.cell, cells: cells.into_iter().collect() })
}
