//! Corrects a scene's part by an outline that a person has dragged.

use glam::{DVec3, Vec2, Vec3};
use leeway_core::pose::Pose;
use leeway_core::statistics::SCENE_DOF;

use super::camera::{Intrinsics, depth_noise};
use super::floor::Ground;
use super::grip::STANDOFF_SIGMA;
use super::marks::Marks;
use super::outline::{Outline, check_handle, hand_sigma_px, outline};
use super::photo::{FRAME_MM, Lens, Photo};
use super::sightings::at_border;
use super::surface::Surface;
use super::wall::Wall;
use crate::{Camera, FocalSource, KindSource, NoteCode, Part, Scene, SceneError, Sigma};

/// A point that has moved by less than this share of a hand's error hasn't been dragged.
const STILL: f32 = 0.05;
/// The yaw error of a plane through a scene's points, which are coarser than the depth that they came from.
const POINTS_YAW_SIGMA: f64 = 0.05;

/// The one length, in metres, that gives a plain photo its scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// The width of the front that is corrected.
    FrontWidth(f64),
    /// Its height.
    FrontHeight(f64),
    /// The camera's height above the floor.
    CameraHeight(f64),
}

/// The scene with this part where `outline` shows it; the index after the last adds a part. Parts keep their order.
///
/// With depth the part stays in its measured plane, and `length` isn't needed. A plain photo is solved again from this
/// part and `length` alone, so the camera and the other parts move too. Corners that are all where [`outline`] put them
/// say nothing new, and narrow no error.
pub fn corrected(scene: &Scene, part: usize, outline: &Outline, length: Option<Length>) -> Result<Scene, SceneError> {
    let camera = scene.camera.ok_or(SceneError::NoCamera)?;
    if part > scene.parts.len() {
        return Err(SceneError::NoSuchPart { part, count: scene.parts.len() });
    }
    let moved =
        |from: [f32; 2], to: [f32; 2]| !Vec2::from(from).abs_diff_eq(to.into(), STILL * hand_sigma_px(camera.size));
    let before = self::outline(scene, part);
    let is_redrawn = before.is_none_or(|before| (0..4).any(|n| moved(before.corners_px[n], outline.corners_px[n])));
    outline.check(camera.size)?;
    let mut marks = outline.marks(camera.size);
    if let Some(old) = marks_of(scene, part, &camera) {
        marks = if is_redrawn { Marks { axis: old.axis, kind: old.kind, ..marks } } else { old };
        (marks.picture.handle_px, marks.picture.score) = (outline.handle_px, old.picture.score);
        let is_dragged = moved(old.picture.handle_px, outline.handle_px);
        marks.picture.sigma_px = if is_dragged { [hand_sigma_px(camera.size); 2] } else { old.picture.sigma_px };
    }
    if scene.is_plain_photo() {
        // The measured part is the one whose heading is known best.
        let yaw_sigma = |part: &Part| part.sigma.unwrap_or_default().yaw;
        let was_outlined = || {
            !scene.photo.is_some_and(|photo| photo.from_box)
                && scene.parts.iter().all(|other| yaw_sigma(other) >= yaw_sigma(&scene.parts[part]))
        };
        let front = |index| if index == part { Some(marks) } else { marks_of(scene, index, &camera) };
        let fronts: Option<Vec<Marks>> = (0..scene.parts.len().max(part + 1)).map(front).collect();
        let fronts = fronts.ok_or(SceneError::PartOutOfView)?;
        return photo(scene, &camera, length).scene(&fronts, part, (is_redrawn || was_outlined()).then_some(outline));
    }
    let new = in_depth(scene, part, &camera, outline, &marks, is_redrawn)?;
    let mut scene = scene.clone();
    match scene.parts.get_mut(part) {
        Some(old) => *old = Part { standoff: old.standoff, travel: old.travel, swing: old.swing, ..new },
        None => scene.parts.push(new),
    }
    scene.drop_notes(&[NoteCode::NoHandle, NoteCode::AmbiguousKind]);
    if scene.ambiguous_parts() > 0 {
        scene.note_codes.push(NoteCode::AmbiguousKind);
    }
    Ok(scene)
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
        kind: (part.kind_source == KindSource::Given).then_some(part.kind),
    })
}

