//! Why a plan has its verdict, and what would change it.

use leeway_core::message::{Explain, Skin};
use leeway_plan::robot::BaseKind;
use leeway_plan::seq_ik::Cause;
use leeway_plan::{Answer, Blind, ErrorSource, FailedCheck, Infeasibility, Limit, Obstruction, Odds, PlanReason};

use super::for_visitor::for_visitor;
use super::notes::{finding, give_kind, height_or_pose, hinge_edge, kind_name, mismatch, scene_option};

/// The answer with its `reason` in this skin's words. One that was read from JSON has no typed reasons, and keeps its own.
pub fn word_answer(mut answer: Answer, skin: Skin) -> Answer {
    if !answer.reasons.is_empty() {
        let sentences: Vec<String> = answer.reasons.iter().map(|&reason| AnswerReason(reason).sentence(skin)).collect();
        answer.reason = sentences.join(" ");
    }
    answer
}

/// One reason of an answer.
#[derive(Clone, Copy, Debug)]
pub struct AnswerReason(pub PlanReason);

impl Explain for AnswerReason {
    fn code(&self) -> &'static str {
        self.0.code()
    }

    fn sentence(&self, skin: Skin) -> String {
        if let Some(sentence) = for_visitor(self.0).filter(|_| skin == Skin::Page) {
            return sentence;
        }
        let from = skin.option("from");
        // The page never starts from an earlier plan.
        let search_again =
            if skin == Skin::Page { String::new() } else { format!(". If you gave {from}, plan again without it") };
        let with_opening = |opening: f64| match skin {
            Skin::Page => format!("which is {:.0}% of the way", percent(opening)),
            _ => format!("with {}", skin.setting("opening", opening)),
        };
        match self.0 {
            PlanReason::ParkAndLook { opens } => {
                let last_step = match skin {
                    Skin::Command => format!("run {from}"),
                    Skin::Page => "pull".into(),
                    _ => format!("plan again with this answer as {from}"),
                };
                format!("{}. Park there, look once more, and {last_step}.", odds(opens))
            }
            PlanReason::FollowJoints { opens } => {
                format!("{}. Run the motion that {} gives.", odds(opens), skin.option("trajectory"))
            }
            PlanReason::LowOdds { opens, min_success } => {
                let bar = match skin {
                    Skin::Page => format!("the {:.0}% that it takes to go ahead", 100.0 * min_success),
                    _ => skin.setting("min-success", min_success),
                };
                format!("{}, short of {bar}.", odds(opens))
            }
            PlanReason::LimitingError(limit) => limiting_error(limit, skin),
            PlanReason::CrowdedHandle => {
                "Something close beside the handle, such as another handle, leaves the fingers little room.".into()
            }
            PlanReason::GripperDoesNotFit => {
                "The fingers can't close on this handle: it stands too near its front, or the gripper opens too little."
                    .into()
            }
            PlanReason::NoGripper => format!(
                "No gripper that could hold a handle was found on this robot, so its tool point is a guess. Add the \
                 gripper to its URDF, or describe it with {}.",
                match skin {
                    Skin::Command | Skin::Rust => format!("{} and {}", skin.option("gripper"), skin.option("tool")),
                    _ => "`leeway robot`".into(),
                }
            ),
            PlanReason::TooFewDraws => "No draw failed, but so few can't back so high a bar.".into(),
            PlanReason::Calibration(sign) => {
                format!("{} Until then the handle's place can't be trusted.", finding(sign, skin))
            }
            PlanReason::OtherHandle => "This handle is far from the one that the plan was made for, or on another \
                                        front: check that both scenes are in one frame, or plan again."
                .into(),
            PlanReason::PartNotSeen => format!(
                "The part that the plan was made for isn't in this look: each handle here is far from it, or on \
                 another front. Look at that part again, with both scenes in one frame, or plan again without {from}."
            ),
            PlanReason::AmbiguousPart { likeliest, rival } => format!(
                "The part that the plan was made for may be part {likeliest} of this look, or {}. Say which it is with \
                 {}, or plan again without {from}.",
                rival.map_or("may not be in it".into(), |rival| format!("part {rival}")),
                skin.option("part")
            ),
            PlanReason::ConflictingKind => format!(
                "This scene gives the part another kind than the plan was given: say which is right with {}.",
                skin.option("kind")
            ),
            PlanReason::DisputedAxis => "The looks differ on whether the handle is horizontal or vertical, and the \
                                         fingers would hit a bar that runs the other way: add another look from \
                                         nearer, or correct `handle_axis` in the scene that is wrong."
                .into(),
            PlanReason::OtherFrame(sign) => format!(
                "This look isn't in the frame of the plan's: {}. If the camera moved, make both scenes with {}; \
                 otherwise plan again without {from}.",
                mismatch(sign),
                scene_option("camera-pose", skin)
            ),
            PlanReason::VagueLook { lands } => format!(
                "This look is too vague to confirm where the handle is from the parked robot: by it alone the grasp \
                 lands {:.0}% of the time. Look from nearer.",
                percent(lands)
            ),
            PlanReason::OpensPartly { opening } => {
                format!("From where the robot stands it opens {:.0}% of the way, and no farther.", 100.0 * opening)
            }
            PlanReason::MayBeOwnArm => {
                format!("If that obstacle is the robot's own arm, give its posture as {}.", skin.option("start"))
            }
            PlanReason::AmbiguousKind => {
                format!("The picture doesn't settle how this part opens: {}.", give_kind(skin))
            }
            PlanReason::LikelyKind { kind, probability, opens, shares_strategy, pull, radians } => {
                let place = if shares_strategy { "the first plan's base and grasp" } else { "another base" };
                let outcome = opens.map_or("it has no plan".into(), |opens| {
                    format!("it opens {:.0}% of the time from {place}", percent(opens))
                });
                let motion = hinge_edge(kind).map_or("bring it straight out".into(), |edge| {
                    format!("turn it {:.0} degrees about its {edge} edge", radians.to_degrees())
                });
                format!(
                    "As {} ({:.0}% likely) {outcome}, and a gentle pull of {:.0} mm would {motion}.",
                    kind_name(kind),
                    100.0 * probability,
                    1e3 * pull
                )
            }
            PlanReason::LookAtEdge { kind, from: [x, y, z] } => format!(
                "To tell without touching it, look at its {} edge from ({x:.2}, {y:.2}, {z:.2}): a door has hinges in \
                 the gap there.",
                hinge_edge(kind).unwrap_or_default()
            ),
            PlanReason::PhotoOnly { success } => {
                let depth = scene_option("depth", skin);
                let advice = match success.map(percent) {
                    Some(chance) if chance >= MIN_PERCENT_TO_PARK => format!(
                        "Park there if the floor is clear, and take a {depth} frame: the chance that the arm can then \
                         open it from that place is {chance:.0}%."
                    ),
                    Some(chance) => format!(
                        "Take a {depth} frame before you park: from the best place by this photo, the chance that the \
                         arm can open it is only {chance:.0}%."
                    ),
                    None => format!("Take a {depth} frame."),
                };
                format!("A photo alone is too rough to grasp by, and shows no floor to be clear. {advice}")
            }
            PlanReason::UnknownFloor => format!("The floor is unknown: give the scene {}.", height_or_pose(skin)),
            PlanReason::UnseenStance => format!(
                "The base would stand on floor that the camera didn't see: give the scene a {} frame that shows the \
                 floor there.",
                scene_option("depth", skin)
            ),
            PlanReason::UnseenWay { place: [x, y, z], why } => {
                format!("The camera didn't see the part's own way at ({x:.2}, {y:.2}, {z:.2}): {}.", blind(why))
            }
            PlanReason::NoTrajectory => format!(
                "There is no trajectory, since the arm would graze something or lose the handle between two \
                 waypoints{search_again}."
            ),
            PlanReason::ShortApproach { metres } => {
                format!("The hand has room to approach from only {:.0} mm{search_again}.", 1e3 * metres)
            }
            PlanReason::StartCollides { cause, obstacle } => {
                let touched = match cause {
                    Cause::Itself => "itself or what it stands on".into(),
                    Cause::Part => "a front or its handle".into(),
                    _ => obstruction(obstacle, skin),
                };
                format!("In the posture of {} the arm touches {touched}: start from another.", skin.option("start"))
            }
            PlanReason::NoWay => format!(
                "No clear way to the handle was found from the posture of {}: start from another, or park elsewhere.",
                skin.option("start")
            ),
            PlanReason::NoRetreat => format!(
                "The hand has no room to back away from the open part, so the trajectory ends with the handle held: \
                 give a smaller {}.",
                skin.option("opening")
            ),
            PlanReason::PinchesEnds { opening } => format!(
                "The hand can't roll to close across this bar, so it pinches the handle's two ends. That holds only a \
                 knob, or a handle shorter than {:.0} mm: check that first.",
                2e3 * opening
            ),
            PlanReason::Infeasible(why) => infeasibility(why, skin),
            PlanReason::AsEstimated(why) => {
                let sentence = infeasibility(why, skin);
                let supposing = if skin == Skin::Page { "If the sizes are right" } else { "As it is estimated" };
                format!("{supposing}, {}{}", sentence[..1].to_ascii_lowercase(), &sentence[1..])
            }
            PlanReason::TooRough => "But the estimate is too rough to rule the part out.".into(),
            PlanReason::OpensAs { kind } => format!("But it would open as {}.", kind_name(kind)),
            PlanReason::ParkTentatively => "`tentative` has a place to park and look again from.".into(),
            PlanReason::CannotOpen => "It can't be opened at all.".into(),
            PlanReason::PlanAgain => format!("Plan again without {from}."),
            PlanReason::CanPull { metres, opening } => {
                format!("It can be pulled out {metres:.2} m, {}.", with_opening(opening))
            }
            PlanReason::CanSwing { radians, opening } => {
                format!("It can be opened to {:.0} degrees, {}.", radians.to_degrees(), with_opening(opening))
            }
            PlanReason::SearchMayOpenFarther => format!("Planning again without {from} may open it farther."),
        }
    }
}

