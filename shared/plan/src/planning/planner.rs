//! From a scene to an answer.

use std::sync::Arc;

use leeway_scene::{Finding, FloorSource, KindSource, Part, Scene, Sigma};

use super::grid::Prior;
use super::infeasibility::Infeasibility;
use super::sweep::Sweep;
use super::trial::{Motion, Setup};
use super::verdict::Doubt;
use super::visibility::VisibilityMap;
use super::world::World;
use super::{
    Answer, Host, Limit, Method, PLAN_VERSION, Parked, Plan, PlanError, PlanOptions, Ranked, Strategy, Target, Timing,
    Verdict, verdict,
};
use crate::robot::{Mount, Robot};

const PRINTED_PLANS: usize = 5;
/// A shorter approach than this, in metres, doesn't bring the fingers in from clear of the handle.
const MIN_APPROACH: f64 = 0.03;

/// One part of one scene, ready to plan for.
#[derive(Clone, Debug)]
pub struct Planner<'a> {
    pub(super) robot: &'a Robot,
    /// With as much of its motion as is to be done.
    pub(super) part: Part,
    pub(super) estimate: Motion,
    /// Clones share it.
    pub(super) world: Arc<World>,
    pub(super) sweep: Sweep,
    pub(super) sight: Option<VisibilityMap>,
    pub(super) floor: FloorSource,
    pub(super) findings: Vec<Finding>,
    /// Whether the obstacles were placed by the part, and not measured.
    pub(super) obstacles_follow: bool,
    pub(super) options: PlanOptions,
    pub(super) prior: &'a Prior,
}

/// What a method makes of its strategies.
pub(super) struct Ranking {
    /// Those worth printing, best first.
    pub best: Vec<Setup>,
    /// All, best first, each with its share of the samples.
    pub all: Vec<(Setup, f64)>,
}

/// An answer before its verdict.
#[derive(Default)]
pub(super) struct Found {
    pub plans: Vec<Plan>,
    limit: Option<Limit>,
    strategies: Vec<Ranked>,
    timing: Timing,
}

impl<'a> Planner<'a> {
    /// For the built-in robot.
    pub fn new(scene: &Scene, options: PlanOptions) -> Result<Self, PlanError> {
        Self::for_robot(Robot::panda(), scene, options)
    }

    /// Checks the options and indexes the obstacles.
    pub fn for_robot(robot: &'a Robot, scene: &Scene, options: PlanOptions) -> Result<Self, PlanError> {
        options.check()?;
        scene.check().map_err(|why| PlanError::Input(why.0))?;
        let index = options.part.unwrap_or(0);
        let whole = scene.parts.get(index).ok_or_else(|| match scene.parts.len() {
            0 => PlanError::Input("the scene has no drawer or door to open".into()),
            count => PlanError::Options(format!("--part {index} is not one of this scene's parts, 0 to {}", count - 1)),
        })?;
        let mut part = whole.opening(options.opening.unwrap_or(1.0));
        if let Some(kind) = options.kind {
            (part.kind, part.kind_source) = (kind, KindSource::Given);
        }
        let world = Arc::new(World::new(scene, &part, robot));
        Ok(Self {
            robot,
            estimate: Motion::new(&world, &part),
            sweep: Sweep::new(&world, &part),
            sight: VisibilityMap::new(scene, world.local_from_scene),
            floor: scene.floor.source,
            findings: scene.findings.clone(),
            obstacles_follow: scene.is_plain_photo(),
            options,
            prior: Prior::of(part.kind),
            world,
            part,
        })
    }

    /// With another prior than the built-in one.
    pub fn with_prior(self, prior: &'a Prior) -> Self {
        Self { prior, ..self }
    }

    /// With another method. The obstacles' index is kept.
    pub fn with_method(self, method: Method) -> Self {
        Self { options: PlanOptions { method, ..self.options }, ..self }
    }

    /// With another error of the part. The obstacles' index is kept.
    pub fn with_sigma(self, sigma: Option<Sigma>) -> Result<Self, PlanError> {
        let part = Part { sigma, ..self.part };
        part.check(self.options.part.unwrap_or(0)).map_err(|why| PlanError::Input(why.0))?;
        Ok(Self { part, ..self })
    }

