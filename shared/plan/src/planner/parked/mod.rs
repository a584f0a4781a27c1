//! A robot that has parked by an earlier plan looks again: `belief` combines that look with what the plan carried,
//! less the robot's own `body`; `reseed` may try other seeds; and `memory` picks what the answer carries on.

mod belief;
mod body;
mod memory;
mod reseed;
mod voxel_set;

use std::borrow::Cow;

use leeway_core::pose::Pose;
use leeway_scene::{Part, Scene};

use self::belief::Belief;
use self::body::{may_be_arm, without_body};
use super::Planner;
use crate::answer::{Answer, FailedCheck, Infeasibility, Parked, PlanReason, RankedStrategy, Strategy, Timing};
use crate::collision::world::Obstruction;
use crate::error::PlanError;
use crate::host::Host;
use crate::options::PlanOptions;
use crate::robot::{Mount, Robot};

/// The newest look alone must put the handle between the fingers this often.
const MIN_CONFIRMED: f64 = 0.5;
/// A base that can't change its height, or its place, may be said to stand this far from it.
const MAX_ROUNDING: f64 = 1e-4;
/// As for a scene's parts. A larger yaw is in degrees.
const MAX_PLACE: f64 = 1e9;
const MAX_YAW: f64 = 13.0;

/// Searches, and keeps in the answer what a second look will need.
pub(super) fn first_look(
    robot: &Robot,
    scene: &Scene,
    options: PlanOptions,
    host: &impl Host,
) -> Result<Answer, PlanError> {
    if options.parked.is_some() {
        return Err(PlanError::ParkedWithoutPlan);
    }
    let scene = Planner::obstacles_seen(robot, scene, &options);
    Ok(Planner::for_robot(robot, &scene, options)?.plan_remembering(&scene, host))
}

impl Planner<'_> {
    /// The scene to search in. A fixed robot was in its place when the camera looked, and its body is no obstacle.
    pub fn obstacles_seen<'s>(robot: &Robot, scene: &'s Scene, options: &PlanOptions) -> Cow<'s, Scene> {
        match robot.mount {
            Mount::Fixed(base) => without_body(scene, robot, base, options.start.as_deref()),
            _ => Cow::Borrowed(scene),
        }
    }

    /// As [`Self::plan`], and keeps in the answer what a second look will need of the planner's `scene`.
    pub fn plan_remembering(&self, scene: &Scene, host: &impl Host) -> Answer {
        let answer = self.plan(host);
        Answer { scene: answer.leading_plan().map(|best| self.memory(scene, best)), ..answer }
    }
}

/// Solves the earlier plan for all that is now known.
pub(super) fn second_look(
    robot: &Robot,
    look: &Scene,
    mut options: PlanOptions,
    parked: &Parked,
    host: &impl Host,
) -> Result<Answer, PlanError> {
    options.check()?;
    look.check()?;
    parked.check()?;
    check_robot(robot, parked)?;
    let mut parked = parked.clone();
    if let Some([x, y, z, yaw]) = options.parked {
        parked.strategy.base = standing(robot, Pose { position: [x, y, z], yaw })?;
        options.parking_sigma = 0.0;
        options.parking_yaw_sigma = 0.0;
    }
    let may_open_less = options.opening.is_none();
    let base = parked.strategy.base;
    let look = without_body(look, robot, base, options.start.as_deref());
    let Belief { scene, options, seen_as, doubt, is_anchored } = Belief::new(&look, &parked, options);
    let robot = robot.driving(parked.strategy.gait);
    let mut planner = Planner::at_look(&robot, &scene, options, false)?;
    let vague = seen_as.and_then(|index| planner.vague_look(&look.parts[index]));
    planner.doubts.extend(doubt.into_iter().chain(vague));

    let mut answer = planner.with_alternatives(host, planner.adapted(host, &parked, may_open_less), Some(&parked));
    answer.part.index = seen_as.or(parked.target.map(|target| target.index)).unwrap_or(0);
    answer.lead_with(doubt.unwrap_or(PlanReason::DisputedAxis));
    if let Some(by) = answer.reasons.iter_mut().find_map(obstacle) {
        match *by {
            // The look has only the first of the scene's boxes, so any other is named by its place.
            Obstruction::Box(number) if number >= look.boxes.len() => {
                *by = Obstruction::Point(scene.boxes[number].center)
            }
            Obstruction::Point(point) if planner.options.start.is_none() && may_be_arm(&look, &robot, base, point) => {
                answer.add_reason(PlanReason::MayBeOwnArm);
            }
            _ => {}
        }
    }
    // A look in another frame, or at another part, mustn't become what the next one is checked against.
    let carried = |best| if is_anchored { Some(planner.memory(&scene, best)) } else { parked.scene.clone() };
    Ok(Answer { scene: answer.leading_plan().and_then(carried), ..answer })
}

