//! A drawer or a door: its shape, its joint and the errors of its estimate.

mod cues;
mod handle;
mod kind;
mod motion;
mod probabilities;

use std::f64::consts::FRAC_PI_2;

use serde::{Deserialize, Serialize};

pub use self::cues::KindCues;
pub use self::handle::{HandleShape, USUAL_BAR_LENGTH, USUAL_BAR_THICKNESS};
pub use self::kind::{Articulation, Kind, KindSource};
pub use self::motion::{MovingBox, THICKNESS};
pub use self::probabilities::KindProbabilities;
use crate::error::{SceneError, within};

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
    /// How likely each kind is, if that was estimated. A `given` kind overrules it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind_probabilities: Option<KindProbabilities>,
    /// The grasp point.
    pub handle: [f64; 3],
    /// The heading of the face's outward normal.
    pub yaw: f64,
    /// How the bar runs.
    pub handle_axis: HandleAxis,
    /// How many of its `looks` saw the bar run the other way.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub axis_dissent: u32,
    /// A knob or a bar, with its size. `None` is taken for a usual bar.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handle_shape: Option<HandleShape>,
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
    /// The portion of each of those scales that other looks have too, so that more looks don't shrink it. `None` is the
    /// usual portion in a scene with a camera, and nothing in any other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared_sigma: Option<Sigma>,
    /// A number for each look that it was fused from, by which none counts twice.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub looks: Vec<u32>,
    /// Where the picture shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<PartInPicture>,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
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

    /// How many looks saw the bar run as `handle_axis` says, and how many didn't.
    pub(crate) fn axis_votes(&self) -> [u32; 2] {
        let looks = self.looks.len().max(1) as u32;
        let dissenting = self.axis_dissent.min(looks);
        [looks - dissenting, dissenting]
    }

    /// Whether its looks differ on how the bar runs, with less than two to one for `handle_axis`. A knob has no bar.
    pub fn is_axis_disputed(&self) -> bool {
        let [agreeing, dissenting] = self.axis_votes();
        agreeing < 2 * dissenting && !self.has_knob()
    }

    /// Refuses lengths and angles that no part has. `index` is its place in the scene, which the error names.
    pub fn check(&self, index: usize) -> Result<(), SceneError> {
        let Panel { left, right, below, above } = self.panel;
        let sigma = self.sigma.unwrap_or_default();
        let shared = self.shared_sigma.unwrap_or_default();
        let [length, thickness] = self.handle_half_size().map(|half| 2.0 * half);
        let thickness_field = if self.has_knob() { "handle_shape.knob.diameter" } else { "handle_shape.bar.thickness" };
        for (field, value, low, high) in [
            ("handle[0]", self.handle[0], -1e9, 1e9),
            ("handle[1]", self.handle[1], -1e9, 1e9),
            ("handle[2]", self.handle[2], -10.0, 10.0),
            ("yaw", self.yaw, -13.0, 13.0),
            ("panel.left", left, 0.0, 5.0),
            ("panel.right", right, 0.0, 5.0),
            ("panel.below", below, 0.0, 5.0),
            ("panel.above", above, 0.0, 5.0),
            (thickness_field, thickness, 0.001, 0.2),
            ("handle_shape.bar.length", length, 0.001, 3.0),
            ("standoff", self.standoff, 0.0, 0.5),
            ("travel", self.travel, 0.0, 2.0),
            ("swing", self.swing, 0.0, 3.2),
            ("sigma.out", sigma.out, 0.0, 2.0),
            ("sigma.right", sigma.right, 0.0, 2.0),
            ("sigma.up", sigma.up, 0.0, 2.0),
            ("sigma.yaw", sigma.yaw, 0.0, 2.0),
            ("sigma.radius", sigma.radius, 0.0, 2.0),
            ("shared_sigma.out", shared.out, 0.0, 2.0),
            ("shared_sigma.right", shared.right, 0.0, 2.0),
            ("shared_sigma.up", shared.up, 0.0, 2.0),
            ("shared_sigma.yaw", shared.yaw, 0.0, 2.0),
            ("shared_sigma.radius", shared.radius, 0.0, 2.0),
        ] {
            within(format!("parts[{index}].{field}"), value, low, high)?;
        }
        if sigma.dof.is_some_and(|dof| dof < 1.0) {
            return Err(SceneError::DofUnderOne { part: index });
        }
        if self.kind_probabilities.is_some_and(|probabilities| !probabilities.are_valid()) {
            return Err(SceneError::BadKindProbabilities { part: index });
        }
        Ok(())
    }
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

impl HandleAxis {
    pub(crate) fn other(self) -> Self {
        match self {
            Self::Horizontal => Self::Vertical,
            Self::Vertical => Self::Horizontal,
        }
    }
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
    /// With it, each error is the scale of a Student t; without, a Gaussian's deviation.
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
    /// The handle's detection score: 1 if a person placed it, and 0 if its place is only a guess.
    pub score: f32,
    /// What else the picture says of the kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind_cues: Option<KindCues>,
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
