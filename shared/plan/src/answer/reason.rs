//! Why a verdict is what it is. `leeway-report` words these.

use leeway_scene::fuse::Mismatch;
use leeway_scene::{Finding, Kind};

use super::odds::{Limit, Odds};
use crate::collision::visibility::Blind;
use crate::collision::world::Obstruction;
use crate::robot::BaseKind;
use crate::seq_ik::Cause;

/// One ground for a verdict, or one thing that would change it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum PlanReason {
    /// The odds pass the bar. The robot should park, and look once more.
    ParkAndLook { opens: Odds },
    /// The odds pass the bar for a robot that has parked.
    FollowJoints { opens: Odds },
    /// The lower bound of the odds is under the bar.
    LowOdds { opens: Odds, min_success: f64 },
    /// This error holds the odds down.
    LimitingError(Limit),
    /// Something beside the handle keeps the fingers from opening fully, or may meet one.
    CrowdedHandle,
    /// The fingers can't close on the handle even where it is exactly as estimated.
    GripperDoesNotFit,
    /// The robot's file shows no gripper, and the user described none.
    NoGripper,
    /// No draw failed, but there are too few to back the bar.
    TooFewDraws,
    /// The scene shows that the sensor's calibration is wrong.
    Calibration(Finding),
    /// The handle is far from the one that the earlier plan was made for, or on another front.
    OtherHandle,
    /// This look doesn't show the earlier plan's part.
    PartNotSeen,
    /// The earlier plan's part may be this look's `likeliest`, but may well be its `rival`, or else none of its parts.
    AmbiguousPart { likeliest: usize, rival: Option<usize> },
    /// The earlier plan and this look were given different kinds.
    ConflictingKind,
    /// The looks differ on how the handle's bar runs.
    DisputedAxis,
    /// This look isn't in the frame of the earlier plan's.
    OtherFrame(Mismatch),
    /// By this look alone, the chance that the grasp `lands` on the handle is too low.
    VagueLook { lands: f64 },
    /// The point that is in the way may be on the robot's own arm, whose posture wasn't given.
    MayBeOwnArm,
    /// From where the robot stands, the part opens only by the share `opening` of its motion, which the plan is for.
    OpensPartly { opening: f64 },
    /// The part's kind is a guess, or differs from the earlier plan's.
    AmbiguousKind,
    /// With this `probability` it is of this `kind`, and then `opens` with this chance, if it has a plan. A `pull` of so
    /// many metres would turn it by these `radians`.
    LikelyKind { kind: Kind, probability: f64, opens: Option<f64>, shares_strategy: bool, pull: f64, radians: f64 },
    /// A look `from` this place would show whether it has the hinges of this `kind`.
    LookAtEdge { kind: Kind, from: [f64; 3] },
    /// The scene is from a plain photo. The best plan's place would serve with this chance, once the part is measured.
    PhotoOnly { success: Option<f64> },
    /// The floor's height is a guess.
    UnknownFloor,
    /// The base would stand or drive on floor that the camera didn't see.
    UnseenStance,
    /// The camera didn't see this `place` of the scene, which the part sweeps through.
    UnseenWay { place: [f64; 3], why: Blind },
    /// A trajectory was asked for, and the arm can't follow the handle between waypoints.
    NoTrajectory,
    /// A trajectory was asked for, and the hand has only this much room to come in.
    ShortApproach { metres: f64 },
    /// The starting posture touches something where the robot parks. For [`Cause::Obstacle`] it is named, if it is known.
    StartCollides { cause: Cause, obstacle: Option<Obstruction> },
    /// No way was found from the starting posture to the handle.
    NoWay,
    /// The release was asked for, and the hand has no room to back away from the open part.
    NoRetreat,
    /// The hand can't roll to close across the bar, so it closes on the handle's ends, each finger from this `opening`.
    PinchesEnds { opening: f64 },
    /// Nothing opens the part all the way.
    Infeasible(Infeasibility),
    /// Nothing opens the part as it is estimated, which doesn't rule it out.
    AsEstimated(Infeasibility),
    /// The estimate may be off by enough to explain that.
    TooRough,
    /// It would open if it is of this other `kind`.
    OpensAs { kind: Kind },
    /// The answer has a tentative plan to park by.
    ParkTentatively,
    /// Nothing opens it even a little.
    CannotOpen,
    /// The earlier plan's strategy doesn't open it even a little, though another may.
    PlanAgain,
    /// The drawer can be pulled out this far, which is the share `opening` of its travel.
    CanPull { metres: f64, opening: f64 },
    /// The door can be opened this far, which is the share `opening` of its swing.
    CanSwing { radians: f64, opening: f64 },
    /// Another strategy than the earlier plan's may open it farther.
    SearchMayOpenFarther,
}

