//! A small path tracer for boxes, lit by a window and an even sky.

use glam::{Vec2, Vec3, Vec3A, vec3};
use rand::{Rng, RngExt};
use rand_distr::UnitSphere;

/// How a surface looks, with its colour in linear light.
#[derive(Clone, Copy)]
pub enum Finish {
    Paint(Vec3),
    Metal(Vec3),
    Wood(Vec3),
    /// With a tile's width and height.
    Tiles(Vec3, [f32; 2]),
}

pub struct Block {
    pub low: Vec3,
    pub high: Vec3,
    pub finish: Finish,
}

/// The first block along a ray, and how many times the ray's length away it is.
pub fn hit(blocks: &[Block], from: Vec3, ray: Vec3) -> Option<(f32, &Block)> {
    let from = Vec3A::from(from);
    let inverse = Vec3A::from(ray).recip();
    let mut nearest = None;
    for block in blocks {
        let [a, b] = [block.low, block.high].map(|corner| (Vec3A::from(corner) - from) * inverse);
        let enter = a.min(b).max_element();
        if enter > 0.0 && enter < a.max(b).min_element() && nearest.is_none_or(|(distance, _)| enter < distance) {
            nearest = Some((enter, block));
        }
    }
    nearest
}

/// One sample of the light that comes back along a ray.
pub fn light(blocks: &[Block], from: Vec3, ray: Vec3, bounces: u32, random: &mut impl Rng) -> Vec3 {
    let Some((distance, block)) = hit(blocks, from, ray) else { return vec3(0.95, 0.97, 1.0) };
    let point = from + ray * distance;
    // Leaning the normal within 4 mm of an edge makes the edge look rounded.
    let normal = (point - point.clamp(block.low + 0.004, block.high - 0.004)).normalize_or(Vec3::Z);
    let start = point + normal * 1e-4;
    let scatter = Vec3::from(random.sample::<[f32; 3], _>(UnitSphere));
    let (color, gloss) = match block.finish {
        Finish::Paint(color) => (color, 0.05),
        Finish::Metal(color) => (color, 0.75),
        Finish::Wood(color) => (color * grain(point, block), 0.04),
        Finish::Tiles(color, size) => (color * tiles(point, normal, size.into()), 0.08),
    };
    let to_window = (vec3(3.0, -2.5, 2.6) + scatter * 0.7 - point).normalize();
    let direct =
        vec3(0.75, 0.68, 0.58) * normal.dot(to_window).max(0.0) * f32::from(hit(blocks, start, to_window).is_none());
    if bounces == 0 {
        color * (direct + 0.35)
    } else if random.random::<f32>() < gloss {
        let tint = if matches!(block.finish, Finish::Metal(_)) { color } else { Vec3::ONE };
        tint * light(blocks, start, ray.normalize().reflect(normal) + scatter * 0.12, bounces - 1, random)
    } else {
        color * (direct + light(blocks, start, normal + scatter * 0.999, bounces - 1, random))
    }
}

/// Streaks along a block's longest side.
fn grain(point: Vec3, block: &Block) -> f32 {
    let axis = Vec3::AXES[(block.high - block.low).max_position()];
    let (along, across) = (point.dot(axis), point.dot(1.0 - axis) + block.low.element_sum() * 7.0);
    let wander = across + 0.012 * (along * 5.0 + (across * 13.0).sin() * 2.0).sin();
    1.0 + 0.09 * (wander * 61.0).sin() * (wander * 17.0).cos()
        + 0.07 * (wander * 330.0 + (wander * 45.0).sin() * 4.0).sin()
}

fn tiles(point: Vec3, normal: Vec3, size: Vec2) -> f32 {
    let place = Vec2::new(point.y, if normal.z > 0.5 { point.x } else { point.z }) / size;
    let is_grout = ((place - place.floor()) * size).min_element() < 0.005;
    if is_grout { 0.6 } else { 1.0 + 0.05 * place.floor().dot(Vec2::new(12.9, 78.2)).sin() }
}
