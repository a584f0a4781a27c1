//! A plan as a controller takes it: the way to the handle, the approach, the grasp, the pull, and any release, on one
//! clock.

use leeway_core::pose::Pose;

use super::route::{Route, Straight};
use crate::answer::{BasePoint, ControllerTrajectory, Execution, JointTrajectory, PlanReason, Strategy};
use crate::motion::Knot;
use crate::motion::messages::{base_points, by_controller, message};
use crate::motion::timing::{Pace, Timeline, seconds_to_cover, stroke};
use crate::planner::Planner;
use crate::planner::grasp::path_length;
use crate::robot::{Joints, Robot};
use crate::trial::Setup;

/// A shorter approach or retreat than this, in metres from the handle, doesn't take the fingers clear of it.
const MIN_STRAIGHT: f64 = 0.03;
/// The hand's top speed on those, in metres a second, and the seconds that it takes to reach it.
const STRAIGHT_SPEED: f64 = 0.12;
const STRAIGHT_RAMP_SECONDS: f64 = 0.4;
/// The same for the pull. A compliant arm lags a faster one, and jerks the handle.
const PULL_SPEED: f64 = 0.2;
const PULL_RAMP_SECONDS: f64 = 1.0;
/// However short the pull, it would take this long at its top speed.
const MIN_PULL_SECONDS: f64 = 3.0;
/// The fingers have this long to close, or to open.
const FINGER_SECONDS: f64 = 1.0;
/// The part has this long to come to rest before they open.
const SETTLE_SECONDS: f64 = 0.3;
/// The pace of the hand's move from where the fingers close to where it holds the bar.
const CENTRING: Pace = Pace { cruise_seconds: 0.25, ramp_seconds: 0.25 };
/// With no starting posture, the first point leaves each joint the time to come this far, in radians or metres.
const LEAD_IN_TURN: f64 = 1.0;
const LEAD_IN_SLIDE: f64 = 0.2;
/// And never less than this.
const MIN_LEAD_IN_SECONDS: f64 = 2.0;
/// How many of the best strategies are tried for one whose whole motion can be made.
const MAX_TRIED: usize = 12;

/// A strategy's whole motion, as far as it can be made.
#[derive(Default)]
pub(crate) struct Script {
    pub trajectory: Option<JointTrajectory>,
    pub controllers: Option<Vec<ControllerTrajectory>>,
    pub base_trajectory: Option<Vec<BasePoint>>,
    pub execution: Option<Execution>,
    /// What is wrong with it, or why there is none.
    pub caveat: Option<PlanReason>,
}

