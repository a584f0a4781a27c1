//! MPAO and UAP: from a scene to ranked plans.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fearless_simd::Level;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::decode::{Cause, Fault, Motion, Path, Start, decode};
use super::grid::{Prior, rounded, stances};
use super::verdict::{self, Doubt};
use super::world::World;
use super::{
    Answer, Host, Method, Odds, PLAN_VERSION, Parked, Plan, PlanError, PlanOptions, Ranked, Strategy, Target, Timing,
};
use crate::robot::COLUMN_HEIGHTS;
use crate::scene::{FloorSource, KindSource, Part, Scene};

const SHORTLIST: usize = 100;
const RANKING_SAMPLES: usize = 20;
const PRINTED_PLANS: usize = 5;
const FRESH_DRAWS: usize = 2000;
/// The map tries this many good strategies at each place, on this many draws.
const MAP_STRATEGIES: usize = 3;
const MAP_DRAWS: usize = 32;
/// Trials a job.
const CHUNK: usize = 512;

/// One part of one scene, ready to plan for.
#[derive(Clone, Debug)]
pub struct Planner<'a> {
    part: Part,
    world: World,
    floor: FloorSource,
    options: PlanOptions,
    prior: &'a Prior,
}

/// A strategy of the grid whose column has room.
#[derive(Clone, Copy)]
struct Choice {
    strategy: Strategy,
    place: usize,
    on_seen_floor: bool,
}

/// A choice decoded for the estimate. A good one's seed has become its first waypoint, so that any solver that starts
/// there follows the same branch.
type Screened = (Choice, Result<(), Fault>);

/// How well the robot does from one place on the floor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapCell {
    /// The best strategy that was tried there.
    pub strategy: Strategy,
    /// The share of a few draws of the full error that it opened.
    pub success: f64,
}

impl<'a> Planner<'a> {
    /// Checks the options and indexes the obstacles.
    pub fn new(scene: &Scene, options: PlanOptions) -> Result<Self, PlanError> {
        if !(0.0..=1.0).contains(&options.min_success) {
            return Err(PlanError::Options("--min-success is a chance, from 0 to 1".into()));
        }
        if options.lambda.is_some_and(|lambda| !(0.0..=100.0).contains(&lambda)) {
            return Err(PlanError::Options("--lambda is a factor from 0 to 100".into()));
        }
        scene.check().map_err(|why| PlanError::Input(why.0))?;
        let index = options.part.unwrap_or(0);
        let mut part = scene.parts.get(index).cloned().ok_or_else(|| match scene.parts.len() {
            0 => PlanError::Input("the scene has no drawer or door to open".into()),
            count => PlanError::Options(format!("--part {index} is not one of this scene's parts, 0 to {}", count - 1)),
        })?;
        if let Some(kind) = options.kind {
            (part.kind, part.kind_source) = (kind, KindSource::Given);
        }
        Ok(Self {
            world: World::new(scene, &part),
            floor: scene.floor.source,
            options,
            prior: Prior::of(part.kind),
            part,
        })
    }

    /// With another prior than the built-in one.
    pub fn with_prior(self, prior: &'a Prior) -> Self {
        Self { prior, ..self }
    }

    /// Searches and ranks.
    pub fn plan(&self, host: &impl Host) -> Answer {
        let began = host.now_ms();
        let choices = self.choices();
        let mut screened = self.screen(host, &choices[..choices.len().min(SHORTLIST)]);
        if !screened.iter().any(|(_, result)| result.is_ok()) {
            screened = self.screen(host, &choices);
            screened.sort_by_key(|(_, result)| result.err().map(|fault| Reverse(fault.waypoint)));
            screened.truncate(SHORTLIST);
        }
        let ranking_began = host.now_ms();
        let strategies: Vec<Strategy> = screened.iter().map(|(choice, _)| choice.strategy).collect();
        let shares = match self.options.method {
            Method::Mpao => screened.iter().map(|(_, result)| f64::from(result.is_ok())).collect(),
            Method::Uap => {
                let lambda = self.options.lambda.unwrap_or(self.prior.lambda);
                let samples = self.motions(0, RANKING_SAMPLES, |part, random| part.draw_gaussian(random, lambda));
                self.shares(host, &strategies, &samples)
            }
        };
        let mut ranked: Vec<(Screened, f64)> = screened.into_iter().zip(shares).collect();
        ranked.sort_by(|(a, a_share), (b, b_share)| {
            b.0.on_seen_floor.cmp(&a.0.on_seen_floor).then(b_share.total_cmp(a_share))
        });
        let ranking_ended = host.now_ms();

        let good = ranked.iter().filter(|((_, result), _)| result.is_ok()).map(|((choice, _), _)| choice.strategy);
        let plans = self.plans(host, &good.take(PRINTED_PLANS).collect::<Vec<_>>());
        let faults: Vec<Fault> = ranked.iter().filter_map(|((_, result), _)| result.err()).collect();
        let strategies =
            ranked.iter().map(|&((choice, _), success)| Ranked { strategy: choice.strategy, success }).collect();
        let timing = Timing {
            screen_ms: ranking_began - began,
            rank_ms: ranking_ended - ranking_began,
            score_ms: host.now_ms() - ranking_ended,
        };
        self.answer(plans, verdict::nothing_found(&faults), None, strategies, timing)
    }