    /// Searches and ranks.
    pub fn plan(&self, host: &impl Host) -> Answer {
        let mut found = if self.obstruction().is_none() { self.search(host) } else { Found::default() };
        let began = host.now_ms();
        let impasse = found.plans.is_empty().then(|| self.impasse(host));
        found.timing.score_ms += host.now_ms() - began;
        self.answer(found, impasse, None)
    }

    /// Decodes one strategy as it is, as a parked robot does after a closer look.
    pub fn decode(&self, host: &impl Host, parked: &Parked) -> Result<Answer, PlanError> {
        self.check_robot(parked)?;
        let (began, setup) = (host.now_ms(), self.setup(&parked.strategy));
        let impasse = self.setup_impasse(setup);
        let decoded = host.now_ms();
        let mut found = self.measured(host, impasse.is_none().then(|| parked.strategy.clone()));
        let success = found.plans.first().map_or(0.0, |plan| plan.success.estimate);
        found.strategies = vec![Ranked { strategy: parked.strategy.clone(), success }];
        found.timing = Timing { screen_ms: 0.0, rank_ms: decoded - began, score_ms: host.now_ms() - decoded };
        Ok(self.answer(found, impasse, Some(parked)))
    }

    fn check_robot(&self, parked: &Parked) -> Result<(), PlanError> {
        let called =
            |name: &Option<String>| name.as_ref().map_or("the built-in robot".into(), |name| format!("`{name}`"));
        let (Strategy { base, seed }, joints) = (&parked.strategy, self.robot.joints.len());
        let is_elsewhere = |mount: leeway_core::pose::Pose| !mount.affine().abs_diff_eq(base.affine(), 1e-4);
        Err(PlanError::Input(if parked.target.is_some() && parked.robot != self.robot.name {
            format!(
                "the plan is for {}, not {}: give --robot as it was then",
                called(&parked.robot),
                called(&self.robot.name)
            )
        } else if parked.tool.is_some_and(|tool| tool.iter().zip(self.robot.tool()).any(|(a, b)| (a - b).abs() > 1e-3))
        {
            "the plan is for another tool point: give --tip and --tool as they were then".into()
        } else if seed.len() != joints {
            format!("the plan's seed has {} numbers, and {} has {joints} joints", seed.len(), called(&self.robot.name))
        } else if matches!(self.robot.mount, Mount::Fixed(mount) if is_elsewhere(mount)) {
            "the plan's base is not where --mount puts the robot".into()
        } else {
            return Ok(());
        }))
    }

    /// The method's first choice alone, with no odds.
    pub fn best(&self, host: &impl Host) -> Option<Strategy> {
        let best = self.obstruction().is_none().then(|| self.ranking(host).0.best)?;
        best.first().map(|&setup| self.strategy(setup))
    }

    fn ranking(&self, host: &impl Host) -> (Ranking, Timing) {
        let (began, is_robust) = (host.now_ms(), self.options.method == Method::Robust);
        let screened = if is_robust { self.field(host) } else { self.shortlist(host) };
        let ranking_began = host.now_ms();
        let ranking = if is_robust { self.rank_field(host, screened) } else { self.rank_shortlist(host, screened) };
        (ranking, Timing { screen_ms: ranking_began - began, rank_ms: host.now_ms() - ranking_began, score_ms: 0.0 })
    }

    pub(super) fn search(&self, host: &impl Host) -> Found {
        let ((Ranking { best, all }, timing), began) = (self.ranking(host), host.now_ms());
        let mut found = self.measured(host, best.into_iter().map(|setup| self.strategy(setup)));
        found.strategies =
            all.into_iter().map(|(setup, success)| Ranked { strategy: self.strategy(setup), success }).collect();
        Found { timing: Timing { score_ms: host.now_ms() - began, ..timing }, ..found }
    }

