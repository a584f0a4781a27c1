//! The flags that describe a robot.

use std::path::PathBuf;

use clap::Args;
use leeway_engine::urdf::{RobotOptions, ToolPoint};
use leeway_shared::core::pose::Pose;
use leeway_shared::plan::robot::{Column, Mount};

use super::numbers;

/// Which robot plans are for.
#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Robot (default: a Franka Panda on a column)")]
pub struct RobotFlags {
    /// A URDF with collision shapes
    #[arg(long, value_name = "FILE")]
    pub robot: Option<PathBuf>,
    /// The link that holds the handle [default: the end of the arm]
    #[arg(long, value_name = "LINK", requires = "robot")]
    pub tip: Option<String>,
    /// The tool point in that link, with z out of the hand and y along the fingers' travel [default: by the fingers]
    #[arg(long, value_name = "X,Y,Z[,ROLL,PITCH,YAW]", requires = "robot", allow_hyphen_values = true, value_parser = tool)]
    pub tool: Option<ToolPoint>,
    /// A folder that holds the packages which package:// names; may be repeated
    #[arg(long, value_name = "DIR", requires = "robot")]
    pub package_path: Vec<PathBuf>,
    /// The base is fixed at this place in the scene
    #[arg(long, value_name = "X,Y,Z,YAW", allow_hyphen_values = true, value_parser = fixed)]
    pub mount: Option<Pose>,
    /// The base is on a column that parks anywhere [default: 0.15,0.2,1.2]
    #[arg(long, value_name = "RADIUS,LOWEST,HIGHEST", conflicts_with = "mount", value_parser = column)]
    pub column: Option<Column>,
}

impl RobotFlags {
    /// As the engine takes them.
    pub fn options(&self) -> RobotOptions {
        RobotOptions {
            urdf: self.robot.clone(),
            tip: self.tip.clone(),
            tool: self.tool,
            package_path: self.package_path.clone(),
            mount: self.mount.map_or(Mount::Column(self.column.unwrap_or(Column::USUAL)), Mount::Fixed),
        }
    }
}

fn tool(text: &str) -> Result<ToolPoint, &'static str> {
    let turned = numbers(text).map(|[x, y, z, roll, pitch, yaw]| ToolPoint { xyz: [x, y, z], rpy: [roll, pitch, yaw] });
    let tool = turned.or(numbers(text).map(|xyz| ToolPoint { xyz, rpy: [0.0; 3] })).ok();
    let is_near = |tool: &ToolPoint| tool.tip_from_tool().translation.length() < 2.0;
    tool.filter(is_near).ok_or("it takes 3 or 6 numbers, in metres and radians")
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
