//! Which space one camera saw to be empty: what lies in its view, and before the surface that it met there.

use glam::{Affine3A, DAffine3, DVec3, USizeVec2, UVec2, Vec2, Vec3};

use crate::lift::camera::depth_noise;
use crate::{Camera, DepthImage, Scene};

/// The depth image that is made from a scene's points has this many pixels a side.
const SIDE: u32 = 64;
/// Half the distance between neighbouring points of a scene, or a little more.
const POINT_SPREAD: f32 = 0.015;

/// A surface hides only what lies this far behind it, since both are measured.
const DEPTH_TOLERANCE: f32 = 0.03;
/// A reading is within this many deviations of its surface.
const NOISE_SIGMAS: f32 = 3.0;

/// Why the camera didn't see a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blind {
    /// It is outside the picture.
    OutOfView,
    /// The depth has a hole there.
    NoReturn,
    /// Something nearer hides it.
    Occluded,
}

/// A coarse depth image, asked about points of one frame.
#[derive(Clone, Debug)]
pub struct Sight {
    /// Whether it is the sensor's own. One that is made from points has gaps that the sensor didn't have.
    pub is_measured: bool,
    camera_from_local: Affine3A,
    focal: Vec2,
    middle: Vec2,
    size: USizeVec2,
    /// Infinite where nothing was met.
    depths: Vec<f32>,
}

impl Sight {
    /// What each of a scene's cameras saw, newest first. A camera needs its depth, or points that it may have measured.
    pub fn all(scene: &Scene, scene_from_local: DAffine3) -> Vec<Self> {
        let newest = scene.camera.and_then(|camera| match &scene.seen_depth {
            Some(depth) => Some(Self::of_depth(&camera, depth, scene_from_local)),
            None => (!scene.points.is_empty()).then(|| Self::of_points(&camera, scene, scene_from_local)),
        });
        let earlier =
            scene.earlier_views.iter().map(|view| Self::of_depth(&view.camera, &view.depth, scene_from_local));
        newest.into_iter().chain(earlier).collect()
    }

    fn blank(camera: &Camera, size: UVec2, scene_from_local: DAffine3) -> Self {
        let [fx, fy, cx, cy] = camera.intrinsics.map(|it| it as f32);
        let scale = size.as_vec2() / UVec2::from(camera.size).as_vec2();
        Self {
            is_measured: false,
            camera_from_local: (camera.pose().inverse() * scene_from_local).as_affine3a(),
            focal: Vec2::new(fx, fy) * scale,
            middle: Vec2::new(cx, cy) * scale,
            size: size.as_usizevec2(),
            depths: vec![f32::INFINITY; size.element_product() as usize],
        }
    }

    fn of_depth(camera: &Camera, depth: &DepthImage, scene_from_local: DAffine3) -> Self {
        let depths = depth.metres.iter().map(|&z| if z > 0.0 { z } else { f32::INFINITY }).collect();
        Self { is_measured: true, depths, ..Self::blank(camera, depth.size.into(), scene_from_local) }
    }

    fn of_points(camera: &Camera, scene: &Scene, scene_from_local: DAffine3) -> Self {
        let mut sight = Self::blank(camera, UVec2::splat(SIDE), scene_from_local);
        let camera_from_scene = camera.pose().inverse();
        let mut meet =
            |point: DVec3, spread: f32| sight.meet(camera_from_scene.transform_point3(point).as_vec3(), spread);
        scene.points.iter().for_each(|&point| meet(Vec3::from(point).into(), POINT_SPREAD));
        if let Some(free) = &scene.floor.free {
            let middle = |[i, j]: [i32; 2]| DVec3::new(f64::from(i) + 0.5, f64::from(j) + 0.5, 0.0) * free.cell;
            free.cells.iter().for_each(|&cell| meet(middle(cell), 0.6 * free.cell as f32));
        }
        sight
    }

    fn pixel(&self, seen: Vec3) -> Vec2 {
        seen.truncate() / seen.z * self.focal + self.middle
    }

