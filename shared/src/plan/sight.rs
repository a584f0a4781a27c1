//! Which space the camera saw to be empty: what lies in its view, and before the surface that it met there.

use glam::{Affine3A, DVec3, Vec2, Vec3};

use super::motion::Pose;
use crate::scene::Scene;

/// The depth image that is made from the scene has this many pixels a side.
const SIDE: usize = 64;
/// Half the distance between neighbouring points of a scene, or a little more.
const POINT_SPREAD: f32 = 0.015;

/// A coarse depth image.
#[derive(Clone, Debug)]
pub(super) struct Sight {
    camera_from_local: Affine3A,
    focal: Vec2,
    middle: Vec2,
    /// Infinite where nothing was met.
    depths: Vec<f32>,
}

impl Sight {
    /// `None` unless the scene has a camera, and points that it may have measured.
    pub fn new(scene: &Scene, local_from_scene: Pose) -> Option<Self> {
        let camera = scene.camera.filter(|_| !scene.points.is_empty())?;
        let camera_from_scene = camera.pose().inverse();
        let ([fx, fy, cx, cy], scale) =
            (camera.intrinsics.map(|it| it as f32), SIDE as f32 / glam::UVec2::from(camera.size).as_vec2());
        let mut sight = Self {
            camera_from_local: (camera_from_scene * local_from_scene.inverse().affine()).as_affine3a(),
            focal: Vec2::new(fx, fy) * scale,
            middle: Vec2::new(cx, cy) * scale,
            depths: vec![f32::INFINITY; SIDE * SIDE],
        };
        let mut meet =
            |point: DVec3, spread: f32| sight.meet(camera_from_scene.transform_point3(point).as_vec3(), spread);
        scene.points.iter().for_each(|&point| meet(Vec3::from(point).into(), POINT_SPREAD));
        if let Some(free) = &scene.floor.free {
            let middle = |[i, j]: [i32; 2]| DVec3::new(f64::from(i) + 0.5, f64::from(j) + 0.5, 0.0) * free.cell;
            free.cells.iter().for_each(|&cell| meet(middle(cell), 0.6 * free.cell as f32));
        }
        Some(sight)
    }

    fn pixel(&self, seen: Vec3) -> Vec2 {
        seen.truncate() / seen.z * self.focal + self.middle
    }

    fn meet(&mut self, seen: Vec3, spread: f32) {
        if seen.z > 0.1 {
            let (pixel, half) = (self.pixel(seen), self.focal * spread / seen.z);
            let (low, high) = ((pixel - half).round().as_usizevec2(), (pixel + half).round().as_usizevec2());
            for y in low.y..high.y.min(SIDE) {
                for x in low.x..high.x.min(SIDE) {
                    self.depths[y * SIDE + x] = self.depths[y * SIDE + x].min(seen.z);
                }
            }
        }
    }

    /// Whether the camera saw past this point of the planner's frame.
    pub fn saw(&self, point: Vec3) -> bool {
        let seen = self.camera_from_local.transform_point3(point);
        let pixel = self.pixel(seen);
        seen.z > 0.0
            && pixel.to_array().iter().all(|at| (0.0..SIDE as f32).contains(at))
            && (seen.z..f32::INFINITY).contains(&self.depths[pixel.y as usize * SIDE + pixel.x as usize])
    }
}
