//! The flags that describe a robot.

use std::path::PathBuf;

use clap::Args;
use leeway_engine::urdf::{Hold, RobotOptions, ToolPoint};
use leeway_shared::core::pose::Pose;
use leeway_shared::plan::robot::{Column, Drive, Gripper, Mount};

use super::{named, numbers};

/// Which robot plans are for.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Robot (default: a Franka Panda on a column)")]
pub struct RobotFlags {
    /// A URDF, or a prepared robot from `leeway robot`
    #[arg(long, value_name = "FILE")]
    pub robot: Option<PathBuf>,
    /// The URDF's SRDF, for its groups, named postures and disabled pairs
    #[arg(long, value_name = "FILE", requires = "robot")]
    pub srdf: Option<PathBuf>,
    /// Which arm, where there are several: left, right, a group of the SRDF, or one of the arm's links or joints
    #[arg(long, value_name = "NAME", requires = "robot", conflicts_with = "tip")]
    pub arm: Option<String>,
    /// The link that holds the handle [default: the end of the arm]
    #[arg(long, value_name = "LINK", requires = "robot")]
    pub tip: Option<String>,
    /// The tool point in that link, with z out of the hand and y along the fingers' travel [default: by the fingers]
    #[arg(long, value_name = "X,Y,Z[,ROLL,PITCH,YAW]", requires = "robot", allow_hyphen_values = true, value_parser = tool)]
    pub tool: Option<ToolPoint>,
    /// The gripper at that point, in metres: each finger's greatest distance from the axis, how far the palm is behind
    /// the point and the tips are past it, and a tip's size along the bar and across it [default: by the fingers]
    #[arg(long, value_name = "OPENING,DEPTH,TIP,WIDTH,THICKNESS", requires = "robot", value_parser = gripper)]
    pub gripper: Option<Gripper>,
    /// Hold a joint still at a value, or the idle joints in a named posture of the SRDF; may be repeated
    #[arg(long, value_name = "JOINT=VALUE|POSTURE", requires = "robot", value_delimiter = ',', value_parser = hold)]
    pub hold: Vec<Hold>,
    /// A folder that holds the packages which package:// names; may be repeated
    #[arg(long, value_name = "DIR", requires = "robot")]
    pub package_path: Vec<PathBuf>,
    /// The base is fixed at this place in the scene
    #[arg(long, value_name = "X,Y,Z,YAW", allow_hyphen_values = true, value_parser = fixed)]
    pub mount: Option<Pose>,
    /// The base is on a column that parks anywhere [default with no wheels: 0.15,0.2,1.2]
    #[arg(long, value_name = "RADIUS,LOWEST,HIGHEST", conflicts_with = "mount", value_parser = column)]
    pub column: Option<Column>,
    /// The base is on wheels: differential or omnidirectional [default: by the URDF's wheels]
    #[arg(long, value_name = "KIND", requires = "robot", conflicts_with_all = ["mount", "column"], value_parser = named::<Drive>)]
    pub drive: Option<Drive>,
}

impl RobotFlags {
    /// As the engine takes them.
    pub fn options(&self) -> RobotOptions {
        RobotOptions {
            urdf: self.robot.clone(),
            tip: self.tip.clone(),
            tool: self.tool,
            package_path: self.package_path.clone(),
            srdf: self.srdf.clone(),
            arm: self.arm.clone(),
            gripper: self.gripper,
            hold: self.hold.clone(),
            mount: self.mount.map(Mount::Fixed).or(self.column.map(Mount::Column)),
            drive: self.drive,
        }
    }
}

fn tool(text: &str) -> Result<ToolPoint, &'static str> {
    let turned = numbers(text).map(|[x, y, z, roll, pitch, yaw]| ToolPoint { xyz: [x, y, z], rpy: [roll, pitch, yaw] });
    let tool = turned.or(numbers(text).map(|xyz| ToolPoint { xyz, rpy: [0.0; 3] })).ok();
    let is_near = |tool: &ToolPoint| tool.tip_from_tool().translation.length() < 2.0;
    tool.filter(is_near).ok_or("it takes 3 or 6 numbers, in metres and radians")
}

fn gripper(text: &str) -> Result<Gripper, String> {
    let lengths @ [opening, depth, tip, finger_width, finger_thickness] = numbers(text)?;
    let is_gripper = lengths.iter().all(|length| (0.001..=0.5).contains(length));
    let gripper = is_gripper.then_some(Gripper { opening, depth, tip, finger_width, finger_thickness });
    gripper.ok_or("each length is in metres, from 0.001 to 0.5".into())
}

fn hold(text: &str) -> Result<Hold, &'static str> {
    let Some((joint, value)) = text.rsplit_once('=') else { return Ok(Hold::Posture(text.into())) };
    let position = value.trim().parse().ok().filter(|position: &f32| position.is_finite());
    position
        .map(|position| Hold::Joint(joint.trim().into(), position))
        .ok_or("its value is a number, in metres or radians")
}

fn fixed(text: &str) -> Result<Pose, String> {
    let [x, y, z, yaw] = numbers(text)?;
    (yaw.abs() <= 13.0).then_some(Pose { position: [x, y, z], yaw }).ok_or("the yaw is in radians".into())
}

fn column(text: &str) -> Result<Column, String> {
    let [radius, lowest, highest] = numbers(text)?;
    let is_column = (0.01..=1.0).contains(&radius) && [0.0, lowest, highest, 3.0].is_sorted();
    let column = is_column.then_some(Column { radius: radius as f32, heights: [lowest, highest] });
    column.ok_or("it takes a radius of 0.01 to 1, and then two rising heights of 0 to 3, in metres".into())
}