    /// The pixels whose middles show a square of this half side around a point of the camera's frame.
    fn square(&self, seen: Vec3, half: f32) -> impl Iterator<Item = USizeVec2> + use<> {
        let pixel = self.pixel(seen);
        let half = self.focal * half / seen.z;
        let [low, high] = [pixel - half, pixel + half].map(|corner| corner.round().as_usizevec2().min(self.size));
        (low.y..high.y).flat_map(move |y| (low.x..high.x).map(move |x| USizeVec2::new(x, y)))
    }

    fn meet(&mut self, seen: Vec3, spread: f32) {
        if seen.z > 0.1 {
            for pixel in self.square(seen, spread) {
                let depth = &mut self.depths[pixel.y * self.size.x + pixel.x];
                *depth = depth.min(seen.z);
            }
        }
    }

    /// Why the camera didn't see as far as `z` at this place of its image, if it didn't.
    fn blind(&self, pixel: Vec2, z: f32) -> Option<Blind> {
        if !(pixel.cmpge(Vec2::ZERO).all() && pixel.cmplt(self.size.as_vec2()).all()) {
            return Some(Blind::OutOfView);
        }
        match self.depths[pixel.y as usize * self.size.x + pixel.x as usize] {
            f32::INFINITY => Some(Blind::NoReturn),
            depth => (depth < z).then_some(Blind::Occluded),
        }
    }

    /// Whether the camera saw past this point.
    pub fn saw(&self, point: Vec3) -> bool {
        let seen = self.camera_from_local.transform_point3(point);
        seen.z > 0.0 && self.blind(self.pixel(seen), seen.z).is_none()
    }

    /// Why a ball at this point would go unseen, if all of it would, for reasons that `count`.
    pub fn hides(&self, point: Vec3, radius: f32, count: impl Fn(Blind) -> bool) -> Option<Blind> {
        let seen = self.camera_from_local.transform_point3(point);
        if seen.z <= radius {
            return Some(Blind::OutOfView).filter(|&why| count(why));
        }
        let blind = |pixel| self.blind(pixel, seen.z - DEPTH_TOLERANCE).filter(|&why| count(why));
        let (center, half) = (self.pixel(seen), self.focal * radius / seen.z);
        let square = self.square(seen, radius).map(|pixel| pixel.as_vec2() + 0.5);
        let mut disc = square.filter(|pixel| ((pixel - center) / half).length_squared() <= 1.0);
        blind(center).filter(|_| disc.all(|pixel| blind(pixel).is_some()))
    }

    /// How far this point lies before the nearest and the farthest reading around its pixel, and the noise of a reading
    /// there. `None` unless all of those pixels have one, since a coarse pixel at an edge mixes both sides.
    fn gaps(&self, point: Vec3) -> Option<([f32; 2], f32)> {
        let seen = self.camera_from_local.transform_point3(point);
        let pixel = self.pixel(seen);
        if !(seen.z > 0.0 && pixel.cmpge(Vec2::ONE).all() && pixel.cmplt(self.size.as_vec2() - 1.0).all()) {
            return None;
        }
        let [x, y] = pixel.as_usizevec2().to_array();
        let around = (y - 1..=y + 1).flat_map(|row| &self.depths[row * self.size.x + x - 1..][..3]);
        let [nearest, farthest] = around.fold([f32::MAX, 0.0], |[low, high], &z| [low.min(z), high.max(z)]);
        let noise = NOISE_SIGMAS * depth_noise(seen.z.into()) as f32;
        farthest.is_finite().then_some(([nearest - seen.z, farthest - seen.z], noise))
    }

    /// Whether the camera saw through this point, or saw a surface there sharply enough to stand for it.
    pub(crate) fn measured(&self, point: Vec3) -> bool {
        self.gaps(point).is_some_and(|([nearest, _], noise)| nearest > noise - DEPTH_TOLERANCE)
    }

    /// Whether the camera saw empty space at this point, and not a surface. `None` if it saw neither.
    pub(crate) fn contradicts(&self, point: Vec3) -> Option<bool> {
        let ([nearest, farthest], noise) = self.gaps(point)?;
        let tolerance = noise + DEPTH_TOLERANCE;
        (farthest > -tolerance).then_some(nearest > tolerance)
    }
}
