//! What the gripper and the controller do while the arm follows a trajectory.

use serde::{Deserialize, Serialize};

/// The commands that go with a trajectory. Times are on its clock, in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Execution {
    /// Each finger's distance from the tool's axis until `close_s`, in metres.
    pub finger_opening: f64,
    /// How much farther the hand goes than the handle's middle, in metres.
    pub grasp_depth: f64,
    /// When the fingers start to close.
    pub close_s: f64,
    /// How stiff the hand is from then on.
    pub stiffness: Stiffness,
    /// When the fingers start to open again, if the release was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release_s: Option<f64>,
    /// When the hand has then backed clear of the handle, and the arm can be stiff again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clear_s: Option<f64>,
    /// Whether the arm goes on from there to the posture that it started in.
    #[serde(default)]
    pub ends_at_start: bool,
}

/// A Cartesian impedance in the tool's frame: z out of the hand, y along the fingers' travel, and x along the bar.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stiffness {
    /// Along x, y and z, in N/m.
    pub translation: [f64; 3],
    /// About each of them, in Nm/rad.
    pub rotation: f64,
}
