//! Combines two looks whose poses aren't known, by a part that both show.

use std::collections::BTreeSet;

use glam::{DMat4, DVec2, DVec3, Vec3};
use leeway_core::pose::Pose;

use super::Comparison;
use crate::{Camera, Floor, FreeFloor, Obstacle, Part, Scene, SceneError, Sigma, View};

/// The `newer` scene, with what the `earlier` one adds if its part `known` is the newer one's part `seen`.
///
/// That part ties the two frames together, so its place on the floor and its heading gain nothing, and stay the newer
/// look's. Its kind rests on both looks. If both have depth, so do its height and its edges, and the earlier obstacles
/// and clear floor are carried over. The earlier look's other parts are left out.
pub fn fuse_by_part(earlier: &Scene, known: usize, newer: &Scene, seen: usize) -> Result<Scene, SceneError> {
    let part = |scene: &Scene, part: usize| {
        scene.parts.get(part).cloned().ok_or(SceneError::NoSuchPart { part, count: scene.parts.len() })
    };
    let before = part(earlier, known)?;
    let after = part(newer, seen)?;
    let on_floor = |part: &Part| Pose { position: [part.handle[0], part.handle[1], 0.0], yaw: part.yaw };
    let earlier = moved(earlier, &before, on_floor(&after).then(on_floor(&before).inverse()));
    let alone = Scene { parts: vec![after.clone()], picked: None, ..newer.clone() };
    let comparison = Comparison::new(&earlier, &alone);
    if comparison.counterpart(0).is_none() || comparison.mismatch().is_some() {
        return Err(SceneError::NotTheSameFront);
    }
    let fused = comparison.fused(None);
    let both = fused.parts[0].clone();
    let mut scene = newer.clone();
    if earlier.is_plain_photo() || newer.is_plain_photo() {
        let Part { kind, kind_source, kind_probabilities, .. } = both;
        scene.parts[seen] = Part { kind, kind_source, kind_probabilities, ..after };
    } else {
        let sigma = after.sigma.zip(both.sigma).map(|(own, both)| Sigma { up: both.up, radius: both.radius, ..own });
        let handle = [after.handle[0], after.handle[1], both.handle[2]];
        scene.parts[seen] = Part { handle, yaw: after.yaw, sigma, shared_sigma: after.shared_sigma, ..both };
        scene.points = fused.points;
        scene.boxes = fused.boxes;
        scene.floor.free = fused.floor.free;
        scene.earlier_views = fused.earlier_views;
        scene.findings = fused.findings;
    }
    scene.note_ambiguous_kinds();
    Ok(scene)
}

/// A scene with this part alone, in another frame.
fn moved(scene: &Scene, part: &Part, new_from_old: Pose) -> Scene {
    let motion = new_from_old.affine();
    let place = |point: [f64; 3]| motion.transform_point3(point.into()).to_array();
    let camera = |camera: Camera| Camera {
        world_from_camera: DMat4::from(motion * camera.pose()).transpose().to_cols_array_2d(),
        ..camera
    };
    let solid = |it: &Obstacle| Obstacle { center: place(it.center), yaw: it.yaw + new_from_old.yaw, ..*it };
    let view = |it: &View| View { camera: camera(it.camera), depth: it.depth.clone() };
    let point =
        |&it: &[f32; 3]| ((motion.transform_point3(Vec3::from(it).into()) * 1e3).round() / 1e3).as_vec3().into();
    Scene {
        parts: vec![Part { handle: place(part.handle), yaw: part.yaw + new_from_old.yaw, ..part.clone() }],
        picked: None,
        boxes: scene.boxes.iter().map(solid).collect(),
        points: scene.points.iter().map(point).collect(),
        floor: Floor { free: scene.floor.free.as_ref().map(|free| moved_floor(free, new_from_old)), ..scene.floor },
        camera: scene.camera.map(camera),
        earlier_views: scene.earlier_views.iter().map(view).collect(),
        ..scene.clone()
    }
}

/// The cells of the new frame whose middles lie in clear cells of the old one.
fn moved_floor(free: &FreeFloor, new_from_old: Pose) -> FreeFloor {
    let carried = |[i, j]: [i32; 2], by: Pose| {
        let middle = (DVec2::new(i.into(), j.into()) + 0.5) * free.cell;
        (by.affine().transform_point3(DVec3::from((middle, 0.0))).truncate() / free.cell).floor().as_ivec2().to_array()
    };
    let old = BTreeSet::from_iter(free.cells.iter().copied());
    let around = |[i, j]: [i32; 2]| (-1..=1).flat_map(move |x| (-1..=1).map(move |y| [i, j, x, y]));
    let near = old.iter().flat_map(|&cell| around(carried(cell, new_from_old)));
    let near = near.map(|[i, j, x, y]| [i.saturating_add(x), j.saturating_add(y)]);
    let new = BTreeSet::from_iter(near.filter(|&it| old.contains(&carried(it, new_from_old.inverse()))));
    FreeFloor { cell: free.cell, cells: new.into_iter().collect() }
}
