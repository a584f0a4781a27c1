//! Rescales a plain photo's scene by a length that the user knows.

use glam::{DVec3, Vec3};

use super::camera::rounded;
use super::floor::check_height;
use super::outline::hand_sigma_px;
use super::parts::stored;
use super::scaling::Scaling;
use super::wall::Wall;
use super::worktop::{USUAL_WORKTOP_HEIGHT, check_worktop_height};
use crate::{
    Camera, FloorSource, HandleShape, KnownSide, Level, LevelOf, NoteCode, Panel, Part, PhotoRecord, Scene, SceneError,
    Sigma,
};

/// The error of a length that the user measured, as a share of it.
const GIVEN_SIDE_SIGMA: f64 = 0.005;
/// A front's own error of range is at least this share of its distance.
const MIN_RANGE_SIGMA: f64 = 0.02;
/// A part with no `shared_sigma` shares this much of each error.
const USUALLY_SHARED: f64 = 0.9;

/// A length in metres. Each replaces an earlier one of the same thing, and counts beside all the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// A part's number, and its front's width.
    FrontWidth(usize, f64),
    /// A part's number, and its front's height.
    FrontHeight(usize, f64),
    /// The camera's height above the floor.
    CameraHeight(f64),
    /// The worktop's.
    WorktopHeight(f64),
}

/// A plain photo's scene with this length too. The camera, every part and the obstacles move, and the errors narrow.
pub fn with_length(scene: &Scene, length: Length) -> Result<Scene, SceneError> {
    let (camera, old) = scene.camera.zip(scene.photo.as_ref()).ok_or(SceneError::LengthNeedsPhoto)?;
    let mut record = old.clone();
    let side = match length {
        Length::FrontWidth(part, metres) => Some((part, false, metres)),
        Length::FrontHeight(part, metres) => Some((part, true, metres)),
        Length::CameraHeight(height) => record.set_camera_height("camera-height", height).map(|()| None)?,
        Length::WorktopHeight(height) => record.set_worktop_height(height).map(|()| None)?,
    };
    if let Some((index, is_height, metres)) = side {
        check_side(is_height, metres)?;
        let part = scene.parts.get(index).ok_or(SceneError::NoSuchPart { part: index, count: scene.parts.len() })?;
        record.measured_part = index;
        match record.sides.iter_mut().find(|side| side.is_height == is_height && is_of(side, part, &camera)) {
            Some(side) => side.metres = metres,
            None => record.sides.push(measured(part, &camera, &Scaling::of(old), is_height, metres)),
        }
    }
    Scaling::of(&record).checked()?;
    Ok(rescaled(scene, &camera, old, record))
}

/// A plain photo's scene without the length that was given for the same thing as this one, whatever its metres.
pub fn without_length(scene: &Scene, length: Length) -> Result<Scene, SceneError> {
    let (camera, old) = scene.camera.zip(scene.photo.as_ref()).ok_or(SceneError::LengthNeedsPhoto)?;
    let mut record = old.clone();
    match length {
        Length::FrontWidth(index, _) | Length::FrontHeight(index, _) => {
            let part =
                scene.parts.get(index).ok_or(SceneError::NoSuchPart { part: index, count: scene.parts.len() })?;
            let is_height = matches!(length, Length::FrontHeight(..));
            record.sides.retain(|side| side.is_height != is_height || !is_of(side, part, &camera));
        }
        Length::CameraHeight(_) => record.levels.retain(|level| level.of != LevelOf::Camera),
        Length::WorktopHeight(_) => {
            for level in record.levels.iter_mut().filter(|level| level.of == LevelOf::Worktop) {
                level.height = USUAL_WORKTOP_HEIGHT;
                level.is_given = false;
            }
        }
    }
    Ok(if record == *old { scene.clone() } else { rescaled(scene, &camera, old, record) })
}

/// The lengths that were given for this part's front and for the room.
pub fn given_lengths(scene: &Scene, index: usize) -> Vec<Length> {
    let Some((camera, record)) = scene.camera.zip(scene.photo.as_ref()) else { return Vec::new() };
    let is_own = |side: &&KnownSide| scene.parts.get(index).is_some_and(|part| is_of(side, part, &camera));
    let sides = record.sides.iter().filter(is_own).map(|side| match side.is_height {
        true => Length::FrontHeight(index, side.metres),
        false => Length::FrontWidth(index, side.metres),
    });
    let levels = record.levels.iter().filter(|level| level.is_given).filter_map(|level| match level.of {
        LevelOf::Camera => Some(Length::CameraHeight(level.height)),
        LevelOf::Worktop => Some(Length::WorktopHeight(level.height)),
        LevelOf::Floor | LevelOf::Room => None,
    });
    sides.chain(levels).collect()
}

