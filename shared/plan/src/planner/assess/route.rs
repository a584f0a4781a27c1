//! The rows that the hand takes to a plan's handle, with it, and away from it. Each is solved and checked for collision.

use std::f32::consts::TAU;

use glam::{DVec3, Vec3};
use leeway_core::pose::Pose;
use leeway_scene::Part;

use crate::motion::space::MARGINS;
use crate::motion::{between, front_error, handle_radius, windows};
use crate::planner::Planner;
use crate::planner::grasp::{CaptureWindow, Grasp};
use crate::robot::{Joints, Robot};
use crate::seq_ik::{Checks, Outcome, Path};
use crate::trial::{Motion, Setup, WAYPOINTS};

/// The least and greatest length that is wanted of the approach and the retreat, in metres.
const STRAIGHT: [f64; 2] = [0.1, 0.2];
/// The fingers' spheres pass their tips by no more than this.
pub(super) const FINGER_EXCESS: f64 = 0.01;
/// Rows for each step between a plan's waypoints.
const FINER: usize = 4;
/// The shares of the grasp's depth that are tried, in turn.
const DEPTH_SHARES: [f64; 3] = [1.0, 0.5, 0.0];
/// Halfway between two rows, the tool is within this of halfway between its places at them. A joint that flips shows here.
const MAX_SAG: f32 = 0.004;

/// What the arm does near the part.
pub(crate) struct Route {
    /// The planner's own, or a shallower one if the arm can't follow that.
    pub grasp: Grasp,
    /// Ends where the fingers close.
    pub approach: Straight,
    /// From where the hand holds the closed part to where it holds the open one.
    pub pull: Vec<Joints>,
    /// From there, if the release was asked for.
    pub retreat: Option<Straight>,
    is_as_deep_as_wanted: bool,
}

/// The hand's line along its own axis, as far as there is room.
pub(crate) struct Straight {
    pub rows: Vec<Joints>,
    /// In metres.
    pub length: f64,
}

impl Planner<'_> {
    /// `None` if the arm can't follow the handle somewhere between the waypoints.
    pub(crate) fn route(&self, base: Pose, path: &Path) -> Option<Route> {
        DEPTH_SHARES.into_iter().find_map(|share| self.route_for(base, path, self.shallower(share)))
    }

    /// The same planner with the grasp that this setup's trajectory will use, so that the odds are for that one.
    pub(crate) fn with_grasp_of(self, setup: Setup) -> Self {
        Self { grasp: self.route_of(setup).map_or(self.grasp, |route| route.grasp), ..self }
    }

    pub(super) fn route_of(&self, setup: Setup) -> Option<Route> {
        let outcome = self.outcome(self.start(setup), &self.estimate);
        outcome.fault.is_none().then(|| self.route(setup.base, &outcome.path)).flatten()
    }

    fn shallower(&self, share: f64) -> Grasp {
        let [aim, hold] = [self.grasp.aim, self.grasp.hold].map(|place| place * DVec3::new(share, 1.0, 1.0));
        let window = self.robot.gripper.map(|gripper| CaptureWindow::new(gripper, &self.part, self.grasp.opening, aim));
        Grasp { aim, hold, window, ..self.grasp }.at_ends(&self.part, self.pinches_ends)
    }

    fn route_for(&self, base: Pose, path: &Path, grasp: Grasp) -> Option<Route> {
        let held = grasp.held(&self.part);
        let steps = FINER * (WAYPOINTS - 1);
        let stop = |row: usize| {
            let seed = between(&path[row / FINER], &path[row.div_ceil(FINER)], (row % FINER) as f32 / FINER as f32);
            (seed, Motion::over(&self.world, &held, [row as f64 / steps as f64; 2], 0.0))
        };
        let stops: Vec<(Joints, Motion)> = (0..=steps).map(stop).collect();
        let trials: Vec<_> =
            stops.iter().map(|(seed, motion)| (self.start(Setup { base, seed: *seed }), motion)).collect();
        let solved =
            self.seq_ik_with(&trials, Checks::First).into_iter().map(|it| it.fault.is_none().then_some(it.path[0]));
        let pull: Vec<Joints> = solved.collect::<Option<_>>()?;
        let length = self.straight_length(grasp);
        let mut approach = self.backing(Setup { base, seed: pull[0] }, &grasp.aimed(&self.part), 0.0, length)?;
        approach.rows.reverse();
        let open = Setup { base, seed: pull[steps] };
        let retreat = self.options.release.then(|| self.backing(open, &held, 1.0, length)).flatten();
        let closing = [approach.rows[approach.rows.len() - 1], pull[0]];
        let is_smooth = is_continuous(self.robot, &closing) && is_continuous(self.robot, &pull);
        is_smooth.then_some(Route {
            grasp,
            approach,
            pull,
            retreat,
            is_as_deep_as_wanted: grasp.hold == self.grasp.hold,
        })
    }

    /// The hand's line away from the handle, from this setup. A wheeled base helps only if the arm alone gets less far.
    fn backing(&self, from: Setup, part: &Part, opened: f64, length: f64) -> Option<Straight> {
        let by_arm = Motion::over(&self.world, part, [opened; 2], length);
        let with_base = (self.robot.base_joints > 0).then(|| Motion { drives: 1.0, ..by_arm.clone() });
        let trials: Vec<_> = with_base.iter().chain([&by_arm]).map(|motion| (self.start(from), motion)).collect();
        self.seq_ik(&trials).iter().filter_map(|it| Straight::new(it, length)).max_by_key(|it| it.rows.len())
    }

    /// Long enough to begin with the fingertips a full margin from wherever the handle may be.
    fn straight_length(&self, grasp: Grasp) -> f64 {
        let fingers = self.robot.gripper.map_or(0.0, |gripper| gripper.tip) + FINGER_EXCESS - grasp.aim.x;
        let handle = handle_radius(&self.part) + front_error(&self.part, 0.0).x;
        (fingers + f64::from(MARGINS[0]) + handle).clamp(STRAIGHT[0], STRAIGHT[1])
    }
}

