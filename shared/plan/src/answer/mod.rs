//! What the planner answers, and what it reads back of an earlier answer.

mod execution;
mod finger_joints;
mod kinds;
mod odds;
mod parked;
mod reason;
mod trajectory;

use std::collections::BTreeMap;

use leeway_core::pose::Pose;
use leeway_scene::{Kind, KindSource, Scene};
use serde::{Deserialize, Serialize};

pub use self::execution::{Execution, Stiffness};
pub use self::finger_joints::FingerJoints;
pub use self::kinds::{KindSigns, LikelyKind, TentativePlan};
pub use self::odds::{ErrorSource, Limit, Odds};
pub(crate) use self::parked::MAX_CARRIED_PARTS;
pub use self::parked::Parked;
pub use self::reason::{FailedCheck, Infeasibility, PlanReason};
pub use self::trajectory::{BasePoint, ControllerTrajectory, Duration, Header, JointTrajectory, Point};
use crate::options::Method;
use crate::robot::Gait;

/// The format that this release writes, and the newest that it reads.
pub(crate) const PLAN_VERSION: u32 = 1;

/// What `plan` answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Answer {
    /// The format's version.
    pub version: u32,
    /// The method that was asked for.
    pub method: Method,
    /// The robot's name, unless it is the built-in one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub robot: Option<String>,
    /// That robot's tool in its last link, by which a later call that starts from this plan knows it again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<[f32; 7]>,
    /// Where that robot must hold the joints that no plan moves.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub held: BTreeMap<String, f32>,
    /// What it opens.
    pub part: Target,
    /// What to do.
    pub verdict: Verdict,
    /// Why, and what would change it.
    #[serde(skip)]
    pub reasons: Vec<PlanReason>,
    /// The reasons in sentences for people. The planner leaves it empty, for `leeway-report` to fill.
    pub reason: String,
    /// The code of each of those, in the same order.
    #[serde(default)]
    pub reason_codes: Vec<String>,
    /// When the odds fall short, what holds them down.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<Limit>,
    /// With no `plans`, the share of the part's travel or swing that can be opened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub can_open: Option<f64>,
    /// Best first by the method's ranking, each good for the scene as given. Empty when infeasible, and when
    /// the estimate has no plan but is too rough to rule the part out.
    pub plans: Vec<Plan>,
    /// The plan that opens it as far as `can_open`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partial: Option<Plan>,
    /// With no `plans`, a place to park and look from, if the part may well open after all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tentative: Option<TentativePlan>,
    /// If the part may well be of several kinds: each of them, likeliest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kinds: Vec<LikelyKind>,
    /// The first of `plans`, timed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trajectory: Option<JointTrajectory>,
    /// The same, split by controller, if the arm's joints belong to several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub controllers: Option<Vec<ControllerTrajectory>>,
    /// A wheeled base at each of the trajectory's points, if it moves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_trajectory: Option<Vec<BasePoint>>,
    /// What the gripper and the controller do along the trajectory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub execution: Option<Execution>,
    /// The execution's opening as positions of the fingers' joints, if the robot's file has those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finger_joints: Option<FingerJoints>,
    /// All that were ranked, best first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub strategies: Option<Vec<RankedStrategy>>,
    /// How long it took.
    pub timing: Timing,
    /// What is known around the first plan, with its part first, for a second look to build on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scene: Option<Scene>,
}

impl Answer {
    /// The plan to park by.
    pub fn leading_plan(&self) -> Option<&Plan> {
        self.plans.first().or(self.tentative.as_ref().map(|tentative| &tentative.plan))
    }

    pub(crate) fn add_reason(&mut self, reason: PlanReason) {
        self.insert_reasons(self.reasons.len(), &[reason]);
    }

    pub(crate) fn insert_reasons(&mut self, place: usize, reasons: &[PlanReason]) {
        self.reasons = [&self.reasons[..place], reasons, &self.reasons[place..]].concat();
        self.reason_codes = self.reasons.iter().map(|reason| reason.code().into()).collect();
    }

    /// Puts this reason first, if it has it.
    pub(crate) fn lead_with(&mut self, reason: PlanReason) {
        if let Some(place) = self.reasons.iter().position(|&it| it == reason) {
            self.reasons[..=place].rotate_right(1);
            self.reason_codes[..=place].rotate_right(1);
        }
    }
}

/// A place to park and a seed for the arm.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Strategy {
    /// The robot's root link: on top of its column, or where its wheels park it.
    pub base: Pose,
    /// Where the first waypoint's solve starts.
    pub seed: Vec<f64>,
    /// How a wheeled base moves during the pull, unless it stays parked.
    #[serde(default, skip_serializing_if = "Gait::is_parked")]
    pub gait: Gait,
}

/// The part that a plan is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Target {
    /// Its place in the scene.
    pub index: usize,
    /// Its grasp point.
    pub handle: [f64; 3],
    /// The kind that was planned for.
    pub kind: Kind,
    /// Where that came from.
    pub kind_source: KindSource,
    /// The share of its travel or swing that was planned for, if not all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opening: Option<f64>,
    /// The share that was asked for, if the robot's stance allowed only `opening`. A later look tries for it again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wanted_opening: Option<f64>,
}

/// What to do with the best plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Park there, look once more, and decode the plan for what is seen.
    Go,
    /// There is a plan, but something that it rests on is in doubt. Or there is none, but the estimate is too rough to say.
    LookAgain,
    /// There is none, over the likely range of the estimate's errors.
    Infeasible,
}

/// A strategy, decoded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Plan {
    /// Where to park, and the seed.
    #[serde(flatten)]
    pub strategy: Strategy,
    /// From closed to open, evenly spaced.
    pub joints: Vec<Vec<f32>>,
    /// Where a wheeled base stands at each row of `joints`, if it moves during the pull.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bases: Option<Vec<Pose>>,
    /// The chance that running the trajectory opens the part at least 80% of the way, with no collision.
    pub opens: Odds,
    /// The chance that the strategy gives a good plan once the true part is known.
    pub success: Odds,
    /// The chance that the grasp lands on the handle with no second look.
    pub blind_success: Odds,
    /// The least gap between the arm, short of its last link, and the obstacles or the part. It stops at 0.1.
    pub clearance: f32,
    /// How near any joint comes to a limit. It stops at 1.
    pub joint_margin: f32,
    /// The share of the arm's sweep that lies in space that the camera didn't see, if the scene has a camera.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unseen: Option<f32>,
}

/// A strategy and the share of the ranking's samples that it opened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "Ranked"))]
pub struct RankedStrategy {
    /// Where to park, and the seed.
    #[serde(flatten)]
    pub strategy: Strategy,
    /// From 0 to 1. For `mpao` the one sample is the estimate itself.
    pub success: f64,
}

/// How long each step took, in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Timing {
    /// Choosing the strategies to rank, and decoding them for the estimate.
    pub screen_ms: f64,
    /// Sampling, inverse kinematics and collision checks of the ranking.
    pub rank_ms: f64,
    /// Measuring the printed plans' odds on fresh draws, and finding the verdict's reason.
    pub score_ms: f64,
}
