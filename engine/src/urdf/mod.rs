//! The user's robot: a URDF and a mount.

mod chain;
mod error;
mod shapes;
mod tool;
mod tree;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use glam::{Affine3A, DVec3, EulerRot, Quat};

use leeway_shared::plan::robot::assemble::Chain;
use leeway_shared::plan::robot::{Mount, Robot};

pub use self::error::UrdfError;
use self::shapes::Meshes;
use self::tree::Tree;
use crate::files;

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
