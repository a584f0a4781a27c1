//! A surface's colour. `surface.frag` in the `viewer` module does the same on the GPU.

use std::ops::{Add, Mul};

use glam::{Mat4, Vec2, Vec3A, Vec4, Vec4Swizzles};

use crate::frame::{Draw, Shot, Vertex};

/// What is nearer to a photo's camera than the second of these fades, and from the first on as much as it may.
const TOO_NEAR: [f32; 2] = [0.45, 0.9];

/// What varies across a triangle.
#[derive(Clone, Copy)]
pub struct Varying {
    /// In the shot's picture, the texture and the veil, each as [`crate::View::projection`] gives it.
    pub place: Vec4,
    in_texture: Vec4,
    in_veil: Vec4,
    color: Vec4,
    normal: Vec3A,
    to_eye: Vec3A,
}

/// One draw of one shot.
pub struct Shader<'a> {
    shot: &'a Shot,
    draw: &'a Draw,
    picture_from_model: Mat4,
    veil_from_model: Mat4,
}

impl<'a> Shader<'a> {
    pub fn new(shot: &'a Shot, draw: &'a Draw) -> Self {
        let veil_from_world = shot.veil.as_ref().map_or(Mat4::ZERO, |veil| veil.view.projection());
        Self {
            shot,
            draw,
            picture_from_model: shot.view.projection() * draw.world_from_model,
            veil_from_model: veil_from_world * draw.world_from_model,
        }
    }

    pub fn vertex(&self, vertex: &Vertex) -> Varying {
        let position = vertex.position.extend(1.0);
        let world_from_model = self.draw.world_from_model;
        Varying {
            place: self.picture_from_model * position,
            in_texture: self.draw.texture.as_ref().map_or(Vec4::W, |(_, projection)| *projection * position),
            in_veil: self.veil_from_model * position,
            color: vertex.color * self.draw.tint,
            normal: world_from_model.transform_vector3a(vertex.normal.into()),
            to_eye: self.shot.view.world_from_camera.translation
                - world_from_model.transform_point3a(vertex.position.into()),
        }
    }

    #[inline(always)]
    pub fn fragment(&self, at: Varying) -> Vec4 {
        let mut color = at.color;
        if let Some((texture, _)) = &self.draw.texture {
            color *= texture.color(at.in_texture.xy() / at.in_texture.w);
        }
        if self.draw.is_lit {
            color = lit(color, at.normal.normalize(), at.to_eye.normalize(), self.shot.light.into());
        }
        if let Some(veil) = self.shot.veil.as_ref().filter(|_| self.draw.veiled > 0.0) {
            let depth = at.in_veil.w;
            let place = at.in_veil.xy() / depth;
            let is_within = place.cmpge(Vec2::ZERO).all() && place.cmple(Vec2::ONE).all();
            let nearness = if is_within { veil.nearness.blended(place, |nearness| nearness) } else { 0.0 };
            let behind = smoothstep([veil.margin, 2.0 * veil.margin], depth * nearness - 1.0);
            color.w *= 1.0 - self.draw.veiled * behind.max(1.0 - smoothstep(TOO_NEAR, depth));
        }
        color
    }
}

/// Light from the sky and a wrapped key light, a darker rim, and a Blinn-Phong highlight.
fn lit(color: Vec4, normal: Vec3A, to_eye: Vec3A, light: Vec3A) -> Vec4 {
    let key = (0.3 + 0.7 * normal.dot(light)).max(0.0);
    let facing = normal.dot(to_eye).max(0.0);
    let brightness = 0.36 + 0.1 * normal.z + 0.42 * key + 0.16 * facing;
    let gleam = normal.dot((light + to_eye).normalize()).max(0.0).powi(32);
    (color.truncate() * brightness + 0.18 * gleam).extend(color.w)
}

/// From 0 at `from` to 1 at `to`, with no slope at either.
pub fn smoothstep([from, to]: [f32; 2], value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

impl Add for Varying {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            place: self.place + other.place,
            in_texture: self.in_texture + other.in_texture,
            in_veil: self.in_veil + other.in_veil,
            color: self.color + other.color,
            normal: self.normal + other.normal,
            to_eye: self.to_eye + other.to_eye,
        }
    }
}

impl Mul<f32> for Varying {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self {
            place: self.place * factor,
            in_texture: self.in_texture * factor,
            in_veil: self.in_veil * factor,
            color: self.color * factor,
            normal: self.normal * factor,
            to_eye: self.to_eye * factor,
        }
    }
}
