//! Whether an estimate that has no plan is good enough to rule the part out.

use glam::{DVec3, Vec3};
use leeway_scene::{FloorSource, Kind, KindSource, Part};

use super::route::FINGER_EXCESS;
use crate::answer::{Answer, Infeasibility, Parked, Plan, PlanReason, TentativePlan, Verdict};
use crate::collision::world::Obstruction;
use crate::host::Host;
use crate::planner::Planner;
use crate::planner::grasp::grasped_at;

/// An error's likely range, in its scales: 88% of a Student t with 4 degrees of freedom, and 95% of a Gaussian.
const LIKELY_SCALES: f64 = 2.0;
/// A part that doesn't open at all may be sunk in its own unit. That shows that it is misplaced, so it may come out farther.
const SUNK_SCALES: f64 = 4.0;
/// An error whose likely range is under this, in metres, is as small as another look's would be, so the estimate stands.
const MIN_SHIFT: f64 = 0.04;
/// The directions in which the part is shifted: each error alone, and outwards with each error across the face.
const DIRECTIONS: [[f64; 5]; 14] = [
    [1.0, 0.0, 0.0, 0.0, 0.0],
    [0.0, 0.0, -1.0, 0.0, 0.0],
    [0.0, 0.0, 1.0, 0.0, 0.0],
    [0.0, -1.0, 0.0, 0.0, 0.0],
    [0.0, 1.0, 0.0, 0.0, 0.0],
    [0.0, 0.0, 0.0, 0.0, -1.0],
    [0.0, 0.0, 0.0, 0.0, 1.0],
    [0.0, 0.0, 0.0, -1.0, 0.0],
    [0.0, 0.0, 0.0, 1.0, 0.0],
    [-1.0, 0.0, 0.0, 0.0, 0.0],
    [0.7, 0.0, -0.7, 0.0, 0.0],
    [0.7, 0.0, 0.7, 0.0, 0.0],
    [0.7, -0.7, 0.0, 0.0, 0.0],
    [0.7, 0.7, 0.0, 0.0, 0.0],
];
/// A door's handle lies at least this share of the way from its hinge to its far edge.
const MIN_RADIUS_SHARE: f64 = 0.4;
/// A unit holds the place this far behind its front, in metres.
const WITHIN_UNIT: f32 = 0.1;

