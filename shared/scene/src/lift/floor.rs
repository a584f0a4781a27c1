//! Finds up and the floor in a depth image.
//!
//! Up is the direction that the most flat patches face or stand along. The floor is the lowest level surface, and is
//! believed only if nothing lies below it and it can't be a worktop. The largest plane is often a table.

use glam::{DAffine3, DMat3, DMat4, DVec3};
use leeway_core::bbox::BBox;
use leeway_core::statistics::quantile;

use super::camera::DepthView;
use super::patches::Patch;
use super::plane::{Plane, outer};
use super::worktop;
use crate::{Floor, FloorSource, SceneError};

/// The cosine within which a patch faces up, and the sine within which it stands upright.
const LEVEL: f64 = 0.97;
const UPRIGHT: f64 = 0.17;
/// A floor has at least this many patches.
const MIN_PATCHES: usize = 5;
/// A surface nearer than this under the camera may be a worktop whose edge is out of view, unless it is too wide.
const WORKTOP_DROP: f64 = 1.0;
const WORKTOP_WIDTH: f64 = 1.2;
/// The camera's height where nothing tells it.
const GUESSED_HEIGHT: f64 = 1.4;
/// A camera that sees nothing farther than this is at a front, which is not the floor however steeply it looks down.
const MAX_CLOSE_DEPTH: f64 = 0.45;

/// What the user says of the floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ground {
    /// Nothing: look for it.
    Search,
    /// Look for it in the depth image, or else for a worktop that is this far above it.
    WorktopHeight(f64),
    /// The camera is this far above it.
    CameraHeight(f64),
    /// From the depth camera to a world with z up and the floor at 0.
    CameraPose(DAffine3),
}

impl Ground {
    /// Reads the 12 or 16 numbers of a pose's matrix, row by row, with any spaces, commas or brackets between them.
    pub fn parse_pose(text: &str) -> Result<Self, SceneError> {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        let words = lines
            .flat_map(|line| line.split(|c: char| c.is_whitespace() || ",;[]".contains(c)))
            .filter(|word| !word.is_empty());
        let number = |word: &str| {
            word.parse()
                .ok()
                .filter(|x: &f64| x.is_finite())
                .ok_or_else(|| SceneError::PoseNotNumbers { word: word.into() })
        };
        let mut numbers: Vec<f64> = words.map(number).collect::<Result<_, _>>()?;
        if numbers.len() == 12 {
            numbers.extend([0.0, 0.0, 0.0, 1.0]);
        }
        if numbers.len() != 16 {
            return Err(SceneError::PoseWrongSize { count: numbers.len() });
        }
        let matrix = DMat4::from_cols_slice(&numbers).transpose();
        let turn = DMat3::from_mat4(matrix);
        if !(turn * turn.transpose()).abs_diff_eq(DMat3::IDENTITY, 0.01)
            || turn.determinant() < 0.0
            || numbers[12..15] != [0.0; 3]
        {
            return Err(SceneError::PoseNotRigid);
        }
        Ok(Self::CameraPose(DAffine3::from_mat4(matrix)))
    }
}

/// The camera's pose, and how far its floor is settled. Unless the pose is given, the world's origin lies under the
/// camera, and its x runs the way that the camera looks. `fronts` are the boxes of those that have a handle.
pub(super) fn locate(
    view: &DepthView,
    patches: &[Patch],
    ground: &Ground,
    fronts: &[BBox],
) -> Result<(DAffine3, Floor), SceneError> {
    let up = up(patches);
    let (pose, option) = match *ground {
        Ground::CameraPose(pose) => (pose, "camera-pose"),
        Ground::CameraHeight(height) => (standing_on(Plane { normal: up, distance: height }), "camera-height"),
        Ground::Search => return Ok(search(view, patches, up, fronts, None)),
        Ground::WorktopHeight(height) => {
            worktop::check_worktop_height(height)?;
            return Ok(search(view, patches, up, fronts, Some(height)));
        }
    };
    let given_up = pose.matrix3.transpose() * DVec3::Z;
    let height = pose.translation.z;
    let below = -lowest(view, given_up, 0.05) - height;
    if support(patches, given_up) < 0.5 * support(patches, up) {
        return Err(SceneError::RoomNotLevel { option });
    }
    check_height(option, height)?;
    if below > 0.15 { Err(SceneError::RoomUnderFloor { option, metres: below }) } else { Ok((pose, Floor::default())) }
}

