//! Ranks a robot's strategies for opening a drawer or a door whose estimate may be off. A strategy is a place to park
//! and a seed for the arm's inverse kinematics.
//!
//! ```
//! use leeway_plan::{PlanOptions, Verdict, plan};
//! use leeway_scene::Scene;
//!
//! let scene = Scene::from_json(
//!     r#"{"parts": [{"kind": "drawer", "handle": [0.04, 0, 0.7], "yaw": 0, "handle_axis": "horizontal",
//!                    "panel": {"left": 0.25, "right": 0.25, "below": 0.1, "above": 0.1}}]}"#,
//! )?;
//! let answer = plan(&scene, PlanOptions::default())?;
//! assert_eq!(answer.verdict, Verdict::Go);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - [`plan`] plans for the built-in robot on one thread. [`plan_with`] takes any [`robot::Robot`], an earlier plan and
//!   a [`Host`]. Both give an [`Answer`], whose [`PlanReason`]s `leeway-report` words.
//! - [`Planner`] keeps a scene's obstacles indexed between plans, and also maps the floor and runs paired rollouts.
//! - [`WayFinder`] plans a parked arm's way between any two postures.
//! - [`grid`], [`trial`], [`seq_ik`] and [`World`] are the steps beneath it, for those who fit priors.
//! - [`synthetic`] generates kitchens.
//!
//! A new robot base begins in `robot/base.rs`, and a new kind of part in `part/kind.rs` of `leeway-scene`.

mod answer;
mod collision;
mod error;
pub mod grid;
mod host;
mod motion;
mod options;
mod placement;
mod planner;
pub mod robot;
pub mod seq_ik;
pub mod synthetic;
pub mod trial;

pub use self::answer::{
    Answer, BasePoint, ControllerTrajectory, Duration, ErrorSource, Execution, FailedCheck, FingerJoints, Header,
    Infeasibility, JointTrajectory, KindSigns, LikelyKind, Limit, Odds, Parked, Plan, PlanReason, Point,
    RankedStrategy, Stiffness, Strategy, Target, TentativePlan, Timing, Verdict,
};
pub use self::collision::visibility::Blind;
pub use self::collision::world::{Obstruction, World};
pub use self::error::PlanError;
pub use self::host::{Host, Untimed};
pub use self::options::{Method, PlanOptions};
pub use self::planner::assess::map::MapCell;
pub use self::planner::assess::paired_rollouts::{Attempt, Failure, PairedRollouts, Rollout, Round, Truth};
pub use self::planner::assess::ways::WayFinder;
pub use self::planner::{Effort, Planner, plan, plan_with};

leeway_core::explained_errors!(PlanError, robot::RobotError);
