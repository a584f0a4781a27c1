//! What the page's planner hands to its viewer, which has no kinematics. Both are of one release, so it has no version.

use leeway_plan::Failure;
use leeway_plan::robot::{Figure, Placement};
use leeway_scene::Part;
use serde::{Deserialize, Serialize};

/// A robot opening a part.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Performance {
    /// The part, with as much of its motion as the plan is for.
    pub part: Part,
    /// The robot at each waypoint that it gets to. There are none without a plan.
    pub rows: Vec<Placement>,
}

/// A plan to draw.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StagedPlan {
    /// The robot's shape.
    pub figure: Figure,
    /// What it does.
    pub performance: Performance,
}

/// The plan that trusts the estimate, and then the chosen method's, against the same random truths.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    /// For each truth, whether each side opened it.
    pub opened: Vec<[bool; 2]>,
    /// A few of those truths, to be played.
    pub replays: Vec<Replay>,
}

/// One truth of a [`Trial`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replay {
    /// Its place among them.
    pub number: usize,
    /// What each side does with the part as it really is, and why that fails, if it does.
    pub sides: [(Performance, Option<Failure>); 2],
}
