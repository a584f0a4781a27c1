//! The two halves of one trial, in the planner's frame: where the robot starts, and how the part moves.

use glam::{DVec2, DVec3, Vec2, Vec3};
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
    /// Whether the part has a level hinge.
    pub(crate) tilts: bool,
    /// 1 if a base that has joints may use them, and 0 while the hand comes in or backs away.
    pub(crate) drives: f32,
}

impl Motion {
    /// From closed to open. `part` is in the scene's frame.
    pub fn new(world: &World, part: &Part) -> Self {
        Self::over(world, part, [0.0, 1.0], 0.0)
    }

    /// Between two shares of the part's motion, while the tool backs away from the handle by `back` in all.
    pub fn over(world: &World, part: &Part, [from, to]: [f64; 2], back: f64) -> Self {
        let Articulation { hinge, turn, tilt, pull } = part.articulation();
        let Panel { left, right, below, above } = part.panel;
        let closed = world.local_from_scene.then(part.closed());
        let half_step = 0.5 / (WAYPOINTS - 1) as f64;
        let facing = Attitude::new(closed.yaw, 0.0);
        let pivot = DVec3::from(closed.position) + facing.rotate(hinge);
        let half_turn = Attitude::new(half_step * (to - from) * turn, half_step * (to - from) * tilt);
        let first = from - half_step * (to - from);
        let mut attitude = facing.plus(Attitude::new(first * turn, first * tilt));
        let place = |attitude: Attitude, point: DVec3| (pivot + attitude.rotate(point - hinge)).as_vec3().to_array();
        let pulled = |along: f64| pull * (from + along * (to - from));
        let tool = |attitude: Attitude, along: f64| place(attitude, DVec3::X * (pulled(along) + along * back));
        let steps = std::array::from_fn(|waypoint| {
            let along = 2.0 * half_step * waypoint as f64;
            let before = attitude;
            let now = before.plus(half_turn);
            attitude = now.plus(half_turn);
            let size = DVec3::new(THICKNESS + pulled(along), left + right, below + above);
            let solid = Solid {
                center: place(now, DVec3::new(pulled(along) - part.standoff, right, above) - size / 2.0),
                half: (size / 2.0).as_vec3().into(),
                sin: now.heading.y as f32,
                cos: now.heading.x as f32,
                tilt: now.tilt.as_vec2(),
            };
            (tool(now, along), solid, tool(before, along - half_step))
        });
        Self {
            steps,
            sideways: f32::from(part.handle_axis == HandleAxis::Vertical),
            tilts: part.kind.has_level_hinge(),
            drives: f32::from(back == 0.0),
        }
    }

    pub(crate) fn solids(&self) -> impl Iterator<Item = &Solid> {
        self.steps.iter().map(|(_, solid, _)| solid)
    }
}

/// A heading about z, and then a tilt about the turned y, each by its cosine and sine.
#[derive(Clone, Copy)]
struct Attitude {
    heading: DVec2,
    tilt: DVec2,
}

impl Attitude {
    fn new(heading: f64, tilt: f64) -> Self {
        Self { heading: DVec2::from_angle(heading), tilt: DVec2::from_angle(tilt) }
    }

    /// Adds the headings, and the tilts.
    fn plus(self, other: Self) -> Self {
        Self { heading: self.heading.rotate(other.heading), tilt: self.tilt.rotate(other.tilt) }
    }

    fn rotate(self, vector: DVec3) -> DVec3 {
        let [up, out] = self.tilt.rotate(DVec2::new(vector.z, vector.x)).to_array();
        self.heading.rotate(DVec2::new(out, vector.y)).extend(up)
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

/// A [`Setup`] in a [`World`]'s frame. Its base is taken to fit.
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
        let shifted = Vec3::from(self.top) + shift;
        let top = orbit.rotate(shifted.truncate()).extend(shifted.z).into();
        Self { top, heading: orbit.rotate(self.heading.rotate(turn)), ..self }
    }
}

/// How a base lies other than planned in a [`World`]. An angle is given by its cosine and sine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Displacement {
    /// It is along the floor, unless a photo misplaced the whole room.
    pub shift: Vec3,
    /// About the base itself.
    pub turn: Vec2,
    /// About the world's origin, after those.
    pub orbit: Vec2,
}
