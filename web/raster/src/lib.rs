//! A small depth-buffered renderer of balls and flat faces, which needs no GPU. It is a crate of its own so that it
//! is compiled for speed, within a page that is compiled for size.

use glam::{Affine3A, Vec2, Vec3, Vec4};

const BACKGROUND: [u8; 4] = [30, 36, 41, 255];
/// Nothing nearer is drawn.
const NEAR: f32 = 0.15;
/// Towards the light, in the camera's frame: x right, y down, z forward.
const LIGHT: Vec3 = Vec3::new(-0.36, -0.64, -0.68);

/// An image being drawn.
#[derive(Clone)]
pub struct Raster {
    size: [usize; 2],
    focal: f32,
    camera_from_world: Affine3A,
    pixels: Vec<[u8; 4]>,
    depths: Vec<f32>,
    /// How many marks have been drawn on it.
    marks: f32,
}

impl Raster {
    /// An empty image from a camera that looks at `target` with z up.
    pub fn new(size: [usize; 2], eye: Vec3, target: Vec3) -> Self {
        let forward = (target - eye).normalize();
        let right = forward.cross(Vec3::Z).normalize();
        let camera_from_world =
            Affine3A::from_cols(right.into(), forward.cross(right).into(), forward.into(), eye.into()).inverse();
        let count = size[0] * size[1];
        Self {
            size,
            focal: 1.35 * size[1] as f32,
            camera_from_world,
            pixels: vec![BACKGROUND; count],
            depths: vec![f32::INFINITY; count],
            marks: 0.0,
        }
    }

    /// Red, green, blue and alpha, row by row.
    pub fn bytes(&self) -> &[u8] {
        self.pixels.as_flattened()
    }

    fn project(&self, point: Vec3) -> Vec2 {
        point.truncate() / point.z * self.focal + Vec2::new(self.size[0] as f32, self.size[1] as f32) / 2.0
    }

    /// Paints each pixel of a rectangle with the depth and colour that `shade` gives for it, where that is nearest.
    /// A paint that isn't opaque hides nothing.
    fn fill(&mut self, low: Vec2, high: Vec2, opacity: f32, shade: impl Fn(Vec2) -> Option<(f32, Vec3)>) {
        for y in low.y as usize..(high.y.ceil() as usize).min(self.size[1]) {
            for x in low.x as usize..(high.x.ceil() as usize).min(self.size[0]) {
                let index = y * self.size[0] + x;
                if let Some((depth, color)) =
                    shade(Vec2::new(x as f32, y as f32) + 0.5).filter(|hit| hit.0 < self.depths[index])
                {
                    let mut color = color;
                    if opacity < 1.0 {
                        color = Vec4::from(self.pixels[index].map(f32::from)).truncate().lerp(color, opacity) + 0.5;
                    } else {
                        self.depths[index] = depth;
                    }
                    self.pixels[index] = color.extend(255.0).to_array().map(|channel| channel as u8);
                }
            }
        }
    }

    /// A ball. `relief` is how much of its colour depends on the light, from 0 to 1.
    pub fn ball(&mut self, center: Vec3, radius: f32, color: Vec3, relief: f32) {
        let center = self.camera_from_world.transform_point3(center);
        if center.z > NEAR + radius {
            let middle = self.project(center);
            let size = radius * self.focal / center.z;
            self.fill(middle - size, middle + size, 1.0, |pixel| {
                let across = (pixel - middle) / size;
                let bulge = Some(1.0 - across.length_squared()).filter(|&square| square >= 0.0)?.sqrt();
                Some((
                    center.z - radius * bulge,
                    color * (1.0 - relief * (1.0 - across.extend(-bulge).dot(LIGHT).max(0.0))),
                ))
            });
        }
    }

    /// A small marker at a point, in front of all else. `covers` takes a pixel's offset from that point.
    pub fn mark(&mut self, point: Vec3, color: Vec3, covers: impl Fn(Vec2) -> bool) {
        const REACH: f32 = 4.0;
        let point = self.camera_from_world.transform_point3(point);
        if point.z > NEAR {
            // Each is nearer than the last, so that a later one lies on top.
            self.marks += 1.0;
            let middle = self.project(point);
            let depth = -self.marks;
            self.fill(middle - REACH, middle + REACH, 1.0, |pixel| covers(pixel - middle).then_some((depth, color)));
        }
    }

    /// A flat, lit parallelogram from a corner and its two sides.
    pub fn face(&mut self, corner: Vec3, sides: [Vec3; 2], color: Vec3) {
        self.glass(corner, sides, color, 1.0);
    }

    /// A translucent face.
    pub fn glass(&mut self, corner: Vec3, sides: [Vec3; 2], color: Vec3, opacity: f32) {
        let corner = self.camera_from_world.transform_point3(corner);
        let [u, v] = sides.map(|side| self.camera_from_world.transform_vector3(side));
        let corners = [corner, corner + u, corner + v, corner + u + v];
        if corners.iter().all(|corner| corner.z > NEAR) {
            let pixels = corners.map(|corner| self.project(corner));
            let normal = u.cross(v);
            let focal = self.focal;
            let middle = self.project(Vec3::Z);
            let lit = color * (0.55 + 0.45 * normal.normalize().dot(LIGHT).abs());
            let duals = [v.cross(normal), normal.cross(u)].map(|dual| dual / normal.length_squared());
            self.fill(
                pixels.into_iter().fold(Vec2::MAX, Vec2::min),
                pixels.into_iter().fold(Vec2::MIN, Vec2::max),
                opacity,
                |pixel| {
                    let ray = ((pixel - middle) / focal).extend(1.0);
                    let depth = corner.dot(normal) / ray.dot(normal);
                    duals
                        .iter()
                        .all(|dual| (0.0..=1.0).contains(&dual.dot(ray * depth - corner)))
                        .then_some((depth, lit))
                },
            );
        }
    }

    /// A box of this size around the origin of a frame.
    pub fn cuboid(&mut self, frame: Affine3A, size: Vec3, color: Vec3) {
        let low = frame.transform_point3(-size / 2.0);
        let sides = Vec3::AXES.map(|axis| frame.transform_vector3(axis * size));
        for axis in 0..3 {
            for corner in [low, low + sides[axis]] {
                self.face(corner, [sides[(axis + 1) % 3], sides[(axis + 2) % 3]], color);
            }
        }
    }
}
