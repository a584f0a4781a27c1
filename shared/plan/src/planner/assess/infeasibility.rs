//! When there is no plan: what is in the way, and how far the part can be opened.

use leeway_scene::Scene;

use crate::answer::{FailedCheck, Infeasibility, Plan};
use crate::collision::world::World;
use crate::grid::stances;
use crate::host::Host;
use crate::options::PlanOptions;
use crate::planner::Planner;
use crate::planner::draws::Stream;
use crate::planner::search::memo::Listing;
use crate::planner::search::screen::Order;
use crate::robot::{BaseKind, Mount};
use crate::seq_ik::{Cause, Fault, Outcome};
use crate::trial::{Motion, Setup, WAYPOINTS};

/// A partial opening is a whole number of these parts of the motion.
const STEPS: u32 = 20;

/// How far the part falls short of opening all the way, and why.
pub(crate) struct Shortfall {
    pub why: Infeasibility,
    /// The share of the planned motion that can be done.
    pub can_open: f64,
    pub partial: Option<Plan>,
}

impl Planner<'_> {
    /// If the part itself meets an obstacle: the share of its motion that it may do, and the obstacle.
    pub(crate) fn obstruction(&self) -> Option<(f64, Infeasibility)> {
        let (opened, blocker) = self.sweep.stop(&self.world, &self.part)?;
        let why =
            Infeasibility::PartBlocked { by: self.world.obstruction(blocker), percent_open: self.percent(opened) };
        // Half a step is kept in hand, since the estimate may be off.
        Some(((opened * f64::from(STEPS) - 0.5).floor().max(0.0) / f64::from(STEPS), why))
    }

    /// The shortfall after a search that found nothing.
    pub(crate) fn shortfall(&self, host: &impl Host) -> Shortfall {
        let (most, why) = self.obstruction().unwrap_or_else(|| (1.0, self.nothing_found(host)));
        let can_open = self.farthest(most, &|partly| partly.whole_grid(host).iter().any(|it| it.fault.is_none()));
        let partial = (can_open > 0.0).then(|| self.partly(can_open).search(host).plans.into_iter().next()).flatten();
        Shortfall { why, can_open: can_open * f64::from(partial.is_some()), partial }
    }

    /// The shortfall if one given setup fails, or the part's way is blocked.
    pub(crate) fn setup_shortfall(&self, setup: Setup) -> Option<Shortfall> {
        let outcome = |planner: &Self| planner.outcome(planner.start(setup), &planner.estimate);
        let whole = outcome(self);
        let (most, why) = self
            .obstruction()
            .or_else(|| Some((1.0, Infeasibility::StrategyFails(self.failed_check(setup, &whole, whole.fault?)))))?;
        Some(Shortfall { why, can_open: self.farthest(most, &|partly| outcome(partly).fault.is_none()), partial: None })
    }

    /// Bisects for the greatest share of the motion, short of all and up to `most`, that `opens`.
    fn farthest(&self, most: f64, opens: &dyn Fn(&Self) -> bool) -> f64 {
        let share = |steps: u32| f64::from(steps) / f64::from(STEPS);
        let (mut low, mut high) = (0, ((most * f64::from(STEPS)).round() as u32).min(STEPS - 1));
        let mut steps = high;
        while low < high {
            (low, high) = if opens(&self.partly(share(steps))) { (steps, high) } else { (low, steps - 1) };
            steps = (low + high).div_ceil(2);
        }
        share(low)
    }

    pub(crate) fn partly(&self, share: f64) -> Self {
        let part = self.part.opening(share);
        let options = PlanOptions { strategies: false, ..self.options.clone() };
        Self { estimate: Motion::new(&self.world, &part), part, options, ..self.clone() }
    }

    /// Diagnoses a failed search from the faults of the strategies that get farthest.
    fn nothing_found(&self, host: &impl Host) -> Infeasibility {
        if !self.robot.closes_across(self.part.handle_axis) {
            return Infeasibility::HandCannotRoll;
        }
        let last = self.memoised(Listing::Farthest, &|| {
            let mut last = self.screen(host, &self.choices(host, Order::BySeed, |_| true));
            let farthest = last.iter().map(|it| it.progress()).max();
            last.retain(|it| Some(it.progress()) == farthest);
            last.sort_by_cached_key(|it| it.fault.map_or(-1, |fault| fault.cause as i64));
            last
        });
        // A strategy that only lacks reach says less about the scene than one that was blocked.
        let is_blocked = |fault: Option<Fault>| fault.is_some_and(|fault| fault.cause != Cause::Reach);
        let usual =
            last.chunk_by(|a, b| a.fault == b.fault).max_by_key(|alike| (is_blocked(alike[0].fault), alike.len()));
        let example = usual.map(|alike| alike[alike.len() / 2].choice.setup).and_then(|setup| {
            let outcome = self.outcome(self.start(setup), &self.estimate);
            Some(self.failed_check(setup, &outcome, outcome.fault?))
        });
        let base = self.robot.mount.kind();
        match example {
            Some(check) => Infeasibility::NoStrategy(check),
            None if !self.is_in_reach(host) => Infeasibility::OutOfReach(base),
            None if base == BaseKind::Column => Infeasibility::NoRoomForColumn,
            None => Infeasibility::NoRoomToPark,
        }
    }

    /// Whether there would be a stance in an empty room.
    fn is_in_reach(&self, host: &impl Host) -> bool {
        match self.robot.mount {
            Mount::Fixed(_) => false,
            Mount::Column(column) if self.robot.is_built_in() => {
                let empty_room = World::new(&Scene::default(), &self.part, self.robot);
                stances(self.robot, column, &empty_room, &self.part).iter().any(Option::is_some)
            }
            Mount::Column(_) | Mount::Wheeled(_) => {
                !self.placed_setups(host, &mut self.random(Stream::Search)).is_empty()
            }
        }
    }

    fn failed_check(&self, setup: Setup, outcome: &Outcome, Fault { waypoint, cause }: Fault) -> FailedCheck {
        let blocker = (cause == Cause::Obstacle).then(|| self.blocker(setup.base, &outcome.path[waypoint])).flatten();
        FailedCheck {
            cause,
            base: self.robot.mount.kind(),
            obstacle: blocker.map(|blocker| self.world.obstruction(blocker)),
            percent_open: (waypoint > 0).then(|| self.percent(waypoint as f64 / (WAYPOINTS - 1) as f64)),
        }
    }

    /// A share of the planned motion, in hundredths of the part's whole motion.
    fn percent(&self, share: f64) -> f64 {
        100.0 * share * self.options.opening.unwrap_or(1.0)
    }
}
