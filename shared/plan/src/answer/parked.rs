//! A printed plan, read back by the robot that has parked by it.

use glam::DVec3;
use leeway_scene::fuse::SAME_HANDLE;
use leeway_scene::{KindSource, Part, Scene};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Answer, PLAN_VERSION, Strategy, Target, Verdict};
use crate::error::PlanError;
use crate::options::PlanOptions;

/// An answer carries its part, and the nearest others, which show whether a later look is in its frame.
pub(crate) const MAX_CARRIED_PARTS: usize = 24;

/// An earlier plan, as far as a robot that has parked by it needs it.
#[derive(Clone, Debug, PartialEq)]
pub struct Parked {
    /// The first plan's base and seed.
    pub strategy: Strategy,
    /// The part that it was made for, if it says.
    pub target: Option<Target>,
    /// The robot that it was made for; `None` for the built-in one.
    pub robot: Option<String>,
    /// That robot's tool.
    pub tool: Option<[f32; 7]>,
    /// Whether it was `go`, and so saw the floor that the robot now hides.
    pub was_go: bool,
    /// What its scene knew, with its part first. A plan of release 0.1.0 carries none.
    pub scene: Option<Scene>,
}

impl From<Strategy> for Parked {
    fn from(strategy: Strategy) -> Self {
        Self { strategy, target: None, robot: None, tool: None, was_go: false, scene: None }
    }
}

impl Parked {
    /// From an answer at hand; `None` if it holds no plan.
    pub fn from_answer(answer: &Answer) -> Option<Self> {
        Some(Self {
            strategy: answer.leading_plan()?.strategy.clone(),
            target: Some(answer.part),
            robot: answer.robot.clone(),
            tool: answer.tool,
            was_go: answer.verdict == Verdict::Go,
            scene: answer.scene.clone(),
        })
    }

    /// Reads what `plan` printed. Only `base` and `seed` of the first plan are required.
    pub fn from_json(json: &str) -> Result<Self, PlanError> {
        #[derive(Deserialize)]
        struct Tentative {
            plan: Strategy,
        }
        #[derive(Deserialize)]
        #[serde(expecting = "an object with `plans`")]
        struct Printed<'a> {
            verdict: Option<Verdict>,
            part: Option<Target>,
            robot: Option<String>,
            tool: Option<[f32; 7]>,
            plans: Vec<Strategy>,
            tentative: Option<Tentative>,
            #[serde(borrow)]
            scene: Option<&'a RawValue>,
        }
        leeway_core::version::refuse_newer(json, "plan", PLAN_VERSION)
            .map_err(|cause| PlanError::NewerPlan { cause })?;
        let Printed { verdict, part, robot, tool, plans, tentative, scene } =
            serde_json::from_str(json).map_err(|why| PlanError::Malformed { why: why.to_string() })?;
        let strategy = plans.into_iter().next().or(tentative.map(|it| it.plan)).ok_or(PlanError::EmptyPlan)?;
        let scene = scene.map(|text| Scene::from_json(text.get())).transpose();
        let scene = scene.map_err(|cause| PlanError::EarlierScene { cause })?;
        Ok(Self { strategy, target: part, robot, tool, was_go: verdict == Some(Verdict::Go), scene })
    }

    /// Refuses a carried scene that no answer has.
    pub(crate) fn check(&self) -> Result<(), PlanError> {
        let Some(scene) = &self.scene else { return Ok(()) };
        if !(1..=MAX_CARRIED_PARTS).contains(&scene.parts.len()) {
            return Err(PlanError::Malformed { why: format!("its `scene` must have 1 to {MAX_CARRIED_PARTS} parts") });
        }
        scene.check().map_err(|cause| PlanError::EarlierScene { cause })
    }

    /// Fills in what the options leave open. A second look lists its parts in another order, so the part is the one
    /// whose handle is nearest the plan's. A kind that the plan had better grounds for stays, and the part
    /// opens as far as the plan was asked to.
    pub fn options(&self, scene: &Scene, options: PlanOptions) -> PlanOptions {
        let Some(target) = self.target else { return options };
        let nearest =
            scene.parts.iter().enumerate().min_by(|a, b| target.distance(a.1).total_cmp(&target.distance(b.1)));
        let part = options.part.or(nearest.map(|(index, _)| index));
        let yields = |part: &Part| match part.kind_source {
            KindSource::Given => false,
            KindSource::Inferred => target.kind_source == KindSource::Given,
            KindSource::Ambiguous => target.kind_source != KindSource::Ambiguous,
        };
        let settles = part
            .and_then(|index| scene.parts.get(index))
            .is_some_and(|part| yields(part) && !self.is_for_another(part));
        let kind = options.kind.or(settles.then_some(target.kind));
        let wanted = target.wanted_opening.map_or(target.opening, |share| (share != 1.0).then_some(share));
        let opening = options.opening.or(wanted);
        PlanOptions { part, kind, opening, ..options }
    }

    /// Whether the second look makes it another kind than the first did, and the user hasn't said which it is. A kind
    /// that the first held likely is no dispute.
    pub(crate) fn disputes(&self, part: &Part) -> bool {
        let planned = self.scene.as_ref().and_then(|scene| scene.parts.first());
        let was_likely = planned.is_some_and(|it| it.likely_kinds().iter().any(|&(kind, _)| kind == part.kind));
        part.kind_source != KindSource::Given
            && !was_likely
            && self.target.is_some_and(|target| target.kind != part.kind)
    }

    /// Whether the plan was `go` for this much of this motion, and so saw the part's way.
    pub(crate) fn saw_way(&self, part: &Part, opening: Option<f64>) -> bool {
        let covers =
            |target: Target| target.kind == part.kind && target.opening.unwrap_or(1.0) >= opening.unwrap_or(1.0);
        self.was_go && self.target.is_some_and(covers)
    }

    /// Whether the plan was made for some other part than this one.
    pub(crate) fn is_for_another(&self, part: &Part) -> bool {
        self.target.is_some_and(|target| target.distance(part) > SAME_HANDLE)
    }
}

impl Target {
    pub(crate) fn distance(&self, part: &Part) -> f64 {
        DVec3::from(self.handle).distance(part.handle.into())
    }
}
