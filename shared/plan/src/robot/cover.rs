//! Covers meshes with spheres, which enclose their surfaces and pass their convex hulls by a stated distance at most.

use glam::{Affine3A, Vec3, Vec3A};

use super::spheres::{Sphere, SphereGroup};

/// Of the largest triangles, this many lend their normals to the hull.
const FACES: usize = 200;
/// So do this many directions that are spread evenly.
const DIRECTIONS: usize = 300;
/// About how many places are tried as centres, in all the meshes together and at least in each.
const CENTERS: f32 = 5000.0;
const MIN_CENTERS: f32 = 150.0;
/// The greedy choice counts on a sample of the points that are left, which fills this many words of bits.
const SAMPLE_WORDS: usize = 16;
/// A new sample is drawn when no sphere holds this many of its points.
const MIN_GAIN: u32 = 6;
/// The excess is at least the meshes' size over this.
const MAX_DETAIL: f32 = 70.0;
/// The excess grows by this factor until few enough spheres do.
const COARSENING: f32 = 1.25;
/// A group is split until it has no more spheres than this.
const GROUP_SIZE: usize = 16;

/// Triangles, and the frame that they are in.
pub type Mesh<'a> = (Affine3A, &'a [[Vec3; 3]]);

/// At most `most` spheres around these meshes, by greedy set cover. `excess` is raised as far as that takes.
///
/// `front` is a plane that no mesh passes, as a unit normal and a distance. The spheres pass it by half the excess.
pub fn cover(meshes: &[Mesh], excess: f32, most: usize, front: Option<(Vec3A, f32)>) -> Vec<Sphere> {
    let meshes: Vec<Mesh> = meshes.iter().copied().filter(|(_, triangles)| !triangles.is_empty()).collect();
    let sizes: Vec<f32> = meshes.iter().map(|(_, triangles)| size(triangles)).collect();
    let total = sizes.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    let mut excess = sizes.iter().fold(excess, |excess, size| excess.max(size / MAX_DETAIL));
    let share = |size: f32| (CENTERS * size / total).max(MIN_CENTERS);
    let centers: Vec<_> = meshes.iter().zip(&sizes).flat_map(|(&it, &size)| centers(it, share(size), excess)).collect();
    loop {
        let step = 0.25 * excess;
        let behind = |center: Vec3A| front.map_or(f32::MAX, |(normal, far)| far - normal.dot(center) - excess / 2.0);
        let balls = centers.iter().map(|&(center, depth)| (center, depth.min(behind(center)) + excess - step));
        let balls: Vec<_> = balls.filter(|ball| ball.1 > step).collect();
        if let Some(chosen) = choose(&balls, surface(&meshes, step), step, most.max(1)) {
            return chosen
                .iter()
                .map(|&(center, reach)| Sphere { center: center.into(), radius: reach + step })
                .collect();
        }
        excess *= COARSENING;
    }
}

/// The low and high corners of the box that holds these points.
pub fn bounds(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    points.into_iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], point| [low.min(point), high.max(point)])
}

fn size(triangles: &[[Vec3; 3]]) -> f32 {
    let [low, high] = bounds(triangles.as_flattened().iter().copied());
    (high - low).max_element()
}

/// About `count` places, each with its depth in the mesh's hull. They lie in a lattice through the middle, so that a
/// thin plate has its share.
fn centers((frame, triangles): Mesh, count: f32, excess: f32) -> Vec<(Vec3A, f32)> {
    let [low, high] = bounds(triangles.as_flattened().iter().copied());
    let planes = hull(triangles);
    let size = high - low;
    let spacing = (size.max(Vec3::splat(excess)).element_product() / count).cbrt().max(0.3 * excess);
    let counts = (size / spacing / 2.0).as_uvec3() * 2 + 1;
    let first = (low + high - (counts - 1).as_vec3() * spacing) / 2.0;
    let center = |index: u32| {
        let cell = [index % counts.x, index / counts.x % counts.y, index / counts.x / counts.y];
        let point = Vec3A::from(first + Vec3::from(cell.map(|place| place as f32)) * spacing);
        let depth = planes.iter().map(|(normal, far)| far - normal.dot(point)).fold(f32::MAX, f32::min);
        (frame.transform_point3a(point), depth)
    };
    (0..counts.element_product()).map(center).collect()
}

