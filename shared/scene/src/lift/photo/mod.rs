//! A scene from a photo with no depth, by the depth and normals that the geometry head predicts.

mod levels;
mod viewpoint;

use glam::{DAffine3, DVec3};
use leeway_core::bbox::BBox;
use leeway_core::statistics::quantile;

use super::alignment::ColorImage;
use super::camera::{Intrinsics, camera, rounded};
use super::correct::corrected;
use super::floor::{Ground, standing_on};
use super::lengths::{self, Length, with_length};
use super::outline::Outline;
use super::plane::Plane;
use super::predicted::Predicted;
use super::relief::Seen;
use super::scaling::Scaling;
use super::sightings::Sightings;
use super::{front, obstacles, parts};
use crate::{
    Floor, FloorSource, FocalSource, Kind, KindSource, NoteCode, Part, PhotoRecord, SCENE_VERSION, Scene, SceneError,
};

/// The head learned from whole rooms. In a picture whose fronts span more than this share of its longer side, the error
/// of scale grows by so much with the logarithm of the excess. That is how much larger DoorDetect's fronts come out there.
const CLOSE_UP_SHARE: f32 = 0.2;
const CLOSE_UP_SIGMA: f64 = 0.3;

/// What is known of a photo's focal length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// The camera's calibration.
    Calibrated(Intrinsics),
    /// The 35 mm equivalent in millimetres, as EXIF gives it.
    Equivalent(f64),
    /// Nothing.
    Unknown,
}

/// What is known of a plain photo. The lengths are of the front at `corners_px`, else of the one nearest the middle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Photo {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Its focal length.
    pub lens: Lens,
    /// Whether a calibrated principal point may lie far from the middle, as in a crop.
    pub off_center: bool,
    /// Where the floor is.
    pub ground: Ground,
    /// The worktop's height above the floor, in metres.
    pub worktop_height: Option<f64>,
    /// In metres.
    pub front_width: Option<f64>,
    /// In metres.
    pub front_height: Option<f64>,
    /// As in an [`Outline`].
    pub corners_px: Option<[[f32; 2]; 4]>,
    /// The handle within those corners; without it, the best that was detected there.
    pub handle_px: Option<[f32; 2]>,
}

/// Builds the scene. Part 0 is the front at `corners_px`, else the one nearest the middle. `kind`, if given, is that of
/// every part.
pub fn lift_photo(
    sightings: &Sightings,
    color: Option<ColorImage<'_>>,
    photo: &Photo,
    kind: Option<Kind>,
) -> Result<Scene, SceneError> {
    photo.front_width.map_or(Ok(()), |width| lengths::check_side(false, width))?;
    photo.front_height.map_or(Ok(()), |height| lengths::check_side(true, height))?;
    let mut scene = estimated(sightings, color, photo, kind)?;
    if let Some(corners_px) = photo.corners_px {
        scene = outlined(scene, sightings, Outline { corners_px, handle_px: [0.0; 2] }, photo, kind)?;
    }
    let sides = [
        photo.front_width.map(|it| Length::FrontWidth(0, it)),
        photo.front_height.map(|it| Length::FrontHeight(0, it)),
    ];
    if !scene.parts.is_empty() {
        scene = sides.into_iter().flatten().try_fold(scene, |scene, side| with_length(&scene, side))?;
    }
    scene.note_codes = notes(&scene, photo);
    Ok(scene)
}

