//! Smooth convex shapes. Each is meshed by its support mapping: its farthest point in each direction of a globe.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use leeway_raster::{Mesh, Vertex};

/// The steps of a globe's quarter turn, around and from the equator to a pole.
const STEPS: [u32; 2] = [6, 4];
/// No direction is quite square to an axis, so that each picks one corner of a flat face.
const OFF_AXIS: f32 = 1e-3;
/// Balls that reach within about this many metres of the farthest share in a hull's surface.
const SOFTNESS: f32 = 0.003;

#[derive(Clone, Copy)]
pub enum Shape<'a> {
    /// A cylinder between the middles of its ends, with this radius and its rims rounded by the last.
    Barrel([f32; 3], [f32; 3], f32, f32),
    /// The hull of two balls, each a centre and then a radius.
    Limb([f32; 4], [f32; 4]),
    /// A box with this middle and these sides, and its edges rounded by the last.
    Block([f32; 3], [f32; 3], f32),
    /// The rounded hull of some balls.
    Hull(&'a [Vec4]),
}

impl Shape<'_> {
    /// Adds it to a mesh in whose frame its own is `placed`.
    pub fn add_to(self, mesh: &mut Mesh, placed: Affine3A, color: Vec4) {
        let axis = self.axis();
        let tilt = Quat::from_rotation_arc(Vec3::Z, axis);
        let angles = |quarters: u32, steps: u32| {
            let within = move |step: u32| OFF_AXIS + (FRAC_PI_2 - 2.0 * OFF_AXIS) * step as f32 / steps as f32;
            (0..quarters)
                .flat_map(move |quarter| (0..=steps).map(move |step| quarter as f32 * FRAC_PI_2 + within(step)))
        };
        let first = mesh.vertices.len() as u32;
        for from_pole in angles(2, STEPS[1]) {
            for around in angles(4, STEPS[0]) {
                let way = tilt * (Vec2::from_angle(around) * from_pole.sin()).extend(from_pole.cos());
                let position = placed.transform_point3(self.support(way, axis));
                mesh.vertices.push(Vertex { position, normal: placed.transform_vector3(way), color });
            }
        }
        let columns = 4 * (STEPS[0] + 1);
        let rows = 2 * (STEPS[1] + 1);
        let at = |row: u32, column: u32| first + row * columns + column % columns;
        let bands = (0..rows - 1).flat_map(|row| (0..columns).map(move |column| (row, column)));
        let sides = bands.flat_map(|(row, column)| {
            let [a, b, c, d] = [at(row, column), at(row + 1, column), at(row + 1, column + 1), at(row, column + 1)];
            [[a, b, c], [a, c, d]]
        });
        let caps = (1..columns - 1).flat_map(|column| {
            [
                [at(0, 0), at(0, column), at(0, column + 1)],
                [at(rows - 1, 0), at(rows - 1, column + 1), at(rows - 1, column)],
            ]
        });
        let has_area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| mesh.vertices[corner as usize].position);
            (b - a).cross(c - a) != Vec3::ZERO
        };
        let triangles = Vec::from_iter(sides.chain(caps).filter(has_area));
        mesh.triangles.extend(triangles);
    }

    fn axis(self) -> Vec3 {
        match self {
            Self::Barrel(from, to, ..) => (Vec3::from(to) - Vec3::from(from)).normalize_or(Vec3::Z),
            Self::Limb(from, to) => (Vec3::from_slice(&to) - Vec3::from_slice(&from)).normalize_or(Vec3::Z),
            Self::Block(..) | Self::Hull(_) => Vec3::Z,
        }
    }

    fn support(self, way: Vec3, axis: Vec3) -> Vec3 {
        match self {
            Self::Barrel(from, to, radius, rounding) => {
                let end = if way.dot(axis) > 0.0 {
                    Vec3::from(to) - axis * rounding
                } else {
                    Vec3::from(from) + axis * rounding
                };
                end + way.reject_from_normalized(axis).normalize() * (radius - rounding) + way * rounding
            }
            Self::Limb(from, to) => {
                let [from, to] = [from, to].map(|[x, y, z, radius]| Vec3::new(x, y, z) + way * radius);
                if to.dot(way) > from.dot(way) { to } else { from }
            }
            Self::Block(middle, sides, rounding) => {
                Vec3::from(middle) + way.signum() * (Vec3::from(sides) / 2.0 - rounding) + way * rounding
            }
            Self::Hull(balls) => {
                let tips = balls.iter().map(|ball| ball.truncate() + way * ball.w);
                let farthest = tips.clone().map(|tip| tip.dot(way)).fold(f32::MIN, f32::max);
                let sum: Vec4 = tips.map(|tip| tip.extend(1.0) * ((tip.dot(way) - farthest) / SOFTNESS).exp()).sum();
                sum.truncate() / sum.w
            }
        }
    }
}

