//! How a part moves as it opens, and how its estimate may be off.

use glam::{DAffine3, DMat3, DVec3};
use leeway_core::pose::Pose;
use rand::{Rng, RngExt};
use rand_distr::{StandardNormal, StudentT};

use super::{Articulation, Panel, Part};

/// The thickness of a front, in metres.
pub const THICKNESS: f64 = 0.02;
/// Points this near the closed front or its handle belong to the part.
const OWN_MARGIN: f64 = 0.03;
/// However wrong the estimate, a door's hinge is at least this far from its handle.
const MIN_RADIUS: f64 = 0.1;

/// What moves as a part opens: a door's panel, or as much of a drawer as stands out.
#[derive(Clone, Copy, Debug)]
pub struct MovingBox {
    /// At its middle, with the part's axes.
    pub frame: DAffine3,
    /// Its full lengths.
    pub size: DVec3,
}

impl Part {
    /// The part's frame when the share `opened` of its motion is done.
    pub fn frame(&self, opened: f64) -> DAffine3 {
        let Articulation { hinge, turn, tilt, pull } = self.articulation();
        let rotation = DMat3::from_rotation_z(opened * turn) * DMat3::from_rotation_y(opened * tilt);
        let handle = hinge + rotation * (DVec3::X * opened * pull - hinge);
        self.closed().affine() * DAffine3::from_mat3_translation(rotation, handle)
    }

    /// The part's frame before it moves.
    pub fn closed(&self) -> Pose {
        Pose { position: self.handle, yaw: self.yaw }
    }

    /// The same part, with its travel and swing scaled by `share`.
    pub fn opening(&self, share: f64) -> Self {
        Self { travel: share * self.travel, swing: share * self.swing, ..self.clone() }
    }

    /// What moves, when the share `opened` of the motion is done.
    pub fn solid(&self, opened: f64) -> MovingBox {
        let Panel { left, right, below, above } = self.panel;
        let size = DVec3::new(THICKNESS + opened * self.articulation().pull, left + right, below + above);
        let middle = DVec3::new(-self.standoff, right, above) - size / 2.0;
        MovingBox { frame: self.frame(opened) * DAffine3::from_translation(middle), size }
    }

    /// The corners of the front's face, in order around it, in the part's frame.
    pub fn corners(&self) -> [DVec3; 4] {
        let Panel { left, right, below, above } = self.panel;
        [[-left, -below], [right, -below], [right, above], [-left, above]]
            .map(|[y, z]| DVec3::new(-self.standoff, y, z))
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
        let mut part = Self { handle: pose.position, yaw: pose.yaw, sigma: None, ..self.clone() };
        if let Some(estimate) = self.radius() {
            part.set_radius((estimate + radius * sigma.radius).max(MIN_RADIUS.min(estimate)));
        }
        part
    }
}
