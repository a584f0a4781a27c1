//! What one depth frame shows of a scene of boxes.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat3, DMat4, DVec3};
use leeway_core::pose::Pose;
use leeway_scene::{Camera, Floor, FloorSource, FreeFloor, Obstacle, Scene};
use rand::{Rng, RngExt};

const MAX_DEPTH: f64 = 4.0;
/// As in a lifted frame.
const FLOOR_CELL: f64 = 0.05;

/// A depth camera, and how its readings are thinned.
#[derive(Clone, Copy, Debug)]
pub struct Sensor {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// In pixels.
    pub focal: f64,
    /// One reading is kept in each cube of this side.
    pub voxel: f64,
}

impl Sensor {
    /// 87 by 58 degrees, as is usual on a robot, and thinned as a lifted frame is.
    pub const USUAL: Self = Self { size: [320, 188], focal: 169.0, voxel: 0.02 };
}

/// A box in its own frame.
struct Block(DAffine3, DVec3);

impl Block {
    fn new(&Obstacle { center, size, yaw }: &Obstacle) -> Self {
        Self(Pose { position: center, yaw }.inverse().affine(), DVec3::from(size) / 2.0)
    }

    /// How many lengths of `ray` lie between `eye` and the box; 0 from inside it.
    fn hit(&self, eye: DVec3, ray: DVec3) -> Option<f64> {
        let eye = self.0.transform_point3(eye);
        let ray = self.0.transform_vector3(ray);
        let [a, b] = [-self.1, self.1].map(|corner| (corner - eye) / ray);
        Some(a.min(b).max_element().max(0.0)).filter(|&enters| enters <= a.max(b).min_element())
    }
}

/// The scene with points in place of its boxes, from a random place that has the first part's handle in view.
pub fn partial_view(scene: &Scene, Sensor { size, focal, voxel }: Sensor, random: &mut impl Rng) -> Option<Scene> {
    let part = scene.parts.first()?;
    let blocks = scene.boxes.iter().map(Block::new).collect::<Vec<_>>();
    let nearest =
        |eye: DVec3, ray: DVec3| blocks.iter().filter_map(|block| block.hit(eye, ray)).fold(f64::MAX, f64::min);
    let handle = DVec3::from(part.handle);
    let mut eyes = (0..100).map(|_| {
        let offset = DVec3::new(random.random_range(1.4..2.2), random.random_range(-0.8..0.8), 0.0);
        part.closed().affine().transform_point3(offset).with_z(random.random_range(1.1..1.5))
    });
    let eye = eyes.find(|&eye| nearest(eye, handle - eye) > 1.0)?;
    let forward = (handle.with_z(0.5 * handle.z) - eye).normalize();
    let right = forward.cross(DVec3::Z).normalize();
    let turn = DMat3::from_cols(right, forward.cross(right), forward);

    let [cx, cy] = size.map(|side| f64::from(side) / 2.0);
    let mut cubes = BTreeSet::new();
    let mut points = Vec::new();
    let mut seen = BTreeSet::new();
    let mut covered = BTreeSet::new();
    for (x, y) in (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (f64::from(x) + 0.5, f64::from(y) + 0.5))) {
        let ray = turn * DVec3::new((x - cx) / focal, (y - cy) / focal, 1.0);
        let to_box = nearest(eye, ray);
        let to_floor = if ray.z < 0.0 { -eye.z / ray.z } else { f64::MAX };
        let point = eye + ray * to_box.min(to_floor);
        let cell = (point.truncate() / FLOOR_CELL).floor().as_ivec2().to_array();
        if to_floor < to_box.min(MAX_DEPTH) {
            seen.insert(cell);
        } else if to_box < MAX_DEPTH && cubes.insert((point / voxel).floor().as_ivec3().to_array()) {
            covered.insert(cell);
            points.push(point.as_vec3().into());
        }
    }
    let free = FreeFloor { cell: FLOOR_CELL, cells: seen.difference(&covered).copied().collect() };
    let world_from_camera = DMat4::from_mat3_translation(turn, eye).transpose().to_cols_array_2d();
    Some(Scene {
        parts: scene.parts.clone(),
        points,
        floor: Floor { source: FloorSource::Seen, sigma: None, free: Some(free) },
        camera: Some(Camera { size, intrinsics: [focal, focal, cx, cy], distortion: None, world_from_camera }),
        ..Scene::default()
    })
}