impl Planner<'_> {
    /// The best strategy's motion, if the options ask for it or make the verdict rest on it.
    pub(crate) fn script(&self, best: Option<&Strategy>) -> Script {
        let is_printed = self.options.wants_trajectory();
        let Some(best) = best.filter(|_| is_printed || self.departure.is_some()) else { return Script::default() };
        match self.whole_motion(self.setup(best)) {
            Ok(script) if is_printed => script,
            Ok(Script { caveat, .. }) => Script { caveat, ..Script::default() },
            Err(reason) => Script { caveat: Some(reason), ..Script::default() },
        }
    }

    /// With a starting posture or a release, moves the best setup whose whole motion can be made to the front.
    pub(crate) fn put_runnable_first(&self, best: &mut [Setup]) {
        if self.departure.is_none() && !self.options.release {
            return;
        }
        let runs = |&setup: &Setup| {
            self.whole_motion(self.setup(&self.strategy(setup))).is_ok_and(|script| script.caveat.is_none())
        };
        if let Some(first) = best.iter().take(MAX_TRIED).position(runs) {
            best[..=first].rotate_right(1);
        }
    }

    fn whole_motion(&self, setup: Setup) -> Result<Script, PlanReason> {
        let mut route = self.route_of(setup).ok_or(PlanReason::NoTrajectory)?;
        let grasp = route.grasp;
        let mut timeline = Timeline::default();
        match &self.departure {
            Some(departure) => route.turn_towards(self.robot, &departure.posture),
            None => timeline.rest(lead_in_seconds(self.robot)),
        }
        let [first, aimed] = [0, route.approach.rows.len() - 1].map(|row| route.approach.rows[row]);
        let drives_in = first[..self.robot.base_joints] != aimed[..self.robot.base_joints];
        // Where such a base parked, the arm's first row would have the hand at the handle already.
        if self.departure.is_some() || !drives_in {
            timeline.follow(self.way_in(setup.base, first, grasp.opening)?.knots());
        }
        timeline.follow(&self.straight_stroke(&route.approach));
        let mut execution = Execution {
            finger_opening: grasp.opening,
            grasp_depth: 0.0 - grasp.aim.x,
            close_s: timeline.now(),
            stiffness: grasp.stiffness,
            release_s: None,
            clear_s: None,
            ends_at_start: false,
        };
        self.grasp_and_pull(&route, &mut timeline);
        let retreat = route.retreat.as_ref().filter(|retreat| retreat.length + grasp.hold.x >= MIN_STRAIGHT);
        if let Some(retreat) = retreat {
            self.release(setup.base, retreat, &mut timeline, &mut execution);
        }
        let metres = (route.approach.length + grasp.aim.x).max(0.0);
        let short_approach = (metres < MIN_STRAIGHT).then_some(PlanReason::ShortApproach { metres });
        let no_retreat = (self.options.release && retreat.is_none()).then_some(PlanReason::NoRetreat);
        Ok(Script {
            trajectory: Some(message(self.robot, timeline.knots())),
            controllers: by_controller(self.robot, timeline.knots()),
            base_trajectory: base_points(self.robot, setup.base, timeline.knots()),
            execution: Some(execution),
            caveat: short_approach.or(no_retreat),
        })
    }

    fn grasp_and_pull(&self, Route { approach, pull, .. }: &Route, timeline: &mut Timeline) {
        timeline.rest(FINGER_SECONDS);
        let aimed = approach.rows[approach.rows.len() - 1];
        if aimed != pull[0] {
            timeline.follow(&self.stroke(&[aimed, pull[0]], CENTRING));
        }
        let cruise_seconds = (path_length(&self.part) / PULL_SPEED).max(MIN_PULL_SECONDS);
        timeline.follow(&self.stroke(pull, Pace { cruise_seconds, ramp_seconds: PULL_RAMP_SECONDS }));
    }

    /// Lets go, backs away, and returns to the starting posture if there is a way.
    fn release(&self, base: Pose, retreat: &Straight, timeline: &mut Timeline, execution: &mut Execution) {
        timeline.rest(SETTLE_SECONDS);
        execution.release_s = Some(timeline.now());
        timeline.rest(FINGER_SECONDS);
        timeline.follow(&self.straight_stroke(retreat));
        execution.clear_s = Some(timeline.now());
        if let Some(way) = self.way_back(base, retreat.rows[retreat.rows.len() - 1], execution.finger_opening) {
            timeline.follow(way.knots());
            execution.ends_at_start = true;
        }
    }

    fn straight_stroke(&self, Straight { rows, length }: &Straight) -> Vec<Knot> {
        self.stroke(rows, Pace { cruise_seconds: length / STRAIGHT_SPEED, ramp_seconds: STRAIGHT_RAMP_SECONDS })
    }

    fn stroke(&self, rows: &[Joints], pace: Pace) -> Vec<Knot> {
        stroke(&self.robot.joints, rows, pace)
    }
}

/// A controller goes from wherever the arm is to the first point in this time. At time zero, it would jump.
fn lead_in_seconds(robot: &Robot) -> f64 {
    let seconds = |joint: usize| {
        let slides = robot.axes.iter().any(|axis| axis.joint == joint && axis.slides);
        seconds_to_cover(&robot.joints[joint], if slides { LEAD_IN_SLIDE } else { LEAD_IN_TURN })
    };
    robot.arm().map(seconds).fold(MIN_LEAD_IN_SECONDS, f64::max)
}
