//! The soft shadow of a few balls, which both renderers then draw as a texture.

use glam::{Vec3, Vec3A, Vec4};

use crate::frame::{Grid, Texture};
use crate::shading::smoothstep;

/// The half-angle of the light, as a tangent.
const LIGHT_SIZE: f32 = 0.22;
/// How much of the light a ball takes away: in its umbra, and from a point that it touches.
const UMBRA: f32 = 0.55;
const CONTACT: f32 = 0.3;
/// No shadow takes more.
const DARKEST: f32 = 0.66;

/// Black, as opaque as the shadow is at each point, if there is one. `balls` are each a centre and then a radius.
pub fn shadow(points: &Grid<Option<Vec3>>, balls: &[Vec4], light: Vec3) -> Texture {
    let light = Vec3A::from(light);
    let let_through = |point: Vec3A, ball: Vec4| {
        let to_ball = Vec3A::from_vec4(ball) - point;
        let along = to_ball.dot(light).max(0.0);
        let square = to_ball.length_squared();
        let blur = 0.4 * ball.w + LIGHT_SIZE * along;
        let off_axis = (square - along * along).max(0.0).sqrt();
        let umbra = smoothstep([ball.w + blur, ball.w - blur], off_axis) * (ball.w / blur).min(1.0);
        let contact = (ball.w * ball.w / square).min(1.0);
        (1.0 - UMBRA * umbra) * (1.0 - CONTACT * contact)
    };
    let darkness = |point: Vec3| 1.0 - balls.iter().map(|&ball| let_through(point.into(), ball)).product::<f32>();
    let pixel = |point: &Option<Vec3>| Texture::pixel(Vec4::W * DARKEST * point.map_or(0.0, darkness));
    Texture { size: points.size, cells: points.cells.iter().map(pixel).collect() }
}
