//! From a scene to an answer: `search` ranks strategies, and `assess` measures the best and gives the verdict.

pub(crate) mod assess;
mod batch;
mod draws;
mod effort;
mod grasp;
mod kinds;
mod parked;
mod search;

use std::sync::Arc;

use leeway_scene::{Finding, FloorSource, Kind, KindSource, Part, Scene, Sigma};

use self::assess::departure::Departure;
use self::assess::infeasibility::Shortfall;
use self::assess::odds::Score;
pub use self::effort::Effort;
use self::grasp::Grasp;
use self::search::memo::Memo;
use self::search::screen::Choice;
use crate::collision::sweep::Sweep;
use crate::grid::Prior;
use crate::trial::{Motion, Setup};

use self::assess::verdict;
use crate::answer::{
    Answer, FingerJoints, Limit, Odds, PLAN_VERSION, Parked, Plan, PlanReason, RankedStrategy, Strategy, Target,
    Timing, Verdict,
};
use crate::collision::visibility::VisibilityMap;
use crate::collision::world::World;
use crate::error::PlanError;
use crate::host::{Host, Untimed};
use crate::options::{Method, PlanOptions};
use crate::robot::Robot;
use crate::seq_ik::Path;

/// Plans for the built-in robot, on one thread.
pub fn plan(scene: &Scene, options: PlanOptions) -> Result<Answer, PlanError> {
    plan_with(Robot::panda(), scene, options, None, &Untimed)
}

/// Searches for the best strategy or, `from` an earlier plan, solves that plan's strategy for this scene and what
/// that plan's scene knew.
pub fn plan_with(
    robot: &Robot,
    scene: &Scene,
    options: PlanOptions,
    from: Option<&Parked>,
    host: &impl Host,
) -> Result<Answer, PlanError> {
    match from {
        Some(earlier) => parked::second_look(robot, scene, options, earlier, host),
        None => parked::first_look(robot, scene, options, host),
    }
}

/// One part of one scene, ready to plan for.
#[derive(Clone, Debug)]
pub struct Planner<'a> {
    pub(crate) robot: &'a Robot,
    /// The part, with its travel and swing scaled by the `opening` option.
    pub(crate) part: Part,
    /// The waypoints of the part as it is estimated.
    pub(crate) estimate: Motion,
    /// Whether the robot will look once more before its hand goes in.
    pub(crate) looks_again: bool,
    pub(crate) grasp: Grasp,
    /// The other parts whose handles the fingers may meet.
    neighbours: Vec<Part>,
    /// The posture that the arm starts in, if it was given.
    pub(crate) departure: Option<Departure>,
    /// Clones share it.
    pub(crate) world: Arc<World>,
    pub(crate) sweep: Sweep,
    pub(crate) visibility: Option<VisibilityMap>,
    pub(crate) floor: FloorSource,
    pub(crate) findings: Vec<Finding>,
    /// What several looks leave in doubt.
    pub(crate) doubts: Vec<PlanReason>,
    /// Whether the obstacles were estimated along with the part, and not measured.
    pub(crate) is_plain_photo: bool,
    /// The other kinds that the search is to serve too, each with its share of the draws.
    pub(crate) rivals: Vec<(Kind, f64)>,
    pub(crate) options: PlanOptions,
    /// What was learned for the built-in robot. No other has one.
    pub(crate) prior: Option<&'a Prior>,
    /// The strategies that were sampled for a robot with no learned grid, once its gait is chosen.
    pub(crate) sampled: Option<Arc<[Choice]>>,
    /// Whether the hand can't close across the bar, and closes on its ends. `part` then has the other `handle_axis`.
    pub(crate) pinches_ends: bool,
    effort: Effort,
    /// Clones share it.
    memo: Arc<Memo>,
}

/// What a method makes of its strategies.
pub(crate) struct Ranking {
    /// Those worth printing, best first.
    pub best: Vec<Setup>,
    /// All, best first, each with its share of the samples.
    pub all: Vec<(Setup, f64)>,
}

/// An answer before its verdict.
#[derive(Default)]
pub(crate) struct SearchResult {
    pub plans: Vec<Plan>,
    limit: Option<Limit>,
    strategies: Vec<RankedStrategy>,
    timing: Timing,
}

impl<'a> Planner<'a> {
    /// For the built-in robot.
    pub fn new(scene: &Scene, options: PlanOptions) -> Result<Self, PlanError> {
        Self::for_robot(Robot::panda(), scene, options)
    }

    /// Checks the options and indexes the obstacles.
    pub fn for_robot(robot: &'a Robot, scene: &Scene, options: PlanOptions) -> Result<Self, PlanError> {
        Self::at_look(robot, scene, options, true)
    }

