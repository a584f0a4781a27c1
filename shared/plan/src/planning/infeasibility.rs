//! When there is no plan: what is in the way, and how far the part can be opened.

use leeway_scene::Scene;

use super::grid::stances;
use super::seq_ik::{Cause, Fault, Outcome, WAYPOINTS};
use super::trial::{Motion, Setup};
use super::world::World;
use super::{Host, Plan, PlanOptions, Planner};

/// A partial opening is a whole number of these parts of the motion.
const STEPS: u32 = 20;

/// Why nothing opens the part all the way.
pub(super) struct Infeasibility {
    pub why: String,
    /// The share of the planned motion that can be done.
    pub can_open: f64,
    pub partial: Option<Plan>,
}

impl Planner<'_> {
    /// If the part itself meets an obstacle: the share of its motion that it may do, and a sentence.
    pub(super) fn obstruction(&self) -> Option<(f64, String)> {
        let (opened, blocker) = self.sweep.stop(&self.world, &self.part)?;
        let why =
            format!("The part itself would hit {} at {:.0}% open.", self.world.name(blocker), self.percent(opened));
        // Half a step is kept in hand, since the estimate may be off.
        Some(((opened * f64::from(STEPS) - 0.5).floor().max(0.0) / f64::from(STEPS), why))
    }

    /// After a search that found nothing.
    pub(super) fn impasse(&self, host: &impl Host) -> Infeasibility {
        let (most, why) = self.obstruction().unwrap_or_else(|| (1.0, self.nothing_found(host)));
        let can_open = self.farthest(most, &|partly| partly.whole_grid(host).iter().any(|it| it.fault.is_none()));
        let partial = (can_open > 0.0).then(|| self.partly(can_open).search(host).plans.into_iter().next()).flatten();
        Infeasibility { why, can_open: can_open * f64::from(partial.is_some()), partial }
    }

    /// If one given setup fails, or the part's way is blocked.
    pub(super) fn setup_impasse(&self, setup: Setup) -> Option<Infeasibility> {
        let outcome = |planner: &Self| planner.outcome(planner.start(setup), &planner.estimate);
        let whole = outcome(self);
        let (most, why) = self.obstruction().or_else(|| {
            let what = self.describe(setup, &whole, whole.fault?);
            Some((1.0, format!("This base and seed don't open the part: {what}.")))
        })?;
        Some(Infeasibility {
            why,
            can_open: self.farthest(most, &|partly| outcome(partly).fault.is_none()),
            partial: None,
        })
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

    fn partly(&self, share: f64) -> Self {
        let (part, options) = (self.part.opening(share), PlanOptions { strategies: false, ..self.options });
        Self { estimate: Motion::new(&self.world, &part), part, options, ..self.clone() }
    }

    /// From the faults of the strategies that get farthest.
    fn nothing_found(&self, host: &impl Host) -> String {
        let mut last = self.screen(host, &self.choices(host, self.prior.by_seed(), |_| true));
        let farthest = last.iter().map(|it| it.progress()).max();
        last.retain(|it| Some(it.progress()) == farthest);
        last.sort_by_key(|it| it.fault);
        // A strategy that only lacks reach says less about the scene than one that was blocked.
        let is_blocked = |fault: Option<Fault>| fault.is_some_and(|fault| fault.cause != Cause::Reach);
        let usual =
            last.chunk_by(|a, b| a.fault == b.fault).max_by_key(|alike| (is_blocked(alike[0].fault), alike.len()));
        let example = usual.map(|alike| alike[alike.len() / 2].choice.setup).and_then(|setup| {
            let outcome = self.outcome(self.start(setup), &self.estimate);
            Some(self.describe(setup, &outcome, outcome.fault?))
        });
        let empty_room = World::new(&Scene::default(), &self.part, self.robot);
        let is_in_reach = |column| stances(self.robot, column, &empty_room, &self.part).iter().any(Option::is_some);
        match example {
            Some(what) => format!("No strategy opens the part. In those that get farthest, {what}."),
            None if self.robot.column().is_some_and(is_in_reach) => {
                "Obstacles leave no room for the column anywhere that the arm could reach the handle from.".into()
            }
            None => "The handle, or some of its way, is out of the arm's reach at every height of the column.".into(),
        }
    }

    fn describe(&self, setup: Setup, outcome: &Outcome, Fault { waypoint, cause }: Fault) -> String {
        let what = match cause {
            Cause::Stance => return "the column touches an obstacle, or can't have that height".into(),
            Cause::Reach => "the hand can't reach the handle".into(),
            Cause::Flip => "a joint flips and the hand leaves the handle".into(),
            Cause::Part => "the moving part hits the robot".into(),
            Cause::Itself => "the arm hits itself or its column".into(),
            Cause::Obstacle => {
                let blocker = self.blocker(setup.base, &outcome.path[waypoint]);
                format!("the arm hits {}", blocker.map_or("an obstacle".into(), |blocker| self.world.name(blocker)))
            }
        };
        match waypoint {
            0 => format!("{what} at the grasp"),
            _ => format!("{what} at {:.0}% open", self.percent(waypoint as f64 / (WAYPOINTS - 1) as f64)),
        }
    }

    /// A share of the planned motion, in hundredths of the part's whole motion.
    fn percent(&self, share: f64) -> f64 {
        100.0 * share * self.options.opening.unwrap_or(1.0)
    }
}
