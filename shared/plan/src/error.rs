//! Why nothing was planned.

use leeway_core::message::{Explain, Skin};
use leeway_core::version::NewerVersion;
use leeway_scene::SceneError;

/// What is wrong with the options, the scene or the earlier plan. A part that can't be opened is no error.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the sentences show what each field is")]
pub enum PlanError {
    /// The scene is at fault.
    Scene { cause: SceneError },
    /// The scene has no part.
    NoParts,
    /// `part` is past the scene's last.
    NoSuchPart { index: usize, count: usize },
    /// `min_success` is outside its range.
    MinSuccessOutOfRange,
    /// `lambda` is outside its range.
    LambdaOutOfRange,
    /// `opening` is outside its range.
    OpeningOutOfRange,
    /// `parking_sigma` is outside its range.
    ParkingSigmaOutOfRange,
    /// `parking_yaw_sigma` is outside its range.
    ParkingYawSigmaOutOfRange,
    /// `start` doesn't have one number for each of these joints.
    WrongStartLength { length: usize, joints: Vec<String> },
    /// `start` puts a joint past its limits.
    StartOutsideLimits { joint: String, position: f64, limits: [f32; 2] },
    /// A later release wrote the earlier plan.
    NewerPlan { cause: NewerVersion },
    /// The earlier plan is not an answer's JSON. `why` is the parser's message.
    Malformed { why: String },
    /// The earlier answer holds no plan.
    EmptyPlan,
    /// The earlier plan is for another robot. `None` is the built-in one.
    OtherRobot { planned: Option<String>, given: Option<String> },
    /// The earlier plan is for another tool point.
    OtherTool,
    /// The earlier plan's seed is for another number of joints.
    WrongSeedLength { length: usize, robot: Option<String>, joints: usize },
    /// The earlier plan parks a fixed robot somewhere else.
    OtherMount,
    /// The earlier plan moves the base in a way that this robot's can't.
    OtherDrive,
    /// The scene that the earlier plan carries is at fault.
    EarlierScene { cause: SceneError },
    /// `parked` was given with no earlier plan.
    ParkedWithoutPlan,
    /// `parked` is no place in a room.
    ParkedOutOfRange,
    /// `parked` is not where a fixed robot is.
    ParkedOffMount,
    /// `parked` is outside the `heights` that the base can have.
    ParkedAtWrongHeight { heights: [f64; 2] },
}

