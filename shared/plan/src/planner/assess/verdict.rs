//! The verdict on a plan, or on the lack of one, with its reasons.

use leeway_scene::{FloorSource, Kind, KindSource, Part};

use super::infeasibility::Shortfall;
use crate::answer::{Limit, Parked, Plan, PlanReason, Verdict};
use crate::planner::Planner;

impl Planner<'_> {
    /// The reasons, other than low odds, why the `best` plan is not `go`. `of_motion` is what is wrong with its motion.
    pub(crate) fn caveats(
        &self,
        best: Option<&Plan>,
        of_motion: Option<PlanReason>,
        parked: Option<&Parked>,
    ) -> Vec<PlanReason> {
        let is_ambiguous =
            self.part.kind_source == KindSource::Ambiguous || parked.is_some_and(|parked| parked.disputes(&self.part));
        let was_go = parked.is_some_and(|parked| parked.was_go);
        let has_floor = self.options.parked.is_some() || was_go;
        // A robot that says where it stands has floor there, but not therefore where it will drive.
        let is_unseen = |best: &Plan| {
            let drives_blind = !was_go && best.bases.iter().flatten().any(|&base| !self.on_seen_floor(base));
            drives_blind || (!has_floor && !self.on_seen_floor(best.strategy.base))
        };
        let pinch = self.pinches_ends.then_some(PlanReason::PinchesEnds { opening: self.grasp.opening });
        let saw_way = parked.is_some_and(|parked| parked.saw_way(&self.part, self.options.opening));
        let caveats = [
            self.robot.gripper.is_none().then_some(PlanReason::NoGripper),
            self.is_plain_photo.then_some(PlanReason::PhotoOnly { success: best.map(|best| best.success.estimate) }),
            is_ambiguous.then_some(PlanReason::AmbiguousKind),
            match self.floor {
                _ if self.is_plain_photo => None,
                FloorSource::Unknown | FloorSource::Worktop => Some(PlanReason::UnknownFloor),
                _ => best.is_some_and(is_unseen).then_some(PlanReason::UnseenStance),
            },
            best.and_then(|_| self.unseen_way(saw_way)),
            best.and(pinch),
            of_motion,
        ];
        let findings = self.findings.iter().copied().map(PlanReason::Calibration);
        findings.chain(self.doubts.iter().copied()).chain(caveats.into_iter().flatten()).collect()
    }
}

impl Planner<'_> {
    /// It is `go` only when the chance that it opens passes the bar and there is no caveat.
    pub(crate) fn judge(
        &self,
        plan: &Plan,
        limit: Option<Limit>,
        mut caveats: Vec<PlanReason>,
    ) -> (Verdict, Vec<PlanReason>) {
        let opens = plan.opens;
        let min_success = self.options.min_success;
        // A photo's own caveat gives the odds that matter for it, which are those after a depth frame.
        if opens.low < min_success && self.robot.gripper.is_some() && !self.is_plain_photo {
            caveats.push(PlanReason::LowOdds { opens, min_success });
            let crowded = self.grasp.is_crowded.then_some(PlanReason::CrowdedHandle);
            let otherwise = if opens.estimate > 0.0 { PlanReason::TooFewDraws } else { PlanReason::GripperDoesNotFit };
            caveats.extend(crowded);
            caveats.extend(limit.map(PlanReason::LimitingError).or(crowded.is_none().then_some(otherwise)));
        }
        if !caveats.is_empty() {
            return (Verdict::LookAgain, caveats);
        }
        let next_step =
            if self.looks_again { PlanReason::ParkAndLook { opens } } else { PlanReason::FollowJoints { opens } };
        (Verdict::Go, vec![next_step])
    }
}

/// Why `part` can't be opened, and how far it can. `opening` is that as a share of its whole motion.
pub fn infeasible(
    &Shortfall { why, can_open, .. }: &Shortfall,
    part: &Part,
    opening: f64,
    caveats: Vec<PlanReason>,
    is_parked: bool,
) -> Vec<PlanReason> {
    let how_far = match part.kind {
        _ if can_open == 0.0 && is_parked => PlanReason::PlanAgain,
        _ if can_open == 0.0 => PlanReason::CannotOpen,
        Kind::Drawer => PlanReason::CanPull { metres: can_open * part.travel, opening },
        _ => PlanReason::CanSwing { radians: can_open * part.swing, opening },
    };
    let search = (is_parked && can_open > 0.0).then_some(PlanReason::SearchMayOpenFarther);
    [PlanReason::Infeasible(why), how_far].into_iter().chain(search).chain(caveats).collect()
}