/// With less than this chance, a photo's place to park isn't worth the drive.
pub(super) const MIN_PERCENT_TO_PARK: f64 = 50.0;

/// Rounded down, so that odds under the bar never read as passing it.
fn odds(opens: Odds) -> String {
    let [estimate, low] = [opens.estimate, opens.low].map(|chance| (1e3 * chance + 1e-6).floor() / 10.0);
    format!("The chance that it opens is {estimate:.1}% (at least {low:.1}%)")
}

/// Rounded down, so that nothing short of certain reads as 100.
pub(super) fn percent(chance: f64) -> f64 {
    (100.0 * chance + 1e-6).floor()
}

fn limiting_error(Limit { error, opens_without, sigma_factor, .. }: Limit, skin: Skin) -> String {
    let (name, field, advice) = match error {
        ErrorSource::Out => ("the handle's distance", "sigma.out", "Measure the depth from nearer"),
        ErrorSource::Right => ("the handle's place across the front", "sigma.right", "Look at the handle from nearer"),
        ErrorSource::Up => ("the handle's height", "sigma.up", "Look at the handle from nearer"),
        ErrorSource::Yaw => ("the front's heading", "sigma.yaw", "Take a depth frame that shows more of the front"),
        ErrorSource::Radius => ("the hinge's place", "sigma.radius", "Take a picture that shows the hinge's edge"),
        ErrorSource::Parking => ("parking", "", "Measure where the robot has parked"),
    };
    let field = match (skin, error) {
        (Skin::Page, _) => String::new(),
        (_, ErrorSource::Parking) => format!(" ({})", skin.option("parking-sigma")),
        _ => format!(" ({field})"),
    };
    let advice = match sigma_factor {
        Some(factor) if skin == Skin::Page => {
            format!("{advice}: errors {:.0}% smaller would do.", 100.0 * (1.0 - factor))
        }
        Some(factor) => format!("{advice}: errors of {factor} times this size would do."),
        None if error == ErrorSource::Parking => format!("{advice}: a closer look at the part would not do."),
        None => format!("{advice}, though even a tenth of these errors would be too much."),
    };
    format!(
        "The error in {name}{field} matters most: without it the chance would be about {:.0}%. {advice}",
        100.0 * opens_without
    )
}

