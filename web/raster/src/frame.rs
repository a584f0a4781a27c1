//! What a picture holds. Colours are sRGB with straight alpha, and lengths are in metres.

use std::ops::{Add, Mul};
use std::rc::Rc;

use glam::{Affine3A, Mat4, UVec2, Vec2, Vec3, Vec4};

/// Nothing nearer to the eye is drawn.
pub const NEAR: f32 = 0.05;

/// One picture.
pub struct Frame {
    /// In pixels.
    pub size: UVec2,
    /// What lies behind everything.
    pub background: [u8; 4],
    /// Side by side, each as wide as the others.
    pub shots: Vec<Shot>,
}

/// What one eye sees. Its fields are drawn in their order.
pub struct Shot {
    /// The eye.
    pub view: View,
    /// The direction towards the light.
    pub light: Vec3,
    /// What a photo shows before things.
    pub veil: Option<Veil>,
    /// Its dots hide what lies behind them.
    pub cloud: Option<Rc<Cloud>>,
    /// Those of its dots that are above z = 0 and at a lesser depth than this are left out.
    pub cutaway: f32,
    /// Seen from both sides, each over those before it. They hide nothing.
    pub decals: Vec<Draw>,
    /// Closed, with their triangles anticlockwise from outside. Only the nearest surface shows, even if it is veiled.
    pub solids: Vec<Draw>,
}

/// A pinhole camera: x right, y down, z forward. Places in its picture run from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Its pose.
    pub world_from_camera: Affine3A,
    /// In widths and heights of the picture.
    pub focal: Vec2,
    /// The principal point.
    pub center: Vec2,
}

/// Lets the surfaces in a photo show through what lies behind them.
#[derive(Clone)]
pub struct Veil {
    /// The photo's camera.
    pub view: View,
    /// The inverse of the depth across the photo, and 0 where that isn't known.
    pub nearness: Rc<Grid<f32>>,
    /// A thing begins to fade once it is this share of a surface's distance behind it.
    pub margin: f32,
}

/// One mesh in its place.
#[derive(Clone)]
pub struct Draw {
    /// Its shape.
    pub mesh: Rc<Mesh>,
    /// A rigid motion, or for what isn't lit, any affine one.
    pub world_from_model: Affine3A,
    /// Multiplies its colours.
    pub tint: Vec4,
    /// So does this texture, which the matrix projects as [`View::projection`] does. Its borders are clamped.
    pub texture: Option<(Rc<Texture>, Mat4)>,
    /// Whether the light shades it.
    pub is_lit: bool,
    /// How much of it fades where the shot's veil hides it, from 0 to 1.
    pub veiled: f32,
    /// Whether a decal shows even behind the cloud.
    pub is_on_top: bool,
}

/// Triangles.
#[derive(Clone, Default)]
pub struct Mesh {
    /// Their corners.
    pub vertices: Vec<Vertex>,
    /// Places in `vertices`.
    pub triangles: Vec<[u32; 3]>,
}

/// A corner of triangles.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub color: Vec4,
}

/// Coloured points.
pub struct Cloud(pub Vec<Dot>);

/// A disc that faces the eye.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the names say it")]
pub struct Dot {
    pub position: Vec3,
    pub radius: f32,
    pub color: [u8; 4],
}

/// Values across a picture.
#[derive(Clone)]
pub struct Grid<T> {
    /// Columns and rows, at least one of each.
    pub size: UVec2,
    /// Row by row.
    pub cells: Vec<T>,
}

/// Red, green, blue and alpha.
pub type Texture = Grid<[u8; 4]>;

impl View {
    /// Takes a point to `(x w, y w, 0, w)`, where `(x, y)` is its place in the picture and `w` its depth.
    pub fn projection(&self) -> Mat4 {
        let forward = Vec4::new(self.center.x, self.center.y, 0.0, 1.0);
        let lens = Mat4::from_cols(Vec4::X * self.focal.x, Vec4::Y * self.focal.y, forward, Vec4::ZERO);
        lens * self.world_from_camera.inverse()
    }

    /// Where it stands.
    pub fn eye(&self) -> Vec3 {
        self.world_from_camera.translation.into()
    }

    /// The point at this depth that it shows at this place.
    pub fn point(&self, place: Vec2, depth: f32) -> Vec3 {
        self.world_from_camera.transform_point3(((place - self.center) / self.focal).extend(1.0) * depth)
    }

    /// Where it shows a point, and that point's depth. `None` behind the eye.
    pub fn place(&self, point: Vec3) -> Option<(Vec2, f32)> {
        let seen = self.world_from_camera.matrix3.transpose() * (point - self.eye());
        (seen.z > NEAR).then(|| (seen.truncate() / seen.z * self.focal + self.center, seen.z))
    }
}

impl Draw {
    /// In its own colours, unlit and unveiled.
    pub fn new(mesh: Rc<Mesh>, world_from_model: Affine3A) -> Self {
        Self { mesh, world_from_model, tint: Vec4::ONE, texture: None, is_lit: false, veiled: 0.0, is_on_top: false }
    }
}

impl<T: Copy> Grid<T> {
    /// `cell` is given the place of each cell's middle, from 0 to 1.
    pub fn from_fn(size: UVec2, mut cell: impl FnMut(Vec2) -> T) -> Self {
        let cells = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
        Self { size, cells: cells.map(|at| cell((at.as_vec2() + 0.5) / size.as_vec2())).collect() }
    }

    /// The cell at a place, or the nearest one.
    pub fn at(&self, place: Vec2) -> T {
        let UVec2 { x, y } = (place * self.size.as_vec2()).as_uvec2().min(self.size - 1);
        self.cells[(y * self.size.x + x) as usize]
    }

    /// Bilinear interpolation of each cell's `value`, with the borders clamped.
    #[inline(always)]
    pub fn blended<V: Add<Output = V> + Mul<f32, Output = V>>(&self, place: Vec2, value: impl Fn(T) -> V) -> V {
        let cell = (place * self.size.as_vec2() - 0.5).max(Vec2::ZERO);
        let low = cell.as_uvec2().min(self.size - 1);
        let high = (low + 1).min(self.size - 1);
        let share = (cell - low.as_vec2()).min(Vec2::ONE);
        let at = |x: u32, y: u32| value(self.cells[(y * self.size.x + x) as usize]);
        let row = |y: u32| at(low.x, y) * (1.0 - share.x) + at(high.x, y) * share.x;
        row(low.y) * (1.0 - share.y) + row(high.y) * share.y
    }
}

impl Texture {
    /// Its colour at a place, from 0 to 1.
    #[inline]
    pub fn color(&self, place: Vec2) -> Vec4 {
        self.blended(place, |pixel| Vec4::from(pixel.map(f32::from))) * (1.0 / 255.0)
    }

    /// A colour from 0 to 1, as a texture holds it.
    #[inline]
    pub fn pixel(color: Vec4) -> [u8; 4] {
        (color * 255.0 + 0.5).to_array().map(|channel| channel as u8)
    }
}
