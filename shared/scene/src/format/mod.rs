//! A kitchen as the planner sees it: parts to open and obstacles. Metres and radians, z up, the floor at z = 0.

pub mod motion;
mod units;

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DMat4};
use serde::{Deserialize, Serialize};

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
    /// Signs that the sensor's calibration is wrong. With one, no plan is `go`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// What the picture didn't settle, and the flag that supplies it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// A drawer or door. Its frame sits on the handle: x out of the face, y to the right of someone facing it, z up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Part {
    /// How it opens.
    pub kind: Kind,
    /// Where `kind` came from.
    #[serde(default)]
    pub kind_source: KindSource,
    /// The grasp point.
    pub handle: [f64; 3],
    /// The heading of the face's outward normal.
    pub yaw: f64,
    /// How the bar runs.
    pub handle_axis: HandleAxis,
    /// From the handle to each edge of the front.
    pub panel: Panel,
    /// From the handle to the face.
    #[serde(default = "Part::default_standoff")]
    pub standoff: f64,
    /// A drawer's pull.
    #[serde(default = "Part::default_travel")]
    pub travel: f64,
    /// A door's opening angle.
    #[serde(default = "Part::default_swing")]
    pub swing: f64,
    /// The estimate's errors; `None` if it is exact.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sigma: Option<Sigma>,
    /// Where the picture shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<PartInPicture>,
}

impl Part {
    /// `standoff` where a scene gives none.
    pub const fn default_standoff() -> f64 {
        0.04
    }

    /// `travel` where a scene gives none.
    pub const fn default_travel() -> f64 {
        0.3
    }

    /// `swing` where a scene gives none.
    pub const fn default_swing() -> f64 {
        FRAC_PI_2
    }

    /// `index` is its place in the scene.
    pub fn check(&self, index: usize) -> Result<(), SceneError> {
        let (Panel { left, right, below, above }, sigma) = (self.panel, self.sigma.unwrap_or_default());
        for (field, value, low, high) in [
            ("handle[0]", self.handle[0], -1e9, 1e9),
            ("handle[1]", self.handle[1], -1e9, 1e9),
            ("handle[2]", self.handle[2], -10.0, 10.0),
            ("yaw", self.yaw, -13.0, 13.0),
            ("panel.left", left, 0.0, 5.0),
            ("panel.right", right, 0.0, 5.0),
            ("panel.below", below, 0.0, 5.0),
            ("panel.above", above, 0.0, 5.0),
            ("standoff", self.standoff, 0.0, 0.5),
            ("travel", self.travel, 0.0, 2.0),
            ("swing", self.swing, 0.0, 3.2),
            ("sigma.out", sigma.out, 0.0, 2.0),
            ("sigma.right", sigma.right, 0.0, 2.0),
            ("sigma.up", sigma.up, 0.0, 2.0),
            ("sigma.yaw", sigma.yaw, 0.0, 2.0),
            ("sigma.radius", sigma.radius, 0.0, 2.0),
        ] {
            within(format!("parts[{index}].{field}"), value, low, high)?;
        }
        if sigma.dof.is_some_and(|dof| dof < 1.0) {
            return Err(SceneError(format!("parts[{index}].sigma.dof must be at least 1")));
        }
        Ok(())
    }
}

/// How a part opens. A hinge is that edge of the panel, on the face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Slides out.
    Drawer,
    /// Turns about its left edge.
    LeftHinged,
    /// Turns about its right edge.
    RightHinged,
}

/// How far a part's kind is settled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum KindSource {
    /// The user said so.
    #[default]
    Given,
    /// The picture settles it.
    Inferred,
    /// A guess.
    Ambiguous,
}

/// How a handle's bar runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum HandleAxis {
    /// Along the part's y.
    Horizontal,
    /// Along z.
    Vertical,
}

/// Distances from the handle to the edges of the front.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the names are the edges")]
pub struct Panel {
    pub left: f64,
    pub right: f64,
    pub below: f64,
    pub above: f64,
}

/// Independent errors of a part, in its own frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Sigma {
    /// Of the handle, out of the face.
    pub out: f64,
    /// Of the handle, to the right.
    pub right: f64,
    /// Of the handle, upwards.
    pub up: f64,
    /// Of the heading.
    pub yaw: f64,
    /// Of the hinge edge's distance from the handle.
    pub radius: f64,
    /// With it, each figure is the scale of a Student t; without, a Gaussian's deviation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dof: Option<f64>,
}

