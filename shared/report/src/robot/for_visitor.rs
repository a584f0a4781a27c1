//! Reasons in the page's words. Its visitor knows no option, no field and no coordinate.

use leeway_plan::PlanReason;

use super::notes::{hinge_edge, kind_name};
use super::reasons::{blind, percent};

/// `None` where the usual sentence will do.
pub(super) fn for_visitor(reason: PlanReason) -> Option<String> {
    Some(match reason {
        PlanReason::NoGripper => "This robot's file shows no gripper that could hold a handle.".into(),
        PlanReason::DisputedAxis => "The looks differ on which way the handle runs: add a nearer look.".into(),
        PlanReason::AmbiguousKind => "The picture doesn't settle how it opens: you can say so under Correct.".into(),
        PlanReason::LikelyKind { kind, probability, opens, .. } => {
            let outcome = if opens.is_some() { "can open it" } else { "can't open it all the way" };
            format!("It is {:.0}% likely to be {}, and then the robot {outcome}.", 100.0 * probability, kind_name(kind))
        }
        PlanReason::LookAtEdge { kind, .. } => {
            format!("A door would have hinges in the gap at its {} edge.", hinge_edge(kind).unwrap_or_default())
        }
        PlanReason::PhotoOnly { .. } => {
            "A photo only estimates sizes, so the robot must check the floor and measure the handle before it pulls."
                .into()
        }
        PlanReason::UnknownFloor => "The picture doesn't show the floor: give the camera's height.".into(),
        PlanReason::UnseenStance => "The camera didn't see the floor there: add a second look that shows it.".into(),
        PlanReason::UnseenWay { why, .. } => {
            format!("The camera didn't see all the space that it opens into: {}.", blind(why))
        }
        PlanReason::NoTrajectory => "On its way the arm would graze something, or lose the handle.".into(),
        PlanReason::TooRough => "But the sizes are too rough to be sure of that.".into(),
        PlanReason::TooFewDraws => "There were too few tries to be sure enough.".into(),
        PlanReason::ParkTentatively => "Look again from nearer.".into(),
        PlanReason::OpensPartly { opening } => format!("It opens {:.0}% of the way.", percent(opening)),
        _ => return None,
    })
}
