//! Upright poses: a place, and a heading about z.

use glam::{DAffine3, DQuat, DVec2, DVec3};

/// A place and a heading about z.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pose {
    /// The origin.
    pub position: [f64; 3],
    /// The heading of its x axis.
    pub yaw: f64,
}

impl Pose {
    /// From this frame to its parent.
    pub fn affine(self) -> DAffine3 {
        DAffine3::from_rotation_translation(DQuat::from_rotation_z(self.yaw), self.position.into())
    }

    /// `local`, a pose in this frame, in this frame's parent.
    pub fn then(self, local: Self) -> Self {
        let [x, y, z] = local.position;
        let offset = DVec2::from_angle(self.yaw).rotate(DVec2::new(x, y)).extend(z);
        Self { position: (DVec3::from(self.position) + offset).into(), yaw: self.yaw + local.yaw }
    }

    /// The parent's pose in this frame.
    pub fn inverse(self) -> Self {
        Self { position: (DQuat::from_rotation_z(-self.yaw) * -DVec3::from(self.position)).into(), yaw: -self.yaw }
    }
}

/// To the micrometre or microradian, which keeps printed plans short.
pub fn rounded(number: f64) -> f64 {
    (number * 1e6).round() / 1e6
}