/// Adds a flat convex polygon, which is seen from the side on which its corners run anticlockwise.
pub fn add_polygon(mesh: &mut Mesh, corners: &[Vec3], color: Vec4) {
    let first = mesh.vertices.len() as u32;
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Z);
    mesh.vertices.extend(corners.iter().map(|&position| Vertex { position, normal, color }));
    mesh.triangles.extend((2..corners.len() as u32).map(|corner| [first, first + corner - 1, first + corner]));
}

/// The corners of a level regular polygon.
pub fn disc<const CORNERS: usize>(middle: Vec3, radius: f32) -> [Vec3; CORNERS] {
    std::array::from_fn(|corner| middle + Vec2::from_angle(TAU * corner as f32 / CORNERS as f32).extend(0.0) * radius)
}

/// White, from 0 to 1 in x and y.
pub fn unit_square() -> Mesh {
    let mut mesh = Mesh::default();
    add_polygon(&mut mesh, &[Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y], Vec4::ONE);
    mesh
}

/// White, with sides of 1 about the origin. Its normals stay true however its sides are scaled.
pub fn unit_cube() -> Mesh {
    let mut mesh = Mesh::default();
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let [out, u, v] = [0, 1, 2].map(|next| Vec3::AXES[(axis + next) % 3] / 2.0);
        add_polygon(
            &mut mesh,
            &[-u - v * sign, u - v * sign, u + v * sign, v * sign - u].map(|it| it + out * sign),
            Vec4::ONE,
        );
    }
    mesh
}

#[cfg(test)]
mod tests {
    use std::f32::consts::PI;

    use super::*;

    /// By the divergence theorem, which holds only for a closed mesh that faces outwards.
    fn volume(mesh: &Mesh) -> f32 {
        let corners = mesh.triangles.iter().map(|it| it.map(|corner| mesh.vertices[corner as usize].position));
        corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    #[test]
    fn each_shape_is_closed_faces_outwards_and_has_its_volume() {
        let ball = 4.0 / 3.0 * PI * 0.1_f32.powi(3);
        let balls = [Vec4::new(1.0, 0.0, 0.0, 0.1), Vec4::new(1.0, 0.0, 0.5, 0.1)];
        for (shape, expected) in [
            (Shape::Barrel([1.0, 0.0, 0.0], [1.3, 0.4, 0.0], 0.1, 0.002), PI * 0.01 * 0.5),
            (Shape::Limb([0.0, 1.0, 0.0, 0.1], [0.0, 1.0, -0.5, 0.1]), PI * 0.01 * 0.5 + ball),
            (Shape::Block([0.0, 0.0, 2.0], [0.1, 0.2, 0.3], 0.002), 0.006),
            (Shape::Hull(&balls), PI * 0.01 * 0.5 + ball),
        ] {
            let mut mesh = Mesh::default();
            shape.add_to(&mut mesh, Affine3A::from_rotation_x(1.0), Vec4::ONE);
            assert!((0.9..1.001).contains(&(volume(&mesh) / expected)), "{} against {expected}", volume(&mesh));
        }
        assert!((volume(&unit_cube()) - 1.0).abs() < 1e-6);
    }
}
