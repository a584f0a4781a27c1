//! What the page reads of a plan's answer. The rest stays JSON text, for saving and for the element's listeners.

use leeway_core::pose::Pose;
use leeway_plan::{Method, Verdict};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Answer {
    pub method: Method,
    pub verdict: Verdict,
    pub reason: String,
    pub can_open: Option<f64>,
    pub plans: Vec<Plan>,
    pub partial: Option<Plan>,
    pub timing: Timing,
}

#[derive(Deserialize)]
pub struct Plan {
    pub base: Pose,
    pub joints: Vec<Vec<f32>>,
    pub success: Odds,
    pub blind_success: Odds,
}

#[derive(Deserialize)]
pub struct Odds {
    pub estimate: f64,
}

#[derive(Deserialize)]
pub struct Timing {
    pub screen_ms: f64,
    pub rank_ms: f64,
}
