//! A scene's obstacles around one part, in a frame on the floor under its handle with x out of its face.
//! Single precision is ample there, wherever the scene's own origin lies.

use glam::{DVec3, Vec2, Vec3};
use leeway_core::pose::Pose;
use leeway_scene::{Obstacle, Part, Scene};

use crate::collision::cloud::{Cloud, POINT_RADIUS};
use crate::collision::other_parts;
use crate::collision::seen_floor::SeenFloor;
use crate::robot::{Footprint, Mount, Robot, Wheels};

/// No piece of a robot that holds the handle is farther from it than this, beyond the arm's reach.
const PAST_REACH: f64 = 1.4;
/// Kept between the column and any box, to cover rounding.
pub(crate) const COLUMN_GAP: f32 = 5e-4;
/// A wheeled base may be said to stand this far over or under the floor, as a rounded pose does.
const MAX_HOVER: f64 = 5e-3;

/// A box in single precision, turned about z and then tilted about its own y.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid {
    pub center: [f32; 3],
    pub half: [f32; 3],
    pub sin: f32,
    pub cos: f32,
    /// The tilt's cosine and sine. Only a part with a level hinge has one.
    pub tilt: Vec2,
}

/// An [`Obstruction`] in a [`World`]'s frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Blocker {
    Floor,
    /// By its place in the scene's `boxes`, which the other parts' solids follow.
    Box(usize),
    Point(Vec3),
}

/// Something of a scene that is in the way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstruction {
    /// The floor.
    Floor,
    /// A box, by its place in the scene's `boxes`.
    Box(usize),
    /// One of the scene's points, or the middle of another part's handle or front, in the scene's frame.
    Point([f64; 3]),
}

/// What the arm must not touch.
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) local_from_scene: Pose,
    pub(crate) solids: Vec<Solid>,
    /// Each solid's number as a [`Blocker::Box`].
    pub(crate) numbers: Vec<usize>,
    /// The middle of each solid that is of another part, by its number, in the scene's frame.
    of_parts: Vec<(usize, [f64; 3])>,
    pub(crate) cloud: Cloud,
    seen_floor: Option<SeenFloor>,
}

impl World {
    /// Leaves out the points that are `part`'s own, and whatever the robot can't come near.
    pub fn new(scene: &Scene, part: &Part, robot: &Robot) -> Self {
        let local_from_scene = Pose { position: [part.handle[0], part.handle[1], 0.0], yaw: part.yaw }.inverse();
        let handle = DVec3::Z * part.handle[2];
        let kinds = part.likely_kinds().into_iter().map(|(kind, _)| kind).chain([part.kind]);
        let farthest = kinds.map(|kind| Part { kind, ..part.clone() }).flat_map(|part| {
            (0..=8).map(move |step| part.frame(f64::from(step) / 8.0).translation.distance(part.handle.into()))
        });
        let span = f64::from(robot.reach) + PAST_REACH + farthest.fold(0.0, f64::max).min(2.0);
        let transform = local_from_scene.affine();
        let points = scene.points.iter().map(|&point| transform.transform_point3(Vec3::from(point).into()));
        let on_flush_handle = other_parts::on_flush_handle(scene, part, robot);
        let counts = |point: DVec3| point.abs().max_element() < span && !part.owns(point) && !on_flush_handle(point);
        let points = points.filter(|&point| counts(point - handle));
        let seen_floor = scene.floor.free.clone().map(SeenFloor::new);
        let widest = robot.groups.iter().map(|group| group.bound.radius).fold(0.0, f32::max);
        let cloud = Cloud::new(&points.map(|point| point.as_vec3().into()).collect::<Vec<_>>(), widest);
        let others: Vec<Obstacle> = other_parts::solids(scene, part).collect();
        let of_parts = (scene.boxes.len()..).zip(others.iter().map(|solid| solid.center)).collect();
        let mut world = Self { local_from_scene, solids: Vec::new(), numbers: Vec::new(), of_parts, cloud, seen_floor };
        let solids = scene.boxes.iter().chain(&others).map(|obstacle| world.solid(obstacle)).enumerate();
        (world.numbers, world.solids) =
            solids.filter(|(_, solid)| f64::from(solid.distance_from_above(Vec2::ZERO)) < span).collect();
        world
    }

    fn solid(&self, obstacle: &Obstacle) -> Solid {
        let pose = self.local_from_scene.then(Pose { position: obstacle.center, yaw: obstacle.yaw });
        Solid {
            center: pose.position.map(|x| x as f32),
            half: obstacle.size.map(|side| side as f32 / 2.0),
            sin: pose.yaw.sin() as f32,
            cos: pose.yaw.cos() as f32,
            tilt: Vec2::X,
        }
    }

    /// Whether the robot's column, under this point of this world's frame, has room and a height that it can take.
    pub(crate) fn column_fits(&self, robot: &Robot, top: Vec3) -> bool {
        let Some(column) = robot.column() else { return true };
        let reach = column.radius + POINT_RADIUS;
        let mut near = Vec::new();
        if !(column.heights[0] - 1e-6..=column.heights[1] + 1e-6).contains(&top.z.into())
            || self.solids.iter().any(|solid| solid.touches_column(top, column.radius))
        {
            return false;
        }
        self.cloud.near((top - reach).with_z(0.0), (top + reach).with_z(top.z + POINT_RADIUS), &mut near);
        let inside = |point: Vec3| {
            point.z > 0.0 && point.z < top.z + POINT_RADIUS && (point - top).truncate().length_squared() < reach * reach
        };
        !near.into_iter().flatten().any(|&point| inside(point.into()))
    }

