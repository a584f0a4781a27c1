//! What a user can say about a robot, beyond its file.

use std::path::PathBuf;

use glam::Affine3A;
use leeway_shared::plan::robot::{Drive, Gripper, Mount};

use super::tree::placement;

/// Which robot plans are for. The default is a Franka Panda on a column.
#[derive(Clone, Debug, Default)]
pub struct RobotOptions {
    /// A URDF or a prepared robot, in place of the Panda.
    pub urdf: Option<PathBuf>,
    /// Its SRDF.
    pub srdf: Option<PathBuf>,
    /// Which arm, where it has several: `left`, `right`, a group of the SRDF, or one of the arm's links or joints.
    pub arm: Option<String>,
    /// The link that holds the handle; `None` takes the end of the arm.
    pub tip: Option<String>,
    /// The tool point in that link; `None` finds it between the fingers.
    pub tool: Option<ToolPoint>,
    /// The gripper at that point; `None` measures the file's.
    pub gripper: Option<Gripper>,
    /// Joints that stay still. A later one overrides an earlier one.
    pub hold: Vec<Hold>,
    /// Folders that hold the packages which `package://` names.
    pub package_path: Vec<PathBuf>,
    /// What the root link stands on; `None` goes by the file.
    pub mount: Option<Mount>,
    /// How its wheels move it, unless it has a `mount`; `None` goes by the file.
    pub drive: Option<Drive>,
}

/// Joints that stay still.
#[derive(Clone, Debug, PartialEq)]
pub enum Hold {
    /// This joint, at this position.
    Joint(String, f32),
    /// Those of this posture of the SRDF, but the working arm's own.
    Posture(String),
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
    /// The first that is set of the options which only a URDF takes.
    pub(super) fn first_for_urdf(&self) -> Option<&'static str> {
        let options = [
            ("srdf", self.srdf.is_some()),
            ("arm", self.arm.is_some()),
            ("tip", self.tip.is_some()),
            ("tool", self.tool.is_some()),
            ("gripper", self.gripper.is_some()),
            ("hold", !self.hold.is_empty()),
            ("package-path", !self.package_path.is_empty()),
            ("drive", self.drive.is_some()),
        ];
        options.into_iter().find(|(_, is_set)| *is_set).map(|(name, _)| name)
    }
}
