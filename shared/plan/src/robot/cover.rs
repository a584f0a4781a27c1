//! Covers a mesh with spheres, which enclose its surface and pass its convex hull by a stated distance at most.

use std::collections::BTreeMap;

use glam::{Vec3, Vec3A};

use super::spheres::{Sphere, SphereGroup};

/// Of the largest triangles, this many lend their normals to the hull.
const FACES: usize = 400;
/// So do this many directions that are spread evenly.
const DIRECTIONS: usize = 300;
/// About how many places are tried as centres.
const CENTERS: f32 = 6000.0;
/// The greedy choice counts on about this many of the points that are left.
const SAMPLE: usize = 150;
/// A group is split until it has no more spheres than this.
const GROUP_SIZE: usize = 16;

/// Spheres around these triangles. `excess` is raised for a mesh over 50 times that size.
pub fn cover(triangles: &[[Vec3; 3]], excess: f32) -> Vec<Sphere> {
    let corners = || triangles.iter().flatten().copied();
    let (Some(low), Some(high)) = (corners().reduce(Vec3::min), corners().reduce(Vec3::max)) else { return Vec::new() };
    let excess = excess.max((high - low).max_element() / 50.0);
    let step = 0.25 * excess;
    let mut left = surface(triangles, step);
    let planes = hull(triangles);
    let depth = |point: Vec3A| planes.iter().map(|(normal, far)| far - normal.dot(point)).fold(f32::MAX, f32::min);

    // Centres lie in a lattice through the middle, so that a thin plate has its share.
    let size = high - low;
    let spacing = (size.max(Vec3::splat(excess)).element_product() / CENTERS).cbrt().max(0.3 * excess);
    let counts = (size / spacing).as_uvec3() + 1;
    let first = (low + high - (counts - 1).as_vec3() * spacing) / 2.0;
    let lattice = (0..counts.element_product()).map(|index| {
        let cell = [index % counts.x, index / counts.x % counts.y, index / counts.x / counts.y];
        Vec3A::from(first + Vec3::from(cell.map(|place| place as f32)) * spacing)
    });
    let ball = |center: Vec3A| (center, depth(center) + excess - step);
    let balls: Vec<(Vec3A, f32)> = lattice.map(ball).filter(|ball| ball.1 > 0.5 * excess).collect();

    let holds = |(center, reach): (Vec3A, f32), point: Vec3A| center.distance_squared(point) <= reach * reach;
    let mut spheres = Vec::new();
    while let Some(&lone) = left.first() {
        let sample: Vec<Vec3A> = left.iter().copied().step_by(left.len().div_ceil(SAMPLE)).collect();
        let counted = balls.iter().map(|&ball| (sample.iter().filter(|&&point| holds(ball, point)).count(), ball));
        let best = counted.filter(|(count, _)| *count > 0).max_by_key(|(count, _)| *count);
        let chosen = best.map_or((lone, excess - step), |(_, ball)| ball);
        left.retain(|&point| !holds(chosen, point));
        spheres.push(Sphere { center: chosen.0.into(), radius: chosen.1 + step });
    }
    spheres
}

/// Points such that all of the surface lies within `step` of one: a lattice on each triangle, thinned to one a cube.
fn surface(triangles: &[[Vec3; 3]], step: f32) -> Vec<Vec3A> {
    let mut cubes = BTreeMap::new();
    let side = 0.4 * step;
    for &[a, b, c] in triangles {
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let rows = (longest / (0.5 * step)).ceil().max(1.0);
        for row in 0..=rows as u32 {
            let [from, to] = [b, c].map(|end| a.lerp(end, row as f32 / rows));
            let places = (from.distance(to) / (0.5 * step)).ceil().max(1.0);
            for point in (0..=places as u32).map(|place| from.lerp(to, place as f32 / places)) {
                let cube = (point / side).floor();
                cubes.entry(cube.as_ivec3().to_array()).or_insert((cube + 0.5) * side);
            }
        }
    }
    cubes.into_values().map(Vec3A::from).collect()
}

