//! The robot in the 3D picture.

use std::rc::Rc;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use leeway_plan::robot::{BaseKind, Figure, Placement};
use leeway_plan::trial::WAYPOINTS;
use leeway_raster::Raster;

const ARM: Vec3 = Vec3::splat(250.0);
/// Every other link is tinted, so that the joints show.
const TINT: Vec3 = Vec3::new(0.72, 0.86, 0.9);
pub const FAILED: Vec3 = Vec3::new(255.0, 96.0, 84.0);
pub const METAL: Vec3 = Vec3::new(110.0, 122.0, 134.0);
/// The height of a fixed base's plate, and of the rim around a wheeled base's footprint.
const RIM: f32 = 0.03;

/// The robot at the waypoints. With too few of them, it fails at the last.
#[derive(Clone)]
pub struct Actor {
    pub figure: Rc<Figure>,
    pub rows: Vec<Placement>,
    pub fails: bool,
}

impl Actor {
    /// The share of the part's motion that it gets through.
    pub fn progress(&self) -> f64 {
        (self.rows.len() - 1) as f64 / (WAYPOINTS - 1) as f64
    }

    /// Where it parks.
    pub fn place(&self) -> Vec3 {
        Vec3::from_slice(&self.rows[0][0][9..])
    }

    /// The corners of its base at this share of the motion, level with its root link.
    pub fn outline(&self, opened: f64) -> Vec<Vec3> {
        let root = self.link(0, opened);
        self.figure.outline.iter().map(|&corner| root.transform_point3(Vec2::from(corner).extend(0.0))).collect()
    }

    pub fn draw(&self, raster: &mut Raster, opened: f64) {
        self.draw_base(raster, opened);
        let paint = if self.fails && opened >= self.progress() { FAILED } else { ARM };
        for (link, spheres) in self.figure.links.iter().enumerate() {
            let frame = self.link(link, opened);
            let color = if link % 2 == 0 { paint } else { paint * TINT };
            for sphere in spheres.iter().map(|&sphere| Vec4::from(sphere)) {
                raster.ball(frame.transform_point3(sphere.truncate()), sphere.w, color, 0.6);
            }
        }
    }

    fn draw_base(&self, raster: &mut Raster, opened: f64) {
        let root = self.place().z;
        let (top, height) = match self.figure.base {
            BaseKind::Column => (root, root),
            BaseKind::Fixed => (root, RIM),
            BaseKind::Wheeled => (RIM, RIM),
        };
        let outline = self.outline(opened);
        let corner = |number: usize| outline[number % outline.len()].with_z(top);
        for number in 0..outline.len() {
            let edge = corner(number + 1) - corner(number);
            raster.face(corner(number), [edge, Vec3::NEG_Z * height], METAL);
            // Strips between opposite edges cover a regular polygon.
            if self.figure.base != BaseKind::Wheeled {
                raster.face(corner(number), [edge, corner(number + 1 + outline.len() / 2) - corner(number)], METAL);
            }
        }
    }

    /// A link turns so little from one waypoint to the next that blending its two frames will do.
    fn link(&self, link: usize, opened: f64) -> Affine3A {
        let along = opened as f32 * (WAYPOINTS - 1) as f32;
        let [from, to] = [0, 1].map(|next| &self.rows[(along as usize + next).min(self.rows.len() - 1)][link]);
        Affine3A::from_cols_array(&std::array::from_fn(|place| from[place] + (to[place] - from[place]) * along.fract()))
    }
}