/// The detections that a part came from, in pixels of the colour image.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PartInPicture {
    /// The handle's centre.
    pub handle_px: [f32; 2],
    /// That centre's deviation, across and down.
    pub sigma_px: [f32; 2],
    /// The front's box.
    pub panel_px: leeway_core::bbox::BBox,
    /// The handle's detection score.
    pub score: f32,
}

/// A solid box, turned about z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Obstacle {
    /// Its middle.
    pub center: [f64; 3],
    /// Its full lengths.
    pub size: [f64; 3],
    /// Its heading.
    #[serde(default)]
    pub yaw: f64,
}

/// What is known of the floor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Floor {
    /// Where z = 0 came from.
    pub source: FloorSource,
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

/// A pinhole camera: x right, y down, z forward.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Camera {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// `[fx, fy, cx, cy]`.
    pub intrinsics: [f64; 4],
    /// Rows of the 4x4 pose.
    pub world_from_camera: [[f64; 4]; 4],
}

impl Camera {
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

/// A sign in the frame that the sensor's calibration is wrong, so that the parts are farther off than `sigma` says.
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
}

impl std::fmt::Display for Finding {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::WrongFocalLength { factor } => write!(
                out,
                "The walls aren't square to the floor, as they would be with a focal length {:.0}% of the one given: \
                 check --intrinsics, and --depth-intrinsics if depth has its own.",
                100.0 * factor
            ),
            Self::UnalignedDepth { offset_px } => write!(
                out,
                "The depth's edges lie about {offset_px:.0} pixels from the colour image's: align depth to colour, or \
                 give --depth-intrinsics and --color-offset."
            ),
        }
    }
}

/// The newest format that this release reads and writes. It adds `seen_depth` and `findings`.
pub const SCENE_VERSION: u32 = 2;
/// That of a scene with neither, which earlier releases read too.
pub const PLAIN_SCENE_VERSION: u32 = 1;
/// The longest side of `seen_depth`.
const MAX_SEEN_DEPTH_SIDE: u32 = 256;
/// The most boxes that a scene may have.
pub const MAX_BOXES: usize = 10_000;
/// The most points that a scene may have.
pub const MAX_POINTS: usize = 2_000_000;

/// What is wrong with a scene.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SceneError(pub String);

impl Scene {
    /// Whether the scene came from a photo with no depth, which shows neither obstacles nor clear floor.
    pub fn is_plain_photo(&self) -> bool {
        self.camera.is_some()
            && self.points.is_empty()
            && self.floor.free.as_ref().is_some_and(|free| free.cells.is_empty())
    }

    /// Reads a stored scene.
    pub fn from_json(json: &str) -> Result<Self, SceneError> {
        leeway_core::version::check(json, "scene", SCENE_VERSION).map_err(SceneError)?;
        serde_json::from_str(json).map_err(|why| SceneError(format!("not a scene: {why}")))
    }

    /// Refuses figures that no kitchen has, such as lengths in millimetres or angles in degrees.
    pub fn check(&self) -> Result<(), SceneError> {
        if self.boxes.len() > MAX_BOXES || self.points.len() > MAX_POINTS {
            return Err(SceneError(format!("a scene may have at most {MAX_BOXES} boxes and {MAX_POINTS} points")));
        }
        self.parts.iter().enumerate().try_for_each(|(index, part)| part.check(index))?;
        units::check(self)?;
        if let Some(DepthImage { size, metres }) = &self.seen_depth {
            let is_whole = size.iter().all(|side| (1..=MAX_SEEN_DEPTH_SIDE).contains(side))
                && metres.len() == (size[0] * size[1]) as usize;
            if !is_whole || self.camera.is_none() {
                return Err(SceneError(format!(
                    "seen_depth needs a camera, sides of 1 to {MAX_SEEN_DEPTH_SIDE}, and one distance for each pixel"
                )));
            }
        }
        for (index, obstacle) in self.boxes.iter().enumerate() {
            within(format!("boxes[{index}].yaw"), obstacle.yaw, -13.0, 13.0)?;
            obstacle
                .size
                .iter()
                .try_for_each(|&side| within(format!("a side of boxes[{index}]"), side, 0.0, 1000.0))?;
        }
        self.floor.free.iter().try_for_each(|free| within("floor.free.cell".into(), free.cell, 0.01, 1.0))
    }
}

fn within(name: String, value: f64, low: f64, high: f64) -> Result<(), SceneError> {
    let fault = || SceneError(format!("{name} is {value}, and must be {low} to {high}, in metres or radians"));
    (low..=high).contains(&value).then_some(()).ok_or_else(fault)
}
