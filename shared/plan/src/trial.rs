//! The two halves of one trial, in the planner's frame: where the robot starts, and how the part moves.

use glam::{DVec2, Vec2};
use leeway_core::pose::Pose;
use leeway_scene::{HandleAxis, Panel, Part};

use crate::collision::world::{Solid, World};
use crate::robot::Joints;
use leeway_scene::{Articulation, THICKNESS};

/// How many waypoints a plan has: from closed to open, evenly spaced.
pub const WAYPOINTS: usize = 10;

/// One part's waypoints in a [`World`]'s frame.
#[derive(Clone, Debug)]
pub struct Motion {
    /// The tool point and the moving solid at each waypoint, and the tool point halfway from the one before.
    pub(crate) steps: [([f32; 3], Solid, [f32; 3]); WAYPOINTS],
    /// 1 if the fingers close along the part's y, and 0 if along z.
    pub(crate) sideways: f32,
}

impl Motion {
    /// From closed to open. `part` is in the scene's frame.
    pub fn new(world: &World, part: &Part) -> Self {
        Self::over(world, part, [0.0, 1.0], 0.0)
    }

    /// Between two shares of the part's motion, while the tool backs away from the handle by `back` in all.
    pub fn over(world: &World, part: &Part, [from, to]: [f64; 2], back: f64) -> Self {
        let Articulation { side, turn, pull } = part.articulation();
        let Panel { left, right, below, above } = part.panel;
        let Pose { position: [x, y, z], yaw } = world.local_from_scene.then(part.closed());
        let hinge = DVec2::new(x, y) + DVec2::from_angle(yaw).rotate(DVec2::new(-part.standoff, side));
        let half_step = 0.5 / (WAYPOINTS - 1) as f64;
        let half_turn = DVec2::from_angle(half_step * (to - from) * turn);
        let mut heading = DVec2::from_angle(yaw + (from - half_step * (to - from)) * turn);
        let steps = std::array::from_fn(|waypoint| {
            let place = |heading: DVec2, out: f64, across: f64, up: f64| {
                (hinge + heading.rotate(DVec2::new(out, across - side))).extend(z + up).as_vec3().to_array()
            };
            let pulled = |along: f64| pull * (from + along * (to - from));
            let tool =
                |heading: DVec2, along: f64| place(heading, part.standoff + pulled(along) + along * back, 0.0, 0.0);
            let along = 2.0 * half_step * waypoint as f64;
            let before = heading;
            let now = heading.rotate(half_turn);
            heading = now.rotate(half_turn);
            let solid = Solid {
                center: place(now, (pulled(along) - THICKNESS) / 2.0, (right - left) / 2.0, (above - below) / 2.0),
                half: [THICKNESS + pulled(along), left + right, below + above].map(|size| size as f32 / 2.0),
                sin: now.y as f32,
                cos: now.x as f32,
            };
            (tool(now, along), solid, tool(before, along - half_step))
        });
        Self { steps, sideways: f32::from(part.handle_axis == HandleAxis::Vertical) }
    }

    pub(crate) fn solids(&self) -> impl Iterator<Item = &Solid> {
        self.steps.iter().map(|(_, solid, _)| solid)
    }
}

/// A place to park and a seed for the arm, as the search handles them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    /// In the scene's frame.
    pub base: Pose,
    /// Within the joint limits.
    pub seed: Joints,
}

/// A [`Setup`] in a [`World`]'s frame. Its column is taken to fit.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    pub(crate) top: [f32; 3],
    /// The heading's cosine and sine.
    pub(crate) heading: Vec2,
    pub(crate) seed: Joints,
}

impl Start {
    /// Moves the setup into the world's frame.
    pub fn new(world: &World, Setup { base, seed }: Setup) -> Self {
        let Pose { position, yaw } = world.local_from_scene.then(base);
        Self { top: position.map(|x| x as f32), heading: DVec2::from_angle(yaw).as_vec2(), seed }
    }

    pub(crate) fn displaced(self, Displacement { shift, turn, orbit }: Displacement) -> Self {
        let [x, y, z] = self.top;
        let top = orbit.rotate(Vec2::new(x, y) + shift).extend(z).into();
        Self { top, heading: orbit.rotate(self.heading.rotate(turn)), ..self }
    }
}

/// How a base lies other than planned in a [`World`]. An angle is given by its cosine and sine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Displacement {
    /// Along the floor.
    pub shift: Vec2,
    /// About the base itself.
    pub turn: Vec2,
    /// About the world's origin, after those.
    pub orbit: Vec2,
}