/// The scene after a part's outline was drawn anew: the lengths that were given for it are held against that outline.
pub(super) fn remeasured(scene: Scene, before: &Part, index: usize) -> Result<Scene, SceneError> {
    let Some((camera, old)) = scene.camera.zip(scene.photo.as_ref()) else { return Ok(scene) };
    let mut record = old.clone();
    for side in record.sides.iter_mut().filter(|side| is_of(side, before, &camera)) {
        *side = measured(&scene.parts[index], &camera, &Scaling::of(old), side.is_height, side.metres);
    }
    if record == *old {
        return Ok(scene);
    }
    Scaling::of(&record).checked()?;
    Ok(rescaled(&scene, &camera, old, record))
}

/// The scene without the lengths of a front that is `gone`, unless another handle is still on it.
pub(super) fn unmeasured(scene: Scene, gone: &Part) -> Scene {
    let Some((camera, old)) = scene.camera.zip(scene.photo.as_ref()) else { return scene };
    let mut record = old.clone();
    record.sides.retain(|side| !is_of(side, gone, &camera) || scene.parts.iter().any(|it| is_of(side, it, &camera)));
    if record == *old { scene } else { rescaled(&scene, &camera, old, record) }
}

pub(super) fn check_side(is_height: bool, side: f64) -> Result<(), SceneError> {
    let option = if is_height { "front-height" } else { "front-width" };
    (0.05..=3.0).contains(&side).then_some(()).ok_or(SceneError::FrontSideOutOfRange { option, side })
}

impl PhotoRecord {
    pub(super) fn set_camera_height(&mut self, option: &'static str, height: f64) -> Result<(), SceneError> {
        let height = check_height(option, height)?;
        self.levels.retain(|level| level.of != LevelOf::Camera);
        self.levels.push(Level { of: LevelOf::Camera, height, is_given: true, drop: 0.0, sigma: 0.0 });
        Ok(())
    }

    pub(super) fn set_worktop_height(&mut self, height: f64) -> Result<(), SceneError> {
        let height = check_worktop_height(height)?;
        let worktop = self.levels.iter_mut().find(|level| level.of == LevelOf::Worktop);
        let worktop = worktop.ok_or(SceneError::NoWorktopInPhoto)?;
        worktop.height = height;
        worktop.is_given = true;
        Ok(())
    }
}

/// Whether a side was given for this part's front.
fn is_of(side: &KnownSide, part: &Part, camera: &Camera) -> bool {
    let wall = Wall::of(part, camera);
    let ray = wall.pose.affine().inverse().transform_vector3(side.ray.into());
    let met = wall.eye() - ray * wall.eye().x / ray.x;
    let Panel { left, right, below, above } = part.panel;
    ray.x < 0.0 && (-left..right).contains(&met.y) && (-below..above).contains(&met.z)
}

fn measured(part: &Part, camera: &Camera, scaling: &Scaling<'_>, is_height: bool, metres: f64) -> KnownSide {
    let Panel { left, right, below, above } = part.panel;
    let wall = Wall::of(part, camera);
    let middle = DVec3::new(0.0, (right - left) / 2.0, (above - below) / 2.0);
    let to_middle = middle - wall.eye();
    let ray = wall.pose.affine().transform_vector3(to_middle.normalize());
    let now = if is_height { below + above } else { left + right }.max(0.01);
    let own = own(part);
    // A wrong heading foreshortens the width. A front's top and bottom are as sure as its sides.
    let by_yaw = if is_height { 0.0 } else { part.sigma.unwrap_or_default().yaw * to_middle.y / to_middle.x };
    let by_edges = own.radius.max(f64::from(hand_sigma_px(camera.size)) * to_middle.length() / camera.intrinsics[0]);
    let range_sigma = DVec3::new(own.out, own.right, own.up).length() / to_middle.length() / scaling.own_share(ray);
    KnownSide {
        ray: ray.to_array().map(rounded),
        is_height,
        metres,
        predicted: rounded(now / scaling.factor(ray)),
        edge_sigma: rounded((by_edges / now).hypot(by_yaw).hypot(GIVEN_SIDE_SIGMA)),
        range_sigma: rounded(range_sigma.max(MIN_RANGE_SIGMA)),
    }
}

