//! The posture that the arm starts in: whether it is one, where it has room, and its ways to the handle and back.

use std::sync::Arc;

use glam::DVec3;
use leeway_core::pose::Pose;
use leeway_scene::{HandleAxis, Part};

use crate::answer::PlanReason;
use crate::collision::world::World;
use crate::error::PlanError;
use crate::motion::space::{Leniency, Postures, Space};
use crate::motion::timing::Timeline;
use crate::motion::unfold::unfolding;
use crate::motion::way::{BlockedEnd, Problem};
use crate::motion::{Knot, UncertainBox, levers, part_boxes};
use crate::planner::Planner;
use crate::planner::draws::Stream;
use crate::robot::{Joints, Robot};
use crate::seq_ik::Cause;
use crate::trial::Setup;

/// A measured position may pass its joint's limit by this much, and is then taken to be at the limit.
const LIMIT_TOLERANCE: f64 = 0.01;
/// A continuous joint is within this of zero, in radians, where single precision is still fine enough.
const MAX_WINDING: f32 = 1000.0;
/// What the posture may give up at a stance that is chosen for it. How close it lies to itself is no matter of the stance.
const STANCE_LENIENCY: Leniency = Leniency { around: 1, ..Leniency::AROUND_ONLY };

/// The `start` option, checked.
#[derive(Clone, Debug)]
pub(crate) struct Departure {
    pub posture: Joints,
    /// From that posture to one whose spheres are clear of each other.
    unfolding: Vec<Joints>,
    /// The way that the part's bar really runs. The planner's part has the other where the hand pinches the bar's ends.
    handle_axis: HandleAxis,
    /// The handles of the scene's other parts, which the obstacles may lack.
    other_handles: Vec<UncertainBox>,
    /// With the part closed and the fingers wide open. `None` takes any stance.
    stances: Option<Arc<Space>>,
}

impl Departure {
    /// `parts` are all of the scene's.
    pub fn new(robot: &Robot, world: &World, part: &Part, parts: &[Part], start: &[f64]) -> Result<Self, PlanError> {
        let joints = &robot.joints[robot.arm()];
        if start.len() != joints.len() {
            let joints = joints.iter().map(|joint| joint.name.clone()).collect();
            return Err(PlanError::WrongStartLength { length: start.len(), joints });
        }
        for (joint, &position) in joints.iter().zip(start) {
            let limits = joint.limits.map(|limit| limit.clamp(-MAX_WINDING, MAX_WINDING));
            if !(f64::from(limits[0]) - LIMIT_TOLERANCE..=f64::from(limits[1]) + LIMIT_TOLERANCE).contains(&position) {
                return Err(PlanError::StartOutsideLimits { joint: joint.name.clone(), position, limits });
            }
        }
        let posture = robot.with_arm(start.iter().map(|&position| position as f32));
        let distance = |other: &Part| DVec3::from(other.handle).distance(part.handle.into());
        let others =
            parts.iter().filter(|other| other.handle != part.handle && distance(other) < 2.0 * f64::from(robot.reach));
        let other_handles = others.map(|other| part_boxes(world, other, 0.0)[1]).collect();
        let handle_axis = parts.iter().find(|own| own.handle == part.handle).unwrap_or(part).handle_axis;
        let unfolding = unfolding(robot, &levers(robot), posture);
        Ok(Self { posture, unfolding, handle_axis, other_handles, stances: None }.with_stances(
            robot,
            world,
            part,
            robot.mount.parks(),
        ))
    }

    /// The same posture of the robot `from`, for that robot in another gait.
    pub fn in_gait(&self, from: &Robot, robot: &Robot, world: &World, part: &Part) -> Self {
        let moved = |posture: &Joints| robot.with_arm(posture[from.arm()].iter().copied());
        Self { posture: moved(&self.posture), unfolding: self.unfolding.iter().map(moved).collect(), ..self.clone() }
            .with_stances(robot, world, part, self.stances.is_some())
    }

    fn with_stances(self, robot: &Robot, world: &World, part: &Part, chooses: bool) -> Self {
        let opening = robot.gripper.map_or(0.0, |gripper| gripper.opening);
        let space = || Arc::new(Space::new(robot, &self.boxes(world, part, 0.0), opening));
        Self { stances: chooses.then(space), ..self }
    }

    fn boxes(&self, world: &World, part: &Part, opened: f64) -> Vec<UncertainBox> {
        [&part_boxes(world, &Part { handle_axis: self.handle_axis, ..part.clone() }, opened)[..], &self.other_handles]
            .concat()
    }
}

