//! A picture by which a user checks a robot: its meshes in grey, its spheres over them, and the tool's x, y and z in
//! red, green and blue. The upper row has the whole robot and the lower one its hand, each in orthographic views.

use glam::{Affine3A, Mat3, Vec2, Vec3};
use image::{Rgb, RgbImage};
use leeway_shared::plan::robot::cover::bounds;
use leeway_shared::plan::robot::{Joints, Mount, Robot};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::pieces::Cluster;

/// A view's side in pixels, and the share of it that the robot fills.
const SIDE: u32 = 560;
const FILL: f32 = 0.9;
const PAPER: Vec3 = Vec3::splat(255.0);
const RULE: Vec3 = Vec3::splat(200.0);
const MESH: Vec3 = Vec3::splat(190.0);
const FLOOR: Vec3 = Vec3::splat(40.0);
/// The spheres of one link after another.
const TINTS: [Vec3; 2] = [Vec3::new(240.0, 150.0, 30.0), Vec3::new(40.0, 170.0, 200.0)];
const TINT_OPACITY: f32 = 0.3;
const AXIS_COLORS: [Vec3; 3] = [Vec3::new(220.0, 20.0, 20.0), Vec3::new(0.0, 160.0, 0.0), Vec3::new(20.0, 40.0, 230.0)];
/// The tool's axes are this many pixels long.
const AXIS_LENGTH: f32 = 60.0;
/// The posture that is drawn is the best of so many.
const POSTURES: usize = 2000;

/// One view. Its space is in pixels: x right, y down, and z away from the eye.
struct View {
    view_from_root: Affine3A,
    scale: f32,
    colors: Vec<Vec3>,
    depths: Vec<f32>,
}

pub fn draw(robot: &Robot, clusters: &[Cluster]) -> RgbImage {
    let posture = robot.posture(&showing_posture(robot));
    let links = &posture.base_from_link;
    let tool = posture.base_from_hand * Affine3A::from_translation(Vec3::Z * robot.tool_offset);
    let [x, y, z] = Vec3::AXES.map(|axis| tool.transform_vector3(axis));
    let oblique = |x: Vec3, y: Vec3, z: Vec3| ((y - x).normalize(), (z * 2.5 - x - y).normalize());
    let whole = [(Vec3::X, Vec3::Z), (Vec3::X, Vec3::Y), oblique(Vec3::X, Vec3::Y, Vec3::Z)].map(|view| (0, view));
    let hand = [(z, y), (z, x), oblique(z, y, x)].map(|view| (robot.axes.len(), view));
    let mut image = RgbImage::new(3 * SIDE, 2 * SIDE);
    for (place, (first_link, (right, up))) in (0..).zip(whole.into_iter().chain(hand)) {
        let groups = robot.groups.iter().filter(|group| group.link >= first_link);
        let spheres = groups.flat_map(|group| group.spheres.iter().map(|it| (group.link, it)));
        let balls: Vec<_> =
            spheres.map(|(link, it)| (links[link].transform_point3(it.center.into()), it.radius, link)).collect();
        let mut view = View::around(&balls, tool.translation.into(), right, up);
        for cluster in clusters.iter().filter(|cluster| cluster.link >= first_link) {
            for shape in &cluster.shapes {
                let frame = view.view_from_root * links[cluster.link] * shape.frame;
                shape.triangles.iter().for_each(|corners| view.triangle(corners.map(|it| frame.transform_point3(it))));
            }
        }
        view.tint(&balls);
        if let (0, Mount::Wheeled(wheels)) = (first_link, robot.mount) {
            let on_floor = |point: Vec2| point.extend(-wheels.height as f32);
            let outline = wheels.footprint.corners().map(on_floor);
            (0..outline.len()).for_each(|it| view.line(outline[it], outline[(it + 1) % outline.len()], FLOOR));
            let ahead = Vec2::from_angle(wheels.forward) * (wheels.footprint.radius() + AXIS_LENGTH / view.scale / 2.0);
            view.line(on_floor(wheels.center.into()), on_floor(Vec2::from(wheels.center) + ahead), FLOOR);
        }
        for (axis, color) in [x, y, z].into_iter().zip(AXIS_COLORS) {
            view.line(tool.translation.into(), Vec3::from(tool.translation) + axis * AXIS_LENGTH / view.scale, color);
        }
        for (pixel, color) in (0..).zip(&view.colors) {
            let [column, row] = [pixel % SIDE, pixel / SIDE];
            let color = if column == 0 || row == 0 { RULE } else { *color };
            image.put_pixel(
                place % 3 * SIDE + column,
                place / 3 * SIDE + row,
                Rgb(color.to_array().map(|it| it as u8)),
            );
        }
    }
    image
}