/// Balls that hold all the points, unless that takes over `most`. A point that none holds gets one of `lone_reach`.
fn choose(balls: &[(Vec3A, f32)], mut left: Vec<Vec3A>, lone_reach: f32, most: usize) -> Option<Vec<(Vec3A, f32)>> {
    let holds = |&(center, reach): &(Vec3A, f32), point: Vec3A| center.distance_squared(point) <= reach * reach;
    let mut chosen = Vec::new();
    while let Some(&lone) = left.first() {
        let stride = left.len().div_ceil(64 * SAMPLE_WORDS);
        let sample: Vec<Vec3A> = left.iter().copied().step_by(stride).collect();
        let held_by = |ball: &(Vec3A, f32)| {
            let mut words = [0_u64; SAMPLE_WORDS];
            for (word, points) in words.iter_mut().zip(sample.chunks(64)) {
                *word = points.iter().fold(0, |word, &point| word << 1 | u64::from(holds(ball, point)));
            }
            (*ball, words)
        };
        let mut useful: Vec<_> = balls.iter().map(held_by).collect();
        let gain = |words: &[u64; SAMPLE_WORDS]| words.iter().map(|word| word.count_ones()).sum::<u32>();
        let before = chosen.len();
        while let Some(&(ball, taken)) = useful.iter().max_by_key(|(_, words)| gain(words)) {
            let least = if stride > 1 && chosen.len() > before { MIN_GAIN } else { 1 };
            if gain(&taken) < least {
                break;
            }
            chosen.push(ball);
            useful.retain_mut(|(_, words)| {
                words.iter_mut().zip(taken).for_each(|(word, taken)| *word &= !taken);
                words.iter().any(|&word| word != 0)
            });
        }
        if chosen.len() == before {
            chosen.push((lone, lone_reach));
        }
        if chosen.len() > most {
            return None;
        }
        left.retain(|&point| !chosen[before..].iter().any(|ball| holds(ball, point)));
    }
    Some(chosen)
}

/// Points on a mesh, its corners among them, in rows that are at most `spacing` apart along and between them.
pub fn lattice((frame, triangles): Mesh<'_>, spacing: f32) -> impl Iterator<Item = Vec3> {
    triangles.iter().flat_map(move |corners| {
        let [a, b, c] = corners.map(|corner| frame.transform_point3(corner));
        let rows = (a.distance(b).max(a.distance(c)) / spacing).ceil().max(1.0);
        (0..=rows as u32).flat_map(move |row| {
            let [from, to] = [b, c].map(|end| a.lerp(end, row as f32 / rows));
            let places = (from.distance(to) / spacing).ceil();
            (0..=places as u32).map(move |place| from.lerp(to, place as f32 / places.max(1.0)))
        })
    })
}

/// Points such that all of the surfaces lie within `step` of one: a lattice on each triangle, thinned to one a cube.
fn surface(meshes: &[Mesh], step: f32) -> Vec<Vec3A> {
    let side = 0.4 * step;
    let points = meshes.iter().flat_map(|&mesh| lattice(mesh, 0.6 * step));
    let mut cubes: Vec<[i32; 3]> = points.map(|point| (point / side).floor().as_ivec3().to_array()).collect();
    cubes.dedup();
    cubes.sort_unstable();
    cubes.dedup();
    cubes.into_iter().map(|cube| (Vec3A::from(cube.map(|place| place as f32)) + 0.5) * side).collect()
}

/// Planes that touch the mesh from outside, each as a normal and a distance.
fn hull(triangles: &[[Vec3; 3]]) -> Vec<(Vec3A, f32)> {
    let mut corners: Vec<Vec3A> = triangles.as_flattened().iter().copied().map(Vec3A::from).collect();
    corners.sort_unstable_by_key(|corner| corner.to_array().map(f32::to_bits));
    corners.dedup();
    let mut areas: Vec<Vec3> = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a)).collect();
    areas.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    let faces = areas.iter().take(FACES).filter_map(|area| area.try_normalize());
    let spiral = (0..DIRECTIONS / 2).map(|index| {
        let z = 1.0 - (2 * index + 1) as f32 / DIRECTIONS as f32;
        (glam::Vec2::from_angle(2.399_963 * index as f32) * (1.0 - z * z).sqrt()).extend(z)
    });
    let both_sides = |normal: Vec3A| {
        let along = corners.iter().map(|corner| normal.dot(*corner));
        let (least, most) = along.fold((f32::MAX, f32::MIN), |(least, most), it| (least.min(it), most.max(it)));
        [(normal, most), (-normal, -least)]
    };
    faces.chain(spiral).chain(Vec3::AXES).map(Vec3A::from).flat_map(both_sides).collect()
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
    vec![SphereGroup::new(link, spheres.into(), false)]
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
            let spheres = cover(&[(Affine3A::IDENTITY, &triangles)], 0.012, usize::MAX, None);
            assert!(spheres.iter().all(|sphere| sphere.radius - depth(sphere.center.into()) < 0.0123));
            for &[a, b, c] in triangles.iter().cycle().take(5000) {
                let point = a.lerp(b, random.random::<f32>().powi(3)).lerp(c, random.random::<f32>().powi(3));
                assert!(spheres.iter().any(|sphere| point.distance(sphere.center.into()) <= sphere.radius), "{point}");
            }
        }
    }

    #[test]
    fn few_spheres_still_enclose_several_shapes() {
        let bar = cuboid(Vec3::new(0.04, 0.06, 0.3));
        let turned = Affine3A::from_translation(Vec3::X * 0.1) * Affine3A::from_rotation_y(1.0);
        let meshes = [(Affine3A::IDENTITY, &bar[..]), (turned, &bar[..])];
        let spheres = cover(&meshes, 0.005, 12, None);
        assert!((4..=12).contains(&spheres.len()));
        for point in meshes.into_iter().flat_map(|mesh| lattice(mesh, 0.0023)) {
            assert!(spheres.iter().any(|sphere| point.distance(sphere.center.into()) <= sphere.radius), "{point}");
        }
    }
}