impl Explain for PlanError {
    fn code(&self) -> &'static str {
        match self {
            Self::Scene { cause } => cause.code(),
            Self::NoParts => "no_parts",
            Self::NoSuchPart { .. } => "no_such_part",
            Self::MinSuccessOutOfRange => "min_success_out_of_range",
            Self::LambdaOutOfRange => "lambda_out_of_range",
            Self::OpeningOutOfRange => "opening_out_of_range",
            Self::ParkingSigmaOutOfRange => "parking_sigma_out_of_range",
            Self::ParkingYawSigmaOutOfRange => "parking_yaw_sigma_out_of_range",
            Self::WrongStartLength { .. } => "wrong_start_length",
            Self::StartOutsideLimits { .. } => "start_outside_limits",
            Self::NewerPlan { cause } => cause.code(),
            Self::Malformed { .. } => "not_a_plan",
            Self::EmptyPlan => "empty_plan",
            Self::OtherRobot { .. } => "other_robot",
            Self::OtherTool => "other_tool",
            Self::WrongSeedLength { .. } => "wrong_seed_length",
            Self::OtherMount => "other_mount",
            Self::OtherDrive => "other_drive",
            Self::EarlierScene { .. } => "not_a_plan",
            Self::ParkedWithoutPlan => "parked_without_plan",
            Self::ParkedOutOfRange => "parked_out_of_range",
            Self::ParkedOffMount => "parked_off_mount",
            Self::ParkedAtWrongHeight { .. } => "parked_at_wrong_height",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        let called =
            |name: &Option<String>| name.as_ref().map_or("the built-in robot".into(), |name| format!("`{name}`"));
        let describes_robots = matches!(skin, Skin::Command | Skin::Rust);
        match self {
            Self::Scene { cause } => cause.sentence(skin),
            Self::NoParts => "the scene has no drawer or door to open".into(),
            Self::NoSuchPart { index, count } => {
                format!("{} is not one of this scene's parts, 0 to {}", skin.setting("part", index), count - 1)
            }
            Self::MinSuccessOutOfRange => skin.option("min-success") + " is a chance, from 0 to 1",
            Self::LambdaOutOfRange => skin.option("lambda") + " is a factor from 0 to 100",
            Self::OpeningOutOfRange => skin.option("opening") + " is a share of the motion, from 0.01 to 1",
            Self::ParkingSigmaOutOfRange => skin.option("parking-sigma") + " is in metres, from 0 to 1",
            Self::ParkingYawSigmaOutOfRange => skin.option("parking-yaw-sigma") + " is in radians, from 0 to 1",
            Self::WrongStartLength { length, joints } => format!(
                "{} has {length} numbers, and takes one for each of these {} joints: {}",
                skin.option("start"),
                joints.len(),
                joints.join(", ")
            ),
            Self::StartOutsideLimits { joint, position, limits: [lower, upper] } => format!(
                "{} puts `{joint}` at {position}, outside its limits of {lower} to {upper} (in radians, or metres for a \
                 slide)",
                skin.option("start")
            ),
            Self::NewerPlan { cause } => cause.sentence(skin),
            Self::Malformed { why } => format!("not a plan: {why}"),
            Self::EmptyPlan => "it holds no plan to start from".into(),
            Self::OtherRobot { planned, given } => {
                let fault = format!("the plan is for {}, not {}", called(planned), called(given));
                match skin {
                    Skin::JavaScript | Skin::Page => fault,
                    _ => format!("{fault}: give {} as it was then", skin.option("robot")),
                }
            }
            Self::OtherTool => {
                if describes_robots {
                    format!(
                        "the plan is for another tool point: give {} and {} as they were then",
                        skin.option("tip"),
                        skin.option("tool")
                    )
                } else {
                    "the plan is for another tool point".into()
                }
            }
            Self::WrongSeedLength { length, robot, joints } => {
                format!("the plan's seed has {length} numbers, and {} has {joints} joints", called(robot))
            }
            Self::EarlierScene { cause } => format!("not a plan: in its `scene`, {}", cause.sentence(skin)),
            Self::ParkedWithoutPlan => {
                format!("{} needs {}, the plan that the robot parked by", skin.option("parked"), skin.option("from"))
            }
            Self::ParkedOutOfRange => skin.option("parked") + " is x, y and z in metres, and a yaw in radians",
            Self::ParkedOffMount => skin.option("parked") + " is not where this fixed robot is mounted",
            Self::ParkedAtWrongHeight { heights: [low, high] } => {
                let heights = if low == high { format!("{low:.4}") } else { format!("from {low} to {high}") };
                format!("the z of {} is the height of the arm's base, which is {heights}", skin.option("parked"))
            }
            Self::OtherDrive => "the plan drives the base during the pull, in a way that this base can't move".into(),
            Self::OtherMount => {
                let mount = if describes_robots { skin.option("mount") } else { "its mount".into() };
                format!("the plan's base is not where {mount} puts the robot")
            }
        }
    }

    fn is_wrong_call(&self) -> bool {
        matches!(
            self,
            Self::NoSuchPart { .. }
                | Self::MinSuccessOutOfRange
                | Self::LambdaOutOfRange
                | Self::OpeningOutOfRange
                | Self::ParkingSigmaOutOfRange
                | Self::ParkingYawSigmaOutOfRange
                | Self::ParkedWithoutPlan
                | Self::ParkedOutOfRange
                | Self::ParkedOffMount
                | Self::ParkedAtWrongHeight { .. }
                | Self::WrongStartLength { .. }
                | Self::StartOutsideLimits { .. }
        )
    }
}

impl From<SceneError> for PlanError {
    fn from(cause: SceneError) -> Self {
        Self::Scene { cause }
    }
}