impl Planner<'_> {
    /// Solves one strategy by SeqIK, with no search.
    fn decoded(&self, host: &impl Host, parked: &Parked) -> Answer {
        let began = host.now_ms();
        let setup = self.setup(&parked.strategy);
        let planner = self.clone().with_grasp_of(setup);
        let shortfall = planner.setup_shortfall(setup);
        let decoded = host.now_ms();
        let mut found = planner.measured(host, shortfall.is_none().then(|| parked.strategy.clone()));
        let success = found.plans.first().map_or(0.0, |plan| plan.success.estimate);
        found.strategies = vec![RankedStrategy { strategy: parked.strategy.clone(), success }];
        found.timing = Timing { screen_ms: 0.0, rank_ms: decoded - began, score_ms: host.now_ms() - decoded };
        planner.answer(found, shortfall, Some(parked))
    }

    /// Earlier looks say where the handle is in the room, but only the `newest` says where it is from the parked robot.
    fn vague_look(&self, newest: &Part) -> Option<PlanReason> {
        let lands = self.grasp.lands(newest);
        (lands < MIN_CONFIRMED.min(self.grasp.lands(&self.part))).then_some(PlanReason::VagueLook { lands })
    }
}

fn check_robot(robot: &Robot, parked: &Parked) -> Result<(), PlanError> {
    let Strategy { base, seed, gait } = &parked.strategy;
    let joints = robot.arm().len();
    if parked.target.is_some() && parked.robot != robot.name {
        Err(PlanError::OtherRobot { planned: parked.robot.clone(), given: robot.name.clone() })
    } else if parked.tool.is_some_and(|tool| tool.iter().zip(robot.tool()).any(|(a, b)| (a - b).abs() > 1e-3)) {
        Err(PlanError::OtherTool)
    } else if seed.len() != joints {
        Err(PlanError::WrongSeedLength { length: seed.len(), robot: robot.name.clone(), joints })
    } else if is_off_mount(robot, *base) {
        Err(PlanError::OtherMount)
    } else if !robot.mount.gaits().contains(gait) {
        Err(PlanError::OtherDrive)
    } else {
        Ok(())
    }
}

fn is_off_mount(robot: &Robot, base: Pose) -> bool {
    matches!(robot.mount, Mount::Fixed(mount) if !mount.affine().abs_diff_eq(base.affine(), MAX_ROUNDING))
}

/// The base where the user says that it stands, if it can stand so.
fn standing(robot: &Robot, mut base: Pose) -> Result<Pose, PlanError> {
    let heights = robot.mount.heights();
    let height = base.position[2].clamp(heights[0], heights[1]);
    if !(base.position.iter().all(|metres| metres.abs() <= MAX_PLACE) && base.yaw.abs() <= MAX_YAW) {
        Err(PlanError::ParkedOutOfRange)
    } else if is_off_mount(robot, base) {
        Err(PlanError::ParkedOffMount)
    } else if (height - base.position[2]).abs() > MAX_ROUNDING {
        Err(PlanError::ParkedAtWrongHeight { heights })
    } else {
        base.position[2] = height;
        Ok(base)
    }
}

/// The obstacle that a reason names.
fn obstacle(reason: &mut PlanReason) -> Option<&mut Obstruction> {
    let (PlanReason::Infeasible(why) | PlanReason::AsEstimated(why)) = reason else { return None };
    match why {
        Infeasibility::PartBlocked { by, .. } => Some(by),
        Infeasibility::StrategyFails(FailedCheck { obstacle, .. }) => obstacle.as_mut(),
        _ => None,
    }
}