    /// For a robot that `looks_again` before its hand goes in, or that doesn't.
    fn at_look(robot: &'a Robot, scene: &Scene, options: PlanOptions, looks_again: bool) -> Result<Self, PlanError> {
        options.check()?;
        scene.check()?;
        let options = PlanOptions { part: options.part.or(scene.picked), ..options };
        let index = options.part.unwrap_or(0);
        let whole = scene.parts.get(index).ok_or(match scene.parts.len() {
            0 => PlanError::NoParts,
            count => PlanError::NoSuchPart { index, count },
        })?;
        let mut part = Part { looks: Vec::new(), ..whole.opening(options.opening.unwrap_or(1.0)) };
        if let Some(kind) = options.kind {
            (part.kind, part.kind_source) = (kind, KindSource::Given);
        }
        let other_axis = grasp::ends::other_axis(robot, &part);
        part.handle_axis = other_axis.unwrap_or(part.handle_axis);
        let pinches_ends = other_axis.is_some() && !part.has_knob();
        let neighbours = grasp::neighbours(scene, index);
        let world = Arc::new(World::new(scene, &part, robot));
        let departure = options.start.as_ref().map(|start| Departure::new(robot, &world, &part, &scene.parts, start));
        Ok(Self {
            robot,
            departure: departure.transpose()?,
            estimate: Motion::new(&world, &part),
            looks_again,
            grasp: Grasp::choose(robot, &world, &part, &neighbours, Self::remaining_factor(looks_again))
                .at_ends(&part, pinches_ends),
            neighbours,
            sweep: Sweep::new(&world, &part),
            visibility: VisibilityMap::new(scene, world.local_from_scene),
            floor: scene.floor.source,
            findings: scene.findings.clone(),
            doubts: whole.is_axis_disputed().then_some(PlanReason::DisputedAxis).into_iter().collect(),
            is_plain_photo: scene.is_plain_photo(),
            rivals: Vec::new(),
            options,
            prior: robot.is_built_in().then(|| Prior::of(part.kind)),
            sampled: None,
            pinches_ends,
            effort: Effort::FULL,
            memo: Arc::default(),
            world,
            part,
        })
    }

    /// With another prior for the built-in robot.
    pub fn with_prior(self, prior: &'a Prior) -> Self {
        Self { prior: self.prior.and(Some(prior)), ..self }
    }

    /// With another method. The obstacles' index is kept.
    pub fn with_method(self, method: Method) -> Self {
        Self { options: PlanOptions { method: Some(method), ..self.options }, ..self }
    }

    /// With another effort than [`Effort::FULL`].
    pub fn with_effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// With another error of the part. The obstacles' index is kept, and so is all that was solved for the estimate alone.
    pub fn with_sigma(self, sigma: Option<Sigma>) -> Result<Self, PlanError> {
        let part = Part { sigma, ..self.part };
        part.check(self.options.part.unwrap_or(0))?;
        let factor = Self::remaining_factor(self.looks_again);
        let grasp = Grasp::choose(self.robot, &self.world, &part, &self.neighbours, factor);
        Ok(Self { sweep: Sweep::new(&self.world, &part), grasp: grasp.at_ends(&part, self.pinches_ends), part, ..self })
    }

    /// Searches and ranks.
    pub fn plan(&self, host: &impl Host) -> Answer {
        self.with_alternatives(host, self.with_rivals().plan_for_estimate(host), None)
    }

    /// Adds what holds if the part is of another kind than its estimate, or elsewhere.
    fn with_alternatives(&self, host: &impl Host, mut answer: Answer, parked: Option<&Parked>) -> Answer {
        let began = host.now_ms();
        self.add_likely_kinds(host, &mut answer, parked);
        self.reconsider(host, &mut answer, parked);
        answer.timing.score_ms += host.now_ms() - began;
        answer
    }

    fn plan_for_estimate(&self, host: &impl Host) -> Answer {
        let began = host.now_ms();
        self.in_best_gait(host, |planner| {
            let sampling_ms = host.now_ms() - began;
            let mut found = if self.obstruction().is_none() { planner.search(host) } else { SearchResult::default() };
            if let Some(planner) = found.plans.is_empty().then(|| self.at_any_stance()).flatten() {
                return planner.plan_for_estimate(host);
            }
            let began = host.now_ms();
            let shortfall = found.plans.is_empty().then(|| planner.shortfall(host));
            found.timing.screen_ms += sampling_ms;
            found.timing.score_ms += host.now_ms() - began;
            planner.answer(found, shortfall, None)
        })
    }

    /// The method's first choice alone, with no odds.
    pub fn best(&self, host: &impl Host) -> Option<Strategy> {
        let best = |planner: &Planner| planner.ranking(host).0.best.first().map(|&setup| planner.strategy(setup));
        self.obstruction().is_none().then(|| self.in_best_gait(host, best))?
    }

    /// That choice with rough odds, and no verdict.
    pub fn rough_plan(&self, host: &impl Host) -> Option<Plan> {
        self.plan_by(host, self.best(host).as_ref())
    }

