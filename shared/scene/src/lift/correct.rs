//! Corrects a scene's part by an outline that a person has dragged.

use glam::{DVec2, DVec3, Vec2, Vec3};
use leeway_core::pose::Pose;
use leeway_core::statistics::{SCENE_DOF, quantile};

use super::camera::{Intrinsics, depth_noise};
use super::grip::STANDOFF_SIGMA;
use super::marks::Marks;
use super::outline::{Outline, check_handle, hand_sigma_px, outline};
use super::scaling::Scaling;
use super::sightings::at_border;
use super::surface::Surface;
use super::wall::Wall;
use super::{lengths, rectangle};
use crate::{Camera, KindSource, NoteCode, Part, Scene, SceneError, Sigma};

/// A point that has moved by less than this share of a hand's error hasn't been dragged.
const STILL: f32 = 0.05;
/// A corner that nobody has placed errs by this many times a hand's error.
const UNPLACED: f64 = 4.0;
/// The yaw error of a plane through a scene's points, which are coarser than the depth that they came from.
const POINTS_YAW_SIGMA: f64 = 0.05;
/// A part keeps its plane while the points in its outline lie this near it, in metres and radians.
const SAME_PLANE: [f64; 2] = [0.04, 0.15];
/// In a plain photo, a new front's own error of range as a share of it, and that of its heading before its corners.
const PHOTO_RANGE_SIGMA: f64 = 0.05;
const PHOTO_YAW_SIGMA: f64 = 0.15;
const UNKNOWN_YAW_SIGMA: f64 = 0.7;

/// [`corrected`](super::corrected) for a scene of a straight picture.
pub(super) fn corrected(scene: &Scene, part: usize, outline: &Outline) -> Result<Scene, SceneError> {
    let camera = scene.camera.ok_or(SceneError::NoCamera)?;
    if part > scene.parts.len() {
        return Err(SceneError::NoSuchPart { part, count: scene.parts.len() });
    }
    outline.check(camera.size)?;
    let moved =
        |from: [f32; 2], to: [f32; 2]| !Vec2::from(from).abs_diff_eq(to.into(), STILL * hand_sigma_px(camera.size));
    let before = self::outline(scene, part);
    let is_placed =
        [0, 1, 2, 3].map(|n| before.is_none_or(|before| moved(before.corners_px[n], outline.corners_px[n])));
    let is_redrawn = is_placed.contains(&true);
    let mut marks = outline.marks(camera.size);
    if let Some(old) = marks_of(scene, part, &camera) {
        marks =
            if is_redrawn { Marks { picture: marks.picture, unseen: marks.unseen, trusted: true, ..old } } else { old };
        (marks.picture.handle_px, marks.picture.score) = (outline.handle_px, old.picture.score);
        if is_redrawn {
            marks.picture.kind_cues = old.picture.cues_within(marks.picture.panel_px);
        }
        let is_dragged = moved(old.picture.handle_px, outline.handle_px);
        marks.picture.sigma_px = if is_dragged { [hand_sigma_px(camera.size); 2] } else { old.picture.sigma_px };
    }
    let old = scene.parts.get(part);
    let mut new = placed(scene, old, &camera, outline, &marks, is_placed)?;
    if let Some(record) = &scene.photo {
        let own = new.sigma.unwrap_or_default();
        lengths::state_errors(&mut new, own, &Scaling::of(record), &camera);
    }
    let mut scene = scene.clone();
    match old {
        Some(old) => {
            let Part { standoff, travel, swing, handle_shape, .. } = *old;
            scene.parts[part] = Part { standoff, travel, swing, handle_shape, ..new };
        }
        None => scene.parts.push(new),
    }
    scene.drop_notes(&[NoteCode::NoHandle, NoteCode::NoFront, NoteCode::AmbiguousKind]);
    if scene.ambiguous_parts() > 0 {
        scene.note_codes.push(NoteCode::AmbiguousKind);
    }
    Ok(match old.filter(|_| is_redrawn) {
        Some(old) => lengths::remeasured(scene, old, part),
        None => scene,
    })
}

/// What a part was made from, as far as the scene tells.
fn marks_of(scene: &Scene, index: usize, camera: &Camera) -> Option<Marks> {
    let part = scene.parts.get(index)?;
    let picture = part.picture.or_else(|| Some(outline(scene, index)?.marks(camera.size).picture))?;
    Some(Marks {
        picture,
        unseen: at_border(picture.panel_px, camera.size),
        trusted: part.kind_source != KindSource::Ambiguous,
        axis: Some(part.handle_axis),
        shape: part.handle_shape,
        kind: (part.kind_source == KindSource::Given).then_some(part.kind),
    })
}

