//! The user's robot: a URDF and a mount.

mod chain;
mod error;
mod shapes;
mod tool;
mod tree;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use glam::{Affine3A, DVec3, EulerRot, Quat};
use leeway_shared::core::pose::Pose;
use leeway_shared::plan::robot::assemble::Chain;
use leeway_shared::plan::robot::{Column, Mount, Robot};

pub use self::error::UrdfError;
use self::shapes::Meshes;
use self::tree::Tree;
use crate::files;
use crate::options::numbers;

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
    /// See [`RobotOptions::load`].
    pub fn load(&self) -> Result<Robot> {
        let mount = self.mount.map_or(Mount::Column(self.column.unwrap_or(Column::USUAL)), Mount::Fixed);
        let Self { robot, tip, tool, package_path, .. } = self.clone();
        RobotOptions { urdf: robot, tip, tool, package_path, mount }.load()
    }
}

/// Which robot plans are for. The default is a Franka Panda on a column.
#[derive(Clone, Debug, Default)]
pub struct RobotOptions {
    /// A URDF with collision shapes, in place of the Panda.
    pub urdf: Option<PathBuf>,
    /// The link that holds the handle; `None` takes the end of the arm.
    pub tip: Option<String>,
    /// The tool point in that link; `None` guesses it from the fingers.
    pub tool: Option<ToolPoint>,
    /// Folders that hold the packages which `package://` names.
    pub package_path: Vec<PathBuf>,
    /// What the arm stands on.
    pub mount: Mount,
}

/// A tool centre point, as a URDF's `origin` gives a frame: z out of the hand, and y along the fingers' travel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ToolPoint {
    /// In metres.
    pub xyz: [f64; 3],
    /// Roll, pitch and yaw in radians.
    pub rpy: [f64; 3],
}

impl ToolPoint {
    /// Its frame in the tip link.
    pub fn tip_from_tool(self) -> Affine3A {
        placement(self.xyz, self.rpy)
    }
}

impl RobotOptions {
    /// Reads the URDF, if there is one, and covers its shapes with spheres.
    pub fn load(&self) -> Result<Robot> {
        let Some(path) = &self.urdf else { return Ok(Robot { mount: self.mount, ..Robot::panda().clone() }) };
        Ok(self.chain(&files::read_xml(path)?, path).with_context(|| path.display().to_string())?.mounted(self.mount))
    }

    fn chain(&self, text: &str, path: &Path) -> Result<Chain> {
        crate::nesting::check_xml(text)?;
        let parsed = urdf_rs::read_from_string(text);
        // A file that xacro has expanded keeps the namespace and comments, but none of its elements or substitutions.
        let code: String = text.split("<!--").map(|piece| piece.rsplit("-->").next().unwrap_or(piece)).collect();
        ensure!(
            !code.contains("<xacro:") && (parsed.is_ok() || !code.contains("${")),
            "this is a xacro file; `xacro FILE > robot.urdf` makes the URDF"
        );
        let urdf = parsed.map_err(|why| anyhow!("not a URDF: {why}"))?;
        let tree = Tree::new(&urdf)?;
        chain::read(
            &tree,
            &tree.tip(self.tip.as_deref())?,
            self.tool.map(ToolPoint::tip_from_tool),
            &Meshes::new(path, &self.package_path)?,
        )
    }
}

/// A URDF's `origin`.
fn placement(xyz: [f64; 3], rpy: [f64; 3]) -> Affine3A {
    let [roll, pitch, yaw] = rpy.map(|angle| angle as f32);
    Affine3A::from_rotation_translation(Quat::from_euler(EulerRot::ZYX, yaw, pitch, roll), DVec3::from(xyz).as_vec3())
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