/// Why nothing opens the part all the way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Infeasibility {
    /// The part itself meets an obstacle.
    PartBlocked {
        /// What it meets.
        by: Obstruction,
        /// Where, in hundredths of its whole motion.
        percent_open: f64,
    },
    /// The earlier plan's strategy fails.
    StrategyFails(FailedCheck),
    /// Every strategy fails, and this is how those that get farthest usually do.
    NoStrategy(FailedCheck),
    /// Obstacles leave no room for the column within the arm's reach of the handle.
    NoRoomForColumn,
    /// Obstacles leave a wheeled base no room within the arm's reach of the handle.
    NoRoomToPark,
    /// The handle's path is out of reach wherever this base may stand.
    OutOfReach(BaseKind),
    /// The hand can't roll to close across the bar, and doesn't open wide enough to pinch its ends.
    HandCannotRoll,
}

/// The first check that a strategy fails.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FailedCheck {
    /// Which check.
    pub cause: Cause,
    /// What the robot stands on.
    pub base: BaseKind,
    /// For [`Cause::Obstacle`], the one that the arm goes deepest into.
    pub obstacle: Option<Obstruction>,
    /// Where, in hundredths of the part's whole motion; `None` at the grasp.
    pub percent_open: Option<f64>,
}

impl PlanReason {
    /// Its kind in snake case, which stays the same in later releases.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Calibration(finding) => leeway_scene::NoteCode::from(*finding).name(),
            Self::ParkAndLook { .. } => "park_and_look",
            Self::FollowJoints { .. } => "follow_joints",
            Self::CrowdedHandle => "crowded_handle",
            Self::GripperDoesNotFit => "gripper_does_not_fit",
            Self::NoGripper => "no_gripper",
            Self::LowOdds { .. } => "low_odds",
            Self::LimitingError(_) => "limiting_error",
            Self::TooFewDraws => "too_few_draws",
            Self::OtherHandle => "other_handle",
            Self::PartNotSeen => "part_not_seen",
            Self::AmbiguousPart { .. } => "ambiguous_part",
            Self::ConflictingKind => "conflicting_kind",
            Self::DisputedAxis => "disputed_axis",
            Self::OtherFrame(_) => "other_frame",
            Self::VagueLook { .. } => "vague_look",
            Self::MayBeOwnArm => "may_be_own_arm",
            Self::OpensPartly { .. } => "opens_partly",
            Self::AmbiguousKind => "ambiguous_kind",
            Self::UnknownFloor => "unknown_floor",
            Self::UnseenStance => "unseen_stance",
            Self::UnseenWay { .. } => "unseen_way",
            Self::NoTrajectory => "no_trajectory",
            Self::ShortApproach { .. } => "short_approach",
            Self::StartCollides { .. } => "start_collides",
            Self::NoWay => "no_way",
            Self::NoRetreat => "no_retreat",
            Self::PinchesEnds { .. } => "pinches_ends",
            Self::CannotOpen => "cannot_open",
            Self::PlanAgain => "plan_again",
            Self::CanPull { .. } => "can_pull",
            Self::CanSwing { .. } => "can_swing",
            Self::SearchMayOpenFarther => "search_may_open_farther",
            Self::LikelyKind { .. } => "likely_kind",
            Self::LookAtEdge { .. } => "look_at_edge",
            Self::PhotoOnly { .. } => "photo_only",
            Self::TooRough => "too_rough",
            Self::OpensAs { .. } => "opens_as_other_kind",
            Self::ParkTentatively => "park_tentatively",
            Self::Infeasible(why) | Self::AsEstimated(why) => match why {
                Infeasibility::PartBlocked { .. } => "part_blocked",
                Infeasibility::StrategyFails(_) => "strategy_fails",
                Infeasibility::NoStrategy(_) => "no_strategy",
                Infeasibility::NoRoomForColumn => "no_room_for_column",
                Infeasibility::NoRoomToPark => "no_room_to_park",
                Infeasibility::OutOfReach(_) => "out_of_reach",
                Infeasibility::HandCannotRoll => "hand_cannot_roll",
            },
        }
    }
}