/// From the floor itself, else from a worktop, else a guess.
fn search(view: &DepthView, patches: &[Patch], up: DVec3, fronts: &[BBox], worktop: Option<f64>) -> (DAffine3, Floor) {
    let found =
        |distance, source, sigma| (standing_on(Plane { normal: up, distance }), Floor { source, sigma, free: None });
    if let Some(floor) = floor(view, patches, up) {
        return found(floor.distance, FloorSource::Seen, None);
    }
    let lowest = lowest(view, up, 0.002);
    let level: Vec<Patch> = patches.iter().copied().filter(|patch| patch.normal.dot(up) > LEVEL).collect();
    let upright: Vec<Patch> =
        patches.iter().copied().filter(|patch| patch.normal.dot(up).abs() < 2.0 * UPRIGHT).collect();
    match worktop::camera_height(view, [&level, &upright], up, fronts, lowest, worktop) {
        Some((height, sigma)) => found(height, FloorSource::Worktop, Some(sigma)),
        None => found((-lowest).max(GUESSED_HEIGHT), FloorSource::Unknown, None),
    }
}

/// The camera's height, if a camera can have it.
pub(super) fn check_height(option: &'static str, height: f64) -> Result<f64, SceneError> {
    (0.02..=5.0).contains(&height).then_some(height).ok_or(SceneError::CameraHeightOutOfRange { option, height })
}

pub(super) fn standing_on(floor: Plane) -> DAffine3 {
    let left = floor.normal.cross(DVec3::Z).normalize_or(DVec3::NEG_X);
    let turn = DMat3::from_cols(left.cross(floor.normal), left, floor.normal).transpose();
    DAffine3::from_mat3_translation(turn, DVec3::Z * floor.distance)
}

/// The height along `up`, from the camera, under which this share of the points lies.
fn lowest(view: &DepthView, up: DVec3, share: f64) -> f64 {
    quantile(view.points().map(|point| point.dot(up) as f32).collect(), share).unwrap_or(0.0).into()
}

/// About how many patches would be level or upright if this were up.
fn support(patches: &[Patch], up: DVec3) -> f64 {
    let suits = |cosine: f64| if cosine > LEVEL { 1.2 } else { f64::from(cosine < UPRIGHT) };
    patches.iter().map(|patch| suits(patch.normal.dot(up).abs())).sum()
}

/// A room's three axes suit its patches alike, so the one nearest the top of the image is taken.
fn up(patches: &[Patch]) -> DVec3 {
    let sample = || patches.iter().step_by(patches.len().div_ceil(150).max(1)).map(|patch| patch.normal);
    let along_walls = sample().filter_map(|normal| DVec3::NEG_Y.reject_from_normalized(normal).try_normalize());
    let is_close = patches.iter().all(|patch| patch.center.z < MAX_CLOSE_DEPTH);
    let scored = sample()
        .filter(|_| !is_close)
        .chain(along_walls)
        .filter(|up| up.y < -0.3)
        .map(|up| (support(patches, up) * (1.0 - up.y), up));
    let mut up = scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(DVec3::NEG_Y, |(_, up)| up);
    for _ in 0..8 {
        // Inverse iteration towards the direction that level patches lie least across and upright ones least along.
        let mut cost = DMat3::IDENTITY * 0.1 - outer(DVec3::NEG_Y) * 0.05;
        for Patch { normal, center } in patches {
            let cosine = normal.dot(up).abs();
            let weight = center.z.max(1.0).recip();
            if cosine > LEVEL {
                cost += (DMat3::IDENTITY - outer(*normal)) * weight;
            } else if cosine < UPRIGHT {
                cost += outer(*normal) * weight;
            }
        }
        up = (cost.inverse() * up).normalize();
    }
    up
}

fn floor(view: &DepthView, patches: &[Patch], up: DVec3) -> Option<Plane> {
    let mut level: Vec<DVec3> =
        patches.iter().filter(|patch| patch.normal.dot(up) > LEVEL).map(|patch| patch.center).collect();
    level.sort_by(|a, b| a.dot(up).total_cmp(&b.dot(up)));
    let start = level.windows(MIN_PATCHES).position(|run| (run[MIN_PATCHES - 1] - run[0]).dot(up) < 0.04)?;
    level.drain(..start);
    level.truncate(level.partition_point(|center| (*center - level[0]).dot(up) < 0.08));
    let floor = Plane::through(level[level.len() / 2], up);

    let is_below = |point: &DVec3| floor.height(*point) < -0.04 - 0.015 * point.z;
    let nothing_below = view.points().filter(is_below).count() <= view.grid.len() / 500;
    let across = up.any_orthonormal_pair();
    let widths = (0..12).map(|step| {
        let (sin, cos) = (f64::from(step) * std::f64::consts::PI / 12.0).sin_cos();
        let along = || level.iter().map(|center| center.dot(across.0 * cos + across.1 * sin));
        along().fold(f64::NEG_INFINITY, f64::max) - along().fold(f64::INFINITY, f64::min)
    });
    let no_worktop = floor.distance > WORKTOP_DROP || widths.fold(f64::INFINITY, f64::min) > WORKTOP_WIDTH;
    (floor.normal == up && nothing_below && no_worktop).then_some(floor)
}
