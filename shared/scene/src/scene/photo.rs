//! How a scene was measured from a photo with no depth: all that it takes to add a known length later.

use serde::{Deserialize, Serialize};

use crate::error::{SceneError, within};

/// A photo has at most this many levels and sides together.
const MAX_LENGTHS: usize = 1000;

/// The errors that the whole scene shares, and what its scale rests on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PhotoRecord {
    /// Where the focal length came from.
    pub focal_source: FocalSource,
    /// Its error, as a share of itself.
    pub focal_sigma: f64,
    /// The error of the camera's pitch and roll.
    pub tilt_sigma: f64,
    /// The error of the predicted scale, as a share of itself, before any length is taken into account.
    pub scale_sigma: f64,
    /// The part that the front's lengths were last given for.
    pub measured_part: usize,
    /// Heights above the floor that were seen or given.
    pub levels: Vec<Level>,
    /// The fronts' sides that were given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sides: Vec<KnownSide>,
}

/// Where a photo's focal length came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FocalSource {
    /// The camera's calibration.
    Given,
    /// The photo's EXIF data.
    Exif,
    /// The photo's own perspective, and what is usual.
    Estimated,
}

/// Something whose height above the floor is known, and how far under the camera the photo puts it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Level {
    /// What it is.
    pub of: LevelOf,
    /// Above the floor.
    pub height: f64,
    /// Whether the user gave that height.
    pub is_given: bool,
    /// Under the camera, at the predicted scale.
    pub drop: f64,
    /// The error of the drop.
    pub sigma: f64,
}

/// What has a known height.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum LevelOf {
    /// The floor.
    Floor,
    /// A kitchen's worktop.
    Worktop,
    /// The camera.
    Camera,
    /// All that the photo shows, at the mean of its predicted heights.
    Room,
}

/// A front's width or height, as the user gave it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct KnownSide {
    /// The direction from the camera to the front's middle, in the scene.
    pub ray: [f64; 3],
    /// Whether it is the height.
    pub is_height: bool,
    /// As given.
    pub metres: f64,
    /// At the predicted scale.
    pub predicted: f64,
    /// The error of its edges, as a share of it.
    pub edge_sigma: f64,
    /// The error of this front's distance against the rest of the scene, as a share of it.
    pub range_sigma: f64,
}

impl PhotoRecord {
    /// Refuses numbers from which no scale can be worked out.
    pub(crate) fn check(&self) -> Result<(), SceneError> {
        let count = (self.levels.len() + self.sides.len()) as f64;
        within("the number of photo.levels and photo.sides".into(), count, 1.0, MAX_LENGTHS as f64)?;
        let sides = self.sides.iter().flat_map(|side| [side.metres, side.predicted, side.edge_sigma, side.range_sigma]);
        let levels = self.levels.iter().filter(|level| !level.is_given).map(|level| level.sigma);
        let mut positive = [self.scale_sigma].into_iter().chain(sides).chain(levels);
        positive.try_for_each(|number| within("a length or an error in photo".into(), number, 1e-4, 1000.0))
    }

    /// Whether the user gave any length.
    pub fn has_length(&self) -> bool {
        !self.sides.is_empty() || self.levels.iter().any(|level| level.is_given)
    }
}