/// The part on its plane. In a plain photo it has only its own errors, without the scene's.
fn placed(
    scene: &Scene,
    old: Option<&Part>,
    camera: &Camera,
    outline: &Outline,
    marks: &Marks,
    is_placed: [bool; 4],
) -> Result<Part, SceneError> {
    let is_redrawn = is_placed.contains(&true);
    let (mut wall, mut measured) =
        plane(scene, old, camera, outline, is_redrawn).ok_or(SceneError::NoPlaneInOutline)?;
    let hand = hand_sigma_px(camera.size);
    if let Some(record) = scene.photo.as_ref().filter(|_| is_redrawn) {
        let corners = outline.corners();
        let by_camera = (record.tilt_sigma + record.focal_sigma / 8.0) * corners[0].distance(corners[2]) / 2.0;
        let sigmas_px =
            is_placed.map(|is_placed| (f64::from(hand) * if is_placed { 1.0 } else { UNPLACED }).hypot(by_camera));
        let middle = wall.pose.affine().transform_point3(wall.meet(outline.middle(), 0.0));
        let pivoted = Wall::new(wall.lens, wall.world_from_camera, Pose { position: middle.into(), ..wall.pose });
        // The old heading came from these same edges, so it counts only loosely.
        let prior = measured.yaw.max(PHOTO_YAW_SIGMA);
        let (turned, yaw_sigma) =
            rectangle::turned(&pivoted, prior, corners, sigmas_px).ok_or(SceneError::NoFrontFits)?;
        let is_same = (turned.pose.yaw - wall.pose.yaw).abs() < 2.0 * yaw_sigma && measured.yaw < yaw_sigma;
        if !is_same {
            (wall, measured.yaw) = (turned, yaw_sigma);
        }
    }
    let handle = wall.meet(marks.handle_px(), old.map_or(Part::default_standoff(), |old| old.standoff));
    let corners = outline.corners().map(|corner| wall.meet(corner, 0.0));
    let ends = |edge: usize| [(edge + 3) % 4, edge].map(|corner| corners[corner][1 + edge % 2]);
    let sides = [0, 1, 2, 3].map(|edge| (ends(edge)[0] + ends(edge)[1]) / 2.0);
    if corners.iter().any(|corner| corner.x.abs() > 1e-3) {
        return Err(SceneError::OutlineOffPlane);
    }
    check_handle(handle, sides)?;

    let by_hand = |pixel| wall.blur(pixel, [hand; 2]);
    let blur = by_hand(marks.handle_px());
    let out = measured.out.hypot(measured.yaw * handle.y);
    let sigma = Sigma { out, right: measured.right.max(blur.y), up: measured.up.max(blur.z), ..measured };
    // Two corners that disagree on where their side is widen its error, and one that nobody moved keeps the old one.
    let radius = [0, 1, 2, 3].map(|edge| {
        let axis = 1 + edge % 2;
        let drawn = by_hand(outline.corners()[edge])[axis].hypot(blur[axis]).hypot(ends(edge)[0] - sides[edge]);
        match (is_placed[(edge + 3) % 4], is_placed[edge]) {
            (true, true) => drawn,
            (false, false) => measured.radius,
            _ => drawn.max(measured.radius),
        }
    });
    Ok(marks.part(&wall, handle, sides, sigma, radius))
}

/// The plane that the part has, unless the points within its new outline lie in another, and the plane's errors.
fn plane(
    scene: &Scene,
    old: Option<&Part>,
    camera: &Camera,
    outline: &Outline,
    is_redrawn: bool,
) -> Option<(Wall, Sigma)> {
    let is_photo = scene.photo.is_some();
    let of_part = |part: &Part| {
        (Wall::of(part, camera), if is_photo { lengths::own(part) } else { part.sigma.unwrap_or_default() })
    };
    let found = is_redrawn.then(|| within(scene, camera, outline)).flatten();
    let is_same = |old: &&Part| {
        found.as_ref().is_none_or(|(wall, _)| {
            let apart = Wall::of(old, camera).pose.inverse().then(wall.pose);
            apart.position[0].abs() < SAME_PLANE[0] && DVec2::from_angle(apart.yaw).to_angle().abs() < SAME_PLANE[1]
        })
    };
    if let Some(old) = old.filter(is_same) {
        return Some(of_part(old));
    }
    let Some((wall, yaw)) = found else {
        // A photo's scene of version 1 has no points, and all its fronts lie in one plane.
        return scene.parts.first().filter(|_| is_photo && scene.points.is_empty()).map(of_part);
    };
    let distance = wall.eye().length();
    let out = if is_photo { PHOTO_RANGE_SIGMA * wall.eye().x } else { depth_noise(distance).hypot(STANDOFF_SIGMA) };
    let slide = wall.slide(wall.meet(outline.handle(), 0.0), out);
    let radius = old.and_then(|old| old.sigma).unwrap_or_default().radius;
    Some((wall, Sigma { out: slide.x, right: slide.y, up: slide.z, yaw, radius, dof: Some(SCENE_DOF) }))
}

/// The upright plane of the points within an outline, and the error of its heading. Where a photo's points show none,
/// the plane faces the camera at their median depth.
fn within(scene: &Scene, camera: &Camera, outline: &Outline) -> Option<(Wall, f64)> {
    let lens = Intrinsics(camera.intrinsics);
    let pose = camera.pose();
    let camera_from_world = pose.inverse();
    let points = scene.points.iter().map(|&point| camera_from_world.transform_point3(Vec3::from(point).into()));
    let within: Vec<DVec3> =
        points.filter(|point| point.z > 0.0 && outline.inset_px(lens.project(*point).as_vec2().into()) > 0.0).collect();
    let (middle, normal, yaw_sigma) =
        match Surface::fit(&within, &within, camera_from_world.transform_vector3(DVec3::Z)) {
            Some(Surface { plane, middle, .. }) => {
                let yaw_sigma = if scene.photo.is_some() { PHOTO_YAW_SIGMA } else { POINTS_YAW_SIGMA };
                (middle - plane.normal * plane.height(middle), plane.normal, yaw_sigma)
            }
            None => {
                let depth =
                    scene.photo.as_ref().and(quantile(within.iter().map(|point| point.z as f32).collect(), 0.5))?;
                let middle = lens.ray(outline.middle()) * f64::from(depth);
                (middle, -middle, UNKNOWN_YAW_SIGMA)
            }
        };
    let position = pose.transform_point3(middle).into();
    Some((
        Wall::new(lens, pose, Pose { position, yaw: pose.transform_vector3(normal).truncate().to_angle() }),
        yaw_sigma,
    ))
}
