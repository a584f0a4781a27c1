//! Renders the depth of one front in a run of units. The front lies in the plane x = 0 and faces along x.

use glam::{DMat3, DVec2, DVec3, Vec3A, dvec3};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::sensor::DepthNoise;

/// The deviation of each edge of a detector's box, over the box's size.
const BOX_ERROR: f64 = 0.05;
/// The deviation of the up that is found in a depth image, in radians.
const UP_ERROR: f64 = 0.01;

/// What a sensor reads within a detector's box around one front, in the camera's frame.
pub struct RenderedFront {
    pub world_from_camera: DMat3,
    /// As it would be found.
    pub up: DVec3,
    pub on_panel: Vec<DVec3>,
    pub by_handle: Vec<DVec3>,
    /// The box, over the image's size.
    pub location: [f32; 4],
    /// The heading of the camera from the front, and its distance.
    pub bearing: f64,
    pub range: f64,
    pub is_clipped: bool,
}

/// A front's middle, its half-sizes and its handle, among blocks that are each a low and a high corner.
struct CabinetRun {
    middle: DVec3,
    half: DVec3,
    handle: DVec3,
    blocks: Vec<[DVec3; 2]>,
}

impl CabinetRun {
    fn new(is_door: bool, random: &mut impl Rng) -> Self {
        let mut between = |low: f64, high: f64| random.random_range(low..high);
        let (width, height, top) = match is_door {
            true => (between(0.25, 0.6), between(0.45, 0.75), if between(0.0, 1.0) < 0.7 { 0.87 } else { 2.1 }),
            false => (between(0.3, 0.9), between(0.12, 0.33), between(0.45, 0.87)),
        };
        let side = width / 2.0;
        let bottom = top - height;
        let block = |x: [f64; 2], y: [f64; 2], z: [f64; 2]| [dvec3(x[0], y[0], z[0]), dvec3(x[1], y[1], z[1])];
        // Either neighbour may be missing, and none is quite flush.
        let run = [-1.0, 1.0].map(|way| way * (side + if between(0.0, 1.0) < 0.8 { 1.0 } else { 0.01 }));
        let (floor, ceiling) = if top > 1.0 { (bottom, top) } else { (0.1, 0.87) };
        let recess = if between(0.0, 1.0) < 0.5 && height > 0.2 { between(0.004, 0.012) } else { 0.0 };
        let mut blocks = vec![
            block([-0.7, -0.6], [-9.0, 9.0], [0.0, 9.0]),
            block([-0.7, 9.0], [-9.0, 9.0], [-0.1, 0.0]),
            block([-0.6, between(0.01, 0.04)], run, [0.875, 0.91]),
            block([-0.6, -0.02], run, [floor, ceiling]),
            block([-0.02, between(-0.004, 0.004)], [run[0], -side - 0.004], [floor, ceiling]),
            block([-0.02, between(-0.004, 0.004)], [side + 0.004, run[1]], [floor, ceiling]),
            block([-0.02, between(-0.004, 0.004)], [-side, side], [floor, (bottom - 0.004).max(floor)]),
            block([-0.02, between(-0.004, 0.004)], [-side, side], [(top + 0.004).min(ceiling), ceiling]),
            block([-0.02, -recess], [-side, side], [bottom, top]),
        ];
        if recess > 0.0 {
            let sides = [[-side, 0.06 - side], [side - 0.06, side]].map(|y| block([-0.02, 0.0], y, [bottom, top]));
            let rails = [[bottom, bottom + 0.06], [top - 0.06, top]].map(|z| block([-0.02, 0.0], [-side, side], z));
            blocks.extend(sides.into_iter().chain(rails));
        }
        let middle = dvec3(0.0, 0.0, top - height / 2.0);
        let (handle, bar) = match is_door {
            true => (dvec3(0.04, (side - 0.04) * between(-1.0, 1.0).signum(), top - 0.15), DVec3::Z),
            false => (middle + DVec3::X * 0.04, DVec3::Y),
        };
        let reach = bar * between(0.01, 0.1) + 0.007;
        blocks.push([handle - reach, handle + reach]);
        if between(0.0, 1.0) < 0.3 {
            // A chair's back, or a towel.
            let (x, y) = (between(0.1, 0.7).powi(2), between(-0.6, 0.4));
            blocks.push(block([x, x + 0.02], [y, y + between(0.05, 0.4)], [0.0, between(0.4, 0.9)]));
        }
        Self { middle, half: dvec3(0.0, side, height / 2.0), handle, blocks }
    }
}