/// The scene before anything that the user says of one front.
fn estimated(
    sightings: &Sightings,
    color: Option<ColorImage<'_>>,
    photo: &Photo,
    kind: Option<Kind>,
) -> Result<Scene, SceneError> {
    let relief = sightings.relief.as_ref().ok_or(SceneError::PhotoNeedsRelief)?;
    let view = viewpoint::viewpoint(photo, relief, color)?;
    let seen = Seen { relief, size: photo.size, lens: Intrinsics(view.lens.0.map(rounded)) };
    let panels: Vec<BBox> =
        sightings.panels.iter().filter(|panel| panel.is_trusted()).map(|panel| panel.bbox).collect();
    let mut record = PhotoRecord {
        focal_source: view.focal_source,
        focal_sigma: rounded(view.focal_sigma),
        tilt_sigma: rounded(view.tilt_sigma),
        scale_sigma: rounded(f64::from(relief.scale_sigma).hypot(close_up_sigma(&panels, photo.size))),
        measured_part: 0,
        levels: levels::levels(&seen, view.up, view.tilt_sigma, &panels),
        sides: Vec::new(),
    };
    photo.worktop_height.map_or(Ok(()), |height| record.set_worktop_height(height))?;
    match photo.ground {
        Ground::Search | Ground::WorktopHeight(_) => {}
        Ground::CameraHeight(height) => record.set_camera_height("camera-height", height)?,
        Ground::CameraPose(pose) => record.set_camera_height("camera-pose", pose.translation.z)?,
    }
    let scaling = Scaling::of(&record).checked()?;
    let world_from_camera: DAffine3 = match photo.ground {
        Ground::CameraPose(pose) => pose,
        _ => standing_on(Plane { normal: view.up, distance: scaling.camera_height() }),
    };
    let factor = scaling.factor(DVec3::X);
    let predicted = Predicted::new(seen, view.drawing, world_from_camera, |_| factor);
    let (fronts, left_out) = front::find(sightings, color, &predicted);
    let camera = camera(photo.size, seen.lens, &world_from_camera);
    let mut parts = parts::parts(&fronts, sightings.appearance.as_ref(), kind);
    for part in &mut parts {
        lengths::state_errors(part, part.sigma.unwrap_or_default(), &scaling, &camera);
    }
    let whole = BBox([0, 0, photo.size[0], photo.size[1]].map(|edge| edge as f32));
    let off_center = |index: &usize| parts[*index].picture.map_or(f32::MAX, |it| it.panel_px.center_distance(whole));
    if let Some(nearest) = (0..parts.len()).min_by(|a, b| off_center(a).total_cmp(&off_center(b))) {
        parts[..=nearest].rotate_right(1);
    }
    let source = if photo.ground == Ground::Search { FloorSource::Unknown } else { FloorSource::Given };
    Ok(Scene {
        version: Some(SCENE_VERSION),
        parts,
        points: predicted.obstacles(&fronts, |_| true),
        floor: Floor { source, sigma: None, free: Some(obstacles::no_free_floor()) },
        camera: Some(camera),
        photo: Some(record),
        left_out: left_out.if_any(),
        ..Scene::default()
    })
}

fn close_up_sigma(panels: &[BBox], [width, height]: [u32; 2]) -> f64 {
    let shares = panels.iter().map(|panel| panel.area().sqrt() / width.max(height) as f32);
    let excess = quantile(shares.collect(), 0.5).map_or(1.0, |share| (share / CLOSE_UP_SHARE).max(1.0));
    CLOSE_UP_SIGMA * f64::from(excess).ln()
}

/// The scene with the front within these corners as part 0, in place of those that were found there.
fn outlined(
    mut scene: Scene,
    sightings: &Sightings,
    mut outline: Outline,
    photo: &Photo,
    kind: Option<Kind>,
) -> Result<Scene, SceneError> {
    outline.check(photo.size)?;
    // In an oblique view a handle can lie past its front's edge, and a neighbour's within it.
    let holds = |bbox: BBox| outline.inset_px(bbox.center()) > 0.0;
    let is_within = |part: &mut Part| part.picture.is_some_and(|picture| holds(picture.panel_px));
    let replaced: Vec<Part> = scene.parts.extract_if(.., is_within).collect();
    let found = replaced.first().and_then(|part| part.picture).map(|picture| picture.handle_px);
    let found = found.or(sightings.handles.iter().find(|handle| holds(handle.bbox)).map(|handle| handle.bbox.center()));
    outline.handle_px = photo.handle_px.or(found).ok_or(SceneError::NoHandleInOutline)?;
    scene.parts.retain(|part| part.picture.is_none_or(|picture| picture.handle_px != outline.handle_px));
    let index = scene.parts.len();
    scene.parts.extend(replaced.into_iter().next());
    let mut scene = corrected(&scene, index, &outline)?;
    scene.parts.rotate_right(1);
    if let (Some(kind), Some(part)) = (kind, scene.parts.first_mut()) {
        *part = Part { kind, kind_source: KindSource::Given, kind_probabilities: None, ..part.clone() };
    }
    Ok(scene)
}

/// What the photo leaves open in its scene.
fn notes(scene: &Scene, photo: &Photo) -> Vec<NoteCode> {
    let source = scene.photo.as_ref().map(|record| record.focal_source);
    let has_side = photo.front_width.or(photo.front_height).is_some();
    let has_length = scene.photo.as_ref().is_some_and(PhotoRecord::has_length);
    let parts = scene.parts.len();
    let left_out = scene.left_out.unwrap_or_default();
    NoteCode::that_apply(&[
        (photo.corners_px.is_none() && has_side && parts > 1, NoteCode::LengthOfMeasuredFront),
        (parts == 0, NoteCode::NoFront),
        (parts > 0 && !has_length, NoteCode::NoLength),
        (source == Some(FocalSource::Estimated), NoteCode::FocalLengthEstimated),
        (source == Some(FocalSource::Exif), NoteCode::FocalLengthFromExif),
        (photo.ground == Ground::Search, NoteCode::FloorNotInPhoto),
        (parts > 0, NoteCode::ObstaclesAssumed),
        (scene.ambiguous_parts() > 0, NoteCode::AmbiguousKind),
        (left_out.no_front > 0, NoteCode::HandlesWithoutFront),
        (left_out.no_plane > 0, NoteCode::HandlesWithoutPlane),
    ])
    .collect()
}