pub(super) fn blind(why: Blind) -> &'static str {
    match why {
        Blind::OutOfView => "that is outside the picture. Look from farther back",
        Blind::NoReturn => {
            "the depth has a hole there, as a black or shiny object leaves. Clear the way, or look from another side"
        }
        Blind::Occluded => "something nearer hides it. Look from another side",
    }
}

fn infeasibility(why: Infeasibility, skin: Skin) -> String {
    match why {
        Infeasibility::PartBlocked { by, percent_open } if skin == Skin::Page => {
            format!("The front would hit {} when it is {percent_open:.0}% open.", obstruction(Some(by), skin))
        }
        Infeasibility::NoStrategy(check) if skin == Skin::Page => {
            format!("Wherever the robot parks, {}.", failure(check, skin))
        }
        Infeasibility::PartBlocked { by, percent_open } => {
            format!("The part itself would hit {} at {percent_open:.0}% open.", obstruction(Some(by), skin))
        }
        Infeasibility::StrategyFails(check) => {
            format!("This base and seed don't open the part: {}.", failure(check, skin))
        }
        Infeasibility::NoStrategy(check) => {
            format!("No strategy opens the part. In those that get farthest, {}.", failure(check, skin))
        }
        Infeasibility::NoRoomForColumn if skin == Skin::Page => infeasibility(Infeasibility::NoRoomToPark, skin),
        Infeasibility::NoRoomForColumn => {
            "Obstacles leave no room for the column anywhere that the arm could reach the handle from.".into()
        }
        Infeasibility::NoRoomToPark => {
            "Obstacles leave no room to park anywhere that the arm could reach the handle from.".into()
        }
        Infeasibility::OutOfReach(base) => {
            let wherever = match base {
                BaseKind::Column => "at every height of the column",
                BaseKind::Fixed => "from its mount",
                BaseKind::Wheeled => "wherever the robot parks",
            };
            format!("The handle, or some of its way, is out of the arm's reach {wherever}.")
        }
        Infeasibility::HandCannotRoll => {
            "The hand can't roll to close across this bar, and doesn't open wide enough to pinch its ends.".into()
        }
    }
}