/// Planes that touch the mesh from outside, each as a normal and a distance.
fn hull(triangles: &[[Vec3; 3]]) -> Vec<(Vec3A, f32)> {
    let mut areas: Vec<Vec3> = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a)).collect();
    areas.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    let faces = areas.iter().take(FACES).filter_map(|area| area.try_normalize()).flat_map(|normal| [normal, -normal]);
    let spiral = (0..DIRECTIONS).map(|index| {
        let z = 1.0 - (2 * index + 1) as f32 / DIRECTIONS as f32;
        (glam::Vec2::from_angle(2.399_963 * index as f32) * (1.0 - z * z).sqrt()).extend(z)
    });
    let farthest = |normal: Vec3| triangles.iter().flatten().map(|corner| normal.dot(*corner)).fold(f32::MIN, f32::max);
    faces.chain(spiral).map(|normal| (normal.into(), farthest(normal))).collect()
}

/// One link's spheres, halved along their longest side until each group is small.
pub(super) fn grouped(link: usize, spheres: &mut [Sphere]) -> Vec<SphereGroup> {
    if spheres.is_empty() {
        return Vec::new();
    }
    if spheres.len() > GROUP_SIZE {
        let [low, high] = Sphere::corners(spheres);
        let axis = (high - low).max_position();
        spheres.sort_by(|a, b| a.center[axis].total_cmp(&b.center[axis]));
        let (first, second) = spheres.split_at_mut(spheres.len() / 2);
        return [grouped(link, first), grouped(link, second)].concat();
    }
    vec![SphereGroup { link, bound: Sphere::around(spheres), spheres: spheres.into(), rests: false }]
}

/// The 12 triangles of a box around the origin.
pub fn cuboid(size: Vec3) -> Vec<[Vec3; 3]> {
    let face = |axis: usize, sign: f32| {
        let [out, u, v] = [0, 1, 2].map(|next| Vec3::AXES[(axis + next) % 3] * size / 2.0);
        [1.0, -1.0].map(|side| [u + v, (u - v) * side, -u - v].map(|corner| out * sign + corner))
    };
    (0..3).flat_map(|axis| [face(axis, 1.0), face(axis, -1.0)]).flatten().collect()
}

/// The triangles of a prism that encloses a cylinder along z.
pub fn cylinder(radius: f32, length: f32) -> Vec<[Vec3; 3]> {
    const SIDES: u8 = 32;
    let turn = std::f32::consts::TAU / f32::from(SIDES);
    let rim = |side: u8| (glam::Vec2::from_angle(f32::from(side) * turn) * radius / (turn / 2.0).cos()).extend(0.0);
    let up = Vec3::Z * length / 2.0;
    let wedge = |[a, b]: [Vec3; 2]| {
        [[a + up, b + up, up], [a - up, b - up, -up], [a + up, b + up, b - up], [a + up, a - up, b - up]]
    };
    (0..SIDES).flat_map(|side| wedge([rim(side), rim(side + 1)])).collect()
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn spheres_enclose_a_shape_and_pass_it_by_the_excess_at_most() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let in_box = |half: Vec3| move |point: Vec3| (half - point.abs()).min_element();
        let bar = Vec3::new(0.04, 0.06, 0.3);
        let plate = Vec3::new(0.1, 0.002, 0.05);
        let shapes: [(_, &dyn Fn(Vec3) -> f32); 3] = [
            (cuboid(bar), &in_box(bar / 2.0)),
            (cuboid(plate), &in_box(plate / 2.0)),
            (cylinder(0.05, 0.2), &|point| (0.05 - point.truncate().length()).min(0.1 - point.z.abs())),
        ];
        for (triangles, depth) in shapes {
            let spheres = cover(&triangles, 0.012);
            assert!(spheres.iter().all(|sphere| sphere.radius - depth(sphere.center.into()) < 0.0123));
            for &[a, b, c] in triangles.iter().cycle().take(5000) {
                let point = a.lerp(b, random.random::<f32>().powi(3)).lerp(c, random.random::<f32>().powi(3));
                assert!(spheres.iter().any(|sphere| point.distance(sphere.center.into()) <= sphere.radius), "{point}");
            }
        }
    }
}