    /// Whether the robot's base has room where it starts, and a height that it can take.
    pub(crate) fn base_fits(&self, robot: &Robot, top: Vec3, heading: Vec2) -> bool {
        let Some(Wheels { footprint, height, .. }) = robot.mount.wheels() else { return self.column_fits(robot, top) };
        let unturn = Vec2::new(heading.x, -heading.y);
        let from_base = |point: Vec3| unturn.rotate((point - top).truncate());
        let blocks = |solid: &Solid| {
            let [center, half] = [solid.center, solid.half].map(Vec3::from);
            let along = unturn.rotate(Vec2::new(solid.cos, solid.sin));
            center.z - half.z < Footprint::HEIGHT
                && center.z + half.z > COLUMN_GAP
                && footprint.overlaps(from_base(center), half.truncate() + COLUMN_GAP, along)
        };
        if (f64::from(top.z) - height).abs() > MAX_HOVER || self.solids.iter().any(blocks) {
            return false;
        }
        if self.cloud.is_empty() {
            return true;
        }
        let reach = footprint.radius() + POINT_RADIUS;
        let mut near = Vec::new();
        self.cloud.near((top - reach).with_z(0.0), (top + reach).with_z(Footprint::HEIGHT), &mut near);
        let inside = |point: Vec3| {
            point.z > 0.0 && point.z < Footprint::HEIGHT && footprint.holds(from_base(point), POINT_RADIUS)
        };
        !near.into_iter().flatten().any(|&point| inside(point.into()))
    }

    /// The obstacle or floor that is nearest a place in this world's frame, if one is within `reach`, and its distance.
    pub(crate) fn nearest(&self, place: Vec3, reach: f32) -> Option<(f32, Blocker)> {
        let floor = (place.z < reach).then_some((place.z, Blocker::Floor));
        self.nearest_obstacle(place, reach).into_iter().chain(floor).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// As [`Self::nearest`], without the floor.
    pub(crate) fn nearest_obstacle(&self, place: Vec3, reach: f32) -> Option<(f32, Blocker)> {
        let mut near = Vec::new();
        self.cloud.near(place - reach - POINT_RADIUS, place + reach + POINT_RADIUS, &mut near);
        let points = near.into_iter().flatten().map(|&point| Vec3::from(point));
        let points = points.map(|point| (point.distance(place) - POINT_RADIUS, Blocker::Point(point)));
        let solids =
            self.solids.iter().zip(&self.numbers).map(|(it, &number)| (it.distance(place), Blocker::Box(number)));
        points.chain(solids).filter(|(distance, _)| *distance < reach).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// A blocker as the scene knows it.
    pub(crate) fn obstruction(&self, blocker: Blocker) -> Obstruction {
        match blocker {
            Blocker::Floor => Obstruction::Floor,
            Blocker::Box(number) => self
                .of_parts
                .iter()
                .find(|it| it.0 == number)
                .map_or(Obstruction::Box(number), |it| Obstruction::Point(it.1)),
            Blocker::Point(point) => {
                Obstruction::Point(self.local_from_scene.inverse().affine().transform_point3(point.into()).into())
            }
        }
    }

    /// Whether the floor under the base was seen to be clear, or the scene doesn't say what was seen.
    pub(crate) fn stands_on_seen_floor(&self, mount: &Mount, base: Pose) -> bool {
        self.seen_floor.as_ref().is_none_or(|floor| floor.bears(mount, base))
    }
}

impl Solid {
    pub fn distance(&self, point: Vec3) -> f32 {
        let [out, right] = self.unturned(point.truncate()).to_array();
        let [out, up] = self.tilt.rotate(Vec2::new(out, point.z - self.center[2])).to_array();
        (Vec3::new(out, right, up).abs() - Vec3::from(self.half)).max(Vec3::ZERO).length()
    }

    /// Whether the upright box around it touches an upright cylinder on the floor.
    pub fn touches_column(&self, top: Vec3, radius: f32) -> bool {
        (self.center[2] - top.z / 2.0).abs() < self.upright_half().z + top.z / 2.0 + COLUMN_GAP
            && self.distance_from_above(top.truncate()) < radius + COLUMN_GAP
    }

    pub fn distance_from_above(&self, point: Vec2) -> f32 {
        (self.unturned(point).abs() - self.upright_half().truncate()).max(Vec2::ZERO).length()
    }

    /// The half sizes of the least upright box around it.
    pub fn upright_half(&self) -> Vec3 {
        let [x, y, z] = self.half;
        let [cos, sin] = self.tilt.abs().to_array();
        Vec3::new(cos * x + sin * z, y, sin * x + cos * z)
    }

    /// A place on the floor, from the box's middle and along its heading.
    fn unturned(&self, point: Vec2) -> Vec2 {
        Vec2::new(self.cos, -self.sin).rotate(point - Vec2::from_slice(&self.center))
    }
}