    /// The first few strategies that are good for the estimate as they are printed, each with its odds.
    fn measured(&self, host: &impl Host, strategies: impl IntoIterator<Item = Strategy>) -> Found {
        let decoded = strategies.into_iter().map(|it| (self.outcome(self.start(self.setup(&it)), &self.estimate), it));
        let good: Vec<_> = decoded.filter(|(outcome, _)| outcome.fault.is_none()).take(PRINTED_PLANS).collect();
        let setups: Vec<Setup> = good.iter().map(|(_, strategy)| self.setup(strategy)).collect();
        let scores = self.scores(host, &setups);
        let short = scores.first().filter(|score| score.success.low < self.options.min_success);
        let limit = short.and_then(|score| self.limit(host, setups[0], score));
        let tidy = |figure: f32| (figure * 1e3).round() / 1e3;
        let plans = good.into_iter().zip(scores).map(|((outcome, strategy), score)| Plan {
            joints: outcome.path.iter().map(|row| row[..self.robot.joints.len()].to_vec()).collect(),
            success: score.success,
            blind_success: score.blind_success,
            clearance: tidy(self.clearance(strategy.base, &outcome.path)),
            joint_margin: tidy(self.robot.joint_margin(&outcome.path)),
            unseen: self.unseen(strategy.base, &outcome.path).map(tidy),
            strategy,
        });
        Found { plans: plans.collect(), limit, ..Found::default() }
    }

    fn answer(&self, found: Found, impasse: Option<Infeasibility>, parked: Option<&Parked>) -> Answer {
        let (Found { plans, limit, strategies, timing }, options) = (found, &self.options);
        let Part { handle, kind, kind_source, .. } = self.part;
        let route = plans.first().filter(|_| options.trajectory).map(|best| {
            self.route(best.strategy.base, &self.outcome(self.start(self.setup(&best.strategy)), &self.estimate).path)
        });
        let is_unseen = |best: &Plan| !parked.is_some_and(|it| it.was_go) && !self.on_seen_floor(best.strategy.base);
        let saw_way = parked.is_some_and(|parked| parked.saw_way(&self.part, options.opening));
        let doubts = [
            parked.is_some_and(|parked| parked.is_for_another(&self.part)).then_some(Doubt::OtherHandle),
            (kind_source == KindSource::Ambiguous || parked.is_some_and(|it| it.disputes(&self.part)))
                .then_some(Doubt::Kind),
            match self.floor {
                FloorSource::Unknown => Some(Doubt::Floor),
                _ => plans.first().is_some_and(is_unseen).then_some(Doubt::Stance),
            },
            plans.first().and_then(|_| self.unseen_way(saw_way)).map(Doubt::Way),
            route.as_ref().and_then(|route| match route.as_ref().map(|route| route.approach_length()) {
                Some(metres) => (metres < MIN_APPROACH).then_some(Doubt::Approach(metres)),
                None => Some(Doubt::Route),
            }),
        ];
        let doubts: Vec<Doubt> =
            self.findings.iter().copied().map(Doubt::Calibration).chain(doubts.into_iter().flatten()).collect();
        let of_whole = |share: f64| (share * options.opening.unwrap_or(1.0) * 1e4 + 1e-6).floor() / 1e4;
        let ((verdict, reason), can_open, partial) = match impasse {
            Some(Infeasibility { why, can_open, partial }) => {
                let reason =
                    verdict::infeasible(why, &self.part, can_open, of_whole(can_open), &doubts, parked.is_some());
                ((Verdict::Infeasible, reason), Some(of_whole(can_open)), partial)
            }
            None => (verdict::judge(&plans[0], options.min_success, limit, &doubts, parked.is_some()), None, None),
        };
        Answer {
            version: PLAN_VERSION,
            method: options.method,
            robot: self.robot.name.clone(),
            tool: self.robot.name.as_ref().map(|_| self.robot.tool()),
            part: Target { index: options.part.unwrap_or(0), handle, kind, kind_source, opening: options.opening },
            verdict,
            reason,
            limit,
            can_open,
            plans,
            partial,
            trajectory: route.flatten().map(|route| route.timed(self.robot)),
            strategies: options.strategies.then_some(strategies),
            timing,
        }
    }
}
