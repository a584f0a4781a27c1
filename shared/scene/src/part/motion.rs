//! How a part moves as it opens, and how its estimate may be off.

use glam::DVec3;
use leeway_core::pose::Pose;
use rand::{Rng, RngExt};
use rand_distr::{StandardNormal, StudentT};

use super::{Articulation, Kind, Obstacle, Part};

/// The thickness of a front, in metres.
pub const THICKNESS: f64 = 0.02;
/// Points this near the closed front or its handle belong to the part.
const OWN_MARGIN: f64 = 0.03;
/// However wrong the estimate, a door's hinge is at least this far from its handle.
const MIN_RADIUS: f64 = 0.1;

impl Part {
    /// The part's frame when the share `opened` of its motion is done.
    pub fn pose(&self, opened: f64) -> Pose {
        let Articulation { side, turn, pull } = self.articulation();
        let hinge = Pose { position: [-self.standoff, side, 0.0], yaw: opened * turn };
        self.closed().then(hinge).then(Pose { position: [self.standoff + opened * pull, -side, 0.0], yaw: 0.0 })
    }

    /// The part's frame before it moves.
    pub fn closed(&self) -> Pose {
        Pose { position: self.handle, yaw: self.yaw }
    }

    /// The same part, with its travel and swing scaled by `share`.
    pub fn opening(&self, share: f64) -> Self {
        Self { travel: share * self.travel, swing: share * self.swing, ..self.clone() }
    }

    /// What moves: a door's panel, or as much of a drawer as stands out.
    pub fn solid(&self, opened: f64) -> Obstacle {
        let panel = self.panel;
        let pulled = opened * self.articulation().pull;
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

    /// Samples a true part from the error distribution of this estimate.
    pub fn draw(&self, random: &mut impl Rng) -> Self {
        self.shifted(self.errors(random))
    }

    /// Samples standardised errors (out, right, up, yaw, radius): Student t if its sigma has `dof`, else Gaussian.
    pub fn errors(&self, random: &mut impl Rng) -> [f64; 5] {
        match self.sigma.and_then(|sigma| StudentT::new(sigma.dof?).ok()) {
            Some(heavy) => std::array::from_fn(|_| random.sample(heavy)),
            None => std::array::from_fn(|_| random.sample(StandardNormal)),
        }
    }

    /// An exact part, moved by these multiples of this one's sigmas.
    pub fn shifted(&self, [out, right, up, yaw, radius]: [f64; 5]) -> Self {
        let sigma = self.sigma.unwrap_or_default();
        let error = Pose { position: [out * sigma.out, right * sigma.right, up * sigma.up], yaw: yaw * sigma.yaw };
        let pose = self.closed().then(error);
        let mut panel = self.panel;
        let moved = |side: f64| (side + radius * sigma.radius).max(MIN_RADIUS.min(side));
        match self.kind {
            Kind::Drawer => {}
            Kind::LeftHinged => panel.left = moved(panel.left),
            Kind::RightHinged => panel.right = moved(panel.right),
        }
        Self { handle: pose.position, yaw: pose.yaw, panel, sigma: None, ..self.clone() }
    }
}
