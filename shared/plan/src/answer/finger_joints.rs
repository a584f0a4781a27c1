//! What to command a gripper's joints.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::robot::Fingers;

/// Positions by joint name. Joints that mimic these are left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FingerJoints {
    /// For the execution's `finger_opening`.
    pub open: BTreeMap<String, f32>,
    /// Where the fingers meet. A bar stops them sooner.
    pub closed: BTreeMap<String, f32>,
}

impl FingerJoints {
    pub(crate) fn new(fingers: &Fingers, opening: f64) -> Self {
        let named = |positions: Vec<f32>| fingers.joints.iter().cloned().zip(positions).collect();
        Self { open: named(fingers.positions(opening)), closed: named(fingers.closed.clone()) }
    }
}
