//! The error of a front's heading: UfC on what the plane's readings show, fitted on rendered depth.

use std::sync::LazyLock;

use leeway_core::mlp::Inputs;
use leeway_core::ufc::Ufc;
use serde::{Deserialize, Serialize};

/// A real sensor's headings err by more than rendered ones. This is the upper bound of the factor on the first half of
/// 7-Scenes RedKitchen.
pub const REAL_YAW_FACTOR: f64 = 2.1;

/// `leeway experiments` writes this file.
static BUILT_IN: LazyLock<YawModel> =
    LazyLock::new(|| serde_json::from_str(include_str!("yaw.json")).expect("the built-in model is valid"));

/// Gives the scale of a heading's error as a Student t.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct YawModel {
    /// What makes the t's 90% interval cover that share of held-out errors.
    pub scale_per_sigma: f32,
    /// The network that reads the signals.
    pub ufc: Ufc<1>,
}

impl YawModel {
    /// The one that was fitted on rendered depth.
    pub fn built_in() -> &'static Self {
        &BUILT_IN
    }

    /// In radians, from a surface's signals.
    pub fn scale(&self, signals: Vec<f32>) -> f64 {
        (self.scale_per_sigma * self.ufc.sigma(&Inputs { signals, appearance: &[], class: 0 })[0]).into()
    }
}
