//! A part whose kind isn't settled: a plan for each likely kind, and what would tell them apart.
//!
//! Every kind has its handle in one place, so one grasp serves them all. The search draws the kind along with the
//! errors, and so favours a base and a seed that do too.

use glam::DVec3;
use leeway_core::pose::rounded;
use leeway_scene::{Kind, Part};

use super::Planner;
use super::grasp::path_length;
use crate::answer::{Answer, KindSigns, LikelyKind, Parked, Plan, PlanReason, Strategy};
use crate::collision::sweep::Sweep;
use crate::grid::Prior;
use crate::host::Host;
use crate::trial::Motion;

/// A pull of this many metres turns a usual door by several degrees, and takes it only a few millimetres off a drawer's path.
const TEST_PULL: f64 = 0.03;
/// A camera sees an edge from this far out of the handle, and this far past the edge if it has room there.
const LOOK_OUT: f64 = 0.5;
const LOOK_PAST_EDGE: f64 = 0.2;
const CAMERA_RADIUS: f32 = 0.1;

impl Planner<'_> {
    /// For another part among the same obstacles, whose handle is at or near this one's.
    pub(crate) fn supposing(&self, part: Part) -> Self {
        Self {
            estimate: Motion::new(&self.world, &part),
            sweep: Sweep::new(&self.world, &part),
            prior: if part.kind == self.part.kind { self.prior } else { self.prior.map(|_| Prior::of(part.kind)) },
            rivals: Vec::new(),
            part,
            ..self.clone()
        }
    }

    pub(crate) fn as_kind(&self, kind: Kind) -> Self {
        self.supposing(Part { kind, ..self.part.clone() })
    }

    /// The planner whose search also serves the other likely kinds, but for those whose way is blocked.
    pub(super) fn with_rivals(&self) -> Self {
        let mut rivals = self.part.likely_kinds();
        let total: f64 = rivals.iter().map(|(_, probability)| probability).sum();
        rivals.retain(|&(kind, _)| kind != self.part.kind && self.as_kind(kind).obstruction().is_none());
        rivals.iter_mut().for_each(|(_, probability)| *probability /= total);
        Self { rivals, ..self.clone() }
    }

    /// Adds a plan for each likely kind, if there are several. A robot that has `parked` can use only its strategy.
    pub(super) fn add_likely_kinds(&self, host: &impl Host, answer: &mut Answer, parked: Option<&Parked>) {
        let likely = self.part.likely_kinds();
        if likely.iter().all(|&(kind, _)| kind == self.part.kind) {
            return;
        }
        let own = answer.plans.first().cloned();
        let mut shared = own.as_ref().map(|plan| &plan.strategy).or(parked.map(|it| &it.strategy)).cloned();
        for (kind, probability) in likely {
            let planner = self.as_kind(kind);
            let plan = match kind == self.part.kind {
                true => own.clone(),
                false => planner.plan_by(host, shared.as_ref()).or_else(|| {
                    let searched = parked.is_none().then(|| planner.best(host)).flatten();
                    planner.plan_by(host, searched.as_ref())
                }),
            };
            shared = shared.or(plan.as_ref().map(|plan| plan.strategy.clone()));
            let shares_strategy = plan.as_ref().is_some_and(|plan| Some(&plan.strategy) == shared.as_ref());
            answer.kinds.push(LikelyKind { kind, probability, plan, shares_strategy, signs: planner.signs() });
        }
        let each = answer.kinds.iter().map(|it| PlanReason::LikelyKind {
            kind: it.kind,
            probability: it.probability,
            opens: it.plan.as_ref().map(|plan| plan.opens.estimate),
            shares_strategy: it.shares_strategy,
            pull: it.signs.pull,
            radians: DVec3::from(it.signs.turn).length(),
        });
        let look = |it: &LikelyKind| Some(PlanReason::LookAtEdge { kind: it.kind, from: it.signs.look_from? });
        let reasons: Vec<PlanReason> = each.chain(answer.kinds.iter().find_map(look)).collect();
        let after = answer.reasons.iter().position(|&it| it == PlanReason::AmbiguousKind).map_or(0, |place| place + 1);
        answer.insert_reasons(after, &reasons);
    }

    /// This strategy's plan with rough odds, if the part's way is clear and the strategy opens it.
    pub(crate) fn plan_by(&self, host: &impl Host, strategy: Option<&Strategy>) -> Option<Plan> {
        let strategy = strategy.filter(|_| self.obstruction().is_none())?;
        let robot = self.robot.driving(strategy.gait);
        let planner = self.with_robot(&robot);
        let setup = planner.setup(strategy);
        let outcome = planner.outcome(planner.start(setup), &planner.estimate);
        let score = outcome.fault.is_none().then(|| planner.rough_score(host, setup))?;
        Some(planner.printed(strategy.clone(), &outcome.path, &score))
    }

    fn signs(&self) -> KindSigns {
        let part = &self.part;
        let closed = part.closed().affine();
        let joint = part.articulation();
        let share = (TEST_PULL / path_length(part)).min(1.0);
        let tidy = |vector: DVec3| vector.to_array().map(rounded);
        let turn = tidy(closed.transform_vector3(DVec3::new(0.0, joint.tilt, joint.turn) * share));
        let pull = rounded(share * path_length(part));
        let Some(towards) = part.kind.towards_hinge() else {
            return KindSigns { hinge: None, look_from: None, pull, turn };
        };
        let [first, _, opposite, _] = part.corners();
        let ends = [first, opposite].map(|corner| corner + (joint.hinge - corner).project_onto_normalized(towards));
        let before_edge = ends[0].midpoint(ends[1]).with_x(LOOK_OUT);
        let has_room = |place: &DVec3| {
            let local = self.world.local_from_scene.affine().transform_point3(*place);
            self.world.nearest(local.as_vec3(), CAMERA_RADIUS).is_none()
        };
        let [aside, before] = [LOOK_PAST_EDGE, 0.0].map(|past| closed.transform_point3(before_edge + towards * past));
        let above_floor = before.with_z(before.z.max(2.0 * f64::from(CAMERA_RADIUS)));
        KindSigns {
            hinge: Some(ends.map(|end| tidy(closed.transform_point3(end)))),
            look_from: Some(tidy(Some(aside).filter(has_room).unwrap_or(above_floor))),
            pull,
            turn,
        }
    }
}
