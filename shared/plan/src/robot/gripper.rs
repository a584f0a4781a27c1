//! A two-fingered gripper, by the lengths that decide whether it closes on a handle.

use serde::{Deserialize, Serialize};

/// Lengths in metres, in the tool's frame: z out of the hand, y along the fingers' travel, and x along the bar.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gripper {
    /// Each finger's greatest distance from the tool's axis, at its inner face.
    pub opening: f64,
    /// How far the palm lies behind the tool point.
    pub depth: f64,
    /// How far the fingertips pass the tool point.
    pub tip: f64,
    /// A fingertip's size along x.
    pub finger_width: f64,
    /// A fingertip's size along y.
    pub finger_thickness: f64,
}