/// What was known of a scene's photo, with this length in place of any other.
fn photo(scene: &Scene, camera: &Camera, length: Option<Length>) -> Photo {
    let lens = match scene.photo.map(|photo| photo.focal_source) {
        Some(FocalSource::Guessed) => Lens::Unknown,
        Some(FocalSource::Exif) => {
            Lens::Equivalent(camera.intrinsics[0] * FRAME_MM / f64::from(camera.size[0].max(camera.size[1])))
        }
        Some(FocalSource::Given) | None => Lens::Calibrated(Intrinsics(camera.intrinsics)),
    };
    let (ground, front_width, front_height) = match length {
        Some(Length::FrontWidth(width)) => (Ground::Search, Some(width), None),
        Some(Length::FrontHeight(height)) => (Ground::Search, None, Some(height)),
        Some(Length::CameraHeight(height)) => (Ground::CameraHeight(height), None, None),
        None => (Ground::Search, None, None),
    };
    // The principal point was accepted when the scene was made.
    Photo {
        size: camera.size,
        lens,
        off_center: true,
        ground,
        front_width,
        front_height,
        corners_px: None,
        handle_px: None,
    }
}

/// The part in the plane that it has, or for a new one, in that of the points within its outline.
fn in_depth(
    scene: &Scene,
    index: usize,
    camera: &Camera,
    outline: &Outline,
    marks: &Marks,
    is_redrawn: bool,
) -> Result<Part, SceneError> {
    let old = scene.parts.get(index);
    let wall = old.map(|old| Wall::of(old, camera)).or_else(|| wall_within(scene, camera, outline));
    let wall = wall.ok_or(SceneError::NoPlaneInOutline)?;
    let handle = wall.meet(marks.handle_px(), old.map_or(Part::default_standoff(), |old| old.standoff));
    let corners = outline.corners().map(|corner| wall.meet(corner, 0.0));
    let ends = |edge: usize| [(edge + 3) % 4, edge].map(|corner| corners[corner][1 + edge % 2]);
    let sides = [0, 1, 2, 3].map(|edge| (ends(edge)[0] + ends(edge)[1]) / 2.0);
    if corners.iter().any(|corner| corner.x.abs() > 1e-3) {
        return Err(SceneError::OutlineOffPlane);
    }
    check_handle(handle, sides)?;

    let measured = old.and_then(|old| old.sigma).unwrap_or_else(|| {
        let slide = wall.slide(handle, depth_noise(wall.eye().distance(handle)).hypot(STANDOFF_SIGMA));
        Sigma { out: slide.x, right: slide.y, up: slide.z, yaw: POINTS_YAW_SIGMA, radius: 0.0, dof: Some(SCENE_DOF) }
    });
    let by_hand = |pixel| wall.blur(pixel, [hand_sigma_px(camera.size); 2]);
    let blur = by_hand(marks.handle_px());
    let out = measured.out.hypot(measured.yaw * handle.y);
    let sigma = Sigma { out, right: measured.right.max(blur.y), up: measured.up.max(blur.z), ..measured };
    // Two corners that disagree on where their side is widen its error.
    let radius = [0, 1, 2, 3].map(|edge| {
        let axis = 1 + edge % 2;
        let drawn = by_hand(outline.corners()[edge])[axis].hypot(blur[axis]).hypot(ends(edge)[0] - sides[edge]);
        if is_redrawn { drawn } else { measured.radius }
    });
    Ok(marks.part(&wall, handle, sides, sigma, radius))
}

fn wall_within(scene: &Scene, camera: &Camera, outline: &Outline) -> Option<Wall> {
    let lens = Intrinsics(camera.intrinsics);
    let pose = camera.pose();
    let camera_from_world = pose.inverse();
    let points = scene.points.iter().map(|&point| camera_from_world.transform_point3(Vec3::from(point).into()));
    let within: Vec<DVec3> =
        points.filter(|point| point.z > 0.0 && outline.inset_px(lens.project(*point).as_vec2().into()) > 0.0).collect();
    let Surface { plane, middle, .. } = Surface::fit(&within, &within, camera_from_world.transform_vector3(DVec3::Z))?;
    let position = pose.transform_point3(middle - plane.normal * plane.height(middle)).into();
    Some(Wall::new(lens, pose, Pose { position, yaw: pose.transform_vector3(plane.normal).truncate().to_angle() }))
}