impl Straight {
    /// The good rows of a motion that backs away by `wanted`, if there are any.
    fn new(outcome: &Outcome, wanted: f64) -> Option<Self> {
        let good = outcome.fault.map_or(WAYPOINTS, |fault| fault.waypoint);
        let length = wanted * good.checked_sub(1)? as f64 / (WAYPOINTS - 1) as f64;
        Some(Self { rows: outcome.path[..good].to_vec(), length })
    }

    fn is_whole(&self) -> bool {
        self.rows.len() == WAYPOINTS
    }
}

impl Route {
    /// Whether the hand comes in from as far, and goes as deep, as is wanted, and has as much room for any retreat.
    pub fn has_whole_approach(&self) -> bool {
        self.is_as_deep_as_wanted && self.approach.is_whole() && self.retreat.as_ref().is_none_or(Straight::is_whole)
    }

    /// Adds whole turns to each joint that has room for them, so that it takes the short way round from `start`.
    pub fn turn_towards(&mut self, robot: &Robot, start: &Joints) {
        let first = self.approach.rows[0];
        let retreat = self.retreat.iter_mut().flat_map(|retreat| &mut retreat.rows);
        let mut rows: Vec<&mut Joints> = self.approach.rows.iter_mut().chain(&mut self.pull).chain(retreat).collect();
        for joint in robot.arm() {
            let mut driven = robot.axes.iter().filter(|axis| axis.joint == joint);
            let repeats = driven.all(|axis| !axis.slides && axis.gain.fract() == 0.0);
            let turns = TAU * ((start[joint] - first[joint]) / TAU).round();
            let [lower, upper] = robot.joints[joint].limits;
            if repeats && rows.iter().all(|row| (lower..=upper).contains(&(row[joint] + turns))) {
                rows.iter_mut().for_each(|row| row[joint] += turns);
            }
        }
    }
}

fn is_continuous(robot: &Robot, rows: &[Joints]) -> bool {
    let tool = |joints: &Joints| robot.posture(joints).base_from_hand.transform_point3(Vec3::Z * robot.tool_offset);
    let tools: Vec<Vec3> = rows.iter().map(tool).collect();
    let mut steps = windows(rows).zip(windows(&tools));
    steps.all(|([from, to], [here, there])| tool(&between(from, to, 0.5)).distance(here.midpoint(*there)) < MAX_SAG)
}