fn failure(FailedCheck { cause, base, obstacle, percent_open }: FailedCheck, skin: Skin) -> String {
    let (mover, own) = match base {
        BaseKind::Column => ("arm", "itself or its column"),
        BaseKind::Fixed => ("arm", "itself"),
        BaseKind::Wheeled => ("robot", "itself or its base"),
    };
    let what = match cause {
        Cause::Stance if base == BaseKind::Wheeled => {
            return "the base touches an obstacle, or its wheels aren't on the floor".into();
        }
        Cause::Stance => return "the column touches an obstacle, or can't have that height".into(),
        Cause::Reach => "the hand can't reach the handle".into(),
        Cause::Flip => "a joint flips and the hand leaves the handle".into(),
        Cause::Part => "the moving part hits the robot".into(),
        Cause::Itself => format!("the arm hits {own}"),
        Cause::Obstacle => format!("the {mover} hits {}", obstruction(obstacle, skin)),
    };
    match percent_open {
        None => format!("{what} at the grasp"),
        Some(99.5..) if skin == Skin::Page => format!("{what} at the very end"),
        Some(percent) if skin == Skin::Page => format!("{what} when it is {percent:.0}% open"),
        Some(percent) => format!("{what} at {percent:.0}% open"),
    }
}

fn obstruction(obstruction: Option<Obstruction>, skin: Skin) -> String {
    match obstruction {
        Some(Obstruction::Floor) => "the floor".into(),
        None => "an obstacle".into(),
        _ if skin == Skin::Page => "an obstacle".into(),
        Some(Obstruction::Box(number)) => format!("the obstacle boxes[{number}]"),
        Some(Obstruction::Point([x, y, z])) => format!("the obstacle at ({x:.2}, {y:.2}, {z:.2})"),
    }
}