impl Planner<'_> {
    /// Makes an `infeasible` answer `look_again`, unless the part stays shut whatever it may well be.
    pub(crate) fn reconsider(&self, host: &impl Host, answer: &mut Answer, parked: Option<&Parked>) {
        let Some(&PlanReason::Infeasible(why)) = answer.reasons.first() else { return };
        let tentative = self.as_other_kind(host, answer, parked).or_else(|| {
            // A parked robot whose own strategy fails gains more by planning again than by looking again.
            let may_help = !matches!(why, Infeasibility::StrategyFails(_) | Infeasibility::HandCannotRoll);
            let shifted = self.shifted_parts(answer.can_open == Some(0.0)).into_iter().filter(|_| may_help);
            shifted.map(|part| self.supposing(part)).find_map(|it| self.tentative(host, &it, parked))
        });
        if tentative.is_none() && !self.has_unstated_error(why) {
            return;
        }
        let kind = tentative.as_ref().map(|it| it.part.kind).filter(|&kind| kind != self.part.kind);
        let lead = kind.map_or(PlanReason::TooRough, |kind| PlanReason::OpensAs { kind });
        let rest = answer.reasons[1..].iter().copied().filter(|&reason| reason != PlanReason::CannotOpen);
        let park = (tentative.is_some() && parked.is_none()).then_some(PlanReason::ParkTentatively);
        let reasons: Vec<PlanReason> =
            [PlanReason::AsEstimated(why), lead].into_iter().chain(park).chain(rest).collect();
        answer.reasons.clear();
        answer.insert_reasons(0, &reasons);
        answer.verdict = Verdict::LookAgain;
        answer.tentative = tentative;
    }

    /// Whether this shortfall may come of an error that the part's `sigma` doesn't cover.
    fn has_unstated_error(&self, why: Infeasibility) -> bool {
        let is_blocked = matches!(why, Infeasibility::PartBlocked { by, .. } if by != Obstruction::Floor);
        let is_floor_guessed = matches!(self.floor, FloorSource::Unknown | FloorSource::Worktop);
        let rests_on_guess = is_floor_guessed || self.doubts.contains(&PlanReason::DisputedAxis);
        self.is_plain_photo || !self.findings.is_empty() || (rests_on_guess && !is_blocked) || self.is_buried()
    }

    /// Whether the handle is estimated inside the box that is behind its front, where no handle is.
    fn is_buried(&self) -> bool {
        let handle = Vec3::Z * self.part.handle[2] as f32;
        let behind = handle.with_x(-(self.part.standoff as f32) - WITHIN_UNIT);
        self.part.sigma.is_some()
            && self.world.solids.iter().any(|solid| solid.distance(handle) + solid.distance(behind) == 0.0)
    }

    /// The likeliest other kind that opens. With no probabilities, any that the handle's place allows is likely.
    fn as_other_kind(&self, host: &impl Host, answer: &Answer, parked: Option<&Parked>) -> Option<TentativePlan> {
        let of_kind = |kind: Kind| Part { kind, ..self.part.clone() };
        if self.part.kind_source != KindSource::Ambiguous || self.part.kind_probabilities.is_some() {
            return answer
                .kinds
                .iter()
                .find_map(|it| Some(TentativePlan { plan: it.plan.clone()?, part: of_kind(it.kind) }));
        }
        let panel = self.part.panel;
        let may_be = |part: &Part| {
            let length = if part.kind.has_level_hinge() { panel.below + panel.above } else { panel.left + panel.right };
            part.kind != self.part.kind && part.radius().is_none_or(|radius| radius >= MIN_RADIUS_SHARE * length)
        };
        Kind::ALL.into_iter().map(of_kind).filter(may_be).find_map(|part| {
            let plan = self.supposing(part.clone()).any_plan(host, parked)?;
            Some(TentativePlan { part, plan })
        })
    }

    /// The part at the ends of its errors' likely ranges, with the smaller shifts first.
    fn shifted_parts(&self, may_be_sunk: bool) -> Vec<Part> {
        let at = |scales: f64| {
            let errors = DIRECTIONS.into_iter().map(move |direction| direction.map(|it| it * scales));
            errors.filter(move |&errors| self.part_error_size(errors) >= MIN_SHIFT)
        };
        let sunk = at(SUNK_SCALES).take(usize::from(may_be_sunk)).filter(|errors| errors[0] > 0.0);
        let all = at(LIKELY_SCALES / 2.0).chain(at(LIKELY_SCALES)).chain(sunk);
        let shifted = all.map(|errors| Part { sigma: self.part.sigma, ..self.part.shifted(errors) });
        self.with_room_for_fingers().into_iter().chain(shifted).collect()
    }

    /// The part with its handle far enough from the face for the fingertips, if its measured standoff is likely that wrong.
    fn with_room_for_fingers(&self) -> Option<Part> {
        let lacking = self.robot.gripper?.tip + FINGER_EXCESS - self.part.standoff;
        let is_likely = self.part.handle_shape.is_some() && (0.0..LIKELY_SCALES * self.sigma().out).contains(&lacking);
        is_likely.then(|| grasped_at(&self.part, DVec3::X * lacking))
    }

    /// The plan for a `supposed` part, with its odds over this one's errors.
    fn tentative(&self, host: &impl Host, supposed: &Self, parked: Option<&Parked>) -> Option<TentativePlan> {
        let plan = supposed.any_plan(host, parked)?;
        let robot = self.robot.driving(plan.strategy.gait);
        let planner = self.with_robot(&robot);
        let score = planner.rough_score(host, planner.setup(&plan.strategy));
        let plan = Plan { opens: score.opens, success: score.success, blind_success: score.blind_success, ..plan };
        Some(TentativePlan { part: supposed.part.clone(), plan })
    }

    /// By the `parked` strategy, or else by a search. One pass over the grid, in the freest gait, spares most searches.
    fn any_plan(&self, host: &impl Host, parked: Option<&Parked>) -> Option<Plan> {
        if parked.is_some() || self.obstruction().is_some() {
            return self.plan_by(host, parked.map(|it| &it.strategy));
        }
        let freest = self.robot.driving(*self.robot.mount.gaits().last()?);
        let is_promising = self.with_robot(&freest).whole_grid(host).iter().any(|it| it.fault.is_none());
        self.plan_by(host, is_promising.then(|| self.best(host))?.as_ref())
    }
}