    fn ranking(&self, host: &impl Host) -> (Ranking, Timing) {
        let began = host.now_ms();
        let method = self.options.chosen_method();
        let candidates = match method {
            Method::Robust => self.select_candidates(host),
            Method::Uap | Method::Mpao => self.shortlist(host),
        };
        let ranking_began = host.now_ms();
        let mut ranking = match method {
            Method::Robust => self.rank_robustly(host, candidates),
            Method::Uap => self.rank_by_uap(host, candidates),
            Method::Mpao => Ranking::by_mpao(candidates),
        };
        self.put_runnable_first(&mut ranking.best);
        (ranking, Timing { screen_ms: ranking_began - began, rank_ms: host.now_ms() - ranking_began, score_ms: 0.0 })
    }

    pub(crate) fn search(&self, host: &impl Host) -> SearchResult {
        let (Ranking { best, all }, timing) = self.ranking(host);
        let began = host.now_ms();
        let mut found = self.measured(host, best.into_iter().map(|setup| self.strategy(setup)));
        found.strategies = all
            .into_iter()
            .map(|(setup, success)| RankedStrategy { strategy: self.strategy(setup), success })
            .collect();
        SearchResult { timing: Timing { score_ms: host.now_ms() - began, ..timing }, ..found }
    }

    /// The first few strategies that are good for the estimate as they are printed, each with its odds.
    fn measured(&self, host: &impl Host, strategies: impl IntoIterator<Item = Strategy>) -> SearchResult {
        let decoded = strategies.into_iter().map(|it| (self.outcome(self.start(self.setup(&it)), &self.estimate), it));
        let good: Vec<_> = decoded.filter(|(outcome, _)| outcome.fault.is_none()).take(self.effort.plans).collect();
        let setups: Vec<Setup> = good.iter().map(|(_, strategy)| self.setup(strategy)).collect();
        let scores = self.scores(host, &setups);
        let short = scores.first().filter(|score| score.opens.low < self.options.min_success);
        let limit = short.and_then(|score| self.limit(host, setups[0], score));
        let plans =
            good.into_iter().zip(&scores).map(|((it, strategy), score)| self.printed(strategy, &it.path, score));
        SearchResult { plans: plans.collect(), limit, ..SearchResult::default() }
    }

    fn printed(&self, strategy: Strategy, path: &Path, score: &Score) -> Plan {
        let tidy = |value: f32| (value * 1e3).round() / 1e3;
        Plan {
            joints: path.iter().map(|row| row[self.robot.arm()].to_vec()).collect(),
            bases: self.bases(strategy.base, path),
            opens: score.opens,
            success: score.success,
            blind_success: score.blind_success,
            clearance: tidy(self.clearance(strategy.base, path)),
            joint_margin: tidy(self.robot.joint_margin(path)),
            unseen: self.unseen(strategy.base, path).map(tidy),
            strategy,
        }
    }

    fn answer(&self, found: SearchResult, shortfall: Option<Shortfall>, parked: Option<&Parked>) -> Answer {
        let SearchResult { mut plans, limit, strategies, timing } = found;
        let options = &self.options;
        let Part { handle, kind, kind_source, .. } = self.part;
        let script = self.script(plans.first().map(|best| &best.strategy));
        let lacks_motion = options.wants_trajectory() && script.trajectory.is_none();
        if let Some(best) = plans.first_mut().filter(|_| lacks_motion) {
            best.opens = Odds::certain(false);
        }
        let limit = limit.filter(|_| !lacks_motion);
        let caveats = self.caveats(plans.first(), script.caveat, parked);
        let of_whole = |share: f64| (share * options.opening.unwrap_or(1.0) * 1e4 + 1e-6).floor() / 1e4;
        let can_open = shortfall.as_ref().map(|shortfall| of_whole(shortfall.can_open));
        let (verdict, reasons) = match shortfall.as_ref().zip(can_open) {
            Some((shortfall, opening)) => {
                (Verdict::Infeasible, verdict::infeasible(shortfall, &self.part, opening, caveats, parked.is_some()))
            }
            None if lacks_motion => (Verdict::LookAgain, caveats),
            None => self.judge(&plans[0], limit, caveats),
        };
        let fingers = self.robot.described.fingers.as_ref().zip(script.execution);
        Answer {
            version: PLAN_VERSION,
            method: options.chosen_method(),
            robot: self.robot.name.clone(),
            tool: self.robot.name.as_ref().map(|_| self.robot.tool()),
            held: self.robot.described.held.clone(),
            part: Target {
                index: options.part.unwrap_or(0),
                handle,
                kind,
                kind_source,
                opening: options.opening,
                wanted_opening: None,
            },
            verdict,
            reason: String::new(),
            reason_codes: reasons.iter().map(|reason| reason.code().into()).collect(),
            reasons,
            limit,
            can_open,
            plans,
            partial: shortfall.and_then(|shortfall| shortfall.partial),
            tentative: None,
            kinds: Vec::new(),
            trajectory: script.trajectory,
            controllers: script.controllers,
            base_trajectory: script.base_trajectory,
            execution: script.execution,
            finger_joints: fingers.map(|(fingers, execution)| FingerJoints::new(fingers, execution.finger_opening)),
            strategies: options.strategies.then_some(strategies),
            timing,
            scene: None,
        }
    }
}