impl Planner<'_> {
    /// Whether the starting posture, if there is one, is well clear of the obstacles and the part at this stance.
    pub(crate) fn has_room_to_start(&self, base: Pose) -> bool {
        let Some(Departure { posture, stances: Some(space), .. }) = &self.departure else { return true };
        let base = self.start(Setup { base, seed: *posture });
        space.contact_of(&self.world, &base, Postures::List(&[*posture]), STANCE_LENIENCY).is_none()
    }

    /// The same planner taking any stance, if this one doesn't.
    pub(crate) fn at_any_stance(&self) -> Option<Self> {
        let departure = self.departure.as_ref().filter(|departure| departure.stances.is_some())?;
        Some(Self { departure: Some(Departure { stances: None, ..departure.clone() }), ..self.clone() })
    }

    /// From the starting posture, with the base where it parked, to the first row of the approach. Without a starting
    /// posture, it begins with the arm as in that row.
    pub(super) fn way_in(&self, base: Pose, goal: Joints, finger_opening: f64) -> Result<Timeline, PlanReason> {
        let unfolding = self.unfolding(&goal);
        let shifted = unfolding[0];
        let parked = self.with_base(shifted, &Joints::default());
        let mut timeline = Timeline::default();
        if parked != shifted {
            // The whole robot is the arm of this stroke.
            let robot = self.robot.as_one_arm();
            match self.along(&robot, &self.space(&robot, 0.0, finger_opening), base, &[parked, shifted]) {
                Ok(shift) => timeline.follow(&shift),
                Err(reason) if self.departure.is_some() => return Err(reason),
                // The arm can't be held out before the base has moved, so that move is part of the way to the first point.
                Err(_) => {}
            }
        }
        if shifted != goal {
            let space = self.space(self.robot, 0.0, finger_opening);
            timeline.follow(&self.along(self.robot, &space, base, &unfolding)?);
            timeline.follow(&self.searched(&space, base, [unfolding[unfolding.len() - 1], goal])?);
        }
        Ok(timeline)
    }

    /// From the last row of the retreat to the starting posture, past the open part. A wheeled base stays where it is.
    pub(super) fn way_back(&self, base: Pose, from: Joints, finger_opening: f64) -> Option<Timeline> {
        self.departure.as_ref()?;
        let mut folding = self.unfolding(&from);
        folding.reverse();
        let space = self.space(self.robot, 1.0, finger_opening);
        let tucking = self.along(self.robot, &space, base, &folding).ok()?;
        let mut timeline = Timeline::default();
        timeline.follow(&self.searched(&space, base, [from, folding[0]]).ok()?);
        timeline.follow(&tucking);
        Some(timeline)
    }

    /// The starting posture's unfolding with the base as in `row`. Without a starting posture, `row` alone.
    fn unfolding(&self, row: &Joints) -> Vec<Joints> {
        let postures = self.departure.as_ref().map_or(std::slice::from_ref(row), |departure| &departure.unfolding);
        postures.iter().map(|&posture| self.with_base(posture, row)).collect()
    }

    /// A stroke along a path on which the robot is known not to touch itself. A lone posture gives no knots.
    fn along(&self, robot: &Robot, space: &Space, base: Pose, path: &[Joints]) -> Result<Vec<Knot>, PlanReason> {
        let &[first, .., last] = path else { return Ok(Vec::new()) };
        self.problem(robot, space, base, [first, last], Leniency::AROUND_ONLY)?.along(path).ok_or(PlanReason::NoWay)
    }

    fn searched(&self, space: &Space, base: Pose, ends: [Joints; 2]) -> Result<Vec<Knot>, PlanReason> {
        let problem = self.problem(self.robot, space, base, ends, Leniency::default())?;
        problem.solve(&mut self.random(Stream::Search)).ok_or(PlanReason::NoWay)
    }

    fn with_base(&self, mut posture: Joints, base: &Joints) -> Joints {
        posture[..self.robot.base_joints].copy_from_slice(&base[..self.robot.base_joints]);
        posture
    }

    pub(super) fn space(&self, robot: &Robot, opened: f64, finger_opening: f64) -> Space {
        let own = || part_boxes(&self.world, &self.part, opened).to_vec();
        let boxes = self.departure.as_ref().map_or_else(own, |it| it.boxes(&self.world, &self.part, opened));
        Space::new(robot, &boxes, finger_opening)
    }

    pub(super) fn problem<'s>(
        &'s self,
        robot: &'s Robot,
        space: &'s Space,
        base: Pose,
        ends: [Joints; 2],
        given: Leniency,
    ) -> Result<Problem<'s>, PlanReason> {
        let problem = Problem::new(robot, &self.world, space, self.start(Setup { base, seed: ends[0] }), ends, given);
        problem.map_err(|BlockedEnd { is_first, cause }| {
            if !is_first || self.departure.is_none() {
                return PlanReason::NoWay;
            }
            let blocker = (cause == Cause::Obstacle).then(|| self.blocker(base, &ends[0])).flatten();
            PlanReason::StartCollides { cause, obstacle: blocker.map(|it| self.world.obstruction(it)) }
        })
    }
}