impl RenderedFront {
    /// A random front, view and sensor.
    pub fn new(is_door: bool, random: &mut impl Rng) -> Self {
        let units = CabinetRun::new(is_door, random);
        let sensor = DepthNoise::new(random);
        let (bearing, distance) = (random.random_range(-1.1..1.1), random.random_range(0.7..3.5));
        let eye = (DVec2::from_angle(bearing) * distance).extend(random.random_range(0.9..1.7));
        let range = eye.distance(units.middle);
        let forward = (units.middle - eye) / range;
        let right = forward.cross(DVec3::Z).normalize();
        let [pan, tilt, roll] = [0.45, 0.33, 0.08].map(|most: f64| random.random_range(-most..most));
        let world_from_camera = DMat3::from_cols(right, forward.cross(right), forward)
            * DMat3::from_euler(glam::EulerRot::YXZ, pan, tilt, roll);
        let pixel = |point: DVec3| {
            let seen = world_from_camera.transpose() * (point - eye);
            seen.truncate() / seen.z * sensor.focal_px + sensor.size / 2.0
        };

        let mut normal = || random.sample::<f64, _>(StandardNormal);
        let sides = [DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::NEG_Z].map(|way| pixel(units.middle + way * units.half));
        let whole = [sides.into_iter().fold(DVec2::MAX, DVec2::min), sides.into_iter().fold(DVec2::MIN, DVec2::max)];
        let [low, high] = whole.map(|corner| {
            (corner + (whole[1] - whole[0]) * BOX_ERROR * DVec2::new(normal(), normal()))
                .clamp(DVec2::ZERO, sensor.size)
        });
        let up = (world_from_camera.transpose() * dvec3(UP_ERROR * normal(), UP_ERROR * normal(), 1.0)).normalize();

        let blocks: Vec<[Vec3A; 2]> = units.blocks.iter().map(|block| block.map(|at| (at - eye).as_vec3a())).collect();
        let mut on_panel = Vec::new();
        let mut by_handle = Vec::new();
        let handle = pixel(units.handle);
        for (x, y) in (low.y as u32..high.y as u32).flat_map(|y| (low.x as u32..high.x as u32).map(move |x| (x, y))) {
            let place = DVec2::new(x.into(), y.into()) + 0.5;
            let ray = ((place - sensor.size / 2.0) / sensor.focal_px).extend(1.0);
            let depth = first_hit(&blocks, (world_from_camera * ray).as_vec3a());
            let Some(z) = depth.and_then(|z| sensor.read(place, z.into(), random)) else { continue };
            on_panel.push(ray * z);
            by_handle.extend(((place - handle).abs().max_element() < 0.05 * sensor.size.x).then_some(ray * z));
        }
        let ([left, top], [right, bottom]) = ((low / sensor.size).into(), (high / sensor.size).into());
        let location = [left, top, right, bottom].map(|edge: f64| edge as f32);
        let is_clipped = whole[0].min_element() < 0.0 || whole[1].cmpgt(sensor.size).any();
        Self { world_from_camera, up, on_panel, by_handle, location, bearing, range, is_clipped }
    }
}

/// How many lengths of a ray from the origin the first block is away.
fn first_hit(blocks: &[[Vec3A; 2]], ray: Vec3A) -> Option<f32> {
    let inverse = ray.recip();
    let enter = |[low, high]: &[Vec3A; 2]| {
        let (a, b) = (*low * inverse, *high * inverse);
        Some(a.min(b).max_element()).filter(|&enter| enter > 0.0 && enter < a.max(b).min_element())
    };
    blocks.iter().filter_map(enter).reduce(f32::min)
}
