//! How a part moves as it opens, and how its estimate may be off.

use glam::{DAffine3, DQuat, DVec3};
use rand::Rng;
use rand::RngExt;
use rand_distr::{StandardNormal, StudentT};

use crate::scene::{Kind, Obstacle, Part};

/// Of a front.
const THICKNESS: f64 = 0.02;
/// Points this near the closed front or its handle belong to the part.
const OWN_MARGIN: f64 = 0.03;
/// However wrong the estimate, a door's hinge is at least this far from its handle.
const LEAST_RADIUS: f64 = 0.1;

/// A place and a heading about z.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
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
        Self { position: self.affine().transform_point3(local.position.into()).into(), yaw: self.yaw + local.yaw }
    }

    /// The parent's pose in this frame.
    pub fn inverse(self) -> Self {
        Self { position: (DQuat::from_rotation_z(-self.yaw) * -DVec3::from(self.position)).into(), yaw: -self.yaw }
    }
}

impl Part {
    /// The part's frame when the share `opened` of its motion is done.
    pub fn pose(&self, opened: f64) -> Pose {
        let closed = Pose { position: self.handle, yaw: self.yaw };
        let (side, turn) = match self.kind {
            Kind::Drawer => return closed.then(Pose { position: [opened * self.travel, 0.0, 0.0], yaw: 0.0 }),
            Kind::LeftHinged => (-self.panel.left, -1.0),
            Kind::RightHinged => (self.panel.right, 1.0),
        };
        let hinge = Pose { position: [-self.standoff, side, 0.0], yaw: turn * opened * self.swing };
        closed.then(hinge).then(Pose { position: [self.standoff, -side, 0.0], yaw: 0.0 })
    }

    /// What moves: a door's panel, or as much of a drawer as stands out.
    pub fn solid(&self, opened: f64) -> Obstacle {
        let (panel, pulled) = (self.panel, if self.kind == Kind::Drawer { opened * self.travel } else { 0.0 });
        let size = [THICKNESS + pulled, panel.left + panel.right, panel.below + panel.above];
        let position =
            [-self.standoff - size[0] / 2.0, (panel.right - panel.left) / 2.0, (panel.above - panel.below) / 2.0];
        let middle = self.pose(opened).then(Pose { position, yaw: 0.0 });
        Obstacle { center: middle.position, size, yaw: middle.yaw }
    }

    /// Whether a point, in the closed part's frame, is of its front or handle and so moves with it.
    pub fn owns(&self, local: DVec3) -> bool {
        let low = DVec3::new(-self.standoff, -self.panel.left, -self.panel.below);
        let high = DVec3::new(0.0, self.panel.right, self.panel.above);
        local.cmpgt(low - OWN_MARGIN).all() && local.cmplt(high + OWN_MARGIN).all()
    }

    /// A part that this estimate may really be, by its full error.
    pub fn draw(&self, random: &mut impl Rng) -> Self {
        match self.sigma.and_then(|sigma| StudentT::new(sigma.dof?).ok()) {
            Some(heavy) => self.shifted(std::array::from_fn(|_| random.sample(heavy))),
            None => self.draw_gaussian(random, 1.0),
        }
    }

    /// UAP's sample: Gaussian, with each deviation times `lambda`.
    pub fn draw_gaussian(&self, random: &mut impl Rng, lambda: f64) -> Self {
        self.shifted(std::array::from_fn(|_| lambda * random.sample::<f64, _>(StandardNormal)))
    }

    /// Moved by these multiples of its sigmas.
    fn shifted(&self, [out, right, up, yaw, radius]: [f64; 5]) -> Self {
        let sigma = self.sigma.unwrap_or_default();
        let error = Pose { position: [out * sigma.out, right * sigma.right, up * sigma.up], yaw: yaw * sigma.yaw };
        let (pose, mut panel) = (self.pose(0.0).then(error), self.panel);
        let moved = |side: f64| (side + radius * sigma.radius).max(LEAST_RADIUS.min(side));
        match self.kind {
            Kind::Drawer => {}
            Kind::LeftHinged => panel.left = moved(panel.left),
            Kind::RightHinged => panel.right = moved(panel.right),
        }
        Self { handle: pose.position, yaw: pose.yaw, panel, sigma: None, ..self.clone() }
    }
}
