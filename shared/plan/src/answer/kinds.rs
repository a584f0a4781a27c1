//! What an answer says of a part that may be of several kinds, or elsewhere than it is estimated.

use leeway_scene::{Kind, Part};
use serde::{Deserialize, Serialize};

use super::Plan;

/// One kind that the part may well be, with a plan for it and the signs that would show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct LikelyKind {
    /// How it would open.
    pub kind: Kind,
    /// That it is of this kind.
    pub probability: f64,
    /// With the odds that hold if it is. `None` if it wouldn't open all the way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<Plan>,
    /// Whether that plan has the base, the seed and the grasp of the answer's first plan, or else of its `tentative` one.
    pub shares_strategy: bool,
    /// What would show that it is this kind.
    pub signs: KindSigns,
}

/// What a look and a small pull would show of one kind. Places and directions are in the scene's frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct KindSigns {
    /// The two ends of the edge that would have the hinges, and stay shut in a pull. A drawer has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hinge: Option<[[f64; 3]; 2]>,
    /// Where a camera would see that edge and the gap along it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub look_from: Option<[f64; 3]>,
    /// How far to draw the handle with a compliant arm, in metres.
    pub pull: f64,
    /// How the front would turn in that pull: its axis times its angle. A drawer's is zero.
    pub turn: [f64; 3],
}

/// A place to park and look from, where the part as it is estimated has no plan. Its joints are not to be run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TentativePlan {
    /// What the part may well be.
    pub part: Part,
    /// Good for that part. Its odds are over the estimate's own errors.
    pub plan: Plan,
}
