//! A robot as plain numbers to draw, so that a viewer needs no kinematics.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use leeway_core::pose::Pose;
use serde::{Deserialize, Serialize};

use super::spheres::SphereGroup;
use super::{BaseKind, Mount, Robot};

const CIRCLE_CORNERS: u8 = 32;
/// A fixed base is drawn on a plate of this radius.
const PLATE_RADIUS: f32 = 0.12;

/// A robot's shape.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// What plans call it; `None` for the built-in one.
    pub name: Option<String>,
    /// Spheres that lie close together, with the link whose frame they are in. Each is a centre and then a radius.
    pub clusters: Vec<(usize, Vec<[f32; 4]>)>,
    /// Its links with the root at the origin, and every joint as near to zero as it goes.
    pub rest: Placement,
    /// What the root link stands on.
    pub base: BaseKind,
    /// That base from above, in the root link's frame.
    pub outline: Vec<[f32; 2]>,
}

/// Each link's frame in the scene, from the root: its three axes and then its origin.
pub type Placement = Vec<[f32; 12]>;

impl Robot {
    /// Its shape, for a robot that is parked.
    pub fn figure(&self) -> Figure {
        let cluster = |group: &SphereGroup| {
            let spheres = group.spheres.iter().map(|sphere| Vec3::from(sphere.center).extend(sphere.radius).into());
            (group.link, spheres.collect())
        };
        let circle = |radius: f32| {
            let angles = (0..CIRCLE_CORNERS).map(|corner| TAU * f32::from(corner) / f32::from(CIRCLE_CORNERS));
            angles.map(|angle| (Vec2::from_angle(angle) * radius).into()).collect()
        };
        let outline = match self.mount {
            Mount::Column(column) => circle(column.radius),
            Mount::Fixed(_) => circle(PLATE_RADIUS),
            Mount::Wheeled(wheels) => wheels.footprint.corners().map(Into::into).into(),
        };
        Figure {
            name: self.name.clone(),
            clusters: self.groups.iter().map(cluster).collect(),
            rest: self.placement(Pose { position: [0.0; 3], yaw: 0.0 }, &vec![0.0; self.arm().len()]),
            base: self.mount.kind(),
            outline,
        }
    }

    /// Where the links of its [`Figure`] are, with the root at `base` and the arm at one of a plan's rows.
    pub fn placement(&self, base: Pose, row: &[f32]) -> Placement {
        let links = self.posture(&self.with_arm(row.iter().copied())).base_from_link;
        let base = base.affine().as_affine3a();
        links[..=self.axes.len()].iter().map(|&link| (base * link).to_cols_array()).collect()
    }
}
