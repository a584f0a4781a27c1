//! The faults of a URDF that an option can mend.

use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::plan::robot::MAX_ARM_JOINTS;

/// Why a URDF gives no arm with these options.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the sentences show what each field is")]
pub enum UrdfError {
    /// The link that was named as the tip is none of its `links`.
    UnknownTip { name: String, links: String },
    /// No joint, or too many, lie between the root and the tip.
    WrongJointCount { count: usize, tip: String },
    /// No folder that was searched holds a mesh of this package.
    MissingMesh { name: String, package: String },
}

impl Explain for UrdfError {
    fn code(&self) -> &'static str {
        match self {
            Self::UnknownTip { .. } => "unknown_tip",
            Self::WrongJointCount { .. } => "wrong_joint_count",
            Self::MissingMesh { .. } => "missing_mesh",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::UnknownTip { name, links } => {
                format!("{} is not one of its links: {links}", skin.setting("tip", name))
            }
            Self::WrongJointCount { count, tip } => format!(
                "{count} joints drive the link `{tip}`, and an arm has 1 to {MAX_ARM_JOINTS}; name the hand's link with {}",
                skin.option("tip")
            ),
            Self::MissingMesh { name, package } => format!(
                "the mesh {name} is missing; give {} the folder that holds `{package}`",
                skin.option("package-path")
            ),
        }
    }
}
