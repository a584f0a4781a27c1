//! A kitchen as the planner sees it: parts to open and obstacles. Metres and radians, z up, the floor at z = 0.

mod distortion;
mod legacy;
mod notes;
mod photo;
mod units;
mod view;

use glam::{DAffine3, DMat4};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub use self::distortion::Distortion;
pub use self::notes::NoteCode;
pub use self::photo::{FocalSource, KnownSide, Level, LevelOf, PhotoRecord};
pub use self::view::View;
use crate::error::{SceneError, within};
use crate::part::{KindSource, Obstacle, Part};

/// What `scene` prints and `plan` reads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Scene {
    /// The format's version; a scene without one is version 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    /// Drawers and doors.
    pub parts: Vec<Part>,
    /// The part to open, unless the planner is told another. Without it, the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picked: Option<usize>,
    /// Solid obstacles.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub boxes: Vec<Obstacle>,
    /// Obstacles that are each a ball of radius 0.01.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub points: Vec<[f32; 3]>,
    /// What is known of the floor.
    #[serde(default)]
    pub floor: Floor,
    /// The colour camera, if the scene came from a picture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub camera: Option<Camera>,
    /// What that camera saw, as a coarse depth image of its whole picture. With it, `go` needs the part's way seen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen_depth: Option<DepthImage>,
    /// What the cameras of earlier looks saw, newest first, if it was fused from several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_views: Vec<View>,
    /// Signs that the sensor's calibration, or its pose, is wrong. With one, no plan is `go`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// How a plain photo was measured, which a correction needs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub photo: Option<PhotoRecord>,
    /// Handles that were detected and gave no part.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<LeftOut>,
    /// What the picture didn't settle, in sentences for people. Nothing depends on their wording.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The cause of each note, in the same order. A note past the last code is the writer's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub note_codes: Vec<NoteCode>,
}

/// How many detected handles gave no part, by cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct LeftOut {
    /// No front was detected around them.
    pub no_front: usize,
    /// The depth shows no upright plane there.
    pub no_plane: usize,
}

impl LeftOut {
    /// `None` if no handle was left out.
    pub(crate) fn if_any(self) -> Option<Self> {
        (self != Self::default()).then_some(self)
    }
}

/// What is known of the floor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Floor {
    /// Where z = 0 came from.
    pub source: FloorSource,
    /// The error of that height, if it came from a worktop or an earlier look. Each part's `sigma.up` holds it already.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sigma: Option<f64>,
    /// The floor that was seen to be clear; `None` counts all of it as seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub free: Option<FreeFloor>,
}

/// How far the floor's height is settled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FloorSource {
    /// The user said so.
    #[default]
    Given,
    /// Found in the depth image.
    Seen,
    /// A worktop's height under the worktop that the depth image shows.
    Worktop,
    /// Where another look had it, going by the handles that both show.
    EarlierLook,
    /// A guess.
    Unknown,
}

/// Square cells of floor. Cell `[i, j]` spans `i * cell` to `(i + 1) * cell` in x, and likewise `j` in y.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct FreeFloor {
    /// A cell's side.
    pub cell: f64,
    /// The clear cells.
    pub cells: Vec<[i32; 2]>,
}

/// A camera: x right, y down, z forward.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Camera {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// `[fx, fy, cx, cy]`.
    pub intrinsics: [f64; 4],
    /// How its lens bends the picture. A depth image of this camera is a pinhole's all the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub distortion: Option<Distortion>,
    /// Rows of the 4x4 pose.
    pub world_from_camera: [[f64; 4]; 4],
}

impl Camera {
    /// Whether a pinhole with these intrinsics has a point of the scene in its picture.
    pub fn shows(&self, point: [f64; 3]) -> bool {
        let [x, y, z] = self.pose().inverse().transform_point3(point.into()).to_array();
        let [fx, fy, cx, cy] = self.intrinsics;
        let is_within = |pixel: f64, side: u32| (0.0..=f64::from(side)).contains(&(pixel + 0.5));
        z > 0.0 && is_within(fx * x / z + cx, self.size[0]) && is_within(fy * y / z + cy, self.size[1])
    }

    /// From the camera to the scene.
    pub fn pose(&self) -> DAffine3 {
        DAffine3::from_mat4(DMat4::from_cols_array_2d(&self.world_from_camera).transpose())
    }
}

/// Distances along the optical axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct DepthImage {
    /// Width and height.
    pub size: [u32; 2],
    /// Row by row. Zero is unknown.
    pub metres: Vec<f32>,
}

/// A sign in the frame that the sensor's calibration or pose is wrong, so that the parts are farther off than `sigma` says.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Finding {
    /// Level and upright surfaces aren't square to each other.
    WrongFocalLength {
        /// On the focal length of the depth image, which would make them square.
        factor: f64,
    },
    /// The depth image's edges lie beside the colour image's.
    UnalignedDepth {
        /// How far, in pixels of the colour image.
        offset_px: f64,
    },
    /// One of the scenes that were to be fused isn't in the frame of those before it, and was left out.
    OtherFrame {
        /// Its place among them, from 0.
        scene: usize,
        /// What shows it.
        sign: Mismatch,
    },
}