    /// Decodes one strategy as it is, as a parked robot does after a closer look.
    pub fn decode(&self, host: &impl Host, parked: &Parked) -> Answer {
        let (began, strategy) = (host.now_ms(), parked.strategy);
        let height_fits = (COLUMN_HEIGHTS[0] - 1e-6..=COLUMN_HEIGHTS[1] + 1e-6).contains(&strategy.base.position[2]);
        let fault = if height_fits && self.world.column_fits(strategy.base) {
            self.paths(host, &[strategy])[0].err()
        } else {
            Some(Fault { waypoint: 0, cause: Cause::Stance })
        };
        let decoded = host.now_ms();
        let plans = if fault.is_none() { self.plans(host, &[strategy]) } else { Vec::new() };
        let ranked = Ranked { strategy, success: plans.first().map_or(0.0, |plan| plan.success.estimate) };
        let timing = Timing { screen_ms: 0.0, rank_ms: decoded - began, score_ms: host.now_ms() - decoded };
        self.answer(plans, fault.map(verdict::strategy_failed).unwrap_or_default(), Some(parked), vec![ranked], timing)
    }

    /// Every place on the floor from which the estimate can be opened, with its odds.
    pub fn floor_map(&self, host: &impl Host) -> Vec<MapCell> {
        let mut by_place: BTreeMap<usize, Vec<Strategy>> = BTreeMap::new();
        for (choice, _) in self.screen(host, &self.choices()).into_iter().filter(|(_, result)| result.is_ok()) {
            by_place.entry(choice.place).or_default().push(choice.strategy);
        }
        let spread = |good: Vec<Strategy>| good.iter().copied().step_by(good.len().div_ceil(MAP_STRATEGIES)).collect();
        let tried: Vec<Vec<Strategy>> = by_place.into_values().map(spread).collect();
        let mut shares = self.shares(host, &tried.concat(), &self.motions(2, MAP_DRAWS, Part::draw)).into_iter();
        let best = |strategies: Vec<Strategy>| {
            let cells =
                strategies.into_iter().zip(shares.by_ref()).map(|(strategy, success)| MapCell { strategy, success });
            cells.max_by(|a, b| a.success.total_cmp(&b.success))
        };
        tried.into_iter().filter_map(best).collect()
    }

    /// The grid in the prior's order, with stances on floor that was seen first.
    fn choices(&self) -> Vec<Choice> {
        let usable = stances(&self.part).into_iter().map(|stance| {
            let stance = stance.filter(|stance| self.world.column_fits(stance.base))?;
            Some((stance, self.world.stands_on_seen_floor(stance.base)))
        });
        let (usable, seeds): (Vec<_>, _) = (usable.collect(), &self.prior.seeds);
        let choice = |number: usize| {
            let (stance, on_seen_floor) = usable[number / seeds.len()]?;
            let strategy = stance.strategy(&seeds[number % seeds.len()], self.part.handle_axis);
            Some(Choice { strategy, place: stance.place, on_seen_floor })
        };
        let mut choices: Vec<Choice> = self.prior.all().filter_map(choice).collect();
        choices.sort_by_key(|choice| !choice.on_seen_floor);
        choices
    }

    fn screen(&self, host: &impl Host, choices: &[Choice]) -> Vec<Screened> {
        let strategies: Vec<Strategy> = choices.iter().map(|choice| choice.strategy).collect();
        let settle = |(&choice, path): (&Choice, Result<Path, Fault>)| {
            let seed = path.map_or(choice.strategy.seed, |path| path[0].map(|angle| rounded(angle.into())));
            (Choice { strategy: Strategy { seed, ..choice.strategy }, ..choice }, path.map(drop))
        };
        choices.iter().zip(self.paths(host, &strategies)).map(settle).collect()
    }

