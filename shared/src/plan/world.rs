//! A scene's obstacles around one part, in a frame on the floor under its handle with x out of its face.
//! Single precision is ample there, wherever the scene's own origin lies.

use glam::{DVec3, Vec2, Vec3};

use super::cloud::{Cloud, POINT_RADIUS};
use super::motion::Pose;
use crate::robot::COLUMN_RADIUS;
use crate::scene::{FreeFloor, Obstacle, Panel, Part, Scene};

/// No piece of a robot that holds the handle is farther from it than this.
const ROBOT_SPAN: f64 = 2.2;
/// Kept between the column and any box, to cover rounding.
pub(super) const COLUMN_GAP: f32 = 5e-4;

/// A box in single precision.
#[derive(Clone, Copy, Debug)]
pub(super) struct Solid {
    pub center: [f32; 3],
    pub half: [f32; 3],
    pub sin: f32,
    pub cos: f32,
}

/// What the arm must not touch.
#[derive(Clone, Debug)]
pub struct World {
    pub(super) local_from_scene: Pose,
    pub(super) solids: Vec<Solid>,
    pub(super) cloud: Cloud,
    free_floor: Option<FreeFloor>,
}

impl World {
    /// Leaves out the points that are `part`'s own, and whatever the robot can't come near.
    pub fn new(scene: &Scene, part: &Part) -> Self {
        let local_from_scene = Pose { position: [part.handle[0], part.handle[1], 0.0], yaw: part.yaw }.inverse();
        let handle = DVec3::Z * part.handle[2];
        let farthest =
            (0..=8).map(|step| DVec3::from(part.pose(f64::from(step) / 8.0).position).distance(part.handle.into()));
        let span = ROBOT_SPAN + farthest.fold(0.0, f64::max).min(ROBOT_SPAN);
        let transform = local_from_scene.affine();
        let points = scene.points.iter().map(|&point| transform.transform_point3(Vec3::from(point).into()));
        let points = points.filter(|&point| (point - handle).abs().max_element() < span && !part.owns(point - handle));
        let mut free_floor = scene.floor.free.clone();
        free_floor.iter_mut().for_each(|free| free.cells.sort_unstable());
        let cloud = Cloud::new(points.map(|point| point.as_vec3().into()).collect());
        let mut world = Self { local_from_scene, solids: Vec::new(), cloud, free_floor };
        let solids = scene.boxes.iter().map(|obstacle| world.solid(obstacle));
        world.solids = solids.filter(|solid| f64::from(solid.distance_from_above(Vec2::ZERO)) < span).collect();
        world
    }

    pub(super) fn solid(&self, obstacle: &Obstacle) -> Solid {
        let pose = self.local_from_scene.then(Pose { position: obstacle.center, yaw: obstacle.yaw });
        Solid {
            center: pose.position.map(|x| x as f32),
            half: obstacle.size.map(|side| side as f32 / 2.0),
            sin: pose.yaw.sin() as f32,
            cos: pose.yaw.cos() as f32,
        }
    }

    /// Whether the column under this base touches no obstacle.
    pub fn column_fits(&self, base: Pose) -> bool {
        let top = DVec3::from(self.local_from_scene.then(base).position).as_vec3();
        !self.touches_post(top, 0.0, COLUMN_RADIUS)
    }

    /// The share of its motion at which the part's own front first meets an obstacle. The front is taken a little
    /// small, and only where it is clear of the units beside it and their handles, so that noise doesn't trip this.
    pub fn stops_at(&self, part: &Part) -> Option<f64> {
        const STEPS: u32 = 40;
        const INSET: f64 = 0.03;
        const CLEAR_OF_UNITS: f64 = 0.05;
        let Panel { left, right, below, above } = part.panel;
        let places =
            (0..=((left + right - 2.0 * INSET) / 0.02) as u32).map(|step| INSET - left + 0.02 * f64::from(step));
        let bottom = (part.handle[2] - below + INSET) as f32;
        (1..=STEPS).map(|step| f64::from(step) / f64::from(STEPS)).find(|&opened| {
            let frame = self.local_from_scene.then(part.pose(opened)).affine();
            let tops = places.clone().map(|y| frame.transform_point3(DVec3::new(-part.standoff, y, above - INSET)));
            tops.filter(|top| top.x > CLEAR_OF_UNITS).any(|top| self.touches_post(top.as_vec3(), bottom, 0.01))
        })
    }

    /// Whether an upright cylinder touches an obstacle. `top` is in this world's frame.
    fn touches_post(&self, top: Vec3, bottom: f32, radius: f32) -> bool {
        let touches = |solid: &Solid| {
            (solid.center[2] - (top.z + bottom) / 2.0).abs() < solid.half[2] + (top.z - bottom) / 2.0 + COLUMN_GAP
                && solid.distance_from_above(top.truncate()) < radius + COLUMN_GAP
        };
        let (reach, mut near) = (radius + POINT_RADIUS, Vec::new());
        self.cloud.near((top - reach).with_z(bottom), (top + reach).with_z(top.z + POINT_RADIUS), &mut near);
        let inside = |point: Vec3| {
            point.z > bottom && point.z < top.z + POINT_RADIUS && (point - top).truncate().length() < reach
        };
        self.solids.iter().any(touches) || near.into_iter().flatten().any(|&point| inside(point.into()))
    }

    /// Whether every cell whose middle lies under the column was seen to be clear floor.
    pub fn stands_on_seen_floor(&self, base: Pose) -> bool {
        let Some(FreeFloor { cell, cells }) = &self.free_floor else { return true };
        let [x, y, radius] = [base.position[0], base.position[1], f64::from(COLUMN_RADIUS)].map(|metres| metres / cell);
        let span = |middle: f64| (middle - radius).floor() as i32..=(middle + radius).floor() as i32;
        let under = |&[i, j]: &[i32; 2]| (f64::from(i) + 0.5 - x).hypot(f64::from(j) + 0.5 - y) <= radius.max(0.71);
        span(x).flat_map(|i| span(y).map(move |j| [i, j])).filter(under).all(|cell| cells.binary_search(&cell).is_ok())
    }
}

impl Solid {
    fn distance_from_above(&self, point: Vec2) -> f32 {
        let local = Vec2::new(self.cos, -self.sin).rotate(point - Vec2::from_slice(&self.center));
        (local.abs() - Vec2::from_slice(&self.half)).max(Vec2::ZERO).length()
    }
}