/// The sign that two scenes aren't in one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Mismatch {
    /// The parts lie farther from the earlier ones than their errors explain.
    Parts,
    /// Every built-in box that both scenes have is somewhere else.
    Boxes,
    /// Many surfaces lie where the other look saw empty space.
    Surfaces,
    /// The view has changed, and the camera's pose hasn't.
    UnmovedCamera,
}

/// The format that this release writes, and the newest that it reads. Version 1 lacks `picked`, `seen_depth`,
/// `earlier_views`, `findings`, `photo`, `left_out`, `note_codes`, and a part's `shared_sigma`, `looks`, `axis_dissent`,
/// `kind_probabilities` and `handle_shape`.
pub const SCENE_VERSION: u32 = 2;
/// The longest side of `seen_depth`.
const MAX_SEEN_DEPTH_SIDE: u32 = 256;
/// The most `earlier_views` that a scene may have.
pub(crate) const MAX_EARLIER_VIEWS: usize = 64;
/// The most boxes that a scene may have.
pub const MAX_BOXES: usize = 10_000;
/// The most points that a scene may have.
pub const MAX_POINTS: usize = 2_000_000;

impl Scene {
    /// Whether the scene came from photos with no depth. Its scale and its obstacles are then estimates, and no floor is
    /// known to be clear. A scene of version 1, or one that was fused, has no `photo`, and shows it by having measured nothing.
    pub fn is_plain_photo(&self) -> bool {
        let has_no_clear_floor = self.floor.free.as_ref().is_some_and(|free| free.cells.is_empty());
        let has_measured_nothing = self.points.is_empty() || self.note_codes.contains(&NoteCode::ObstaclesAssumed);
        self.photo.is_some() || (self.camera.is_some() && has_measured_nothing && has_no_clear_floor)
    }

    /// How many of its parts have a kind that is only a guess.
    pub fn ambiguous_parts(&self) -> usize {
        self.parts.iter().filter(|part| part.kind_source == KindSource::Ambiguous).count()
    }

    /// Reads a stored scene, and migrates one that release 0.1.0 wrote.
    pub fn from_json(json: &str) -> Result<Self, SceneError> {
        leeway_core::version::refuse_newer(json, "scene", SCENE_VERSION)
            .map_err(|cause| SceneError::NewerScene { cause })?;
        let mut scene = serde_json::from_str(json).map_err(|why| SceneError::Malformed { why: why.to_string() })?;
        legacy::migrate(&mut scene);
        Ok(scene)
    }

    /// Reads a list of stored scenes, or one alone.
    pub fn list_from_json(json: &str) -> Result<Vec<Self>, SceneError> {
        if !json.trim_start().starts_with('[') {
            return Ok(vec![Self::from_json(json)?]);
        }
        let texts: Vec<&RawValue> =
            serde_json::from_str(json).map_err(|why| SceneError::Malformed { why: why.to_string() })?;
        let read = |(index, text): (usize, &RawValue)| {
            Self::from_json(text.get()).map_err(|cause| SceneError::InScene { index, cause: cause.into() })
        };
        texts.into_iter().enumerate().map(read).collect()
    }

    /// Refuses numbers that no kitchen has, such as lengths in millimetres or angles in degrees.
    pub fn check(&self) -> Result<(), SceneError> {
        if self.boxes.len() > MAX_BOXES || self.points.len() > MAX_POINTS {
            return Err(SceneError::TooManyObstacles { boxes: MAX_BOXES, points: MAX_POINTS });
        }
        self.parts.iter().enumerate().try_for_each(|(index, part)| part.check(index))?;
        if let Some(part) = self.picked.filter(|&part| part >= self.parts.len()) {
            return Err(SceneError::NoSuchPart { part, count: self.parts.len() });
        }
        units::check(self)?;
        self.photo.iter().try_for_each(PhotoRecord::check)?;
        let is_whole = |DepthImage { size, metres }: &DepthImage| {
            size.iter().all(|side| (1..=MAX_SEEN_DEPTH_SIDE).contains(side))
                && metres.len() == (size[0] * size[1]) as usize
        };
        if self.seen_depth.as_ref().is_some_and(|depth| !is_whole(depth) || self.camera.is_none()) {
            return Err(SceneError::BadSeenDepth { max_side: MAX_SEEN_DEPTH_SIDE });
        }
        if self.earlier_views.len() > MAX_EARLIER_VIEWS || !self.earlier_views.iter().all(|view| is_whole(&view.depth))
        {
            return Err(SceneError::BadEarlierViews { limit: MAX_EARLIER_VIEWS, max_side: MAX_SEEN_DEPTH_SIDE });
        }
        for (index, obstacle) in self.boxes.iter().enumerate() {
            within(format!("boxes[{index}].yaw"), obstacle.yaw, -13.0, 13.0)?;
            obstacle
                .size
                .iter()
                .try_for_each(|&side| within(format!("a side of boxes[{index}]"), side, 0.0, 1000.0))?;
        }
        self.floor.sigma.iter().try_for_each(|&sigma| within("floor.sigma".into(), sigma, 0.0, 3.0))?;
        self.floor.free.iter().try_for_each(|free| within("floor.free.cell".into(), free.cell, 0.01, 1.0))
    }
}