/// One that holds the hand level and well out from the base, away from the joints' limits.
fn showing_posture(robot: &Robot) -> Joints {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let merit = |joints: &Joints| {
        let hand = robot.posture(joints).base_from_hand;
        let out = hand.translation.truncate();
        out.length()
            + 0.2 * out.x
            + 0.3 * hand.z_axis.truncate().dot(out.normalize_or_zero())
            + robot.joint_margin(&[*joints]).min(0.1)
    };
    let postures = (0..POSTURES).map(|_| robot.any_posture(&mut random)).map(|joints| (merit(&joints), joints));
    postures.max_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(|| robot.limited([]), |(_, joints)| joints)
}

impl View {
    /// One that shows these balls and the tool point, with these directions to the right and about upward.
    fn around(balls: &[(Vec3, f32, usize)], tool: Vec3, right: Vec3, up: Vec3) -> Self {
        let down = -up.reject_from_normalized(right).normalize();
        let turn = Mat3::from_cols(right, down, right.cross(down)).transpose();
        let corners = balls.iter().flat_map(|&(center, radius, _)| [turn * center - radius, turn * center + radius]);
        let [low, high] = bounds(corners.chain([turn * tool]));
        let side = SIDE as f32;
        let scale = (FILL * side - AXIS_LENGTH) / (high - low).truncate().max_element().max(0.05);
        let view_from_root = Affine3A::from_mat3_translation(turn * scale, side / 2.0 - (low + high) / 2.0 * scale);
        let pixels = (SIDE * SIDE) as usize;
        Self { view_from_root, scale, colors: vec![PAPER; pixels], depths: vec![f32::INFINITY; pixels] }
    }

    /// The index and the middle of each pixel in a rectangle.
    fn pixels(low: Vec2, high: Vec2) -> impl Iterator<Item = (usize, Vec2)> {
        let span = |low: f32, high: f32| low as u32..(high.ceil() as u32).min(SIDE);
        let pixel = |x: u32, y: u32| ((y * SIDE + x) as usize, Vec2::new(x as f32, y as f32) + 0.5);
        span(low.y, high.y).flat_map(move |y| span(low.x, high.x).map(move |x| pixel(x, y)))
    }

    /// Its corners are in the view's space.
    fn triangle(&mut self, corners: [Vec3; 3]) {
        let [a, b, c] = corners;
        let normal = (b - a).cross(c - a);
        let color = MESH * (0.35 + 0.65 * normal.normalize_or_zero().dot(Vec3::new(0.3, 0.5, 0.81)).abs());
        let [low, high] = bounds(corners);
        for (index, middle) in Self::pixels(low.truncate(), high.truncate()) {
            let area = |from: Vec3, to: Vec3| (from.truncate() - middle).perp_dot(to.truncate() - middle);
            let weights = Vec3::new(area(b, c), area(c, a), area(a, b)) / normal.z;
            let depth = weights.dot(Vec3::new(a.z, b.z, c.z));
            if weights.min_element() >= 0.0 && depth < self.depths[index] {
                self.depths[index] = depth;
                self.colors[index] = color;
            }
        }
    }

    /// Lays the nearest of these balls over each pixel, like tinted glass that is denser towards its rim.
    fn tint(&mut self, balls: &[(Vec3, f32, usize)]) {
        let mut glass = vec![(PAPER, 0.0); self.colors.len()];
        for &(center, radius, link) in balls {
            let center = self.view_from_root.transform_point3(center);
            let radius = radius * self.scale;
            for (index, middle) in Self::pixels(center.truncate() - radius, center.truncate() + radius) {
                let bulge = (radius * radius - middle.distance_squared(center.truncate())).sqrt();
                if center.z - bulge < self.depths[index] {
                    self.depths[index] = center.z - bulge;
                    glass[index] = (TINTS[link % TINTS.len()], TINT_OPACITY * (2.0 - 1.4 * bulge / radius));
                }
            }
        }
        self.colors.iter_mut().zip(glass).for_each(|(color, (tint, opacity))| *color = color.lerp(tint, opacity));
    }

    /// In front of all else. Its ends are in the root link.
    fn line(&mut self, from: Vec3, to: Vec3, color: Vec3) {
        const HALF_WIDTH: f32 = 1.5;
        let [from, to] = [from, to].map(|end| self.view_from_root.transform_point3(end).truncate());
        for (index, middle) in Self::pixels(from.min(to) - HALF_WIDTH, from.max(to) + HALF_WIDTH) {
            let along = ((middle - from).dot(to - from) / from.distance_squared(to).max(1.0)).clamp(0.0, 1.0);
            if middle.distance(from.lerp(to, along)) <= HALF_WIDTH {
                self.colors[index] = color;
            }
        }
    }
}
