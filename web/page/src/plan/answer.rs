//! What the page reads of a plan's answer. The rest stays JSON text, for saving and for the element's listeners.

use leeway_plan::{Method, Verdict};
use leeway_scene::Kind;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct AnswerSummary {
    pub method: Method,
    pub verdict: Verdict,
    pub reason: String,
    pub reason_codes: Vec<String>,
    pub can_open: Option<f64>,
    pub plans: Vec<PlanSummary>,
    #[serde(default)]
    pub kinds: Vec<KindSummary>,
    pub timing: RankingTime,
}

#[derive(Deserialize)]
pub struct KindSummary {
    pub kind: Kind,
    pub probability: f64,
}

#[derive(Deserialize)]
pub struct PlanSummary {
    pub opens: OddsEstimate,
    pub blind_success: OddsEstimate,
}

#[derive(Deserialize)]
pub struct OddsEstimate {
    pub estimate: f64,
}

#[derive(Deserialize)]
pub struct RankingTime {
    pub screen_ms: f64,
    pub rank_ms: f64,
}