fn rescaled(scene: &Scene, camera: &Camera, old: &PhotoRecord, record: PhotoRecord) -> Scene {
    let (before, after) = (Scaling::of(old), Scaling::of(&record));
    let eye = camera.pose().translation;
    let growth = |point: DVec3| after.factor(point - eye) / before.factor(point - eye);
    let moved = |point: DVec3| eye.with_z(after.camera_height()) + (point - eye) * growth(point);
    let mut camera = *camera;
    camera.world_from_camera[2][3] = rounded(after.camera_height());
    let mut scene = Scene { camera: Some(camera), ..scene.clone() };
    for point in &mut scene.points {
        *point = ((moved(Vec3::from(*point).into()) * 1e3).round() / 1e3).as_vec3().into();
    }
    for obstacle in &mut scene.boxes {
        obstacle.size = obstacle.size.map(|side| rounded(side * growth(obstacle.center.into())));
        obstacle.center = moved(obstacle.center.into()).to_array().map(rounded);
    }
    for part in &mut scene.parts {
        let handle = DVec3::from(part.handle);
        let grown = growth(handle);
        let narrowed = grown * after.own_share(handle - eye) / before.own_share(handle - eye);
        let own = own(part);
        part.handle = moved(handle).to_array().map(rounded);
        stretch(&mut part.panel, [grown; 2]);
        if let Some(HandleShape::Bar { length, .. }) = &mut part.handle_shape {
            *length = rounded((*length * grown).clamp(0.001, 3.0));
        }
        for side in record.sides.iter().filter(|side| is_of(side, part, &camera)).collect::<Vec<_>>() {
            let Panel { left, right, below, above } = part.panel;
            let factors = [side.metres / (left + right), side.metres / (below + above)];
            stretch(&mut part.panel, if side.is_height { [1.0, factors[1]] } else { [factors[0], 1.0] });
        }
        let [out, right, up] = [own.out, own.right, own.up].map(|sigma| sigma * narrowed);
        state_errors(part, Sigma { out, right, up, radius: own.radius * grown, ..own }, &after, &camera);
    }
    let has_camera_height = |record: &PhotoRecord| record.levels.iter().any(|level| level.of == LevelOf::Camera);
    if has_camera_height(&record) {
        scene.floor.source = FloorSource::Given;
        scene.drop_notes(&[NoteCode::FloorNotInPhoto]);
    } else if has_camera_height(old) {
        scene.floor.source = FloorSource::Unknown;
        scene.add_note(NoteCode::FloorNotInPhoto);
    }
    scene.drop_notes(&[NoteCode::NoLength]);
    if !record.has_length() {
        scene.drop_notes(&[NoteCode::LengthOfMeasuredFront]);
        scene.add_note(NoteCode::NoLength);
    }
    scene.photo = Some(record);
    scene
}

fn stretch(panel: &mut Panel, [across, up]: [f64; 2]) {
    for (edge, factor) in
        [(&mut panel.left, across), (&mut panel.right, across), (&mut panel.below, up), (&mut panel.above, up)]
    {
        *edge = rounded((*edge * factor).min(5.0));
    }
}

/// The errors that a part doesn't share with its scene.
pub(super) fn own(part: &Part) -> Sigma {
    let whole = part.sigma.unwrap_or_default();
    let shared = part.shared_sigma.unwrap_or(combined(whole, whole, |whole, _| USUALLY_SHARED * whole));
    combined(whole, shared, |whole, shared| (whole * whole - shared * shared).max(0.0).sqrt())
}

/// Gives a part its own errors together with the scene's.
pub(super) fn state_errors(part: &mut Part, own: Sigma, scaling: &Scaling<'_>, camera: &Camera) {
    let shared = scaling.shared(part, camera);
    part.sigma = Some(stored(combined(shared, own, f64::hypot)));
    part.shared_sigma = Some(stored(shared));
}

fn combined(one: Sigma, other: Sigma, how: fn(f64, f64) -> f64) -> Sigma {
    Sigma {
        out: how(one.out, other.out),
        right: how(one.right, other.right),
        up: how(one.up, other.up),
        yaw: how(one.yaw, other.yaw),
        radius: how(one.radius, other.radius),
        dof: one.dof,
    }
}