    /// The strategies that are good for the estimate, each with its odds on draws that no ranking saw.
    fn plans(&self, host: &impl Host, strategies: &[Strategy]) -> Vec<Plan> {
        let odds: Vec<Odds> = if self.part.sigma.is_some() && !strategies.is_empty() {
            let shares = self.shares(host, strategies, &self.motions(1, FRESH_DRAWS, Part::draw));
            shares.into_iter().map(|share| verdict::odds(share, FRESH_DRAWS)).collect()
        } else {
            vec![Odds { estimate: 1.0, low: 1.0, high: 1.0 }; strategies.len()]
        };
        let decoded = strategies.iter().zip(self.paths(host, strategies)).zip(odds);
        decoded
            .filter_map(|((&strategy, path), success)| Some(Plan { strategy, joints: path.ok()?.into(), success }))
            .collect()
    }

    fn answer(
        &self,
        plans: Vec<Plan>,
        why_none: String,
        parked: Option<&Parked>,
        strategies: Vec<Ranked>,
        timing: Timing,
    ) -> Answer {
        let Part { handle, kind, kind_source, .. } = self.part;
        let is_unseen = |best: &Plan| {
            !parked.is_some_and(|parked| parked.was_go) && !self.world.stands_on_seen_floor(best.strategy.base)
        };
        let doubts = [
            parked.is_some_and(|parked| parked.is_for_another(&self.part)).then_some(Doubt::OtherHandle),
            (kind_source == KindSource::Ambiguous).then_some(Doubt::Kind),
            match self.floor {
                FloorSource::Unknown => Some(Doubt::Floor),
                _ => plans.first().is_some_and(is_unseen).then_some(Doubt::Stance),
            },
            self.world.stops_at(&self.part).map(Doubt::Obstructed),
        ];
        let best = plans.first().map(|best| best.success).ok_or(why_none);
        let (verdict, reason) =
            verdict::judge(best, self.options.min_success, doubts.into_iter().flatten(), parked.is_some());
        Answer {
            version: PLAN_VERSION,
            method: self.options.method,
            part: Target { index: self.options.part.unwrap_or(0), handle, kind, kind_source },
            verdict,
            reason,
            plans,
            strategies: self.options.strategies.then_some(strategies),
            timing,
        }
    }

    /// Each `stream` of one seed gives independent draws.
    fn motions(&self, stream: u64, count: usize, draw: impl Fn(&Part, &mut Xoshiro256PlusPlus) -> Part) -> Vec<Motion> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.options.seed.wrapping_mul(3).wrapping_add(stream));
        (0..count).map(|_| Motion::new(&self.world, &draw(&self.part, &mut random))).collect()
    }

    fn paths(&self, host: &impl Host, strategies: &[Strategy]) -> Vec<Result<Path, Fault>> {
        self.trials(host, strategies, &[Motion::new(&self.world, &self.part)], |result| result)
    }

    /// The share of `motions` that each strategy opens.
    fn shares(&self, host: &impl Host, strategies: &[Strategy], motions: &[Motion]) -> Vec<f64> {
        let opened = self.trials(host, strategies, motions, |result| result.is_ok());
        opened
            .chunks(motions.len())
            .map(|row| row.iter().filter(|&&opened| opened).count() as f64 / row.len() as f64)
            .collect()
    }

    /// Every strategy on every motion, strategy by strategy.
    fn trials<T: Send>(
        &self,
        host: &impl Host,
        strategies: &[Strategy],
        motions: &[Motion],
        keep: fn(Result<Path, Fault>) -> T,
    ) -> Vec<T> {
        let start =
            |strategy: &Strategy| Start::new(&self.world, strategy.base, strategy.seed.map(|angle| angle as f32));
        let (starts, total): (Vec<Start>, usize) =
            (strategies.iter().map(start).collect(), strategies.len() * motions.len());
        let chunks = host.run(total.div_ceil(CHUNK), |chunk| {
            let numbers = chunk * CHUNK..total.min((chunk + 1) * CHUNK);
            let trials: Vec<_> =
                numbers.map(|number| (&starts[number / motions.len()], &motions[number % motions.len()])).collect();
            decode(Level::new(), &self.world, &trials).into_iter().map(keep).collect::<Vec<T>>()
        });
        chunks.into_iter().flatten().collect()
    }
}
